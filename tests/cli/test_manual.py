"""--help, the man pages and the bash completion agree with each other, and the links work."""
import re

import pytest

from tests.support.programs import ROOT, command, execute

PROGRAMS = ["ingest", "info", "fit", "sim", "compare", "predict", "export"]


def complete(program, previous, word):
    script = 'source "$0" && _sbm "$@" && echo "${COMPREPLY[*]}"'
    line = ["bash", "-c", script, str(ROOT / "tools" / "completion.bash"), *command(program)]
    return execute([*line, word, previous]).stdout.split()


def long_options(sbm, program):
    return re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", sbm.run(program, "--help").stdout, re.M)


@pytest.mark.parametrize("program", PROGRAMS)
def test_every_option_is_completed_and_in_the_man_page(sbm, program):
    options = long_options(sbm, program)
    assert {"--help", "--version"} <= set(options)
    assert complete(program, "", "--") == options
    page = (ROOT / "docs" / "man" / f"sbm-{program}.1.scd").read_text()
    assert [option for option in options if option not in page] == []


@pytest.mark.parametrize("program, option", [("fit", "--model"), ("ingest", "--format")])
def test_the_completed_values_are_those_that_the_program_takes(sbm, program, option):
    refusal = sbm.run(program, option, "?", status=2).stderr
    listed = re.search("needs (.*), not", refusal).group(1).replace(" or ", ", ").split(", ")
    assert complete(program, option, "") == listed


def test_a_path_is_left_to_bash():
    assert complete("fit", "-o", "res") == []


def test_links_between_pages():
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("datasets/*.md")]
    links = [
        page.parent / target
        for page in pages
        for target in re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", page.read_text())
    ]
    assert links and [link for link in links if not link.exists()] == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
