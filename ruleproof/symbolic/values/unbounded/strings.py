"""Strings of any length, as sequences of code points."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

from ruleproof import logic
from ruleproof.declarations.types import model as types
from ruleproof.logic import FALSE, Domain, Term, integer
from ruleproof.logic.binders.orders import Selection, least
from ruleproof.logic.binders.quantifiers import for_all
from ruleproof.logic.binders.ranges import Window
from ruleproof.logic.binders.seams import seams
from ruleproof.logic.symbols import ANY, Axiom, Symbol, bound
from ruleproof.symbolic.datamodel.kind import Kind, Operator, Ordering, form_of
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import ABSENT, ONE, ZERO, Refusal, Value, lifted, lowered, term_of
from ruleproof.symbolic.values.integers import Number
from ruleproof.symbolic.values.letters import Letters
from ruleproof.symbolic.values.text import Token, is_plain_text
from ruleproof.symbolic.values.unbounded import sorts
from ruleproof.symbolic.values.unbounded.arrays import Array, Sequences, joined
from ruleproof.symbolic.values.unbounded.sorts import Row, Sort
from ruleproof.symbolic.values.unbounded.templates import instantiated, terms_of

CODE_POINTS = Domain(0, sys.maxunicode)
_MOST_UNROLLED = 128


@dataclass(eq=False)
class String(Array):
    """Its cells are code points, and what Python gives for one is a string of one letter."""

    generality = 2

    @classmethod
    def of_letter(cls, code: Term) -> String:
        return cls(str, ONE, lowered(code))

    @classmethod
    def converted(cls, form: Any) -> Self:
        if isinstance(form, cls):
            return form
        if (short := Letters.converted(form)) is None or short.cls is not str:
            what = "a token" if isinstance(form, Token) else form.description
            raise Refusal(f"{what} is not modelled as a string")
        codes = short.codes
        return cls.made(str, short.size, lambda at: lowered(logic.select(at, codes)) if codes else ABSENT)

    def spelled_out(self, ev: Evaluator) -> Value:
        if (most := ev.flow.path.facts.domain(self.size).high) > _MOST_UNROLLED:
            return self
        return Letters.made(str, self.size, [self.code(integer(at)) for at in range(most)])

    def code(self, index: Term) -> Term:
        return ZERO if self.item is ABSENT else term_of(self.cell(index))

    def at(self, index: Term) -> Value:
        return String.of_letter(self.code(index)).lowered()

    def renamed(self, term: Term) -> Value:
        return STRINGS.value([term])

    def lowered(self) -> Value:
        if not self.size.is_constant or self.size.data > _MOST_UNROLLED:
            return self
        codes = [self.code(integer(at)) for at in range(self.size.data)]
        is_known = all(each.is_constant and CODE_POINTS.has(each.data) for each in codes)
        return "".join(chr(each.data) for each in codes) if is_known else self

    def assembled(self, cells: list[Any]) -> object:
        return "".join(map(chr, cells))

    def shown_parts(self) -> Sequence[Value]:
        return ()

    def places(self) -> Iterable[tuple[object, Value]]:
        return ()

    def is_unhashable(self) -> Term:
        return FALSE

    def has_at(self, place: Term, part: String) -> Term:
        """Whether the part stands at this place, which is not negative."""
        has_room = logic.at_most(logic.add(place, part.size), self.size)
        count = part.size if part.size.is_constant else logic.subtract(self.size, place)

        def matches(index: Term) -> Term:
            is_same = logic.equal(self.code(logic.add(place, index)), part.code(index))
            return logic.either(logic.at_most(part.size, index), is_same)

        if count.is_constant and count.data <= _MOST_UNROLLED:
            return logic.all_of([has_room, *(matches(integer(at)) for at in range(count.data))])
        index = bound("i", Domain(low=0))
        return logic.both(has_room, for_all([index], matches(index)))

    def places_of(self, part: String, start: Term = ZERO) -> Selection:
        """The places, from one that is not negative on, at which the part stands."""
        window = Window.between(start, logic.add(logic.subtract(self.size, part.size), ONE))
        return Selection((window,), self.has_at(window.variable, part))

    def pieces(self) -> list[String]:
        """The strings that were joined to make this one."""
        whole = Window(self.own_terms()[0], ZERO, self.size)
        return [
            String(str, self.size, instantiated(self.item, truths)).window(low, logic.subtract(high, low))
            for (_, low, high), truths in seams(whole, list(terms_of(self.item)))
        ]

    def has_letter(self, code: Term) -> Term:
        if isinstance(known := self.lowered(), str):
            return logic.any_of(logic.equal(code, integer(ord(each))) for each in dict.fromkeys(known))
        return self.places_of(String.of_letter(code)).any()

    def contains(self, ev: Evaluator, item: Value) -> Term:
        def has(part: Value) -> Term:
            if not issubclass(classes_of([part]).pop(), str):
                ev.flow.fail(TypeError)
            wanted, pieces = String.converted(form_of(ev, part)), self.pieces()
            if wanted.size is ONE:
                return self.places_of(wanted).any()
            # All but the first follow from it, and show the solver where to look.
            ways = [each.places_of(wanted).any() for each in dict.fromkeys([self, *pieces])]
            return logic.any_of([*ways, *(each.has_at(ZERO, wanted) for each in pieces[len(pieces) == 1 :])])

        return ev.flow.test_each(item, has)

    def is_within(self, ev: Evaluator, container: Kind) -> Term | None:
        is_known = isinstance(container, Token) and isinstance(container.value, str)
        if not (is_known or (isinstance(container, Letters) and container.cls is str)):
            return None
        text = String.converted(container)
        return text.has_letter(self.code(ZERO)) if self.size is ONE else text.contains(ev, self)

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        if (pair := _strings(a, b)) is None:
            return None
        x, y = pair if pair[1].size.is_constant else pair[::-1]
        if x.name is not None and y.name is not None:
            return logic.equal(x.name.term, y.name.term)
        return logic.both(logic.equal(x.size, y.size), x.has_at(ZERO, y))

    @staticmethod
    def less(ev: Evaluator, a: Kind, b: Kind, or_equal: bool) -> Ordering | None:
        if (pair := _strings(a, b)) is None:
            return None
        (x, y), relation = pair, logic.at_most if or_equal else logic.less
        if x.size is y.size is ONE:
            return relation(x.code(ZERO), y.code(ZERO)), FALSE
        if x.name is None or y.name is None:
            return _by_letters(x, y, relation), FALSE
        first, second = x.name.term, y.name.term
        return logic.negate(comes_before(second, first)) if or_equal else comes_before(first, second), FALSE

    @staticmethod
    def binary(ev: Evaluator, operator: Operator, a: Kind, b: Kind) -> Value:
        if operator is ast.Add and a.cls is b.cls is str and (pair := _strings(a, b)) is not None:
            return joined(*pair).lowered()
        return Array.binary(ev, operator, a, b) if isinstance(a, Number) or isinstance(b, Number) else None


def _by_letters(x: String, y: String, relation: Callable[[Term, Term], Term]) -> Term:
    """The order of a dictionary. The relation is that of the lengths, where one string starts the other."""
    index = (window := Window.between(ZERO, logic.minimum(x.size, y.size))).variable
    differences = Selection((window,), logic.negate(logic.equal(x.code(index), y.code(index))))
    [first] = least(differences, [index])
    return logic.ite(differences.any(), logic.less(x.code(first), y.code(first)), relation(x.size, y.size))


def _of_the_order() -> Iterator[Axiom]:
    a, b, c = bound("a"), bound("b"), bound("c")
    is_before, is_after = comes_before(a, b), comes_before(b, a)
    yield Axiom(logic.equal(logic.add(is_before, is_after, logic.equal(a, b)), ONE), (is_before,))
    yield Axiom(
        comes_before(a, c), (is_before, comes_before(b, c)), logic.both(is_before, comes_before(b, c))
    )
    x, y = (String.converted(STRINGS.value([each])) for each in (a, b))
    yield Axiom(logic.iff(is_before, _by_letters(x, y, logic.less)), (is_before,), cost=1)


comes_before = Symbol("before", None, _of_the_order)
"""The strict order of strings, on their names."""


def _strings(a: Kind, b: Kind) -> tuple[String, String] | None:
    are_strings = all(isinstance(each, String | Token | Letters) and each.cls is not bytes for each in (a, b))
    return (String.converted(a), String.converted(b)) if are_strings else None


@dataclass(frozen=True)
class _CodePoints(sorts.Numbers):
    @property
    def domains(self) -> tuple[Domain, ...]:
        return (CODE_POINTS,)

    def row_of_one(self, value: Value) -> list[Term]:
        return [logic.clamp(term_of(value), CODE_POINTS.low, CODE_POINTS.high)]


@dataclass(frozen=True)
class _Strings(Sequences):
    @property
    def kind(self) -> type[Array]:
        return String

    def parts(self) -> Sequence[Sort]:
        return ()

    def row_of_one(self, value: Value) -> list[Term]:
        text = String.converted(lifted(value))
        return (
            [_letter()(*self.element.row(text.item))]
            if text.size is ONE and not text.name
            else super().row_of_one(text)
        )

    def joined(self, other: Sort) -> Sort:
        return other

    def rank(self, row: Row) -> Term:
        return ZERO


STRINGS = _Strings(str, _CodePoints(int))


@cache
def _letter() -> Symbol:
    """The name of the string that is just this code point."""

    def axioms() -> Iterator[Axiom]:
        code = bound("c", CODE_POINTS)
        text = String.converted(STRINGS.value([symbol(code)]))
        yield Axiom(
            logic.both(logic.equal(text.size, ONE), logic.equal(text.code(ZERO), code)), (symbol(code),)
        )

    symbol = Symbol("letter", ANY, axioms)
    return symbol


@dataclass(frozen=True)
class _Tokens(Sort):
    """VDM's tokens, which are never looked into and may be made from numbers."""

    cls = str

    @property
    def domains(self) -> tuple[Domain, ...]:
        return (ANY,)

    def value(self, row: Row) -> Value:
        return Token(row[0])

    def row_of_one(self, value: Value) -> list[Term]:
        if not isinstance(form := lifted(value), Token):
            raise self.misfit(value)
        return [form.number]

    def joined(self, other: Sort) -> Sort:
        return self


def is_token(described: types.Type) -> bool:
    return isinstance(described, types.Text) and not is_plain_text(described)


@sorts.sort_of_form.register
def _(form: String) -> Sort:
    return STRINGS


@sorts.sort_of_form.register
def _(form: Letters) -> Sort:
    if form.cls is not str:
        raise Refusal("bytes are not modelled in a proof for any size")
    return STRINGS


@sorts.sort_of_form.register
def _(form: Token) -> Sort:
    if form.cls is not str:
        raise Refusal(f"a {form.cls.__name__} is not modelled in a proof for any size")
    return STRINGS if isinstance(form.value, str) or form.value.domain.is_finite else _Tokens()


def _read(described: types.Type) -> Sort | None:
    return (_Tokens() if is_token(described) else STRINGS) if isinstance(described, types.Text) else None


sorts.TYPE_READERS.append(_read)
