"""Any graph, written in any dialect, comes back from sbm-info --edges unchanged.

SBM_ROUND_TRIPS sets the number of seeds, for a longer search.
"""
import os
import random

import pytest

from tests.support.dialects import COMPRESSORS, as_bytes, edge_set, read, save

SEEDS = range(int(os.environ.get("SBM_ROUND_TRIPS", 40)))
AWKWARD = ["NA", "NULL", "\\N", "2.0", "1e+05", "1.00005E+14", "#go", "%20", " a", "a ", "007", "7"]
PIECES = [*"ab1.-#%,;|:\\'\" \t\n\r{[<", "\r\n", "é", "李", "😀", "\ufeff", "\x1b", "\xa0"]


def draw_ids(rng, kind, count):
    draw = {
        "small": lambda: rng.randrange(10 ** rng.randint(1, 10)),
        "wide": lambda: rng.choice([-1, 1]) * rng.randrange(2 ** rng.randint(1, 70)),
        "words": lambda: rng.choice(["x", "Zoë_", "q/"]) + str(rng.randrange(10**6)),
        "any": lambda: (
            rng.choice(AWKWARD)
            if rng.random() < 0.3
            else "".join(rng.choices(PIECES, k=rng.randint(1, 24)))
        ),
    }[kind]
    return list(dict.fromkeys(str(draw()) for _ in range(count))) + ["1", "2"]


def draw_edges(rng, ids):
    """Some graphs span many reads, so that a read ends at every kind of place."""
    count = rng.choice([1, 2, 5, 40, 40, 600, 600, 30000])
    return [("1", "2")] + [(rng.choice(ids), rng.choice(ids)) for _ in range(count)]


def quote(text):
    return '"' + text.replace('"', '""') + '"'


def write_table(rng, edges, kind):
    separator = rng.choice(["\t", ",", ";", "|", " "])
    joint = separator + (rng.choice(["", "", " "]) if separator != "\t" else "")
    spell = str
    if kind == "any" or rng.random() < 0.2:
        spell = (lambda text: text if text.isdigit() else quote(text)) if kind == "any" else quote
    elif kind == "small" and rng.random() < 0.3:
        spell = rng.choice([lambda text: text + ".0", lambda text: f"{int(text):.18e}"])
    columns = ["source", "target", *rng.sample(["weight", "time", "note"], rng.randint(0, 3))]
    lines = []
    if rng.random() < 0.5:
        rng.shuffle(columns)
        title = ["Export", ""] if rng.random() < 0.2 else []
        lines = title + [joint.join(map(rng.choice([str, str.upper, quote]), columns))]
    notes = ["ok", quote(f"one{separator}two"), quote("1\n2"), "x" * 70]
    for source, target in edges:
        cells = {"source": spell(source), "target": spell(target), "time": "0"}
        cells["weight"] = rng.choice(["1", "0.25", "-3e-2"])
        cells["note"] = rng.choice(notes)
        lines.append(joint.join(cells[column] for column in columns))
        if rng.random() < 0.01:
            lines.append(rng.choice(["", "  ", '# a "remark', "% another"]))
    return lines


def pack(rng, parts):
    """Parts that are joined with cat, each compressed or all plain."""
    end = rng.choice(["\n", "\r\n", "\r"])
    texts = [rng.choice(["", "\ufeff"]) + end.join(lines) + end for lines in parts]
    if rng.random() < 0.5:
        texts[-1] = texts[-1].removesuffix(end)
    if rng.random() < 0.15:
        encoding = rng.choice(["utf-16-le", "utf-16-be"])
        data = [("\ufeff" + text.removeprefix("\ufeff")).encode(encoding) for text in texts]
    else:
        data = [as_bytes(text) for text in texts]
    if rng.random() < 0.4:
        data = [rng.choice(list(COMPRESSORS.values()))(part) for part in data]
    return b"".join(data)


def check(sbm, rng, data, edges, nodes, *options):
    environment = {"SBM_PORTABLE": "1"} if rng.random() < 0.3 else {}
    path = save(sbm, data)
    source = {"stdin": data} if rng.random() < 0.3 else {}
    graph = read(sbm, "-" if source else path, *options, env=environment, **source)
    assert graph.edges == edge_set(edges, "--directed" in options)
    assert graph.nodes == nodes
    return graph


@pytest.mark.parametrize("seed", SEEDS)
def test_edge_lists(sbm, seed):
    rng = random.Random(seed)
    kind = ["small", "wide", "words", "any"][seed % 4]
    edges = draw_edges(rng, draw_ids(rng, kind, rng.choice([3, 30, 3000])))
    cut = rng.choice([len(edges), rng.randint(1, len(edges))])
    parts = [write_table(random.Random(seed), part, kind) for part in (edges[:cut], edges[cut:])]
    options = rng.choice([[], ["--directed"]])
    nodes = len({node for edge in edges for node in edge})
    graph = check(sbm, rng, pack(rng, [part for part in parts if part]), edges, nodes, *options)
    assert read(sbm, save(sbm, graph.printed), *options).edges == graph.edges


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_matrices_and_lists(sbm, seed):
    rng = random.Random(seed)
    count = rng.choice([2, 9, 2000])
    edges = edge_set(draw_edges(rng, [str(node + 1) for node in range(count)]), False)
    lists = {str(node + 1): [] for node in range(count)}
    for source, target in sorted(edges):
        lists[source].append(target)
        lists[target].append(source)
    weight = rng.choice(["", " 3"])
    form = ["matrix-market", "metis", "adjacency"][seed % 3]
    if form == "matrix-market":
        banner = f"%%MatrixMarket matrix coordinate {'real' if weight else 'pattern'} symmetric"
        lines = [banner, "% a remark", f"{count} {count} {len(edges)}"]
        lines += [f"{source} {target}{weight}" for source, target in sorted(edges)]
    elif form == "metis":
        lines = [f"{count} {len(edges)} {1 if weight else 0}"]
        lines += [" ".join(node + weight for node in ends) for ends in lists.values()]
    else:
        name = rng.choice(["{}", "node {}"]).format
        mark, joint = rng.choice([(",", ","), (": ", ", "), ("\t", "\t"), ("\t", ";")])
        lines = [name(node) + mark + joint.join(map(name, ends)) for node, ends in lists.items()]
        edges = [(name(source), name(target)) for source, target in edges]
    check(sbm, rng, pack(rng, [lines]), edges, count, "--format", form)


def test_bytes_that_are_not_utf8(sbm):
    ids = [bytes([byte, 0xFE]).decode(errors="surrogateescape") for byte in range(1, 256)]
    edges = list(zip(ids, ids[1:]))
    text = "".join(f"{quote(source)},{quote(target)}\n" for source, target in edges)
    graph = read(sbm, save(sbm, text))
    assert graph.edges == edge_set(edges, False)
    assert read(sbm, save(sbm, graph.printed)).edges == graph.edges
