"""Each kind of input gets the fit that the programs give to the same graph."""
import csv
import json

import igraph
import networkx
import numpy as np
import pandas
import pytest
import scipy.sparse

import sbm

NAMES = np.array([f'N "{number * 37 % 90}", é' for number in range(90)], object)


def write(programs, header, rows):
    path = programs.fresh_path(".csv")
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def by_programs(programs, rows, ingest=(), fit=()):
    rows = [list(row) for row in rows]
    path = write(programs, ["source", "target", "weight"][: len(rows[0])], rows)
    return programs.fit(programs.ingest(path, *ingest), *fit).path


def assert_same(fit, directory):
    with (directory / "memberships.tsv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter="\t"))[1:]
    prefixes = [""] * len(fit.nodes) if fit.sides is None else [f"{side}:" for side in fit.sides]
    found = zip(prefixes, fit.nodes, fit.labels, fit.probabilities)
    assert {f"{prefix}{node}": (block, chance) for prefix, node, block, chance in found} == {
        row[0]: (int(row[1]), float(row[2])) for row in rows
    }
    figures = json.loads((directory / "fit.json").read_text())
    assert fit.description_length == figures["description_length"]
    assert fit.levels == figures["levels"] and fit.levels[0] > 1
    assert fit.covariates == figures["covariates"]


def matrix(edges, weights=None, shape=(90, 90)):
    weights = np.ones(len(edges)) if weights is None else weights
    return scipy.sparse.coo_matrix((weights, edges.T), shape)


KINDS = {
    "array": lambda edges: edges,
    "narrow": lambda edges: edges.astype(np.uint8),
    "fortran": lambda edges: np.asfortranarray(edges, np.int32),
    "backwards": lambda edges: edges[::-1, ::-1],
    "big-endian": lambda edges: edges.astype(">i8"),
    "strings": lambda edges: edges.astype(str),
    "list": lambda edges: edges.tolist(),
    "generator": lambda edges: (tuple(edge) for edge in edges),
    "columns": lambda edges: (edges[:, 0], edges[:, 1]),
    "chunks": lambda edges: iter([edges[:0], *np.array_split(edges, 7)]),
    "fetched": lambda edges: ([*map(tuple, part.tolist())] for part in np.array_split(edges, 3)),
    "frame": lambda edges: pandas.DataFrame({"when": 1.5, "to": edges[:, 1], "from": edges[:, 0]}),
    "indexed": lambda edges: pandas.DataFrame(edges, columns=["x", "y"]).reset_index(),
    "named": lambda edges: {"kind": edges[:, 0] % 2, "user1": edges[:, 0], "user2": edges[:, 1]},
    "categories": lambda edges: pandas.DataFrame(edges.astype(str)).astype("category"),
    "records": lambda edges: np.rec.fromarrays(edges.T),
    "frames": lambda edges: (pandas.DataFrame(part) for part in np.array_split(edges, 3)),
    "nullable": lambda edges: pandas.DataFrame(edges).astype("Int64"),
    "coo": lambda edges: (matrix(edges) + matrix(edges).T).tocoo(),
    "csr": lambda edges: (matrix(edges) + matrix(edges).T).tocsr(),
    "networkx": lambda edges: networkx.Graph(edges.tolist()),
    "edge-view": lambda edges: networkx.Graph(edges.tolist()).edges,
    "igraph": lambda edges: igraph.Graph(edges.tolist()),
}


@pytest.mark.parametrize("kind", KINDS)
def test_undirected(programs, edges, kind):
    assert_same(sbm.fit(KINDS[kind](edges)), by_programs(programs, edges))


def test_files_and_stores(programs, edges):
    expected = by_programs(programs, edges)
    path = programs.write_edges(edges)
    assert_same(sbm.fit(path, store=programs.folder / "kept.sbm"), expected)
    assert_same(sbm.fit(str(programs.folder / "kept.sbm")), expected)
    assert_same(sbm.fit([*map(programs.write_edges, np.array_split(edges, 2))]), expected)
    with pytest.raises(ValueError, match="is a store"):
        sbm.fit(programs.folder / "kept.sbm", directed=True)


def test_directed(programs, edges):
    expected = by_programs(programs, edges, ["--directed"])
    for graph in (networkx.DiGraph(edges.tolist()), igraph.Graph(edges.tolist(), directed=True),
                  matrix(edges).tocsr(), matrix(edges).tocsc(), matrix(edges).tolil()):
        assert_same(sbm.fit(graph), expected)
    assert_same(sbm.fit(edges, directed=True), expected)
    assert_same(sbm.fit(matrix(edges), directed=False), by_programs(programs, edges))


@pytest.mark.parametrize(
    "options, flags",
    [
        ({"k": 4, "seed": 9, "model": "bernoulli"}, "-k 4 --seed 9 --model bernoulli"),
        ({"k": (4, 6), "hard": True, "memory": 40e6}, "-k 4:6 --hard"),
        ({"flat": True, "holdout": 0.2, "threads": 2}, "--flat --holdout 0.2"),
        ({"runs": 3, "effort": 2}, "--runs 3 --effort 2"),
        ({"cases": 5, "controls": "all"}, "--cases 5 --controls all"),
    ],
)
def test_options(programs, edges, options, flags):
    fit = sbm.fit(edges, **options)
    assert_same(fit, by_programs(programs, edges, fit=flags.split()))
    assert (fit.stability is not None) == ("runs" in options)


def test_own_order_and_isolated_nodes(programs, edges):
    order = ["alone", *NAMES[::-1], "NA"]
    listed = write(programs, ["id"], [[name] for name in order])
    expected = by_programs(programs, NAMES[edges], ["--nodes", listed, "--literal-ids"])
    graph = networkx.empty_graph(order)
    graph.add_edges_from(NAMES[edges].tolist())
    named = igraph.Graph((90 - edges).tolist(), n=92, vertex_attrs={"name": order})
    for fit in (sbm.fit(graph), sbm.fit(named), sbm.fit(NAMES[edges], nodes=order)):
        assert fit.nodes.tolist() == order
        assert_same(fit, expected)
    assert sbm.fit(matrix(edges, shape=(95, 95))).nodes.tolist() == list(range(95))
    mine = np.arange(90)
    fit = sbm.fit(edges, nodes=mine)
    mine[:] = 0
    assert fit.nodes.tolist() == list(range(90))
    assert sbm.fit(edges, nodes=[200, 7]).nodes[:4].tolist() == [200, 7, 0, 1]


@pytest.mark.parametrize(
    "ids",
    [[-5, 3, 2**40], [2**64 - 1, 1, 2], ["007", "7", "2.0"], [(0, 1), "a", 3], ["1", "2", "3"]],
)
def test_ids_keep_their_types(ids):
    fit = sbm.fit([(ids[0], ids[1]), (ids[1], ids[2])])
    assert sorted(map(repr, fit.nodes.tolist())) == sorted(map(repr, ids))
    assert 0 < fit.predict([(ids[0], ids[1])])[0] <= 1


def test_weights(programs, edges):
    weights = np.random.default_rng(1).lognormal(edges.sum(axis=1) % 2)
    rows = [(*edge, weight) for edge, weight in zip(edges.tolist(), weights.tolist())]
    expected = by_programs(programs, rows, ["--weights", "weight"])
    graph = networkx.Graph()
    graph.add_weighted_edges_from(rows, "minutes")
    for fit in (
        sbm.fit(edges, weights=weights),
        sbm.fit(np.array(rows), weights=True),
        sbm.fit(rows, weights=3),
        sbm.fit(pandas.DataFrame(rows, columns=["a", "b", "minutes"]), weights="minutes"),
        sbm.fit(matrix(edges, weights) + matrix(edges, weights).T, weights=True),
        sbm.fit(matrix(edges, weights) + matrix(edges, weights).T, weights=True, directed=False),
        sbm.fit(graph, weights="minutes"),
        sbm.fit(igraph.Graph(edges.tolist(), edge_attrs={"weight": weights}), weights=True),
    ):
        assert fit.summary["weight_law"]
        assert_same(fit, expected)
    repeated = np.concatenate([edges, edges[::3]])
    counted = by_programs(programs, repeated, ["--weights", "count"])
    assert_same(sbm.fit(repeated, weights="count"), counted)
    assert sbm.fit(matrix(edges, weights)).summary["weights_left_out"]


def test_two_sides(programs):
    chance = np.kron(np.eye(2) / 2 + 0.1, np.ones((20, 15)))
    links = np.random.default_rng(2).random((40, 30)) < chance
    edges = np.argwhere(links)
    expected = by_programs(programs, edges, ["--bipartite"])
    for fit in (sbm.fit(edges, bipartite=True), sbm.fit(scipy.sparse.csr_matrix(links))):
        assert fit.nodes.tolist() == [*range(40), *range(30)]
        assert fit.sides.tolist() == ["left"] * 40 + ["right"] * 30
        assert_same(fit, expected)
    assert fit.predict([(0, 0)]) > fit.predict([(0, 29)])
    fit.save(programs.folder / "saved")
    assert_same(sbm.load(programs.folder / "saved"), expected)

    graph = networkx.Graph()
    graph.add_nodes_from(range(40, 70), bipartite=1)
    graph.add_nodes_from(range(40), bipartite=0)
    graph.add_edges_from((edges + [0, 40]).tolist())
    apart = by_programs(programs, edges + [0, 40], ["--bipartite"])
    assert_same(sbm.fit(graph, bipartite=True), apart)

    # A table finds its nodes by a column of sides, by prefixes, by position, or by distinct ids.
    halves = np.repeat([0, 1, 2, 3], [20, 20, 15, 15])
    table = pandas.DataFrame({"id": fit.nodes, "side": fit.sides, "half": halves})
    prefixed = {"id": table.side + ":" + table.id.astype(str), "half": halves}
    for described in (
        sbm.fit(edges, bipartite=True, attributes=table[::-1]),
        sbm.fit(edges, bipartite=True, attributes=prefixed),
        sbm.fit(scipy.sparse.csr_matrix(links), attributes={"half": halves}),
        sbm.fit(graph, bipartite=True, attributes={"half": dict(enumerate(halves))}),
    ):
        assert described.summary["attributes"]["half"]["ami"][0] == pytest.approx(1)


def test_attributes_and_covariates(programs, edges):
    random = np.random.default_rng(3)
    people = pandas.DataFrame({"id": range(90), "dorm": random.choice(["a b", "c,d", None], 90),
                               "x": random.random(90)})
    path = programs.fresh_path(".csv")
    people.to_csv(path, index=False)
    terms = ["same:dorm", "distance:x"]
    flags = ["--attributes", path, "--covariates", ",".join(terms)]
    expected = by_programs(programs, edges, fit=flags)
    shuffled = people.sample(frac=1, random_state=1)
    for table in (path, shuffled, shuffled.set_index("id"), people[["dorm", "x"]].to_dict("list"),
                  shuffled.rename(columns={"id": "who"}), shuffled.set_index("id").to_dict()):
        assert_same(sbm.fit(edges, attributes=table, covariates=terms), expected)
    graph = networkx.Graph(edges.tolist())
    networkx.set_node_attributes(graph, people.set_index("id").to_dict("index"))
    assert_same(sbm.fit(graph, covariates=terms), expected)


def test_init(programs, edges):
    labels = np.arange(90) % 3
    table = write(programs, ["node", "block"], enumerate(labels))
    expected = by_programs(programs, edges, fit=["--init", table])
    for start in (labels, dict(enumerate(labels)), table):
        assert_same(sbm.fit(edges, init=start), expected)
    earlier = by_programs(programs, edges[40:])
    assert_same(sbm.fit(edges, init=sbm.fit(edges[40:])),
                by_programs(programs, edges, fit=["--init", earlier]))


def test_a_graph_that_outgrows_memory_between_chunks(programs, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(programs.folder))
    programs.run("sim", "--nodes", 9000, "--blocks", 4, "--degree", 20, "--mixing", 0.1, "-o", "e")
    edges = np.loadtxt(programs.folder / "e", np.int64)
    weights = 1 + edges.sum(axis=1) % 3
    rows = np.column_stack([edges, weights])
    expected = by_programs(programs, rows, ["--weights", "weight"], ["-k", 4])
    before = set(programs.folder.iterdir())
    fit = sbm.fit(iter(np.array_split(rows, 30)), k=4, weights=True, memory="32M",
                  attributes={"odd": np.arange(9000) % 2})
    assert_same(fit, expected)
    assert fit.summary["attributes"]["odd"]["missing"] == 0
    assert set(programs.folder.iterdir()) == before
