"""`play` and `match`."""

from __future__ import annotations

import contextlib
import json
import shlex
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ruleproof.cli import options as shared
from ruleproof.cli.games import opened_game
from ruleproof.cli.options import Format, destination
from ruleproof.engines.resources import cores
from ruleproof.escaping import printable
from ruleproof.interrupts import INTERRUPTED_STATUS
from ruleproof.language.errors import RuleproofError
from ruleproof.runtime.failures import describe

if TYPE_CHECKING:
    from ruleproof.play.history import History
    from ruleproof.play.lineups import Occupant
    from ruleproof.play.referee import Event, Listener
    from ruleproof.play.table import Table

Players = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="PLAYER...",
        help="One a seat: human, first, random, greedy, search, the game's own, module:function, or a+b.",
        show_default=False,
    ),
]
Save = Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the game in this file, move by move.")]
Views = Annotated[
    list[str] | None,
    typer.Option("--view", metavar="MODULE:FUNCTION", help="Tell it each event. Repeatable."),
]


def _view(table: Table, name: str) -> Listener:
    from ruleproof.play.plugins import named_function

    function = named_function(table, name)

    def tell(event: Event) -> None:
        try:
            function(event)
        except Exception as error:
            raise RuleproofError(f"the view {name} failed: {describe(error)}") from None

    return tell


def _usual_lineup(history: History, say: Callable[[str], None]) -> list[Occupant]:
    """A game that a person saved here goes on with its seats. A file never names code to be run."""
    from ruleproof.play.lineups import HUMAN, Occupant
    from ruleproof.play.strategies import strategy_names

    saved, players = [each for each in history.lineup if each], history.table.game.players
    is_ours = len(saved) == len(players) and (history.has_seats or not all(each.name for each in saved))
    if not (is_ours and any(each.is_person for each in saved)):
        return [Occupant(HUMAN), *[Occupant("search")] * (len(players) - 1)]
    known = {HUMAN, *strategy_names(history.table)}
    for player, each in zip(players, saved, strict=True):
        if not (each.is_person or known.issuperset(each.links)):
            say(f"{player} was played by {each.who}, and is now yours; name the players to change that")
    return [each if known.issuperset(each.links) else Occupant(HUMAN, each.name) for each in saved]


def play(
    game: shared.GameName,
    players: Players = None,
    position: shared.Position = None,
    moves: shared.Moves = "",
    load: shared.Load = None,
    number: shared.GameNumber = None,
    save: Save = None,
    views: Views = None,
    seed: shared.PlaySeed = 0,
    constants: shared.Constants = None,
    form: shared.OutputFormat = Format.TEXT,
    output: shared.OutputFile = None,
) -> None:
    """Play a game in the terminal. Without players, it is a person against `search`, or as it was saved."""
    from ruleproof.play import transcripts
    from ruleproof.play.console import Console, Quit, result_text
    from ruleproof.play.lineups import Occupant, kinds_of
    from ruleproof.play.referee import Referee, seats_for

    is_json, status = form is Format.JSON, 0

    def say(text: str, end: str = "\n") -> None:
        print(printable(text), end=end, flush=True)

    with destination(output) as out:
        with opened_game(game, constants, load, is_quiet=is_json) as table:
            history, remark = transcripts.opened(table, position, moves, load, number, str(seed))
            if remark:
                say(remark)
            lineup = [Occupant(each) for each in players] if players else _usual_lineup(history, say)
            names, labels = [each.who for each in lineup], [each.label for each in lineup]
            console = Console(table.game.draw_text, say)
            seats = seats_for(table, names, console.ask)
            listeners: list[Listener] = [console, *(_view(table, name) for name in views or ())]
            referee = Referee(history, seats, listeners)
            if save is not None:
                transcripts.require_spare(save, load)
                listeners.insert(0, lambda _: transcripts.save(history, labels, save, kinds_of(lineup)))
            try:
                referee.run()
            except (Quit, KeyboardInterrupt) as stop:
                status = INTERRUPTED_STATUS if isinstance(stop, KeyboardInterrupt) else 0
            finally:
                if history.outcome is None and history.actions:
                    settings = [
                        word for n, v in table.spec.overrides.items() for word in ("--set", f"{n}={v}")
                    ]
                    settings += ["--seed", str(seed)] * (seed != 0)
                    command = [
                        "ruleproof",
                        "play",
                        game,
                        *(names if players or save is None else ()),  # The file has the people's names too.
                        *settings,
                        *_options_to_resume(history, save),
                    ]
                    say(f"\nto go on: {shlex.join(command)}")
            facts = {**table.summary(history.state, history.outcome), "moves": history.chosen_moves}
        if is_json:
            print(json.dumps(facts), file=out)
        elif output is not None:
            result = "not finished" if history.outcome is None else result_text(history.outcome)
            print(" ".join(facts["moves"]), result, sep="\n", file=out)
    raise typer.Exit(status)


def _options_to_resume(history: History, save: Path | None) -> list[str]:
    from ruleproof.play.replaying import moves_to_replay

    if save is not None:
        return ["--load", str(save), "--save", str(save)]
    table, start = history.table, history.states[0]
    position = [] if start == table.position(None) else ["--position", table.game.write_position(start)]
    return [*position, "--moves", " ".join(moves_to_replay(history))]


def match(
    game: shared.GameName,
    players: Players = None,
    games: Annotated[int, typer.Option(min=1, metavar="N", help="How many games.")] = 10,
    position: shared.Position = None,
    views: Views = None,
    seed: shared.PlaySeed = 0,
    jobs: shared.Jobs = None,
    constants: shared.Constants = None,
    form: shared.OutputFormat = Format.TEXT,
    output: shared.OutputFile = None,
) -> None:
    """Let computers play a number of games. The seats rotate."""
    from ruleproof.play.match import Match

    names = players or []
    tally: Counter[int | None] = Counter()
    with destination(output) as out:
        with opened_game(game, constants) as table, contextlib.suppress(KeyboardInterrupt):
            series = Match(game, table.spec.overrides, names, position, seed)
            listeners = [_view(table, name) for name in views or ()]
            tally.update(series.winners(games, jobs or cores(), listeners))
        wins = [tally[at] for at in range(len(names))]
        rows = [*zip(names, wins, strict=True), ("draws", tally[None]), ("games", tally.total())]
        text = "\n".join(f"{count:>{len(str(games))}}  {name}" for name, count in rows)
        facts = {"games": tally.total(), "wins": wins, "draws": tally[None]}
        print(json.dumps(facts) if form is Format.JSON else printable(text), file=out)
    raise typer.Exit(INTERRUPTED_STATUS if tally.total() < games else 0)
