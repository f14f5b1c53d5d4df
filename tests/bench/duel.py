"""One store, fitted by sbm-fit and by nested graph-tool, and both scored by graph-tool.

Seconds are the processor's. Those of sbm-fit include its outputs.
"""
import resource
import time
from pathlib import Path

import numpy as np

from tests.bench import common, peer
from tests.bench.common import figure, print_header, print_row
from tests.support.planted import Graph
from tests.support.programs import command, execute

HARD = ("--hard", "--model", "degree-corrected")


def graph_of(store: Path) -> tuple[Graph, list[str]]:
    """Returns the ids of its nodes too, which are those with edges."""
    facts = common.describe(store)
    cells = np.array(execute(command("info", "--edges", store)).stdout.split())
    rows = cells.reshape(facts["edges"], -1)
    ids, edges = np.unique(rows[:, :2], return_inverse=True)
    weights = rows[:, 2].astype(float) if facts["weighted"] else None
    truth = np.zeros(len(ids), dtype=np.int64)
    left = facts.get("left_nodes", 0)
    return Graph(edges.reshape(-1, 2), truth, facts["directed"], left, weights), ids.tolist()


def seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def print_duel_header() -> None:
    print_header("Graph", "sbm-fit: nats saved", "Seconds", "nested: nats saved", "Seconds")


def compare_with_peer(name: str, store: Path, seed: int) -> None:
    graph, ids = graph_of(store)
    nats_saved = peer.nats_saved(graph)
    law = [] if graph.weights is None else ["--weight-law", "geometric"]
    before = seconds_of_children()
    fit, _ = common.run_fit(store, "--threads", 1, "--seed", seed, *HARD, *law)
    own_seconds = seconds_of_children() - before
    tree = np.loadtxt(fit.path / "hierarchy.tsv", dtype=np.int64, skiprows=1, ndmin=2)
    labels = fit.labels()
    ours = nats_saved(tree[[labels[node] for node in ids]].T)
    search = peer.prepare_nested(graph, seed)
    start = time.process_time()
    levels = np.array(search())
    seconds = time.process_time() - start
    print_row(name, *map(figure, (ours, own_seconds, nats_saved(levels), seconds)))
