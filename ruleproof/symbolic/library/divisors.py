"""`math.gcd` and `math.isqrt` on integers of any size."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ruleproof import terms
from ruleproof.symbolic.library import prelude
from ruleproof.symbolic.library.registry import models
from ruleproof.symbolic.natively import natively, tables_of
from ruleproof.symbolic.subscripts import as_index
from ruleproof.symbolic.values import Value, lowered
from ruleproof.terms import TRUE, Domain, Term, integer, negate

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

_ZERO = integer(0)


@models(math.isqrt)
def _isqrt(ev: Evaluator, number: Value, /) -> Value:
    if ev.subject is None or tables_of(ev, [number]) is not None:
        return natively(ev, math.isqrt, [number])
    square = as_index(ev, number)
    ev.fail_if(terms.less(square, _ZERO), ValueError)
    root = ev.unknown("isqrt", Domain(low=0))
    above = terms.add(root, integer(1))
    ev.assume(terms.at_most(terms.multiply(root, root), square))
    ev.assume(terms.less(square, terms.multiply(above, above)))
    return root


@models(math.gcd)
def _gcd(ev: Evaluator, *numbers: Value) -> Value:
    if tables_of(ev, numbers) is not None:
        return natively(ev, math.gcd, numbers)
    result = terms.absolute(as_index(ev, numbers[0])) if len(numbers) == 1 else as_index(ev, numbers[0])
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
        is_plain = terms.either(terms.equal(other, _ZERO), terms.equal(one, other))
        ev.assume(terms.either(negate(is_plain), terms.equal(divisor, terms.absolute(one))))
        divides = terms.both(terms.less(_ZERO, divisor), terms.equal(terms.modulo(one, divisor), _ZERO))
        ev.assume(terms.either(terms.equal(one, _ZERO), divides))
    earlier = ev.applications.setdefault(math.gcd, [])
    for (c, d), (known,) in earlier:
        is_linked = terms.any_of([*_steps(a, b, c, d), *_steps(c, d, a, b)])
        ev.assume(terms.either(negate(is_linked), terms.equal(divisor, known)))
    earlier.append(([a, b], [divisor]))
    return divisor


def _steps(a: Term, b: Term, c: Term, d: Term) -> Iterator[Term]:
    """The conditions under which one step leads from the first pair to the second, in either order."""
    for x, y in ((a, b), (b, a)):
        for guard, changed, kept in (
            (TRUE, x, y),
            (TRUE, terms.absolute(x), terms.absolute(y)),
            (TRUE, terms.subtract(x, y), y),
            (negate(terms.equal(y, _ZERO)), terms.modulo(x, y), y),
        ):
            yield terms.all_of([guard, terms.equal(c, changed), terms.equal(d, kept)])
            yield terms.all_of([guard, terms.equal(d, changed), terms.equal(c, kept)])
