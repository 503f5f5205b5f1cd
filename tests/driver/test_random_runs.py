import re

import pytest

import ruleproof
from ruleproof.driver.deciding import random_runs
from ruleproof.driver.deciding.dispatch import decide
from ruleproof.driver.planning import plan
from ruleproof.driver.tasks import Command, Options
from ruleproof.engines.resources import Amount
from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading.targets import resolve

COUNTER = """
def up(n: int) -> int: return n + 1
m = Machine(initial=0, operations=[up], invariants=[lambda n: n < 400])
"""
POST = """
@dataclass(frozen=True)
class Letter:
    number: int
@dataclass(frozen=True)
class Post:
    box: frozenset[Letter] = frozenset({Letter(123456), Letter(654321)})
@require(lambda s, m: m in s.box)
def deliver(s: Post, m: Letter) -> Post: return Post(s.box - {m})
@require(lambda n: n > 1)
def count_down(n: Tiny) -> Tiny: return n - 1
down = Machine(initial=2, operations=[count_down], final=lambda n: True)
"""


@pytest.fixture(autouse=True)
def with_little_work_in_cpython(monkeypatch):
    monkeypatch.setattr("ruleproof.driver.deciding.machines.SHORT", 1000)  # This is for shrinking.
    monkeypatch.setitem(random_runs._RUNS_OF_HYPOTHESIS, Command.TEST, (10, 10**6))


@pytest.fixture
def without_native_code(monkeypatch):
    monkeypatch.setattr(random_runs, "simulated", lambda *arguments: "it is switched off")


def test_the_native_runs_are_as_many_as_asked_and_those_in_cpython_stay_few(decided):
    row = decided(COUNTER, "test", amount=Amount(100_000, 3)).only()
    found = re.match(r"in native code: 100,000 runs, 300,000 steps.*; in CPython: (\d+) runs?", row.reason)
    assert row.verdict == "tested" and int(found[1]) <= 10 and 300_000 < row.fired["up"] <= 300_030


def test_a_machine_that_is_not_compiled_gets_the_amount_in_cpython(decided, without_native_code):
    row = decided(COUNTER, "test", amount=Amount(12, 5)).only()
    assert row.reason.startswith("12 runs") and row.reason.endswith("not compiled: it is switched off")
    assert 30 <= row.fired["up"] <= 60
    assert len(decided(COUNTER, "test", amount=Amount(1, 400)).only().counterexample.trace) == 400


@pytest.mark.parametrize("runs", [1, 20], ids=["plain", "hypothesis"])
@pytest.mark.parametrize(
    ("goals", "claim"),
    [
        ("", "no deadlock"),
        ("properties=[each_step(lambda a, b: len(b.box) > 0)]", "each_step"),
        ("properties=[refines(down, by=lambda s: len(s.box))]", "refines"),
    ],
)
def test_runs_in_cpython_draw_from_the_state_and_check_steps(
    decided, without_native_code, runs, goals, claim
):
    text = POST + f"m = Machine(initial=Post(), operations=[deliver], {goals})"
    [row] = (each for each in decided(text, "test", amount=Amount(runs)).results if each.subject == "m")
    assert row.verdict == "refuted" and row.claim.startswith(claim) and len(row.counterexample.trace) == 2


@pytest.mark.parametrize("runs", [1, 20], ids=["plain", "hypothesis"])
def test_runs_in_cpython_end_outside_the_constraint(decided, without_native_code, runs):
    text = COUNTER.replace("n < 400]", "n < 4], constraint=lambda n: n < 3")
    assert decided(text, "test", amount=Amount(runs)).only().verdict == "tested"


def test_verify_runs_natively_past_the_bound_of_a_search(write, monkeypatch):
    monkeypatch.setattr("ruleproof.engines.sample.long_runs.long_runs", None)
    monkeypatch.setattr("ruleproof.engines.prove.k_induction.prove_machine", lambda *arguments: {})
    search, _ = plan([resolve(str(write(COUNTER)))], Command.VERIFY, {}, Options(max_depth=3), 1)
    [row] = (each for each in decide(search.tasks[0]).results if each.kind == "invariant")
    assert (row.verdict, row.engine, len(row.counterexample.trace)) == ("refuted", "sample", 400)


@pytest.mark.parametrize("runs", [4, 300])
def test_a_function_gets_as_many_inputs_as_asked(decided, with_little_growing, runs):
    text = "@ensure(lambda x, result: result > x)\ndef following(x: int) -> int: return x + 1"
    row = decided(text, "test", amount=Amount(runs)).only()
    assert (row.verdict, row.reason) == ("tested", f"{runs} random inputs")


@pytest.mark.parametrize(
    "words", [("test", "--runs", "0"), ("test", "--steps", "x"), ("check", "--runs", "5")]
)
def test_a_bad_amount_is_bad_input(cli, write, words):
    done = cli(words[0], write(COUNTER), *words[1:])
    assert done.returncode == 2 and words[1] in done.stderr


@pytest.mark.parametrize("options", [{"runs": 0}, {"steps": 1.5}, {"runs": True}])
def test_a_bad_amount_is_refused_in_python_too(options):
    with pytest.raises(RuleproofError, match="takes a whole number from 1"):
        ruleproof.test(print, **options)
