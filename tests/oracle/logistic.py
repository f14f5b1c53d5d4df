"""The model with covariates, given the memberships, as one weighted logistic regression.

Every pair of nodes has a row for every pair of blocks, and every parameter a column.
"""
from typing import Sequence

import numpy as np

from tests.support.covariates import Society, term_values
from tests.support.planted import Reals


class Logistic:
    def __init__(self, graph: Society, terms: Sequence[str], tau: Reals, corrected: bool) -> None:
        n, k = tau.shape
        linked = np.zeros((n, n))
        linked[tuple(graph.edges.T)] = 1
        pairs = ~np.eye(n, dtype=bool) if graph.directed else np.triu(np.ones((n, n), bool), 1)
        i, j, u, v = np.nonzero(np.broadcast_to(pairs[:, :, None, None], (n, n, k, k)))
        cell = u * k + v if graph.directed else np.minimum(u, v) * k + np.maximum(u, v)
        parts = [term_values(graph.columns, term, i, j) for term in terms] + [np.eye(k * k)[cell]]
        if corrected:
            ends = np.eye(n)[i], np.eye(n)[j]
            parts += ends if graph.directed else [ends[0] + ends[1]]
        design, y, weight = np.column_stack(parts), linked[i, j], tau[i, u] * tau[j, v]

        theta = np.zeros(design.shape[1])
        for _ in range(40):
            p = 1 / (1 + np.exp(-design @ theta))
            inverse = np.linalg.pinv((design.T * (weight * p * (1 - p))) @ design, 1e-12, True)
            step = inverse @ design.T @ (weight * (y - p))
            theta += step / max(1, abs(step).max() / 2)
            if abs(step).max() < 1e-8:
                break
        self.effects = theta[: len(terms)]
        self.errors = np.sqrt(np.diag(inverse)[: len(terms)])
        self.probability = np.zeros((n, n))
        np.add.at(self.probability, (i, j), weight * p)

        log_chance = y * (design @ theta) - np.logaddexp(0, design @ theta)
        log_shares = np.log(tau.mean(axis=0))
        entropy = -(tau[tau > 0] * np.log(tau[tau > 0])).sum()
        self.bound = weight @ log_chance + (tau @ log_shares).sum() + entropy

        field = np.tile(log_shares, (n, 1))
        np.add.at(field, (i, u), tau[j, v] * log_chance)
        np.add.at(field, (j, v), tau[i, u] * log_chance)
        best = np.exp(field - field.max(axis=1, keepdims=True))
        self.best_tau = best / best.sum(axis=1, keepdims=True)  # for each node, given the others
