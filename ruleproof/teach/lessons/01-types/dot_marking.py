from dot import Dot, number
from icontract import require

from ruleproof import theorem
from ruleproof.teach.marking import ensures

promise = ensures(number)


@theorem
def no_other_dot(dot: Dot) -> bool:
    """Your Dot lets in a dot that is not on the board.

    Hint: Look at the x and the y of this dot. Which bound is missing?
    """
    return 1 <= dot.x <= 4 and 1 <= dot.y <= 4


@theorem
@require(lambda x, y: 1 <= x <= 4 and 1 <= y <= 4)
def every_dot(x: int, y: int) -> bool:
    """Each of the 16 dots must be a Dot, and keep its number. This one does not.

    Hint: The bounds 1 and 4 are on the board themselves: use `ge` and `le`.
    """
    dot = Dot(x, y)
    return (dot.x, dot.y) == (x, y) and number(dot) == 4 * y + x - 5


@theorem
def the_promise_stands(dot: Dot, result: int) -> bool:
    """The postcondition of `number` must still promise a result from 0 to 15.

    Hint: Change only the two types.
    """
    return 0 <= result <= 15 or not promise(dot, result)
