"""Graphs whose edges depend on the nodes' attributes, drawn without the product."""
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Sequence

import numpy as np

from tests.support.planted import Integers, Reals

Columns = Mapping[str, Reals]  # NaN is a missing value


def term_values(columns: Columns, term: str, source: Integers, target: Integers) -> Reals:
    kind, names = term.split(":")
    if kind == "same":
        return np.asarray(columns[names][source] == columns[names][target], float)
    gaps = [columns[name][source] - columns[name][target] for name in names.split("+")]
    return np.asarray(np.nan_to_num(np.sqrt(np.square(gaps).sum(axis=0))))


@dataclass
class Society:
    edges: Integers
    block: Integers
    columns: Columns
    directed: bool

    @property
    def nodes(self) -> int:
        return len(self.block)

    def write_table(self, path: Path) -> Path:
        rows = np.column_stack([np.arange(self.nodes), *self.columns.values()])
        header = ",".join(["id", *self.columns])
        np.savetxt(path, rows, "%.10g", ",", header=header, comments="")
        return path


def people(nodes: int, clubs: int, seed: int, missing: float = 0) -> dict[str, Reals]:
    rng = np.random.default_rng([seed, 0])
    columns = {"club": rng.integers(clubs, size=nodes).astype(float)}
    columns |= {name: rng.standard_normal(nodes).round(3) for name in ("age", "x", "y")}
    for values in columns.values():
        values[rng.random(nodes) < missing] = np.nan
    return columns


def draw_society(
    columns: Columns,
    effects: Mapping[str, float],
    blocks: int,
    degree: float,
    across: float = 0.135,
    spread: float = 0.4,
    directed: bool = False,
    seed: int = 1,
) -> Society:
    """The odds are θ θ exp(β·x), times `across` between blocks. ln θ has the deviation `spread`.

    `degree` is the mean that the odds would give if they were probabilities. A Poisson process at
    the highest odds proposes the pairs, so the time follows the edges; a small graph has all tried.
    """
    nodes = len(next(iter(columns.values())))
    rng = np.random.default_rng([seed, 1])
    block = rng.integers(blocks, size=nodes)
    pulls = np.exp(spread * rng.standard_normal((2, nodes)).clip(-3, 3))[[0, int(directed)]]

    def ratio(source: Integers, target: Integers) -> Reals:
        logs = [beta * term_values(columns, term, source, target) for term, beta in effects.items()]
        between = np.where(block[source] == block[target], 1, across)
        return np.asarray(np.exp(np.sum(logs, axis=0)) * between)

    def propose(count: int) -> Sequence[Integers]:
        return [rng.choice(nodes, count, p=side / side.sum()) for side in pulls]

    typical = ratio(*propose(200_000))
    scale = degree * nodes / typical.mean() / pulls[0].sum() / pulls[1].sum()
    most = np.exp(sum(max(beta, 0) for beta in effects.values()))
    tries = degree * nodes * most / typical.mean()
    everyone = tries > nodes**2 / 4 or any(b > 0 for t, b in effects.items() if t[0] == "d")
    found = []
    for _ in range(parts := 1 if everyone else int(tries // 2e7) + 1):
        if everyone:
            source, target = np.divmod(np.arange(nodes**2), nodes)
        else:
            source, target = propose(rng.poisson(tries / parts))
        kept = source != target if directed else source < target
        source, target = source[kept], target[kept]
        plain = scale * pulls[0, source] * pulls[1, target]
        odds = plain * ratio(source, target)
        chance = odds / (1 + odds) if everyone else np.log1p(odds) / (plain * most)
        found.append((source * nodes + target)[rng.random(len(odds)) < chance])
    edges = np.column_stack(np.divmod(np.unique(np.concatenate(found)), nodes))
    return Society(edges, block, columns, directed)
