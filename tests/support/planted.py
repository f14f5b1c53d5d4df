"""Graphs with known blocks, drawn independently of sbm-sim, and the score of a recovery."""
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Optional

import numpy as np
from numpy.typing import NDArray

from tests.support.programs import write_edges

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]


@dataclass(frozen=True)
class Graph:
    """A simple graph on the nodes 0 to n - 1. An undirected edge is listed once."""

    edges: Integers
    truth: Integers
    directed: bool = False
    left: int = 0  # in a two-mode graph, so many nodes come first
    weights: Optional[Reals] = None  # of the edges

    @property
    def nodes(self) -> int:
        return len(self.truth)

    def name(self, node: int) -> str:
        return f"{'left' if node < self.left else 'right'}:{node}" if self.left else str(node)

    def write(self, path: Path) -> Path:
        """A node without edges is written as a loop: ingest drops that, and keeps the node."""
        alone = np.setdiff1d(np.arange(self.nodes), self.edges)
        pairs = np.vstack([self.edges, np.column_stack([alone, alone])])
        rows = np.vectorize(self.name)(pairs) if self.left else pairs
        if self.weights is None:
            return write_edges(path, rows)
        weighted = zip(rows.tolist(), self.weights.tolist() + [1] * len(alone))
        return write_edges(path, ((a, f"{b}\t{weight!r}") for (a, b), weight in weighted))

    def in_order(self, labels: Mapping[str, int]) -> Integers:
        return np.array([labels[self.name(node)] for node in range(self.nodes)])

    def recovery(self, labels: Mapping[str, int]) -> float:
        return nmi(self.truth, self.in_order(labels))


def simple_edges(pairs: Integers, directed: bool) -> Integers:
    """Drops loops and repeats."""
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    if not directed:
        pairs = np.sort(pairs, axis=1)
    base = int(pairs.max()) + 1
    return np.column_stack(np.divmod(np.unique(pairs[:, 0] * base + pairs[:, 1]), base))


def draw(
    rates: Reals,
    nodes: int,
    degree: float,
    seed: int = 1,
    *,
    shares: Optional[Reals] = None,
    hubs: bool = False,
    directed: bool = False,
) -> Graph:
    """Joins i to j at a rate proportional to pull[i] pull[j] rates[block of i][block of j].

    Every pull is 1, or with `hubs` has a Pareto tail. Ids say nothing about the blocks.
    """
    random = np.random.default_rng(seed)
    blocks = len(rates)
    sizes = random.multinomial(nodes, np.full(blocks, 1 / blocks) if shares is None else shares)
    block = np.repeat(np.arange(blocks), sizes)
    pull = np.minimum(random.random(nodes) ** -0.6, nodes**0.4) if hubs else np.ones(nodes)

    # The nodes lie on a line, block after block, each as long as its pull. An edge picks a pair
    # of blocks, and then a uniform point in the stretch of each.
    mass = np.bincount(block, pull, blocks)
    weights = (rates * np.outer(mass, mass)).ravel()
    pair = random.choice(blocks**2, int(nodes * degree / 2), p=weights / weights.sum())
    ends = np.column_stack(np.divmod(pair, blocks))
    points = np.cumsum(mass)[ends] - mass[ends] * random.random(ends.shape)
    places = np.minimum(np.searchsorted(np.cumsum(pull), points), nodes - 1)

    name = random.permutation(nodes)
    return Graph(simple_edges(name[places], directed), block[np.argsort(name)], directed)


def communities(blocks: int, mixing: float) -> Reals:
    """With equal blocks, the share `mixing` of the edges ignores them."""
    return mixing + (1 - mixing) * blocks * np.eye(blocks)


def flow(blocks: int, background: float) -> Reals:
    """Each block links to the next, around a cycle, and hardly to itself."""
    return background + np.roll(np.eye(blocks), 1, axis=1)


def nmi(first: Integers, second: Integers) -> float:
    """Mutual information over the mean of the two entropies, which is scikit-learn's default."""

    def entropy(labels: Integers) -> float:
        shares = np.unique(labels, return_counts=True)[1] / len(labels)
        return float(-(shares * np.log(shares)).sum())

    apart = entropy(first) + entropy(second)
    together = entropy(first * (int(second.max()) + 1) + second)
    return 2 * (apart - together) / apart if apart > 0 else 1.0
