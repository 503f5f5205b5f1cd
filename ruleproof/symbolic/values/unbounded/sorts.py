"""Sorts: sets of values that are written as rows of integers, with no limit on their sizes.

A sort is a type without its bounds and invariants, so every row is some value, and those are checked or
assumed apart. It is exact about classes: `True` is not of the sort of `1`. A collection or a recursive record
takes one place in a row, for its name.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, Flag
from functools import reduce, singledispatch
from typing import Any

from ruleproof import logic
from ruleproof.declarations.types import model as types
from ruleproof.declarations.types.model import Type
from ruleproof.logic import Domain, Term, integer
from ruleproof.logic.symbols import ANY, Axiom, Symbol
from ruleproof.runtime.literals import type_name
from ruleproof.symbolic.datamodel.equality import are_unrelated
from ruleproof.symbolic.state.classes import has_plain_equality
from ruleproof.symbolic.state.unions import Union, choose, options_of, union_of
from ruleproof.symbolic.state.values import (
    ABSENT,
    ONE,
    ZERO,
    Refusal,
    Value,
    lifted,
    lowered,
    nominal_class_of,
    term_of,
)
from ruleproof.symbolic.values.unbounded.unchecked import require_checked

Row = Sequence[Term]


class Sort:
    cls: Any
    """The class of its values. A sort with several classes, or none, has `options` instead."""

    @property
    def domains(self) -> tuple[Domain, ...]:
        """The domain of each place in a row."""
        raise NotImplementedError

    @property
    def options(self) -> tuple[Sort, ...]:
        return (self,)

    def parts(self) -> Sequence[Sort]:
        return ()

    def value(self, row: Row) -> Value:
        """The row must lie within the domains."""
        raise NotImplementedError

    def row(self, value: Value) -> list[Term]:
        """The row of a value that holds no reference, within the domains. Equal values have equal rows.

        Raises `Refusal` if the value may be of another sort.
        """
        if isinstance(value, Union):
            rows = [self.row(each) for each in value.options]
            return [logic.select(value.tag, column) for column in zip(*rows, strict=True)]
        if nominal_class_of(value) is not self.cls:
            raise self.misfit(value)
        require_checked(value)
        return self.row_of_one(value)

    def row_of_one(self, value: Any) -> list[Term]:
        """As `row`, for a value that is no union and has the right class."""
        raise NotImplementedError

    def misfit(self, value: Value) -> Refusal:
        return Refusal(f"a {nominal_class_of(value).__name__} is mixed with values of another type here")

    def joined(self, other: Any) -> Sort:
        """A sort with the values of both. The other has the same class, and is not the same."""
        return other.joined(self) if other.is_wider else self._clash()

    is_wider = False
    """Whether it knows how to join the other sorts of its class."""

    def _clash(self) -> Sort:
        raise Refusal(f"these values of the class {self.cls.__name__} differ too much to be kept together")

    def canonical(self, row: Row) -> list[Term]:
        """The row of the same value that `row` gives: the places of an option that is not taken are 0."""
        return self.row(self.value(row))

    def walk(self) -> Iterator[Sort]:
        seen, pending = {self: None}, [self]
        while pending:
            yield (current := pending.pop())
            pending += (fresh := [each for each in dict.fromkeys(current.parts()) if each not in seen])
            seen.update(dict.fromkeys(fresh))

    def extensionality(self) -> Iterable[Axiom]:
        """For a sort whose values have names: two names with the same content are one."""
        return ()

    def rank(self, row: Row) -> Term:
        """A natural number that is larger for a named value than for the named values inside it."""
        return ZERO

    @property
    def is_hashable(self) -> bool:
        return self.cls.__hash__ is not None and has_plain_equality(self.cls)

    @property
    def has_exact_equality(self) -> bool:
        """Whether two of its values are equal exactly when their rows are."""
        pairs = (pair for each in self.walk() for pair in itertools.combinations(each.options, 2))
        are_apart = all(are_unrelated(a.cls, b.cls) for a, b in pairs)
        return are_apart and not any(each.overlooks_parts for each in self.walk())

    overlooks_parts = False
    """Whether `==` passes over some of what a value holds."""


@dataclass(frozen=True)
class Numbers(Sort):
    cls: type

    @property
    def domains(self) -> tuple[Domain, ...]:
        return (Domain(0, 1) if self.cls is bool else ANY,)

    def value(self, row: Row) -> Value:
        return lowered(logic.equal(row[0], ONE) if self.cls is bool else row[0])

    def row_of_one(self, value: Value) -> list[Term]:
        return [logic.as_int(term_of(value))]


@dataclass(frozen=True)
class Listed(Sort):
    """None, or the members of an Enum."""

    cls: Any

    @property
    def _values(self) -> list[Value]:
        return list(self.cls) if issubclass(self.cls, Enum) else [None]

    @property
    def domains(self) -> tuple[Domain, ...]:
        return (Domain(0, len(self._values) - 1),) * (len(self._values) > 1)

    def value(self, row: Row) -> Value:
        return union_of(row[0] if row else ZERO, self._values)

    @property
    def overlooks_parts(self) -> bool:  # type: ignore[override]
        return not has_plain_equality(self.cls)

    def row_of_one(self, value: Value) -> list[Term]:
        if not (places := [at for at, each in enumerate(self._values) if each is value]):
            raise self.misfit(value)
        return [integer(places[0])] * len(self.domains)


@dataclass(frozen=True)
class Alternatives(Sort):
    """A tag, and a row for each class. With no class, it is the sort of an empty collection's items."""

    sorts: tuple[Sort, ...]

    @property
    def options(self) -> tuple[Sort, ...]:
        return self.sorts

    def parts(self) -> Sequence[Sort]:
        return self.sorts

    @property
    def domains(self) -> tuple[Domain, ...]:
        tag = (Domain(0, len(self.sorts) - 1),) if self.sorts else ()
        return tag + tuple(domain for each in self.sorts for domain in each.domains)

    def value(self, row: Row) -> Value:
        parts = [each.value(part) for each, part in divided(self.sorts, row[1:])]
        return choose(row[0], parts) if parts else None

    def row(self, value: Value) -> list[Term]:
        if isinstance(value, Union):
            return super().row(value)
        if not (places := [at for at, each in enumerate(self.sorts) if each.cls is nominal_class_of(value)]):
            raise self.misfit(value)
        rows = (
            s.row(value) if at == places[0] else [ZERO] * len(s.domains) for at, s in enumerate(self.sorts)
        )
        return [integer(places[0]), *itertools.chain(*rows)]

    def rank(self, row: Row) -> Term:
        ranks = [each.rank(part) for each, part in divided(self.sorts, row[1:])]
        return logic.select(row[0], ranks) if ranks else ZERO

    @property
    def is_hashable(self) -> bool:
        return True


NOTHING = Alternatives(())


def divided(sorts: Iterable[Sort], row: Row) -> Iterator[tuple[Sort, Row]]:
    """Each sort with its own part of a row."""
    start = 0
    for each in sorts:
        yield each, row[start : (start := start + len(each.domains))]


def accessors(sort: Sort, name: str) -> list[Symbol]:
    """A new function symbol for each place in the sort's rows."""
    return [Symbol(name, domain) for domain in sort.domains]


def same_rows(a: Row, b: Row) -> Term:
    return logic.all_of(logic.equal(x, y) for x, y in zip(a, b, strict=True))


def extensionality(*sorts: Sort) -> list[Axiom]:
    """What a symbol needs whose arguments are values of these sorts."""
    return [axiom for sort in sorts for each in sort.walk() for axiom in each.extensionality()]


def join(sorts: Iterable[Sort]) -> Sort:
    by_class: dict[type, list[Sort]] = {}
    for option in (option for each in sorts for option in each.options):
        by_class.setdefault(option.cls, []).append(option)
    # None goes first, because a counterexample takes the first option where it can.
    classes = sorted(by_class, key=lambda cls: (cls is not type(None), cls.__module__, cls.__qualname__))
    options = tuple(reduce(lambda a, b: a if a == b else a.joined(b), by_class[cls]) for cls in classes)
    return options[0] if len(options) == 1 else Alternatives(options)


def sort_of(*values: Value) -> Sort:
    """The least sort that has these values, which hold no reference. Raises `Refusal` if there is none."""
    return join(_of_one(each) for value in values for each in options_of(value) if each is not ABSENT)


def _of_one(value: Value) -> Sort:
    if (cls := nominal_class_of(value)) in (int, bool):
        return Numbers(cls)
    if value is None or (isinstance(value, Enum) and not isinstance(value, Flag) and value in list(cls)):  # type: ignore[call-overload]
        return Listed(cls)
    require_checked(value)
    return sort_of_form(lifted(value) or value)


@singledispatch
def sort_of_form(form: Any) -> Sort:
    """Each kind of value that has a sort registers it here."""
    raise Refusal(f"a {nominal_class_of(form).__name__} is not modelled in a proof for any size")


TYPE_READERS: list[Callable[[Type], Sort | None]] = []
"""Each kind of value that has a sort adds a function here, which gives None for the types of other kinds."""


def sort_of_type(described: Type) -> Sort:
    match described:
        case types.Bool() | types.Integer():
            return Numbers(bool if isinstance(described, types.Bool) else int)
        case types.OneOf(values):
            return sort_of(*values)  # type: ignore[arg-type]
        case types.Union() | types.Refined():
            return join(map(sort_of_type, described.parts()))
    for reader in TYPE_READERS:
        if (sort := reader(described)) is not None:
            return sort
    raise Refusal(f"the type {type_name(described)} is not modelled in a proof for any size")
