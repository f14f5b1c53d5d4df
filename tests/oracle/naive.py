"""The models' mathematics, pair by pair, with no thought for speed.

The notation is Pandolfi and Bartolucci's: τ memberships, π block shares, φ edge probabilities.
The degree-corrected model gives a pair the Poisson mean d_i d_j ω[u][v].
"""
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from math import lgamma, log
from typing import Optional

import numpy as np

from tests.support.planted import Graph, Integers, Reals

BERNOULLI, DEGREE_CORRECTED = MODELS = ("bernoulli", "degree-corrected")


def safe_log(values: Reals) -> Reals:
    """Finite at 0, so that 0 ln 0 comes out as 0."""
    return np.asarray(np.log(np.maximum(values, 1e-300)))


def log_factorial(count: float) -> float:
    return lgamma(count + 1)


def log_choose(count: float, chosen: float) -> float:
    return log_factorial(count) - log_factorial(chosen) - log_factorial(count - chosen)


@lru_cache(maxsize=None)
def log_partitions(total: int, parts: int) -> float:
    """ln q: the ways to write `total` as a sum of at most `parts` parts, counted exactly.

    By conjugation, these are as many as the sums of parts no larger than `parts`.
    """
    ways = np.zeros(2 * total + 1)
    ways[0] = 1
    for size in range(1, min(parts, total) + 1):
        rows = ways[: (total // size + 1) * size].reshape(-1, size)
        np.cumsum(rows, axis=0, out=rows)
    return log(ways[total])


@dataclass
class Oracle:
    graph: Graph
    model: str
    rates: Optional[Reals] = None  # if they are given, and not those that are best for τ

    def __post_init__(self) -> None:
        nodes = self.graph.nodes
        self.adjacency = np.zeros((nodes, nodes))
        self.adjacency[self.graph.edges[:, 0], self.graph.edges[:, 1]] = 1
        if not self.graph.directed:
            self.adjacency += self.adjacency.T
        self.out_degree, self.in_degree = self.adjacency.sum(axis=1), self.adjacency.sum(axis=0)
        self.distinct = 1 - np.eye(nodes)
        self.exposure = self.distinct.copy()
        if self.model == DEGREE_CORRECTED:
            self.exposure *= np.outer(self.out_degree, self.in_degree)
        self.share_of_ordered_pairs = 1.0 if self.graph.directed else 0.5

    def connectivity(self, tau: Reals) -> Reals:
        """The φ or ω that is best for τ; NaN where no pair informs it."""
        if self.rates is not None:
            return self.rates
        with np.errstate(invalid="ignore"):
            return np.asarray((tau.T @ self.adjacency @ tau) / (tau.T @ self.exposure @ tau))

    def pair_terms(self, tau: Reals) -> Reals:
        """[i, j, u, v] is ln p(y_ij | i in u, j in v), and 0 where i = j."""
        edge = self.adjacency[:, :, None, None]
        mean = self.exposure[:, :, None, None] * np.nan_to_num(self.connectivity(tau))
        if self.model == BERNOULLI:
            return np.asarray(edge * safe_log(mean) + (1 - edge) * safe_log(1 - mean))
        return np.asarray(edge * safe_log(mean) - mean)

    def complete_likelihood(self, tau: Reals) -> float:
        pairs = np.einsum("iu,jv,ijuv->", tau, tau, self.pair_terms(tau))
        return float(self.share_of_ordered_pairs * pairs + (tau @ safe_log(tau.mean(axis=0))).sum())

    def bound(self, tau: Reals) -> float:
        return self.complete_likelihood(tau) - float((tau * safe_log(tau)).sum())

    def penalty(self, blocks: int) -> float:
        nodes = self.graph.nodes
        pairs = self.share_of_ordered_pairs * nodes * (nodes - 1)
        return (self.block_pairs(blocks) * log(pairs) + (blocks - 1) * log(nodes)) / 2

    def icl(self, tau: Reals) -> float:
        """Daudin, Picard and Robin's criterion."""
        return self.complete_likelihood(tau) - self.penalty(tau.shape[1])

    def update(self, tau: Reals) -> Reals:
        """Each node's best memberships, with the other nodes and the parameters held fixed."""
        terms = self.pair_terms(tau)
        score = safe_log(tau.mean(axis=0)) + np.einsum("jv,ijuv->iu", tau, terms)
        if self.graph.directed:
            score += np.einsum("jv,jivu->iu", tau, terms)
        odds = np.exp(score - score.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def block_pairs(self, blocks: int) -> int:
        return blocks**2 if self.graph.directed else blocks * (blocks + 1) // 2

    def description_length(self, labels: Integers) -> float:
        """Peixoto's microcanonical description length, over the blocks that have members."""
        member = np.equal.outer(labels, np.unique(labels)).astype(float)
        nodes, blocks = member.shape
        edges = len(self.graph.edges)
        partition = log(nodes) + log_choose(nodes - 1, blocks - 1) + log_factorial(nodes)
        partition -= sum(map(log_factorial, member.sum(axis=0)))
        edge_counts = log_choose(self.block_pairs(blocks) + edges - 1, edges)
        if self.model == BERNOULLI:
            pairs, links = self.counts(member, self.distinct), self.counts(member, self.adjacency)
            return partition + edge_counts + sum(map(log_choose, pairs, links))
        return partition + edge_counts + self.wiring_length(member) + self.degree_length(member)

    def nested_length(self, levels: list[Integers]) -> float:
        """`levels` has each node's group at each level, the finest first, without the root."""
        length = self.description_length(levels[0])
        if len(levels) == 1:
            return length
        edges = len(self.graph.edges)
        length -= log_choose(self.block_pairs(len(set(levels[0]))) + edges - 1, edges)
        for lower, upper in zip(levels, [*levels[1:], 0 * levels[0]]):
            member = np.equal.outer(upper, np.unique(upper)).astype(float)
            sizes = np.array([len(set(lower[inside])) for inside in member.T.astype(bool)])
            pairs = np.outer(sizes, sizes) + (not self.graph.directed) * np.diag(sizes)
            room = self.counts(np.eye(len(sizes)), pairs.astype(float))
            cells = zip(room, self.counts(member, self.adjacency))
            length += sum(log_choose(count + links - 1, links) for count, links in cells)
            items = int(sizes.sum())
            length += log(items) + log_choose(items - 1, len(sizes) - 1) + log_factorial(items)
            length -= sum(map(log_factorial, sizes))
        return length

    def counts(self, member: Reals, matrix: Reals) -> Reals:
        """How many of the matrix's pairs of nodes lie in each pair of blocks."""
        ordered = member.T @ matrix @ member
        if self.graph.directed:
            return ordered.ravel()
        return np.append(ordered[np.triu_indices(len(ordered), 1)], ordered.diagonal() / 2)

    def degree_lists(self) -> list[Reals]:
        return [self.out_degree, self.in_degree] if self.graph.directed else [self.out_degree]

    def wiring_length(self, member: Reals) -> float:
        """Of the graph, given its degrees and the edge count of each pair of blocks."""
        length = -sum(map(log_factorial, self.counts(member, self.adjacency)))
        if not self.graph.directed:  # e_rr!! = 2^(e_rr / 2) (e_rr / 2)!
            length -= log(2) * float(np.trace(member.T @ self.adjacency @ member)) / 2
        for degrees in self.degree_lists():
            length += sum(map(log_factorial, degrees @ member)) - sum(map(log_factorial, degrees))
        return length

    def degree_length(self, member: Reals) -> float:
        """Of each block's histogram of degrees, and of which node has which degree.

        As in graph-tool, out- and in-degrees each have a histogram of their own.
        """
        length = 0.0
        for inside in member.T.astype(bool):
            size = int(inside.sum())
            for degrees in self.degree_lists():
                histogram = Counter(degrees[inside]).values()
                length += log_partitions(int(degrees[inside].sum()), size)
                length += log_factorial(size) - sum(map(log_factorial, histogram))
        return length
