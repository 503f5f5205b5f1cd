"""The values of constants: from the command line, from `at=`, and into reports."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from configparser import ConfigParser
from enum import Enum

from ruleproof.language.errors import RuleproofError, suggestion

_TRUTHS = ConfigParser.BOOLEAN_STATES


def plain(value: object) -> object:
    """A value that JSON can hold, and that `coerced` turns back."""
    if isinstance(value, Enum):
        return value.value if isinstance(value.value, str) else value.name
    return value


def coerced(name: str, given: object, default: object) -> object:
    """Convert `given` to the default's type."""
    kind, given = type(default), plain(given)
    if isinstance(default, Enum):
        members = list(type(default))
        for member in members:
            if str(given).lower() in (member.name.lower(), str(member.value).lower()):
                return member
        wanted = "one of " + ", ".join(str(plain(member)) for member in members)
    elif type(given) is kind:
        return given
    elif kind is bool:
        if str(given).lower() in _TRUTHS:
            return _TRUTHS[str(given).lower()]
        wanted = "True or False"
    else:
        wanted = {int: "a whole number", float: "a number"}.get(kind, "text")
        try:
            if kind is not str:
                return kind(str(given))  # type: ignore[call-arg]
        except ValueError:
            pass
    hint = "; only verify, prove, check and test take `any`" * (kind is int and given == "any")
    raise RuleproofError(f"the constant {name} must be {wanted}, not {given!r}{hint}")


def parse_assignments(assignments: Iterable[str]) -> dict[str, object]:
    parsed: dict[str, object] = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals or not name.strip():
            raise RuleproofError(f"--set takes NAME=VALUE, such as --set width=3, not {assignment!r}")
        parsed[name.strip()] = value.strip()
    return parsed


def require_declared(given: Iterable[str], declared: Mapping[str, object], where: str = "") -> None:
    for name in given:
        if name not in declared:
            raise RuleproofError(f"{where}there is no constant named {name}. {suggestion(name, declared)}")
