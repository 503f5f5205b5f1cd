"""`float`, as IEEE 754 has it, with NaN, the infinities and two zeros. `logic.floats` has the terms.

Floats with few values stay a table and are computed in CPython, which native code can also run.
"""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import truediv
from typing import Any, ClassVar

from ruleproof import logic
from ruleproof.declarations.types.model import Opaque, Type
from ruleproof.logic import FALSE, Term, floats, integer, negate
from ruleproof.logic.floats import float_at, is_nan, is_zero, rank_of
from ruleproof.symbolic.datamodel.concretize import run_concretely, tables_of
from ruleproof.symbolic.datamodel.kind import Kind, Operator, Ordering, Relation, related
from ruleproof.symbolic.datamodel.shapes import Allocator, InputOnly, Shape
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE
from ruleproof.symbolic.state.unions import Union, choose, pick
from ruleproof.symbolic.state.values import ONE, ZERO, Cases, Refusal, TermChange, Value, lowered
from ruleproof.symbolic.values.integers import Number

_NAMES: dict[Operator, str] = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"}
_EXCLUDE_NAN = "exclude NaN with math.isnan or math.isfinite"


@dataclass(eq=False)
class Real(Kind):
    rank: Term
    cls = float
    families: ClassVar[Mapping[type, str]] = {float: "number"}
    is_scalar = is_mergeable = True
    merges_constants = False

    def __post_init__(self) -> None:
        # A collection tells two NaNs apart by their identity, which no term records.
        if self.rank.domain.high > floats.INFINITY:
            self.fingerprint = CHANGEABLE

    @classmethod
    def lift(cls, value: float) -> Real:
        return Real(floats.constant(value))

    def lowered(self) -> Value:
        """A NaN that is computed has a sign that is not known, so it is no constant."""
        is_known = self.rank.is_constant and self.rank.data != floats.NAN
        return float_at(self.rank.data) if is_known else self

    @classmethod
    def shape(cls, allocator: Allocator, described: Type, name: str) -> Shape | None:
        if not (isinstance(described, Opaque) and described.annotation is float and allocator.is_input):
            return None
        rank = allocator.variable(floats.Name(name), floats.RANKS)
        return InputOnly(Real(rank).lowered(), rank, premise="each input of the type float is no int")

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Real | None]) -> Value:
        return Real(pick(selector, [None if each is None else each.rank for each in forms])).lowered()

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        return Real(term(self.rank, floats.RANKS))

    def read_back(self, read: Callable[[Value], Any]) -> object:
        return float_at(read(self.rank))

    def cases(self, of_part: Callable[[Value], Cases | None], most: int) -> Cases | None:
        found = None if self.fingerprint == CHANGEABLE else of_part(self.rank)
        return found and [(guard, float_at(rank)) for guard, rank in found if isinstance(rank, int)]

    @staticmethod
    def compare(ev: Evaluator, relation: Relation, a: Kind, b: Kind) -> Term | None:
        if not (isinstance(a, Real | Number) and isinstance(b, Real | Number)):
            return None
        unordered, holds = (
            logic.either(_is_nan(a), _is_nan(b)),
            related(relation, _at_most(a, b), _at_most(b, a)),
        )
        return logic.ite(unordered, logic.boolean(relation is ast.NotEq), holds)

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        reason = f"inside a collection or a record, a NaN is equal only to the same object; {_EXCLUDE_NAN}"
        ev.flow.refuse_if(logic.both(_is_nan(a), _is_nan(b)), reason)
        return Real.compare(ev, ast.Eq, a, b)

    @staticmethod
    def less(ev: Evaluator, a: Kind, b: Kind, or_equal: bool) -> Ordering | None:
        ev.flow.refuse_if(logic.either(_is_nan(a), _is_nan(b)), f"NaN has no order; {_EXCLUDE_NAN}")
        holds = Real.compare(ev, ast.LtE if or_equal else ast.Lt, a, b)
        return None if holds is None else (holds, FALSE)

    @staticmethod
    def binary(ev: Evaluator, operator: Operator, a: Kind, b: Kind) -> Value:
        if not (isinstance(a, Real | Number) and isinstance(b, Real | Number)):
            return None
        if tables_of(ev, [a.lowered(), b.lowered()]) is not None:
            return None
        if operator is ast.Pow:
            raise Refusal("the rounding of `**` on floats depends on the C library; multiply instead")
        if operator not in (*_NAMES, ast.FloorDiv, ast.Mod):
            ev.flow.fail(TypeError)
        require_solver(ev)
        x, y = as_rank(ev, a), as_rank(ev, b)
        if operator in (ast.Div, ast.FloorDiv, ast.Mod):
            ev.flow.fail_if(is_zero(y), ZeroDivisionError)
        if operator in _NAMES:
            return Real(floats.apply(_NAMES[operator], x, y)).lowered()
        return Real(_quotient_and_remainder(x, y)[operator is ast.Mod]).lowered()

    def unary(self, ev: Evaluator, operator: type[ast.unaryop]) -> Value:
        return Real(self.rank if operator is ast.UAdd else floats.opposite(self.rank)).lowered()

    def absolute(self, ev: Evaluator) -> Value:
        return Real(floats.magnitude(self.rank)).lowered()

    def to_integer(self, ev: Evaluator, rounding: str) -> Value:
        ev.flow.fail_if(is_nan(self.rank), ValueError)
        ev.flow.fail_if(floats.is_infinite(self.rank), OverflowError)
        return lowered(floats.apply(rounding, self.rank))

    def truth(self, ev: Evaluator) -> Term:
        return negate(is_zero(self.rank))

    def is_unhashable(self) -> Term:
        if self.fingerprint == CHANGEABLE:
            raise Refusal("a float that may be NaN is not modelled as a key or set element; give it bounds")
        return FALSE


def require_solver(ev: Evaluator) -> None:
    if ev.outliner is not None:
        raise Refusal("native code computes with floats only where they take few values")


def quotient_rank(ev: Evaluator, top: Term, bottom: Term) -> Term:
    """The float that is nearest to an integer over a positive one.

    Past the largest float Python raises OverflowError. That would refute every average of integers, and hide
    its real faults, so it is a limit instead.
    """
    rank = floats.apply("ratio", top, bottom)
    reason = "integers of 308 digits, past which a float overflows"
    ev.flow.refuse_if(logic.negate(floats.is_finite(rank)), reason, is_limit=True)
    return rank


def true_quotient(ev: Evaluator, a: Term, b: Term) -> Value:
    if tables_of(ev, [lowered(a), lowered(b)]) is not None:
        return run_concretely(ev, truediv, [lowered(a), lowered(b)])
    require_solver(ev)
    ev.flow.fail_if(logic.equal(b, ZERO), ZeroDivisionError)
    rank = quotient_rank(ev, a, logic.absolute(b))
    return Real(logic.ite(logic.less(b, ZERO), floats.opposite(rank), rank)).lowered()


def as_rank(ev: Evaluator, form: Real | Number) -> Term:
    """The float that an operator converts its operand to."""
    return form.rank if isinstance(form, Real) else quotient_rank(ev, form.term, ONE)


def with_sign(rank: Term, is_negative: Term) -> Term:
    size = floats.magnitude(rank)
    return logic.ite(is_negative, floats.opposite(size), size)


def as_one_term(ev: Evaluator, a: Value, b: Value) -> tuple[Value, Value]:
    """Two operands, with each table of floats as one term, if there are too many pairs to go through."""

    def gathered(value: Value) -> Value:
        if not isinstance(value, Union) or sum(type(each) is float for each in value.options) < 2:
            return value
        return choose(value.tag, [Real.lift(each) if type(each) is float else each for each in value.options])

    x, y = gathered(a), gathered(b)
    return (a, b) if (x is a and y is b) or ev.outliner is not None or tables_of(ev, [a, b]) else (x, y)


def _is_nan(form: Kind) -> Term:
    return is_nan(form.rank) if isinstance(form, Real) else FALSE


def _at_most(a: Real | Number, b: Real | Number) -> Term:
    """`a <= b`, where neither is NaN. Python compares an integer with a float exactly."""
    if isinstance(a, Real) and isinstance(b, Real):
        return floats.at_most(a.rank, b.rank)
    if isinstance(a, Number) and isinstance(b, Number):
        return logic.at_most(a.term, b.term)
    if isinstance(a, Number):
        assert isinstance(b, Real)
        return _integer_and_float(logic.as_int(a.term), b.rank, 1)
    assert isinstance(b, Number)
    return _integer_and_float(logic.as_int(b.term), a.rank, -1)


def _integer_and_float(number: Term, rank: Term, step: int) -> Term:
    """With a step of 1, whether the integer is at most the float; with -1, whether it is at least that."""
    if number.is_constant:  # Take the nearest float on that side of the integer.
        near = floats.nearest(number.data)
        is_beyond = near < number.data if step > 0 else near > number.data
        return floats.at_most(*(integer(rank_of(near) + step * is_beyond), rank)[::step])
    if not rank.is_constant and floats.EXACT.join(number.domain) == floats.EXACT:
        return floats.at_most(*(floats.apply("ratio", number, ONE), rank)[::step])
    whole = floats.apply("floor" if step > 0 else "ceil", rank)
    is_endless = logic.equal(rank, floats.constant(step * math.inf))
    return logic.ite(floats.is_finite(rank), logic.at_most(*(number, whole)[::step]), is_endless)


def _quotient_and_remainder(x: Term, y: Term) -> tuple[Term, Term]:
    """`divmod`, with the steps by which CPython rounds it."""
    one, is_negative = floats.constant(1), floats.has_minus_sign
    rest = floats.apply("fmod", x, y)
    times = floats.apply("divide", floats.apply("subtract", x, rest), y)
    is_over = logic.both(negate(is_zero(rest)), negate(logic.iff(is_negative(y), is_negative(rest))))
    remainder = logic.ite(is_over, floats.apply("add", rest, y), rest)
    remainder = logic.ite(is_zero(rest), with_sign(ZERO, is_negative(y)), remainder)
    times = logic.ite(is_over, floats.apply("subtract", times, one), times)
    whole = floats.apply("ratio", floats.apply("floor", times), ONE)
    is_near = floats.at_most(floats.apply("subtract", times, whole), floats.constant(0.5))
    quotient = logic.ite(
        floats.is_finite(times), logic.ite(is_near, whole, floats.apply("add", whole, one)), times
    )
    zero = with_sign(ZERO, negate(logic.iff(is_negative(x), is_negative(y))))
    return logic.ite(is_zero(times), zero, quotient), remainder
