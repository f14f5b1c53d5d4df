"""Fits seeded random block models, and compares each fit with one that starts from the truth.

    /usr/bin/python3 -m tests.bench.sweep [--first SEED] [--count N] [--most-edges M]

The models vary in size, density, contrast, hubs, unevenness and direction. A default fit misses if
its description, less what its rules cost, is longer than the informed one by over 1% of what that
saves against a single block. Both are under the model that the default chose. Each miss is printed,
and the exit status is 1 if there are over 3% of them.
"""
import shutil
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tests.bench import common
from tests.support.planted import Graph, Reals
from tests.support.programs import write_edges
from tests.support.shapes import shuffled

SLACK, LEAST_SLACK, MOST_MISSES = 0.01, 5, 0.03
PATTERNS = ("communities", "roles", "arbitrary")


def draw_log_odds(random: np.random.Generator, pattern: str, blocks: int, directed: bool) -> Reals:
    if pattern != "arbitrary":
        return np.eye(blocks) * (1 if pattern == "communities" else -1)
    table = random.normal(0, 0.5, (blocks, blocks))
    symmetric: Reals = (table + table.T) / np.sqrt(2)
    return table if directed else symmetric


def toss_pairs(random: np.random.Generator, odds: Reals, density: float) -> NDArray[np.bool_]:
    """Scales the odds until that share of the pairs is expected to be edges, and draws them."""
    sample = random.choice(odds.ravel(), 20_000)
    scales = np.exp(np.linspace(-16, 12, 113))
    shares = [np.mean(1 - 1 / (1 + scale * sample)) for scale in scales]
    odds = odds * np.exp(np.interp(density, shares, np.log(scales)))
    heads: NDArray[np.bool_] = random.random(odds.shape) * (1 + odds) < odds
    return heads


def draw_model(seed: int, most_edges: int) -> tuple[Graph, str]:
    random = np.random.default_rng(seed)

    def between(low: float, high: float) -> float:
        return float(np.exp(random.uniform(np.log(low), np.log(high))))

    directed, hubs, uneven = (bool(coin) for coin in random.random(3) < [0.3, 0.4, 0.5])
    nodes = int(between(100, 3000))
    degree = between(3, min(0.95 * nodes, most_edges / nodes))
    blocks = int(between(2, min(25, nodes / 20)))
    pattern, contrast = PATTERNS[random.integers(len(PATTERNS))], between(0.7, 5)
    block = random.choice(blocks, nodes, p=random.dirichlet(np.full(blocks, 2 if uneven else 200)))
    pull = random.random(nodes) ** (-0.6 * hubs)
    rates = np.exp(contrast * draw_log_odds(random, pattern, blocks, directed))
    heads = toss_pairs(random, rates[block][:, block] * np.outer(pull, pull), degree / nodes)
    if directed:
        np.fill_diagonal(heads, 0)
        graph = Graph(np.argwhere(heads), block, directed)
    else:
        graph = shuffled(np.argwhere(np.triu(heads, 1)), block, seed)
    traits = ["directed"] * directed + ["hubs"] * hubs + ["uneven"] * uneven
    name = f"{nodes} nodes, degree {degree:.0f}, {blocks} {pattern}, contrast {contrast:.1f}"
    return graph, ", ".join([name, *traits])


def misses(seed: int, most_edges: int, folder: Path) -> bool:
    graph, name = draw_model(seed, most_edges)
    store = folder / "graph.sbm"
    shutil.rmtree(store, ignore_errors=True)
    direction = "--directed" if graph.directed else "--undirected"
    common.run("ingest", direction, "-o", store, graph.write(folder / "graph.txt"))
    truth = write_edges(folder / "truth.tsv", enumerate(graph.truth))
    fit = common.run_fit(store)[0]
    found = fit["description_length"] - sum(max(rule["cost"], 0) for rule in fit["rules"])
    single, informed = (
        common.run_fit(store, "--model", fit["model"], *start)[0]["description_length"]
        for start in (("-k", "1"), ("--init", str(truth)))
    )
    best = min(single, informed)
    missed = bool(found > best + max(SLACK * (single - best), LEAST_SLACK))
    if missed:
        saved = (f"{single - length:,.0f}" for length in (found, best))
        common.print_row(seed, name, fit["model"], fit["blocks"], *saved)
    return missed


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("--first", type=int, default=1, metavar="SEED")
    parser.add_argument("--count", type=int, default=300, metavar="N")
    parser.add_argument("--most-edges", type=common.count, default=300_000, metavar="M")
    options = parser.parse_args()
    common.print_header("Seed", "Graph", "Model", "Blocks", "Nats saved", "From the truth")
    with common.scratch(options.work) as folder:
        seeds = range(options.first, options.first + options.count)
        missed = sum(misses(seed, options.most_edges, folder) for seed in seeds)
    print(f"\n{options.count - missed} of {options.count} fits are as good as the informed one.")
    raise SystemExit(int(missed > MOST_MISSES * options.count))


if __name__ == "__main__":
    main()
