"""A baseline's entries, and its file: sorted JSON with one entry a line, and no line numbers."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ruleproof.driver.tasks import Command
from ruleproof.files import write_whole
from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.runtime.failures import short_path
from ruleproof.verdicts import Kind, Verdict

FORMAT, VERSION = "ruleproof-baseline", 1
_REQUIRED = ("file", "subject", "kind", "command", "verdict")
_KEYS = ("file", "subject", "kind", "goal", "constants", "command", "verdict", "cause")


class Identity(NamedTuple):
    """What stays the same of a claim when its code moves or changes."""

    file: str
    """Counted from the baseline's folder."""
    subject: str
    kind: Kind
    goal: str
    """Tells apart the results of one subject, such as a machine's invariants."""


@dataclass(frozen=True, order=True)
class Entry:
    claim: Identity
    constants: str
    """As JSON."""
    command: Command
    verdict: Verdict
    cause: str
    """How a refuted claim fails: the contract that is broken, or the exception."""

    @property
    def name(self) -> str:
        sizes = ", ".join(f"{name}={value}" for name, value in json.loads(self.constants).items())
        details = ", ".join(filter(None, [self.claim.goal, sizes]))
        return f"{self.claim.file}::{self.claim.subject}" + f"[{details}]" * bool(details)

    @property
    def outcome(self) -> str:
        return f"{self.verdict} ({self.cause})" if self.cause else self.verdict


def as_text(constants: object) -> str:
    return json.dumps(constants, sort_keys=True)


def read_entries(file: Path) -> set[Entry]:
    name = short_path(file)
    try:
        stored = json.loads(content := file.read_bytes())
    except FileNotFoundError:
        raise RuleproofError(f"{name}: no such baseline; --update-baseline writes it") from None
    except OSError as error:
        raise RuleproofError(f"cannot read the baseline {name}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        fix = "resolve the merge conflict" if b"<<<<<<<" in content else "mend it"
        message = f"{name} is not valid JSON: {error}; {fix}, or delete it and run --update-baseline"
        raise RuleproofError(message) from None
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise RuleproofError(f'{name} is no baseline: it lacks "format": "{FORMAT}"')
    if (version := stored.get("version")) != VERSION:
        raise RuleproofError(f"{name} has version {version!r}; this Ruleproof reads {VERSION}")
    if not isinstance(rows := stored.get("entries"), list):
        raise RuleproofError(f'{name} needs a list of "entries"')
    return {_entry(row, f"{name}: entry {number}") for number, row in enumerate(rows, 1)}


def _entry(row: Any, where: str) -> Entry:
    if not isinstance(row, dict):
        raise RuleproofError(f"{where} must be an object")
    for key, value in row.items():
        if key not in _KEYS:
            raise RuleproofError(f'{where} has the unknown key "{key}". {suggestion(key, _KEYS)}')
        if not isinstance(value, dict if key == "constants" else str):
            expected = "an object" if key == "constants" else "a string"
            raise RuleproofError(f'{where} needs {expected} for "{key}", not {json.dumps(value)}')
    if missing := [key for key in _REQUIRED if key not in row]:
        raise RuleproofError(f'{where} lacks "{missing[0]}"')
    for key, choices in (("kind", Kind), ("command", Command), ("verdict", Verdict)):
        if row[key] not in (known := [str(each) for each in choices]):
            raise RuleproofError(f'{where} has the unknown {key} "{row[key]}". {suggestion(row[key], known)}')
    claim = Identity(row["file"], row["subject"], Kind(row["kind"]), row.get("goal", ""))
    constants = as_text(row.get("constants", {}))
    return Entry(claim, constants, Command(row["command"]), Verdict(row["verdict"]), row.get("cause", ""))


def as_row(entry: Entry) -> dict[str, object]:
    values = *entry.claim, json.loads(entry.constants), entry.command, entry.verdict, entry.cause
    return {key: value for key, value in zip(_KEYS, values, strict=True) if value}


def write_entries(file: Path, entries: Iterable[Entry]) -> None:
    rows = ",".join("\n    " + json.dumps(as_row(each), ensure_ascii=False) for each in sorted(entries))
    text = f'{{\n  "format": "{FORMAT}",\n  "version": {VERSION},\n  "entries": [{rows}\n  ]\n}}\n'
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, text.encode(errors="backslashreplace"))
    except OSError as error:
        raise RuleproofError(f"cannot write {short_path(file)}: {error.strerror}") from None
