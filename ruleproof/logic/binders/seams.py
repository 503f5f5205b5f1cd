"""Cuts a window where terms test its variable, which is where sequences were joined."""

from __future__ import annotations

from collections.abc import Sequence

from ruleproof.logic.arithmetic import maximum, minimum
from ruleproof.logic.binders.ranges import Window, threshold, varying
from ruleproof.logic.linear import add
from ruleproof.logic.rewrite import substitute
from ruleproof.logic.term import Op, Term, boolean, integer

_MOST_CUTS = 3


def seams(
    window: Window, terms: Sequence[Term], cuts: int = _MOST_CUTS
) -> list[tuple[Window, dict[Term, Term]]]:
    """The parts of the window in order, each with the truth there of the tests that it was cut at."""
    index, low, high = window
    tests = (each.args[0] for each in reversed(varying([index], terms)) if each.op is Op.ITE)
    for test in tests if cuts else ():
        if (found := threshold(index, test)) is not None and not found.is_equality:
            cut = maximum(low, minimum(add(found.point, integer(1)), high))
            halves = (
                (Window(index, low, cut), not found.is_negated),
                (Window(index, cut, high), found.is_negated),
            )
            return [
                (part, {test: boolean(truth), **inner})
                for half, truth in halves
                for part, inner in seams(half, substitute(terms, {test: boolean(truth)}), cuts - 1)
            ]
    return [(window, {})]
