from promises import escapes, settles, turns
from views import has_lost_the_right, has_the_right, is_in_check, is_safe, is_whites_turn, same_on_all_runs

from ruleproof import always, eventually, infinitely_often, leads_to

the_turns = same_on_all_runs(turns, infinitely_often(is_whites_turn))
"""`turns` and its sentence disagree about this run.
Hint: One turn is not enough, and nobody asks that it is White's turn all the time."""

the_escapes = same_on_all_runs(escapes, leads_to(is_in_check, is_safe))
"""`escapes` and its sentence disagree about this run.
Hint: The sentence allows any number of checks, and asks for an answer to each."""

it_settles = same_on_all_runs(
    settles, eventually(always(has_the_right)) | eventually(always(has_lost_the_right))
)
"""`settles` and its sentence disagree about this run.
Hint: The sentence has two cases, and each is about all moments from some moment on."""
