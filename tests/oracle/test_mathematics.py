"""What sbm-fit reports, recomputed from its memberships by the naive oracle."""
import itertools

import numpy as np
import pytest

from tests.oracle.beliefs import propagate
from tests.oracle.naive import Oracle
from tests.support.planted import communities, draw

ESTIMATORS = {
    "growing": [],
    "classical": ["--cases", "all", "--controls", "all"],
    "sampled": ["--cases", 4, "--controls", 12],
    "hard": ["--hard"],
}


def random_graph(seed, directed):
    """Small, and faint enough that some memberships stay in doubt."""
    random = np.random.default_rng(seed)
    blocks = 2 + seed % 3
    rates = communities(blocks, 0.45) * random.lognormal(0, 0.4, (blocks, blocks))
    return draw(rates, 30 * blocks, 10, seed, hubs=seed % 2 == 1, directed=directed), blocks


def oracle_for(graph, fit):
    """Belief propagation's rates do not follow from the memberships by the variational formula."""
    rates = np.array(fit["connectivity"], dtype=float) if fit["belief_passes"] else None
    return Oracle(graph, fit["model"], rates)


def posterior(fit):
    tau = np.zeros((fit["nodes"], fit["blocks"]))
    for row in fit.table("posterior.tsv"):
        tau[int(row["node"]), int(row["block"])] = float(row["probability"])
    np.testing.assert_allclose(tau.sum(axis=1), 1, atol=1e-4)
    return tau / tau.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_every_figure_follows_from_the_posterior(sbm, ingest, model, directed, estimator, seed):
    graph, blocks = random_graph(seed, directed)
    fit = sbm.fit(
        ingest(graph), "-k", blocks, "--model", model, "--posterior", *ESTIMATORS[estimator]
    )
    assert (fit["nodes"], fit["edges"]) == (graph.nodes, len(graph.edges))
    assert (fit["model"], fit["directed"], fit["blocks"]) == (model, directed, blocks)

    oracle, tau, labels = oracle_for(graph, fit), posterior(fit), graph.in_order(fit.labels())
    np.testing.assert_array_equal(tau[np.arange(graph.nodes), labels], tau.max(axis=1))
    assert np.all(np.diff(np.bincount(labels)) <= 0), "the largest block comes first"
    np.testing.assert_allclose(fit["proportions"], tau.mean(axis=0), rtol=1e-4, atol=1e-7)
    rates = np.array(fit["connectivity"], dtype=float)
    if fit["belief_passes"]:
        assert estimator == "growing"
        edges = propagate(oracle, tau, rates).edges
        np.testing.assert_allclose(rates * (tau.T @ oracle.exposure @ tau), edges, atol=0.25)
    else:
        np.testing.assert_allclose(rates, oracle.connectivity(tau), rtol=1e-3, atol=1e-8)
    assert fit["lower_bound"] == pytest.approx(oracle.bound(tau), rel=1e-5)
    assert fit["icl"] == pytest.approx(oracle.icl(tau), rel=1e-5)
    assert fit["description_length"] == pytest.approx(oracle.description_length(labels), abs=0.05)


@pytest.mark.parametrize("estimator", ["growing", "classical"])
@pytest.mark.parametrize("seed", [4, 5, 6])
def test_a_converged_fit_is_a_fixed_point(sbm, ingest, model, directed, estimator, seed):
    graph = random_graph(seed, directed)[0]
    start = sbm.write_edges(enumerate(graph.truth))
    fit = sbm.fit(
        ingest(graph), "--init", start, "--model", model, "--posterior", *ESTIMATORS[estimator]
    )
    tau = posterior(fit)
    assert fit["converged"]
    assert tau.max(axis=1).min() < 0.95, "with every node certain, the test would show little"
    oracle = Oracle(graph, model)
    if fit["belief_passes"]:
        expected = propagate(oracle, tau, np.array(fit["connectivity"])).memberships
    else:
        expected = oracle.update(tau)
    np.testing.assert_allclose(tau, expected, atol=0.02)


def test_controls_that_hold_every_zero_reach_a_fixed_point(sbm, ingest, model, directed):
    """With many blocks, a node has some within its reach and most far out of it."""
    rates = communities(12, 0.4) * np.random.default_rng(7).lognormal(0, 0.5, (12, 12))
    graph = draw(rates, 240, 10, 7, directed=directed)
    start = sbm.write_edges(enumerate(graph.truth))
    options = "--init", start, "--model", model, "--posterior", "--controls", graph.nodes
    tau = posterior(sbm.fit(ingest(graph), *options))
    assert tau.max(axis=1).min() < 0.95
    assert np.abs(tau - Oracle(graph, model).update(tau)).sum(axis=1).mean() < 0.01


@pytest.mark.parametrize("estimator", ["growing", "classical"])
def test_the_bound_rises_over_the_exact_passes(sbm, ingest, model, directed, estimator):
    graph = draw(communities(4, 0.45), 2000, 12, directed=directed)
    half_wrong = np.where(np.arange(graph.nodes) % 2, graph.truth, np.arange(graph.nodes) // 2 % 4)
    start = sbm.write_edges(enumerate(half_wrong))
    fit = sbm.fit(ingest(graph), "--init", start, "--model", model, *ESTIMATORS[estimator])

    exact = [row["cases"] == row["controls"] == "all" for row in fit["trace"]]
    assert exact[-1] and exact == sorted(exact)
    assert exact[0] == (estimator == "classical")
    bounds = np.array([row["objective"] for row in fit["trace"]])[exact]
    assert np.all(np.diff(bounds) >= 1e-6 * bounds[1:])
    assert fit["lower_bound"] == pytest.approx(bounds.max(), rel=1e-6)
    assert graph.recovery(fit.labels()) > 0.6


def test_fixed_reservoirs_keep_their_sizes(sbm, ingest):
    store = ingest(draw(communities(3, 0.3), 600, 20))
    trace = sbm.fit(store, "-k", 3, "--cases", 8, "--controls", 50)["trace"]
    assert {(row["cases"], row["controls"]) for row in trace} == {(8, 50)}


def test_description_length_of_large_blocks(sbm, ingest, model, directed):
    """Blocks with over 10,000 edge ends, where q(e, n) is no longer counted exactly."""
    graph = draw(communities(2, 0.4), 700, 90, hubs=True, directed=directed)
    fit = sbm.fit(ingest(graph), "-k", 2, "--model", model, "--hard")
    expected = Oracle(graph, model).description_length(graph.in_order(fit.labels()))
    assert fit["description_length"] == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("seed", [7, 8, 9])
def test_no_single_move_improves_a_hard_fit(sbm, ingest, model, directed, seed):
    graph, blocks = random_graph(seed, directed)
    fit = sbm.fit(ingest(graph), "-k", blocks, "--model", model, "--hard")
    assert {float(row["probability"]) for row in fit.table()} == {1.0}

    oracle, labels = Oracle(graph, model), graph.in_order(fit.labels())
    length = oracle.description_length(labels)
    movable = np.flatnonzero(np.bincount(labels)[labels] > 1)
    for node, block in itertools.product(movable, range(blocks)):
        moved = labels.copy()
        moved[node] = block
        assert oracle.description_length(moved) > length - 0.01, f"node {node} to block {block}"
