"""A game's limits on its constants. They are read at the defaults, since a vast board may never load."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from ruleproof.language.errors import RuleproofError
from ruleproof.language.games import Game
from ruleproof.project.claims.discovery import claims_of
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.loading.loader import Checking, open_spec
from ruleproof.project.loading.targets import Target


def require_playable(target: Target, constants: Mapping[str, object]) -> None:
    numbers = {}
    for name, value in constants.items():
        with suppress(ValueError):  # The loader says what is wrong with any other text.
            numbers[name] = int(str(value))
    for name, most in _limits(target).items() if numbers else ():
        if numbers.get(name, most) > most:
            raise RuleproofError(
                f"{target.text} is played with a {name} of at most {most}, not {numbers[name]}"
            )


def _limits(target: Target) -> dict[str, int]:
    limits: dict[str, int] = {}
    with suppress(RuleproofError):  # A spec need not load at its defaults.
        for module in map(open_spec(target.root, {}, Checking.NONE).module, target.modules):
            for name, claim in claims_of(module).items():
                game = claim.machine if isinstance(claim, MachineClaim) else None
                limits |= game.largest if isinstance(game, Game) and target.name in (None, name) else {}
    return limits
