"""Planted blocks of every kind are found, and none is invented."""
import numpy as np
import pytest

from tests.oracle.naive import BERNOULLI, DEGREE_CORRECTED
from tests.support.planted import Graph, communities, draw, flow, simple_edges

UNEVEN = np.arange(3, 11) / 52
ROLES = flow(6, 0.02) + flow(6, 0.02).T
CORE_AND_PERIPHERY = np.array([[12, 3], [3, 0.3]])
GROUPS_OF_COMMUNITIES = np.kron(communities(3, 0.3), communities(4, 0.4))

# The graph, the model that drew it, and the least NMI.
CASES = {
    "communities": (lambda: draw(communities(10, 0.5), 4000, 20), BERNOULLI, 0.97),
    "roles": (lambda: draw(ROLES, 3000, 20), BERNOULLI, 0.97),
    "core": (lambda: draw(CORE_AND_PERIPHERY, 2000, 16, shares=[0.2, 0.8]), BERNOULLI, 0.95),
    "flows": (lambda: draw(flow(5, 0.15), 3000, 20, directed=True), BERNOULLI, 0.97),
    "hubs": (
        lambda: draw(communities(8, 0.4), 4000, 24, shares=UNEVEN, hubs=True),
        DEGREE_CORRECTED,
        0.93,
    ),
    "directed hubs": (
        lambda: draw(flow(4, 0.1), 3000, 24, hubs=True, directed=True),
        DEGREE_CORRECTED,
        0.95,
    ),
    "nested": (lambda: draw(GROUPS_OF_COMMUNITIES, 4000, 30, hubs=True), DEGREE_CORRECTED, 0.93),
}


def blocks_in(graph):
    return int(graph.truth.max()) + 1


@pytest.mark.parametrize("case", CASES)
def test_default_options_find_the_blocks_and_the_model(sbm, ingest, case):
    make_graph, model, least = CASES[case]
    graph = make_graph()
    fit = sbm.fit(ingest(graph))
    assert (fit["blocks"], fit["model"]) == (blocks_in(graph), model)
    assert graph.recovery(fit.labels()) >= least
    assert not fit["at_block_limit"]
    assert {row["model"] for row in fit["candidates"]} == {BERNOULLI, DEGREE_CORRECTED}


@pytest.mark.parametrize(
    "edges, rates",
    [
        ([(a, b) for a in range(30) for b in range(a)], [[1]]),
        ([(a, b) for a in range(20) for b in range(20, 50)], [[0, 1], [1, 0]]),
        ([(0, leaf) for leaf in range(1, 500)], [[0, 1], [1, None]]),
    ],
    ids=["complete", "complete bipartite", "star"],
)
def test_blocks_that_settle_every_pair_are_bernoulli(sbm, edges, rates):
    fit = sbm.fit(sbm.ingest(edges))
    assert (fit["model"], fit["connectivity"]) == (BERNOULLI, rates)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options, least", [([], 0.975), (["--cases", 16, "--controls", 400], 0.95)]
)
def test_communities_with_k_given(sbm, ingest, options, least):
    graph = draw(communities(10, 0.5), 20_000, 20)
    assert graph.recovery(sbm.fit(ingest(graph), "-k", 10, *options).labels()) >= least


@pytest.mark.parametrize("seed", [1, 2])
def test_the_search_does_as_well_as_a_start_from_the_truth(sbm, ingest, directed, seed):
    rates = np.random.default_rng(seed).lognormal(0, 1.2, (5, 5))
    graph = draw(rates, 3000, 30, seed, directed=directed)
    store, truth = ingest(graph), sbm.write_edges(enumerate(graph.truth))
    informed = graph.recovery(sbm.fit(store, "--init", truth).labels())
    assert graph.recovery(sbm.fit(store).labels()) >= informed - 0.03


@pytest.mark.slow
def test_faint_blocks_that_no_single_partition_would_pay_for(sbm, ingest):
    graph = draw(communities(4, 0.58), 20_000, 10)
    fit = sbm.fit(ingest(graph))
    assert fit["blocks"] == 4
    assert graph.recovery(fit.labels()) >= 0.43


@pytest.mark.parametrize("hubs", [False, True], ids=["even", "hubs"])
@pytest.mark.parametrize("nodes, degree", [(60, 6), (3000, 3), (3000, 20)])
def test_noise_is_one_block(sbm, ingest, directed, hubs, nodes, degree):
    graph = draw(np.ones((1, 1)), nodes, degree, hubs=hubs, directed=directed)
    assert sbm.fit(ingest(graph))["blocks"] == 1


@pytest.mark.parametrize(
    "allowed, blocks, at_limit", [("2:12", 6, False), ("2:4", 4, True), ("8:12", 8, False)]
)
def test_a_range_of_k(sbm, ingest, allowed, blocks, at_limit):
    fit = sbm.fit(ingest(draw(communities(6, 0.2), 1200, 20)), "-k", allowed)
    assert (fit["blocks"], fit["at_block_limit"]) == (blocks, at_limit)
    assert ("limit" in fit.outcome.stdout + fit.outcome.stderr) == at_limit


@pytest.mark.slow
def test_hundreds_of_blocks(sbm, ingest):
    graph = draw(communities(200, 0.1), 12_000, 40)
    fit = sbm.fit(ingest(graph))
    assert fit["blocks"] == 200
    assert graph.recovery(fit.labels()) >= 0.99


def test_blocks_that_differ_only_in_whom_they_link_to(sbm, ingest):
    """The last two have the same degree, and treat each other as they treat themselves."""
    rates = np.array([[12, 1, 5, 1], [1, 12, 1, 5], [5, 1, 8, 8], [1, 5, 8, 8]])
    graph = draw(rates, 4000, 30)
    fit = sbm.fit(ingest(graph))
    assert fit["blocks"] == 4
    assert graph.recovery(fit.labels()) >= 0.85


def test_small_cliques_move_whole(sbm, ingest):
    """Co-authors: no node can leave its clique alone, so single moves stall far from the fields."""
    random = np.random.default_rng(1)
    fields, size = 12, 1000
    field = np.arange(fields * size) // size
    teams = np.arange(fields * size).reshape(-1, 5)
    inside = teams[:, np.column_stack(np.triu_indices(5, 1))].reshape(-1, 2)
    ends = random.integers(fields * size, size=fields * size // 2)
    between = np.column_stack([ends, field[ends] * size + random.integers(size, size=len(ends))])
    name = random.permutation(fields * size)
    edges = simple_edges(name[np.vstack([inside, between])], False)
    store = ingest(Graph(edges, field[np.argsort(name)], False))
    options = ["--hard", "--model", "degree-corrected"]
    planted = sbm.fit(store, "--init", sbm.write_edges(zip(name, field)), *options)
    assert sbm.fit(store, *options)["description_length"] <= planted["description_length"]


@pytest.mark.parametrize("cliques, size", [(8, 5), (30, 10), (100, 10)])
def test_a_ring_of_cliques(sbm, ingest, cliques, size):
    members = np.arange(cliques * size).reshape(cliques, size)
    inside = members[:, np.column_stack(np.triu_indices(size, 1))].reshape(-1, 2)
    ring = np.column_stack([members[:, 0], np.roll(members[:, 1], 1)])
    truth = members.ravel() // size
    graph = Graph(simple_edges(np.vstack([inside, ring]), False), truth, False)
    fit = sbm.fit(ingest(graph))
    assert fit["blocks"] == cliques
    assert graph.recovery(fit.labels()) == pytest.approx(1)


def test_the_chosen_model_has_the_best_candidate_near_its_k(sbm, ingest):
    """Dense blocks with hubs: the credit for repeated edges is large, and every score needs it."""
    fit = sbm.fit(ingest(draw(communities(6, 0.1), 600, 60, hubs=True)))
    best = min(fit["candidates"], key=lambda row: row["score"])
    own = [row for row in fit["candidates"] if row["blocks"] == fit["blocks"]]
    assert best["model"] == fit["model"] == DEGREE_CORRECTED
    assert min(row["score"] for row in own) <= 1.01 * best["score"]


@pytest.mark.slow
def test_a_spare_degree_corrected_block_does_not_decide_the_model(sbm):
    """At this size, degree correction can keep a fourth block, which Bernoulli's law cannot use."""
    edges = sbm.fresh_path(".txt")
    sbm.run("sim", "--nodes", 100_000, "--blocks", 3, "--degree", 5, "--mixing", 0.15, "-o", edges)
    fit = sbm.fit(sbm.ingest(edges), "--hard", "--flat")
    assert (fit["model"], fit["blocks"]) == (BERNOULLI, 3)
