"""The latest verdict on each claim of the served specs, beside the definition that makes the claim."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ruleproof.driver.source_map import SourceMap
from ruleproof.driver.tasks import Address, Command, Name, blank_result
from ruleproof.language.errors import RuleproofError
from ruleproof.project.claims.discovery import claims_of, faults_of
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.loading import vdm_specs
from ruleproof.project.loading.loader import open_spec
from ruleproof.project.loading.targets import Target, resolve_all
from ruleproof.report import latest
from ruleproof.runtime.failures import short_path
from ruleproof.verdicts import Kind, Result
from ruleproof.web.catalog import Constants
from ruleproof.web.explorer import sources
from ruleproof.web.explorer.failures import folders, summary
from ruleproof.web.messages import Json

_NAMING = ("subject", "kind", "claim", "file", "line", "constants")


@dataclass(frozen=True)
class _Subject:
    """A function, a machine or a planted fault, as the spec has it now."""

    blanks: list[Result]
    """A row without a verdict for each of its claims. The first is at its own definition."""
    changed_at: float
    is_fault: bool = False

    def place_of(self, row: Json) -> Result:
        """Where the claim of a stored row is now, since lines move as a file is edited."""
        return next((each for each in self.blanks[1:] if each.claim == row["claim"]), self.blanks[0])

    def undecided(self, rows: Sequence[Json]) -> list[Json]:
        """Its claims that no row is about. A refuted row names what is broken, and is known by its line."""
        if rows and (len(self.blanks) == 1 or rows[0]["is_stale"]):
            return []
        said = {key for row in rows for key in (row["claim"], (row["kind"], row["line"]))}
        blanks = self.blanks[1:] or self.blanks
        left = (each for each in blanks if each.claim not in said and (each.kind, each.line) not in said)
        return [{name: getattr(each, name) for name in _NAMING} | {"standing": "undecided"} for each in left]


def _blanks(address: Address, claim: FunctionClaim | MachineClaim) -> list[Result]:
    goals = claim.goals if isinstance(claim, MachineClaim) else ()
    blanks = [blank_result(address, claim, Command.VERIFY, goal) for goal in (None, *goals)]
    if not vdm_specs.is_vdm(module := address.claim.module):
        return blanks
    source_map = SourceMap(vdm_specs.translated(address.root, module, address.overrides))
    return [source_map.placed(each) for each in blanks if source_map.has(each)]


def _subjects(target: Target, constants: Constants, machine: str | None) -> Iterator[_Subject]:
    """With a `machine`, these are only it and its operations."""
    spec = open_spec(target.root, constants)
    modules = {title: spec.module(title) for title in target.modules}
    changed_at = sources.changed_at(spec.files)
    for title, module in modules.items():
        claims = claims_of(module)
        owner = claims.get(machine or "")
        operations = [each.function for each in owner.operations] if isinstance(owner, MachineClaim) else []
        for name, claim in claims.items():
            is_operation = isinstance(claim, FunctionClaim) and claim.function in operations
            if target.name in (None, name, name.partition(".")[0]) and (
                machine in (None, name) or is_operation
            ):
                yield _Subject(_blanks(Address(target.root, Name(title, name), constants), claim), changed_at)
        for name, fault in faults_of(module).items():
            if target.name in (None, name) and machine is None:
                blank = Result(name, Kind.CONTRACT, name, fault.place.file, fault.place.line)
                yield _Subject([blank], changed_at, is_fault=True)


def _failure_of(row: Json, folder: Path) -> str | None:
    """Returns the id of the row's counterexample, unless a run at other constants has overwritten it."""
    with contextlib.suppress(RuleproofError):
        if (
            row["saved"]
            and (found := summary(folder / row["saved"]))
            and found["constants"] == row["constants"]
        ):
            return str(found["id"])
    return None


def _stored(subjects: Sequence[_Subject], places: Sequence[Path]) -> list[list[Json]]:
    """The rows of each subject. Once it has been decided again, its earlier rows no longer count."""
    owners = {
        (Path(blank.file).resolve(), blank.subject): at
        for at, each in enumerate(subjects)
        for blank in each.blanks
    }
    found: list[dict[str, Json]] = [{} for _ in subjects]
    stored = ((folder, row) for folder in places for row in latest.rows_in(folder))
    for folder, row in sorted(stored, key=lambda each: each[1]["time"]):
        file = (folder / row["file"]).resolve()
        if (at := owners.get((file, row["subject"]))) is not None:
            is_stale, now = subjects[at].changed_at > row["time"], subjects[at].place_of(row)
            place = {"file": now.file, "line": now.line} if is_stale else {"file": short_path(file)}
            shown = row | place | {"is_stale": is_stale, "failure": _failure_of(row, folder)}
            found[at][json.dumps([row[name] for name in ("kind", "claim", "constants")])] = shown
    return [[row for row in rows.values() if not row["is_stale"]] or list(rows.values()) for rows in found]


def _merged(subjects: Sequence[_Subject], stored: Sequence[list[Json]]) -> list[Json]:
    """Lists a fault once. The other rows that it has failed, or left undecided, are its `others`."""
    merged: dict[object, Json] = {}
    for at, (subject, rows) in enumerate(zip(subjects, stored, strict=True)):
        failed: dict[str, Json] = {}
        for row in sorted(rows, key=lambda each: each["verdict"] != "refuted"):
            run = json.dumps([row["constants"], row["time"]])
            if row["verdict"] == "unknown" and not row.get("has_failed_check") and run in failed:
                failed[run]["others"].append(row)
                continue
            if subject.is_fault:
                key: object = at, row["verdict"]
            else:
                key = json.dumps([row["cause"], row["standing"]]) if row.get("cause") else id(row)
            if (first := merged.setdefault(key, row)) is not row:
                first["others"].append(row)
            first.setdefault("others", [])
            if row["verdict"] == "refuted" and row["standing"] == "failed":
                failed.setdefault(run, first)
    return list(merged.values())


def latest_results(texts: Sequence[str], constants: Constants, machine: Address | None) -> Json:
    """The `definitions` hold the claims, and those of a `machine` hold only its own."""
    targets = resolve_all(texts)
    places, name = folders(targets), None if machine is None else machine.claim.name
    if machine is not None:
        targets = [replace(targets[0], root=machine.root, modules=(machine.claim.module,), name=None)]
    subjects = [e for target in targets for e in _subjects(target, constants, name)]
    stored = _stored(subjects, places)
    rows = _merged(subjects, stored)
    undecided = (row for each, own in zip(subjects, stored, strict=True) for row in each.undecided(own))
    definitions: dict[tuple[str, int], Json] = {}
    for row in (*rows, *undecided):
        source = sources.definition_at(Path(row["file"]), row["line"])
        definitions.setdefault((source["file"], source["first"]), {"source": source, "rows": []})[
            "rows"
        ].append(row)
    return {"definitions": [definitions[key] for key in sorted(definitions)]}
