"""`show`, `perft` and `solve`."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ruleproof.cli import options as shared
from ruleproof.cli.options import Format, destination
from ruleproof.driver.judging import Standing
from ruleproof.driver.workers.capture_output import output_to_stderr
from ruleproof.driver.workers.deep_stack import on_a_deep_stack
from ruleproof.driver.workers.isolation import try_importing
from ruleproof.escaping import printable
from ruleproof.language.errors import RuleproofError
from ruleproof.language.games import DEEPEST, Outcome
from ruleproof.project.loading.constants import parse_assignments
from ruleproof.project.loading.targets import resolve

if TYPE_CHECKING:
    from ruleproof.play.table import Table


@contextlib.contextmanager
def opened_game(
    game: str, constants: Sequence[str] | None, load: Path | None = None, *, is_quiet: bool = True
) -> Iterator[Table]:
    """A saved game brings its own constants. While it `is_quiet`, what is printed goes to standard error."""
    from ruleproof.play.parallel import blaming
    from ruleproof.play.table import Table
    from ruleproof.play.transcripts import constants_in

    with blaming(game):
        try_importing(resolve(game), given := parse_assignments(constants or ()))
        with output_to_stderr():
            table = Table(game, given)
            saved = constants_in(load) if load else {}
            if saved.keys() == table.constants.keys() and saved != table.constants:
                try:
                    table = Table(game, saved | given)
                except RuleproofError as error:
                    raise RuleproofError(f"{load}: its constants are refused: {error}") from None
        with output_to_stderr() if is_quiet else contextlib.nullcontext():
            yield table


def _described(drawing: str, facts: dict[str, Any]) -> str:
    from ruleproof.play.console import moves_text, result_text, scores_text

    lines = [drawing, "", f"position: {facts['position']}"]
    if facts["scores"] is not None:
        lines.append(f"scores:   {scores_text(facts['scores'])}")
    if facts["over"]:
        return "\n".join([*lines, f"over:     {result_text(Outcome(facts['winners'], facts['reason']))}"])
    return "\n".join(
        [*lines, f"to move:  {facts['to_move']}", f"moves:    {moves_text(facts['legal_moves'], 10)}"]
    )


def show(
    game: shared.GameName,
    position: shared.Position = None,
    moves: shared.Moves = "",
    load: shared.Load = None,
    number: shared.GameNumber = None,
    seed: shared.PlaySeed = 0,
    constants: shared.Constants = None,
    form: shared.OutputFormat = Format.TEXT,
    output: shared.OutputFile = None,
) -> None:
    """Show a game's position after some moves."""
    from ruleproof.play.transcripts import opened

    with opened_game(game, constants, load) as table:
        history, remark = opened(table, position, moves, load, number, str(seed))
        if remark:
            print(remark)
        facts, drawing = table.summary(history.state, history.outcome), table.game.draw_text(history.state)
    with destination(output) as out:
        print(json.dumps(facts) if form is Format.JSON else printable(_described(drawing, facts)), file=out)


def perft(
    game: shared.GameName,
    depth: Annotated[int, typer.Option(min=0, max=DEEPEST, help="The number of moves.", show_default=False)],
    position: shared.Position = None,
    jobs: shared.Jobs = None,
    max_memory: shared.MaxMemory = None,
    constants: shared.Constants = None,
    form: shared.OutputFormat = Format.TEXT,
    output: shared.OutputFile = None,
) -> None:
    """Count the sequences of exactly so many moves."""
    from ruleproof.play.perft import perft as counted

    resources = shared.resources(jobs, max_memory)
    with destination(output) as out:
        with opened_game(game, constants) as table:
            nodes = on_a_deep_stack(lambda: counted(table, position, depth, resources)).result()
        print(json.dumps({"nodes": nodes}) if form is Format.JSON else nodes, file=out)


def solve(
    game: shared.GameName,
    position: shared.Position = None,
    moves: shared.Moves = "",
    depth: Annotated[
        int | None,
        typer.Option(
            min=0, max=DEEPEST, metavar="N", help="Look N moves ahead, counting those of both sides."
        ),
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Then the value is unknown.")
    ] = None,
    jobs: shared.Jobs = None,
    max_memory: shared.MaxMemory = None,
    no_cache: shared.NoCache = False,
    constants: shared.Constants = None,
    form: shared.OutputFormat = Format.TEXT,
    output: shared.OutputFile = None,
) -> None:
    """Find the value of a position under best play, and the best moves."""
    from ruleproof.play.console import moves_text
    from ruleproof.play.solving import solve as solved
    from ruleproof.play.transcripts import opened

    limits = shared.seconds(timeout), shared.resources(jobs, max_memory)
    with destination(output) as out:
        with opened_game(game, constants) as table:
            state = opened(table, position, moves, None, None)[0].state
            found = on_a_deep_stack(lambda: solved(table, state, depth, *limits)).result()
            best = sorted(table.game.write_move(state, action) for action in found.best_moves)
            value = "undecided" if found.value is None else f"{found.value} for {table.game.to_move(state)}"
        lines = [f"value: {value} ({found.method})", *[f"best:  {moves_text(best, 7)}"] * bool(best)]
        facts = {"value": found.value, "best_moves": best, "reason": found.method}
        print(json.dumps(facts) if form is Format.JSON else printable("\n".join(lines)), file=out)
    raise typer.Exit(int(Standing.SHORT) if found.is_cut_short else 0)
