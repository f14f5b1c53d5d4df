"""The library knows an id by its text. This leads back to the caller's own ids, and their order."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array, column, is_integer, is_missing, number_values, objects, text_of
from ._arrays import text_values
from ._library import Values

PREFIXES = ("left:", "right:")


class Nodes(NamedTuple):
    ids: Array
    right: Array | None = None  # if the ids are bare ones of two sides, which are on the right


def refuse_float(example: object) -> ValueError:
    return ValueError(
        f"ids must be integers or strings, not floats such as {example}; "
        "if they are whole numbers, convert them with .astype(int)"
    )


def is_whole_text(text: str) -> bool:
    return text.isascii() and text.removeprefix("-").isdigit() and str(int(text)) == text


class IdSpace:
    """Remembers the types of the ids that pass, and the ids themselves only if they are odd."""

    def __init__(self) -> None:
        self.has_integers = self.has_strings = False
        self.others: dict[str, Any] = {}

    def values(self, ids: Array, floats: bool = False) -> Values:
        """`floats` lets whole floats by, where the caller could not have used integers."""
        kind = ids.dtype.kind
        if kind == "f" and len(ids) and not floats:
            raise refuse_float(ids[0])
        if kind in "bc":
            raise ValueError(f"ids must be integers or strings, not of the type {ids.dtype}")
        if kind in "if" or (kind == "u" and ids.max(initial=0) < 2**63):
            self.has_integers |= len(ids) > 0
            return number_values(ids)
        return text_values(self.texts(ids))

    def texts(self, ids: Array) -> list[str]:
        items: list[Any] = list(ids) if ids.dtype.kind in "Mm" else ids.tolist()
        if set(map(type, items)) == {str}:
            self.has_strings = True
            return items
        return [self._text(item) for item in items]

    def _text(self, item: object) -> str:
        if is_missing(item):
            return ""
        if isinstance(item, (float, np.floating)):
            raise refuse_float(item)
        text = text_of(item)
        if isinstance(item, str):
            self.has_strings = True
        elif is_integer(item):
            self.has_integers = True
        else:
            self.others[text] = item
        return text

    def restore(self, ids: Array) -> Array:
        """From the library's ids. If none has passed, integers are taken for what they seem."""
        integers = self.has_integers or not self.has_strings
        if ids.dtype.kind == "i" and integers and not self.others:
            return ids
        texts = [*map(str, ids.tolist())]
        if not self.has_integers and not all(map(is_whole_text, texts)):
            integers = False
        if not integers and not self.others:
            return np.array(texts, object)
        return column(
            self.others.get(text, int(text) if integers and is_whole_text(text) else text)
            for text in texts
        )


def keys_of(nodes: Nodes) -> Array:
    """The ids as the library has them."""
    if nodes.right is None and nodes.ids.dtype.kind == "i":
        return nodes.ids
    texts = IdSpace().texts(nodes.ids)
    if nodes.right is not None:
        texts = [PREFIXES[right] + text for right, text in zip(nodes.right.tolist(), texts)]
    return np.array(texts, object)


def places_among(keys: Array, wanted: Array) -> Array:
    """Where each wanted key is. All must be there."""
    if keys.dtype.kind == wanted.dtype.kind == "i":
        order = np.argsort(keys, kind="stable")
        places = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
        if np.array_equal(keys[places], wanted):
            return np.asarray(places)
    place_of = {str(key): place for place, key in enumerate(keys.tolist())}
    return np.array([place_of[str(key)] for key in wanted.tolist()], np.int64)


def require_distinct(nodes: Nodes, what: str = "nodes") -> None:
    keys = keys_of(nodes)
    if keys.dtype.kind == "i" and len(np.unique(keys)) == len(keys):
        return
    seen = set()
    for key in keys.tolist():
        if key in seen and key != "":
            raise ValueError(f"two {what} have the id {key!r}; 1 and '1' count as the same")
        seen.add(key)


def join(parts: list[Array]) -> Array:
    if len({part.dtype.kind for part in parts if len(part)}) > 1:
        return objects(item for part in parts for item in part.tolist())
    return np.concatenate([part for part in parts if len(part)] or parts)


def on_right(keys: Array) -> Array:
    return np.array([key.startswith(PREFIXES[1]) for key in keys], bool)


class Naming:
    """What is known of the caller's ids: their types on each side, and any order of their own."""

    def __init__(self, two_sides: bool = False, listed: Nodes | None = None) -> None:
        self.two_sides = two_sides
        self.listed = listed
        first = IdSpace()
        self.spaces = (first, IdSpace() if two_sides else first)

    def arrange(self, keys: Array) -> tuple[Nodes, Array | slice]:
        """The caller's nodes, and the place of each among the library's."""
        if self.listed is None:
            return self._sorted(keys)
        places = places_among(keys, keys_of(self.listed))
        if len(places) == len(keys):
            return self.listed, places
        others = np.setdiff1d(np.arange(len(keys)), places)
        rest, order = self._sorted(keys[others])
        right = None
        if self.listed.right is not None and rest.right is not None:
            right = np.concatenate([self.listed.right, rest.right])
        ids = join([self.listed.ids, rest.ids])
        return Nodes(ids, right), np.concatenate([places, others[order]])

    def _sorted(self, keys: Array) -> tuple[Nodes, Array | slice]:
        if not self.two_sides:
            ids, order = self._restore(0, keys)
            return Nodes(ids), order
        right = on_right(keys)
        parts, places = [], []
        for side, prefix in enumerate(PREFIXES):
            members = np.flatnonzero(right == side)
            bare = np.array([key[len(prefix) :] for key in keys[members]], object)
            ids, order = self._restore(side, bare)
            parts.append(ids)
            places.append(members[order])
        return Nodes(join(parts), np.sort(right)), np.concatenate(places)

    def _restore(self, side: int, keys: Array) -> tuple[Array, Array | slice]:
        """The library puts negative integers, and those of a side, in the order of their text."""
        ids = self.spaces[side].restore(keys)
        if ids.dtype.kind != "i" or np.all(ids[1:] > ids[:-1]):
            return ids, slice(None)
        order = np.argsort(ids)
        return ids[order], order
