"""Marks one answer, in a scratch folder where all else comes from the course.

The student's own claims come first, so that they see what `ruleproof verify` would show them. The
claims of the marking file then tell whether those were the right claims.
"""

from __future__ import annotations

import ast
import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any

from ruleproof.driver.judging import Judged, Standing
from ruleproof.driver.tasks import Call, Options, Task
from ruleproof.language.errors import RuleproofError
from ruleproof.report.as_text import details, title
from ruleproof.runtime.failures import short_path
from ruleproof.teach.checks import Check, marking_checks, own_checks
from ruleproof.teach.lesson_files import Exercise, Lesson
from ruleproof.teach.screening import objections
from ruleproof.verdicts import Result, Verdict

Execute = Callable[[Task | Call], Any]
"""Gives the answer, or a string that says why there is none."""

_FOR_IMPORTING = 10.0
_LOOPS = "Look for a loop or a recursion that does not end."


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNDECIDED = "undecided"
    """Time or memory ran out, or the process died."""
    UNTOUCHED = "untouched"
    MISSING = "missing"


@dataclass(frozen=True)
class Mark:
    status: Status
    feedback: str = ""


def mark(lesson: Lesson, exercise: Exercise, answer: bytes, execute: Execute, timeout: float) -> Mark:
    if objection := _objection(answer, lesson):
        return Mark(Status.FAILED, f"{exercise.handout.name}:{objection}")
    with tempfile.TemporaryDirectory(prefix="ruleproof-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch).resolve()
        for file in (*lesson.given, exercise.marking):
            (root / file.name).write_bytes(file.read_bytes())
        (root / exercise.handout.name).write_bytes(answer)
        found = next(_failures(root, exercise, execute, timeout), Mark(Status.PASSED))
    text = found.feedback.replace(f"{root}{os.sep}", "").replace(f"{short_path(root)}{os.sep}", "")
    return replace(found, feedback=text.strip())


def _objection(answer: bytes, lesson: Lesson) -> str | None:
    try:
        tree = ast.parse(answer)
        found = min(objections(tree, [file.stem for file in lesson.given]), default=None)
    except (SyntaxError, ValueError):
        return None  # The loader reports these, with their place.
    except (RecursionError, MemoryError):
        return "1: the code nests too deeply"
    return found and f"{found[0]}: {found[1]}"


def _failures(root: Path, exercise: Exercise, execute: Execute, timeout: float) -> Iterator[Mark]:
    options = Options(timeout=timeout, slow_timeout=timeout, is_full=True)
    answer, marking = root / exercise.handout.name, root / exercise.marking.name
    stages = (
        (partial(own_checks, answer, exercise.keep, options), min(timeout, _FOR_IMPORTING), "importing"),
        (partial(marking_checks, marking, answer, options), timeout, "marking"),
    )
    for listing, limit, doing in stages:
        checks = execute(Call(partial(_or_failure, listing), limit))
        if isinstance(checks, str):
            yield Mark(Status.UNDECIDED, f"While {doing} {answer.name}: {checks}. {_LOOPS}")
        elif isinstance(checks, Mark):
            yield checks
        else:
            yield from filter(None, (_failure(each, execute(each.task)) for each in checks))


def _or_failure(listing: Callable[[], list[Check]]) -> list[Check] | Mark:
    try:
        return listing()
    except RuleproofError as error:
        return Mark(Status.FAILED, str(error))


def _failure(check: Check, answer: Any) -> Mark | None:
    if isinstance(answer, str):
        return Mark(Status.UNDECIDED, f"{check.task.address.claim.name} was not decided: {answer}. {_LOOPS}")
    wrong = [row for row in answer.results if row.verdict is not (check.verdict or _expected(row))]
    if not wrong:
        return None
    row = min(wrong, key=lambda each: each.verdict.strength)
    lines = _own_lines(row) if check.complaint is None else _marking_lines(row, check.complaint)
    return Mark(Status.UNDECIDED if row.verdict is Verdict.UNKNOWN else Status.FAILED, "\n".join(lines))


def _expected(row: Result) -> Verdict:
    return Verdict.REFUTED if row.expects_refutation else Verdict.PROVED


def _evidence(row: Result) -> list[str]:
    return [f"    {line}".rstrip() for line in details(Judged(row, Standing.FAILED))]


def _own_lines(row: Result) -> list[str]:
    lines = [f"{row.verdict}  {title(row)}  {row.file}:{row.line}", *_evidence(row)]
    return lines if row.verdict.is_final else [*lines, f"    an answer needs the verdict {_expected(row)}"]


def _marking_lines(row: Result, complaint: str) -> list[str]:
    evidence = _evidence(replace(row, expects_refutation=False))
    if not row.verdict.is_final:
        return [f"The marking cannot decide whether your answer is right ({row.verdict}).", *evidence]
    # That the marking's own theorem is false says nothing to a student. Its inputs do.
    return [complaint, *(line for line in evidence if row.counterexample and " is false (" not in line)]
