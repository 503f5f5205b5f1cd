from dataclasses import replace

import pytest

from ruleproof.budget import OutOfTime
from ruleproof.driver.deciding.dispatch import decide
from ruleproof.driver.planning import plan
from ruleproof.driver.tasks import Command, Options
from ruleproof.engines.prove import functions, widening, witnesses
from ruleproof.project.loading.targets import resolve
from ruleproof.solvers.queries import Undecided
from ruleproof.solvers.scheduler import REST

COUNTING = """
@ensure(lambda n, result: result == n)
def count(n: Nat) -> Nat:
    total = 0
    while total < n:
        {marks}
        total += 1
    return total
"""
ENDLESS = COUNTING.format(marks="total -= total == 10**6")
"""No invariant proves this, so it stays `bounded`."""


@pytest.mark.parametrize(
    ("text", "strategies"),
    [
        ("@theorem\ndef t(n: int) -> bool: return n < n + 1", ("unrolling",)),
        ("@theorem(split='n')\ndef t(n: Tiny) -> bool: return n < 3", ("declared split", "unrolling")),
        ("@theorem\ndef t(xs: list[int]) -> bool: return len(xs) < 2", ("small scope",)),
        (COUNTING.format(marks="loop_invariant(total <= n); decreases(n - total)"), ("induction",)),
        (COUNTING.format(marks="pass"), ("inference",)),
        (
            "def up(n: Nat) -> Nat: return n + 2\n"
            "m = Machine(initial=0, operations=[up], invariants=[lambda n: n % 2 == 0])",
            ("k-induction",),
        ),
    ],
)
def test_a_result_names_the_strategies_that_gave_it(decided, text, strategies):
    assert decided(text).only().strategies == strategies


@pytest.mark.parametrize(("wrong", "verdict"), [("2", "refuted"), ("3", "proved")])
def test_a_claim_that_resists_as_a_whole_is_split(decided, monkeypatch, wrong, verdict):
    rows = [
        replace(row, cost=lambda goal: 0 if goal.may_split else REST) if row.name == "unrolling" else row
        for row in functions.STRATEGIES
    ]
    monkeypatch.setattr(functions, "STRATEGIES", rows)
    row = decided(
        f"@theorem\ndef t(a: Tiny, n: int) -> bool: return a * n * n != {wrong} * n * n or n == 0"
    ).only()
    assert (row.verdict, row.strategies) == (verdict, ("automatic split", "unrolling"))


def test_effort_widens_the_bounds_and_the_timeout_does_not(decided):
    def rounds(**options):
        return int(decided(ENDLESS, **options).only().reason.split()[2])

    assert rounds(effort=1e-5, timeout=50) == rounds(effort=1e-5, timeout=5000) == 8 < rounds(effort=0.03)


def test_a_claim_that_the_clock_ends_keeps_its_verdict_and_is_marked(write, monkeypatch):
    def expires(goal, budget):
        budget.deadline.within(0).check()

    monkeypatch.setattr(widening, "by_unrolling", expires)
    answer = decide(plan([resolve(str(write(ENDLESS)))], Command.PROVE, {}, Options(), 1)[0].tasks[0])
    assert (answer.results[0].verdict, answer.is_timed_out) == ("bounded", True)


@pytest.mark.parametrize("failure", [Undecided, OutOfTime])
def test_an_implicit_function_is_not_proved_without_its_witnesses(decided, monkeypatch, failure):
    def fails(maker, budget):
        raise failure

    text = "@ensure(lambda n, result: result > n)\ndef larger(n: int) -> int: ..."
    assert decided(text).only().verdict == "proved"
    monkeypatch.setattr(witnesses, "_always_has_a_result", fails)
    assert decided(text).only().verdict == "unknown"
