"""A row of variables as a few machine words: each is a bit field as wide as its range."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ruleproof.engines.explore.lowering import WORD
from ruleproof.logic import Op, Term

OCCUPIED = 1
"""This bit is set in the first word of every state, so that an empty slot of the table is all zeros."""


class Field(NamedTuple):
    start: int
    bits: int
    """A field stays within one word, or else takes whole words."""


class Packing:
    def __init__(self, variables: Sequence[Term], handles: Sequence[Term] | None = None) -> None:
        """For a row in a pool, give the handles among the variables. Each takes one of its first words."""
        self.handles, self.marks = len(handles or ()), OCCUPIED if handles is None else 0
        first = {each: Field(WORD * at, WORD) for at, each in enumerate(handles or ())}
        self.fields: dict[Term, Field] = {}
        end = WORD * self.handles + self.marks
        for variable in variables:
            assert variable.op is Op.VARIABLE
            bits = int(variable.domain.high - variable.domain.low).bit_length()
            bits = 0 if variable in first else bits if bits <= WORD else -(-bits // WORD) * WORD
            if end % WORD and end % WORD + bits > WORD:
                end += -end % WORD
            self.fields[variable] = first.get(variable, Field(end, bits))
            end += bits
        # A row of nothing but handles would be taken for a set.
        self.words = max(-(-end // WORD), self.handles + 1)

    def pack(self, row: Sequence[int]) -> list[int]:
        pairs = zip(self.fields.items(), row, strict=True)
        whole = self.marks + sum(value - term.domain.low << field.start for (term, field), value in pairs)
        return [whole >> WORD * at & (1 << WORD) - 1 for at in range(self.words)]

    def unpack(self, state: bytes) -> dict[Term, int]:
        whole = int.from_bytes(state, "little")
        return {
            variable: variable.domain.low + (whole >> start & (1 << bits) - 1)
            for variable, (start, bits) in self.fields.items()
        }
