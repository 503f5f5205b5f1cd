"""Boolean connectives. Only NOT and AND exist as nodes, so each rule is written once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from operator import attrgetter

from ruleproof.logic.term import AND, AT_MOST, EQUAL, FALSE, NOT, TRUE, Term, by_age, known, node

_WIDEST_FLATTENED = 12
"""Copying wider conjunctions into their parents would make long chains quadratic."""

_WIDEST_RESOLVED = 24
"""Each change by a clause starts the pass again, which is quadratic too."""

_OPPOSITE = attrgetter("opposite")
_pairs: dict[tuple[Term, Term], Term] = {}


def negate(term: Term) -> Term:
    if (opposite := term.opposite) is None:
        opposite = term.opposite = node(NOT, (term,))
        opposite.opposite = term
    return opposite


def both(a: Term, b: Term) -> Term:
    if a is TRUE or a is b or b is FALSE:
        return b
    if b is TRUE or a is FALSE:
        return a
    if (found := _pairs.get((a, b))) is None:
        found = _pairs[a, b] = all_of((a, b))
    return found


def either(a: Term, b: Term) -> Term:
    if a is FALSE or a is b or b is TRUE:
        return b
    return a if b is FALSE or a is TRUE else negate(both(negate(a), negate(b)))


def any_of(terms: Iterable[Term]) -> Term:
    return negate(all_of(map(negate, terms)))


def all_of(terms: Iterable[Term]) -> Term:
    parts: dict[Term, None] = {}
    for term in terms:
        if term.op is AND and len(term.args) <= _WIDEST_FLATTENED:
            for part in term.args:
                parts[part] = None
        elif term is FALSE:
            return FALSE
        elif term is not TRUE:
            parts[term] = None
    if len(parts) < 2:
        return next(iter(parts), TRUE)
    args = tuple(sorted(parts, key=by_age))
    if (existing := known(AND, args)) is not None:
        return existing
    simpler = _resolved(parts)
    return node(AND, args) if simpler is None else all_of(simpler)


def _resolved(parts: dict[Term, None]) -> list[Term] | None:
    """Simplify each conjunct by the others. Return None if nothing changes."""
    pinned: dict[Term, int] = {}
    negations, bounds = [], []
    for part in parts:
        if (op := part.op) is NOT:
            negations.append(part)
            op = part.args[0].op
        elif op is EQUAL and pinned.setdefault(part.args[0], part.data) != part.data:
            return [FALSE]
        if op is AT_MOST:
            bounds.append(part)
    if len(bounds) > 1 and (looser := set(_looser_bounds(bounds))):
        return [part for part in parts if part not in looser]
    changes: dict[Term, Term] = {}
    excluded: dict[Term, list[int]] = {}
    is_narrow, keys = len(parts) <= _WIDEST_RESOLVED, parts.keys()
    for part in negations:
        denied = part.args[0]
        if denied in parts:
            return [FALSE]
        if denied.op is EQUAL:
            subject = denied.args[0]
            if subject in pinned and pinned[subject] != denied.data:
                changes[part] = TRUE
            if subject not in excluded:
                excluded[subject] = [denied.data]
                continue
            (values := excluded[subject]).append(denied.data)
            if len(values) >= (size := subject.domain.size) and sum(map(subject.domain.has, values)) == size:
                return [FALSE]
        elif is_narrow and denied.op is AND and len(denied.args) <= _WIDEST_FLATTENED:
            # A conjunct that changes can no longer justify another change, and so each ends the pass.
            if not keys.isdisjoint(map(_OPPOSITE, denied.args)):
                changes[part] = TRUE
                break
            if not keys.isdisjoint(denied.args):
                changes[part] = negate(all_of([each for each in denied.args if each not in parts]))
                break
    return [changes.get(part, part) for part in parts] if changes else None


def _looser_bounds(parts: Iterable[Term]) -> Iterator[Term]:
    """Yield each bound that a tighter one on the same subject, in the same direction, makes redundant."""
    tightest: dict[tuple[Term, bool], Term] = {}
    for part in parts:
        is_lower = part.op is NOT
        bound = part.args[0] if is_lower else part
        other = tightest.setdefault((bound.args[0], is_lower), bound)
        if other is not bound:
            tighter, looser = (bound, other) if (bound.data > other.data) == is_lower else (other, bound)
            tightest[bound.args[0], is_lower] = tighter
            yield negate(looser) if is_lower else looser


def conjuncts(term: Term) -> list[Term]:
    """Return the leaves of a nested conjunction, oldest first."""
    if term.op is not AND:
        return [] if term is TRUE else [term]
    found, inner = {term}, [term]
    leaves: list[Term] = []
    for conjunction in inner:
        for part in conjunction.args:
            if part not in found:
                found.add(part)
                (inner if part.op is AND else leaves).append(part)
    return sorted(leaves, key=by_age)


def consequences(term: Term, depth: int = 6) -> set[Term]:
    """Return the term's conjuncts and, for each disjunction among them, what all its disjuncts imply."""
    found = set(conjuncts(term))
    for part in list(found) if depth else ():
        if part.op is NOT and part.args[0].op is AND:
            found |= set.intersection(*(consequences(negate(each), depth - 1) for each in part.args[0].args))
    return found
