"""Compares a generic copy with an ordinary one. A statement that ran in both must have done the same.

This notices any way in which a spec can tell that it is a generic copy, if that shows in its data.
"""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from types import FunctionType
from typing import Any

from ruleproof.declarations.deferred import definitions_in
from ruleproof.project.constancy.objects import SCALARS
from ruleproof.project.references import (
    OF_A_MODULE,
    Link,
    is_annotation,
    is_users_class,
    references,
)

_DEEPEST = 6


def difference(generic: Mapping[str, Any], ordinary: Mapping[str, Any]) -> str | None:
    """A name that has other data in the globals of one module than in those of the other."""
    names = (generic.keys() | ordinary.keys()) - definitions_in(generic).keys() - OF_A_MODULE
    for name in sorted(each for each in names if not each.startswith("__")):
        if _data(generic.get(name, ...), _DEEPEST) != _data(ordinary.get(name, ...), _DEEPEST):
            return name
    return None


def _data(value: Any, depth: int) -> object:
    """Types are left out, since a deferred bound rightly differs."""
    cls = value if isinstance(value, type) else type(value)
    if type(value) in SCALARS or isinstance(value, Enum):
        return repr(value)
    if isinstance(value, FunctionType):
        return value.__qualname__, value.__code__.co_firstlineno
    is_open = is_users_class(cls) or isinstance(value, Mapping | list | tuple | set | frozenset)
    if not (depth and is_open) or is_annotation(value):
        return None
    found = (each for each in references(value) if each.link in (Link.PART, Link.MEMBER))
    parts = [(each.name, _data(each.value, depth - 1)) for each in found if not each.name.startswith("__")]
    return cls.__qualname__, sorted(parts, key=repr) if isinstance(value, set | frozenset) else parts
