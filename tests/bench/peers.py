"""sbm-fit beside graph-tool (nested and flat), Leiden and PLM (Louvain), each on one thread.

    micromamba create -y -p ENV -c conda-forge graph-tool-base python-igraph networkit
    ENV/bin/python -m tests.bench.peers [GRAPH OR FOLDER...]

A graph is an edge list with integer ids, directed if its name has `.directed.`. NAME.truth beside
it has its known classes. The default is $SBM_TEST_DATA/graphs, or else a graph from sbm-sim.

sbm-fit's time is that of the whole program, and a peer's is that of its fit alone. Peak memory is
of the whole process. "Nats saved" is graph-tool's degree-corrected description length for one
block less that for the partition: more is better. NMI is the best level's. Each
figure is the median over the runs.
"""
import argparse
import hashlib
import io
import json
import os
import statistics
import sys
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Iterable, Optional

import numpy as np

from tests.bench import common, peer
from tests.bench.common import figure, mebibytes, print_header, print_row
from tests.support.planted import Graph, Integers, nmi
from tests.support.programs import ROOT, Argument, command, execute, measure

OURS: dict[str, list[Argument]] = {
    "sbm-fit": [],
    "sbm-fit, hard": ["--model", "degree-corrected", "--hard"],
    "sbm-fit, flat": ["--flat"],
}
RIVALS = {"graph-tool": "sbm-fit, flat"}  # every other peer is set against the default
LEAST_EDGES_FOR_SPEED = 10_000


@dataclass(frozen=True)
class Result:
    blocks: float
    nats_saved: float
    nmi: float
    seconds: float
    peak: float


def median(results: Iterable[Result]) -> Result:
    return Result(*np.median([astuple(result) for result in results], axis=0))


def read_labels(path: Path, header_rows: int = 0) -> tuple[Integers, Integers]:
    """The ids in rising order, and their labels."""
    rows = np.loadtxt(path, dtype=np.int64, usecols=(0, 1), skiprows=header_rows)
    rows = rows[rows[:, 0].argsort()]
    return rows[:, 0], rows[:, 1]


class Contest:
    """One graph, as sbm-ingest read it, for every method."""

    def __init__(self, source: Path, folder: Path) -> None:
        self.name, self.store = source.name.split(".")[0], folder / "graph.sbm"
        directed = ".directed." in source.name
        common.run("ingest", "--directed" if directed else "--undirected", "-o", self.store, source)
        listing = execute(command("info", "--edges", self.store)).raw
        self.fingerprint = hashlib.sha256(listing).hexdigest()[:16]

        ids = read_labels(common.run_fit(self.store, "-k", 1)[0].path / "memberships.tsv", 1)[0]
        edges = np.searchsorted(ids, np.loadtxt(io.BytesIO(listing), dtype=np.int64))
        truth, truth_path = np.zeros_like(ids), source.with_name(f"{self.name}.truth")
        self.has_truth = truth_path.exists()
        if self.has_truth:
            known, classes = read_labels(truth_path, int(truth_path.read_bytes()[:1].isalpha()))
            truth = classes[np.searchsorted(known, ids)]
        self.graph = Graph(edges, truth, directed)
        self.nats_saved = peer.nats_saved(self.graph)

    def score(self, levels: Integers, seconds: float, peak: int) -> Result:
        agreement = max(nmi(self.graph.truth, labels) for labels in levels)
        return Result(len(np.unique(levels[0])), self.nats_saved(levels), agreement, seconds, peak)

    def run_ours(self, name: str, seed: int) -> Result:
        fit, cost = common.run_fit(self.store, "--threads", 1, "--seed", seed, *OURS[name])
        labels = read_labels(fit.path / "memberships.tsv", 1)[1]
        tree = np.loadtxt(fit.path / "hierarchy.tsv", dtype=np.int64, skiprows=1, ndmin=2)
        return self.score(tree[labels].T, cost.outcome.seconds, cost.peak)

    def run_peer(self, name: str, seed: int, cache_path: Optional[Path]) -> Result:
        cache = json.loads(cache_path.read_text()) if cache_path and cache_path.exists() else {}
        key = f"{self.name} {self.fingerprint} {name} {seed}"
        if key not in cache:
            graph, labels = self.store.with_suffix(".npz"), self.store.with_suffix(".npy")
            np.savez(graph, **vars(self.graph))
            line = [sys.executable, "-m", peer.__name__, name, str(graph), str(labels), str(seed)]
            cost = measure(line, cwd=ROOT, env={"OMP_NUM_THREADS": "1"})
            cache[key] = asdict(self.score(np.load(labels), float(cost.outcome.stdout), cost.peak))
            if cache_path:
                cache_path.write_text(json.dumps(cache, indent=1))
        return Result(**cache[key])

    def print_result(self, method: str, result: Result) -> None:
        print_row(
            f"{self.name} ({len(self.graph.edges):,})" if method == "sbm-fit" else "",
            method,
            f"{result.blocks:.0f}",
            figure(result.nats_saved),
            f"{result.nmi:.3f}" if self.has_truth else "",
            figure(result.seconds),
            mebibytes(result.peak),
        )


def hold_contest(source: Path, options: argparse.Namespace) -> dict[str, float]:
    """Prints a graph's rows. Unless it is tiny, returns each peer's time over sbm-fit's."""
    seconds = {}
    with common.scratch(options.work) as folder:
        contest = Contest(source, folder)
        for method in [*OURS, *options.peers]:
            if method in OURS:
                result = median(contest.run_ours(method, seed + 1) for seed in range(options.runs))
            else:
                seeds = range(1, options.peer_runs + 1)
                result = median(contest.run_peer(method, seed, options.cache) for seed in seeds)
            contest.print_result(method, result)
            seconds[method] = result.seconds
    if len(contest.graph.edges) <= LEAST_EDGES_FOR_SPEED:
        return {}
    return {name: seconds[name] / seconds[RIVALS.get(name, "sbm-fit")] for name in options.peers}


def find_graphs(paths: list[Path], folder: Path) -> list[Path]:
    if not paths and os.environ.get("SBM_TEST_DATA"):
        paths = [Path(os.environ["SBM_TEST_DATA"]) / "graphs"]
    if not paths:
        paths = [folder / "simulated.txt"]
        graph = common.social_graph(50_000, blocks=10, degree=20)
        common.run("sim", *graph, "-o", paths[0], "--truth", paths[0].with_suffix(".truth"))
    found = [file for path in paths for file in (path.iterdir() if path.is_dir() else [path])]
    graphs = [file.resolve() for file in found if file.suffix != ".truth"]
    return sorted(graphs, key=lambda file: file.stat().st_size)


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("graphs", nargs="*", type=Path)
    parser.add_argument("--peers", nargs="*", choices=peer.PEERS, default=list(peer.PEERS))
    parser.add_argument("--runs", type=int, default=3, help="of sbm-fit, each with its own seed")
    parser.add_argument("--peer-runs", type=int, default=1)
    parser.add_argument("--cache", type=Path, help="a JSON file that keeps the peers' results")
    options = parser.parse_args()

    common.print_machine()
    print_header("Graph (edges)", "Method", "k", "Nats saved", "NMI", "Seconds", "Peak MiB")
    with common.scratch(options.work) as folder:
        contests = [hold_contest(path, options) for path in find_graphs(options.graphs, folder)]
    if any(contests):
        title = f"Time over sbm-fit's, above {LEAST_EDGES_FOR_SPEED:,} edges"
        print_header(title, "Geometric mean", "Least")
        for name in options.peers:
            ratios = [contest[name] for contest in contests if contest]
            print_row(name, figure(statistics.geometric_mean(ratios)), figure(min(ratios)))


if __name__ == "__main__":
    main()
