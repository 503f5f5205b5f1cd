"""Words an exception from a spec: what went wrong, and at which of the spec's lines."""

from __future__ import annotations

import ast
import os
import re
import traceback
from functools import cache
from pathlib import Path

from ruleproof.declarations.sources import SPEC_PREFIX, Place, Source, Span, covers, source_of, span
from ruleproof.exhaustion import OUT_OF_MEMORY, is_out_of_memory
from ruleproof.language.errors import NotExecutable, RuleproofError
from ruleproof.runtime import literals, rules
from ruleproof.runtime.monitor import is_unexcused
from ruleproof.runtime.violations import Uncaught, Violation, is_excusable, undefined_in_vdm

_TOOLKIT = str(Path(__file__).parent.parent) + os.sep
TOO_DEEP = "the recursion goes too deep to follow, and may never end"
_CONTRACTS = ("_evaluate", "_holds")
_CLAUSES = {"requires": "a precondition", "ensures": "a postcondition", "keeps": "an invariant"}


def short_path(file: str | Path) -> str:
    """Make the path relative to the current folder, if it is inside it."""
    path = Path(file)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def short_place(place: Place) -> str:
    return f"{short_path(place.file)}:{place.line}"


def _spec_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames = zip(
        traceback.walk_tb(error.__traceback__), traceback.extract_tb(error.__traceback__), strict=True
    )
    own = [(frame.f_globals.get("__name__", ""), summary) for (frame, _), summary in frames]
    loaded = [summary for name, summary in own if name.startswith(SPEC_PREFIX)]
    others = [summary for _, summary in own if not summary.filename.startswith(_TOOLKIT)]
    return [summary for summary in loaded or others if not summary.filename.startswith("<")]


def place_of_failure(error: BaseException) -> Place | None:
    if isinstance(error, Violation) and error.place is not None:
        return error.place
    frames = _spec_frames(error)
    return Place(frames[-1].filename, frames[-1].lineno or 0) if frames else None


def how_to_declare(error: BaseException) -> str | None:
    """Advice for an exception that a `raise` of the spec has made, outside any contract."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    cls, lines = type(error), _spec_frames(error)
    is_in_contract = any(
        each.f_code.co_name in _CONTRACTS for each in frames if each.f_globals is vars(rules)
    )
    if is_in_contract or is_unexcused(error) or literals.speaks_vdm() or not (lines and is_excusable(cls)):
        return None
    source = source_of(lines[-1].filename)
    failing = (
        (lines[-1].lineno or 0, lines[-1].colno or 0),
        (lines[-1].end_lineno or 0, lines[-1].end_colno or 0),
    )
    statements = (each for each in (ast.walk(source.tree) if source else ()) if isinstance(each, ast.Raise))
    # A `raise AssertionError` marks what is meant never to happen.
    if cls is AssertionError or failing not in map(span, statements):
        return None
    name = cls.__name__
    return f"if that is meant, declare it with @raises({name}), or `:raises {name}:` in the docstring"


def describe(error: BaseException) -> str:
    is_worded = isinstance(error, Violation | Uncaught)
    text = str(error) if is_worded else f"{type(error).__name__}: {error}".rstrip(": ")
    text = re.sub(rf"{SPEC_PREFIX}\d+\.", "", text)  # A default `repr` has the module's full name.
    if is_out_of_memory(error):
        text = OUT_OF_MEMORY
    elif literals.speaks_vdm():
        text = _in_vdm(error, text)
    if (place := place_of_failure(error)) is not None:
        text += f" ({short_place(place)})"
    if not literals.speaks_vdm() and any(map(_is_in_eager_conclusion, _spec_frames(error))):
        text += "; implies(a, b) evaluates b even where a is false: pass `lambda: b`, or write `not a or b`"
    return text


def _in_vdm(error: BaseException, text: str) -> str:
    if isinstance(error, Violation):
        found = re.match(r'\S+ (requires|ensures|keeps) "', text)
        return f"{_CLAUSES[found[1]]} fails: {text}" if found else text
    return TOO_DEEP if isinstance(error, RecursionError) else undefined_in_vdm(error) or text


def initialisation_failure(error: BaseException) -> str:
    """Word an error in a translated spec's values, at the value that was being worked out."""
    frames = _spec_frames(error)
    where = f"{frames[0].filename}:{frames[0].lineno}: " if frames else ""
    return f"{where}the spec cannot be initialised: {describe(error)}"


def _is_in_eager_conclusion(frame: traceback.FrameSummary) -> bool:
    source = source_of(frame.filename)
    if source is None or frame.colno is None:
        return False
    failing = (frame.lineno or 0, frame.colno), (frame.end_lineno or 0, frame.end_colno or 0)
    return any(covers(each, failing) for each in _eager_conclusions(source))


@cache
def _eager_conclusions(source: Source) -> list[Span]:
    found = []
    for node in ast.walk(source.tree):
        match node:
            case ast.Call(ast.Name("implies") | ast.Attribute(_, "implies"), [_, conclusion]):
                found += [] if isinstance(conclusion, ast.Lambda) else [span(conclusion)]
    return found


def import_failure(error: BaseException, package: str, root: Path) -> RuleproofError:
    frames = [frame for frame in _spec_frames(error) if Path(frame.filename).is_relative_to(root)]
    where = f"{short_path(frames[-1].filename)}:{frames[-1].lineno}: " if frames else ""
    if isinstance(error, SyntaxError):
        where = f"{short_path(error.filename)}:{error.lineno}: " if error.filename else where
        message = f"syntax error: {error.msg}" + (f"\n    {error.text.strip()}" if error.text else "")
    elif is_out_of_memory(error):
        message = f"{OUT_OF_MEMORY} while the spec is imported"
    elif isinstance(error, ModuleNotFoundError):
        message = f"cannot import {error.name}: install it, or correct the name"
    elif isinstance(error, RuleproofError | Violation | NotExecutable):
        message = str(error)
    elif isinstance(error, SystemExit):
        message = 'the spec exits while it is imported; put that under `if __name__ == "__main__":`'
    elif isinstance(error, TypeError) and re.search(
        r"(unary ~:|[&|]: 'function' and) 'function'$", str(error)
    ):
        message = "&, | and ~ take formulas; for plain predicates, write `lambda s: p(s) and not q(s)`"
    else:
        message = f"the spec cannot be imported: {type(error).__name__}: {error}"
    return RuleproofError(where + message.replace(f"{package}.", ""))
