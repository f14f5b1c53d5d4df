"""Weights from the input to the store. Sums are checked against math.fsum, which rounds once."""
import json
import math
import random
from collections import defaultdict

import pytest

from tests.support import faults

PATH = {("1", "2"): 2.5, ("2", "3"): 4.0, ("3", "4"): 1.0, ("1", "3"): 7.0}
ROWS = [(a, b, w) for (a, b), w in PATH.items()]


def lines(pattern, rows=ROWS):
    return "".join(pattern.format(a=a, b=b, w=f"{w:g}") + "\n" for a, b, w in rows)


def xml_nodes():
    return "".join(f'<node id="{node}"/>' for node in "1234")


GRAPHML = (
    '<graphml><key id="d0" for="edge" attr.name="{name}"><default>1</default></key>\n'
    '<graph edgedefault="undirected">' + xml_nodes() + "\n"
    + lines('<edge source="{a}" target="{b}"><data key="d0"> {w} </data></edge>')
    .replace('<data key="d0"> 1 </data>', "") + "</graph></graphml>\n"
)
GEXF = (
    '<gexf><graph defaultedgetype="undirected">{attributes}<nodes>' + xml_nodes()
    + "</nodes><edges>\n{edges}</edges></graph></gexf>\n"
)
ATTVALUES = lines(
    '<edge source="{a}" target="{b}" weight="9"><attvalues><attvalue for="0" value="8"/>'
    '<attvalue for="1" value="{w}"/></attvalues></edge>'
)
DECLARED = (
    '<attributes class="node"><attribute id="0" title="{name}"/></attributes><attributes '
    'class="edge"><attribute id="0" title="year"/><attribute id="1" title="{name}"/></attributes>'
)
GML = "graph [\n" + "".join(f"node [ id {n} ]\n" for n in "1234") + "{edges}]\n"
MATRIX = "0,2.5,7,0\n2.5,0,4,0\n7,4,0,1\n0,0,1,0\n"
BANNER = "%%MatrixMarket matrix coordinate real "
DIALECTS = {
    "plain.txt": (lines("{a} {b} {w}"), "3"),
    "usual.txt": (lines("{a} {b} {w} 1262304000"), "weight"),
    "named.csv": ("from,to,count,Minutes\n" + lines("{a},{b},9,{w}"), "minutes"),
    "first.csv": ("plays,fan,idol\n" + lines("{w},{a},{b}"), "plays"),
    "middle.csv": ("fan,plays,idol\n" + lines("{a},{w},{b}"), "plays"),
    "padded.txt": ("1 2 2.500\n2 3 4.000\n3 4 1.000\n1 3 7.000\n", "3"),
    "commas.csv": ("source;target;weight\n" + lines("{a};{b};{w}").replace(".", ","), "weight"),
    "commas.tsv": (lines("{a}\t{b}\t{w}").replace(".", ","), "3"),
    "commas.txt": (lines("{a} {b} {w}").replace(".", ","), "3"),
    "quoted.csv": ("source,target,weight\n" + lines('{a},{b},"{w}"').replace(".", ","), "3"),
    "r.txt": ('"from" "to" "n"\n' + lines('"{a}{b}" {a} {b} {w}'), "n"),
    "both.txt": (lines("{a} {b} {w}\n{b} {a} {w}"), "3"),
    "networkx.txt": (lines("{a} {b} {{'calls': 9, 'weight': {w}}}"), "weight"),
    "keyed.txt": (lines("{a} {b} {{'all_calls': 0, 'calls': {w}}}"), "calls"),
    "konect.tsv": ("% sym posweighted\n" + lines("{a} {b} {w}"), "weight"),
    "symmetric.mtx": (BANNER + "symmetric\n4 4 4\n" + lines("{b} {a} {w}D+00"), "weight"),
    "general.mtx": (BANNER + "general\n4 4 8\n" + lines("{a} {b} {w}\n{b} {a} {w}"), "3"),
    "metis.graph": ("4 4 1\n2 2.5 3 7\n1 2.5 3 4\n1 7 2 4 4 1\n3 1\n", "weight"),
    "matrix.csv": (",1,2,3,4\n" + "".join(f"{i},{row}\n" for i, row in
                                          enumerate(MATRIX.split(), 1)), "weight"),
    "usual.graphml": (GRAPHML.format(name="weight"), "weight"),
    "named.graphml": (GRAPHML.format(name="calls"), "calls"),
    "own.gexf": (GEXF.format(attributes="", edges=lines(
        '<edge source="{a}" target="{b}" weight="{w}"/>').replace(' weight="1"', "")), "weight"),
    "attvalue.gexf": (GEXF.format(attributes=DECLARED.format(name="Weight"), edges=ATTVALUES),
                      "weight"),
    "named.gexf": (GEXF.format(attributes=DECLARED.format(name="calls"), edges=ATTVALUES), "calls"),
    "value.gml": (GML.format(edges=lines("edge [ source {a} target {b} value {w} ]")), "weight"),
    "named.gml": (GML.format(edges=lines("edge [ source {a} target {b} weight 9 n {w} ]")), "n"),
    "pajek.net": ("*Vertices 4\n*Edges\n" + lines("{a} {b} {w} c Red").replace(" 1 c", " c"),
                  "weight"),
}


def ingest(sbm, name, text, *options, status=0):
    (sbm.folder / name).write_text(text)
    return sbm.run("ingest", "--force", "-o", "s", *options, name, status=status).stderr


def stored(sbm, *options):
    text = sbm.run("info", "--edges", *options, "s").stdout
    rows = (line.split("\t") for line in text.split("\n"))
    return {(row[0], row[1]): float(row[2]) for row in rows if row != [""]}


def info(sbm):
    return json.loads(sbm.run("info", "--json", "s").stdout)


@pytest.mark.parametrize("name", DIALECTS)
def test_every_format_gives_the_same_weights(sbm, name):
    text, column = DIALECTS[name]
    ingest(sbm, name, text, "--weights", column)
    assert stored(sbm) == PATH
    assert (info(sbm)["weighted"], info(sbm)["directed"]) == (True, False)


@pytest.mark.parametrize("name", ["plain.txt", "commas.csv", "networkx.txt", "symmetric.mtx",
                                  "metis.graph", "matrix.csv", "usual.graphml", "own.gexf",
                                  "value.gml", "pajek.net"])
def test_without_the_option_only_the_manifest_differs(sbm, name):
    plain = faults.contents(sbm.ingest([(a, b) for a, b, _ in ROWS]))
    assert "left out" in ingest(sbm, name, DIALECTS[name][0])
    assert (info(sbm)["weighted"], info(sbm)["weights_left_out"]) == (False, True)
    files = faults.contents(sbm.folder / "s")
    assert [each for each in files if files[each] != plain[each]] == ["manifest.json"]


@pytest.mark.parametrize("text", ["1 2\n2 3\n", "1 2 1\n2 3 1\n",
                                  "from,to,year\n1,2,1999\n2,3,2001\n",
                                  "1 2 1262304000\n2 3 1262304007\n", "0,1,1\n1,0,1\n1,1,0\n"])
def test_ones_and_times_are_no_weights(sbm, text):
    ingest(sbm, "edges.txt", text, "--format", "matrix" if text[0] == "0" else "edges")
    assert not info(sbm)["weights_left_out"]


DRAWS = {
    "counts": lambda draw: draw.randint(1, 9),
    "large counts": lambda draw: draw.randint(1, 2 ** draw.randint(1, 31) - 1),
    "reals": lambda draw: draw.choice([-1, 1]) * draw.choice([0.1, 3, 1e-300, 1e17, draw.random()]),
}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("kind", DRAWS)
def test_sums_are_exact_in_any_order(sbm, kind, directed):
    """Node 0 is a hub of several records, and some ids are words."""
    draw = random.Random(kind)
    pairs = [(draw.randrange(40), draw.randrange(40)) for _ in range(4000)]
    pairs += [(0, node) for node in range(40, 17_000)]
    name = {node: f"n{node:05}" if node % 7 == 3 else str(node) for node in range(17_000)}
    rows = [(name[a], name[b], DRAWS[kind](draw)) for a, b in pairs]
    terms = defaultdict(list)
    for a, b, weight in rows:
        if a != b:
            terms[(a, b) if directed else frozenset((a, b))].append(weight)
    contents = []
    for memory in ("32M", "1G"):
        draw.shuffle(rows)
        text = "".join(f"{a} {b} {weight!r}\n" for a, b, weight in rows)
        options = "--weights", 3, "--memory", memory, *["--directed"] * directed
        ingest(sbm, "edges.txt", text, *options)
        contents.append(faults.contents(sbm.folder / "s"))
    assert contents[0] == contents[1]
    found = {pair if directed else frozenset(pair): w for pair, w in stored(sbm).items()}
    assert found == {pair: math.fsum(each) for pair, each in terms.items() if math.fsum(each)}


@pytest.mark.slow
@pytest.mark.parametrize("weight", [3, 0.1])
def test_one_edge_may_repeat_past_the_memory(sbm, weight):
    repeats = 2_500_000
    ingest(sbm, "edges.txt", "2 3 1\n1 3 1\n" + f"1 2 {weight}\n" * repeats, "--weights", 3,
           "--memory", "32M")
    assert stored(sbm) == {("1", "2"): weight * repeats, ("1", "3"): 1, ("2", "3"): 1}


def test_count_is_the_number_of_rows(sbm):
    said = ingest(sbm, "calls.csv", "from,to,count\na,b,5\nb,a,5\na,b,2\nb,c,9\nc,a,0\n",
                  "--weights", "count")
    assert stored(sbm) == {("a", "b"): 3, ("b", "c"): 1} and "not what is in column 3" in said
    ingest(sbm, "metis.graph", "3 2\n2\n1 3\n2\n", "--weights", "count")
    assert stored(sbm) == {("1", "2"): 1, ("2", "3"): 1}


def test_the_two_directions_add_up_unless_all_are_mirrored(sbm):
    mirrored = "a b 3\nb a 3\nb c 2\nc b 2\n"
    assert "count once" in ingest(sbm, "edges.txt", mirrored, "--weights", 3)
    assert stored(sbm) == {("a", "b"): 3, ("b", "c"): 2}
    ingest(sbm, "edges.txt", mirrored + "c b 1\n", "--weights", 3)
    assert stored(sbm) == {("a", "b"): 6, ("b", "c"): 5}
    ingest(sbm, "m.mtx", BANNER + "general\n2 2 2\n1 2 3\n2 1 4\n", "--weights", "weight")
    assert stored(sbm) == {("1", "2"): 3, ("2", "1"): 4}


def test_a_zero_is_no_edge(sbm):
    text = "1 2 0\n2 3 -2\n3 4 5\n3 2 2\n2 4 NA\n"
    ingest(sbm, "edges.txt", text, "--weights", 3, "--skip-missing")
    assert stored(sbm) == {("3", "4"): 5} and info(sbm)["nodes"] == 4


MANY = "".join(f"{node % 17} {node % 23 + 20} {node}\n" for node in range(1, 200))


@pytest.mark.parametrize("name, text, column, words", [
    ("e.txt", MANY + "1 2 NaN\n" + MANY, 3, ["e.txt:200:", "missing", "--skip-missing"]),
    ("e.txt", MANY + "1 2\n" + MANY, 3, ["e.txt:200:"]),
    ("e.csv", "from,to,weight\n1,2,3\n2,3,\n", "weight", ["e.csv:3:", "missing"]),
    ("e.txt", MANY + "1 2 -Inf\n" + MANY, 3, ["e.txt:200:", "infinite"]),
    ("e.txt", MANY + "1 2 1e999\n" + MANY, 3, ["e.txt:200:", "overflows"]),
    ("e.txt", MANY + "1 2 1e-999\n" + MANY, 3, ["e.txt:200:", "underflows"]),
    ("e.txt", MANY + "1 2 12kg\n" + MANY, 3, ["e.txt:200:", "'12kg'", "units"]),
    ("e.txt", MANY + "1 2 1,250\n" + MANY, 3, ["e.txt:200:", "thousands"]),
    ("e.txt", "1 2 17\n2 3 13.883\n3 4 2.400\n1 4 3\n", 3, ["e.txt:2:", "'13.883'", "thousands"]),
    ("e.csv", "from;to;n\na;b;2,5\nb;c;1.234\n", "n", ["e.csv:3:", "thousands"]),
    ("e.tsv", "fan\tidol\tplays\nann\tbob\tn/a\nbob\tcy\t?\n", "plays", ["e.tsv:2:", "missing"]),
    ("e.csv", "from,to,weight\na,b,3\nb,c,2,5\n", "weight", ["e.csv:3:"]),
    ("e.txt", "ann bob 1e308\nbob cy 1\nann bob 1e308\n", 3, ["overflow", "'ann'", "'bob'"]),
    ("e.txt", "a b 1\nb a -1\n", 3, ["no edges", "zero"]),
    ("e.csv", "from,to,calls\na,b,3\n", "cals", ["'cals'", "3 (calls)"]),
    ("e.txt", "1 2\n2 3\n", 3, ["no column", "--weights count"]),
    ("e.txt", "1 2 3\n2 3 4\n", 2, ["--columns"]),
    ("e.adjlist", "1 2 3\n2 3\n", 3, ["no weights"]),
    ("e.graph", "2 1 1\n2 3\n1 4\n", "weight", ["same weight", "--directed"]),
    ("e.mtx", BANNER + "skew-symmetric\n2 2 1\n2 1 3\n", "weight", ["skew-symmetric"]),
    ("e.gml", GML.format(edges="edge [ source 1 target 2 ]\n"), "weight", ["e.gml:6:", "missing"]),
    ("e.gexf", GEXF.format(attributes="", edges='<edge source="1" target="2"/>'), "weight",
     ["no edge has"]),
    ("e.net", "*Vertices 2\n*Edges\n1 2 NaN\n", "weight", ["e.net:3:", "missing"]),
], ids=lambda value: str(value)[-12:])
def test_a_bad_weight_gets_its_line_and_the_remedy(sbm, name, text, column, words):
    message = ingest(sbm, name, text, "--weights", column, status=1)
    assert [word for word in words if word not in message] == []
    assert not (sbm.folder / "s").exists()
