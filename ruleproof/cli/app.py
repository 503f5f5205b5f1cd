"""The list of commands."""

from __future__ import annotations

import io
import os
import pkgutil
import sys
from typing import Annotated, Any

import typer

from ruleproof.cli.checking import checking_command
from ruleproof.cli.plain_words import arguments_for
from ruleproof.driver.tasks import Command
from ruleproof.report.as_text import ASCII_FALLBACK

_PURPOSES: dict[str, str] = {
    Command.VERIFY: "Decide every claim with the engine that suits it, and play each machine at random.",
    Command.PROVE: "Prove contracts, theorems and invariants with Z3.",
    Command.CHECK: "Search every reachable state of each machine.",
    Command.TEST: "Run each claim on inputs that a search finds, and play each machine at random.",
}

_OTHERS = {
    "replay": "checking:replay",
    "conform": "conforming:conform",
    "explain": "explaining:explain",
    "mutate": "mutating:mutate",
    "show": "games:show",
    "perft": "games:perft",
    "solve": "games:solve",
    "play": "playing:play",
    "match": "playing:match",
    "serve": "serving:serve",
    "lsp": "editing:lsp",
    "init": "starting:init",
    "learn": "learning:learn",
    "mark": "lecturing:mark",
    "handout": "lecturing:handout",
    "import": "translating:import_",
    "eval": "translating:eval_",
}


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(f"ruleproof {version('ruleproof')}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Specify in plain Python, then prove, explore and test that one text."""


def function_of(name: str) -> Any:
    """A command's module is loaded only when it is wanted."""
    if name in _OTHERS:
        return pkgutil.resolve_name(f"ruleproof.cli.{_OTHERS[name]}")
    return checking_command(Command(name)) if name in _PURPOSES else None


def whole_app() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback()(_top)
    for name in (*_PURPOSES, *_OTHERS):
        app.command(str(name), help=_PURPOSES.get(name))(function_of(name))
    return app


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=ASCII_FALLBACK)
    function = function_of("".join(sys.argv[1:2]))
    # On Windows it is Typer that expands the patterns in file names.
    if function is None or os.name == "nt" or (arguments := arguments_for(function, sys.argv[2:])) is None:
        whole_app()(prog_name="ruleproof")
        return
    try:
        function(**arguments)
    except typer.Exit as ending:
        sys.exit(ending.exit_code)
    sys.exit(0)
