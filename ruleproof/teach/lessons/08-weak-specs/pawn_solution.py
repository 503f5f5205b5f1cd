"""Chess: the squares that a white pawn attacks."""

from icontract import require
from squares import Square, is_diagonally_ahead

from ruleproof import theorem


def attacks(pawn: Square, target: Square) -> bool:
    return target.rank == pawn.rank + 1 and abs(target.file - pawn.file) == 1


@theorem
@require(lambda pawn: 2 <= pawn.rank <= 7)
def a_pawn_attacks_just_its_two_diagonals(pawn: Square, target: Square) -> bool:
    return attacks(pawn, target) == is_diagonally_ahead(pawn, target)
