"""What report.html says. test_report_use.py has how it answers the reader."""
import itertools
import re

import numpy as np
import pytest

from tests.support.planted import communities, draw, flow
from tests.support.programs import write_edges
from tests.support.shapes import clique_ring

pytestmark = pytest.mark.slow


def test_two_cliques(sbm, open_report):
    cliques = [*itertools.combinations("abcde", 2), *itertools.combinations("wxyz", 2), ("c", "y")]
    fit = sbm.fit(sbm.ingest(cliques), "-k", 2, "--model", "bernoulli", "--hard", "--enumerate")
    page = open_report(fit)
    assert list(page.table("#blocks")[0].values()) == [
        "0", "5", "4.2", "95%", "1 (4.8%)", "c (5)a (4)b (4)"
    ]
    assert [row["Node"] for row in page.table("#members")] == list("cabdeywxz")
    # Chance gives 21 × 21 / (4 × 17) edges inside the first, and 21 × 13 / (2 × 17) between them.
    assert page.tip_at(0.1, 0.1) == [
        "Inside block 0 (5 nodes)", "10 edges: 100% of the pairs, and 1.5× chance",
        "The model's edge probability: 1 ± 0",
    ]
    assert page.tip_at(0.9, 0.1) == [
        "Block 0 (5 nodes) and block 1 (4 nodes)", "1 edge: 5% of the pairs, and 0.12× chance",
        "The model's edge probability: 0.05 ± 0.049",
    ]
    assert list(page.table("#links")[0].values())[-4:] == ["1", "5%", "0.12×", "−7"]
    for words in ["94% of the edges stay inside", "512 labellings", fit["run"]["command"]]:
        assert words in page.text("body")
    assert not re.search("nats|ICL|bound|Bernoulli|degree-corrected", page.text("header"))


def test_the_saving_compares_like_with_like(sbm, open_report):
    """Dense blocks give the degree-corrected scores a large credit, which must cancel."""
    store = sbm.ingest(draw(communities(6, 0.1), 1200, 40, hubs=True).edges)
    fit = sbm.fit(store, "--hard")
    single = sbm.fit(store, "-k", 1, "--model", "degree-corrected")
    assert fit["model"] == "degree-corrected"
    text = open_report(fit).text("body")
    saved = float(re.search("saves ([0-9,.]+) nats", text)[1].replace(",", ""))
    assert saved == pytest.approx(single["description_length"] - fit["description_length"], 0.02)
    assert "are credited" in text


def test_counts_are_true_after_a_holdout_and_with_uncertain_blocks(sbm, open_report):
    graph = draw(flow(6, 0.02), 1500, 8, hubs=True, directed=True)
    fit = sbm.fit(sbm.ingest(graph.edges, "--directed"), "--flat", "--holdout", 0.1)
    page = open_report(fit)
    labels = {int(node): block for node, block in fit.labels().items()}
    pairs, counts = np.unique(np.vectorize(labels.get)(graph.edges), axis=0, return_counts=True)
    assert fit["certainty"]["mean"] < 0.99
    assert {
        (int(row["From block"]), int(row["To block"])): int(row["Edges"])
        for row in page.spreadsheet("#links")
    } == {(a, b): count for (a, b), count in zip(pairs.tolist(), counts) if a != b}
    assert page.numbers("#links", "Edges") == sorted(counts[pairs[:, 0] != pairs[:, 1]])[:-16:-1]
    degrees = np.bincount(graph.edges.ravel())
    assert {
        int(row["Node"]): (int(row["Degree"]), int(row["Block"]))
        for row in page.spreadsheet("#members")
    } == {node: (degrees[node], block) for node, block in labels.items()}
    assert len(page.each("svg")) == 3 and " to block " in page.tip_at(0.99, 0.01)[0]
    for words in ["the search chose", "The blocks are roles", "include the hidden edges",
                  "takes the other nodes' blocks as given"]:
        assert words in page.text("header")
    assert f"{fit['holdout']['auc']:.3f}" in page.text("#scores")


def test_one_block(sbm, open_report):
    page = open_report(sbm.fit(sbm.ingest(draw(communities(1, 1), 500, 8).edges)))
    assert "found no division into blocks" in page.text("header")


def test_blocks_without_members_or_pairs(sbm, open_report):
    fit = sbm.fit(sbm.ingest([(0, 1), (0, 2), (0, 3), (4, 4)]), "-k", 5, "--model", "bernoulli")
    page = open_report(fit)
    assert fit["diagnostics"]["few_blocks"]["statement"] in page.text("body")
    assert page.tip_at(0.95, 0.95)[1] == "No pair of nodes"


def test_ids_and_paths_stay_text(sbm, open_report):
    ids = ["</script><img>", "<!--<script>", "a&amp;b", "'\\u003c", "\u202eabc", "caf\udce9"]
    ids += ["=1+1", "x" * 500, "@A1", '+a",=b', "-2+c", "`d`"]
    source = sbm.fresh_path(".tsv")
    pairs = [*itertools.combinations(ids[:6], 2), *itertools.combinations(ids[6:], 2)]
    text = "source\ttarget\n" + "".join(f"{a}\t{b}\n" for a, b in pairs)
    source.write_bytes(text.encode(errors="surrogateescape"))
    store = sbm.ingest(source).rename(sbm.folder / "<img onerror=alert(1)>")
    page = open_report(sbm.fit(store, "-k", 2))
    shown = [*ids[:4], r"\xe2\x80\xaeabc", r"caf\xe9", "=1+1", "x" * 60 + "...", *ids[8:]]
    assert sorted(row["Node"] for row in page.table("#members")) == sorted(shown)
    assert sorted(row["Node"] for row in page.spreadsheet("#members")) == sorted(
        "'" + name if name[0] in "=+-@" else name for name in shown
    )
    assert f"2 blocks in {store.name}" in page.text("h1")
    assert page.each("img") == [] and len(page.each("script")) == 3


def test_too_many_linked_pairs_leave_out_the_weakest_and_say_so(sbm, open_report):
    graph = draw(communities(900, 0.65), 27_000, 110, directed=True)
    start = write_edges(sbm.fresh_path(".tsv"), enumerate(graph.truth))
    store = sbm.ingest(graph.edges, "--directed")
    fit = sbm.fit(store, "--init", start, "--hard", "--model", "bernoulli")
    labels = graph.in_order(fit.labels())
    counts = np.zeros((fit["blocks"],) * 2, int)
    np.add.at(counts, tuple(labels[graph.edges].T), 1)
    np.fill_diagonal(counts, 0)
    assert len(fit.read("report.html")) < 2 << 20
    page = open_report(fit)
    least = int(re.search(r"fewer than (\d+) edges. sbm-export", page.text("#left-out"))[1])
    assert least > 1 and f"of {np.sum(counts >= least):,} linked pairs" in page.text("#links")
    assert page.numbers("#links", "Edges")[0] == counts.max()
    page.each("#map", "node.focus()")
    for column in range(1, 8):
        page.browser.press("Right")
        count = counts[0, column]
        assert page.tip()[1].startswith(f"{count} edges" if count >= least else "Left out")


def test_every_level_can_be_shown_and_every_block_found(sbm, open_report):
    graph = clique_ring(1100, 9)
    fit = sbm.fit(sbm.ingest(graph.edges))
    assert fit["blocks"] > 1024 and len(fit.read("report.html")) < 1 << 20
    page = open_report(fit)
    readable = [blocks for blocks in fit["levels"] if blocks <= 60] or fit["levels"][-1:]
    assert page.text("#trail").startswith(f"All {readable[0]} blocks")
    assert f"in {len(fit['levels'])} levels" in page.text("header")
    assert "does not apply above 1,024 blocks" in page.text("#checks")
    ancestors = np.loadtxt(fit.path / "hierarchy.tsv", int, skiprows=1)
    for level in range(len(fit["levels"])):
        page.click("#level-choice button", f"Level {level}")
        members = np.bincount(ancestors[graph.in_order(fit.labels()), level]).tolist()
        assert [int(row["Nodes"]) for row in page.spreadsheet("#blocks")] == members
        assert page.numbers("#blocks", "Nodes") == members[:100]
    last = fit["blocks"] - 1
    page.go_to(0, last)
    assert page.text("#card h3") == f"Block {last} of level 0"
    assert {row["Node"] for row in page.table("#members")} == {
        node for node, block in fit.labels().items() if block == last
    }
    page.go_to(0, last + 1)
    assert page.text("#go-note") == f"The blocks of level 0 go from 0 to {last}."
    page.go_to("node", 77)
    assert page.text("#card h3") == f"Block {fit.labels()['77']} of level 0"


def test_a_two_mode_map_has_one_side_as_rows_and_the_other_as_columns(sbm, open_report):
    pairs = [
        (user, item) for user in range(60) for item in range(90)
        if (user // 30, item // 30) in [(0, 0), (0, 1), (1, 1), (1, 2)]
    ]
    fit = sbm.fit(sbm.ingest(pairs, "--bipartite"), "--flat")
    page = open_report(fit)
    assert "left side has 60 nodes in 2 blocks, and the right 90 nodes in 3" in page.text("header")
    sides = [row["side"] for row in fit["block_table"]]
    assert [row["Side"] for row in page.table("#blocks")] == sides
    cells = [page.tip_at(x, y) for y in (0.25, 0.75) for x in (0.17, 0.5, 0.83)]
    assert {tuple(sides[int(n)] for n in re.findall(r"lock (\d+)", tip[0])) for tip in cells} == {
        ("left", "right")
    }
    # Chance gives a full cell 1,800 × 900 / 3,600 edges, or twice that for the shared items.
    assert sorted(tip[1] for tip in cells) == sorted(2 * [
        "No edges", "900 edges: 100% of the pairs, and 1× chance",
        "900 edges: 100% of the pairs, and 2× chance",
    ])


def test_pairs_of_blocks_have_their_mean_weights(sbm, open_report):
    """Every pair is linked, so only the weights, some of them negative, tell the blocks apart."""
    means = np.array([[9, -3, 2], [-3, 5, -8], [2, -8, 0]])
    random = np.random.default_rng(1)
    edges = [
        (a, b, round(means[a % 3, b % 3] + random.normal(), 2))
        for a, b in itertools.combinations(range(60), 2)
    ]
    source = sbm.fresh_path(".txt")
    source.write_text("".join(f"{a} {b} {weight}\n" for a, b, weight in edges))
    fit = sbm.fit(sbm.ingest(source, "--weights", 3), "--flat")
    labels = fit.labels()
    page = open_report(fit)
    rows = page.spreadsheet("#links")
    assert len(rows) == 3 and page.text("#legend-title") == "Mean weight of an edge"
    for row in rows:
        pair = {int(row["Block"]), int(row["With block"])}
        weights = [w for a, b, w in edges if {labels[str(a)], labels[str(b)]} == pair]
        assert float(row["Mean weight"]) == pytest.approx(np.mean(weights), 0.005)
    inside = page.table("#blocks")[0]["Mean weight inside"]
    assert page.tip_at(0.1, 0.1)[2] == f"Mean weight {inside}"


def test_nodes_and_blocks_have_their_stability(sbm, open_report):
    """Twelve blocks for six communities, so that each run cuts them in its own way."""
    store = sbm.ingest(draw(communities(6, 0.3), 300, 10).edges)
    fit = sbm.fit(store, "-k", 12, "--hard", "--runs", 3)
    page = open_report(fit)
    nodes = fit.table()
    assert len({row["stability"] for row in nodes}) > 1
    assert {row["Node"]: float(row["Stability"]) for row in page.spreadsheet("#members")} == {
        row["node"]: float(row["stability"]) for row in nodes
    }
    for block in page.spreadsheet("#blocks"):
        shares = [float(row["stability"]) for row in nodes if row["block"] == block["Block"]]
        assert block["Stability"] == "" if not shares else (
            float(block["Stability"]) == pytest.approx(np.mean(shares))
        )
    assert "the best of 3 runs" in page.text("header")
