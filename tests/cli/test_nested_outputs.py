"""The files of a nested fit agree with each other and with the edges, and the others use them."""
import io

import numpy as np
import pytest

from tests.support.law import Law
from tests.support.planted import draw
from tests.support.shapes import clique_ring


def families(count, size):
    """Blocks that link most within themselves, and then within their family."""
    return 1 + 30 * np.kron(np.eye(count), np.ones((size, size))) + 200 * np.eye(count * size)


GRAPHS = {
    "few large blocks": lambda: draw(families(4, 4), 16_000, 20),
    "small directed blocks": lambda: draw(families(6, 5), 600, 24, hubs=True, directed=True),
    "over 1,024 blocks": lambda: clique_ring(1100, 9),
}


@pytest.fixture(scope="module", params=GRAPHS)
def case(request, module_sbm):
    graph = GRAPHS[request.param]()
    direction = "--directed" if graph.directed else "--undirected"
    store = module_sbm.ingest(graph.write(module_sbm.fresh_path(".txt")), direction)
    fit = module_sbm.fit(store, "--posterior")
    assert len(fit["levels"]) > 1 and (fit["blocks"] > 1024) == request.param.startswith("over")
    assert keeps_hierarchy(fit) == (request.param != "few large blocks")
    return graph, fit


def keeps_hierarchy(fit):
    return fit.read("model.bin")[12] == 2


def ancestors(fit):
    """A row for each finest block, with a column for each level and a last one for the root."""
    rows = np.loadtxt(fit.path / "hierarchy.tsv", int, skiprows=1, ndmin=2)
    return np.column_stack([rows, np.zeros(len(rows), int)])


def memberships(graph, fit):
    tau = np.zeros((graph.nodes, fit["blocks"]), np.float32)
    for row in fit.table("posterior.tsv"):
        tau[int(row["node"]), int(row["block"])] = float(row["probability"])
    return tau


def weights(graph, fit):
    """What each node brings to a pair, as its source and as its target."""
    if fit["model"] == "bernoulli":
        return np.ones((2, graph.nodes))
    out, into = (np.bincount(ends, minlength=graph.nodes) for ends in graph.edges.T)
    return np.array([out, into] if graph.directed else [out + into] * 2, float)


def test_the_levels_nest_and_count_from_the_largest(case):
    graph, fit = case
    levels, table = fit["levels"], ancestors(fit)
    header = fit.read("hierarchy.tsv").split(b"\n")[0].decode().split("\t")
    assert header == ["block", *(f"level{level}" for level in range(1, len(levels)))]
    assert table[:, 0].tolist() == list(range(fit["blocks"])) and levels[-1] > 1
    for level, count in enumerate(levels):
        sizes = np.bincount(table[graph.in_order(fit.labels()), level])
        assert len(sizes) == count and sizes[-1] > 0 and np.all(np.diff(sizes) <= 0)
        assert len(np.unique(table[:, level:], axis=0)) == count
    assert [row["parent"] for row in fit["block_table"]] == table[:, 1].tolist()


def test_the_parameters_go_by_the_same_numbers(case):
    graph, fit = case
    tau = memberships(graph, fit)
    members = np.bincount(graph.in_order(fit.labels()))
    assert [row["members"] for row in fit["block_table"]] == members.tolist()
    assert fit["proportions"] == pytest.approx(tau.mean(axis=0, dtype=float))
    assert len(fit["standard_errors"]["proportions"]) == fit["blocks"]
    many = fit["blocks"] > 1024
    assert fit["format_version"] == 1 + many
    assert (fit["standard_errors"]["connectivity"] is None) == many
    assert (fit["diagnostics"]["a1"]["holds"] is None) == (fit["connectivity"] is None) == many
    assert fit["diagnostics"]["below_block_limit"]["holds"] is None
    if not many:
        out, into = (side[:, None] * tau for side in weights(graph, fit))
        edges = tau[graph.edges[:, 0]].astype(float).T @ tau[graph.edges[:, 1]]
        edges += 0 if graph.directed else edges.T
        pairs = np.outer(out.sum(axis=0), into.sum(axis=0)) - out.T @ into
        informed = pairs > 1e-6
        found = np.array(fit["connectivity"], float)[informed]
        assert found == pytest.approx(edges[informed] / pairs[informed], rel=1e-6)


def test_the_summary_reads_from_the_top_down(case):
    _, fit = case
    lines = [line.replace(",", "").split() for line in fit.outcome.stderr.splitlines()]
    first = lines.index("Level Blocks Most nodes Median Inside".split()) + 1
    listed = [(int(line[0]), int(line[1])) for line in lines[first:][: len(fit["levels"])]]
    assert listed == list(enumerate(fit["levels"]))[::-1]


def test_predictions_follow_from_the_files(sbm, case):
    graph, fit = case
    random = np.random.default_rng(1)
    pairs = np.vstack([random.choice(graph.edges, 100), random.choice(600, (150, 2), False)])
    text = sbm.run_capped(32, "predict", fit.path, sbm.write_edges(pairs)).stdout
    law = Law(fit, graph.nodes)
    expected = [law.probability(*pair) for pair in pairs]
    assert np.loadtxt(io.StringIO(text), skiprows=1)[:, 2] == pytest.approx(expected, 1e-7, 0)


def test_a_draw_keeps_the_blocks_numbers_and_the_levels(sbm, case):
    graph, fit = case
    sbm.run_capped(32, "sim", "--from", fit.path, "-o", "edges", "--truth", "truth")
    edges, truth = (np.loadtxt(sbm.folder / name, int) for name in ("edges", "truth"))
    assert sbm.run("sim", "--from", fit.path, "-o", "-").raw == (sbm.folder / "edges").read_bytes()

    # Nodes of one block and about the same θ are alike, so the pairs are summed by such kinds.
    law = Law(fit, graph.nodes)
    node, block = np.nonzero(law.tau)
    steps = np.round(8 * np.log2(law.theta[:, node] + 1e-9))
    kinds, kind = np.unique([block, *steps], axis=1, return_inverse=True)
    sizes, blocks = np.bincount(kind.ravel(), law.tau[node, block]), kinds[0].astype(int)
    thetas = [np.bincount(kind.ravel(), law.tau[node, block] * t[node]) / sizes for t in law.theta]
    chances = law.chance(np.outer(*thetas) * law.rates[np.ix_(blocks, blocks)])
    own = np.bincount(kind.ravel(), law.tau[node, block] ** 2)
    expected = (np.outer(sizes, sizes) - np.diag(own)) * chances / (2 - graph.directed)
    assert expected.sum() == pytest.approx(len(graph.edges), rel=0.01)
    for groups in ancestors(fit).T:
        inside = expected[groups[blocks, None] == groups[blocks]].sum()
        drawn = np.sum(groups[truth[edges[:, 0], 1]] == groups[truth[edges[:, 1], 1]])
        assert drawn == pytest.approx(inside, abs=5 * inside**0.5)


def test_a_nested_fit_hides_the_pairs_that_a_flat_one_does(sbm):
    store = sbm.ingest(GRAPHS["small directed blocks"]().edges, "--directed")
    nested, flat = (sbm.fit(store, "--holdout", 0.1, *more) for more in ([], ["--flat"]))
    assert keeps_hierarchy(nested) and nested["holdout"]["auc"] > 0.9
    for key in ["hidden_edges", "hidden_zeros", "sampled_zeros"]:
        assert nested["holdout"][key] == flat["holdout"][key]


@pytest.mark.parametrize("options", ["--flat", "-k 2:9", "--cases 5", "--controls all", "--init t"])
def test_options_that_mean_one_level(sbm, options):
    graph = clique_ring(40, 6)
    sbm.write_edges(enumerate(graph.truth)).rename(sbm.folder / "t")
    fit = sbm.fit(sbm.ingest(graph.edges), *options.split())
    assert fit["levels"] == [fit["blocks"]] and not fit["options"]["nested"]
    assert fit.read("hierarchy.tsv").decode().split() == ["block", *map(str, range(fit["blocks"]))]
    assert " --flat " in fit["run"]["command"] and not keeps_hierarchy(fit)
