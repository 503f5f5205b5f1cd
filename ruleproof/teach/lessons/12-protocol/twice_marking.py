from icontract import require
from postal import Number
from twice import is_new

from ruleproof import Nat, theorem


@theorem
@require(lambda number, played: number <= played <= 3)
def no_move_twice(number: Number, played: Nat) -> bool:
    """Bob has played this move, so it is not new.

    Hint: Compare the letter's number with `played`.
    """
    return not is_new(number, played)


@theorem
@require(lambda number, played: number == played + 1)
def every_move_once(number: Number, played: Nat) -> bool:
    """Bob is waiting for this move, so it is new. A protocol that does nothing is safe, and useless.

    Hint: The next move has the number `played + 1`.
    """
    return bool(is_new(number, played))
