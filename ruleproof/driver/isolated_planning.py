"""Plans a run without importing the spec into this process. A module whose import is lost is `unknown`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from ruleproof.driver.cache import Cache, Stamp
from ruleproof.driver.planning import Job, NothingToCheck
from ruleproof.driver.workers.isolation import IMPORT_TIMEOUT, LostImport, Skipped, isolated
from ruleproof.driver.workers.process import Progress
from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading.loader import open_spec
from ruleproof.project.loading.targets import Target
from ruleproof.runtime.failures import short_path
from ruleproof.verdicts import Kind, Result


class Planner(Protocol):
    def __call__(self, targets: Sequence[Target], *, constants: Mapping[str, object]) -> list[Job]: ...


class Plan(NamedTuple):
    jobs: list[Job]
    lost: list[Result]
    """A row for each module that could not be imported."""


def plan_in_isolation(
    planner: Planner,
    targets: Sequence[Target],
    constants: Mapping[str, object],
    cache: Cache | None,
    import_timeout: float = IMPORT_TIMEOUT,
    progress: Progress = lambda subject: None,
) -> Plan:
    """The cache learns each job's key, so that it need not import the spec either."""
    lost: dict[Path, LostImport] = {}
    while True:
        try:
            action = partial(_planned, planner, targets, constants, cache)
            found, stamps = isolated(action, import_timeout, lost, progress=progress)
        except LostImport as loss:
            if lost.keys() >= set(loss.files):
                raise
            lost |= dict.fromkeys(loss.files, loss)
            continue
        if cache is not None:
            cache.adopt(found.jobs, stamps)
        return found


def _planned(
    planner: Planner, targets: Sequence[Target], constants: Mapping[str, object], cache: Cache | None
) -> tuple[Plan, list[Stamp]]:
    rows: dict[tuple[Path, str], Result] = {}
    declared: set[str] = set()

    def importable(target: Target) -> Iterator[str]:
        for module in target.modules:
            try:
                declared.update(open_spec(target.root, constants).constants(module))
                yield module
            except Skipped as skipped:
                rows[target.root, module] = _row(module, skipped.loss)

    remaining = [replace(target, modules=tuple(importable(target))) for target in targets]
    if rows:
        # A constant or a claim that no remaining module has may be in a lost one, so it is no error.
        constants = {name: value for name, value in constants.items() if name in declared}
        pairs = zip(remaining, targets, strict=True)
        remaining = [left for left, was in pairs if left == was or _has_claims(planner, left, constants)]
    try:
        jobs = planner(remaining, constants=constants) if remaining else []
    except NothingToCheck:
        if not rows:
            raise
        jobs = []
    return Plan(jobs, list(rows.values())), [] if cache is None else list(map(cache.stamp, jobs))


def _has_claims(planner: Planner, target: Target, constants: Mapping[str, object]) -> bool:
    try:
        return bool(target.modules and (target.name is None or planner([target], constants=constants)))
    except RuleproofError:
        return False


def _row(module: str, loss: LostImport) -> Result:
    place = loss.place
    return Result(
        module, Kind.CONTRACT, "it can be imported", short_path(place.file), place.line, reason=str(loss)
    )
