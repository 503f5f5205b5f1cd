"""A mark, and the words in which a student is told of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from ruleproof.driver.judging import Judged, Standing
from ruleproof.project.claims.circularity import REPEATS
from ruleproof.report.as_text import details, title
from ruleproof.teach.checks import Check, circular
from ruleproof.verdicts import CheckKind, Kind, Result, Verdict

_HINT = "Hint:"
_LOOPS = "Look for a loop or a recursion that does not end."
_BY_CHECK = {
    CheckKind.ENTRY: "The invariant is false before the first round. Put in the first values, and see which "
    "part fails.",
    CheckKind.UPKEEP: "One step breaks the invariant, from the values shown. If no run gets to those, "
    "strengthen the invariant to shut them out. Otherwise it is wrong.",
    CheckKind.MEASURE: "A measure is a natural number that each round, or each call, makes smaller.",
}
_BY_WORDS = {
    ' ensures "': "The postcondition is false of the result for these values. Work both out by hand: if the "
    "result is right, the postcondition says too much.",
    ' requires "': "A call breaks the precondition of what it calls. Work out its arguments by hand.",
    ' keeps "': "An invariant is broken. Either it shuts out a right value, or something makes a wrong one.",
    "no result of ": "Nothing meets the postcondition. It asks too much, or the precondition is too weak.",
    "loop invariant": "Run the loop by hand on these values, and test the invariant before each round.",
    "measure ": _BY_CHECK[CheckKind.MEASURE],
    ", outside ": "A value is not of its type. Either the type is too narrow, or the inputs are too free.",
    " is false (": "The theorem is false for these values. Work out each of its parts by hand.",
}
"""Each key stands in the words of such a failure."""


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNDECIDED = "undecided"
    """Time or memory ran out, or the process died."""
    UNTOUCHED = "untouched"
    MISSING = "missing"
    UNMARKED = "unmarked"
    """Its own claims hold, and its marking is with the lecturer."""

    @property
    def is_done(self) -> bool:
        return self in (Status.PASSED, Status.UNMARKED)


@dataclass(frozen=True)
class Mark:
    status: Status
    feedback: str = ""
    hint: str = ""
    """It fits this failure, and comes before the hints of the exercise."""
    met: tuple[str, ...] = ()
    unmet: tuple[str, ...] = ()
    """The names of the checks. They are all there only if the marking was thorough."""


def told(status: Status, complaint: str, evidence: Sequence[str] = ()) -> Mark:
    """What follows `Hint:` in a complaint is its hint."""
    words, _, hint = complaint.partition(_HINT)
    return Mark(status, "\n".join([words.strip(), *evidence]), hint.strip())


def broken_off(what: str, why: str) -> Mark:
    hint = "Try the file with `ruleproof verify`. A simpler way to say the same may be quicker to decide."
    return Mark(Status.UNDECIDED, f"{what}: {why}. {_LOOPS}", hint)


def judged(check: Check, rows: Sequence[Result], enough: Verdict) -> Mark | None:
    """Gives the failure, if these results of a check are one."""

    def wanted(row: Result) -> Verdict:
        verdict = check.verdict or (Verdict.REFUTED if row.expects_refutation else Verdict.PROVED)
        return enough if verdict is Verdict.PROVED else verdict

    def passes(row: Result) -> bool:
        return row.verdict is wanted(row) or row.verdict.strength >= wanted(row).strength > 0

    for row in rows if check.complaint is None else ():
        if any(REPEATS in each for each in row.warnings) and row.kind is Kind.CONTRACT:
            return told(Status.FAILED, circular("postcondition", row.subject))
    if not (wrong := [row for row in rows if not passes(row)]):
        return None
    row = min(wrong, key=lambda each: each.verdict.strength)
    status = Status.UNDECIDED if row.verdict is Verdict.UNKNOWN else Status.FAILED
    if check.complaint is None:
        lines = [f"{row.verdict}  {title(row)}  {row.file}:{row.line}", *_evidence(row)]
        lines += [f"    an answer needs the verdict {wanted(row)}"] * (not row.verdict.is_final)
        return Mark(status, "\n".join(lines), _own_hint(row))
    if check.is_circle:
        return told(status, check.complaint)
    evidence = _evidence(replace(row, expects_refutation=False, warnings=()))
    if not row.verdict.is_final:
        lines = [f"The marking cannot decide whether your answer is right ({row.verdict}).", *evidence]
        return Mark(status, "\n".join(lines), _own_hint(row))
    # That the marking's own theorem is false says nothing to a student. Its inputs do.
    own = (" is false (", f'{row.subject} ensures "RESULT"')
    shown = (line for line in evidence if row.counterexample and not any(each in line for each in own))
    return told(status, check.complaint, list(shown))


def _evidence(row: Result) -> list[str]:
    return [f"    {line}".rstrip() for line in details(Judged(row, Standing.FAILED))]


def _own_hint(row: Result) -> str:
    if row.verdict is Verdict.VACUOUS:
        return "No input meets the types and the precondition together, so nothing is claimed. Weaken them."
    if row.expects_refutation and row.verdict is Verdict.PROVED:
        return "This is meant to fail, and nothing notices. Strengthen the claim that should catch it."
    if row.failed_check is not None:
        return _BY_CHECK.get(row.failed_check.kind, "Nothing that you have stated rules these values out.")
    if "may never end" in (row.reason or ""):
        return _LOOPS
    if row.counterexample is None:
        return "It may be true, but it is not proved. Say it more simply, or state what a proof would need."
    if row.counterexample.loop is not None:
        return "Look at the cycle. Which enabled operation does it neglect? If none, the model cannot get on."
    if row.kind is Kind.DEADLOCK or row.counterexample.is_whole_run:
        return "The run stops in its last state. Should it end there, or should an operation be enabled?"
    if row.counterexample.trace is not None:
        return "Follow the run step by step, and find the first state that the rules would not allow."
    fitting = (hint for words, hint in _BY_WORDS.items() if words in row.counterexample.error)
    return next(fitting, "Work through the line that is named by hand, with the values that are shown.")
