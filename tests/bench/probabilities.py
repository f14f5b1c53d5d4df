"""Whether a default fit's probabilities add up, and how well they predict hidden pairs.

    SBM_TEST_DATA=DIR python3 -m tests.bench.probabilities [--seed N] [STORE...]

Without stores, it takes the graphs of over 10,000 edges in DIR/graphs. "Drawn" is the mean of a few
runs of sbm-sim --keep-ids. "Predicted" sums sbm-predict over all the pairs of some nodes from each
group, which on a small graph are all the nodes. The groups are the tenths of the nodes by degree,
and the top 1%; the worst is shown. It ends with status 1 if a target is missed.
"""
import math
import os
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tests.bench import common
from tests.support.programs import Argument, Fit, command, execute

# The log loss of release 0.1, with --holdout 0.1 and the default seed.
FIRST_RELEASE = {
    "polblogs": 0.06404,
    "ego-facebook": 0.01921,
    "lastfm-asia": 0.005213,
    "musae-facebook": 0.002603,
    "Caltech36": 0.13194,
    "Amherst41": 0.09897,
}
EDGES_WITHIN, DEGREES_WITHIN, LOSS_RATIO = 0.02, 0.05, 0.93

Reals = NDArray[np.float64]
Nodes = NDArray[np.int64]


def numbers(program: str, *arguments: Argument, skip: int, columns: int) -> Reals:
    text = execute(command(program, "--quiet", *arguments)).raw.split(b"\n", skip)[-1]
    return np.fromstring(text, sep=" ").reshape(-1, columns)


def degrees_of(edges: Reals, ids: Nodes) -> Reals:
    return np.bincount(np.searchsorted(ids, edges.ravel()), minlength=len(ids)).astype(float)


def predicted_degrees(fit: Path, ids: Nodes, chosen: Nodes, directed: bool) -> Reals:
    pairs = fit.with_suffix(".pairs")
    with pairs.open("w") as file:
        others = list(map(str, ids))
        for node in ids[chosen]:
            file.write(f"{node} " + f"\n{node} ".join(others) + "\n")
            if directed:
                file.write(f" {node}\n".join(others) + f" {node}\n")
    answers = numbers("predict", fit, pairs, skip=1, columns=3)
    return np.asarray(answers[:, 2].reshape(len(chosen), -1).sum(axis=1))


def worst(errors: list[float]) -> float:
    return max(errors, key=abs)


def adds_up(store: Path, folder: Path, seed: int, most_pairs: int) -> bool:
    path = folder / "default.fit"
    fit = Fit(path, common.run("fit", "--force", "--seed", seed, "-o", path, store).outcome)
    edges = numbers("info", "--edges", store, skip=0, columns=2)
    ids = np.unique(edges).astype(np.int64)
    real = degrees_of(edges, ids)
    draws = min(max(1_000_000 // len(edges), 1), 20)
    drawn = np.zeros(len(ids))
    for draw in range(draws):
        options: list[Argument] = ["--from", path, "--keep-ids", "--seed", draw, "-o", "-"]
        drawn += degrees_of(numbers("sim", *options, skip=1, columns=2), ids) / draws

    random = np.random.default_rng(seed)
    order = np.lexsort((random.random(len(ids)), real))
    groups = [*np.array_split(order, 10), order[-math.ceil(len(ids) / 100) :]]
    each = max(most_pairs // (len(groups) * len(ids) * (1 + fit["directed"])), 1)
    samples = [random.permutation(group)[:each] for group in groups]
    chosen = np.unique(np.concatenate(samples))
    predicted = np.zeros(len(ids))
    predicted[chosen] = predicted_degrees(path, ids, chosen, fit["directed"])

    by_draws = [drawn[group].sum() / real[group].sum() - 1 for group in groups]
    by_sums = [predicted[sample].sum() / real[sample].sum() - 1 for sample in samples]
    shares = [real[group].sum() for group in groups[:10]]
    totals = [float(np.average(errors[:10], weights=shares)) for errors in (by_draws, by_sums)]
    degrees = [worst(by_draws), worst(by_sums)] if fit["model"] == "degree-corrected" else []
    cells = [f"{error:+.1%}" for error in totals + degrees]
    common.print_row(store.stem, f"{fit['blocks']:,}", *(cells + ["Bernoulli"] * 2)[:4])
    return abs(worst(totals)) <= EDGES_WITHIN and abs(worst([0, *degrees])) <= DEGREES_WITHIN


def predicts_better(stores: list[Path], folder: Path) -> bool:
    common.print_header("Graph", "Log loss", "Over release 0.1's")
    ratios = []
    for store in (store for store in stores if store.stem in FIRST_RELEASE):
        cost = common.run("fit", "--force", "--holdout", 0.1, "-o", folder / "held.fit", store)
        loss = Fit(folder / "held.fit", cost.outcome)["holdout"]["log_loss"]
        ratios.append(loss / FIRST_RELEASE[store.stem])
        common.print_row(store.stem, common.figure(loss), f"{ratios[-1]:.3f}")
    if not ratios:
        return True
    mean = math.exp(np.mean(np.log(ratios)))
    common.print_row(f"Geometric mean of {len(ratios)}", "", f"{mean:.3f}")
    return max(ratios) <= 1 and (mean <= LOSS_RATIO or len(ratios) < len(FIRST_RELEASE))


def ingest_public_graphs(folder: Path) -> list[Path]:
    stores = []
    for edges in sorted((Path(os.environ["SBM_TEST_DATA"]) / "graphs").glob("*.gz")):
        store = folder / (edges.name.split(".")[0] + ".sbm")
        common.run("ingest", *["--directed"] * (".directed." in edges.name), "-o", store, edges)
        stores.append(store)
    return [store for store in stores if common.describe(store)["edges"] > 10_000]


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("stores", nargs="*", type=Path, metavar="STORE", help="with numeric ids")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pairs", type=common.count, default=4_000_000, help="to predict")
    options = parser.parse_args()
    with common.scratch(options.work) as folder:
        stores = options.stores or ingest_public_graphs(folder)
        common.print_header(
            "Graph", "Blocks", "Edges drawn", "Predicted", "Worst degrees drawn", "Predicted"
        )
        met = [adds_up(store, folder, options.seed, options.pairs) for store in stores]
        met.append(predicts_better(stores, folder))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
