"""The case-control study: the error and the time of a fit with covariates, against its controls.

A PREFIX names a Facebook100 college, as for tests.bench.covariates. Every fit of a graph starts
from the same blocks, on one thread, and is compared with the one that visits every pair. Needs
numpy and matplotlib.
"""
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.bench.common import figure, make_parser, pass_seconds, print_header, print_machine
from tests.bench.common import print_row, recovery, scratch
from tests.bench.covariates import NODES, Subject, college, listed, planted, timed
from tests.bench.plot import Panel, save_plot
from tests.support.programs import ROOT, Argument

CONTROLS = (16, 64, 256, 1024)
SEEDS = 4


@dataclass(frozen=True)
class Result:
    controls: str
    error: float  # of the effects, in the exact fit's standard errors: the root mean square
    stated: float  # the same, of the sampling errors that the fits give
    nmi: float  # with the exact fit
    milliseconds: float  # per pass


def study(subject: Subject) -> dict[str, Result]:
    start, reference = subject.store.with_suffix(".start"), subject.store.with_suffix(".exact")
    start.write_bytes(timed(subject, subject.terms).fit.read())
    common: list[Argument] = ["--init", start, "--model", "degree-corrected"]
    exact = timed(subject, subject.terms, *common, "--controls", "all")
    reference.write_bytes(exact.fit.read())
    errors = exact.of_terms("standard_error")
    print(f"\n{subject.name}: {exact.fit['nodes']:,} nodes, {exact.fit['edges']:,} edges,", end=" ")
    print(f"{exact.fit['blocks']} blocks; effects {listed(exact.of_terms())} ± {listed(errors)}")

    def sampled(*options: Argument) -> Result:
        rows = []
        for seed in range(SEEDS):
            found = timed(subject, subject.terms, *common, *options, "--seed", seed)
            gaps = found.of_terms() - exact.of_terms(), found.of_terms("sampling_error")
            squares = [np.mean((gap / errors) ** 2) for gap in gaps]
            rows.append([*squares, recovery(found.fit, reference), pass_seconds(found.fit)])
        error, stated, nmi, seconds = np.mean(rows, axis=0)
        controls = str(found.fit["trace"][-1]["controls"])
        return Result(controls, error**0.5, stated**0.5, nmi, 1000 * seconds)

    results = {str(size): sampled("--controls", size) for size in CONTROLS}
    exactly = Result("all", 0, 0, 1, 1000 * pass_seconds(exact.fit))
    return results | {"default": sampled(), "all": exactly}


def print_table(name: str, results: dict[str, Result]) -> None:
    print_header(f"{name}: controls", "Error", "Stated", "NMI", "ms per pass")
    for key, at in results.items():
        label = f"{at.controls} (default)" if key == "default" else key
        quality = f"{at.error:.2f}", f"{at.stated:.2f}", f"{at.nmi:.3f}"
        print_row(label, *quality, figure(at.milliseconds))


def make_panels(name: str, results: dict[str, Result]) -> tuple[Panel, Panel]:
    sized = {size: results[str(size)] for size in CONTROLS}
    errors = {
        "Measured": {size: at.error for size, at in sized.items()},
        "Stated by the fit": {size: at.stated for size, at in sized.items()},
    }
    times = {"Measured": {size: at.milliseconds for size, at in sized.items()}}
    exact = {"Every pair": results["all"].milliseconds}
    return (
        Panel(f"{name}: error of the effects", "controls per node", errors, log_y=False),
        Panel(f"{name}: ms per pass", "controls per node", times, exact),
    )


def without_covariates(subject: Subject) -> None:
    print_header("Without covariates: controls", "ms per pass")
    for size in (256, "all"):
        start = subject.store.with_suffix(".start")
        fit = timed(subject, [], "--init", start, "--cases", "all", "--controls", str(size)).fit
        print_row(size, figure(1000 * pass_seconds(fit)))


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
