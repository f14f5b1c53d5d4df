"""Fixtures for the tests in cli/ and oracle/, which run the programs as a user would.

SBM_BUILD_DIR names the build directory (default: build/). SBM_TEST_DATA names a folder of public
data, with graphs/ and formats/; the tests that need it are skipped without it.
"""
import itertools
import os
import subprocess
from pathlib import Path

import pytest

from tests.support import browsers, programs, report_page

SANITIZED = programs.build_option("b_sanitize") != "none"
TIMEOUT = 300  # seconds: only so that a hang ends

# A sanitizer exits with 1 by default, which would pass for a clean refusal.
for variable in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
    os.environ[variable] = "exitcode=99:halt_on_error=1:" + os.environ.get(variable, "")


class Programs:
    """Runs sbm-PROGRAM in one folder. Keyword options are those of programs.execute."""

    sanitized = SANITIZED
    command = staticmethod(programs.command)

    def __init__(self, folder):
        self.folder = folder
        self._numbers = itertools.count()

    def fresh_path(self, suffix=""):
        return self.folder / f"{next(self._numbers)}{suffix}"

    def _options(self, options):
        return {"cwd": self.folder, "timeout": TIMEOUT, **options}

    def run(self, program, *arguments, **options):
        """sbm.run("fit", "-k", 0, ..., status=2).stderr; the status must be 0 by default."""
        return programs.execute(self.command(program, *arguments), **self._options(options))

    def start(self, program, *arguments, **options):
        """A subprocess.Popen, for the tests that send signals."""
        return subprocess.Popen(self.command(program, *arguments), cwd=self.folder, **options)

    def run_capped(self, mebibytes, program, *arguments, **options):
        """Adds --memory, and checks the peak unless a sanitizer's own memory swamps it."""
        line = self.command(program, "--memory", f"{mebibytes}M", *arguments)
        cost = programs.measure(line, **self._options(options))
        assert self.sanitized or cost.peak <= mebibytes * programs.MIB
        return cost.outcome

    def write_edges(self, edges, suffix=".txt"):
        return programs.write_edges(self.fresh_path(suffix), edges)

    def ingest(self, edges, *arguments, **options):
        """Takes a path or pairs of ids, and returns the path of a new store."""
        source = edges if isinstance(edges, Path) else self.write_edges(edges)
        store = self.fresh_path(".sbm")
        self.run("ingest", *arguments, "-o", store, source, **options)
        return store

    def fit(self, store, *arguments, **options):
        """Returns a programs.Fit, in a new folder."""
        path = self.fresh_path(".fit")
        return programs.Fit(path, self.run("fit", *arguments, "-o", path, store, **options))


@pytest.fixture
def sbm(tmp_path):
    return Programs(tmp_path)


@pytest.fixture(scope="module")
def module_sbm(tmp_path_factory):
    """For the fixtures that make one store or fit for a whole file of tests."""
    return Programs(tmp_path_factory.mktemp("module"))


@pytest.fixture(scope="session")
def started_browsers():
    started = {}
    yield started
    for browser in filter(None, started.values()):
        browser.close()


@pytest.fixture
def open_report(started_browsers, tmp_path_factory):
    """open_report(fit, "firefox") gives a report_page.Page, which must have had no error."""
    pages = []

    def open_page(fit, name="chromium"):
        if name not in started_browsers:
            started_browsers[name] = browsers.start(name, tmp_path_factory.mktemp(name))
        browser = started_browsers[name] or pytest.skip(f"{name} is not installed")
        pages.append(report_page.Page(browser, fit, tmp_path_factory.mktemp("page")))
        return pages[-1]

    yield open_page
    if pages:
        pages[-1].check()


@pytest.fixture
def unsanitized():
    """For the tests that preload a library or limit the address space."""
    if SANITIZED:
        pytest.skip("cannot run under a sanitizer")


@pytest.fixture(scope="session")
def test_data():
    if not os.environ.get("SBM_TEST_DATA"):
        pytest.skip("SBM_TEST_DATA is not set")
    return Path(os.environ["SBM_TEST_DATA"]).resolve()
