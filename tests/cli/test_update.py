"""sbm-fit --init FIT: going on from an earlier fit, on a graph that may have changed."""
import shutil

import numpy as np
import pytest

from tests.cli.test_nested_outputs import ancestors, families, keeps_hierarchy
from tests.cli.test_ranks import needs_mpi, shared_fit
from tests.support import planted, shapes
from tests.support.covariates import draw_society, people
from tests.support.long_fits import result, stop_at_checkpoints
from tests.support.programs import Fit

# Each has the rates, the nodes, the mean degree, and whether the nested search finds its blocks.
KINDS = {"large": (planted.communities(8, 0.2), 8000, 20, False),
         "small": (families(16, 6) + 600 * np.eye(96), 2400, 20, True)}


def store_of(sbm, graph, kept=None):
    edges = graph.edges if kept is None else graph.edges[kept[graph.edges].all(axis=1)]
    return sbm.ingest(edges, "--directed" if graph.directed else "--undirected")


def numbers(graph, fit, level=0):
    """Each node's, or -1."""
    found = np.full(graph.nodes, -1)
    for node, block in fit.labels().items():
        found[int(node)] = block
    return np.where(found < 0, -1, ancestors(fit)[found, level])


def usual_numbers(graph, fit):
    """Of each true block's nodes."""
    found = numbers(graph, fit)
    blocks = np.unique(graph.truth[found >= 0])
    return {b: np.bincount(found[(graph.truth == b) & (found >= 0)]).argmax() for b in blocks}


def check_changes(graph, earlier, later):
    """The counts in fit.json, from the two tables."""
    changes = later["changes"]
    before, after = numbers(graph, earlier), numbers(graph, later)
    assert changes["new_nodes"] == np.sum((before < 0) & (after >= 0))
    assert changes["lost_nodes"] == np.sum((before >= 0) & (after < 0))
    assert changes["earlier_edges"] == earlier["edges"]
    assert len(changes["levels"]) == min(len(earlier["levels"]), len(later["levels"]))
    for level, change in enumerate(changes["levels"]):
        before, after = numbers(graph, earlier, level), numbers(graph, later, level)
        count = later["levels"][level]
        assert set(after) - {-1} == set(range(count))
        assert change["kept"] + change["appeared"] == count
        assert change["kept"] + change["vanished"] == earlier["levels"][level]
        same = np.sum((before == after) & (after >= 0))
        assert change["staying_nodes"] == same or change["renumbered"] > 0


@pytest.fixture(scope="module", params=KINDS)
def kind(request):
    return KINDS[request.param]


@pytest.mark.parametrize("directed, options", [(False, []), (True, []), (True, ["--hard"])])
def test_nodes_and_edges_come_and_go(sbm, kind, directed, options):
    rates, nodes, degree, nested = kind
    graph = planted.draw(rates, nodes, degree, hubs=True, directed=directed)
    luck = np.random.default_rng(1).random(nodes)
    fewer = planted.Graph(graph.edges[np.arange(len(graph.edges)) % 20 > 0], graph.truth, directed)
    earlier = sbm.fit(store_of(sbm, fewer, luck > 0.1), *options)
    store = store_of(sbm, graph, luck < 0.95)
    later, fresh = sbm.fit(store, "--init", earlier.path, *options), sbm.fit(store, *options)
    assert keeps_hierarchy(later) == keeps_hierarchy(earlier) == nested
    check_changes(graph, earlier, later)
    before, after = numbers(graph, earlier), numbers(graph, later)
    assert np.mean((before == after)[(before >= 0) & (after >= 0)]) > 0.93
    assert later["description_length"] < 1.003 * fresh["description_length"]
    new = f"{later['changes']['new_nodes']:,} new nodes and {later['changes']['lost_nodes']:,} lost"
    assert new in later.outcome.stderr


def test_the_new_nodes_leave_no_block_of_misfits(sbm):
    graph = planted.draw(planted.communities(20, 0.5), 16_000, 16, hubs=True)
    earlier = sbm.fit(store_of(sbm, graph, np.arange(graph.nodes) % 10 > 0))
    assert sbm.fit(store_of(sbm, graph), "--init", earlier.path)["blocks"] == 20


@pytest.mark.parametrize("gone, come", [(0, 2), (2, 0), (2, 1)])
def test_blocks_appear_and_vanish(sbm, kind, gone, come):
    rates, nodes, degree, _ = kind
    graph = planted.draw(rates, nodes, degree)
    earlier = sbm.fit(store_of(sbm, graph, graph.truth >= come))
    before = usual_numbers(graph, earlier)
    assert len(set(before.values())) == earlier["blocks"] == len(rates) - come
    vanishing = [block for block, number in before.items() if number in (1, 3)][:gone]
    later = sbm.fit(store_of(sbm, graph, ~np.isin(graph.truth, vanishing)), "--init", earlier.path)
    check_changes(graph, earlier, later)
    change, after = later["changes"]["levels"][0], usual_numbers(graph, later)
    assert (change["vanished"], change["appeared"]) == (gone, come)

    last = earlier["blocks"] - 1
    moved = {before[b]: number for b, number in after.items() if before.get(b, number) != number}
    arrived = sorted(after[block] for block in range(come))
    assert (moved, arrived) == {
        (0, 2): ({}, [last + 1, last + 2]),
        (2, 0): ({last: 1, last - 1: 3}, []),
        (2, 1): ({last: 3}, [1]),
    }[gone, come]
    assert change["renumbered"] == len(moved)


@pytest.mark.parametrize("new_blocks", [30, 150])
def test_a_whole_new_part_gets_its_own_hierarchy(sbm, new_blocks):
    graph = shapes.clique_ring(250, 8)
    earlier = sbm.fit(store_of(sbm, graph, graph.truth >= new_blocks), "--model", "bernoulli")
    later = sbm.fit(store_of(sbm, graph), "--init", earlier.path, "--model", "bernoulli")
    assert graph.recovery(later.labels()) > 0.99
    assert earlier.labels().items() <= later.labels().items()


def test_the_same_graph_is_not_searched(sbm, kind):
    graph = planted.draw(*kind[:3])
    earlier = sbm.fit(store_of(sbm, graph), "--hard")
    later = sbm.fit(store_of(sbm, graph), "--hard", "--init", earlier.path)
    assert not later["changes"]["graph_changed"] and "search was skipped" in later.outcome.stderr
    assert later["passes"] < earlier["passes"] / 5 and not later["candidates"][2:]
    assert later.read() == earlier.read()
    assert later.read("hierarchy.tsv") == earlier.read("hierarchy.tsv")
    assert later["description_length"] == pytest.approx(earlier["description_length"])


def test_edges_that_change_and_leave_the_degrees_are_noticed(sbm):
    """Two cliques become two others."""
    def cliques(side):
        return [(a, b) for a in range(40) for b in range(a) if side(a) == side(b)]

    earlier = sbm.fit(sbm.ingest(cliques(lambda node: node < 20)))
    later = sbm.fit(sbm.ingest(cliques(lambda node: node % 2)), "--init", earlier.path)
    assert later["changes"]["graph_changed"]
    assert len({(int(node) % 2, block) for node, block in later.labels().items()}) == 2


def test_a_flat_fit_stays_flat_and_a_nested_one_can_become_so(sbm):
    graph = planted.draw(*KINDS["small"][:3])
    part, whole = store_of(sbm, graph, np.arange(graph.nodes) % 10 > 0), store_of(sbm, graph)
    for first, second in [(["--flat"], []), ([], ["--flat"]), (["-k", 16], ["-k", 16])]:
        earlier = sbm.fit(part, *first)
        later = sbm.fit(whole, "--init", earlier.path, *second)
        assert later["levels"] == [later["blocks"]] and not later["options"]["nested"]
        check_changes(graph, earlier, later)
    assert later["blocks"] == 16


@pytest.mark.parametrize("blocks, size", [(4, 500), (90, 12)])
def test_the_sides_of_a_two_mode_graph_stay_apart(sbm, blocks, size):
    random = np.random.default_rng(1)
    left = np.repeat(np.arange(blocks * size), 9)
    edges = np.column_stack([left, left // size * size + random.integers(size, size=len(left))])
    earlier = sbm.fit(sbm.ingest(edges[(edges % 12 > 0).all(axis=1)], "--bipartite"))
    later = sbm.fit(sbm.ingest(edges, "--bipartite"), "--init", earlier.path)
    assert keeps_hierarchy(later) == (size < 100) and earlier["blocks"] == 2 * blocks
    assert earlier.labels().items() <= later.labels().items()
    homes = {(node[0], int(node.split(":")[1]) // size, b) for node, b in later.labels().items()}
    assert len(homes) == later["blocks"] == 2 * blocks


def test_nodes_leave_and_join_the_block_of_those_without_edges(sbm):
    ring = shapes.clique_ring(120, 8)

    def store(idle):
        edges = ring.edges[~np.isin(ring.edges, idle).any(axis=1)]
        return sbm.ingest(planted.Graph(edges, np.zeros(1200)).write(sbm.fresh_path(".txt")))

    cliques = np.argsort(ring.truth, kind="stable").reshape(-1, 8)
    earlier = sbm.fit(store(cliques[:50, 3]))
    idle = cliques[50:100, 3]
    later = sbm.fit(store(idle), "--init", earlier.path)
    found = planted.Graph(ring.edges, np.zeros(1200)).in_order(later.labels())
    assert keeps_hierarchy(later) and np.all(found[cliques[:50, 3]] == found[cliques[:50, 4]])
    assert set(found[idle]) == set(found[960:]) == {earlier.labels()["1000"]}


def test_blocks_that_only_the_weights_show_go_on(sbm):
    graph = planted.draw(np.ones((3, 3)), 900, 30)
    inside = graph.truth[graph.edges[:, 0]] == graph.truth[graph.edges[:, 1]]
    weights = np.random.default_rng(1).geometric(np.where(inside, 0.05, 0.6))
    fits = []
    for least in (90, 0):
        rows = np.column_stack([graph.edges, weights])[graph.edges.min(axis=1) >= least]
        np.savetxt(sbm.folder / "edges", rows, "%d")
        options = ["--init", fits[0].path] if fits else []
        fits.append(sbm.fit(sbm.ingest(sbm.folder / "edges", "--weights", 3), *options))
    assert graph.recovery(fits[1].labels()) > 0.98 and fits[1]["weight_law"] == "geometric"
    assert len(fits[0].labels().items() - fits[1].labels().items()) < 5


def test_runs_with_covariates_go_on_from_a_fit(sbm):
    effects = {"same:club": 2.0}
    graph = draw_society(people(900, 4, 1), effects, 3, 30)
    terms = ("--attributes", graph.write_table(sbm.fresh_path(".csv")), "--covariates", *effects)
    earlier = sbm.fit(sbm.ingest(graph.edges[graph.edges.min(axis=1) >= 90]), *terms)
    later = sbm.fit(sbm.ingest(graph.edges), *terms, "--init", earlier.path, "--runs", 2)
    assert later["blocks"] == 3 and later["runs"]["agreement"][0]["same_block"] > 0.98
    assert "they agree more than fresh ones would" in later.outcome.stderr
    assert later["covariates"][0]["effect"] == pytest.approx(2, abs=0.1)
    assert len(earlier.labels().items() - later.labels().items()) < 16


def test_a_start_that_may_have_seen_the_hidden_pairs_is_named(sbm):
    store = sbm.ingest(shapes.clique_ring(10, 8).edges)
    fresh = sbm.fit(store, "--holdout", 0.2)
    later = sbm.fit(store, "--holdout", 0.2, "--init", fresh.path)
    assert ["are too good" in fit.outcome.stderr for fit in (fresh, later)] == [False, True]


def test_a_fit_that_cannot_be_gone_on_from(sbm):
    store = sbm.ingest(shapes.clique_ring(110, 8).edges)
    earlier = sbm.fit(sbm.ingest(shapes.clique_ring(100, 8).edges))

    def refusal(path, store):
        return sbm.run("fit", "--init", path, "-o", "fit", store, status=1).stderr

    assert "shares no node" in refusal(earlier.path, sbm.ingest([("a", "b")]))
    for name, length in [("model.bin", -9), ("hierarchy.tsv", 60)]:
        copy = shutil.copytree(earlier.path, sbm.fresh_path())
        (copy / name).write_bytes(earlier.read(name)[:length].rpartition(b"\n")[0])
        assert name in refusal(copy, store)


def test_the_report_says_what_changed(sbm, open_report):
    graph = shapes.clique_ring(20, 8)
    earlier = sbm.fit(store_of(sbm, graph, graph.truth > 0), "--flat")
    later = sbm.fit(store_of(sbm, graph), "--init", earlier.path)
    page = open_report(later)
    assert "8 new nodes" in page.text("#answer")
    assert page.numbers("#changes", "Blocks kept") == [later["changes"]["levels"][0]["kept"]]


@pytest.mark.slow
@needs_mpi
def test_several_work_sets_give_the_same_bytes_however_they_are_run(sbm):
    graph = shapes.many_communities(np.full(240, 150), 80, 0.1, hubs=True)
    luck = np.random.default_rng(1).random(graph.nodes)
    earlier = sbm.fit(store_of(sbm, graph, (luck > 0.05) & (graph.truth > 9)))
    line = ("--init", earlier.path, store_of(sbm, graph))
    plain = sbm.fit(line[2], *line[:2], "--threads", 2)
    assert keeps_hierarchy(plain) and graph.recovery(plain.labels()) > 0.99
    shared = shared_fit(sbm, 2, sbm.fresh_path(), *line)
    assert result(shared) == result(plain)
    assert 2 * plain["edges"] + 8 * plain["nodes"] > 1 << 21, "one work set would hold it"
    output = sbm.fresh_path()
    stop_at_checkpoints(output, 2, *line)
    outcome = sbm.run_capped(32, "fit", "--resume", "--threads", 1, "-o", output, *line)
    assert "resuming" in outcome.stderr and result(Fit(output, outcome)) == result(plain)
