"""sbm-fit --init: joining a table to a store's ids."""
import itertools
import shlex

import pytest

# Numbers below and above 2^31 and 10^18, and words: every kind of id that sorts differently.
GROUPS = {
    "first": ["2", "10", "3000000000", "007", "zoe"],
    "second class": ["1", "9" * 25, "1" + "0" * 19, "-4", "ann", "anne"],
}
ROWS = [(node, group) for group, nodes in GROUPS.items() for node in nodes]


@pytest.fixture(scope="module")
def store(module_sbm):
    cliques = (itertools.combinations(nodes, 2) for nodes in GROUPS.values())
    return module_sbm.ingest(list(itertools.chain(*cliques)))


def test_classes_may_be_words_in_any_order(sbm, store):
    fit = sbm.fit(store, "--init", sbm.write_edges(ROWS))
    assert fit.labels() == {node: int(group == "first") for node, group in ROWS}
    assert sbm.fit(store, "--init", sbm.write_edges(ROWS[::-1])).read() == fit.read()
    for earlier in (fit.path, fit.path / "memberships.tsv"):
        assert sbm.fit(store, "--init", earlier).labels() == fit.labels()


def test_the_options_that_messages_name_read_the_table(sbm, store):
    table = sbm.fresh_path(".txt")
    rows = [f"{group}:{node}\n" for node, group in [*ROWS, ("NA", "first")]]
    table.write_text("side:who is\n" + "".join(rows))
    options = ["--separator", ":", "--columns", "who is,side", "--header", "--skip-missing"]
    fit = sbm.fit(store, "--init", table, *options)
    assert fit.labels() == {node: int(group == "first") for node, group in ROWS}
    sbm.run("fit", *shlex.split(fit["run"]["command"])[1:])
    assert (sbm.folder / "refit/memberships.tsv").read_bytes() == (
        fit.path / "memberships.tsv"
    ).read_bytes()
    assert "--init" in sbm.run("fit", *options, "-o", "other", store, status=2).stderr


@pytest.mark.parametrize(
    "rows, words",
    [
        (ROWS[:-1], ["anne is missing"]),
        (ROWS[2:], ["node 2 is missing (2 in all)"]),
        (ROWS + [("zzz", "first")], [":12: ", "zzz is not in the store", "--nodes"]),
        ([("7", "first") if node == "007" else (node, g) for node, g in ROWS], ["node 7 ", "007"]),
        (ROWS + [("10", "first")], [":12: ", "10 is repeated from line 2"]),
        ([], ["no rows"]),
        ([(node, node) for node in range(5000)], [":4097: ", "4096 classes"]),
    ],
)
def test_a_table_that_does_not_fit_the_store(sbm, store, rows, words):
    table = sbm.write_edges(rows)
    message = sbm.run("fit", "--init", table, "-o", "fit", store, status=1).stderr
    assert all(word in message for word in [table.name, *words]), message
    assert list(sbm.folder.iterdir()) == [table]


def test_a_fit_with_too_many_blocks_says_what_to_do(sbm, store):
    (sbm.folder / "fine").mkdir()
    rows = "".join(f"{node}\t{node}\t1\n" for node in range(5000))
    (sbm.folder / "fine" / "memberships.tsv").write_text("node\tblock\tprobability\n" + rows)
    message = sbm.run("fit", "--init", "fine", "-o", "fit", store, status=1).stderr
    assert all(words in message for words in ["4096 blocks", "hierarchy.tsv", "leave out --init"])
