"""Integers and Booleans. One that is not concrete is a bare `Term`, and `Number` is its form."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, ClassVar

from ruleproof import logic
from ruleproof.declarations.types.model import Bool, Integer, Type
from ruleproof.logic import Domain, Term, integer
from ruleproof.logic.arithmetic import signed_width
from ruleproof.symbolic.datamodel.cases import as_table
from ruleproof.symbolic.datamodel.concretize import run_concretely
from ruleproof.symbolic.datamodel.indexes import require_modest
from ruleproof.symbolic.datamodel.kind import Kind, Operator
from ruleproof.symbolic.datamodel.shapes import Allocator, Scalar, Shape
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import pick
from ruleproof.symbolic.state.values import ZERO, Refusal, Value, class_of, lowered, term_of

_WIDEST_SHIFT = 512
HIGHEST_POWER = 64
_SYMBOLS: dict[type, str] = {ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"}


@dataclass(eq=False)
class Number(Kind):
    value: Term | int
    families: ClassVar[Mapping[type, str]] = {int: "number", bool: "number"}
    is_scalar = is_mergeable = merges_constants = True

    @property
    def cls(self) -> type:  # type: ignore[override]
        return class_of(self.value)

    @property
    def term(self) -> Term:
        return term_of(self.value)

    @classmethod
    def represents(cls, python_class: type) -> bool:
        return issubclass(python_class, int)

    @classmethod
    def lift(cls, value: Term | int) -> Number:
        return Number(value)

    def lowered(self) -> Value:
        return self.value

    @classmethod
    def shape(cls, allocator: Allocator, described: Type, name: str) -> Shape | None:
        if isinstance(described, Bool):
            term = allocator.variable(name, Domain(0, 1), is_bool=True)
            return Scalar(lowered(term), term, Domain(0, 1), term_of)
        if isinstance(described, Integer):
            term = allocator.number(name, described.domain)
            return Scalar(lowered(term), term, described.domain, lambda each: logic.as_int(term_of(each)))
        return None

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Number | None]) -> Value:
        return lowered(pick(selector, [None if each is None else each.term for each in forms]))

    @staticmethod
    def binary(ev: Evaluator, operator: Operator, a: Kind, b: Kind) -> Value:
        if not (isinstance(a, Number) and isinstance(b, Number)) or operator is ast.Div:
            return None
        is_on_flags = operator in _SYMBOLS and (isinstance(a.value, Enum) or isinstance(b.value, Enum))
        return None if is_on_flags else arithmetic(ev, operator, a.term, b.term)

    def unary(self, ev: Evaluator, operator: type[ast.unaryop]) -> Value:
        if not isinstance(self.value, Term):
            return None
        number = logic.scale(1 if operator is ast.UAdd else -1, self.value)
        return lowered(logic.add(number, integer(-1)) if operator is ast.Invert else number)

    def absolute(self, ev: Evaluator) -> Value:
        return lowered(logic.absolute(logic.as_int(self.term)))

    def to_integer(self, ev: Evaluator, rounding: str) -> Value:
        return lowered(logic.as_int(self.term))


def arithmetic(ev: Evaluator, operator: Operator, a: Term, b: Term) -> Value:
    """Any operator but `/`, which gives a float."""
    if operator in _SYMBOLS and a.is_bool and b.is_bool:
        either_way = logic.negate(logic.iff(a, b))
        return lowered({"&": logic.both(a, b), "|": logic.either(a, b), "^": either_way}[_SYMBOLS[operator]])
    a, b = logic.as_int(a), logic.as_int(b)
    if operator is ast.Add or operator is ast.Sub:
        return lowered(logic.add(a, b) if operator is ast.Add else logic.subtract(a, b))
    if operator is ast.Mult:
        return lowered(logic.multiply(a, b))
    if operator is ast.FloorDiv or operator is ast.Mod:
        ev.flow.fail_if(logic.equal(b, ZERO), ZeroDivisionError)
        return lowered(logic.floor_divide(a, b) if operator is ast.FloorDiv else logic.modulo(a, b))
    if operator is ast.LShift or operator is ast.RShift:
        factor = _power_of_two(ev, b)
        return lowered(logic.multiply(a, factor) if operator is ast.LShift else logic.floor_divide(a, factor))
    if operator is ast.Pow:
        return _power(ev, a, b)
    if operator in _SYMBOLS:
        return lowered(_bitwise(_SYMBOLS[operator], a, b))
    ev.flow.fail(TypeError)


def _power_of_two(ev: Evaluator, count: Term) -> Term:
    ev.flow.fail_if(logic.less(count, ZERO), ValueError)
    if count.is_constant:
        require_modest(ev, count.data)
        return integer(1 << count.data)
    widest = max(0, min(ev.flow.path.facts.domain(count).high, _WIDEST_SHIFT))
    ev.flow.refuse_if(
        logic.less(integer(widest), count), f"a shift by more than {_WIDEST_SHIFT} bits; bound the count"
    )
    return logic.select(count, [integer(1 << bits) for bits in range(widest + 1)])


def _power(ev: Evaluator, base: Term, exponent: Term) -> Value:
    def raised(times: Any) -> Value:
        require_modest(ev, times)
        if times < 0 or base.is_constant:
            return run_concretely(ev, pow, [lowered(base), times])
        if times > HIGHEST_POWER:
            raise Refusal(f"a power above {HIGHEST_POWER} is not modelled")
        result = integer(1)
        for bit in f"{times:b}":
            result = logic.multiply(result, result)
            result = logic.multiply(result, base) if bit == "1" else result
        return lowered(result)

    table = exponent.data if exponent.is_constant else as_table(exponent)
    if table is None and ev.assumptions.is_inductive:
        return _by_its_laws(ev, base, exponent)
    if table is None:
        raise Refusal("an exponent needs a small range; bound it with a type or a precondition")
    return ev.flow.each(table, raised)


def _by_its_laws(ev: Evaluator, base: Term, exponent: Term) -> Term:
    """A power as an uninterpreted function, known only by how it relates to the proof's other powers."""
    result = ev.choices.unknown("power", Domain())
    ev.flow.refuse_if(logic.less(exponent, ZERO), "a negative exponent gives a float")
    laws = [(logic.equal(exponent, ZERO), logic.equal(result, integer(1)))]
    laws.append((logic.equal(exponent, integer(1)), logic.equal(result, base)))
    laws.append((logic.less(ZERO, base), logic.less(ZERO, result)))
    for arguments, (known,) in ev.assumptions.apply(pow, [base, exponent], [result]):
        laws += [
            *_steps(base, exponent, result, *arguments, known),
            *_steps(*arguments, known, base, exponent, result),
        ]
    ev.flow.assume(logic.all_of(logic.either(logic.negate(given), follows) for given, follows in laws))
    return result


def _steps(*parts: Term) -> Iterator[tuple[Term, Term]]:
    """The laws that give the first power from the second, whose base may be the square of the first's."""
    base, exponent, result, other_base, other_exponent, other = parts
    for times, wanted in ((1, base), (2, logic.multiply(base, base))):
        for rest, value in enumerate((other, logic.multiply(base, other))):
            is_next = logic.equal(exponent, logic.add(logic.scale(times, other_exponent), integer(rest)))
            is_natural = logic.at_most(ZERO, other_exponent)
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
    common = logic.add(common, logic.ite(logic.less(b, ZERO), logic.subtract(a, low), ZERO))
    return common if symbol == "&" else logic.add(a, b, logic.scale(-1 if symbol == "|" else -2, common))
