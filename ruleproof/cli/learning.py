"""`learn`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

from rich.text import Text
from typer import Argument, Exit, Option

from ruleproof.cli import options as shared
from ruleproof.cli.options import Format, destination
from ruleproof.escaping import printable
from ruleproof.language.errors import RuleproofError
from ruleproof.report.terminal import Terminal

USUAL_TIMEOUT = 30.0
FOREIGN = "Not marked without the --course that they came from"
Courses = Annotated[
    list[Path] | None, Option(metavar="DIR", help="Add the lessons in this folder. Repeatable.")
]
ClaimTimeout = Annotated[float, Option(metavar="SECONDS", help="The time for one claim.")]


def learn(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where your work is kept.", show_default=False)],
    exercise: Annotated[
        str | None, Argument(metavar="[EXERCISE]", help="Mark only this exercise, or this lesson.")
    ] = None,
    hints: Annotated[int, Option(min=0, metavar="N", help="How many hints to show.")] = 1,
    course: Courses = None,
    mark_only: Annotated[bool, Option("--mark-only", help="Write nothing into the folder.")] = False,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 unless every exercise passes.")] = False,
    form: shared.OutputFormat = Format.TEXT,
    output: shared.OutputFile = None,
    timeout: ClaimTimeout = USUAL_TIMEOUT,
    no_cache: shared.NoCache = False,
) -> None:
    """Take the course: write out its lessons, mark your answers, and show what is next."""
    from ruleproof.teach import coursework, lesson_files, progress
    from ruleproof.teach.grading import Grader
    from ruleproof.teach.mark_cache import MarkCache

    shared.seconds(timeout)
    lessons = lesson_files.read_course(course or ())
    everything = [each for lesson in lessons for each in lesson.exercises]
    wanted = everything if exercise is None else lesson_files.chosen(lessons, exercise)
    coursework.require_readable(folder)
    if mark_only and not folder.is_dir():
        raise RuleproofError(f"{folder} is no folder, so there is nothing to mark")
    if not mark_only and (written := coursework.hand_out(folder, lessons)):
        note(f"Wrote {written[0] if len(written) == 1 else f'{len(written)} files to {folder}'}\n")
    if others := coursework.foreign_lessons(folder, lessons):
        note(f"{FOREIGN}: {', '.join(others)}\n")
    with destination(output) as stream, Terminal(stream) as terminal:
        with Grader(timeout, None if no_cache else MarkCache()) as grader:
            marks = grader.marks(
                folder, lessons, wanted, lambda done, name: terminal.working(done, len(wanted), {name: 0})
            )
        if form is Format.TEXT:
            terminal.show(progress.as_lines(folder, lessons, marks, hints))
        else:
            terminal.show([Text(progress.as_json(folder, marks))])
    raise Exit(int(strict and bool(progress.left(marks))))


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)
