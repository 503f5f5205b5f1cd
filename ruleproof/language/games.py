"""A game: a machine with players, an outcome, a notation and a drawing."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ruleproof.language.errors import RuleproofError
from ruleproof.language.machines import Machine, Operation

S = TypeVar("S")
DEEPEST = 200
"""The most moves that counting and solving look ahead."""


@dataclass(frozen=True)
class Action:
    """One move: an operation, and its arguments after the state."""

    operation: Operation
    arguments: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Outcome:
    """How a game ended. A draw has no winners."""

    winners: tuple[str, ...]
    reason: str


class IllegalMove(ValueError):
    """`read_move` raises this for well-formed text. The message is the rule that forbids the move."""


class AmbiguousMove(ValueError):
    """`read_move` raises this when the text fits several legal moves, which the message lists."""


@dataclass(frozen=True, kw_only=True)
class Portable:
    """A game's dialect of the portable notation of tags and numbered moves, as PGN and PDN are."""

    tags: Mapping[str, str] = field(default_factory=dict)
    """The tags that are written into each record."""
    variants: Mapping[str, str] = field(default_factory=dict)
    """Maps a tag that names the rules to a regular expression for the values that mean this game."""
    write_move: Callable[[Any, Action], str] | None = None
    """Writes a move, if a record spells it differently from a list of legal moves."""
    move_number: Callable[[Any], int] | None = None
    """Gives the number of the next move, if a position records it."""
    suffix: str = "pgn"
    """The suffix of the files that the browser saves."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Game(Machine[S]):
    """A machine that can be shown and played. The readers raise `ValueError` for bad text."""

    players: Sequence[str]
    to_move: Callable[[S], str]
    outcome: Callable[[S], Outcome | None]
    """Gives `None` while the game goes on. Without `final=`, this also says which states are final."""
    read_move: Callable[[S, str], Action]
    write_move: Callable[[S, Action], str]
    read_position: Callable[[str], S]
    write_position: Callable[[S], str]
    draw_text: Callable[[S], str]
    draw_svg: Callable[[S], str] | None = None
    """It may also have the parameters `viewer` and `is_narrow`, each with a default."""
    scores: Callable[[S], Mapping[str, int]] | None = None
    moves: Callable[[S], Iterable[Action]] | None = None
    """The enabled moves, for a game where trying every argument of every operation is slow."""
    chance: Callable[[S], Mapping[Action, float]] | None = None
    """The moves that no player chooses, each with its weight. It is empty where a player is to move."""
    perft_moves: Callable[[S], Iterable[Action]] | None = None
    """The moves that `perft` counts, where the published figures play on past some endings."""
    perft_key: Callable[[S], Hashable] | None = None
    """States with equal keys have equal `perft` counts, so only one of them is counted."""
    estimate: Callable[[S], Mapping[str, int]] | None = None
    """How well each player stands, for the computer players. By default, the scores."""
    heuristic: Callable[[S], Mapping[str, int]] | None = None
    """Replaces the estimate in `search`, for a game where what pays later is not what counts now."""
    hints: Callable[[S], Mapping[str, int]] | None = None
    """What a person may ask to see: a number for each of some moves, by their text."""
    strategies: Mapping[str, Callable[..., object] | str] = field(default_factory=dict)
    """The game's own players, and its own names for the shared ones."""
    portable: Portable | None = None
    title: str | None = None
    """What the browser calls the game."""
    picks: Callable[[S, Action], Sequence[str]] | None = None
    """What a person picks on the drawing, in order, to make a move. By default, just the move's text."""
    sizes: Sequence[Mapping[str, object]] = ()
    """The constants that the browser offers, each with the same names."""
    largest: Mapping[str, int] = field(default_factory=dict)
    """The greatest value of a constant that is played. Proofs are not held to it."""
    announce: Callable[[S, Action], str | None] | None = None
    """What the players are told when a move is made in a state, such as that a round has ended."""

    def __post_init__(self) -> None:
        super().__post_init__()
        sizes: tuple[Any, ...] = tuple(self.sizes) if isinstance(self.sizes, Iterable) else (None,)
        if not all(isinstance(each, Mapping) and each.keys() == sizes[0].keys() for each in sizes):
            raise RuleproofError(
                'sizes= lists constants with the same names, as in [{"size": 3}, {"size": 4}]'
            )
        object.__setattr__(self, "sizes", sizes)
        if not (isinstance(self.largest, Mapping) and all(type(n) is int for n in self.largest.values())):
            raise RuleproofError('largest= gives whole numbers by name, as in {"size": 20}')
