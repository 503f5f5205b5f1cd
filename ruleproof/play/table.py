"""A game that is open for play: contracts are consulted to judge a move, and cost nothing otherwise."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping
from random import Random
from typing import Any

from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.language.games import Action, AmbiguousMove, Game, IllegalMove, Outcome
from ruleproof.play.sizes import require_playable
from ruleproof.project.claims.discovery import claims_of
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.loading.loader import Checking
from ruleproof.project.loading.namespace import open_target
from ruleproof.project.loading.targets import resolve
from ruleproof.runtime import monitor
from ruleproof.runtime.literals import clipped
from ruleproof.runtime.violations import Violation
from ruleproof.symbolic.obligations.calls import Calls, NotDrawn, calls_of, enabled_actions
from ruleproof.symbolic.state.values import Refusal

_WIN = 1e9
_MOST_COUNTS = 300_000
_LONGEST_TEXT = 50_000


def _rule(error: Exception) -> str:
    return f'it breaks the rule "{error.claim}"' if isinstance(error, Violation) else str(error)


def _has_finite_arguments(calls: Calls) -> bool:
    with contextlib.suppress(Refusal):
        return not calls_of(calls.claim, calls.operation, draws=False).listed.cuts
    return False


class Table:
    def __init__(self, text: str, constants: Mapping[str, object]) -> None:
        require_playable(target := resolve(text), constants)
        self.spec = spec = open_target(target, constants, Checking.NONE)
        self.name = text
        self.constants = spec.constants_in(target.modules)
        claims = [claim for module in target.modules for claim in claims_of(spec.module(module)).values()]
        games = {
            each.name: each
            for each in claims
            if isinstance(each, MachineClaim) and isinstance(each.machine, Game)
        }
        name = target.name or (next(iter(games)) if len(games) == 1 else "game")
        if name not in games:
            raise RuleproofError(f"{text}: no Game is named {name}. {suggestion(name, games)}")
        self.claim = games[name]
        assert isinstance(self.claim.machine, Game)
        self.game: Game[Any] = self.claim.machine
        self._counts: dict[object, int] = {}
        self._plain = {each.function for each in self.claim.operations if self.claim.is_plain(each)}
        try:
            calls = [] if self.game.moves else [calls_of(self.claim, each) for each in self.claim.operations]
            for cut in (cut for each in calls for cut in each.listed.cuts):
                raise Refusal(f"only {cut} can be tried; bound its type, or give the Game moves=")
        except Refusal as refusal:
            raise RuleproofError(f"{text}: its moves cannot be listed: {refusal}") from None
        self._drawn = [each for each in calls if each.sources]

    def position(self, text: str | None) -> Any:
        if text is None:
            return self.claim.initials[0]
        try:
            if len(text) > _LONGEST_TEXT:
                raise ValueError(f"it has more than {_LONGEST_TEXT:,} characters")
            state = self.game.read_position(text)
            self.claim.check_state(state, "the position")
        except (ValueError, Violation) as error:
            raise RuleproofError(f"{clipped(text, 200)!r} is not a position: {_rule(error)}") from None
        return state

    def enabled(self, state: Any) -> list[Action]:
        """The legal moves, where the game is known not to be over."""
        for calls in self._drawn:
            try:
                calls.rows(state)
            except NotDrawn as problem:
                if not _has_finite_arguments(calls):
                    raise RuleproofError(f"{self.name}: its moves cannot be listed: {problem}") from None
        return enabled_actions(self.claim, state)

    def legal_moves(self, state: Any) -> list[Action]:
        return [] if self.game.outcome(state) is not None else self.enabled(state)

    def moves_by_text(self, state: Any) -> dict[str, Action]:
        written = {self.game.write_move(state, action): action for action in self.legal_moves(state)}
        return {text: written[text] for text in sorted(written)}

    def after(self, state: Any, action: Action) -> Any:
        if action.operation in self._plain:
            return action.operation(state, *action.arguments)
        return self.claim.advance(state, self.claim.operation_of(action), action.arguments)

    def chances(self, state: Any) -> Mapping[Action, float]:
        """Returns the weight of each move of chance, or nothing if chance is not to move."""
        weights = self.game.chance(state) if self.game.chance else {}
        return weights if weights and self.game.outcome(state) is None else {}

    def draw(self, state: Any, random: Callable[[], Random]) -> Action | None:
        """Draws the move of chance, if it is to move. Only then is `random` called, since seeding is slow."""
        weights = self.chances(state)
        return random().choices(list(weights), list(weights.values()))[0] if weights else None

    def read_legal_move(self, state: Any, text: str) -> Action:
        shown = clipped(text, 60)
        if (outcome := self.game.outcome(state)) is not None:
            raise RuleproofError(f"{shown} is illegal: the game is over ({outcome.reason})")
        try:
            if len(text) > _LONGEST_TEXT:
                raise ValueError(f"it has more than {_LONGEST_TEXT:,} characters")
            action = self.game.read_move(state, text)
            operation = self.claim.operation_of(action)
            for (name, expected), value in zip(operation.parameters.items(), action.arguments, strict=True):
                monitor.monitored(monitor.check_deeply, value)
                monitor.monitored(monitor.require_type, value, expected, name)
            if unmet := monitor.unmet_precondition(
                operation.declaration, operation.named(state, action.arguments)
            ):
                raise IllegalMove(unmet.text)
        except IllegalMove as error:
            raise RuleproofError(f'{shown} is illegal: it breaks the rule "{error}"') from None
        except AmbiguousMove as error:
            raise RuleproofError(f"{shown} is ambiguous: {error}") from None
        except (ValueError, Violation) as error:
            raise RuleproofError(f"{shown} is malformed: {_rule(error)}") from None
        return action

    def counted_moves(self, state: Any) -> list[Action]:
        return list((self.game.perft_moves or self.legal_moves)(state))

    def perft(self, state: Any, depth: int) -> int:
        """The number of sequences of exactly `depth` legal moves."""
        if depth == 0 or self.game.perft_key is None:
            return self._count(state, depth)
        if (count := self._counts.get(key := (self.game.perft_key(state), depth))) is None:
            if len(self._counts) >= _MOST_COUNTS:
                self._counts.clear()
            count = self._counts[key] = self._count(state, depth)
        return count

    def _count(self, state: Any, depth: int) -> int:
        if depth <= 1:
            return len(self.counted_moves(state)) if depth else 1
        return sum(self.perft(self.after(state, each), depth - 1) for each in self.counted_moves(state))

    def scores(self, state: Any) -> dict[str, int] | None:
        return None if self.game.scores is None else dict(self.game.scores(state))

    def news(self, state: Any, action: Action) -> str | None:
        return None if self.game.announce is None else self.game.announce(state, action)

    def leads(self, state: Any, *, uses_heuristic: bool = False) -> dict[str, float]:
        """Returns each player's lead over the best of the others, by the game's estimate or its heuristic."""
        game = self.game
        measure = (game.heuristic if uses_heuristic else None) or game.estimate or game.scores
        points = measure(state) if measure else {}
        return {
            player: points.get(player, 0)
            - max((points[other] for other in points if other != player), default=0)
            for player in game.players
        }

    def lead(self, state: Any, player: str, *, uses_heuristic: bool = False) -> float:
        return self.leads(state, uses_heuristic=uses_heuristic)[player]

    def utility(self, state: Any, player: str, outcome: Outcome) -> float:
        """Any win is worth more than any lead."""
        if not outcome.winners or len(outcome.winners) == len(self.game.players):
            return 0
        margin = self.lead(state, player) if self.game.scores else 0
        return margin + (_WIN if player in outcome.winners else -_WIN)

    def summary(self, state: Any, ending: Outcome | None = None) -> dict[str, Any]:
        """`ending` is one that the position does not show, such as a resignation."""
        game, outcome = self.game, ending or self.game.outcome(state)
        return {
            "position": game.write_position(state),
            "to_move": game.to_move(state),
            "legal_moves": [] if outcome else list(self.moves_by_text(state)),
            "over": outcome is not None,
            "winners": list(outcome.winners) if outcome else [],
            "reason": outcome.reason if outcome else None,
            "scores": self.scores(state),
        }
