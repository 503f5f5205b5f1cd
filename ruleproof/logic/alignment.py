"""Puts together the summands that speak of the same place.

`len(after) - len(before)` is hard for a solver as two totals, and easy as a sum of differences, one for
each square. The normal form of a sum has forgotten the squares, so they are found again here: two
summands belong together if they depend on a variable that few of the others depend on.
"""

from __future__ import annotations

from collections.abc import Sequence

from ruleproof.logic.term import Op, Term, postorder

_MOST_OWNERS = 6
"""A term under more summands than this, such as the piece that moves, says nothing about a place."""

_MOST_DEPTH = 8
_FEWEST_SUMMANDS = 4


def places(summands: Sequence[Term]) -> list[list[int]]:
    """Group the positions of the summands by place. Groups that depend on one another are adjacent."""
    if len(summands) < _FEWEST_SUMMANDS:
        return [[at] for at in range(len(summands))]
    owners: dict[Term, set[int]] = {}
    frontier = {(summand, at) for at, summand in enumerate(summands)}
    near: list[list[tuple[int, Term]]] = [[] for _ in summands]
    for depth in range(_MOST_DEPTH):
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
    part_of = _independent_parts(summands)
    common = {term.serial for term, users in owners.items() if 2 * len(users) > len(summands)}
    groups: dict[tuple[int, int], list[int]] = {}
    for at, summand in enumerate(summands):
        shared = [
            (depth, len(owners[each]), each.serial) for depth, each in near[at] if len(owners[each]) > 1
        ]
        *_, anchor = min(
            [key for key in shared if key[1] <= _MOST_OWNERS] or shared, default=(summand.serial,)
        )
        # A variable that is near most of the summands, such as the turn, must not join separate parts.
        groups.setdefault((anchor, part_of[at] * (anchor in common)), []).append(at)
    return [groups[key] for key in sorted(groups, key=lambda each: (part_of[groups[each][0]], each))]


def _independent_parts(summands: Sequence[Term]) -> list[int]:
    """Number the summands, alike for two that share a variable, unless most summands share that one."""
    users: dict[Term, int] = {}
    for at, summand in enumerate(summands):
        users[summand] = users.get(summand, 0) | 1 << at
    parts = [1 << at for at in range(len(summands))]
    for term in reversed(postorder(summands)):
        for arg in term.args:
            users[arg] = users.get(arg, 0) | users[term]
        if term.op is Op.VARIABLE and 1 < users[term].bit_count() <= max(2, len(summands) // 2):
            joined = sum(part for part in parts if part & users[term])
            parts = [joined, *(part for part in parts if not part & joined)]
    return [next(part for part in parts if part >> at & 1) for at in range(len(summands))]
