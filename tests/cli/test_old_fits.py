"""A fit that release 0.1 wrote, beside the edges it had and what that release made of it."""
import json
import shutil

from tests.support.programs import ROOT

OLD = ROOT / "tests" / "data" / "fit-version-1"


def test_it_predicts_and_draws_what_it_did(sbm):
    predicted = OLD / "predicted.tsv"
    assert sbm.run("predict", OLD, predicted).raw == predicted.read_bytes()
    assert sbm.run("sim", "--from", OLD, "-o", "-").raw == (OLD / "drawn.txt").read_bytes()


def test_it_starts_a_fit_and_is_replaced_by_it(sbm):
    shutil.copytree(OLD, sbm.folder / "fit")
    sbm.run("fit", "--init", "fit", "--force", "-o", "fit", sbm.ingest(OLD / "edges.txt"))
    assert (sbm.folder / "fit" / "hierarchy.tsv").read_text() == "block\n0\n1\n2\n"
    assert json.loads(sbm.run("compare", "--json", OLD, "fit").raw)["accuracy"] > 0.8
