"""Decides targets as the commands do, and objects in a fork for each claim, which leaves them unchanged."""

from __future__ import annotations

import contextlib
import io
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from ruleproof.budget import Deadline
from ruleproof.driver.auditing.records import require_auditable, with_record_saved
from ruleproof.driver.deciding.dispatch import decide
from ruleproof.driver.execution import GRACE, attempt
from ruleproof.driver.judging import judge
from ruleproof.driver.planning import Job, jobs_for, nothing_to_check
from ruleproof.driver.session import Report, Session
from ruleproof.driver.tasks import DEFAULT_TIMEOUT, Answer, Command, Name, Options
from ruleproof.driver.workers.deep_stack import on_a_deep_stack
from ruleproof.driver.workers.isolation import isolated
from ruleproof.driver.workers.process import TimedOut
from ruleproof.engines.resources import Amount, Resources
from ruleproof.interactive.results import Results
from ruleproof.interactive.subjects import InMemory, claims_in, home_of
from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.language.machines import Machine
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.loading.adopting import Adoption
from ruleproof.project.loading.constants import plain
from ruleproof.project.loading.settings import Settings, required_verdict
from ruleproof.runtime.failures import short_path
from ruleproof.verdicts import Result, Verdict

T = TypeVar("T")
_OPTIONS = (
    "timeout",
    "effort",
    "audit",
    "seed",
    "require",
    "max_states",
    "max_depth",
    "constants",
    "runs",
    "steps",
)


def decided(name: str, subjects: Sequence[object], caller: Mapping[str, Any], /, **given: Any) -> Results:
    for option in given.keys() - _OPTIONS:
        raise RuleproofError(f"{name} has no option {option}. {suggestion(option, _OPTIONS)}")
    command, options, started = Command(name), _options(given), time.monotonic()
    if any(options.amount) and command is not Command.TEST:
        raise RuleproofError("runs= and steps= say how much to try at random; use `test`")
    if options.is_audited:
        require_auditable(command)
    require = required_verdict(given["require"], "require=") if given.get("require") else None
    targets = [os.fspath(each) for each in subjects if isinstance(each, str | PathLike)]
    objects = [each for each in subjects if not isinstance(each, str | PathLike)]
    if not subjects and (home := sys.modules.get(caller.get("__name__", ""))) is not None:
        objects = [home]
    if given.get("constants") and objects:
        raise RuleproofError("constants= is for files; an object keeps those that it was made with")
    report = Report()
    if targets:
        constants = {key: plain(value) for key, value in given.get("constants", {}).items()}
        report = Session(command, options, require).run(targets, constants)
        if report.is_interrupted:
            raise KeyboardInterrupt
    if objects or not targets:
        _InMemory(objects, caller, command, options).decide(report, require)
    report.seconds = time.monotonic() - started
    return Results(report)


def _options(given: Mapping[str, Any]) -> Options:
    timeout = given.get("timeout", DEFAULT_TIMEOUT)
    if not (isinstance(timeout, int | float) and 0 < timeout < 1e9):
        raise RuleproofError(f"timeout= takes a number of seconds above 0, not {timeout!r}")
    effort = given.get("effort", 1.0)
    if not (isinstance(effort, int | float) and 0 < effort < 1e9):
        raise RuleproofError(f"effort= takes a factor above 0, not {effort!r}")
    least = {"seed": 0, "max_states": 1, "max_depth": 0, "runs": 1, "steps": 1}
    counts = {name: given[name] for name in least if given.get(name) is not None}
    for name, value in counts.items():
        if type(value) is not int or value < least[name]:
            raise RuleproofError(f"{name}= takes a whole number from {least[name]}, not {value!r}")
    counts["amount"] = Amount(counts.pop("runs", None), counts.pop("steps", None))
    if not isinstance(audit := given.get("audit", False), bool):
        raise RuleproofError(f"audit= takes True or False, not {audit!r}")
    resources = Resources(os.cpu_count() or 1)
    return Options(
        timeout, slow_timeout=timeout, effort=effort, is_audited=audit, resources=resources, **counts
    )


class _InMemory:
    def __init__(
        self, objects: Sequence[object], caller: Mapping[str, Any], command: Command, options: Options
    ) -> None:
        self.objects, self.caller, self.command, self.options = objects, caller, command, options

    def decide(self, report: Report, require: Verdict | None) -> None:
        blanks = self._in_a_fork(
            lambda: on_a_deep_stack(lambda: [job.blanks for job in self._jobs()]).result()
        )
        if not blanks:
            has_machine = any(isinstance(each, Machine) for each in self.objects)
            raise nothing_to_check(self.command.value, self.command, has_machine=has_machine)
        for at, rows in enumerate(blanks):
            try:
                found = self._in_a_fork(partial(attempt, partial(self._answer, at)))
            except RuleproofError as error:
                found = str(error)
            answer = Job((), rows, Settings()).answer_from([found])
            report.results += [
                judge(with_record_saved(_in_cells(row)), self.command, require, Settings())
                for row in answer.results
            ]
            report.explorations += answer.explorations

    def _in_a_fork(self, action: Callable[[], T]) -> T:
        def quietly() -> T:
            with contextlib.redirect_stdout(io.StringIO()):
                return action()

        try:
            return isolated(quietly, seconds=self.options.timeout + self.options.audit_seconds + GRACE)
        except TimedOut:
            raise RuleproofError(Deadline(self.options.timeout).reason) from None

    def _jobs(self) -> Iterator[Job]:
        # Without a fork the objects must stay as they are, and icontract's own checks replay a failure.
        adopt = Adoption() if hasattr(os, "fork") else lambda value: value
        found = [(each, claim) for each in self.objects for claim in claims_in(each, self.caller, adopt)]
        machines = [
            claim for _, claim in found if isinstance(claim, MachineClaim) and not claim.meant_to_fail
        ]
        for subject, claim in found:
            is_typed = isinstance(claim, FunctionClaim) and not claim.why_untyped
            others = tuple(each for each in machines if is_typed and each.supplies(claim))  # type: ignore[arg-type]
            name = Name(getattr(home_of(subject), "__name__", ""), "")
            address = InMemory(
                Path.cwd(), name, {}, found=claim, others=others, caller=self.caller.get("__name__", "")
            )
            yield from jobs_for(address, self.command, self.options, Settings())

    def _answer(self, at: int) -> Answer:
        return replace(decide(list(self._jobs())[at].tasks[0]), replays={})


def _in_cells(row: Result) -> Result:
    """Puts the numbers of a notebook's cells in place of the files that its kernel makes up for them."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    cells = getattr(getattr(shell, "compile", None), "_filename_map", {})

    def renamed(text: str) -> str:
        for file, number in cells.items():
            text = text.replace(file, f"In[{number}]").replace(short_path(file), f"In[{number}]")
        return text

    example = row.counterexample and replace(row.counterexample, error=renamed(row.counterexample.error))
    if (check := row.failed_check) is not None:
        row = replace(row, failed_check=replace(check.reworded(renamed), file=renamed(check.file)))
    row = replace(row, assumes=tuple(sorted(map(renamed, row.assumes))))
    return replace(
        row, file=renamed(row.file), reason=row.reason and renamed(row.reason), counterexample=example
    )
