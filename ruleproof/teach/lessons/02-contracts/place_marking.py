from icontract import require
from pattern import Color, PatternLine
from place import place

from ruleproof import theorem
from ruleproof.teach.marking import requires

allows = requires(place)


def is_legal(line: PatternLine, color: Color) -> bool:
    return line.count < line.size and line.color in (None, color)


@theorem
def no_illegal_move(line: PatternLine, color: Color) -> bool:
    """Your precondition allows a move that the rules forbid.

    Hint: There are two rules, one about room and one about color. Which does this move break?
    """
    return is_legal(line, color) or not allows(line, color)


@theorem
@require(lambda line, color: is_legal(line, color))
def every_legal_move(line: PatternLine, color: Color) -> bool:
    """This move is legal: `place` must accept it, and add the tile.

    Hint: A line with one place left has room, and an empty line takes any color.
    """
    return place(line, color) == PatternLine(line.size, line.count + 1, color)
