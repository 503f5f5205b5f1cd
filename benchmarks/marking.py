"""How the time of `mark` grows with the class: python -m benchmarks.marking [SIZE…]

Each hand-in has a right answer and a wrong one in Python, and a right one in VDM-SL. No two files are the
same, so each is marked. The time is that of the command and all its workers.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import measured
from ruleproof.teach.lesson_files import Exercise, read_course


def _exercises() -> list[Exercise]:
    course = [each for lesson in read_course() for each in lesson.exercises]
    return [*course[:2], *[each for each in course if each.is_vdm][:1]]


def _write_class(folder: Path, size: int, exercises: list[Exercise]) -> None:
    for number in range(size):
        for at, exercise in enumerate(exercises):
            solution = exercise.handout.with_stem(f"{exercise.name}_solution")
            text = (exercise.handout if at == 1 else solution).read_text(encoding="utf-8")
            file = folder / f"student{number}" / exercise.folder.name / exercise.handout.name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"{text}{'--' if exercise.is_vdm else '#'} {number}\n", encoding="utf-8")


def processor_seconds(size: int) -> float:
    exercises = _exercises()
    command = [sys.executable, "-m", "ruleproof", "mark", "class", "--no-cache", "--jobs", "1"]
    with tempfile.TemporaryDirectory() as scratch:
        _write_class(Path(scratch, "class"), size, exercises)
        done = measured([*command, *(f"--only={each.id}" for each in exercises)], Path(scratch))
    if "undecided" in done.output:
        sys.exit(done.output)
    print(done.output.splitlines()[0], file=sys.stderr)
    return done.processor_seconds


def main(*sizes: int) -> None:
    times = {size: processor_seconds(size) for size in sizes or (10, 100)}
    first, least = next(iter(times.items()))
    print("| Hand-ins | Processor time | For each | Against the first |\n|---|---|---|---|")
    for size, seconds in times.items():
        ratio = f"{seconds / least:.1f} times the time, for {size / first:g} times the class"
        print(f"| {size} | {seconds:.0f} s | {seconds / size:.2f} s | {ratio} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
