"""`pytest --ruleproof` collects each claim as a test. Without that option this module does nothing."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import pytest

from ruleproof.language.errors import RuleproofError

if TYPE_CHECKING:
    from ruleproof.driver.baselines.comparing import Baselines
    from ruleproof.driver.cache import Cache
    from ruleproof.driver.planning import Job
    from ruleproof.driver.workers.pool import Worker

_WORKER: pytest.StashKey[Worker] = pytest.StashKey()
_BASELINES: pytest.StashKey[Baselines] = pytest.StashKey()
_MENDED, _WARNING = "ruleproof_mended", "ruleproof_warning"
_IMPORTS_CONTRACTS = re.compile(rb"^\s*(from|import)\b.*\b(icontract|ruleproof)\b", re.MULTILINE)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ruleproof")
    group.addoption("--ruleproof", action="store_true", help="Collect each claim of a spec as a test.")
    group.addoption("--ruleproof-full", action="store_true", help="Also the claims that are marked slow.")
    group.addoption("--ruleproof-audit", action="store_true", help="Also check each proof again.")
    group.addoption(
        "--ruleproof-baseline", type=Path, metavar="FILE", help="Expect the failures in this file."
    )
    group.addoption("--ruleproof-no-baseline", action="store_true", help="Ignore the project's baseline.")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("ruleproof_audit"):
        from ruleproof.driver.auditing.records import require_auditable
        from ruleproof.driver.tasks import Command

        try:
            require_auditable(Command.VERIFY)
        except RuleproofError as error:
            raise pytest.UsageError(str(error)) from None


def _baselines(config: pytest.Config) -> Baselines | None:
    from ruleproof.driver.baselines.comparing import Baselines
    from ruleproof.driver.tasks import Command

    if _BASELINES not in config.stash:
        file = config.getoption("ruleproof_baseline")
        config.stash[_BASELINES] = Baselines(Command.VERIFY, file and config.invocation_params.dir / file)
    return None if config.getoption("ruleproof_no_baseline") else config.stash[_BASELINES]


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """The notes travel with each test's report, since under xdist another process has run it."""
    reports = terminalreporter.stats.get("passed", ())
    notes = [pair for each in reports for pair in each.user_properties]
    lines = [f"Warning: {text}" for name, text in notes if name == _WARNING]
    if mended := [f"Mended: {text}" for name, text in notes if name == _MENDED]:
        lines += [*mended, "`ruleproof verify --update-baseline` takes these out of the baseline"]
    if lines:
        terminalreporter.section("ruleproof")
        terminalreporter.line("\n".join(lines))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Only a module that imports icontract or Ruleproof is run to look for claims."""
    if not any(map(parent.config.getoption, ("ruleproof", "ruleproof_full", "ruleproof_audit"))):
        return None
    from ruleproof.project.loading.targets import may_be_spec

    if not (may_be_spec(file_path.name) and _IMPORTS_CONTRACTS.search(file_path.read_bytes())):
        return None
    return _SpecFile.from_parent(parent, path=file_path)


class _SpecFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from ruleproof.driver.cache import Cache
        from ruleproof.driver.isolated_planning import plan_in_isolation
        from ruleproof.driver.planning import NothingToCheck
        from ruleproof.driver.tasks import Command, Options
        from ruleproof.project.loading.targets import resolve
        from ruleproof.verdicts import Kind

        cache, options = Cache(), Options(is_full=True, is_audited=self.config.getoption("ruleproof_audit"))
        try:
            targets = [resolve(str(self.path))]
            if (baselines := _baselines(self.config)) is not None:
                baselines.read(targets)
            jobs, lost = plan_in_isolation(targets, Command.VERIFY, {}, options, 1, cache)
        except NothingToCheck:
            return
        except RuleproofError as error:
            raise self.CollectError(str(error)) from None
        for row in lost:
            yield _LostImport.from_parent(self, name=row.claim, reason=row.reason)
        for job in jobs:
            outcomes: list[Any] = []
            for at, row in enumerate(job.blanks):
                is_own = row.subject == job.tasks[0].address.claim.name
                is_alone = row.kind in (Kind.CONTRACT, Kind.THEOREM) and is_own
                details = [
                    *[row.claim] * (not is_alone),
                    *(f"{name}={value}" for name, value in row.constants.items()),
                ]
                name = row.subject + f"[{', '.join(details)}]" * bool(details)
                yield _Claim.from_parent(
                    self, name=" ".join(name.split()), job=job, at=at, outcomes=outcomes, cache=cache
                )


class _Item(pytest.Item):
    funcargs: Mapping[str, object] = MappingProxyType({})
    """Some plugins fail on a test that lacks this."""


class _LostImport(_Item):
    """A lost import is a failing test, because an error of collection would stop the other files too."""

    def __init__(self, *, reason: str, **details: Any) -> None:
        super().__init__(**details)
        self._reason = reason

    def runtest(self) -> None:
        pytest.fail(self._reason, pytrace=False)


class _Claim(_Item):
    """One result of a job. The claims of one machine share a search, which the first of them runs."""

    def __init__(self, *, job: Job, at: int, outcomes: list[Any], cache: Cache, **details: Any) -> None:
        super().__init__(**details)
        self._job, self._at, self._outcomes, self._cache = job, at, outcomes, cache
        self.extra_keyword_matches.add(job.blanks[at].kind.value)

    def reportinfo(self) -> tuple[Path, int, str]:
        row = self._job.blanks[self._at]
        return Path(row.file).absolute(), row.line - 1, self.name

    def runtest(self) -> None:
        from ruleproof.driver.judging import Standing
        from ruleproof.report.as_text import KNOWN, lines_for

        if self._job.is_slow and not self.config.getoption("ruleproof_full"):
            pytest.skip("slow; --ruleproof-full checks it")
        self._outcomes[:] = self._outcomes or self._decided()
        judged = self._outcomes[self._at]
        self.user_properties += [(_WARNING, f"{self.nodeid}: {each}") for each in judged.result.warnings]
        if judged.known:
            pytest.xfail(f"{judged.result.verdict}, {KNOWN}")
        if judged.recorded and judged.standing is Standing.PASSED:
            self.user_properties.append((_MENDED, f"{self.nodeid}, which was {judged.recorded}"))
        if judged.standing is not Standing.PASSED:
            pytest.fail("\n".join(line.plain for line in lines_for([judged], ())), pytrace=False)

    def _decided(self) -> list[Any]:
        from ruleproof.driver.execution import TaskPool, execute
        from ruleproof.driver.session import Session
        from ruleproof.driver.tasks import Command

        if _WORKER not in self.config.stash:
            resources = contextlib.ExitStack()
            self.config.stash[_WORKER] = resources.enter_context(TaskPool(1)).worker()
            self.config.add_cleanup(resources.close)
            resources.callback(self._cache.prune)
        run = partial(execute, self.config.stash[_WORKER])
        session = Session(
            Command.VERIFY, self._job.tasks[0].options, cache=self._cache, baselines=_baselines(self.config)
        )
        session.decide([self._job], lambda tasks, _: enumerate(map(run, tasks)))
        return session.report.results
