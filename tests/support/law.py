"""A fit's law of an edge, put together from its tables as docs/probabilities.md says."""
import io
from dataclasses import dataclass

import numpy as np

from tests.support.planted import Reals
from tests.support.programs import Fit, command, execute


def exported(fit: Fit, option: str) -> Reals:
    text = execute(command("export", option, fit.path)).stdout
    return np.loadtxt(io.StringIO(text), skiprows=1, ndmin=2)


@dataclass
class Law:
    """For a fit with --posterior, whose ids are below `nodes`."""

    fit: Fit
    nodes: int

    def __post_init__(self) -> None:
        fit = self.fit
        self.tau = np.zeros((self.nodes, fit["blocks"]))
        for row in fit.table("posterior.tsv"):
            self.tau[int(row["node"]), int(row["block"])] = float(row["probability"])
        self.theta = np.ones((2, self.nodes))
        self.odds = fit["model"] != "bernoulli" or fit.read("model.bin")[12] == 2
        if self.odds:
            table = exported(fit, "--thetas")
            self.theta[:, table[:, 0].astype(int)] = table[:, 1:].T
        self.rates = self.omegas() if self.odds else np.array(fit["connectivity"], float)

    def omegas(self) -> Reals:
        levels = np.loadtxt(self.fit.path / "hierarchy.tsv", int, skiprows=1, ndmin=2).T
        table = exported(self.fit, "--omegas")
        rates = np.full((self.fit["blocks"],) * 2, np.nan)
        for level, groups in enumerate([*levels, 0 * levels[0]]):
            _, source, target, omega = table[table[:, 0] == level].T
            listed = np.full((groups.max() + 1,) * 2, np.nan)
            listed[source.astype(int), target.astype(int)] = omega
            listed = listed if self.fit["directed"] else np.fmax(listed, listed.T)
            rates = np.where(np.isnan(rates), listed[np.ix_(groups, groups)], rates)
        return rates

    def chance(self, product: Reals) -> Reals:
        return product / (1 + product) if self.odds else np.nan_to_num(product)

    def probability(self, source: int, target: int) -> float:
        rows, columns = np.flatnonzero(self.tau[source]), np.flatnonzero(self.tau[target])
        pull = self.theta[0, source] * self.theta[1, target] * (source != target)
        chances = self.chance(pull * self.rates[np.ix_(rows, columns)])
        return float(self.tau[source, rows] @ chances @ self.tau[target, columns])

    def terms(self) -> Reals:
        """[i, j, u, v] is the probability that i is in u, j is in v, and they are linked."""
        pulls = np.outer(*self.theta) * (1 - np.eye(self.nodes))
        chances = self.chance(pulls[:, :, None, None] * self.rates)
        return np.asarray(np.einsum("iu,jv,ijuv->ijuv", self.tau, self.tau, chances))
