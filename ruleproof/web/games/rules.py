"""Answers, in a worker, all that the server asks about a game."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

from ruleproof.declarations.lazy import signature_of
from ruleproof.language.errors import RuleproofError
from ruleproof.language.games import Action, Game
from ruleproof.play import transcripts
from ruleproof.play.history import History
from ruleproof.play.lineups import Occupant, kinds_of
from ruleproof.play.referee import PASS, Seat, moves_on_offer
from ruleproof.play.replaying import settle
from ruleproof.play.strategies import Turn, strategy, strategy_names
from ruleproof.play.table import Table
from ruleproof.runtime.failures import describe
from ruleproof.web import limits
from ruleproof.web.catalog import Constants, Entry
from ruleproof.web.messages import Json

_MOVES_IN_A_SAMPLE = 14


class GameRecord(NamedTuple):
    """A game so far, as text. Any worker can go on from it."""

    id: str
    file: str
    name: str
    constants: Constants
    seed: str
    position: str | None = None
    moves: tuple[str, ...] = ()
    """The moves include those of chance."""
    resigned: tuple[tuple[str, int], ...] = ()
    """The players who have given up, in order, each with the count of the moves until then."""

    @property
    def spec(self) -> str:
        return repr((self.file, self.name, sorted(self.constants.items())))


class Viewpoint(NamedTuple):
    viewer: str | None = None
    is_narrow: bool = False


@dataclass
class _Replay:
    history: History
    moves: list[str] = field(default_factory=list)
    log: list[Json] = field(default_factory=list)
    """The players' moves, each with its place among all moves."""
    news: list[Json] = field(default_factory=list)
    """What the game has announced, likewise."""

    def catch_up(self) -> None:
        table, states = self.history.table, self.history.states
        game = table.game
        write = (game.portable and game.portable.write_move) or game.write_move
        for at in range(len(self.moves), len(self.history.actions)):
            state, action = states[at], self.history.actions[at]
            text = game.write_move(state, action)
            if not table.chances(state):
                self.log.append({"at": at, "player": game.to_move(state), "text": write(state, action)})
            if news := table.news(state, action):
                self.news.append({"at": at, "text": str(news)})
            self.moves.append(text)

    def follow(self, moves: Sequence[str]) -> None:
        history, table = self.history, self.history.table
        pairs = enumerate(zip(self.moves, moves, strict=False))
        shared = next(
            (at for at, (ours, theirs) in pairs if ours != theirs), min(len(self.moves), len(moves))
        )
        history.rewind(shared)
        self.moves, self.log = self.moves[:shared], [each for each in self.log if each["at"] < shared]
        self.news = [each for each in self.news if each["at"] < shared]
        for text in moves[shared:]:
            listed = {
                table.game.write_move(history.state, each): each for each in table.chances(history.state)
            }
            history.push(listed.get(text) or table.read_legal_move(history.state, text))
        self.catch_up()


_tables: dict[str, Table] = {}
_replays: dict[str, _Replay] = {}


def table_of(record: GameRecord) -> Table:
    if record.spec not in _tables:
        _tables[record.spec] = Table(f"{record.file}::{record.name}", record.constants)
    return _tables[record.spec]


def _replay(record: GameRecord) -> _Replay:
    table = table_of(record)
    replay = _replays.pop(record.id, None) or _Replay(
        History(table, table.position(record.position), record.seed)
    )
    _replays[record.id] = replay
    if len(_replays) > limits.OPEN_GAMES:
        del _replays[next(iter(_replays))]
    replay.follow(record.moves)
    replay.history.resigned = dict(record.resigned)
    return replay


def drawing(game: Game[Any], state: Any, viewpoint: Viewpoint) -> Json:
    """A drawing that fails does not end the game."""
    if game.draw_svg is None:
        return {"text": str(game.draw_text(state))}
    parameters = signature_of(game.draw_svg).parameters
    try:
        svg = game.draw_svg(state, **{key: v for key, v in viewpoint._asdict().items() if key in parameters})
    except Exception as error:
        return {"text": f"{game.draw_text(state)}\n\ndraw_svg failed: {describe(error)}"}
    traits = {"turns": "viewer" in parameters, "is_narrow": viewpoint.is_narrow and "is_narrow" in parameters}
    return {"svg": str(svg), "text": str(game.draw_text(state)), **traits}


def picks_of(game: Game[Any], state: Any, action: Action) -> list[str]:
    return (
        [str(each) for each in game.picks(state, action)] if game.picks else [game.write_move(state, action)]
    )


def _knows_passing(game: Game[Any], state: Any) -> bool:
    try:
        return game.write_move(state, game.read_move(state, PASS)) == PASS
    except Exception:
        return False


def _read(table: Table, state: Any, text: str) -> Action:
    try:
        return table.read_legal_move(state, text)
    except RuleproofError:
        raise
    except Exception as error:  # A game's `read_move` may raise anything on bad text.
        raise RuleproofError(f"{text[:60]} cannot be read as a move: {describe(error)}") from None


def _last_picks(replay: _Replay, at: int) -> list[str]:
    """Returns the picks of the move that led to a state, unless chance has changed the board since."""
    history = replay.history
    if not any(each["at"] == at - 1 for each in replay.log):
        return []
    return picks_of(history.table.game, history.states[at - 1], history.actions[at - 1])


def snapshot(record: GameRecord, move: str | None, viewpoints: Sequence[Viewpoint]) -> Json:
    """The game after the move, if there is one, and after all that chance then does."""
    replay = _replay(record)
    history, table, game = replay.history, replay.history.table, replay.history.table.game
    if move is not None:
        if len(record.moves) >= limits.MOVES:
            raise RuleproofError(
                f"a game in the browser has at most {limits.MOVES:,} moves; save it for `play`"
            )
        history.push(_read(table, history.state, move))
    settle(history)
    replay.catch_up()
    state, outcome = history.state, history.outcome
    legal = {} if outcome else table.moves_by_text(state)
    return {
        "moves": replay.moves,
        "drawings": [drawing(game, state, each) for each in viewpoints],
        "hints": dict(game.hints(state)) if game.hints and not outcome else {},
        "facts": {
            "position": game.write_position(state),
            "to_move": game.to_move(state),
            "legal": {text: picks_of(game, state, action) for text, action in legal.items()},
            "has_pass": PASS in legal or _knows_passing(game, state),
            "scores": table.scores(state),
            "outcome": outcome and {"winners": list(outcome.winners), "reason": outcome.reason},
            "resigned": list(history.resigned),
            "is_given_up": history.is_given_up,
            "log": replay.log,
            "news": replay.news,
            "last": _last_picks(replay, len(history.actions)),
        },
    }


def peek(record: GameRecord, at: int, move: str | None, viewpoint: Viewpoint) -> Json:
    """An earlier position, or what a move would make of one. Chance does not move."""
    replay = _replay(record)
    table, state = replay.history.table, replay.history.states[at]
    if move is not None:
        if table.chances(state):
            raise RuleproofError("chance is to move there")
        state = table.after(state, _read(table, state, move))
    return {
        "drawing": drawing(table.game, state, viewpoint),
        "last": _last_picks(replay, at),
        "scores": table.scores(state),
        "to_move": table.game.to_move(state),
        "resigned": [player for player, since in record.resigned if since <= at],
    }


def choose(record: GameRecord, name: str) -> str:
    history = _replay(record).history
    table, state = history.table, history.state
    turn = Turn(table, state, moves_on_offer(table, state), Random(f"{record.seed} move {len(record.moves)}"))
    return table.game.write_move(state, Seat(name, strategy(table, name)).choice(turn))


def cast(record: GameRecord, players: Sequence[str] = ()) -> Json:
    """Lists the players and the strategies on offer, and refuses any of `players` that cannot be loaded."""
    table = table_of(record)
    for name in players:
        strategy(table, name)
    aliases = {name: each for name, each in table.game.strategies.items() if isinstance(each, str)}
    names = {"players": list(table.game.players), "strategies": strategy_names(table), "aliases": aliases}
    return {**names, "constants": table.constants}


def sample(record: GameRecord, is_under_way: bool) -> Json:
    """Returns what `cast` does, with a picture to choose the game by."""
    table, random = table_of(record), Random(7)
    settle(history := History(table, table.position(None)))
    for _ in range(_MOVES_IN_A_SAMPLE * is_under_way):
        moves = [action for text, action in table.moves_by_text(history.state).items() if text != PASS]
        if not moves or table.game.outcome(table.after(history.state, action := random.choice(moves))):
            break
        history.push(action)
        settle(history)
    return {**cast(record), "drawing": drawing(table.game, history.state, Viewpoint())}


def read_file(record: GameRecord, text: str, suffix: str, number: int) -> Json:
    table = table_of(record)
    history, saved, games, remarks = transcripts.loaded(table, text, suffix, number, record.seed)
    if len(history.actions) > limits.MOVES:
        raise RuleproofError(f"a game in the browser has at most {limits.MOVES:,} moves")
    start, result = history.states[0], saved.tag("Result")
    return {
        "position": table.game.write_position(start) if saved.tag("FEN") or saved.set_ups else None,
        "moves": history.moves,
        "resigned": history.resigned,
        "lineup": history.lineup,
        "remarks": remarks,
        "games": games,
        "result": result if history.outcome is None and result != "*" else None,
    }


def write_file(record: GameRecord, entry: Entry, lineup: Sequence[Occupant], is_portable: bool) -> str:
    history = _replay(record).history
    history.table.name = entry.saved_as
    write = transcripts.portable_text if is_portable else transcripts.json_text
    return write(history, [each.label for each in lineup], kinds_of(lineup))


def preload() -> None:
    """The fork server imports this module to call this, so that every worker starts with it loaded."""
