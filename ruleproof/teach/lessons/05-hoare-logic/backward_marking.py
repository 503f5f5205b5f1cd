from backward import after_round

from ruleproof import Nat, theorem
from ruleproof.teach.marking import requires

allows = requires(after_round)


def right_score(score: int, run: Nat, dropped: Nat) -> int:
    return score + (12 if run == 5 else run) - 2 * dropped


@theorem
def it_is_the_weakest(score: int, run: Nat, dropped: Nat) -> bool:
    """These arguments give at least 20, so the weakest precondition allows them. Yours is too strong.

    Hint: Run the body on them. Have you counted the 7 for a run of five, and allowed exactly 20?
    """
    return right_score(score, run, dropped) < 20 or allows(score, run, dropped)


@theorem
def it_is_strong_enough(score: int, run: Nat, dropped: Nat) -> bool:
    """These arguments give less than 20, and your precondition allows them.

    Hint: Carry `score >= 20` up through each statement in turn.
    """
    return right_score(score, run, dropped) >= 20 or not allows(score, run, dropped)
