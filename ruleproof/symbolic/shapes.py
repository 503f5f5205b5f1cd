"""A type as a row of variables. `build` makes a value of them, and `flatten` makes a row of a value.

Rows are canonical, so two values are equal exactly when their rows are: whatever is absent, such
as the value of a missing key, is at its default.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ruleproof import logic
from ruleproof.declarations.types.model import Record, Refined, Type
from ruleproof.logic import FALSE, TRUE, Op, Term, integer, negate
from ruleproof.symbolic import contracts, sequences
from ruleproof.symbolic.building import finished, fixed, union
from ruleproof.symbolic.equality import content, equal
from ruleproof.symbolic.fingerprints import fingerprint
from ruleproof.symbolic.flow import ERROR, Action
from ruleproof.symbolic.merging import choose, first_of
from ruleproof.symbolic.typecheck import fits
from ruleproof.symbolic.values import (
    ABSENT,
    UNBOUND,
    Ratio,
    Ref,
    Refusal,
    Struct,
    Token,
    Union,
    Unknown,
    Value,
    is_concrete,
    kind_of,
    lowered,
    options_of,
    term_of,
    token_number,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

Built = tuple[Value, Term]
"""A value, and the condition that it meets its invariants."""


@dataclass
class Flattening:
    ev: Evaluator
    overflows: list[Term] = field(default_factory=list)
    """The conditions under which a value of the type does not fit this row."""
    objects: set[int] = field(default_factory=set)

    def opened(self, value: Value) -> Value:
        """The content of a collection or record."""
        options = options_of(value)
        for option in options:
            if isinstance(option, Ref) or (is_concrete(option) and type(option).__hash__ is None):
                if id(option) in self.objects:
                    raise Refusal("one mutable object may stand in two places of the state")
                self.objects.add(id(option))
        if isinstance(value, Union):
            value = choose(value.tag, [content(self.ev, option) for option in options], whole_rows=False)
        form = content(self.ev, value)
        if isinstance(form, Union | Unknown):
            raise Refusal("the state holds a value that is not modelled")
        return form


def only_of(kind: type, value: Value) -> Value:
    """Without the options of another class, with which the step has failed. ABSENT if none is left."""
    if isinstance(value, Union):
        value = choose(
            value.tag, [each if issubclass(kind_of(each), kind) else ABSENT for each in value.options]
        )
    is_left = value is not ABSENT and (isinstance(value, Union) or issubclass(kind_of(value), kind))
    return value if is_left else ABSENT


class Shape:
    parts: Sequence[Shape] = ()
    own: Sequence[Term] = ()
    """A constant here stands for a variable that has only one value."""

    @property
    def row(self) -> list[Term]:
        return [*self.own, *(term for part in self.parts for term in part.row)]

    @property
    def variables(self) -> list[Term]:
        return [term for term in self.row if term.op is Op.VARIABLE]

    def build(self, ev: Evaluator) -> Built:
        raise NotImplementedError

    def flatten(self, job: Flattening, value: Value, present: Term) -> list[Term]:
        """`present` only says when an overflow counts."""
        raise NotImplementedError

    def optional(self, job: Flattening, value: Value, guard: Term, was: Term, present: Term) -> list[Term]:
        """The row if `guard`, else the defaults. `was` is the guard that these variables had."""
        defaults = [FALSE if term.is_bool else integer(term.domain.simplest) for term in self.row]
        if guard is FALSE or value is ABSENT:
            return defaults
        row = self.flatten(job, value, logic.both(present, guard))
        if guard is was and row == self.row:
            return row
        return [logic.ite(guard, term, default) for term, default in zip(row, defaults, strict=True)]


def tolerated(ev: Evaluator, action: Action) -> tuple[Value, Term, Term]:
    """The action's value, the condition that it ran through, and that it met a gap, which is recorded."""
    end, events = ev.attempt(action)
    ev.events.extend((when, event) for event, when in events.items() if event is not ERROR)
    unsure = logic.any_of(when for event, when in events.items() if event is not ERROR)
    if end is None:
        return ABSENT, FALSE, unsure
    ev.store = end.store
    return end.value, negate(logic.any_of(events.values())), unsure


def _holds(ev: Evaluator, test: Action) -> Term:
    """Where the test raises or cannot be followed, the input counts as valid, so that this is seen."""
    store = ev.store
    value, ran, unsure = tolerated(ev, test)
    ev.store = store
    ev.has_raising_invariant |= ran is not negate(unsure)
    return logic.either(negate(ran), FALSE if value is ABSENT else term_of(value))


class Scalar(Shape):
    def __init__(self, term: Term, whole: logic.Domain, is_text: bool = False) -> None:
        self.own, self.is_cut, self.is_text = [term], term.domain != whole and not term.is_bool, is_text

    def build(self, ev: Evaluator) -> Built:
        return Token(self.own[0]) if self.is_text else lowered(self.own[0]), TRUE

    def flatten(self, job: Flattening, value: Value, present: Term) -> list[Term]:
        [own] = self.own
        if isinstance(value, Union):
            rows = [
                self.flatten(job, each, FALSE)[0] if self._takes(each) else None for each in value.options
            ]
            term = logic.select(value.tag, [*rows, own][: len(rows) + all(row is None for row in rows)])
        elif isinstance(value, Unknown):
            raise Refusal(f"{value.why} is kept in the state, which is not modelled")
        elif not self._takes(value):
            return [own]
        elif kind_of(value) is not (str if self.is_text else bool if own.is_bool else int):
            raise Refusal(f"the state holds a {kind_of(value).__name__} where its type says int or str")
        else:
            term = (
                token_number(value)
                if self.is_text
                else term_of(value)
                if own.is_bool
                else logic.as_int(term_of(value))
            )
        if self.is_cut:
            job.overflows.append(logic.both(present, negate(logic.within(term, *own.domain[:2]))))
        return [term]

    def _takes(self, value: Value) -> bool:
        return issubclass(kind_of(value), str if self.is_text else bool if self.own[0].is_bool else int)


class Rational(Shape):
    def __init__(self, numerator: Term, denominator: Term) -> None:
        self.own = [numerator, denominator]

    def build(self, ev: Evaluator) -> Built:
        return Ratio(self.own[0], 1, (self.own[1],)), TRUE


class Listed(Shape):
    """One of a list of values, by its position."""

    def __init__(self, index: Term, values: Sequence[Any]) -> None:
        self.own, self.values = [index], values

    def build(self, ev: Evaluator) -> Built:
        [index] = self.own
        if not any(type(value) in (int, bool) for value in self.values):
            return union(index, self.values), TRUE
        rows = [value if index.domain.has(at) else ABSENT for at, value in enumerate(self.values)]
        return choose(index, rows), TRUE

    def flatten(self, job: Flattening, value: Value, present: Term) -> list[Term]:
        places = {fingerprint(each): integer(at) for at, each in enumerate(self.values)}
        kinds = set(map(type, self.values))

        def place(option: Value) -> Term:
            if (known := places.get(fingerprint(option))) is not None:
                return known
            if kind_of(option) not in kinds and issubclass(kind_of(option), (*kinds,)):
                raise Refusal(
                    f"the state holds a {kind_of(option).__name__} where its type lists other values"
                )
            hits = [(equal(job.ev, option, each), at) for at, each in enumerate(self.values)]
            return term_of(first_of([*hits[:-1], (TRUE, len(hits) - 1)]))

        return [
            logic.select(value.tag, list(map(place, value.options)))
            if isinstance(value, Union)
            else place(value)
        ]


class Alternatives(Shape):
    def __init__(self, tag: Term, options: Sequence[Type], parts: Sequence[Shape]) -> None:
        self.own, self.options, self.parts = [tag], options, parts

    def build(self, ev: Evaluator) -> Built:
        built = [part.build(ev) for part in self.parts]
        return choose(self.own[0], [value for value, _ in built]), logic.select(
            self.own[0], [ok for _, ok in built]
        )

    def flatten(self, job: Flattening, value: Value, present: Term) -> list[Term]:
        earlier, guards, rows = FALSE, [], []
        for at, (option, part) in enumerate(zip(self.options, self.parts, strict=True)):
            candidates = options_of(value)
            fitting = [_is_exactly(job.ev, each, option) for each in candidates]
            kept = [ABSENT if ok is FALSE else each for ok, each in zip(fitting, candidates, strict=True)]
            is_it, own = (
                (logic.select(value.tag, fitting), choose(value.tag, kept))
                if isinstance(value, Union)
                else (*fitting, *kept)
            )
            guards.append(logic.both(is_it, negate(earlier)))
            earlier = logic.either(earlier, is_it)
            rows += part.optional(job, own, guards[-1], logic.equal(self.own[0], integer(at)), present)
        job.overflows.append(logic.both(present, negate(earlier)))
        return [
            term_of(first_of([*zip(guards[:-1], range(len(guards)), strict=False), (TRUE, len(guards) - 1)])),
            *rows,
        ]


def _is_exactly(ev: Evaluator, value: Value, expected: Type) -> Term:
    return (
        logic.boolean(kind_of(value) is expected.cls)
        if isinstance(expected, Record)
        else fits(ev, value, expected)
    )


class Fields(Shape):
    """A record, or with no record a tuple of a fixed length."""

    def __init__(self, record: Record | None, parts: dict[str, Shape], is_constructed: bool = False) -> None:
        self.record, self.names, self.parts = record, list(parts), list(parts.values())
        self.is_constructed = is_constructed

    def build(self, ev: Evaluator) -> Built:
        built = [part.build(ev) for part in self.parts]
        fields = {name: value for name, (value, _) in zip(self.names, built, strict=True)}
        valid = logic.all_of(ok for _, ok in built)
        if self.record is None:
            return finished(fixed(tuple, fields.values())), valid
        cls = self.record.cls
        form = fixed(cls, fields.values()) if issubclass(cls, tuple) else Struct(cls, fields)
        if self.is_constructed:
            value, ran, unsure = tolerated(ev, lambda: ev.call(cls, (), fields))
            return form if value is ABSENT else value, logic.both(valid, logic.either(ran, unsure))
        value = ev.new(form) if self.record.is_mutable else finished(form)
        return value, logic.both(valid, _holds(ev, lambda: lowered(contracts.invariants_hold(ev, value))))

    def flatten(self, job: Flattening, value: Value, present: Term) -> list[Term]:
        wanted = tuple if self.record is None else self.record.cls
        if (value := only_of(wanted, value)) is ABSENT:
            return self.row
        form = job.opened(value)
        if form.kind is not wanted:
            raise Refusal(f"the state holds a {form.kind.__name__} where its type says {wanted.__name__}")
        if isinstance(form, Struct):
            if form.fields.keys() != set(self.names):
                raise Refusal(
                    f"{wanted.__name__} has attributes that it does not declare; annotate them in the class"
                )
            items = [form.fields[name] for name in self.names]
        else:
            items = [*sequences.compact(form).items, *[ABSENT] * len(self.parts)]
        if any(item is UNBOUND or (isinstance(item, Union) and item.may_be_unbound) for item in items):
            raise Refusal(f"a field of {wanted.__name__} may be left unset")
        rows = (
            part.optional(job, item, TRUE, TRUE, present)
            for part, item in zip(self.parts, items, strict=False)
        )
        return [term for row in rows for term in row]


class Filtered(Shape):
    def __init__(self, refined: Refined, base: Shape) -> None:
        self.refined, self.parts = refined, [base]

    def build(self, ev: Evaluator) -> Built:
        value, valid = self.parts[0].build(ev)
        return value, logic.both(
            valid, _holds(ev, lambda: lowered(ev.truth(ev.call(self.refined.predicate, [value]))))
        )

    def flatten(self, job: Flattening, value: Value, present: Term) -> list[Term]:
        return self.parts[0].flatten(job, value, present)
