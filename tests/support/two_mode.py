"""Two-mode graphs with known blocks."""
from itertools import combinations

import numpy as np

from tests.support.planted import Graph, Reals, simple_edges


def tastes(kinds: int, genres: int, mixing: float = 0.3) -> Reals:
    """Each kind of left node favours one genre of right nodes, or else two."""
    favourites = [(genre, genre) for genre in range(genres)] + list(combinations(range(genres), 2))
    rates = np.eye(genres)[np.array(favourites[:kinds])].mean(axis=1)
    return np.asarray((1 - mixing) * rates + mixing / genres)


def draw(
    rates: Reals, left: int, right: int, degree: float, seed: int = 1, *, hubs: bool = False
) -> Graph:
    """`rates` has a row for each left block and a column for each right one. The blocks of a side
    are equal, and `degree` is the left nodes' mean. With `hubs`, the pulls have a Pareto tail."""
    random = np.random.default_rng(seed)
    cells = random.choice(rates.size, int(left * degree), p=rates.ravel() / rates.sum())
    ends, truths = [], []
    for nodes, blocks, wanted in zip((left, right), rates.shape, np.divmod(cells, rates.shape[1])):
        block = np.arange(nodes) * blocks // nodes
        pull = np.minimum(random.random(nodes) ** -0.6, nodes**0.4) if hubs else np.ones(nodes)
        line = np.cumsum(pull / np.bincount(block, pull)[block])  # block b lies from b to b + 1
        places = np.searchsorted(line, wanted + random.random(len(wanted)))
        numbers = random.permutation(nodes)
        ends.append(numbers[np.minimum(places, nodes - 1)])
        truths.append(block[np.argsort(numbers)])
    edges = simple_edges(np.column_stack([ends[0], left + ends[1]]), False)
    return Graph(edges, np.concatenate([truths[0], len(rates) + truths[1]]), left=left)
