"""The options and messages of --covariates, and its results however it is run."""
import signal
import subprocess

import pytest

from tests.support.covariates import draw_society, people
from tests.support.long_fits import await_checkpoints, checkpoint_of, result
from tests.support.programs import Fit

EFFECTS = {"same:club": 2.5, "distance:age": -0.8}
TABLE = """id,dorm,"x, y",a+b,pay,height
0,North,1,1,"1,200",1.5
1,South,2,3,900,1.5
2,North,4,4,,2
"""


@pytest.fixture(scope="module")
def arguments(module_sbm):
    graph = draw_society(people(4000, 4, 1, missing=0.05), EFFECTS, 3, 24)
    table = graph.write_table(module_sbm.fresh_path(".csv"))
    terms = ("--attributes", table, "--covariates", ",".join(EFFECTS))
    return module_sbm.ingest(graph.edges), *terms, "--posterior"


@pytest.fixture(scope="module")
def unbroken(module_sbm, arguments):
    return module_sbm.fit(*arguments, "--threads", 1)


@pytest.fixture
def tiny(sbm):
    (sbm.folder / "people.csv").write_text(TABLE)
    return sbm.ingest([(0, 1), (1, 2), (2, 3)]), "--attributes", "people.csv"


def test_the_summary_gives_odds_ratios_with_intervals(unbroken):
    assert unbroken["levels"] == [3] and not unbroken["options"]["nested"]
    for term in unbroken["covariates"]:
        low, high = term["interval"]
        assert low < term["odds_ratio"] < high
        line = next(line for line in unbroken.outcome.stderr.splitlines() if term["term"] in line)
        said = line.replace("(", " ").replace(")", " ").split()
        assert float(said[3]) == pytest.approx(term["odds_ratio"], rel=2e-3)
        assert float(said[said.index("to") + 1]) == pytest.approx(high, rel=2e-3)
    assert "--covariates=same:club,distance:age" in unbroken["run"]["command"]


@pytest.mark.threads
def test_threads_and_the_cap_change_nothing(sbm, arguments, unbroken):
    assert result(sbm.fit(*arguments, "--threads", 3, "--memory", "32M")) == result(unbroken)


def test_the_portable_kernels_change_nothing(sbm, arguments, unbroken):
    assert result(sbm.fit(*arguments, env={"SBM_PORTABLE": "1"})) == result(unbroken)


def test_a_stopped_fit_goes_on_only_with_the_same_values(sbm, arguments, unbroken):
    output = sbm.fresh_path()
    line = ("fit", "--resume", "--checkpoint-every", 0, "-o", output, *arguments)
    with sbm.start(*line, stderr=subprocess.DEVNULL) as process:
        await_checkpoints(process, output, 5)
        process.send_signal(signal.SIGTERM)
    assert checkpoint_of(output).exists()
    other = sbm.fresh_path(".csv")
    other.write_text("".join(arguments[2].read_text().splitlines(True)[:-1]))
    changed = [other if word == arguments[2] else word for word in line]
    assert "--covariates" in sbm.run(*changed, status=1).stderr
    resumed = Fit(output, sbm.run("fit", "--resume", "-o", output, *arguments))
    assert result(resumed) == result(unbroken)


def test_attributes_alone_change_no_block(sbm, arguments):
    plain, described = sbm.fit(arguments[0]), sbm.fit(*arguments[:3])
    assert plain.read() == described.read() and described["covariates"] == []


def test_names_may_hold_commas_and_plus_signs(sbm, tiny):
    fit = sbm.fit(*tiny, "--covariates", "distance:x, y, Same:DORM,distance:a+b,same:height")
    names = ["distance:x, y", "same:DORM", "distance:a+b", "same:height"]
    assert [term["term"] for term in fit["covariates"]] == names


@pytest.mark.parametrize(
    "options, status, cause",
    [
        (["same:room"], 1, "column 'room', which people.csv does not have"),
        (["same:dorm,pay"], 1, "each term needs its own"),
        (["distance:height+room"], 1, "its columns are: dorm, x, y, a+b, pay, height"),
        (["distance:dorm"], 1, "people.csv:2: distance: needs numbers, but the column 'dorm'"),
        (["distance:pay"], 1, "people.csv:2: 1,200 in the column 'pay' could be a decimal"),
        (["dorm"], 2, "needs terms such as"),
        (["same:"], 2, "needs terms such as"),
        ([",".join(["same:dorm"] * 13)], 2, "limit of 12 terms"),
        (["distance:" + "+".join(["height"] * 17)], 2, "limit of 16 columns"),
        (["same:dorm", "--cases", 5], 2, "uses every edge"),
        (["same:dorm", "--weight-law", "normal"], 2, "not its weight"),
        (["same:dorm", "--enumerate"], 2, "--enumerate"),
    ],
)
def test_a_wrong_term_is_refused_with_the_cause(sbm, tiny, options, status, cause):
    said = sbm.run("fit", "-o", "fit", *tiny, "--covariates", *options, status=status).stderr
    assert cause in said and not (sbm.folder / "fit").exists()


def test_terms_need_a_table(sbm, tiny):
    said = sbm.run("fit", "-o", "fit", tiny[0], "--covariates", "same:dorm", status=2).stderr
    assert "--attributes" in said


def test_weights_are_left_out(sbm, tiny):
    edges = sbm.fresh_path(".txt")
    edges.write_text("0 1 5\n1 2 1\n2 3 9\n")
    terms = (*tiny[1:], "--covariates", "same:dorm")
    weighted = sbm.fit(sbm.ingest(edges, "--weights", 3), *terms)
    assert weighted["weight_law"] is None
    assert weighted["lower_bound"] == sbm.fit(tiny[0], *terms)["lower_bound"]


def test_the_report_has_each_term(open_report, unbroken):
    page = open_report(unbroken)
    assert "Having the same club multiplies the odds" in page.text("#answer")
    for row, term in zip(page.table("#covariates"), unbroken["covariates"], strict=True):
        assert row["Term"] == term["term"]
        assert float(row["Odds ratio"]) == pytest.approx(term["odds_ratio"], rel=2e-3)
