"""`math.gcd` and `math.isqrt` on integers of any size."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ruleproof import logic
from ruleproof.logic import TRUE, Domain, Term, integer, negate
from ruleproof.symbolic.library import prelude
from ruleproof.symbolic.library.registry import models
from ruleproof.symbolic.natively import natively, tables_of
from ruleproof.symbolic.subscripts import as_index
from ruleproof.symbolic.values import Value, lowered

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

_ZERO = integer(0)


@models(math.isqrt)
def _isqrt(ev: Evaluator, number: Value, /) -> Value:
    if ev.subject is None or tables_of(ev, [number]) is not None:
        return natively(ev, math.isqrt, [number])
    square = as_index(ev, number)
    ev.fail_if(logic.less(square, _ZERO), ValueError)
    root = ev.unknown("isqrt", Domain(low=0))
    above = logic.add(root, integer(1))
    ev.assume(logic.at_most(logic.multiply(root, root), square))
    ev.assume(logic.less(square, logic.multiply(above, above)))
    return root


@models(math.gcd)
def _gcd(ev: Evaluator, *numbers: Value) -> Value:
    if tables_of(ev, numbers) is not None:
        return natively(ev, math.gcd, numbers)
    result = logic.absolute(as_index(ev, numbers[0])) if len(numbers) == 1 else as_index(ev, numbers[0])
    for each in numbers[1:]:
        pair = result, as_index(ev, each)
        found = _by_its_laws(ev, *pair) if ev.is_inductive else ev.call(prelude.gcd, list(map(lowered, pair)))
        result = as_index(ev, found)
    return lowered(result)


def _by_its_laws(ev: Evaluator, a: Term, b: Term) -> Term:
    """A divisor of both, which no step of Euclid's algorithm changes."""
    ev.is_abstract = True
    divisor = ev.unknown("gcd", Domain(low=0))
    for one, other in ((a, b), (b, a)):
        is_plain = logic.either(logic.equal(other, _ZERO), logic.equal(one, other))
        ev.assume(logic.either(negate(is_plain), logic.equal(divisor, logic.absolute(one))))
        divides = logic.both(logic.less(_ZERO, divisor), logic.equal(logic.modulo(one, divisor), _ZERO))
        ev.assume(logic.either(logic.equal(one, _ZERO), divides))
    earlier = ev.applications.setdefault(math.gcd, [])
    for (c, d), (known,) in earlier:
        is_linked = logic.any_of([*_steps(a, b, c, d), *_steps(c, d, a, b)])
        ev.assume(logic.either(negate(is_linked), logic.equal(divisor, known)))
    earlier.append(([a, b], [divisor]))
    return divisor


def _steps(a: Term, b: Term, c: Term, d: Term) -> Iterator[Term]:
    """The conditions under which one step leads from the first pair to the second, in either order."""
    for x, y in ((a, b), (b, a)):
        for guard, changed, kept in (
            (TRUE, x, y),
            (TRUE, logic.absolute(x), logic.absolute(y)),
            (TRUE, logic.subtract(x, y), y),
            (negate(logic.equal(y, _ZERO)), logic.modulo(x, y), y),
        ):
            yield logic.all_of([guard, logic.equal(c, changed), logic.equal(d, kept)])
            yield logic.all_of([guard, logic.equal(d, changed), logic.equal(c, kept)])
