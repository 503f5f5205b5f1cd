"""Making and reading a `date`, a `datetime` or a `timedelta`, and the arithmetic of `calendar`."""

from __future__ import annotations

import calendar
from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import partial
from typing import Annotated, Any, TypeAlias

from ruleproof import logic
from ruleproof.logic import Term, integer, negate
from ruleproof.logic.calendar import days_in_month, is_leap, ordinal_of, weekday_at
from ruleproof.symbolic.datamodel.concretize import run_concretely
from ruleproof.symbolic.operations import parameters
from ruleproof.symbolic.operations.models import method, models, runs_concretely
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import choose, classes_of
from ruleproof.symbolic.state.values import (
    ABSENT,
    ONE,
    Refusal,
    Value,
    lowered,
    term_of,
)
from ruleproof.symbolic.values.dates import FIELDS, ORDINALS, Day, DayAndTime
from ruleproof.symbolic.values.durations import DAY, SECOND, Duration, duration_of
from ruleproof.symbolic.values.floats import true_quotient
from ruleproof.symbolic.values.sequences import tuple_of
from ruleproof.symbolic.values.text import unknown_text

_CLOCK = {
    "hour": (3600 * SECOND, 24),
    "minute": (60 * SECOND, 60),
    "second": (SECOND, 60),
    "microsecond": (1, SECOND),
}
"""For each field of a time: its unit in microseconds, and how many values it has."""


def _plain_integer(ev: Evaluator, value: Value) -> Value:
    if not classes_of([value]) <= {int, bool}:
        raise Refusal("the calendar is modelled for integers")
    return parameters.integer(ev, value)


def _field(ev: Evaluator, value: Value) -> Value:
    number = _plain_integer(ev, value)
    ev.flow.fail_if(negate(logic.within(term_of(number), -(2**31), 2**31 - 1)), OverflowError)
    return number


Whole: TypeAlias = Annotated[Value, _plain_integer]
Field: TypeAlias = Annotated[Value, _field]
"""An integer that CPython keeps in a C `int`, with OverflowError past it."""


def _made(ev: Evaluator, old: Day | None, *given: Value) -> Value:
    """The day with these three or seven fields. Those that are absent are the old one's."""
    kept = [*old.fields, *(_on_clock(old, name) for name in _CLOCK)] if old else []
    year, month, day, *clock = (
        kept[at] if each is ABSENT else term_of(each) for at, each in enumerate(given)
    )
    limits = [(year, FIELDS["year"].high), (month, 12), (day, 31)]
    valid = [logic.within(each, 1, most) for each, most in limits]
    valid += [
        logic.within(each, 0, count - 1) for each, (_, count) in zip(clock, _CLOCK.values(), strict=False)
    ]
    ev.flow.fail_if(
        negate(logic.all_of([*valid, logic.at_most(day, days_in_month(year, month))])), ValueError
    )
    if not clock:
        return Day((year, month, day)).lowered()
    time = logic.add(
        *(logic.scale(unit, each) for each, (unit, _) in zip(clock, _CLOCK.values(), strict=True))
    )
    return DayAndTime((year, month, day), time).lowered()


def _on_clock(moment: Day, name: str) -> Term:
    unit, count = _CLOCK[name]
    return logic.modulo(logic.floor_divide(moment.time, integer(unit)), integer(count))


@models(date)
def _date(ev: Evaluator, year: Field, month: Field, day: Field) -> Value:
    return _made(ev, None, year, month, day)


@models(datetime)
def _datetime(
    ev: Evaluator,
    year: Field,
    month: Field,
    day: Field,
    hour: Field = 0,
    minute: Field = 0,
    second: Field = 0,
    microsecond: Field = 0,
) -> Value:
    return _made(ev, None, year, month, day, hour, minute, second, microsecond)


@method("replace", date)
def _replace(
    ev: Evaluator, old: Value, /, year: Field = ABSENT, month: Field = ABSENT, day: Field = ABSENT
) -> Value:
    return _made(ev, Day.of(ev, old), year, month, day)


@method("replace", datetime)
def _replace_with_time(
    ev: Evaluator,
    old: Value,
    /,
    year: Field = ABSENT,
    month: Field = ABSENT,
    day: Field = ABSENT,
    hour: Field = ABSENT,
    minute: Field = ABSENT,
    second: Field = ABSENT,
    microsecond: Field = ABSENT,
) -> Value:
    return _made(ev, Day.of(ev, old), year, month, day, hour, minute, second, microsecond)


@models(date.fromordinal)
def _from_ordinal(ev: Evaluator, ordinal: Field, /) -> Value:
    ev.flow.fail_if(negate(logic.within(term_of(ordinal), *ORDINALS[:2])), ValueError)
    return Day((term_of(ordinal),)).lowered()


runs_concretely(date.fromisoformat, covers=Value)


@models(timedelta)
def _timedelta(
    ev: Evaluator,
    days: Value = 0,
    seconds: Value = 0,
    microseconds: Value = 0,
    milliseconds: Value = 0,
    minutes: Value = 0,
    hours: Value = 0,
    weeks: Value = 0,
) -> Value:
    given = days, seconds, microseconds, milliseconds, minutes, hours, weeks
    if not classes_of(given) <= {int, bool}:
        return run_concretely(ev, timedelta, given)
    units = DAY, SECOND, 1, 1000, 60 * SECOND, 3600 * SECOND, 7 * DAY
    counts = (term_of(parameters.integer(ev, each)) for each in given)
    return duration_of(ev, logic.add(*map(logic.scale, units, counts)))


def _reading(name: str, kind: type[Day | Duration], read: Callable[[Any], Any], *, is_property: bool) -> None:
    @method(name, *({kind.cls, datetime} if kind is Day else {kind.cls}), is_property=is_property)
    def model(ev: Evaluator, value: Value, /) -> Value:
        return lowered(read(kind.of(ev, value)))


def _property(name: str, kind: type[Day | Duration], read: Callable[[Any], Term]) -> None:
    _reading(name, kind, read, is_property=True)


for _at, _name in enumerate(FIELDS):
    _property(_name, Day, lambda day, at=_at: day.fields[at])  # type: ignore[misc]
for _name in _CLOCK:
    _property(_name, DayAndTime, partial(_on_clock, name=_name))
_property("days", Duration, lambda span: span.days)
_property("seconds", Duration, lambda span: logic.floor_divide(span.rest, integer(SECOND)))
_property("microseconds", Duration, lambda span: logic.modulo(span.microseconds, integer(SECOND)))
_reading("toordinal", Day, lambda day: day.ordinal, is_property=False)
_reading("weekday", Day, lambda day: weekday_at(day.ordinal), is_property=False)
_reading("isoweekday", Day, lambda day: logic.add(weekday_at(day.ordinal), ONE), is_property=False)
_reading("date", DayAndTime, lambda moment: Day(moment.given), is_property=False)


@method("isoformat", date)
def _isoformat(ev: Evaluator, day: Value, /) -> Value:
    return unknown_text() if isinstance(day, Day) else run_concretely(ev, date.isoformat, [day])


@method("total_seconds", timedelta)
def _total_seconds(ev: Evaluator, span: Value, /) -> Value:
    return true_quotient(ev, Duration.of(ev, span).microseconds, integer(SECOND))


@models(calendar.isleap)
def _isleap(ev: Evaluator, year: Whole) -> Value:
    return lowered(is_leap(term_of(year)))


@models(calendar.monthrange)
def _monthrange(ev: Evaluator, year: Whole, month: Whole) -> Value:
    ev.flow.fail_if(negate(logic.within(term_of(month), 1, 12)), calendar.IllegalMonthError)
    first = weekday_at(ordinal_of(term_of(year), term_of(month), ONE))
    weekdays = [calendar.weekday(1, 1, day) for day in range(1, 8)]  # From Python 3.12 on they are an Enum.
    return tuple_of(choose(first, weekdays), lowered(days_in_month(term_of(year), term_of(month))))
