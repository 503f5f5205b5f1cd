"""`date`, and `datetime` without a time zone.

A day is kept as it was made: as a year, a month and a day, or as an ordinal. Converting takes
divisions, which a solver is spared wherever both sides of a comparison have the same form.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import MAXYEAR, MINYEAR, date, datetime, time, timedelta
from typing import Any, ClassVar

from ruleproof import logic
from ruleproof.declarations.types.model import Opaque, Type
from ruleproof.logic import FALSE, TRUE, Domain, Term, calendar, integer
from ruleproof.symbolic.datamodel.kind import Kind, Operator, Ordering
from ruleproof.symbolic.datamodel.shapes import Allocator, InputOnly, Shape
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import pick
from ruleproof.symbolic.state.values import ZERO, Refusal, TermChange, Value, as_value
from ruleproof.symbolic.values.durations import DAY, Duration

ORDINALS = Domain(1, date.max.toordinal())
FIELDS = {"year": Domain(MINYEAR, MAXYEAR), "month": Domain(1, 12), "day": Domain(1, 31)}


@dataclass(eq=False)
class Day(Kind):
    given: tuple[Term, ...]
    """The year, the month and the day, or else the ordinal alone."""
    time: Term = ZERO
    """The microseconds since midnight."""
    nearby: tuple[Term, ...] = ()
    """Its year, month and day, if it is an ordinal that is a few days from a day which had those."""
    cls = date
    families: ClassVar[Mapping[type, str]] = {date: "date"}
    is_scalar = is_mergeable = True
    merges_constants = False

    @classmethod
    def lift(cls, value: Any) -> Any:
        return cls(tuple(integer(getattr(value, name)) for name in FIELDS))

    def lowered(self) -> Value:
        is_known = all(each.is_constant for each in (*self.given, self.time))
        return (as_value(self._object(lambda term: term.data)) if is_known else None) or self

    @classmethod
    def shape(cls, allocator: Allocator, described: Type, name: str) -> Shape | None:
        if not (isinstance(described, Opaque) and described.annotation is cls.cls and allocator.is_input):
            return None
        year, month, day = given = tuple(
            allocator.variable(f"{name}.{n}", each) for n, each in FIELDS.items()
        )
        valid = logic.at_most(day, calendar.days_in_month(year, month))
        if cls is Day:
            premise = "each input of the type date is no datetime"
            return InputOnly(Day(given).lowered(), *given, valid=valid, premise=premise)
        allocator.cut("each datetime has no time zone, and fold=0")
        since_midnight = allocator.variable(f"the time of {name}", Domain(0, DAY - 1))
        return InputOnly(cls(given, since_midnight).lowered(), *given, since_midnight, valid=valid)

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Day | None]) -> Value:
        has_fields = all(each.has_fields for each in forms if each)
        rows = [each and (*(each.fields if has_fields else [each.ordinal]), each.time) for each in forms]
        *given, since_midnight = (
            pick(selector, [row[at] if row else None for row in rows]) for at in range(4 if has_fields else 2)
        )
        return cls(tuple(given), since_midnight).lowered()

    def parts(self) -> Sequence[Value]:
        return (*self.given, self.time)

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        since_midnight = ZERO if self.cls is date else term(self.time, None)
        return type(self)(tuple(term(each, None) for each in self.given), since_midnight)

    def read_back(self, read: Callable[[Value], Any]) -> object:
        if (found := self._object(read)) is None:
            raise Refusal(f"no run has this {self.cls.__name__}")
        return found

    def _object(self, read: Callable[[Any], int]) -> date | None:
        """None for numbers that are no day, as on a path that has raised."""
        try:
            day = (date if self.has_fields else date.fromordinal)(*map(read, self.given))
            return (
                day if self.cls is date else datetime.combine(day, time()) + timedelta(0, 0, read(self.time))
            )
        except (ValueError, OverflowError):
            return None

    @property
    def has_fields(self) -> bool:
        return len(self.given) > 1

    @property
    def fields(self) -> tuple[Term, ...]:
        return self.given if self.has_fields else self.nearby or calendar.fields_at(*self.given)

    @property
    def ordinal(self) -> Term:
        return calendar.ordinal_of(*self.given) if self.has_fields else self.given[0]

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        if {a.cls, b.cls} == {date, datetime}:
            return FALSE
        return logic.all_of(logic.equal(*each) for each in pairs) if (pairs := _columns(a, b)) else None

    @staticmethod
    def less(ev: Evaluator, a: Kind, b: Kind, or_equal: bool) -> Ordering | None:
        if {a.cls, b.cls} == {date, datetime}:
            return FALSE, TRUE
        holds, pairs = logic.boolean(or_equal), _columns(a, b)
        for x, y in reversed(pairs):
            holds = logic.both(logic.at_most(x, y), logic.either(logic.less(x, y), holds))
        return (holds, FALSE) if pairs else None

    @staticmethod
    def binary(ev: Evaluator, operator: Operator, a: Kind, b: Kind) -> Value:
        match (b, a) if operator is ast.Add and isinstance(b, Day) else (a, b):
            case Day() as day, Duration() as step if operator in (ast.Add, ast.Sub):
                return day._moved(ev, step, 1 if operator is ast.Add else -1)
            case Day() as late, Day() as early if operator is ast.Sub and late.cls is early.cls:
                ends = (logic.add(logic.scale(DAY, each.ordinal), each.time) for each in (late, early))
                return Duration(logic.subtract(*ends)).lowered()
        if all(each.cls in (date, datetime, timedelta, int, bool, float) for each in (a, b)):
            ev.flow.fail(TypeError)
        return None

    def _moved(self, ev: Evaluator, step: Duration, sign: int) -> Value:
        """A `date` ignores all but the whole days of the step."""
        rest = ZERO if self.cls is date else logic.add(self.time, logic.scale(sign, step.rest))
        carry = logic.subtract(logic.at_most(integer(DAY), rest), logic.less(rest, ZERO))
        days = logic.add(logic.scale(sign, step.days), carry)
        ordinal = logic.add(self.ordinal, days)
        is_near = (self.has_fields or self.nearby) and max(-days.domain.low, days.domain.high) <= 28
        nearby = calendar.fields_near(self.fields, days) if is_near else ()
        ev.flow.fail_if(logic.negate(logic.within(ordinal, *ORDINALS[:2])), OverflowError)
        return type(self)((ordinal,), logic.subtract(rest, logic.scale(DAY, carry)), nearby).lowered()

    def is_unhashable(self) -> Term:
        return FALSE


@dataclass(eq=False)
class DayAndTime(Day):
    """Its constants may hold a time zone with code of its own, so CPython is not run on them."""

    cls = datetime
    families: ClassVar[Mapping[type, str]] = {datetime: "date"}
    is_scalar = False

    @classmethod
    def lift(cls, value: datetime) -> DayAndTime:
        if value.tzinfo is not None or value.fold:
            raise Refusal("a datetime with a time zone is not modelled; convert it to UTC, and drop the zone")
        since_midnight = (value - datetime.combine(value, time())) // timedelta.resolution
        return cls(Day.lift(value).given, integer(since_midnight))


def _columns(a: Kind, b: Kind) -> list[tuple[Term, Term]]:
    """The numbers that are compared one after the other, if the two are of one class."""
    if not (isinstance(a, Day) and isinstance(b, Day) and a.cls is b.cls):
        return []
    days = zip(a.given, b.given, strict=True) if a.has_fields and b.has_fields else [(a.ordinal, b.ordinal)]
    return [*days, (a.time, b.time)]
