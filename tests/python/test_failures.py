"""Errors, interruption and leaks."""
import ctypes
import gc
import os
import re
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import networkx
import numpy as np
import pandas
import pytest

import sbm
from tests.support.programs import execute


@pytest.mark.parametrize(
    "graph, options, kind, words",
    [
        (np.zeros((5, 3), int), {}, ValueError, r"shape \(m, 2\)"),
        (np.zeros((2, 2, 2), int), {}, ValueError, "shape"),
        (np.arange(10).reshape(2, 5), {}, ValueError, r"need \.T"),
        (pandas.DataFrame(1 - np.eye(4, dtype=int)), {}, ValueError, "a column for each node"),
        ({0: [1, 2], 1: [0, 2], 2: [0, 1]}, {}, ValueError, "a column for each node"),
        ({"id": [1], "user_id": [2], "friend_id": [3]}, {}, ValueError, "columns="),
        ([(1, 2, 3)], {"weights": 2}, ValueError, "count from 1"),
        ({"a": [1], "b": [2]}, {"weights": "b"}, ValueError, "different columns"),
        ({"a": [1], "b": [2]}, {"weights": True}, ValueError, "name the column"),
        (networkx.path_graph(3), {"directed": True}, ValueError, "is undirected"),
        ([(1, 2)], {"attributes": {"x": ["a", "b"]}}, ValueError, "not numbered 0 to 1"),
        ([(1, 2)], {"attributes": {1: "a", 2: "b"}}, ValueError, "a list or an array"),
        ("edges.txt", {"init": [0, 1]}, ValueError, "no order"),
        (networkx.Graph([(1, 0)]), {"init": pandas.Series([0, 1])}, ValueError, "could be node 0"),
        ([(0, 1)], {"init": [0, None]}, ValueError, "some are missing"),
        ([(0, 1)], {"attributes": {"id": [0, 0], "x": [1, 2]}}, ValueError, "two rows .* id 0"),
        ([(0, 1)], {"nodes": 2}, ValueError, r"range\(n\)"),
        ([(0, 1)], {"progress": True}, TypeError, "must be a function"),
        ([(0, 0)], {"bipartite": True, "init": {0: 1}}, ValueError, "either side"),
        (np.arange(6), {}, ValueError, "shape"),
        ([1, 2, 3], {}, ValueError, "pair"),
        ([(1, 2), (3,)], {}, ValueError, "differ in length"),
        (np.array([[0.0, 1.0]]), {}, ValueError, "floats"),
        ([("a", 1.5)], {}, ValueError, "floats"),
        (np.array([[0.5, 1, 2]]), {"weights": True}, ValueError, "float"),
        (np.array([[0, 1], [2, np.nan]]), {}, ValueError, "missing"),
        ([("a", "b"), ("b", None)], {}, ValueError, "edge 1: .* missing; use skip_missing=True"),
        (pandas.DataFrame([[1, 2], [2, None]], dtype="Int64"), {}, ValueError, "missing"),
        (np.ma.masked_equal([[1, 2], [2, 9]], 9), {}, ValueError, "missing"),
        ([("a\0", "b")], {}, ValueError, "NUL"),
        ([("a" * 40000, "b")], {}, ValueError, "longer than the limit"),
        ([], {}, ValueError, "empty"),
        (np.empty((0, 2)), {}, ValueError, "empty"),
        ([(1, 1)], {}, ValueError, "only self-loops"),
        (None, {}, TypeError, "NoneType"),
        ("absent.txt", {}, FileNotFoundError, "absent.txt"),
        ([(1, 2)], {"weights": [1, 2]}, ValueError, "1 edges, but 2 weights"),
        ([(1, 2)], {"weights": [np.inf]}, ValueError, "infinite"),
        ([(1, 2)], {"weights": ["x"]}, ValueError, "real numbers"),
        ([(1, 2)], {"nodes": [1, "1"]}, ValueError, "two nodes have the id"),
        ([(1, 2)], {"colour": 1}, TypeError, "no option 'colour'"),
        ([(1, 2)], {"k": 0}, ValueError, "k must be"),
        ([(1, 2)], {"k": 3}, ValueError, "use k=2 or fewer"),
        ([(1, 2)], {"memory": "1M"}, ValueError, "at least 32M"),
        ([(1, 2)], {"resume": True}, ValueError, "resume=True needs the option output"),
        ([(1, 2)], {"covariates": "same:x"}, ValueError, "needs the table of attributes"),
        ([(1, 2)], {"attributes": {"id": [8, 9], "x": [1, 2]}}, ValueError, "^attributes"),
        ([(n, n + 1) for n in range(5000)], {"k": 4000, "memory": "32M"}, MemoryError, 'memory="'),
    ],
)
def test_refusals(graph, options, kind, words):
    with pytest.raises(kind, match=words) as raised:
        sbm.fit(graph, **options)
    assert not re.search("--|sbm-|/proc/", str(raised.value))


def test_skip_missing(monkeypatch):
    monkeypatch.setattr(sbm._arrays, "CHUNK", 2)  # so that one part has no NaN
    frame = pandas.DataFrame({"a": [1, 2, 3], "b": [2, 3, None]})
    assert sbm.fit(frame, skip_missing=True).summary["edges"] == 2


@pytest.mark.parametrize("program", ["ingest", "fit"])
def test_every_option_of_the_programs_has_a_name(programs, program):
    flags = re.findall(r"^ +(?:-\w, )?--([a-z-]+)", programs.run(program, "--help").stdout, re.M)
    assert len(flags) > 10
    for flag in set(flags) - {"help", "version", "quiet", "undirected", "no-header", "no-comments"}:
        with pytest.raises(ValueError, match="must be"):
            sbm._library.Settings({flag.replace("-", "_"): ""})


def test_a_small_graph_needs_no_disk(edges, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    monkeypatch.chdir(tmp_path)
    fit = sbm.fit(edges, attributes={"odd": np.arange(90) % 2})
    assert len(fit.predict(edges)) == len(edges) and len(fit.simulate().nodes) == 90
    assert not os.listdir()


class Heap(ctypes.Structure):
    """What mallinfo2 returns."""
    _fields_ = [("before", ctypes.c_size_t * 4), ("mapped", ctypes.c_size_t),
                ("between", ctypes.c_size_t * 2), ("used", ctypes.c_size_t),
                ("after", ctypes.c_size_t * 2)]


def holdings():
    heap = ctypes.CFUNCTYPE(Heap)(("mallinfo2", ctypes.CDLL(None)))()
    for thread in threading.enumerate():
        if thread.name == "sbm":
            thread.join()
    return SimpleNamespace(
        descriptors=len(os.listdir("/proc/self/fd")), threads=threading.active_count(),
        mappings=len(Path("/proc/self/maps").read_text().splitlines()),
        objects=sys.getallocatedblocks(), heap=heap.used + heap.mapped,
    )


def test_a_signal_stops_a_fit_and_leaves_nothing(monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    noise = np.random.default_rng(1).integers(100_000, size=(600_000, 2))
    descriptors, stages = holdings().descriptors, []

    def interrupt():
        while not any(tmp_path.glob("*/graph")):
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=interrupt, daemon=True).start()
        sbm.fit(noise, effort=100, progress=lambda *_: stages.append(threading.get_ident()))
    signal.signal(signal.SIGINT, previous)
    assert set(stages) == {threading.get_ident()}
    assert not os.listdir(tmp_path) and holdings().descriptors == descriptors


def test_the_interpreter_runs_while_the_library_waits(tmp_path, edges):
    """The library reads a pipe that only Python can fill, so a held lock would hang."""
    script = f"""if True:
        import os, sbm, threading, time
        def write():
            with open("pipe", "w") as pipe:
                time.sleep(0.05)
                pipe.writelines(f"{{a}} {{b}}\\n" for a, b in {edges.tolist()})
        os.mkfifo("pipe")
        threading.Thread(target=write).start()
        print(sbm.fit("pipe").summary["edges"])"""
    assert int(execute([sys.executable, "-c", script], cwd=tmp_path, timeout=120).raw) == len(edges)


def test_a_signal_ends_the_wait_for_a_pipe(tmp_path):
    script = """if True:
        import os, sbm, signal
        os.mkfifo("pipe")
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        sbm.fit("pipe")"""
    outcome = execute([sys.executable, "-c", script], status=None, cwd=tmp_path, timeout=120)
    assert outcome.stderr.endswith("KeyboardInterrupt\n")


def test_threads_fit_side_by_side(edges):
    def describe(seed):
        fit = sbm.fit(edges, k=5, seed=seed)
        return fit.probabilities.tolist(), fit.predict(edges).tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(describe, range(8))) == [*map(describe, range(8))]


def test_an_exception_in_progress_or_in_a_chunk_comes_through(edges):
    with pytest.raises(ZeroDivisionError):
        sbm.fit(edges, progress=lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        sbm.fit(edges if part else 1 / 0 for part in (1, 0))


def test_a_thousand_fits_leak_nothing():
    def work(count):
        for seed in range(count):
            fit = sbm.fit([(0, 1), (1, 2), (0, 2), (2, 3)], k=1, seed=seed)
            if seed % 5 == 0:
                sbm.fit(fit.nodes.reshape(2, 2), attributes={"x": list("abab")}).predict([(0, 3)])
                with pytest.raises(ValueError):
                    sbm.fit([(0, 1)], k=5)
        gc.collect()
        return holdings()

    before, after = work(50), work(1000)
    assert (after.descriptors, after.threads) == (before.descriptors, before.threads)
    # The least that a fit could lose is one mapping, one object, or 32 bytes of C's heap.
    assert after.mappings - before.mappings < 500
    assert after.objects - before.objects < 500
    assert after.heap - before.heap < 16_000


def test_kept_fits_hold_no_descriptors(edges):
    before = holdings().descriptors
    fits = [sbm.fit(edges, k=2) for _ in range(3)]
    assert holdings().descriptors == before and len(fits[0].predict(edges)) == len(edges)


def test_forecast(edges):
    assert "A pass takes" in sbm.forecast(edges, k=2)
