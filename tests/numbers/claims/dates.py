"""Claims about dates and durations."""

import calendar
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Annotated

from annotated_types import Interval
from icontract import ensure, invariant, require

from ruleproof import theorem

Recent = Annotated[date, Interval(ge=date(1900, 1, 1), le=date(2200, 1, 1))]
HOLIDAYS = frozenset({date(2025, 1, 1), date(2025, 12, 25)})


@require(lambda day: date(2025, 1, 1) <= day <= date(2025, 12, 31))
@ensure(lambda result: result.weekday() < 5)
def fails_tomorrow_is_a_working_day(day: date) -> date:
    return day + timedelta(days=1)


@ensure(lambda day, result: result.weekday() < 5 and 1 <= (result - day).days <= 3)
def holds_next_working_day(day: Recent) -> date:
    day += timedelta(days=1)
    while day.weekday() >= 5:
        day += timedelta(days=1)
    return day


@require(lambda days: 0 <= days <= 90)
@ensure(lambda issued, result: result >= issued)
def holds_due_date(issued: Recent, days: int) -> date:
    return issued + timedelta(days=days)


@require(lambda days: 0 <= days <= 90)
@ensure(lambda issued, result: result >= issued)
def fails_due_date_past_the_calendar(issued: date, days: int) -> date:
    return issued + timedelta(days=days)


@ensure(lambda day, result: result > day)
def fails_anniversary_of_a_leap_day(day: Recent) -> date:
    return day.replace(year=day.year + 1)


@require(lambda born, today: born <= today)
@ensure(lambda result: result >= 0)
def holds_age(born: date, today: date) -> int:
    return today.year - born.year - ((today.month, today.day) < (born.month, born.day))


@require(lambda start, end: start <= end)
@ensure(lambda result: result >= 0)
def holds_nights(start: date, end: date) -> int:
    return (end - start).days


@ensure(lambda day, result: result.month == day.month and result >= day)
@ensure(lambda result: (result + timedelta(days=1)).day == 1)
def holds_end_of_month(day: Recent) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])


@ensure(lambda day, result: result.weekday() == 0 and result <= day)
def holds_start_of_week(day: date) -> date:
    return day - timedelta(days=day.weekday())


@theorem
def holds_length_of_a_year(year: Annotated[int, Interval(ge=1, le=9998)]) -> bool:
    return (date(year + 1, 1, 1) - date(year, 1, 1)).days == 365 + calendar.isleap(year)


@theorem
def fails_every_fourth_year_is_a_leap_year(year: int) -> bool:
    return calendar.isleap(year) == (year % 4 == 0)


@theorem
def fails_no_holiday_is_a_thursday(day: date) -> bool:
    return day not in HOLIDAYS or day.isoweekday() != 4


@theorem
def holds_a_duration_is_its_parts(span: timedelta) -> bool:
    return timedelta(span.days, span.seconds, span.microseconds) == span


@theorem
def fails_seconds_are_the_whole_duration(span: timedelta) -> bool:
    return span < timedelta(0) or span.seconds == span // timedelta(seconds=1)


@theorem
def bounded_a_date_is_no_datetime(day: date) -> bool:
    return not isinstance(day, datetime)


@require(lambda now: now.year < 9000)
@ensure(lambda now, result: result - now == timedelta(minutes=30))
def bounded_expiry(now: datetime) -> datetime:
    return now + timedelta(minutes=30)


@invariant(lambda self: self.start <= self.end)
@dataclass(frozen=True)
class Period:
    start: date
    end: date


@theorem
def holds_overlap(a: Period, b: Period) -> bool:
    return (a.start <= b.end and b.start <= a.end) == (max(a.start, b.start) <= min(a.end, b.end))


@theorem
def fails_overlap_by_ends(a: Period, b: Period) -> bool:
    has_an_end_inside = a.start <= b.start <= a.end or a.start <= b.end <= a.end
    return has_an_end_inside == (max(a.start, b.start) <= min(a.end, b.end))
