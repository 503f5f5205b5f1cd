"""Triggers: the terms whose presence makes a solver instantiate an axiom.

A solver matches a trigger by its shape, so `f(i + n)` would seldom match. Each application that has a
variable in a sum is therefore solved for it: the trigger is `f(k)`, and the instance is taken at `i = k - n`.
A variable that the body compares with a point is also taken at that point, as in the array property fragment
of Bradley, Manna and Sipma. Any instance of an axiom is true, so no choice here bears on soundness.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ruleproof import logic
from ruleproof.logic import Op, Term, integer, negate, postorder
from ruleproof.logic.binders.folds import Sum
from ruleproof.logic.binders.quantifiers import Exists
from ruleproof.logic.binders.ranges import split_off, threshold
from ruleproof.logic.rewrite import substitute
from ruleproof.logic.symbols import ANY, WITNESS, bound, bound_in, is_bound
from ruleproof.solvers import options


class Scheme(NamedTuple):
    """One way to make instances."""

    values: dict[Term, Term]
    """For each variable of the axiom that it covers, a term in the variables of the patterns."""
    patterns: tuple[Term, ...] = ()


def anchored(anchors: Iterable[Term], variables: Sequence[Term]) -> Scheme:
    scheme = Scheme({})
    for anchor in (each for each in anchors if each.op is Op.APPLY and bound_in([each])):
        scheme = _matching(anchor, scheme, variables)
    return scheme


def schemes(body: Term, hints: Sequence[Term], start: Scheme, variables: Sequence[Term]) -> list[Scheme]:
    """The ways to cover the variables that `start` leaves open. Their patterns are only the further ones."""
    terms = postorder([body, *hints])
    applications = [each for each in terms if each.op is Op.APPLY and each.data is not WITNESS]
    guards = {each.args[0] if each.op is Op.NOT else each for each in logic.conjuncts(negate(body))}
    # In a "for all" directly within this one, a variable is only captured, which is no shape to wait for.
    denied = (each for each in logic.conjuncts(negate(body)) if each.op is Op.APPLY)
    inner = {each.data for each in denied if isinstance(each.data, Exists)}
    atoms = [each for each in terms if each.op in (Op.AT_MOST, Op.EQUAL)]

    def ways(variable: Term, scheme: Scheme) -> list[Scheme]:
        matched = (_matching(each, scheme, variables) for each in applications if _mentions(each, variable))
        return [each for each in matched if variable in each.values]

    def extended(scheme: Scheme) -> Iterator[Scheme]:
        if not (left := [each for each in variables if each not in scheme.values]):
            yield scheme
            return
        variable, found = next(((v, found) for v in left if (found := ways(v, scheme))), (left[0], []))
        points = _points(variable, [each for each in atoms if not found or each not in guards], left)
        if any(isinstance(each.patterns[-1].data, Sum) for each in found):
            # One instance brings the sum up, and with it the lemmas that lead to more.
            points.append(integer(0))
        if variable.is_bool:
            points = [logic.FALSE, logic.TRUE]
        elif all(each.patterns[-1].data in inner for each in found):
            found.append(_matching(WITNESS(variable), scheme, variables))
        for point in substitute(points, scheme.values):
            found.append(scheme._replace(values={**scheme.values, variable: point}))
        for each in found:
            yield from extended(each)

    distinct = {
        (*each.values.items(), *each.patterns): each for each in _some(extended(Scheme(start.values)))
    }
    return list(distinct.values())


def _some(found: Iterator[Scheme]) -> Iterator[Scheme]:
    return itertools.islice(found, options.MOST_TRIGGERS)


def _mentions(application: Term, variable: Term) -> bool:
    return any(arg is variable or (arg.op is Op.LINEAR and variable in arg.args) for arg in application.args)


def _points(variable: Term, atoms: Iterable[Term], left: Sequence[Term]) -> list[Term]:
    points: dict[Term, None] = {}
    for found in filter(None, (threshold(variable, each, left) for each in atoms)):
        points[found.point] = None
        if not found.is_equality:
            points[logic.add(found.point, integer(1))] = None
    return list(points)


_matchers: dict[object, Term] = {}


def _matcher(key: object, like: Term) -> Term:
    """A variable of a pattern. One key always gives the same, so that equal schemes look alike."""
    if (key, like.is_bool) not in _matchers:
        _matchers[key, like.is_bool] = bound("m", None if like.is_bool else ANY)
    return _matchers[key, like.is_bool]


def _matching(application: Term, scheme: Scheme, variables: Sequence[Term]) -> Scheme:
    """Add a pattern for the application, and solve its arguments for the variables that are still open."""
    values, arguments, free_end = dict(scheme.values), [], _free_end(application, scheme, variables)
    for at, argument in enumerate(application.args):
        left = [each for each in bound_in([argument]) if each in variables and each not in values]
        parts = split_off(left[0], argument) if len(left) == 1 and not argument.is_bool else None
        if left and argument is left[0]:
            values[argument] = shown = _matcher(argument, argument)
        elif parts is not None and not left[0].is_bool:
            shown, [rest] = _matcher(left[0], argument), substitute([parts[1]], values)
            values[left[0]] = logic.floor_divide(logic.subtract(shown, rest), integer(parts[0]))
        elif left or at == free_end or not _is_matchable(shown := substitute([argument], values)[0]):
            shown = _matcher((len(scheme.values), len(scheme.patterns), at), argument)
        arguments.append(shown)
    return Scheme(values, (*scheme.patterns, application.data(*arguments)))


def _free_end(application: Term, scheme: Scheme, variables: Sequence[Term]) -> int | None:
    """Sums from one start are related wherever they end, so a pattern for a start takes any end."""
    if not (isinstance(application.data, Sum) and application.data.has_window):
        return None
    is_sought = any(
        each in variables and each not in scheme.values for each in bound_in([application.args[-2]])
    )
    return len(application.args) - 1 if is_sought else None


def _is_matchable(term: Term) -> bool:
    """Arithmetic has no fixed shape in a solver, so a pattern has a variable in its place.

    What may be the name of one collection stays, or the pattern would match the items of every other.
    """
    if term.op in (Op.APPLY, Op.ITE, Op.SELECT) and not term.is_bool and not bound_in([term]):
        return True
    if term.op is Op.APPLY:
        return all(map(_is_matchable, term.args))
    return (
        is_bound(term) or term.op is Op.VARIABLE or (term.is_constant and not term.is_bool and term.data >= 0)
    )
