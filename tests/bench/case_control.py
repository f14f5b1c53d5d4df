"""The case-control study: the error and the time of a fit with covariates, against its controls.

A PREFIX names a Facebook100 college, as for tests.bench.covariates. Every fit has one block or
starts from the same ones, on one thread, and is compared with one that visits every pair. Needs
numpy and matplotlib.
"""
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.bench.common import figure, make_parser, print_header, print_machine
from tests.bench.common import print_row, recovery, scratch
from tests.bench.covariates import NODES, Subject, college, listed, planted, timed
from tests.bench.plot import Panel, save_plot
from tests.support.programs import ROOT, Argument

CONTROLS = (16, 64, 256, 1024)
ONE_BLOCK_SEEDS, SEEDS = 12, 3


@dataclass(frozen=True)
class Result:
    controls: str
    error: float  # of the effects, in the exact fit's standard errors: the root mean square
    stated: float  # the same, of the sampling errors that the fits give
    nmi: float  # with the exact fit
    seconds: float  # of CPU time


@dataclass(frozen=True)
class Study:
    """Both by the number of controls, "default" or "all"."""

    one_block: dict[str, Result]
    blocks: dict[str, Result]


def against_exact(subject: Subject, seeds: int, *common: Argument) -> dict[str, Result]:
    common = (*common, "--model", "degree-corrected")
    exact = timed(subject, subject.terms, *common, "--controls", "all", "--seed", seeds)
    reference = subject.store.with_suffix(".exact")
    reference.write_bytes(exact.fit.read())
    errors = exact.of_terms("standard_error")
    print(f"\n{subject.name}: {exact.fit['nodes']:,} nodes, {exact.fit['edges']:,} edges,", end=" ")
    print(f"k = {exact.fit['blocks']}; effects {listed(exact.of_terms())} ± {listed(errors)}")

    def sampled(seeds: int, *options: Argument) -> Result:
        rows = []
        for seed in range(seeds):
            found = timed(subject, subject.terms, *common, *options, "--seed", seed)
            gaps = found.of_terms() - exact.of_terms(), found.of_terms("sampling_error")
            squares = [np.mean((gap / errors) ** 2) for gap in gaps]
            rows.append([*squares, recovery(found.fit, reference), found.seconds])
        error, stated, nmi, seconds = np.mean(rows, axis=0)
        controls = str(found.fit["trace"][-1]["controls"])
        return Result(controls, error**0.5, stated**0.5, nmi, seconds)

    sizes = [size for size in CONTROLS if size < exact.fit["nodes"]]
    results = {str(size): sampled(seeds, "--controls", size) for size in sizes}
    return results | {"default": sampled(seeds), "all": sampled(1, "--controls", "all")}


def study(subject: Subject) -> Study:
    start = subject.store.with_suffix(".start")
    start.write_bytes(timed(subject, subject.terms).fit.read())
    one_block = against_exact(subject, ONE_BLOCK_SEEDS, "-k", 1)
    return Study(one_block, against_exact(subject, SEEDS, "--init", start))


def print_table(name: str, found: Study) -> None:
    print_header(name, "One block: error", "Stated", "With blocks: error", "NMI", "Seconds")
    for key, at in found.blocks.items():
        alone = found.one_block[key]
        label = f"Default: {alone.controls} or {at.controls}" if key == "default" else key
        errors = (f"{error:.2f}" for error in (alone.error, alone.stated, at.error))
        print_row(label, *errors, f"{at.nmi:.3f}", figure(at.seconds))


def make_panels(name: str, found: Study) -> tuple[Panel, Panel]:
    sizes = [size for size in CONTROLS if str(size) in found.blocks]
    errors = {
        "One block": {size: found.one_block[str(size)].error for size in sizes},
        "One block, as stated": {size: found.one_block[str(size)].stated for size in sizes},
        "With blocks": {size: found.blocks[str(size)].error for size in sizes},
    }
    times = {"Sampled": {size: found.blocks[str(size)].seconds for size in sizes}}
    exact = {"Every pair": found.blocks["all"].seconds}
    return (
        Panel(f"{name}: error of the effects", "controls per node", errors, log_y=False),
        Panel(f"{name}: seconds", "controls per node", times, exact),
    )


def without_covariates(subject: Subject) -> None:
    assert subject.truth
    print_header("Cases", "Controls", "NMI", "Seconds")
    for cases, controls in ((4, 256), (16, 256), ("all", 64), ("all", 256), ("all", "all")):
        sizes: list[Argument] = ["--cases", str(cases), "--controls", str(controls)]
        found = timed(subject, [], "--init", subject.truth, *sizes)
        nmi = recovery(found.fit, subject.truth)
        print_row(cases, controls, f"{nmi:.3f}", figure(found.seconds))


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("colleges", nargs="*", type=Path, metavar="PREFIX")
    parser.add_argument("--plot", type=Path, default=ROOT / "docs" / "study-case-control.svg")
    options = parser.parse_args()
    print_machine()
    panels = []
    with scratch(options.work) as folder:
        subjects = [planted(folder, NODES), *(college(folder, path) for path in options.colleges)]
        for subject in subjects:
            results = study(subject)
            print_table(subject.name, results)
            panels.append(make_panels(subject.name, results))
        without_covariates(subjects[0])
    save_plot(options.plot, list(zip(*panels)))


if __name__ == "__main__":
    main()
