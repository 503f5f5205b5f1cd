"""Finds the hand-ins of a class, and the answers in each, however a student has packed them."""

from __future__ import annotations

import os
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ruleproof.language.errors import RuleproofError
from ruleproof.teach.coursework import LABEL
from ruleproof.teach.lesson_files import TEXT, Exercise

LARGEST_ANSWER = 1 << 20
_ARCHIVE = ".zip"
_NOT_WORK = ("__MACOSX", "__pycache__", "site-packages")
_COPY = re.compile(r"(.+?)(?: ?\([0-9]+\))?(\.py|\.vdmsl)(?:\.txt)?")
"""A browser numbers a file that it fetches twice, and Notepad adds a suffix of its own."""

_Files = dict[PurePosixPath, Callable[[], IO[bytes]]]
"""Each path in a hand-in, with the way to open it."""


@dataclass(frozen=True)
class HandIn:
    name: str
    answers: dict[Exercise, bytes | str]
    """A string says why there is none."""

    @property
    def troubles(self) -> list[str]:
        """Why an answer that may be there was not read. A person can often put that right."""
        reasons = (why for each, why in self.answers.items() if isinstance(why, str) and why != absence(each))
        return list(dict.fromkeys(reasons))


class Reader:
    """Reads all answers at once, so that none that is run can touch one that is still to be marked."""

    def __init__(self, course: Sequence[Exercise], wanted: Sequence[Exercise], output: Path) -> None:
        self._wanted, self._output = wanted, output.resolve()
        self._lessons = {each.folder.name.casefold() for each in course}
        self._names = Counter(each.handout.name.casefold() for each in course)
        self.left_out: list[Path] = []
        """The files that lie among the hand-ins, and are none."""
        self.foreign_lessons: set[str] = set()

    def hand_ins(self, folders: Sequence[Path]) -> list[HandIn]:
        places: dict[Path, tuple[Path, int]] = {}
        for folder in folders:
            own = self._places(folder)
            # One folder inside another may be a student in a group, or the work of a student.
            depth = 2 if len(folders) > 1 and len(own) == 1 and own != [folder] else 1
            places |= {each.resolve(): (Path(os.path.abspath(each)), depth) for each in own}
        names = _names_of(list(places.values()))
        found = [HandIn(name, self._answers(place)) for name, place in zip(names, places, strict=True)]
        if not any(isinstance(answer, bytes) for each in found for answer in each.answers.values()):
            raise RuleproofError(
                f"no answer to any exercise is in {', '.join(map(str, folders))}. A hand-in is a folder or a "
                f"{_ARCHIVE} file under a student's name, and lessons of your own need --course"
            )
        return sorted(found, key=lambda each: (each.name.casefold(), each.name))

    def _places(self, folder: Path) -> list[Path]:
        """The folder itself if it is one student's, and else what it holds."""
        if _is_archive(folder):
            return [folder]
        try:
            inside = sorted(each for each in folder.iterdir() if _is_work(each.name))
        except OSError as error:
            raise RuleproofError(f"{folder} cannot be read as a folder: {error.strerror}") from None
        own = [each for each in inside if os.path.isdir(each) or _is_archive(each)]
        own = [each for each in own if each.resolve() != self._output]
        if not own or any(each.name.casefold() in (*self._lessons, LABEL) for each in inside):
            return [folder] * (folder.resolve() != self._output)
        self.left_out += [each for each in inside if not (os.path.isdir(each) or _is_archive(each))]
        return own

    def _answers(self, place: Path) -> dict[Exercise, bytes | str]:
        """Archives in a student's folder are opened too, since that is how course sites give uploads."""
        own: _Files = {PurePosixPath(place.name): partial(_opened, place, place.parent)}
        files, damage = own if _is_archive(place) else dict(_files_in(place)), None
        with ExitStack() as stack:
            for path in [each for each in files if each.suffix.lower() == _ARCHIVE]:
                try:
                    archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(files[path]())))
                    files |= {path / name: opener for name, opener in _files_of(archive)}
                except Exception as error:  # A damaged archive raises errors of many classes.
                    damage = f"{path} cannot be read: {error}"
            return self._picked(files, damage)

    def _picked(self, files: _Files, damage: str | None) -> dict[Exercise, bytes | str]:
        by_name, copies = (defaultdict[str, list[PurePosixPath]](list) for _ in range(2))
        for path in sorted(files):
            by_name[name := path.name.casefold()].append(path)
            if found := _COPY.fullmatch(name):
                copies[found[1] + found[2]].append(path)
        lessons = (each.parent.name for each in by_name[TEXT])
        self.foreign_lessons |= {each for each in lessons if each.casefold() not in ("", *self._lessons)}
        answers = {}
        for each in self._wanted:
            name = each.handout.name.casefold()
            answer = self._answer(each, by_name[name] or copies[name], files)
            answers[each] = (damage or absence(each)) if answer is None else answer
        return answers

    def _answer(self, exercise: Exercise, paths: list[PurePosixPath], files: _Files) -> bytes | str | None:
        """The file in the lesson's folder, or else the file of that name. The one nearest the top counts."""
        name = exercise.handout.name
        placed = [each for each in paths if each.parent.name.casefold() == exercise.folder.name.casefold()]
        paths = placed or paths * (self._names[name.casefold()] == 1)
        nearest = [each for each in paths if len(each.parts) == min(len(path.parts) for path in paths)]
        contents = set()
        for path in nearest:
            try:
                with files[path]() as file:
                    contents.add(file.read(LARGEST_ANSWER + 1))
            except Exception as error:  # Within an archive, it may be damaged or have a password.
                return f"{path} cannot be read: {getattr(error, 'strerror', None) or error}"
        if len(contents) > 1:
            return f"It is not clear which file is the answer: {' or '.join(map(str, nearest))}."
        if not contents:
            return None
        return content if len(content := contents.pop()) <= LARGEST_ANSWER else f"{name} is larger than 1 MB."


def absence(exercise: Exercise) -> str:
    return f"{exercise.handout.name} was not handed in."


def _is_work(name: str) -> bool:
    return not name.startswith(".") and name not in _NOT_WORK


def _is_archive(path: Path) -> bool:
    return path.suffix.lower() == _ARCHIVE and os.path.isfile(path)


def _files_in(top: Path) -> Iterator[tuple[PurePosixPath, Callable[[], IO[bytes]]]]:
    for parent, folders, names in os.walk(top):
        folders[:] = filter(_is_work, folders)
        for file in (Path(parent, each) for each in names):
            yield PurePosixPath(file.relative_to(top).as_posix()), partial(_opened, file, top)


def _opened(file: Path, top: Path) -> IO[bytes]:
    """A link could lead to another's work, and a pipe would never end."""
    if not (file.is_file() and file.resolve().is_relative_to(top)):
        raise OSError("it is no plain file of this hand-in")
    return file.open("rb")


def _files_of(archive: zipfile.ZipFile) -> Iterator[tuple[PurePosixPath, Callable[[], IO[bytes]]]]:
    for entry in archive.infolist():
        path = PurePosixPath(entry.filename.replace("\\", "/"))
        if not entry.is_dir() and all(map(_is_work, path.parts)):
            yield path, partial(archive.open, entry)


def _names_of(places: Sequence[tuple[Path, int]]) -> list[str]:
    """Each is named by so many of its last parts. Those that share a name get more, until they differ."""
    names = [
        "/".join((*path.parts[-depth:-1], path.stem if _is_archive(path) else path.name))
        for path, depth in places
    ]
    for depth in range(1, 1 + max((len(path.parts) for path, _ in places), default=0)):
        counts = Counter(names)
        pairs = zip(names, places, strict=True)
        names = [name if counts[name] == 1 else "/".join(path.parts[-depth:]) for name, (path, _) in pairs]
    return names
