"""Two-mode graphs as users meet them. tests/oracle/test_latent_blocks.py has the mathematics."""
import json

import numpy as np
import pytest

from tests.support import programs, two_mode
from tests.support.long_fits import await_checkpoints, result
from tests.support.planted import communities, nmi

RELEASED = programs.ROOT / "tests" / "data" / "two-mode-version-1"
PAIRS = [(1, "a"), (1, "b"), (2, "b"), (2, "c"), (3, "a")]
PREFIXED = [(f"left:{left}", f"right:{right}") for left, right in PAIRS]


def describe(sbm, store):
    return json.loads(sbm.run("info", "--json", store).stdout)


@pytest.mark.parametrize(
    "edges, options, bipartite",
    [
        (PAIRS, ["--bipartite"], True),
        (PAIRS, ["--bipartite", "--directed"], True),
        ([("x" * 300, 1), ("y", 1)], ["--bipartite"], True),
        (PREFIXED, [], True),
        (PAIRS, [], False),
        ([*PREFIXED, ("left:1", "left:2")], [], False),
        ([*PREFIXED, ("right:a", "right:c")], [], False),
        ([*PREFIXED, ("left:1", "middle")], [], False),
        ([*PREFIXED, ("right:a", "left:2")], ["--directed"], False),
        ([("left:1", "left:2")], [], False),
    ],
)
def test_the_store_records_its_sides(sbm, edges, options, bipartite):
    store = sbm.ingest(edges, "--no-header", *options)
    lefts = len({left for left, _ in edges}) if bipartite else 0
    assert json.loads((store / "manifest.json").read_text())["left_nodes"] == lefts
    found = describe(sbm, store)
    assert (found["bipartite"], found.get("left_nodes", 0)) == (bipartite, lefts)
    assert sbm.fit(store)["bipartite"] == bipartite


def test_a_directed_store_of_the_first_release_is_known_by_its_prefixes(sbm):
    found = describe(sbm, RELEASED)
    assert (found["version"], found["bipartite"], found["directed"]) == (1, True, True)
    assert sbm.run("info", "--edges", RELEASED).stdout.split() == list(sum(PREFIXED, ()))
    old, new = (sbm.fit(store, "-k", 4) for store in (RELEASED, sbm.ingest(PREFIXED)))
    assert old.read() == new.read() and old["connectivity"] == new["connectivity"]


@pytest.mark.parametrize("blocks, expected", [(1, 2), (2, 2), ("1:2", 2), (3, 3), (6, 6)])
def test_k_counts_both_sides(sbm, blocks, expected):
    fit = sbm.fit(sbm.ingest(PREFIXED), "-k", blocks)
    assert fit["blocks"] == expected == sum(side["blocks"] for side in fit["sides"].values())


def test_predict_takes_bare_ids_by_their_column(sbm):
    """User 1 and item 1 differ, and the answers show the ids as they were asked for."""
    edges = [(1, 1), (1, 2), (1, "a b"), (2, 1), ("007", 1)]
    store = sbm.ingest(edges, "--bipartite", "--no-header")
    fit = sbm.fit(store, "--model", "degree-corrected")

    def predict(pairs, *options, **expected):
        table = sbm.write_edges(pairs)
        return sbm.run("predict", "--no-header", *options, fit.path, table, **expected)

    bare = [("1", "1"), ("1", "2"), ("2", "1"), ("007", "a b"), ("2", "right:2"), ("left:2", "2")]
    full = [("left:" + a.split(":")[-1], "right:" + b.split(":")[-1]) for a, b in bare]
    rows, expected = (
        [line.split("\t") for line in predict(pairs).stdout.splitlines()[1:]]
        for pairs in (bare, full)
    )
    assert [tuple(row[:2]) for row in rows] == bare
    assert [row[2] for row in rows] == [row[2] for row in expected]
    assert all(float(row[2]) > 0 for row in rows) and len({row[2] for row in rows}) > 2
    assert "no node left:a b" in predict([("a b", 1)], status=1).stderr
    assert predict([(1, "007")], "--allow-unknown").stdout.endswith("1\t007\tNA\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    "shape, options, least_nmi",
    [
        ((communities(150, 0.1), 24_000, 12_000, 44), [], 0.99),
        ((two_mode.tastes(3, 3, 0.02), 510_000, 20_000, 5), ["--flat"], 0.9),
    ],
    ids=["several work sets", "batches"],
)
def test_a_large_fit_is_the_same_however_it_is_run(sbm, shape, options, least_nmi):
    graph = two_mode.draw(*shape)
    store = sbm.ingest(graph.edges, "--bipartite")
    plain = sbm.fit(store, "--threads", 2, *options)
    found = plain.labels()
    nodes = [int(name.split(":")[1]) for name in found]
    assert nmi(graph.truth[nodes], np.array(list(found.values()))) > least_nmi
    assert [side["blocks"] for side in plain["sides"].values()] == list(shape[0].shape)

    output = sbm.fresh_path()
    line = (*options, "--threads", 1, "--resume", "-o", output, store)
    with sbm.start("fit", "-q", "--checkpoint-every", 0, *line) as process:
        await_checkpoints(process, output, 12)
        process.terminate()
    outcome = sbm.run_capped(32, "fit", *line)
    assert "resuming" in outcome.stderr and result(programs.Fit(output, outcome)) == result(plain)


def test_a_fit_ends_where_no_blocks_may_merge(sbm):
    """One side is a single block, and the other's second block is its isolated nodes."""
    nodes = sbm.fresh_path(".txt")
    nodes.write_text("".join(f"{side}:{node}\n" for side in ("left", "right") for node in range(3)))
    with nodes.open("a") as more:
        more.writelines(f"left:{node}\n" for node in range(3, 60))
    edges = [(left, right) for left in range(10) for right in range(3)]
    store = sbm.ingest(edges, "--bipartite", "--nodes", nodes)
    fit = sbm.fit(store, "--flat", "--model", "degree-corrected", timeout=20)
    assert [row["members"] for row in fit["block_table"]] == [50, 10, 3]
