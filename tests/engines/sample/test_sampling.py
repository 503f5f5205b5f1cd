from types import SimpleNamespace

import pytest
from hypothesis import Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

import ruleproof
from ruleproof import budget
from ruleproof.budget import SECOND, Deadline
from ruleproof.driver.deciding import random_runs
from ruleproof.driver.tasks import Command
from ruleproof.engines.sample.stateful import sample_machine
from ruleproof.project.claims.machines import machine_claim

LONG_GAME = """
Long = Annotated[int, Interval(ge=0, le=120)]
@require(lambda n: n % 2 == 0 and n < 120)
def even(n: Long) -> Long: return n + 1
@require(lambda n: n % 2 == 1)
def odd(n: Long) -> Long: return n + 1
@require(lambda n: n > 500)
def never(n: Long) -> Long: return n
m = Machine(initial=0, operations=[even, odd, never], final=lambda n: n == 120, invariants=[{invariant}])
"""


def test_runs_reach_the_end_of_a_long_game_and_count_each_operation(decided, monkeypatch):
    runs = random_runs._RUNS_OF_HYPOTHESIS
    monkeypatch.setitem(runs, Command.TEST, runs[Command.VERIFY])  # The same test, with fewer runs.
    row = decided(LONG_GAME.format(invariant=""), "test").only("stateful")
    assert row.verdict == "tested" and "never never" in row.reason and " 0 to the end" not in row.reason
    assert row.fired["even"] >= 60 and row.fired["never"] == 0


def test_a_failing_run_is_shrunk(decided):
    text = """
        def add(total: int, coin: Digit) -> int: return total + coin
        def wait(total: int) -> int: return total
        m = Machine(initial=0, operations=[wait, add], invariants=[lambda total: total < 9])
    """
    trace = decided(text, "test").only().counterexample.trace
    assert {step.operation for step in trace} == {"add"} and trace[-1].state == "9"


def test_inputs_meet_their_invariants_and_narrow_preconditions(decided):
    found = decided(
        """
        @invariant(lambda self: self.low < self.high)
        @dataclass(frozen=True)
        class Span:
            low: int
            high: int
        @require(lambda x: 10**9 < x < 10**9 + 5)
        @ensure(lambda result: result > 10**9)
        def holds(span: Span, x: int) -> int: return x + span.high - span.low
        @ensure(lambda result: result < 3)
        def fails(text: str) -> int: return len(text)
        @require(lambda text: len(text) < 0)
        def starves(text: str) -> None: pass
        """,
        "test",
    )
    assert found.verdicts == {"holds": "tested", "fails": "refuted", "starves": "unknown"}
    assert found.results[1].counterexample.arguments == {"text": "'000'"}


def test_verify_tests_what_it_cannot_prove_and_says_why(decided):
    row = decided(
        "import zlib\n@ensure(lambda result: result >= 0)\ndef f(x: bytes) -> int: return zlib.crc32(x)",
        "verify",
    ).only()
    assert (row.verdict, row.engine) == ("tested", "sample") and "not proved: " in row.reason


@pytest.mark.parametrize("is_false", [False, True])
def test_a_user_can_run_the_state_machine_in_their_own_tests(write, is_false):
    module = ruleproof.load(write(LONG_GAME.format(invariant="lambda n: n < 70" if is_false else "")))
    play = seed(0)(ruleproof.state_machine(module.m))
    quick = settings(play.TestCase.settings, max_examples=5, database=None, phases=[Phase.generate])
    if is_false:
        with pytest.raises(AssertionError, match="n < 70"):
            run_state_machine_as_test(play, settings=quick)
    else:
        run_state_machine_as_test(play, settings=quick)
        assert play.fired["odd"] >= 60


@pytest.mark.parametrize("seed", range(3))
def test_a_run_finds_its_way_past_moves_that_start_it_over(decided, seed):
    text = """
        def key(at: Digit, digit: Tiny) -> Digit: return min(at + 1, 9) if digit == at % 3 else 0
        def reset(at: Digit) -> Digit: return 0
        lock = Machine(initial=0, operations=[reset, key], invariants=[lambda at: at < 9])
    """
    assert len(decided(text, "test", seed=seed).only().counterexample.trace) == 9


def test_the_work_allowed_and_not_the_clock_decides_how_many_runs_are_made(write):
    claim = machine_claim(ruleproof.load(write(LONG_GAME.format(invariant=""))).m)
    few, again, many = (
        sample_machine(claim, 10, steps, Deadline(timeout), seed=1)
        for steps, timeout in ((SECOND / 10, 100), (SECOND / 10, 100_000), (10 * SECOND, 100))
    )
    assert few == again and few.finding.verdict == many.finding.verdict == "tested"
    assert 120 <= few.tally.fired.total() < 300 < many.tally.fired.total()


@pytest.mark.parametrize(("timeout", "verdict"), [(20, "unknown"), (600, "tested")])
def test_slow_moves_are_tested_on_the_runs_that_end_in_time(write, monkeypatch, timeout, verdict):
    text = """
        MOVES = []
        def slow(n: Digit) -> Digit:
            MOVES.append(n)
            return n
        m = Machine(initial=0, operations=[slow])
    """
    module = ruleproof.load(write(text))
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=lambda: len(module.MOVES)))
    module.MOVES.clear()
    finding = sample_machine(machine_claim(module.m), 100, 100 * SECOND, Deadline(timeout), seed=1).finding
    assert finding.verdict == verdict and len(module.MOVES) == timeout
