"""Each trace is a claim about all its runs."""

import pytest

from tests.vdm.conftest import results

COUNTER = """
state C of n : nat inv c == c.n <= 3 init c == c = mk_C(0) end
functions
  half : nat -> nat
  half(k) == k / 2
operations
  Add : nat ==> ()
  Add(k) == n := n + k;
  Take : nat ==> nat
  Take(k) == (n := n - k; return n)
  pre k <= n;
  Reset : () ==> ()
  Reset() == n := 0
traces
"""


@pytest.mark.parametrize(
    ("trace", "run"),
    [
        ("(let k in set {1, 2} in Add(k)){2}", "Add(2); Add(2)"),
        ("let k in set {1, 2} in (Add(1); Add(k))", None),
        ("Add(1)*", "Add(1); Add(1); Add(1); Add(1)"),
        ("Add(1){1, 3}; Reset(); Add(3)?", None),
        ("Add(3); (Reset() | Take(1)); Add(2)", "Add(3); Take(1); Add(2)"),
        ("Add(2); ||(Add(2), Reset())", "Add(2); Add(2)"),
        ("Take(1); Add(9)", None),
        ("let k in set {1, 9} be st k < 1 in Add(9)", None),
        ("Add(3); let k : nat = n + 1 in Take(k); Add(2)", "Add(3); Take(1); Add(2)"),
        ("let k in set {2, 3} in half(k)", "half(3)"),
    ],
)
def test_a_trace_is_proved_or_has_a_run_that_fails(vdm, trace, run):
    file = vdm(f"{COUNTER}  First: Reset();\n  Group/T: {trace};\n  Last: Reset()")
    [row] = results(f"{file}::Group/T")
    assert (row.subject, row.line) == ("Group/T", 15)
    assert row.verdict == ("refuted" if run else "proved")
    assert not run or row.counterexample.error.endswith(f", in the run {run}")
