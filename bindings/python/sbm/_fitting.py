"""From a graph and options to a fit."""

from __future__ import annotations

import os
import tempfile
from contextlib import ExitStack
from ctypes import byref
from typing import Any, Sequence

import numpy as np

from ._arrays import number_values, parts_of, reals
from ._graphs import Graph, as_graph, is_path, keeps_weights
from ._ids import Naming
from ._library import LEFT, RIGHT, Handle, Progress, Settings, c_strings, call, lib
from ._node_tables import add_table, attribute_table, sided, start_table
from ._result import RESOURCES, Fit


def add_graph(builder: Handle, graph: Graph, naming: Naming, settings: Settings) -> None:
    send = settings.run if settings.progress else call
    for edges in graph.chunks:
        for part in parts_of(len(edges.sources)):
            sources, targets = (
                space.values(ids[part], edges.floats)
                for space, ids in zip(naming.spaces, (edges.sources, edges.targets))
            )
            weights = None
            if edges.weights is not None:
                weights = byref(number_values(reals(edges.weights[part], "the weights")))
            send(lib.sbm_graph_builder_add_edges, builder, byref(sources), byref(targets), weights,
                 len(edges.sources[part]))
    if graph.nodes is None:
        return
    ids, right = graph.nodes
    sides = [ids] if right is None else [ids[~right], ids[right]]
    for side, space, members in zip((LEFT, RIGHT), naming.spaces, sides):
        for part in parts_of(len(members)):
            call(lib.sbm_graph_builder_add_nodes, builder, byref(space.values(members[part])), side,
                 len(members[part]))


def paths_of(graph: Any) -> list[Any]:
    paths = graph if isinstance(graph, (list, tuple)) else [graph]
    return list(paths) if all(map(is_path, paths)) else []


def take_graph(graph: Any, options: dict[str, Any]) -> Graph:
    """Replaces the options that describe a graph in memory by what the library needs to know."""
    weights = options.get("weights")
    found = as_graph(graph, options.pop("columns", None), weights, options.pop("nodes", None),
                     options.get("bipartite"))
    if keeps_weights(weights):
        options["weights"] = "weight"
    if found.nodes is not None and found.nodes.right is not None:
        options["bipartite"] = True
    if options.get("directed") is None:
        options["directed"] = found.directed
    elif options["directed"] is True and found.directed is False:
        raise ValueError("this graph is undirected, so it cannot be fitted with directed=True")
    return found


def run(
    graph: Any, options: dict[str, Any], progress: Progress | None
) -> tuple[Handle, Naming, list[str]]:
    for name in ("weights", "attributes"):
        if isinstance(options.get(name), (bool, np.bool_)):
            options[name] = True if options[name] else None
    paths = paths_of(graph)
    found = Graph((), in_files=True) if paths else take_graph(graph, options)
    if paths and options.get("weights") is True:
        options["weights"] = "weight"
    naming = Naming(bool(options.get("bipartite")), found.nodes)
    if options.get("covariates") and options.get("attributes") is None and found.attributes:
        options["attributes"] = True

    with ExitStack() as stack:
        tables = []
        if options.get("attributes") is not None and not is_path(options["attributes"]):
            id_column = options.pop("id_column", None)
            table = attribute_table(options.pop("attributes"), id_column, found)
            tables.append((lib.sbm_graph_builder_add_attributes, table))
        if isinstance(options.get("init"), Fit):
            place = stack.enter_context(tempfile.TemporaryDirectory(dir=options.get("temp")))
            options["init"].save(os.path.join(place, "init"))
            options["init"] = os.path.join(place, "init")
        if options.get("init") is not None and not is_path(options["init"]):
            table = start_table(options.pop("init"), found)
            tables.append((lib.sbm_graph_builder_add_start, table))

        settings = stack.enter_context(Settings(options, progress))
        builder = stack.enter_context(Handle(lib.sbm_graph_builder_close))
        call(lib.sbm_graph_builder_open, settings, builder.out)
        for function, table in tables:
            add_table(function, builder, sided(table, found.nodes) if naming.two_sides else table)
        if paths:
            settings.run(lib.sbm_graph_builder_read, builder, c_strings(paths), len(paths))
        else:
            add_graph(builder, found, naming, settings)
        result = Handle(lib.sbm_result_close)
        settings.run(lib.sbm_graph_builder_fit, builder, result.out)
    return result, naming, settings.notes


def fit(
    graph: Any,
    k: int | tuple[int, int] | range | str | None = None,
    directed: bool | None = None,
    memory: int | str | None = None,
    seed: int = 1,
    *,
    weights: Any = None,
    bipartite: bool | None = None,
    nodes: Any = None,
    attributes: Any = None,
    covariates: str | Sequence[str] | None = None,
    init: Any = None,
    progress: Progress | None = None,
    **options: Any,
) -> Fit:
    """Finds the blocks of a graph, just as sbm-ingest and sbm-fit do.

    Args:
        graph: An (m, 2) array or a list of pairs of ids; a frame with two columns of them; a scipy
            sparse matrix; a networkx or igraph graph; an iterator of arrays, frames or pairs; or
            the path of an edge file or a store. Ids are integers or strings.
        k: The number of blocks, or its least and most, for a flat fit. By default the fit is
            nested, and the data decide.
        directed: By default, as a graph object or a file says. A matrix is directed unless it is
            symmetric, and a list of edges is undirected.
        memory: The cap, in bytes or such as "512M". By default "1G", or half the machine's.
        seed: For the random draws.
        weights: A column's or edge attribute's name; True for "weight", a third column or a
            matrix's values; an array; or "count" for the rows of each edge. By default none.
        bipartite: Sources and targets are two kinds of node, as in a matrix that is not square.
        nodes: For a list of edges, the nodes in the order wanted, with or without edges. With two
            sides, a pair of such lists.
        attributes: A frame or dict of the nodes' attributes, or a file of them; or True or a list
            of names, for a graph object's own. They describe the blocks.
        covariates: Terms over the attributes, such as ["same:dorm", "distance:year"].
        init: An earlier fit to go on from, or each node's block as a dict, an array or a file.
        progress: Called on this thread with a stage, the work done, and the total or 0.
        **options: Any other long option of the two programs, with _ for -: flat=True, runs=4,
            model="bernoulli", holdout=0.1, threads=2, columns=("from", "to"), temp="/scratch".

    Raises:
        ValueError: The graph or an option's value is wrong.
        TypeError: There is no such option, or no such kind of graph.
        OSError: A file cannot be read or written, or is damaged.
        MemoryError: The cap is too small.
    """
    if options.get("dry_run"):
        raise ValueError("a dry run makes no fit; call sbm.forecast")
    options.update(
        k=k, directed=directed, memory=memory, seed=seed, weights=weights, bipartite=bipartite,
        nodes=nodes, attributes=attributes, covariates=covariates, init=init,
    )
    result, naming, notes = run(graph, options, progress)
    fitted = Fit(result, naming, {name: options.get(name) for name in RESOURCES}, notes)
    if options.get("output") is not None:
        fitted._save_nodes(options["output"])
    return fitted


def forecast(graph: Any, **options: Any) -> str:
    """The memory, disk and time that `fit` would need with the same arguments, in words."""
    return run(graph, {**options, "dry_run": True}, None)[2][-1]
