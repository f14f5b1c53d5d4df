"""An output is never more open than what it replaces or belongs to."""
import errno
import os
import signal
import stat
import struct
import subprocess

import pytest

from tests.support import programs
from tests.support.long_fits import await_checkpoints, checkpoint_of, simulate_store

TRIANGLES = [(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3)]
ACCESS, DEFAULT = "system.posix_acl_access", "system.posix_acl_default"
USER, GROUP = 4321, 8765
# Root without its privileges is an ordinary user, who can still reach the build and the folder.
UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="gives files to other users and groups")


@pytest.fixture(autouse=True)
def usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


@pytest.fixture(scope="module")
def store(module_sbm):
    return module_sbm.ingest(TRIANGLES)


@pytest.fixture(scope="module")
def fit_files(module_sbm, store):
    return os.listdir(module_sbm.fit(store).path)


def share_with_one_user(path, attribute=ACCESS):
    """As setfacl -m u::rwx,u:USER:rx,g::-,m::rx,o::- does, in the kernel's format."""
    nobody = 0xFFFFFFFF
    entries = [(1, 7, nobody), (2, 5, USER), (4, 0, nobody), (16, 5, nobody), (32, 0, nobody)]
    value = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    try:
        os.setxattr(path, attribute, value)
    except OSError as error:
        if error.errno not in (errno.ENOTSUP, errno.EINVAL):
            raise
        pytest.skip("this file system takes no such access control list")


def access(path):
    facts = path.stat()
    lists = {name: os.getxattr(path, name) for name in os.listxattr(path) if "acl" in name}
    return facts.st_uid, facts.st_gid, stat.S_IMODE(facts.st_mode), lists


def all_access(folder):
    return {path.name: access(path) for path in [folder, *folder.iterdir()]}


def modes(folder):
    return {path.name: stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()}


def make_project(path):
    os.chown(path, USER, GROUP)
    path.chmod(0o2770)


def share_by_default(path):
    share_with_one_user(path)
    share_with_one_user(path, DEFAULT)


@pytest.mark.parametrize(
    "prepare", [share_with_one_user, share_by_default, pytest.param(make_project, marks=needs_root)]
)
def test_an_empty_directory_is_filled_as_if_by_hand(sbm, store, fit_files, prepare):
    output = sbm.fresh_path()
    output.mkdir()
    prepare(output)
    (output / "probe").touch()
    directory, file = access(output), access(output / "probe")
    (output / "probe").unlink()
    sbm.run("fit", "-o", output, store)
    assert all_access(output) == {output.name: directory, **dict.fromkeys(fit_files, file)}


@pytest.mark.parametrize("notes", [False, True])
@pytest.mark.parametrize("program", ["fit", "ingest"])
def test_each_file_keeps_its_access(sbm, store, program, notes):
    output = sbm.fresh_path()
    source = store if program == "fit" else sbm.write_edges(TRIANGLES)
    sbm.run(program, "-o", output, source)
    files = sorted(output.iterdir())
    files[0].chmod(0o600)
    files[1].chmod(0o440)
    share_with_one_user(files[2])
    if os.geteuid() == 0:
        os.chown(files[1], USER, GROUP)
    share_by_default(output)  # the earlier files do not have this list, so the new ones must not
    if notes:
        (output / "notes.txt").touch()
    before, inode = all_access(output), files[0].stat().st_ino
    sbm.run(program, "--force", "-o", output, source)
    assert all_access(output) == before and files[0].stat().st_ino != inode


def test_a_list_on_the_parent_does_not_reach_a_replaced_output(sbm, store):
    output = sbm.fit(store).path
    before = all_access(output)
    share_with_one_user(sbm.folder, DEFAULT)
    sbm.run("fit", "--force", "-o", output, store)
    assert all_access(output) == before


def test_a_further_file_gets_what_all_the_earlier_ones_grant(sbm, store):
    output = sbm.fit(store).path
    (output / "memberships.tsv").chmod(0o660)
    before = modes(output)
    sbm.run("fit", "--force", "--posterior", "-o", output, store)
    assert modes(output) == {**before, "posterior.tsv": 0o644 & 0o660}


def test_a_single_file_keeps_its_access(sbm):
    output = sbm.fresh_path()
    line = ("sim", "--force", "--nodes", 20, "--blocks", 2, "--degree", 3, "--mixing", 0.1)
    sbm.run(*line, "-o", output)
    share_with_one_user(output)
    before = access(output)
    sbm.run(*line, "-o", output)
    assert access(output) == before


@needs_root
def test_a_group_that_cannot_be_kept_gives_way_to_no_other(sbm, store):
    output = sbm.fit(store).path
    for path in [output, *output.iterdir()]:
        os.chown(path, -1, GROUP)
    output.chmod(0o750)
    (output / "memberships.tsv").chmod(0o640)
    (output / "fit.json").chmod(0o664)
    share_with_one_user(output / "report.html")
    directory = access(output)
    programs.execute(UNPRIVILEGED + sbm.command("fit", "--force", "-o", output, store))
    assert access(output) == directory
    wanted = {"memberships.tsv": 0o600, "fit.json": 0o644, "report.html": 0o700}
    assert wanted.items() <= modes(output).items()


@needs_root
def test_a_colleagues_project_directory_stays_theirs(sbm, store, fit_files):
    output = sbm.fresh_path()
    output.mkdir()
    make_project(output)
    directory = access(output)
    member = [*UNPRIVILEGED, f"--groups={GROUP}"]
    programs.execute(member + sbm.command("fit", "-o", output, store))
    file = (0, GROUP, 0o644, {})
    assert all_access(output) == {output.name: directory, **dict.fromkeys(fit_files, file)}


def test_the_work_and_the_checkpoint_are_private(sbm):
    graph = ("--nodes", 20_000, "--blocks", 6, "--degree", 16, "--mixing", 0.4)
    store, output = simulate_store(sbm.fresh_path(), *graph), sbm.folder / "out"
    output.mkdir(0o700)
    line = ("fit", "--checkpoint-every", 0, "-o", output, store)
    with sbm.start(*line, stderr=subprocess.DEVNULL) as process:
        await_checkpoints(process, output, 1)
        process.send_signal(signal.SIGKILL)
    left = modes(sbm.folder)
    del left[store.name]
    assert {".out.sbm-partial", checkpoint_of(output).name} <= set(left)
    assert not any(mode & 0o077 for mode in left.values())
