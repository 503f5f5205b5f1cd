"""The mutants that a project records as equivalent, each with its reason, in TOML files.

An entry names a function, has a digest of it, and quotes the change with some of the text around it. So it
outlasts edits elsewhere, and goes stale when the function or its contracts change.
"""

from __future__ import annotations

import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.mutation.mutants import Mutant
from ruleproof.runtime.failures import short_path

VERSION = 1
_KEYS = ("function", "digest", "from", "to", "reason")


@dataclass(frozen=True)
class Explanation:
    place: str
    file: Path
    function: str
    digest: str
    old: str
    new: str
    reason: str

    def describes(self, mutant: Mutant) -> bool:
        return _quotes(self.old, self.new, mutant)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _quotes(old: str, new: str, mutant: Mutant) -> bool:
    old, new, original = _squeezed(old), _squeezed(new), _squeezed(mutant.original)
    for at in (at for at in range(len(old)) if old.startswith(original, at)):
        left, right = old[:at], old[at + len(original) :]
        is_the_change = new == left + _squeezed(mutant.replacement) + right
        if (
            is_the_change
            and _squeezed(mutant.before).endswith(left)
            and _squeezed(mutant.after).startswith(right)
        ):
            return True
    return False


def count_programs(mutants: Iterable[Mutant]) -> int:
    """Two changes may give one text, as dropping either operand of `a and a` does."""
    return len({_squeezed(each.before + each.replacement + each.after) for each in mutants})


def entry_for(mutant: Mutant, siblings: Sequence[Mutant], root: Path) -> dict[str, str]:
    """All of an entry but its reason. It quotes the fewest lines that tell the mutant from its siblings."""
    before, after = mutant.before.split("\n"), mutant.after.split("\n")
    for more in range(2 * max(len(before), len(after))):
        left, right = "\n".join(before[-1 - (more + 1) // 2 :]), "\n".join(after[: 1 + more // 2])
        old, new = (" ".join((left + each + right).split()) for each in (mutant.original, mutant.replacement))
        if count_programs(each for each in siblings if _quotes(old, new, each)) <= 1:
            break
    function = f"{Path(mutant.home.file).relative_to(root).as_posix()}::{mutant.function}"
    return dict(zip(_KEYS, (function, mutant.digest, old, new), strict=False))


def explanations_in(root: Path) -> list[Explanation]:
    files = [root / "equivalent.toml", *sorted((root / "proofs" / "equivalent").glob("*.toml"))]
    return [each for file in files if file.is_file() for each in _read(file, root)]


def _read(file: Path, root: Path) -> Iterator[Explanation]:
    name = short_path(file)
    try:
        table = tomllib.loads(text := file.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, OSError) as error:
        raise RuleproofError(f"{name}: {error}") from None
    if table.get("version") != VERSION:
        raise RuleproofError(f"{name}: this Ruleproof reads files that begin with `version = {VERSION}`")
    if table.keys() - {"version", "mutant"} or not isinstance(entries := table.get("mutant", []), list):
        raise RuleproofError(f"{name}: after the version come only entries, each under [[mutant]]")
    lines = [at for at, line in enumerate(text.split("\n"), 1) if _squeezed(line).startswith("[[mutant]]")]
    for at, entry in enumerate(entries):
        place = f"{name}:{lines[at]}" if len(lines) == len(entries) else name
        yield from _explanations(entry, place, root)


def _explanations(entry: Any, place: str, root: Path) -> Iterator[Explanation]:
    for key in (each for each in (entry if isinstance(entry, dict) else ()) if each not in _KEYS):
        raise RuleproofError(f"{place}: an entry has no key {key}. {suggestion(key, _KEYS)}")
    function, digest, old, new, reason = (
        entry.get(key) if isinstance(entry, dict) else None for key in _KEYS
    )
    changes = new if isinstance(new, list) and new else [new]
    texts: list[Any] = [function, digest, old, reason, *changes]
    if not all(isinstance(each, str) and each.strip() for each in texts):
        raise RuleproofError(f"{place}: an entry needs {', '.join(_KEYS)}, each a string; `to` may be a list")
    file, _, name = str(function).partition("::")
    if not name:
        raise RuleproofError(f'{place}: write the function with its file, as in "model/rules.py::{function}"')
    return (Explanation(place, root / file, name, *map(str, [digest, old, each, reason])) for each in changes)
