"""Refuses to read what lives outside a call, unless it is a constant."""

from __future__ import annotations

from ruleproof.project.constancy import changeable_depth, is_constant
from ruleproof.symbolic.values import Refusal

_verdicts: dict[tuple[str, str, int, str], tuple[object, bool]] = {}


def require_constant(file: str, name: str, value: object, role: str) -> None:
    key = file, name, id(value), role
    if key not in _verdicts:
        _verdicts[key] = value, is_constant(file, name, value, role)
    if not _verdicts[key][1]:
        fix = "make it a tuple, frozenset or Map" if changeable_depth(value) else "pass it in"
        raise Refusal(f"{name} is shared between calls and may change; {fix}, or keep it in the state")
