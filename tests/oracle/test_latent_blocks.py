"""Fits of two-mode graphs, against the latent block model's naive mathematics."""
import itertools

import numpy as np
import pytest

from tests.oracle.beliefs import propagate
from tests.oracle.latent_blocks import TwoModeOracle
from tests.oracle.naive import BERNOULLI, log_choose, safe_log
from tests.oracle.test_mathematics import ESTIMATORS
from tests.oracle.test_nested import levels_of
from tests.support import two_mode
from tests.support.planted import communities


def small_graph(seed):
    """Faint enough that some memberships stay in doubt."""
    rates = two_mode.tastes(3, 2, 0.4) * np.random.default_rng(seed).lognormal(0, 0.3, (3, 2))
    return two_mode.draw(rates, 75, 40, 8, seed, hubs=seed % 2 == 1)


def many_small_blocks():
    rates = np.kron(communities(8, 0.03), two_mode.tastes(6, 4, 0.1))
    return two_mode.draw(rates, 960, 480, 20, hubs=True)


def posterior(fit):
    tau = np.zeros((fit["nodes"], fit["blocks"]))
    for row in fit.table("posterior.tsv"):
        tau[int(row["node"].split(":")[1]), int(row["block"])] = float(row["probability"])
    return tau / tau.sum(axis=1, keepdims=True)


def check_sides(graph, fit):
    """No block of any level mixes the sides, and fit.json says which each is on."""
    tables = [fit["block_table"], *(level["block_table"] for level in fit["upper_levels"])]
    for number, (labels, table) in enumerate(zip(levels_of(graph, fit), tables)):
        for side, nodes in zip(("left", "right"), np.split(labels, [graph.left])):
            assert {table[block]["side"] for block in set(nodes)} == {side}
            listed = sum(row["side"] == side for row in table)
            assert fit["sides"][side]["levels"][number] == listed
            assert fit["sides"][side]["nodes"] == len(nodes)


def check_figures(graph, fit, tau, rates=None):
    oracle = TwoModeOracle(graph, fit["model"], rates)
    left = np.array([row["side"] == "left" for row in fit["block_table"]])
    assert not tau[np.not_equal.outer(oracle.is_left, left)].any()
    found = np.array(fit["connectivity"], dtype=float)
    assert np.isnan(found[np.equal.outer(left, left)]).all()
    np.testing.assert_allclose(found, oracle.connectivity(tau), rtol=1e-3, atol=1e-8)
    assert fit["lower_bound"] == pytest.approx(oracle.bound(tau), rel=1e-5)
    assert fit["icl"] == pytest.approx(oracle.icl_of_sides(tau, left.sum()), rel=1e-5)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("seed, blocks", [(1, 5), (2, 5), (3, 9)])
def test_every_figure_follows_from_the_posterior(sbm, ingest, model, estimator, seed, blocks):
    graph = small_graph(seed)
    options = ["-k", blocks, "--model", model, "--posterior", *ESTIMATORS[estimator]]
    fit = sbm.fit(ingest(graph), *options)
    assert fit["bipartite"] and fit["blocks"] == blocks
    check_sides(graph, fit)
    oracle, tau, rates = TwoModeOracle(graph, model), posterior(fit), None
    if fit["belief_passes"]:
        rates = np.array(fit["connectivity"], dtype=float)
        edges = propagate(oracle, tau, np.nan_to_num(rates)).edges
        expected = np.nan_to_num(rates) * (tau.T @ oracle.exposure @ tau)
        np.testing.assert_allclose(expected, edges, atol=0.25)
    check_figures(graph, fit, tau, rates)
    length = oracle.description_length(graph.in_order(fit.labels()))
    assert fit["description_length"] == pytest.approx(length, abs=0.05)


@pytest.mark.parametrize(
    "reservoirs", [["--cases", "all"], ["--controls", 75]], ids=["exact", "every control"]
)
def test_a_converged_fit_is_a_fixed_point(sbm, ingest, model, reservoirs):
    """75 controls are all of a node's 0s only if they come from the other side. The table gives
    both sides the same labels, which must stand for different blocks."""
    graph = small_graph(4)
    start = sbm.write_edges((graph.name(i), block % 3) for i, block in enumerate(graph.truth))
    fit = sbm.fit(ingest(graph), "--init", start, "--model", model, "--posterior", *reservoirs)
    assert (fit["sides"]["left"]["blocks"], fit["sides"]["right"]["blocks"]) == (3, 2)
    tau = posterior(fit)
    assert (tau.max(axis=1) < 0.9).sum() > 5
    np.testing.assert_allclose(tau, TwoModeOracle(graph, model).update(tau), atol=0.02)


@pytest.mark.parametrize("seed", [1, 2])
def test_no_move_or_merge_improves_a_hard_fit(sbm, ingest, model, seed):
    graph = two_mode.draw(two_mode.tastes(3, 3, 0.15), 60, 36, 8, seed)
    fit = sbm.fit(ingest(graph), "--flat", "--hard", "--model", model)
    labels, oracle = graph.in_order(fit.labels()), TwoModeOracle(graph, model)
    assert fit["blocks"] > 3
    bar = oracle.description_length(labels) - 0.05
    for side in np.split(np.arange(graph.nodes), [graph.left]):
        for node, block in itertools.product(side, set(labels[side])):
            for moved in (np.arange(graph.nodes) == node, labels == labels[node]):
                assert oracle.description_length(np.where(moved, block, labels)) > bar


@pytest.mark.parametrize("options", [[], ["--hard"]], ids=["soft", "hard"])
def test_the_length_is_that_of_the_written_hierarchy(sbm, ingest, model, options):
    graph = many_small_blocks()
    fit = sbm.fit(ingest(graph), "--model", model, *options)
    levels, oracle = levels_of(graph, fit), TwoModeOracle(graph, model)
    assert len(levels) > 1
    check_sides(graph, fit)
    assert fit["description_length"] == pytest.approx(oracle.nested_length(levels), rel=1e-9)
    groups = np.where(graph.truth < 48, graph.truth // 6, 8 + (graph.truth - 48) // 4)
    assert fit["description_length"] < oracle.nested_length([graph.truth, groups])


def test_levels_above_flat_blocks(sbm, ingest, model):
    rates = np.kron(np.eye(3), 4 * np.eye(4) + 1)
    graph = two_mode.draw(rates, 6000, 6000, 16)
    fit = sbm.fit(ingest(graph), "--model", model)
    assert fit["levels"] == [24, 6]
    check_sides(graph, fit)


def test_the_figures_of_a_nested_search(sbm, ingest, model):
    graph = many_small_blocks()
    fit = sbm.fit(ingest(graph), "--model", model, "--posterior")
    assert len(fit["trace"]) == 1
    check_figures(graph, fit, posterior(fit))


@pytest.mark.parametrize("blocks, seed", [(2, 1), (3, 2), (4, 3)])
def test_enumeration_keeps_each_node_to_its_side(sbm, ingest, model, blocks, seed):
    graph = two_mode.draw(communities(2, 0.3), 5, 4, 3, seed)
    fit = sbm.fit(ingest(graph), "-k", blocks, "--model", model, "--enumerate", "--posterior")
    exact, oracle = fit["enumeration"], TwoModeOracle(graph, model)
    shares = oracle.shares(posterior(fit))
    labellings = np.array(list(itertools.product(*map(np.flatnonzero, shares))))
    rates = np.nan_to_num(np.array(fit["connectivity"], dtype=float))
    mean = oracle.exposure * rates[labellings[:, :, None], labellings[:, None, :]]
    edge = oracle.adjacency
    absent = (1 - edge) * safe_log(1 - mean) if model == BERNOULLI else -mean
    joint = (edge * safe_log(mean) + absent).sum(axis=(1, 2)) / 2
    joint += np.log(shares[np.arange(graph.nodes), labellings]).sum(axis=1)
    likelihood = np.logaddexp.reduce(joint)
    assert exact["labellings"] == len(labellings)
    assert exact["log_likelihood"] == pytest.approx(likelihood, abs=1e-4)
    assert exact["divergence"] == pytest.approx(likelihood - fit["lower_bound"], abs=1e-4)
    assert exact["maximum"]["log_likelihood"] >= exact["log_likelihood"]


def test_each_side_gets_its_own_number_of_blocks(sbm, ingest):
    graph = two_mode.draw(two_mode.tastes(6, 4), 4000, 400, 20)
    fit = sbm.fit(ingest(graph))
    assert (fit["sides"]["left"]["levels"], fit["sides"]["right"]["levels"]) == ([6], [4])
    assert graph.recovery(fit.labels()) > 0.9
    assert "left side has 4,000 nodes in 6 blocks" in fit.outcome.stderr
    assert "right side has 400 nodes in 4 blocks" in fit.outcome.stderr


def test_faint_blocks_are_found_on_both_sides(sbm, ingest):
    """They can be detected, since the mean degree times (1 − mixing)² is 1.7."""
    graph = two_mode.draw(communities(2, 0.42), 4000, 4000, 5)
    fit = sbm.fit(ingest(graph))
    assert [rule["rule"] for rule in fit["rules"]] == ["uncertainty"] and fit["blocks"] == 4
    labels = graph.in_order(fit.labels())
    right = sum(np.bincount(graph.truth[labels == block]).max() for block in range(4))
    assert right / graph.nodes == pytest.approx(fit["certainty"]["mean"], abs=0.03)


@pytest.mark.parametrize("options", [[], ["-k", 1], ["-k", 2], ["--hard"]])
def test_noise_has_one_block_a_side_and_cannot_be_predicted(sbm, ingest, options):
    graph = two_mode.draw(np.ones((1, 1)), 3000, 300, 20)
    fit = sbm.fit(ingest(graph), "--holdout", 0.2, *options)
    assert [row["side"] for row in fit["block_table"]] == ["left", "right"]
    scores = fit["holdout"]
    assert scores["auc"] == pytest.approx(0.5, abs=0.015)
    assert scores["hidden_zeros"] == pytest.approx(0.2 * (3000 * 300 - fit["edges"]), rel=0.02)
    for check in ("a1", "distinct_degrees", "no_symmetry"):
        assert fit["diagnostics"][check]["holds"]


def test_the_isolated_nodes_of_each_side_get_a_block(sbm, ingest):
    graph = two_mode.draw(np.ones((1, 1)), 600, 600, 20)
    edges = graph.edges[(graph.edges % 600 >= 100).all(axis=1)]
    fit = sbm.fit(ingest(type(graph)(edges, graph.truth, left=600)))
    found = sorted((row["side"], row["members"]) for row in fit["block_table"])
    assert found == [("left", 100), ("left", 500), ("right", 100), ("right", 500)]


FITS = {"flat": ["--flat"], "nested": []}


@pytest.mark.parametrize("kind", FITS)
def test_probabilities_stay_across_the_sides_and_add_up(sbm, ingest, model, kind):
    graph = many_small_blocks()
    fit = sbm.fit(ingest(graph), "--model", model, *FITS[kind])
    assert (len(fit["trace"]) == 1) == (kind == "nested")
    asked = np.arange(0, graph.nodes, 24)
    pairs = itertools.product(map(graph.name, asked), map(graph.name, range(graph.nodes)))
    lines = sbm.run("predict", fit.path, sbm.write_edges(pairs)).stdout.splitlines()[1:]
    found = np.array([float(line.split("\t")[2]) for line in lines]).reshape(len(asked), -1)
    across = TwoModeOracle(graph, model).distinct[asked] > 0
    assert not found[~across].any()
    assert kind == "flat" or found[across].all()
    degrees, labels = np.bincount(graph.edges.ravel()), graph.in_order(fit.labels())
    if model == BERNOULLI:
        degrees = (np.bincount(labels, degrees) / np.bincount(labels))[labels]
    assert np.abs(found.sum(axis=1) - degrees[asked]).sum() < 0.03 * degrees[asked].sum()


@pytest.mark.parametrize("kind", FITS)
@pytest.mark.parametrize("ids", [[], ["--keep-ids"]], ids=["new ids", "kept ids"])
def test_drawn_edges_lead_from_left_to_right(sbm, ingest, model, kind, ids):
    graph = many_small_blocks()
    fit = sbm.fit(ingest(graph), "--model", model, *FITS[kind])
    sbm.run("sim", "--from", fit.path, *ids, "-o", "drawn", "--truth", "truth")
    edges, truth = (np.loadtxt(sbm.folder / name, str) for name in ("drawn", "truth"))
    side = {node: fit["block_table"][int(block)]["side"] for node, block in truth}
    assert {(side[source], side[target]) for source, target in edges} == {("left", "right")}
    assert list(side.values()).count("left") == graph.left
    assert len(edges) == pytest.approx(len(graph.edges), rel=0.03)


def test_a_hierarchy_predicts_hidden_pairs_about_as_well_as_the_truth(sbm, ingest):
    rates = np.kron(communities(8, 0.03), two_mode.tastes(6, 4, 0.1))
    graph = two_mode.draw(rates, 960, 480, 12)
    fit = sbm.fit(ingest(graph), "--holdout", 0.1)
    assert len(fit["levels"]) > 1
    true = rates[np.ix_(graph.truth[:960], graph.truth[960:] - 48)]
    linked = TwoModeOracle(graph, BERNOULLI).matrix > 0
    zeros = np.sort(true[~linked])
    ranks = sum(np.searchsorted(zeros, true[linked], side) for side in ("left", "right")) / 2
    assert fit["holdout"]["auc"] == pytest.approx(ranks.mean() / len(zeros), abs=0.02)


def test_no_level_all_but_repeats_the_one_below(sbm, ingest):
    """The seed cuts such communities at several levels, which have nothing left to say."""
    fit = sbm.fit(ingest(two_mode.draw(communities(100, 0.2), 10_000, 5000, 10)))
    assert fit["levels"][0] == 200
    assert all(upper < 0.75 * lower for lower, upper in zip(fit["levels"], fit["levels"][1:]))


@pytest.mark.parametrize("direction", ["--undirected", "--directed"])
def test_counts_alone_show_the_blocks_of_each_side(sbm, model, direction):
    """The edges are noise. The geometric length shares the counts, less 1 each, among the pairs of
    blocks, and then among each pair's edges."""
    graph = two_mode.draw(np.ones((3, 2)), 600, 200, 30)
    means = np.array([[20, 2], [2, 20], [6, 6]])[tuple((graph.truth[graph.edges] - [0, 3]).T)]
    counts = np.random.default_rng(1).geometric(1 / means)
    path = sbm.fresh_path(".txt")
    np.savetxt(path, np.column_stack([graph.edges, counts]), fmt="%d")
    store = sbm.ingest(path, "--bipartite", "--weights", 3, direction)
    fit = sbm.fit(store, "--flat", "--model", model, "--weight-law", "geometric")
    assert [side["blocks"] for side in fit["sides"].values()] == [3, 2]
    assert graph.recovery(fit.labels()) > 0.95

    labels = graph.in_order(fit.labels())
    cell = np.unique(labels[graph.edges], axis=0, return_inverse=True)[1].ravel()
    shares = [*zip(np.bincount(cell), np.bincount(cell, counts - 1)), (6, (counts - 1).sum())]
    length = TwoModeOracle(graph, model).description_length(labels)
    length += sum(log_choose(parts + total - 1, total) for parts, total in shares)
    assert fit["description_length"] == pytest.approx(length, abs=0.05)
