"""The few short lines that stand for a state in a graph."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping
from typing import Any

from ruleproof.runtime.changes import Change
from ruleproof.web.explorer.changes import differences, parts_of
from ruleproof.web.explorer.notation import Notation

_MOST_LINES, LONGEST_LINE = 5, 36
_STRING_OR_ENUM = re.compile(r"""(?P<string>(['"])(?:\\.|(?!\2).)*\2)|\b[A-Z]\w*\.(?=[A-Z])""")
_WRAPPER = re.compile(r"\b(?:frozenset|Map)\((\{[^{}]*\})?\)")


def _bare(text: str) -> str:
    """Leaves out what only takes room in a box: the class of an enum's member, `frozenset` and `Map`."""
    text = _STRING_OR_ENUM.sub(lambda found: found["string"] or "", text)
    return _WRAPPER.sub(lambda found: found[1] or "{}", text)


def of_group(field: str, value: str, count: int) -> list[str]:
    lines = textwrap.wrap(
        _bare(f"{field}: {value}"), LONGEST_LINE, max_lines=_MOST_LINES - 1, placeholder="…"
    )
    return [*lines, f"{count:,} state{'s' * (count > 1)}"]


def by_fields(states: Mapping[int, Any], notation: Notation) -> dict[int, list[str]] | None:
    """Labels each state with the fields in which the states differ, if those fit in a box."""
    tables = {
        number: {
            path: notation.value(each)
            for path, each in (parts_of(state, "", notation) or {"": state}).items()
        }
        for number, state in states.items()
    }
    first, *others = tables.values()
    shared = {path for path in first if others and all(each.get(path) == first[path] for each in others)}
    labels = {
        number: [
            _bare(f"{path}: {text}" if path else text) for path, text in table.items() if path not in shared
        ]
        for number, table in tables.items()
    }
    fit = (0 < len(each) <= _MOST_LINES and max(map(len, each)) <= LONGEST_LINE for each in labels.values())
    return labels if all(fit) else None


def _line(change: Change) -> str:
    part = change.new or change.old
    assert part is not None
    sign = "" if change.old and change.new else "+ " if change.new else "- "
    return _bare(f"{change.path}: " * bool(change.path) + sign + part.text)


def by_differences(states: Mapping[int, Any], notation: Notation) -> dict[int, list[str]]:
    """Labels each state with how it differs from the first, which is the present one."""
    here, labels = next(iter(states.values())), {}
    for number, state in states.items():
        lines = list(map(_line, differences(here, state, notation)))
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES - 1 :] = [f"and {len(lines) - _MOST_LINES + 1} more"]
        labels[number] = lines or ["the present state"]
    return labels
