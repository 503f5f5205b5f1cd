"""The calls that `agreement.py` compares with CPython, each with the ways to draw its arguments."""

import math
import operator
import struct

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


def shown(value):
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
    return sum([x, y, z]), sum((each * each for each in (x, y)), z)


@on(number, number, number)
def float_orders(x, y, z):
    return sorted([x, y, z]), (x, y) < (y, z)


@on(number, number, number)
def float_items(x, y, z):
    return x in (y, z), [x, y] == [x, z], max([x, y, z]), min(x, y, z, key=abs)
