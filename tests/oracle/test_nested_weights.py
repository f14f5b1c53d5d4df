"""Weighted fits of more blocks than the flat search has."""
from dataclasses import replace

import numpy as np
import pytest

from tests.oracle.naive import safe_log
from tests.oracle.test_nested import levels_of, memberships_of
from tests.oracle.test_weight_laws import oracles
from tests.support import shapes, two_mode
from tests.support.planted import communities, draw
from tests.support.weighted import GEOMETRIC, LOG_NORMAL, NORMAL, parts_in_weights

HALVED = {
    "undirected": (GEOMETRIC, lambda: shapes.many_communities(np.full(300, 24), 30, 0.03)),
    "directed": (LOG_NORMAL, lambda: draw(communities(300, 0.03), 9000, 30, directed=True)),
    "two-mode": (NORMAL, lambda: two_mode.draw(communities(150, 0.03), 3600, 3600, 30)),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", HALVED)
def test_halves_in_the_weights_of_many_communities(sbm, ingest, kind):
    law, make = HALVED[kind]
    graph = parts_in_weights(make(), law, 2)
    store = ingest(graph)
    fit = sbm.fit(store, "--weight-law", law)
    assert fit["blocks"] == pytest.approx(600, rel=0.02) and graph.recovery(fit.labels()) > 0.99
    assert sbm.fit(store, "--weight-law", "none")["blocks"] == pytest.approx(300, rel=0.02)


@pytest.mark.slow
def test_many_parts_in_the_weights_of_a_few_communities(sbm, ingest):
    graph = parts_in_weights(shapes.many_communities(np.full(12, 140), 140, 0.01), NORMAL, 9)
    fit = sbm.fit(ingest(graph))
    assert fit["blocks"] == pytest.approx(108, rel=0.04) and graph.recovery(fit.labels()) > 0.99


def test_the_law_is_chosen_with_what_its_levels_cost(sbm, ingest):
    """Under the geometric law, each level shares out the counts again."""
    graph = shapes.many_communities(np.full(80, 20), 16, 0.3)
    counts = np.random.default_rng(1).geometric(0.8, len(graph.edges))
    store = ingest(replace(graph, weights=counts.astype(float)))
    named = [sbm.fit(store, "--weight-law", law) for law in (GEOMETRIC, LOG_NORMAL)]
    shorter, longer = sorted(fit["description_length"] for fit in named)
    assert sbm.fit(store)["description_length"] < shorter + (longer - shorter) / 4


def faint_halves(directed, law):
    graph = draw(communities(30, 0.03), 600, 14, hubs=True, directed=directed)
    return parts_in_weights(graph, law, 2)


def test_probabilities_are_posteriors_with_the_weights(sbm, ingest, model, directed):
    graph = faint_halves(directed, NORMAL)
    fit = sbm.fit(ingest(graph), "--model", model, "--posterior")
    assert len(fit["trace"]) == 1
    tau, levels = memberships_of(graph, fit), levels_of(graph, fit)
    edges, weights = oracles(graph, fit)
    here = edges.nested_length(levels), weights.length(levels)
    assert fit["description_length"] == pytest.approx(sum(here), abs=0.1)
    misses, stakes = [], []
    # The pass goes through the nodes once, so a later move can outdate a few of the odds.
    for node in np.flatnonzero((tau > 0.005).sum(axis=1) > 1)[:7]:
        own = levels[0][node]
        rival = next(block for block in np.argsort(-tau[node]) if block != own)
        moved = [level.copy() for level in levels]
        for level in moved:
            level[node] = level[np.flatnonzero(levels[0] == rival)[0]]
        stakes.append(weights.length(moved) - here[1])
        stated = np.log(tau[node, own] / tau[node, rival])
        misses.append(edges.nested_length(moved) - here[0] + stakes[-1] - stated)
    assert len(misses) == 7 and np.median(np.abs(misses)) < 0.1 < np.median(np.abs(stakes)) / 3


def test_the_bound_is_that_of_the_memberships(sbm, ingest, directed):
    graph = faint_halves(directed, NORMAL)
    fit = sbm.fit(ingest(graph), "--model", "degree-corrected", "--posterior")
    assert (len(fit["trace"]), fit["weight_law"]) == (1, NORMAL)
    tau, (edges, weights) = memberships_of(graph, fit), oracles(graph, fit)
    sources, targets = tau[graph.edges.T]
    likelihood = np.einsum("eu,euv,ev", sources, weights.densities(tau), targets)
    # The oracle's own bound needs n²k² numbers. At the best rates, as many edges are expected as
    # there are.
    likelihood += np.einsum("eu,uv,ev", sources, safe_log(edges.connectivity(tau)), targets)
    likelihood += (np.log(edges.exposure[tuple(graph.edges.T)]) - 1 - np.log(2 * np.pi) / 2).sum()
    expected = likelihood + (tau * (safe_log(tau.mean(axis=0)) - safe_log(tau))).sum()
    assert fit["lower_bound"] == pytest.approx(expected, abs=1)


def test_the_unit_changes_no_block(sbm, ingest):
    graph = faint_halves(False, LOG_NORMAL)
    fits = [
        sbm.fit(ingest(replace(graph, weights=graph.weights * unit)), "--weight-law", LOG_NORMAL)
        for unit in (1, 1e-100)
    ]
    assert len(fits[0]["trace"]) == 1 and fits[0].labels() == fits[1].labels()
