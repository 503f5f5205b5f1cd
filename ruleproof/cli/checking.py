"""`verify`, `prove`, `check`, `test` and `replay`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ruleproof.cli import options as shared
from ruleproof.cli.options import Format, destination
from ruleproof.language.errors import RuleproofError
from ruleproof.language.verdicts import Verdict
from ruleproof.project.constant_values import parse_assignments
from ruleproof.project.settings import Settings, required_verdict
from ruleproof.project.silence import output_to_stderr
from ruleproof.report.as_json import as_json
from ruleproof.report.terminal import Terminal
from ruleproof.verify.judging import exit_status, judge
from ruleproof.verify.session import Report, Session
from ruleproof.verify.tasks import Command, Options

INTERRUPTED_STATUS = 130
_FRAMES_FOR_REPLAY = 5000
"""A monitored call takes four frames."""


def _reporting(form: Format, file: Path | None, run: Callable[[Terminal], Report]) -> None:
    with destination(file) as output, Terminal(output if form is Format.TEXT else None) as terminal:
        report = run(terminal)
        terminal.finished(report)
        if form is Format.JSON:
            print(as_json(report), file=output)
    raise typer.Exit(INTERRUPTED_STATUS if report.is_interrupted else int(exit_status(report.results)))


def checking_command(command: Command) -> Callable[..., None]:
    def run(
        targets: shared.Targets = None,
        constants: shared.Constants = None,
        form: shared.OutputFormat = Format.TEXT,
        output: shared.OutputFile = None,
        timeout: shared.Timeout = None,
        jobs: shared.Jobs = None,
        seed: shared.Seed = 0,
        require: shared.Require = None,
        no_cache: shared.NoCache = False,
        max_states: shared.MaxStates = None,
        max_depth: shared.MaxDepth = None,
        full: shared.Full = False,
    ) -> None:
        if timeout is not None and not timeout > 0:
            raise RuleproofError(f"--timeout takes a number of seconds above 0, not {timeout:g}")
        required = None if require is None else required_verdict(require, "--require")
        options = Options(seed=seed, max_states=max_states, max_depth=max_depth, is_full=full)
        if timeout is not None:
            options = replace(options, timeout=timeout, slow_timeout=timeout)
        overrides = parse_assignments(constants or ())
        _reporting(
            form,
            output,
            lambda terminal: Session(command, options, jobs or shared.cores(), required, terminal).run(
                targets or (), overrides
            ),
        )

    return run


def replay(
    file: Annotated[Path, typer.Argument(help="A file from .ruleproof/failures.", show_default=False)],
    form: shared.OutputFormat = Format.TEXT,
    output: shared.OutputFile = None,
) -> None:
    """Run a saved counterexample again, in CPython."""
    from ruleproof.verify.reopening import replay_file  # Brings in the evaluator, which only workers need.

    sys.setrecursionlimit(_FRAMES_FOR_REPLAY)

    def run(terminal: Terminal) -> Report:
        with output_to_stderr():
            results = [judge(replay_file(file), Command.TEST, Verdict.TESTED, Settings())]
        terminal.decided(results, ())
        return Report(results)

    _reporting(form, output, run)
