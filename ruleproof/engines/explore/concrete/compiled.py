"""A compiled function, and the memory in which it runs."""

from __future__ import annotations

import ctypes
import math
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from ruleproof.engines.explore.concrete.code import FAILS
from ruleproof.engines.explore.concrete.program import ENTRY, Program
from ruleproof.engines.explore.concrete.runtime import flat, words
from ruleproof.engines.explore.concrete.runtime.words import Heap
from ruleproof.engines.explore.concrete.scratch import NotCompiled
from ruleproof.engines.explore.jit import NativeCode, object_code
from ruleproof.engines.explore.kept_code import kept_kernels, kept_program
from ruleproof.engines.explore.kernels.memory import Array, Bytes, Words, fields_of
from ruleproof.engines.explore.kernels.translation import translated
from ruleproof.runtime.failures import short_place

BROKE_DOWN = "the compiler broke down"
_BYTES = 256 << 20
"""Only the pages that are touched cost anything."""
_SLACK = 4096
"""Kernels read and write a little past the end."""


@cache
def _runtime() -> bytes:
    return kept_kernels("values", translated(list(words.LINKED), {}))


@contextmanager
def _as_giving_up() -> Iterator[None]:
    """CPython can do the work too, so nothing that goes wrong here may end it."""
    try:
        yield
    except NotCompiled:
        raise
    except Exception as error:
        raise NotCompiled(f"{BROKE_DOWN} with {error!r:.200}") from error


class Compiled:
    """A function of Python as native code. Each method raises `NotCompiled` where the code gives up.

    The function may not change its arguments. Those may have the classes that it mentions or `samples` hold.
    """

    def __init__(
        self,
        function: Callable[..., object],
        samples: Iterable[object] = (),
        *,
        checks_types: bool = False,
        is_optimized: bool = True,
    ) -> None:
        program = Program(checks_types=checks_types)
        self.catalog = program.catalog
        with _as_giving_up():
            for each in samples:
                self.catalog.flat(each)
            text = program.text(function)
            code = kept_program(text) if is_optimized else object_code(text, is_optimized=False)
            self._code, self._memory = NativeCode(code, _runtime()), Array(Bytes, _BYTES)
        self._sites, self._lock = [(None, FAILS), *program.sites], threading.Lock()
        start, constants = self._memory.start, Array(Words, len(program.constants))
        self._heap = Heap(top=start, end=start + (_BYTES - _SLACK), constants=constants, stop=Array(Words, 1))
        for data, at in program.constants.items():
            constants.start[at] = self._read_in(data)
        self._bottom = self._heap.top

    def __call__(self, *arguments: object, seconds: float = math.inf) -> Any:
        """The code gets a thread of its own, so that this one can end it in time, or at Ctrl-C."""
        if not self.catalog.is_current:
            raise NotCompiled("a value that the code reads has changed since it was compiled")
        with self._lock, _as_giving_up():
            heap, entry, results = self._heap, self._code.function(ENTRY, 2), list[int]()
            word = self._entered(self.catalog.flat(arguments))
            thread = threading.Thread(target=lambda: results.append(entry(heap, word)), daemon=True)
            thread.start()
            try:
                thread.join(None if seconds > threading.TIMEOUT_MAX else seconds)
            finally:
                heap.stop[0] = 1
                thread.join()
            return self.catalog.value(self._written(self._checked(results[0])))

    def on_flat(self, arguments: bytes) -> bytes:
        """From a flat tuple of arguments to the flat result. It tests no guard, and cannot be stopped."""
        return self._written(self._result(arguments))

    def items_on_flat(self, arguments: bytes) -> list[bytes]:
        """As `on_flat`, for a function that gives a list."""
        header, fields = Words(self._result(arguments)), fields_of(words.Object)
        length, items = (header[fields[name][0]] for name in ("length", "items"))
        return [self._written(Words(items)[at]) for at in range(length)]

    def canonical(self, value: object) -> bytes:
        """The flat form that compiled code gives this value."""
        return self._written(self._entered(self.catalog.flat(value)))

    def _entered(self, data: bytes) -> int:
        """Free what the last call has made, and read in a value."""
        heap = self._heap
        heap.top, heap.failure, heap.work, heap.stop[0] = self._bottom, 0, 0, 0
        return self._read_in(data)

    def _result(self, arguments: bytes) -> int:
        return self._checked(self._code.function(ENTRY, 2)(self._heap, self._entered(arguments)))

    def _written(self, word: int) -> bytes:
        heap = self._heap
        start = heap.cursor = Bytes(heap.top)
        self._checked(self._code.bound(flat.write_flat)(heap, word, words.DEEPEST))
        return start.read(heap.cursor - start)

    def _read_in(self, data: bytes) -> int:
        source = ctypes.create_string_buffer(data)
        self._heap.cursor = Bytes(ctypes.addressof(source))
        return self._checked(self._code.bound(flat.read_flat)(self._heap))

    def _checked(self, result: int) -> int:
        if result == 0:
            place, reason = self._sites[self._heap.failure]
            raise NotCompiled(reason if place is None else f"{short_place(place)}: {reason}")
        return result
