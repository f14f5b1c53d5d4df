"""The laws of the weights, edge by edge. Real weights must have so many digits that their rounding
counts for nothing."""
from collections import Counter, defaultdict
from math import lgamma, log, pi
from typing import Iterable

import numpy as np

from tests.oracle.naive import log_choose, safe_log
from tests.support.planted import Graph, Integers, Reals
from tests.support.weighted import GEOMETRIC, LOG_NORMAL

Cell = tuple[int, int]


def compositions(total: float, parts: int) -> float:
    """ln of the ways to write `total` as an ordered sum of so many whole numbers from 0."""
    return log_choose(total + parts - 1, total)


def surprise(scores: Iterable[float]) -> float:
    """Each score is predicted from those before it, by the conjugate prior's Student's t."""
    length, mean, seen, squares = 0.0, 0.0, 1, 2.0
    for score in scores:
        freedom, width = seen + 1, squares * (1 + 1 / seen)
        length += lgamma(freedom / 2) - lgamma((freedom + 1) / 2) + log(pi * width) / 2
        length += (freedom + 1) / 2 * log(1 + (score - mean) ** 2 / width)
        squares += (score - mean) ** 2 * seen / (seen + 1)
        seen += 1
        mean += (score - mean) / seen
    return length


class WeightOracle:
    def __init__(self, graph: Graph, law: str) -> None:
        assert graph.weights is not None
        self.graph, self.law = graph, law
        self.values = np.log(graph.weights) if law == LOG_NORMAL else graph.weights
        self.jacobian = float(self.values.sum()) if law == LOG_NORMAL else 0.0

    def cells(self, labels: Integers) -> list[Cell]:
        ends = labels[self.graph.edges]
        return [(a, b) for a, b in (ends if self.graph.directed else np.sort(ends)).tolist()]

    def by_cell(self, labels: Integers) -> dict[Cell, Reals]:
        groups = defaultdict(list)
        for cell, value in zip(self.cells(labels), self.values):
            groups[cell].append(value)
        return {cell: np.array(values) for cell, values in groups.items()}

    def sharing(self, lower: Integers, upper: Integers) -> float:
        parts = Counter(dict(zip(self.cells(lower), self.cells(upper))).values())
        cells = self.by_cell(upper).items()
        return sum(compositions((counts - 1).sum(), parts[cell]) for cell, counts in cells)

    def length(self, levels: list[Integers]) -> float:
        """`levels` has each node's group at each level, the finest first, without the root."""
        cells, root = self.by_cell(levels[0]).values(), 0 * levels[0]
        if self.law != GEOMETRIC:
            centre, spread = self.values.mean(), self.values.std()
            scores = sum(surprise((values - centre) / spread) for values in cells)
            return scores + len(self.values) * log(spread) + self.jacobian
        length = sum(compositions((counts - 1).sum(), len(counts)) for counts in cells)
        length += self.sharing(levels[0], root)
        return length + (len(levels) > 1) * sum(map(self.sharing, levels, [*levels[1:], root]))

    def densities(self, tau: Reals) -> Reals:
        """[e, u, v] is the log density of edge e's weight from u to v, less a constant. Each pair
        of blocks is fitted with one more edge, which has the whole graph's moments."""
        sources, targets = tau[self.graph.edges.T]
        shares = np.einsum("eu,ev->euv", sources, targets)
        if not self.graph.directed:
            shares += shares.transpose(0, 2, 1) * (1 - np.eye(tau.shape[1]))
        mean, square = (
            (np.einsum("e,euv->uv", powers, shares) + powers.mean()) / (shares.sum(axis=0) + 1)
            for powers in (self.values, self.values**2)
        )
        values = self.values[:, None, None]
        if self.law == GEOMETRIC:
            return np.asarray((values - 1) * np.log(1 - 1 / mean) - np.log(mean))
        variance = square - mean**2
        return np.asarray(-((values - mean) ** 2 / variance + np.log(variance)) / 2)

    def update(self, tau: Reals, by_edges: Reals) -> Reals:
        """Each node's best memberships, given those that the edges alone would give it."""
        score, densities = safe_log(by_edges), self.densities(tau)
        sources, targets = self.graph.edges.T
        np.add.at(score, sources, np.einsum("euv,ev->eu", densities, tau[targets]))
        np.add.at(score, targets, np.einsum("euv,eu->ev", densities, tau[sources]))
        odds = np.exp(score - score.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))
