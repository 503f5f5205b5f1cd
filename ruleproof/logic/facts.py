"""What is known on one path through a program, used to skip branches that cannot be taken."""

from __future__ import annotations

from functools import lru_cache

from ruleproof.logic.choice import settled
from ruleproof.logic.connectives import conjuncts
from ruleproof.logic.domain import NO, YES, Domain
from ruleproof.logic.term import AND, AT_MOST, EQUAL, LINEAR, NOT, Op, Term

_DEEPEST, _WIDEST_INSIDE = 3, 8
"""Nested conjunctions are examined only to this depth, and only if they are this narrow."""


class Facts:
    """Facts are immutable. A Boolean term that is known has the domain {0} or {1}."""

    __slots__ = ("_domains", "conditions")

    def __init__(self, domains: dict[Term, Domain] | None = None, conditions: tuple[Term, ...] = ()) -> None:
        self._domains = domains or {}
        self.conditions = conditions
        """What the facts follow from."""

    def given(self, condition: Term) -> Facts:
        domains = dict(self._domains)
        for part in (condition, *conjuncts(condition)) if condition.op is AND else (condition,):
            truth = part.op is not NOT
            atom = part if truth else part.args[0]
            domains[atom] = YES if truth else NO
            if atom.op is EQUAL or atom.op is AT_MOST:
                subject = atom.args[0]
                narrower = where(atom, truth, domains.get(subject, subject.domain))
                if narrower.low <= narrower.high:
                    domains[subject] = narrower
        return Facts(domains, (*self.conditions, condition))

    def domain(self, term: Term) -> Domain:
        domain = self._domains.get(term)
        if domain is not None:
            return domain
        if term.op is LINEAR and len(term.args) == 1 and term.args[0] in self._domains:
            return self._domains[term.args[0]].mapped(term.data[1][0], term.data[0])
        return term.domain

    def truth(self, condition: Term) -> bool | None:
        """Return the condition's value if these facts settle it."""
        if condition.is_constant:
            return bool(condition.data)
        return self._truth(condition, _DEEPEST) if self._domains else None

    def _truth(self, condition: Term, depth: int) -> bool | None:
        domains, wanted = self._domains, True
        if condition.op is NOT and condition not in domains:
            condition, wanted = condition.args[0], False
        if condition in domains:
            return bool(domains[condition].low) is wanted
        op = condition.op
        if op is EQUAL or op is AT_MOST:
            subject = condition.args[0]
            domain = self.domain(subject) if subject.op is LINEAR else domains.get(subject, subject.domain)
            truth = settled(op, domain, condition.data)
            return None if truth is None else truth is wanted
        if op is AND and depth and (depth == _DEEPEST or len(condition.args) <= _WIDEST_INSIDE):
            whole: bool | None = wanted
            for part in condition.args:
                if (truth := self._truth(part, depth - 1)) is None:
                    whole = None
                elif not truth:
                    return not wanted
            return whole
        return None


def where(comparison: Term, truth: bool, domain: Domain) -> Domain:
    """Return the part of `domain` at which a comparison has this truth value."""
    return _part_of(domain, comparison.op, comparison.data, truth)


@lru_cache(4096)
def _part_of(domain: Domain, op: Op, limit: int, truth: bool) -> Domain:
    if op is AT_MOST:
        return domain.meet(Domain(high=limit) if truth else Domain(low=limit + 1))
    return domain.meet(Domain(limit, limit)) if truth else domain.without(limit)
