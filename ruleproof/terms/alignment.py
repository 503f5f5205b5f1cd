"""Puts together the summands that speak of the same place.

`len(after) - len(before)` is hard for a solver as two totals, and easy as a sum of differences, one for
each square. The normal form of a sum has forgotten the squares, so they are found again here: two
summands belong together if they depend on a variable that few of the others depend on.
"""

from __future__ import annotations

from collections.abc import Sequence

from ruleproof.terms.term import Op, Term

_MOST_OWNERS = 6
"""A term under more summands than this, such as the piece that moves, says nothing about a place."""

_DEEPEST = 8


def places(summands: Sequence[Term]) -> list[list[int]]:
    """The positions of the summands in groups, which are in the order of their variables."""
    owners: dict[Term, set[int]] = {}
    frontier = {(summand, at) for at, summand in enumerate(summands)}
    near: list[list[tuple[int, Term]]] = [[] for _ in summands]
    for depth in range(_DEEPEST):
        for term, at in frontier:
            owners.setdefault(term, set()).add(at)
            if term.op is Op.VARIABLE:
                near[at].append((depth, term))
        frontier = {
            (arg, at)
            for term, at in frontier
            if len(owners[term]) <= _MOST_OWNERS
            for arg in term.args
            if not arg.is_constant and at not in owners.get(arg, ())
        }
    groups: dict[int, list[int]] = {}
    for at, summand in enumerate(summands):
        shared = [
            (depth, len(owners[each]), each.serial) for depth, each in near[at] if len(owners[each]) > 1
        ]
        rare = [key for key in shared if key[1] <= _MOST_OWNERS] or shared
        groups.setdefault(min(rare)[-1] if rare else summand.serial, []).append(at)
    return [groups[serial] for serial in sorted(groups)]
