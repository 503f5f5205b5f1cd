"""`always` and `tixe`."""

import pytest

from tests.vdm.conftest import answers, results

LOG = """
state S of log : seq of nat init s == s = mk_S([]) end
operations
  Note : nat ==> ()
  Note(k) == log := log ^ [k];
  Run : () ==> nat
  Run() == trap k with return k in ({}; return 0)
"""


@pytest.mark.parametrize(
    ("statement", "result", "log"),
    [
        ("always Note(2) in Note(1)", "0", "[1, 2]"),
        ("always Note(2) in (Note(1); exit 7; Note(3))", "7", "[1, 2]"),
        ("always Note(2) in (Note(1); return len log)", "1", "[1, 2]"),
        ("always Note(3) in always Note(2) in trap - with Note(9) in return 5", "5", "[2, 3]"),
        ("always (Note(1); exit 8) in return 5", "8", "[1]"),
        ("tixe {1 |-> (Note(1); exit 2), 2 |-> Note(2), - |-> Note(9)} in exit 1", "0", "[1, 2]"),
        ("tixe {2 |-> Note(2), k in set {1} |-> (Note(k); exit 7)} in exit 1", "7", "[1]"),
        ("tixe {- |-> Note(9)} in Note(1)", "0", "[1]"),
    ],
)
def test_a_handler_runs_on_the_state_of_the_exit(vdm, statement, result, log):
    assert answers(vdm(LOG.format(statement)), ["Run()", "log"]) == [result, log]


@pytest.mark.parametrize(("kept", "verdict"), [("held = held~", "proved"), ("held > held~", "refuted")])
def test_a_cleanup_is_part_of_a_proof(vdm, kept, verdict):
    text = f"""
    state S of held : nat init s == s = mk_S(0) end
    operations
      Use : bool ==> nat
      Use(fails) == tixe {{<Failed> |-> return 0}} in
        (held := held + 1; always held := held - 1 in if fails then exit <Failed> else return held)
      post {kept}
    """
    assert results(f"{vdm(text)}::Use")[0].verdict == verdict
