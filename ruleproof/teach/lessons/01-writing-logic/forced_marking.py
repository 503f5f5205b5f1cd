from forced import is_allowed
from icontract import require

from ruleproof import theorem


def breaks_a_rule(can_capture: bool, is_capture: bool, is_king: bool, is_backward: bool) -> bool:
    return (can_capture and not is_capture) or (is_backward and not is_king)


@theorem
@require(breaks_a_rule)
def no_illegal_move(can_capture: bool, is_capture: bool, is_king: bool, is_backward: bool) -> bool:
    """This move breaks a rule, and `is_allowed` must be false of it.

    Hint: Which rule does it break? Check that your implication for that rule is not the converse.
    """
    return not is_allowed(can_capture, is_capture, is_king, is_backward)


@theorem
@require(lambda can_capture, is_capture: can_capture or not is_capture)
def every_legal_move(can_capture: bool, is_capture: bool, is_king: bool, is_backward: bool) -> bool:
    """This move breaks neither rule, and `is_allowed` must be true of it.

    Hint: A rule with "if" or "only" forbids one case and allows three. `and` allows only one.
    """
    move = (can_capture, is_capture, is_king, is_backward)
    return breaks_a_rule(*move) or bool(is_allowed(*move))
