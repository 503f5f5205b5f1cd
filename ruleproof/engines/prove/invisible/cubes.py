"""The small sets of conditions that never hold together in the states of some small instances."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from operator import and_
from random import Random
from typing import Any, NamedTuple

from ruleproof.budget import Budget
from ruleproof.engines.prove.invisible.features import Features
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime.literals import write
from ruleproof.symbolic.obligations.calls import enabled_actions

_MOST_STATES, _MOST_FEATURES, _MOST_CUBES, _LONGEST = 400, 40, 400, 3


class Instance(NamedTuple):
    claim: MachineClaim
    package: str
    constants: Mapping[str, int]
    """The values of the free constants."""


class Literal(NamedTuple):
    text: str
    truth: bool
    is_swapped: bool = False
    """Whether `i` and `j` change places in it."""


Cube = tuple[Literal, ...]


def guesses(instances: Sequence[Instance], features: Features, budget: Budget) -> list[Cube]:
    """Cubes that hold of no two different processes."""
    samples = [(each, list(_states(each.claim, budget))) for each in instances]
    for state in (state for _, states in samples for state in states):
        features.note(state)
    texts = sorted(features.texts, key=len)[:_MOST_FEATURES]
    rows = {row for each in samples for row in _views(*each, features, texts, budget)}
    return _cubes(texts, sorted(rows), budget)


def _states(claim: MachineClaim, budget: Budget) -> Iterator[Any]:
    """They are taken in a random order, so that a search which is cut short has gone deep too."""
    random, pending = Random(0), list(claim.initials)
    seen = set(map(write, pending))
    for _ in range(_MOST_STATES):
        budget.check()
        if not pending:
            return
        yield (state := pending.pop(max(random.randrange(len(pending)) for _ in range(3))))
        with suppress(Exception):  # A trial at these values reports what the spec raises.
            for action in enabled_actions(claim, state):
                after = claim.advance(state, claim.operation_of(action), action.arguments)
                if (text := write(after)) not in seen:
                    seen.add(text)
                    pending.append(after)
    yield from pending[:_MOST_STATES]


def _views(
    instance: Instance, states: Sequence[Any], features: Features, texts: Sequence[str], budget: Budget
) -> Iterator[tuple[bool, ...]]:
    """For each two processes, the truth of each text and then of each with the two swapped."""
    names = features.names(instance.package, instance.constants.values())
    indexes = range(-1, max(instance.constants.values()) + 2)
    tests = [(eval(f"lambda s, i, j: {each}", names), _has_j(each)) for each in texts]

    def holds(test: Any, *arguments: Any) -> bool:
        with suppress(Exception):
            return bool(test(*arguments))
        return False

    for state in states:
        budget.check()
        own = {i: [is_pair or holds(test, state, i, None) for test, is_pair in tests] for i in indexes}
        rows = {
            (i, j): tuple(holds(t, state, i, j) if p else x for (t, p), x in zip(tests, own[i], strict=True))
            for i, j in itertools.permutations(indexes, 2)
        }
        yield from (row + rows[j, i] for (i, j), row in rows.items())


def _has_j(text: str) -> bool:
    return any(isinstance(each, ast.Name) and each.id == "j" for each in ast.walk(ast.parse(text)))


def _cubes(texts: Sequence[str], rows: Sequence[tuple[bool, ...]], budget: Budget) -> list[Cube]:
    """The minimal ones, shortest first. Each literal has the set of the rows where it holds, as bits."""
    everywhere, bits = (1 << len(rows)) - 1, dict[Literal, int]()
    for at, (is_swapped, text) in enumerate(itertools.product((False, True), texts)):
        column = sum(row[at] << place for place, row in enumerate(rows))
        is_global = is_swapped and column == bits[Literal(text, True)]
        if not is_global:
            bits[Literal(text, True, is_swapped)] = column
            bits[Literal(text, False, is_swapped)] = everywhere ^ column
    found: dict[frozenset[Literal], Cube] = {}
    for length in range(1, _LONGEST + 1):
        for cube in itertools.combinations(bits, length):
            parts = (part for size in range(1, length) for part in itertools.combinations(cube, size))
            if not reduce(and_, map(bits.__getitem__, cube)) and found.keys().isdisjoint(
                map(frozenset, parts)
            ):
                found[frozenset(cube)] = cube
        budget.check()
    return _without_mirrors(list(found.values()), bits)[:_MOST_CUBES]


def _without_mirrors(cubes: Sequence[Cube], known: Mapping[Literal, int]) -> list[Cube]:
    """A cube says the same with `i` and `j` swapped. One with a literal and its opposite says nothing."""
    kept: dict[frozenset[Literal], Cube] = {}
    for cube in cubes:
        pairs = ((each, each._replace(is_swapped=not each.is_swapped)) for each in cube)
        mirror = frozenset(other if other in known else own for own, other in pairs)
        if mirror not in kept and not any(each._replace(truth=not each.truth) in cube for each in cube):
            kept[frozenset(cube)] = cube
    return list(kept.values())
