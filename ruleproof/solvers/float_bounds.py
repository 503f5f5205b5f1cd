"""A formula with arithmetic on floats, relaxed to real numbers. If that has no model, the formula has none.

Turning a product of doubles into clauses gives a hard problem, and most true claims need far less: rounding
keeps the order of numbers, and its error is small. So each rank gets a real constant for its *value*, each
operation gets one for its exact result, and lemmas relate them. A lemma is true whichever terms it is stated
of, so the choice of terms does not bear on soundness. A model may be no real one.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction

from ruleproof.logic import Op, Term, floats, integer
from ruleproof.logic.floats import EXACT, FINITE, INFINITY, NAN, ROUNDINGS
from ruleproof.solvers import options
from ruleproof.solvers.encoding import Integers

_MIRRORED = -1, (-1,)
"""The linear form of the rank of a float's opposite."""
_LANDMARKS = (~INFINITY, -2, -1, 0, INFINITY - 1)
"""A value's sign and whether it is finite follow from comparing its rank with these."""


def value_at(rank: int) -> Fraction:
    """It rises with the rank, but for the two zeros, and goes on past the finite floats."""
    if rank < 0:
        return -value_at(~rank)
    return Fraction(floats.float_at(rank)) if rank < INFINITY else Fraction(2**1024 + rank - INFINITY)


def _real(number: Fraction) -> str:
    size = f"(/ {abs(number.numerator)}.0 {number.denominator}.0)"
    return size if number >= 0 else f"(- {size})"


def _size(value: str) -> str:
    return f"(ite (< {value} 0.0) (- {value}) {value})"


def _sources(term: Term) -> Sequence[Term]:
    """The terms of which this one is a copy or the opposite."""
    if term.op is Op.LINEAR:
        return term.args if term.data == _MIRRORED and not term.args[0].is_bool else ()
    is_choice = term.op in (Op.ITE, Op.SELECT) and not term.is_bool
    return term.args[1:] if is_choice and len(term.args) <= options.MOST_RELAXED_ROWS else ()


def _ranks_among(terms: Sequence[Term]) -> list[Term]:
    found = set(filter(floats.is_variable, terms))
    for term in (each for each in terms if each.op is Op.FLOAT):
        found.update(term.args * (term.data.name != "ratio"), [term] * (term.data.name not in ROUNDINGS))
    for term in terms:
        found.update([term] * any(each in found and not each.is_constant for each in _sources(term)))
    for term in reversed(terms):
        found.update(_sources(term) if term in found else ())
    return [term for term in terms if term in found and not term.is_constant]


class FloatBounds(Integers):
    def __init__(self, formula: Term, *, is_linear: bool = False) -> None:
        self._is_linear = is_linear
        super().__init__(formula)
        self.text = "\n".join([*self.rounding.declarations, self.text])

    def _logic(self, terms: Sequence[Term]) -> str:
        return "QF_NIRA"

    def _is_declared(self, term: Term) -> bool:
        return term.op is Op.FLOAT or super()._is_declared(term)

    def _definition(self, term: Term) -> str:
        return "true" if term.op is Op.FLOAT else super()._definition(term)

    def _lemmas(self, inner: Sequence[Term]) -> Iterator[str]:
        self.rounding = Rounding(self, list(self._names), is_linear=self._is_linear)
        return itertools.chain(super()._lemmas(inner), self.rounding.lemmas)


class Rounding:
    """The lemmas about some terms, which are in postorder and have names in the encoding.

    If they are to be linear, a product of two unknowns is known only by its sign and by comparisons.
    """

    def __init__(self, encoding: Integers, terms: Sequence[Term], *, is_linear: bool) -> None:
        self.name, self.within, self._is_linear = encoding.name, encoding.within, is_linear
        self._places, self._sorts = {term: at for at, term in enumerate(terms)}, dict[str, str]()
        self.lemmas = list(self._lemmas(terms))
        self.declarations = [f"(declare-const {name} {sort})" for name, sort in self._sorts.items()]

    def _new(self, prefix: str, term: Term, sort: str = "Real") -> str:
        self._sorts[name := f"{prefix}{self._places[term]}"] = sort
        return name

    def value(self, rank: Term) -> str:
        return _real(value_at(rank.data)) if rank.is_constant else self._new("v", rank)

    def _lemmas(self, terms: Sequence[Term]) -> Iterator[str]:
        limits = {rank: {*_LANDMARKS, rank.domain.low - 1, rank.domain.high} for rank in _ranks_among(terms)}
        # The floats that a result may be rounded to: each with the condition that it is one, and its value.
        targets = {("true", _real(value_at(each))): None for each in (0, *FINITE[:2], floats.rank_of(1))}
        for term in (each for each in terms if each.op in (Op.AT_MOST, Op.EQUAL)):
            [subject] = term.args
            if subject in limits:
                limits[subject] |= {term.data, term.data - (term.op is Op.EQUAL)}
                near = (each for each in (term.data, term.data + 1) if FINITE.has(each))
                targets |= {("true", _real(value_at(each))): None for each in near}
            elif subject.op is Op.LINEAR and len(subject.args) == 2 and set(subject.args) <= limits.keys():
                yield from self._ordered(*subject.args, is_mirrored=subject.data[1][0] == subject.data[1][1])
        for rank, own in limits.items():
            yield from self._placed(rank, sorted(each for each in own if type(each) is int))
            targets[self.within(rank, FINITE), self.value(rank)] = None
        operations = [term for term in terms if term.op is Op.FLOAT]
        if len(operations) * len(targets) > options.MOST_ROUNDING_LEMMAS:
            targets = dict.fromkeys(list(targets)[: options.MOST_ROUNDING_LEMMAS // len(operations)])
        rounded = []
        for term in operations:
            yield self.within(term, term.domain)
            if term.data.name in ROUNDINGS:
                yield self._whole(term)
                is_float = f"(and {self.within(term, EXACT)} {str(term.data.scale == 1).lower()})"
                targets[is_float, f"(to_real {self.name(term)})"] = None
            elif term.data.name == "fmod":
                yield from self._remainder(term)
            else:
                rounded.append(term)
        for term in rounded:
            yield from self._rounding(term, list(targets))
        for pair in itertools.islice(itertools.permutations(rounded, 2), options.MOST_ROUNDING_LEMMAS):
            are_defined = " ".join(map(self._is_defined, pair))
            exact, values = (" ".join(self._new(prefix, each) for each in pair) for prefix in "ev")
            yield f"(=> (and {are_defined} (<= {exact})) (<= {values}))"

    def _placed(self, rank: Term, limits: list[int]) -> Iterator[str]:
        name, value = self.name(rank), self.value(rank)
        if rank.domain.size <= options.MOST_RELAXED_ROWS:
            limits = sorted({*limits, *(each - at for each in rank.domain.members() for at in (0, 1))})
        for limit in (each for each in limits if rank.domain.low - 1 <= each <= rank.domain.high):
            below, above = (
                f"(<= {value} {_real(value_at(limit))})",
                f"(>= {value} {_real(value_at(limit + 1))})",
            )
            yield f"(ite (<= {name} {self.name(integer(limit))}) {below} {above})"
        for source in _sources(rank):
            if rank.op is Op.LINEAR:
                yield f"(= {value} (- {self.value(source)}))"
            else:
                yield f"(=> (= {name} {self.name(source)}) (= {value} {self.value(source)}))"

    def _ordered(self, a: Term, b: Term, *, is_mirrored: bool) -> Iterator[str]:
        left, right = (self.name(a), self.value(a)), (self.name(b), self.value(b))
        if is_mirrored:
            right = f"(- (- 1) {right[0]})", f"(- {right[1]})"
        for (low, least), (high, most) in ((left, right), (right, left)):
            yield f"(=> (<= {low} {high}) (<= {least} {most}))"
            yield f"(=> (< {low} {high}) (or (< {least} {most}) (and (= {low} (- 1)) (= {high} 0))))"

    def _is_defined(self, term: Term) -> str:
        """The condition that the operation has an exact result among the real numbers."""
        name, last = term.data.name, term.args[-1]
        parts = [self.within(each, FINITE) for each in term.args if name != "ratio"]
        parts += [f"(not (= {self.value(last)} 0.0))"] if name in ("divide", "fmod") else []
        parts += [f"(>= {self.value(last)} 0.0)"] if name == "sqrt" else []
        return f"(and true true {' '.join(parts)})"

    def _rounding(self, term: Term, targets: list[tuple[str, str]]) -> Iterator[str]:
        name, exact, value = term.data.name, self._new("e", term), self.value(term)
        error = f"(* {_real(Fraction(1, 2**53))} {_size(exact)})"
        if name not in ("add", "subtract"):  # A sum that is too small for all its digits is exact.
            error = f"(+ {error} {_real(Fraction(1, 2**1075))})"
        if name == "ratio":
            top, bottom = (f"(to_real {self.name(each)})" for each in term.args)
            facts = self._product(top, exact, bottom, term.args[1].is_constant)
            targets = [*targets, (self.within(term.args[0], EXACT), top)]
        else:
            args = [self.value(each) for each in term.args]
            targets = [*targets, *(("true", each) for each in args)]
            if name == "sqrt":
                facts = [*self._product(args[0], exact, exact, False), f"(>= {exact} 0.0)"]
            elif name == "divide":
                facts = self._product(args[0], exact, args[1], term.args[1].is_constant)
            elif name == "multiply":
                facts = self._product(exact, args[0], args[1], any(each.is_constant for each in term.args))
            else:
                facts = [f"(= {exact} ({'+' if name == 'add' else '-'} {args[0]} {args[1]}))"]
            if name == "add":  # This is what keeps an average between its two numbers.
                half = _real(value_at(FINITE.high) / 2)
                targets += [(f"(<= {_size(each)} {half})", f"(* 2.0 {each})") for each in args]
            yield from (f"(=> (= {self.name(each)} {NAN}) (= {self.name(term)} {NAN}))" for each in term.args)
            if name in ("add", "subtract", "multiply"):
                yield f"(=> {self.within(term, FINITE)} {self._is_defined(term)})"
        facts.append(f"(< {self.name(term)} {NAN})")
        is_near = f"(and (<= (- {value} {exact}) {error}) (<= (- {exact} {value}) {error}))"
        facts.append(f"(=> {self.within(term, FINITE)} {is_near})")
        for (is_float, target), order in itertools.product(dict.fromkeys(targets), ("<=", ">=")):
            facts.append(f"(=> (and {is_float} ({order} {exact} {target})) ({order} {value} {target}))")
        yield f"(=> {self._is_defined(term)} (and {' '.join(facts)}))"

    def _product(self, whole: str, a: str, b: str, has_a_constant: bool) -> list[str]:
        """That `whole` is `a * b`."""
        if has_a_constant or not self._is_linear:
            return [f"(= {whole} (* {a} {b}))"]
        facts = [
            f"(= (= {whole} 0.0) (or (= {a} 0.0) (= {b} 0.0)))",
            f"(or (= {whole} 0.0) (= (< {whole} 0.0) (xor (< {a} 0.0) (< {b} 0.0))))",
        ]
        for (one, other), order in itertools.product(((a, b), (b, a)), ("<=", ">=")):
            is_so = f"(= ({order} {_size(one)} 1.0) ({order} {_size(whole)} {_size(other)}))"
            facts.append(f"(or (= {other} 0.0) {is_so})")
        return facts

    def _whole(self, term: Term) -> str:
        (name, scale), [rank] = term.data, term.args
        number = f"(* {scale}.0 {self.value(rank)})"
        rest = f"(- {number} (to_real {self.name(term)}))"
        down, up = f"(and (<= 0.0 {rest}) (< {rest} 1.0))", f"(and (< (- 1.0) {rest}) (<= {rest} 0.0))"
        is_even = f"(= (mod {self.name(term)} 2) 0)"
        fact = {
            "floor": down,
            "ceil": up,
            "trunc": f"(ite (< {number} 0.0) {up} {down})",
            "round": f"(or (< {_size(rest)} 0.5) (and (= {_size(rest)} 0.5) {is_even}))",
        }[name]
        return f"(ite {self.within(rank, FINITE)} {fact} (= {self.name(term)} 0))"

    def _remainder(self, term: Term) -> Iterator[str]:
        (top, bottom), rest = map(self.value, term.args), self.value(term)
        times = f"(to_real {self._new('q', term, 'Int')})"
        facts = (
            self.within(term, FINITE),
            *self._product(f"(- {top} {rest})", times, bottom, term.args[1].is_constant),
            f"(< {_size(rest)} {_size(bottom)})",
            f"(ite (< {top} 0.0) (<= {top} {rest} 0.0) (<= 0.0 {rest} {top}))",
        )
        yield f"(=> {self._is_defined(term)} (and {' '.join(facts)}))"
