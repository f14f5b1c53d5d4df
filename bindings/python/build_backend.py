"""Builds the wheel and the source package (PEP 517), with nothing but meson and a compiler.

SBM_MESON_OPTIONS adds to the options of `meson setup`. SBM_WHEEL_BUILD_DIR names a build that is
set up already, to take the library from.
"""

from __future__ import annotations

import base64
import hashlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "bindings/python/sbm"
VERSION = re.findall(r"\bversion: '(.*?)'", (ROOT / "meson.build").read_text("utf-8"))[0]
NAME = f"sbm-{VERSION}"

# The package calls the library through ctypes, so one wheel serves every Python 3.
TAG = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())

SOURCES = ["pyproject.toml", "meson.build", "meson_options.txt", "include", "src",
           "bindings/python", "docs/python.md", "tools/packages.txt"]


def metadata() -> bytes:
    return (
        f"Metadata-Version: 2.1\nName: sbm\nVersion: {VERSION}\n"
        "Summary: Stochastic block models for graphs larger than memory\n"
        "Requires-Python: >=3.9\nRequires-Dist: numpy>=1.21\n"
        "Description-Content-Type: text/markdown\n\n"
    ).encode() + (ROOT / "docs/python.md").read_bytes()


def meson(*arguments: str) -> None:
    if not shutil.which("meson"):
        raise SystemExit("Building sbm needs meson, and the other `build` packages of "
                         f"tools/packages.txt:\n{(ROOT / 'tools/packages.txt').read_text('utf-8')}")
    # pip's isolation would hide meson's own modules from it.
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    subprocess.run(["meson", *arguments], check=True, env=environment)


def set_up(folder: Path) -> str:
    """A build within a copy of the source has the same commands anywhere, as ccache needs."""
    for name, data in sources().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    options = shlex.split(os.environ.get("SBM_MESON_OPTIONS", ""))
    meson("setup", "-Dprograms=false", *options, str(folder / "build"), str(folder))
    return str(folder / "build")


def library() -> bytes:
    with tempfile.TemporaryDirectory() as fresh:
        build = os.environ.get("SBM_WHEEL_BUILD_DIR") or set_up(Path(fresh))
        meson("compile", "-C", build, "sbm:shared_library")
        return Path(build, "src/libsbm.so").read_bytes()


def files_under(path: Path) -> list[Path]:
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [file for file in found if file.is_file() and "__pycache__" not in file.parts]


def sources() -> dict[str, bytes]:
    files = (file for source in SOURCES for file in files_under(ROOT / source))
    return {str(file.relative_to(ROOT)): file.read_bytes() for file in files}


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    files = {f"sbm/{file.relative_to(PACKAGE)}": file.read_bytes() for file in files_under(PACKAGE)}
    files["sbm/libsbm.so"] = library()
    files.update(dist_info())
    record = f"{NAME}.dist-info/RECORD"
    lines = []
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        lines.append(f"{name},sha256={digest},{len(data)}\n")
    files[record] = "".join([*lines, f"{record},,\n"]).encode()
    wheel = f"{NAME}-{TAG}.whl"
    with zipfile.ZipFile(Path(wheel_directory, wheel), "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel


def dist_info() -> dict[str, bytes]:
    wheel = f"Wheel-Version: 1.0\nGenerator: sbm\nRoot-Is-Purelib: false\nTag: {TAG}\n"
    return {f"{NAME}.dist-info/METADATA": metadata(), f"{NAME}.dist-info/WHEEL": wheel.encode()}


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: object = None
) -> str:
    Path(metadata_directory, f"{NAME}.dist-info").mkdir(exist_ok=True)
    for name, data in dist_info().items():
        Path(metadata_directory, name).write_bytes(data)
    return f"{NAME}.dist-info"


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    files = {"PKG-INFO": metadata(), **sources()}
    with tarfile.open(Path(sdist_directory, f"{NAME}.tar.gz"), "w:gz") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(f"{NAME}/{name}")
            entry.size = len(data)
            entry.mtime = int((ROOT / "meson.build").stat().st_mtime)
            archive.addfile(entry, io.BytesIO(data))
    return f"{NAME}.tar.gz"
