"""Marks as a student reads them, and as JSON for a lecturer."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.text import Text

from ruleproof.escaping import printable
from ruleproof.teach.coursework import answer_file
from ruleproof.teach.feedback import Mark, Status
from ruleproof.teach.grading import Marks
from ruleproof.teach.lesson_files import TEXT, Exercise, Lesson

SCHEMA = 1
_WIDTH = 100
_SIGNS = {
    Status.PASSED: ("✓", "green"),
    Status.FAILED: ("✗", "bold red"),
    Status.UNDECIDED: ("?", "yellow"),
    Status.UNTOUCHED: ("•", "dim"),
    Status.MISSING: ("-", "yellow"),
    Status.UNMARKED: ("~", "cyan"),
}


def left(marks: Marks) -> list[Exercise]:
    return [exercise for exercise, mark in marks.items() if not mark.status.is_done]


def hints_for(exercise: Exercise, mark: Mark) -> list[str]:
    return [*filter(None, [mark.hint]), *exercise.hints]


def as_json(folder: Path, marks: Marks) -> str:
    rows = [
        {
            "id": exercise.id,
            "file": str(answer_file(folder, exercise)),
            "status": mark.status,
            "passed": mark.status is Status.PASSED,
            "feedback": mark.feedback or None,
            "hints": hints_for(exercise, mark),
        }
        for exercise, mark in marks.items()
    ]
    due = left(marks)
    passed = sum(each.status is Status.PASSED for each in marks.values())
    totals = {"passed": passed, "total": len(marks), "next": due[0].id if due else None}
    return json.dumps({"schema": SCHEMA, **totals, "exercises": rows}, indent=2)


def as_lines(folder: Path, lessons: Sequence[Lesson], marks: Marks, hints: int) -> Iterator[Text]:
    shown = [lesson for lesson in lessons if marks.keys() & lesson.exercises]
    width = max((len(lesson.title) for lesson in shown), default=0)
    indent = max((len(lesson.name) for lesson in shown), default=0)
    for lesson in shown:
        line = Text(printable(f"{lesson.name:<{indent}}  {lesson.title:<{width}}"))
        for exercise in filter(marks.__contains__, lesson.exercises):
            sign, style = _SIGNS[marks[exercise].status]
            line.append(f"  {sign} {exercise.name}", style)
        yield line
    due = left(marks)
    yield Text(f"\n{len(marks) - len(due)} of {len(marks)} done.", "bold" if due else "bold green")
    if any(each.status is Status.UNMARKED for each in marks.values()):
        yield Text("~ means that its own claims hold. Whether they are the right ones, your lecturer marks.")
    if due:
        yield from (Text(printable(line)) for line in _next(folder, due[0], marks[due[0]], hints))
    if others := [each.name for each in due[1:] if marks[each].status is not Status.UNTOUCHED]:
        yield Text(f"\nNot right yet either: {', '.join(others)}. Name one after the folder to see why.")


def _paragraph(label: str, text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent=f"{label:<8}", subsequent_indent=" " * 8)


def _next(folder: Path, exercise: Exercise, mark: Mark, hints: int) -> Iterator[str]:
    file = answer_file(folder, exercise)
    yield from ("", f"Next:   read {file.with_name(TEXT)}, and edit {file}")
    yield from _paragraph("Task:", exercise.task)
    yield from ("", *textwrap.indent(mark.feedback, "  ").splitlines(), "")
    for hint in hints_for(exercise, mark)[:hints]:
        yield from _paragraph("Hint:", hint)
    if hints < len(hints_for(exercise, mark)):
        yield f"        For another, add --hints {hints + 1}"
