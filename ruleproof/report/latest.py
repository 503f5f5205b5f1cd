"""The latest verdict on each claim, for the browser to show. No run reads it to decide anything."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruleproof.driver.judging import Judged
from ruleproof.driver.session import INTERRUPTED
from ruleproof.files import store
from ruleproof.report.as_text import details
from ruleproof.verdicts import Kind, Result

FORMAT, VERSION = "ruleproof-results", 1
FILE = Path(".ruleproof", "results", "latest.json")
_MOST_ROWS = 5000
_FIELDS = ("subject", "kind", "claim", "file", "line", "constants", "verdict", "engine", "seconds", "saved")
_KEYS = {*_FIELDS, "is_meant", "standing", "details", "time"}
"""Every row has these. One from an earlier release may lack the others."""
_PLACE = re.compile(r"\(([^()]+:\d+)\)")

Row = dict[str, Any]


def rows_in(folder: Path) -> list[Row]:
    """A file that cannot be read counts as none, since any run makes it again."""
    with contextlib.suppress(OSError, ValueError, TypeError, LookupError, AttributeError, RecursionError):
        stored = json.loads((folder / FILE).read_bytes())
        if (stored["format"], stored["version"]) == (FORMAT, VERSION):
            return [row for row in stored["rows"] if row.keys() >= _KEYS and type(row["time"]) is float]
    return []


def _group(row: Row) -> str:
    return json.dumps([row[name] for name in ("file", "subject", "kind", "constants")], sort_keys=True)


def _cause(result: Result) -> list[str] | None:
    """The rows that one fault refutes have the same cause: what is broken, where, and by which function."""
    if (example := result.counterexample) is None:
        return None
    if not example.cause:
        return [result.file, result.subject, result.claim]
    culprit = (
        example.trace[-1].operation if example.trace and result.kind is not Kind.CONTRACT else result.subject
    )
    return [example.cause, *_PLACE.findall(example.error)[-1:], culprit.rpartition(".")[2]]


def keep(results: Sequence[Judged], started: float) -> None:
    """The results replace what earlier runs said of the same subjects at the same constants."""
    rows = [
        {
            **{name: getattr(each.result, name) for name in _FIELDS},
            "is_meant": each.result.expects_refutation,
            "standing": (each.known or each.standing).name.lower(),
            "details": "\n".join(details(each)),
            "time": started,
            "cause": _cause(each.result),
            "has_failed_check": each.result.failed_check is not None,
        }
        for each in results
        if each.result.reason != INTERRUPTED
    ]
    if not rows:
        return
    groups = set(map(_group, rows))
    earlier = [row for row in rows_in(Path()) if row["time"] == started or _group(row) not in groups]
    stored = {"format": FORMAT, "version": VERSION, "rows": (earlier + rows)[-_MOST_ROWS:]}
    with contextlib.suppress(OSError):
        store(FILE, json.dumps(stored))
