"""The options that several commands share."""

from __future__ import annotations

import contextlib
import io
import math
import re
import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TextIO

from typer import Argument, Option

from ruleproof.engines.resources import Resources, cores
from ruleproof.files import write_whole
from ruleproof.language.errors import RuleproofError


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    JUNIT = "junit"
    SARIF = "sarif"
    HTML = "html"
    DOT = "dot"
    ITF = "itf"


Targets = Annotated[
    list[str] | None,
    Argument(metavar="[TARGET]...", help="Files, folders, games, or FILE::NAME.", show_default=False),
]
GameName = Annotated[str, Argument(metavar="GAME", help="A game's name, or FILE::NAME.", show_default=False)]
Constants = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a constant. Repeatable.")
]
OutputFormat = Annotated[Format, Option("--format", help="How to write the result.")]
ReportForm = Annotated[
    ReportFormat,
    Option("--format", help="dot is each machine's graph, and itf the first counterexample's trace."),
]
OutputFile = Annotated[Path | None, Option("--output", metavar="FILE", help="Write the result to a file.")]
Timeout = Annotated[
    float | None, Option(metavar="SECONDS", help="The time for one claim.", show_default="300; 3600 if slow")
]
Effort = Annotated[
    float, Option(metavar="FACTOR", help="Multiply the work spent on widening a `bounded` verdict.")
]
Audited = Annotated[bool, Option("--audit", help="Check each proof again, with cvc5 and CPython.")]
Full = Annotated[bool, Option("--full", help="Also check the claims that are marked slow.")]
Callers = Annotated[
    bool,
    Option("--callers", help="Also check that functions without contracts keep those of what they call."),
]
Jobs = Annotated[
    int | None,
    Option(min=1, metavar="N", help="Worker processes, and a search's threads.", show_default="one a core"),
]
Seed = Annotated[int, Option(metavar="N", help="Decides the random tests.")]
Runs = Annotated[
    int | None,
    Option(min=1, metavar="N", help="For `test`: the runs of a machine, or the inputs of a function."),
]
Steps = Annotated[int | None, Option(min=1, metavar="N", help="For `test`: the most steps of one run.")]
PlaySeed = Annotated[int, Option(metavar="N", help="Decides chance, and the computers' choices.")]
Require = Annotated[
    str | None, Option(metavar="VERDICT", help="The weakest verdict that passes.", show_default=False)
]
NoCache = Annotated[bool, Option("--no-cache", help="Decide every claim afresh, and keep no verdict.")]
Baseline = Annotated[
    Path | None, Option(metavar="FILE", help="Let the failures pass that this file records.")
]
UpdateBaseline = Annotated[
    bool, Option("--update-baseline", help="Record the failures of this run in the baseline.")
]
NoBaseline = Annotated[bool, Option("--no-baseline", help="Ignore the baseline in pyproject.toml.")]
MaxStates = Annotated[int | None, Option(min=1, metavar="N", help="Stop a search at this many states.")]
MaxDepth = Annotated[
    int | None, Option(min=0, metavar="N", help="Stop a search this many steps from the start.")
]
MaxMemory = Annotated[
    str | None,
    Option(
        metavar="SIZE", help="The memory for one search, as 500M or 2G.", show_default="2/5 of the machine's"
    ),
]
Operations = Annotated[
    list[str] | None,
    Option(metavar="NAME,…", help="Those that drive a VDM-SL machine. Repeatable.", show_default="all"),
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
Position = Annotated[str | None, Option(help="Start from this position, in the game's notation.")]
Moves = Annotated[str, Option(help='Moves to play first: "M M …", or a PGN or PDN text.', show_default=False)]
Load = Annotated[Path | None, Option(metavar="FILE", help="Start from the end of the game in this file.")]
GameNumber = Annotated[
    int | None, Option("--game", min=1, metavar="N", help="Which of several games to take.")
]


def resources(jobs: int | None, max_memory: str | None, scheduler: str | None = None) -> Resources:
    size = None
    if max_memory is not None:
        found = re.fullmatch(
            r"([0-9]{1,15}(?:\.[0-9]+)?)\s*(?:([kmgt])i?b?|(b))?", max_memory.strip().lower()
        )
        if found is None or not float(found[1]):
            raise RuleproofError(f"--max-memory takes a size above 0, as 500M or 2G, not {max_memory!r}")
        size = int(float(found[1]) * 1024 ** "bkmgt".index(found[2] or found[3] or "m"))
    return Resources(jobs or cores(), size, scheduler)


def listed(texts: list[str] | None) -> tuple[str, ...]:
    names = tuple(name for text in texts or () for name in text.replace(",", " ").split())
    if texts and not names:
        raise RuleproofError("--operations takes the names of operations, as in --operations push,pop")
    return names


def positive(effort: float) -> float:
    if not 0 < effort < math.inf:
        raise RuleproofError(f"--effort takes a factor above 0, not {effort:g}")
    return effort


def seconds(timeout: float | None) -> float | None:
    if timeout is not None and not timeout > 0:
        raise RuleproofError(f"--timeout takes a number of seconds above 0, not {timeout:g}")
    return timeout


@contextlib.contextmanager
def destination(file: Path | None) -> Iterator[TextIO]:
    """The file is replaced only once there is something to put in it, but a bad path fails at once."""
    if file is None:
        yield sys.stdout
        return
    if file.suffix == ".py":
        raise RuleproofError(
            f"--output {file} would put a report in place of Python source; name another file"
        )
    existed = file.exists()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.open("a").close()
    except OSError as error:
        raise RuleproofError(f"cannot write {file}: {error.strerror}") from None
    if not existed:
        file.unlink()
    yield (buffer := io.StringIO())
    if not buffer.getvalue():
        return
    try:
        write_whole(file, buffer.getvalue().encode())
    except OSError as error:
        sys.stdout.write(buffer.getvalue())
        raise RuleproofError(
            f"cannot write {file}: {error.strerror}; the result is on standard output"
        ) from None
