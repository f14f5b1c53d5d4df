"""Nested fits, against the naive length and planted hierarchies."""
import numpy as np
import pytest

from tests.oracle.naive import Oracle
from tests.support import shapes
from tests.support.planted import Graph, communities, draw, nmi
from tests.support.programs import read_table


def levels_of(graph, fit):
    """Each node's group at each level."""
    rows = [list(map(int, row.values())) for row in read_table(fit.path / "hierarchy.tsv")]
    return list(np.array(rows)[graph.in_order(fit.labels())].T)


def memberships_of(graph, fit):
    tau = np.zeros((graph.nodes, fit["blocks"]))
    for row in fit.table("posterior.tsv"):
        tau[int(row["node"]), int(row["block"])] = float(row["probability"])
    return tau


def many_small_blocks(directed, mixing=0.1):
    """Too many for the flat prior, which supports about the root of the edges."""
    rates = np.kron(communities(12, 0.02), communities(8, mixing))
    return draw(rates, 1200, 20 if directed else 16, hubs=True, directed=directed)


@pytest.mark.parametrize("options", [[], ["--hard"]], ids=["soft", "hard"])
def test_the_length_is_that_of_the_written_hierarchy(sbm, ingest, model, directed, options):
    graph = many_small_blocks(directed)
    store = ingest(graph)
    fit = sbm.fit(store, "--model", model, *options)
    levels = levels_of(graph, fit)
    assert len(levels) > 1 and [len(set(level)) for level in levels] == fit["levels"]
    oracle = Oracle(graph, model)
    assert fit["description_length"] == pytest.approx(oracle.nested_length(levels), rel=1e-9)
    assert fit["description_length"] < oracle.nested_length([graph.truth, graph.truth // 8])
    assert fit["description_length"] < sbm.fit(store, "--model", model, "--flat")[
        "description_length"
    ]


def test_probabilities_are_posteriors_given_the_other_labels(sbm, ingest, model, directed):
    graph = many_small_blocks(directed, 0.15)
    fit = sbm.fit(ingest(graph), "--model", model, "--posterior")
    assert len(fit["trace"]) == 1
    tau, levels, oracle = memberships_of(graph, fit), levels_of(graph, fit), Oracle(graph, model)
    here = oracle.nested_length(levels)
    misses = []
    # The pass goes through the nodes once, so a later move can outdate a few of the odds.
    for node in np.flatnonzero((tau > 0.05).sum(axis=1) > 1)[:9]:
        rival = np.argsort(tau[node])[-2]
        rival = rival if rival != levels[0][node] else np.argmax(tau[node])
        moved = [level.copy() for level in levels]
        for level in moved:
            level[node] = level[np.flatnonzero(levels[0] == rival)[0]]
        stated = np.log(tau[node, levels[0][node]] / tau[node, rival])
        misses.append(abs(oracle.nested_length(moved) - here - stated))
    assert len(misses) == 9 and np.median(misses) < 0.1


def test_groups_of_communities_get_one_level(sbm, ingest, directed):
    group = np.arange(36) // 6
    rates = 36 * np.eye(36) + 4 * np.equal.outer(group, group) + 0.3
    graph = draw(rates, 7200, 30, hubs=True, directed=directed)
    fit = sbm.fit(ingest(graph))
    assert fit["levels"] == [36, 6]
    assert nmi(graph.truth // 6, levels_of(graph, fit)[1]) > 0.98


def test_unrelated_communities_get_no_upper_level(sbm, ingest):
    graph = draw(communities(24, 0.3), 12_000, 20, hubs=True)
    assert sbm.fit(ingest(graph))["levels"] == [24]


def test_the_blocks_have_no_limit(sbm, ingest, model):
    graph = shapes.clique_ring(1500, 10)
    fit = sbm.fit(ingest(graph), "--model", model)
    assert fit["blocks"] == 1500 and graph.recovery(fit.labels()) == pytest.approx(1)


@pytest.mark.parametrize("size", [6, 7])
def test_small_cliques_stay_apart(sbm, ingest, size):
    graph = shapes.clique_ring(450, size)
    fit = sbm.fit(ingest(graph))
    assert (fit["blocks"], fit["model"]) == (450, "bernoulli")
    assert graph.recovery(fit.labels()) == pytest.approx(1)


@pytest.mark.parametrize(
    "graph", [shapes.clique_ring(300, 8), many_small_blocks(False)], ids=["cliques", "hubs"]
)
def test_naming_the_chosen_model_gives_the_same_fit(sbm, ingest, graph):
    store = ingest(graph)
    chosen = sbm.fit(store)
    assert sbm.fit(store, "--model", chosen["model"]).read() == chosen.read()


@pytest.mark.parametrize("isolated", [3000, 300_000], ids=["one set", "several"])
def test_isolated_nodes_have_a_block_among_many(sbm, ingest, isolated):
    linked = shapes.many_communities(np.full(200, 30), 20, 0.2, hubs=True)
    graph = Graph(linked.edges, np.concatenate([linked.truth, np.full(isolated, 200)]))
    fit = sbm.fit(ingest(graph))
    labels = graph.in_order(fit.labels())
    assert set(labels[6000:]) == {0} and 0 not in labels[:6000]
    assert fit["blocks"] == 201 and nmi(labels[:6000], linked.truth) > 0.99


def test_a_large_community_among_small_ones_stays_whole(sbm, ingest):
    graph = shapes.many_communities(np.array([3000, 1000] + [40] * 150), 20, 0.3, hubs=True)
    fit = sbm.fit(ingest(graph))
    assert abs(fit["blocks"] - 152) <= 3 and graph.recovery(fit.labels()) > 0.98


@pytest.mark.slow
def test_communities_of_all_sizes_stay_whole(sbm, ingest):
    sizes = shapes.power_law_sizes(80_000, 20, 3000)
    graph = shapes.many_communities(sizes, 20, 0.3, hubs=True)
    fit = sbm.fit(ingest(graph))
    assert fit["blocks"] == pytest.approx(len(sizes), rel=0.02)
    assert graph.recovery(fit.labels()) > 0.995


def test_the_top_level_has_the_unrelated_parts(sbm, ingest):
    """Each part has 80 small blocks, and the parts' sizes differ."""
    rates = np.kron(np.eye(10), communities(80, 0.3)) + 0.02
    shares = np.repeat(np.linspace(1, 2, 10), 80)
    graph = draw(rates, 16_000, 24, shares=shares / shares.sum())
    fit = sbm.fit(ingest(graph))
    assert fit["levels"][-1] == 10 and nmi(graph.truth // 80, levels_of(graph, fit)[-1]) > 0.99
