"""What a fit answers, against the programs' own outputs."""
import filecmp
import html
import io
import pickle
import shutil
import sys
from contextlib import closing

import networkx
import numpy as np
import pandas
import pytest

import sbm
from tests.support import browsers
from tests.support.programs import ROOT, measure


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A ring of cliques, which has levels."""
    fit = sbm.fit(networkx.ring_of_cliques(40, 8), posterior=True)
    path = tmp_path_factory.mktemp("saved") / "fit"
    fit.save(path)
    return fit, path


def frame(text):
    return pandas.read_csv(io.StringIO(text), sep="\t", float_precision="round_trip")


def test_levels(saved):
    fit, path = saved
    hierarchy = frame((path / "hierarchy.tsv").read_text())
    assert len(fit.levels) > 1
    for level, name in enumerate(hierarchy):
        assert fit.labels_at(level).tolist() == hierarchy[name][fit.labels].tolist()
    assert list(fit.to_pandas()) == ["node", "block", "probability", *hierarchy.columns[1:]]
    with pytest.raises(IndexError):
        fit.labels_at(len(fit.levels))


def test_tables(programs, saved):
    fit, path = saved
    for name, level in (("links", 0), ("links", 1), ("thetas", 0), ("omegas", 0)):
        flags = ["--level", level] if name == "links" else []
        expected = frame(programs.run("export", f"--{name}", *flags, path).stdout)
        pandas.testing.assert_frame_equal(
            pandas.DataFrame(fit.table(name, level)), expected, check_dtype=False
        )
    assert fit.table("links")["edges"].dtype == np.int64
    posterior = fit.table("posterior")
    assert np.bincount(posterior["node"], posterior["probability"]) == pytest.approx(1)


def test_predict(programs, saved):
    fit, path = saved
    pairs = np.random.default_rng(1).integers(320, size=(500, 2))
    expected = frame(programs.run("predict", path, programs.write_edges(pairs)).stdout)
    assert fit.predict(pairs) == pytest.approx(expected["probability"], rel=1e-8)
    assert fit.predict([]).shape == (0,)
    with pytest.raises(ValueError, match="no node 999.*allow_unknown=True"):
        fit.predict([(1, 999)])
    assert np.isnan(fit.predict([(1, 999), (1, 2)], allow_unknown=True)).tolist() == [True, False]


def test_simulate(programs, saved):
    fit, path = saved
    programs.run("sim", "--from", path, "--keep-ids", "--seed", 4, "-o", "drawn")
    drawn = fit.simulate(4, keep_ids=True)
    assert np.array_equal(drawn.edges, np.loadtxt(programs.folder / "drawn", np.int64))
    assert np.array_equal(drawn.nodes, fit.nodes) and np.array_equal(drawn.labels, fit.labels)


def test_weights_are_predicted_and_drawn(edges):
    fit = sbm.fit(edges, weights=np.random.default_rng(1).normal(50, 1, len(edges)))
    assert fit.predict_weights(edges[:9]) == pytest.approx(50, abs=1)
    assert fit.simulate().weights.mean() == pytest.approx(50, abs=1)


def test_saved_and_pickled_fits_keep_the_callers_ids(tmp_path):
    fit = sbm.fit(networkx.grid_2d_graph(12, 3), k=2)
    fit.save(tmp_path / "fit")
    with pytest.raises(FileExistsError, match="force=True"):
        fit.save(tmp_path / "fit")
    fit.save(tmp_path / "fit", force=True)
    copies = [sbm.load(tmp_path / "fit"), pickle.loads(pickle.dumps(fit))]
    shutil.rmtree(tmp_path / "fit")
    pair = [((0, 0), (0, 1))]
    for copy in copies:
        assert copy.nodes.tolist() == fit.nodes.tolist()
        assert np.array_equal(copy.labels, fit.labels)
        assert copy.predict(pair) == fit.predict(pair)


PICKLING = """
import pickle, sys, sbm
with open(sys.argv[2], "wb") as file:
    pickle.dump(sbm.load(sys.argv[1], memory="32M"), file)
"""


def test_a_large_fit_is_resident_once_while_it_is_pickled(saved, tmp_path):
    mib = 64
    path = shutil.copytree(saved[1], tmp_path / "fit")
    with open(path / "report.html", "ab") as page:
        page.writelines(bytes([byte]) * (2**20 + 1) for byte in range(mib))
    idle = measure([sys.executable, "-c", "import sbm"])
    pickling = measure([sys.executable, "-c", PICKLING, str(path), str(tmp_path / "pickle")])
    assert (pickling.peak - idle.peak) / 2**20 < 1.5 * mib

    pickle.loads((tmp_path / "pickle").read_bytes()).save(tmp_path / "again")
    assert filecmp.cmp(path / "report.html", tmp_path / "again/report.html", shallow=False)


def test_damage(saved, tmp_path):
    for name in ("model.bin", "memberships.tsv"):
        path = shutil.copytree(saved[1], tmp_path / name)
        (path / name).write_bytes((path / name).read_bytes()[:41])
        with pytest.raises(sbm.DamagedError):
            sbm.load(path)


def test_display(saved):
    fit, path = saved
    page = fit._repr_html_().split('srcdoc="')[1].split('"')[0]
    assert html.unescape(page) == (path / "report.html").read_text()
    assert "/proc/" not in page
    assert [fit.summary["run"][key] for key in ("command", "store", "output")] == [None] * 3
    assert '"runs": "runs=5"' in html.unescape(page)


# Clicks a block, and tells the notebook what came of it.
PROBE = """<script>
const seen = [];
addEventListener("error", (event) => seen.push(event.message));
addEventListener("load", () => {
  const shown = () => document.getElementById("explorer").textContent, before = shown();
  document.querySelector("#explorer tbody button").click();
  setTimeout(() => parent.postMessage([seen, document.title, shown() !== before], "*"), 100);
});
</script>"""


def test_the_display_works_in_a_notebooks_page(saved, tmp_path):
    browser = browsers.start("chromium", tmp_path) or pytest.skip("chromium is not installed")
    frame = saved[0]._repr_html_().replace("&lt;style", html.escape(PROBE) + "&lt;style", 1)
    listener = "<script>addEventListener('message', (event) => window.told = event.data)</script>"
    (tmp_path / "notebook.html").write_text(f"<!doctype html><meta charset=utf-8>{listener}{frame}")
    with closing(browser):
        browser.send("Navigate", url=(tmp_path / "notebook.html").as_uri())
        told = browsers.wait_for(lambda: browser.run("return window.told"))
    assert told == [[], "40 blocks in the graph", True]


def test_an_output_keeps_the_callers_order(edges, tmp_path):
    sbm.fit(edges, nodes=range(89, -1, -1), output=tmp_path / "fit")
    assert sbm.load(tmp_path / "fit").nodes.tolist() == list(range(89, -1, -1))


def test_a_fit_of_release_0_1_opens():
    old = ROOT / "tests" / "data" / "fit-version-1"
    fit, expected = sbm.load(old), frame((old / "predicted.tsv").read_text())
    assert fit.levels == [3] and len(fit.to_pandas()) == 40
    assert fit.table("links")["edges"].dtype == np.float64  # it has rates, and no counts
    assert fit.predict(expected) == pytest.approx(expected["probability"], rel=1e-8)


def test_warnings_name_keywords(edges):
    checks = sbm.fit(edges, k=(1, 2)).summary["diagnostics"]
    assert checks["below_block_limit"]["statement"].endswith("the upper limit that k gave.")
