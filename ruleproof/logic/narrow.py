"""Range narrowing: the values that variables can still take once a condition is true.

Domains are pushed down from the condition to its variables, as in interval constraint
propagation. The result may be wider than the truth, and is never narrower.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce

from ruleproof.logic.choice import is_table
from ruleproof.logic.domain import ANY_TRUTH, NO, YES, Bound, Domain, over, plus
from ruleproof.logic.facts import where
from ruleproof.logic.term import AND, AT_MOST, EQUAL, ITE, LINEAR, NOT, Op, Term

Domains = dict[Term, Domain]
_meet = lru_cache(4096)(Domain.meet)
_MOST_ALTERNATIVES = 7
"""Nested disjunctions are followed only while they have so many alternatives in all."""


def narrowed(condition: Term) -> Domains | None:
    """Return the narrower domains of variables, or None if the condition cannot be true."""
    found = _narrowed(condition)
    return None if found is None else dict(found)


@lru_cache(1024)
def _narrowed(condition: Term) -> Domains | None:
    domains: dict[Term, Domain] = {}
    for _ in range(4):
        before = dict(domains)
        if not _require(domains, [(condition, YES)], 0, {}):
            return None
        if domains == before:
            break
    return {
        term: domain for term, domain in domains.items() if term.op is Op.VARIABLE and domain != term.domain
    }


def _require(domains: Domains, constraints: Iterable[tuple[Term, Domain]], depth: int, undo: Domains) -> bool:
    """Narrow `domains`, and say whether that is possible. `undo` gets the old domain of each changed term."""
    pending = list(constraints)
    visited: set[tuple[Term, Domain]] = set()
    while pending:
        term, wanted = pending.pop()
        old = domains.get(term, term.domain)
        domain = wanted if old is ANY_TRUTH and (wanted is YES or wanted is NO) else _meet(old, wanted)
        if domain.low > domain.high:
            return False
        if domain == term.domain or (term, domain) in visited:
            continue
        visited.add((term, domain))
        undo.setdefault(term, old)
        domains[term] = domain
        alternatives = _alternatives(domains, term, domain)
        if len(alternatives) == 1:
            pending += alternatives[0]
        elif not alternatives or not _require_one_of(domains, alternatives, depth, undo):
            return False
    return True


def _require_one_of(
    domains: Domains, alternatives: Sequence[list[tuple[Term, Domain]]], depth: int, undo: Domains
) -> bool:
    if depth + len(alternatives) > _MOST_ALTERNATIVES:
        return True
    outcomes = []
    for option in alternatives:
        replaced: Domains = {}
        if _require(domains, option, depth + len(alternatives), replaced):
            outcomes.append({term: domains[term] for term in replaced})
        domains.update(replaced)
    for term in outcomes[0] if outcomes else ():
        if all(term in each for each in outcomes):
            undo.setdefault(term, domains.get(term, term.domain))
            domains[term] = reduce(Domain.join, (each[term] for each in outcomes))
    return bool(outcomes)


def _alternatives(domains: Domains, term: Term, domain: Domain) -> list[list[tuple[Term, Domain]]]:
    """Alternative constraints on the arguments. If `term` is in `domain`, one of them is met."""
    op, args, truth = term.op, term.args, domain == YES
    if op is NOT:
        return [[(args[0], NO if truth else YES)]]
    if op is AND and truth:
        return [[(arg, YES) for arg in args]]
    if op is AND:
        undecided = [arg for arg in args if not domains.get(arg, arg.domain).low]
        return [[]] if len(undecided) > _MOST_ALTERNATIVES else [[(arg, NO)] for arg in undecided]
    if op is EQUAL or op is AT_MOST:
        return [[(args[0], where(term, truth, domains.get(args[0], args[0].domain)))]]
    if op is ITE:
        known = domains.get(args[0], args[0].domain)
        return [
            [(args[0], side), (branch, domain)]
            for side, branch in ((YES, args[1]), (NO, args[2]))
            if known.has(side.low) and not _meet(domains.get(branch, branch.domain), domain).is_empty
        ]
    if op is LINEAR:
        return [_summands(domains, term, domain)]
    if is_table(term) and args[0].domain.low >= 0 and args[0].domain.high < len(args) - 1:
        return [[(args[0], _rows_within(args[1:], domain))]]
    return [[]]


@lru_cache(1024)
def _rows_within(entries: tuple[Term, ...], domain: Domain) -> Domain:
    return Domain.of(at for at, entry in enumerate(entries) if domain.has(entry.data))


def _summands(domains: Domains, term: Term, domain: Domain) -> list[tuple[Term, Domain]]:
    """Each summand lies within the total less what the others can contribute."""
    offset, factors = term.data
    parts = [domains.get(arg, arg.domain).mapped(f, 0) for f, arg in zip(factors, term.args, strict=True)]
    least_of_others = _sums_without([part.low for part in parts], offset)
    most_of_others = _sums_without([part.high for part in parts], offset)
    constraints = []
    for factor, arg, least, most in zip(factors, term.args, least_of_others, most_of_others, strict=True):
        low, high = plus(domain.low, -most), plus(domain.high, -least)
        if factor < 0:
            low, high = -high, -low
        constraints.append((arg, Domain(-over(-low, abs(factor)), over(high, abs(factor)))))
    return constraints


def _sums_without(bounds: list[Bound], offset: int) -> list[Bound]:
    infinite = [bound for bound in bounds if type(bound) is float]
    finite = offset + sum(bound for bound in bounds if type(bound) is not float)
    return [
        infinite[0] if len(infinite) > (type(bound) is float) else finite - (0 if infinite else bound)
        for bound in bounds
    ]
