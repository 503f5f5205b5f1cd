"""Reads lessons from their folders. The built-in ones have the same format as a lecturer's."""

from __future__ import annotations

import keyword
import sys
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruleproof.language.errors import RuleproofError, suggestion

BUILT_IN = Path(__file__).parent / "lessons"
VERSION = 1
MANIFEST, TEXT = "lesson.toml", "lesson.md"
_MARKING, _SOLUTION = "_marking", "_solution"
_LESSON_KEYS = {"version": int, "title": str, "exercise": list}
_EXERCISE_KEYS = {"name": str, "task": str, "hints": list, "keep": list}
_WORDS = {int: "a number", str: "a string", list: "a list"}


@dataclass(frozen=True)
class Exercise:
    folder: Path
    name: str
    task: str
    hints: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    """The claims that an answer must still make."""

    @property
    def id(self) -> str:
        return f"{self.folder.name}/{self.name}"

    @property
    def handout(self) -> Path:
        return self.folder / f"{self.name}.py"

    @property
    def marking(self) -> Path:
        return self.folder / f"{self.name}{_MARKING}.py"


@dataclass(frozen=True)
class Lesson:
    folder: Path
    title: str
    exercises: tuple[Exercise, ...]

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def handouts(self) -> list[Path]:
        """The files that a student gets. They include no secret file, and no editor's backup of one."""
        return [
            file
            for file in sorted(self.folder.iterdir())
            if file.is_file() and not file.name.startswith((".", MANIFEST))
            if _MARKING not in file.name and _SOLUTION not in file.name
        ]

    @property
    def given(self) -> list[Path]:
        """The modules that answers may import. Marking uses these, never the student's copies."""
        answers = {each.handout for each in self.exercises}
        return [file for file in self.handouts if file.suffix == ".py" and file not in answers]


def read_course(added: Sequence[Path] = ()) -> list[Lesson]:
    """Returns the lessons in the order of their names. An added lesson replaces one of the same name."""
    lessons = {each.name: each for folder in (BUILT_IN, *added) for each in _lessons_in(folder.resolve())}
    return [lessons[name] for name in sorted(lessons)]


def chosen(lessons: Sequence[Lesson], wanted: str) -> list[Exercise]:
    """Finds exercises by their name, id or file, or by a lesson's name or number."""
    exercises = [each for lesson in lessons for each in lesson.exercises]
    text = "/".join(Path(wanted.removesuffix(".py")).parts[-2:])

    def is_wanted(each: Exercise) -> bool:
        number = each.folder.name.partition("-")[0]
        return text in (each.id, each.name, number, number.lstrip("0")) or Path(text).name == each.folder.name

    if found := list(filter(is_wanted, exercises)):
        return found
    raise RuleproofError(f"no exercise is named {wanted}. {suggestion(text, (e.name for e in exercises))}")


def _lessons_in(folder: Path) -> list[Lesson]:
    manifests = [*folder.glob(MANIFEST)] or sorted(folder.glob(f"*/{MANIFEST}"))
    if not manifests:
        raise RuleproofError(f"{folder} holds no lesson: a lesson is a folder with a {MANIFEST}")
    return list(map(_lesson, manifests))


def _lesson(manifest: Path) -> Lesson:
    try:
        table = tomllib.loads(manifest.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise RuleproofError(f"{manifest} cannot be read as TOML in UTF-8: {error}") from None
    if table.get("version") != VERSION:
        raise RuleproofError(f"{manifest}: this Ruleproof reads lessons with `version = {VERSION}`")
    _require_keys(manifest, table, _LESSON_KEYS, ["title"])
    exercises = tuple(_exercise(manifest, each) for each in table.get("exercise", ()))
    if len({each.name for each in exercises}) < len(exercises):
        raise RuleproofError(f"{manifest}: two exercises have the same name")
    needed = [file for each in exercises for file in (each.handout, each.marking)]
    for file in (manifest.with_name(TEXT), *needed):
        if not file.is_file():
            raise RuleproofError(f"{manifest}: the lesson needs the file {file.name}")
    return Lesson(manifest.parent, table["title"], exercises)


def _exercise(manifest: Path, table: Any) -> Exercise:
    if not isinstance(table, dict):
        raise RuleproofError(f"{manifest}: each exercise is a table under [[exercise]]")
    _require_keys(manifest, table, _EXERCISE_KEYS, ["name", "task"])
    name, hints, keep = table["name"], tuple(table.get("hints", ())), tuple(table.get("keep", ()))
    is_taken = keyword.iskeyword(name) or name in sys.stdlib_module_names
    if not name.isidentifier() or is_taken or _MARKING in name or _SOLUTION in name:
        raise RuleproofError(f"{manifest}: {name!r} cannot name an exercise, which is a module of its own")
    if not all(isinstance(each, str) for each in (*hints, *keep)):
        raise RuleproofError(f"{manifest}: hints and keep are lists of strings")
    return Exercise(manifest.parent, name, table["task"], hints, keep)


def _require_keys(
    manifest: Path, table: Mapping[str, Any], kinds: Mapping[str, type], needed: Sequence[str]
) -> None:
    for key, value in table.items():
        if key not in kinds:
            raise RuleproofError(f"{manifest}: there is no key {key}. {suggestion(key, kinds)}")
        if not isinstance(value, kinds[key]):
            raise RuleproofError(f"{manifest}: {key} is {_WORDS[kinds[key]]}")
    for key in needed:
        if key not in table:
            raise RuleproofError(f"{manifest}: the key {key} is missing")
