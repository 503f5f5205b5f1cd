"""Chess: three things that happen in the end."""

from views import (
    START,
    black_moves,
    has_lost_the_right,
    has_the_right,
    is_in_check,
    is_safe,
    is_whites_turn,
    white_moves,
)

from ruleproof import Machine, always, eventually, infinitely_often, leads_to

# It is White's turn again and again.
turns = infinitely_often(is_whites_turn)

# Each time that White is in check, White is safe at some later time.
escapes = leads_to(is_in_check, is_safe)

# The matter of castling is settled in the end: from some moment on White always has the right,
# or from some moment on it is always lost.
settles = eventually(always(has_the_right)) | eventually(always(has_lost_the_right))

chess = Machine(initial=START, operations=[white_moves, black_moves], properties=[turns, escapes, settles])
