import ast
import inspect

from formula import closed_form

from ruleproof import Nat, theorem
from ruleproof.teach.marking import insist

NOT_ARITHMETIC = (ast.Call, ast.While, ast.For, ast.comprehension)

insist(
    not any(isinstance(node, NOT_ARITHMETIC) for node in ast.walk(ast.parse(inspect.getsource(closed_form)))),
    "`closed_form` must be arithmetic on `n` alone. To get it from `lines` would be circular. "
    "Hint: Count the lines that run across, row by row.",
)


@theorem
def the_right_number(n: Nat) -> bool:
    """`closed_form` is wrong about this board.

    Hint: Change only `closed_form`. Neighbouring boxes share a line.
    """
    return closed_form(n) == 2 * n * (n + 1)
