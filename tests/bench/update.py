"""sbm-fit --init FIT on a graph that has grown, beside a fresh fit of it.

    python3 -m tests.bench.update [--nodes SHARE] [--edges SHARE] [--flat] STORE...

The earlier graph lacks a random share of each store's nodes and edges; ids must be numbers. Times
are CPU seconds on one thread, the best of a few runs. Nats are saved against a single
degree-corrected block. STORE's name with .truth, if there is such a file, has the true blocks.
"""
import resource
from pathlib import Path

import numpy as np

from tests.bench import common
from tests.support.programs import Argument, Fit, command, execute, write_edges


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed_fit(path: Path, store: Path, *arguments: Argument) -> tuple[Fit, float]:
    times: list[float] = []
    while len(times) < 3 and sum(times) < 2:
        before = cpu_seconds()
        line = command("fit", "-qf", "--threads", 1, *arguments, "-o", path, store)
        outcome = execute(line)
        times.append(cpu_seconds() - before)
    return Fit(path, outcome), min(times)


def shrink(store: Path, folder: Path, nodes: float, edges: float, seed: int) -> Path:
    random = np.random.default_rng(seed)
    text = execute(command("info", "--edges", store)).raw
    pairs = np.fromstring(text, np.int64, sep=" ").reshape(-1, 2)
    old = random.random(pairs.max() + 1) >= nodes
    pairs = pairs[old[pairs].all(axis=1) & (random.random(len(pairs)) >= edges)]
    direction = "--directed" if common.describe(store)["directed"] else "--undirected"
    table = write_edges(folder / "earlier.txt", pairs)
    common.run("ingest", "--force", direction, "-o", folder / "earlier.sbm", table)
    return folder / "earlier.sbm"


def compare(store: Path, smaller: Path, options: list[Argument]) -> None:
    folder = smaller.parent
    earlier = common.run_fit(smaller, *options)[0]
    single = timed_fit(folder / "single", store, "-k", 1, "--model", "degree-corrected")[0]
    fresh, fresh_seconds = timed_fit(folder / "fresh", store, *options)
    later, seconds = timed_fit(folder / "later", store, "--init", earlier.path, *options)
    saved = [single["description_length"] - fit["description_length"] for fit in (later, fresh)]
    before, after = earlier.labels(), later.labels()
    truth = store.with_suffix(".truth")
    common.print_row(
        store.stem,
        f"{earlier['blocks']:,}, {later['blocks']:,}, {fresh['blocks']:,}",
        f"{np.mean([after[node] == block for node, block in before.items()]):.1%}",
        f"{saved[0] / saved[1]:.1%}",
        f"{seconds / fresh_seconds:.2f} of {common.figure(fresh_seconds)} s",
        ", ".join(f"{common.recovery(fit, truth):.3f}" for fit in (later, fresh) if truth.exists()),
    )


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("stores", nargs="+", type=Path, metavar="STORE")
    parser.add_argument("--nodes", type=float, default=0, help="the share that is new")
    parser.add_argument("--edges", type=float, default=0.05, help="likewise, among the old nodes")
    parser.add_argument("--flat", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    common.print_header(
        "Graph", "Blocks: earlier, now, afresh", "Old nodes that keep their number",
        "Nats saved, over a fresh fit's", "Time, over a fresh fit's", "NMI: now, afresh",
    )
    with common.scratch(options.work) as folder:
        for store in options.stores:
            smaller = shrink(store, folder, options.nodes, options.edges, options.seed)
            compare(store, smaller, ["--seed", options.seed, *["--flat"] * options.flat])


if __name__ == "__main__":
    main()
