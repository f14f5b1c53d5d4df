"""A finished fit."""

from __future__ import annotations

import ctypes
import html
import io
import json
import operator
import os
import zlib
from ctypes import byref
from functools import cached_property
from pathlib import Path
from typing import Any, Mapping, NamedTuple, Sequence

import numpy as np

from ._arrays import Array, Columns, column, read_table, text_of
from ._graphs import chunks_of
from ._ids import IdSpace, Naming, Nodes, join, keys_of, on_right, places_among
from ._library import DamagedError, Handle, Settings, call, encode, lib

RESOURCES = ("memory", "threads", "temp")
TABLES = ("links", "hierarchy", "descriptions", "posterior", "thetas", "omegas")

# Beside a saved fit, if the caller's ids or their order are not those of memberships.tsv.
NODES_FILE = "python-nodes.json"


class Draw(NamedTuple):
    """A simulated graph: its (m, 2) edges, any weights, and each node's true block."""

    edges: Array
    weights: Array | None
    nodes: Array
    labels: Array


class Fit:
    """What `sbm.fit` and `sbm.load` return. It can be pickled, and a notebook shows its report.

    Attributes:
        nodes: The caller's ids, in the caller's order; sorted if the graph had no order. Read-only.
        labels: Each node's likeliest block of the finest level. Blocks count from 0.
        probabilities: The probability of that block.
        stability: After `runs`, how well the runs agree on each node; otherwise None.
        notes: What the library remarked on as it worked.
    """

    def __init__(
        self, result: Handle, naming: Naming, resources: Mapping[str, Any], notes: Sequence[str]
    ) -> None:
        self._result = result
        self._resources = dict(resources)
        self.notes = list(notes)
        table = self._read("memberships")
        if list(table)[:3] != ["node", "block", "probability"] or table["block"].dtype.kind != "i":
            raise DamagedError("the fit's memberships.tsv is not as it was written")
        self._nodes, places = naming.arrange(table["node"])
        self._renamed = not (
            self._nodes.ids.dtype.kind == table["node"].dtype.kind
            and np.array_equal(self._nodes.ids, table["node"])
        )
        self.nodes: Array = self._nodes.ids
        self.nodes.flags.writeable = False
        self.labels: Array = table["block"][places]
        self.probabilities: Array = table["probability"][places]
        self.stability: Array | None = table["stability"][places] if "stability" in table else None

    def _bytes(self, name: str) -> bytes:
        size = ctypes.c_size_t()
        start = lib.sbm_result_bytes(self._result, name.encode(), byref(size))
        return bytes((ctypes.c_char * size.value).from_address(start)) if start else b""

    def _pack(self) -> bytes:
        size = ctypes.c_size_t()
        lib.sbm_result_bytes(self._result, None, byref(size))
        # A BytesIO lends its bytes for writing, and then hands them over without a copy.
        pack = io.BytesIO(bytes(size.value))
        lib.sbm_result_copy(self._result, byref(ctypes.c_char.from_buffer(pack.getbuffer())))
        return pack.getvalue()

    def _figure(self, key: str) -> Any:
        """One key of fit.json, or None; the whole may hold k×k numbers."""
        size = ctypes.c_size_t()
        start = lib.sbm_result_figure(self._result, key.encode(), byref(size))
        return json.loads(ctypes.string_at(start, size.value)) if start else None

    def _settings(self, **options: Any) -> Settings:
        return Settings({**self._resources, **options})

    def _read(self, name: str, level: int = 0) -> Columns:
        with self._settings() as settings, Handle(lib.sbm_result_table_close) as table:
            send = call if name == "memberships" else settings.run
            send(lib.sbm_result_table_open, self._result, encode(name), level, settings, table.out)
            return read_table(table)

    def _own_ids(self, keys: Array) -> Array:
        if not self._renamed and keys.dtype == self._nodes.ids.dtype:
            return keys
        return np.asarray(self._nodes.ids[places_among(keys_of(self._nodes), keys)])

    def _level(self, level: int) -> int:
        if not -len(self.levels) <= operator.index(level) < len(self.levels):
            raise IndexError(f"the fit's levels are 0 to {len(self.levels) - 1}, not {level}")
        return int(level) % len(self.levels)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """Every figure of fit.json, as sbm-fit(5) describes them."""
        return dict(json.loads(self._bytes("fit.json")))

    @property
    def levels(self) -> list[int]:
        """The number of blocks at each level, the finest first."""
        return list(self._figure("levels") or [self._figure("blocks")])

    @property
    def description_length(self) -> float:
        """Of the graph and the whole hierarchy, in nats. Less is better."""
        return float(self._figure("description_length"))

    @property
    def covariates(self) -> list[dict[str, Any]]:
        """For each term, its `effect` in log odds, its `standard_error`, and more."""
        return list(self._figure("covariates") or [])

    @property
    def warnings(self) -> list[str]:
        """The checks that the fit fails, in words."""
        checks = self._figure("diagnostics").values()
        return [
            check["statement"] for check in checks if isinstance(check, dict) and check.get("warns")
        ]

    @property
    def sides(self) -> Array | None:
        """Whether each node is "left" or "right", if the graph has two sides."""
        right = self._nodes.right
        if right is None and self._figure("bipartite"):
            right = on_right(self._nodes.ids)
        return None if right is None else np.where(right, "right", "left")

    def labels_at(self, level: int) -> Array:
        """Each node's block at a level. Level 0 is the finest, and -1 the coarsest."""
        level = self._level(level)
        if level == 0:
            return self.labels.copy()
        return np.asarray(self._read("hierarchy")[f"level{level}"][self.labels])

    def table(self, name: str, level: int = 0) -> Columns:
        """A dict of columns: the "links" between a level's blocks, the "hierarchy", the
        "descriptions", the "posterior", or the parameters "thetas" and "omegas"."""
        if name not in TABLES:
            raise ValueError(f"there is no table {name!r} among {TABLES}")
        table = self._read(name, self._level(level))
        if "node" in table:
            table["node"] = self._own_ids(table["node"])
        return table

    def to_pandas(self) -> Any:
        """A frame with each node's block and its probability, and its blocks at higher levels."""
        import pandas

        columns = {
            "node": self.nodes, "block": self.labels, "probability": self.probabilities,
            "stability": self.stability, "side": self.sides,
            **{f"level{level}": self.labels_at(level) for level in range(1, len(self.levels))},
        }
        return pandas.DataFrame({name: part for name, part in columns.items() if part is not None})

    def _answer(self, pairs: Any, allow_unknown: bool, weighing: bool) -> Array:
        parts = [np.empty(0)]
        with self._settings(allow_unknown=allow_unknown) as settings:
            for edges in chunks_of(pairs):
                ends = [byref(IdSpace().values(ids)) for ids in (edges.sources, edges.targets)]
                answers = np.empty((1 + weighing, len(edges.sources)))
                settings.run(
                    lib.sbm_result_predict, self._result, *ends, answers.shape[1], settings,
                    answers[0].ctypes.data, answers[1].ctypes.data if weighing else None,
                )
                parts.append(answers[-1])
        return parts[1] if len(parts) == 2 else np.concatenate(parts)

    def predict(self, pairs: Any, *, allow_unknown: bool = False) -> Array:
        """The probability of an edge for each pair of ids, given as edges are. With two sides, the
        left node comes first. An unknown id is a ValueError, or NaN under `allow_unknown`."""
        return self._answer(pairs, allow_unknown, weighing=False)

    def predict_weights(self, pairs: Any, *, allow_unknown: bool = False) -> Array:
        """The weight to expect of each pair's edge, if it has one."""
        if not self._figure("weight_law"):
            raise ValueError("this fit has no weights")
        return self._answer(pairs, allow_unknown, weighing=True)

    def simulate(self, seed: int = 1, *, keep_ids: bool = False) -> Draw:
        """Draws a graph from the fit, on new nodes from 0. Under `keep_ids`, each of the fit's
        nodes keeps its id, its block and its expected degree."""
        close = lib.sbm_result_table_close
        with self._settings(seed=seed, keep_ids=keep_ids) as settings:
            with Handle(close) as drawn, Handle(close) as true:
                settings.run(lib.sbm_result_simulate, self._result, settings, drawn.out, true.out)
                edges, truth = read_table(drawn), read_table(true)
        ends, nodes, labels = [edges["source"], edges["target"]], truth["node"], truth["block"]
        if keep_ids:
            ends = [self._own_ids(keys) for keys in ends]
            nodes, labels = self.nodes.copy(), labels[places_among(nodes, keys_of(self._nodes))]
        else:
            order = np.argsort(nodes)
            nodes, labels = nodes[order], labels[order]
        return Draw(join(ends).reshape(2, -1).T, edges.get("weight"), nodes, labels)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes the directory that sbm-fit would. `force` replaces an earlier fit."""
        with self._settings(force=force) as settings:
            settings.run(lib.sbm_result_save, self._result, encode(path), settings)
        self._save_nodes(path)

    def _save_nodes(self, path: str | os.PathLike[str]) -> None:
        file = Path(os.fsdecode(path), NODES_FILE)
        file.unlink(missing_ok=True)
        if self._renamed:
            ids, right = self._nodes
            listing = {"ids": ids.tolist(), "right": None if right is None else right.tolist()}
            listing["memberships"] = zlib.crc32(self._bytes("memberships.tsv"))
            file.write_text(json.dumps(listing, default=plain_id))

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle, (self._pack(), self._nodes if self._renamed else None, self.notes)

    def __repr__(self) -> str:
        return (
            f"<sbm.Fit: {len(self.nodes):,} nodes, {self._figure('edges'):,} edges, "
            f"{self._figure('model')}, blocks by level {self.levels}>"
        )

    def _repr_html_(self) -> str:
        page = html.escape(self._bytes("report.html").decode("utf-8", "replace"))
        return (
            '<iframe sandbox="allow-scripts allow-downloads" title="The report of the fit" '
            f'style="width: 100%; height: 720px; border: 0" srcdoc="{page}"></iframe>'
        )


def naming_of(nodes: Nodes | None) -> Naming:
    return Naming(nodes is not None and nodes.right is not None, nodes)


def unpickle(pack: bytes, nodes: Nodes | None, notes: list[str]) -> Fit:
    result = Handle(lib.sbm_result_close)
    with Settings({}) as settings:
        call(lib.sbm_result_from_bytes, pack, len(pack), settings, result.out)
    return Fit(result, naming_of(nodes), {}, notes)


def plain_id(item: object) -> object:
    return int(item) if isinstance(item, np.integer) else text_of(item)


def from_json(item: Any) -> Any:
    return tuple(map(from_json, item)) if isinstance(item, list) else item


def saved_nodes(directory: Path) -> Nodes | None:
    """None too if the list is left from a fit that another has replaced."""
    if not (directory / NODES_FILE).exists():
        return None
    try:
        listing = json.loads((directory / NODES_FILE).read_bytes())
        if listing["memberships"] != zlib.crc32((directory / "memberships.tsv").read_bytes()):
            return None
        right = None if listing["right"] is None else np.array(listing["right"], bool)
        return Nodes(column(map(from_json, listing["ids"])), right)
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedError(f"{directory / NODES_FILE} is damaged; remove it") from error


def load(
    path: str | os.PathLike[str],
    *,
    memory: int | str | None = None,
    temp: str | os.PathLike[str] | None = None,
) -> Fit:
    """Opens a fit that `Fit.save` or sbm-fit wrote. The directory is not needed afterwards."""
    resources = {"memory": memory, "temp": temp}
    result = Handle(lib.sbm_result_close)
    with Settings(resources) as settings:
        settings.run(lib.sbm_result_load, encode(path), settings, result.out)
    return Fit(result, naming_of(saved_nodes(Path(os.fsdecode(path)))), resources, ())
