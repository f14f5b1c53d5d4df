"""Graphs whose fits can be worked out on paper, and the extremes of size and density."""
from itertools import combinations, permutations, product
from math import isfinite

import pytest

TWO_CLIQUES = [*combinations(range(4), 2), *combinations(range(4, 8), 2), (3, 4)]
STAR = [(0, leaf) for leaf in range(1, 12)]


def bernoulli(sbm, edges, blocks, *arguments):
    return sbm.fit(sbm.ingest(edges), "--model", "bernoulli", "-k", blocks, *arguments)


@pytest.mark.parametrize(
    "edges, within, between",
    [
        (TWO_CLIQUES, 1, 1 / 16),
        ([*combinations(range(3), 2), *combinations(range(3, 6), 2)], 1, 0),
        (list(product(range(3), range(3, 6))), 0, 1),
    ],
    ids=["two cliques", "two triangles", "K(3,3)"],
)
@pytest.mark.parametrize("options", [[], ["--hard"]], ids=["soft", "hard"])
def test_two_equal_blocks(sbm, edges, within, between, options):
    fit = bernoulli(sbm, edges, 2, *options)
    assert sum(fit["connectivity"], []) == pytest.approx(
        [within, between, between, within], abs=1e-6
    )
    assert fit["proportions"] == pytest.approx([0.5, 0.5])


def test_icl_of_two_cliques(sbm):
    # ln(1/16) + 15 ln(15/16) + 8 ln(1/2) - (3/2) ln 28 - (1/2) ln 8
    assert bernoulli(sbm, TWO_CLIQUES, 2)["icl"] == pytest.approx(-15.3239, abs=1e-4)


def test_a_lone_hub_has_no_probability_with_itself(sbm):
    assert bernoulli(sbm, STAR, 2)["connectivity"] == [[0, 1], [1, None]]


def test_a_directed_matrix_has_sources_in_rows(sbm):
    store = sbm.ingest(product(range(5), range(5, 8)), "--directed")
    assert sbm.fit(store, "--model", "bernoulli", "-k", 2)["connectivity"] == [[0, 1], [0, 0]]


def test_more_pairs_than_32_bits_hold(sbm):
    nodes = 92_683
    fit = bernoulli(sbm, zip(range(nodes - 1), range(1, nodes)), 1)
    assert fit["connectivity"] == [[pytest.approx(2 / nodes, rel=1e-9)]]


@pytest.mark.parametrize(
    "edges, blocks",
    [
        (list(permutations(range(7), 2)), [1, 2, 7]),
        (TWO_CLIQUES, [8]),
        (STAR + [(node, node) for node in range(20, 30)], [1, 3, 22]),
        ([(0, 1)], [1, 2]),
    ],
    ids=["complete", "a block each", "isolated nodes", "one edge"],
)
def test_extremes_give_finite_numbers(sbm, model, directed, edges, blocks):
    store = sbm.ingest(edges, "--directed" if directed else "--undirected")
    for options in [[], *(["-k", count] for count in blocks)]:
        fit = sbm.fit(store, "--model", model, *options)
        figures = [fit["lower_bound"], fit["icl"], fit["description_length"]]
        figures += [rate for rate in sum(fit["connectivity"], []) if rate is not None]
        assert all(map(isfinite, figures))
        assert fit["lower_bound"] <= 1e-6
        assert sum(fit["proportions"]) == pytest.approx(1)
        assert all(0 < float(row["probability"]) <= 1 for row in fit.table())


@pytest.mark.parametrize("blocks", [1, 3, 9, 24])
def test_a_fit_has_the_blocks_that_were_asked_for(sbm, model, blocks):
    store = sbm.ingest([*combinations(range(12), 2), *combinations(range(12, 24), 2)])
    hard = sbm.fit(store, "--model", model, "-k", blocks, "--hard")
    assert set(hard.labels().values()) == set(range(blocks))

    soft = sbm.fit(store, "--model", model, "-k", blocks)
    assert soft["blocks"] == len(soft["proportions"]) == len(soft["connectivity"]) == blocks
    assert soft["unused_blocks"] == sorted(set(range(blocks)) - set(soft.labels().values()))


def test_the_trees_reach_the_published_bounds(sbm, test_data):
    """Vacher, Piou and Desprez-Loustau's trees, and the bounds in the vignette of R's sbm 0.4.7."""
    published = [-879.76, -606.39, -512.13, -498.98, -459.17, -445.72, -432.11, -419.67]
    nodes = sbm.fresh_path(".txt")
    nodes.write_text("".join(f"{node}\n" for node in range(51)))
    store = sbm.ingest(test_data / "weighted" / "trees.txt.gz", "--nodes", nodes)
    found = [sbm.fit(store, "--model", "bernoulli", "-k", k)["lower_bound"] for k in range(1, 9)]
    assert found[0] == pytest.approx(published[0], abs=0.005)
    assert all(ours > theirs for ours, theirs in zip(found[1:], published[1:]))
    assert sbm.fit(store, "--model", "bernoulli", "--flat")["blocks"] == 5
