"""sbm-export, against edges and pairs counted from the graph and the fit's tables."""
import itertools
import json
import shutil
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.support import faults
from tests.support.planted import Graph, communities, draw
from tests.support.programs import ROOT, read_table
from tests.support.shapes import clique_ring

OLD = ROOT / "tests" / "data" / "fit-version-1"
FAMILIES = 1 + 30 * np.kron(np.eye(4), np.ones((4, 4))) + 200 * np.eye(16)
GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"


def faint(**options):
    return draw(communities(3, 0.4), 600, 9, **options)


def star():
    return Graph(np.array([(0, leaf) for leaf in range(1, 30)]), np.arange(30) > 0)


# Each has a graph, the fit's options, the version of model.bin, and whether there is a level 1.
CASES = {
    "one block": (faint, ["-k", 1], 3, False),
    "uncertain": (faint, ["-k", 3, "--model", "bernoulli"], 3, False),
    "nearly sure": (lambda: draw(communities(3, 0.8), 600, 16), ["-k", 3], 3, False),
    "too many blocks": (lambda: clique_ring(3, 5), ["-k", 9], 3, False),
    "no edge inside": (star, ["-k", 2, "--model", "bernoulli"], 3, False),
    "directed": (
        lambda: faint(hubs=True, directed=True), ["-k", 4, "--model", "degree-corrected"], 3, False
    ),
    "few large blocks": (lambda: draw(FAMILIES, 16_000, 20), [], 3, True),
    "small directed blocks": (
        lambda: draw(FAMILIES, 320, 24, hubs=True, directed=True), [], 2, True
    ),
    "held out": (faint, ["-k", 3, "--model", "bernoulli", "--holdout", 0.25], 3, False),
    "held out, nested": (
        lambda: draw(FAMILIES, 320, 30, hubs=True, directed=True), ["--holdout", 0.1], 2, True
    ),
    "many blocks": (lambda: clique_ring(1100, 9), ["--model", "degree-corrected"], 2, True),
}


def fit_graph(sbm, graph, *options):
    direction = "--directed" if graph.directed else "--undirected"
    return sbm.fit(sbm.ingest(graph.write(sbm.fresh_path(".txt")), direction), *options)


@pytest.fixture(scope="module", params=CASES)
def case(request, module_sbm):
    make, options, version, nested = CASES[request.param]
    graph = make()
    fit = fit_graph(module_sbm, graph, "--posterior", *options)
    assert (fit.read("model.bin")[12], len(fit["levels"]) > 1) == (version, nested)
    return graph, fit


def links(sbm, path, *options):
    header, *lines = sbm.run_capped(32, "export", "--links", *options, path).stdout.splitlines()
    assert header == "from\tto\tedges\trate"
    rows = [line.split("\t") for line in lines]
    table = {(int(a), int(b)): (json.loads(edges), float(rate)) for a, b, edges, rate in rows}
    assert len(table) == len(rows)
    return table


def ancestors(fit, level):
    return np.loadtxt(fit.path / "hierarchy.tsv", int, skiprows=1, ndmin=2)[:, level]


def members(graph, fit, level):
    return ancestors(fit, level)[graph.in_order(fit.labels())]


def naive_links(graph, model, blocks, shares):
    """`shares` has a list of (block, probability) for each node."""
    arcs = graph.edges if graph.directed else np.vstack([graph.edges, graph.edges[:, ::-1]])
    weights = np.array([np.bincount(ends, minlength=graph.nodes) for ends in arcs.T])
    edges, own, totals = Counter(), Counter(), np.zeros((blocks, 2))
    for source, target in arcs.tolist():
        for (a, p), (b, q) in itertools.product(shares[source], shares[target]):
            edges[a, b] += p * q
    for node, degrees in zip(shares, weights.T):
        weight = np.ones(2) if model == "bernoulli" else degrees
        for block, p in node:
            totals[block] += p * weight
        for (a, p), (b, q) in itertools.product(node, node):
            own[a, b] += p * q * weight[0] * weight[1]
    wanted = {(block, block): (0, 0) for block in range(blocks)}
    for (a, b), count in edges.items():
        if graph.directed or a <= b:
            pairs = totals[a, 0] * totals[b, 1] - own[a, b]
            wanted[a, b] = (count / 2 if a == b and not graph.directed else count, count / pairs)
    return wanted


def assert_close(found, wanted, tolerance):
    assert found.keys() == wanted.keys()
    assert np.allclose([found[pair] for pair in wanted], list(wanted.values()), tolerance, 0)


def test_every_level_has_the_counts_between_members(sbm, case):
    graph, fit = case
    for level, blocks in enumerate(fit["levels"]):
        found = links(sbm, fit.path, "--level", level)
        shares = [[(block, 1)] for block in members(graph, fit, level).tolist()]
        assert_close(found, naive_links(graph, fit["model"], blocks, shares), 1e-11)
        assert all(isinstance(edges, int) for edges, _ in found.values())
    refusal = sbm.run("export", "--links", "--level", level + 1, fit.path, status=1)
    assert f"no level {level + 1}" in refusal.stderr and not refusal.raw


def read_graphml(sbm, path, *options):
    """The direction, each node's attributes, and each edge's, in their declared types."""
    root = ElementTree.fromstring(sbm.run("export", "--graphml", *options, path).raw)
    keys = {key.get("id"): key.attrib for key in root.iter(GRAPHML + "key")}
    types = {"long": int, "double": float}

    def attributes(element):
        values = [(keys[data.get("key")], data.text) for data in element]
        assert all(GRAPHML + key["for"] == element.tag for key, _ in values)
        return {key["attr.name"]: types[key["attr.type"]](text) for key, text in values}

    nodes = [(int(node.get("id")), attributes(node)) for node in root.iter(GRAPHML + "node")]
    edges = {
        (int(edge.get("source")), int(edge.get("target"))): attributes(edge)
        for edge in root.iter(GRAPHML + "edge")
    }
    return root.find(GRAPHML + "graph").get("edgedefault"), nodes, edges


def check_graphml(sbm, path, level, directed, labels, blocks):
    direction, nodes, edges = read_graphml(sbm, path, "--level", level)
    sizes = Counter(labels)
    assert direction == ("directed" if directed else "undirected")
    assert nodes == [(block, {"size": sizes[block]}) for block in range(blocks)]
    assert edges == {
        pair: {"edges": count, "weight": count, "rate": rate}
        for pair, (count, rate) in links(sbm, path, "--level", level).items()
        if count
    }


def test_graphml_has_the_sizes_and_the_same_links(sbm, case):
    graph, fit = case
    for level, blocks in enumerate(fit["levels"]):
        check_graphml(sbm, fit.path, level, graph.directed, members(graph, fit, level), blocks)


@pytest.mark.parametrize(
    "case", [name for name in CASES if CASES[name][2] == 3 and name != "held out"], indirect=True
)
def test_without_counts_the_edges_are_those_expected(sbm, case):
    graph, fit = case
    copy = shutil.copytree(fit.path, sbm.folder / "copy")
    (copy / "links.bin").unlink()
    for level, blocks in enumerate(fit["levels"]):
        above, shares = ancestors(fit, level).tolist(), [[] for _ in range(graph.nodes)]
        for row in fit.table("posterior.tsv"):
            shares[int(row["node"])].append((above[int(row["block"])], float(row["probability"])))
        found = links(sbm, copy, "--level", level)
        assert sum(edges for edges, _ in found.values()) == pytest.approx(len(graph.edges))
        if fit["belief_passes"] == 0:  # otherwise the ends of an edge are not independent
            assert_close(found, naive_links(graph, fit["model"], blocks, shares), 1e-9)
        check_graphml(sbm, copy, level, graph.directed, members(graph, fit, level), blocks)


def test_a_fit_of_the_first_release_says_that_its_edges_are_expected(sbm):
    facts, found = json.loads((OLD / "fit.json").read_text()), links(sbm, OLD)
    assert sum(edges for edges, _ in found.values()) == pytest.approx(facts["edges"])
    rates = [[found[a, b][1] for b in range(3)] for a in range(3)]
    assert np.allclose(rates, facts["connectivity"], 1e-11, 0)
    labels = [int(row["block"]) for row in read_table(OLD / "memberships.tsv")]
    check_graphml(sbm, OLD, 0, True, labels, 3)
    assert "expected under its memberships" in sbm.run("export", "--links", OLD).stderr
    assert "only level 0" in sbm.run("export", "--links", "--level", 1, OLD, status=1).stderr


def test_counts_that_are_damaged_or_another_fits_are_refused(sbm):
    fit, other = (fit_graph(sbm, clique_ring(3, 5), "-k", k) for k in (3, 2))
    whole = fit.read("links.bin")
    for data, words in [
        (whole[:-1], "damaged"),
        (whole[:70] + bytes([whole[70] ^ 1]) + whole[71:], "damaged"),
        (other.read("links.bin"), "another fit"),
    ]:
        (fit.path / "links.bin").write_bytes(data)
        message = sbm.run("export", "--links", fit.path, status=1).stderr
        assert "links.bin" in message and words in message


@pytest.mark.parametrize("kind", ["write", "allocation"])
def test_a_fault_fails_or_changes_nothing(sbm, unsanitized, kind):
    for path in (OLD, fit_graph(sbm, clique_ring(3, 5), "-k", 3).path):
        line = ["export", "-q", "--graphml", path]
        wanted = sbm.run(*line).raw
        for outcome in faults.each_fault(kind, sbm.command(*line)):
            assert outcome.status == 1 or (outcome.status, outcome.raw) == (0, wanted)


@pytest.mark.parametrize("formats", [[], ["--links", "--graphml"]])
def test_exactly_one_format_is_needed(sbm, formats):
    assert "one of --links, --graphml" in sbm.run("export", *formats, OLD, status=2).stderr
