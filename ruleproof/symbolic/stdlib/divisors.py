"""`math.gcd` and `math.isqrt` on integers of any size."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ruleproof import logic
from ruleproof.logic import TRUE, Domain, Term, integer, negate
from ruleproof.symbolic.datamodel.concretize import run_concretely, tables_of
from ruleproof.symbolic.datamodel.indexes import as_index
from ruleproof.symbolic.operations.models import models
from ruleproof.symbolic.operations.parameters import Integer
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import ZERO, Value, lowered
from ruleproof.symbolic.stdlib import prelude


@models(math.isqrt)
def _isqrt(ev: Evaluator, number: Integer, /) -> Value:
    if ev.assumptions.subject is None or tables_of(ev, [number]) is not None:
        return run_concretely(ev, math.isqrt, [number])
    square = as_index(ev, number)
    ev.flow.fail_if(logic.less(square, ZERO), ValueError)
    root = ev.choices.unknown("isqrt", Domain(low=0))
    above = logic.add(root, integer(1))
    ev.flow.assume(logic.at_most(logic.multiply(root, root), square))
    ev.flow.assume(logic.less(square, logic.multiply(above, above)))
    return root


@models(math.gcd)
def _gcd(ev: Evaluator, *numbers: Integer) -> Value:
    if tables_of(ev, numbers) is not None:
        return run_concretely(ev, math.gcd, numbers)
    result = logic.absolute(as_index(ev, numbers[0])) if len(numbers) == 1 else as_index(ev, numbers[0])
    for each in numbers[1:]:
        pair = result, as_index(ev, each)
        found = (
            _by_its_laws(ev, *pair)
            if ev.assumptions.is_inductive
            else ev.call(prelude.gcd, list(map(lowered, pair)))
        )
        result = as_index(ev, found)
    return lowered(result)


def _by_its_laws(ev: Evaluator, a: Term, b: Term) -> Term:
    """An uninterpreted divisor of both numbers, which no step of Euclid's algorithm changes."""
    divisor = ev.choices.unknown("gcd", Domain(low=0))
    for one, other in ((a, b), (b, a)):
        is_plain = logic.either(logic.equal(other, ZERO), logic.equal(one, other))
        ev.flow.assume(logic.either(negate(is_plain), logic.equal(divisor, logic.absolute(one))))
        divides = logic.both(logic.less(ZERO, divisor), logic.equal(logic.modulo(one, divisor), ZERO))
        ev.flow.assume(logic.either(logic.equal(one, ZERO), divides))
    for (c, d), (known,) in ev.assumptions.apply(math.gcd, [a, b], [divisor]):
        is_linked = logic.any_of([*_steps(a, b, c, d), *_steps(c, d, a, b)])
        ev.flow.assume(logic.either(negate(is_linked), logic.equal(divisor, known)))
    return divisor


def _steps(a: Term, b: Term, c: Term, d: Term) -> Iterator[Term]:
    """The conditions under which one step leads from the first pair to the second, in either order."""
    for x, y in ((a, b), (b, a)):
        for guard, changed, kept in (
            (TRUE, x, y),
            (TRUE, logic.absolute(x), logic.absolute(y)),
            (TRUE, logic.subtract(x, y), y),
            (negate(logic.equal(y, ZERO)), logic.modulo(x, y), y),
        ):
            yield logic.all_of([guard, logic.equal(c, changed), logic.equal(d, kept)])
            yield logic.all_of([guard, logic.equal(d, changed), logic.equal(c, kept)])
