"""Stopping a fit, and going on with it. tests/unit/fit/resuming.c stops one at every step."""
import re
import signal
import subprocess
import time

import pytest

from tests.support.long_fits import await_checkpoints, checkpoint_of, result, simulate_store
from tests.support.programs import Fit

GRAPH = ("--nodes", 20_000, "--blocks", 6, "--degree", 16, "--mixing", 0.4, "--hubs")


@pytest.fixture(scope="module")
def store(module_sbm):
    return simulate_store(module_sbm.fresh_path(".sbm"), *GRAPH)


@pytest.fixture(scope="module")
def unbroken(module_sbm, store):
    return result(module_sbm.fit(store))


def stop(sbm, store, output, number):
    line = ("fit", "--resume", "--checkpoint-every", 0, "-o", output, store)
    with sbm.start(*line, stderr=subprocess.PIPE) as process:
        await_checkpoints(process, output, 5)
        process.send_signal(number)
        said = process.communicate()[1].decode()
    assert checkpoint_of(output).exists() and not output.exists()
    return process.returncode, said


def test_a_fit_survives_each_signal_in_turn(sbm, store, unbroken):
    output = sbm.fresh_path()
    for number in (signal.SIGTERM, signal.SIGINT):
        status, said = stop(sbm, store, output, number)
        assert status == 1 and "--resume" in said
    assert stop(sbm, store, output, signal.SIGKILL)[0] == -signal.SIGKILL
    outcome = sbm.run("fit", "--resume", "--threads", 1, "--memory", "32M", "-o", output, store)
    assert "resuming after pass" in outcome.stderr
    assert result(Fit(output, outcome)) == unbroken and list(sbm.folder.iterdir()) == [output]


def test_a_checkpoint_that_does_not_belong_is_refused_and_kept(sbm, store):
    output = sbm.fresh_path()
    stop(sbm, store, output, signal.SIGTERM)
    saved = checkpoint_of(output).read_bytes()

    def refusal(*arguments):
        return sbm.run("fit", "-o", output, *arguments, status=1).stderr

    assert "--resume" in refusal(store)
    other = simulate_store(sbm.fresh_path(".sbm"), *GRAPH, "--seed", 2)
    assert "another store" in refusal("--resume", other)
    start = sbm.fit(store).path
    for options in (
        *(["-k", 5], ["--model", "bernoulli"], ["--cases", 9], ["--controls", 9], ["--hard"]),
        *(["--seed", 2], ["--effort", 2], ["--holdout", 0.1], ["--init", start]),
    ):
        assert "other options" in refusal("--resume", *options, store)
    assert checkpoint_of(output).read_bytes() == saved

    for damaged in (saved[:-9], saved[:500] + bytes([saved[500] ^ 1]) + saved[501:]):
        checkpoint_of(output).write_bytes(damaged)
        assert "damaged" in refusal("--resume", store)


def test_a_signal_while_the_outputs_are_written_loses_nothing(sbm):
    truth, output = sbm.fresh_path(".tsv"), sbm.fresh_path()
    graph = ("--nodes", 150_000, "--blocks", 2, "--degree", 18, "--mixing", 0, "--truth", truth)
    store = simulate_store(sbm.fresh_path(".sbm"), *graph)
    with sbm.start("fit", "-q", "--posterior", "--init", truth, "-o", output, store) as process:
        while process.poll() is None and not any(sbm.folder.rglob("memberships.tsv")):
            time.sleep(0.0005)
        process.terminate()
    assert process.returncode == 0 and (output / "posterior.tsv").exists()


def cap_named_in(refusal):
    return int(re.search(r"--memory (\d+)M", refusal).group(1))


@pytest.mark.slow
def test_a_k_too_large_for_the_cap_is_refused_before_the_work(sbm):
    graph = ("--nodes", 3000, "--blocks", 1000, "--degree", 2, "--mixing", 0)
    store, output = simulate_store(sbm.fresh_path(".sbm"), *graph), sbm.fresh_path()
    options = ("-k", 1000, "-o", output, store)
    refusal = sbm.run_capped(32, "fit", *options, status=1).stderr
    assert "k×k" in refusal and "Expecting" not in refusal
    assert list(sbm.folder.iterdir()) == [store]
    outcome = sbm.run_capped(cap_named_in(refusal), "fit", *options)
    assert result(Fit(output, outcome)) == result(sbm.fit(store, "-k", 1000))


@pytest.mark.slow
def test_a_search_that_outgrows_the_cap_names_a_size_that_works(sbm):
    graph = ("--nodes", 28_000, "--blocks", 700, "--degree", 36, "--mixing", 0)
    store, output = simulate_store(sbm.fresh_path(".sbm"), *graph), sbm.fresh_path()
    options = ("-k", "2:1000", "-o", output, store)
    refusal = sbm.run_capped(32, "fit", *options, status=1).stderr
    assert "--resume" in refusal and checkpoint_of(output).exists()
    outcome = sbm.run_capped(cap_named_in(refusal), "fit", "--resume", *options)
    assert "resuming after pass" in outcome.stderr
    assert result(Fit(output, outcome)) == result(sbm.fit(store, "-k", "2:1000"))
