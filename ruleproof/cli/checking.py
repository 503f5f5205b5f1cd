"""`verify`, `prove`, `check`, `test` and `replay`."""

from __future__ import annotations

import pkgutil
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ruleproof.cli import options as shared
from ruleproof.cli.options import ReportFormat, destination
from ruleproof.cli.streams import use_utf8
from ruleproof.driver.auditing.records import require_auditable
from ruleproof.driver.baselines.comparing import Baselines
from ruleproof.driver.cache import Cache
from ruleproof.driver.judging import Standing, exit_status, judge
from ruleproof.driver.session import Report, Session
from ruleproof.driver.tasks import Command, Options
from ruleproof.driver.workers.isolation import import_timeout_for
from ruleproof.engines.resources import Amount
from ruleproof.interrupts import INTERRUPTED_STATUS
from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading.constants import parse_assignments
from ruleproof.project.loading.settings import Settings, required_verdict
from ruleproof.report import latest
from ruleproof.report.as_dot import as_dot
from ruleproof.report.as_itf import as_itf
from ruleproof.report.terminal import Terminal
from ruleproof.verdicts import MOST_DRAWN_STATES, Verdict

_WRITERS = {
    ReportFormat.JSON: "ruleproof.report.as_json:as_json",
    ReportFormat.JUNIT: "ruleproof.report.as_junit:as_junit",
    ReportFormat.SARIF: "ruleproof.report.as_sarif:as_sarif",
    ReportFormat.HTML: "ruleproof.report.as_html:as_html",
}
"""By name, so that a run loads only the one that it uses."""


def _reporting(form: ReportFormat, file: Path | None, run: Callable[[Terminal], Report]) -> None:
    with destination(file) as output:
        # Beside a file that is meant for another program, a person still sees the verdicts.
        with Terminal({ReportFormat.TEXT: output, ReportFormat.JSON: None}.get(form, sys.stderr)) as terminal:
            report = run(terminal)
            terminal.finished(report)
        if form is not ReportFormat.TEXT and (text := _written(report, form)) is not None:
            use_utf8()
            print(text, file=output)
    raise typer.Exit(INTERRUPTED_STATUS if report.is_interrupted else int(exit_status(report.results)))


def _written(report: Report, form: ReportFormat) -> str | None:
    if form in _WRITERS:
        return str(pkgutil.resolve_name(_WRITERS[form])(report))
    if form is ReportFormat.DOT:
        try:
            return as_dot(report)
        except RuleproofError as error:
            if not report.is_interrupted and exit_status(report.results) != Standing.FAILED:
                raise
            print(error, file=sys.stderr)  # A failed claim matters more, and decides the exit status.
            return None
    ranked = sorted(report.results, key=lambda judged: judged.standing is not Standing.FAILED)
    traced = [
        each.result for each in ranked if each.result.counterexample and each.result.counterexample.initial
    ]
    if len(traced) != 1:
        others = f"this is the first of {len(traced)} traces; `replay FILE --format itf` gives any of them"
        print(others if traced else "there is no counterexample with a trace to write", file=sys.stderr)
    return as_itf(traced[0]) if traced else None


def checking_command(command: Command) -> Callable[..., None]:
    def check(
        targets: shared.Targets = None,
        constants: shared.Constants = None,
        form: shared.ReportForm = ReportFormat.TEXT,
        output: shared.OutputFile = None,
        timeout: shared.Timeout = None,
        effort: shared.Effort = 1.0,
        audit: shared.Audited = False,
        jobs: shared.Jobs = None,
        seed: shared.Seed = 0,
        runs: shared.Runs = None,
        steps: shared.Steps = None,
        require: shared.Require = None,
        no_cache: shared.NoCache = False,
        max_states: shared.MaxStates = None,
        max_depth: shared.MaxDepth = None,
        max_memory: shared.MaxMemory = None,
        scheduler: shared.Scheduler = None,
        full: shared.Full = False,
        callers: shared.Callers = False,
        operations: shared.Operations = None,
        baseline: shared.Baseline = None,
        update_baseline: shared.UpdateBaseline = False,
        no_baseline: shared.NoBaseline = False,
    ) -> None:
        if no_baseline and (baseline or update_baseline):
            raise RuleproofError("--no-baseline goes with neither --baseline nor --update-baseline")
        required = None if require is None else required_verdict(require, "--require")
        if form is ReportFormat.DOT and command not in (Command.CHECK, Command.VERIFY):
            raise RuleproofError("--format dot draws the states that a search finds; use `check`")
        if (runs or steps) and command is not Command.TEST:
            raise RuleproofError("--runs and --steps say how much to try at random; use `test`")
        if audit:
            require_auditable(command)
        resources = shared.resources(jobs, max_memory, scheduler)
        options = Options(
            seed=seed,
            effort=shared.positive(effort),
            max_states=max_states,
            max_depth=max_depth,
            is_full=full,
            has_callers=callers,
            is_audited=audit,
            resources=resources,
            amount=Amount(runs, steps),
        )
        options = options.with_timeout(limit := shared.seconds(timeout))
        if form is ReportFormat.DOT:
            options = replace(
                options, is_drawn=True, max_states=min(max_states or sys.maxsize, MOST_DRAWN_STATES + 1)
            )
        overrides = parse_assignments(constants or ())
        cache = None if no_cache else Cache()

        def run(terminal: Terminal) -> Report:
            session = Session(
                command,
                options,
                required,
                terminal,
                cache,
                import_timeout=import_timeout_for(limit),
                operations=shared.listed(operations),
                keeps_python=form is ReportFormat.ITF,
                baselines=None if no_baseline else Baselines(command, baseline, is_updating=update_baseline),
            )
            started = time.time()
            report = session.run(targets or (), overrides)
            if cache is not None:
                latest.keep(report.results, started)
            return report

        _reporting(form, output, run)

    return check


def replay(
    file: Annotated[Path, typer.Argument(help="A file from .ruleproof/failures.", show_default=False)],
    form: shared.ReportForm = ReportFormat.TEXT,
    output: shared.OutputFile = None,
    write_test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write it out as a pytest regression test instead.")
    ] = None,
) -> None:
    """Run a saved counterexample again, in CPython."""
    from ruleproof.driver.counterexamples.regression import write_regression_test
    from ruleproof.driver.counterexamples.reopening import replay_in_isolation
    from ruleproof.driver.workers.pool import Pool

    if write_test is not None:
        write_regression_test(file, write_test)
        return

    def run(terminal: Terminal) -> Report:
        # A worker has the hash seed of the run that failed, so its sets and their first picks are the same.
        with Pool() as pool:
            result = pool.worker().call(partial(replay_in_isolation, file, form is ReportFormat.ITF))
        results = [judge(result, Command.TEST, Verdict.TESTED, Settings())]
        terminal.decided(results, ())
        return Report(results)

    _reporting(form, output, run)
