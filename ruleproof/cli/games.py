"""`show` and `perft`."""

from __future__ import annotations

import contextlib
import json
import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ruleproof.cli import options as shared
from ruleproof.cli.options import Format, destination
from ruleproof.language.errors import RuleproofError
from ruleproof.project.constant_values import parse_assignments
from ruleproof.project.failures import describe
from ruleproof.project.silence import output_to_stderr
from ruleproof.report.as_text import printable

if TYPE_CHECKING:
    from ruleproof.play.table import Table

DEEPEST_PERFT = 200


@contextlib.contextmanager
def _opened(game: str, constants: Sequence[str] | None) -> Iterator[Table]:
    from ruleproof.play.table import Table

    try:
        with output_to_stderr():
            yield Table(game, parse_assignments(constants or ()))
    except RuleproofError:
        raise
    except Exception as error:
        raise RuleproofError(f"{game}: the game's own code failed: {describe(error)}") from None


def _described(drawing: str, facts: dict[str, Any]) -> str:
    lines = [drawing, "", f"position: {facts['position']}"]
    if facts["scores"] is not None:
        lines.append(
            "scores:   " + ", ".join(f"{player} {score}" for player, score in facts["scores"].items())
        )
    if facts["over"]:
        result = f"{' and '.join(facts['winners'])} won" if facts["winners"] else "a draw"
        return "\n".join([*lines, f"over:     {result} ({facts['reason']})"])
    moves = textwrap.fill(
        " ".join(facts["legal_moves"]), 100, subsequent_indent=" " * 10, break_on_hyphens=False
    )
    return "\n".join([*lines, f"to move:  {facts['to_move']}", f"moves:    {moves}"])


def show(
    game: shared.GameName,
    position: shared.Position = None,
    moves: Annotated[str, typer.Option(help='Moves to play first, as in "M M …".', show_default=False)] = "",
    constants: shared.Constants = None,
    form: shared.OutputFormat = Format.TEXT,
    output: shared.OutputFile = None,
) -> None:
    """Show a game's position after some moves."""
    with _opened(game, constants) as table:
        state = table.position(position)
        for number, text in enumerate(moves.split(), 1):
            try:
                state = table.after(state, table.read_legal_move(state, text))
            except RuleproofError as error:
                raise RuleproofError(f"move {number}: {error}") from None
        facts = table.summary(state)
        drawing = table.game.draw_text(state)
    with destination(output) as out:
        print(json.dumps(facts) if form is Format.JSON else printable(_described(drawing, facts)), file=out)


def perft(
    game: shared.GameName,
    depth: Annotated[
        int, typer.Option(min=0, max=DEEPEST_PERFT, help="The number of moves.", show_default=False)
    ],
    position: shared.Position = None,
    constants: shared.Constants = None,
    form: shared.OutputFormat = Format.TEXT,
    output: shared.OutputFile = None,
) -> None:
    """Count the sequences of exactly so many moves."""
    with _opened(game, constants) as table:
        nodes = table.perft(table.position(position), depth)
    with destination(output) as out:
        print(json.dumps({"nodes": nodes}) if form is Format.JSON else nodes, file=out)
