"""--covariates, against a regression over all pairs and against planted effects."""
import io

import numpy as np
import pytest

from tests.oracle.logistic import Logistic
from tests.support.college import write_college
from tests.support.covariates import Society, draw_society, people, term_values
from tests.support.planted import nmi

EFFECTS = {"same:club": 1.5, "distance:age": -0.8}


class Case:
    """A graph's store and table."""

    def __init__(self, sbm, graph):
        self.sbm, self.graph = sbm, graph
        self.table = graph.write_table(sbm.fresh_path(".csv"))
        direction = "--directed" if graph.directed else "--undirected"
        self.store = sbm.ingest(graph.edges, direction, "--nodes", self.table)

    def fit(self, terms, *options):
        terms = ("--attributes", self.table, "--covariates", ",".join(terms))
        return self.sbm.fit(self.store, *terms, "--posterior", *options)

    def tau(self, fit):
        tau = np.zeros((self.graph.nodes, fit["blocks"]))
        for row in fit.table("posterior.tsv"):
            tau[int(row["node"]), int(row["block"])] = float(row["probability"])
        return tau

    def predict(self, fit):
        nodes = self.graph.nodes
        pairs = self.sbm.write_edges(np.column_stack(np.divmod(np.arange(nodes**2), nodes)))
        text = self.sbm.run("predict", fit.path, pairs).stdout
        found = np.loadtxt(io.StringIO(text), skiprows=1)[:, 2].reshape(nodes, nodes)
        return found if self.graph.directed else np.triu(found)


def figures(fit, key="effect"):
    return np.array([term[key] for term in fit["covariates"]])


@pytest.mark.parametrize("options", [("-k", 1), ("-k", 2), ("-k", 2, "--hard")], ids=str)
def test_the_exact_fit_is_the_regression_over_all_pairs(sbm, model, directed, options):
    effects = {"same:club": 1.0, "distance:x+y": -0.5, "distance:age": 0.3}
    columns = people(40, 3, seed=2, missing=0.1)
    graph = draw_society(columns, effects, 2, 22, across=0.2, spread=0.2, directed=directed)
    case = Case(sbm, graph)
    fit = case.fit(effects, "--model", model, "--controls", "all", *options)
    tau = case.tau(fit)
    oracle = Logistic(graph, list(effects), tau, model == "degree-corrected")
    assert fit["converged"] and [term["term"] for term in fit["covariates"]] == list(effects)
    assert figures(fit) == pytest.approx(oracle.effects, abs=2e-3)
    assert figures(fit, "standard_error") == pytest.approx(oracle.errors, rel=5e-3)
    assert fit["lower_bound"] == pytest.approx(oracle.bound, abs=0.02)
    assert case.predict(fit) == pytest.approx(oracle.probability, abs=3e-3)
    if "--hard" in options:
        assert (tau.argmax(axis=1) == oracle.best_tau.argmax(axis=1)).all()
    else:
        assert tau == pytest.approx(oracle.best_tau, abs=5e-3)


@pytest.mark.slow
def test_sampled_controls_come_near_the_exact_fit(sbm, model, directed):
    spread = 0.4 * (model == "degree-corrected")
    graph = draw_society(people(1500, 10, 3), EFFECTS, 3, 25, spread=spread, directed=directed)
    case = Case(sbm, graph)
    exact, sampled = (case.fit(EFFECTS, "--controls", size) for size in ("all", 64))
    for fit in exact, sampled:
        assert (fit["blocks"], fit["model"]) == (3, model)
        assert nmi(case.tau(fit).argmax(axis=1), graph.block) > 0.9
    errors = abs(figures(exact) - list(EFFECTS.values()))
    assert (errors < 4 * figures(exact, "standard_error")).all()
    assert figures(sampled) == pytest.approx(figures(exact), abs=0.03)
    assert sampled["lower_bound"] == pytest.approx(exact["lower_bound"], rel=0.01)
    assert not figures(exact, "sampling_error").any()
    both = np.hypot(figures(exact, "standard_error"), figures(sampled, "sampling_error"))
    assert (figures(sampled, "sampling_error") > 0).all()
    assert figures(sampled, "standard_error") == pytest.approx(both, rel=0.05)


@pytest.mark.slow
def test_the_sampling_error_is_the_spread_between_seeds(sbm):
    case = Case(sbm, draw_society(people(1500, 10, 4), EFFECTS, 1, 20))
    fits = [case.fit(EFFECTS, "-k", 1, "--controls", 16, "--seed", seed) for seed in range(40)]
    stated = np.sqrt(np.mean([figures(fit, "sampling_error") ** 2 for fit in fits], axis=0))
    assert np.std([figures(fit) for fit in fits], axis=0) == pytest.approx(stated, rel=0.4)


@pytest.mark.slow
@pytest.mark.parametrize("effects", [{"same:club": 4.5}, {"distance:x+y": -4.0}], ids=str)
def test_blocks_that_the_covariates_hide_are_found(sbm, effects):
    graph = draw_society(people(2000, 12, 5), effects, 3, 30, across=0.25)
    case = Case(sbm, graph)
    plain = np.array(list(sbm.fit(case.store, "--flat").labels().values()))
    fit = case.fit(effects)
    assert nmi(plain, graph.block) < 0.45
    assert fit["blocks"] == 3 and nmi(case.tau(fit).argmax(axis=1), graph.block) > 0.7


def test_covariates_alone_leave_one_block(sbm):
    case = Case(sbm, draw_society(people(1000, 5, 6), {"same:club": 3.0}, 1, 20))
    assert sbm.fit(case.store, "--flat")["blocks"] == 5
    assert case.fit(["same:club"])["blocks"] == 1


def test_classes_that_are_given_need_not_be_described(sbm):
    case = Case(sbm, draw_society(people(1000, 5, 6), {"same:club": 3.0}, 1, 20, spread=0))
    plain = sbm.fit(case.store, "--flat", "--model", "bernoulli")
    fit = case.fit(["same:club"], "--model", "bernoulli", "--controls", "all")
    saving = plain["description_length"] - fit["description_length"]
    assert saving == pytest.approx(1000 * np.log(5), rel=0.05)


@pytest.mark.parametrize("controls", ["all", 32])
def test_terms_without_a_finite_effect_are_named(sbm, model, controls):
    columns = people(300, 4, 7)
    graph = draw_society(columns, EFFECTS, 2, 30, across=0.05)
    source, target = graph.edges.T
    sex = (np.arange(300) % 2).astype(float)
    columns |= {"copy": columns["club"] + 7, "months": 12 * columns["age"], "one": 0 * sex}
    columns |= {"self": np.arange(300.0), "side": graph.block.astype(float), "sex": sex}
    case = Case(sbm, Society(graph.edges[sex[source] != sex[target]], graph.block, columns, False))
    start = sbm.write_edges(enumerate(graph.block))
    statuses = dict.fromkeys(EFFECTS, "estimated") | {"same:sex": "separating"}
    kept = list(statuses)
    statuses |= dict.fromkeys(["same:copy", "distance:months", "same:side"], "collinear")
    statuses |= dict.fromkeys(["same:one", "distance:one", "same:self"], "constant")
    options = ("--model", model, "--controls", controls, "--hard", "--init", start)
    fit = case.fit(statuses, *options)
    # A node that leaves its planted block gives same:side something to say.
    if (case.tau(fit).argmax(axis=1) != graph.block).sum() % graph.nodes:
        del statuses["same:side"]
        fit = case.fit(statuses, *options)
    assert {term["term"]: term["status"] for term in fit["covariates"]} == statuses
    assert figures(fit)[:2] == pytest.approx(figures(case.fit(kept, *options))[:2], abs=0.05)
    assert figures(fit)[2] < -5 and not figures(fit)[3:].any()
    assert np.isfinite(fit["lower_bound"]) and np.isfinite(case.predict(fit)).all()
    assert "nan" not in fit.outcome.stderr.lower()
    for term, status in statuses.items():
        assert status == "estimated" or f"{term} is " in fit.outcome.stderr


@pytest.mark.parametrize("shared", [False, True])
def test_separation_is_named_whatever_the_controls_drawn(sbm, shared):
    columns = people(300, 2, 11)
    graph = draw_society(columns, {}, 1, 30)
    graph.edges = graph.edges[term_values(columns, "same:club", *graph.edges.T) == shared]
    case = Case(sbm, graph)
    for seed in range(6):
        fit = case.fit(["same:club"], "-k", 1, "--controls", 32, "--seed", seed)
        assert fit["covariates"][0]["status"] == "separating"
        assert figures(fit)[0] * (1 if shared else -1) > 8


def test_a_class_that_holds_every_edge_separates(sbm):
    columns = people(200, 4, 8)
    graph = draw_society(columns, EFFECTS, 1, 30)
    graph.edges = graph.edges[term_values(columns, "same:club", *graph.edges.T) == 1]
    club, age = Case(sbm, graph).fit(EFFECTS)["covariates"]
    assert club["status"] == "separating" and club["effect"] > 5 and club["standard_error"] is None
    assert age["effect"] == pytest.approx(-0.8, abs=4 * age["standard_error"])


def test_a_class_that_few_pairs_share_is_estimated_from_a_sample(sbm):
    """Ten couples, of which five are linked, among nodes that each have a household alone."""
    graph = draw_society(people(1500, 5, 9), {"same:club": 1.0}, 1, 10)
    home = np.arange(1500.0)
    home[1:20:2] -= 1
    graph.edges = np.vstack([graph.edges, np.arange(10).reshape(5, 2)])
    graph.columns = graph.columns | {"home": home}
    case, terms = Case(sbm, graph), ["same:club", "same:home"]
    exact, sampled = (case.fit(terms, "-k", 1, "--controls", size) for size in ("all", 32))
    assert [term["status"] for term in sampled["covariates"]] == ["estimated"] * 2
    assert figures(sampled) == pytest.approx(figures(exact), abs=0.15)


@pytest.mark.parametrize("code, status", [(999, "estimated"), (2e4, "skewed"), (1e8, "skewed")])
def test_one_extreme_value_is_named_and_spoils_no_other_term(sbm, code, status):
    graph = draw_society(people(1000, 5, 10), EFFECTS, 1, 20)
    graph.columns["age"][graph.edges[0, 0]] = code
    case, options = Case(sbm, graph), ("-k", 1, "--model", "degree-corrected")
    fit = case.fit(EFFECTS, *options)
    assert [term["status"] for term in fit["covariates"]] == ["estimated", status]
    if status == "estimated":
        assert figures(fit) == pytest.approx(list(EFFECTS.values()), abs=0.08)
        assert "distance:age puts 1 node so far" in fit.outcome.stderr
    else:
        alone = case.fit(["same:club"], *options)
        assert figures(fit) == pytest.approx([*figures(alone), 0], abs=0.02)
        assert fit["lower_bound"] == pytest.approx(alone["lower_bound"], rel=0.005)
        assert "distance:age is skewed" in fit.outcome.stderr


@pytest.mark.slow
def test_a_mistyped_year_leaves_its_distance_an_estimate(sbm, test_data, tmp_path):
    """One of these students graduates in 1938."""
    write_college(test_data / "colleges/Haverford76.npz", tmp_path)
    store, terms = tmp_path / "college.sbm", "same:dorm,same:year,distance:year,same:high_school"
    sbm.run("ingest", "-o", store, tmp_path / "friendships.csv")
    fit = sbm.fit(store, "--attributes", tmp_path / "people.csv", "--covariates", terms, "--hard")
    assert [term["status"] for term in fit["covariates"]] == ["estimated"] * 4
    assert fit["covariates"][2]["interval"][1] < 1


@pytest.mark.slow
def test_drawn_graphs_follow_the_predictions(sbm, directed):
    effects = {"same:club": 2.0, "distance:x+y": -1.0, "same:year": 1.5, "distance:age": 0.2}
    columns = people(60, 3, 9, missing=0.1) | {"year": (np.arange(60) % 4).astype(float)}
    case = Case(sbm, draw_society(columns, effects, 2, 25, directed=directed))
    fit = case.fit(effects, "-k", 2, "--hard", "--model", "degree-corrected")
    chance, counts, draws = case.predict(fit), np.zeros((60, 60)), 100
    for seed in range(draws):
        text = sbm.run("sim", "--from", fit.path, "--keep-ids", "--seed", seed, "-o", "-").stdout
        edges = np.loadtxt(io.StringIO(text), int)
        edges = edges if directed else np.sort(edges)
        assert len(np.unique(edges, axis=0)) == len(edges)
        counts[tuple(edges.T)] += 1
    variance = draws * chance * (1 - chance)
    errors = (counts - draws * chance)[variance > 2] / np.sqrt(variance[variance > 2])
    assert not counts[chance == 0].any() and len(errors) > 1000
    assert abs(errors.mean()) < 4 / np.sqrt(len(errors))
    assert errors.std() == pytest.approx(1, abs=0.1)


def test_hidden_pairs_are_predicted_better_and_do_not_bias_the_effects(sbm):
    case = Case(sbm, draw_society(people(1000, 20, 10), EFFECTS, 2, 30))
    fit, plain = case.fit(EFFECTS, "--holdout", 0.3), sbm.fit(case.store, "--holdout", 0.3)
    assert fit["holdout"]["log_loss"] < 0.98 * plain["holdout"]["log_loss"]
    assert figures(fit) == pytest.approx(list(EFFECTS.values()), abs=0.12)


def test_a_two_mode_graph_has_effects_across_its_sides(sbm):
    graph = draw_society(people(1200, 6, 11), EFFECTS, 2, 50, directed=True)
    edges = graph.edges[(graph.edges[:, 0] < 700) & (graph.edges[:, 1] >= 700)]
    table = graph.write_table(sbm.fresh_path(".csv"))
    header, *rows = table.read_text().splitlines()
    rows = [("left:" if node < 700 else "right:") + row for node, row in enumerate(rows)]
    table.write_text("\n".join([header, *rows]))
    store = sbm.ingest(edges, "--bipartite")
    fit = sbm.fit(store, "--attributes", table, "--covariates", ",".join(EFFECTS))
    assert fit["sides"]["left"]["blocks"] == fit["sides"]["right"]["blocks"] == 2
    assert figures(fit) == pytest.approx(list(EFFECTS.values()), abs=0.1)
    drawn = sbm.run("sim", "--from", fit.path, "--keep-ids", "-o", "-").stdout.splitlines()[1:]
    assert len(drawn) == pytest.approx(len(edges), rel=0.04)
    assert all(line.startswith("left:") and "\tright:" in line for line in drawn)
