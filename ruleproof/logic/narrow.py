"""Range narrowing: the values that variables can still take once a condition is true.

Domains are pushed down from the condition to its variables, as in interval constraint
propagation. The result may be wider than the truth, and is never narrower.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce

from ruleproof.logic.choice import is_table
from ruleproof.logic.domain import Bound, Domain, over, plus
from ruleproof.logic.facts import where
from ruleproof.logic.term import Op, Term

Domains = dict[Term, Domain]
_YES, _NO = Domain(1, 1), Domain(0, 0)
_MOST_ALTERNATIVES = 7
"""Nested disjunctions are followed only while they have so many alternatives in all."""


def narrowed(condition: Term) -> Domains | None:
    """Return the narrower domains of variables, or None if the condition cannot be true."""
    domains: dict[Term, Domain] = {}
    for _ in range(4):
        before = dict(domains)
        if not _require(domains, [(condition, _YES)], 0, {}):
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
        domain = domains.get(term, term.domain).meet(wanted)
        if domain.is_empty:
            return False
        if domain == term.domain or (term, domain) in visited:
            continue
        visited.add((term, domain))
        undo.setdefault(term, domains.get(term, term.domain))
        domains[term] = domain
        alternatives = _alternatives(domains, term, domain)
        alternatives = [
            option
            for option in alternatives
            if not any(domains.get(t, t.domain).meet(d).is_empty for t, d in option)
        ]
        if len(alternatives) == 1:
            pending.extend(alternatives[0])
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
    truth = domain == _YES
    match term.op:
        case Op.NOT:
            return [[(term.args[0], _NO if truth else _YES)]]
        case Op.AND:
            return [[(arg, _YES) for arg in term.args]] if truth else [[(arg, _NO)] for arg in term.args]
        case Op.AT_MOST | Op.EQUAL:
            subject = term.args[0]
            return [[(subject, where(term, truth, domains.get(subject, subject.domain)))]]
        case Op.ITE:
            condition, yes, no = term.args
            return [[(condition, _YES), (yes, domain)], [(condition, _NO), (no, domain)]]
        case Op.LINEAR:
            return [_summands(domains, term, domain)]
        case Op.SELECT if is_table(term):
            index, *entries = term.args
            if index.domain.low >= 0 and index.domain.high < len(entries):
                return [[(index, Domain.of(at for at, e in enumerate(entries) if domain.has(e.data)))]]
    return [[]]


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
