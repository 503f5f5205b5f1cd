import pytest

import ruleproof
from ruleproof.budget import Budget
from ruleproof.driver.counterexamples.replay import replay_run
from ruleproof.engines.explore import runner, simulation
from ruleproof.engines.explore.request import Request
from ruleproof.engines.resources import Amount
from ruleproof.project.claims.machines import machine_claim

BUFFER = """
Level = Annotated[int, Interval(ge=0, le=300)]
@require(lambda n: n < 300)
def put(n: Level) -> Level: return n + 1
@require(lambda n: n > 0)
def take(n: Level) -> Level: return n - 1
def look(n: Level) -> Level: return n
"""
MAIL = """
Count = Annotated[int, Interval(ge=0, le=9999)]
@dataclass(frozen=True)
class Letter:
    number: Count
    route: tuple[int, ...]
@dataclass(frozen=True)
class Post:
    sent: Count = 0
    box: frozenset[Letter] = frozenset()
@require(lambda s: len(s.box) < 2)
def send(s: Post, hop: Digit) -> Post: return Post(s.sent + 1, s.box | {Letter(s.sent, (hop,))})
@require(lambda s, m: m in s.box)
def deliver(s: Post, m: Letter) -> Post: return Post(s.sent, s.box - {m})
"""


@pytest.fixture
def simulated(write, monkeypatch):
    monkeypatch.setattr(simulation, "_ALLOWANCE", 2000)  # This is for finding a shorter failure.

    def simulated(text, runs=200, steps=1000, seed=0):
        claim = machine_claim(ruleproof.load(write(text)).m)
        tally = simulation.simulate(Request(claim, claim.goals, Budget()), Amount(runs, steps), seed)
        for goal, run in getattr(tally, "failures", {}).items():
            replay_run(claim, goal, run)
        return tally

    return simulated


def failures(tally):
    return {goal.form: len(run.actions) for goal, run in tally.failures.items()}


def test_the_seed_decides_the_runs_and_the_amount_is_exact(simulated):
    text = BUFFER + "m = Machine(initial=0, operations=[put, take, look])"
    first, again, other = (simulated(text, 50, 70, seed) for seed in (1, 1, 2))
    assert first.fired == again.fired != other.fired and all(first.fired.values())
    assert (first.runs, first.longest, first.fired.total(), first.ended) == (50, 70, 3500, 0)


@pytest.mark.parametrize(
    ("goals", "expected"),
    [
        ("invariants=[lambda n: n < 290]", {"always": 290}),
        ("properties=[each_step(lambda a, b: a + b != 81)]", {"each_step": 41}),
        ("measure=lambda n: 300 - n", {"measure": 1}),
        ("properties=[refines(low, by=lambda n: min(n, 9))]", {"refines": 6}),
        ("properties=[refines(low, by=lambda n: 1)]", {"refines": 0}),
        ("invariants=[lambda n: n < 22], constraint=lambda n: n < 20", {}),
        ("invariants=[lambda n: n < 20], constraint=lambda n: n < 20", {"always": 20}),
        (
            "properties=[refuted(always(lambda n: n < 5)), each_step(lambda a, b: b < 30)]",
            {"always": 5, "each_step": 30},
        ),
    ],
)
def test_a_deep_failure_is_found_and_has_no_detours(simulated, goals, expected):
    low = """
@require(lambda n, up: n < 5 if up else n > 0)
def shift(n: Digit, up: bool) -> Digit: return n + 1 if up else n - 1
low = Machine(initial=0, operations=[shift])
"""
    text = BUFFER + low + f"m = Machine(initial=0, operations=[put, take, look], {goals})"
    assert failures(simulated(text)) == expected


def test_a_deadlock_is_a_failure_and_a_cut_by_the_constraint_is_none(simulated):
    assert failures(simulated(BUFFER + "m = Machine(initial=0, operations=[put])")) == {"deadlock": 300}
    cut = simulated(BUFFER + "m = Machine(initial=0, operations=[put], constraint=lambda n: n < 9)")
    assert (cut.failures, cut.longest, cut.ended) == ({}, 8, 0)


def test_no_deadlock_is_claimed_where_only_small_arguments_are_tried(simulated):
    text = """
        @require(lambda n, key: key * key == 1369)
        def open_up(n: Digit, key: int) -> Digit: return n
        m = Machine(initial=0, operations=[open_up])
    """
    tally = simulated(text)
    assert not tally.failures and "deadlock" not in {goal.form for goal in tally.checked}


@pytest.mark.parametrize(("steps", "expected"), [(9, {}), (10, {"step": 10})])
def test_a_step_beyond_the_most_steps_is_not_reported(simulated, steps, expected):
    text = "def up(n: Digit) -> Digit: return n + 1\nm = Machine(initial=0, operations=[up])"
    assert failures(simulated(text, steps=steps)) == expected


def test_a_free_choice_is_replayed_as_it_was_made(simulated):
    text = """
        def roll(n: Digit) -> Digit: return choose([0, min(n + 1, 9)])
        m = Machine(initial=0, operations=[roll], invariants=[lambda n: n < 7])
    """
    assert failures(simulated(text)) == {"always": 7}


def test_interchangeable_values_are_not_renamed(simulated):
    text = """
        Id = Annotated[int, Interval(ge=0, le=3), Symmetric]
        @require(lambda s, i: i not in s)
        def join(s: frozenset[Id], i: Id) -> frozenset[Id]: return s | {i}
        m = Machine(initial=frozenset(), operations=[join], invariants=[lambda s: len(s) < 3])
    """
    assert failures(simulated(text)) == {"always": 3}


def test_a_state_that_outgrows_the_last_room_ends_only_its_run(simulated):
    text = "def square(n: int) -> int: return n * n\nm = Machine(initial=2, operations=[square])"
    tally = simulated(text, runs=5)
    assert tally.runs == 5 and tally.longest > 4 and not tally.failures
    assert tally.notes[0].startswith("5 ended early")


def test_emptying_the_pool_changes_no_run(simulated, monkeypatch):
    text = MAIL + "m = Machine(initial=Post(), operations=[send, deliver], invariants=[lambda s: {}])"
    kept = simulated(text.replace("{}", "True"), 3, 2000)
    emptied, empty = [], runner.Runner._empty_pool
    monkeypatch.setattr(runner, "_MOST_ROWS", 100)
    monkeypatch.setattr(runner.Runner, "_empty_pool", lambda *args: emptied.append(empty(*args)))
    assert simulated(text.replace("{}", "True"), 3, 2000).fired == kept.fired and len(emptied) > 3
    emptied.clear()
    assert failures(simulated(text.replace("{}", "s.sent < 300"), 3, 2000))["always"] >= 597 and emptied
