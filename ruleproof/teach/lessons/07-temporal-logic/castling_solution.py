"""Chess: two things that never go wrong."""

from views import START, black_moves, has_lost_the_right, is_at_home, whenever, white_moves

from ruleproof import Machine, always, until

# Once the right to castle is lost, it stays lost.
stays_lost = whenever(has_lost_the_right, always(has_lost_the_right))

# The king stays at home until the right is lost, if it ever is.
stays_at_home = until(is_at_home, has_lost_the_right) | always(is_at_home)

chess = Machine(initial=START, operations=[white_moves, black_moves], properties=[stays_lost, stays_at_home])
