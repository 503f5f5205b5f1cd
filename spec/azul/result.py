"""The scores that count, and who has won."""

from ruleproof import Nat
from spec.azul.scoring import complete_rows, final_score
from spec.azul.table import PLAYERS, Phase, Player, State


def is_over(state: State) -> bool:
    return state.phase is Phase.OVER


def has_a_complete_row(state: State) -> bool:
    return any(complete_rows(board.wall) for board in state.boards)


def score_of(state: State, player: Player) -> Nat:
    """The bonuses are added when the game is over."""
    board = state.boards[player]
    return final_score(board) if is_over(state) else board.score


def beats(state: State, player: Player, other: Player) -> bool:
    """A tie in points goes to the player with more complete rows."""
    if score_of(state, player) != score_of(state, other):
        return score_of(state, player) > score_of(state, other)
    return complete_rows(state.boards[player].wall) > complete_rows(state.boards[other].wall)


def has_won(state: State, player: Player) -> bool:
    """Players who are still tied share the win."""
    return is_over(state) and not any(beats(state, other, player) for other in PLAYERS)
