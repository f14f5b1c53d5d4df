"""The commands that the manual shows, and those that release 0.1's showed, run as they stand."""
import gzip
import importlib.util
import itertools
import os
import re
import shlex
import shutil
import sys
import zipfile

import numpy as np
import pytest

from tests.support.programs import BUILD, ROOT, build_option, execute, read_table, under_mpi

NODES = 4096
USES_A_PROGRAM = re.compile(r"(^|\| |^mpirun .*)sbm-[a-z]+ |^datasets/fetch", re.M)


def fenced(text, language):
    blocks = re.findall(r"^```(\w*)\n(.*?)^```$", text, re.S | re.M)
    return "".join(block for named, block in blocks if named == language)


def commands_of_page(text):
    """Its blocks that call a program, but not whole scripts, which are for a cluster."""
    indented = re.findall(r"(?<=\n\n)(?:    .*\n)+", text)
    blocks = [re.sub("^    ", "", block, flags=re.M) for block in indented]
    blocks = [each for each in blocks if USES_A_PROGRAM.search(each) and each[:2] != "#!"]
    return "".join(blocks) + fenced(text, "sh")


def commands_of_man_page(text):
    return fenced(text.partition("# EXAMPLES")[2], "").replace("\\\\", "\\")


def find_examples():
    """The shell commands of each page, and the text in which to look for other languages."""
    for page in sorted(ROOT.glob("docs/man/*.1.scd")):
        yield page.name, commands_of_man_page(page.read_text()), ""
    for page in [ROOT / "README.md", ROOT / "datasets/README.md", *sorted(ROOT.glob("docs/*.md"))]:
        text = page.read_text()
        if USES_A_PROGRAM.search(commands_of_page(text)):
            others = text if page.name == "walkthrough.md" else ""
            yield str(page.relative_to(ROOT)), commands_of_page(text), others
    for part in (ROOT / "tests/data/examples-version-1.md").read_text().split("\n## ")[1:]:
        yield f"0.1 {part.split()[0]}", commands_of_page(part), part


def groups_within_groups(seed):
    """Each node has friends among 16 nodes, fewer among 128, and fewer again among 1,024."""
    rng = np.random.default_rng(seed)
    ends = []
    for size, friends in (16, 10), (128, 2), (1024, 1):
        source = np.repeat(np.arange(NODES), friends)
        target = source // size * size + rng.integers(size, size=len(source))
        ends.append(np.column_stack([source, target]))
    return np.concatenate(ends).tolist()


def write_csv(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")


@pytest.fixture(scope="module")
def stand_ins(module_sbm):
    """A folder with every file that an example reads."""
    folder = module_sbm.fresh_path()
    folder.mkdir()
    edges, nodes = groups_within_groups(1), range(NODES)
    dump = gzip.compress("".join(f"{a} {b}\n" for a, b in edges).encode())
    for name in "friends.txt.gz", "facebook_combined.txt.gz":
        (folder / name).write_bytes(dump)
    module_sbm.run("ingest", "-o", folder / "friends.sbm", folder / "friends.txt.gz")
    for name in "graph.sbm", "january.sbm":
        shutil.copytree(folder / "friends.sbm", folder / name)
    grown = edges + groups_within_groups(2)[::40]
    shutil.copytree(module_sbm.ingest(grown), folder / "february.sbm")
    module_sbm.run("fit", "-o", folder / "fit", folder / "friends.sbm")

    people = ((n, n // 512, n % 4, n % 7, n % 11) for n in nodes)
    write_csv(folder / "people.csv", "id,dorm,year,x,y", people)
    write_csv(folder / "departments.csv", "node,department", ((n, n // 128) for n in nodes))
    write_csv(folder / "users.csv", "user,age,country", ((n, n % 50, n // 1024) for n in nodes))
    write_csv(folder / "pairs.csv", "source,target", edges[:100])
    write_csv(folder / "plays.csv", "user,artist", edges[:2000])
    write_csv(folder / "part-1.csv", "follower,followed", edges[:1000])
    write_csv(folder / "part-2.csv", "follower,followed", edges[1000:2000])
    routes = enumerate(itertools.permutations(["JFK", "LAX", "ORD", "SFO"], 2), 1)
    write_csv(folder / "flights.csv", "from,to,passengers", ((*pair, n) for n, pair in routes))
    with zipfile.ZipFile(folder / "dump.zip", "w") as archive:
        archive.write(folder / "pairs.csv", "edges.csv")

    (folder / "datasets").symlink_to(ROOT / "datasets")
    row = {**read_table(ROOT / "datasets/catalogue.tsv")[0], "name": "ego-facebook"}
    distinct = {frozenset(edge) for edge in edges if edge[0] != edge[1]}
    row.update(nodes=NODES, edges=len(distinct), url=(folder / "facebook_combined.txt.gz").as_uri())
    lines = ["\t".join(map(str, cells)) + "\n" for cells in (row, row.values())]
    (folder / "catalogue.tsv").write_text("".join(lines))
    return folder


# The ranks stay on this host, and `head` reads to the end so that no pipe breaks.
PREAMBLE = f"""set -eo pipefail
mpirun() {{ shift 2 && command {shlex.join(under_mpi(2, []))} "$@"; }}
head() {{ command head "$@" && cat >/dev/null; }}
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "commands, text", [pytest.param(*example, id=name) for name, *example in find_examples()]
)
def test_a_page_runs(sbm, stand_ins, commands, text):
    assert USES_A_PROGRAM.search(commands)
    if "mpirun" in commands and build_option("mpi") == "disabled":
        pytest.skip("built without MPI")
    made = re.findall(r" -o (\S+)", commands)
    folder = sbm.fresh_path()
    shutil.copytree(stand_ins, folder, symlinks=True, ignore=lambda *_: made)
    env = {
        "PATH": f"{BUILD / 'tools'}:{os.environ['PATH']}",
        "SBM_BUILD_DIR": str(BUILD),
        "SBM_CATALOGUE": str(folder / "catalogue.tsv"),
    }
    outcome = execute(["bash", "-c", PREAMBLE + commands + "pwd"], env=env, cwd=folder)
    folder = outcome.stdout.splitlines()[-1]
    if fenced(text, "python") + fenced(text, "r"):
        if not (importlib.util.find_spec("pandas") and shutil.which("Rscript")):
            pytest.skip("the rest of the page needs pandas and R")
        execute([sys.executable, "-c", fenced(text, "python")], cwd=folder)
        execute(["Rscript", "-"], stdin=fenced(text, "r"), cwd=folder)
