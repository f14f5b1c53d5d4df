"""sbm-fit --runs, against the same runs made one at a time."""
import json

import numpy as np
import pytest

from tests.cli.test_nested_outputs import ancestors
from tests.cli.test_ranks import needs_mpi, shared_fit
from tests.support import planted
from tests.support.long_fits import checkpoint_of, result, stop_at_checkpoints
from tests.support.programs import Fit

RUNS = ("--runs", 4)


@pytest.fixture(scope="module")
def graph():
    """Points in a square, linked to those near them: any tiling will do for their blocks."""
    points = np.random.default_rng(1).random((1600, 2))
    near = np.linalg.norm(points[:, None] - points, axis=2) < 0.055
    return planted.Graph(np.argwhere(np.triu(near, 1)), np.zeros(1600, int))


@pytest.fixture(scope="module")
def store(module_sbm, graph):
    return module_sbm.ingest(graph.write(module_sbm.fresh_path(".txt")))


@pytest.fixture(scope="module")
def kept(module_sbm, store):
    return module_sbm.fit(store, *RUNS)


def matched(first, second):
    """Bounds on whether each node's two blocks are matched, however ties are broken.

    An overlap that is larger than all the others of its two blocks is matched, and rules them out.
    """
    table = np.zeros((first.max() + 1, second.max() + 1))
    np.add.at(table, (first, second), 1)
    rivals = np.maximum(np.sort(table, 1)[:, -2, None], np.sort(table, 0)[-2])
    sure = table > rivals
    possible = sure | ~(sure.any(axis=1, keepdims=True) | sure.any(axis=0))
    return sure[first, second], possible[first, second]


@pytest.mark.parametrize("options", [[], ["--flat"]])
def test_the_best_is_kept_and_the_others_are_compared_with_it(sbm, graph, store, options):
    fit = sbm.fit(store, *RUNS, *options)
    runs = fit["runs"]
    alone = [sbm.fit(store, "--seed", run["seed"], *options) for run in runs["fits"]]
    lengths = [run["description_length"] for run in alone]
    assert [run["description_length"] for run in runs["fits"]] == lengths
    assert runs["fits"][0]["seed"] == fit["seed"] and len(set(lengths)) > 1 and runs["count"] == 4
    best = alone.pop(runs["best"])
    assert fit["description_length"] == best["description_length"] == min(lengths)
    assert fit.labels() == best.labels() and fit.read("model.bin") == best.read("model.bin")
    assert list(fit.table()[0]) == ["node", "block", "probability", "stability"]
    assert "runs" not in best.json and len(best.table()[0]) == 3
    assert len(runs["agreement"]) == len(fit["levels"])

    own = graph.in_order(fit.labels())
    least, most = np.mean([matched(own, graph.in_order(run.labels())) for run in alone], axis=0)
    found = graph.in_order({row["node"]: float(row["stability"]) for row in fit.table()})
    assert np.mean(least == most) > 0.8 and np.mean(most < 1) > 0.05
    assert np.all(least - 1e-3 < found) and np.all(found < most + 1e-3)
    assert runs["agreement"][0]["same_block"] == pytest.approx(found.mean(), abs=1e-4)
    assert runs["histogram"] == np.bincount(np.rint(3 * found).astype(int)).tolist()
    sure = graph.in_order({row["node"]: float(row["probability"]) >= 0.99 for row in fit.table()})
    assert runs["sure_nodes"] == pytest.approx(found[sure].mean(), abs=1e-4)

    def table(run, level):
        return sbm.write_edges(enumerate(ancestors(run)[graph.in_order(run.labels()), level]))

    for level, blocks in enumerate(fit["levels"]):
        scores = []
        for run in alone:
            nearest = level and np.argmin(abs(np.log(np.array(run["levels"]) / blocks)))
            text = sbm.run("compare", "--json", table(fit, level), table(run, nearest)).raw
            scores.append(json.loads(text)["ami"])
        assert runs["agreement"][level]["ami"] == pytest.approx(np.mean(scores), abs=1e-5)


def test_clear_blocks_are_stable_and_their_table_can_be_read(sbm):
    graph = planted.draw(planted.communities(3, 0.05), 300, 20)
    store = sbm.ingest(graph.edges)
    fit = sbm.fit(store, "--runs", 2, "--holdout", 0.1, "--posterior")
    assert {row["stability"] for row in fit.table()} == {"1"}
    assert list(fit.table("posterior.tsv")[0]) == ["node", "block", "probability"]
    assert fit["holdout"] == sbm.fit(store, "--holdout", 0.1)["holdout"]
    assert "--runs 2" in fit["run"]["command"] and "Kept run" in fit.outcome.stderr
    for path in (fit.path, fit.path / "memberships.tsv"):
        assert sbm.fit(store, "--init", path).labels() == fit.labels()
    assert result(sbm.fit(store, "--runs", 1)) == result(sbm.fit(store))


def test_an_interruption_in_a_later_run_changes_nothing(sbm, store, kept):
    output = sbm.fresh_path()
    third = output.with_name(checkpoint_of(output).name + ".3")
    stop_at_checkpoints(output, 2, *RUNS, store, checkpoint=third)
    assert "--resume" in sbm.run("fit", *RUNS, "-o", output, store, status=1).stderr
    outcome = sbm.run_capped(32, "fit", *RUNS, "--resume", "--threads", 1, "-o", output, store)
    assert outcome.stderr.count("resuming") >= 3 and result(Fit(output, outcome)) == result(kept)
    assert list(sbm.folder.iterdir()) == [output]


def test_a_users_file_in_a_checkpoints_place_is_left_alone(sbm, store):
    (sbm.folder / "fit.checkpoint.2").write_text("mine")
    message = sbm.run("fit", *RUNS, "--force", "-o", "fit", store, status=1).stderr
    assert "fit.checkpoint.2" in message and (sbm.folder / "fit.checkpoint.2").read_text() == "mine"


@needs_mpi
def test_ranks_give_the_same_bytes(sbm, store, kept):
    assert result(shared_fit(sbm, 2, sbm.fresh_path(), *RUNS, store)) == result(kept)


def test_the_report_shows_the_agreement(kept, open_report):
    page = open_report(kept)
    shown = page.numbers("#agreement", "AMI")
    scores = [row["ami"] for row in kept["runs"]["agreement"]]
    assert shown[::-1] == pytest.approx(scores, abs=0.006)
    assert "best of 4 runs" in page.text("#answer")
