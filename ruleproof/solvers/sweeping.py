"""Finds the amounts that a formula computes twice, in two ways, and keeps one of each.

A model and its spec add up the same points by different methods. Each pair of summands is easily shown to be
equal, and the two totals are not. Random inputs say which terms look equal, and the solver has the last
word. This is SAT sweeping, from the equivalence checking of circuits.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random

from ruleproof import logic
from ruleproof.logic import Domain, Op, Term, postorder
from ruleproof.logic.evaluate import evaluate
from ruleproof.logic.rewrite import substitute
from ruleproof.logic.term import by_age

_SAMPLES = 64
_REPAIRS = 4
_MOST_MISSES = 6
_SPAN = 8
"""A wide variable is sampled within this distance of its simplest value."""


def _drawn(domain: Domain, random: Random) -> int:
    near = (
        domain
        if domain.size <= 2 * _SPAN
        else domain.meet(Domain(domain.simplest - _SPAN, domain.simplest + _SPAN))
    )
    return random.choice(list(near.members()))


def _sample(variables: Sequence[Term], facts: dict[Term, list[Term]], random: Random) -> dict[Term, int]:
    """Draw values that meet most of the facts. `facts` maps each to its variables."""
    values = {each: _drawn(each.domain, random) for each in variables}
    for attempt in range(1, _REPAIRS + 1):
        for own, holds in zip(facts.values(), evaluate(facts, values), strict=True):
            for each in () if holds else own:
                is_plain = random.randrange(_REPAIRS) < attempt
                values[each] = each.domain.simplest if is_plain else _drawn(each.domain, random)
    return values


def _variables(roots: Sequence[Term]) -> list[Term]:
    return [term for term in postorder(roots) if term.op is Op.VARIABLE]


def swept(goal: Term, facts: Sequence[Term], is_impossible: Callable[[Term], bool]) -> Term:
    """Return a term that has the goal's value wherever the facts hold. `is_impossible` may assume them."""
    sums = (term for term in postorder([goal]) if term.op is Op.LINEAR)
    summands = sorted({each for term in sums for each in term.args if not each.is_bool}, key=by_age)
    random, variables = Random(0), _variables([goal, *facts])
    scopes = {fact: _variables([fact]) for fact in facts}
    rows = [evaluate(summands, _sample(variables, scopes, random)) for _ in range(_SAMPLES)]
    firsts: dict[tuple[int, ...], Term] = {}
    changes: dict[Term, Term] = {}
    misses = 0
    for summand, signature in zip(summands, zip(*rows, strict=True), strict=True):
        first = firsts.setdefault(signature, summand)
        if first is not summand and misses < _MOST_MISSES:
            kept, other = substitute([first, summand], changes)
            if is_impossible(logic.negate(logic.equal(kept, other))):
                changes[summand] = kept
            else:
                misses += 1
    return substitute([goal], changes)[0]
