"""The files and the summary of sbm-fit, and its care for what is already on the disk."""
import csv
import itertools
import json
import os
import subprocess

import numpy as np
import pytest

from tests.support import faults
from tests.support.planted import communities, draw, flow
from tests.support.programs import BUILD, Fit

FILES = ["fit.json", "hierarchy.tsv", "links.bin", "memberships.tsv", "model.bin", "report.html"]
CLIQUES = [(3, 4), *itertools.combinations(range(4), 2), *itertools.combinations(range(4, 8), 2)]
TWO_BERNOULLI = ["-k", 2, "--model", "bernoulli"]


def store_of(sbm, graph):
    direction = "--directed" if graph.directed else "--undirected"
    return sbm.ingest(graph.write(sbm.fresh_path(".txt")), direction)


def unmet(fit):
    checks = {name: check for name, check in fit["diagnostics"].items() if name != "scope"}
    return {name for name, check in checks.items() if check["holds"] is False}


def test_the_tables_agree_and_hold_exact_probabilities(sbm):
    graph = draw(communities(3, 0.4), 5000, 9)
    fit = sbm.fit(store_of(sbm, graph), "-k", 3, "--posterior")
    assert sorted(os.listdir(fit.path)) == sorted([*FILES, "posterior.tsv"])
    assert fit.read().startswith(b"node\tblock\tprobability\n")
    groups = itertools.groupby(fit.table("posterior.tsv"), lambda row: row["node"])
    posterior = [list(rows) for _, rows in groups]
    assert [rows[0] for rows in posterior] == fit.table()
    assert [row["node"] for row in fit.table()] == [str(node) for node in range(graph.nodes)]

    weights = [[float(row["probability"]) * 2**14 for row in rows] for rows in posterior]
    assert all(weight > 0 and weight.is_integer() for row in weights for weight in row)
    assert {sum(row) for row in weights} == {2**14}
    likeliest = np.array([row[0] for row in weights]) / 2**14
    assert likeliest.min() < 0.6
    assert fit["certainty"]["mean"] == pytest.approx(likeliest.mean())
    bins = np.ceil(likeliest * 20).astype(int) - 1
    assert fit["certainty"]["histogram"] == np.bincount(bins, minlength=20).tolist()


@pytest.mark.parametrize("options", [["--hard"], [], ["--holdout", 0.3]])
@pytest.mark.parametrize("directed", [False, True])
def test_the_block_table_follows_from_the_edges(sbm, directed, options):
    rates = flow(5, 0.1) + np.arange(5) / 20
    graph = draw(rates if directed else rates + rates.T, 400, 30, directed=directed)
    fit = sbm.fit(store_of(sbm, graph), "-k", 5, *options)
    labels = graph.in_order(fit.labels())
    links = np.zeros((5, 5))
    np.add.at(links, tuple(labels[graph.edges].T), 1)
    links = links if directed else links + links.T
    sides = {"": links, "in_": links.T} if directed else {"": links}
    for block, row in enumerate(fit["block_table"]):
        members = np.sum(labels == block)
        ends = links[block].sum() + links[:, block].sum()
        assert row["members"] == members
        assert row["inside"] == pytest.approx(2 * links[block, block] / ends, rel=1e-5)
        for side, counts in sides.items():
            shares = counts[block] / counts[block].sum()
            best = sorted(set(range(5)) - {block}, key=lambda other: (-shares[other], other))[:3]
            assert row[f"mean_{side}degree"] == pytest.approx(counts[block].sum() / members, 1e-5)
            assert row[f"{side}partners"] == [[b, pytest.approx(shares[b], 1e-5)] for b in best]


def test_ids_come_back_byte_for_byte(sbm):
    ids = ["007", "7", "a\tb", 'say "hi"', "two\nlines", "caf\udce9", "#tag", "=1+1", '"' * 4000]
    source = sbm.fresh_path(".csv")
    with source.open("w", newline="", errors="surrogateescape") as file:
        rows = [("source", "target"), *zip(ids, ids[1:])]
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
    fit = sbm.fit(sbm.ingest(source), "--posterior")
    assert sorted(fit.labels()) == sorted(ids)
    assert {row["node"] for row in fit.table("posterior.tsv")} == set(ids)


def test_equal_cliques_miss_the_conditions_that_symmetry_breaks(sbm):
    fit = sbm.fit(sbm.ingest(CLIQUES), *TWO_BERNOULLI, "--hard")
    found = fit["diagnostics"]
    assert unmet(fit) == {"distinct_degrees", "no_symmetry"}
    assert found["no_symmetry"]["blocks"] == found["distinct_degrees"]["blocks"] == [[0, 1]]
    assert found["distinct_degrees"]["expected_degrees"] == [4.25, 4.25]
    assert (found["a2"]["zeta"], found["a3"]["gamma"]) == (1 / 16, 1 / 2)
    between = pytest.approx((1 / 16 * 15 / 16 / 16) ** 0.5, rel=1e-4)
    assert fit["standard_errors"] == {
        "proportions": [pytest.approx((1 / 4 / 8) ** 0.5, rel=1e-4)] * 2,
        "connectivity": [[0, between], [between, 0]],
    }
    for text in [found["no_symmetry"]["statement"], "sufficient, not necessary"]:
        assert text in fit.outcome.stderr


def test_unlike_blocks_meet_every_condition(sbm):
    fit = sbm.fit(sbm.ingest(CLIQUES + [(8, node) for node in range(3)]), *TWO_BERNOULLI)
    assert unmet(fit) == set()
    assert "Not met" not in fit.outcome.stderr and "sufficient" not in fit.outcome.stderr
    assert "2 blocks to 9 nodes and 16 undirected edges" in fit.outcome.stderr


def test_too_many_blocks_for_a_complete_graph(sbm):
    store = sbm.ingest(itertools.combinations(range(6), 2))
    fit = sbm.fit(store, "-k", 4, "--model", "bernoulli", "--hard")
    assert {"a1", "few_blocks"} <= unmet(fit)
    assert fit["diagnostics"]["a1"]["blocks"] == [[0, 1, 2, 3]]


def test_blocks_that_are_no_nodes_likeliest_are_named(sbm):
    fit = sbm.fit(sbm.ingest(CLIQUES), "-k", 7, "--model", "degree-corrected")
    unused = sorted(set(range(7)) - set(fit.labels().values()))
    assert unused and fit["unused_blocks"] == unused
    assert "no_empty_block" in unmet(fit) and "no node's likeliest" in fit.outcome.stderr
    assert fit["block_table"][6]["mean_degree"] is None


@pytest.mark.parametrize(
    "options, a2, why",
    [
        (["--model", "bernoulli"], False, "sparse"),
        (["--model", "bernoulli", "--cases", 1, "--controls", 9], False, "sampled"),
        (["--model", "degree-corrected"], None, "degree-corrected"),
    ],
)
def test_a_fit_says_why_the_theorems_miss_it(sbm, options, a2, why):
    fit = sbm.fit(sbm.ingest((node, node + 1) for node in range(4000)), "-k", 1, *options)
    assert fit["diagnostics"]["a2"]["holds"] is a2
    assert fit["diagnostics"]["scope"].endswith(f"this fit is {why}.")
    assert "Not met: A" not in fit.outcome.stderr and "theorem" not in fit.outcome.stderr


def test_the_top_of_a_chosen_range_is_no_failure(sbm):
    fit = sbm.fit(store_of(sbm, draw(communities(6, 0.1), 600, 20, hubs=True)), "-k", "2:3")
    assert fit["at_block_limit"] and "below_block_limit" not in unmet(fit)
    assert "upper limit that -k gave" in fit.outcome.stderr and "Not met" not in fit.outcome.stderr


def test_only_run_varies(sbm):
    store = store_of(sbm, draw(communities(4, 0.3), 2000, 12))
    one = sbm.fit(store, "--threads", 1, "--holdout", 0.1)
    other = sbm.fit(store, "--threads", 3, "--holdout", 0.1, "--memory", "32M")
    assert list(one.json)[-1] == "run"
    assert one.read("fit.json").split(b'"run"')[0] == other.read("fit.json").split(b'"run"')[0]
    assert one.read("report.html") == other.read("report.html")
    assert len(one["run"]["trace_seconds"]) == len(one["trace"])
    assert f"AUC {one['holdout']['auc']:.4f}" in one.outcome.stderr


@pytest.mark.parametrize("name", ["it's a $(store)", "-dash", "caf\udce9\n<!--<script>"])
def test_the_command_repeats_the_fit(sbm, name):
    store_of(sbm, draw(communities(3, 0.3), 300, 12)).rename(sbm.folder / name)
    options = "-k 2:5 --model bernoulli --cases 6 --holdout 0.05 --effort 2 --posterior --seed 9"
    sbm.run("fit", *options.split(), "-o", "first", "--", name)
    first = Fit(sbm.folder / "first", None)
    environment = {**os.environ, "PATH": f"{BUILD / 'tools'}:{os.environ['PATH']}"}
    subprocess.run(["bash", "-c", first["run"]["command"]], cwd=sbm.folder, env=environment)
    again = Fit(sbm.folder / "refit", None)
    assert {**again.json, "run": None} == {**first.json, "run": None}
    assert again.read("posterior.tsv") == first.read("posterior.tsv")


def test_quiet_is_silent_and_a_dry_run_only_forecasts(sbm):
    store = sbm.ingest(CLIQUES)
    fit = sbm.fit(store, "--quiet")
    assert fit.outcome.stdout == fit.outcome.stderr == ""
    before = faults.contents(sbm.folder)
    for output in [[], ["-o", "new"], ["-o", fit.path]]:
        forecast = sbm.run("fit", "--dry-run", "--quiet", *output, store).stdout
        assert all(word in forecast for word in ["memory", "disk", "pass"])
    assert faults.contents(sbm.folder) == before and not (sbm.folder / "new").exists()


def test_a_dry_run_shows_when_the_blocks_need_more_than_the_cap(sbm):
    """The fit has three matrices of doubles, whatever else it needs."""
    store = sbm.ingest((node, node + 1) for node in range(2000))
    line = ("fit", "--dry-run", "--memory", "32M", store)
    refusal = sbm.run(*line, "-k", 2000, status=1).stderr
    assert int(refusal.split("use --memory ")[1].split("M")[0]) << 20 > 3 * 8 * 2000**2
    assert "may stop for more memory" in sbm.run(*line, "-k", "2:2000").stdout
    assert "may stop" not in sbm.run(*line, "-k", "2:384").stdout


def test_force_leaves_no_file_of_the_earlier_fit(sbm):
    store = sbm.ingest(CLIQUES)
    earlier = sbm.fit(store, "-k", 1, "--posterior")
    assert "--force" in sbm.run("fit", "-o", earlier.path, store, status=1).stderr
    sbm.run("fit", "--force", "-k", 2, "-o", f"{earlier.path}/", store)
    assert sorted(os.listdir(earlier.path)) == FILES
    assert json.loads(earlier.read("fit.json"))["blocks"] == 2


def test_a_small_disk_is_noticed_before_the_fit(sbm, unsanitized):
    store = sbm.ingest((node, node + 1) for node in range(50_000))
    before = sorted(os.listdir(sbm.folder))
    outcome = sbm.run("fit", "-o", "out", store, status=1, env=faults.environment("space", 10**6))
    assert "Expecting" in outcome.stderr and "not enough disk space" in outcome.stderr
    assert sorted(os.listdir(sbm.folder)) == before


@pytest.mark.parametrize("option", ["--resume", "--force"])
def test_a_checkpoint_is_kept_until_the_fit_is_done(sbm, unsanitized, option):
    store, checkpoint = sbm.ingest(CLIQUES), sbm.folder / "out.checkpoint"
    line = sbm.command("fit", "--checkpoint-every", 0, "-o", sbm.folder / "out", store)
    next(outcome for outcome in faults.each_fault("kill", line) if checkpoint.exists())
    saved = checkpoint.read_bytes()
    refusal = sbm.run("fit", "-o", "out/", store, status=1).stderr
    assert "--resume" in refusal and "--force" in refusal and checkpoint.read_bytes() == saved
    sbm.run("fit", option, "-o", "out", store)
    assert not checkpoint.exists()


@pytest.mark.parametrize("options", [[], ["--resume"], ["--force"]])
def test_another_programs_checkpoint_is_never_touched(sbm, options):
    (sbm.folder / "out.checkpoint").write_text("epoch 17")
    outcome = sbm.run("fit", *options, "-o", "out", sbm.ingest(CLIQUES), status=1)
    assert "out.checkpoint" in outcome.stderr
    assert (sbm.folder / "out.checkpoint").read_text() == "epoch 17"
