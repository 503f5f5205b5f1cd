"""The places at which a short string is split or has a part replaced, be they found by a part or a pattern.

Whatever is made here starts at a known place and is present under a condition, so no letter has to be moved.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ruleproof import logic
from ruleproof.logic import FALSE, TRUE, Term, integer, negate
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import ZERO
from ruleproof.symbolic.values.letters import Letters, joined

ALL = integer(-1)


class Cut(NamedTuple):
    """One of a list that has an entry for each place, up to and including the end of the room."""

    is_there: Term
    end: Term


def cuts_at(text: Letters, part: Letters) -> list[Cut]:
    return [Cut(hit, logic.add(integer(at), part.size)) for at, hit in enumerate(text.places_of(part))]


def _covers(earlier: Sequence[Cut], place: int) -> Term:
    reaching = (each for each in earlier if each.is_there is not FALSE and each.end.domain.high > place)
    return logic.any_of(logic.both(is_there, logic.less(integer(place), end)) for is_there, end in reaching)


def apart(cuts: Sequence[Cut], most: Term = ALL) -> list[Cut]:
    """Those that a search from the left takes, which do not overlap. With `most` below 0 it takes all."""
    taken = list[Cut]()
    for at, (is_there, end) in enumerate(cuts):
        is_wanted = (
            TRUE if most is ALL else logic.either(logic.less(most, ZERO), logic.less(count_of(taken), most))
        )
        taken.append(Cut(logic.all_of([is_there, is_wanted, negate(_covers(taken, at))]), end))
    return taken


def count_of(cuts: Sequence[Cut]) -> Term:
    return logic.add(ZERO, *(each.is_there for each in cuts))


def first_places(marks: Sequence[Term], otherwise: Term) -> list[Term]:
    """For each place, the first one from there on that is marked."""
    found = [otherwise]
    for at in reversed(range(len(marks))):
        found.append(logic.ite(marks[at], integer(at), found[-1]))
    return found[:0:-1]


def last_place(marks: Sequence[Term]) -> Term:
    """The last place that is marked, or -1."""
    found = ALL
    for at, is_marked in enumerate(marks):
        found = logic.ite(is_marked, integer(at), found)
    return found


def pieces(text: Letters, cuts: Sequence[Cut]) -> list[tuple[Term, Letters]]:
    """For each place: whether a piece starts there, and that piece. No cut may be empty."""
    ends = first_places([each.is_there for each in cuts], text.size)

    def starts(at: int) -> Term:
        return logic.any_of(
            logic.both(is_there, logic.equal(end, integer(at))) for is_there, end in cuts[:at]
        )

    return [(starts(at) if at else TRUE, text.between(integer(at), end)) for at, end in enumerate(ends)]


def replaced(ev: Evaluator, text: Letters, cuts: Sequence[Cut], new: Callable[[int], Letters]) -> Letters:
    """The text with what `new` gives for a place instead of the cut at it."""
    parts = []
    for at, cut in enumerate(cuts):
        if cut.is_there is not FALSE:
            parts.append(new(at).only_if(cut.is_there))
        stays = logic.both(text.has(at), negate(_covers(cuts[: at + 1], at)))
        parts.append(Letters.fixed(text.cls, text.codes[at : at + 1]).only_if(stays))
    return joined(ev, text.cls, parts)
