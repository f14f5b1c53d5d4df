"""For the tests of fits that run in batches, are stopped, or are shared between ranks."""
import os
import pty
import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Optional

from tests.support.programs import Argument, Fit, command, execute

# A graph with more nodes or edges than these is fitted in batches.
SMALL_NODES, SMALL_EDGES = 1 << 19, 3 << 20


def simulate_store(store: Path, *arguments: Argument) -> Path:
    with subprocess.Popen(command("sim", "-q", *arguments, "-o", "-"), stdout=-1) as sim:
        assert sim.stdout
        directed = ["--directed"] if "--directed" in arguments else []
        execute(command("ingest", *directed, "-o", store, "-"), stdin=sim.stdout)
    return store


def is_batched(fit: Fit) -> bool:
    return bool(fit["nodes"] > SMALL_NODES or fit["edges"] > SMALL_EDGES)


def result(fit: Fit) -> dict[str, Any]:
    """All that must not depend on how the fit was run."""
    files = [path for path in fit.path.iterdir() if path.name not in ("fit.json", "report.html")]
    return {**fit.json, "run": None, **{path.name: hash(path.read_bytes()) for path in files}}


def checkpoint_of(output: Path) -> Path:
    return output.with_name(output.name + ".checkpoint")


def await_checkpoints(
    process: "subprocess.Popen[bytes]", output: Path, count: int, checkpoint: Optional[Path] = None
) -> None:
    """Returns once the running fit has saved at least so many."""
    seen: set[int] = set()
    while len(seen) < count:
        assert process.poll() is None, "the fit ended too soon"
        try:
            seen.add((checkpoint or checkpoint_of(output)).stat().st_mtime_ns)
        except FileNotFoundError:
            pass
        time.sleep(0.001)


def stop_at_checkpoints(
    output: Path, count: int, *arguments: Argument, checkpoint: Optional[Path] = None
) -> None:
    line = command("fit", "--checkpoint-every", 0, "-o", output, *arguments)
    with subprocess.Popen(line, stderr=subprocess.PIPE) as process:
        await_checkpoints(process, output, count, checkpoint)
        process.terminate()
        assert "--resume" in process.communicate()[1].decode() and process.returncode == 1


def stop_in_stage(stage: str, *arguments: Argument) -> tuple[int, str]:
    """Ends a fit once its bar shows the stage at 10% or more. Gives its status and what it said."""
    ours, theirs = pty.openpty()
    line, shown, stopped = command("fit", *arguments), "", False
    with subprocess.Popen(line, stderr=theirs, env={**os.environ, "TERM": "xterm"}) as process:
        os.close(theirs)
        with suppress(OSError):  # how a terminal tells that its last writer has gone
            while text := os.read(ours, 4096):
                shown += text.decode()
                if not stopped and re.search(rf"\r{stage}: \S+ \d\d%", shown):
                    process.terminate()
                    stopped = True
    os.close(ours)
    return process.returncode, shown
