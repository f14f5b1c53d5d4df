"""Weighted fits, against the naive laws and planted blocks."""
from dataclasses import replace

import numpy as np
import pytest

from tests.oracle.latent_blocks import TwoModeOracle
from tests.oracle.naive import Oracle
from tests.oracle.test_nested import levels_of
from tests.oracle.test_repeatability import result
from tests.oracle.weight_laws import WeightOracle
from tests.support import two_mode
from tests.support.planted import communities, draw
from tests.support.weighted import GEOMETRIC, LAWS, NORMAL, only_in_weights, shuffled, weigh

KINDS = ["undirected", "directed", "two-mode"]


@pytest.fixture(params=LAWS)
def law(request):
    return request.param


def small_graph(kind, law, seed=1):
    """Four blocks, faint enough that some memberships stay in doubt."""
    effects = np.random.default_rng(seed).uniform(0, 0.4, (4, 4)) + np.eye(4, k=2) / 2
    if kind == "two-mode":
        return weigh(two_mode.draw(communities(2, 0.5), 70, 50, 8, seed), law, effects, seed)
    directed = kind == "directed"
    graph = draw(communities(4, 0.45), 120, 10, seed, directed=directed)
    return weigh(graph, law, effects if directed else effects + effects.T, seed)


def oracles(graph, fit):
    edges = (TwoModeOracle if graph.left else Oracle)(graph, fit["model"])
    return edges, WeightOracle(graph, fit["weight_law"])


@pytest.mark.parametrize("kind", KINDS)
def test_a_hard_fit_has_its_length_and_no_move_shortens_it(sbm, ingest, model, law, kind):
    graph = small_graph(kind, law)
    fit = sbm.fit(ingest(graph), "-k", 4, "--model", model, "--weight-law", law, "--hard")
    edges, weights = oracles(graph, fit)

    def length(labels):
        return edges.description_length(labels) + weights.length([labels])

    labels = graph.in_order(fit.labels())
    here = length(labels)
    assert fit["description_length"] == pytest.approx(here, abs=0.02)
    sides = np.arange(graph.nodes) < graph.left
    for node in np.flatnonzero(np.bincount(labels)[labels] > 1)[::8]:
        for block in set(labels[sides == sides[node]]) - {labels[node]}:
            assert length(np.where(np.arange(graph.nodes) == node, block, labels)) > here - 0.02


@pytest.mark.parametrize("kind", KINDS)
def test_a_converged_fit_is_a_fixed_point(sbm, ingest, model, law, kind):
    graph = small_graph(kind, law, seed=2)
    start = sbm.write_edges((graph.name(node), block) for node, block in enumerate(graph.truth))
    options = "--init", start, "--model", model, "--weight-law", law, "--posterior"
    fit = sbm.fit(ingest(graph), *options)
    tau = np.zeros((graph.nodes, fit["blocks"]))
    for row in fit.table("posterior.tsv"):
        tau[int(row["node"].split(":")[-1]), int(row["block"])] = float(row["probability"])
    edges, weights = oracles(graph, fit)
    assert fit["converged"] and np.abs(tau - edges.update(tau)).max() > 0.2
    np.testing.assert_allclose(tau, weights.update(tau, edges.update(tau)), atol=0.02)
    labels = graph.in_order(fit.labels())
    expected = edges.description_length(labels) + weights.length([labels])
    assert fit["description_length"] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("options", [[], ["--hard"]], ids=["soft", "hard"])
def test_the_length_is_that_of_the_written_hierarchy(sbm, ingest, law, directed, options):
    rates = np.kron(communities(6, 0.001), communities(6, 0.1))
    graph = weigh(draw(rates, 720, 20, directed=directed), law, np.eye(36))
    fit = sbm.fit(ingest(graph), "--weight-law", law, *options)
    levels, (edges, weights) = levels_of(graph, fit), oracles(graph, fit)
    assert len(levels) > 1 and graph.recovery(fit.labels()) > 0.98
    expected = edges.nested_length(levels) + weights.length(levels)
    assert fit["description_length"] == pytest.approx(expected, abs=0.1)


def test_blocks_in_the_weights_alone_are_found_with_their_law(sbm, ingest, law):
    graph = only_in_weights(law, 4, 1000)
    store = ingest(graph)
    fit = sbm.fit(store)
    assert (fit["blocks"], fit["weight_law"]) == (4, law) and graph.recovery(fit.labels()) > 0.98
    assert sbm.fit(store, "--weight-law", "none")["blocks"] == 1
    assert sbm.fit(ingest(shuffled(graph)))["blocks"] == 1


@pytest.mark.parametrize("kind", ["directed", "two-mode"])
def test_blocks_in_the_weights_of_other_graphs(sbm, ingest, law, kind):
    if kind == "directed":
        graph = draw(np.ones((3, 3)), 600, 60, directed=True)
        graph = weigh(graph, law, np.roll(np.eye(3), 1, axis=1))
    else:
        graph = weigh(two_mode.draw(np.ones((3, 3)), 600, 300, 50), law, np.eye(6, k=3))
    fit = sbm.fit(ingest(graph))
    assert fit["blocks"] == len(set(graph.truth)) and graph.recovery(fit.labels()) > 0.95


def test_blocks_in_the_variance_alone(sbm, ingest):
    graph = draw(np.ones((3, 3)), 600, 60)
    inside = np.equal(*graph.truth[graph.edges.T])
    graph = replace(graph, weights=np.random.default_rng(1).normal(0, 1 + 3 * inside))
    fit = sbm.fit(ingest(graph))
    assert fit["blocks"] == 3 and graph.recovery(fit.labels()) > 0.98


@pytest.mark.parametrize("law", LAWS[1:])
@pytest.mark.parametrize("drawn", [GEOMETRIC, "log-normal"])
def test_the_unit_changes_no_block(sbm, ingest, law, drawn):
    graph = weigh(draw(communities(5, 0.6), 500, 16, hubs=True), drawn, np.eye(5))
    plain = sbm.fit(ingest(graph), "--weight-law", law)
    assert plain["blocks"] > 1
    for factor in (1e-200, 0.37, 1000, 1e200):
        fit = sbm.fit(ingest(replace(graph, weights=graph.weights * factor)), "--weight-law", law)
        assert fit.labels() == plain.labels()
        shift = fit["description_length"] - plain["description_length"]
        assert shift == pytest.approx(len(graph.edges) * np.log(factor), abs=0.01)


@pytest.mark.parametrize("weight", [1.0, 7.0, 0.1, -2.5, 1e-300, 1e300])
def test_equal_weights_are_finite_and_leave_the_blocks_to_the_edges(sbm, ingest, weight):
    graph = draw(communities(3, 0.1), 150, 16)
    store = ingest(replace(graph, weights=np.full(len(graph.edges), weight)))
    for law in ("auto", *(LAWS if weight in (1, 7) else LAWS[1:] if weight > 0 else [NORMAL])):
        fit = sbm.fit(store, "--weight-law", law)
        assert np.isfinite([fit[key] for key in ("description_length", "icl", "lower_bound")]).all()
        assert fit["blocks"] == 3 and graph.recovery(fit.labels()) > 0.95
        for row in fit["block_table"]:
            assert row["mean_weight"] == row["mean_weight_inside"] == pytest.approx(weight, abs=0)


@pytest.mark.threads
def test_threads_and_kernels_change_nothing(sbm, ingest, law):
    graph = draw(communities(4, 0.6), 3000, 12, hubs=True, directed=law == NORMAL)
    store = ingest(weigh(graph, law, np.eye(4)))
    expected = result(sbm, store, "--threads", 1)
    assert expected[2]["blocks"] > 1
    assert result(sbm, store, "--threads", 3, env={"SBM_PORTABLE": "1"}) == expected
