from colors import Score, Tally
from sides import retrieve

from ruleproof import theorem


def stands_for(tally: Tally, score: Score) -> bool:
    is_black = score.to_move == "black"
    is_same = (tally.discs, tally.mine) == (
        score.black + score.white,
        score.black if is_black else score.white,
    )
    return is_same and is_black == (tally.discs % 2 == 0)


@theorem
def it_retrieves_the_score(tally: Tally) -> bool:
    """`retrieve` must give the score that this tally stands for: the same discs, and the right player to
    move.

    Hint: Each move adds one disc, so their number tells you whose turn it is.
    """
    return stands_for(tally, retrieve(tally))
