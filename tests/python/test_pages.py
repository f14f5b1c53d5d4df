"""The Python of the manual's pages, run as it stands, and what the pages say of its results."""
import re

import pytest

from tests.support.college import write_college
from tests.support.programs import ROOT

pytestmark = pytest.mark.filterwarnings("error::FutureWarning", "error::UserWarning")


@pytest.fixture
def run_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")

    def run(page):
        names = {}
        for block in re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S):
            exec(compile(block, page, "exec"), names)
        return names

    return run


def test_the_reference(run_page):
    names = run_page("docs/python.md")
    assert names["weighted"].summary["edges"] == names["graph"].number_of_edges()
    assert names["explained"].covariates[0]["effect"] > 0


def test_the_college(run_page, test_data, tmp_path):
    write_college(test_data / "colleges" / "Caltech36.npz", tmp_path)
    names = run_page("docs/college-python.md")
    assert list(names["ami"].max().nlargest(2).index) == ["dorm", "year"]
    assert names["odds"] == pytest.approx({"same:dorm": 20, "same:year": 5}, rel=0.15)
    assert (tmp_path / "college.png").read_bytes().startswith(b"\x89PNG")
