"""Writes results as they come, under a line of progress that only a terminal sees."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, TextIO

from rich.console import Console
from rich.text import Text

from ruleproof.driver.judging import Judged
from ruleproof.driver.session import Listener, Report
from ruleproof.escaping import printable
from ruleproof.report.as_text import lines_for, summary
from ruleproof.verdicts import Exploration

if TYPE_CHECKING:
    from rich.live import Live
    from rich.spinner import Spinner


class Terminal(Listener):
    """A context manager. With no `output` it shows only progress."""

    def __init__(self, output: TextIO | None) -> None:
        self._console = output and Console(file=output, soft_wrap=True, highlight=False)
        self._spinner: Spinner | None = None
        self._live: Live | None = None

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, *_: object) -> None:
        self._clear()

    def _clear(self) -> None:
        if self._live is not None:
            self._live.stop()
            self._live = None

    def working(self, done: int, total: int, running: Mapping[str, int]) -> None:
        if not sys.stderr.isatty():
            return
        from rich.live import Live  # A run in CI has no terminal, and need not load these.
        from rich.spinner import Spinner

        self._spinner = self._spinner or Spinner("line")
        subjects = ", ".join(
            f"{name} ({states:,} states)" if states else name for name, states in running.items()
        )
        stage = f"{done}/{total}" if total else "planning"
        self._spinner.update(text=Text(printable(f"{stage}  {subjects}"), no_wrap=True, overflow="ellipsis"))
        if self._live is None:
            console = Console(stderr=True)
            self._live = Live(
                self._spinner,
                console=console,
                transient=True,
                auto_refresh=False,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start()
        self._live.refresh()

    def decided(self, results: Sequence[Judged], explorations: Sequence[Exploration]) -> None:
        self.show(lines_for(results, explorations))

    def show(self, lines: Iterable[Text]) -> None:
        if self._console and (lines := list(lines)):
            self._clear()
            self._console.print(Text("\n").join(lines))

    def finished(self, report: Report) -> None:
        self._clear()
        if self._console:
            self._console.print(summary(report))
