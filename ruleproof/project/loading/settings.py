"""Reads `[tool.ruleproof]` in a project's `pyproject.toml`."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.verdicts import Verdict

VERSION = 1
_KEYS = ("version", "require", "complete-contracts", "accept", "baseline", "callers")
_ACCEPTABLE = [verdict for verdict in Verdict if verdict.strength >= 0]


@dataclass(frozen=True)
class Acceptance:
    """A weaker verdict that is good enough for one subject, and why."""

    verdict: Verdict
    reason: str


@dataclass(frozen=True)
class Settings:
    require: Verdict | None = None
    complete_contracts: bool = False
    accept: dict[str, Acceptance] = field(default_factory=dict)
    baseline: Path | None = None
    callers: bool = False


def _table(file: Path) -> Any:
    try:
        tools = tomllib.loads(file.read_text(encoding="utf-8-sig")).get("tool")
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, OSError) as error:
        raise RuleproofError(f"{file}: {error}") from None
    return tools.get("ruleproof") if isinstance(tools, dict) else None


def has_settings(folder: Path) -> bool:
    return (folder / "pyproject.toml").is_file() and _table(folder / "pyproject.toml") is not None


def settings_for(root: Path) -> Settings:
    """Read the nearest `pyproject.toml` at or above `root`."""
    for folder in (root, *root.parents):
        if folder.name == "site-packages":
            break
        file = folder / "pyproject.toml"
        if file.is_file():
            return _parsed(_table(file) or {}, f"{file}: [tool.ruleproof]", folder)
    return Settings()


def required_verdict(text: object, where: str) -> Verdict:
    if text not in _ACCEPTABLE:
        raise RuleproofError(f"{where} takes one of {', '.join(_ACCEPTABLE)}, not {text!r}")
    return Verdict(str(text))


def _parsed(table: Any, where: str, folder: Path) -> Settings:
    if not isinstance(table, dict) or not isinstance(table.get("accept", {}), dict):
        raise RuleproofError(f"{where} and its accept must be tables")
    for key in table:
        if key not in _KEYS:
            raise RuleproofError(f"{where} has no setting {key}. {suggestion(key, _KEYS)}")
    if table.get("version", VERSION) != VERSION:
        raise RuleproofError(f"{where} has version {table['version']!r}; this Ruleproof reads {VERSION}")
    for key in ("complete-contracts", "callers"):
        if not isinstance(table.get(key, False), bool):
            raise RuleproofError(f"{where} {key} takes true or false")
    accept = {}
    for subject, entry in table.get("accept", {}).items():
        if not (isinstance(entry, dict) and entry.keys() == {"verdict", "reason"} and entry["reason"]):
            example = f'"{subject}" = {{ verdict = "bounded", reason = "…" }}'
            raise RuleproofError(f"{where} accept needs a verdict and a reason, as in {example}")
        accept[subject] = Acceptance(required_verdict(entry["verdict"], where), str(entry["reason"]))
    require = required_verdict(table["require"], f"{where} require") if "require" in table else None
    if (baseline := table.get("baseline")) is not None and not (baseline and isinstance(baseline, str)):
        raise RuleproofError(f'{where} baseline takes a file, as in baseline = "ruleproof-baseline.json"')
    file = (folder / baseline).resolve() if baseline else None
    return Settings(
        require, table.get("complete-contracts", False), accept, file, table.get("callers", False)
    )
