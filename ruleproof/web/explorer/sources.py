"""A spec's files: when they were saved, and the text of their definitions."""

from __future__ import annotations

import ast
import contextlib
import importlib.util
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading.vdm_specs import is_vdm_file
from ruleproof.runtime.failures import short_path
from ruleproof.runtime.literals import clipped
from ruleproof.vdm.syntax.source import plain_text
from ruleproof.web.messages import Json

_MOST_LINES, _LONGEST_LINE = 80, 400
_UNREADABLE = (OSError, SyntaxError, ValueError, RuleproofError)


def changed_at(files: Iterable[Path]) -> float:
    """A file that is moved into place keeps its time of modification, so its change of status counts too."""
    times = [0.0]
    for file in files:
        with contextlib.suppress(OSError):
            times += [(status := file.stat()).st_mtime, status.st_ctime]
    return max(times)


def _text(file: Path) -> str:
    content = file.read_bytes()
    return plain_text(str(file), content) if is_vdm_file(file) else importlib.util.decode_source(content)


def _python_spans(body: list[ast.stmt]) -> Iterator[tuple[int, int]]:
    for node in body:
        yield min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))), node.end_lineno or 0
        if isinstance(node, ast.ClassDef | ast.If):
            inner = [*node.body, *getattr(node, "orelse", ())]
            yield from _python_spans(inner)


@lru_cache(maxsize=256)
def _spans(file: Path, text: str) -> list[tuple[int, int]]:
    """The first and the last line of each definition. An inner one comes after that around it."""
    if not is_vdm_file(file):
        with warnings.catch_warnings(action="ignore"):
            return list(_python_spans(ast.parse(text).body))
    from ruleproof.vdm.syntax.parser import parse

    sections = (each for each in parse(str(file), text).tree.walk() if each.kind == "section")
    parts = (part for each in sections for part in each.parts)
    return [(each.at.line, getattr(each, "last_line", each.at.line)) for each in parts]


def definition_at(file: Path, line: int) -> Json:
    """The innermost definition that has this line, or else the line alone."""
    first, last, lines = line, line, []
    with contextlib.suppress(*_UNREADABLE):
        lines = (text := _text(file)).split("\n")
        first, last = next(
            (each for each in _spans(file, text)[::-1] if each[0] <= line <= each[1]), (line, line)
        )
    shown = [clipped(each.rstrip(), _LONGEST_LINE) for each in lines[first - 1 : last][:_MOST_LINES]]
    return {"file": short_path(file), "first": first, "last": last, "lines": shown}


def with_its_line(message: str, files: Iterable[Path]) -> str:
    """Adds to an error the line that it starts by naming, unless it quotes that already."""
    for file in files:
        if found := re.match(rf"{re.escape(short_path(file))}:(\d+):", message):
            with contextlib.suppress(*_UNREADABLE, IndexError):
                line = clipped(_text(file).split("\n")[int(found[1]) - 1].strip(), _LONGEST_LINE)
                first, *rest = message.split("\n")
                return message if line in message else "\n".join([first, f"    {line}", *rest])
    return message
