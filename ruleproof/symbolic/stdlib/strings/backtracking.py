"""Python's search for a match in a short string, for all its letters at once.

Without back references, what the rest of a pattern does from a place does not depend on how it got there. So
each part of the pattern is worked out once for each place, and a choice takes the first way that succeeds.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from ruleproof import logic
from ruleproof.logic import FALSE, TRUE, Term, integer, negate
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import ZERO
from ruleproof.symbolic.stdlib.strings.patterns import (
    Anchor,
    Boundary,
    Either,
    Group,
    Letter,
    Look,
    Node,
    Repeat,
    Row,
    walk,
)
from ruleproof.symbolic.stdlib.strings.unicode import tester
from ruleproof.symbolic.values.letters import Letters
from ruleproof.symbolic.values.matches import UNSET

_NEWLINE = Letter(((ord("\n"), ord("\n")),))


class Outcome(NamedTuple):
    succeeds: Term
    marks: tuple[Term, ...]
    """The start and the end of each group, as the last round that takes it leaves them."""

    def given(self, condition: Term) -> Outcome:
        return Outcome(logic.both(condition, self.succeeds), self.marks)

    def otherwise(self, other: Outcome) -> Outcome:
        if self.succeeds is FALSE or other.succeeds is FALSE:
            return other if self.succeeds is FALSE else self
        marks = tuple(logic.ite(self.succeeds, a, b) for a, b in zip(self.marks, other.marks, strict=True))
        return Outcome(logic.either(self.succeeds, other.succeeds), marks)


Rest = Callable[[int], Outcome]
"""What the rest of a pattern gives from a place within the string."""


class Backtracking:
    def __init__(self, ev: Evaluator, whole: Group, text: Letters, *, is_full: bool = False) -> None:
        self._ev, self._text = ev, text
        self._unset = (UNSET, UNSET) * sum(isinstance(each, Group) for each in walk(whole))
        self.failure = Outcome(FALSE, self._unset)
        self._whole = self._before(
            whole, lambda at: Outcome(self._anchor(Anchor.END, at) if is_full else TRUE, self._unset)
        )

    def at(self, place: int) -> Outcome:
        """The match that starts at a place."""
        return self._whole(place).given(logic.at_most(integer(place), self._text.size))

    def _has(self, letter: Letter, place: int) -> Term:
        if not 0 <= place < len(self._text.codes):
            return FALSE
        fits = letter.has(self._text.codes[place], lambda test, code: tester(self._ev, test)(code))
        return logic.both(self._text.has(place), fits)

    def _before(self, node: Node, rest: Rest) -> Rest:
        """The node, and then the rest."""
        match node:
            case Row(items):
                for each in reversed(items):
                    rest = self._before(each, rest)
                return rest
            case Either(options):
                ways = [self._before(each, rest) for each in options]
                return cache(lambda at: self._first([way(at) for way in ways]))
            case Group(number, body):
                inside = self._before(body, lambda at: _marked(rest(at), 2 * number + 1, at))
                return cache(lambda at: _marked(inside(at), 2 * number, at))
            case Repeat():
                return self._repeated(node, rest)
        condition, step = self._condition(node), isinstance(node, Letter)

        @cache
        def guarded(at: int) -> Outcome:
            self._ev.limiter.budget.spend()
            return self.failure if (holds := condition(at)) is FALSE else rest(at + step).given(holds)

        return guarded

    def _first(self, ways: list[Outcome]) -> Outcome:
        found = self.failure
        for each in reversed(ways):
            found = each.otherwise(found)
        return found

    def _repeated(self, node: Repeat, rest: Rest) -> Rest:
        is_endless = node.most > len(self._text.codes) + 1

        @cache
        def after(rounds: int) -> Rest:
            following = min(rounds + 1, node.least) if is_endless else rounds + 1
            again = self._before(node.body, lambda at: after(following)(at))
            if rounds < node.least or rounds == node.most:
                return again if rounds < node.least else rest
            ways = (again, rest) if node.is_greedy else (rest, again)
            return cache(lambda at: self._first([way(at) for way in ways]))

        return after(0)

    def _condition(self, node: Letter | Look | Boundary | Anchor) -> Callable[[int], Term]:
        match node:
            case Letter():
                return lambda at: self._has(node, at)
            case Anchor():
                return lambda at: self._anchor(node, at)
            case Boundary():
                return lambda at: self._boundary(node, at)
        look = self._before(node.body, lambda at: Outcome(TRUE, self._unset))
        return lambda at: logic.iff(
            look(at - node.behind).succeeds if at >= node.behind else FALSE,
            logic.boolean(not node.is_negated),
        )

    def _boundary(self, node: Boundary, place: int) -> Term:
        is_inside = logic.iff(self._has(node.word, place - 1), self._has(node.word, place))
        if not node.is_negated:
            return negate(is_inside)
        # Whether the empty string has a place that is no boundary depends on the version of Python.
        return is_inside if re.match(r"\B", "") else logic.both(is_inside, self._text.has(0))

    def _anchor(self, anchor: Anchor, place: int) -> Term:
        if anchor in (Anchor.START, Anchor.LINE_START):
            follows_a_line = self._has(_NEWLINE, place - 1) if anchor is Anchor.LINE_START else FALSE
            return logic.either(logic.boolean(place == 0), follows_a_line)
        ends_a_line = FALSE if anchor is Anchor.END else self._has(_NEWLINE, place)
        if anchor is Anchor.LAST_LINE_END:
            ends_a_line = logic.both(ends_a_line, self._anchor(Anchor.END, place + 1))
        return logic.either(logic.equal(self._text.size, integer(place)), ends_a_line)


def _marked(outcome: Outcome, slot: int, place: int) -> Outcome:
    """A later round that sets the mark again wins."""
    marks = list(outcome.marks)
    marks[slot] = logic.ite(logic.less(marks[slot], ZERO), integer(place), marks[slot])
    return Outcome(outcome.succeeds, tuple(marks))
