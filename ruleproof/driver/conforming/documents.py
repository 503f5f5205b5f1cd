"""Splits a log into its lines: JSON Lines, a JSON array, an ITF trace, or a report that has a trace."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_GAP = re.compile(r"[\s\ufeff\x1a\x1e]*")
"""Files that were joined keep their byte order marks, and RFC 7464 puts 0x1E before each value."""
_COMMA = re.compile(r"[\s,]*")


class Damaged(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


class Line(NamedTuple):
    number: int
    content: Any
    is_itf: bool = False
    constants: tuple[str, ...] = ()
    """The names that an ITF trace declares as its parameters."""
    is_reported: bool = False
    """It is a step of a report, whose state is null where none was written."""


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key {next(key for key in keys if keys.count(key) > 1)!r} is given twice")
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


def _values(text: str, at: int, gap: re.Pattern[str], closing: str = "") -> Iterator[tuple[int, int, Any]]:
    """Each JSON value from a position on, after its line and its position."""
    line, counted = 1, 0
    while (at := gap.match(text, at).end()) < len(text) and text[at] != closing:  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, end = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            first, _, rest = text[at:].partition("\n")
            is_one_line = first.strip() != "{" and first[0] != "[" and rest.lstrip()[:1] in ("{", "")
            if error.lineno > line and is_one_line:
                raise Damaged(line, "it is not JSON: the line ends too early") from None
            cause = error.msg.removesuffix(" at").lower()
            raise Damaged(error.lineno, f"it is not JSON: {cause} at column {error.colno}") from None
        except (ValueError, RecursionError) as error:
            raise Damaged(
                line, str(error) if isinstance(error, ValueError) else "it nests too deeply"
            ) from None
        yield line, at, value
        at = end


def _numbered(text: str, key: str, items: list[Any], line: int) -> list[tuple[int, Any]]:
    """The items of the array under a key, each after its line. Any array that is equal to it will do."""
    for found in re.finditer(rf'"{key}"\s*:\s*\[' if key else r"\A[^\[]*\[", text):
        try:
            placed = [(number, each) for number, _, each in _values(text, found.end(), _COMMA, "]")]
        except Damaged:
            continue
        if [each for _, each in placed] == items:
            return placed
    return [(line, each) for each in items]


def _itf(text: str, trace: dict[str, Any], line: int) -> list[Line]:
    def variables(state: Any) -> Any:
        return {name: each for name, each in state.items() if not name.startswith(("#", "mbt::"))}

    states, loop, named = trace["states"], trace.get("loop"), trace.get("params")
    constants = tuple(map(str, named)) if isinstance(named, list) else ()
    lines = [Line(*each, True, constants) for each in _numbered(text, "states", states, line)]
    for number, *_ in (each for each in lines if not isinstance(each.content, dict)):
        raise Damaged(number, "a state of an ITF trace is a JSON object")
    if loop is None:
        return lines
    if type(loop) is not int or not 0 <= loop < len(lines):
        raise Damaged(line, f"the loop is at {loop!r}, which is not the index of a state")
    back = variables(states[loop])
    return lines if back == variables(states[-1]) else [*lines, lines[loop]._replace(content=back)]


def _counterexample(whole: dict[str, Any], line: int) -> dict[str, Any] | None:
    """That of a whole report, of one of its results, or of a saved file."""
    is_report = "schema" in whole and isinstance(whole.get("results"), list)
    rows = (each for each in (whole["results"] if is_report else [whole]) if isinstance(each, dict))
    examples = (each.get("counterexample") or each for each in rows)
    found = next((e for e in examples if isinstance(e, dict) and isinstance(e.get("trace"), list)), None)
    if is_report and found is None:
        raise Damaged(line, "this report has no counterexample with a trace")
    return found if found is not None and "initial" in found else None


def lines_of(text: str) -> list[Line]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = [Line(number, value) for number, _, value in _values(text, 0, _GAP)]
    match lines:
        case [Line(line, list(items))]:
            return [Line(*each) for each in _numbered(text, "", items, line)]
        case [Line(line, {"states": list()} as trace)] if trace.keys() & {"vars", "#meta"} or len(trace) == 1:
            return _itf(text, trace, line)
        case [Line(line, dict(whole))] if example := _counterexample(whole, line):
            steps = _numbered(text, "trace", example["trace"], line)
            start = {"operation": None, "arguments": {}, "state": example["initial"]}
            return [
                Line(line, start),
                *(
                    Line(n, {"state": None, **e} if type(e) is dict else e, is_reported=True)
                    for n, e in steps
                ),
            ]
    return lines
