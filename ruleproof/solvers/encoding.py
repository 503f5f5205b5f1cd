"""Terms as SMT-LIB text, in one of two theories.

Bit-vectors are as narrow as each term's range, so nothing wraps; they suit boards. Integers suit
unbounded ranges and sums. Text with `let` loads several times faster than Z3's Python operators.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ruleproof.logic import Domain, Op, Term, integer, postorder
from ruleproof.logic.arithmetic import extremes, signed_width
from ruleproof.logic.choice import is_table
from ruleproof.logic.divisibility import is_long_division
from ruleproof.logic.linear import sides
from ruleproof.solvers.queries import Model, Script, Undecided

NONLINEAR = (Op.MULTIPLY, Op.DIVIDE, Op.MODULO, Op.BITWISE)
_NO_FLOATS = "this arithmetic on floats has no exact encoding"


def complete(script: Script, notes: Iterable[str] = ()) -> str:
    """Return the script as a file for any solver, with the notes as its comments."""
    comments = (f"; {' '.join(note.split())}" for note in notes)
    header = "(set-info :smt-lib-version 2.6)", f"(set-logic {script.logic})"
    return "\n".join([*comments, *header, script.text, "(check-sat)"])


class Encoding(Script, ABC):
    """The script for one formula. This class writes what all theories share, which is the Booleans."""

    def __init__(self, formula: Term) -> None:
        order = postorder([formula])
        # Names follow positions, so the text does not depend on how many terms were made before.
        self._names = {term: self._symbol(term, at) for at, term in enumerate(order)}
        self._sides = {term: self._sides_of(term) for term in order if term.op in (Op.AT_MOST, Op.EQUAL)}
        self.logic = self._logic(order)
        self.variables = [term for term in order if term.op is Op.VARIABLE]
        lines = [f"(declare-const {self.name(term)} {self.sort(term)})" for term in self.variables]
        lines += [f"(assert {self.within(term, term.domain)})" for term in self.variables if not term.is_bool]
        inner = [term for term in order if term.args]
        apart = {term: self._definition(term) for term in inner if self._is_declared(term)}
        lines += [f"(declare-const {self.name(term)} {self.sort(term)})" for term in apart]
        lets = [f"(let (({self.name(term)} {self._define(term)}))\n" for term in inner if term not in apart]
        body = _all([self.name(formula), *apart.values(), *self._lemmas(inner)])
        self.text = "\n".join([*lines, f"(assert {''.join(lets)}{body}{')' * len(lets)})"])

    def _is_declared(self, term: Term) -> bool:
        """Nested in each other, long divisions would stall Z3 as it loads them, where no timeout applies."""
        return is_long_division(term)

    def _definition(self, term: Term) -> str:
        """What is asserted of a term that is declared as a constant."""
        return f"(= {self.name(term)} {self._define(term)})"

    def _lemmas(self, inner: Sequence[Term]) -> Iterator[str]:
        """Define each maximum and minimum, or the solver would try each order of its candidates."""
        for extreme, is_max, candidates in extremes(inner):
            pairs = [(each, extreme) if is_max else (extreme, each) for each in candidates]
            yield from (self.compare("<=", low, high) for low, high in pairs)
            yield _any([self.compare("<=", high, low) for low, high in pairs])

    def _sides_of(self, comparison: Term) -> tuple[Term, Term]:
        return sides(comparison)

    def model(self, values: Mapping[str, int]) -> Model:
        """A variable that the solver leaves out may be anything in its domain."""
        named = ((each, self.name(each)) for each in self.variables)
        return {
            each: self.decode(each, values[name]) if name in values else each.domain.simplest
            for each, name in named
        }

    def _symbol(self, term: Term, position: int) -> str:
        return f"t{position}"

    def name(self, term: Term) -> str:
        if term.is_constant:
            return str(term.data).lower() if term.is_bool else self.constant(term)
        return self._names[term]

    def within(self, variable: Term, domain: Domain) -> str:
        """Write the condition that a variable lies in a part of its domain."""
        if variable.is_bool:
            return (
                "true"
                if domain.low < domain.high
                else f"(= {self.name(variable)} {str(bool(domain.low)).lower()})"
            )
        if domain.listed is not None:
            return _any([self.compare("=", variable, integer(value)) for value in domain.members()])
        bounds = [(integer(domain.low), variable)] if type(domain.low) is int else []
        bounds += [(variable, integer(domain.high))] if type(domain.high) is int else []
        return _all([self.compare("<=", a, b) for a, b in bounds])

    def _define(self, term: Term) -> str:
        match term.op:
            case Op.NOT | Op.AND:
                return f"({term.op.name.lower()} {' '.join(map(self.name, term.args))})"
            case Op.AT_MOST | Op.EQUAL:
                return self.compare("=" if term.op is Op.EQUAL else "<=", *self._sides[term])
            case Op.ITE:
                condition, yes, no = term.args
                return f"(ite {self.name(condition)} {self.cast(yes, term)} {self.cast(no, term)})"
            case Op.SELECT:
                return self._select(term)
        return self.arithmetic(term)

    def _select(self, term: Term) -> str:
        index, *entries = term.args
        if is_table(index):  # One look-up in a rearranged table is cheaper than two.
            index, *rows = index.args
            entries = [entries[row.data if 0 <= row.data < len(entries) else -1] for row in rows]
        places: dict[Term, list[int]] = {}
        for at, entry in enumerate(entries[:-1]):
            if entry is not entries[-1] and index.domain.has(at):
                places.setdefault(entry, []).append(at)
        tests = [
            f"(ite {_any([self.compare('=', index, integer(at)) for at in where])} {self.cast(entry, term)} "
            for entry, where in places.items()
        ]
        return "".join(tests) + self.cast(entries[-1], term) + ")" * len(tests)

    @abstractmethod
    def _logic(self, terms: Sequence[Term]) -> str: ...

    @abstractmethod
    def sort(self, term: Term) -> str: ...

    @abstractmethod
    def constant(self, term: Term) -> str: ...

    @abstractmethod
    def cast(self, term: Term, other: Term) -> str:
        """Write `term` in the sort of `other`."""

    @abstractmethod
    def compare(self, relation: str, a: Term, b: Term) -> str:
        """Write a comparison. A side that is a sum may be no node of the formula, so it is written out."""

    @abstractmethod
    def arithmetic(self, term: Term) -> str: ...

    def decode(self, variable: Term, raw: int) -> int:
        return raw


def _all(parts: Sequence[str]) -> str:
    """In SMT-LIB a connective takes two arguments or more."""
    return f"(and {' '.join(parts)})" if len(parts) > 1 else parts[0] if parts else "true"


def _any(options: Sequence[str]) -> str:
    return f"(or {' '.join(options)})" if len(options) > 1 else options[0] if options else "false"


class Integers(Encoding):
    def _logic(self, terms: Sequence[Term]) -> str:
        """The linear logic has no `div` and no `mod`, even by a constant."""
        return "QF_NIA" if any(term.op in NONLINEAR for term in terms) else "QF_LIA"

    def sort(self, term: Term) -> str:
        return "Bool" if term.is_bool else "Int"

    def constant(self, term: Term) -> str:
        return _numeral(term.data)

    def cast(self, term: Term, other: Term) -> str:
        return self.name(term)

    def compare(self, relation: str, a: Term, b: Term) -> str:
        left, right = (self.arithmetic(each) if each.op is Op.LINEAR else self.name(each) for each in (a, b))
        return f"({relation} {left} {right})"

    def arithmetic(self, term: Term) -> str:
        if term.op is Op.FLOAT:
            raise Undecided(_NO_FLOATS)
        names = [self.name(arg) for arg in term.args]
        if term.op is Op.LINEAR:
            parts = [
                f"(ite {name} {_numeral(factor)} 0)" if arg.is_bool else f"(* {_numeral(factor)} {name})"
                for factor, arg, name in zip(term.data[1], term.args, names, strict=True)
            ]
            return f"(+ {_numeral(term.data[0])} {' '.join(parts)})"
        a, b = names
        if term.op is Op.MULTIPLY:
            return f"(* {a} {b})"
        if term.op is Op.BITWISE:
            return self._bitwise(term, a, b)
        # SMT-LIB's division leaves a remainder that is never negative; Python's has the divisor's sign.
        positive, negative = f"(div {a} {b})", f"(div (- {a}) (- {b}))"
        if term.op is Op.MODULO:
            positive, negative = f"(mod {a} {b})", f"(- (mod (- {a}) (- {b})))"
        return (
            positive
            if term.args[1].domain.low > 0
            else f"(ite (> {b} 0) {positive} (ite (< {b} 0) {negative} 0))"
        )

    @staticmethod
    def _bitwise(term: Term, a: str, b: str) -> str:
        width = max(signed_width(arg.domain) for arg in term.args)
        connective = {"&": "and", "|": "or", "^": "xor"}[term.data]
        bits = []
        for bit in range(width):
            x, y = (f"(= 1 (mod (div {each} {1 << bit}) 2))" for each in (a, b))
            bits.append(
                f"(ite ({connective} {x} {y}) {_numeral(-(1 << bit) if bit == width - 1 else 1 << bit)} 0)"
            )
        return f"(+ 0 {' '.join(bits)})"


class Verbatim(Integers):
    """The formula as it stands. Nothing is rearranged or added, so the simplifier has no part in the text."""

    def _sides_of(self, comparison: Term) -> tuple[Term, Term]:
        return comparison.args[0], integer(comparison.data)

    def _lemmas(self, inner: Sequence[Term]) -> Iterator[str]:
        return iter(())


class Clauses(Script):
    """Clauses whose literals are signed numbers. No model is read from them."""

    logic = "QF_BV"  # For this logic a solver hands Booleans straight to its SAT core.

    def __init__(self, clauses: Sequence[Sequence[int]]) -> None:
        used = sorted({abs(literal) for clause in clauses for literal in clause})
        names = {number: f"p{number}" for number in used} | {-number: f"(not p{number})" for number in used}
        lines = [f"(declare-const p{number} Bool)" for number in used]
        lines += [f"(assert {_any([names[literal] for literal in clause])})" for clause in clauses]
        self.text = "\n".join(lines)


def _numeral(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def _width(domain: Domain) -> int:
    return signed_width(domain) if domain.low < 0 else max(1, int(domain.high).bit_length())


def _resized(text: str, domain: Domain, width: int) -> str:
    """Extend or truncate. Truncating is exact if the result of the whole operation fits in `width`."""
    extra = width - _width(domain)
    if extra < 0:
        return f"((_ extract {width - 1} 0) {text})"
    return f"((_ {'sign' if domain.low < 0 else 'zero'}_extend {extra}) {text})" if extra else text


def resized(text: str, domain: Domain, other: Domain) -> str:
    """A bit-vector for one domain as that for another, in which its value lies."""
    return _resized(text, domain, _width(other))


def _bits(value: int, width: int) -> str:
    return f"(_ bv{value % (1 << width)} {width})"


class BitVectors(Encoding):
    def _logic(self, terms: Sequence[Term]) -> str:
        return "QF_BV"

    def sort(self, term: Term) -> str:
        return "Bool" if term.is_bool else f"(_ BitVec {_width(term.domain)})"

    def constant(self, term: Term) -> str:
        return _bits(term.data, _width(term.domain))

    def _at(self, term: Term, width: int) -> str:
        return _bits(term.data, width) if term.is_constant else _resized(self.name(term), term.domain, width)

    def cast(self, term: Term, other: Term) -> str:
        return self.name(term) if term.is_bool else self._at(term, _width(other.domain))

    def within(self, variable: Term, domain: Domain) -> str:
        return super().within(variable, domain.meet(variable.domain))

    def compare(self, relation: str, a: Term, b: Term) -> str:
        hull = Domain(min(a.domain.low, b.domain.low), max(a.domain.high, b.domain.high))
        width = _width(hull)
        left, right = (
            _resized(self.arithmetic(each), each.domain, width)
            if each.op is Op.LINEAR
            else self._at(each, width)
            for each in (a, b)
        )
        return f"({'=' if relation == '=' else 'bvsle' if hull.low < 0 else 'bvule'} {left} {right})"

    def arithmetic(self, term: Term) -> str:
        if term.op is Op.FLOAT:
            raise Undecided(_NO_FLOATS)
        width = _width(term.domain)
        if term.op is Op.LINEAR:
            return self._sum(term)
        if term.op is Op.MULTIPLY or term.op is Op.BITWISE:
            operation = {None: "bvmul", "&": "bvand", "|": "bvor", "^": "bvxor"}[term.data]
            return f"({operation} {' '.join(self._at(arg, width) for arg in term.args)})"
        return self._divide(term)

    def _divide(self, term: Term) -> str:
        top, bottom = term.args
        is_natural = top.domain.low >= 0 and bottom.domain.low >= 0
        width = max(_width(arg.domain) for arg in term.args) + (0 if is_natural else 2)
        a, b = self._at(top, width), self._at(bottom, width)
        if is_natural:
            text = f"({'bvudiv' if term.op is Op.DIVIDE else 'bvurem'} {a} {b})"
        else:
            text = (
                f"(bvsmod {a} {b})" if term.op is Op.MODULO else f"(bvsdiv (bvsub {a} (bvsmod {a} {b})) {b})"
            )
        if bottom.domain.has(0):
            text = f"(ite (= {b} {_bits(0, width)}) {_bits(0, width)} {text})"
        everything = (
            Domain(0, (1 << width) - 1) if is_natural else Domain(-(1 << width - 1), (1 << width - 1) - 1)
        )
        return _resized(text, everything, _width(term.domain))

    def _sum(self, term: Term) -> str:
        """Write a balanced tree of adders, each only as wide as its own total."""
        offset, factors = term.data
        parts = [(_bits(offset, _width(Domain(offset, offset))), Domain(offset, offset))] * (offset != 0)
        for factor, arg in zip(factors, term.args, strict=True):
            ends = factor * arg.domain.low, factor * arg.domain.high
            domain = Domain(min(ends), max(ends))
            width = _width(domain)
            if arg.is_bool:
                parts.append((f"(ite {self.name(arg)} {_bits(factor, width)} {_bits(0, width)})", domain))
            else:
                text = self._at(arg, width)
                parts.append((text if factor == 1 else f"(bvmul {_bits(factor, width)} {text})", domain))
        while len(parts) > 1:
            paired = []
            for (x, left), (y, right) in zip(parts[::2], parts[1::2], strict=False):
                domain = Domain(left.low + right.low, left.high + right.high)
                width = _width(domain)
                paired.append((f"(bvadd {_resized(x, left, width)} {_resized(y, right, width)})", domain))
            parts = paired + parts[2 * len(paired) :]
        return _resized(*parts[0], _width(term.domain))

    def decode(self, variable: Term, raw: int) -> int:
        width = _width(variable.domain)
        return raw - (1 << width) if variable.domain.low < 0 and raw >> (width - 1) else raw
