"""Azul: a player's score after a round."""

from icontract import ensure, require

from ruleproof import Nat


@require(lambda score, run, dropped: score + run - 2 * dropped >= (13 if run == 5 else 20))
@ensure(lambda result: result >= 20)
def after_round(score: int, run: Nat, dropped: Nat) -> int:
    score = score + run
    if run == 5:
        score = score + 7
    score = score - 2 * dropped
    return score
