"""The installed Python package beside the programs: the time and memory of a fit from an array.

The programs ingest the same edges from plain text, and fit them. EDGES is any file that sbm-ingest
reads; without it, graphs with communities and hubs are drawn. Times are the least of the repeats.
The rise is that of the peak resident size over what held the array, and the results are the
fit's arrays and files.
"""
import argparse
import multiprocessing
import os
import re
import resource
import statistics
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

import igraph
import numpy as np

import sbm
from tests.bench import common
from tests.support.programs import MIB, command, execute, read_table


def processor_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


@contextmanager
def timed(times: list[tuple[float, float]]) -> Iterator[None]:
    wall, processor = time.perf_counter(), processor_seconds()
    yield
    times.append((time.perf_counter() - wall, processor_seconds() - processor))


def status_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def load_edges(text: Path) -> Any:
    try:
        return np.loadtxt(text, np.int64, delimiter="\t", usecols=(0, 1), ndmin=2)
    except ValueError:
        return np.loadtxt(text, object, delimiter="\t", usecols=(0, 1), ndmin=2, quotechar='"')


def rise_and_results(array: Path, options: dict[str, Any]) -> tuple[int, int]:
    """In a new process, whose heap has no room left from earlier fits."""
    edges = np.load(array, allow_pickle=True)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = status_bytes("VmRSS")
    fit = sbm.fit(edges, **options)
    rise = status_bytes("VmHWM") - before
    fit.save(array.with_suffix(".fit"), force=True)
    arrays = sum(part.nbytes for part in (fit.nodes, fit.labels, fit.probabilities))
    return rise, arrays + common.size_on_disk(array.with_suffix(".fit"))


def compare(text: Path, directed: bool, options: argparse.Namespace) -> None:
    edges, store = load_edges(text), text.with_suffix(".sbm")
    settings = {"directed": directed, "threads": options.threads, "temp": text.parent,
                "memory": options.memory * MIB}
    flags = ["--threads", options.threads, "--memory", f"{options.memory}M"]
    programs: list[tuple[float, float]] = []
    package: list[tuple[float, float]] = []
    for _ in range(options.repeats):
        with timed(programs):
            common.run("ingest", *flags, "--force", "-o", store, text)
            common.run("fit", *flags, "--force", "-o", text.with_suffix(".fit"), store)
        with timed(package):
            fit = sbm.fit(edges, **settings)
    rows = read_table(text.with_suffix(".fit") / "memberships.tsv")
    found = dict(zip(map(str, fit.nodes), fit.labels))
    if found != {row["node"]: int(row["block"]) for row in rows}:
        raise SystemExit("the package and the programs found different blocks")

    array = text.with_name("array.npy")
    np.save(array, edges)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        rise, results = pool.apply(rise_and_results, (array, settings))
    theirs, ours = np.min(programs, axis=0), np.min(package, axis=0)
    common.print_row(
        f"{len(edges):,}", *map(common.figure, (theirs[0], ours[0], *(ours / theirs))),
        options.memory, common.mebibytes(rise), common.mebibytes(results),
    )


def time_karate() -> None:
    edges = np.array(igraph.Graph.Famous("Zachary").get_edgelist())
    times: list[tuple[float, float]] = []
    for _ in range(200):
        with timed(times):
            sbm.fit(edges)
    wall, processor = (1000 * statistics.median(part) for part in zip(*times))
    print(f"\nKarate, the median of 200: {wall:.1f} ms, and {processor:.1f} ms of processor time.")


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("edges", nargs="?", type=Path, metavar="EDGES")
    parser.add_argument("--sizes", type=common.count, nargs="+", default=[10**6, 2 * 10**7])
    parser.add_argument("--memory", type=int, default=64, help="the cap, in MiB (default: 64)")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    common.print_machine()
    common.print_header("Edges", "Programs, s", "Python, s", "Ratio", "Of processor time",
                        "Cap, MiB", "Rise, MiB", "Results, MiB")
    with common.scratch(options.work) as folder:
        text, given = folder / "edges.txt", folder / "given.sbm"
        if options.edges:
            common.run("ingest", "-o", given, options.edges)
            text.write_bytes(execute(command("info", "--edges", given)).raw)
            compare(text, common.describe(given)["directed"], options)
        for size in [] if options.edges else options.sizes:
            common.run("sim", *common.social_graph(size), "--force", "-o", text)
            compare(text, False, options)
    time_karate()


if __name__ == "__main__":
    main()
