"""The list of commands."""

from __future__ import annotations

import io
import sys
from typing import Annotated

import typer

from ruleproof.cli import (
    checking,
    explaining,
    games,
    learning,
    mutating,
    playing,
    serving,
    starting,
    translating,
)
from ruleproof.driver.tasks import Command
from ruleproof.report.as_text import ASCII_FALLBACK

_PURPOSES = {
    Command.VERIFY: "Decide every claim with the engine that suits it, and play each machine at random.",
    Command.PROVE: "Prove contracts, theorems and invariants with Z3.",
    Command.CHECK: "Search every reachable state of each machine.",
    Command.TEST: "Try random inputs and random runs with Hypothesis.",
}

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for _command, _purpose in _PURPOSES.items():
    app.command(_command.value, help=_purpose)(checking.checking_command(_command))
for _function in (
    checking.replay,
    explaining.explain,
    mutating.mutate,
    games.show,
    games.perft,
    games.solve,
    playing.play,
    playing.match,
    serving.serve,
    starting.init,
    learning.learn,
):
    app.command()(_function)
app.command("import")(translating.import_)
app.command("eval")(translating.eval_)


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(f"ruleproof {version('ruleproof')}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Specify in plain Python, then prove, explore and test that one text."""


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=ASCII_FALLBACK)
    app(prog_name="ruleproof")
