"""The adjusted mutual information, from its definition."""
import itertools
import math
from collections import Counter
from typing import Hashable, Sequence


def adjusted_information(first: Sequence[Hashable], second: Sequence[Hashable]) -> float:
    """Every pair of classes, and every overlap that they could have."""
    n = len(first)
    rows, columns, cells = Counter(first), Counter(second), Counter(zip(first, second))
    if len(rows) == len(columns) == len(cells):
        return 1

    def information(x: int, a: int, b: int) -> float:
        return x / n * math.log(n * x / (a * b))

    found = sum(information(x, rows[a], columns[b]) for (a, b), x in cells.items())
    chance = sum(
        information(x, a, b) * (math.comb(a, x) * math.comb(n - a, b - x) / math.comb(n, b))
        for a, b in itertools.product(rows.values(), columns.values())
        for x in range(1, min(a, b) + 1)
    )
    entropies = sum(information(a, a, a) for a in [*rows.values(), *columns.values()])
    return (found - chance) / (entropies / 2 - chance)
