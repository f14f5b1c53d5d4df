"""Weights for graphs with known blocks."""
from dataclasses import replace

import numpy as np

from tests.support.planted import Graph, Reals, draw

GEOMETRIC, LOG_NORMAL, NORMAL = LAWS = ("geometric", "log-normal", "normal")


def draw_weights(law: str, effects: Reals, seed: int) -> Reals:
    """An edge with the effect t has counts of mean 3 × 4^t. Under the other laws, its value lies
    1.5 t standard deviations higher."""
    random = np.random.default_rng(seed)
    if law == GEOMETRIC:
        return np.asarray(random.geometric(1 / (3 * 4**effects)), dtype=float)
    values = random.normal(1.5 * effects - 0.5, 1)
    return np.asarray(np.exp(values) if law == LOG_NORMAL else values)


def weigh(graph: Graph, law: str, effects: Reals, seed: int = 1) -> Graph:
    """`effects` has that of each pair of blocks."""
    by_edge = effects[tuple(graph.truth[graph.edges].T)]
    return replace(graph, weights=draw_weights(law, by_edge, seed))


def only_in_weights(law: str, blocks: int, nodes: int, seed: int = 1) -> Graph:
    """Who is linked says nothing about the blocks."""
    return weigh(draw(np.ones((blocks, blocks)), nodes, 60, seed), law, np.eye(blocks), seed)


def parts_in_weights(graph: Graph, law: str, parts: int, seed: int = 1) -> Graph:
    """Each block is cut into even parts. An edge is heavy if it joins like parts of one block,
    or in two modes of two blocks that have the same place on their sides."""
    blocks = (int(graph.truth.max()) + 1) // (2 if graph.left else 1)
    places = np.argsort(np.argsort(graph.truth, kind="stable"))
    truth = graph.truth * parts + places % parts
    heavy = np.equal(*truth[graph.edges.T] % (blocks * parts))
    return replace(graph, truth=truth, weights=draw_weights(law, 1.5 * heavy, seed))


def shuffled(graph: Graph, seed: int = 1) -> Graph:
    assert graph.weights is not None
    return replace(graph, weights=np.random.default_rng(seed).permutation(graph.weights))
