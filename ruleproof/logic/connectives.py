"""Boolean connectives. Only NOT and AND exist as nodes, so each rule is written once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from operator import attrgetter

from ruleproof.logic.term import FALSE, TRUE, Op, Term, by_age, node

_WIDEST_FLATTENED = 12
"""Copying wider conjunctions into their parents would make long chains quadratic."""

_WIDEST_RESOLVED = 24
"""Each change by a clause starts the pass again, which is quadratic too."""

_OPPOSITE = attrgetter("opposite")


def negate(term: Term) -> Term:
    if (opposite := term.opposite) is None:
        opposite = term.opposite = node(Op.NOT, (term,))
        opposite.opposite = term
    return opposite


def both(a: Term, b: Term) -> Term:
    if a is TRUE or a is b or b is FALSE:
        return b
    return a if b is TRUE or a is FALSE else all_of((a, b))


def either(a: Term, b: Term) -> Term:
    if a is FALSE or a is b or b is TRUE:
        return b
    return a if b is FALSE or a is TRUE else any_of((a, b))


def any_of(terms: Iterable[Term]) -> Term:
    return negate(all_of(map(negate, terms)))


def all_of(terms: Iterable[Term]) -> Term:
    parts: dict[Term, None] = {}
    for term in terms:
        if term is FALSE:
            return FALSE
        if term.op is Op.AND and len(term.args) <= _WIDEST_FLATTENED:
            parts.update(dict.fromkeys(term.args))
        elif term is not TRUE:
            parts[term] = None
    if len(parts) > 1:
        simpler = _resolved(parts)
        if simpler is not None:
            return all_of(simpler)
        return node(Op.AND, tuple(sorted(parts, key=by_age)))
    return next(iter(parts), TRUE)


def _resolved(parts: dict[Term, None]) -> list[Term] | None:
    """Simplify each conjunct by the others. Return None if nothing changes."""
    pinned: dict[Term, int] = {}
    for part in parts:
        if part.op is Op.EQUAL and pinned.setdefault(part.args[0], part.data) != part.data:
            return [FALSE]
    excluded: dict[Term, int] = {}
    changes = dict.fromkeys(_looser_bounds(parts), TRUE)
    if changes:
        return [part for part in parts if part not in changes]
    for part in parts:
        if part.op is not Op.NOT:
            continue
        denied = part.args[0]
        if denied in parts:
            return [FALSE]
        if denied.op is Op.EQUAL:
            subject = denied.args[0]
            if subject in pinned and pinned[subject] != denied.data:
                changes[part] = TRUE
            excluded[subject] = excluded.get(subject, 0) + subject.domain.has(denied.data)
            if excluded[subject] == subject.domain.size:
                return [FALSE]
        elif denied.op is Op.AND and len(denied.args) <= _WIDEST_FLATTENED and len(parts) <= _WIDEST_RESOLVED:
            if not parts.keys().isdisjoint(map(_OPPOSITE, denied.args)):
                changes[part] = TRUE
            elif not parts.keys().isdisjoint(denied.args):
                changes[part] = negate(all_of(each for each in denied.args if each not in parts))
            if part in changes:
                break  # A conjunct that changes can no longer justify another change.
    return [changes.get(part, part) for part in parts] if changes else None


def _looser_bounds(parts: Iterable[Term]) -> Iterator[Term]:
    """Yield each bound that a tighter one on the same subject, in the same direction, makes redundant."""
    tightest: dict[tuple[Term, bool], Term] = {}
    for part in parts:
        is_lower = part.op is Op.NOT
        bound = part.args[0] if is_lower else part
        if bound.op is Op.AT_MOST:
            other = tightest.setdefault((bound.args[0], is_lower), bound)
            if other is not bound:
                tighter, looser = (bound, other) if (bound.data > other.data) == is_lower else (other, bound)
                tightest[bound.args[0], is_lower] = tighter
                yield negate(looser) if is_lower else looser


def conjuncts(term: Term) -> list[Term]:
    """Return the leaves of a nested conjunction, oldest first."""
    found: set[Term] = set()
    stack = [term]
    while stack:
        part = stack.pop()
        if part not in found:
            found.add(part)
            if part.op is Op.AND:
                stack.extend(part.args)
    return sorted((part for part in found if part.op is not Op.AND and part is not TRUE), key=by_age)


def consequences(term: Term, depth: int = 6) -> set[Term]:
    """Return the term's conjuncts and, for each disjunction among them, what all its disjuncts imply."""
    found = set(conjuncts(term))
    for part in list(found) if depth else ():
        if part.op is Op.NOT and part.args[0].op is Op.AND:
            found |= set.intersection(*(consequences(negate(each), depth - 1) for each in part.args[0].args))
    return found
