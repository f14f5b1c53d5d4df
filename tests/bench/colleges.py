"""One large graph of real networks, on threads, on ranks and under a tight cap, beside Leiden.

    ENV/bin/python -m tests.bench.colleges [--copies N] [--hard] [--leiden] NETWORK...

Each network is a file that sbm-ingest reads, with integer ids: the Facebook100 colleges, say. They
are joined by 15% more edges, whose ends are drawn by degree, and the ids are shuffled. NMI is the
best level's against the networks. Only --leiden needs the environment of tests.bench.peers.
"""
import io
import json
import shutil
import sys
from pathlib import Path

import numpy as np

from tests.bench import common, peer
from tests.bench.common import figure, mebibytes, print_header, print_row
from tests.support.planted import Graph, Integers
from tests.support.programs import ROOT, Argument, Fit, command, execute, measure, under_mpi

BRIDGES = 0.15
LINES_AT_ONCE = 1 << 20


def read_network(source: Path, folder: Path) -> Integers:
    """Its edges, between nodes that are numbered from 0."""
    store = folder / "network.sbm"
    common.run("ingest", "--force", "--undirected", "-o", store, source)
    ids = np.loadtxt(io.BytesIO(execute(command("info", "--edges", store)).raw), dtype=np.int64)
    return np.unique(ids, return_inverse=True)[1].reshape(-1, 2).astype(np.int32)


def join(networks: list[Integers], seed: int) -> Graph:
    random = np.random.default_rng(seed)
    sizes = np.array([edges.max() + 1 for edges in networks], dtype=np.int32)
    home = np.repeat(np.arange(len(sizes)), sizes)
    starts = np.cumsum(sizes, dtype=np.int32) - sizes
    inside = np.vstack([edges + start for edges, start in zip(networks, starts)])
    bridges = random.choice(inside.ravel(), (int(BRIDGES * len(inside)), 2))
    bridges = bridges[np.not_equal(*home[bridges].T)]
    name = random.permutation(len(home)).astype(np.int32)
    return Graph(name[np.vstack([inside, bridges])], home[np.argsort(name)])


def write_pairs(path: Path, pairs: Integers) -> Path:
    with path.open("w") as out:
        for first in range(0, len(pairs), LINES_AT_ONCE):
            part = pairs[first:][:LINES_AT_ONCE]
            out.write("%d %d\n" * len(part) % tuple(part.ravel().tolist()))
    return path


def best_nmi(fit: Fit, truth: Path) -> float:
    lines = (command("compare", "--json", "--level", level, fit.path, truth)
             for level in range(len(fit["levels"])))
    return max(float(json.loads(execute(line).raw)["nmi"]) for line in lines)


def print_fit(store: Path, truth: Path, single: float, ranks: int, *options: Argument) -> None:
    path = store.with_suffix(".fit")
    line = command("fit", "--quiet", "--force", *options, "-o", path, store)
    cost = measure(under_mpi(ranks, line) if ranks > 1 else line)
    fit = Fit(path, cost.outcome)
    print_row(
        f"`{' '.join([f'mpirun -n {ranks}'] * (ranks > 1) + ['sbm-fit', *map(str, options)])}`",
        ", ".join(f"{blocks:,}" for blocks in fit["levels"]),
        figure(single - fit["description_length"]),
        f"{best_nmi(fit, truth):.3f}",
        *common.time_and_peak(cost),
        mebibytes(fit["run"]["bytes_exchanged"]) if ranks > 1 else "",
    )


def print_leiden(graph: Graph, folder: Path) -> None:
    saved, labels = folder / "graph.npz", folder / "labels.npy"
    np.savez(saved, **vars(graph))
    line = [sys.executable, "-m", peer.__name__, "Leiden", str(saved), str(labels), "1"]
    cost = measure(line, cwd=ROOT, env={"OMP_NUM_THREADS": "1"})
    seconds = figure(float(cost.outcome.stdout))
    print_row("Leiden", np.load(labels).max() + 1, "", "", seconds, mebibytes(cost.peak), "")


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("networks", nargs="+", type=Path, metavar="NETWORK")
    parser.add_argument("--copies", type=int, default=1, help="of each; then only 512M is timed")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--hard", action="store_true", help="time a hard fit too")
    parser.add_argument("--leiden", action="store_true", help="time igraph's Leiden too")
    options = parser.parse_args()
    runs: list[tuple[int, list[Argument]]] = [(1, ["--threads", 2, "--memory", "512M"])]
    if options.copies == 1:
        runs = [(1, ["--threads", 1]), (1, ["--threads", 2])]
        runs += [(2, ["--threads", 1])] * bool(shutil.which("mpirun"))
        runs += [(1, ["--threads", 1, "--memory", "64M"])]
    runs += [(1, ["--threads", 2, "--hard"])] * options.hard

    common.print_machine()
    with common.scratch(options.work) as folder:
        networks = [read_network(source, folder) for source in options.networks]
        graph, store = join(networks * options.copies, options.seed), folder / "joined.sbm"
        classes = np.column_stack([np.arange(graph.nodes), graph.truth])
        truth = write_pairs(folder / "truth.txt", classes)
        common.run("ingest", "--undirected", "-o", store, write_pairs(folder / "e", graph.edges))
        one_block = common.run_fit(store, "-k", 1, "--model", "degree-corrected")[0]
        single, edges = one_block["description_length"], common.describe(store)["edges"]
        print(f"{graph.nodes:,} nodes, {edges:,} edges. One block takes {single:,.0f} nats.")
        print_header("Run", "Levels", "Nats saved", "NMI", "Seconds", "Peak MiB", "MiB exchanged")
        for ranks, arguments in runs:
            print_fit(store, truth, single, ranks, *arguments)
        if options.leiden:
            print_leiden(graph, folder)


if __name__ == "__main__":
    main()
