"""The project's functions that a claim can reach, and the constants that they mention."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from types import FunctionType
from typing import Any, NamedTuple

from ruleproof.declarations.sources import codes_in
from ruleproof.project.references import Link, is_installed, references

_MOST_OBJECTS = 500


class Code(NamedTuple):
    functions: list[FunctionType]
    constants: list[Any]


def code_around(roots: Iterable[object]) -> Code:
    """What is nearest to the roots comes first."""
    found, code = list(roots), Code([], [])
    seen = set(map(id, found))
    for value in itertools.islice(found, _MOST_OBJECTS):
        parts = [each.value for each in references(value) if each.link not in (Link.MENTION, Link.MARK)]
        if isinstance(value, FunctionType) and not is_installed(value.__globals__.get("__name__")):
            code.functions.append(value)
            literals = (each for inner in codes_in(value.__code__) for each in inner.co_consts)
            parts += (each for each in literals if each is not value.__doc__)
        code.constants.extend(each for each in parts if not callable(each))
        fresh = {id(each): each for each in parts if callable(each) and id(each) not in seen}
        seen |= fresh.keys()
        found += fresh.values()
    return code


def constants_in(roots: Iterable[object]) -> list[int | str]:
    """The numbers and strings among the constants."""
    return list(dict.fromkeys(each for each in code_around(roots).constants if type(each) in (int, str)))
