"""sbm-compare, against the measures' definitions."""
import gzip
import itertools
import json
from collections import Counter

import numpy as np
import pytest

from tests.support.information import adjusted_information
from tests.support.planted import nmi
from tests.support.shapes import clique_ring


def compare(sbm, first, second, *options):
    """Each side is a path, or rows of (node, class)."""
    paths = [side if hasattr(side, "name") else sbm.write_edges(side) for side in (first, second)]
    return json.loads(sbm.run("compare", "--json", *options, *paths).raw)


def adjusted_rand(first, second):
    """Pair by pair."""
    upper = np.triu_indices(len(first), 1)
    a, b = (np.equal.outer(side, side)[upper] for side in (first, second))
    chance = a.mean() * b.mean()
    return 1 if (a == b).all() else ((a & b).mean() - chance) / ((a.mean() + b.mean()) / 2 - chance)


def best_agreement(first, second):
    """Every relabelling."""
    size = max(first.max(), second.max()) + 1
    table = np.zeros((size, size))
    np.add.at(table, (first, second), 1)
    return table[np.arange(size), list(itertools.permutations(range(size)))].sum(axis=1).max()


def test_random_partitions(sbm):
    random = np.random.default_rng(1)
    for _ in range(150):
        nodes = random.integers(2, 80)
        first, second = (random.integers(0, random.integers(1, 8), nodes) for _ in "ab")
        second = np.where(random.random(nodes) < random.random() ** 3, first, second)
        rows = np.column_stack([np.arange(nodes), second])
        result = compare(sbm, enumerate(first), random.permutation(rows))
        assert result["ami"] == pytest.approx(adjusted_information(first, second), abs=1e-11)
        assert result["nmi"] == pytest.approx(nmi(first, second), abs=1e-12)
        assert result["ari"] == pytest.approx(adjusted_rand(first, second), abs=1e-12)
        assert result["accuracy"] == pytest.approx(best_agreement(first, second) / nodes)
        cells = [(int(cell["a"]), int(cell["b"]), cell["nodes"]) for cell in result["cross_table"]]
        assert cells == sorted((*pair, n) for pair, n in Counter(zip(first, second)).items())


@pytest.mark.parametrize(
    "first, second, expected",
    [
        ("xxxx", "yyyy", (1, 1, 1, 1)),
        ("abcd", "dcba", (1, 1, 1, 1)),
        ("xxxx", "abcd", (0, 0, 0, 0.25)),
        ("xxyy", "abab", (-0.5, 0, -0.5, 0.5)),
    ],
)
def test_known_values(sbm, first, second, expected):
    result = compare(sbm, enumerate(first), enumerate(second))
    assert [result[key] for key in ("ami", "nmi", "ari", "accuracy")] == pytest.approx(expected)


def test_cutting_the_tails_of_large_classes_loses_nothing(sbm):
    random = np.random.default_rng(2)
    first, second = (random.choice(3, 1500, p=[0.7, 0.29, 0.01]) for _ in "ab")
    result = compare(sbm, enumerate(first), enumerate(second))
    assert result["ami"] == pytest.approx(adjusted_information(first, second), abs=1e-12)


def test_100000_pairs_of_which_half_are_shared(sbm):
    """By chance, each of one side's pairs is also one of the other's with probability 1/(n - 1)."""
    nodes = np.arange(200_000)
    first = nodes // 2
    second = np.concatenate([first[:100_000], np.roll(first[100_000:], 1)])
    result = compare(sbm, np.column_stack([nodes, first]), np.column_stack([nodes, second]))
    chance = 1 / (len(nodes) - 1)
    assert result["ami"] == pytest.approx((0.5 - chance) / (1 - chance), abs=1e-10)


def test_each_level_of_a_fit(sbm):
    graph = clique_ring(200, 6)
    fit = sbm.fit(sbm.ingest(graph.edges))
    truth, ancestors = sbm.write_edges(enumerate(graph.truth)), fit.table("hierarchy.tsv")
    assert len(fit["levels"]) > 1
    for level, name in enumerate(ancestors[0]):
        table = sbm.write_edges((node, ancestors[b][name]) for node, b in fit.labels().items())
        assert compare(sbm, truth, fit.path, "--level", level) == compare(sbm, truth, table)
        assert compare(sbm, fit.path, fit.path, "--level", level) == compare(sbm, table, table)
    beyond = sbm.run("compare", "--level", level + 1, fit.path, truth, status=1)
    assert f"from 0 to {level}" in beyond.stderr
    assert "both tables" in sbm.run("compare", "--level", 1, truth, truth, status=2).stderr

    lines = fit.read("hierarchy.tsv").splitlines(keepends=True)
    for damaged in (lines[:-1], lines[:1] + lines[2:]):
        (fit.path / "hierarchy.tsv").write_bytes(b"".join(damaged))
        assert "restore it" in sbm.run("compare", "--level", 1, fit.path, truth, status=1).stderr


def test_the_text_shows_the_table_and_the_unshared_nodes(sbm):
    first = sbm.write_edges([(1, 10), (2, 10), (3, 10), (4, 9), ("007", 9), (8, 77)])
    second = sbm.write_edges([(1, "red"), (2, "red"), (3, "blue"), (4, "blue"), (7, "red")])
    lines = sbm.run("compare", first, second).stdout.splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["ami", "nmi", "ari"]
    assert lines[3:7] == [
        "accuracy   0.750000",
        "nodes      4",
        "only in A  2 (such as 8), left out of these figures",
        "only in B  1 (such as 7), left out of these figures",
    ]
    assert lines[-3:] == ["   blue  red", "9     1*   0", "10    1    2*"]


def test_a_wide_table_is_listed_by_cell(sbm):
    table = sbm.write_edges((node, node % 25) for node in range(50))
    lines = sbm.run("compare", table, table).stdout.splitlines()
    assert [line.split() for line in lines[-25:]] == [[f"{c}", f"{c}", "2*"] for c in range(25)]


@pytest.mark.parametrize("columns", [2, 40])
def test_a_long_table_is_cut_to_its_largest_cells_unless_asked(sbm, columns):
    classes = np.repeat(np.arange(40), np.arange(40) + 1)
    tables = [sbm.write_edges(enumerate(side)) for side in (classes, classes % columns)]
    *lines, last = sbm.run("compare", *tables).stdout.splitlines()
    cells = [line.rstrip("*").split() for line in lines[8:]]
    assert cells == [[f"{c}", f"{c % columns}", f"{c + 1}"] for c in range(39, 9, -1)]
    assert "30 largest of 40" in last and "--full" in last
    whole = sbm.run("compare", "--full", *tables).stdout.splitlines()[8:]
    assert [int(line.split()[0]) for line in whole] == list(range(40))
    assert len(compare(sbm, *tables)["cross_table"]) == 40


def test_names_stay_text(sbm):
    path = sbm.fresh_path(".csv")
    path.write_bytes(b'node,class\n1,"a ""b"", c"\n2,\x1b[31m\n3,caf\xe9\n4,caf\xc3\xa9\n')
    names = {cell["a"] for cell in compare(sbm, path, path)["cross_table"]}
    assert names == {'a "b", c', "\\x1b[31m", "caf\\xe9", "café"}
    assert b"\x1b" not in sbm.run("compare", path, path).raw


def test_classes_that_differ_only_in_case_are_pointed_out(sbm):
    table = sbm.write_edges(enumerate(["sales", "legal", "Sales"]))
    assert "sales and Sales differ only in letter case" in sbm.run("compare", table, table).stderr


@pytest.mark.slow
def test_the_lowest_cap_holds_many_classes_and_any_cross_table(sbm):
    """Each class keeps three of its eight nodes, and gives one to each of the next five."""
    classes, nodes = 110_000, np.arange(880_000)
    first, place = np.divmod(nodes, 8)
    second = (first + np.maximum(place - 2, 0)) % classes
    tables = [sbm.write_edges(np.column_stack([nodes, side])) for side in (first, second)]
    text = sbm.run_capped(32, "compare", *tables).stdout
    joint = np.log(len(nodes)) - 3 / 8 * np.log(3)
    assert f"nmi        {2 - joint / np.log(classes):.6f}" in text and "accuracy   0.375000" in text
    assert f"of {6 * classes} cells" in text and text == sbm.run("compare", *tables).stdout


@pytest.mark.slow
def test_only_the_cap_limits_the_blocks_of_a_fit(sbm):
    """Each node is a block, and two blocks make a class, so half of the nodes agree."""
    nodes = range(1_700_000)
    (sbm.folder / "fit").mkdir()
    (sbm.folder / "fit/memberships.tsv").write_text("".join(f"{i}\t{i}\n" for i in nodes))
    (sbm.folder / "classes").write_text("".join(f"{i}\tc{i // 2}\n" for i in nodes))
    text = sbm.run_capped(512, "compare", "fit", "classes").stdout
    assert "1700000 in A, 850000 in B" in text and "accuracy   0.500000" in text
    refusal = sbm.run("compare", "--memory", "32M", "fit", "classes", status=1).stderr
    assert "--memory" in refusal and "--level" in refusal


def test_a_fit_against_a_table_with_other_columns(sbm):
    edges = [pair for clique in ("abcde", "vwxyz") for pair in itertools.combinations(clique, 2)]
    fit = sbm.fit(sbm.ingest(edges), "-k", 2)
    rows = "".join(f"{'early' if node < 'f' else 'late'};30;{node}\r\n" for node in "zabcdevwxy")
    table = sbm.fresh_path(".csv.gz")
    table.write_bytes(gzip.compress(f"half;age;who\r\n{rows}".encode()))
    result = compare(sbm, fit.path, table, "--columns", "who,half")
    assert (result["nodes"], result["nmi"], result["only_in_b"]) == (10, 1, 0)


@pytest.mark.slow
def test_tables_larger_than_the_cap(sbm):
    nodes = 400_000
    names = [f"a-rather-long-user-name-{node}" if node % 2 else node for node in range(nodes)]
    first = sbm.write_edges((names[node], node % 6) for node in range(nodes))
    order = np.random.default_rng(1).permutation(nodes - 40).tolist()
    second = sbm.write_edges((names[node], f"c{node % 3}") for node in order)
    result = json.loads(sbm.run_capped(32, "compare", "--json", first, second).raw)
    assert result == compare(sbm, first, second)
    assert (result["only_in_a"], result["accuracy"]) == (40, pytest.approx(0.5))
    assert result["nmi"] == pytest.approx(2 * np.log(3) / np.log(18))


@pytest.mark.parametrize(
    "text, words",
    [
        ("1 a\n2 b\n1 b\n", ["bad:3", "node 1", "line 1"]),
        ("8 a\n9 b\n", ["no node in common"]),
        ("", ["bad", "no rows"]),
        ("1 a\n2 b\n3\n", ["bad:3"]),
    ],
)
def test_bad_tables(sbm, text, words):
    (sbm.folder / "bad").write_text(text)
    outcome = sbm.run("compare", sbm.write_edges([(1, 0), (2, 0)]), "bad", status=1)
    assert not outcome.raw and all(word in outcome.stderr for word in words), outcome.stderr


def node_table(sbm, header, row):
    """Eight nodes, n0 to n7, in the classes c0 and c1."""
    path = sbm.fresh_path(".csv")
    rows = [row.format(f"n{i}", f"c{i % 2}", name=f"name {i}", other=i // 4) for i in range(8)]
    path.write_text("".join(f"{line}\n" for line in [header, *rows]))
    return path


@pytest.mark.parametrize(
    "header, row, columns",
    [
        ("Id,Label,modularity_class", "{},{name},{}", "1 (Id) and 3 (modularity_class)"),
        ("Id,Label,timeset,rank,party", "{},{name},,0.5,{}", "1 (Id) and 5 (party)"),
        ("id,name,label", "{},{name},{}", "1 (id) and 3 (label)"),
        ("id,label", "{},{}", "1 (id) and 2 (label)"),
        ("label,party", "{},{}", "1 (label) and 2 (party)"),
        ("age,community,label", "{other},{1},{0}", "3 (label) and 2 (community)"),
        ("", "{},{},0.75", "1 and 2"),
    ],
)
def test_the_columns_that_were_read_are_named(sbm, header, row, columns):
    outcome = sbm.run("compare", node_table(sbm, "", "{},{}"), node_table(sbm, header, row))
    assert "ari        1.000000\naccuracy   1.000000\nnodes      8\n" in outcome.stdout
    assert f"columns {columns}." in outcome.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    "header, row, listed",
    [
        ("Id,Label", "{},{name}", "2 (Label)"),
        ("Id,Label,age,party", "{},{name},{other},{}", "4 (party)"),
        ("id,label,party", "{},{other},{}", "3 (party)"),
        ("node,department,community", "{},{other},{}", "3 (community)"),
        ("", "{},{other},{}", "3 (c0)"),
    ],
)
def test_doubt_about_the_class_column_stops(sbm, header, row, listed):
    path = node_table(sbm, header, row)
    message = sbm.run("compare", path, path, status=1).stderr
    assert "--columns" in message and listed in message


@pytest.mark.parametrize("columns", ["id,party", "1,3"])
@pytest.mark.parametrize("header, row", [("", "{},{}"), ("node,block,probability", "{},{},1")])
def test_columns_may_be_meant_for_one_table(sbm, header, row, columns):
    wide = node_table(sbm, "id,age,party", "{},{other},{}")
    assert compare(sbm, node_table(sbm, header, row), wide, "--columns", columns)["ari"] == 1
    assert "'prty'" in sbm.run("compare", wide, wide, "--columns", "id,prty", status=1).stderr


@pytest.mark.parametrize("header, columns", [("id,group,dorm\n", "id,dorm"), ("", "1,3")])
@pytest.mark.parametrize("missing", ["", "NA"])
def test_columns_are_obeyed_where_the_first_row_has_no_class(sbm, header, columns, missing):
    rows = "".join(f"n{i},{i // 4},c{i % 2}\n" for i in range(1, 8))
    (sbm.folder / "wide.csv").write_text(f"{header}n0,0,{missing}\n{rows}")
    arguments = node_table(sbm, "", "{},{}"), sbm.folder / "wide.csv", "--columns", columns
    refusal = sbm.run("compare", *arguments, status=1).stderr
    assert "class" in refusal and "--skip-missing to leave such nodes out" in refusal
    result = compare(sbm, *arguments, "--skip-missing")
    assert (result["ari"], result["nodes"]) == (1, 7)


def test_a_directory_that_is_no_fit(sbm):
    assert "no fit" in sbm.run("compare", ".", ".", status=1).stderr


def test_a_second_partition_is_asked_for(sbm):
    assert "A or B is missing" in sbm.run("compare", ".", status=2).stderr
