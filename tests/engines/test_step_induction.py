"""`each_step` and `refines` are proved by induction, and false ones never are."""

import re

import pytest

from tests.conftest import ROOT, run

MACHINES = ROOT / "tests/engines/refinements.py"
NAMES = re.findall(r"^((?:proved|refuted|false)_\w+) =", MACHINES.read_text(encoding="utf-8"), re.MULTILINE)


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
