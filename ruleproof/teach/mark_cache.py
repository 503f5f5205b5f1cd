"""Earlier marks, under a key of all that they depend on.

They are kept with the user who marks, and not in the course work, where a student could write one.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from dataclasses import astuple
from pathlib import Path

from ruleproof.driver.cache import Cache
from ruleproof.files import store
from ruleproof.teach.feedback import Mark, Status
from ruleproof.teach.lesson_files import Exercise, Lesson


class MarkCache:
    def __init__(self) -> None:
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        self._folder, self._tools = Path(home, "ruleproof", "marks"), Cache().tools

    def file_for(self, lesson: Lesson, exercise: Exercise, answer: bytes, is_thorough: bool) -> Path:
        files = [
            (each.name, each.read_bytes()) for each in (*lesson.files_to_mark(exercise), exercise.handout)
        ]
        key = repr((self._tools, files, exercise.keep, exercise.edit, exercise.require, answer, is_thorough))
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()}.json"

    @staticmethod
    def read(file: Path) -> Mark | None:
        try:
            status, feedback, hint, met, unmet = json.loads(file.read_bytes())
            return Mark(Status(status), str(feedback), str(hint), tuple(met), tuple(unmet))
        except (OSError, ValueError, TypeError):
            return None

    @staticmethod
    def keep(file: Path, mark: Mark) -> None:
        if mark.status is not Status.UNDECIDED:
            with contextlib.suppress(OSError):
                store(file, json.dumps(astuple(mark)))
