from halving import middle, rounds_left
from icontract import require

from ruleproof import Nat, theorem


@theorem
@require(lambda low, high: low < high)
def it_halves(low: Nat, high: Nat) -> bool:
    """`middle` must be halfway between `low` and `high`, rounded one way or the other.

    Hint: Change only the way in which it rounds.
    """
    return abs(2 * middle(low, high) - low - high) <= 1


@theorem
@require(lambda low, high: low < high)
def it_is_natural(low: Nat, high: Nat) -> bool:
    """`rounds_left` must not be negative in a round that starts like this.

    Hint: In a round, `low < high`. Which way round do you subtract?
    """
    return rounds_left(low, high) >= 0


@theorem
@require(lambda low, high: low < high)
def it_falls(low: Nat, high: Nat) -> bool:
    """`rounds_left` must fall in a round that starts like this, whichever half is kept.

    Hint: One half raises `low` and the other lowers `high`. The variant must notice both.
    """
    side = middle(low, high)
    halves = ((side, high), (low, side - 1))
    return all(start >= end or rounds_left(start, end) < rounds_left(low, high) for start, end in halves)
