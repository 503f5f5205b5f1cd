from icontract import require
from line import Line, no_line_is_another_reversed
from points import Point, are_swapped

from ruleproof import fault, theorem


def is_a_step(start: Point, end: Point) -> bool:
    return end in (Point(start.x + 1, start.y), Point(start.x, start.y + 1))


@theorem
def no_other_line(line: Line) -> bool:
    """Your invariant lets in a line that is not one step to the right, or one step up.

    Hint: In each of the two cases one coordinate stays, and the other grows by just 1.
    """
    return is_a_step(line.start, line.end)


@theorem
@require(lambda start, end: is_a_step(start, end))
def every_line(start: Point, end: Point) -> bool:
    """Your Line shuts out a line of the game.

    Hint: There are two cases, to the right and up. Join them by `or`.
    """
    line = Line(start, end)
    return (line.start, line.end) == (start, end)


@theorem
def about_all_lines(a: Line, b: Line) -> bool:
    """The theorem must still be about any two lines.

    Hint: Change only the invariant.
    """
    return no_line_is_another_reversed(a, b)


@fault(replaces=are_swapped, breaks=[no_line_is_another_reversed])
def always_swapped(a: tuple[Point, Point], b: tuple[Point, Point]) -> bool:
    """The theorem no longer says that no two lines are swapped. Put it back."""
    return True
