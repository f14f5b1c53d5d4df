"""sbm-fit under mpirun, with all its ranks on this host."""
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support import faults, programs
from tests.support.long_fits import (
    await_checkpoints,
    checkpoint_of,
    is_batched,
    result,
    simulate_store,
)
from tests.support.programs import BUILD, Fit, command, execute, under_mpi

HAS_MPI = (BUILD / "tools" / "sbm-mpi.so").exists() and shutil.which("mpirun")
needs_mpi = pytest.mark.skipif(
    not HAS_MPI or programs.build_option("b_sanitize") != "none",
    reason="needs MPI, and no sanitizer",
)
FIT = ("fit", "-o", "fit")
TRIANGLES = [(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3)]
GRAPH = ("--nodes", 80_000, "--blocks", 6, "--degree", 84, "--hubs", "--mixing", 0.8)


@pytest.fixture(scope="module")
def store(module_sbm):
    return simulate_store(module_sbm.fresh_path(".sbm"), *GRAPH)


@pytest.fixture(scope="module")
def alone(module_sbm, store):
    fit = module_sbm.fit(store, "--posterior")
    assert is_batched(fit)
    return fit


def launch(sbm, ranks, line, **options):
    return execute(under_mpi(ranks, line), cwd=sbm.folder, timeout=120, **options)


def shared_fit(sbm, ranks, output, *arguments):
    return Fit(output, launch(sbm, ranks, command("fit", "--threads", 1, "-o", output, *arguments)))


def messages(text):
    return re.findall("^sbm-fit: (.*)", text, re.M)


@needs_mpi
@pytest.mark.parametrize("ranks", [2, 3])
def test_ranks_give_the_same_bytes(sbm, store, alone, ranks):
    fit = shared_fit(sbm, ranks, sbm.fresh_path(), "--posterior", store)
    assert result(fit) == result(alone)
    assert fit["run"]["ranks"] == ranks and fit["run"]["bytes_exchanged"] > 0
    assert fit.outcome.stderr.count("Fitted ") == fit.outcome.stderr.count("Done in") == 1
    assert list(sbm.folder.iterdir()) == [fit.path]


@needs_mpi
def test_ranks_sample_and_hold_out_alike(sbm):
    truth = sbm.fresh_path(".tsv")
    graph = (*GRAPH, "--directed", "--mixing", 0.1, "--truth", truth)
    store = simulate_store(sbm.fresh_path(".sbm"), *graph)
    options = ("--init", truth, "--cases", 20, "--controls", 20, "--holdout", 0.001)
    fit = shared_fit(sbm, 2, sbm.fresh_path(), *options, store)
    assert fit["run"]["bytes_exchanged"] > 0 and result(fit) == result(sbm.fit(store, *options))


@needs_mpi
def test_the_cap_holds_for_each_rank_with_mpi_counted(sbm, store, alone):
    timed = ["/usr/bin/time", "-f", "%M", "--append", "-o", "peaks"]
    output = sbm.fresh_path()
    line = command("fit", "--memory", "44M", "--posterior", "-o", output, store)
    assert result(Fit(output, launch(sbm, 2, timed + line))) == result(alone)
    peaks = [int(peak) for peak in (sbm.folder / "peaks").read_text().split()]
    assert len(peaks) == 2 and max(peaks) <= 44 * 1024


@needs_mpi
def test_a_cap_too_small_names_a_size_that_has_room_for_mpi(sbm):
    graph = ("--nodes", 3000, "--blocks", 1000, "--degree", 2, "--mixing", 0)
    line = command(*FIT, "--threads", 1, "-k", 1000, simulate_store(sbm.fresh_path(), *graph))
    [message] = messages(launch(sbm, 2, line + ["--memory", "32M"], status=1).stderr)
    size = re.search("use --memory (.*) or more", message).group(1)
    assert "Fitted 1,000 blocks" in launch(sbm, 2, line + ["--memory", size]).stderr


@needs_mpi
def test_a_small_graph_is_fitted_by_each_rank(sbm):
    store = sbm.ingest(TRIANGLES)
    fit = shared_fit(sbm, 2, sbm.fresh_path(), store)
    assert result(fit) == result(sbm.fit(store))
    assert fit.outcome.stderr.count("too small to share") == 1


@needs_mpi
def test_one_rank_answers(sbm):
    assert launch(sbm, 3, command("fit", "--version")).stdout.count("sbm-fit") == 1
    forecast = launch(sbm, 3, command("fit", "--dry-run", sbm.ingest(TRIANGLES))).stdout
    assert forecast.count("memory") == 1
    assert len(messages(launch(sbm, 3, command("fit", "--what"), status=2).stderr)) == 1
    line = command("fit", "-o", "fit", "absent.sbm")
    assert len(messages(launch(sbm, 3, line, status=1).stderr)) == 1


@needs_mpi
@pytest.mark.parametrize("fault", ["same store", "rank 1: .*absent", "same options"])
def test_ranks_that_differ_are_refused(sbm, fault):
    store = sbm.ingest(TRIANGLES)
    other = {
        "same store": [sbm.ingest(TRIANGLES[:-1] + [(0, 5)])],
        "same options": ["--seed", 2, store],
    }.get(fault, ["absent.sbm"])
    before = set(sbm.folder.iterdir())
    line = [*command(*FIT, store), ":", "-n", "1", *command(*FIT, *other)]
    [message] = messages(launch(sbm, 1, line, status=1).stderr)
    assert re.search(fault, message) and set(sbm.folder.iterdir()) == before


@needs_mpi
def test_a_failure_within_a_pass_ends_the_job(sbm, store):
    copy = shutil.copytree(store, sbm.fresh_path(".sbm"))
    for shard in sorted(copy.glob("shard-*"))[1:]:
        shard.write_bytes(shard.read_bytes()[::-1])
    line = [*command(*FIT, store), ":", "-n", "2", *command(*FIT, copy)]
    [message] = messages(launch(sbm, 1, line, status=1).stderr)
    assert re.match("rank [12]: .*shard-", message) and not (sbm.folder / "fit").exists()


@needs_mpi
@pytest.mark.parametrize("shared, first", [(True, 1), (True, 50_000), (False, 1)])
def test_ranks_whose_arithmetic_differs_stop(sbm, store, shared, first):
    line = command(*FIT, "--threads", 1, store if shared else sbm.ingest(TRIANGLES))
    other = ["env", *(f"{name}={text}" for name, text in faults.machine(f"log={first}").items())]
    outcome = launch(sbm, 1, [*line, ":", "-n", "1", *other, *line], status=1)
    [message] = messages(outcome.stderr)
    assert "arithmetic differs" in message and not (sbm.folder / "fit").exists()


def process_of_rank(launcher, rank):
    children = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text().split()
    wanted = f"OMPI_COMM_WORLD_RANK={rank}\0".encode()
    return next(int(pid) for pid in children if wanted in Path(f"/proc/{pid}/environ").read_bytes())


@needs_mpi
@pytest.mark.parametrize(
    "rank, number, resumers", [(0, signal.SIGKILL, 3), (1, signal.SIGTERM, 1)]
)
def test_a_stopped_rank_ends_the_job_and_others_resume(sbm, store, alone, rank, number, resumers):
    output = sbm.fresh_path()
    line = command("fit", "--posterior", "--checkpoint-every", 0, "-o", output, store)
    with subprocess.Popen(under_mpi(2, line), stderr=subprocess.PIPE) as job:
        await_checkpoints(job, output, 8)
        os.kill(process_of_rank(job, rank), number)
        said = job.communicate(timeout=120)[1].decode()
    assert job.returncode != 0 and not output.exists()
    if number == signal.SIGTERM:
        [message] = messages(said)
        assert message.startswith("interrupted; repeat the command with --resume")
    else:
        assert f"rank {rank}" in said and "signal 9" in said
    fit = shared_fit(sbm, resumers, output, "--posterior", "--resume", store)
    assert "resuming after pass" in fit.outcome.stderr and result(fit) == result(alone)
    assert not checkpoint_of(output).exists() and list(sbm.folder.iterdir()) == [output]


@pytest.mark.parametrize(
    "variables",
    [
        {"SLURM_NTASKS": "8", "SLURM_PROCID": "0"},  # a batch script
        {"SLURM_STEP_NUM_TASKS": "1", "SLURM_PROCID": "0", "PMIX_RANK": "0"},
        {"OMPI_COMM_WORLD_SIZE": "1", "SLURM_STEP_NUM_TASKS": "4"},
        {},
    ],
)
def test_a_single_process_loads_no_mpi(sbm, variables):
    fit = sbm.fit(sbm.ingest(TRIANGLES), env={**variables, "LD_DEBUG": "files"})
    assert "libc.so" in fit.outcome.stderr and "libmpi" not in fit.outcome.stderr


@pytest.mark.parametrize("variable", ["SLURM_STEP_NUM_TASKS", "PMI_SIZE"])
def test_processes_that_cannot_meet_refuse(sbm, unsanitized, variable):
    outcome = sbm.run("fit", "-o", "fit", sbm.ingest(TRIANGLES), env={variable: "2"}, status=1)
    assert variable in outcome.stderr and not (sbm.folder / "fit").exists()


@needs_mpi
def test_a_program_without_its_module_refuses(sbm):
    program = shutil.copy(command("fit")[0], sbm.folder)
    line = [program, "-o", "fit", str(sbm.ingest(TRIANGLES))]
    [message] = messages(launch(sbm, 2, line, status=1).stderr)
    assert "MPI module does not load" in message and not (sbm.folder / "fit").exists()


@needs_mpi
def test_ranks_share_a_fit_with_covariates(sbm, store):
    table = sbm.fresh_path(".csv")
    table.write_text("id,club\n" + "".join(f"{node},{node % 5}\n" for node in range(80_000)))
    arguments = ("--attributes", table, "--covariates", "same:club", "--controls", 16, "-k", 3)
    shared = shared_fit(sbm, 2, sbm.fresh_path(), *arguments, store)
    assert shared["run"]["bytes_exchanged"] > 0
    assert result(shared) == result(sbm.fit(store, *arguments, "--memory", "32M"))
