"""Weights for graphs with known blocks."""
from dataclasses import replace

import numpy as np

from tests.support.planted import Graph, Reals, draw

GEOMETRIC, LOG_NORMAL, NORMAL = LAWS = ("geometric", "log-normal", "normal")


def weigh(graph: Graph, law: str, effects: Reals, seed: int = 1) -> Graph:
    """A pair of blocks with the effect t has counts of mean 3 × 4^t. Under the other laws, its
    values lie 1.5 t standard deviations higher."""
    random = np.random.default_rng(seed)
    effect = effects[tuple(graph.truth[graph.edges].T)]
    if law == GEOMETRIC:
        return replace(graph, weights=random.geometric(1 / (3 * 4**effect)).astype(float))
    values = random.normal(1.5 * effect - 0.5, 1)
    return replace(graph, weights=np.exp(values) if law == LOG_NORMAL else values)


def only_in_weights(law: str, blocks: int, nodes: int, seed: int = 1) -> Graph:
    """Who is linked says nothing about the blocks."""
    return weigh(draw(np.ones((blocks, blocks)), nodes, 60, seed), law, np.eye(blocks), seed)


def shuffled(graph: Graph, seed: int = 1) -> Graph:
    assert graph.weights is not None
    return replace(graph, weights=np.random.default_rng(seed).permutation(graph.weights))
