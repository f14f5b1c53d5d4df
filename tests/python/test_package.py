"""What an install must be, however it was made."""
import importlib.metadata
import sys
from pathlib import Path

import sbm
from tests.support.programs import ROOT, execute

ALONE = """
import sys, sbm
fit = sbm.fit(sys.argv[1])
print(*{name.split(".")[0] for name in sys.modules} & {"pandas", "scipy", "networkx", "igraph"})
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libsbm" in line})
print(*fit.labels)
"""


def test_it_fits_with_its_own_library_and_numpy_alone(programs):
    example = ROOT / "datasets" / "example.txt"
    imported, library, labels = execute([sys.executable, "-c", ALONE, str(example)],
                                        cwd=programs.folder).stdout.splitlines()
    assert not imported
    assert Path(library) == Path(sbm.__file__).with_name("libsbm.so").resolve()
    expected = programs.fit(programs.ingest(example)).labels()
    assert [*map(int, labels.split())] == list(expected.values())


def test_its_metadata():
    assert importlib.metadata.version("sbm") == sbm.__version__
    assert importlib.metadata.requires("sbm") == ["numpy>=1.21"]
    assert Path(sbm.__file__).with_name("py.typed").exists()
