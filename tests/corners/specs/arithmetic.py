"""Integers and truth values: bits of negatives, powers, chains, and what `and` and `or` return."""

from typing import Annotated

from annotated_types import Interval
from icontract import ensure, require

Small = Annotated[int, Interval(ge=-8, le=8)]
Tiny = Annotated[int, Interval(ge=-3, le=3)]
Byte = Annotated[int, Interval(ge=-128, le=127)]
Shift = Annotated[int, Interval(ge=0, le=70)]


@ensure(lambda a, b, result: result == (a + b, a - b, a // 4, a % 8))
def holds_bits_of_negatives(a: Small, b: Small) -> tuple[int, int, int, int]:
    return (a ^ b) + ((a & b) << 1), (a | ~b) + (a & ~b) + 1, a >> 2, a & 7


@ensure(lambda a, n, result: result == (a, -(a < 0), abs(a).bit_length() + n if a else 0))
def holds_shifts_lose_no_bits(a: Tiny, n: Shift) -> tuple[int, int, int]:
    return a << n >> n, a >> (n + 2), (a << n).bit_length()


@require(lambda modulus: modulus != 0)
@ensure(lambda base, exponent, modulus, result: result == divmod(base**exponent, modulus)[1])
def holds_modular_power(base: Tiny, exponent: Annotated[int, Interval(ge=0, le=4)], modulus: Tiny) -> int:
    return pow(base, exponent, modulus)


@ensure(lambda a, b, c, result: result == (a < b and b < c, 2 if a < b else 1))
def holds_chain_evaluates_each_operand_at_most_once(a: Tiny, b: Tiny, c: Tiny) -> tuple[bool, int]:
    seen = []

    def noted(value):
        seen.append(value)
        return value

    return a < noted(b) < noted(c), len(seen)


@ensure(lambda a, b, c, result: result[0] == (b if a != 0 and b != 0 else c))
@ensure(lambda a, b, result: result[1] == (0 if a == b else 1 if a > b else -1))
@ensure(lambda a, result: result[2] == (-2 if a else -1))
def holds_truth_values_are_numbers(a: Tiny, b: Tiny, c: Tiny) -> tuple[int, int, int]:
    return (a and b) or c, (a > b) - (a < b), -1 - bool(a)


@require(lambda x: x < 0)
@ensure(lambda x, result: x % result == 0 and x // result % 2 == 1)
def fails_lowest_bit_leaves_the_byte(x: Byte) -> Byte:
    return x & -x


@require(lambda a, b: a >= b - 1)
@ensure(lambda result: result >= 1)
def fails_negative_shift_count(a: Tiny, b: Tiny) -> int:
    return 1 << a - b


@require(lambda a, b, c: a != b != c)
@ensure(lambda result: result == 3)
def fails_chained_inequality_is_not_distinctness(a: Tiny, b: Tiny, c: Tiny) -> int:
    return len({a, b, c})


@ensure(lambda given, default, result: result == (default if given is None else given))
def fails_or_takes_zero_for_missing(given: Small | None, default: Tiny) -> int:
    return given or default
