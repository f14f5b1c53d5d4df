"""sbm-predict, against probabilities worked out pair by pair."""
import csv
import io
import itertools
import shutil

import numpy as np
import pytest

from tests.oracle.naive import BERNOULLI, DEGREE_CORRECTED
from tests.oracle.test_mathematics import oracle_for
from tests.support import planted
from tests.support.law import Law, exported

TRIANGLES = [("a", "b"), ("b", "c"), ("a", "c"), ("x", 7), (7, "007"), ("x", "007")]
VERSION_1 = """
73626d2d6669740a1c00000001000000010000000100000006000000020000000100000003000000976858ab9b9d
8c5d10000000000000000000d83f00000000000000007c2dd7b4b675366010000000000000000000b03f00000000
0000d83f5ddf73cdeccfa8cb63000000070000000100000002000000000000400800000001000000010000000000
00400900000001000000010000000000004001000080610100000001000000010000400100008062010000000100
0000010000400100008063020000000100000001000040d548d8bd337895d6
"""
VERSION_4_HEADER = "73626d2d6669740a 04000000 04000000 681f903a1a61f788"


def predict(sbm, fit, pairs, *options):
    text = sbm.run("predict", *options, fit.path, sbm.write_edges(pairs)).stdout
    header, *rows = csv.reader(io.StringIO(text, newline=""), delimiter="\t")
    assert header == ["source", "target", "probability"]
    return rows


@pytest.fixture(scope="module")
def triangles(module_sbm):
    store = module_sbm.ingest(TRIANGLES)
    fit = module_sbm.fit(store, "-k", 2, "--model", BERNOULLI)
    shutil.rmtree(store)
    return fit


@pytest.mark.parametrize("degree", [5, 14, 40])
def test_every_pair_of_a_soft_fit(sbm, ingest, model, directed, degree):
    """The law is at its maximum: the expected degrees and links are the observed ones."""
    rates = planted.flow(3, 0.4 + degree / 100)
    graph = planted.draw(rates, 90, degree, hubs=True, directed=directed)
    start = sbm.write_edges(enumerate(graph.truth))
    fit = sbm.fit(ingest(graph), "--init", start, "--model", model, "--posterior")
    law, oracle = Law(fit, graph.nodes), oracle_for(graph, fit)
    assert np.sum(law.tau.max(axis=1) < 0.9) > 3
    terms = law.terms()

    pairs = list(itertools.product(range(graph.nodes), repeat=2))
    rows = predict(sbm, fit, pairs)
    assert [(int(source), int(target)) for source, target, _ in rows] == pairs
    found = np.array([float(row[2]) for row in rows]).reshape(graph.nodes, -1)
    assert found == pytest.approx(terms.sum(axis=(2, 3)), rel=1e-7)
    # Under belief propagation the two ends of an edge are not independent.
    links = law.tau.T @ oracle.adjacency @ law.tau
    if fit["belief_passes"] == 0:
        assert terms.sum(axis=(0, 1)) == pytest.approx(links, 1e-7 if model == BERNOULLI else 2e-3)
    assert found.sum() == pytest.approx(links.sum(), 1e-7 if model == BERNOULLI else 1e-3)
    if model != BERNOULLI:
        assert found.sum(axis=1) == pytest.approx(oracle.out_degree, rel=2e-3)
        assert found.sum(axis=0) == pytest.approx(oracle.in_degree, rel=2e-3)


def test_one_block_has_the_probabilities_of_a_plain_iteration(sbm, ingest, directed):
    graph = planted.draw(np.ones((1, 1)), 120, 24, hubs=True, directed=directed)
    fit = sbm.fit(ingest(graph), "-k", 1, "--model", DEGREE_CORRECTED)
    oracle = oracle_for(graph, fit)
    odds = oracle.exposure / oracle.out_degree.sum()
    for _ in range(3000):
        chances = odds / (1 + odds)
        out = oracle.out_degree / np.maximum(chances.sum(axis=1), 1e-9)
        into = oracle.in_degree / np.maximum(chances.sum(axis=0), 1e-9)
        odds *= np.sqrt(np.outer(out, into))
    rows = predict(sbm, fit, itertools.product(range(graph.nodes), repeat=2))
    assert chances.max() > 0.6
    assert [float(row[2]) for row in rows] == pytest.approx(chances.ravel(), rel=2e-3)


@pytest.mark.parametrize("options", [["-k", 1], ["-k", 2], []])
@pytest.mark.parametrize(
    "edges",
    [list(itertools.combinations(range(12), 2)), [(0, leaf) for leaf in range(1, 12)], [(0, 1)]],
    ids=["clique", "star", "pair"],
)
def test_a_maximum_at_infinity_is_approached(sbm, edges, options):
    fit = sbm.fit(sbm.ingest(edges), "--model", DEGREE_CORRECTED, *options)
    pairs = list(itertools.combinations(range(fit["nodes"]), 2))
    found = [float(row[2]) for row in predict(sbm, fit, pairs)]
    assert found == pytest.approx([float(pair in edges) for pair in pairs], abs=0.02)


def test_only_a_law_of_odds_has_parameters(sbm, triangles):
    outcome = sbm.run("export", "--thetas", triangles.path, status=1)
    assert not outcome.raw and "`connectivity`" in outcome.stderr
    assert "--level" in sbm.run("export", "--omegas", "--level", 1, triangles.path, status=2).stderr


def test_a_fit_outlives_its_store_and_ids_are_text(sbm, triangles):
    rows = predict(sbm, triangles, [("a", "c"), ("007", 7), (7, "a"), ("b", "b")])
    assert rows == [["a", "c", "1"], ["007", "7", "1"], ["7", "a", "0"], ["b", "b", "0"]]
    assert sbm.run("predict", triangles.path, stdin="a b\n").stdout.endswith("\na\tb\t1\n")
    assert sbm.run("predict", triangles.path).stdout == "source\ttarget\tprobability\n"


def test_odd_ids_come_back_as_they_went(sbm):
    names = ["a\ttab", 'a "b"', "two\nlines", "caf\udce9", "#tag", "NA", "9" * 30, "x" * 30000]
    path = sbm.fresh_path(".csv")
    pairs = [list(pair) for pair in itertools.combinations(names, 2)]
    with path.open("w", newline="", encoding="utf-8", errors="surrogateescape") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([["source", "target"], *pairs])
    fit = sbm.fit(sbm.ingest(path), "-k", 1, "--model", BERNOULLI)
    text = sbm.run("predict", fit.path, path).stdout
    rows = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t"))
    assert rows[1:] == [[*pair, "1"] for pair in pairs]
    assert sbm.run("predict", fit.path, stdin=text).stdout == text
    assert sbm.fit(sbm.ingest(path), "--init", fit.path)["blocks"] == 1


def test_unknown_ids_are_named(sbm, triangles):
    pairs = [("a", "b"), ("a", "nobody"), ("07", "x")]
    outcome = sbm.run("predict", triangles.path, sbm.write_edges(pairs), status=1)
    assert not outcome.raw
    assert ":2: " in outcome.stderr and "nobody, nor 07 (line 3)" in outcome.stderr
    rows = predict(sbm, triangles, pairs, "--allow-unknown")
    assert [row[2] for row in rows] == ["1", "NA", "NA"]


@pytest.mark.slow
def test_any_damage_is_refused(sbm, triangles):
    whole = triangles.read("model.bin")
    (sbm.folder / "copy").mkdir()
    places = enumerate(whole)
    flipped = (whole[:at] + bytes([byte ^ 1 << at % 8]) + whole[at + 1 :] for at, byte in places)
    for damaged in [*flipped, *(whole[:at] for at in range(0, len(whole), 5))]:
        (sbm.folder / "copy" / "model.bin").write_bytes(damaged)
        assert "copy/model.bin" in sbm.run("predict", "copy", stdin="a b\n", status=1).stderr


def test_format_version_1_stays_readable_and_a_later_one_is_refused(sbm):
    """Two directed triangles, a b c and 7 8 9, with c → 7: ω is 3/8 within and 1/16 across."""
    (sbm.folder / "model.bin").write_bytes(bytes.fromhex(VERSION_1))
    rows = sbm.run("predict", ".", stdin="a b\nc 7\n7 c\n").stdout.split()
    assert list(map(float, rows[5::3])) == pytest.approx(-np.expm1([-3 / 8, -2 * 2 / 16, 0]))
    (sbm.folder / "model.bin").write_bytes(bytes.fromhex(VERSION_4_HEADER))
    assert "format version 4" in sbm.run("predict", ".", status=1).stderr


def test_a_path_that_is_no_fit(sbm):
    assert "no fit" in sbm.run("predict", sbm.ingest(TRIANGLES), status=1).stderr
    assert "nowhere" in sbm.run("predict", "nowhere", status=1).stderr


@pytest.mark.slow
def test_many_batches_give_the_same_answers(sbm):
    nodes = 300_000
    sbm.run("sim", "--nodes", nodes, "--blocks", 2, "--degree", 4, "--hubs", "-o", "edges")
    edges = sbm.folder / "edges"
    fit = sbm.fit(sbm.ingest(edges), "-k", 1, "--model", "degree-corrected")
    text = sbm.run_capped(32, "predict", fit.path, edges).stdout
    assert text == sbm.run("predict", fit.path, edges).stdout
    source, target, found = np.loadtxt(io.StringIO(text), skiprows=1).T
    ids, theta = exported(fit, "--thetas").T
    odds = theta[np.searchsorted(ids, source)] * theta[np.searchsorted(ids, target)]
    odds *= exported(fit, "--omegas")[0, 3]
    assert np.allclose(found, odds / (1 + odds), rtol=1e-7, atol=0)


@pytest.mark.threads
def test_pairs_are_read_while_earlier_ones_are_answered(sbm, triangles):
    """The ids of the second triangle first come in a late batch, and an unknown one in the last."""
    answers = {"a\tb": "1", "b\tb": "0", "x\t007": "1", "7\ta": "0", "c\tnobody": "NA"}
    pairs = ["a\tb", "b\tb"] * 150_000 + ["x\t007", "7\ta", "a\tb"] * 100_000 + ["c\tnobody"]
    path = sbm.fresh_path(".tsv")
    path.write_text("source\ttarget\n" + "\n".join(pairs))
    line = ["predict", "--memory", "32M", "--threads", 2, triangles.path, path]
    rows = sbm.run(*line, "--allow-unknown").stdout.splitlines()
    assert rows[1:] == [f"{pair}\t{answers[pair]}" for pair in pairs]
    assert f":{len(pairs) + 1}: unknown id" in sbm.run(*line, status=1).stderr
