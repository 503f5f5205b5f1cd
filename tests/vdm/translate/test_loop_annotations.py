"""`@LoopInvariant` and its kin are checked, and used in proofs."""

import pytest

from ruleproof.vdm.syntax.tree import VdmError
from ruleproof.vdm.translation import translate
from tests.vdm.conftest import answers, results

SUM = """
operations
  SumTo : nat ==> nat
  SumTo(n) == (dcl i : nat := 0, t : nat := 0;
    -- {}
    while i < n do (i := i + 1; t := t + i);
    return t)
  post 2 * RESULT = n * (n + 1)
"""
TOTAL = """
operations
  Total : {kind} of nat ==> nat
  Total(s) == (dcl t : nat := 0;
    /* {annotation} */
    for {loop} s do t := t + 1;
    return t)
"""


@pytest.mark.parametrize(
    ("annotation", "verdict"),
    [
        ("@LoopInvariant(i <= n and 2 * t = i * (i + 1)) as Gauss knew\n -- @LoopMeasure(n - i)", "proved"),
        ("@LoopInvariant(t <= i)", "refuted"),
        ("@LoopInvariant(n = 0 or i < n)", "refuted"),
        ("@LoopMeasure(i)", "refuted"),
    ],
)
def test_a_true_annotation_proves_and_a_false_one_refutes(vdm, annotation, verdict):
    [row] = results(vdm(SUM.format(annotation)))
    assert (row.verdict, row.line) == (verdict, 2)


@pytest.mark.parametrize(
    ("kind", "loop", "annotation", "given", "is_true"),
    [
        ("set", "all x in set", "@LoopInvariant(t = card DONE, DONE)", "{4, 5}", True),
        ("seq", "x in", "@LoopGhost(DONE) */ /* @LoopInvariant(t = len DONE)", "[4, 4]", True),
        ("seq", "x in", "@LoopInvariant(GHOST$ <> s)", "[4, 4]", False),
        ("seq", "x in", "@LoopInvariant(x > t)", "[4, 1]", False),
        ("seq", "x in", "@LoopInvariant(x > t)", "[1, 2]", True),
    ],
)
def test_a_ghost_has_the_items_that_are_done(vdm, kind, loop, annotation, given, is_true):
    [answer] = answers(vdm(TOTAL.format(kind=kind, loop=loop, annotation=annotation)), [f"Total({given})"])
    assert answer == "2" if is_true else "invariant" in answer


@pytest.mark.parametrize(
    ("annotation", "error"),
    [
        ("@LoopInvariant(j > 0)", "5:23: unknown name j"),
        ("@LoopInvariant(i > )", "5:27: syntax error"),
        ("@LoopInvariant", "5:8: @LoopInvariant takes one expression"),
        ("@LoopInvariant(true)\n skip;", "5:8: @LoopInvariant goes right before"),
    ],
)
def test_a_wrong_annotation_is_an_error_at_its_place(annotation, error):
    with pytest.raises(VdmError, match=f"sum.vdmsl:{error}"):
        translate({"sum.vdmsl": SUM.format(annotation).encode()})


def test_an_unknown_annotation_has_one_notice():
    text = SUM.format("@Witness(1)\n -- @Witness(2)\n -- @Warning(5000) @Witness\n -- @author nobody")
    [notice] = translate({"sum.vdmsl": text.encode()}).notices
    assert str(notice) == "sum.vdmsl:5:8: the annotation @Witness is not known, and is ignored"
