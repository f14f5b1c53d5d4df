"""The set-up that quickstart.sh and run.sh share, as libraries come and go between its runs."""
import json
import os
import shutil
from pathlib import Path

import pytest

from tests.support.programs import ROOT, execute

pytestmark = pytest.mark.slow

CONFIGURE = ["bash", "-ec", 'root=$0; source "$root/tools/setup.sh"; configure "$@"', str(ROOT)]

# As from a package of MPI's programs that lacks its headers.
BARE_MPICC = """#!/bin/sh
case $1 in
*version) echo "mpicc: Open MPI 4.1.4 (Language: C)" ;;
*compile) echo -I/nonexistent ;;
*link) echo -lmpi ;;
esac
"""


def copy_without(word, path_list, folder):
    """Makes one folder of links to all that a search path offers, but for names with `word`."""
    folder.mkdir()
    for place in reversed(path_list.strip().split(":")):
        for file in Path(place).glob("*"):
            if not file.name.startswith(word):
                (folder / file.name).unlink(missing_ok=True)
                (folder / file.name).symlink_to(file)
    return str(folder)


@pytest.fixture
def without_mpi(tmp_path):
    libraries = execute(["pkg-config", "--variable=pc_path", "pkg-config"]).stdout
    return {
        "PATH": copy_without("mpi", os.environ["PATH"], tmp_path / "bin"),
        "PKG_CONFIG_LIBDIR": copy_without(("mpi", "ompi"), libraries, tmp_path / "pc"),
    }


def description_of(package):
    found = execute(["pkg-config", "--variable=pcfiledir", package], status=None)
    if found.status != 0:
        pytest.skip(f"needs {package}")
    return Path(found.stdout.strip()) / f"{package}.pc"


def test_the_build_follows_mpi_as_it_comes_and_goes(tmp_path, without_mpi):
    mpi, build = description_of("ompi-c"), tmp_path / "build"

    def builds_mpi(**variables):
        execute([*CONFIGURE, str(build), "-Dtests=disabled"], env={**without_mpi, **variables})
        targets = json.loads((build / "meson-info" / "intro-targets.json").read_text())
        return "sbm-mpi" in [target["name"] for target in targets]

    assert not builds_mpi()
    (tmp_path / "bin" / "mpicc").write_text(BARE_MPICC)
    (tmp_path / "bin" / "mpicc").chmod(0o755)
    assert not builds_mpi()
    installed = Path(shutil.copy(mpi, tmp_path / "pc"))
    assert builds_mpi()
    installed.unlink()
    assert not builds_mpi()
    assert builds_mpi(PKG_CONFIG_PATH=f"{tmp_path}:{mpi.parent}")  # as `module load` sets it


@pytest.mark.parametrize("version", ["0.9.90", "1.0.0"])
def test_an_lmdb_with_the_next_file_format_is_refused(tmp_path, version):
    (tmp_path / "lmdb.pc").write_text(f"Name: LMDB\nDescription:\nVersion: {version}\n")
    line = [*CONFIGURE, str(tmp_path / "build")]
    refusal = execute(line, status=1, env={"PKG_CONFIG_PATH": str(tmp_path)}).stderr
    assert "ERROR" in refusal and "lmdb" in refusal and version in refusal
