"""Fits of two-mode graphs: planted blocks, noise, and real graphs under a cap.

    /usr/bin/python3 -m tests.bench.two_mode [EDGES...]
    ENV/bin/python -m tests.bench.two_mode --peer EDGES...

EDGES has left ids in its first column and right ids in its second. With --peer, nested graph-tool
fits each too, with the sides kept apart, and both are scored by its description length against one
block a side. tests.bench.peers says how to make ENV. Everything runs on one thread.
"""
from pathlib import Path

import numpy as np

from tests.bench import common
from tests.bench.common import print_header, print_row, time_and_peak
from tests.bench.duel import compare_with_peer, print_duel_header
from tests.support import two_mode
from tests.support.planted import communities
from tests.support.programs import Fit

PLANTED = {
    "6 kinds of user, 4 genres": (two_mode.tastes(6, 4), 20_000, 2000, 20),
    "Noise": (np.ones((1, 1)), 5000, 500, 20),
    "1,000 communities": (communities(1000, 0.2), 200_000, 100_000, 10),
}


def blocks_of(fit: Fit) -> str:
    return " + ".join(f"{side['blocks']:,}" for side in fit["sides"].values())


def fit_planted(folder: Path, seed: int) -> None:
    print_header("Planted", "Edges", "Blocks", "NMI", "AUC", "Seconds", "Peak MiB")
    for number, (name, shape) in enumerate(PLANTED.items()):
        graph, store = two_mode.draw(*shape, seed), folder / f"planted-{number}.sbm"
        common.run("ingest", "-o", store, graph.write(folder / "planted.txt"))
        auc = common.run_fit(store, "--holdout", 0.1)[0]["holdout"]["auc"]
        fit, cost = common.run_fit(store, "--threads", 1)
        scores = [f"{score:.3f}" for score in (graph.recovery(fit.labels()), auc)]
        print_row(name, f"{fit['edges']:,}", blocks_of(fit), *scores, *time_and_peak(cost))


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("graphs", nargs="*", type=Path, metavar="EDGES")
    parser.add_argument("--peer", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    common.print_machine()
    with common.scratch(options.work) as folder:
        if options.peer:
            print_duel_header()
        else:
            fit_planted(folder, options.seed)
            print_header("Under 64M", "Edges", "Blocks", "Levels", "Seconds", "Peak MiB")
        for path in options.graphs:
            name = path.name.split(".")[0]
            store = folder / f"{name}.sbm"
            common.run("ingest", "--bipartite", "--memory", "64M", "-o", store, path)
            if options.peer:
                compare_with_peer(name, store, options.seed)
                continue
            settings = ("--threads", 1, "--memory", "64M", "--seed", options.seed)
            fit, cost = common.run_fit(store, *settings)
            shape = f"{fit['edges']:,}", blocks_of(fit), len(fit["levels"])
            print_row(name, *shape, *time_and_peak(cost))


if __name__ == "__main__":
    main()
