"""The description length decides, and fit.json names whatever overruled it."""
import numpy as np
import pytest

from tests.oracle.naive import BERNOULLI
from tests.support import shapes
from tests.support.planted import Graph, communities, draw, nmi, simple_edges


def best_candidate(fit, model=None):
    rows = [row for row in fit["candidates"] if row["criterion"] == "description_length"]
    return min((row for row in rows if model in (None, row["model"])), key=lambda row: row["score"])


def rules_of(fit):
    return {row["rule"]: row for row in fit["rules"]}


@pytest.mark.parametrize(
    "nodes, blocks, inside, outside",
    [(600, 4, 0.9, 0.7), (1200, 6, 0.3, 0.48), (800, 4, 0.9, 0.99)],
    ids=["communities", "roles", "nearly complete"],
)
def test_dense_blocks_are_found(sbm, ingest, nodes, blocks, inside, outside):
    graph = shapes.dense_blocks(nodes, blocks, inside, outside)
    fit = sbm.fit(ingest(graph), "--hard")
    assert (fit["blocks"], fit["model"]) == (blocks, BERNOULLI)
    assert graph.recovery(fit.labels()) >= 0.97


@pytest.mark.parametrize("density", [0.5, 0.97])
def test_dense_noise_is_one_block(sbm, ingest, density):
    assert sbm.fit(ingest(shapes.dense_blocks(600, 1, density, density)))["blocks"] == 1


@pytest.mark.parametrize("options", [[], ["--model", "bernoulli"]], ids=["auto", "named"])
def test_a_long_ring_of_cliques_in_one_level(sbm, ingest, options):
    graph = shapes.clique_ring(300, 10)
    fit = sbm.fit(ingest(graph), "--flat", *options)
    assert (fit["blocks"], fit["rules"]) == (300, [])
    assert graph.recovery(fit.labels()) == pytest.approx(1)


@pytest.mark.parametrize("exponent", [2.1, 2.3])
def test_tiers_of_hubs_are_merged_and_the_rule_is_named(sbm, ingest, exponent):
    store = ingest(shapes.hub_noise(10_000, exponent))
    fit, hard = sbm.fit(store), sbm.fit(store, "--hard", "--flat")
    assert hard["blocks"] > 1 and hard["rules"] == []
    assert fit["blocks"] == 1
    rule = rules_of(fit)["degrees"]
    assert (rule["blocks_before"], rule["blocks_after"]) == (best_candidate(fit)["blocks"], 1)
    lost = fit["description_length"] - hard["description_length"]
    assert rule["cost"] == pytest.approx(lost, rel=0.1)
    assert f"merged, which took k from {rule['blocks_before']} to 1." in rule["statement"]
    assert rule["statement"] in fit.outcome.stderr and "That rule" not in hard.outcome.stderr


def test_tiers_are_merged_within_real_blocks(sbm, ingest):
    halves = [shapes.hub_noise(5000, 2.2, seed).edges + 5000 * seed for seed in (0, 1)]
    graph = Graph(simple_edges(np.vstack(halves), False), np.arange(10_000) // 5000)
    fit = sbm.fit(ingest(graph), "--flat")
    assert rules_of(fit)["degrees"]["blocks_before"] > fit["blocks"] == 2
    assert graph.recovery(fit.labels()) == pytest.approx(1)


def test_followers_go_by_their_hosts_blocks(sbm, ingest):
    graph = shapes.with_leaves(draw(communities(4, 0.2), 800, 20), 20)
    store = ingest(graph)
    fit, hard = sbm.fit(store), sbm.fit(store, "--hard", "--flat")
    assert fit["blocks"] == 8 and graph.recovery(fit.labels()) > 0.99
    assert hard["blocks"] == rules_of(fit)["followers"]["blocks_before"] == 5


def test_a_random_tree_is_one_block(sbm, ingest):
    assert sbm.fit(ingest(shapes.random_tree(20_000)))["blocks"] == 1


def test_a_few_hubs_in_small_noise_are_no_block(sbm, ingest):
    found = [sbm.fit(ingest(shapes.hub_noise(60, 2.8, seed)))["blocks"] for seed in range(40)]
    assert found.count(1) >= 38


@pytest.mark.parametrize("seed", range(6))
def test_the_fit_is_the_best_candidate_or_names_a_rule(sbm, ingest, seed):
    store = ingest(draw(communities(12, 0.3), 120, 12, seed, hubs=seed % 2 == 1))
    fit = sbm.fit(store, "--flat")
    chosen = rules_of(fit).get("degrees", {"blocks_before": fit["blocks"]})["blocks_before"]
    assert chosen == best_candidate(fit)["blocks"]
    named = sbm.fit(store, "--flat", "--model", "bernoulli")
    assert best_candidate(named)["score"] <= best_candidate(fit, BERNOULLI)["score"]


@pytest.mark.parametrize("hubs", [False, True], ids=["even", "hubs"])
def test_isolated_nodes_have_a_block_and_change_nothing_else(sbm, ingest, directed, hubs):
    linked = draw(communities(4, 0.2), 2000, 30, hubs=hubs, directed=directed)
    graph = Graph(linked.edges, np.concatenate([linked.truth, np.full(20_000, 4)]), directed)
    alone, fit = sbm.fit(ingest(linked)), sbm.fit(ingest(graph))
    assert (fit["blocks"], fit["model"]) == (5, alone["model"])
    labels = graph.in_order(fit.labels())
    assert set(labels[2000:]) == {0} and 0 not in labels[:2000]
    assert nmi(labels[:2000], linked.in_order(alone.labels())) >= 0.99


def test_isolated_nodes_keep_their_block_beside_uncertain_ones(sbm, ingest):
    linked = draw(communities(2, 0.55), 3000, 14, hubs=True)
    graph = Graph(linked.edges, np.concatenate([linked.truth, np.full(3000, 2)]))
    fit = sbm.fit(ingest(graph))
    assert fit["certainty"]["mean"] < 0.99 and "isolated" in rules_of(fit)
    has_edges = np.isin(np.arange(graph.nodes), graph.edges)
    assert np.array_equal(graph.in_order(fit.labels()) != 0, has_edges)
