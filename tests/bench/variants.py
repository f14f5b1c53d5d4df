"""Every program, option and dialect, beside the plain case, at several sizes.

    python3 -m tests.bench.variants [--only REGEX] [GRAPH...]

A graph is an edge list with small integer ids, or a number of edges for sbm-sim to draw.
A cell has the seconds, and in brackets their ratio to the first row of its table. For compressed
input, the second ratio is to the decompressor alone. Short runs are repeated, and the best counts.
"""
import re
import shlex
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from tests.bench import common
from tests.bench.common import figure, print_header, print_row
from tests.support.programs import BUILD, execute

TEXT_IDS = r"""awk '{ print "user-" $1 "\tuser-" $2 }' edges.txt"""
COUNTS = """awk '{ print $1, $2, 1 + int(-3 * log(1 - rand())) }' edges.txt"""
EITHER_WAY = "awk '{ if (NR % 2) print $1, $2; else print $2, $1 }' edges.txt"
TABLE = """echo id,class,year; awk 'NR > 1 { print $1 "," $2 "," $1 % 4 }' truth.tsv"""
NEIGHBOURS = r"""
    awk '{ print $1, $2; print $2, $1 }' edges.txt | sbm-ingest --quiet --directed -o both.sbm -
    sbm-info --edges both.sbm"""

# Commands that print the graph in each dialect, and the options that read it.
DIALECTS = {
    "CSV with a header": ("""echo source,target; awk '{ print $1 "," $2 }' edges.txt""", ""),
    "quoted CSV": (r"""awk '{ print "\"" $1 "\",\"" $2 "\"" }' edges.txt""", ""),
    "semicolons, CRLF": (r"""awk '{ print $1 ";" $2 "\r" }' edges.txt""", ""),
    "pandas index and floats": (
        """echo ,source,target; awk '{ print NR - 1 "," $1 ".0," $2 ".0" }' edges.txt""",
        "",
    ),
    "a weight column": ("echo source target weight; awk '{ print $1, $2, 0.5 }' edges.txt", ""),
    "counts, kept with `--weights`": (COUNTS, "--weights 3"),
    "UTF-16": ("iconv -f UTF-8 -t UTF-16 edges.txt", ""),
    "text ids": (TEXT_IDS, ""),
    "text ids, `--memory 32M`": (TEXT_IDS, "--memory 32M"),
    "ids past 2^32": ("""awk '{ print "1000000000" $1, "1000000000" $2 }' edges.txt""", ""),
    "KONECT": ("echo % sym unweighted; awk '{ print $1 + 1, $2 + 1 }' edges.txt", ""),
    "Matrix Market": (
        """echo %%MatrixMarket matrix coordinate pattern symmetric; echo $NODES $NODES $EDGES
        awk '{ print ($1 > $2 ? $1 : $2) + 1, ($1 > $2 ? $2 : $1) + 1 }' edges.txt""",
        "",
    ),
    "adjacency lists": (
        r"""sbm-info --edges graph.sbm | awk '
        NR == 1 || $1 != node { node = $1; printf "%s%s", (NR > 1 ? "\n" : ""), node }
        { printf " %s", $2 } END { print "" }'""",
        "--format adjacency",
    ),
    "METIS": (
        "echo $NODES $EDGES" + NEIGHBOURS + r""" | awk -v nodes=$NODES '
        { for (; node < $1; node++) print ""; printf "%s ", $2 + 1 }
        END { for (; node < nodes; node++) print "" }'; rm -r both.sbm""",
        "--format metis",
    ),
}
COMPRESSORS = ["zstd", "gzip", "xz -1 -T0", "bzip2"]
INGEST_OPTIONS = ["--directed", "--bipartite", "--threads 1", "--memory 32M"]
FIT_OPTIONS = [
    *("--threads 1", "--memory 32M", "--flat", "-k 8", "-k 64"),
    *("--model bernoulli", "--model degree-corrected"),
    *("--hard", "--cases 16 --controls 400", "--cases all --controls all", "--init truth.tsv"),
    *("--posterior", "--holdout 0.1", "--effort 2", "--runs 2", "--dry-run"),
]
OTHER_PROGRAMS = {
    "sbm-info": "graph.sbm",
    "sbm-info --verify": "graph.sbm",
    "sbm-info --edges": "graph.sbm",
    "sbm-sim": "$GRAPH -o out --truth out.tsv",
    "sbm-sim --from": "graph.fit -o out --truth out.tsv",
    "sbm-sim --keep-ids": "--from graph.fit -o out --truth out.tsv",
    "sbm-compare": "truth.tsv graph.fit/memberships.tsv",
    "sbm-predict": "graph.fit edges.txt",
    "sbm-export --links": "graph.fit",
}
INGEST = "sbm-ingest --quiet -o out"
FIT = "sbm-fit --quiet -o out"


@dataclass(frozen=True)
class Variant:
    """Shell commands. What they write is named in* or out*, and is removed afterwards."""

    name: str
    timed: str
    prepare: str = ":"
    decompress: str = ""


def ingest_variants() -> Iterator[Variant]:
    yield Variant("Two integer columns", f"{INGEST} edges.txt")
    yield Variant("from a pipe", f"cat edges.txt | {INGEST} -")
    for options in INGEST_OPTIONS:
        yield Variant(f"`{options}`", f"{INGEST} {options} edges.txt")
    for compressor in COMPRESSORS:
        name = compressor.split()[0]
        yield Variant(name, f"{INGEST} in", f"{compressor} <edges.txt >in", f"{name} -t <in")
    for name, (printing, options) in DIALECTS.items():
        yield Variant(name, f"{INGEST} {options} in", f"({printing}) >in")


def fit_variants() -> Iterator[Variant]:
    yield Variant("Default options", f"{FIT} graph.sbm")
    for options in FIT_OPTIONS:
        yield Variant(f"`{options}`", f"{FIT} {options} graph.sbm")
    yield Variant("portable kernels", f"SBM_PORTABLE=1 {FIT} graph.sbm")
    for name, terms in ("--attributes", ""), ("--covariates", "--covariates same:year"):
        fit = f"{FIT} --attributes in.csv {terms} graph.sbm"
        yield Variant(f"`{name}`", fit, f"({TABLE}) >in.csv")
    for name, printing, options in [
        ("text ids", TEXT_IDS, ""),
        ("read as directed", EITHER_WAY, "--directed"),
        ("read as two-mode", EITHER_WAY, "--bipartite"),
        ("with counts", COUNTS, "--weights 3"),
    ]:
        yield Variant(name, f"{FIT} in", f"{printing} | sbm-ingest --quiet {options} -o in -")


def other_variants() -> Iterator[Variant]:
    yield Variant("sbm-ingest and sbm-fit", f"{INGEST}.sbm edges.txt; {FIT} out.sbm")
    example = shlex.quote(str(BUILD / "examples" / "fit"))
    yield Variant("the same through the C API", f"{example} edges.txt out.sbm out")
    for name, arguments in OTHER_PROGRAMS.items():
        yield Variant(name, f"{name} {arguments} --quiet")


class Workshop:
    """A folder with one graph, its store and its fit. A real graph's truth is its `-k 32` fit."""

    def __init__(self, folder: Path, graph: str) -> None:
        self.folder, store = folder, folder / "graph.sbm"
        self.env = {"TOOLS": str(BUILD / "tools")}
        if Path(graph).exists():
            common.run("ingest", "--undirected", "-o", store, graph)
            self.shell("sbm-info --edges graph.sbm >edges.txt")
            (folder / "truth.tsv").write_bytes(common.run_fit(store, "-k", 32)[0].read())
            edges = common.describe(store)["edges"]
            self.title = f"{Path(graph).name.split('.')[0]} ({edges:,})"
        else:
            edges = common.count(graph)
            self.title = f"Planted ({edges:,})"
        drawn = common.social_graph(edges, *((32, 40) if edges > 10_000 else (4, 10)))
        self.env["GRAPH"] = " ".join(map(str, drawn))
        if not store.exists():
            self.shell("sbm-sim --quiet $GRAPH -o - --truth truth.tsv | grep -v '^#' >edges.txt")
            self.shell("sbm-ingest --quiet -o graph.sbm edges.txt")
        fit = common.run_fit(store)[0]
        self.env["EDGES"] = str(fit["edges"])
        self.env["NODES"] = str(int(fit.read().splitlines()[-1].split()[0]) + 1)

    def shell(self, script: str) -> float:
        line = ["sh", "-ec", f"PATH=$TOOLS:$PATH; exec >/dev/null; {script}"]
        return execute(line, cwd=self.folder, env=self.env).seconds

    def best_of_a_second(self, script: str) -> float:
        seconds: list[float] = []
        deadline = time.perf_counter() + 1
        while len(seconds) < 9 and time.perf_counter() < deadline:
            seconds.append(self.shell(script))
            self.shell("rm -rf out*")
        return min(seconds)

    def column(self, variants: list[Variant]) -> list[str]:
        cells, plain = [], 0.0
        for variant in variants:
            self.shell(variant.prepare)
            seconds = self.best_of_a_second(variant.timed)
            plain = plain or seconds
            ratios = [seconds / plain]
            if variant.decompress:
                ratios.append(seconds / self.best_of_a_second(variant.decompress))
            cells.append(f"{figure(seconds)} ({', '.join(f'{ratio:.1f}' for ratio in ratios)})")
            self.shell("rm -rf in*")
        return cells


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("graphs", nargs="*", metavar="GRAPH", default=["1e3", "1e6", "1e8"])
    parser.add_argument("--only", default="", help="the rows whose 'TABLE: NAME' matches this")
    options = parser.parse_args()

    tables = {}
    for title, (plain, *variants) in [
        ("sbm-ingest", ingest_variants()),
        ("sbm-fit", fit_variants()),
        ("Programs", other_variants()),
    ]:
        chosen = [one for one in variants if re.search(options.only, f"{title}: {one.name}")]
        if chosen:
            tables[title] = [plain, *chosen]

    common.print_machine()
    columns: dict[str, list[list[str]]] = {title: [] for title in tables}
    graphs = []
    for graph in options.graphs:
        with common.scratch(options.work) as folder:
            workshop = Workshop(folder, graph)
            graphs.append(workshop.title)
            for title, variants in tables.items():
                columns[title].append(workshop.column(variants))
    for title, variants in tables.items():
        print_header(title, *graphs)
        for variant, *cells in zip(variants, *columns[title]):
            print_row(variant.name, *cells)


if __name__ == "__main__":
    main()
