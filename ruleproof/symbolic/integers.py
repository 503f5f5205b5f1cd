"""Python's operators on integers and Booleans."""

from __future__ import annotations

import ast
import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ruleproof import terms
from ruleproof.symbolic.cases import as_table
from ruleproof.symbolic.natively import natively
from ruleproof.symbolic.values import Refusal, Value, lowered
from ruleproof.terms import Domain, Term, integer
from ruleproof.terms.arithmetic import signed_width

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

_ZERO = integer(0)
_WIDEST_SHIFT = 512
HIGHEST_POWER = 64
_SYMBOLS: dict[type, str] = {ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"}


def arithmetic(ev: Evaluator, kind: type[ast.operator], a: Term, b: Term) -> Value:
    if kind in _SYMBOLS and a.is_bool and b.is_bool:
        either_way = terms.negate(terms.iff(a, b))
        return lowered({"&": terms.both(a, b), "|": terms.either(a, b), "^": either_way}[_SYMBOLS[kind]])
    a, b = terms.as_int(a), terms.as_int(b)
    if kind is ast.Add or kind is ast.Sub:
        return lowered(terms.add(a, b) if kind is ast.Add else terms.subtract(a, b))
    if kind is ast.Mult:
        return lowered(terms.multiply(a, b))
    if kind is ast.FloorDiv or kind is ast.Mod:
        ev.fail_if(terms.equal(b, _ZERO), ZeroDivisionError)
        return lowered(terms.floor_divide(a, b) if kind is ast.FloorDiv else terms.modulo(a, b))
    if kind is ast.LShift or kind is ast.RShift:
        factor = _power_of_two(ev, b)
        return lowered(terms.multiply(a, factor) if kind is ast.LShift else terms.floor_divide(a, factor))
    if kind is ast.Pow:
        return power(ev, a, b)
    if kind in _SYMBOLS:
        return lowered(_bitwise(_SYMBOLS[kind], a, b))
    if kind is ast.Div:
        return natively(ev, operator.truediv, [lowered(a), lowered(b)])
    ev.fail(TypeError)


def _power_of_two(ev: Evaluator, count: Term) -> Term:
    ev.fail_if(terms.less(count, _ZERO), ValueError)
    if count.is_constant:
        return integer(1 << count.data)
    widest = max(0, min(ev.path.facts.domain(count).high, _WIDEST_SHIFT))
    ev.refuse_if(
        terms.less(integer(widest), count), f"a shift by more than {_WIDEST_SHIFT} bits; bound the count"
    )
    return terms.select(count, [integer(1 << bits) for bits in range(widest + 1)])


def power(ev: Evaluator, base: Term, exponent: Term) -> Value:
    def raised(times: int) -> Value:
        if times < 0 or base.is_constant:
            return natively(ev, pow, [lowered(base), times])
        if times > HIGHEST_POWER:
            raise Refusal(f"a power above {HIGHEST_POWER} is not modelled")
        result = integer(1)
        for bit in f"{times:b}":
            result = terms.multiply(result, result)
            result = terms.multiply(result, base) if bit == "1" else result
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
    ev.refuse_if(terms.less(exponent, _ZERO), "a negative exponent gives a float")
    laws = [(terms.equal(exponent, _ZERO), terms.equal(result, integer(1)))]
    laws.append((terms.equal(exponent, integer(1)), terms.equal(result, base)))
    laws.append((terms.less(_ZERO, base), terms.less(_ZERO, result)))
    earlier = ev.applications.setdefault(pow, [])
    for arguments, (known,) in earlier:
        laws += [
            *_steps(base, exponent, result, *arguments, known),
            *_steps(*arguments, known, base, exponent, result),
        ]
    earlier.append(([base, exponent], [result]))
    ev.assume(terms.all_of(terms.either(terms.negate(given), follows) for given, follows in laws))
    return result


def _steps(*parts: Term) -> Iterator[tuple[Term, Term]]:
    """When the first power is the second, or its base times that. The second may have the base's square."""
    base, exponent, result, other_base, other_exponent, other = parts
    for times, wanted in ((1, base), (2, terms.multiply(base, base))):
        for rest, value in enumerate((other, terms.multiply(base, other))):
            is_next = terms.equal(exponent, terms.add(terms.scale(times, other_exponent), integer(rest)))
            is_natural = terms.at_most(_ZERO, other_exponent)
            yield (
                terms.all_of([terms.equal(other_base, wanted), is_next, is_natural]),
                terms.equal(result, value),
            )


def _bitwise(symbol: str, a: Term, b: Term) -> Term:
    if a.domain.is_finite and b.domain.is_finite:
        return terms.bitwise(symbol, a, b)
    if a.domain.is_finite:
        a, b = b, a
    if not b.domain.is_finite:
        raise Refusal(f"{symbol} needs one side to be bounded; give it a type with bounds")
    # Above its width `b` is all zeros or all ones, so only the low bits of `a` need to be looked at.
    modulus = integer(1 << (signed_width(b.domain) - 1))
    low = terms.modulo(a, modulus)
    is_mask = b.is_constant and b.data == modulus.data - 1
    common = low if is_mask else terms.bitwise("&", low, terms.modulo(b, modulus))
    common = terms.add(common, terms.ite(terms.less(b, _ZERO), terms.subtract(a, low), _ZERO))
    return common if symbol == "&" else terms.add(a, b, terms.scale(-1 if symbol == "|" else -2, common))
