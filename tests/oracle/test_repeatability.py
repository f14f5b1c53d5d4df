"""A fit depends on the graph, the options and the seed, and on nothing else."""
from dataclasses import replace

import numpy as np
import pytest

from tests.support.planted import communities, draw

OPTIONS = {
    "default": [],
    "hard": ["--hard", "--model", "degree-corrected"],
    "sampled": ["-k", 5, "--model", "bernoulli", "--cases", 8, "--controls", 100],
}


def contents(fit):
    return fit.read(), fit.read("posterior.tsv"), {**fit.json, "run": None}


def result(sbm, store, *arguments, **options):
    return contents(sbm.fit(store, "--posterior", *arguments, **options))


def uncertain_graph(directed, nodes=3000):
    """Any difference in rounding or in the draws shows in its memberships."""
    return draw(communities(5, 0.45), nodes, 16, hubs=True, directed=directed)


@pytest.mark.parametrize("options", OPTIONS)
def test_kernels_and_line_order(sbm, ingest, directed, options):
    graph = uncertain_graph(directed)
    store = ingest(graph)
    expected = result(sbm, store, *OPTIONS[options])
    assert expected[2]["blocks"] > 1
    assert result(sbm, store, *OPTIONS[options], env={"SBM_PORTABLE": "1"}) == expected

    random = np.random.default_rng(1)
    edges = random.permutation(graph.edges)
    reordered = replace(graph, edges=edges if directed else random.permuted(edges, axis=1))
    assert result(sbm, ingest(reordered), *OPTIONS[options]) == expected


@pytest.mark.parametrize(
    "options",
    [
        pytest.param("default", marks=pytest.mark.threads),
        pytest.param("hard", marks=pytest.mark.slow),
        pytest.param("sampled", marks=pytest.mark.slow),
    ],
)
def test_threads(sbm, ingest, directed, options):
    store = ingest(uncertain_graph(directed, nodes=8000))
    fits = [sbm.fit(store, "--posterior", *OPTIONS[options], "--threads", n) for n in (1, 2, 5)]
    assert [fit["run"]["threads"] for fit in fits] == [1, 2, 5]
    assert contents(fits[0]) == contents(fits[1]) == contents(fits[2])


@pytest.mark.threads
def test_threads_that_screen_the_work_in_order(sbm, ingest):
    """From about 200,000 edges they screen moves of nodes and groups, and belief propagation."""
    graph = draw(communities(3, 0.85), 3000, 140)
    store = ingest(graph)
    runs = [("--threads", 1), ("--threads", 3), ("--threads", 2, "--memory", "32M")]
    fits = [sbm.fit(store, "--posterior", *options) for options in runs]
    assert fits[0]["edges"] > 200_000 and fits[0]["belief_passes"] > 0
    assert fits[0]["blocks"] == 3
    assert contents(fits[0]) == contents(fits[1]) == contents(fits[2])


def test_the_seed_changes_the_draws(sbm, ingest):
    store = ingest(uncertain_graph(directed=False))
    first, again, other = (result(sbm, store, *OPTIONS["sampled"], "--seed", n) for n in (7, 7, 8))
    assert first == again
    assert first[1] != other[1]
