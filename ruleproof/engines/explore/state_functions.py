"""LLVM functions that read the variables of packed states as they need them, and pack new rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ruleproof.engines.explore.kernels.interning import LENGTH, Pool
from ruleproof.engines.explore.kernels.memory import fields_of
from ruleproof.engines.explore.lowering import WORD, Function, Module, literal, width_of
from ruleproof.engines.explore.packing import Field, Packing
from ruleproof.engines.explore.pools import Pools, address_of, kernels
from ruleproof.logic import Op, Term
from ruleproof.symbolic.datamodel.interned import Box, SetBox


class StateFunction(Function):
    def __init__(self, module: Module, pools: Pools, states: Mapping[str, Packing]) -> None:
        """`states` has the packing of each parameter that points to a state, `%state` among them."""
        super().__init__(module)
        self.pools, self._states = pools, states
        self.touched: set[Field] = set()
        """The fields that have been read or written."""
        self._words = {
            pointer: [self.load(self.cell(pointer, at)) for at in range(packing.words)]
            for pointer, packing in states.items()
        }

    @property
    def state(self) -> Sequence[str]:
        """The words of `%state`."""
        return self._words["%state"]

    def field_of(self, pool: Pool, name: str) -> str:
        address = address_of(pool) + 8 * fields_of(Pool)[name][0]
        return self.load(f"inttoptr (i64 {address} to ptr)")

    def variable(self, term: Term) -> str:
        for pointer, packing in self._states.items():
            if (field := packing.fields.get(term)) is not None:
                return self._read(term, field, pointer, self._words[pointer][field.start // WORD])
        box = self.pools.boxes[term]
        row = self._row(box)
        if isinstance(box, SetBox):
            if (at := box.contents.index(term)) == 0:
                return self.emit(f"and i64 {self.load(self.cell(row, -1))}, {LENGTH}")
            is_there = self.emit(f"icmp ule i64 {at}, {self.value(box.contents[0])}")
            return self._pick(is_there, self.load(self.cell(row, at - 1)), "0", WORD)
        field = self.pools.packing(box).fields[term]
        if (key := (box, field.start // WORD)) not in self.known:
            self.known[key] = self.load(self.cell(row, field.start // WORD))
        return self._read(term, field, row, self.known[key])

    def _header_at(self, handle: str) -> str:
        """A pool moves only while no native code runs."""
        if Pool not in self.known:
            self.known[Pool] = self.emit(f"inttoptr i64 {self.field_of(self.pools.parts, 'cells')} to ptr")
        return self.cell(self.known[Pool], handle)

    def _row(self, box: Box) -> str:
        """A pointer to the box's first word."""
        if box not in self.known:
            self.known[box] = self.cell(self._header_at(self.value(box.handle)), 1)
        return self.known[box]

    def header(self, handle: str) -> str:
        """What the handle stands for, as a number that is the same in every run."""
        return self.load(self._header_at(handle))

    def _read(self, term: Term, field: Field, pointer: str, word: str) -> str:
        self.touched.add(field)
        (start, bits), width = field, width_of(term)
        if bits <= WORD:
            raw = self.bit_field(word, start % WORD, bits, width)
        else:
            wide = self.emit(f"load i{bits}, ptr {self.cell(pointer, start // WORD)}, align 8")
            raw = self.resized(wide, bits, width, is_signed=False)
        return self.emit(f"add i{width} {raw}, {term.domain.low}") if term.domain.low else raw

    def write_state(self, successor: Sequence[Term], target: str) -> None:
        """Only the fields that change cost anything."""
        self.write_row(self._states["%state"], successor, target, self._words["%state"])

    def write_row(self, packing: Packing, row: Sequence[Term], target: str, old: Sequence[str] = ()) -> None:
        """With `old` words, a variable that stands for itself is left as it is in them."""
        changed = [0] * packing.words
        pieces: list[list[str]] = [[] for _ in changed]
        for (variable, (start, bits)), new in zip(packing.fields.items(), row, strict=True):
            if old and new is variable:
                continue
            self.touched.add(Field(start, bits))
            width = max(WORD, bits)
            low = literal(variable.domain.low, width)
            word = raw = self.emit(f"sub i{width} {self.at(new, width)}, {low}")
            for at in range(width // WORD):
                if width > WORD:
                    word = self.resized(self.emit(f"lshr i{width} {raw}, {WORD * at}"), width, WORD)
                changed[start // WORD + at] |= (1 << min(bits, WORD)) - 1 << start % WORD
                pieces[start // WORD + at].append(self.emit(f"shl i64 {word}, {start % WORD}"))
        for at, bits in enumerate(changed):
            kept = (
                self.emit(f"and i64 {old[at]}, {literal(~bits, WORD)}")
                if old
                else str(packing.marks * (not at))
            )
            self.store(self.cell(target, at), self._fold("or i64", [kept, *pieces[at]]))

    def differ(self, a: str, b: str, packing: Packing | None = None) -> str:
        """Whether the states at two pointers are not the same."""
        words = range((packing or self._states["%state"]).words)
        changes = [
            self.emit(f"xor i64 {self.load(self.cell(a, at))}, {self.load(self.cell(b, at))}") for at in words
        ]
        return self.emit(f"icmp ne i64 {self._fold('or i64', changes)}, 0")

    def value(self, root: Term) -> str:
        """What goes into a box is computed only where the box's guard holds."""
        if self.pools.handles:
            for term in self._boxes_under(root):
                if term not in self.known:
                    self.known[term] = self._interned(term)
        return super().value(root)

    def _boxes_under(self, root: Term) -> list[Term]:
        found, seen, pending = [], set(), [root]
        while pending:
            if (term := pending.pop()) not in seen and term not in self.known:
                seen.add(term)
                found += [term] * (term.op is Op.APPLY)
                pending += () if term.op is Op.APPLY else term.args
        return found

    def _interned(self, term: Term) -> str:
        box, (guard, *row) = term.data, term.args
        result, end = self.slot("i64"), self.label()
        self.store(result, 0)
        self.unless(self.value(guard), end)
        with self.region():
            self.store(result, self._set(box, row) if isinstance(box, SetBox) else self.intern(box, row))
        self.fall_into(end)
        return self.load(result)

    def intern(self, box: Box, row: Sequence[Term]) -> str:
        packing = self.pools.packing(box)
        self.write_row(packing, row, words := self.slot(f"[{packing.words} x i64]"))
        return self._kernel("intern_row", box, words, packing.handles, packing.words)

    def _set(self, box: Box, row: Sequence[Term]) -> str:
        members, count = self.slot(f"[{len(row) // 2 + 1} x i64]"), "0"
        for guard, handle in zip(row[::2], row[1::2], strict=True):
            self.store(self.cell(members, count), self.at(handle, WORD))
            count = self.emit(f"add i64 {count}, {self.at(guard, WORD)}")
        return self._kernel("intern_set", box, members, count)

    def _kernel(self, name: str, box: Box, words: str, *sizes: int | str) -> str:
        operands = [
            f"i64 {address_of(self.pools.of(box))}",
            f"ptr {words}",
            *(f"i64 {each}" for each in sizes),
        ]
        return self.emit(f"call i64 inttoptr (i64 {kernels().address(name)} to ptr)({', '.join(operands)})")
