"""A spec's own `BaseException` is a failure like any other."""

import pytest

from ruleproof import RuleproofError
from ruleproof.budget import OutOfTime
from ruleproof.runtime.monitor import monitored

STOPPING = """
class Stop(BaseException): pass
@ensure(lambda result: result >= 0)
def step(n: Tiny) -> Tiny:
    try:
        if n == 2: raise Stop("at two")
    except Exception:
        return 0
    return n + 1
m = Machine(initial=0, operations=[step], invariants=[lambda n: n <= 2])
"""


@pytest.mark.parametrize(("command", "count"), [("prove", 1), ("check", 1), ("test", 2)])
def test_it_refutes_the_claim(decided, command, count):
    rows = [row for row in decided(STOPPING, command).results if row.verdict == "refuted"]
    assert len(rows) >= count
    assert all(row.counterexample.error.startswith("Stop: at two (") for row in rows)
    assert all(row.counterexample.error.endswith("sample.py:15)") for row in rows)


def test_it_is_an_error_during_the_import(decided):
    with pytest.raises(RuleproofError, match="cannot be imported: Stop: at two"):
        decided(STOPPING + "step(2)")


@pytest.mark.parametrize("signal", [KeyboardInterrupt, OutOfTime])
def test_what_ends_the_work_is_no_failure(signal):
    def interrupted():
        raise signal

    with pytest.raises(signal):
        monitored(interrupted)
