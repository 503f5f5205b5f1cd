from typing import Any

import my_game
from my_game import game

from ruleproof import Action, Game, Machine, reachable
from ruleproof.teach.marking import ensures, insist, moves_in, theorems_in

insist(isinstance(game, Game), "`game` must be a Game.")
insist(len(game.players) == 2 and game.chance is None, "The game must have two players, and no chance.")

MOVES = list(moves_in(game, most=200))
insist(len(MOVES) >= 20, f"The game must have at least 20 positions, and yours has {len(MOVES)}.")
insist(game.measure is not None, "Give the game a `measure=`, which proves that it ends.")

for state, actions in MOVES:
    text = game.write_position(state)
    insist(game.read_position(text) == state, f"The position {text!r} does not read back as {state}.")
    insist(game.to_move(state) in game.players, f"In {text!r}, `to_move` gives none of the players.")
    insist(game.draw_text(state).strip() or not actions, f"The drawing of {text!r} is empty.")
    insist(
        bool(actions) == (game.outcome(state) is None),
        f"In {text!r}, there must be a move or an outcome, not both.",
    )
    for action in actions:
        move = game.write_move(state, action)
        read = game.read_move(state, move)
        insist(
            Action(read.operation, tuple(read.arguments)) == action,
            f"In {text!r}, the move {move!r} does not read back as {action.arguments}, but {read.arguments}.",
        )


def refuses_a_result(state: Any, action: Action) -> bool:
    accepts = ensures(action.operation)
    return not all(accepts(state, *action.arguments, other) for other, _ in MOVES[:: len(MOVES) // 20])


for operation in game.operations:
    calls = [(state, each) for state, actions in MOVES for each in actions if each.operation is operation]
    insist(
        any(refuses_a_result(*call) for call in calls) or (not calls and len(MOVES) == 200),
        f"`{operation.__name__}` must be playable, with a postcondition that a wrong result breaks.",
    )

insist(theorems_in(my_game), "Write a theorem about your game.")
for name, faults in theorems_in(my_game).items():
    insist(faults, f"Write a @fault that breaks the theorem `{name}`.")

outcome_of, players = game.outcome, tuple(game.players)


def is_won(state: Any) -> bool:
    outcome = outcome_of(state)
    return outcome is not None and len(outcome.winners) == 1 and outcome.winners[0] in players


somebody_can_win = Machine(
    initial=game.initial, operations=game.operations, final=game.outcome, properties=[reachable(is_won)]
)
"""One of the players must be able to win, and a game that stops must have an outcome."""
