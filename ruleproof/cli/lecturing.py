"""`mark` and `handout`."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.text import Text
from typer import Argument, Option

from ruleproof.cli import options as shared
from ruleproof.cli.learning import FOREIGN, USUAL_TIMEOUT, ClaimTimeout, Courses, note
from ruleproof.escaping import printable
from ruleproof.language.errors import RuleproofError
from ruleproof.report.terminal import Terminal

if TYPE_CHECKING:
    from ruleproof.teach.lesson_files import Exercise, Lesson


def mark(
    folders: Annotated[
        list[Path],
        Argument(metavar="FOLDER...", help="A folder of hand-ins, or one hand-in.", show_default=False),
    ],
    output: Annotated[Path, Option(metavar="DIR", help="Where the gradebook and the feedback go.")] = Path(
        "marks"
    ),
    course: Courses = None,
    only: Annotated[
        list[str] | None,
        Option(metavar="EXERCISE", help="Mark only this exercise, or this lesson. Repeatable."),
    ] = None,
    weight: Annotated[
        list[str] | None, Option(metavar="EXERCISE=N", help="The marks for an exercise. Repeatable.")
    ] = None,
    timeout: ClaimTimeout = USUAL_TIMEOUT,
    max_memory: Annotated[str, Option(metavar="SIZE", help="The memory for one answer.")] = "2G",
    jobs: Annotated[
        int | None, Option(min=1, metavar="N", help="Answers marked at once.", show_default="one a core")
    ] = None,
    no_cache: shared.NoCache = False,
) -> None:
    """Mark a class: write a gradebook as CSV, and a page of feedback for each student."""
    from ruleproof.teach import classroom, gradebook, lesson_files
    from ruleproof.teach.feedback import Status
    from ruleproof.teach.grading import Grader
    from ruleproof.teach.hand_ins import Reader
    from ruleproof.teach.mark_cache import MarkCache

    shared.seconds(timeout)
    resources = shared.resources(jobs, max_memory)
    lessons = lesson_files.read_course(course or ())
    everything = [each for lesson in lessons for each in lesson.exercises]
    picked = {each for text in only or () for each in lesson_files.chosen(lessons, text)}
    wanted = [each for each in everything if each in picked or not only]
    for each in (each for each in wanted if each.is_withheld):
        raise RuleproofError(f"{each.folder} is a handout, which has no marking. Give --course the original")
    weights = {each: each.weight for each in wanted} | _weights(lessons, weight or ())
    hand_ins = (reader := Reader(everything, wanted, output)).hand_ins(folders)
    if reader.left_out:
        note(
            f"Not marked, since a hand-in is a folder or a .zip file: {', '.join(map(str, reader.left_out))}"
        )
    for hand_in in hand_ins:
        for trouble in hand_in.troubles:
            note(f"Not marked, from {hand_in.name}: {trouble}")
    if reader.foreign_lessons:
        note(f"{FOREIGN}: {', '.join(sorted(reader.foreign_lessons))}")
    gradebook.prepare(output)
    cache, memory = None if no_cache else MarkCache(), resources.memory
    with Terminal(sys.stdout) as terminal:
        with Grader(timeout, cache, resources.threads, memory, is_thorough=True) as grader:
            students = classroom.graded(
                hand_ins,
                lessons,
                weights,
                grader,
                lambda done, total: terminal.working(done, total, {"marking": 0}),
            )
        gradebook.write(output, students)
        lines = [
            f"? undecided  {student.name}: {exercise.id}"
            for student in students
            for exercise in student.exercises_that_are(Status.UNDECIDED)
        ]
        mean = math.fsum(each.points for each in students) / len(students)
        count = f"{len(students)} hand-in{'s' * (len(students) != 1)}"
        lines.append(f"Marked {count}, with a mean of {mean:.1f} out of {students[0].most:g}.")
        lines.append(
            f"Wrote {output / gradebook.GRADEBOOK}, and a page for each in {output / gradebook.PAGES}"
        )
        terminal.show(Text(printable(each)) for each in lines)


def _weights(lessons: Sequence[Lesson], texts: Sequence[str]) -> dict[Exercise, float]:
    from ruleproof.teach.lesson_files import chosen

    found: dict[Exercise, float] = {}
    for text in texts:
        name, _, number = text.rpartition("=")
        if not (name and number.replace(".", "", 1).isdecimal() and math.isfinite(float(number))):
            raise RuleproofError(
                f"--weight takes an exercise and a number from 0, as share=2.5, not {text!r}"
            )
        found |= dict.fromkeys(chosen(lessons, name), float(number))
    return found


def handout(
    lessons: Annotated[
        Path, Argument(metavar="LESSONS", help="Your lesson, or a folder of them.", show_default=False)
    ],
    folder: Annotated[
        Path, Argument(metavar="DIR", help="Where the students' copy goes.", show_default=False)
    ],
) -> None:
    """Copy your own lessons for your students, without their marking and solutions."""
    from ruleproof.teach.lesson_files import lessons_in
    from ruleproof.teach.publishing import publish

    for file in publish(lessons_in(lessons.resolve()), folder):
        print(printable(f"Wrote {file}"))
    print(printable(f"Students take it with: ruleproof learn work --course {folder}"))
