"""The calls that `agreement.py` compares with CPython, each with the ways to draw its arguments."""

import calendar
import decimal
import math
import operator
import struct
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial

CALLS = {}

_EDGES = (0.0, 1.0, 0.5, 1.5, 2.5, 0.1, 2.675, 3.0, 2.0**53, 5e-324, 1e-308, 1.7976931348623157e308, math.inf)


def real(draws):
    anything = struct.unpack("d", draws.randbytes(8))[0]
    plain = round(draws.uniform(0, 1000), draws.randint(0, 4))
    size = draws.choice([draws.choice(_EDGES), draws.choice(_EDGES), anything, plain, plain, plain])
    return math.nan if draws.random() < 0.05 else draws.choice((1, 1, -1)) * size


def whole(draws):
    edge = draws.choice((0, 2, 2**53, 2**54, 2**1024 - 2**970, 10**400)) + draws.randint(-2, 2)
    return draws.choice((1, 1, -1)) * draws.choice([edge, draws.getrandbits(draws.randint(1, 70))])


def number(draws):
    return draws.choice((real, real, whole))(draws)


def small(draws):
    return draws.randint(-2, 14)


def amount(draws):
    if draws.random() < 0.12:
        return Decimal(draws.choice(("NaN", "sNaN", "Infinity", "-Infinity", "0", "0.00")))
    digits = draws.choice((1, 2, 4, 6, 14, 27, 28, 29, 32))
    units = draws.choice((draws.randrange(10**digits), draws.randrange(10**digits) * 10 + 5, 10**digits - 1))
    return Decimal(f"{draws.choice('++-')}{units}E{draws.choice((0, -1, -2, -3, -3, -9, 2))}")


def operand(draws):
    return draws.choice((amount, amount, amount, small))(draws)


def year(draws):
    return draws.choice((0, 1, 4, 100, 400, 1900, 2000, 2024, 9999, 10_000, 2**31, draws.randint(1, 9999)))


def day_of_month(draws):
    return draws.choice((0, 1, 15, 28, 29, 30, 31, 32))


def day(draws):
    start = date(min(max(year(draws), 1), 9999), draws.choice((1, 1, 3, draws.randint(1, 12))), 1).toordinal()
    return date.fromordinal(min(max(start + draws.choice((-1, 0, draws.randint(0, 400))), 1), 3_652_059))


def span(draws):
    days = draws.choice((0, 0, 1, -1, 366, draws.randint(-(10**6), 10**6), 999_999_999, -999_999_999))
    return timedelta(days, 0, draws.choice((0, 0, 1, draws.randrange(86_400 * 10**6))))


def moment(draws):
    return datetime.combine(day(draws), datetime.min.time()) + span(draws) % timedelta(1)


def timely(draws):
    return draws.choice((day, day, span, span, span, moment, moment, small))(draws)


def factor(draws):
    return draws.choice((span, span, small))(draws)


def shown(value):
    """The exponent of a Decimal, and the sign of its zero, are not modelled."""
    if isinstance(value, Decimal):
        return Decimal, value.as_integer_ratio() if value.is_finite() else str(value).replace("-N", "N")
    return list(map(shown, value)) if isinstance(value, tuple | list) else (type(value), repr(value))


def on(*draws):
    def register(*functions):
        CALLS.update(dict.fromkeys(functions, draws))
        return functions[0]

    return register


on(number, number)(
    operator.add, operator.sub, operator.mul, operator.truediv, operator.floordiv, operator.mod
)
on(number, number)(operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
on(number, number)(min, max, divmod, math.copysign, math.fmod, math.isclose)
on(number)(float, int, bool, abs, round, operator.neg, operator.pos, math.floor, math.ceil, math.trunc)
on(number)(math.isnan, math.isinf, math.isfinite, math.sqrt, math.fabs)


@on(real)
def float_digits(x):
    return round(x, 0), round(x, 2), round(x, 7), x.is_integer()


@on(real, real, real)
def float_tolerances(x, y, z):
    return math.isclose(x, x + y, rel_tol=z), math.isclose(x, y, abs_tol=z)


@on(real, real, real)
def float_sums(x, y, z):
    return sum([x, y, z]), sum([each * each for each in (x, y)], z)


@on(number, number, number)
def float_orders(x, y, z):
    return sorted([x, y, z]), (x, y) < (y, z)


@on(number, number, number)
def float_items(x, y, z):
    return x in (y, z), [x, y] == [x, z], max([x, y, z]), min(x, y, z, key=abs)


def _as_function(name):
    """A function of its own for each operator, so that it can be drawn for in more than one way."""
    function = partial(getattr(operator, name))
    function.__name__ = name
    return function


_COMPARISONS = "eq", "ne", "lt", "le", "gt", "ge"
for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", *_COMPARISONS):
    for _prefix, _draws in (
        ("decimal", (amount, operand)),
        ("int_decimal", (small, amount)),
    ):
        on(*_draws)(_as_function(_name)).__name__ = f"{_prefix}_{_name}"


for _name in ("add", "sub", *_COMPARISONS):
    on(timely, timely)(_as_function(_name)).__name__ = f"time_{_name}"
for _name in ("mul", "truediv", "floordiv", "mod"):
    on(factor, factor)(_as_function(_name)).__name__ = f"time_{_name}"


@on(amount)
def decimal_tests(x):
    return x.is_finite(), x.is_nan(), x.is_snan(), x.is_infinite(), x.is_zero(), bool(x)


@on(amount)
def decimal_signs(x):
    return abs(x), -x, +x, x < 0.1, x == 0.5


@on(amount)
def decimal_integers(x):
    return int(x), round(x), math.floor(x), math.ceil(x), math.trunc(x)


@on(amount)
def decimal_places(x):
    return round(x, 1), round(x, -1), x.quantize(1), x.quantize(Decimal("0.01")), x.quantize(Decimal("1E+2"))


_MODES = tuple(getattr(decimal, each) for each in dir(decimal) if "ROUND_" in each and "05" not in each)


@on(amount)
def decimal_modes(x):
    return [x.quantize(Decimal("0.01"), rounding=each) for each in _MODES]


@on(small, small)
def decimal_shares(x, y):
    return [(Decimal(x) / 8 / y).quantize(Decimal("0.01"), each) for each in _MODES]


@on(small, amount, small)
def decimal_percentages(x, y, z):
    return y / z * 100, (1000 * (Decimal(x) / z)).quantize(Decimal("0.1"))


@on(amount, amount, amount)
def decimal_chains(x, y, z):
    return x / y * z - x, sum([x, y, z]), max(x, y), x in (y, z)


@on(year, small, day_of_month)
def time_made(y, m, d):
    return date(y, m, d), datetime(y, m, d, d - 8, m), date(y, m, d).toordinal()


@on(day)
def time_fields(d):
    return d.year, d.month, d.day, d.weekday(), d.isoweekday(), date.fromordinal(d.toordinal()), bool(d)


@on(moment, small)
def time_of_day(t, n):
    return t.hour, t.minute, t.second, t.microsecond, t.date(), t.weekday(), t.replace(hour=n, day=n)


@on(day, year, small)
def time_replaced(d, y, m):
    return d.replace(year=y), d.replace(month=m)


@on(day, small)
def time_steps(d, n):
    return [(each.year, each.month, each.day) for each in (d + timedelta(n % 29), d - timedelta(n % 29))]


@on(span)
def time_spans(t):
    return t.days, t.seconds, t.microseconds, t.total_seconds(), abs(t), bool(t), +t, -t


@on(small, whole, small)
def time_units(a, b, c):
    return timedelta(weeks=a, hours=c, minutes=a, milliseconds=c), timedelta(a, c, b)


@on(year, small)
def time_calendar(y, m):
    return calendar.isleap(y), calendar.monthrange(y, m)


@on(day, day, day)
def time_orders(a, b, c):
    return max(a, b), sorted([a, b, c]), a in {b, c}, (a - b).days, a if a < c else b + timedelta(0)
