"""One run of one peer, in a process of its own so that its peak memory can be measured.

    python -m tests.bench.peer NAME GRAPH.npz LABELS.npy SEED

Prints the seconds of the fit alone, on one thread, with the graph already loaded.
"""
import random
import sys
import time
import warnings
from typing import Any, Callable

import numpy as np

from tests.support.planted import Graph, Integers

Search = Callable[[], Any]


def to_graph_tool(graph: Graph) -> tuple[Any, Any]:
    """Returns the module too, which takes seconds to import and warns of its drawing libraries."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import graph_tool.all as module
    converted = module.Graph(graph.nodes, directed=graph.directed)
    converted.add_edge_list(graph.edges)
    return module, converted


def sides_of(graph: Graph) -> Integers:
    """All 0 in one mode."""
    return np.asarray(np.arange(graph.nodes) < graph.left, dtype=np.int64)


def constraints(graph: Graph, converted: Any) -> dict[str, Any]:
    """The arguments that keep graph-tool's blocks to one side each, and give it the counts."""
    sides = converted.new_vp("int", vals=sides_of(graph))
    state = {"clabel": sides, "pclabel": sides} if graph.left else {}
    if graph.weights is not None:
        excess = converted.new_ep("double", vals=graph.weights - 1)
        state |= {"recs": [excess], "rec_types": ["discrete-geometric"]}
    return state


def nats_saved(graph: Graph) -> Callable[[Integers], float]:
    """Scores a row of labels for each level, the finest first, by graph-tool's degree-corrected
    description length, against one block a side."""
    module, converted = to_graph_tool(graph)
    root, state = sides_of(graph), constraints(graph, converted)

    def length(levels: Integers) -> float:
        rows = [np.unique(row, return_inverse=True)[1] for row in levels]
        rows = rows[:1] + [row for row in rows[1:] if row.max() > root.max()]
        if len(rows) == 1:
            labels = converted.new_vp("int", vals=rows[0])
            return float(module.BlockState(converted, labels, **state).entropy())
        parents = [rows[0]]
        for lower, upper in zip(rows, [*rows[1:], root]):
            parents.append(upper[np.unique(lower, return_index=True)[1]])
        return float(module.NestedBlockState(converted, bs=parents, state_args=state).entropy())

    unsplit = length(root[None])
    return lambda labels: unsplit - length(labels)


def prepare_graph_tool(graph: Graph, seed: int) -> Search:
    module, converted = to_graph_tool(graph)
    module.openmp_set_num_threads(1)
    module.seed_rng(seed)
    return lambda: module.minimize_blockmodel_dl(converted).get_blocks().a


def prepare_nested(graph: Graph, seed: int) -> Search:
    module, converted = to_graph_tool(graph)
    module.openmp_set_num_threads(1)
    module.seed_rng(seed)

    def search() -> list[Integers]:
        levels = [np.arange(graph.nodes)]
        state = constraints(graph, converted)
        for parents in module.minimize_nested_blockmodel_dl(converted, state_args=state).get_bs():
            levels.append(np.asarray(parents)[levels[-1]])
        return levels[1:]

    return search


def prepare_leiden(graph: Graph, seed: int) -> Search:
    import igraph

    random.seed(seed)
    converted = igraph.Graph(n=graph.nodes, edges=graph.edges)
    return lambda: converted.community_leiden(objective_function="modularity").membership


def prepare_plm(graph: Graph, seed: int) -> Search:
    import networkit

    networkit.setNumberOfThreads(1)
    networkit.setSeed(seed, False)
    converted = networkit.Graph(graph.nodes)
    converted.addEdges((graph.edges[:, 0].astype(np.uint64), graph.edges[:, 1].astype(np.uint64)))
    return lambda: networkit.community.PLM(converted).run().getPartition().getVector()


# Leiden and PLM maximise modularity, and are given the edges without their directions.
PEERS = {
    "nested": prepare_nested,
    "graph-tool": prepare_graph_tool,
    "Leiden": prepare_leiden,
    "PLM": prepare_plm,
}


def main() -> None:
    name, graph_path, labels_path, seed = sys.argv[1:]
    with np.load(graph_path) as saved:
        graph = Graph(saved["edges"], saved["truth"], bool(saved["directed"]))
    search = PEERS[name](graph, int(seed))
    start = time.perf_counter()
    labels = search()
    print(time.perf_counter() - start)
    np.save(labels_path, np.array(labels, dtype=np.int64, ndmin=2))


if __name__ == "__main__":
    main()
