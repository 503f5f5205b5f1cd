"""Reads lessons from their folders. The built-in ones have the same format as a lecturer's."""

from __future__ import annotations

import keyword
import math
import sys
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.project.loading.vdm_specs import SUFFIX as VDM
from ruleproof.verdicts import Verdict

BUILT_IN = Path(__file__).parent / "lessons"
VERSION = 1
MANIFEST, TEXT = "lesson.toml", "lesson.md"
_MARKING, _SOLUTION = "_marking", "_solution"
_LESSON_KEYS = {"version": int, "title": str, "withheld": bool, "exercise": list}
_LISTS = ("hints", "keep", "edit", "given")
_EXERCISE_KEYS = {"name": str, "task": str, "weight": float, "require": str, **dict.fromkeys(_LISTS, list)}
_WORDS = {int: "a number", float: "a number", str: "a string", list: "a list", bool: "true or false"}
_ENOUGH = (Verdict.PROVED, Verdict.BOUNDED)


@dataclass(frozen=True)
class Exercise:
    folder: Path
    name: str
    task: str
    hints: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    """The claims that an answer must still make."""
    edit: tuple[str, ...] = ()
    """The definitions and parts that an answer may change, as `share` or `share.post`."""
    given: tuple[str, ...] = ()
    """In VDM-SL, the files that make one spec with the answer."""
    weight: float = 1
    require: Verdict = Verdict.PROVED
    suffix: str = ".py"
    is_withheld: bool = False
    """Its marking is with the lecturer."""

    @property
    def is_vdm(self) -> bool:
        return self.suffix == VDM

    @property
    def id(self) -> str:
        return f"{self.folder.name}/{self.name}"

    @property
    def handout(self) -> Path:
        return self.folder / f"{self.name}{self.suffix}"

    @property
    def marking(self) -> Path:
        return self.folder / f"{self.name}{_MARKING}{self.suffix}"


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
            if file.is_file() and not (file.name.startswith((".", MANIFEST)) or is_secret(file.name))
        ]

    @property
    def given(self) -> list[Path]:
        """The modules that answers may import. Marking uses these, never the student's copies."""
        answers = {each.handout for each in self.exercises}
        return [file for file in self.handouts if file.suffix == ".py" and file not in answers]

    def files_to_mark(self, exercise: Exercise) -> list[Path]:
        """All that a mark depends on, but for the answer and the handout."""
        given = [self.folder / each for each in exercise.given] if exercise.is_vdm else self.given
        return given if exercise.is_withheld else [*given, exercise.marking]


def is_secret(name: str) -> bool:
    return _MARKING in name.lower() or _SOLUTION in name.lower()


def read_course(added: Sequence[Path] = ()) -> list[Lesson]:
    """Returns the lessons in the order of their names. An added lesson replaces one of the same name."""
    lessons = {each.name: each for folder in (BUILT_IN, *added) for each in lessons_in(folder.resolve())}
    return [lessons[name] for name in sorted(lessons)]


def chosen(lessons: Sequence[Lesson], wanted: str) -> list[Exercise]:
    """Finds exercises by their name, id or file, or by a lesson's name or number."""
    exercises = [each for lesson in lessons for each in lesson.exercises]
    text = "/".join(Path(wanted.removesuffix(".py").removesuffix(VDM)).parts[-2:])

    def is_wanted(each: Exercise) -> bool:
        number = each.folder.name.partition("-")[0]
        return text in (each.id, each.name, number, number.lstrip("0")) or Path(text).name == each.folder.name

    if found := list(filter(is_wanted, exercises)):
        return found
    raise RuleproofError(f"no exercise is named {wanted}. {suggestion(text, (e.name for e in exercises))}")


def lessons_in(folder: Path) -> list[Lesson]:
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
    is_withheld = table.get("withheld", False)
    exercises = tuple(_exercise(manifest, each, is_withheld) for each in table.get("exercise", ()))
    if len({each.name for each in exercises}) < len(exercises):
        raise RuleproofError(f"{manifest}: two exercises have the same name")
    lesson = Lesson(manifest.parent, table["title"], exercises)
    needed = [file for each in exercises for file in (each.handout, *lesson.files_to_mark(each))]
    for file in (manifest.with_name(TEXT), *needed):
        if not file.is_file():
            raise RuleproofError(f"{manifest}: the lesson needs the file {file.name}")
    others = {file.name for file in lesson.handouts} - {each.handout.name for each in exercises}
    for name in (name for each in exercises for name in each.given):
        if name not in others or not name.endswith(VDM):
            raise RuleproofError(f"{manifest}: {name} is not a {VDM} file of the lesson that can be given")
    return lesson


def _exercise(manifest: Path, table: Any, is_withheld: bool) -> Exercise:
    if not isinstance(table, dict):
        raise RuleproofError(f"{manifest}: each exercise is a table under [[exercise]]")
    _require_keys(manifest, table, _EXERCISE_KEYS, ["name", "task"])
    name, lists = table["name"], {key: tuple(table.get(key, ())) for key in _LISTS}
    folder, weight, require = manifest.parent, table.get("weight", 1), table.get("require", Verdict.PROVED)
    is_vdm = name.isidentifier() and (folder / f"{name}{VDM}").is_file() and not _is_python(folder, name)
    is_taken = not is_vdm and (keyword.iskeyword(name) or name in sys.stdlib_module_names)
    if not name.isidentifier() or is_taken or is_secret(name):
        raise RuleproofError(f"{manifest}: {name!r} cannot name an exercise, which is a module of its own")
    for key, items in lists.items():
        if not all(isinstance(each, str) for each in items):
            raise RuleproofError(f"{manifest}: {key} is a list of strings")
    if not 0 <= weight < math.inf:
        raise RuleproofError(f"{manifest}: the weight of {name} is a number from 0, not {weight}")
    if require not in _ENOUGH:
        raise RuleproofError(f'{manifest}: require is "proved" or "bounded", not {require!r}')
    if is_vdm and "edit" not in table:
        raise RuleproofError(f'{manifest}: say what may change in {name}{VDM}, as in edit = ["{name}.post"]')
    if not is_vdm and "given" in table:
        raise RuleproofError(f"{manifest}: given is for VDM-SL, which needs the file {name}{VDM}")
    return Exercise(
        folder,
        name,
        table["task"],
        weight=weight,
        require=Verdict(require),
        suffix=VDM if is_vdm else ".py",
        is_withheld=is_withheld,
        **lists,
    )


def _is_python(folder: Path, name: str) -> bool:
    """A Python exercise may have the same spec in VDM-SL beside it, to be read."""
    return (folder / f"{name}.py").is_file() and not (folder / f"{name}{_MARKING}{VDM}").is_file()


def _require_keys(
    manifest: Path, table: Mapping[str, Any], kinds: Mapping[str, type], needed: Sequence[str]
) -> None:
    for key, value in table.items():
        if key not in kinds:
            raise RuleproofError(f"{manifest}: there is no key {key}. {suggestion(key, kinds)}")
        if type(value) is not kinds[key] and (type(value), kinds[key]) != (int, float):
            raise RuleproofError(f"{manifest}: {key} is {_WORDS[kinds[key]]}")
    for key in needed:
        if key not in table:
            raise RuleproofError(f"{manifest}: the key {key} is missing")
