"""A game that is open for play: contracts are consulted to judge a move, and cost nothing otherwise."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.language.games import Action, Game
from ruleproof.project import monitor
from ruleproof.project.contents import claims_of
from ruleproof.project.loader import Checking
from ruleproof.project.machines import MachineClaim
from ruleproof.project.monitor import Violation
from ruleproof.project.namespace import open_target
from ruleproof.project.targets import resolve
from ruleproof.symbolic.arguments import argument_space, enabled_actions
from ruleproof.symbolic.values import Refusal


def _rule(error: Exception) -> str:
    return f'it breaks the rule "{error.claim}"' if isinstance(error, Violation) else str(error)


class Table:
    def __init__(self, text: str, constants: Mapping[str, object]) -> None:
        target = resolve(text)
        spec = open_target(target, constants, Checking.NONE)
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
        try:
            operations = () if self.game.moves else self.claim.operations
            for cut in (cut for each in operations for cut in argument_space(self.claim, each).cuts):
                raise Refusal(f"only {cut} can be tried; bound its type, or give the Game moves=")
        except Refusal as refusal:
            raise RuleproofError(f"{text}: its moves cannot be listed: {refusal}") from None

    def position(self, text: str | None) -> Any:
        if text is None:
            return self.claim.initials[0]
        try:
            state = self.game.read_position(text)
            self.claim.check_state(state, "the position")
        except (ValueError, Violation) as error:
            raise RuleproofError(f"{text!r} is not a position: {_rule(error)}") from None
        return state

    def legal_moves(self, state: Any) -> list[Action]:
        return [] if self.game.outcome(state) is not None else enabled_actions(self.claim, state)

    def after(self, state: Any, action: Action) -> Any:
        return self.claim.advance(state, self.claim.operation_of(action), action.arguments)

    def read_legal_move(self, state: Any, text: str) -> Action:
        if (outcome := self.game.outcome(state)) is not None:
            raise RuleproofError(f"{text} is illegal: the game is over ({outcome.reason})")
        try:
            action = self.game.read_move(state, text)
            operation = self.claim.operation_of(action)
            for (name, expected), value in zip(operation.parameters.items(), action.arguments, strict=True):
                monitor.monitored(monitor.check_deeply, value)
                monitor.monitored(monitor.require_type, value, expected, name)
        except (ValueError, Violation) as error:
            raise RuleproofError(f"{text} is not a move: {_rule(error)}") from None
        if unmet := monitor.unmet_precondition(
            operation.declaration, operation.named(state, action.arguments)
        ):
            raise RuleproofError(f'{text} is illegal: it breaks the rule "{unmet.text}"')
        return action

    def perft(self, state: Any, depth: int) -> int:
        """The number of sequences of exactly `depth` legal moves."""
        if depth == 0:
            return 1
        actions = self.legal_moves(state)
        return (
            len(actions)
            if depth == 1
            else sum(self.perft(self.after(state, each), depth - 1) for each in actions)
        )

    def summary(self, state: Any) -> dict[str, Any]:
        game, outcome = self.game, self.game.outcome(state)
        return {
            "position": game.write_position(state),
            "to_move": game.to_move(state),
            "legal_moves": sorted(game.write_move(state, action) for action in self.legal_moves(state)),
            "over": outcome is not None,
            "winners": list(outcome.winners) if outcome else [],
            "reason": outcome.reason if outcome else None,
            "scores": None if game.scores is None else dict(game.scores(state)),
        }
