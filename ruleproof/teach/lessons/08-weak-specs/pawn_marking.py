from icontract import require
from pawn import a_pawn_attacks_just_its_two_diagonals as claim
from pawn import attacks
from squares import Square, is_diagonally_ahead

from ruleproof import fault, theorem
from ruleproof.teach.marking import requires, supposing

covers = requires(claim)


@theorem
def the_right_pawns(pawn: Square, target: Square) -> bool:
    """The hypothesis must be true just when the pawn is on one of the ranks 2 to 7.

    Hint: The ranks 2 and 7 both count, and the hypothesis needs nothing else.
    """
    return covers(pawn, target) == (2 <= pawn.rank <= 7)


@theorem
@require(lambda pawn: 2 <= pawn.rank <= 7)
def the_right_attacks(pawn: Square, target: Square) -> bool:
    """`attacks` is wrong about these squares.

    Hint: A pawn does not attack straight ahead.
    """
    return attacks(pawn, target) == is_diagonally_ahead(pawn, target)


@fault(replaces=attacks, breaks=[claim])
def always_wrong(pawn: Square, target: Square) -> bool:
    """The theorem no longer says what `attacks` must return. Put it back."""
    return not is_diagonally_ahead(pawn, target)


@theorem
@supposing(always_wrong)
@require(lambda pawn: 2 <= pawn.rank <= 7)
def it_notices_everywhere(pawn: Square, target: Square) -> bool:
    """The theorem would not notice if `attacks` were wrong about these squares."""
    return not claim(pawn, target)
