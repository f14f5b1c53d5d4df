"""libsbm through ctypes, which releases the interpreter's lock during each call."""

from __future__ import annotations

import ctypes
import errno
import os
import queue
import threading
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from functools import partial
from typing import Any, Callable, Mapping, Optional, Sequence, TypeVar

import numpy as np

Progress = Callable[[str, int, int], object]

USAGE, INPUT, DAMAGED, SYSTEM, MEMORY, INTERRUPTED = range(1, 7)
INT32, INT64, REAL, STRINGS, PACKED = range(5)
NO_SIDE, LEFT, RIGHT = range(3)
PYTHON_WORDING = 1

ON_PROGRESS = ctypes.CFUNCTYPE(None, c_void_p, c_char_p, c_uint64, c_uint64)
ON_NOTE = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)


class DamagedError(OSError):
    """A store, a checkpoint or a saved fit fails its checks."""


class Error(ctypes.Structure):
    _fields_ = [("status", c_int), ("message", ctypes.c_char * 1024)]


class Runtime(ctypes.Structure):
    _fields_ = [
        ("memory", c_uint64), ("threads", ctypes.c_uint), ("temp_dir", c_char_p),
        ("portable", c_bool), ("progress", ON_PROGRESS), ("note", ON_NOTE),
        ("should_stop", c_void_p), ("user", c_void_p), ("calling_thread_only", c_bool),
        ("terse", c_bool), ("wording", c_int), ("folder", c_void_p),
    ]


class Values(ctypes.Structure):
    _fields_ = [("type", c_int), ("data", c_void_p), ("stride", c_size_t)]
    owner: object


class NodeRows(ctypes.Structure):
    _fields_ = [
        ("count", c_size_t), ("ids", Values), ("side", c_int), ("column_count", c_size_t),
        ("names", POINTER(c_char_p)), ("columns", POINTER(Values)),
    ]


class Column(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("type", c_int), ("bytes", c_size_t)]


class Table(ctypes.Structure):
    _fields_ = [("rows", c_size_t), ("column_count", c_size_t), ("columns", POINTER(Column))]


lib = ctypes.CDLL(os.path.join(os.path.dirname(os.path.abspath(__file__)), "libsbm.so"))

P = c_void_p
SIGNATURES: dict[str, list[Any]] = {  # what each returns, and then what it takes
    "version": [c_char_p],
    "printable": [c_char_p, c_char_p, c_size_t, c_char_p, c_size_t],
    "parse_edge_columns": [c_bool, P, c_size_t, P],
    "settings_new": [P],
    "settings_free": [None, P],
    "settings_set": [c_int, P, c_char_p, c_char_p, P],
    "settings_runtime": [POINTER(Runtime), P],
    "settings_stop": [None, P],
    "graph_builder_open": [c_int, P, P, P],
    "graph_builder_close": [None, P],
    "graph_builder_add_edges": [c_int, P, P, P, P, c_size_t, P],
    "graph_builder_add_nodes": [c_int, P, P, c_int, c_size_t, P],
    "graph_builder_read": [c_int, P, P, c_size_t, P],
    "graph_builder_add_attributes": [c_int, P, P, P],
    "graph_builder_add_start": [c_int, P, P, P],
    "graph_builder_fit": [c_int, P, P, P],
    "result_load": [c_int, c_char_p, P, P, P],
    "result_save": [c_int, P, c_char_p, P, P],
    "result_close": [None, P],
    "result_bytes": [P, P, c_char_p, P],
    "result_copy": [None, P, P],
    "result_figure": [P, P, c_char_p, P],
    "result_from_bytes": [c_int, c_char_p, c_size_t, P, P, P],
    "result_predict": [c_int, P, P, P, c_size_t, P, P, P, P],
    "result_table_open": [c_int, P, c_char_p, c_uint32, P, P, P],
    "result_simulate": [c_int, P, P, P, P, P],
    "result_table_copy": [None, P, c_size_t, P],
    "result_table_close": [None, P],
}
for _name, _types in SIGNATURES.items():
    getattr(lib, f"sbm_{_name}").restype = _types[0]
    getattr(lib, f"sbm_{_name}").argtypes = _types[1:]


def version() -> str:
    return str(lib.sbm_version().decode())


def encode(text: Any) -> bytes:
    """A name or a path, as C takes it."""
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} holds a NUL character")
    return encoded


def c_strings(texts: Sequence[Any]) -> ctypes.Array[c_char_p]:
    return (c_char_p * len(texts))(*map(encode, texts))


def printable(text: bytes) -> str:
    room = ctypes.create_string_buffer(4 * len(text) + 8)
    return str(lib.sbm_printable(room, len(room), text, len(text)).decode())


def exception(error: Error) -> BaseException:
    message = printable(error.message)
    if error.status != SYSTEM:
        kinds = {DAMAGED: DamagedError, MEMORY: MemoryError, INTERRUPTED: KeyboardInterrupt}
        return kinds.get(error.status, ValueError)(message)
    if " already exists" in message:
        return FileExistsError(message)
    for code in errno.errorcode:
        if message.endswith(f": {os.strerror(code)}"):
            return OSError(code, message)
    return OSError(message)


def call(function: Any, *arguments: object) -> None:
    """For a short call that takes an sbm_error last."""
    error = Error()
    if function(*arguments, byref(error)):
        raise exception(error)


SomeHandle = TypeVar("SomeHandle", bound="Handle")


class Handle:
    """Owns a pointer of the library's."""

    def __init__(self, close: Callable[[c_void_p], None]) -> None:
        self._as_parameter_ = c_void_p()
        self.out = byref(self._as_parameter_)
        self._close = close

    def __enter__(self: SomeHandle) -> SomeHandle:
        return self

    def __exit__(self, *_: object) -> None:
        pointer, self._as_parameter_ = self._as_parameter_, c_void_p()
        self._close(pointer)

    def __del__(self) -> None:
        self._close(self._as_parameter_)


def option_text(name: str, value: Any) -> bytes:
    if isinstance(value, (bool, np.bool_)):
        return b"true" if value else b"false"
    if isinstance(value, range) and len(value) and value.step == 1:
        value = (value[0], value[-1])
    if isinstance(value, (tuple, list)):
        joint = b":" if name in ("k", "blocks") else b","
        return joint.join(option_text(name, part) for part in value)
    if isinstance(value, (float, np.floating)) and float(value).is_integer():
        value = int(value)
    if isinstance(value, (int, float, np.number)):
        return str(value).encode()
    if isinstance(value, (str, bytes, os.PathLike)):
        return encode(value)
    raise TypeError(f"{name} cannot be a {type(value).__name__}")


def pass_progress(
    events: Any, progress: Progress, _: int, stage: bytes, done: int, total: int
) -> None:
    events.put(partial(progress, stage.decode(), done, total))


class Settings(Handle):
    """The options of one call, by name. None leaves the default."""

    def __init__(self, options: Mapping[str, Any], progress: Progress | None = None) -> None:
        super().__init__(lib.sbm_settings_free)
        self._as_parameter_.value = lib.sbm_settings_new()
        if not self._as_parameter_:
            raise MemoryError
        if progress and not callable(progress):
            raise TypeError("progress must be a function of (stage, done, total), such as print")
        self.progress = progress
        self._events: queue.SimpleQueue[Optional[Callable[[], object]]] = queue.SimpleQueue()
        notes: list[str] = []
        self.notes = notes
        runtime = lib.sbm_settings_runtime(self).contents
        runtime.wording = PYTHON_WORDING
        runtime.note = self._on_note = ON_NOTE(lambda _, line: notes.append(printable(line)))
        if progress:
            self._on_progress = ON_PROGRESS(partial(pass_progress, self._events, progress))
            runtime.progress = self._on_progress
        for name, value in options.items():
            if value is not None:
                self._set(name, value)

    def _set(self, name: str, value: object) -> None:
        try:
            call(lib.sbm_settings_set, self, encode(name), option_text(name, value))
        except ValueError as error:
            if str(error).startswith("there is no option"):
                raise TypeError(str(error)) from None
            raise

    def run(self, function: Any, *arguments: object) -> None:
        """For a long call. Another thread makes it, so that this one hears signals and shows the
        progress. Whatever is raised here stops the call, and waits until it has cleared up."""
        error, busy, abandoned = Error(), threading.Lock(), threading.Event()

        def work() -> None:
            try:
                with busy:
                    if not abandoned.is_set():
                        function(*arguments, byref(error))
            except Exception as failure:
                error.status, error.message = USAGE, str(failure).encode()[:1000]
            self._events.put(None)

        try:
            threading.Thread(target=work, name="sbm").start()
            self._relay_events()
        except BaseException:
            while True:
                try:
                    abandoned.set()
                    lib.sbm_settings_stop(self)
                    with busy:
                        break
                except KeyboardInterrupt:
                    continue
            raise
        if error.status:
            raise exception(error)

    def _relay_events(self) -> None:
        while True:
            try:
                # A signal that lands on another thread does not end the wait.
                event = self._events.get(timeout=0.1)
            except queue.Empty:
                continue
            if event is None:
                return
            event()
