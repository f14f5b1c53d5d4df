"""Fits of weighted graphs: blocks in the weights alone, what weights cost, and real counts.

    /usr/bin/python3 -m tests.bench.weights [--size EDGES]
    ENV/bin/python -m tests.bench.weights --peer EDGES...

With --peer, each of EDGES has counts in its third column, and is directed if its name has
".directed.". Nested graph-tool fits it too, and scores both fits against one block.
tests.bench.peers says how to make ENV. Everything runs on one thread.
"""
from pathlib import Path

import numpy as np

from tests.bench import common
from tests.bench.common import figure, mebibytes, print_header, print_row
from tests.bench.duel import compare_with_peer, print_duel_header
from tests.support import shapes
from tests.support.planted import Graph, communities, draw
from tests.support.programs import Cost, Fit
from tests.support.weighted import LAWS, only_in_weights, parts_in_weights, shuffled, weigh

LIMITS = ("--threads", 1, "--memory", "64M")


def ingest_and_fit(graph: Graph, store: Path) -> tuple[Cost, Fit, Cost]:
    weights = [] if graph.weights is None else ["--weights", "3"]
    edges = graph.write(store.with_suffix(".txt"))
    ingest = common.run("ingest", *LIMITS, *weights, "--force", "-o", store, edges)
    return ingest, *common.run_fit(store, *LIMITS)


def fit_planted(store: Path, seed: int) -> None:
    print_header("Drawn from", "Law chosen", "Blocks", "NMI", "Seconds", "Blocks when shuffled")
    for law in LAWS:
        graph = only_in_weights(law, 5, 10_000, seed)
        _, fit, cost = ingest_and_fit(graph, store)
        found = fit["weight_law"], fit["blocks"], f"{graph.recovery(fit.labels()):.3f}"
        control = ingest_and_fit(shuffled(graph, seed), store)[1]
        print_row(law, *found, figure(cost.outcome.seconds), control["blocks"])


def fit_halves(store: Path, seed: int) -> None:
    print_header("Halves of 1,000 communities", "Blocks", "NMI", "Seconds", "Peak MiB",
                 "Blocks without weights")
    plain = shapes.many_communities(np.full(1000, 40), 30, 0.1, seed=seed)
    for law in LAWS:
        graph = parts_in_weights(plain, law, 2, seed)
        _, fit, cost = ingest_and_fit(graph, store)
        found = fit["blocks"], f"{graph.recovery(fit.labels()):.3f}", *common.time_and_peak(cost)
        print_row(law, *found, common.run_fit(store, *LIMITS, "--weight-law", "none")[0]["blocks"])


def measure_costs(store: Path, edges: int, seed: int) -> None:
    print_header("Weights", "Ingest: s", "Bytes per edge", "Fit: s", "Passes", "A pass: s", "NMI",
                 "Peak MiB")
    plain = draw(communities(32, 0.4), edges // 20, 40, seed, hubs=True)
    for law in ("none", *LAWS):
        graph = plain if law == "none" else weigh(plain, law, np.zeros((32, 32)), seed)
        ingest, fit, cost = ingest_and_fit(graph, store)
        size, seconds = common.size_on_disk(store) / fit["edges"], cost.outcome.seconds
        figures = map(figure, (ingest.outcome.seconds, size, seconds))
        print_row(law, *figures, fit["passes"], figure(common.pass_seconds(fit)),
                  f"{graph.recovery(fit.labels()):.3f}", mebibytes(max(ingest.peak, cost.peak)))


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("--peer", nargs="+", type=Path, default=[], metavar="EDGES")
    parser.add_argument("--size", type=common.count, default=4_000_000, help="the edges to draw")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    common.print_machine()
    with common.scratch(options.work) as folder:
        store = folder / "graph.sbm"
        if not options.peer:
            fit_planted(store, options.seed)
            fit_halves(store, options.seed)
            measure_costs(store, options.size, options.seed)
            return
        print_duel_header()
        for path in options.peer:
            direction = "--directed" if ".directed." in path.name else "--undirected"
            common.run("ingest", "--weights", 3, direction, "--force", "-o", store, path)
            compare_with_peer(path.name.split(".")[0], store, options.seed)


if __name__ == "__main__":
    main()
