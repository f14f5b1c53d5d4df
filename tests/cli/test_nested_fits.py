"""Nested fits of several work sets: the same bytes however they are run."""
import numpy as np
import pytest

from tests.cli.test_ranks import needs_mpi, shared_fit
from tests.support import shapes
from tests.support.long_fits import checkpoint_of, is_batched, result, stop_in_stage
from tests.support.planted import Graph, nmi
from tests.support.programs import Fit

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("nested")]


@pytest.fixture(scope="module")
def graph():
    return shapes.many_communities(np.full(420, 200), 110, 0.1, hubs=True)


@pytest.fixture(scope="module")
def store(module_sbm, graph):
    return module_sbm.ingest(graph.edges)


@pytest.fixture(scope="module")
def plain(module_sbm, store):
    return module_sbm.fit(store, "--model", "degree-corrected", "--threads", 2)


def test_the_communities_are_found_across_the_work_sets(graph, plain):
    assert is_batched(plain) and "levels" in [stage["name"] for stage in plain["run"]["stages"]]
    assert graph.recovery(plain.labels()) > 0.99


def test_the_lowest_cap_and_an_interruption_change_nothing(sbm, store, plain):
    output = sbm.fresh_path()
    options = ("--model", "degree-corrected", "--threads", 1, "--resume", "-o", output, store)
    status, shown = stop_in_stage("levels", "--memory", "32M", *options)
    assert "--resume" in shown and status == 1
    assert checkpoint_of(output).exists()
    outcome = sbm.run_capped(32, "fit", *options)
    assert "resuming" in outcome.stderr and result(Fit(output, outcome)) == result(plain)


@needs_mpi
def test_ranks_share_the_work_sets(sbm, store, plain):
    fit = shared_fit(sbm, 2, sbm.fresh_path(), "--model", "degree-corrected", store)
    assert result(fit) == result(plain) and fit["run"]["bytes_exchanged"] > 0


def test_a_hub_longer_than_a_work_set_keeps_to_the_cap(sbm):
    """Its leaves are most of the graph, and cliques make too many blocks for the flat search."""
    ring = shapes.clique_ring(300, 10)
    leaves = np.arange(ring.nodes + 1, ring.nodes + 300_000)
    edges = np.vstack([ring.edges, np.column_stack([np.full_like(leaves, ring.nodes), leaves])])
    output = sbm.fresh_path()
    fit = Fit(output, sbm.run_capped(32, "fit", "-o", output, sbm.ingest(edges)))
    labels = Graph(edges, np.zeros(leaves[-1] + 1)).in_order(fit.labels())
    assert nmi(ring.truth, labels[: ring.nodes]) > 0.99
    assert len(set(labels[leaves])) == 1
