"""report.html under the pointer, the keyboard and the printer, in each browser."""
import itertools
import re

import numpy as np
import pytest

from tests.support.browsers import wait_for
from tests.support.planted import draw
from tests.support.report_page import WINDOW

pytestmark = pytest.mark.slow


def within(size):
    return np.kron(np.eye(128 // size), np.ones((size, size)))


@pytest.fixture(scope="module")
def case(module_sbm):
    """Communities within communities: the fit, and the block of each edge's ends by level."""
    graph = draw(0.002 + 0.1 * within(16) + within(4) + 12 * within(1), 2560, 24)
    fit = module_sbm.fit(module_sbm.ingest(graph.edges))
    assert fit["blocks"] > 100 and len(fit["levels"]) > 1 and fit["levels"][1] <= 60
    ancestors = np.loadtxt(fit.path / "hierarchy.tsv", int, skiprows=1)
    return fit, ancestors, ancestors[graph.in_order(fit.labels())][graph.edges]


@pytest.fixture(params=["chromium", "firefox"])
def page(request, case, open_report):
    return open_report(case[0], request.param)


def blocks_in(tip):
    return [int(number) for number in re.findall(r"lock (\d+)", tip[0])]


def assert_counted(tip, ends):
    pair = sorted(blocks_in(tip) * 2)[1:3]
    edges = np.sum(np.all(np.sort(ends) == pair, axis=1))
    assert tip[1].startswith(f"{edges:,} edge" if edges else "No edges")


def assert_inside(page, ancestors, *blocks):
    assert page.numbers("#blocks", "Block") == np.flatnonzero(
        np.isin(ancestors[:, 1], blocks)
    ).tolist()


def test_down_and_back_by_pointer(page, case):
    fit, ancestors, ends = case
    opening = f"All {fit['levels'][1]} blocks of level 1"
    assert page.text("#trail") == opening
    heights = page.each("#map, #toolbar", "node.offsetHeight")
    assert WINDOW[1] - 30 < sum(heights) <= WINDOW[1]

    tip = page.tip_at(0.99, 0.01)
    assert_counted(tip, ends[:, :, 1])
    page.browser.point("Down", "Up")
    assert_inside(page, ancestors, *blocks_in(tip))
    assert page.tip() == []
    assert_counted(page.tip_at(0.9, 0.1), ends[:, :, 0])
    page.click("#up")
    assert page.text("#trail") == opening

    page.click("#blocks td:first-child button", "3")
    assert_inside(page, ancestors, 3)
    assert page.text("#trail [aria-current]") == "Block 3 of level 1"
    page.browser.send("Back")
    wait_for(lambda: page.text("#trail") == opening)


def test_down_and_back_by_keyboard(page, case):
    _, ancestors, ends = case
    page.each("#level-choice :last-child", "node.focus()")
    page.browser.press("Tab", "Down", "Right", "Right")
    assert len(blocks_in(page.tip())) == 2
    assert_counted(page.tip(), ends[:, :, 1])
    page.browser.press("Down")
    [block] = blocks_in(page.tip())
    assert page.each("#map-speech") == [". ".join(page.tip())]
    page.browser.press("Enter")
    assert_inside(page, ancestors, block)
    page.browser.press("Backspace")
    assert blocks_in(page.tip()) == [block] and page.text("#map-reset") == ""
    page.browser.press("+", "Escape")
    assert page.tip() == [] and page.text("#map-reset") == "Zoom out"


def test_a_tip_does_not_outlast_a_zoom_or_a_scroll(page):
    corner = page.tip_at(0.01, 0.01)
    start, end = page.on_map((0.4, 0.4), (0.6, 0.6))
    page.browser.point(start, "Down", end, "Up")
    assert page.tip() == []
    assert page.tip_at(0.01, 0.01) not in ([], corner)
    page.browser.run("scrollBy(0, 1)")
    page.browser.settle()
    assert page.tip() == []
    page.click("#map-reset")
    assert page.tip_at(0.01, 0.01) == corner


def test_sorting_starts_at_the_top_and_print_keeps_the_headings(page, case):
    fit = case[0]
    page.click("#level-choice button", "Level 0")
    page.each("#blocks .scroll", "node.scrollTop = 900")
    page.click("#blocks th button", "Mean degree")
    assert page.each("#blocks .scroll", "node.scrollTop") == [0]
    degrees = sorted((row["mean_degree"] for row in fit["block_table"]), reverse=True)
    assert page.numbers("#blocks", "Mean degree") == pytest.approx(degrees[:100], abs=0.051)
    page.click("#blocks button", "Show more")

    assert page.tip_at(0.5, 0.5)
    sheets = page.printed()
    rows = [re.findall(r"^ *\d+ +\d+ +\d+ +[\d.]+ +\d+% +>?[\d.]+%", text, re.M) for text in sheets]
    assert sum(map(len, rows)) == fit["blocks"] and sum(map(bool, rows)) > 1
    for text in itertools.compress(sheets, rows):
        assert re.search("Block .* Nodes .* Certainty .* members", " ".join(text.split()))
    assert not re.search(r"lock \d+ \(\d+ nodes\)|Save as", "".join(sheets))
