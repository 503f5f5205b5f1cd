"""Plans a run without importing the spec into this process. A module whose import is lost is `unknown`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ruleproof.driver.cache import Cache
from ruleproof.driver.free_constants import parted
from ruleproof.driver.lemmas import with_lemmas
from ruleproof.driver.planning import Job, NothingToCheck, plan
from ruleproof.driver.tasks import Command, Options
from ruleproof.driver.workers.isolation import IMPORT_TIMEOUT, LostImport, Skipped, isolated
from ruleproof.driver.workers.process import Progress
from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading.loader import open_spec
from ruleproof.project.loading.targets import Target
from ruleproof.project.outside import watch_imports
from ruleproof.runtime.failures import short_path
from ruleproof.verdicts import Kind, Result

_Planner = Callable[..., list[Job]]


class Plan(NamedTuple):
    jobs: list[Job]
    lost: list[Result]
    """A row for each module that could not be imported."""


def plan_in_isolation(
    targets: Sequence[Target],
    command: Command,
    constants: Mapping[str, object],
    options: Options,
    workers: int,
    cache: Cache | None,
    import_timeout: float = IMPORT_TIMEOUT,
    progress: Progress = lambda subject: None,
    *,
    shares_lemmas: bool = False,
) -> Plan:
    """Works like `plan`, and gives the jobs their keys in the cache.

    Jobs that share lemmas must be decided together and in their order.
    """

    def planner(targets: Sequence[Target], constants: Mapping[str, object]) -> list[Job]:
        jobs = plan(targets, command, constants, options, workers)
        return with_lemmas(jobs, options, workers) if shares_lemmas else jobs

    lost: dict[Path, LostImport] = {}
    while True:
        try:
            action = partial(_planned, planner, targets, constants, cache)
            return isolated(action, import_timeout, lost, progress=progress)
        except LostImport as loss:
            if lost.keys() >= set(loss.files):
                raise
            lost |= dict.fromkeys(loss.files, loss)


def _planned(
    planner: _Planner, targets: Sequence[Target], constants: Mapping[str, object], cache: Cache | None
) -> Plan:
    if cache is not None:
        watch_imports()
    rows: dict[tuple[Path, str], Result] = {}
    declared: set[str] = set()

    def importable(target: Target) -> Iterator[str]:
        for module in target.modules:
            try:
                load = partial(_constants_of, target.root, module)
                declared.update(load(parted(constants, load).overrides))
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
    return Plan(cache.with_keys(jobs) if cache else jobs, list(rows.values()))


def _constants_of(root: Path, module: str, overrides: Mapping[str, object]) -> dict[str, object]:
    return open_spec(root, overrides).constants(module)


def _has_claims(planner: _Planner, target: Target, constants: Mapping[str, object]) -> bool:
    try:
        return bool(target.modules and (target.name is None or planner([target], constants=constants)))
    except RuleproofError:
        return False


def _row(module: str, loss: LostImport) -> Result:
    place = loss.place
    return Result(
        module, Kind.CONTRACT, "it can be imported", short_path(place.file), place.line, reason=str(loss)
    )
