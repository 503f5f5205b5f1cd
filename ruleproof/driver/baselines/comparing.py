"""Compares a run with its baselines: which failures are known, which are new, and which are mended."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ruleproof.driver.baselines.entries import Entry, Identity, as_text, read_entries, write_entries
from ruleproof.driver.free_constants import ANY
from ruleproof.driver.judging import Judged, Standing
from ruleproof.driver.planning import Job
from ruleproof.driver.tasks import Command
from ruleproof.files import path_from
from ruleproof.project.loading.settings import Settings, settings_for
from ruleproof.project.loading.targets import Target, file_of_module
from ruleproof.runtime.failures import short_path
from ruleproof.verdicts import Kind, Result

DEFAULT_FILE = Path("ruleproof-baseline.json")


@dataclass(frozen=True)
class Comparison:
    """What a whole run has found of one baseline."""

    file: str
    mended: tuple[Entry, ...]
    """The entries whose claims now pass, or are gone."""
    written: int | None = None
    """How many entries it has, if the run has updated it."""
    is_configured: bool = True


def _covers(old: Entry, new: Entry) -> bool:
    """Whether the new result is no worse, and no other failure. Each command falls short in its own way."""
    if new.verdict.is_final:
        return (old.verdict, old.cause) == (new.verdict, new.cause)
    return old.command is new.command and (
        old.verdict.is_final or old.verdict.strength <= new.verdict.strength
    )


class _Baseline:
    def __init__(self, file: Path, command: Command, *, may_be_new: bool) -> None:
        self.file, self._command = file, command
        self._old: dict[Identity, list[Entry]] = defaultdict(list)
        for entry in () if may_be_new and not file.exists() else sorted(read_entries(file)):
            self._old[entry.claim].append(entry)
        self.present: set[Identity] = set()
        """The claims in the plan, also those that are left out."""
        self._decided: set[tuple[Identity, str]] = set()
        self._failing: set[Entry] = set()
        self._whole: set[str] = set()
        """The files of which the run has seen every claim."""
        self._folders: list[Path] = []

    def identity(self, job: Job, blank: Result) -> Identity:
        """A claim belongs to the module that makes it, though an inherited method stands in another."""
        address = job.tasks[0].address
        file = file_of_module(address.root, (address.fault or address.claim).module) or Path(blank.file)
        is_alone = blank.kind in (Kind.CONTRACT, Kind.THEOREM) and address.fault is None
        goal = "del" * address.claim.name.endswith(".deleter") if is_alone else " ".join(blank.claim.split())
        return Identity(self._relative(file), blank.subject, blank.kind, goal)

    def _relative(self, file: Path) -> str:
        return path_from(self.file.parent, file.resolve())

    def compared(self, judged: Judged, claim: Identity, constants: str, *, accepts_all: bool) -> Judged:
        result = judged.result
        self.present.add(claim)
        self._decided.add((claim, constants))
        old = [each for each in self._old.get(claim, ()) if each.constants == constants]
        recorded = " or ".join(each.outcome for each in old if each.command is self._command) or None
        if judged.standing is Standing.PASSED:
            return replace(judged, recorded=recorded)
        cause = result.counterexample.cause if result.counterexample else ""
        new = Entry(claim, constants, self._command, result.verdict, " ".join(cause.split()))
        self._failing.add(new)
        if accepts_all or any(_covers(each, new) for each in old):
            return replace(judged, standing=Standing.PASSED, known=judged.standing)
        return replace(judged, recorded=recorded)

    def note_whole(self, target: Target, lost: Iterable[str]) -> None:
        files = (file_of_module(target.root, each) for each in set(target.modules).difference(lost))
        self._whole.update(map(self._relative, filter(None, files)))
        self._folders += filter(Path.is_dir, [Path(target.text).resolve()])

    def _is_gone(self, claim: Identity) -> bool:
        file = Path(os.path.normpath(self.file.parent / claim.file))
        is_deleted = any(map(file.is_relative_to, self._folders)) and not os.path.exists(file)
        return claim not in self.present and (claim.file in self._whole or is_deleted)

    def _is_replaced(self, entry: Entry) -> bool:
        """Whether this run knows better than the entry does."""
        is_seen = (entry.claim, entry.constants) in self._decided or self._is_gone(entry.claim)
        return is_seen and entry.command is self._command

    @property
    def mended(self) -> tuple[Entry, ...]:
        failing = {(each.claim, each.constants) for each in self._failing}
        old = (each for entries in self._old.values() for each in entries)
        return tuple(e for e in old if self._is_replaced(e) and (e.claim, e.constants) not in failing)

    def update(self) -> int:
        kept = {each for entries in self._old.values() for each in entries if not self._is_replaced(each)}
        write_entries(self.file, entries := kept | self._failing)
        return len(entries)


class Baselines:
    """The baselines of one run: the file that it names, or else that of each project's settings."""

    def __init__(self, command: Command, file: Path | None = None, *, is_updating: bool = False) -> None:
        self._command, self._file, self._is_updating = command, file, is_updating
        self._open: dict[Path, _Baseline] = {}
        self._configured: set[Path | None] = set()
        self._settings_for = cache(settings_for)

    def _of(self, settings: Settings) -> _Baseline | None:
        self._configured.add(settings.baseline)
        if (file := self._file or settings.baseline or (DEFAULT_FILE if self._is_updating else None)) is None:
            return None
        if (file := file.resolve()) not in self._open:
            self._open[file] = _Baseline(file, self._command, may_be_new=self._is_updating)
        return self._open[file]

    def read(self, targets: Sequence[Target]) -> None:
        """A bad file is to stop the run before any work is done."""
        for target in targets:
            self._of(self._settings_for(target.root))

    def note_plan(self, targets: Sequence[Target], jobs: Sequence[Job], lost: Sequence[Result]) -> None:
        """Of the targets that are given here, any claim that the plan lacks is gone."""
        for job in jobs:
            if baseline := self._of(job.settings):
                baseline.present.update(baseline.identity(job, blank) for blank in job.blanks)
        for target in targets:
            if target.name is None and (baseline := self._of(self._settings_for(target.root))):
                baseline.note_whole(target, (row.subject for row in lost))

    def compared(self, judged: Judged, job: Job, blank: Result) -> Judged:
        """A disagreement in an audit is the toolkit's fault, and no baseline hides it."""
        audit = judged.result.audit
        if (baseline := self._of(job.settings)) is None or (audit and audit.disagreement):
            return judged
        address = job.tasks[0].address  # A claim about every value is the same wherever it fails.
        constants = as_text({**judged.result.constants, **dict.fromkeys(address.free, ANY)})
        return baseline.compared(
            judged, baseline.identity(job, blank), constants, accepts_all=self._is_updating
        )

    def finish(self) -> list[Comparison]:
        return [
            Comparison(
                short_path(file),
                each.mended,
                each.update() if self._is_updating else None,
                file in self._configured,
            )
            for file, each in self._open.items()
        ]
