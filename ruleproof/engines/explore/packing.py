"""A state as a few machine words: each variable is a bit field as wide as its range."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ruleproof.engines.explore.lowering import WORD, Function, Module, literal, width_of
from ruleproof.logic import Term

OCCUPIED = 1
"""This bit is set in the first word of every state, so that an empty slot of the table is all zeros."""


class Field(NamedTuple):
    start: int
    bits: int
    """A field stays within one word, or else takes whole words."""


class Packing:
    def __init__(self, variables: Sequence[Term]) -> None:
        self.fields: dict[Term, Field] = {}
        end = 1
        for variable in variables:
            bits = int(variable.domain.high - variable.domain.low).bit_length()
            bits = bits if bits <= WORD else -(-bits // WORD) * WORD
            if end % WORD and end % WORD + bits > WORD:
                end += -end % WORD
            self.fields[variable] = Field(end, bits)
            end += bits
        self.words = -(-end // WORD)

    def pack(self, row: Sequence[int]) -> list[int]:
        pairs = zip(self.fields.items(), row, strict=True)
        whole = OCCUPIED + sum(value - term.domain.low << field.start for (term, field), value in pairs)
        return [whole >> WORD * at & (1 << WORD) - 1 for at in range(self.words)]

    def unpack(self, state: bytes) -> dict[Term, int]:
        whole = int.from_bytes(state, "little")
        return {
            variable: variable.domain.low + (whole >> start & (1 << bits) - 1)
            for variable, (start, bits) in self.fields.items()
        }


class StateFunction(Function):
    """A function with a parameter `%state`, from which it reads variables as it needs them."""

    def __init__(self, module: Module, packing: Packing) -> None:
        super().__init__(module)
        self.packing = packing
        self._words = [self.load(self.cell("%state", at)) for at in range(packing.words)]

    def variable(self, term: Term) -> str:
        start, bits = self.packing.fields[term]
        width, first = width_of(term), start // WORD
        if bits <= WORD:
            raw = self.bit_field(self._words[first], start % WORD, bits, width)
        else:
            wide = self.emit(f"load i{bits}, ptr {self.cell('%state', first)}, align 8")
            raw = self.resized(wide, bits, width, is_signed=False)
        return self.emit(f"add i{width} {raw}, {term.domain.low}") if term.domain.low else raw

    def write_state(self, successor: Sequence[Term], target: str) -> None:
        """Only the fields that change cost anything."""
        changed = [0] * self.packing.words
        pieces: list[list[str]] = [[] for _ in changed]
        for (variable, (start, bits)), new in zip(self.packing.fields.items(), successor, strict=True):
            if new is variable:
                continue
            width = max(WORD, bits)
            low = literal(variable.domain.low, width)
            word = raw = self.emit(f"sub i{width} {self.at(new, width)}, {low}")
            for at in range(width // WORD):
                if width > WORD:
                    word = self.resized(self.emit(f"lshr i{width} {raw}, {WORD * at}"), width, WORD)
                changed[start // WORD + at] |= (1 << min(bits, WORD)) - 1 << start % WORD
                pieces[start // WORD + at].append(self.emit(f"shl i64 {word}, {start % WORD}"))
        for at, old in enumerate(self._words):
            kept = self.emit(f"and i64 {old}, {literal(~changed[at], WORD)}")
            self.store(self.cell(target, at), self._fold("or i64", [kept, *pieces[at]]))
