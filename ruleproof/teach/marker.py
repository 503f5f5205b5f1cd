"""Marks one answer, in a scratch folder where all else comes from the course.

The student's own claims come first, so that they see what `ruleproof verify` would show them. The
claims of the marking file then tell whether those were the right claims. Only workers read the answer.
"""

from __future__ import annotations

import contextlib
import importlib.util
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ruleproof.decoding import decode
from ruleproof.driver.tasks import Call, Options, Task
from ruleproof.language.errors import RuleproofError
from ruleproof.runtime.failures import short_path
from ruleproof.teach import python_checks, vdm_checks
from ruleproof.teach.checks import PUT_IT_BACK, Bench, Check
from ruleproof.teach.feedback import Mark, Status, broken_off, judged, told
from ruleproof.teach.lesson_files import Exercise, Lesson
from ruleproof.teach.marking import Complaint

Execute = Callable[[Task | Call], Any]
"""Gives the answer, or a string that says why there is none."""

_FOR_IMPORTING = 10.0
_LONGEST_FEEDBACK = 8000
_OWN = ""
_UNREADABLE = "Hint: The file cannot be loaded, so no claim was tried. Mend the line that is named."


def mark(
    lesson: Lesson,
    exercise: Exercise,
    answer: bytes,
    execute: Execute,
    timeout: float,
    *,
    is_thorough: bool = False,
) -> Mark:
    """It tells of the first failure. If it `is_thorough`, it goes on, to find what earns part marks."""
    with tempfile.TemporaryDirectory(prefix="ruleproof-", ignore_cleanup_errors=True) as scratch:
        root, files = Path(scratch).resolve(), lesson.files_to_mark(exercise)
        for file in files:
            (root / file.name).write_bytes(file.read_bytes())
        given = tuple(file.name for file in files if file != exercise.marking)
        options = Options(timeout=timeout, slow_timeout=timeout, is_full=True)
        bench = Bench(root, exercise, given, exercise.handout.read_bytes(), options)
        bench.answer.write_bytes(answer if exercise.is_vdm else _importable(answer))
        found = _Marker(bench, execute, is_thorough).mark()
    folders = "|".join(re.escape(f"{each}{os.sep}") for each in (root, short_path(root)))
    text = re.sub(rf"(?:{folders})(?:tmp\w+{re.escape(os.sep)})?", "", found.feedback).strip()
    return replace(found, feedback=text[:_LONGEST_FEEDBACK], hint=found.hint[:_LONGEST_FEEDBACK])


def _importable(answer: bytes) -> bytes:
    """Python refuses UTF-16 and the code pages of Windows, but an editor's choice should cost no marks."""
    with contextlib.suppress(UnicodeDecodeError, SyntaxError):
        if "\0" not in importlib.util.decode_source(answer):
            return answer
    with contextlib.suppress(RuleproofError):
        return decode(answer).encode()
    return answer


class _Marker:
    def __init__(self, bench: Bench, execute: Execute, is_thorough: bool) -> None:
        self._bench, self._execute, self._is_thorough = bench, execute, is_thorough
        self._language = vdm_checks if bench.exercise.is_vdm else python_checks
        self._timeout = bench.options.timeout
        self._for_importing = max(min(self._timeout, _FOR_IMPORTING), self._timeout / 3)
        self._is_met: dict[str, bool] = {}
        self._is_over = self._is_cut_short = False
        """Once time runs out, no more is decided. So an answer that hangs takes it only once."""

    def mark(self) -> Mark:
        failures = list(self._failures())
        success = Status.UNMARKED if self._bench.exercise.is_withheld else Status.PASSED
        found = self._with_deletions(failures[0]) if failures else Mark(success)
        if self._is_thorough and self._is_cut_short:
            found = replace(found, status=Status.UNDECIDED)  # Its part marks are not known.
        met = tuple(name for name, is_met in self._is_met.items() if is_met)
        return replace(found, met=met, unmet=tuple(name for name in self._is_met if name not in met))

    def _failures(self) -> Iterator[Mark]:
        yield from self._stage(self._language.own_checks, self._for_importing, "importing")
        if not (self._is_over or self._bench.exercise.is_withheld):
            yield from self._stage(self._language.marking_checks, self._timeout, "marking")

    def _stage(self, listing: Callable[[Bench], list[Check]], seconds: float, doing: str) -> Iterator[Mark]:
        checks = self._execute(Call(partial(_or_failure, listing, self._bench), seconds))
        if not isinstance(checks, list):
            self._is_over, self._is_met = True, {}
            is_broken = isinstance(checks, str)
            yield broken_off(f"While {doing} {self._bench.answer.name}", checks) if is_broken else checks
            return
        self._is_met.setdefault(_OWN, True)
        for check in checks:
            failure = None if self._is_over else self._failure(check)
            is_met = not (self._is_over or failure)
            self._is_met[check.name] = self._is_met.get(check.name, True) and is_met
            if failure is not None:
                self._is_over = self._is_cut_short or not self._is_thorough
                yield failure

    def _failure(self, check: Check) -> Mark | None:
        found, address = self._execute(check.task), check.task.address
        rows = found if isinstance(found, str) else found.results
        if self._bench.exercise.is_vdm and not isinstance(rows, str):
            rows = self._execute(Call(partial(vdm_checks.as_shown, address, rows), self._timeout))
        if isinstance(rows, str):
            self._is_cut_short = True
            return broken_off(f"{check.name or check.title or address.claim.name} was not decided", rows)
        failure = judged(check, rows, self._bench.exercise.require)
        self._is_cut_short = bool(failure and found.is_timed_out)
        return failure

    def _with_deletions(self, failure: Mark) -> Mark:
        """A contract that is gone is the likeliest cause of a failure, and no fault without one."""
        gone = self._execute(
            Call(partial(self._language.deletions, self._bench), max(self._timeout, _FOR_IMPORTING))
        )
        news = [] if isinstance(gone, str) else [each for each in gone if each not in failure.feedback]
        if not news:
            return failure
        return told(failure.status, " ".join([*news, PUT_IT_BACK]), failure.feedback.splitlines())


def _or_failure(listing: Callable[[Bench], list[Check]], bench: Bench) -> list[Check] | Mark:
    try:
        return listing(bench)
    except Complaint as complaint:
        return told(Status.FAILED, str(complaint))
    except RuleproofError as error:
        return replace(told(Status.FAILED, _UNREADABLE), feedback=str(error))
