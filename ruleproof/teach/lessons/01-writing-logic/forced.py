"""Checkers: a capture is forced, and only a king may move backward."""

from ruleproof import implies, theorem


def is_allowed(can_capture: bool, is_capture: bool, is_king: bool, is_backward: bool) -> bool:
    return can_capture and is_capture and implies(is_king, is_backward)  # Change this.


@theorem
def a_quiet_step_forward_is_allowed(is_king: bool) -> bool:
    return is_allowed(can_capture=False, is_capture=False, is_king=is_king, is_backward=False)


@theorem
def a_man_never_goes_backward(can_capture: bool, is_capture: bool) -> bool:
    return not is_allowed(can_capture, is_capture, is_king=False, is_backward=True)
