"""A VDM-SL spec as one module of a project, which exists only as its translation.

The module's name says which files it is made of and which operations drive its machine. So whoever has
the name, be it a worker or a saved counterexample, makes the same translation.
"""

from __future__ import annotations

import functools
import hashlib
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from ruleproof.declarations.sources import Place
from ruleproof.escaping import printable
from ruleproof.language.errors import RuleproofError
from ruleproof.runtime.failures import short_path
from ruleproof.vdm.python.names import identifier
from ruleproof.vdm.syntax.source import plain_text, read_bytes

if TYPE_CHECKING:
    from ruleproof.vdm.translation import Request, Translation

SUFFIX = ".vdmsl"
_PREFIX = "vdmsl:"
_LIBRARY = "lib"
"""The folder in which Overture keeps a project's libraries."""

_OTHER_DIALECTS = {".vdmpp": "VDM++", ".vpp": "VDM++", ".vdmrt": "VDM-RT"}


def has_vdm_suffix(path: Path) -> bool:
    return path.suffix.lower() in (SUFFIX, ".vdm")


def is_vdm_file(path: Path) -> bool:
    if path.suffix.lower() in _OTHER_DIALECTS and path.is_file():
        dialect = _OTHER_DIALECTS[path.suffix.lower()]
        raise RuleproofError(f"{short_path(path)}:1:1: this is {dialect}, and only VDM-SL is read")
    return has_vdm_suffix(path) and not path.is_dir()


def files_in(folder: Path) -> list[Path]:
    def own(place: Path) -> list[Path]:
        found = place.iterdir() if place.is_dir() else ()
        return sorted(
            each for each in found if each.suffix.lower() == SUFFIX and each.name[0] != "." and each.is_file()
        )

    return own(folder) and [*own(folder), *own(folder / _LIBRARY)]


def folders_in(top: Path) -> list[Path]:
    """Each folder with VDM-SL files holds one spec."""
    found = []
    for parent, folders, _ in os.walk(top):
        found += [Path(parent)] if (is_spec := bool(files_in(Path(parent)))) else []
        folders[:] = sorted(each for each in folders if each[0] != "." and not (is_spec and each == _LIBRARY))
    return found


def module_name(root: Path, paths: Iterable[Path], operations: Sequence[str]) -> str:
    def listed(texts: Iterable[str]) -> str:
        return ",".join(quote(os.fsencode(each)).replace(".", "%2E") for each in texts)

    return f"{_PREFIX}{listed(each.relative_to(root).as_posix() for each in paths)}:{listed(operations)}"


def is_vdm(module: str) -> bool:
    return module.startswith(_PREFIX)


def _parts(module: str) -> tuple[list[str], list[str]]:
    paths, _, operations = module.removeprefix(_PREFIX).partition(":")
    listed = (
        [unquote(each, errors="surrogateescape") for each in text.split(",") if each]
        for text in (paths, operations)
    )
    return next(listed), next(listed)


def paths_of(root: Path, module: str) -> list[Path]:
    return [Path(os.path.normpath(root / each)) for each in _parts(module)[0]]


def read_all(paths: Iterable[Path]) -> dict[Path, bytes]:
    """Read the files, and the VDM-SL files in the folders."""
    contents: dict[Path, bytes] = {}
    for path in paths:
        files = files_in(path) if path.is_dir() else [path]
        if not files:
            raise RuleproofError(f"{short_path(path)}: the folder has no {SUFFIX} files")
        contents |= {each: read_bytes(each) for each in files}
    return contents


@dataclass(frozen=True)
class Translated:
    file: str
    """The name under which its Python is compiled. There is no such file."""
    contents: Mapping[Path, bytes]
    translation: Translation

    def place(self, line: int) -> Place:
        origins = self.translation.origins
        origin = origins[min(max(line, 1), len(origins)) - 1]
        return Place(short_path(origin.file), origin.line)

    def in_own_words(self, text: str) -> str:
        """Replace each place and each name of the Python with the spec's own. What is quoted stays."""

        def own(found: re.Match[str]) -> str:
            if found["line"] is None:
                return self.spelled(found["name"]) if found["name"] else found[0]
            place = self.place(int(found["line"]))
            return f"in {name[1]}" if (name := re.fullmatch(r"<(\w+)>", place.file)) else str(place)

        files = "|".join(map(re.escape, (self.file, short_path(self.file))))
        return re.sub(rf'(?:{files}):(?P<line>\d+)|"[^"]*"|[^\s(]*:\d+|(?P<name>\w+)', own, text)

    def spelled(self, python: str) -> str:
        """A name that the translation has changed, as `n_prime` for `n'`, has an underscore."""
        if "_" not in python or self._words.get(python) == python:
            return python
        bare = re.sub(r"_\d*$", "", python)
        found = self.translation.titles.get(python) or self._words.get(python) or self._words.get(bare)
        return found or python

    @functools.cached_property
    def _words(self) -> dict[str, str]:
        """Those of the spec, by the Python names that they would like to have."""
        texts = (plain_text(str(path), content) for path, content in self.contents.items())
        words = {word for text in texts for word in re.findall(r"\w[\w'$]*", text)}
        return {identifier(word): word for word in sorted(words, key=str.isidentifier)}

    def python_name(self, title: str) -> str:
        subjects = self.translation.subjects
        for wanted in (title, title.rpartition("`")[2]):
            if found := [name for name, each in subjects.items() if each.title == wanted]:
                return found[-1]
        return title


def print_remarks(translation: Translation) -> None:
    for kind, remarks in (("warning", translation.warnings), ("note", translation.notices)):
        for remark in remarks:
            print(f"{kind}: {printable(str(remark))}", file=sys.stderr)


def translated(root: Path, module: str, constants: Iterable[str] = ()) -> Translated:
    from ruleproof.vdm.translation import Request

    request = Request(tuple(_parts(module)[1]), frozenset(constants), is_exact=True)
    return translated_as(root, read_all(paths_of(root, module)), request, module)


def translated_as(
    root: Path, contents: Mapping[Path, bytes], request: Request, module: str = ""
) -> Translated:
    name = hashlib.sha256(
        repr((module, sorted(request.settable), request.expressions)).encode(errors="replace")
    )
    file = str(root / f"vdmsl-{name.hexdigest()[:12]}.py")
    return Translated(file, contents, _translation(tuple(contents.items()), request))


@functools.lru_cache(maxsize=32)
def _translation(contents: tuple[tuple[Path, bytes], ...], request: Request) -> Translation:
    from ruleproof.vdm.translation import translate

    return translate({str(path): content for path, content in contents}, request)
