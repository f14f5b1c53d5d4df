"""What the programs share: options, defaults, progress and exit statuses."""
import os
import pty
import re
import resource
import select
import signal
import subprocess

import pytest

LINES = b"1 2\n" * 100000


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["in"], "-o STORE is missing"),
        (["-o", "out"], "INPUT"),
        (["in", "-o"], "needs its STORE"),
        (["--colour"], "unknown option --colour"),
        (["-z"], "unknown option -z"),
        (["--directed=no"], "takes no value"),
        (["--directed", "--undirected"], "cannot go together"),
        (["--format", "json"], "metis"),
        (["-o", "out", "in", "--columns", "1"], "--columns"),
        (["-o", "out", "-", "-"], "only once"),
        *((["--threads", text], "from 1 to") for text in ["0", "-1", "2x", "", " 2", "1.000"]),
        (["--threads", 2**64 + 1], "from 1 to"),
        *((["--memory", text], "at least 32M") for text in ["512", "31M", "1X", "nan", "1e30G"]),
    ],
)
def test_wrong_usage(sbm, arguments, words):
    outcome = sbm.run("ingest", *arguments, status=2)
    assert words in outcome.stderr and outcome.stderr.count("\n") == 1
    assert outcome.stdout == "" and list(sbm.folder.iterdir()) == []


@pytest.mark.parametrize("size", ["32M", "32m", "0.5G", "1GiB", "64MB", "33554432"])
def test_sizes_and_quiet(sbm, size):
    assert sbm.run("ingest", "-", "-qo", "out", f"--memory={size}", stdin="1 2").stderr == ""


def test_a_fast_run_shows_no_progress_and_closes_with_its_cost(sbm):
    summary = sbm.run("ingest", "-o", "out", "-", stdin="1 2").stderr
    assert re.search(r"\nDone in [\d.]+ s; peak memory [\d.]+M\.\n$", summary)
    assert "\r" not in summary


@pytest.mark.parametrize("limit", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_the_default_cap_is_half_of_a_resource_limit(sbm, unsanitized, limit):
    def restrict():
        resource.setrlimit(limit, (100 << 20, 100 << 20))

    text = sbm.run("ingest", "--memory", "2G", "--help", preexec_fn=restrict).stdout
    assert "(default: 50M)" in text
    assert max(map(len, text.splitlines())) <= 80


def test_a_terminal_gets_a_bar(sbm):
    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    options = {"stdin": subprocess.PIPE, "stderr": theirs, "env": {**os.environ, "TERM": "xterm"}}
    shown = b""
    with sbm.start("ingest", "-o", "out", "-", **options) as run:
        for _ in range(600):
            run.stdin.write(LINES)
            if select.select([ours], [], [], 0.1)[0]:
                shown += os.read(ours, 4096)
            if b"\x1b[K" in shown:
                break
    os.close(ours)
    os.close(theirs)
    assert run.returncode == 0 and re.search(rb"\rreading lines: [\d,]+.*\x1b\[K", shown)


def test_a_closed_pipe_ends_quietly_and_a_full_disk_does_not(sbm):
    store = sbm.ingest([(1, 2)])
    reading, writing = os.pipe()
    os.close(reading)
    with sbm.start("info", "--edges", store, stdout=writing, stderr=subprocess.PIPE) as run:
        assert (run.stderr.read(), run.wait()) == (b"", -signal.SIGPIPE)
    os.close(writing)
    with open("/dev/full", "wb") as full:
        with sbm.start("info", "--json", store, stdout=full, stderr=subprocess.PIPE) as run:
            assert b"No space left" in run.stderr.read() and run.wait() == 1
