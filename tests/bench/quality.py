"""Fits a corpus of graphs, and compares each description length with the one in quality.tsv.

    /usr/bin/python3 -m tests.bench.quality [--record] [--fit NAME] [GRAPH OR GROUP...]

The groups are small, medium, large and real, and the default is all of them. The real graphs are
the edge lists in $SBM_TEST_DATA/graphs. The test suite runs the small group.

A fit is worse if it gives up over 0.5% of the nats that the recorded one saved against a single
block, or over 0.02 of its NMI with the planted blocks. The exit status is then 1.
"""
import os
import shutil
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import Callable, Iterator, Union

import numpy as np

from tests.bench import common
from tests.support import shapes, two_mode
from tests.support.planted import Graph, communities, draw, flow
from tests.support.programs import read_table

RECORD = Path(__file__).with_suffix(".tsv")
HARD = ("--hard", "--model", "degree-corrected")
FITS: dict[str, tuple[str, ...]] = {
    "default": (),
    "hard": HARD,
    "flat": ("--flat",),
    "flat-hard": ("--flat", *HARD),
    "forced": ("-k", "24"),
}

# About what a change of seed does. A graph without blocks saves nothing, so it gets a few nats.
LENGTH_SLACK, LEAST_SLACK, NMI_SLACK = 0.005, 5, 0.02

Source = Union[Callable[[], Graph], Path]


def equal_blocks(blocks: int, size: int) -> Graph:
    return shapes.many_communities(np.full(blocks, size), 20, 0.2)


def uneven_blocks(nodes: int, largest: int) -> Graph:
    return shapes.many_communities(shapes.power_law_sizes(nodes, 20, largest), 20, 0.3, hubs=True)


NESTED = np.kron(communities(4, 0.3), communities(4, 0.3))
DRAWN: dict[str, dict[str, Source]] = {
    "small": {
        "communities": lambda: draw(communities(10, 0.5), 4000, 20),
        "roles": lambda: draw(flow(6, 0.02) + flow(6, 0.02).T, 3000, 20),
        "flows": lambda: draw(flow(5, 0.15), 3000, 20, directed=True),
        "hubs": lambda: draw(communities(12, 0.4), 4000, 24, hubs=True),
        "nested": lambda: draw(NESTED, 4000, 30, hubs=True),
        "noise": lambda: draw(np.ones((1, 1)), 3000, 12),
        "power-law-small": lambda: uneven_blocks(5000, 500),
        "clique-ring-small": lambda: shapes.clique_ring(100, 10),
        "two-mode-small": lambda: two_mode.draw(two_mode.tastes(6, 4), 3000, 400, 20, hubs=True),
    },
    "medium": {
        "faint": lambda: draw(communities(4, 0.58), 40_000, 12),
        "dense": lambda: draw(communities(4, 0.85), 1000, 600),
        "hub-noise": lambda: draw(np.ones((1, 1)), 100_000, 10, hubs=True),
        "clique-ring": lambda: shapes.clique_ring(1000, 10),
        "leaves": lambda: shapes.with_leaves(draw(communities(10, 0.2), 2500, 20), 40),
        "grid": lambda: shapes.grid(300),
        "tree": lambda: shapes.random_tree(100_000),
        "biclusters": lambda: two_mode.draw(communities(200, 0.2), 20_000, 10_000, 10),
    },
    "large": {
        "social": lambda: draw(communities(32, 0.4), 250_000, 40, hubs=True),
        "many": lambda: equal_blocks(8000, 50),
        "power-law": lambda: uneven_blocks(400_000, 5000),
    },
}


@dataclass(frozen=True)
class Row:
    graph: str
    fit: str
    identity: str  # of the store
    one_block: float
    length: float
    blocks: int
    nmi: float  # 0 for a real graph

    @property
    def saved(self) -> float:
        return self.one_block - self.length


def read_record() -> dict[tuple[str, str], Row]:
    rows = (
        Row(*(column.type(line[column.name]) for column in fields(Row)))
        for line in read_table(RECORD)
    )
    return {(row.graph, row.fit): row for row in rows}


def write_record(record: dict[tuple[str, str], Row]) -> None:
    lines = [[column.name for column in fields(Row)]]
    lines += [list(map(str, astuple(record[key]))) for key in sorted(record)]
    RECORD.write_text("".join("\t".join(line) + "\n" for line in lines))


def real_graphs() -> dict[str, Source]:
    data = os.environ.get("SBM_TEST_DATA")
    files = common.files_in(Path(data) / "graphs") if data else []
    return {file.name.split(".")[0]: file for file in files if file.suffix != ".truth"}


def measure(name: str, source: Source, fits: list[str], folder: Path) -> Iterator[Row]:
    store = folder / "graph.sbm"
    shutil.rmtree(store, ignore_errors=True)
    if isinstance(source, Path):
        graph, edges, directed = None, source, ".directed." in source.name
    else:
        graph = source()
        edges, directed = graph.write(folder / "graph.txt"), graph.directed
    common.run("ingest", *["--directed"] * directed, "-o", store, edges)
    identity = common.describe(store)["identity"]
    one_block = round(common.run_fit(store, "-k", 1, *HARD)[0]["description_length"], 1)
    for variant in fits:
        fit = common.run_fit(store, *FITS[variant])[0]
        nmi = round(graph.recovery(fit.labels()), 3) if graph else 0.0
        length = round(fit["description_length"], 1)
        yield Row(name, variant, identity, one_block, length, fit["blocks"], nmi)


def judge(found: Row, record: dict[tuple[str, str], Row]) -> str:
    recorded = record.get((found.graph, found.fit))
    if not recorded:
        return "not recorded"
    if found.identity != recorded.identity:
        return "another graph than was recorded"
    slack = max(LENGTH_SLACK * abs(recorded.saved), LEAST_SLACK)
    if found.length > recorded.length + slack or found.nmi < recorded.nmi - NMI_SLACK:
        return "worse"
    return "better" if found.length < recorded.length - slack else "kept"


def passes(verdict: str) -> bool:
    return verdict in ("kept", "better")


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("names", nargs="*", metavar="GRAPH OR GROUP")
    parser.add_argument("--fit", choices=FITS, action="append", help="only this kind of fit")
    parser.add_argument("--record", action="store_true", help="keep these fits as the record")
    options = parser.parse_args()
    groups = {**DRAWN, "real": real_graphs()}
    graphs = {name: source for group in groups.values() for name, source in group.items()}
    chosen = [name for word in options.names or groups for name in groups.get(word, [word])]
    if not chosen or set(chosen) - set(graphs):
        parser.error(f"the graphs are {', '.join(graphs)}; the real ones need SBM_TEST_DATA")

    record = read_record()
    failed = False
    common.print_header("Graph", "Fit", "Blocks", "NMI", "Nats saved", "Recorded", "Verdict")
    with common.scratch(options.work) as folder:
        for name in chosen:
            for row in measure(name, graphs[name], options.fit or list(FITS), folder):
                key, verdict = (name, row.fit), judge(row, record)
                before = f"{record[key].saved:,.0f}" if key in record else ""
                common.print_row(*key, row.blocks, row.nmi, f"{row.saved:,.0f}", before, verdict)
                failed |= not passes(verdict)
                if options.record:
                    record[key] = row
                    write_record(record)
    raise SystemExit(int(failed and not options.record))


if __name__ == "__main__":
    main()
