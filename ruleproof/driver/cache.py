"""Answers of earlier runs, under a key of all that they depend on.

An entry is written whole or not at all, and has a checksum. One that cannot be read is decided again.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ruleproof.driver.planning import Job
from ruleproof.driver.tasks import Address, Answer
from ruleproof.driver.workers.child import report_progress
from ruleproof.files import store
from ruleproof.project.claims.accounting import Unclaimed
from ruleproof.project.claims.discovery import faults_of
from ruleproof.project.digests import Dependencies, NotDigestible
from ruleproof.project.loading.loader import Spec, has_changed, open_spec
from ruleproof.project.looseness import has_picked, roots_of
from ruleproof.project.outside import READ_AT_IMPORT
from ruleproof.runtime.decimal_context import changed_settings
from ruleproof.verdicts import (
    Audit,
    CheckKind,
    Counterexample,
    Engine,
    Exploration,
    FailedCheck,
    Kind,
    Picture,
    Result,
    Step,
    Values,
    Verdict,
)

FOLDER = Path(".ruleproof", "cache")
VERSION = 1
_MOST_ENTRIES = 20_000


def _hashed(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()


class _Key(NamedTuple):
    meaning: str
    wording: str
    """Digests what else a reason or a counterexample shows: lines, constants, and machines that draw it."""


class _Files:
    """The files of a spec as they were when its jobs were planned. A worker may have read another text."""

    def __init__(self, spec: Spec) -> None:
        self._contents = spec.contents
        self._times = self._read_times()

    def _read_times(self) -> list[int]:
        return [file.stat().st_mtime_ns for file in self._contents if file.exists()]

    def have_changed(self) -> bool:
        """The times also show an edit that has been undone since."""
        return has_changed(self._contents) or self._read_times() != self._times


@dataclass(frozen=True, kw_only=True)
class _KeyedJob(Job):
    key: _Key
    files: tuple[_Files, ...]


class Cache:
    def __init__(self) -> None:
        self._dependencies: dict[Spec, Dependencies] = {}

    @cached_property
    def tools(self) -> str:
        """A digest of Python's version, the toolkit's text, and the versions of all installed packages."""
        toolkit = Path(__file__).parent.parent
        text = hashlib.sha256(b"\0".join(each.read_bytes() for each in sorted(toolkit.rglob("*.py"))))
        folders = (Path(each) for each in sys.path if each and os.path.isdir(each))
        installed = sorted(each.name for folder in folders for each in folder.glob("*-info"))
        return _hashed(VERSION, sys.version, text.hexdigest(), installed)

    def with_keys(self, jobs: Sequence[Job]) -> list[Job]:
        """Only jobs from here are cached. This step imports the spec, so that the others need not."""
        keys, files_of = list(map(self._key, jobs)), cache(_Files)
        return [
            _KeyedJob(**vars(job), key=key, files=tuple(map(files_of, _specs_of(job)))) if key else job
            for job, key in zip(jobs, keys, strict=True)
        ]

    def _key(self, job: Job) -> _Key | None:
        report_progress(job.blanks[0].subject)
        task = job.tasks[0]
        options = replace(task.options, is_full=False, has_callers=False)
        if options.is_drawn or isinstance(replace(task.address, fault=None).open(), Unclaimed):
            return None
        try:
            parts = list(map(self._parts, task.addresses))
        except (NotDigestible, RecursionError):
            return None
        rows = [(row.subject, row.kind, row.claim, row.expects_refutation) for row in job.blanks]
        meaning = _hashed(
            self.tools,
            task.command,
            task.is_stateful,
            task.lemmas,
            task.is_lemma,
            options,
            rows,
            [each.meaning for each in parts],
            changed_settings(),
        )
        return _Key(meaning, _hashed(job.blanks, [each.wording for each in parts]))

    def _parts(self, address: Address) -> _Key:
        spec, plain = open_spec(address.root, address.overrides), replace(address, fault=None)
        if spec not in self._dependencies:
            self._dependencies[spec] = Dependencies(spec.package)
        claim, digest = plain.open(), self._dependencies[spec].digest
        if has_picked(spec):  # A digest shows the pick that was made, and not the others.
            raise NotDigestible
        roots = roots_of(claim)
        if address.fault is not None:
            roots.append(faults_of(spec.module(address.fault.module))[address.fault.name].body)
        own, machines = digest(roots), digest(each.machine for each in plain.open_machines())
        if own.leads_outside or machines.leads_outside or _has_read_at_import(spec, address):
            raise NotDigestible
        if address.free:  # The objects show what the import does at one value, and only the text at all.
            return _Key(_hashed(own.meaning, address, *map(spec.contents.get, _files_of(spec, address))), "")
        return _Key(own.meaning, _hashed(own.layout, address, machines))

    def key_of(self, job: Job) -> str | None:
        """A digest of all that the job's verdict depends on, if it has one."""
        return job.key.meaning if isinstance(job, _KeyedJob) else None

    def answer_to(self, job: Job) -> Answer | None:
        if not isinstance(job, _KeyedJob):
            return None
        key = job.key
        with contextlib.suppress(OSError, ValueError, TypeError, LookupError, RecursionError):
            checksum, _, text = (FOLDER / f"{key.meaning}.json").read_text(encoding="ascii").partition("\n")
            if checksum == _hashed(key.meaning, text):
                stored = json.loads(text)
                answer = _answer(stored, job)
                return answer if stored["wording"] == key.wording else _reworded(answer, job)
        return None

    def keep(self, job: Job, answer: Answer) -> None:
        self.keep_all([(job, answer)])

    def keep_all(self, answers: Sequence[tuple[Job, Answer]]) -> None:
        """Keeps no answer whose spec has been edited since it was planned. Each spec is compared once."""
        have_changed = cache(_Files.have_changed)
        for job, answer in answers:
            if (
                isinstance(job, _KeyedJob)
                and _is_lasting(job, answer)
                and not any(map(have_changed, job.files))
            ):
                self._write(job, answer)

    def _write(self, job: _KeyedJob, answer: Answer) -> None:
        key, addresses = job.key, job.tasks[0].addresses
        stored = {
            "wording": key.wording,
            "results": [asdict(row) for row in answer.results],
            "explorations": [asdict(each) for each in answer.explorations],
            "replays": [(at, *_among(addresses, own), goal) for at, (own, goal) in answer.replays.items()],
        }
        text = json.dumps(stored)
        with contextlib.suppress(OSError):
            store(FOLDER / f"{key.meaning}.json", f"{_hashed(key.meaning, text)}\n{text}")

    def prune(self) -> None:
        with contextlib.suppress(OSError):
            if len(files := list(FOLDER.iterdir())) > _MOST_ENTRIES:
                for file in sorted(files, key=os.path.getmtime)[: len(files) // 2]:
                    file.unlink(missing_ok=True)


def _among(addresses: Sequence[Address], tried: Address) -> tuple[int, dict[str, object]]:
    """Which of the addresses was tried, and with which values for its free constants."""
    given = [{name: n for name, n in tried.overrides.items() if name in each.free} for each in addresses]
    return next((at, values) for at, values in enumerate(given) if addresses[at].at(values) == tried)


def _has_read_at_import(spec: Spec, address: Address) -> bool:
    """A digest has the values that were read. But a worker reads the file again, and it may have changed."""
    modules = (each.module for each in (address.claim, address.fault) if each and READ_AT_IMPORT)
    imported = (each for module in modules for each in spec.imported_by(module))
    return any(f"{each}.".startswith(f"{reader}.") for each in imported for reader in READ_AT_IMPORT)


def _files_of(spec: Spec, address: Address) -> list[Path]:
    """Those of the modules that the claim's own imports, whatever else has been loaded."""
    names = (each for module in (address.claim.module, *address.peers) for each in spec.imported_by(module))
    files = (getattr(sys.modules.get(each), "__file__", None) for each in names)
    return sorted(map(Path, filter(None, files)))


def _specs_of(job: Job) -> list[Spec]:
    return [open_spec(each.root, each.overrides) for each in job.tasks[0].addresses]


def _is_lasting(job: Job, answer: Answer) -> bool:
    """An answer that has timed out, or rests on random inputs, may come out otherwise in another run."""
    return not answer.is_timed_out and not any(
        row.verdict is Verdict.UNKNOWN or (row.engine is Engine.SAMPLE and not job.tasks[0].is_stateful)
        for row in answer.results
    )


def _answer(stored: dict[str, Any], job: Job) -> Answer:
    addresses = job.tasks[0].addresses
    return Answer(
        tuple(map(_result, stored["results"])),
        tuple(Exploration(**each) for each in stored["explorations"]),
        {at: (addresses[n].at(values), goal and tuple(goal)) for at, n, values, goal in stored["replays"]},
    )


def _result(row: dict[str, Any]) -> Result:
    if (example := row["counterexample"]) is not None:
        example["trace"] = (
            None if example["trace"] is None else tuple(Step(**each) for each in example["trace"])
        )
        example["pictures"] = tuple(Picture(**each) for each in example["pictures"])
        example |= {name: tuple(example[name]) for name in ("moves", "picks")}
        row["counterexample"] = Counterexample(**example)
    if (audit := row.get("audit")) is not None:
        row["audit"] = Audit(**audit | {"problems": tuple(audit["problems"])})
    if (check := row.get("failed_check")) is not None:
        check["values"] = tuple(Values(**each) for each in check["values"])
        check |= {"kind": CheckKind(check["kind"]), "step": check["step"] and Step(**check["step"])}
        row["failed_check"] = FailedCheck(**check)
    row |= {"kind": Kind(row["kind"]), "verdict": Verdict(row["verdict"]), "engine": Engine(row["engine"])}
    row |= {"strategies": tuple(row["strategies"]), "assumes": tuple(row["assumes"]), "is_cached": True}
    row["warnings"] = tuple(row["warnings"])
    return Result(**row)


def _reworded(answer: Answer, job: Job) -> Answer | None:
    """Moves an answer to where its code now stands. That is possible only if it quotes no line."""
    reasons = [*(each.reason for each in answer.results), *(each.reason for each in answer.explorations)]
    reasons += (text for each in answer.results for text in each.assumes)
    quotes_a_line = any(".py:" in each for each in filter(None, reasons))
    has_failed = any(row.verdict.strength <= 0 or row.failed_check for row in answer.results)
    if quotes_a_line or has_failed or job.tasks[0].fallbacks or len(answer.results) != len(job.blanks):
        return None
    rows = zip(answer.results, job.blanks, strict=True)
    return Answer(
        tuple(
            replace(row, file=blank.file, line=blank.line, constants=blank.constants) for row, blank in rows
        ),
        tuple(replace(each, constants=job.blanks[0].constants) for each in answer.explorations),
    )
