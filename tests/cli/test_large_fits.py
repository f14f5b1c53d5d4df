"""Graphs that are fitted in batches: the cap, the spills, and the same bytes however they run."""
import numpy as np
import pytest

from tests.support.long_fits import is_batched, result, simulate_store
from tests.support.planted import Graph, communities, draw, simple_edges
from tests.support.programs import Fit

pytestmark = pytest.mark.slow
MAIN, FRINGE = 70_000, 300


@pytest.fixture(scope="module")
def graph():
    """Five blocks with hubs, and a small one whose nodes have a tenth of the mean degree."""
    main = draw(communities(5, 0.8), MAIN, 96, hubs=True)
    random = np.random.default_rng(2)
    inside = MAIN + random.integers(FRINGE, size=(4 * FRINGE, 2))
    outside = np.column_stack([MAIN + np.arange(FRINGE), random.integers(MAIN, size=FRINGE)])
    edges = np.vstack([main.edges, simple_edges(np.vstack([inside, outside]), False)])
    return Graph(edges, np.append(main.truth, [5] * FRINGE))


@pytest.fixture(scope="module")
def store(module_sbm, graph):
    return module_sbm.ingest(graph.write(module_sbm.fresh_path(".txt")))


@pytest.fixture(scope="module")
def fit(module_sbm, store):
    fit = module_sbm.fit(store, "--posterior", "--threads", 2)
    assert is_batched(fit)
    return fit


def test_a_small_block_of_low_degree_is_found_outside_the_core(graph, fit):
    labels = graph.in_order(fit.labels())
    found = labels == np.bincount(labels[MAIN:]).argmax()
    assert found[MAIN:].mean() > 0.95 and found[:MAIN].sum() < 0.05 * FRINGE
    assert fit["blocks"] == 6


def test_the_search_does_as_well_as_a_start_from_the_truth(sbm, graph, store, fit):
    told = sbm.fit(store, "--init", sbm.write_edges(enumerate(graph.truth)))
    assert graph.recovery(fit.labels()) > graph.recovery(told.labels()) - 0.01


def test_the_bound_follows_from_the_posterior(graph, fit):
    rows = np.loadtxt(fit.path / "posterior.tsv", skiprows=1)
    tau = np.zeros((graph.nodes, fit["blocks"]))
    tau[rows[:, 0].astype(int), rows[:, 1].astype(int)] = rows[:, 2]
    degree = np.bincount(graph.edges.ravel())
    edges = tau[graph.edges[:, 0]].T @ tau[graph.edges[:, 1]]
    edges += edges.T
    weighted = tau * degree[:, None]
    rates = edges / (np.outer(degree @ tau, degree @ tau) - weighted.T @ weighted)
    assert fit["model"] == "degree-corrected"
    np.testing.assert_allclose(fit["connectivity"], rates, rtol=1e-3)

    def x_log(x, y):
        return (x * np.log(np.where(x > 0, y, 1))).sum()

    pairs = x_log(degree, degree) + x_log(edges, rates) / 2 - len(graph.edges)
    bound = pairs + x_log(tau, tau.mean(axis=0)) - x_log(tau, tau)
    assert fit["lower_bound"] == pytest.approx(bound, abs=1)


@pytest.mark.parametrize("threads, cap, env", [(1, 32, {}), (5, 128, {"SBM_PORTABLE": "1"})])
def test_threads_caps_and_kernels_change_nothing(sbm, store, fit, threads, cap, env):
    output = sbm.fresh_path()
    options = ("--posterior", "--threads", threads, "-o", output, store)
    assert result(Fit(output, sbm.run_capped(cap, "fit", *options, env=env))) == result(fit)


def test_state_larger_than_the_cap_spills(sbm):
    """The nodes' vectors and degrees together are larger than the cap."""
    nodes = 1_600_000
    store = simulate_store(
        sbm.fresh_path(".sbm"), "--nodes", nodes, "--blocks", 2, "--degree", 4, "--mixing", 0
    )
    output = sbm.fresh_path()
    roomy = sbm.fit(store, "-k", 2)
    outcome = sbm.run_capped(32, "fit", "-k", 2, "-o", output, store)
    assert sbm.sanitized or roomy["run"]["peak_memory"] > 64 << 20
    assert result(Fit(output, outcome)) == result(roomy)
    assert set(sbm.folder.iterdir()) == {store, output, roomy.path}


@pytest.fixture(scope="module")
def complete(module_sbm):
    return module_sbm.ingest(np.column_stack(np.triu_indices(2600, 1)))


@pytest.mark.parametrize("blocks", [3, 7, 12])
def test_blocks_that_every_node_would_leave_are_still_returned(sbm, complete, blocks):
    fit = sbm.fit(complete, "-k", blocks)
    assert is_batched(fit) and fit["blocks"] == blocks


def test_the_probabilities_are_fitted_when_no_column_fits_in_memory(sbm):
    nodes, edges = 7_000_000, 1 + draw(communities(2, 0.2), 400, 20, hubs=True).edges
    source = sbm.folder / "sparse.mtx"
    head = f"%%MatrixMarket matrix coordinate pattern symmetric\n{nodes} {nodes} {len(edges)}\n"
    source.write_text(head + "".join(f"{max(edge)} {min(edge)}\n" for edge in edges))
    options = ("-k", 1, "--hard", "--model", "degree-corrected", "--memory", "32M")
    assert sbm.fit(sbm.ingest(source), *options)["run"]["peak_memory"] <= 32 << 20
