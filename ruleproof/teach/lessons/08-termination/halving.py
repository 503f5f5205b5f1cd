"""Dots and Boxes: the side of the largest square board that so many dots can make."""

from icontract import ensure

from ruleproof import Nat, decreases, loop_invariant


def rounds_left(low: int, high: int) -> int:
    return high  # Change this first.


def middle(low: int, high: int) -> int:
    return (low + high) // 2


@ensure(lambda dots, result: result * result <= dots < (result + 1) * (result + 1))
def largest_side(dots: Nat) -> Nat:
    low, high = 0, dots
    while low < high:
        loop_invariant(low >= 0 and low * low <= dots < (high + 1) * (high + 1))
        decreases(rounds_left(low, high))
        side = middle(low, high)
        if side * side <= dots:
            low = side
        else:
            high = side - 1
    return low
