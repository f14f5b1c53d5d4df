"""What --attributes says of the blocks, in every output."""
import csv
import io
import itertools
import re
import shutil
from collections import Counter

import igraph
import numpy as np
import pytest

from tests.support import faults
from tests.support.information import adjusted_information
from tests.support.planted import draw


def write_table(sbm, columns):
    path = sbm.fresh_path(".csv")
    with path.open("w", newline="", encoding="utf-8", errors="surrogateescape") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values())])
    return path


def block_tables(fit):
    return [fit["block_table"], *(level["block_table"] for level in fit["upper_levels"])]


def exported(sbm, fit, level=0):
    path = sbm.fresh_path(".graphml")
    path.write_bytes(sbm.run("export", "--graphml", "--level", level, fit.path).raw)
    return igraph.Graph.Read_GraphML(str(path)).vs


@pytest.fixture(scope="module")
def case(module_sbm):
    """Six houses of five rooms: the graph, its columns, the fit, and each node's block by level."""
    rates = 1 + 30 * np.kron(np.eye(6), np.ones((5, 5))) + 400 * np.eye(30)
    graph = draw(rates, 600, 50)
    random = np.random.default_rng(1)
    room, nodes = graph.truth, graph.nodes

    def sometimes(values, share, other):
        return np.where(random.random(nodes) < share, other, values).tolist()

    columns = {
        "id": list(range(nodes)),
        **{f"noise{i}": random.integers(2 + 20 * i, size=nodes).tolist() for i in range(6)},
        "room": sometimes((room + 100).astype(str), 0.2, ""),
        "house": sometimes([f"h{each // 5}" for each in room], 0.1, "h0"),
        "height": sometimes((150 + room + random.random(nodes)).round(4).astype(str), 0.1, ""),
        "Name": [f"Person {node}" for node in range(nodes)],
        "empty": [""] * nodes,
    }
    store = module_sbm.ingest(graph.write(module_sbm.fresh_path(".txt")))
    options = ["--holdout", 0.1, "--attributes", write_table(module_sbm, columns)]
    fit = module_sbm.fit(store, *options)
    assert len(fit["levels"]) > 1
    ancestors = np.loadtxt(fit.path / "hierarchy.tsv", int, skiprows=1)
    return graph, columns, fit, ancestors[graph.in_order(fit.labels())].T


def test_each_columns_ami_is_over_the_nodes_with_a_value(case):
    _, columns, fit, levels = case
    found = fit["attributes"]
    assert list(found) == list(columns)[1:] and found["empty"]["ami"] == [0] * len(levels)
    for name in ["noise0", "noise5", "room", "house", "height"]:
        values = np.array(columns[name])
        known = values.astype(str) != ""
        values = values[known]
        if name == "height":
            rising = np.sort(values.astype(float))
            cuts = rising[np.arange(1, 10) * len(rising) // 10]
            values = np.searchsorted(cuts, values.astype(float), "right")
        expected = [adjusted_information(each[known].tolist(), values.tolist()) for each in levels]
        assert found[name]["ami"] == pytest.approx(expected, abs=1e-9)
        assert found[name]["missing"] == np.sum(~known)
    kinds = [found[name]["kind"] for name in ["room", "height", "Name"]]
    assert kinds == ["classes", "measurements", "names"]
    assert re.search(r"\n +0 .* room \(", fit.outcome.stderr)
    assert re.search(r"The blocks follow room \(\S+ at level 0\), house", fit.outcome.stderr)


def test_descriptions_are_true_of_the_members(case):
    graph, columns, fit, levels = case
    degrees = np.bincount(graph.edges.ravel(), minlength=graph.nodes)
    marked = Counter()
    for labels, table in zip(levels, block_tables(fit)):
        for number, row in enumerate(table):
            members = np.flatnonzero(labels == number)
            *values, mean = row["marks"]
            heights = [float(columns["height"][i]) for i in members if columns["height"][i]]
            assert mean == {
                "column": "height", "mean": pytest.approx(np.mean(heights)), "nodes": len(heights)
            }
            words = []
            for mark in values:
                count = sum(str(columns[mark["column"]][i]) == mark["value"] for i in members)
                assert mark["nodes"] == count
                share = int(100 * count / len(members) + 0.5)
                words.append(f"{mark['column']} {mark['value']}, {share}%")
                marked[mark["column"].rstrip("012345")] += 1
            *said, said_mean = row["description"].split("; ")
            assert said == words
            assert said_mean == f"mean height {mean['mean']:.4g}"
            best = members[np.argsort(-degrees[members], kind="stable")[:3]]
            assert row["best_connected"] == "; ".join(f"Person {node}" for node in best)
    assert sum(row["description"].startswith("room") for row in fit["block_table"]) >= 28
    assert marked["house"] >= 30 and marked["noise"] <= 3


def test_every_output_has_the_same_words(sbm, case):
    fit = case[2]
    saved = fit.table("descriptions.tsv")
    for level, table in enumerate(block_tables(fit)):
        rows = [row for row in saved if row["level"] == str(level)]
        nodes = exported(sbm, fit, level)
        assert nodes["size"] == [row["members"] for row in table]
        for key in ["description", "best_connected"]:
            assert nodes[key] == [row[key] for row in table] == [row[key] for row in rows]
    for key in ["description", "best_connected"]:
        assert fit["block_table"][0][key] in fit.outcome.stderr


@pytest.mark.slow
def test_the_report_has_them_too(case, open_report):
    _, _, fit, levels = case
    page = open_report(fit)
    assert "The blocks follow room" in page.text("header")
    best = fit["attributes"]["room"]["ami"][0]
    assert page.numbers("#attributes", "Level 0")[0] == round(best, 2)
    for level, table in enumerate(block_tables(fit)):
        page.click("#level-choice button", f"Level {level}")
        shown = [row["What marks it out"].strip() for row in page.table("#blocks")]
        assert shown == [row["description"] for row in table]
    page.go_to("node", "person 77")
    assert page.text("#card h3") == f"Block {levels[0][77]} of level 0"


def cliques_with(sbm, columns, size=12):
    pairs = list(itertools.combinations(range(size), 2))
    edges = pairs + [(a + size, b + size) for a, b in pairs]
    table = write_table(sbm, {"id": range(2 * size), **columns})
    return sbm.fit(sbm.ingest(edges), "-k", 2, "--attributes", table)


@pytest.fixture(scope="module")
def awkward(module_sbm):
    values = ['<b>&"\x1b[2J\udce9\uffff]]>', "</script>\t\u202e`x`"]
    names = ["@SUM(1)", "b", "c", *"defghijkl", "'quoted", *"nopqrstuvwx"]
    columns = {"=cmd|<i>\x07": [values[0]] * 12 + [values[1]] * 12, "label": names}
    return cliques_with(module_sbm, columns), [
        r'=cmd|<i>\x07 <b>&"\x1b[2J\xe9' + "\uffff]]>, 100%",
        r"=cmd|<i>\x07 </script>\x09\xe2\x80\xae`x`, 100%",
    ]


def test_users_text_stays_text(sbm, awkward):
    fit, said = awkward
    assert [row["description"] for row in fit["block_table"]] == said
    assert list(fit["attributes"]) == [r"=cmd|<i>\x07", "label"]
    assert said[0] in fit.outcome.stderr and not re.search("[\x1b\x07\u202e]", fit.outcome.stderr)
    rows = list(csv.reader(io.StringIO(fit.read("descriptions.tsv").decode()), delimiter="\t"))
    assert [row[3:] for row in rows[1:]] == [
        ["'" + said[0], "'@SUM(1); b; c"], ["'" + said[1], "''quoted; n; o"]
    ]
    nodes = exported(sbm, fit)
    assert nodes["description"] == [text.replace("\uffff", r"\xef\xbf\xbf") for text in said]
    assert nodes["best_connected"] == ["@SUM(1); b; c", "'quoted; n; o"]


@pytest.mark.slow
def test_users_text_stays_text_in_the_report(awkward, open_report):
    fit, said = awkward
    page = open_report(fit)
    assert [row["What marks it out"] for row in page.spreadsheet("#blocks")] == [
        "'" + text for text in said
    ]
    assert said[1] in page.text("#blocks") and page.each("i, td b") == []


def test_a_label_with_few_values_holds_classes(sbm):
    fit = cliques_with(sbm, {"label": ["a"] * 12 + ["b"] * 12, "same": [1] * 24})
    assert [row["description"] for row in fit["block_table"]] == ["label a, 100%", "label b, 100%"]
    assert [column["ami"] for column in fit["attributes"].values()] == [[1], [0]]


def test_ticks_among_blanks_mark_a_block(sbm):
    fit = cliques_with(sbm, {"staff": ["yes"] * 12 + [""] * 12})
    assert [row["description"] for row in fit["block_table"]] == ["staff yes, 100%", ""]


@pytest.mark.parametrize("odd, cause", [("1,200", "thousands"), ("about 900", "is no number")])
def test_no_mean_is_taken_of_numbers_in_doubt(sbm, odd, cause):
    fit = cliques_with(sbm, {"pay": [odd, 950.5, *range(900, 922)]})
    assert fit["attributes"]["pay"]["kind"] == "classes"
    assert not any("mean" in row["description"] for row in fit["block_table"])
    assert f":2: '{odd}' " in fit.outcome.stderr and cause in fit.outcome.stderr


def test_another_fits_descriptions_are_refused(sbm):
    fit = cliques_with(sbm, {"x": range(24)})
    other = cliques_with(sbm, {"x": range(22)}, 11)
    (fit.path / "descriptions.tsv").write_bytes(other.read("descriptions.tsv"))
    assert "descriptions.tsv" in sbm.run("export", "--graphml", fit.path, status=1).stderr


@pytest.mark.slow
def test_a_failed_allocation_fails_the_fit_or_changes_nothing(sbm, unsanitized):
    store = sbm.ingest((a, b) for a in range(24) for b in range(a // 12 * 12, a))
    table = write_table(sbm, {
        "id": range(24), "name": "abcdefghijklmnopqrstuvwx", "half": [1] * 12 + [2] * 12,
        "size": np.arange(24) / 7,
    })
    options = ["-q", "--force", "-k", 2, "--hard", "--holdout", 0.2, "--attributes", table]
    wanted = sbm.fit(store, *options).read("descriptions.tsv")
    path = sbm.fresh_path()
    for outcome in faults.each_fault("allocation", sbm.command("fit", *options, "-o", path, store)):
        assert outcome.status == (0 if path.exists() else 1)
        if path.exists():
            assert (path / "descriptions.tsv").read_bytes() == wanted
            shutil.rmtree(path)


def test_columns_without_a_header(sbm):
    graph = draw(1 + 9 * np.eye(2), 100, 20)
    table = sbm.fresh_path(".txt")
    table.write_text("".join(f"{node} {8 + block} {node % 3}\n"
                             for node, block in enumerate(graph.truth)))
    store = sbm.ingest(graph.write(sbm.fresh_path(".txt")))
    fit = sbm.fit(store, "--attributes", table)
    assert list(fit["attributes"]) == ["column 2", "column 3"]
    words = (fit.path / "descriptions.tsv").read_text()
    assert '"column 2 8, 100%"' in words and '"column 2 9, 100%"' in words
    fits = [sbm.fit(store, "--attributes", table, "--covariates", f"same:{name}")
            for name in ("3", "column 3", "2")]
    effects = [each["covariates"][0]["effect"] for each in fits]
    assert effects[0] == effects[1] != effects[2]
