"""Takes a hard formula apart into the ways in which it could be true, and rules them out one by one.

A claim fails if any of its checks does, and most checks look at a small part of the state. Each is put to
the solver with only the facts about that part, in the theory that suits it. Leaving facts out can only add
models, so a way that is ruled out stays ruled out, in later claims too. What is left goes to the solver with
all the facts.
"""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator
from typing import NamedTuple

from ruleproof import logic
from ruleproof.budget import Deadline
from ruleproof.logic import Op, Term, conjuncts, negate, postorder
from ruleproof.solvers.propositions import Circuit
from ruleproof.solvers.slicing import Parts

_MOST_WAYS = 4000
_SMALLEST_DIVIDED = 100

_ruled_out: dict[Term, list[frozenset[Term]]] = {}
"""For a goal, sets of facts that exclude it."""


class _Way(NamedTuple):
    facts: tuple[Term, ...]
    goal: Term


def _is_disjunction(term: Term) -> bool:
    return term.op is Op.NOT and term.args[0].op is Op.AND


def _ways(term: Term, facts: tuple[Term, ...]) -> Iterator[_Way]:
    """One of them holds exactly if the term and the facts do. A check is younger than what leads up to it."""
    if _is_disjunction(term):
        for each in term.args[0].args:
            yield from _ways(negate(each), facts)
        return
    *older, youngest = conjuncts(term)
    if _is_disjunction(youngest) and len(postorder([youngest])) >= _SMALLEST_DIVIDED:
        yield from _ways(youngest, (*facts, *older))
    else:
        yield _Way(facts, term)


def _is_ruled_out(goals: list[Term], facts: tuple[Term, ...], parts: Parts, deadline: Deadline) -> bool:
    goal = logic.any_of(goals)
    used = parts.facts_about(goal, facts)
    if is_out := parts.rules_out(goal, used, deadline):
        for each in goals:
            _ruled_out.setdefault(each, []).append(frozenset(used))
    return is_out


def remainder(formula: Term, patience: float, deadline: Deadline, circuit: Circuit) -> Term:
    """A part of the formula that has a model if the whole has one. `patience` is for ways that stay open."""
    if formula.is_constant or not (patience or _ruled_out):
        return formula
    ways = list(itertools.islice(_ways(formula, ()), _MOST_WAYS + 1))
    if len(ways) > _MOST_WAYS:
        return formula
    parts, wider = Parts(circuit), Parts(circuit, is_wide=True)
    groups: dict[tuple[tuple[Term, ...], int], list[Term]] = {}
    for facts, goal in ways:
        if not any(known.issubset(facts) for known in _ruled_out.get(goal, ())):
            groups.setdefault((facts, parts.scope(goal)), []).append(goal)
    left: dict[tuple[Term, ...], list[Term]] = {}
    for (facts, _), goals in groups.items():
        started, allowed = time.monotonic(), deadline.within(max(0, patience))
        if allowed.left and _is_ruled_out(goals, facts, parts, allowed):
            continue
        if allowed.left and parts.is_possible(way := logic.all_of([*facts, logic.any_of(goals)]), deadline):
            return way
        if not (allowed.left and _is_ruled_out(goals, facts, wider, allowed)):
            patience -= time.monotonic() - started
            left.setdefault(facts, []).extend(goals)
    if sum(map(len, left.values())) == len(ways):
        return formula
    return logic.any_of(logic.all_of([*facts, logic.any_of(goals)]) for facts, goals in left.items())
