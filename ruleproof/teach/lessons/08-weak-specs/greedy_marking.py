from typing import Literal

from greedy import best_move

from ruleproof import Nat, theorem
from ruleproof.teach.marking import ensures

Gains = tuple[Nat, Nat, Nat, Nat]
Move = Literal[0, 1, 2, 3]
accepts = ensures(best_move)


@theorem
def it_works_as_before(gains: Gains) -> bool:
    """`best_move` must still accept any gains, and pick a best move.

    Hint: Change only the postcondition.
    """
    return gains[best_move(gains)] == max(gains)


@theorem
def no_worse_move(gains: Gains, result: Move) -> bool:
    """Your postcondition would accept this result, which is not a best move.

    Hint: Compare the chosen move with each of the four.
    """
    return gains[result] == max(gains) or not accepts(gains, result)


@theorem
def any_best_move(gains: Gains, result: Move) -> bool:
    """Your postcondition says too much: it would refuse this result, which is a best move too.

    Hint: Leave ties open: the chosen move need only be as good as the others.
    """
    return gains[result] < max(gains) or accepts(gains, result)
