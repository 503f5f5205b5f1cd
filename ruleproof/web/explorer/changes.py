"""A state as the rows of a table, each with what a step has changed in it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ruleproof.declarations.types.classes import is_record
from ruleproof.runtime import literals
from ruleproof.runtime.literals import fields_of, write
from ruleproof.web.messages import Json

_SHORT, _LONGEST = 48, 2000
_MOST_PARTS, _DEEPEST = 100, 4


def clipped(text: str, longest: int = _LONGEST) -> str:
    return literals.clipped(text, longest)


def _parts(value: Any, is_whole_state: bool) -> dict[str, Any]:
    """Splits a value into its parts by their paths. A value that is best read whole has none."""
    if not is_whole_state and len(write(value)) <= _SHORT:
        return {}
    if is_record(type(value)):
        return {f".{name}": each for name, each in fields_of(value).items()}
    if isinstance(value, Mapping) and len(value) <= _MOST_PARTS:
        return dict(sorted({f"[{write(key)}]": each for key, each in value.items()}.items()))
    if isinstance(value, tuple | list) and len(value) <= _MOST_PARTS:
        return {f"[{at}]": each for at, each in enumerate(value)}
    return {}


def _leaves(
    path: str, old: list[Any], new: list[Any], depth: int
) -> Iterator[tuple[str, list[Any], list[Any]]]:
    """Each side is a list of its one value, or empty where that state has no such part."""
    before, after = (_parts(side[0], depth == 0) if side else {} for side in (old, new))
    is_alike = len({type(each) for each in old + new}) == 1
    if depth >= _DEEPEST or not is_alike or not (before or after):
        yield path, old, new
        return
    before, after = (_parts(side[0], True) if side else {} for side in (old, new))
    for key in after | before:
        was, now = ([each[key]] if key in each else [] for each in (before, after))
        yield from _leaves(path + key, was, now, depth + 1)


def rows(state: Any, previous: list[Any], name: str = "state") -> list[Json]:
    """`previous` holds the state before the step, if there is one."""
    table = []
    for path, old, new in _leaves("", previous or [state], [state], 0):
        was, now = (write(side[0]) if side else "absent" for side in (old, new))
        row: Json = {"path": path.removeprefix(".") or name, "value": clipped(now)}
        if was != now:
            row["was"] = clipped(was)
            if old and new and all(isinstance(each, set | frozenset) for each in old + new):
                members = [set(map(write, each)) for each in old + new]
                row |= {"added": sorted(members[1] - members[0]), "removed": sorted(members[0] - members[1])}
        table.append(row)
    return table
