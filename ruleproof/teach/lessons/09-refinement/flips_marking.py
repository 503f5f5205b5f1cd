from flips import fast_flips
from flips import the_fast_flips_are_the_bracketed_discs as claim
from rays import Place, Ray, as_bits, bracketed, places_of

from ruleproof import fault, theorem
from ruleproof.teach.marking import supposing


@fault(replaces=bracketed, breaks=[claim])
def wrong_at_the_start(ray: Ray) -> frozenset[Place]:
    """Your theorem must compare `fast_flips` with `bracketed`, and the one must not call the other."""
    return bracketed(ray) ^ {0}


@fault(replaces=bracketed, breaks=[claim])
def wrong_at_the_end(ray: Ray) -> frozenset[Place]:
    """Your theorem would not notice if the two disagreed about the last place."""
    return bracketed(ray) ^ {6}


@theorem
@supposing(wrong_at_the_start)
def it_notices_at_the_start(ray: Ray) -> bool:
    """Your theorem would not notice if `fast_flips` and `bracketed` disagreed on this ray."""
    return not claim(ray)


@theorem
def they_agree(ray: Ray) -> bool:
    """`fast_flips` is wrong on this ray.

    Hint: Look at the cell after the run. Whose must it be?
    """
    mine, theirs = as_bits(places_of(ray, "mine")), as_bits(places_of(ray, "theirs"))
    return fast_flips(mine, theirs) == as_bits(bracketed(ray))
