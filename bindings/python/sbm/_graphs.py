"""Each kind of graph, as chunks of edges. No other package is imported: each is known by its ways.
"""

from __future__ import annotations

import ctypes
import itertools
import os
from dataclasses import dataclass
from typing import Any, Callable, Iterable, Iterator, Mapping, NamedTuple, Sized

import numpy as np

from ._arrays import CHUNK, Array, column, has_gaps, is_integer
from ._ids import Nodes, join, require_distinct
from ._library import c_strings, lib


class Edges(NamedTuple):
    sources: Array
    targets: Array
    weights: Array | None = None
    floats: bool = False  # the ids share an array with the weights, or with NaN for missing ones


@dataclass
class Graph:
    chunks: Iterable[Edges]
    nodes: Nodes | None = None
    directed: bool | str | None = None
    attributes: Callable[[], dict[str, list[Any]]] | None = None  # in the order of `nodes`
    in_files: bool = False


def is_path(item: object) -> bool:
    return isinstance(item, (str, bytes, os.PathLike))


def column_names(table: Any) -> list[Any] | None:
    """Of a frame of pandas, polars or Arrow, a record array or a dict; None for anything else."""
    if isinstance(table, np.ndarray):
        return list(table.dtype.names) if table.dtype.names else None
    if isinstance(table, Mapping):
        return list(table)
    if hasattr(table, "num_rows") and hasattr(table, "schema"):
        return list(table.schema.names)
    return list(table.columns) if hasattr(table, "columns") else None


def find_column(names: list[Any], wanted: Any) -> Any:
    """By name, or else counting from 1, as the programs do."""
    if isinstance(wanted, str) and wanted in names:
        return wanted
    named = is_integer(wanted) and wanted in names
    if named and names != list(range(len(names))):
        return wanted
    if str(wanted).isdigit() and 1 <= int(wanted) <= len(names) and not named:
        return names[int(wanted) - 1]
    if named:
        raise ValueError(f"the column {wanted} could count from 0 or from 1; name the columns")
    raise ValueError(f"there is no column {wanted!r} among {names}")


def keeps_weights(weights: object) -> bool:
    return weights is not None and not (isinstance(weights, str) and weights == "count")


def usual_ends(names: list[Any]) -> list[Any]:
    """The two columns that sbm-ingest would take under this header."""
    if len(names) < 2:
        raise ValueError(f"edges need two columns of ids, and this table has only {names}")
    if all(str(name).isdigit() for name in names):
        return names[:2]
    ends = (ctypes.c_uint32 * 2)()
    if not lib.sbm_parse_edge_columns(c_strings([*map(str, names)]), len(names), ends):
        raise ValueError(f"name the two ends of an edge with columns=, among {names}")
    return [names[end] for end in ends]


def refuse_adjacency(table: Any, names: list[Any]) -> None:
    """A square frame and a dict of neighbours have a column for each node, and no list of edges."""
    if isinstance(table, Mapping):
        found = all(np.isscalar(node) and node in table for node in itertools.islice(
            itertools.chain.from_iterable(map(column, table.values())), 100))
        found = found and any(len(neighbours) for neighbours in table.values())
    else:
        index = getattr(table, "index", ())
        found = len(names) > 3 and np.shape(index) == (len(names),) and list(index) == names
    if found:
        raise ValueError(
            "this seems to have a column for each node; give an adjacency matrix as a scipy sparse "
            "one and neighbours as a networkx graph, or name the two ends with columns="
        )


def table_edges(table: Any, names: list[Any], ends: Any, weights: Any) -> Edges:
    if weights is True and "weight" in names:
        weights = "weight"
    named = keeps_weights(weights) and weights is not True
    values = [find_column(names, weights)] if named else []
    if ends is None:
        ends = usual_ends([name for name in names if name not in values or len(names) == 2])
        if not isinstance(weights, str) and values and values[0] in names[:2]:
            raise ValueError(f"columns count from 1, so column {weights} holds ids, not weights")
    else:
        ends = ends.split(",") if isinstance(ends, str) else list(ends)
        ends = [find_column(names, end) for end in ends]
    if weights is True:
        values = [name for name in names if name not in ends]
        if len(values) != 1:
            raise ValueError(f"name the column of the weights with weights=, among {names}")
    if len(ends) != 2 or len({*ends, *values}) != 2 + len(values):
        raise ValueError("the two ends and the weights must be different columns")
    return edges_of([column(table[name]) for name in ends + values])


def edges_of(columns: list[Array]) -> Edges:
    if len({len(part) for part in columns}) > 1:
        raise ValueError(f"the edges' columns differ in length: {[len(part) for part in columns]}")
    weights = columns[2] if len(columns) > 2 else None
    return Edges(columns[0], columns[1], weights, any(map(has_gaps, columns[:2])))


def is_tensor(item: Any) -> bool:
    """An array of edges from another package."""
    foreign = hasattr(item, "__array__") and not isinstance(item, np.ndarray)
    return foreign and getattr(item, "ndim", 0) == 2


def is_row(item: Any) -> bool:
    """Whether this is one edge, and no chunk of them."""
    if isinstance(item, np.ndarray):
        return item.ndim == 1 and not item.dtype.names
    if is_path(item) or is_tensor(item) or column_names(item) is not None:
        return False
    if np.isscalar(item) or not isinstance(item, Sized) or len(item) == 0:
        return False
    nested = (list, np.ndarray) if isinstance(item, tuple) else (list, tuple, np.ndarray)
    first = next(iter(item)) if isinstance(item, Iterable) else None
    return not isinstance(first, nested) and not hasattr(first, "to_numpy")


def plain_edges(chunk: Any, ends: Any, weights: Any) -> Edges:
    """From an array with a row for each edge, a list of such rows, or a tuple of columns."""
    width = 3 if keeps_weights(weights) else 2
    if isinstance(chunk, np.ndarray):
        shape = chunk.shape if chunk.size or chunk.ndim > 1 else (0, width)
        if len(shape) != 2 or (shape[1] != width and ends is None):
            raise ValueError(
                f"an array of edges must have the shape (m, {width}), not {shape}; a third column "
                "needs weights=True, two rows need .T, and an adjacency matrix must be a scipy "
                "sparse one"
            )
        rows = chunk.reshape(shape)
        parts = list((rows if isinstance(rows, np.ma.MaskedArray) else np.asarray(rows)).T)
    elif isinstance(chunk, tuple) and chunk and all(hasattr(part, "__array__") for part in chunk):
        parts = list(chunk)
    elif not isinstance(chunk, (list, tuple)) or not all(map(is_row, chunk[:1])):
        raise ValueError(f"expected a list of pairs of ids, and found {chunk!r:.60} in it")
    else:
        if len(set(len(row) if hasattr(row, "__len__") else 0 for row in chunk)) > 1:
            raise ValueError("the edges differ in length; each must be a pair of ids")
        parts = list(zip(*chunk)) or [()] * width
    if len(parts) != width and ends is None:
        raise ValueError(
            f"each edge must have {width} parts, not {len(parts)}; a third needs weights=True"
        )
    numbered = {str(place): part for place, part in enumerate(parts, 1)}
    edges = table_edges(numbered, list(numbered), ends, True if weights == "weight" else weights)
    mixed = isinstance(chunk, np.ndarray) and len(parts) > 2
    return edges._replace(floats=edges.floats or mixed)


def chunk_edges(chunk: Any, ends: Any = None, weights: Any = None) -> Edges:
    names = column_names(chunk)
    if names is None:
        return plain_edges(np.asarray(chunk) if is_tensor(chunk) else chunk, ends, weights)
    if ends is None:
        refuse_adjacency(chunk, names)
    return table_edges(chunk, names, ends, weights)


def chunks_of(graph: Any, ends: Any = None, weights: Any = None) -> Iterator[Edges]:
    """From one chunk, or from any number of them or of single edges."""
    view = isinstance(graph, Mapping) and not isinstance(graph, dict)  # as networkx has of edges
    arrays = isinstance(graph, tuple) and all(getattr(part, "ndim", 0) == 1 for part in graph)
    table = not view and column_names(graph) is not None
    if isinstance(graph, np.ndarray) or is_tensor(graph) or arrays or table:
        yield chunk_edges(graph, ends, weights)
        return
    if is_path(graph) or not isinstance(graph, Iterable):
        raise TypeError(
            f"edges must be an array, a frame, or an iterator of pairs or of chunks of them, not a "
            f"{type(graph).__name__}"
        )
    items = iter(graph)
    for item in items:
        chunk = [item, *itertools.islice(items, CHUNK // 8)] if is_row(item) else item
        yield chunk_edges(chunk, ends, weights)


def sparse_chunks(matrix: Any) -> Iterator[Edges]:
    if matrix.format not in ("csr", "csc"):
        matrix = matrix.tocoo()
        yield Edges(matrix.row, matrix.col, matrix.data)
        return
    for start in range(0, matrix.nnz, CHUNK):
        end = min(start + CHUNK, matrix.nnz)
        first, last = np.searchsorted(matrix.indptr, [start, end - 1], "right") - 1
        counts = np.diff(matrix.indptr[first : last + 2].clip(start, end))
        ends = np.repeat(np.arange(first, last + 1), counts), matrix.indices[start:end]
        sources, targets = ends if matrix.format == "csr" else ends[::-1]
        yield Edges(sources, targets, matrix.data[start:end])


def sparse_graph(matrix: Any, two_sides: bool | None) -> Graph:
    if len(matrix.shape) != 2:
        raise ValueError(f"a matrix must have two dimensions, not the shape {matrix.shape}")
    rows, columns = matrix.shape
    if rows == columns and not two_sides:
        return Graph(sparse_chunks(matrix), Nodes(np.arange(rows)), "unless-symmetric")
    if two_sides is False:
        raise ValueError(f"a matrix of the shape {matrix.shape} is not square, so it has two sides")
    ids = np.concatenate([np.arange(rows), np.arange(columns)])
    return Graph(sparse_chunks(matrix), Nodes(ids, np.arange(rows + columns) >= rows))


def indexed_chunks(nodes: Nodes, pairs: Any, weights: list[Any] | None) -> Iterator[Edges]:
    """From pairs of places among the nodes."""
    require_distinct(nodes)
    ends = np.array(pairs, np.int64).reshape(-1, 2)
    if nodes.right is not None:
        right = nodes.right[ends]
        if np.any(right[:, 0] == right[:, 1]):
            raise ValueError("an edge joins two nodes of one side, so the graph is not bipartite")
        ends = np.where(right[:, :1], ends[:, ::-1], ends)
    values = None if weights is None else column(weights)
    yield Edges(nodes.ids[ends[:, 0]], nodes.ids[ends[:, 1]], values)


def sides_from(marks: list[Any], name: str) -> Array:
    if not all(mark in (0, 1) for mark in marks):
        raise ValueError(f"with bipartite=True, each node needs the attribute {name!r}, 0 or 1")
    return np.array(marks, bool)


def networkx_graph(graph: Any, weights: Any, two_sides: bool | None) -> Graph:
    def attributes() -> dict[str, list[Any]]:
        rows = [row for _, row in graph.nodes(data=True)]
        names = dict.fromkeys(name for row in rows for name in row)
        return {name: [row.get(name) for row in rows] for name in names}

    nodes = Nodes(column(graph))
    if two_sides:
        marks = [mark for _, mark in graph.nodes(data="bipartite")]
        nodes = Nodes(nodes.ids, sides_from(marks, "bipartite"))
    place = {node: number for number, node in enumerate(graph)}
    pairs = [(place[source], place[target]) for source, target in graph.edges()]
    values = [edge[2] for edge in graph.edges(data=weights)] if keeps_weights(weights) else None
    return Graph(indexed_chunks(nodes, pairs, values), nodes, graph.is_directed(), attributes)


def igraph_graph(graph: Any, weights: Any, two_sides: bool | None) -> Graph:
    names = graph.vs.attributes()
    nodes = Nodes(column(graph.vs["name"]) if "name" in names else np.arange(graph.vcount()))
    if two_sides:
        marks = graph.vs["type"] if "type" in names else [None]
        nodes = Nodes(nodes.ids, sides_from(marks, "type"))
    values = None
    if keeps_weights(weights):
        values = graph.es[find_column(graph.es.attributes(), weights)]
    return Graph(
        indexed_chunks(nodes, graph.get_edgelist(), values), nodes, graph.is_directed(),
        lambda: {name: graph.vs[name] for name in names if name != "name"},
    )


def with_weights(chunks: Iterable[Edges], weights: Array) -> Iterator[Edges]:
    done = 0
    for edges in chunks:
        start, done = done, done + len(edges.sources)
        if done <= len(weights):
            yield edges._replace(weights=weights[start:done])
    if done != len(weights):
        raise ValueError(f"there are {done} edges, but {len(weights)} weights")


def listed_nodes(nodes: Any, two_sides: bool | None) -> Nodes:
    if np.isscalar(nodes) or getattr(nodes, "ndim", 1) > 1 + bool(two_sides):
        raise ValueError("nodes must be a list of ids, such as range(n) or one column of a frame")
    if not two_sides:
        listed = Nodes(column(nodes).copy())
    elif len(nodes) == 2 and not any(np.isscalar(side) for side in nodes):
        left, right = map(column, nodes)
        ids = join([left, right])
        listed = Nodes(ids, np.arange(len(ids)) >= len(left))
    else:
        raise ValueError("with bipartite=True, nodes must be two lists: the left and the right")
    require_distinct(listed)
    return listed


def as_graph(graph: Any, ends: Any, weights: Any, nodes: Any, two_sides: bool | None) -> Graph:
    if weights is not None and not np.isscalar(weights):
        if isinstance(weights, Mapping):
            raise TypeError("weights must be a name, or an array in the order of the edges")
        found = as_graph(graph, ends, None, nodes, two_sides)
        found.chunks = with_weights(found.chunks, column(weights))
        return found
    name = "weight" if weights is True else weights
    if hasattr(graph, "tocoo"):
        found = sparse_graph(graph, two_sides)
    elif hasattr(graph, "get_edgelist"):
        found = igraph_graph(graph, name, two_sides)
    elif hasattr(graph, "is_multigraph"):
        found = networkx_graph(graph, name, two_sides)
    else:
        listed = None if nodes is None else listed_nodes(nodes, two_sides)
        return Graph(chunks_of(graph, ends, weights), listed)
    if nodes is not None or ends is not None:
        raise ValueError("nodes and columns are for lists of edges; this graph has its own")
    return found
