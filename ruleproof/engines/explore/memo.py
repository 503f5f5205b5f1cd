"""Remembers what a move does to the few variables that it touches.

Most moves of a concurrent system read and write a small part of the state, and so do the same in many states.
Such a move is compiled as a function of its own. The search looks its bits of the state up in a small table,
and calls the function only if they are not there. An entry holds those bits whole, so a hit is never wrong.

Each thread has its own tables, which `signals[MEMO]` points to. Without them, the function is always called.
A call that ends at an alert is not remembered, and the store empties the tables whenever it arms the alerts.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, reduce

from ruleproof.engines.explore.kernels.states import GAVE_UP, MEMO, MEMO_WORDS
from ruleproof.engines.explore.lowering import WORD, Function, literal
from ruleproof.engines.explore.packing import OCCUPIED, Field, Packing
from ruleproof.engines.explore.writer import Writer
from ruleproof.logic import TRUE, Term, any_of, postorder
from ruleproof.symbolic.obligations.moves import Move

_FEW_BITS, _BITS_OF_A_CACHE = 12, 8
"""A table has room for nearly all the values of so few bits. For more, it is a cache of the latest ones."""

_LEAST_TERMS, _LEAST_TERMS_FOR_A_CACHE = 20, 50
_MOST_WORDS = 4
_MIXER = literal(0x9E3779B97F4A7C15, WORD)


class Memo:
    def __init__(self, writer: Writer, packing: Packing) -> None:
        self._writer, self._packing, self._used = writer, packing, 0

    def pays_for(self, move: Move) -> bool:
        if self._writer.unit.pools.handles or self._packing.words > _MOST_WORDS:
            return False
        has_room = self._used + (2 * _MOST_WORDS << _FEW_BITS) <= MEMO_WORDS
        terms, fields = postorder(self._roots(move)), self._packing.fields
        if (bits := _bits(fields[each] for each in terms if each in fields)) <= _FEW_BITS:
            return has_room and len(terms) >= _LEAST_TERMS
        spared = postorder(self._roots(move), set(postorder([_matters(move)])))
        return has_room and len(spared) >= _LEAST_TERMS_FOR_A_CACHE and 3 * bits <= 2 * _bits(fields.values())

    def _roots(self, move: Move) -> list[Term]:
        changes = (
            pair for pair in zip(self._packing.fields, move.successor, strict=True) if pair[0] is not pair[1]
        )
        tests = move.body.failure, move.body.is_unsure, move.measure.is_broken
        return [_matters(move), *tests, *(term for pair in changes for term in pair)]

    def compile(self, move: Move, number: int, write: Callable[[Writer, str], object], end: str) -> None:
        """`write` compiles the move, to at most one successor, given a writer and the label to end at."""
        callee = Writer(self._writer.unit, name := f"move{number}", {"%state": self._packing})
        with callee.section() as done:
            write(callee, done)
        touched = callee.function.touched
        is_small = _bits(touched) <= _FEW_BITS
        callee.finish(callee.count, is_rare=is_small)
        # A disabled move costs less than a miss. But it costs more than a hit, which needs no branch.
        self._writer.function.require(TRUE if is_small else _matters(move), end)
        bits = min(_FEW_BITS, _bits(touched) + 2) if is_small else _BITS_OF_A_CACHE
        mask = sum((1 << each.bits) - 1 << each.start for each in touched)
        self._look_up(name, number, mask | OCCUPIED, bits, end)  # So no key is that of an empty entry.

    def _look_up(self, name: str, number: int, mask: int, bits: int, end: str) -> None:
        """An entry has the masked state, and then the bits that flip, with `OCCUPIED` if it is enabled."""
        writer, function, width = self._writer, self._writer.function, self._packing.words
        emit, size, tables, miss = function.emit, writer.count, writer.signalled(MEMO), function.label()
        words = function.state
        keys = [emit(f"and i64 {word}, {literal(mask >> WORD * at, WORD)}") for at, word in enumerate(words)]
        slot = emit(f"lshr i64 {_hashed(function, keys)}, {WORD - bits}")
        table = emit(f"inttoptr i64 {tables} to ptr")
        entry = emit(f"getelementptr [{2 * width} x i64], ptr {function.cell(table, self._used)}, i64 {slot}")
        target = emit(f"getelementptr [{width + 1} x i64], ptr %buffer, i64 {size}")
        self._used += 2 * width << bits

        function.unless(emit(f"icmp ne i64 {tables}, 0"), miss, is_rare=True)
        for at, key in enumerate(keys):
            held = function.load(function.cell(entry, at))
            function.unless(emit(f"icmp eq i64 {held}, {key}"), miss, is_rare=True)
        flips = [function.load(function.cell(entry, width + at)) for at in range(width)]
        for at, word in enumerate([emit(f"xor i64 {words[0]}, {OCCUPIED}"), *words[1:]]):
            function.store(function.cell(target, at), emit(f"xor i64 {word}, {flips[at]}"))
        function.store(function.cell(target, width), number)
        writer.count = emit(f"add i64 {size}, {emit(f'and i64 {flips[0]}, {OCCUPIED}')}")
        function.jump(end)

        function.start(miss)
        operands = [f"ptr @{name}", "ptr %state", f"ptr {target}", "ptr %control", f"ptr {entry}"]
        count = emit(f"call i64 {self._learn}({', '.join(operands + [f'i64 {each}' for each in keys])})")
        writer.count = emit(f"add i64 {size}, {count}")
        function.unless(emit(f"icmp slt i64 {count}, 0"), end)
        writer.leave(-1)

    @cached_property
    def _learn(self) -> str:
        """This function calls a move, and fills in its entry."""
        function, width = Function(self._writer.unit.module), self._packing.words
        emit, cell, end = function.emit, function.cell, function.label()
        words = [function.load(cell("%state", at)) for at in range(width)]
        for at, word in enumerate(words):  # A move that is not enabled writes nothing.
            function.store(cell("%target", at), word)
        count = emit("call i64 %move(ptr %state, ptr %target, ptr %control)")
        function.unless(emit(f"icmp sge i64 {count}, 0"), end)
        function.unless(emit(f"icmp ne i64 {function.load(cell('%control', MEMO))}, 0"), end)
        function.unless(emit(f"icmp eq i64 {function.load(cell('%control', GAVE_UP))}, 0"), end)
        for at, word in enumerate(words):
            flips = emit(f"xor i64 {function.load(cell('%target', at))}, {word}")
            function.store(cell("%held", at), f"%key{at}")
            function.store(cell("%held", width + at), emit(f"or i64 {flips}, {0 if at else count}"))
        function.fall_into(end)
        function.lines.append(f"ret i64 {count}")
        keys = ", ".join(f"i64 %key{at}" for at in range(width))
        parameters = f"ptr %move, ptr %state, ptr %target, ptr %control, ptr %held, {keys}"
        function.finish(f"internal i64 @learn({parameters}) noinline")
        return "@learn"


def _matters(move: Move) -> Term:
    return any_of([move.enabled.holds, move.enabled.failure, move.enabled.is_unsure])


def _bits(fields: Iterable[Field]) -> int:
    return sum(each.bits for each in fields)


def _hashed(function: Function, keys: list[str]) -> str:
    def mixed(so_far: str, key: str) -> str:
        return function.emit(f"mul i64 {function.emit(f'add i64 {so_far}, {key}')}, {_MIXER}")

    return reduce(mixed, keys, "0")
