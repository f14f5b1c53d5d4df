"""Damaged stores, and stores as outputs: replacing, locking and sharing them."""
import json
import os
import random
import shutil
import subprocess
import time

import pytest

from tests.support import faults, programs

TRIANGLE = [(1, 2), (2, 3), (3, 1)]
RELEASED = programs.ROOT / "tests" / "data" / "store-version-1"


@pytest.fixture(scope="module")
def two_shards(module_sbm):
    store = module_sbm.ingest((node, f"n{node % 977}") for node in range(100_000))
    assert json.loads(module_sbm.run("info", "--json", store).stdout)["shards"] == 2
    return store


def damage(draw, path, data):
    """Half of the flips fall on a file's start, where LMDB keeps its own structure."""
    kind = draw.choice(["flip"] * 6 + ["cut", "grow", "zero", "remove"])
    changed = bytearray(data)
    place = draw.randrange(min(len(data), draw.choice([len(data), 9000])))
    if kind == "flip":
        changed[place] ^= 1 << draw.randrange(8)
    elif kind == "zero":
        changed[place:] = bytes(len(data) - place)
    else:
        changed = data[:place] if kind == "cut" else data + b"\n"
    if kind == "remove":
        path.unlink()
    else:
        path.write_bytes(changed)
    return changed != data


@pytest.mark.slow
def test_a_thousand_damages_are_each_named(sbm, two_shards):
    store = shutil.copytree(two_shards, sbm.folder / "s")
    files = faults.contents(store)
    description = sbm.run("info", "--json", store).stdout
    draw = random.Random(1)
    for _ in range(1000):
        name = draw.choice(sorted(files))
        mode = draw.choice(["--verify", "--edges", "--json"])
        if damage(draw, store / name, files[name]):
            outcome = sbm.run("info", mode, store, status=None)
            if mode == "--json" and outcome.status == 0:
                assert outcome.stdout == description
            else:
                assert (outcome.status, outcome.stdout) == (1, "")
                assert str(store / name) in outcome.stderr
        (store / name).write_bytes(files[name])


@pytest.mark.parametrize("name", ["names", "shard-000000.mdb", "shard-000001.mdb"])
def test_a_fit_stops_at_a_flipped_bit(sbm, two_shards, name):
    store = shutil.copytree(two_shards, sbm.folder / "s")
    data = bytearray((store / name).read_bytes())
    data[len(data) // 2] ^= 4
    (store / name).write_bytes(data)
    assert str(store / name) in sbm.run("fit", "-k", 2, "-o", "fit", store, status=1).stderr
    assert os.listdir(sbm.folder) == ["s"]


def test_a_shard_from_another_store_is_refused(sbm):
    store, other = sbm.ingest(TRIANGLE), sbm.ingest(TRIANGLE[:2])
    shutil.copy(other / "shard-000000.mdb", store)
    assert "shard-000000.mdb" in sbm.run("info", "--edges", store, status=1).stderr


def test_a_newer_version_is_refused_by_its_number(sbm):
    manifest = sbm.ingest(TRIANGLE) / "manifest.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "version": 37}))
    assert "version 37" in sbm.run("info", manifest.parent, status=1).stderr


def test_a_store_of_version_1_opens(sbm):
    assert sbm.run("info", "--edges", RELEASED).stdout == "2\t10\n10\t2\n10\tann\nann\t2\n"


@pytest.mark.parametrize("pages", [4096, 16384, 65536])
def test_a_store_has_the_same_bytes_for_any_page_size(sbm, unsanitized, two_shards, pages):
    """LMDB itself wrote all of the released shard, on a machine with pages of 4 KiB."""
    elsewhere = faults.machine(f"pages={pages}")
    store = sbm.ingest([(2, 10), (10, 2), (10, "ann"), ("ann", 2)], "--directed", env=elsewhere)
    for name in ("shard-000000.mdb", "index", "names"):
        assert (store / name).read_bytes() == (RELEASED / name).read_bytes()
    store = sbm.ingest(((node, f"n{node % 977}") for node in range(100_000)), env=elsewhere)
    assert faults.contents(store) == faults.contents(two_shards)


@pytest.mark.parametrize("name", ["absent", "folder", "edges.txt"])
def test_what_is_no_store_gets_the_remedy(sbm, name):
    (sbm.folder / "folder").mkdir()
    (sbm.folder / "edges.txt").write_text("1 2\n")
    message = sbm.run("info", name, status=1).stderr
    assert name in message and "sbm-ingest" in message


def test_many_readers_share_a_store_and_change_nothing(sbm, two_shards):
    def stamps():
        return {path: path.stat().st_mtime_ns for path in [two_shards, *two_shards.iterdir()]}

    before = stamps()
    for path in before:
        path.chmod(0o555)
    readers = [sbm.start("info", "-q", "--verify", two_shards) for _ in range(6)]
    assert [reader.wait() for reader in readers] == [0] * 6
    assert stamps() == before
    for path in before:
        path.chmod(0o755)


def test_only_force_replaces_a_store(sbm, two_shards):
    store = shutil.copytree(two_shards, sbm.folder / "s")
    store.chmod(0o700)
    source = sbm.write_edges(TRIANGLE)
    assert "--force" in sbm.run("ingest", "-o", store, source, status=1).stderr
    assert faults.contents(store) == faults.contents(two_shards)
    sbm.run("ingest", "--force", "-o", "s/", source)
    assert faults.contents(store) == faults.contents(sbm.ingest(source))
    assert store.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("target", ["mine", "mine/manifest.json", "edges.txt", ".", "mine/..", ""])
def test_force_never_replaces_what_sbm_did_not_write(sbm, target):
    (sbm.folder / "mine").mkdir()
    (sbm.folder / "mine" / "manifest.json").write_text('{"name": "my extension"}')
    (sbm.folder / "edges.txt").write_text("1 2\n")
    before = faults.contents(sbm.folder)
    assert sbm.run("ingest", "--force", "-o", target, "edges.txt", status=None).status in (1, 2)
    assert faults.contents(sbm.folder) == before


def test_an_empty_directory_is_filled_and_a_link_followed(sbm):
    (sbm.folder / "real").mkdir()
    (sbm.folder / "link").symlink_to("real")
    sbm.run("ingest", "-o", "link", sbm.write_edges(TRIANGLE))
    assert (sbm.folder / "link").is_symlink()
    sbm.run("info", "--verify", "real")


@pytest.mark.parametrize("option", [["-o", "absent/s"], ["-o", "s", "--temp", "absent"]])
def test_a_missing_directory_is_named(sbm, option):
    assert "absent" in sbm.run("ingest", *option, "-", stdin="1 2\n", status=None).stderr
    assert not os.listdir(sbm.folder)


def test_two_runs_do_not_mix(sbm):
    first = sbm.start("ingest", "-q", "-o", "s", "-", stdin=subprocess.PIPE)
    while not (sbm.folder / ".s.sbm-partial" / "new").exists():
        assert first.poll() is None
        time.sleep(0.005)
    second = sbm.run("ingest", "--force", "-o", "./s", "-", stdin="7 8\n", status=1)
    assert "another run" in second.stderr
    first.communicate(b"1 2\n")
    assert sbm.run("info", "--edges", "s").stdout == "1\t2\n"
    assert os.listdir(sbm.folder) == ["s"]


def test_a_replacement_cut_between_its_two_renames_is_undone(sbm):
    """As on NFS, where two directories cannot be exchanged in one step."""
    store = sbm.ingest(TRIANGLE)
    before = faults.contents(store)
    work = store.with_name(f".{store.name}.sbm-partial")
    work.mkdir()
    store.rename(work / "old")
    sbm.run("ingest", "-o", store, "-", stdin="7 8\n", status=1)
    assert faults.contents(store) == before and not work.exists()
