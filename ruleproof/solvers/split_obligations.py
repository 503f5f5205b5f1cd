"""Takes a hard formula apart into the disjuncts that could make it true, and rules them out one by one.

A claim fails if any of its checks does, and most checks look at a small part of the state. Each is put to
the solver with only the facts about that part, in the theory that suits it. Leaving facts out can only add
models, so a part that is ruled out stays ruled out, in later claims too. What is left goes to the solver with
all the facts. Boogie splits its verification conditions for the same reason.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from ruleproof import evidence, logic
from ruleproof.budget import Budget
from ruleproof.logic import Op, Term, conjuncts, negate, postorder
from ruleproof.solvers import options
from ruleproof.solvers.propositions import Circuit
from ruleproof.solvers.queries import Part
from ruleproof.solvers.slicing import Slicer

_ruled_out: dict[Term, list[frozenset[Term]]] = {}
"""For each goal, the sets of facts that are known to exclude it."""


class _Part(NamedTuple):
    facts: tuple[Term, ...]
    goal: Term


def is_disjunction(term: Term) -> bool:
    return term.op is Op.NOT and term.args[0].op is Op.AND


def _parts(term: Term, facts: tuple[Term, ...]) -> Iterator[_Part]:
    """Yield parts of which one holds exactly if the term and the facts do."""
    if is_disjunction(term):
        for each in term.args[0].args:
            yield from _parts(negate(each), facts)
        return
    # The term for a check is younger than the terms for the path that leads to it.
    *older, youngest = conjuncts(term)
    if is_disjunction(youngest) and len(postorder([youngest])) >= options.SMALL_FORMULA // 2:
        yield from _parts(youngest, (*facts, *older))
    else:
        yield _Part(facts, term)


def _rules_out(goals: list[Term], facts: tuple[Term, ...], slicer: Slicer, budget: Budget) -> bool:
    goal = logic.any_of(goals)
    used = slicer.slice(goal, facts)
    if is_out := slicer.rules_out(goal, used, budget):
        for each in goals:
            _ruled_out.setdefault(each, []).append(frozenset(used))
    return is_out


def remainder(formula: Term, waste: float, budget: Budget, circuit: Circuit) -> Term:
    """Return a part of the formula that has a model if the whole has one.

    It stops trying once it has spent `waste` steps on parts that stay open.
    """
    if formula.is_constant or not (waste or _ruled_out):
        return formula
    parts = list(itertools.islice(_parts(formula, ()), options.MOST_PARTS + 1))
    if len(parts) > options.MOST_PARTS:
        return formula
    narrow, wide = Slicer(circuit), Slicer(circuit, is_wide=True)
    groups: dict[tuple[tuple[Term, ...], int], list[Term]] = {}
    for facts, goal in parts:
        used = next((known for known in _ruled_out.get(goal, ()) if known.issubset(facts)), None)
        if used is None:
            groups.setdefault((facts, narrow.support(goal)), []).append(goal)
        else:
            evidence.note("part", Part([goal, *used]))
    left: dict[tuple[Term, ...], list[Term]] = {}
    for (facts, _), goals in groups.items():
        allowed = budget.part(waste)
        if any(allowed.left and _rules_out(goals, facts, slicer, allowed) for slicer in (narrow, wide)):
            continue
        if allowed.left and narrow.finds_model(part := logic.all_of([*facts, logic.any_of(goals)]), budget):
            return part
        waste -= allowed.spent
        left.setdefault(facts, []).extend(goals)
    if sum(map(len, left.values())) == len(parts):
        return formula
    return logic.any_of(logic.all_of([*facts, logic.any_of(goals)]) for facts, goals in left.items())
