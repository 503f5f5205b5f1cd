"""Dots and Boxes: how many lines has a board of n × n boxes?"""

from ruleproof import Nat, theorem


def lines(n: Nat) -> int:
    """A new row and column have 2n - 1 boxes. Each needs two more lines, and the two at the ends a third."""
    return 0 if n == 0 else lines(n - 1) + 4 * n


def closed_form(n: Nat) -> int:
    return 2 * n * (n + 1)


@theorem
def the_formula_is_right(n: Nat) -> bool:
    if n > 0:
        assert the_formula_is_right(n - 1)
    return lines(n) == closed_form(n)
