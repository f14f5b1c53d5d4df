"""Where memberships are uncertain, the default finds the blocks and says how sure it is."""
import numpy as np
import pytest

from tests.oracle.beliefs import propagate
from tests.oracle.naive import Oracle
from tests.oracle.test_mathematics import posterior
from tests.support.planted import communities, draw


def hits(graph, fit):
    """Whether each node is right, and its stated probability. A block stands for its majority."""
    rows = fit.table()
    truth = graph.truth[[int(row["node"]) for row in rows]]
    found = np.array([int(row["block"]) for row in rows])
    meaning = np.array([np.bincount(truth[found == u]).argmax() for u in range(fit["blocks"])])
    return meaning[found] == truth, np.array([float(row["probability"]) for row in rows])


# With mean degree d, blocks can be detected if d (1 − mixing)² > 1. Here it is 1.7, 1.5 and 1.8.
@pytest.mark.parametrize(
    "blocks, degree, mixing, least", [(4, 4, 0.35, 0.73), (2, 5, 0.45, 0.77), (4, 10, 0.58, 0.77)]
)
def test_faint_blocks_are_found_and_calibrated(sbm, ingest, blocks, degree, mixing, least):
    graph = draw(communities(blocks, mixing), 8000, degree)
    fit = sbm.fit(ingest(graph))
    assert fit["blocks"] == blocks and fit["converged"]
    right, stated = hits(graph, fit)
    assert right.mean() >= least
    gaps = np.bincount(np.minimum(10 * stated, 9).astype(int), stated - right)
    assert np.abs(gaps).sum() / graph.nodes <= 0.03


def test_blocks_below_the_threshold_are_not_claimed(sbm, ingest):
    assert sbm.fit(ingest(draw(communities(2, 0.65), 8000, 5)))["blocks"] == 1


def test_k_is_chosen_by_bethes_likelihood(sbm, ingest, model, directed):
    graph = draw(communities(2, 0.4), 2000, 5, directed=directed)
    fit = sbm.fit(ingest(graph), "--flat", "--model", model, "--posterior")
    oracle, tau = Oracle(graph, model), posterior(fit)
    likelihood = propagate(oracle, tau, np.array(fit["connectivity"]), rounds=60).likelihood
    soft = [row for row in fit["candidates"] if row["criterion"] != "description_length"]
    best = min(soft, key=lambda row: row["score"])
    assert best["blocks"] == fit["blocks"] == 2
    assert best["score"] == pytest.approx(oracle.penalty(2) - likelihood, abs=2)
    assert fit["lower_bound"] < likelihood - 100


def test_nearly_certain_memberships_need_no_propagation(sbm, ingest):
    graph = draw(communities(4, 0.4), 3000, 20)
    fit = sbm.fit(ingest(graph))
    right, stated = hits(graph, fit)
    assert fit["belief_passes"] == 0
    assert stated.mean() == pytest.approx(right.mean(), abs=0.01)
