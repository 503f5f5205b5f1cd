"""The games, as the commands open them."""

import random
from dataclasses import replace

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import invariant, run_state_machine_as_test

import ruleproof
from ruleproof.play.strategies import Turn, strategy
from ruleproof.play.table import Table
from ruleproof.play.transcripts import opened


def table(game, **constants):
    return Table(game, constants)


def shown(game, position=None, moves="", **constants):
    opened_game = table(game, **constants)
    return opened_game.summary(opened(opened_game, position, moves, None, None)[0].state)


def choice(game, name, position, seed=0, **constants):
    opened = table(game, **constants)
    state = opened.position(position)
    turn = Turn(opened, state, opened.moves_by_text(state), random.Random(seed))
    return opened.game.write_move(state, strategy(opened, name)(turn))


def random_game(game, number, position=None):
    """Each state, with the text of the move that is made in it; None in the last."""
    chance, state = random.Random(number), game.position(position)
    while moves := game.moves_by_text(state):
        text = chance.choice(list(moves))
        yield state, text
        state = game.after(state, moves[text])
    yield state, None


def played_under_contracts(game, starts, runs, steps):
    """Each step that Hypothesis makes, as (before, action, after). `game` is from `ruleproof.load`."""
    seen = []

    class Watched(ruleproof.state_machine(replace(game, initial=starts))):
        before, count = None, 0

        @invariant()
        def note(self):
            if len(self.actions) > self.count:
                seen.append((self.before, self.actions[-1], self.state))
            self.before, self.count = self.state, len(self.actions)

    chosen = settings(
        max_examples=runs,
        stateful_step_count=steps,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(1)(Watched), settings=chosen)
    return seen
