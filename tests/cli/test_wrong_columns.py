"""Tables whose first two columns are not the ends, or whose first row is no edge, must stop the
run with advice that gives the right graph. Real graphs of like shapes must not."""
import itertools
import random
import re

import pytest

from tests.support.dialects import edge_set, read, refusal, save

SIZES = [(8, 16), (60, 300), (9000, 30000)]


def draw(rng, nodes, edges):
    pairs = {tuple(sorted(rng.sample(range(nodes), 2))) for _ in range(edges)}
    return rng.choice([sorted, lambda pairs: rng.sample(sorted(pairs), len(pairs))])(pairs)


def table(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


# A row from its number and its ends, and the columns of those.
TABLES = {
    "index": (lambda row, a, b: (row, a, b), "2,3"),
    "index of a later part": (lambda row, a, b: (row + 5, a, b, 0.5), "2,3"),
    "key": (lambda row, a, b: (10**6 + row * 7919 % 10**5, a, b, "x"), "2,3"),
    "word key": (lambda row, a, b: (f"e{row}", a, b), "2,3"),
    "id and name": (lambda row, a, b: (a, f"n{a}", b, f"n{b}"), "1,3"),
    "name and id": (lambda row, a, b: (f"n{a}", a, f"n{b}", b), "2,4"),
    "id and kind": (lambda row, a, b: (a, f"k{a % 2}", b), "1,3"),
}


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize("kind", TABLES)
def test_other_columns(sbm, kind, size):
    rng = random.Random(f"{kind}{size}")
    make, columns = TABLES[kind]
    edges = draw(rng, *size)
    rows = [make(row, *edge) for row, edge in enumerate(edges)]
    parts = [save(sbm, table(rows[:3])), save(sbm, table(rows[3:]))]
    for paths in (parts, [save(sbm, table(rows))]):
        message = refusal(sbm, *paths)
        assert "columns 1 and 2" in message and "--columns" in message
        assert f"3 ({rows[0][2]})" in message
        assert read(sbm, *paths, "--columns", columns).edges == edge_set(edges, False)


def test_an_index_with_gaps(sbm):
    rows = [(2 * row, *edge) for row, edge in enumerate(itertools.combinations(range(40), 2))]
    assert "--columns 2,3" in refusal(sbm, save(sbm, table(rows)))


SHAPES = {
    "a hub first": [(0, leaf) for leaf in range(1, 9000)] + [(1, 2), (1, 3)],
    "a hub apart": [(0, leaf) for leaf in range(1, 9000)]
    + list(itertools.combinations(range(9000, 9005), 2)),
    "sorted by target": [(leaf, 0) for leaf in range(1, 9000)] + [(2, 1), (3, 1)],
    "a path": [(node, node + 1) for node in range(500)],
    "a tree": [(node, node // 3) for node in range(500, 0, -1)],
    "users and items": [(f"u{u}", f"i{(40 * u + i) % 900}") for u in range(50) for i in range(40)],
    "many separate pairs": [(f"x{i}", f"y{i % 50}") for i in range(60)] + [("x1", "x2")],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_real_graphs_with_weights(sbm, shape):
    rows = [(*edge, 1 + row % 7) for row, edge in enumerate(SHAPES[shape])]
    whole = [save(sbm, table(rows))]
    parts = [save(sbm, table(rows[:20])), save(sbm, table(rows[20:]))]
    for paths in (whole, parts):
        assert read(sbm, *paths).edges == edge_set(SHAPES[shape], False)


def test_a_separate_first_pair_is_no_sign_among_many(sbm):
    edges = [("al", "bo"), *SHAPES["many separate pairs"]]
    assert read(sbm, save(sbm, table(edges))).edges == edge_set(edges, False)


@pytest.mark.parametrize("count", [3, 8])
def test_skipping_is_not_advised_in_the_wrong_columns(sbm, count):
    rows = [(f"c{node}", node + 100, node, node + 1) for node in range(count)]
    message = refusal(sbm, save(sbm, table([*rows, ("c9", "NA", 1, 2)])))
    assert "--columns" in message and "--skip-missing" not in message


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize("header, spell", [("desde,hasta", "user{}"), ("0,1", "1{:05}")])
def test_a_first_row_whose_ids_never_recur(sbm, header, spell, size):
    edges = [tuple(map(spell.format, edge)) for edge in draw(random.Random(1), *size)]
    path = save(sbm, f"{header}\n{table(edges)}")
    for paths in ([path], [path, path]):
        assert re.search(":1: .*--header.*--no-header", refusal(sbm, *paths))
        assert read(sbm, *paths, "--header").edges == edge_set(edges, False)
    assert len(read(sbm, path, "--no-header").edges) == len(edges) + 1
    later = [*edges, (header.split(",")[1], edges[0][0])]
    assert len(read(sbm, save(sbm, f"{header}\n{table(later)}")).edges) == len(edges) + 2


@pytest.mark.parametrize("first_year", ["", 2008])
def test_a_table_of_nodes_is_doubted_whatever_its_first_row_lacks(sbm, first_year):
    rows = [(7 * node % 50, node % 3, 2008 if node else first_year) for node in range(50)]
    assert "--columns" in refusal(sbm, save(sbm, "id,status,dorm\n" + table(rows)))


@pytest.mark.parametrize("nodes, counted", [(20, 15), (6, 15), (6, 30), (6, 99)])
def test_a_first_row_of_sizes(sbm, nodes, counted):
    edges = list(itertools.combinations(range(6), 2))
    path = save(sbm, table([(nodes, counted), *edges]))
    assert re.search(":1: .*count the nodes.*--header", refusal(sbm, path))
    assert read(sbm, path, "--header").edges == edge_set(edges, False)


@pytest.mark.parametrize(
    "header, options",
    [("weight,to,from", []), ("x,whom,who", ["--columns", "who,whom"]), ("wt,b,a", ["--header"])],
)
def test_a_header_in_a_file_of_its_own(sbm, header, options):
    paths = [save(sbm, text) for text in (header, "7,2,1\n7,3,2\n", "7,4,3\n")]
    assert read(sbm, *paths, *options).edges == {("1", "2"), ("2", "3"), ("3", "4")}
    assert "has 3" in refusal(sbm, paths[0], save(sbm, "1,2\n"), *options)


def test_header_does_not_cost_a_later_part_its_first_edge(sbm):
    parts = [save(sbm, "who,whom\nal,bo\n"), save(sbm, "bo,cy\ncy,al\n")]
    assert re.search(f"{parts[1]}:1: .*cat", refusal(sbm, *parts, "--header"))


def test_id_groups(sbm):
    people, cities = (f":START_ID({group}),:END_ID({group})\n1,2\n" for group in "PC")
    assert "id groups" in refusal(sbm, save(sbm, people), save(sbm, cities))
    assert "id groups" in refusal(sbm, save(sbm, people + cities))
    assert read(sbm, save(sbm, people), save(sbm, people)).nodes == 2
    roles = [save(sbm, ":START_ID(P),role,:END_ID(F)\n"), save(sbm, "1,lead,1\n")]
    assert read(sbm, *roles).edges == {("left:1", "right:1")}


@pytest.mark.parametrize("spell", ["{}", "n{}", "4{:09}", "1{:07}"])
def test_nodes_must_share_an_id_with_the_edges(sbm, spell):
    edges = sbm.write_edges((spell.format(node), spell.format(node + 1)) for node in range(5000))
    others = "id\n" + 2 * "".join(spell.format(node) + "\n" for node in range(6000, 9000))
    message = refusal(sbm, edges, "--nodes", save(sbm, others))
    assert "shares no id" in message and "column 1 (id)" in message
    assert read(sbm, edges, "--nodes", save(sbm, others + spell.format(5000))).nodes == 8001


@pytest.mark.parametrize(
    "text, wrong_advice",
    [
        ("from,to\n1,2\n3\n", "adjacency"),
        ("from,to\nal,bo\nLi, Al,cy\n", "adjacency"),
        ("al bo {}\nAl Li cy {}\n", "adjacency"),
        ("0 2\n1 {}\n2 {}\n1 0\n", "--format"),
        ("al\nbo\ncy\n", "--skip-missing"),
        ("al,bo\nbo,cy\ncy,al\ndi;al\n", "--skip-missing"),
        ("id,when,text,from,by\n17,x,y,al,bo\n29,x,z,bo,cy\n", "2,3"),
    ],
)
def test_messages_name_the_columns_and_give_no_wrong_advice(sbm, text, wrong_advice):
    message = refusal(sbm, save(sbm, text))
    assert re.search(r"columns 1( \(\w+\))? and 2", message) and wrong_advice not in message


@pytest.mark.parametrize("text", ["x,to,from\n1,2,2\n", "weight,to,from\n0,1,2\n"])
def test_no_edges_names_the_columns(sbm, text):
    assert "columns 3 (from) and 2 (to)" in refusal(sbm, save(sbm, text))
