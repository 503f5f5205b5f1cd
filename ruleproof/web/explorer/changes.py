"""A state as the rows of a table, and what a step has changed in it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.vdm_values import Char, Mark, as_text
from ruleproof.runtime import changes, literals
from ruleproof.runtime.literals import fields_of
from ruleproof.vdm.python.names import BOXED
from ruleproof.web.explorer.notation import Notation
from ruleproof.web.messages import Json

_SHORT, _LONGEST = 48, 2000
_MOST_PARTS, _DEEPEST = 100, 4
_MOST_CHANGES, _LONGEST_CHANGE = 4, 120


def clipped(text: str, longest: int = _LONGEST) -> str:
    return literals.clipped(text, longest)


def parts_of(value: Any, path: str, notation: Notation) -> dict[str, Any]:
    """Splits a value into its parts by their paths. A value that is best read whole has none."""
    if is_record(type(value)) and not (isinstance(value, Char) or hasattr(value, BOXED)):
        return {
            changes.field_path(path, notation.name(name)): each for name, each in fields_of(value).items()
        }
    if not isinstance(value, Mapping | tuple | list) or len(value) > _MOST_PARTS or as_text(value):
        return {}
    if isinstance(value, Mapping):
        return dict(sorted({notation.entry(path, key): each for key, each in value.items()}.items()))
    if notation.is_vdm and value and value[0] is Mark.mk_:
        return {f"{path}.#{at}": each for at, each in enumerate(value[1:], 1)}
    return {notation.entry(path, at): each for at, each in enumerate(value, notation.is_vdm)}


def _leaves(
    path: str, old: list[Any], new: list[Any], depth: int, notation: Notation
) -> Iterator[tuple[str, list[Any], list[Any]]]:
    """Each side is a list of its one value, or empty where that state has no such part."""
    before, after = (parts_of(side[0], path, notation) if side else {} for side in (old, new))
    is_alike = len({type(each) for each in old + new}) == 1
    is_short = depth > 0 and all(len(notation.value(each)) <= _SHORT for each in old + new)
    if depth >= _DEEPEST or is_short or not is_alike or not (before or after):
        yield path, old, new
        return
    for key in after | before:
        was, now = ([each[key]] if key in each else [] for each in (before, after))
        yield from _leaves(key, was, now, depth + 1, notation)


def rows(state: Any, previous: list[Any], notation: Notation, name: str = "state") -> list[Json]:
    """`previous` holds the state before the step, if there is one."""
    table = []
    for path, old, new in _leaves("", previous or [state], [state], 0, notation):
        was, now = (notation.value(side[0]) if side else "absent" for side in (old, new))
        row: Json = {"path": path or name, "value": clipped(now)}
        if was != now:
            row["was"] = clipped(was)
            if old and new and all(isinstance(each, set | frozenset) for each in old + new):
                members = [set(map(notation.value, each)) for each in old + new]
                row |= {"added": sorted(members[1] - members[0]), "removed": sorted(members[0] - members[1])}
        table.append(row)
    return table


def differences(before: Any, after: Any, notation: Notation) -> list[changes.Change]:
    return changes.changes(notation.value(before), notation.value(after), notation.fields(before, after))


def in_brief(before: Any, after: Any, notation: Notation) -> list[str]:
    """A line for each of the first changes, as a trace in the terminal words them."""
    found, vdm = differences(before, after, notation), notation.fields()
    texts = (" ".join(map(str.strip, each.lines(_LONGEST, vdm))) for each in found[:_MOST_CHANGES])
    rest = len(found) - _MOST_CHANGES
    return [*(clipped(each, _LONGEST_CHANGE) for each in texts), *[f"and {rest} more"] * (rest > 0)]
