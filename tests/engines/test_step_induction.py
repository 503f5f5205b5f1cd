"""`each_step` and `refines` are proved by induction, and false ones never are."""

import re

import pytest
import z3

from ruleproof.budget import Deadline
from ruleproof.driver.deciding.machines import MachineDecision
from ruleproof.engines.prove.smtlib import script_for_goal
from ruleproof.logic import TRUE
from ruleproof.project.claims.discovery import claims_of
from ruleproof.project.loading.loader import open_spec
from ruleproof.symbolic.obligations import moves
from ruleproof.symbolic.obligations.refinement import Refinement, Relation
from tests.conftest import ROOT, run

MACHINES = ROOT / "tests/engines/refinements.py"
NAMES = re.findall(r"^((?:proved|refuted|false)_\w+) =", MACHINES.read_text(encoding="utf-8"), re.MULTILINE)


@pytest.fixture(autouse=True)
def without_random_runs(monkeypatch):
    monkeypatch.setattr(MachineDecision, "_sampled", lambda self: (self.blank(), None))


def row_of(name, command="prove", **options):
    return run(f"{MACHINES}::{name}", command, **{"max_depth": 4, "effort": 0.1, **options}).only("property")


@pytest.mark.parametrize("name", NAMES)
def test_a_machine_gets_the_verdict_in_its_name(name):
    word = name.partition("_")[0]
    assert row_of(name).verdict in (("refuted", "bounded", "unknown") if word == "false" else (word,))


def test_a_step_without_a_witness_is_shown_and_is_no_refutation():
    row = row_of("false_where_it_fails")
    check = row.failed_check
    assert (row.verdict, check.step.arguments) == ("unknown", {"amount": "123456"})
    assert [each.values for each in check.values] == [{"balance": "0"}, {"balance": "123456"}]


def test_the_counterexample_to_induction_is_shown():
    check = row_of("false_after_long").failed_check
    assert (check.state, check.step.operation, check.step.state) == ("1000000", "slips", "0")


def test_a_relation_that_is_not_modelled_spoils_no_invariant(decided):
    rows = decided(
        """
        def inc(n: int) -> int: return n + 1
        counter = Machine(initial=0, operations=[inc], invariants=[lambda n: n >= 0],
                          properties=[each_step(lambda before, after: hash(after) != 0.5)])
        """
    )
    assert (rows.only("invariant").verdict, rows.only("property").verdict) == ("proved", "unsupported")


def test_verify_proves_what_a_search_leaves_open(write, without_testing):
    target = f"{write(MACHINES.read_text(encoding='utf-8'))}::proved_stuttering"
    assert run(target, "check", max_states=50).only("property").verdict != "proved"
    assert run(target, "verify", max_states=50).only("property").verdict == "proved"


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("proved_account", "unsat"),
        ("proved_stack", "unsat"),
        ("false_after_long", "sat"),
        ("false_downward", "sat"),
    ],
)
def test_the_script_for_another_solver_has_the_same_answer(name, answer):
    claim = claims_of(open_spec(MACHINES.parent, {}).module(MACHINES.stem))[name]
    [goal] = [each for each in claim.goals if each.is_about_steps]
    solver = z3.Solver()
    solver.from_string(script_for_goal(claim, goal, Deadline(60)))
    assert str(solver.check()) == answer


@pytest.mark.parametrize("name", ["false_after_long", "false_on_one_large_state", "refuted_log"])
def test_an_audit_notices_a_relation_that_is_modelled_as_true(name, monkeypatch):
    true = Relation(moves.Test(TRUE))
    monkeypatch.setattr("ruleproof.engines.prove.transition_system.Relation", lambda test: true)
    monkeypatch.setattr(Refinement, "of_call", lambda self, arguments: true)
    assert row_of(name).verdict == "proved"
    row = row_of(name, is_audited=True, effort=1)
    assert row.verdict == "unknown" and "breaks" in row.audit.disagreement


@pytest.mark.parametrize(("least", "verdict"), [(10, "proved"), (11, "unknown")])
def test_an_invariant_that_a_search_has_proved_is_a_hypothesis(least, verdict, write, without_testing):
    file = write(
        f"""
        def turn(n: int) -> int: return (n + 10) % 50
        def move(n: int, by: int) -> int:
            assert abs(by) >= {least}
            return n + by
        def wait(n: int) -> int: return n + 1 if n == 3 else n
        def shift(n: int) -> int: return 3 if n == 107 else n
        jumps = Machine(initial=0, operations=[move])
        dial = Machine(initial=0, operations=[turn, wait, shift], invariants=[lambda n: n != 3],
                       properties=[refines(jumps, by=lambda n: n)])
        """
    )
    assert run(f"{file}::dial", "verify", max_depth=6).only("property").verdict == verdict


def test_long_states_are_shown_whole_before_and_after(write, cli):
    file = write(
        """
        @dataclass(frozen=True)
        class Dial:
            turns: int = 0
            a_field_with_a_name_so_long_that_the_state_needs_several_lines: bool = False
            and_the_last_field_of_the_state: bool = False
        def turn(dial: Dial) -> Dial: return replace(dial, turns=0 if dial.turns == 999 else dial.turns + 1)
        def up(dial: Dial) -> Dial: return replace(dial, turns=dial.turns + 1)
        ideal = Machine(initial=Dial(), operations=[up])
        real = Machine(initial=Dial(), operations=[turn], properties=[refines(ideal, by=lambda dial: dial)])
        """
    )
    text = cli("prove", f"{file}::real", "--max-depth", "1").stdout
    assert text.count("and_the_last_field_of_the_state=False") == 4 and "turns: 999 → 0" in text
