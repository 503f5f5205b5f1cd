"""What this interpreter says of each letter, as terms.

A function of code points changes its value at few of them. It is computed once for all, and is then a tree of
comparisons over just those of its steps that the code's domain reaches.
"""

from __future__ import annotations

import itertools
import operator
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from ruleproof import logic
from ruleproof.logic import Op, Term, integer
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.values.letters import READS_UNICODE

LetterTest = Callable[[Any], Any]
Runs = Iterable[tuple[int, int]]
"""Each code point at which a function takes a new value, with that value."""

_TIERS = (1 << 8, 1 << 12, sys.maxunicode + 1)
"""A function is computed for the least of these counts of code points that will do."""
_FEW_STEPS = 32
_SHORT_IN_UNICODE = (str.isspace, str.isdecimal, str.isdigit, str.isascii)


class Steps:
    """A function of code points."""

    def __init__(self, runs: Callable[[int], Runs]) -> None:
        """`runs` gives those of the code points below a count, starting at 0."""
        self._runs = cache(lambda count: tuple(zip(*runs(count), strict=True)))
        self._terms: dict[Term, Term] = {}

    def _steps(self, code: Term) -> tuple[Sequence[int], Sequence[int]]:
        """The starts and the values of the steps that the code can lie on."""
        low, high, _ = code.domain
        starts, values = self._runs(next((each for each in _TIERS if high < each), _TIERS[-1]))
        reached = slice(max(0, bisect_right(starts, low) - 1), max(1, bisect_right(starts, high)))
        return starts[reached], values[reached]

    def at(self, code: Term) -> Term:
        """A choice between letters is made outside, so that each letter of the inputs is looked up once."""
        if (found := self._terms.get(code)) is None:
            if code.op is Op.ITE:
                found = logic.ite(code.args[0], *map(self.at, code.args[1:]))
            elif code.op is Op.SELECT:
                found = logic.select(code.args[0], list(map(self.at, code.args[1:])))
            else:
                found = self._of_a_leaf(code)
            self._terms[code] = found
        return found

    def _of_a_leaf(self, code: Term) -> Term:
        starts, values = self._steps(code)
        return _tree(code, starts, [logic.boolean(v) if type(v) is bool else integer(v) for v in values])


class Shifts(Steps):
    """A function that is given by how far it moves each code point."""

    def _of_a_leaf(self, code: Term) -> Term:
        starts, shifts = self._steps(code)
        if len(starts) > _FEW_STEPS:
            return logic.add(code, super()._of_a_leaf(code))
        ends = [*starts[1:], None]
        moved = [
            logic.add(integer(start) if end == start + 1 else code, integer(shift))
            for start, end, shift in zip(starts, ends, shifts, strict=True)
        ]
        return _tree(code, starts, moved)


def _tree(code: Term, starts: Sequence[int], leaves: Sequence[Term]) -> Term:
    if len(leaves) == 1:
        return leaves[0]
    half = len(leaves) // 2
    below, above = _tree(code, starts[:half], leaves[:half]), _tree(code, starts[half:], leaves[half:])
    return logic.ite(logic.less(code, integer(starts[half])), below, above)


def all_letters(cls: type, count: int) -> Iterator[Any]:
    return map(chr, range(count)) if cls is str else (bytes([each]) for each in range(min(count, 256)))


def runs_with(exceptions: Iterable[tuple[int, int]], usual: int) -> Runs:
    """The runs of a function that has its usual value at all but some code points."""
    points = dict(exceptions)
    places = sorted({0, *points, *(each + 1 for each in points)})
    rows = ((at, points.get(at, usual)) for at in places)
    return (next(run) for _, run in itertools.groupby(rows, operator.itemgetter(1)))


@cache
def _table(test: LetterTest, cls: type) -> Steps:
    def runs(count: int) -> Runs:
        passed = bytes(map(bool, map(test, all_letters(cls, count))))
        start = 0
        while start >= 0:
            yield start, bool(passed[start])
            start = passed.find(1 - passed[start], start)

    return Steps(runs)


def tester(ev: Evaluator, test: LetterTest, cls: type = str) -> Callable[[Term], Term]:
    """The condition that the test holds of the letter with a code."""
    if cls is str and test not in _SHORT_IN_UNICODE:
        ev.summaries.depend_on(READS_UNICODE)
    return _table(test, cls).at


@cache
def _recasing(method: Callable[[Any], Any], cls: type) -> list[Steps]:
    @cache
    def changed(count: int) -> dict[int, Any]:
        differs = map(operator.ne, map(method, all_letters(cls, count)), all_letters(cls, count))
        codes = itertools.compress(itertools.count(), differs)
        return {each: method(chr(each) if cls is str else bytes([each])) for each in codes}

    def shifts(count: int) -> Runs:
        return runs_with(((code, ord(new[:1]) - code) for code, new in changed(count).items()), 0)

    def further(at: int) -> Steps:
        return Steps(
            lambda count: runs_with(((c, ord(n[at])) for c, n in changed(count).items() if n[at:]), 0)
        )

    return [Shifts(shifts), further(1), further(2)]


def recased(ev: Evaluator, method: Callable[[Any], Any], cls: type, code: Term) -> list[Term]:
    """What a change of case makes of one letter: three codes, of which the last two are 0 for none."""
    if cls is str:
        ev.summaries.depend_on(READS_UNICODE)
    return [each.at(code) for each in _recasing(method, cls)]
