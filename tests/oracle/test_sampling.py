"""In a dense graph, a few draws of a node's edges are noisier than its blocks are distinct."""
import numpy as np
import pytest

from tests.oracle.naive import BERNOULLI
from tests.support.planted import Graph


def dense(nodes, blocks, inside, outside):
    truth = np.arange(nodes) % blocks
    pairs = np.column_stack(np.triu_indices(nodes, 1))
    chance = np.where(truth[pairs[:, 0]] == truth[pairs[:, 1]], inside, outside)
    return Graph(pairs[np.random.default_rng(1).random(len(pairs)) < chance], truth)


def start_from_truth(sbm, graph):
    return "--init", sbm.write_edges(enumerate(graph.truth)), "--model", BERNOULLI


@pytest.mark.parametrize("shape", [(600, 4, 0.87, 0.99), (1200, 2, 0.3, 0.36)])
def test_the_default_loses_nothing_by_sampling(sbm, ingest, shape):
    graph = dense(*shape)
    store, start = ingest(graph), start_from_truth(sbm, graph)
    exact = sbm.fit(store, *start, "--cases", "all", "--controls", "all")
    fit = sbm.fit(store, *start)
    assert fit["converged"] and fit["trace"][0]["cases"] != "all"
    assert graph.recovery(fit.labels()) >= graph.recovery(exact.labels()) - 0.02 > 0.75


def test_fixed_reservoirs_say_when_they_end_worse_than_they_began(sbm, ingest):
    graph = dense(600, 4, 0.87, 0.99)
    fit = sbm.fit(ingest(graph), *start_from_truth(sbm, graph), "--cases", 16)
    assert graph.recovery(fit.labels()) < 0.5
    assert not fit["converged"]
    assert "worse than it began" in fit.outcome.stdout + fit.outcome.stderr


def test_blocks_that_noise_empties_do_not_start_the_estimate_again(sbm, ingest):
    """A second estimate would be judged from where the first one ended, and seem to lose little."""
    fit = sbm.fit(ingest(dense(400, 40, 0.9, 0.01)), "--cases", 1, "--controls", 2)
    assert fit["blocks"] == 40 and fit["unused_blocks"]
    assert "worse than it began" in fit["diagnostics"]["converged"]["statement"]
