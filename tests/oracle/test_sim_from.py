"""sbm-sim --from draws a graph whose fit gives the parameters back."""
import csv
import io
import json
from collections import Counter

import numpy as np
import pytest

from tests.oracle.naive import BERNOULLI
from tests.support import planted

RATES = np.array([[6, 1, 0.5], [1, 12, 3], [0.5, 3, 20]])
SHARES = np.array([0.5, 0.3, 0.2])


def redraw(sbm, fit, *options):
    edges, truth = sbm.fresh_path(".txt"), sbm.fresh_path(".truth")
    sbm.run("sim", "--from", fit.path, "-o", edges, "--truth", truth, *options)
    return edges, truth


def test_a_refit_recovers_the_parameters(sbm, ingest, model, directed):
    rates = RATES + 3 * directed * planted.flow(3, 0)
    graph = planted.draw(rates, 6000, 30, shares=SHARES, hubs=model != BERNOULLI, directed=directed)
    fit = sbm.fit(ingest(graph), "-k", 3, "--model", model)
    edges, truth = redraw(sbm, fit)
    refit = sbm.fit(sbm.ingest(edges), "-k", 3, "--model", model)
    assert refit["directed"] == directed
    assert refit["edges"] == pytest.approx(fit["edges"], rel=0.04)
    assert refit["proportions"] == pytest.approx(fit["proportions"], abs=0.01)
    assert np.array(refit["connectivity"]) == pytest.approx(np.array(fit["connectivity"]), rel=0.12)
    assert json.loads(sbm.run("compare", "--json", refit.path, truth).raw)["accuracy"] > 0.97

    drawn = np.loadtxt(edges, dtype=int)
    for side in ([0], [1]) if directed else ([0, 1],):
        tails = [np.quantile(np.bincount(e[:, side].ravel()), 0.99) for e in (graph.edges, drawn)]
        assert tails[1] == pytest.approx(tails[0], rel=0.1)


@pytest.mark.parametrize("options, version", [(["-k", 4], 3), ([], 2)])
def test_kept_ids_keep_their_blocks_and_degrees(sbm, directed, options, version):
    rates = 1 + 30 * np.kron(np.eye(10), np.ones((5, 5))) + 400 * np.eye(50)
    graph = planted.draw(rates, 600, 14, hubs=True, directed=directed)
    names = [[str(node), f"n{node}", f'"{node}" and\t{node}'][node % 3] for node in range(600)]
    with (sbm.folder / "edges.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("source", "target"), *np.array(names)[graph.edges]])
    store = sbm.ingest(sbm.folder / "edges.csv", "--directed" if directed else "--undirected")
    fit = sbm.fit(store, "--model", "degree-corrected", *options)
    assert fit.read("model.bin")[12] == version

    def rows(path):
        return list(csv.reader(io.StringIO(path.read_text()), delimiter="\t"))[1:]

    draws, drawn = 12, Counter()
    for seed in range(draws):
        edges, truth = redraw(sbm, fit, "--keep-ids", "--seed", seed)
        drawn.update((name, end * directed) for row in rows(edges) for end, name in enumerate(row))
    assert dict(rows(truth)) == {row["node"]: row["block"] for row in fit.table("memberships.tsv")}
    assert sbm.fit(sbm.ingest(edges), "-k", 1)["edges"] == len(rows(edges))
    real = Counter((names[node], end * directed) for e in graph.edges for end, node in enumerate(e))
    assert set(drawn) <= set(real)
    # A degree is a sum of independent trials, so its variance is below its mean.
    scores = [(drawn[key] - draws * degree) ** 2 / (draws * degree) for key, degree in real.items()]
    assert np.mean(scores) < 1.1
    assert sum(drawn.values()) == pytest.approx(2 * draws * len(graph.edges), rel=0.01)


def test_a_planted_graph_has_no_ids_to_keep(sbm):
    options = ["--nodes", 9, "--blocks", 1, "--degree", 2, "--keep-ids", "-o", "edges"]
    assert "--from" in sbm.run("sim", *options, status=2).stderr


def test_out_and_in_degrees_stay_apart(sbm):
    fit = sbm.fit(
        sbm.ingest([(fan, 1000 + fan % 10) for fan in range(1000)], "--directed"),
        "-k", 1, "--model", "degree-corrected",
    )
    sources, targets = np.loadtxt(redraw(sbm, fit)[0], dtype=int).T
    assert len(set(targets)) == 10 and not set(sources) & set(targets)


def test_certain_and_impossible_pairs(sbm):
    edges = [(left, right) for left in range(5) for right in range(5, 8)]
    drawn, truth = redraw(sbm, sbm.fit(sbm.ingest(edges), "-k", 2, "--model", BERNOULLI))
    block = np.loadtxt(truth, dtype=int)[:, 1]
    assert np.bincount(block).tolist() == [5, 3]
    assert np.sort(block[np.loadtxt(drawn, dtype=int)]).tolist() == [[0, 1]] * 15


def test_a_path_that_is_no_fit_leaves_nothing(sbm):
    assert "no fit" in sbm.run("sim", "--from", ".", "-o", "edges", status=1).stderr
    assert not list(sbm.folder.iterdir())


@pytest.mark.slow
def test_uncertain_nodes_keep_their_degrees_in_their_likeliest_blocks(sbm, test_data):
    store = sbm.ingest(next((test_data / "graphs").glob("polblogs.*.gz")))
    fit = sbm.fit(store, "--flat", "--model", "degree-corrected")
    real = np.bincount(np.array(sbm.run("info", "--edges", store).raw.split(), int))
    draws, drawn = 150, np.zeros(len(real))
    for seed in range(draws):
        text = sbm.run("sim", "--from", fit.path, "--keep-ids", "--seed", seed, "-o", "-").raw
        drawn += np.bincount(np.array(text.partition(b"\n")[2].split(), int), minlength=len(real))
    assert drawn[real <= 2].sum() == pytest.approx(draws * real[real <= 2].sum(), rel=0.015)
