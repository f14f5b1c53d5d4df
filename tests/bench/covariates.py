"""Covariates: planted effects and blocks, the intervals' coverage, speed, scale and real graphs.

A PREFIX names a Facebook100 college: PREFIX.txt has its edges, and PREFIX.nodes.csv the columns
year, dorm, major and high_school. Times are CPU seconds on one thread. Needs numpy.
"""
import resource
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence

import numpy as np

from tests.bench.common import count, figure, make_parser, mebibytes, print_header, print_machine
from tests.bench.common import print_row, recovery, run, run_fit, scratch
from tests.support.covariates import draw_society, people
from tests.support.planted import Reals
from tests.support.programs import Argument, Fit, write_edges

EFFECTS = {"same:club": 1.5, "distance:age": -0.8}
COLLEGE_TERMS = ("same:year", "same:dorm", "same:major", "same:high_school")
NODES, SMALL_NODES, DRAWS = 20_000, 1500, 40


@dataclass(frozen=True)
class Subject:
    name: str
    store: Path
    table: Path
    terms: Sequence[str]
    truth: Optional[Path] = None


@dataclass(frozen=True)
class Timed:
    fit: Fit
    seconds: float
    peak: int

    def of_terms(self, key: str = "effect") -> Reals:
        return np.array([term[key] for term in self.fit["covariates"]])


def planted(folder: Path, nodes: int, seed: int = 1) -> Subject:
    """Six communities with a mean degree of 25, in which 20 clubs and the ages have EFFECTS."""
    graph = draw_society(people(nodes, 20, seed), EFFECTS, 6, 25, seed=seed)
    table = graph.write_table(folder / "planted.csv")
    edges = write_edges(folder / "planted.txt", graph.edges)
    run("ingest", "--force", "--nodes", table, "-o", folder / "planted.sbm", edges)
    truth = write_edges(folder / "planted.truth", enumerate(graph.block))
    return Subject("Simulated", folder / "planted.sbm", table, list(EFFECTS), truth)


def college(folder: Path, prefix: Path) -> Subject:
    store = folder / f"{prefix.name}.sbm"
    run("ingest", "-o", store, f"{prefix}.txt")
    return Subject(prefix.name, store, Path(f"{prefix}.nodes.csv"), COLLEGE_TERMS)


def timed(subject: Subject, terms: Sequence[str], *options: Argument) -> Timed:
    given: list[Argument] = ["--attributes", subject.table, "--covariates", ",".join(terms)]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    fit, cost = run_fit(subject.store, *(given if terms else ["--flat"]), "--threads", 1, *options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Timed(fit, sum(after[:2]) - sum(before[:2]), cost.peak)


def listed(values: Reals) -> str:
    return ", ".join(f"{value:.3f}" for value in values)


def print_planted(name: str, subject: Subject, terms: Sequence[str], *options: Argument) -> None:
    assert subject.truth
    found = timed(subject, terms, *options)
    fit = found.fit
    graph = (name, f"{fit['nodes']:,}", f"{fit['edges']:,}")
    quality = (fit["blocks"], f"{recovery(fit, subject.truth):.3f}", listed(found.of_terms()))
    print_row(*graph, *quality, figure(found.seconds), mebibytes(found.peak))


def recover(folder: Path, sizes: Sequence[int]) -> None:
    print_header("Fit", "Nodes", "Edges", "k", "NMI", "Effects", "Seconds", "Peak MiB")
    subject = planted(folder, NODES)
    print_planted("`--flat`, without the terms", subject, [])
    print_planted("`--controls all`", subject, subject.terms, "--controls", "all")
    print_planted("Default", subject, subject.terms)
    for nodes in sizes:
        print_planted("`--memory 256M`", planted(folder, nodes), subject.terms, "--memory", "256M")


def cover(folder: Path) -> None:
    covered = np.zeros(len(EFFECTS), int)
    for seed in range(DRAWS):
        found = timed(planted(folder, SMALL_NODES, seed), list(EFFECTS))
        low, high = np.log(found.of_terms("interval")).T
        covered += (low < list(EFFECTS.values())) & (high > list(EFFECTS.values()))
    print_header("Term", f"Covered, of {DRAWS} draws of {SMALL_NODES:,} nodes")
    for row in zip(EFFECTS, covered):
        print_row(*row)


def compare_colleges(subjects: Sequence[Subject]) -> None:
    print_header("`-k 1`: year, dorm and major", "Default", "`--controls all`")
    for subject in subjects:
        one: list[Argument] = ["-k", 1, "--model", "degree-corrected"]
        ways = (one, [*one, "--controls", "all"])
        fits = [timed(subject, COLLEGE_TERMS[:3], *way).of_terms() for way in ways]
        print_row(subject.name, *map(listed, fits))
    print_header("`--holdout 0.1`", "`--flat`: k", "loss", "s", "With the terms: k", "loss", "s")
    for subject in subjects:
        cells = []
        for terms in ((), subject.terms):
            found = timed(subject, terms, "--holdout", 0.1)
            loss = found.fit["holdout"]["log_loss"]
            cells += [found.fit["blocks"], f"{loss:.4f}", f"{found.seconds:.2f}"]
        print_row(subject.name, *cells)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("colleges", nargs="*", type=Path, metavar="PREFIX")
    parser.add_argument("--nodes", type=count, nargs="*", default=[100_000, 1_000_000])
    options = parser.parse_args()
    print_machine()
    with scratch(options.work) as folder:
        recover(folder, options.nodes)
        cover(folder)
        if options.colleges:
            compare_colleges([college(folder, prefix) for prefix in options.colleges])


if __name__ == "__main__":
    main()
