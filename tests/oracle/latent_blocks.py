"""The latent block model of a two-mode graph, from its rectangular matrix."""
from math import log

import numpy as np

from tests.oracle.naive import BERNOULLI, Oracle, log_choose, log_factorial, safe_log
from tests.support.planted import Integers, Reals


def members(labels: Integers) -> Reals:
    return np.asarray(np.equal.outer(labels, np.unique(labels)), dtype=float)


def labels_length(sizes: Reals) -> float:
    """Of the number of groups, their sizes, and which item is in which."""
    items = sizes.sum()
    length = log(items) + log_choose(items - 1, len(sizes) - 1) + log_factorial(items)
    return length - sum(map(log_factorial, sizes))


class TwoModeOracle(Oracle):
    """Memberships still have a column for every block, with zeros on the other side."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.is_left = np.arange(self.graph.nodes) < self.graph.left
        self.distinct = np.not_equal.outer(self.is_left, self.is_left).astype(float)
        self.exposure *= self.distinct
        self.matrix = self.adjacency[self.is_left][:, ~self.is_left]

    def halves(self, by_node: Reals) -> tuple[Reals, Reals]:
        return by_node[self.is_left], by_node[~self.is_left]

    def shares(self, tau: Reals) -> Reals:
        """[i, u] is the prior probability that node i is in block u."""
        left, right = (half.mean(axis=0) for half in self.halves(tau))
        return np.asarray(np.where(self.is_left[:, None], left, right))

    def complete_likelihood(self, tau: Reals) -> float:
        left, right = self.halves(tau)
        rates = np.nan_to_num(self.connectivity(tau))
        exposure = self.exposure[self.is_left][:, ~self.is_left]
        pairs = (self.matrix * (safe_log(exposure) + left @ safe_log(rates) @ right.T)).sum()
        if self.model == BERNOULLI:
            pairs += ((1 - self.matrix) * (left @ safe_log(1 - rates) @ right.T)).sum()
        else:
            pairs -= (exposure * (left @ rates @ right.T)).sum()
        return float(pairs + (tau * safe_log(self.shares(tau))).sum())

    def icl_of_sides(self, tau: Reals, rows: int) -> float:
        """Keribin, Brault, Celeux and Govaert's criterion, in its asymptotic form. `rows` of the
        blocks are on the left. As in one mode, a block without members still has its parameters."""
        columns = tau.shape[1] - rows
        left, right = self.matrix.shape
        penalty = rows * columns * log(left * right)
        penalty += (rows - 1) * log(left) + (columns - 1) * log(right)
        return float(self.complete_likelihood(tau) - penalty / 2)

    def update(self, tau: Reals) -> Reals:
        score = safe_log(self.shares(tau)) + np.einsum("jv,ijuv->iu", tau, self.pair_terms(tau))
        odds = np.exp(score - score.max(axis=1, keepdims=True)) * (self.shares(tau) > 0)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def groups(self, labels: Integers) -> list[Reals]:
        return [members(labels[self.is_left]), members(labels[~self.is_left])]

    def description_length(self, labels: Integers) -> float:
        rows, columns = self.groups(labels)
        links = (rows.T @ self.matrix @ columns).ravel()
        length = log_choose(len(links) + links.sum() - 1, links.sum())
        length += labels_length(rows.sum(axis=0)) + labels_length(columns.sum(axis=0))
        if self.model == BERNOULLI:
            pairs = np.outer(rows.sum(axis=0), columns.sum(axis=0)).ravel()
            return length + sum(map(log_choose, pairs, links))
        return length + self.wiring_length(members(labels)) + self.degree_length(members(labels))

    def nested_length(self, levels: list[Integers]) -> float:
        length = self.description_length(levels[0])
        if len(levels) == 1:
            return length
        edges = self.matrix.sum()
        rows, columns = self.groups(levels[0])
        length -= log_choose(rows.shape[1] * columns.shape[1] + edges - 1, edges)
        for lower, upper in zip(levels, [*levels[1:], self.is_left.astype(int)]):
            above = self.groups(upper)
            sizes = [(a.T @ b > 0).sum(axis=1) for a, b in zip(above, self.groups(lower))]
            cells = zip(np.outer(*sizes).ravel(), (above[0].T @ self.matrix @ above[1]).ravel())
            length += sum(log_choose(pairs + links - 1, links) for pairs, links in cells)
            length += sum(map(labels_length, sizes))
        return length
