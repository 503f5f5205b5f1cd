"""How the time of `mark` grows with the class: python -m benchmarks.marking [SIZE…]

Each hand-in has a right answer, a wrong one and one in VDM-SL, if the course has any. No two files are the
same, so each is marked. The workers are no children of the command, so their time is read from the process
that forks them.
"""

from __future__ import annotations

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from ruleproof.teach.lesson_files import Exercise, read_course

_BETWEEN_SAMPLES = 0.05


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
    exercises, spent = _exercises(), dict[int, float]()
    command = [sys.executable, "-m", "ruleproof", "mark", "class", "--no-cache", "--jobs", "1"]
    with tempfile.TemporaryDirectory() as scratch:
        _write_class(Path(scratch, "class"), size, exercises)
        process = subprocess.Popen([*command, *(f"--only={each.id}" for each in exercises)], cwd=scratch)
        root = psutil.Process(process.pid)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                spent[root.pid] = sum(root.cpu_times()[:2])
                spent |= {each.pid: sum(each.cpu_times()[:4]) for each in root.children()}
            time.sleep(_BETWEEN_SAMPLES)
    if process.returncode:
        sys.exit(process.returncode)
    return sum(spent.values())


def main(*sizes: int) -> None:
    times = {size: processor_seconds(size) for size in sizes or (10, 100)}
    first, least = next(iter(times.items()))
    print("| Hand-ins | Processor time | For each | Against the first |\n|---|---|---|---|")
    for size, seconds in times.items():
        ratio = f"{seconds / least:.1f} times the time, for {size / first:g} times the class"
        print(f"| {size} | {seconds:.0f} s | {seconds / size:.2f} s | {ratio} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
