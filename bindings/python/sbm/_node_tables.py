"""Attributes and starting blocks from memory, as rows for the library."""

from __future__ import annotations

from ctypes import byref
from typing import Any, Iterable, Iterator, Mapping

import numpy as np

from ._arrays import Array, cell_values, column, has_gaps, is_missing, parts_of
from ._graphs import Edges, Graph, column_names, find_column
from ._ids import PREFIXES, IdSpace, Nodes, keys_of, require_distinct
from ._library import NO_SIDE, Handle, NodeRows, Values, c_strings, call

Table = tuple[Array, dict[Any, Array]]  # the ids, and the other columns

GIVE_IDS = "give the rows their nodes' ids, as a column named id or as the keys of a dict"


def numbered_below(count: int, chunks: Iterable[Edges]) -> Iterator[Edges]:
    """Or else rows that stand for the nodes 1 to n would each go to the wrong one."""
    for edges in chunks:
        for ids in (edges.sources, edges.targets):
            if len(ids) and (ids.dtype.kind not in "iuf" or ids.min() < 0 or ids.max() >= count):
                raise ValueError(f"the nodes are not numbered 0 to {count - 1}, so {GIVE_IDS}")
        yield edges


def ids_by_position(count: int, graph: Graph) -> Array:
    if graph.in_files:
        raise ValueError(f"a file's nodes have no order, so {GIVE_IDS}")
    if graph.nodes is None:
        graph.chunks = numbered_below(count, graph.chunks)
        return np.arange(count)
    if count != len(graph.nodes.ids):
        raise ValueError(
            f"the graph has {len(graph.nodes.ids)} nodes, but there are {count} rows; {GIVE_IDS}"
        )
    return keys_of(graph.nodes)


def names_nodes(first: Array, nodes: Nodes | None) -> bool:
    """Whether a table's first column can be its ids."""
    distinct = set(first.tolist())
    if first.dtype.kind in "fb" or len(distinct) < len(first):
        return False
    return nodes is None or 2 * len(distinct & set(nodes.ids.tolist())) > len(nodes.ids)


def index_of(table: Any) -> Array | None:
    """That of a frame or a series."""
    index = getattr(table, "index", None)
    return None if index is None or callable(index) else column(index)


def row_ids(table: Any, count: int, graph: Graph) -> Array:
    """For a table without a column of ids: its index, unless that only counts the rows."""
    index = index_of(table)
    if index is None:
        return ids_by_position(count, graph)
    if table.index.name is not None or index.tolist() != list(range(count)):
        return index
    ids = ids_by_position(count, graph)
    if ids.dtype.kind == "i" and np.any(ids != index) and np.array_equal(np.sort(ids), index):
        raise ValueError(f"row 0 could be node 0 or the graph's first node, so {GIVE_IDS}")
    return ids


def attribute_table(table: Any, id_column: Any, graph: Graph) -> Table:
    if table is True or isinstance(table, (list, tuple)):
        own = graph.attributes() if graph.attributes else {}
        if not own or graph.nodes is None:
            raise ValueError("this graph has no attributes of its own; give a table as attributes")
        chosen = own if table is True else [find_column(list(own), name) for name in table]
        return keys_of(graph.nodes), {name: column(own[name]) for name in chosen}
    if getattr(table, "ndim", 0) == 1 and hasattr(table, "to_frame"):
        table = table.to_frame()
    names = column_names(table)
    if not names:
        raise TypeError("attributes must be a frame, a dict of columns or a path")
    if all(isinstance(table[name], Mapping) for name in names):
        ids = list(dict.fromkeys(node for name in names for node in table[name]))
        return column(ids), {name: column(map(table[name].get, ids)) for name in names}
    columns = {name: column(table[name]) for name in names}
    if len({len(values) for values in columns.values()}) > 1:
        raise ValueError("the columns of attributes differ in length")
    if id_column is not None:
        return columns.pop(find_column(names, id_column)), columns
    for name in names:
        if str(name).lower() in ("id", "node"):
            return columns.pop(name), columns
    first, index = columns[names[0]], index_of(table)
    # A frame that was sorted or filtered has an index that no longer counts its rows.
    leftover = index is None or (table.index.name is None and index.dtype.kind == "i")
    if leftover and len(names) > 1 and names_nodes(first, graph.nodes):
        return columns.pop(names[0]), columns
    return row_ids(table, len(first), graph), columns


def start_table(blocks: Any, graph: Graph) -> Table:
    if isinstance(blocks, Mapping):
        ids, labels = column(blocks), column(blocks.values())
    else:
        labels = column(blocks)
        ids = row_ids(blocks, len(labels), graph)
    if has_gaps(labels) or (labels.dtype.kind == "O" and any(map(is_missing, labels))):
        raise ValueError("init needs a block for every node, and some are missing")
    return ids, {"block": labels}


def sided(table: Table, nodes: Nodes | None) -> Table:
    """For a graph with two sides: each id gets the prefix of its side."""
    ids, columns = table
    texts = IdSpace().texts(ids)
    if all(text.startswith(PREFIXES) for text in texts):
        return table
    sides = columns["side"].tolist() if "side" in columns else []
    if sides and set(sides) <= {"left", "right"}:
        others = {name: values for name, values in columns.items() if name != "side"}
        return keys_of(Nodes(ids, np.array(sides) == "right")), others
    if nodes is not None and nodes.right is not None:
        on_right = dict(zip(IdSpace().texts(nodes.ids), nodes.right.tolist()))
        if len(on_right) == len(nodes.ids):
            right = np.array([on_right.get(text, False) for text in texts], bool)
            return keys_of(Nodes(ids, right)), columns
    raise ValueError(
        'an id could be on either side; add a column side of "left" or "right", or write the ids '
        'as "left:7"'
    )


def add_table(function: Any, builder: Handle, table: Table) -> None:
    ids, columns = table
    require_distinct(Nodes(ids), "rows of the table")
    names = c_strings([*map(str, columns)])
    for part in parts_of(max(len(ids), 1)):
        keys = IdSpace().values(ids[part])
        cells = [cell_values(values[part]) for values in columns.values()]
        rows = NodeRows(
            len(ids[part]), keys, NO_SIDE, len(cells), names, (Values * len(cells))(*cells)
        )
        call(function, builder, byref(rows))
