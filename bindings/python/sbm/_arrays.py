"""Between numpy's arrays and the library's."""

from __future__ import annotations

import ctypes
import numbers
from typing import Any, Dict, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from ._library import INT32, INT64, PACKED, REAL, Handle, Table, Values, lib

Array = NDArray[Any]
Columns = Dict[str, Array]

TYPES = {np.dtype(np.int32): INT32, np.dtype(np.int64): INT64, np.dtype(np.float64): REAL}

# Rows for one call of the library: Ctrl-C is heard between calls, and a converted copy stays small.
CHUNK = 1 << 18


def parts_of(count: int) -> Iterator[slice]:
    return (slice(start, start + CHUNK) for start in range(0, count, CHUNK))


def objects(items: Iterable[Any]) -> Array:
    """An array of the very items, even if they are tuples."""
    items = list(items)
    array = np.empty(len(items), object)
    for place, item in enumerate(items):
        array[place] = item
    return array


def is_integer(item: object) -> bool:
    return isinstance(item, (int, np.integer)) and not isinstance(item, bool)


def is_missing(item: Any) -> bool:
    if isinstance(item, (float, np.floating)):
        return bool(np.isnan(item))
    return item is None or type(item).__name__ in ("NAType", "NaTType")


def has_gaps(array: Array) -> bool:
    return array.dtype.kind == "f" and bool(np.isnan(array.min(initial=0)))


def column(items: Any) -> Array:
    """A sequence as an array, in which no number has become a string."""
    if np.isscalar(items) or items is None:
        raise ValueError(f"a column must be a list or an array, not {items!r:.60}")
    if hasattr(items, "__array__"):
        if isinstance(items, np.ma.MaskedArray) and items.mask.any():
            items = np.where(items.mask, np.array(None), items.data.astype(object))
        array = np.asarray(items)
        if array.ndim != 1:
            raise ValueError(f"a column must have one dimension, not the shape {array.shape}")
        return array
    items = list(items)
    kinds = set(map(type, items))
    if all(issubclass(kind, (int, np.integer)) and kind is not bool for kind in kinds):
        try:
            return np.array([*map(int, items)], np.int64)
        except OverflowError:
            pass
    return np.array(items, object) if kinds == {str} else objects(items)


def reals(array: Array, what: str) -> Array:
    if array.dtype.kind == "O":
        if all(is_missing(item) or isinstance(item, numbers.Number) for item in array):
            return np.array([np.nan if is_missing(item) else float(item) for item in array])
    elif array.dtype.kind in "biuf":
        return array if array.dtype in TYPES else array.astype(np.float64)
    raise ValueError(f"{what} must be real numbers")


def number_values(array: Array) -> Values:
    if array.dtype not in TYPES:
        array = array.astype(np.float64 if array.dtype.kind == "f" else np.int64)
    if array.strides[0] <= 0:
        array = array.copy()
    values = Values(TYPES[array.dtype], array.ctypes.data, array.strides[0])
    values.owner = array
    return values


def text_values(texts: list[str]) -> Values:
    packed = "\0".join(texts).encode("utf-8", "surrogateescape")
    if packed.count(b"\0") > max(len(texts) - 1, 0):
        raise ValueError("an id or a value holds a NUL character")
    values = Values(PACKED, ctypes.cast(ctypes.c_char_p(packed), ctypes.c_void_p).value, 0)
    values.owner = packed
    return values


def cell_values(array: Array) -> Values:
    """A column of attributes: numbers if it can be, and otherwise words."""
    if array.dtype.kind in "iuf":
        return number_values(array)
    cells = array.tolist() if array.dtype.kind != "M" else array.astype(str).tolist()
    present = [cell for cell in cells if not is_missing(cell)]
    fractions = sum(isinstance(cell, (float, np.floating)) for cell in present)
    if fractions and fractions + sum(map(is_integer, present)) == len(present):
        return number_values(reals(objects(cells), "measurements"))
    return text_values(["" if is_missing(cell) else text_of(cell) for cell in cells])


def text_of(item: object) -> str:
    if isinstance(item, bytes):
        return item.decode("utf-8", "surrogateescape")
    if isinstance(item, tuple):  # numpy's scalars show their type inside one
        item = tuple(part.item() if isinstance(part, np.generic) else part for part in item)
    return str(item)


def read_table(handle: Handle) -> Columns:
    table = Table.from_address(handle._as_parameter_.value or 0)
    columns = {}
    for place in range(table.column_count):
        about = table.columns[place]
        raw = np.empty(about.bytes, np.uint8)
        lib.sbm_result_table_copy(handle, place, raw.ctypes.data)
        if about.type == PACKED:
            array = np.array(str(raw.data, "utf-8", "surrogateescape").split("\0")[:-1], object)
        else:
            array = raw.view(np.int64 if about.type == INT64 else np.float64)
        columns[about.name.decode()] = array
    return columns
