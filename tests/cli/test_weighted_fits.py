"""What becomes of weights after the store. tests/oracle/test_weight_laws.py has the mathematics."""
import csv
import io
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.cli.test_ranks import HAS_MPI
from tests.oracle.weight_laws import WeightOracle
from tests.support import programs, shapes
from tests.support.long_fits import SMALL_NODES, await_checkpoints, is_batched, result
from tests.support.planted import communities, draw
from tests.support.weighted import GEOMETRIC, LAWS, LOG_NORMAL, NORMAL, parts_in_weights, weigh

EFFECTS = np.array([[1, 0, 0.3], [0.6, 0.2, 0], [0.9, 0.5, 0.7]])


def ingest(sbm, graph):
    direction = "--directed" if graph.directed else "--undirected"
    return sbm.ingest(graph.write(sbm.fresh_path(".txt")), direction, "--weights", 3)


def rows_of(outcome):
    return list(csv.DictReader(io.StringIO(outcome.stdout), delimiter="\t"))


def weights_by_cell(graph, labels):
    return WeightOracle(graph, NORMAL).by_cell(labels)


@pytest.fixture(scope="module", params=LAWS)
def fitted(request, module_sbm):
    directed = request.param == LOG_NORMAL
    graph = draw(communities(3, 0.3), 450, 40, hubs=directed, directed=directed)
    graph = weigh(graph, request.param, EFFECTS if directed else (EFFECTS + EFFECTS.T) / 2)
    fit = module_sbm.fit(ingest(module_sbm, graph), "--weight-law", request.param)
    assert fit["blocks"] == 3
    return graph, fit, graph.in_order(fit.labels())


def test_tables_have_the_mean_weights(sbm, fitted):
    graph, fit, labels = fitted
    means = {cell: weights.mean() for cell, weights in weights_by_cell(graph, labels).items()}
    for block, row in enumerate(fit["block_table"]):
        ends = (labels[graph.edges] == block).sum(axis=1)
        assert row["mean_weight"] == pytest.approx(np.average(graph.weights, weights=ends), 1e-5)
        assert row["mean_weight_inside"] == pytest.approx(means[block, block], 1e-5)
    summary = fit.outcome.stderr.split("Mean weight")[1].splitlines()[1:4]
    assert [float(line.split()[3]) for line in summary] == (
        pytest.approx([row["mean_weight"] for row in fit["block_table"]], 1e-4)
    )
    links = rows_of(sbm.run("export", "--links", fit.path))
    found = {(int(row["from"]), int(row["to"])): float(row["mean_weight"]) for row in links}
    assert found == pytest.approx(means)
    edges = ElementTree.fromstring(sbm.run("export", "--graphml", fit.path).raw)
    assert found == {
        (int(edge.get("source")), int(edge.get("target"))):
            float(edge.find("*[@key='mean_weight']").text)
        for edge in edges.findall(".//{*}edge")
    }


def test_the_expected_weight_is_that_of_the_blocks(sbm, fitted):
    graph, fit, labels = fitted
    sure = [int(row["node"]) for row in fit.table() if float(row["probability"]) == 1]
    pairs = np.random.default_rng(1).choice(sure, (40, 2), replace=False)
    asked = sbm.write_edges([*pairs.tolist(), (0, 0), (0, "nobody")])
    *rows, loop, unknown = rows_of(sbm.run("predict", "--allow-unknown", fit.path, asked))
    cells = weights_by_cell(graph, labels)
    ends = labels[pairs] if graph.directed else np.sort(labels[pairs])
    expected = [cells[a, b].mean() for a, b in ends]
    assert [float(row["expected_weight"]) for row in rows] == pytest.approx(expected, abs=1e-3)
    assert loop["expected_weight"] == unknown["expected_weight"] == "NA"


@pytest.mark.parametrize("options", [[], ["--keep-ids"]], ids=["new ids", "kept ids"])
def test_drawn_weights_follow_the_fit(sbm, fitted, options):
    graph, fit, labels = fitted
    edges, truth, law = sbm.fresh_path(), sbm.fresh_path(), fit["weight_law"]
    sbm.run("sim", "--from", fit.path, *options, "-o", edges, "--truth", truth)
    rows, blocks = np.loadtxt(edges), np.array(sorted(np.loadtxt(truth, dtype=int).tolist()))[:, 1]
    drawn = replace(graph, edges=rows[:, :2].astype(int), weights=rows[:, 2])
    given = WeightOracle(graph, law).by_cell(labels)
    for cell, values in WeightOracle(drawn, law).by_cell(blocks).items():
        mean = given[cell].mean()
        spread = np.sqrt(mean * (mean - 1)) if law == GEOMETRIC else given[cell].std()
        error = 4.5 * spread / np.sqrt(len(values))
        assert values.mean() == pytest.approx(mean, abs=error)
        assert values.std() == pytest.approx(spread, abs=1.5 * error)
    assert sbm.fit(sbm.ingest(edges, "--weights", 3))["weight_law"] == law


def test_a_hierarchy_draws_predicts_and_exports_weights(sbm):
    rates = np.kron(communities(6, 0.001), communities(6, 0.1))
    graph = weigh(draw(rates, 720, 20), NORMAL, 4 * np.eye(36))
    fit = sbm.fit(ingest(sbm, graph))
    labels, tree = graph.in_order(fit.labels()), fit.table("hierarchy.tsv")
    groups = np.array([int(list(row.values())[1]) for row in tree])[labels]
    links = rows_of(sbm.run("export", "--links", "--level", 1, fit.path))
    assert {(int(row["from"]), int(row["to"])): float(row["mean_weight"]) for row in links} == (
        pytest.approx({cell: each.mean() for cell, each in weights_by_cell(graph, groups).items()})
    )
    drawn = sbm.run("sim", "--from", fit.path, "--keep-ids", "-o", "-").stdout
    rows = np.loadtxt(io.StringIO(drawn))
    pairs = rows[:, :2].astype(int)
    inside = np.equal(*labels[pairs.T])
    answers = rows_of(sbm.run("predict", fit.path, sbm.write_edges(pairs)))
    for weights in (rows[:, 2], np.array([float(row["expected_weight"]) for row in answers])):
        assert weights[inside].mean() == pytest.approx(5.5, abs=0.2)
        assert weights[~inside].mean() == pytest.approx(-0.5, abs=0.3)


def test_a_fit_says_that_weights_were_left_out(sbm):
    graph = weigh(draw(communities(3, 0.2), 150, 16), GEOMETRIC, np.eye(3))
    store = ingest(sbm, graph)
    plain, weighted = sbm.fit(sbm.ingest(graph.edges)), sbm.fit(store)
    for fit in (plain, weighted):
        assert not fit["weights_left_out"] and "left out" not in fit.outcome.stderr
    assert "mean_weight" not in plain["block_table"][0]
    ingested_without = sbm.fit(sbm.ingest(graph.write(sbm.fresh_path(".txt"))))
    for fit in (ingested_without, sbm.fit(store, "--weight-law", "none")):
        assert fit["weights_left_out"] and "left out" in fit.outcome.stderr
        assert (fit["weight_law"], fit.read()) == (plain["weight_law"], plain.read())
        assert fit["description_length"] == plain["description_length"]
        assert "weight" not in sbm.run("predict", fit.path, stdin="1 2\n").stdout


@pytest.mark.slow
def test_the_report(sbm, open_report):
    store = ingest(sbm, weigh(draw(communities(3, 0.2), 150, 16), GEOMETRIC, np.eye(3)))
    fit = sbm.fit(store)
    page = open_report(fit)
    shown = [float(row["Mean weight"]) for row in page.table("#blocks")]
    assert shown == pytest.approx([row["mean_weight"] for row in fit["block_table"]], 0.05)
    assert "left out" not in page.text("body")
    page = open_report(sbm.fit(store, "--weight-law", "none"))
    assert "weights were left out" in page.text("body")


@pytest.mark.parametrize(
    "weight, options, remedy",
    [
        (2.5, ["--weight-law", GEOMETRIC], "use log-normal or normal"),
        (2**31, ["--weight-law", GEOMETRIC], "use log-normal or normal"),
        (-1, ["--weight-law", LOG_NORMAL], "use normal"),
        (2, ["--enumerate", "-k", 2], "--weight-law none"),
        (None, ["--weight-law", NORMAL], "sbm-ingest --weights"),
    ],
)
def test_refusals_name_the_remedy(sbm, weight, options, remedy):
    edges = sbm.write_edges([(1, "2\t3"), (2, f"3\t{weight or 1}")])
    store = sbm.ingest(edges, *(["--weights", 3] if weight else []))
    assert remedy in sbm.run("fit", *options, "-o", "fit", store, status=2).stderr


def test_a_holdout_fits_the_weights_of_the_visible_edges(sbm):
    graph = weigh(draw(np.ones((3, 3)), 450, 60), NORMAL, np.eye(3))
    fit = sbm.fit(ingest(sbm, graph), "--holdout", 0.2)
    assert fit["blocks"] == 3 and graph.recovery(fit.labels()) > 0.95


@pytest.mark.slow
def test_batches_give_one_result_under_any_cap_ranks_and_interruption(sbm):
    graph = weigh(draw(communities(3, 0.1), SMALL_NODES + 1000, 6), LOG_NORMAL, np.eye(3))
    store, start = ingest(sbm, graph), sbm.write_edges(enumerate(graph.truth))
    options, capped, output = ("--init", start), sbm.fresh_path(), sbm.fresh_path()
    whole = programs.Fit(capped, sbm.run_capped(32, "fit", *options, "-o", capped, store))
    assert is_batched(whole) and whole["weight_law"] == LOG_NORMAL
    with sbm.start("fit", "-q", *options, "--checkpoint-every", 0, "-o", output, store) as process:
        await_checkpoints(process, output, 3)
        process.terminate()
    line = sbm.command("fit", *options, "--resume", "-o", output, store)
    shared = HAS_MPI and not sbm.sanitized
    resumed = programs.execute(programs.under_mpi(2, line) if shared else line)
    assert "resuming" in resumed.stderr and result(programs.Fit(output, resumed)) == result(whole)


@pytest.mark.slow
def test_work_sets_give_one_result_under_any_cap_and_threads(sbm):
    """The nodes without edges make the graph several work sets."""
    linked = parts_in_weights(shapes.many_communities(np.full(150, 30), 30, 0.03), NORMAL, 2)
    graph = replace(linked, truth=np.concatenate([linked.truth, np.full(110_000, 300)]))
    store, capped = ingest(sbm, graph), sbm.fresh_path()
    tight = programs.Fit(capped, sbm.run_capped(32, "fit", "--threads", 1, "-o", capped, store))
    assert linked.recovery(tight.labels()) > 0.99
    assert result(sbm.fit(store, "--threads", 3, "--memory", "1G")) == result(tight)
