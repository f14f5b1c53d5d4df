"""Damaged compressed input, decompressors' windows, and input past the stated limits."""
import gzip
import lzma
import random
import re
import signal
import struct
import subprocess

import pytest

from tests.support.dialects import COMPRESSORS, edge_set, read, refusal, save, zstd

EDGES = [(node, node * 7919 % 1000) for node in range(3000)]
TEXT = "".join(f"{source} {target}\n" for source, target in EDGES).encode()


@pytest.mark.parametrize("name", COMPRESSORS)
def test_a_cut_is_never_a_smaller_graph(sbm, name):
    member = COMPRESSORS[name](TEXT)
    lengths = [8, len(member) // 2, *(len(member) + step for step in (-9, -4, -1, 1, 3, 12))]
    for length in lengths:
        assert "truncated" in refusal(sbm, save(sbm, (2 * member)[:length]))


@pytest.mark.parametrize("name", COMPRESSORS)
def test_a_flipped_bit_is_blamed_on_the_compression_or_is_harmless(sbm, name):
    rng = random.Random(name)
    for _ in range(15):
        data = bytearray(COMPRESSORS[name](TEXT))
        data[rng.randrange(12, len(data))] ^= 1 << rng.randrange(8)
        path = save(sbm, bytes(data))
        outcome = sbm.run("ingest", "-o", sbm.fresh_path(), path, status=None)
        if outcome.status == 0:
            assert read(sbm, path).edges == edge_set(EDGES, False)
        else:
            assert outcome.status == 1 and re.search("corrupt|truncated", outcome.stderr)


def test_damage_is_blamed_before_the_lines_that_it_spoils(sbm):
    data = bytearray(COMPRESSORS["gzip"](b"1 2\n3\n" + 100 * TEXT))
    data[-5] ^= 1
    assert "corrupt" in refusal(sbm, save(sbm, bytes(data)))


def test_many_members_with_padding_and_stray_bytes(sbm):
    members = b"".join(COMPRESSORS["gzip"](line) for line in (3 * TEXT).splitlines(True))
    assert read(sbm, save(sbm, members + bytes(9000))).edges == edge_set(EDGES, False)
    assert read(sbm, save(sbm, zstd(members))).edges == edge_set(EDGES, False)
    assert "corrupt" in refusal(sbm, save(sbm, members + b"1 2\n"))


@pytest.mark.parametrize("name", ["gzip", "zstd", "bzip2"])
def test_a_member_that_became_zeros(sbm, name):
    member = COMPRESSORS[name](TEXT)
    assert "corrupt" in refusal(sbm, save(sbm, member + bytes(len(member)) + member))


def with_extra_field(member, name, content):
    """RFC 1952, 2.3.1.1."""
    extra = name + struct.pack("<H", len(content)) + content
    return member[:3] + b"\4" + member[4:10] + struct.pack("<H", len(extra)) + extra + member[10:]


def bgzip_block(data):
    member = gzip.compress(data)
    return with_extra_field(member, b"BC", struct.pack("<H", len(member) + 7))


def test_bgzip_must_end_with_its_marker(sbm):
    whole = bgzip_block(TEXT[:999]) + bgzip_block(TEXT[999:]) + bgzip_block(b"")
    assert read(sbm, save(sbm, 2 * whole)).edges == edge_set(EDGES, False)
    assert "truncated" in refusal(sbm, save(sbm, (2 * whole)[:-28]))


def test_the_longest_gzip_headers(sbm):
    parts = (gzip.compress(TEXT[at : at + 3000]) for at in range(0, len(TEXT), 3000))
    data = b"".join(with_extra_field(part, b"XY", bytes(65531)) for part in parts)
    assert read(sbm, save(sbm, data)).edges == edge_set(EDGES, False)


def test_the_summary_says_what_cannot_be_ruled_out(sbm):
    xz = COMPRESSORS["xz"](TEXT)
    cases = {
        "may have been cut": [TEXT[:-2], zstd(TEXT[:-2])],
        "no checksum": [zstd(TEXT, "--no-check"), lzma.compress(TEXT, check=lzma.CHECK_NONE)],
        "may have been lost": [gzip.compress(TEXT) + bytes(99), xz + bytes(8) + xz],
        None: [TEXT, *(compress(TEXT) for compress in COMPRESSORS.values())],
    }
    for expected, inputs in cases.items():
        for data in inputs:
            summary = read(sbm, save(sbm, data)).summary
            assert {words for words in cases if words and words in summary} == {expected} - {None}


@pytest.mark.parametrize("place", ["first", "later input", "later frame"])
@pytest.mark.parametrize("name", ["zstd", "xz"])
def test_a_window_past_the_cap_names_a_cap_that_does(sbm, name, place):
    wide = [{"id": lzma.FILTER_LZMA2, "preset": 0, "dict_size": 1 << 25}]
    large = zstd(TEXT, "--long=25") if name == "zstd" else lzma.compress(TEXT, filters=wide)
    small = zstd(100 * TEXT)
    parts = {"first": [large], "later input": [small, large], "later frame": [small + large]}
    paths = [save(sbm, part) for part in parts[place]]
    enough = re.search(r"--memory (\d+)M", refusal(sbm, "--memory", "32M", *paths)).group(1)
    sbm.run_capped(int(enough), "ingest", "-o", "out.sbm", *paths)


def test_the_usual_levels_fit_the_smallest_cap(sbm):
    paths = [save(sbm, zstd(TEXT, "-19")), save(sbm, lzma.compress(TEXT, preset=6))]
    sbm.run_capped(32, "ingest", "-o", "out.sbm", *paths)


def test_labels_fit_the_smallest_cap_beside_a_window(sbm):
    nodes = "".join(f'<node id="{node}" label="n{node}"/>' for node in range(3000))
    edges = "".join(f'<edge source="{source}" target="{target}"/>' for source, target in EDGES)
    path = save(sbm, lzma.compress(f"<gexf><graph>{nodes}{edges}</graph></gexf>".encode()))
    assert "3,000 nodes" in sbm.run_capped(32, "ingest", "-o", "out.sbm", path, path).stderr


@pytest.mark.parametrize("form", ["auto", "adjacency", "metis", "matrix-market"])
@pytest.mark.parametrize("start", ["", '"', "#"])
def test_endless_input_without_a_line_end_is_refused(sbm, form, start):
    endless = ["sh", "-c", 'printf %s "$0"; yes 7 | tr -d "\\n"', start]
    with subprocess.Popen(endless, stdout=subprocess.PIPE) as writer:
        line = ["--format", form, "-o", "out.sbm", "-"]
        outcome = sbm.run_capped(32, "ingest", *line, stdin=writer.stdout, status=1)
    assert re.search("standard input:1: .*limit", outcome.stderr)


@pytest.mark.parametrize("suffix", [".txt", ".adjlist"])
def test_the_longest_id(sbm, suffix):
    longest = "x" * 32768
    assert read(sbm, save(sbm, f"a b\n{longest} a\n", suffix)).edges == {("a", "b"), ("a", longest)}
    assert re.search(":2: .*32768", refusal(sbm, save(sbm, f"a b\n{longest}x a\n", suffix)))


def test_a_list_may_be_longer_than_a_row(sbm):
    hub = save(sbm, " ".join(map(str, range(200001))))
    assert "--format adjacency" in refusal(sbm, hub)
    assert read(sbm, hub, "--format", "adjacency").nodes == 200001


@pytest.mark.parametrize(
    "text, suffix",
    [
        (f"%%MatrixMarket matrix coordinate pattern general\n{10**15} {10**15} 1\n1 2\n", ""),
        (f"%%MatrixMarket matrix coordinate pattern general\n2 2 {10**30}\n1 2\n", ""),
        (f"%%MatrixMarket matrix array real general\n{2**32} {2**32}\n1\n", ""),
        (f"{10**15} 1\n2\n1\n", ".graph"),
    ],
)
def test_declared_sizes(sbm, text, suffix):
    assert "limit" in refusal(sbm, save(sbm, text, suffix))


def test_a_missing_input_is_found_before_any_is_read(sbm):
    assert "absent" in refusal(sbm, save(sbm, "1 2\n3\n"), "absent")
    assert "directory" in refusal(sbm, ".")


def test_a_signal_ends_the_wait_for_a_silent_pipe(sbm):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with sbm.start("ingest", "-o", "out.sbm", "-", **pipes) as run:
        run.stdin.write(200 * TEXT)  # more than a pipe holds, so the program is reading
        run.stdin.flush()
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 1
        assert b"interrupted" in run.stderr.read()
    assert list(sbm.folder.iterdir()) == []
