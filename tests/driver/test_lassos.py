"""How a lasso is read against a formula, and how its failure is worded."""

import pytest

from ruleproof import Machine, always, eventually, infinitely_often, leads_to, until
from ruleproof.driver.counterexamples.lassos import how_it_fails
from ruleproof.project.claims.machines import Run, machine_claim


def tick(n: int) -> int:
    return n + 1 if n < 4 else 3


def low(n: int) -> bool:
    return n < 2


def one(n: int) -> bool:
    return n == 1


def four(n: int) -> bool:
    return n == 4


def nine(n: int) -> bool:
    return n == 9


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        (eventually(nine), "nine is never true"),
        (infinitely_often(low), "low is never true again"),
        (leads_to(four, low), "low is never true after four"),
        (eventually(always(four)), "four is false again and again"),
        (until(low, four), "low is false after step 2, before four is true"),
        (~eventually(one), "one is true after step 1"),
        (
            always(low) | ~infinitely_often(four),
            "low is false after step 2, and four is true again and again",
        ),
        (eventually(one) & always(low), "low is false after step 2, which breaks always(low)"),
        (
            leads_to(one, until(low, four)),
            "one is true after step 1, but low is false after step 2, before four is true",
        ),
        (leads_to(one, always(four)), "one is true after step 1, but four is false again and again"),
        (leads_to(one, until(low, ~eventually(one))), None),
        (leads_to(four, ~eventually(one) & until(~eventually(low), four)), None),
    ],
)
def test_a_failure_says_which_part_of_the_formula_fails(formula, words):
    claim = machine_claim(Machine(initial=0, operations=[tick], properties=[formula]))
    [goal] = [each for each in claim.goals if each.is_liveness]
    found = how_it_fails(claim, goal, Run(0, loop=3), [0, 1, 2, 3, 4, 3], ())
    assert found == (words and f"a fair run goes on for ever, and {words}")
