"""Reversi: the discs that a move turns along one ray, without a loop."""

from rays import Bits, Ray, as_bits, bracketed, places_of

from ruleproof import theorem


def fast_flips(mine: Bits, theirs: Bits) -> Bits:
    run = theirs & ~(theirs + 1)  # Their discs from place 0 on, without a gap.
    closer = run + 1  # The one bit after those.
    return run if mine & closer else 0


@theorem
def the_fast_flips_are_the_bracketed_discs(ray: Ray) -> bool:
    mine, theirs = as_bits(places_of(ray, "mine")), as_bits(places_of(ray, "theirs"))
    return fast_flips(mine, theirs) == as_bits(bracketed(ray))
