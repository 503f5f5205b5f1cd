"""Tells which constants are set to `any`, and finds values for them at which the spec can be loaded."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ruleproof.language.errors import RuleproofError

ANY = "any"
_USUAL = (1, 2, 3, 4, 8, 16, 64)


class Constants(NamedTuple):
    overrides: dict[str, object]
    """Those that have values. A free constant has one here only if its default will not do."""
    free: tuple[str, ...]


def parted(
    given: Mapping[str, object], load: Callable[[dict[str, object]], Mapping[str, object]]
) -> Constants:
    """`load` gives the values of all the constants. Only a whole number is free: a text may well be "any"."""
    fixed = {name: value for name, value in given.items() if not (isinstance(value, str) and value == ANY)}
    if not (asked := [name for name in given if name not in fixed]):
        return Constants(fixed, ())
    numbers = [int(str(each)) for each in fixed.values() if str(each).isdecimal()]
    near = [each for number in numbers for each in (number, number + 1, 2 * number)]
    errors = []
    for values in [{}, *(dict.fromkeys(asked, each) for each in (*near, *_USUAL))]:
        try:
            found = load(fixed | values)
        except RuleproofError as error:
            errors.append(error)
            continue
        free = tuple(name for name in asked if type(found.get(name)) is int)
        others = {name: ANY for name in asked if name not in free}
        return Constants(fixed | values | others, free)
    try:
        load(dict(given))  # They may all be texts.
    except RuleproofError:
        raise errors[0] from None
    return Constants(dict(given), ())


def has_free(given: Mapping[str, object], declared: Mapping[str, object]) -> bool:
    return any(value == ANY and type(declared.get(name)) is int for name, value in given.items())
