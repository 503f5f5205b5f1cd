"""The names of the exceptions that a docstring declares, in the styles of Sphinx, Google and NumPy."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator, Sequence

_ROLE = re.compile(r":(?:py:)?(?:exc|class|obj|any):(?=`)")
_FIELD = re.compile(r":(?:raises?|except|exception)(?:\s+([^:]+):|:(.*))")
_HEADING = re.compile(r"raises?(?::(.*))?", re.IGNORECASE)
_UNDERLINE = re.compile(r"-{3,}|={3,}")
_NAME = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"
_NAMES = re.compile(rf"{_NAME}(?:(?:\s*,\s*(?:or\s+)?|\s*[|/]\s*|\s+or\s+){_NAME})*")
_IS_SURELY_A_NAME = re.compile(r"\w(Error|Exception)\b")


def declared_names(docstring: object) -> list[str]:
    text = inspect.cleandoc(docstring) if isinstance(docstring, str) else ""
    entries = _entries(_ROLE.sub("", text).splitlines())
    return list(dict.fromkeys(name for entry in entries for name in _names_in(entry)))


def _entries(lines: Sequence[str]) -> Iterator[str]:
    for at, line in enumerate(lines):
        rest = lines[at + 1 :]
        if field := _FIELD.match(line.strip()):
            yield field[1] or field[2]
        elif heading := _HEADING.fullmatch(line.strip()):
            if rest and _UNDERLINE.fullmatch(rest[0].strip()):
                yield from _section(rest[1:], _depth(line))
            elif heading[1]:
                yield heading[1]
            elif heading[1] is not None:
                # The first line of a docstring has lost its indentation, and so may the entries below it.
                yield from _section(rest, _depth(line) + (at > 0))


def _section(lines: Sequence[str], least_depth: int) -> Iterator[str]:
    """The lines that start an entry. Those that are indented further only describe one."""
    first = None
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if not line.strip():
            continue
        is_heading = _UNDERLINE.fullmatch(following.strip()) or re.fullmatch(r"(Returns|Args):", line.strip())
        if _depth(line) < least_depth or is_heading:
            return
        first = _depth(line) if first is None else first
        if _depth(line) <= first:
            yield line


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _names_in(entry: str) -> list[str]:
    """The names that an entry starts with. A line of prose has none."""
    text = re.sub(r"[`~*()\[\]]", "", entry).strip().lstrip("-. ")
    if (found := _NAMES.match(text)) is None or found[0] in ("None", "Nothing"):
        return []
    names = [each for each in re.findall(_NAME, found[0]) if each != "or"]
    if text[found.end() :].lstrip()[:1] in ("", ":"):
        return names
    return list(filter(_IS_SURELY_A_NAME.search, names))
