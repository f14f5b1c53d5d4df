"""libsbm for callers other than the programs: the C examples, and its messages."""
import re

from tests.support.programs import BUILD, ROOT, execute

HELPERS = BUILD / "tests" / "unit" / "api"
STRING = r'"(?:[^"\\\n]|\\.)*"'
TOKEN = re.compile(rf"/\*.*?\*/|'(?:[^'\\]|\\.)'|((?:{STRING}\s*(?:PRI\w+\s*)?)+)", re.S)
FLAG = re.compile(r"(?<![^ (])(--[a-z]|-[ko]\b)|sbm-(ingest|fit)\b")


def test_the_example_of_release_0_1_still_gets_a_flat_fit(sbm):
    edges = ROOT / "datasets" / "example.txt"
    printed = execute([str(HELPERS / "fit-version-1"), str(edges), "store", "fit"], cwd=sbm.folder)
    expected = sbm.fit(sbm.folder / "store", "--flat")
    assert (sbm.folder / "fit" / "memberships.tsv").read_bytes() == expected.read()
    assert re.findall(r"(\S+) is in block (\d+)", printed.stdout) == [
        (row["node"], row["block"]) for row in expected.table()
    ]


def test_the_example_of_arrays(sbm):
    printed = execute([str(BUILD / "examples" / "arrays")], cwd=sbm.folder).stdout
    assert "".join(re.findall(r"block (\d+)", printed)) in ("0" * 8 + "1" * 8, "1" * 8 + "0" * 8)
    within, between = map(float, re.search("within (.*), between (.*)", printed).groups())
    assert between < 0.1 and within > 0.9 and not list(sbm.folder.iterdir())


def messages():
    """The library's strings that name a flag or a program, with a number for each value."""
    for file in sorted(ROOT.glob("src/**/*.[ch]")):
        if file.name in ("command.c", "wording.c"):  # a command line, and the rules themselves
            continue
        for strings in TOKEN.findall(file.read_text()):
            text = "".join(part[1:-1] for part in re.findall(STRING, strings.replace("PRI", '"u"')))
            text = re.sub(r"%[.*\d]*z?[udgf]", "7", text).replace("%c", ",").replace("%s", "")
            if " " in text and FLAG.search(text):
                yield text


def test_no_message_keeps_a_flag():
    found = list(messages())
    reworded = execute([str(HELPERS / "reword")], stdin="\n".join(found)).stdout.splitlines()
    assert len(reworded) == len(found) > 100
    assert [line for line in reworded if FLAG.search(line) and "xmllint" not in line] == []


def test_values_are_spelt_for_the_caller_and_quoted_text_stays():
    message = "'a --b' needs --no-header, -k 3 or --memory 64M"
    assert execute([str(HELPERS / "reword")], stdin=message).stdout == (
        "'a --b' needs header=False, k=3 or memory=\"64M\"\n"
    )
