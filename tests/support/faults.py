"""Running a program while faults.c makes events go wrong, or machines.c mimics a machine."""
import os
from pathlib import Path
from typing import Any, Iterator, Sequence

from tests.support import programs

LIBRARY = programs.BUILD / "tests" / "unit" / "store" / "libfaults.so"
MACHINES = LIBRARY.with_name("libmachines.so")
MARK = "[fault]\n"


def machine(traits: str) -> dict[str, str]:
    return {"LD_PRELOAD": str(MACHINES), "SBM_MACHINE": traits}


def environment(kind: str, number: int, traits: str = "") -> dict[str, str]:
    libraries = f"{MACHINES} {LIBRARY}" if traits else str(LIBRARY)
    return {**machine(traits), "LD_PRELOAD": libraries, "SBM_FAULT": f"{kind}:{number}"}


def each_fault(
    kind: str, line: Sequence[str], traits: str = "", **options: Any
) -> Iterator[programs.Outcome]:
    """Fails the first event of that kind, then the second, until a run has no more of them.

    Past the first hundred, ever more events are skipped, unless SBM_EVERY_FAULT is set.
    """
    number = 0
    while True:
        number += 1 if number < 100 or os.environ.get("SBM_EVERY_FAULT") else number // 40
        variables = environment(kind, number, traits)
        outcome = programs.execute(line, status=None, env=variables, **options)
        if MARK not in outcome.stderr:
            assert outcome.status == 0 and number > 1, outcome.stderr
            return
        yield outcome


def contents(folder: Path) -> dict[str, bytes]:
    """Every file below a folder, by its relative path."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}
