"""`exists` and `for_all`. What cannot be eliminated becomes a predicate of the terms that it captures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from ruleproof.logic.binders.chains import as_a_break
from ruleproof.logic.binders.lifting import Kernel, lifted
from ruleproof.logic.binders.ranges import in_domains, threshold, varying
from ruleproof.logic.choice import iff, less
from ruleproof.logic.connectives import all_of, any_of, both, conjuncts, negate
from ruleproof.logic.linear import add, subtract
from ruleproof.logic.rewrite import substitute
from ruleproof.logic.symbols import ANY, WITNESS, Axiom, Symbol, bound, bound_in
from ruleproof.logic.term import FALSE, TRUE, Op, Term, integer, postorder

_MOST_CUTS = 4
_MOST_POINTS = 3


class Exists(Symbol):
    """Whether a kernel holds for some values of its variables."""


def for_all(variables: Sequence[Term], condition: Term) -> Term:
    return negate(exists(variables, negate(condition)))


def exists(variables: Sequence[Term], condition: Term) -> Term:
    """Whether the condition holds for some values of the variables, within their domains."""
    wide = [bound(each.data) if each.domain != ANY and not each.is_bool else each for each in variables]
    [condition] = substitute([condition], dict(zip(variables, wide, strict=True)))
    return _exists(wide, both(in_domains(variables, wide), condition))


def _exists(variables: Sequence[Term], condition: Term, cuts: int = _MOST_CUTS) -> Term:
    moving = varying(variables, [condition])
    parts = [part for part in conjuncts(condition) if part in moving]
    fixed = all_of(part for part in conjuncts(condition) if part not in moving)
    if not parts or fixed is FALSE:
        return condition
    present = set(postorder(parts))
    used = [each for each in variables if each in present]
    if len(parts) == 1 and parts[0].op is Op.NOT and parts[0].args[0].op is Op.AND:
        return both(fixed, any_of(_exists(used, negate(each), cuts) for each in parts[0].args[0].args))
    for variable in used:
        if (simpler := _without(variable, parts)) is not None:
            return both(fixed, _exists([each for each in used if each is not variable], simpler, cuts))
    for variable in used:
        if points := _points(variable, parts, used):
            others = [each for each in used if each is not variable]
            cases = (substitute([all_of(parts)], {variable: each})[0] for each in points)
            return both(fixed, any_of(_exists(others, each, cuts) for each in cases))
    if cuts and (seam := _seam(used, moving)) is not None:
        sides = (both(iff(seam, each), *substitute([all_of(parts)], {seam: each})) for each in (TRUE, FALSE))
        return both(fixed, any_of(_exists(used, each, cuts - 1) for each in sides))
    if len(used) == 1 and (chain := as_a_break(used[0], parts)) is not None:
        return both(fixed, chain)
    kernel, arguments = lifted(used, all_of(parts))
    return both(fixed, _predicate(kernel)(*arguments))


def _points(variable: Term, parts: Sequence[Term], variables: Sequence[Term]) -> list[Term]:
    """The few values that a disjunction of equations leaves for a variable, as `x - y in (0, 1)` does."""
    for part in parts:
        if part.op is Op.NOT and part.args[0].op is Op.AND and len(part.args[0].args) <= _MOST_POINTS:
            found = [threshold(variable, negate(each), variables) for each in part.args[0].args]
            if all(each and each.is_equality for each in found):
                return [each.point for each in found if each]
    return []


def _seam(variables: Sequence[Term], moving: dict[Term, None]) -> Term | None:
    """A test of a variable that steers an item, as where two sequences were joined.

    Each side gets its own quantifier, or an item of one sequence would bring up items of the other. Under
    another quantifier, as in `all(x in kept for x in xs)`, a single appended item is not worth that.
    """
    is_nested = not set(bound_in(moving)).issubset(variables)
    joints = (each for each in reversed(moving) if each.op is Op.ITE and not each.is_bool)
    for test in (each.args[0] for each in joints if not is_nested or all(a in moving for a in each.args)):
        points = (threshold(each, test, variables) for each in variables)
        if any(each is not None and not each.is_equality for each in points):
            return test
    return None


def _without(variable: Term, parts: Sequence[Term]) -> Term | None:
    """Eliminate a variable that an equation fixes, or that is only bounded."""
    if variable.is_bool:
        return any_of(substitute([all_of(parts)], {variable: each})[0] for each in (FALSE, TRUE))
    moving = varying([variable], parts)
    below, above, others = list[Term](), list[Term](), list[Term]()
    is_only_bounded = True
    for part in parts:
        is_denied = part.op is Op.NOT
        found = threshold(variable, part.args[0] if is_denied else part)
        if part not in moving:
            others.append(part)
        elif found is None or (found.is_equality and is_denied):
            is_only_bounded = False
        elif found.is_equality:
            return substitute([all_of(parts)], {variable: found.point})[0]
        else:
            (below if is_denied != found.is_negated else above).append(found.point)
    gaps = [(a, subtract(b, a)) for a in below for b in above]
    if is_only_bounded or any(gap.domain.high < 1 for _, gap in gaps):
        return all_of([*others, *(less(a, b) for a in below for b in above)])
    only = next((add(a, integer(1)) for a, gap in gaps if gap.domain.high == 1), None)
    return None if only is None else substitute([all_of(parts)], {variable: only})[0]


@cache
def _predicate(kernel: Kernel) -> Symbol:
    def axioms() -> Iterator[Axiom]:
        holds = symbol(*kernel.parameters)
        witnesses = [Symbol("some", ANY)(*kernel.parameters) for _ in kernel.variables]
        met = kernel.at(kernel.parameters, witnesses)
        yield Axiom(all_of([met, *map(WITNESS, witnesses)]), (holds,), holds)
        yield Axiom(negate(kernel.body), (holds,), negate(holds))

    symbol = Exists("exists", None, axioms)
    return symbol
