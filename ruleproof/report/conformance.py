"""Whether a log fits a machine, as text or as JSON."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterator
from dataclasses import asdict

from rich.text import Text

from ruleproof.driver.conforming.findings import Broken, Conformance, Fit
from ruleproof.escaping import printable
from ruleproof.report.as_text import constants_text
from ruleproof.report.traces import WIDTH, state_lines

_MARKS = {Fit.FITS: ("✓", "green"), Fit.MISFIT: ("✗", "bold red"), Fit.UNKNOWN: ("?", "yellow")}
_SCHEMA = 1


def conformance_as_json(found: Conformance) -> str:
    keys = {name: each for name, each in asdict(found).items() if name != "vdm_fields"}
    return json.dumps({"schema": _SCHEMA, **keys}, indent=1)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _state(found: Conformance, state: str) -> list[str]:
    return [f"  {line}" for line in state_lines(state, found.vdm_fields)]


def _stop(found: Conformance) -> Iterator[str]:
    yield found.reason or ""
    for each in found.nearest:
        yield f"  {each.call or 'an initial state'}:"
        yield from (f"    {why}" for why in each.why)
    if found.states:
        count, when = (
            found.possible_states,
            f"after {_counted(found.steps, 'step')}" if found.steps else "at the start",
        )
        yield f"{when}, the state is{f' one of {count:,}, such as' * (count > 1)}:"
        yield from _state(found, found.states[0])
    if found.possible_calls:
        yield "possible there:"
        whole = ", ".join(each.replace(" ", "\0") for each in found.possible_calls)
        lines = textwrap.wrap(whole, WIDTH, break_long_words=False, break_on_hyphens=False)
        yield from ("  " + each.replace("\0", " ") for each in lines)


def _indented(lines: Iterator[str] | list[str]) -> Iterator[Text]:
    return (Text(f"    {printable(line)}") for each in lines for line in each.splitlines())


def _broken(found: Conformance, broken: Broken) -> Iterator[Text]:
    place = f"{found.log}:{broken.line}" if broken.line else f"the start of {found.log}"
    word = "broken" if broken.is_certain else "may be broken"
    yield Text.assemble((f"! {word}  ", "bold red"), printable(f"{found.machine}: {broken.claim}  {place}"))
    runs = "on every run" if broken.is_certain else "on a run"
    yield from _indented(
        [f"{broken.error}, {runs} that the log allows, in the state:", *_state(found, broken.state)]
    )


def conformance_lines(found: Conformance) -> Iterator[Text]:
    mark, style = _MARKS[found.verdict]
    place = f"{found.log}:{found.line}" if found.line else found.log
    size = f": {_counted(found.steps, 'step')}" if found.verdict is Fit.FITS else ""
    constants = f"  {constants_text(found.constants)}" if found.constants else ""
    yield Text.assemble(
        (f"{mark} {found.verdict}  ", style),
        printable(f"{place}{size}  "),
        (printable(found.machine), "bold"),
        (printable(constants), "dim"),
    )
    if found.verdict is not Fit.FITS:
        yield from _indented(_stop(found))
    yield from _indented([f"note: {each}" for each in found.notes])
    for each in found.broken:
        yield from _broken(found, each)
