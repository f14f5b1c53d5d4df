"""report.html, as headless Chromium draws it."""
import html
import itertools
import json
import re
import shutil

import numpy as np
import pytest

from tests.support.planted import communities, draw, flow
from tests.support.programs import execute, write_edges
from tests.support.shapes import clique_ring

pytestmark = pytest.mark.slow

# Goes before the page's own script, and reports once the page has loaded.
PROBE = """<script>
const errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("securitypolicyviolation", (event) => errors.push(event.blockedURI));
addEventListener("load", () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((node) => node.textContent);
  const canvas = all("#map")[0];
  // Points at a share of the way across and down the canvas, and returns the tip.
  const point = (across, down, type = "pointermove") => {
    const box = canvas.getBoundingClientRect();
    canvas.dispatchEvent(new PointerEvent(type, {
      pointerId: 1, clientX: box.left + across * box.width, clientY: box.top + down * box.height,
    }));
    return texts("#tip div");
  };
  const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
  const dark = pixels.filter((red, at) => at % 4 === 0 && red < 60 && pixels[at + 2] > 80).length;
  const seen = {
    errors,
    dark,
    text: document.body.innerText,
    tags: all("*").map((node) => node.localName),
    rows: all("#blocks tbody tr").map((row) => [...row.cells].map((cell) => cell.textContent)),
    ids: all("#blocks tbody tr").map((row) => [...row.querySelectorAll("bdi")])
      .map((nodes) => nodes.map((node) => node.textContent)),
    charts: all("svg").map((node) => node.outerHTML),
    corners: [point(0, 0), point(1, 0), point(1, 1)],
  };
  point(0.4, 0.4, "pointerdown");
  point(0.6, 0.6, "pointerup");
  seen.zoomed = point(0, 0);
  all("#map-reset")[0].click();
  seen.restored = point(0, 0);
  all("#blocks th button")[0].click();
  seen.sorted = texts("#blocks td button");
  seen.levels = all("#levels tbody button").map((button) => {
    button.click();
    return {
      note: texts("#level-note")[0], corner: point(0, 0), text: document.body.innerText,
      members: all("#blocks tbody td.bar").filter((_, at) => at % 2 === 0)
        .map((cell) => Number(cell.textContent.replace(",", ""))),
    };
  });
  document.documentElement.textContent = JSON.stringify(seen);
});
</script>"""


def view(fit):
    """What the probe saw. No page may have an error, or a figure that is no number."""
    browser = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    page = fit.read("report.html").decode()
    assert not re.search(r"https?:|\b(src|href)=|url\(|@import", page)
    copy = fit.path / "probed.html"
    copy.write_text(page.replace("<style>", PROBE + "<style>", 1))
    line = [browser, "--headless", "--no-sandbox", "--disable-gpu", "--window-size=1200,900"]
    line += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    line += [f"--user-data-dir={fit.path / 'profile'}", "--dump-dom", copy.as_uri()]
    dom = execute(line, timeout=120).stdout
    seen = json.loads(html.unescape(dom[dom.index("{"):dom.rindex("}") + 1]))
    assert seen["errors"] == []
    assert not re.search("NaN|undefined|null|Infinity", str([seen["text"], seen["charts"]]))
    assert not re.search("NaN|undefined|null|Infinity", str(seen["levels"]))
    readable = [blocks for blocks in fit["levels"] if blocks <= 100] or fit["levels"][-1:]
    assert len(seen["rows"]) == readable[0]
    return seen


def test_two_cliques(sbm):
    cliques = [*itertools.combinations("abcde", 2), *itertools.combinations("wxyz", 2), ("c", "y")]
    fit = sbm.fit(sbm.ingest(cliques), "-k", 2, "--model", "bernoulli", "--hard", "--enumerate")
    seen = view(fit)
    assert seen["rows"][0][:6] == ["0", "5", "4.2", "95%", "100%", "1 (4.8%)"]
    assert seen["ids"] == [list("cabde"), list("ywxz")]
    assert seen["corners"][0][:3] == [
        "Inside block 0 (5 nodes)", "10 edges", "Edge probability 1 ± 0"
    ]
    assert seen["corners"][1][:3] == [
        "Block 0 (5 nodes) and block 1 (4 nodes)", "1 edge", "Edge probability 0.05 ± 0.049"
    ]
    assert seen["dark"] > 10_000 and seen["sorted"] == ["1", "0"]
    for words in ["94% of the edges stay inside", "512 labellings", fit["run"]["command"]]:
        assert words in seen["text"]


def test_the_saving_compares_like_with_like(sbm):
    """Dense blocks give the degree-corrected scores a large credit, which must cancel."""
    store = sbm.ingest(draw(communities(6, 0.1), 1200, 40, hubs=True).edges)
    fit = sbm.fit(store, "--hard")
    single = sbm.fit(store, "-k", 1, "--model", "degree-corrected")
    assert fit["model"] == "degree-corrected"
    text = view(fit)["text"]
    saved = float(re.search("saves ([0-9,.]+) nats", text)[1].replace(",", ""))
    assert saved == pytest.approx(single["description_length"] - fit["description_length"], 0.02)
    assert "are credited" in text


def test_a_searched_directed_fit(sbm):
    graph = draw(flow(6, 0.02), 1500, 14, hubs=True, directed=True)
    fit = sbm.fit(sbm.ingest(graph.edges, "--directed"), "--flat", "--holdout", 0.1)
    seen = view(fit)
    assert len(seen["charts"]) == 3 and " to block " in seen["corners"][1][0]
    assert seen["zoomed"] != seen["corners"][0] == seen["restored"]
    for words in ["the search chose", "The blocks are roles", f"{fit['holdout']['auc']:.3f}"]:
        assert words in seen["text"]


def test_one_block(sbm):
    seen = view(sbm.fit(sbm.ingest(draw(communities(1, 1), 500, 8).edges)))
    assert "found no division into blocks" in seen["text"]


def test_blocks_without_members_or_pairs(sbm):
    fit = sbm.fit(sbm.ingest([(0, 1), (0, 2), (0, 3), (4, 4)]), "-k", 5, "--model", "bernoulli")
    assert fit["diagnostics"]["few_blocks"]["statement"] in view(fit)["text"]


def test_ids_and_paths_stay_text(sbm):
    ids = ["</script><img>", "<!--<script>", "a&amp;b", "'\\u003c", "\u202eabc", "caf\udce9"]
    ids += ["=1+1", "x" * 500]
    source = sbm.fresh_path(".tsv")
    pairs = [*itertools.combinations(ids[:4], 2), *itertools.combinations(ids[4:], 2)]
    text = "source\ttarget\n" + "".join(f"{a}\t{b}\n" for a, b in pairs)
    source.write_bytes(text.encode(errors="surrogateescape"))
    store = sbm.ingest(source).rename(sbm.folder / "<img onerror=alert(1)>")
    seen = view(sbm.fit(store, "-k", 2))
    shown = [*ids[:4], r"\xe2\x80\xaeabc", r"caf\xe9", "=1+1", "x" * 60 + "..."]
    assert sorted(sum(seen["ids"], [])) == sorted(shown)
    assert f"2 blocks in {store.name}" in seen["text"]
    assert "img" not in seen["tags"] and seen["tags"].count("script") == 3


def test_hundreds_of_linked_blocks_stay_small(sbm):
    graph = draw(communities(400, 0.7), 12_000, 60, directed=True)
    start = write_edges(sbm.fresh_path(".tsv"), enumerate(graph.truth))
    store = sbm.ingest(graph.edges, "--directed")
    fit = sbm.fit(store, "--init", start, "--hard", "--model", "bernoulli")
    assert np.count_nonzero(fit["connectivity"]) > 110_000
    assert len(fit.read("report.html")) < 3 << 20
    seen = view(fit)
    assert "are left white" in seen["text"] and seen["dark"] > 300


def test_every_level_can_be_shown_and_says_what_it_leaves_out(sbm):
    graph = clique_ring(1100, 9)
    fit = sbm.fit(sbm.ingest(graph.edges))
    assert fit["blocks"] > 1024 and len(fit.read("report.html")) < 1 << 20
    seen = view(fit)
    assert f"into {len(fit['levels'])} levels" in seen["text"]
    assert "does not apply above 1,024 blocks" in seen["text"]
    ancestors = np.loadtxt(fit.path / "hierarchy.tsv", int, skiprows=1)
    for level, shown in enumerate(seen["levels"][::-1]):
        members = np.bincount(ancestors[graph.in_order(fit.labels()), level]).tolist()
        assert shown["members"] == (members if level else members[:200])
        assert shown["note"].startswith(f"This is level {level}")
        assert ("only the 200 largest" in shown["note"]) == (level == 0)
        assert shown["corner"][0].startswith("Inside block")
