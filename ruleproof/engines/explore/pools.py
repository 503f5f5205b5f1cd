"""The interned parts of a machine's states: how they are laid out, stored, and read back."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Sequence
from functools import cache, cached_property

from ruleproof.engines.explore.jit import NativeCode
from ruleproof.engines.explore.kept_code import native_kernels
from ruleproof.engines.explore.kernels import interning
from ruleproof.engines.explore.kernels.interning import LENGTH, Pool
from ruleproof.engines.explore.kernels.memory import Array, MemoryLimit, Words
from ruleproof.engines.explore.kernels.translation import translated
from ruleproof.engines.explore.packing import Packing
from ruleproof.logic import Term
from ruleproof.logic.evaluate import Candidate, evaluate
from ruleproof.logic.symbols import Symbol
from ruleproof.symbolic.datamodel.interned import HANDLES, Box, SetBox
from ruleproof.symbolic.state.values import Refusal

_LONGEST_ROW = 4096
"""So many cells stay zero at the start of a pool, for the handle 0 to stand for a row of zeros."""

_FIRST_SLOTS, _FIRST_CELLS = 1 << 12, 1 << 15
_LABEL_SLOTS, _LABEL_CELLS = 1 << 21, 1 << 23


@cache
def kernels() -> NativeCode:
    entries = interning.intern_row, interning.intern_set, interning.move_slots
    return native_kernels("interning", translated(entries, {}))


def _pool(slots: int, cells: int) -> Pool:
    arrays = {
        "cells": Array(Words, cells + _LONGEST_ROW),
        "slots": Array(Words, slots),
        "lock": Array(Words, 1),
    }
    return Pool(**arrays, mask=slots - 1, room=cells, used=1 + _LONGEST_ROW)


def address_of(pool: Pool) -> int:
    return ctypes.addressof(pool._as_parameter_)


class Pools(Candidate):
    """One pool for the parts of states, which grows, and one of a fixed size for the labels of moves.

    As an assignment, it gives each box its meaning.
    """

    def __init__(self) -> None:
        self.boxes: dict[Term, Box] = {}
        """For each variable that lies behind a handle, its box."""
        self.handles: dict[Term, Box] = {}
        self.memory: MemoryLimit | None = None
        self._packings: dict[Box, Packing] = {}

    @cached_property
    def parts(self) -> Pool:
        return _pool(_FIRST_SLOTS, _FIRST_CELLS)

    @cached_property
    def labels(self) -> Pool:
        return _pool(_LABEL_SLOTS, _LABEL_CELLS)

    @property
    def has_parts(self) -> bool:
        return any(not each.is_label for each in self.handles.values())

    def of(self, box: Box) -> Pool:
        return self.labels if box.is_label else self.parts

    def packing(self, box: Box) -> Packing:
        if box not in self._packings:
            handles = [each for each in box.contents if each in self.handles and not box.is_label]
            self._packings[box] = packing = Packing(box.contents, handles)
            if packing.words > _LONGEST_ROW:
                raise Refusal(f"{box.handle.data} would take more than {8 * _LONGEST_ROW:,} bytes")
        return self._packings[box]

    def grow(self) -> None:
        """Make room in the pool of parts. No native code may be running. Raises `MemoryError`."""
        pool = self.parts
        if 4 * pool.count > pool.mask:
            old, count = pool.arrays["slots"], pool.mask + 1
            pool.slots, pool.mask = Array(Words, 4 * count, self.memory), 4 * count - 1  # type: ignore[assignment]
            kernels().bound(interning.move_slots)(pool, old.start, count)
        if 2 * (pool.used + _LONGEST_ROW) > pool.room:
            if (room := min(3 * pool.room, HANDLES.high)) == pool.room:
                raise MemoryError
            cells = Array(Words, room + _LONGEST_ROW, self.memory)
            ctypes.memmove(cells.start, pool.cells, 8 * pool.used)
            pool.cells, pool.room = cells, room  # type: ignore[assignment]
        pool.is_full = 0

    def unpack(self, packing: Packing, words: bytes) -> dict[Term, int]:
        """The values of the variables, those behind handles included."""
        values = packing.unpack(words)
        pending = list(values)
        for box in (self.handles[each] for each in pending if each in self.handles):
            values |= self.contents(box, values[box.handle])
            pending += box.contents
        return values

    def contents(self, box: Box, handle: int) -> dict[Term, int]:
        row = self.of(box).cells + handle
        if not isinstance(box, SetBox):
            return self.packing(box).unpack((row + 1).read(self.packing(box).words))
        size, *members = box.contents
        count = row[0] & LENGTH
        return {size: count} | {each: row[1 + at] * (at < count) for at, each in enumerate(members)}

    def pack(self, packing: Packing, row: Sequence[Term]) -> bytes:
        """A state, from terms without variables."""
        return _bytes(packing.pack(evaluate(row, self)))

    def value_of(self, symbol: Symbol, arguments: Sequence[int]) -> int:
        assert isinstance(symbol, Box)
        is_present, *row = arguments
        if not is_present:
            return 0
        if isinstance(symbol, SetBox):
            words = [handle for guard, handle in zip(row[::2], row[1::2], strict=True) if guard]
            kernel, sizes = kernels().function("intern_set", 3), [len(words)]
        else:
            words = (packing := self.packing(symbol)).pack(row)
            kernel, sizes = kernels().function("intern_row", 4), [packing.handles, packing.words]
        (given := Array(Words, len(words))).start.write(_bytes(words))
        while not (handle := kernel(self.parts, given.start, *sizes)) and self.parts.is_full:
            self.grow()
        return handle


def _bytes(words: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(words)}Q", *words)
