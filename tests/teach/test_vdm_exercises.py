"""Exercises in VDM-SL: the manual's, and one for each way of marking."""

import codecs

import pytest

from ruleproof.language.errors import RuleproofError
from ruleproof.teach.feedback import Status
from ruleproof.teach.lesson_files import lessons_in
from tests.teach.conftest import edited, marked
from tests.test_docs import blocks

GAP, GAP_MARKING = blocks("docs/course.md", "vdmsl")
RIGHT_GAP = edited(GAP, "post true", "post RESULT < 24 and (now + RESULT) mod 24 = alarm")
FILES = {
    "lesson.md": "",
    "lesson.toml": f"""version = 1
title = "Clocks"
{blocks("docs/course.md", "toml")[-1]}
[[exercise]]
name = "bank"
task = ""
edit = ["Bank.inv", "Take.pre", "Take.post"]
given = ["coins.vdmsl"]
[[exercise]]
name = "count"
task = ""
edit = ["Twice.loops", "stays_even.body"]
""",
    "gap.vdmsl": GAP,
    "gap_marking.vdmsl": GAP_MARKING,
    "coins.vdmsl": "module Coins exports all definitions values MOST = 9; end Coins",
    "bank.vdmsl": """module Till imports from Coins all exports all definitions
state Bank of coins : nat
init b == b = mk_Bank(0)
end
operations
  Take(n : nat)
  ext wr coins
  post true;
end Till""",
    "bank_marking.vdmsl": """functions
  fits: nat -> bool
  fits(n) == n <= Coins`MOST;
  -- Too many.
  few: Till`Bank -> bool
  few(b) == fits(b.coins);
  -- Wrong callers.
  callers: nat * Till`Bank -> bool
  callers(n, b) == Till`pre_Take(n, b) <=> n <= b.coins;
operations
  -- It says too much.
  -- @Right(Take)
  take: nat ==> ()
  take(n) == coins := coins - n;
  -- Nothing need be taken.
  -- @Fault(Take)
  idle: nat ==> ()
  idle(n) == skip;""",
    "count.vdmsl": """module Count exports all definitions functions
  double: nat -> nat
  double(n) == 2 * n;
  stays_even: nat -> bool
  stays_even(n) == true
  post RESULT;
operations
  Twice: nat ==> nat
  Twice(n) == (dcl i : nat := 0, t : nat := 0;
    -- @LoopInvariant(true)
    while i < n do (i := i + 1; t := t + 2);
    return t)
  post RESULT = 2 * n;
end Count""",
    "count_marking.vdmsl": """functions
  -- @LoopInvariantOf(Twice)
  holds: nat * nat * nat -> bool
  holds(n, i, t) == is not yet specified;
  -- Too weak.
  enough: nat * nat * nat -> bool
  enough(n, i, t) == holds(n, i, t) and i >= n => t = 2 * n;
  -- @Fault(double, stays_even)
  odd: nat -> nat
  odd(n) == 2 * n + 1;
  -- It would not notice.
  -- @Supposing(odd)
  notices: nat -> bool
  notices(n) == not Count`stays_even(n);""",
}
RIGHT = {
    "gap": RIGHT_GAP,
    "bank": edited(
        FILES["bank.vdmsl"],
        *("init b", "inv b == b.coins <= Coins`MOST\ninit b"),
        *("post true", "pre n <= coins post coins + n = coins~"),
    ),
    "count": edited(
        FILES["count.vdmsl"],
        *("(true)", "(i <= n)\n-- @LoopInvariant(t = double(i))"),
        *("== true", "== double(n) mod 2 = 0"),
    ),
}


def write_lesson(folder, **changes):
    for name, text in FILES.items():
        (folder / name).write_text(edited(text, *changes.get(name.partition(".")[2], ())), encoding="utf-8")
    [lesson] = lessons_in(folder)
    return {each.name: (lesson, each) for each in lesson.exercises}


@pytest.fixture(scope="module")
def exercises(tmp_path_factory):
    return write_lesson(tmp_path_factory.mktemp("clocks"))


@pytest.mark.parametrize("name", RIGHT)
def test_it_fails_as_handed_out_and_passes_when_solved(exercises, name):
    assert marked(name, FILES[f"{name}.vdmsl"], exercises).status is Status.FAILED
    found = marked(name, RIGHT[name], exercises)
    assert (found.status, found.feedback) == (Status.PASSED, "")


def test_layout_encoding_and_helpers_are_the_students_own(exercises):
    helper = "functions a_day_late: nat -> bool a_day_late(n) == n >= 24; -- Grüße\n"
    text = edited(RIGHT_GAP, "RESULT < 24", "not a_day_late(RESULT)", "h < 24", "(h<24) /* a day */") + helper
    found = marked("gap", codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(), exercises)
    assert (found.status, found.feedback) == (Status.PASSED, "")


def test_feedback_is_in_vdm_and_its_hint_is_that_of_the_claim(exercises):
    found = marked("gap", edited(RIGHT_GAP, "RESULT < 24 and ", ""), exercises)
    assert found.feedback == "Your postcondition would let the alarm ring a day late."
    assert found.hint == "Put a limit on RESULT."
    found = marked("bank", edited(RIGHT["bank"], "n <= coins", "n < coins"), exercises)
    assert found.feedback.startswith("Wrong callers.\n    n = ") and "b = mk_Bank(" in found.feedback
    found = marked("gap", edited(RIGHT_GAP, "< 24 and", "< 23 and"), exercises)
    assert found.feedback.startswith("refuted  gap: RESULT < 23 and") and " gap.vdmsl:6\n" in found.feedback
    assert "says too much" in found.hint


AGAIN = "; again: Hour * Hour -> nat again(a, b) == gap((a + 24) mod 24, b)"
WRONG = {
    "a changed body": ("gap", "gap.vdmsl:7: the body of `gap` is given", "(alarm - now)", "(now - alarm)"),
    "a narrowed type": ("gap", "the invariant of `Hour` is given", "h < 24", "h < 1"),
    "a narrowed heading": ("gap", "the heading of `gap` is given", "-> nat", "-> Hour"),
    "an added precondition": ("gap", "must stay without this precondition", "  post", "pre false post"),
    "a deleted invariant": ("gap", "The invariant of `Hour` has been deleted", "inv h == h < 24", ""),
    "a deleted postcondition": ("gap", "The postcondition of `gap` has been deleted", "post R", "; -- "),
    "a deleted annotation": ("count", "The loop annotation of `Twice` has been deleted", "@Loop", ""),
    "one of two annotations deleted": (
        "count",
        "The @LoopInvariant of `Twice` has been deleted",
        "@LoopInvariant(i <= n)\n-- @LoopInvariant(t = double(i))",
        "@LoopMeasure(n - i)",
    ),
    "a renamed function": ("gap", "`gap` has been deleted or renamed", "gap", "hours"),
    "a forged post_gap": ("gap", "itself defines `post_gap`", "functions", "values post_gap = 1 functions"),
    "other imports": ("bank", "imports and exports, are given", "Coins all", "Coins values MOST"),
    "a syntax error": ("gap", "gap.vdmsl:8:", "RESULT < 24", "RESULT <"),
    "an unknown name": ("gap", "unknown name result", "RESULT < 24", "result < 24"),
    "a circle": ("gap", "is circular", "RESULT < 24", "gap(now, alarm) = RESULT"),
    "a hidden circle": (
        "gap",
        "is circular",
        "RESULT < 24",
        "RESULT = again(now, alarm)",
        "= alarm",
        f"= alarm{AGAIN}",
    ),
    "no invariant": ("bank", "Too many.", "inv b ==", "--"),
    "an idle operation": ("bank", "Nothing need be taken.", "coins + n = coins~", "coins <= coins~"),
    "an empty operation": ("bank", "It says too much.", "coins + n = coins~", "coins = 0"),
    "a weak loop invariant": ("count", "Too weak.", "i <= n", "i >= 0"),
    "a narrowed theorem": ("count", "It would not notice.\n    n = 7", "== double", "== n = 7 or double"),
}


@pytest.mark.parametrize("case", WRONG)
def test_a_wrong_answer_is_told_what_is_wrong(exercises, case):
    name, saying, *edits = WRONG[case]
    found = marked(name, edited(RIGHT[name], *edits), exercises)
    assert found.status is Status.FAILED and saying in found.feedback
    assert "_marking" not in found.feedback and ".py" not in found.feedback and "tmp" not in found.feedback


@pytest.mark.parametrize(
    ("old", "new", "saying"),
    [
        ('edit = ["gap.post"]', "", "say what may change in gap.vdmsl"),
        ('"coins.vdmsl"', '"gap_marking.vdmsl"', "that can be given"),
        ('"coins.vdmsl"', '"notes.vdmsl"', "needs the file notes.vdmsl"),
        ('name = "gap"', 'name = "gap"\nweight = -1', "a number from 0"),
        ('name = "gap"', 'name = "gap"\nrequire = "tested"', '"proved" or "bounded"'),
    ],
)
def test_a_faulty_lesson_is_refused_with_its_cause(tmp_path, old, new, saying):
    with pytest.raises(RuleproofError, match=saying):
        write_lesson(tmp_path, toml=(old, new))


def test_a_misspelled_part_is_named(tmp_path):
    exercises = write_lesson(tmp_path, toml=("gap.post", "gap.psot"))
    assert (
        "has gap.psot, which the handout lacks. Did you mean post" in marked("gap", GAP, exercises).feedback
    )
