"""Reversi never has more than 64 discs: a proof by induction."""

from counts import START, Counts, Flips, can_move, move, the_discs_fit
from icontract import require

from ruleproof import theorem


def lemma(counts: Counts) -> bool:
    return counts.mine + counts.theirs + counts.empty == 64


@theorem
def it_holds_at_the_start() -> bool:
    return lemma(START)


@theorem
@require(lambda counts, flips: lemma(counts) and can_move(counts, flips))
def every_move_keeps_it(counts: Counts, flips: Flips) -> bool:
    return lemma(move(counts, flips))


@theorem
@require(lambda counts: lemma(counts))
def it_is_enough(counts: Counts) -> bool:
    return the_discs_fit(counts)
