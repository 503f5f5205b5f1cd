"""Marks a student's folder, one exercise after another."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ruleproof.driver.execution import TaskPool, execute
from ruleproof.driver.tasks import Call, Task
from ruleproof.driver.workers.pool import Worker
from ruleproof.teach.coursework import answer_file
from ruleproof.teach.lesson_files import Exercise, Lesson
from ruleproof.teach.mark_cache import MarkCache
from ruleproof.teach.marker import Mark, Status, mark

Marks = dict[Exercise, Mark]


class Grader(ExitStack):
    """A context manager. No worker starts until an answer needs one."""

    def __init__(self, folder: Path, timeout: float, cache: MarkCache | None) -> None:
        super().__init__()
        self._folder, self._timeout, self._cache = folder, timeout, cache
        self._worker: Worker | None = None

    def marks(
        self, lessons: Sequence[Lesson], wanted: Collection[Exercise], starting: Callable[[int, str], None]
    ) -> Marks:
        marks: Marks = {}
        for lesson in lessons:
            for exercise in filter(wanted.__contains__, lesson.exercises):
                starting(len(marks), exercise.id)
                is_next = all(each.status is Status.PASSED for each in marks.values())
                marks[exercise] = self._mark(lesson, exercise, is_next)
        return marks

    def _mark(self, lesson: Lesson, exercise: Exercise, is_next: bool) -> Mark:
        """An untouched exercise is not run through the engines until it is the next one to do."""
        try:
            answer = answer_file(self._folder, exercise).read_bytes()
        except OSError as error:
            return Mark(Status.MISSING, f"{exercise.handout.name} cannot be read: {error.strerror}")
        if _lines(answer) != _lines(exercise.handout.read_bytes()):
            return self._decided(lesson, exercise, answer)
        if not is_next:
            return Mark(Status.UNTOUCHED)
        found = self._decided(lesson, exercise, answer)
        return found if found.status is Status.PASSED else Mark(Status.UNTOUCHED, found.feedback)

    def _decided(self, lesson: Lesson, exercise: Exercise, answer: bytes) -> Mark:
        if self._cache is None:
            return mark(lesson, exercise, answer, self._execute, self._timeout)
        file = self._cache.file_for(lesson, exercise, answer, False)
        if (found := self._cache.read(file)) is None:
            self._cache.keep(file, found := mark(lesson, exercise, answer, self._execute, self._timeout))
        return found

    def _execute(self, work: Task | Call) -> Any:
        self._worker = self._worker or self.enter_context(TaskPool(1)).worker()
        return execute(self._worker, work)


def _lines(content: bytes) -> list[bytes]:
    return content.removeprefix(b"\xef\xbb\xbf").splitlines()
