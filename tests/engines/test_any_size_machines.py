"""Machines whose states have no greatest size are proved by induction, and wrong ones never are."""

import pytest

from ruleproof.budget import Budget
from ruleproof.driver.deciding.dispatch import first_answer
from ruleproof.driver.planning import plan
from ruleproof.driver.tasks import Command, Options
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove import k_induction
from ruleproof.engines.prove.any_size_machines import for_any_size
from ruleproof.project.claims.discovery import claims_of
from ruleproof.project.loading.loader import open_spec
from ruleproof.project.loading.targets import resolve_all
from ruleproof.verdicts import Verdict
from tests.conftest import ROOT, run

TEXTBOOK = ROOT / "tests/unbounded/machines.py"
FAULTS = {
    "bank": "reads_both_balances_first",
    "library": "forgets_to_end_the_loan",
    "birthdays": "takes_zero_for_no_date",
    "directory": "keeps_the_number_taken",
    "locks": "looks_only_at_its_own_lock",
    "tickets": "jumps_the_queue",
    "queue": "does_not_reverse",
    "cache": "keeps_the_evicted_value",
    "symbols": "copies_the_outer_block",
    "allocator": "leaks",
    "warehouse": "keeps_the_reservation",
    "index": "skips_the_key_of_the_root",
    "log": "counts_the_last_amount_only",
}


def by_induction_alone(file):
    """The verdict of each step, invariant and measure of the file's machine."""
    module = open_spec(file.parent, {}).module(file.stem)
    [claim] = [each for each in claims_of(module).values() if hasattr(each, "goals")]
    goals = [goal for goal in claim.goals if goal.form in ("step", "always", "measure")]
    return {goal.claim: each.verdict for goal, each in for_any_size(claim, goals, Budget()).items()}


@pytest.mark.parametrize("machine", FAULTS)
def test_a_textbook_machine_is_proved(machine):
    rows = run(f"{TEXTBOOK}::{machine}").results
    assert {(row.verdict, row.strategies) for row in rows} == {("proved", ("any size", "k-induction"))}


@pytest.mark.parametrize("fault", FAULTS.values())
def test_induction_does_not_prove_it_with_its_fault(fault, monkeypatch):
    def not_searched(claim, goals, *_):
        return dict.fromkeys(goals, Finding(Verdict.UNKNOWN))

    monkeypatch.setattr(k_induction, "_within_limits", not_searched)
    assert run(f"{TEXTBOOK}::{fault}").only().reason.startswith("no proof for any size: ")


@pytest.mark.parametrize("machine", ["birthdays", "tickets", "queue"])
def test_its_fault_is_refuted_by_a_replayed_run(machine):
    row = run(f"{TEXTBOOK}::{FAULTS[machine]}").only()
    assert row.verdict == "refuted" and row.counterexample.trace


def test_the_operations_of_a_vdm_state_with_a_set_and_a_map_keep_its_invariant(write):
    text = (ROOT / "tests/unbounded/registry.vdmsl").read_text()

    def steps(text):
        [target] = resolve_all([str(write(text, "registry.vdmsl", header=""))], ())
        tasks = (
            task for job in plan([target], Command.VERIFY, {}, Options(max_states=1), 1) for task in job.tasks
        )
        [search] = (task for task in tasks if task.is_search)
        return {
            row.verdict for row in first_answer(search, lambda states: None).results if row.kind != "deadlock"
        }

    assert steps(text) == {"proved"}
    assert "refuted" in steps(text.replace("marks := {n} <-: marks; ", ""))


LISTS = """
@dataclass
class Two:
    a: list[int]
    b: list[int]

@ensure(lambda xs, result: result == xs)
def itself(xs: list[int]) -> list[int]:
    for x in xs:
        loop_invariant(True)
    return xs

def push(s: Two, x: int) -> None:
    s.a.append(x)

def other(s: Two, ys: tuple[int, ...]) -> None:
    if ys and not s.a:
        {}

def b_is_empty(s: Two) -> bool:
    return not s.b

machine = Machine(initial={}, operations=[push, other], invariants=[b_is_empty])
"""


@pytest.mark.parametrize(
    "step, start, verdict",
    [
        ("s.b = list(s.a)", "Two([], [])", "proved"),
        ("s.a, s.b = s.b, s.a", "Two([], [])", "proved"),
        ("pass", "[Two([], []), Two([], [1])]", "unknown"),
        ("pass", "Two(*[[]] * 2)", "unsupported"),
        ("s.b = s.a", "Two([], [])", "unknown"),
        ("s.b = itself(s.a)", "Two([], [])", "unknown"),
        ("s.b = [s.a for _ in ys][0]", "Two([], [])", "unknown"),
        ("for y in ys: loop_invariant(not s.a and not s.b); s.a = s.b = []", "Two([], [])", "unknown"),
    ],
)
def test_no_proof_rests_on_two_fields_being_apart_where_they_are_one_list(write, step, start, verdict):
    assert by_induction_alone(write(LISTS.format(step, start)))["b_is_empty"] == verdict


GROWING = """
@require(lambda xs: {guard})
def put(xs: tuple[Nat, ...], x: Nat) -> tuple[Nat, ...]:
    return (*xs, {item})

def natural(xs: tuple[Nat, ...]) -> bool:
    return all(x >= 0 for x in xs)

def lacks(xs: tuple[Nat, ...], x: int) -> bool:
    return len(xs) < 30 or x not in xs

machine = Machine(initial=(), operations=[put], {goals})
"""


@pytest.mark.parametrize(
    "changes, proved",
    [
        ({}, 2),
        ({"goals": "invariants=[lambda s: len(s) < 52, lambda s: len(s) < 51, lambda s: len(s) < 50]"}, 1),
        ({"goals": "invariants=[refuted(lambda xs: len(xs) < 50), lambda xs: len(xs) < 51]"}, 1),
        ({"goals": "invariants=[lacks]"}, 1),
        ({"goals": "invariants=[lambda xs: 1 // (len(xs) - 30) < 5]"}, 1),
        ({"goals": "invariants=[lambda xs: not any(xs)]", "item": "choose([0, len(xs) // 30])"}, 1),
        ({"goals": "measure=lambda xs: 40 - len(xs)"}, 1),
        ({"goals": "measure=lambda xs: 40 - len(xs)", "guard": "len(xs) < 40"}, 2),
        ({"guard": "1 // (len(xs) - 30) < 5"}, 0),
        ({"item": "30 - len(xs)"}, 0),
        ({"item": "xs[len(xs) // 30 * 30] if xs else 0"}, 0),
    ],
)
def test_what_fails_only_in_a_large_state_is_not_proved(write, changes, proved):
    usual = {"guard": "True", "item": "x", "goals": "invariants=[natural]"}
    verdicts = by_induction_alone(write(GROWING.format(**usual | changes)))
    assert list(verdicts.values()) == ["proved"] * proved + ["unknown"] * (len(verdicts) - proved)


def test_an_invariant_with_a_parameter_is_known_at_the_arguments_of_the_operation(decided):
    rows = decided("""
        def copy_up(s: Map[int, int], source: int, target: int) -> Map[int, int]:
            return s | {target: s.get(source, 0) + 1}
        def natural(s: Map[int, int], key: int) -> bool:
            return s.get(key, 0) >= 0
        machine = Machine(initial=Map(), operations=[copy_up], invariants=[natural])
    """)
    assert rows.only("invariant").verdict == "proved"


def test_an_invariant_that_is_not_inductive_shows_a_small_step(decided):
    row = decided(
        """
        def repeat(xs: tuple[int, ...]) -> tuple[int, ...]:
            return (*xs, xs[0] + xs[-1] if xs else 0)
        machine = Machine(initial=(), operations=[repeat], invariants=[lambda xs: 2 not in xs])
        """,
        max_depth=2,
    ).only("invariant")
    check = row.failed_check
    assert (row.verdict, row.counterexample) == ("bounded", None)
    assert "no proof for any size: repeat may break it" in row.reason
    assert (check.kind, check.state, check.step.state) == ("upkeep", "(1,)", "(1, 2)")
