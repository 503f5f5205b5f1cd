"""Copies a lecturer's lessons for their students, without the marking and the solutions."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from ruleproof.files import write_whole
from ruleproof.language.errors import RuleproofError
from ruleproof.teach.lesson_files import MANIFEST, VERSION, Lesson, is_secret

_WITHHELD = "withheld = true"


def publish(lessons: Sequence[Lesson], folder: Path) -> list[Path]:
    """Returns the files that it has written. It replaces only those of an earlier copy."""
    files: dict[Path, bytes] = {}
    try:
        for lesson in lessons:
            _require_free(home := folder / lesson.name)
            files[home / MANIFEST] = "\n".join(_manifest(lesson)).encode()
            files |= {home / each.name: each.read_bytes() for each in lesson.handouts}
        for secret in (each for each in folder.rglob("*") if is_secret(each.name)):
            raise RuleproofError(f"{secret} would be handed out with the lessons. Name another folder")
        for file, content in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            write_whole(file, content)
    except OSError as error:
        raise RuleproofError(f"cannot copy to {folder}: {error.filename}: {error.strerror}") from None
    return list(files)


def _require_free(home: Path) -> None:
    manifest = home / MANIFEST
    if home.exists() and not (
        manifest.is_file() and _WITHHELD.encode() in manifest.read_bytes().splitlines()
    ):
        raise RuleproofError(f"{home} is there already, and is no earlier handout. Name another folder")


def _manifest(lesson: Lesson) -> Iterator[str]:
    """It is written afresh, since a lecturer's comments may give an answer away."""
    yield from (f"version = {VERSION}", f"title = {_value(lesson.title)}", _WITHHELD, "")
    for each in lesson.exercises:
        keys = [
            "name",
            "task",
            "hints",
            "weight",
            "require",
            *(("edit", "given") if each.is_vdm else ("edit", "keep")),
        ]
        yield from ("[[exercise]]", *(f"{key} = {_value(getattr(each, key))}" for key in keys), "")


def _value(value: object) -> str:
    """JSON's strings, numbers and lists are TOML's too, which only wants one more character escaped."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
