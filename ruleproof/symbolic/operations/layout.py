"""Chooses a shape for each type. Unions and refinements are laid out here, and all else by its kind."""

from __future__ import annotations

import contextlib
import logging
from collections import Counter, abc
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ruleproof import logic
from ruleproof.declarations.types.locks import Lock
from ruleproof.declarations.types.model import (
    Collection,
    Entries,
    OneOf,
    Opaque,
    Record,
    Refined,
    Type,
    Variable,
    is_none,
)
from ruleproof.declarations.types.model import Union as UnionType
from ruleproof.declarations.types.variables import substituted
from ruleproof.logic import FALSE, TRUE, Domain, Term, integer, negate
from ruleproof.project.claims.coverage import limits_of_inputs
from ruleproof.runtime.enumeration import Values, listed_values
from ruleproof.runtime.library_values import ANY_LOGGER
from ruleproof.runtime.literals import type_name
from ruleproof.runtime.truncation import as_built_in
from ruleproof.symbolic.datamodel.equality import equal
from ruleproof.symbolic.datamodel.kind import Kind
from ruleproof.symbolic.datamodel.shapes import (
    NESTED,
    Allocator,
    Built,
    Empty,
    Flattening,
    Shape,
    TooDeep,
    admits,
)
from ruleproof.symbolic.operations.typecheck import fits
from ruleproof.symbolic.operations.unbounded.validity import Named, needs_a_name
from ruleproof.symbolic.state.classes import has_plain_equality, is_value_record
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import fingerprint
from ruleproof.symbolic.state.unions import Union, choose, first_of, options_of, union_of
from ruleproof.symbolic.state.values import ABSENT, KINDS, Refusal, Value, class_of, term_of
from ruleproof.symbolic.values.keyed import Keyed
from ruleproof.symbolic.values.keyed_shapes import keyed_shape
from ruleproof.symbolic.values.sequence_shapes import sequence_shape
from ruleproof.symbolic.values.unbounded.abstract import OneShot, content_type, protocol_of
from ruleproof.symbolic.values.unbounded.backed import BackedShape
from ruleproof.symbolic.values.unbounded.entries import EntriesShape

_MOST_LISTED_RECORDS = 512


@dataclass
class Layout(Allocator):
    objects: Counter[type] = field(default_factory=Counter)
    """How many mutable objects of each class the shapes hold."""
    noted: set[Type] = field(default_factory=set)
    """The types whose limits are among the cuts. Each square of a board has the same."""

    def shape(self, described: Type, name: str, *, is_outermost: bool = False) -> Shape:
        if described.is_mutable and isinstance(described, Collection | Record):
            self.objects[described.kind if isinstance(described, Collection) else described.cls] += 1
        has_limits = isinstance(described, Record | UnionType | OneOf | Collection) and self.is_input
        if has_limits and described not in self.noted:
            for note in limits_of_inputs(described):
                self.cut(note)
            self.noted.add(described)
        if isinstance(described, Collection) and described.backing is not described:
            return BackedShape(self, described, Layout.shape(self, described.backing, name), name)
        if self.limits.is_any_size and needs_a_name(described):
            return Named(self, substituted(described, dict(self.limits.instantiation)), name)
        if (values := None if is_outermost else _few_values(described)) is not None:
            return self._listed(name, values)
        match described:
            case OneOf(options):
                return self._listed(name, options)
            case UnionType():
                return self._alternatives(described, name)
            case Refined(base):
                return _Filtered(described, self.shape(base, name))
            case Variable(variable) if variable in (chosen := dict(self.limits.instantiation)):
                return self.shape(chosen[variable], name)
            case Collection() if described.is_sequence:
                return sequence_shape(self, described, name)
            case Collection() if Keyed.represents(described.kind):
                return keyed_shape(self, described, name)
            case Entries() if self.is_input:
                return EntriesShape(self, described, name)
            case Opaque() if (
                self.limits.is_any_size and self.is_input and protocol_of(described) is abc.Iterable
            ):
                return OneShot(self.shape(content_type(described), f"the items of {name}"))
            case Lock() if self.is_input:
                return self._listed(name, (described.any_input(),))
            case Opaque(logging.Logger) if self.is_input:
                return self._listed(name, (ANY_LOGGER,))
        for kind in KINDS:
            if issubclass(kind, Kind) and (shape := kind.shape(self, described, name)) is not None:
                return shape
        if isinstance(described, Opaque) and self.is_input and (built_in := as_built_in(described)):
            self.cut(
                f"{name} is a built-in collection" if described.element else f"{described} is {built_in}"
            )
            return self.shape(built_in, name)
        raise Refusal(f"{name} has the type {type_name(described)}, which is not modelled")

    def twin(self) -> Layout:
        """A layout that makes the same shapes from other variables."""
        return replace(self, pool={}, members={}, objects=Counter(), _count=0)

    def _listed(self, name: str, values: Values) -> Shape:
        return _Listed(self.variable(name, Domain(0, len(values) - 1)), values)

    def _alternatives(self, union: UnionType, name: str) -> Shape:
        options, parts = [], []
        # None goes first, because a counterexample takes the first option where it can.
        for at, option in sorted(enumerate(union.options), key=lambda pair: not is_none(pair[1])):
            with contextlib.suppress(TooDeep, Empty):
                parts.append(self.shape(option, f"{name}|{at}"))
                options.append(option)
        if not parts:
            raise TooDeep
        return _Alternatives(
            self.variable(f"{name}|{len(parts)}?", Domain(0, len(parts) - 1)), options, parts
        )


def _few_values(described: Type) -> Values | None:
    """The values of a small record that has an invariant or may be None, which is best as one number."""
    parts = list(described.walk())
    if not isinstance(described, Record | UnionType) or any(isinstance(each, Collection) for each in parts):
        return None
    records = [each for each in parts if isinstance(each, Record)]
    if not all(is_value_record(each.cls) and has_plain_equality(each.cls) for each in records):
        return None
    if isinstance(described, UnionType):
        is_worth_it = all(isinstance(each, Record | OneOf) for each in described.options)
    else:
        is_worth_it = any(each.invariants for each in records)
    values = listed_values(described) if is_worth_it else None
    return values if values is not None and len(values) <= _MOST_LISTED_RECORDS else None


class _Listed(Shape):
    """One of a list of values, by its position."""

    def __init__(self, index: Term, values: Sequence[Any]) -> None:
        self.own, self.values = [index], values

    def build(self, ev: Evaluator) -> Built:
        [index] = self.own
        if not any(type(value) in (int, bool) for value in self.values):
            return union_of(index, self.values), TRUE
        rows = [value if index.domain.has(at) else ABSENT for at, value in enumerate(self.values)]
        return choose(index, rows), TRUE

    def flatten(self, into: Flattening, value: Value, present: Term) -> list[Term]:
        places = {fingerprint(each): integer(at) for at, each in enumerate(self.values)}
        classes = set(map(type, self.values))

        def place(option: Value) -> Term:
            if (known := places.get(fingerprint(option))) is not None:
                return known
            if class_of(option) not in classes and issubclass(class_of(option), (*classes,)):
                raise Refusal(
                    f"the state holds a {class_of(option).__name__} where its type lists other values"
                )
            hits = [(equal(into.ev, option, each), at) for at, each in enumerate(self.values)]
            return term_of(first_of([*hits[:-1], (TRUE, len(hits) - 1)]))

        return [
            logic.select(value.tag, list(map(place, value.options)))
            if isinstance(value, Union)
            else place(value)
        ]


class _Alternatives(Shape):
    def __init__(self, tag: Term, options: Sequence[Type], parts: Sequence[Shape]) -> None:
        self.own, self.options, self.parts = [tag], options, parts

    def build(self, ev: Evaluator) -> Built:
        built = [part.build(ev) for part in self.parts]
        return choose(self.own[0], [value for value, _ in built]), logic.select(
            self.own[0], [ok for _, ok in built]
        )

    def flatten(self, into: Flattening, value: Value, present: Term) -> list[Term]:
        earlier, guards, rows = FALSE, [], []
        for at, (option, part) in enumerate(zip(self.options, self.parts, strict=True)):
            candidates = options_of(value)
            fitting = [_is_exactly(into.ev, each, option) for each in candidates]
            kept = [ABSENT if ok is FALSE else each for ok, each in zip(fitting, candidates, strict=True)]
            is_it = logic.select(value.tag, fitting) if isinstance(value, Union) else fitting[0]
            own = choose(value.tag, kept) if isinstance(value, Union) else kept[0]
            guards.append(logic.both(is_it, negate(earlier)))
            earlier = logic.either(earlier, is_it)
            rows += part.optional(into, own, guards[-1], logic.equal(self.own[0], integer(at)), present)
        into.overflow(NESTED, present, negate(earlier))
        return [
            term_of(first_of([*zip(guards[:-1], range(len(guards)), strict=False), (TRUE, len(guards) - 1)])),
            *rows,
        ]


def _is_exactly(ev: Evaluator, value: Value, expected: Type) -> Term:
    return (
        logic.boolean(class_of(value) is expected.cls)
        if isinstance(expected, Record)
        else fits(ev, value, expected)
    )


class _Filtered(Shape):
    def __init__(self, refined: Refined, base: Shape) -> None:
        self.refined, self.parts = refined, [base]

    def build(self, ev: Evaluator) -> Built:
        value, valid = self.parts[0].build(ev)
        return value, logic.both(
            valid, admits(ev, lambda: ev.truth(ev.call(self.refined.predicate, [value])))
        )

    def flatten(self, into: Flattening, value: Value, present: Term) -> list[Term]:
        return self.parts[0].flatten(into, value, present)
