"""Who has the highest score?"""

from icontract import ensure, require

from ruleproof import decreases, loop_invariant


def leads_so_far(scores: list[int], seen: int, best: int) -> bool:
    return 0 <= best < seen and all(scores[player] <= scores[best] for player in range(seen))


@require(lambda scores: len(scores) > 0)
@ensure(lambda scores, result: 0 <= result < len(scores))
@ensure(lambda scores, result: all(score <= scores[result] for score in scores))
def leader(scores: list[int]) -> int:
    seen, best = 1, 0
    while seen < len(scores):
        loop_invariant(leads_so_far(scores, seen, best))
        decreases(len(scores) - seen)
        if scores[seen] > scores[best]:
            best = seen
        seen += 1
    return best
