"""Marks answers, each in a process of its own, so that none can change the mark of another."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from ruleproof.driver import preloading
from ruleproof.driver.execution import TaskPool, execute
from ruleproof.driver.tasks import Call, Task
from ruleproof.driver.workers.launching import Preload
from ruleproof.driver.workers.pool import Worker
from ruleproof.teach.coursework import answer_file
from ruleproof.teach.feedback import Mark, Status
from ruleproof.teach.lesson_files import Exercise, Lesson
from ruleproof.teach.mark_cache import MarkCache
from ruleproof.teach.marker import mark
from ruleproof.vdm.syntax import parser

Marks = dict[Exercise, Mark]
_USUAL_MEMORY = 2 << 30


class Attempt(NamedTuple):
    lesson: Lesson
    exercise: Exercise
    answer: bytes

    @property
    def is_untouched(self) -> bool:
        return _lines(self.answer) == _lines(self.exercise.handout.read_bytes())


class Grader(ExitStack):
    """A context manager. No worker starts until an answer needs one."""

    def __init__(
        self,
        timeout: float,
        cache: MarkCache | None,
        jobs: int = 1,
        memory: int = _USUAL_MEMORY,
        *,
        is_thorough: bool = False,
    ) -> None:
        super().__init__()
        self._timeout, self._cache, self._jobs, self._memory = timeout, cache, jobs, memory
        self._is_thorough = is_thorough
        self._loaded: set[Preload] = set()

    @cached_property
    def _pool(self) -> TaskPool:
        return self.enter_context(TaskPool(self._jobs, memory=self._memory))

    def decided(self, attempts: Iterable[Attempt]) -> Iterator[tuple[Attempt, Mark]]:
        """Yields each with its mark, as they come. The same answer is marked once."""
        cache, files = self._cache, dict[Attempt, Path | None]()
        for each in dict.fromkeys(attempts):
            file = None if cache is None else cache.file_for(*each, self._is_thorough)
            if file and (found := MarkCache.read(file)):
                yield each, found
            else:
                files[each] = file
        if not files:
            return
        for each in files:
            self._preload(_load_vdm if each.exercise.is_vdm else _load_marker)
        for each, found in self._pool.map(self._mark, ([each] for each in files), isolates_batches=True):
            if file := files[each]:
                MarkCache.keep(file, found)
            yield each, found

    def _mark(self, worker: Worker, attempt: Attempt) -> Mark:
        return mark(*attempt, partial(self._execute, worker), self._timeout, is_thorough=self._is_thorough)

    def _execute(self, worker: Worker, work: Task | Call) -> Any:
        if isinstance(work, Task) and work.is_search and self._preload(preloading.load_explorer):
            worker.reset()
        return execute(worker, work)

    def _preload(self, load: Preload) -> bool:
        """Saves each later process from loading it again. Tells whether it was new."""
        if is_new := load not in self._loaded:
            self._loaded.add(load)
            self._pool.preload(load)
        return is_new

    def marks(
        self,
        folder: Path,
        lessons: Sequence[Lesson],
        wanted: Collection[Exercise],
        starting: Callable[[int, str], None],
    ) -> Marks:
        """Marks a student's own folder, one exercise after another."""
        marks: Marks = {}
        for lesson in lessons:
            for exercise in filter(wanted.__contains__, lesson.exercises):
                starting(len(marks), exercise.id)
                is_next = all(each.status.is_done for each in marks.values())
                marks[exercise] = self._in_folder(folder, lesson, exercise, is_next)
        return marks

    def _in_folder(self, folder: Path, lesson: Lesson, exercise: Exercise, is_next: bool) -> Mark:
        """An untouched exercise is not run through the engines until it is the next one to do."""
        try:
            attempt = Attempt(lesson, exercise, answer_file(folder, exercise).read_bytes())
        except OSError as error:
            return Mark(Status.MISSING, f"{exercise.handout.name} cannot be read: {error.strerror}")
        if attempt.is_untouched and not is_next:
            return Mark(Status.UNTOUCHED)
        [(_, found)] = self.decided([attempt])
        is_tried = found.status is Status.PASSED or not attempt.is_untouched
        return found if is_tried else Mark(Status.UNTOUCHED, found.feedback)


def _load_marker() -> None:
    """To call it, a process has to import this module, and so all that marking needs."""


def _load_vdm() -> None:
    import ruleproof.vdm.translation
    import ruleproof.vdmsl  # noqa: F401

    parser.tokens_of("", "")  # This reads the grammar.


def _lines(content: bytes) -> list[bytes]:
    return content.removeprefix(b"\xef\xbb\xbf").splitlines()
