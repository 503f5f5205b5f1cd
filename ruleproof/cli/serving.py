"""`serve`."""

from __future__ import annotations

import threading
from typing import Annotated

import typer

from ruleproof.cli import options as shared
from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading.constants import parse_assignments

Players = Annotated[
    list[str] | None,
    typer.Option(
        "--player", metavar="PLAYER", help="One a seat: human, guest (joins by a link), or a strategy."
    ),
]
Port = Annotated[
    int | None,
    typer.Option(
        min=0, max=65535, metavar="N", help="0 is any free port.", show_default="8000 if it is free"
    ),
]
Host = Annotated[str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets in everyone on your network.")]
Seed = Annotated[int | None, typer.Option(metavar="N", help="Decides chance, and the computers' choices.")]


def serve(
    targets: shared.Targets = None,
    players: Players = None,
    position: shared.Position = None,
    load: shared.Load = None,
    seed: Seed = None,
    constants: shared.Constants = None,
    port: Port = None,
    host: Host = "127.0.0.1",
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Play games, and step through machines and counterexamples, in the browser."""
    import webbrowser

    from ruleproof.web import serving

    if {"human", "guest"} & set(targets or ()):
        raise RuleproofError(
            "a player is named with --player, as in: serve chess --player human --player guest"
        )

    def announce(here: str, elsewhere: str | None) -> None:
        print(f"Serving at {here} until Ctrl-C", flush=True)
        if elsewhere is not None:
            print(f"Anyone who can reach {elsewhere} can play, and can read these specs", flush=True)
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=(here,), daemon=True).start()

    settings = serving.Settings(
        targets=targets or (),
        constants=parse_assignments(constants or ()),
        players=players or (),
        position=position,
        load=load,
        seed=seed,
        host=host,
        port=port,
        resources=shared.resources(None, None),
    )
    serving.serve(settings, announce)
