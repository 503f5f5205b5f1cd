"""A student's folder. Files are only ever added to it."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Sequence
from pathlib import Path

from ruleproof.files import create
from ruleproof.language.errors import RuleproofError
from ruleproof.teach.lesson_files import TEXT, Exercise, Lesson

LABEL = "coursework.json"
FORMAT, VERSION = "ruleproof-coursework", 1


def answer_file(folder: Path, exercise: Exercise) -> Path:
    return folder / exercise.folder.name / exercise.handout.name


def require_readable(folder: Path) -> None:
    """Only a label that names another version is refused: a lost or damaged one costs no work."""
    try:
        label = json.loads((folder / LABEL).read_bytes())
    except (OSError, ValueError):
        return
    if isinstance(label, dict) and label.get("format") == FORMAT and label.get("version") != VERSION:
        raise RuleproofError(
            f"{folder / LABEL} has version {label.get('version')}, and this Ruleproof reads version {VERSION}"
        )


def hand_out(folder: Path, lessons: Sequence[Lesson]) -> list[Path]:
    """Writes the files that are missing, and returns them."""
    for place in (folder.resolve(), folder.resolve().parent):
        if (place / TEXT).is_file() and (place.parent / LABEL).is_file():
            raise RuleproofError(f"{folder} is within a lesson. The course is {place.parent}: name that")
    files = {
        folder / lesson.name / file.name: file.read_bytes() for lesson in lessons for file in lesson.handouts
    }
    files[folder / LABEL] = json.dumps({"format": FORMAT, "version": VERSION}).encode() + b"\n"
    written = []
    try:
        for file, content in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(FileExistsError):
                create(file, content)
                written.append(file)
    except OSError as error:
        cause = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror
        raise RuleproofError(f"cannot write {error.filename or folder}: {cause}") from None
    return written


def foreign_lessons(folder: Path, lessons: Sequence[Lesson]) -> list[str]:
    """The lessons in the folder that the course does not have."""
    return sorted({file.parent.name for file in folder.glob(f"*/{TEXT}")} - {each.name for each in lessons})
