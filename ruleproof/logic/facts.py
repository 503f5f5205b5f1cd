"""What is known on one path through a program, used to skip branches that cannot be taken."""

from __future__ import annotations

from ruleproof.logic.choice import settled
from ruleproof.logic.connectives import conjuncts
from ruleproof.logic.domain import Domain
from ruleproof.logic.term import Op, Term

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
        for part in (condition, *conjuncts(condition)):
            truth = part.op is not Op.NOT
            atom = part if truth else part.args[0]
            domains[atom] = Domain(int(truth), int(truth))
            if atom.op is Op.AT_MOST or atom.op is Op.EQUAL:
                subject = atom.args[0]
                narrower = where(atom, truth, domains.get(subject, subject.domain))
                if not narrower.is_empty:
                    domains[subject] = narrower
        return Facts(domains, (*self.conditions, condition))

    def domain(self, term: Term) -> Domain:
        domain = self._domains.get(term)
        if domain is not None:
            return domain
        if term.op is Op.LINEAR and len(term.args) == 1 and term.args[0] in self._domains:
            return self._domains[term.args[0]].mapped(term.data[1][0], term.data[0])
        return term.domain

    def truth(self, condition: Term, depth: int = _DEEPEST) -> bool | None:
        """Return the condition's value if these facts settle it."""
        if condition.op is Op.CONSTANT:
            return bool(condition.data)
        if not self._domains:
            return None
        if condition in self._domains:
            return bool(self._domains[condition].low)
        if condition.op is Op.NOT:
            inner = self.truth(condition.args[0], depth)
            return None if inner is None else not inner
        if condition.op is Op.AT_MOST or condition.op is Op.EQUAL:
            return settled(condition.op, self.domain(condition.args[0]), condition.data)
        if condition.op is Op.AND and depth and (depth == _DEEPEST or len(condition.args) <= _WIDEST_INSIDE):
            whole: bool | None = True
            for part in condition.args:
                if (truth := self.truth(part, depth - 1)) is False:
                    return False
                whole = whole and truth
            return whole
        return None


def where(comparison: Term, truth: bool, domain: Domain) -> Domain:
    """Return the part of `domain` at which a comparison has this truth value."""
    limit = comparison.data
    if comparison.op is Op.AT_MOST:
        return domain.meet(Domain(high=limit) if truth else Domain(low=limit + 1))
    return domain.meet(Domain(limit, limit)) if truth else domain.without(limit)
