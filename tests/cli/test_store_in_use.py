"""A store that is replaced, removed or cut while a fit reads it."""
import os
import resource
import shutil
import signal
import subprocess

import pytest

from tests.support import faults
from tests.support.long_fits import result, simulate_store
from tests.support.programs import Fit

pytestmark = pytest.mark.usefixtures("unsanitized")

OPTIONS = ("-k", 2, "--memory", "32M", "--threads", 1)


@pytest.fixture(scope="module")
def original(module_sbm):
    graph = ("--nodes", 30_000, "--blocks", 2, "--degree", 200, "--mixing", 0.1)
    store = simulate_store(module_sbm.fresh_path(".sbm"), *graph)
    assert len(list(store.glob("shard-*"))) > 5
    return store


@pytest.fixture(scope="module")
def undisturbed(module_sbm, original):
    return result(module_sbm.fit(original, *OPTIONS))


@pytest.fixture
def store(sbm, original):
    return shutil.copytree(original, sbm.folder / "s")


def disturbed_fit(sbm, store, disturb, mappings=1, descriptors=None):
    """Stops the fit just after it has mapped so many shards, and returns its status and words."""

    def limit():
        if descriptors:
            resource.setrlimit(resource.RLIMIT_NOFILE, descriptors)

    line = ("fit", "-q", *OPTIONS, "--checkpoint-every", 0, "-o", "fit", store)
    variables = {**os.environ, **faults.environment("pause", mappings)}
    with sbm.start(*line, env=variables, stderr=subprocess.PIPE, preexec_fn=limit) as process:
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        try:
            disturb(process.pid)
        finally:
            process.send_signal(signal.SIGCONT)
        said = process.communicate()[1].decode()
    return process.returncode, said.replace(faults.MARK, "")


def replace(sbm, store):
    sbm.run("ingest", "--force", "-o", store, "-", stdin="1 2\n")


@pytest.mark.parametrize("removed", [False, True])
def test_a_fit_goes_on_with_the_graph_that_it_began(sbm, store, undisturbed, removed):
    def disturb(_):
        shutil.rmtree(store) if removed else replace(sbm, store)

    assert disturbed_fit(sbm, store, disturb, descriptors=(16, 256)) == (0, "")
    assert result(Fit(sbm.folder / "fit", None)) == undisturbed


def test_a_store_too_large_to_hold_open_is_called_replaced(sbm, store):
    status, said = disturbed_fit(sbm, store, lambda _: replace(sbm, store), descriptors=(16, 16))
    assert status == 1 and f"{store} was replaced" in said and "damaged" not in said


def test_a_shard_cut_while_it_is_mapped_is_named(sbm, store, original, undisturbed):
    shards = []

    def cut_mapped_shard(pid):
        with open(f"/proc/{pid}/maps") as maps:
            shards.extend(line.split()[-1] for line in maps if "shard-" in line)
        os.truncate(shards[0], 0)

    status, said = disturbed_fit(sbm, store, cut_mapped_shard, mappings=12)
    assert status == 1 and said.startswith(f"sbm-fit: {shards[0]} was cut short")
    shutil.copytree(original, store, dirs_exist_ok=True)
    outcome = sbm.run("fit", *OPTIONS, "--resume", "-o", "fit", store)
    assert "resuming after pass" in outcome.stderr
    assert result(Fit(sbm.folder / "fit", outcome)) == undisturbed
