"""`conform`."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ruleproof.budget import Deadline
from ruleproof.cli import options as shared
from ruleproof.cli.options import Format, destination
from ruleproof.decoding import decode
from ruleproof.driver.conforming.findings import Conformance, Fit
from ruleproof.driver.conforming.running import Request, conform_in_isolation
from ruleproof.driver.judging import Standing
from ruleproof.driver.tasks import DEFAULT_TIMEOUT
from ruleproof.driver.workers.pool import Pool
from ruleproof.driver.workers.process import TimedOut
from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading.constants import parse_assignments
from ruleproof.project.loading.targets import resolve_all
from ruleproof.report.conformance import conformance_as_json, conformance_lines
from ruleproof.report.terminal import Terminal

_STANDINGS = {Fit.FITS: Standing.PASSED, Fit.MISFIT: Standing.FAILED, Fit.UNKNOWN: Standing.SHORT}
_SPARE_SECONDS = 30
"""A worker that overruns its time by so much is stuck in the spec's own code."""


def _read(log: str, name: str) -> str:
    content = sys.stdin.buffer.read() if log == "-" else Path(log).read_bytes()
    try:
        return decode(content) if content else ""
    except RuleproofError as error:
        raise RuleproofError(f"{name}: {error}") from None


def conform(
    machine: Annotated[
        str, typer.Argument(metavar="MACHINE", help="A file, a game, or FILE::NAME.", show_default=False)
    ],
    log: Annotated[
        str, typer.Argument(metavar="LOG", help="JSON Lines or ITF; - is standard input.", show_default=False)
    ],
    constants: shared.Constants = None,
    form: shared.OutputFormat = Format.TEXT,
    output: shared.OutputFile = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="KEY", help="Pass over this key of each line. Repeatable.")
    ] = None,
    max_states: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many states may be possible at one line.")
    ] = 10_000,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The time for the log.")
    ] = DEFAULT_TIMEOUT,
    operations: shared.Operations = None,
) -> None:
    """Check that a log is a run of a machine."""
    shared.seconds(timeout)
    target, name = resolve_all([machine], shared.listed(operations))[-1], "<stdin>" if log == "-" else log
    overrides = parse_assignments(constants or ())
    request = Request(target, overrides, name, _read(log, name), max_states, timeout, ignore or ())
    with destination(output) as out:
        # A worker has a fixed hash seed, so the answer does not vary with the order of a set.
        with Pool() as pool:
            try:
                found = pool.worker().call(partial(conform_in_isolation, request), timeout + _SPARE_SECONDS)
            except TimedOut:
                found = Conformance(machine, name, Fit.UNKNOWN, reason=Deadline(timeout).reason)
        if form is Format.JSON:
            print(conformance_as_json(found), file=out)
        else:
            Terminal(out).show(conformance_lines(found))
    raise typer.Exit(int(_STANDINGS[found.verdict]))
