"""GraphML, GEXF, GML, Pajek and matrices: random graphs, cuts, and the stated limits."""
import random
import re
import subprocess

import pytest

from tests.support.dialects import COMPRESSORS, edge_set, read, refusal, save
from tests.support.graph_files import WRITERS, Drawing

DOCUMENTS = ["graphml", "gexf", "gml", "pajek"]
PIECES = [*"ab1.,;&<>[]*'\"", "é", "李", "😀", "x y"]


def draw(rng, nodes, links):
    labels = [f"n{''.join(rng.choices(PIECES, k=3))}_{node}" for node in range(nodes)]
    pairs = {frozenset(pair): pair for pair in (rng.sample(range(nodes), 2) for _ in range(links))}
    weights = ["1", *rng.choices([None, "2", "0.5", "-1e-3", "0", "0.0"], k=len(pairs))]
    weighted = [(*pair, weight) for pair, weight in zip(pairs.values(), weights)]
    return Drawing(labels, weighted, rng.random() < 0.5)


def expected(graph, names):
    pairs = [(names[s], names[t]) for s, t, weight in graph.links if float(weight or 1)]
    return edge_set(pairs, graph.directed), len(names), graph.directed


def facts(graph):
    return graph.edges, graph.nodes, graph.directed


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("form", WRITERS)
def test_random_graphs(sbm, form, seed):
    rng = random.Random(seed)
    graph = draw(rng, *[(3, 2), (9, 12), (40, 30), (1100, 9000)][seed % 4])
    text = WRITERS[form](graph, rng).replace("\n", rng.choice(["\n", "\r\n", "\r"]))
    data = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    data = rng.choice([bytes, COMPRESSORS["gzip"]])(data)
    assert facts(read(sbm, "-", stdin=data)) == expected(graph, graph.labels)
    if form in DOCUMENTS:
        ids = range(1, len(graph.labels) + 1)
        assert facts(read(sbm, save(sbm, data), "--literal-ids")) == expected(graph, ids)


@pytest.mark.parametrize("form", ["graphml", "gexf", "gml", "matrix"])
def test_a_cut_is_never_a_smaller_graph(sbm, form):
    rng = random.Random(form)
    text = WRITERS[form](draw(rng, 9, 20), rng)
    for length in rng.sample(range(len(text) // 2, len(text) - 9), 12):
        assert re.search("truncated|not closed", refusal(sbm, save(sbm, text[:length])))


@pytest.mark.slow
@pytest.mark.parametrize("form", ["graphml", "pajek"])
def test_more_labels_than_the_cap_holds_after_another_input(sbm, form):
    rng = random.Random(1)
    labels = [f"{node:0150}x" for node in range(150_000)]
    links = [(node, rng.randrange(node), None) for node in range(1, len(labels))]
    text = WRITERS[form](Drawing(labels, links, False), rng)
    paths = [save(sbm, "from,to\nal,bo\n"), save(sbm, text)]
    sbm.run_capped(32, "ingest", "-o", "out.sbm", *paths)
    printed = sbm.run("info", "--edges", "out.sbm").stdout.splitlines()
    pairs = [("al", "bo"), *((labels[source], labels[target]) for source, target, _ in links)]
    assert edge_set(map(str.split, printed), False) == edge_set(pairs, False)


@pytest.mark.parametrize(
    "nodes, reason",
    [
        ('node [ id 1 label "a" ] node [ id 2 label "a" ]', "a label is repeated"),
        ('node [ id 1 label "a" ] node [ id 2 ]', "a node has no label"),
        ('node [ id 1 label "a" ]', "an edge has a node that is not declared"),
        ('node [ id 1 label "a" ] node [ id 2 label "b" ] node [ id 2 label "c" ]', "twice"),
    ],
)
def test_labels_that_would_change_the_graph_are_not_used(sbm, nodes, reason):
    graph = read(sbm, save(sbm, f"graph [ {nodes} edge [ source 1 target 2 ] ]"))
    assert facts(graph) == ({("1", "2")}, 2, False)
    assert reason in graph.summary and "cut" not in graph.summary


def nested(form, depth):
    """One edge, and `depth` levels in all."""
    if form == "gml":
        return f"graph [ edge [ source 1 target 2 ] {'x [ ' * (depth - 1)}{']' * depth}"
    inner = "<x>" * (depth - 2) + "</x>" * (depth - 2)
    return f'<{form}><graph><edge source="1" target="2"/>{inner}</graph></{form}>'


@pytest.mark.parametrize("form", ["graphml", "gexf", "gml"])
def test_the_nesting_limit(sbm, form):
    assert read(sbm, save(sbm, nested(form, 256))).edges == {("1", "2")}
    assert "limit of 256" in refusal(sbm, save(sbm, nested(form, 257)))


def test_the_longest_tag(sbm):
    text = f'<gexf><graph><edge source="1" target="2" label="{"x" * 500_000}"/></graph></gexf>'
    assert read(sbm, save(sbm, text)).edges == {("1", "2")}


@pytest.mark.parametrize(
    "start, rest",
    [
        ('<gexf a="', "yes"),
        ("<graphml><!--", "yes"),
        ("<graphml>", "yes '<a>'"),
        ("<graphml>", "seq -f '<a%.0f/>' inf"),
        ('graph [ a "', "yes"),
        ("graph [ ", "yes 'a ['"),
        ('*Vertices 2\n1 "', "yes"),
    ],
)
def test_endless_input_is_refused_within_the_cap(sbm, start, rest):
    endless = ["sh", "-c", f'printf %s "$0"; {rest}', start]
    with subprocess.Popen(endless, stdout=subprocess.PIPE) as writer:
        outcome = sbm.run_capped(32, "ingest", "-o", "out.sbm", "-", stdin=writer.stdout, status=1)
    assert "limit" in outcome.stderr


def test_no_other_file_is_read(sbm):
    other = save(sbm, '<!ENTITY a "3">')
    body = '<graphml><graph><edge source="1" target="2"/></graph></graphml>'
    assert read(sbm, save(sbm, f'<!DOCTYPE graphml SYSTEM "{other}">{body}')).edges == {("1", "2")}
    subset = f'<!DOCTYPE graphml [<!ENTITY b SYSTEM "{other}">]>'
    assert "DOCTYPE" in refusal(sbm, save(sbm, subset + body))
