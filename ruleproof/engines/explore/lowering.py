"""Terms as LLVM instructions. Each integer is as wide as its range needs, so nothing wraps."""

from __future__ import annotations

import itertools
from collections.abc import Container, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import Any

from ruleproof.logic import Domain, Op, Term, all_of, conjuncts, postorder
from ruleproof.logic.arithmetic import signed_width
from ruleproof.logic.routines import Routine

WORD = 64
_MOST_EARLY_EXITS = 10
_LEAST_TERMS_TO_SKIP = 40


def width_of(term: Term) -> int:
    if term.is_bool:
        return 1
    needed = signed_width(term.domain) + 1
    # The width is never 128, at which a division becomes a call of a support library (see jit.py).
    return WORD if needed <= WORD else max(3, -(-needed // WORD)) * WORD


def literal(value: int, width: int) -> str:
    return str((value + (1 << width - 1)) % (1 << width) - (1 << width - 1))


def _is_simple(term: Term) -> bool:
    """Whether it tests one variable."""
    while term.op in (Op.NOT, Op.EQUAL, Op.AT_MOST):
        term = term.args[0]
    return term.op is Op.VARIABLE


class Module:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self._names: dict[Hashable, str] = {}

    def table(self, width: int, values: tuple[int, ...]) -> str:
        if (width, values) not in self._names:
            name = self._names[width, values] = f"@table{len(self._names)}"
            cells = ", ".join(f"i{width} {literal(value, width)}" for value in values)
            self.parts.append(f"{name} = private constant [{len(values)} x i{width}] [{cells}]")
        return self._names[width, values]

    def routine(self, routine: Routine) -> str:
        if routine not in self._names:
            name = self._names[routine] = f"@routine{len(self._names)}"
            function = Function(self)
            function.known.update({each: f"%p{at}" for at, each in enumerate(routine.parameters)})
            result, kind = "undef", result_type(routine)
            if kind == "{i1}":
                function.require(routine.outputs[0], "no")
                function.lines += ["ret {i1} {i1 true}", "no:", "ret {i1} {i1 false}"]
            else:
                for at, each in enumerate(routine.outputs):
                    result = function.emit(f"insertvalue {kind} {result}, {function.typed(each)}, {at}")
                function.lines.append(f"ret {kind} {result}")
            parameters = ", ".join(f"i{width_of(each)} %p{at}" for at, each in enumerate(routine.parameters))
            function.finish(f"internal {kind} {name}({parameters})")
        return self._names[routine]


def result_type(routine: Routine) -> str:
    return "{" + ", ".join(f"i{width_of(each)}" for each in routine.outputs) + "}"


class Function:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.lines: list[str] = []
        self.known: dict[Any, str] = {}
        """This has the operand of each term and table whose computation dominates the current point."""
        self._slots: list[str] = []
        self._serials = itertools.count()

    def finish(self, head: str) -> None:
        lines = [f"define {head} nounwind {{", "entry:", *self._slots, *self.lines, "}"]
        self.module.parts.append("\n".join(lines))

    def emit(self, instruction: str) -> str:
        name = f"%v{next(self._serials)}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def slot(self, kind: str) -> str:
        name = f"%v{next(self._serials)}"
        self._slots.append(f"{name} = alloca {kind}")
        return name

    def cell(self, pointer: str, at: int | str, bits: int = WORD) -> str:
        return self.emit(f"getelementptr i{bits}, ptr {pointer}, i64 {at}")

    def load(self, pointer: str, bits: int = WORD) -> str:
        return self.emit(f"load i{bits}, ptr {pointer}")

    def store(self, pointer: str, value: int | str, bits: int = WORD) -> None:
        self.lines.append(f"store i{bits} {value}, ptr {pointer}")

    def label(self) -> str:
        return f"b{next(self._serials)}"

    def start(self, label: str) -> None:
        self.lines.append(f"{label}:")

    def jump(self, label: str) -> None:
        self.lines.append(f"br label %{label}")

    def fall_into(self, label: str) -> None:
        self.jump(label)
        self.start(label)

    def unless(self, condition: str, label: str, *, is_rare: bool = False) -> None:
        following, odds = self.label(), ', !prof !{!"branch_weights", i32 100, i32 1}' * is_rare
        self.lines += [f"br i1 {condition}, label %{following}, label %{label}{odds}", f"{following}:"]

    def unless_seldom_true(self, condition: Term, label: str) -> None:
        """Go to `label` if it is false. If it is long, its simplest conjuncts are first tried together."""
        simple = [each for each in conjuncts(condition) if _is_simple(each)]
        if not simple or len(postorder([condition], self.known)) < 2 * len(simple) + _LEAST_TERMS_TO_SKIP:
            self.unless(self.value(condition), label)
            return
        self.unless(self.value(all_of(simple)), label)
        with self.region():
            self.unless(self.value(condition), label)

    def require(self, condition: Term, label: str) -> None:
        """Go to `label` at the first false conjunct, so that the later ones are not computed."""
        parts = conjuncts(condition)
        for part in [*parts[:_MOST_EARLY_EXITS], all_of(parts[_MOST_EARLY_EXITS:])]:
            self.unless(self.value(part), label)

    @contextmanager
    def region(self) -> Iterator[None]:
        """Emit code that may be skipped at run time, so nothing after it may use its values."""
        outer = self.known
        self.known = dict(outer)
        yield
        self.known = outer

    @contextmanager
    def counting(self, stop: int | str, done: str, first: str = "0") -> Iterator[tuple[str, str]]:
        """Emit a loop over `range(first, stop)`, and yield its index and the label of the next iteration."""
        counter, head = self.slot("i64"), self.label()
        self.store(counter, first)
        self.fall_into(head)
        index = self.load(counter)
        self.unless(self.emit(f"icmp slt i64 {index}, {stop}"), done)
        self.store(counter, self.emit(f"add nsw i64 {index}, 1"))
        with self.region():
            yield index, head
        self.jump(head)
        self.start(done)

    def variable(self, term: Term) -> str:
        raise AssertionError(f"{term} is free")

    def value(self, root: Term) -> str:
        for term in postorder([root], self.known):
            self.known[term] = self._lower(term)
        return self.known[root]

    def typed(self, term: Term) -> str:
        return f"i{width_of(term)} {self.value(term)}"

    def resized(self, operand: str, have: int, want: int, *, is_signed: bool = True) -> str:
        if have == want:
            return operand
        how = "trunc" if want < have else "sext" if is_signed and have > 1 else "zext"
        return self.emit(f"{how} i{have} {operand} to i{want}")

    def at(self, term: Term, width: int) -> str:
        """Give the term at a width. Truncating is exact wherever the result of the operation fits."""
        if term.is_constant and width > 1:
            return literal(int(term.data), width)
        return self.resized(self.value(term), width_of(term), width)

    def _lower(self, term: Term) -> str:
        width, args = width_of(term), term.args
        match term.op:
            case Op.CONSTANT:
                return str(term.data).lower()
            case Op.VARIABLE:
                return self.variable(term)
            case Op.NOT:
                return self.emit(f"xor i1 {self.known[args[0]]}, true")
            case Op.AND:
                return self._fold("and i1", [self.known[arg] for arg in args])
            case Op.AT_MOST | Op.EQUAL:
                relation = "eq" if term.op is Op.EQUAL else "sle"
                return self.emit(f"icmp {relation} {self.typed(args[0])}, {term.data}")
            case Op.ITE:
                yes, no = (self.at(each, width) for each in args[1:])
                return self._pick(self.known[args[0]], yes, no, width)
            case Op.SELECT:
                return self._select(term, width)
            case Op.LINEAR:
                offset, factors = term.data
                scaled = [
                    part if factor == 1 else self.emit(f"mul i{width} {part}, {literal(factor, width)}")
                    for factor, part in zip(factors, [self.at(arg, width) for arg in args], strict=True)
                ]
                return self._fold(f"add i{width}", scaled + [literal(offset, width)] * bool(offset))
            case Op.MULTIPLY | Op.BITWISE:
                name = {None: "mul", "&": "and", "|": "or", "^": "xor"}[term.data]
                return self._fold(f"{name} i{width}", [self.at(arg, width) for arg in args])
            case Op.DIVIDE | Op.MODULO:
                return self._divide(term, width)
            case Op.FLOAT:
                raise AssertionError("the evaluator makes no arithmetic on floats for native code")
            case Op.CALL:
                return self._call(term.data, [], args)
            case Op.OUTPUT:
                routine = args[0].data
                result = self.emit(f"extractvalue {result_type(routine)} {self.known[args[0]]}, {term.data}")
                return self.resized(result, width_of(routine.outputs[term.data]), width)
        return self._loop(term, width)

    def _fold(self, instruction: str, operands: Sequence[str]) -> str:
        return reduce(lambda a, b: self.emit(f"{instruction} {a}, {b}"), operands)

    def _pick(self, condition: str, yes: str, no: str, width: int) -> str:
        return self.emit(f"select i1 {condition}, i{width} {yes}, i{width} {no}")

    def _divide(self, term: Term, result_width: int) -> str:
        top, bottom = term.args
        width = max(width_of(top), width_of(bottom))
        kind, a, b = f"i{width}", self.at(top, width), self.at(bottom, width)
        is_zero = self.emit(f"icmp eq {kind} {b}, 0") if bottom.domain.has(0) else None
        if is_zero:
            a, b = self._pick(is_zero, "0", a, width), self._pick(is_zero, "1", b, width)
        if top.domain.low >= 0 and bottom.domain.low >= 0:
            result = self.emit(f"{'udiv' if term.op is Op.DIVIDE else 'urem'} {kind} {a}, {b}")
        else:
            # The machine rounds toward zero. Python differs where the remainder's sign is not the divisor's.
            rest = self.emit(f"srem {kind} {a}, {b}")
            signs_differ = self.emit(f"icmp slt {kind} {self.emit(f'xor {kind} {rest}, {b}')}, 0")
            is_off = self.emit(f"and i1 {signs_differ}, {self.emit(f'icmp ne {kind} {rest}, 0')}")
            near, step = (self.emit(f"sdiv {kind} {a}, {b}"), "-1") if term.op is Op.DIVIDE else (rest, b)
            result = self.emit(f"add {kind} {near}, {self._pick(is_off, step, '0', width)}")
        return self.resized(result, width, result_width)

    def _select(self, term: Term, width: int) -> str:
        index, entries = term.args[0], term.args[1:]
        at, last, index_width = self.known[index], len(entries) - 1, width_of(index)
        if index.domain.low < 0 or index.domain.high > last:
            at = self._pick(self.emit(f"icmp ult i{index_width} {at}, {last}"), at, str(last), index_width)
        at = self.resized(at, index_width, WORD)
        table, bits, is_word = self._table(entries)
        if is_word:
            return self.bit_field(table, self.emit(f"mul i64 {at}, {bits}"), bits, width)
        return self.resized(self.load(self.cell(table, at, bits), bits), bits, width)

    def bit_field(self, word: str, start: int | str, bits: int, width: int) -> str:
        shifted = self.emit(f"lshr i64 {word}, {start}")
        field = self.emit(f"and i64 {shifted}, {literal((1 << bits) - 1, WORD)}")
        return self.resized(field, WORD, width, is_signed=False)

    def prepare(self, term: Term, varying: Container[Term]) -> None:
        """Compute the arguments of `term` that do not vary, and lay out its table if that does not."""
        for arg in term.args:
            if arg not in varying:
                self.value(arg)
        if term.op is Op.SELECT and not any(entry in varying for entry in term.args[1:]):
            self._table(term.args[1:])

    def _table(self, entries: tuple[Term, ...]) -> tuple[str, int, bool]:
        """Give the table, the bits of one entry, and whether the table is one word rather than an array."""
        hull = Domain(min(each.domain.low for each in entries), max(each.domain.high for each in entries))
        bits = int(hull.high).bit_length()
        if hull.low >= 0 and bits * len(entries) <= WORD:
            return self._packed(entries, bits), bits, True
        needed = signed_width(hull)
        cell = next((each for each in (8, 16, 32) if needed <= each), needed + -needed % WORD)
        return self._array(entries, cell), cell, False

    def _packed(self, entries: tuple[Term, ...], bits: int) -> str:
        if entries not in self.known:
            fixed = sum(each.data << bits * at for at, each in enumerate(entries) if each.is_constant)
            fields = [
                self.emit(f"shl i64 {self.at(each, WORD)}, {bits * at}")
                for at, each in enumerate(entries)
                if not each.is_constant
            ]
            self.known[entries] = self._fold("or i64", [literal(fixed, WORD), *fields])
        return self.known[entries]

    def _array(self, entries: tuple[Term, ...], cell: int) -> str:
        if all(each.is_constant for each in entries):
            return self.module.table(cell, tuple(int(each.data) for each in entries))
        if (entries, cell) not in self.known:
            array = self.known[entries, cell] = self.slot(f"[{len(entries)} x i{cell}]")
            for at, each in enumerate(entries):
                self.store(self.cell(array, at, cell), self.at(each, cell), cell)
        return self.known[entries, cell]

    def _call(self, routine: Routine, first: list[str], args: Sequence[Term]) -> str:
        widths = [width_of(each) for each in routine.parameters[len(first) :]]
        operands = [f"i{width} {self.at(arg, width)}" for arg, width in zip(args, widths, strict=True)]
        callee = f"{result_type(routine)} {self.module.routine(routine)}"
        return self.emit(f"call {callee}({', '.join(first + operands)})")

    def _loop(self, term: Term, width: int) -> str:
        routine, count = term.data
        result, done = self.slot(f"i{width}"), self.label()
        self.store(result, count if term.op is Op.FIRST else 0, width)
        with self.counting(count, done) as (index, following):
            outputs = self._call(routine, [f"i64 {index}"], term.args)
            each = self.emit(f"extractvalue {result_type(routine)} {outputs}, 0")
            if term.op is Op.FIRST:
                self.unless(each, following)
                self.store(result, index)
                self.unless("false", done)
            else:
                summand = self.resized(each, width_of(routine.outputs[0]), width)
                self.store(result, self.emit(f"add i{width} {self.load(result, width)}, {summand}"), width)
        return self.load(result, width)
