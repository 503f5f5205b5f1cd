from icontract import require
from leader import leads_so_far

from ruleproof import theorem


def after_a_round(scores: list[int], seen: int, best: int) -> int:
    return seen if scores[seen] > scores[best] else best


@theorem
@require(lambda scores: len(scores) > 1)
def entry(scores: list[int]) -> bool:
    """Entry: with these scores, your invariant is false before the first round.

    Hint: At the start, only player 0 has been seen.
    """
    return bool(leads_so_far(scores, 1, 0))


@theorem
@require(lambda scores, seen, best: 0 < seen < len(scores) and not 0 <= best < len(scores))
def the_index_is_in_range(scores: list[int], seen: int, best: int) -> bool:
    """Your invariant must be false here, where `best` is no player.

    Hint: Say what range `best` is in, before you use it as an index.
    """
    return not leads_so_far(scores, seen, best)


@theorem
@require(lambda scores, seen, best: 0 <= best < len(scores) and 0 < seen < len(scores) - 1)
def upkeep(scores: list[int], seen: int, best: int) -> bool:
    """Upkeep: your invariant is true here, and false one round later.

    Hint: Speak only of the players before `seen`, and leave ties open.
    """
    best_then = after_a_round(scores, seen, best)
    return not leads_so_far(scores, seen, best) or bool(leads_so_far(scores, seen + 1, best_then))


@theorem
@require(lambda scores, best: 0 <= best < len(scores) and len(scores) > 1)
def leaving(scores: list[int], best: int) -> bool:
    """Exit: your invariant allows this before the last round, which then ends without the highest score.

    Hint: Compare `scores[best]` with the score of every player before `seen`.
    """
    seen = len(scores) - 1
    result = after_a_round(scores, seen, best)
    return not leads_so_far(scores, seen, best) or all(score <= scores[result] for score in scores)
