"""Outputs in awkward places: on overlayfs, as in a container, and under long names."""
import os
import shlex
import signal
import subprocess

import pytest

from tests.support import faults, programs
from tests.support.long_fits import await_checkpoints, simulate_store

OLD, NEW = [(1, 2), (2, 3)], [(7, 8), (8, 9), (9, 7)]


def in_namespace(folder, script, status=0):
    """The script's mounts are private, and end with it."""
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    line = ["unshare", *user, "--mount", "--propagation", "private", "sh", "-ec", script]
    return programs.execute(line, status=status, cwd=folder, timeout=120)


@pytest.fixture
def overlay(sbm):
    """Runs commands in a view of `lower` whose changes go to another file system."""
    for name in ("lower", "memory", "merged"):
        (sbm.folder / name).mkdir()
    layers = "lowerdir=lower,upperdir=memory/upper,workdir=memory/work"
    mount = f"""mount -t tmpfs none memory
        mkdir memory/upper memory/work
        mount -t overlay none -o {layers},redirect_dir=nofollow,xino=off merged
        cd merged"""
    if in_namespace(sbm.folder, mount, status=None).status != 0:
        pytest.skip("cannot mount an overlay here")
    return lambda *lines: in_namespace(sbm.folder, "\n".join([mount, *lines])).stdout


def shell(program, *arguments):
    return shlex.join(programs.command(program, *arguments))


@pytest.mark.parametrize("notes", [False, True])
def test_an_output_in_a_lower_layer_is_replaced(sbm, overlay, notes):
    store = sbm.ingest(OLD).rename(sbm.folder / "lower" / "s")
    if notes:
        (store / "plots").mkdir()
        (store / "plots" / "a.png").touch()
    wanted = sorted(f"./{path.relative_to(store.parent)}" for path in store.parent.rglob("*"))
    said = overlay(
        shell("ingest", "--force", "-o", "s", sbm.write_edges(NEW)),
        shell("info", "--edges", "s"),
        "find . -mindepth 1 ! -type l | LC_ALL=C sort",
    )
    assert said.splitlines() == ["7\t8", "7\t9", "8\t9", *wanted]


@pytest.mark.parametrize("layer", ["../lower", "."])
def test_what_a_killed_run_left_in_either_layer_is_cleared(sbm, overlay, layer):
    leftovers = "mkdir -p {0}/.s.sbm-partial/new && touch {0}/.s.sbm-partial/new/index"
    if layer != ".":
        programs.execute(["sh", "-c", leftovers.format("lower")], cwd=sbm.folder)
    said = overlay(
        leftovers.format(".") if layer == "." else "",
        shell("ingest", "-o", "s", sbm.write_edges(NEW)),
        "ls -A",
    )
    assert said == "s\n"


def test_a_mount_among_the_leftovers_is_left_alone(sbm, overlay):
    said = overlay(
        "mkdir -p mine .s.sbm-partial/mounted && touch mine/file",
        "mount --bind mine .s.sbm-partial/mounted",
        shell("ingest", "-o", "s", sbm.write_edges(NEW)),
        "ls mine",
    )
    assert said == "file\n"


def test_a_directory_under_the_name_of_an_output_file_is_refused_at_once(sbm):
    store = sbm.ingest(OLD)
    output = sbm.fit(store).path
    (output / "posterior.tsv").mkdir()
    before = faults.contents(output)
    refusal = sbm.run("fit", "--force", "-o", output, store, status=1).stderr
    assert "posterior.tsv" in refusal and "Expecting" not in refusal
    assert faults.contents(output) == before and (output / "posterior.tsv").is_dir()


@pytest.mark.parametrize("name", ["x" * 240, "x" * 250, "x" * 255, "é" * 127], ids=len)
def test_any_name_that_the_system_takes_will_do(sbm, name):
    store = sbm.ingest(OLD)
    sbm.run("fit", "--checkpoint-every", 0, "-o", name, store)
    (sbm.folder / name / "notes.txt").touch()
    sbm.run("fit", "--force", "-k", 2, "-o", name, store)
    assert len(os.listdir(sbm.folder)) == 3 and (sbm.folder / name / "fit.json").is_file()


def test_a_name_that_it_does_not_take_is_called_too_long(sbm):
    assert "too long" in sbm.run("fit", "-o", "x" * 256, sbm.ingest(OLD), status=1).stderr


def test_long_names_that_differ_at_the_end_are_kept_apart(sbm):
    graph = ("--nodes", 20_000, "--blocks", 6, "--degree", 16, "--mixing", 0.4)
    store, first, second = simulate_store(sbm.fresh_path(), *graph), "x" * 243 + "a", "x" * 244
    small = sbm.ingest(OLD)
    line = ("fit", "--checkpoint-every", 0, "-o", first, store)
    with sbm.start(*line, stderr=subprocess.DEVNULL) as process:
        await_checkpoints(process, sbm.folder / first, 1)
        process.send_signal(signal.SIGSTOP)
        try:
            sbm.run("fit", "-o", second, small)
        finally:
            process.send_signal(signal.SIGCONT)
    assert process.returncode == 0
