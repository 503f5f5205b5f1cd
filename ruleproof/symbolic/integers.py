"""Python's operators on integers and Booleans."""

from __future__ import annotations

import ast
import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ruleproof import logic
from ruleproof.logic import Domain, Term, integer
from ruleproof.logic.arithmetic import signed_width
from ruleproof.symbolic.cases import as_table
from ruleproof.symbolic.natively import natively
from ruleproof.symbolic.values import Refusal, Value, lowered

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

_ZERO = integer(0)
_WIDEST_SHIFT = 512
HIGHEST_POWER = 64
_SYMBOLS: dict[type, str] = {ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"}


def arithmetic(ev: Evaluator, kind: type[ast.operator], a: Term, b: Term) -> Value:
    if kind in _SYMBOLS and a.is_bool and b.is_bool:
        either_way = logic.negate(logic.iff(a, b))
        return lowered({"&": logic.both(a, b), "|": logic.either(a, b), "^": either_way}[_SYMBOLS[kind]])
    a, b = logic.as_int(a), logic.as_int(b)
    if kind is ast.Add or kind is ast.Sub:
        return lowered(logic.add(a, b) if kind is ast.Add else logic.subtract(a, b))
    if kind is ast.Mult:
        return lowered(logic.multiply(a, b))
    if kind is ast.FloorDiv or kind is ast.Mod:
        ev.fail_if(logic.equal(b, _ZERO), ZeroDivisionError)
        return lowered(logic.floor_divide(a, b) if kind is ast.FloorDiv else logic.modulo(a, b))
    if kind is ast.LShift or kind is ast.RShift:
        factor = _power_of_two(ev, b)
        return lowered(logic.multiply(a, factor) if kind is ast.LShift else logic.floor_divide(a, factor))
    if kind is ast.Pow:
        return power(ev, a, b)
    if kind in _SYMBOLS:
        return lowered(_bitwise(_SYMBOLS[kind], a, b))
    if kind is ast.Div:
        return natively(ev, operator.truediv, [lowered(a), lowered(b)])
    ev.fail(TypeError)


def _power_of_two(ev: Evaluator, count: Term) -> Term:
    ev.fail_if(logic.less(count, _ZERO), ValueError)
    if count.is_constant:
        return integer(1 << count.data)
    widest = max(0, min(ev.path.facts.domain(count).high, _WIDEST_SHIFT))
    ev.refuse_if(
        logic.less(integer(widest), count), f"a shift by more than {_WIDEST_SHIFT} bits; bound the count"
    )
    return logic.select(count, [integer(1 << bits) for bits in range(widest + 1)])


def power(ev: Evaluator, base: Term, exponent: Term) -> Value:
    def raised(times: int) -> Value:
        if times < 0 or base.is_constant:
            return natively(ev, pow, [lowered(base), times])
        if times > HIGHEST_POWER:
            raise Refusal(f"a power above {HIGHEST_POWER} is not modelled")
        result = integer(1)
        for bit in f"{times:b}":
            result = logic.multiply(result, result)
            result = logic.multiply(result, base) if bit == "1" else result
        return lowered(result)

    table = exponent.data if exponent.is_constant else as_table(exponent)
    if table is None and ev.is_inductive:
        return _by_its_laws(ev, base, exponent)
    if table is None:
        raise Refusal("an exponent needs a small range; bound it with a type or a precondition")
    return ev.each(table, raised)


def _by_its_laws(ev: Evaluator, base: Term, exponent: Term) -> Term:
    """A power that is known only by how it relates to the other powers of the proof."""
    ev.is_abstract, result = True, ev.unknown("power", Domain())
    ev.refuse_if(logic.less(exponent, _ZERO), "a negative exponent gives a float")
    laws = [(logic.equal(exponent, _ZERO), logic.equal(result, integer(1)))]
    laws.append((logic.equal(exponent, integer(1)), logic.equal(result, base)))
    laws.append((logic.less(_ZERO, base), logic.less(_ZERO, result)))
    earlier = ev.applications.setdefault(pow, [])
    for arguments, (known,) in earlier:
        laws += [
            *_steps(base, exponent, result, *arguments, known),
            *_steps(*arguments, known, base, exponent, result),
        ]
    earlier.append(([base, exponent], [result]))
    ev.assume(logic.all_of(logic.either(logic.negate(given), follows) for given, follows in laws))
    return result


def _steps(*parts: Term) -> Iterator[tuple[Term, Term]]:
    """When the first power is the second, or its base times that. The second may have the base's square."""
    base, exponent, result, other_base, other_exponent, other = parts
    for times, wanted in ((1, base), (2, logic.multiply(base, base))):
        for rest, value in enumerate((other, logic.multiply(base, other))):
            is_next = logic.equal(exponent, logic.add(logic.scale(times, other_exponent), integer(rest)))
            is_natural = logic.at_most(_ZERO, other_exponent)
            yield (
                logic.all_of([logic.equal(other_base, wanted), is_next, is_natural]),
                logic.equal(result, value),
            )


def _bitwise(symbol: str, a: Term, b: Term) -> Term:
    if a.domain.is_finite and b.domain.is_finite:
        return logic.bitwise(symbol, a, b)
    if a.domain.is_finite:
        a, b = b, a
    if not b.domain.is_finite:
        raise Refusal(f"{symbol} needs one side to be bounded; give it a type with bounds")
    # Above its width `b` is all zeros or all ones, so only the low bits of `a` need to be looked at.
    modulus = integer(1 << (signed_width(b.domain) - 1))
    low = logic.modulo(a, modulus)
    is_mask = b.is_constant and b.data == modulus.data - 1
    common = low if is_mask else logic.bitwise("&", low, logic.modulo(b, modulus))
    common = logic.add(common, logic.ite(logic.less(b, _ZERO), logic.subtract(a, low), _ZERO))
    return common if symbol == "&" else logic.add(a, b, logic.scale(-1 if symbol == "|" else -2, common))
