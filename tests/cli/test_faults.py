"""Full disks, failed allocations and signals at every point: an output is whole or absent."""
import json
import os
import re
import shutil
import signal

import pytest

from tests.support import faults
from tests.support.shapes import clique_ring

pytestmark = pytest.mark.usefixtures("unsanitized")

KINDS = ["write", "allocation", "kill", "interrupt"]
NOTES = {"notes.txt": b"mine", "plots/a.png": b"also mine"}


def ring(size):
    return [(f"n{node}", (node + step) % size) for node in range(size) for step in (1, 2)]


def check_ending(kind, outcome):
    """Returns whether the run claims success."""
    if kind == "kill":
        assert outcome.status == -signal.SIGKILL
    elif outcome.status != 0:
        assert outcome.status in (1, -signal.SIGINT), outcome.stderr
        assert len(outcome.stderr.replace(faults.MARK, "").splitlines()) == 1, outcome.stderr
    return outcome.status == 0


def survive_faults(sbm, kind, program, old_arguments, new_arguments, read, notes=NOTES):
    """Replaces an output that also holds a user's `notes`. `read` gives what must not vary."""
    home, saved = sbm.folder / "home", sbm.folder / "saved"
    target = home / "out"
    sbm.run(program, "-o", saved, *old_arguments)
    sbm.run(program, "-o", sbm.folder / "wanted", *new_arguments)
    old, new = read(saved), read(sbm.folder / "wanted")
    assert old != new
    for name, data in notes.items():
        (saved / name).parent.mkdir(exist_ok=True)
        (saved / name).write_bytes(data)

    shutil.copytree(saved, target)
    arguments = ["--quiet", "--force", "-o", target, *new_arguments]
    for outcome in faults.each_fault(kind, sbm.command(program, *arguments)):
        finished = check_ending(kind, outcome)
        assert read(target) in ([new] if finished else [old, new] if kind == "kill" else [old])
        assert notes.items() <= faults.contents(target).items()
        if os.listdir(home) != ["out"]:
            sbm.run(program, *arguments)
            assert read(target) == new
        assert os.listdir(home) == ["out"]
        assert notes.items() <= faults.contents(target).items()
        assert not any(path.is_symlink() for path in target.iterdir())
        shutil.rmtree(home)
        shutil.copytree(saved, target)


def read_store(path):
    return {name: data for name, data in faults.contents(path).items() if name not in NOTES}


@pytest.mark.parametrize("notes", [NOTES, {}], ids=["with notes", "alone"])
@pytest.mark.parametrize("kind", KINDS)
def test_replacing_a_store(sbm, kind, notes):
    old, new = sbm.write_edges(ring(9)), sbm.write_edges(ring(40))
    survive_faults(sbm, kind, "ingest", [old], [new], read_store, notes)


@pytest.mark.parametrize(
    "traits, notes", [("no-exchange", {}), ("no-exchange no-links", {"notes.txt": b"mine"})]
)
def test_a_poor_file_system_mixes_nothing_and_the_next_run_mends_the_rest(sbm, traits, notes):
    saved, source = sbm.ingest(ring(9)), sbm.write_edges(ring(40))
    versions = [faults.contents(saved), faults.contents(sbm.ingest(source))]
    for name, data in notes.items():
        (saved / name).write_bytes(data)
    target = shutil.copytree(saved, sbm.folder / "out")
    line = sbm.command("ingest", "-q", "--force", "-o", target, source)
    for _ in faults.each_fault("kill", line, traits):
        assert notes.items() <= faults.contents(target).items()
        assert any(read_store(target).items() <= files.items() for files in versions)
        refusal = sbm.run("ingest", "-o", target, source, status=1, env=faults.machine(traits))
        assert "--force" in refusal.stderr and read_store(target) in versions
        shutil.rmtree(target)
        shutil.copytree(saved, target)
    assert faults.contents(target) == {**versions[1], **notes}


def read_fit(path):
    """Without what varies between runs: the times, which the report also shows."""
    files = read_store(path)
    files["report.html"] = files["report.html"].rstrip().endswith(b"</html>")
    files["fit.json"] = {**json.loads(files["fit.json"]), "run": None}
    return files


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_replacing_a_fit(sbm, kind):
    store = sbm.ingest((a, b) for a in range(16) for b in range(a // 8 * 8, a))
    survive_faults(sbm, kind, "fit", ["-k", 1, store], ["--posterior", store], read_fit)


def test_a_file_that_the_new_fit_lacks_goes_with_the_rest(sbm):
    store = sbm.ingest(ring(6))
    survive_faults(sbm, "kill", "fit", ["--posterior", "-k", 2, store], ["-k", 1, store], read_fit)


@pytest.mark.parametrize("kind", KINDS)
def test_a_first_store_is_whole_or_absent(sbm, kind):
    source = sbm.write_edges(ring(40))
    wanted = faults.contents(sbm.ingest(source))
    home = sbm.folder / "home"
    home.mkdir()
    for outcome in faults.each_fault(kind, sbm.command("ingest", "-q", "-o", home / "s", source)):
        finished = check_ending(kind, outcome)
        if finished or (home / "s").exists():
            assert finished or kind == "kill"
            assert faults.contents(home / "s") == wanted
        elif kind in ("write", "interrupt"):
            assert not os.listdir(home)
        shutil.rmtree(home)
        home.mkdir()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["write", "allocation"])
def test_a_fault_on_any_thread_ends_the_ingest(sbm, kind):
    source = sbm.write_edges((node % 400, node % 401 + 400) for node in range(140_000))
    wanted = faults.contents(sbm.ingest(source))
    line = sbm.command("ingest", "-q", "--threads", 2, "-o", "s", source)
    for outcome in faults.each_fault(kind, line, cwd=sbm.folder, timeout=60):
        assert faults.contents(sbm.folder / "s") == (wanted if check_ending(kind, outcome) else {})
        shutil.rmtree(sbm.folder / "s", ignore_errors=True)


@pytest.mark.parametrize("kind", ["write", "allocation"])
def test_a_listing_is_whole_or_fails(sbm, kind):
    store = sbm.ingest(ring(40))
    wanted = sbm.run("info", "--edges", store).raw
    for outcome in faults.each_fault(kind, sbm.command("info", "-q", "--edges", store)):
        assert not check_ending(kind, outcome) or outcome.raw == wanted


@pytest.mark.parametrize("kind", ["write", "allocation"])
def test_the_answers_from_a_hierarchy_are_whole_or_fail(sbm, kind):
    edges = sbm.write_edges(clique_ring(40, 6).edges)
    fit = sbm.fit(sbm.ingest(edges))
    assert len(fit["levels"]) > 1
    for arguments in [("predict", fit.path, edges), ("sim", "--from", fit.path, "-o", "-")]:
        wanted = sbm.run(*arguments).raw
        for outcome in faults.each_fault(kind, sbm.command(*arguments, "-q")):
            assert not check_ending(kind, outcome) or outcome.raw == wanted


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["write", "allocation"])
def test_runs_that_go_on_from_a_fit_are_whole_or_fail(sbm, kind):
    edges = clique_ring(90, 6).edges
    earlier = sbm.fit(sbm.ingest(edges[(edges % 17 > 0).all(axis=1) & (edges < 450).all(axis=1)]))
    options = ["-q", "--init", earlier.path, "--runs", 2, sbm.ingest(edges)]
    wanted = read_fit(sbm.fit(options[-1], *options[:-1]).path)
    home = sbm.folder / "home"
    home.mkdir()
    for outcome in faults.each_fault(kind, sbm.command("fit", "-o", home / "fit", *options)):
        assert not check_ending(kind, outcome) or read_fit(home / "fit") == wanted
        shutil.rmtree(home)
        home.mkdir()


def test_a_small_disk_is_noticed_before_the_input_ends(sbm):
    source = sbm.folder / "long.txt"
    source.write_bytes(b"1 2\n" * 12_000_000 + b"malformed\n")
    outcome = sbm.run("ingest", "-o", "s", source, status=1, env=faults.environment("space", 9**7))
    assert "Forecast" in outcome.stderr and "not enough disk space" in outcome.stderr
    assert os.listdir(sbm.folder) == ["long.txt"]


def test_without_holes_the_forecast_adds_the_pairs_to_the_buckets(sbm):
    """A million pairs of two 4-byte tokens are 7.6M, which holes give back as the buckets grow."""
    source = sbm.write_edges((node % 1000, node // 1000 + 1000) for node in range(1_000_000))

    def ingest(free, traits, status):
        variables = faults.environment("space", free << 20, traits)
        line = ("ingest", "-o", sbm.fresh_path(), source)
        return sbm.run(*line, status=status, env=variables).stderr

    def temporaries(traits):
        return int(re.search(r"(\d+)M of temporaries", ingest(1000, traits, 0)).group(1))

    buckets = 2 * 1_000_000 * 3  # a key of at most 22 bits for each end
    assert temporaries("") == 8
    assert temporaries("no-holes") >= (8_000_000 + buckets) / 2**20
    ingest(4, "", 0)
    assert "not enough disk space" in ingest(4, "no-holes", 1)
