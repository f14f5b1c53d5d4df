"""Belief propagation as Decelle and others give it, for checking that a fit is a fixed point.

A node's message is its memberships τ without the effect of the message that comes the other way.
Its new memberships are the product of all the effects, and of the pairs that are not edges.
"""
from dataclasses import dataclass

import numpy as np

from tests.oracle.naive import BERNOULLI, Oracle, safe_log
from tests.support.planted import Reals


@dataclass(frozen=True)
class Beliefs:
    memberships: Reals
    edges: Reals  # expected, over the ordered pairs of blocks
    likelihood: float  # Bethe's estimate of its logarithm


def softmax(scores: Reals) -> Reals:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def absences(oracle: Oracle, tau: Reals, rates: Reals) -> Reals:
    """[i, u] is what the edges that i lacks add to its log-likelihood in u."""
    if oracle.model == BERNOULLI:
        pairs, terms = oracle.distinct - oracle.adjacency, safe_log(1 - rates)
    else:
        pairs, terms = oracle.exposure, -rates
    return np.asarray(pairs @ tau @ terms.T + oracle.graph.directed * (pairs.T @ tau @ terms))


def propagate(oracle: Oracle, tau: Reals, rates: Reals, rounds: int = 300) -> Beliefs:
    source, target = oracle.graph.edges.T
    prior, absent = safe_log(tau.mean(axis=0)), absences(oracle, tau, rates)
    forward, backward = tau[source], tau[target]
    for _ in range(rounds):
        forward = softmax(safe_log(tau[source]) - safe_log(backward @ rates.T))
        backward = softmax(safe_log(tau[target]) - safe_log(forward @ rates))
    scores = prior + absent
    np.add.at(scores, source, safe_log(backward @ rates.T))
    np.add.at(scores, target, safe_log(forward @ rates))

    joint = forward[:, :, None] * rates * backward[:, None, :]
    joint /= joint.sum(axis=(1, 2), keepdims=True)
    apart = tau[source][:, :, None] * tau[target][:, None, :]
    means = oracle.exposure[source, target][:, None, None] * rates
    likelihood = (joint * (safe_log(means) - safe_log(joint) + safe_log(apart))).sum()
    likelihood += (tau * (prior + absent / 2 - safe_log(tau))).sum()
    edges = joint.sum(axis=0)
    ordered = edges if oracle.graph.directed else edges + edges.T
    return Beliefs(softmax(scores), ordered, float(likelihood))
