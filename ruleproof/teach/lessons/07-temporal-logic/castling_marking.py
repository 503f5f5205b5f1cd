from castling import stays_at_home, stays_lost
from views import has_lost_the_right, is_at_home, same_on_all_runs, whenever

from ruleproof import always, until

it_stays_lost = same_on_all_runs(stays_lost, whenever(has_lost_the_right, always(has_lost_the_right)))
"""`stays_lost` and its sentence disagree about this run.
Hint: The right need never be lost. If it is, it may not come back even once."""

it_stays_at_home = same_on_all_runs(stays_at_home, until(is_at_home, has_lost_the_right) | always(is_at_home))
"""`stays_at_home` and its sentence disagree about this run.
Hint: The right need never be lost. Once it is, the king may go where it likes."""
