"""Translates a temporal formula to an automaton that accepts the runs which break it.

A state of the automaton is a set of obligations: formulas that must hold from the next state of the run. To
read a state, each obligation is unfolded once. `until(a, b)` becomes "b now" or "a now, and the same again
next", and the second way *postpones* it. A run is accepted unless it postpones some `until` for ever. This is
generalized Büchi acceptance on transitions (Couvreur, "On-the-fly verification of linear temporal logic").

A *letter* has a bit for each predicate that is true in a state. Only the letters that occur are read, so no
reasoning about predicates is needed, and a way that asks for more than another way does is dropped.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_
from typing import Literal, NamedTuple

from ruleproof.project.claims.goals import Formula, Part

MOST_STATES, MOST_UNTILS, MOST_LETTERS = 1000, 60, 1 << 16
_MOST_STEPS = 3_000_000


class TooLarge(Exception):
    """The formula is beyond a limit, which the message names."""


@dataclass(frozen=True)
class Automaton:
    """Its tables have a row for each state and letter, in that order. A run starts in one further state."""

    states: int
    transitions: list[dict[int, int]]
    """Each target maps to the bits of the `until`s that are postponed on the way to it."""
    accepts_end: list[bool]
    """Whether a run is accepted that has this letter for ever."""
    can_recur: list[bool]
    """For each state, whether it lies on a cycle that postpones nothing for ever."""


class _Node(NamedTuple):
    """A formula in negation normal form. `release` is the dual of `until`.

    The parts are the numbers of earlier nodes, or for `is` and `is not` the number of a predicate.
    """

    form: Literal["is", "is not", "and", "or", "until", "release"]
    parts: tuple[int, ...]


_TRUE, _FALSE = 0, 1


class Tableau:
    """A *way* to meet formulas is a set of bits: the obligations that it leaves, above what it postpones."""

    def __init__(self, formula: Part) -> None:
        self.atoms = list(dict.fromkeys(formula.atoms())) if isinstance(formula, Formula) else [formula]
        self._nodes = [_Node("and", ()), _Node("or", ())]
        self._root = self._normal(formula, False)
        untils = [at for at, node in enumerate(self._nodes) if node.form == "until"]
        if len(untils) > MOST_UNTILS:
            raise TooLarge(f"its negation waits for more than {MOST_UNTILS} things")
        self._postponed = {at: 1 << bit for bit, at in enumerate(untils)}
        # `always(x)` brings the obligation `x` with it. Having `x` or not then makes no second state.
        self._obliges: list[int] = []
        for at, (form, parts) in enumerate(self._nodes):
            implied = parts if form == "and" else parts[1:] if form == "release" else ()
            own = (form in ("until", "release")) << MOST_UNTILS + at
            self._obliges.append(reduce(or_, (self._obliges[each] for each in implied), own))
        self._steps = 0

    def _node(self, node: _Node) -> int:
        if node not in self._nodes:
            self._nodes.append(node)
        return self._nodes.index(node)

    def _until(self, meanwhile: int, goal: int, holds: bool) -> int:
        return self._node(_Node("until" if holds else "release", (meanwhile, goal)))

    def _eventually(self, goal: int, holds: bool) -> int:
        """Give `eventually(goal)`, or its dual `always(goal)`."""
        return self._until(_TRUE if holds else _FALSE, goal, holds)

    def _joined(self, parts: Iterable[int], is_conjunction: bool) -> int:
        kept = set(parts)
        settled = {each: lasting for each in kept if (lasting := self._settled(each)) is not None}
        if is_conjunction and len(settled) > 1:
            # Things that each come to stay also come to stay together, which takes one guess and not many.
            together = self._eventually(self._joined(settled.values(), True), False)
            kept = kept - settled.keys() | {self._eventually(together, True)}
        return self._node(_Node("and" if is_conjunction else "or", tuple(sorted(kept))))

    def _settled(self, number: int) -> int | None:
        """Give `x` if the node is `eventually(always(x))`."""
        match self._nodes[number]:
            case _Node("until", (meanwhile, goal)) if meanwhile == _TRUE:
                form, parts = self._nodes[goal]
                return parts[1] if form == "release" and parts[0] == _FALSE else None
        return None

    def _normal(self, formula: Part, holds: bool) -> int:
        """Give the node of the formula, or of its negation."""
        if not isinstance(formula, Formula):
            return self._node(_Node("is" if holds else "is not", (self.atoms.index(formula),)))
        first, last = formula.parts[0], formula.parts[-1]
        match formula.form:
            case "~":
                return self._normal(first, not holds)
            case "&" | "|":
                parts = (self._normal(each, holds) for each in formula.parts)
                return self._joined(parts, (formula.form == "&") == holds)
            case "until":
                return self._until(self._normal(first, holds), self._normal(last, holds), holds)
            case "eventually":
                return self._eventually(self._normal(last, holds), holds)
            case "always":
                each_time = self._normal(last, holds)
            case "infinitely_often":
                each_time = self._eventually(self._normal(last, holds), holds)
            case "leads_to":
                cases = self._normal(first, not holds), self._normal(formula.response, holds)
                each_time = self._joined(cases, not holds)
            case other:
                raise AssertionError(other)
        return self._eventually(each_time, not holds)

    def automaton(self, letters: Sequence[int]) -> Automaton:
        """Raises `TooLarge`."""
        self._steps = 0
        ways, lasting = list(map(self._unfolded, letters)), list(map(self._true_for_ever, letters))
        numbers: dict[int, int] = {}
        states: list[int] = []

        def row(found: list[int]) -> dict[int, int]:
            targets: dict[int, int] = {}
            for way in found:
                target, postponed = divmod(way, 1 << MOST_UNTILS)
                if (number := numbers.setdefault(target, len(states))) == len(states):
                    states.append(target)
                # Two ways to one target are one transition, since a cycle can take them in turn.
                targets[number] = targets.get(number, postponed) & postponed
            if len(states) > MOST_STATES:
                raise TooLarge(f"its automaton has more than {MOST_STATES:,} states")
            return targets

        first = [row(each[self._root]) for each in ways]
        transitions = []
        for state in states:
            obligations = list(_bits(state))
            transitions += [row(self._all(each[at] for at in obligations)) for each in ways]
        ends = [state & each == state for state in states for each in lasting]
        return Automaton(len(states), transitions + first, ends, _recurring(transitions, len(letters)))

    def _unfolded(self, letter: int) -> list[list[int]]:
        """Give for each node the ways to meet it in a state with this letter."""
        self._spend(len(self._nodes))
        ways: list[list[int]] = []
        for at, (form, parts) in enumerate(self._nodes):
            if form in ("is", "is not"):
                ways.append([0] * ((letter >> parts[0] & 1) == (form == "is")))
                continue
            of_parts = [ways[each] for each in parts]
            again = [self._obliges[at] | self._postponed.get(at, 0)]
            if form == "and":
                ways.append(self._all(of_parts))
            elif form == "or":
                ways.append(self._any(of_parts))
            elif form == "until":
                ways.append(self._any([of_parts[1], self._all([of_parts[0], again])]))
            else:
                ways.append(self._all([of_parts[1], self._any([of_parts[0], again])]))
        return ways

    def _true_for_ever(self, letter: int) -> int:
        """Give a bit for each node that holds of a run in which the letter never changes."""
        truths: list[bool] = []
        for form, parts in self._nodes:
            if form in ("is", "is not"):
                truths.append((letter >> parts[0] & 1) == (form == "is"))
            elif form in ("and", "or"):
                truths.append((all if form == "and" else any)(truths[each] for each in parts))
            else:
                truths.append(truths[parts[1]])
        return sum(truth << at for at, truth in enumerate(truths))

    def _all(self, choices: Iterable[list[int]]) -> list[int]:
        ways = [0]
        for more in choices:
            self._spend(len(ways) * len(more))
            ways = self._any([[way | each for way in ways for each in more]])
        return ways

    def _any(self, choices: Iterable[list[int]]) -> list[int]:
        """Keep only the ways that do not ask for all that another asks for."""
        least: list[int] = []
        for way in sorted({way for each in choices for way in each}):
            self._spend(len(least))
            if all(way & each != each for each in least):
                least.append(way)
        return least

    def _spend(self, steps: int) -> None:
        self._steps += steps + 4
        if self._steps > _MOST_STEPS:
            raise TooLarge("its automaton has too many transitions")


def _bits(number: int) -> Iterator[int]:
    return (at for at in range(number.bit_length()) if number >> at & 1)


def _recurring(transitions: list[dict[int, int]], letters: int) -> list[bool]:
    states = range(len(transitions) // letters)
    rows = [transitions[state * letters : (state + 1) * letters] for state in states]
    reach = [sum(1 << target for target in set().union(*each)) for each in rows]
    for middle in states:
        reach = [each | reach[middle] if each >> middle & 1 else each for each in reach]
    # The states on cycles that reach the same states are one strongly connected component.
    inside: dict[int, list[int]] = {}
    for state in states:
        arrows = (arrow for row in rows[state] for arrow in row.items())
        back = (postponed for target, postponed in arrows if reach[target] >> state & 1)
        inside.setdefault(reach[state], []).extend(back)
    accepts = {key: reduce(and_, each, -1) == 0 for key, each in inside.items()}
    return [bool(reach[state] >> state & 1) and accepts[reach[state]] for state in states]
