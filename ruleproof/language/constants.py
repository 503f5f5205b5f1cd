"""VDM's `values`: sizes and options that are fixed while a spec is loaded."""

from __future__ import annotations

import sys
from collections.abc import Callable
from enum import Enum
from typing import TypeVar, cast

from ruleproof.language.errors import RuleproofError

T = TypeVar("T")

RESOLVER = "__ruleproof_constant__"
"""The global through which the loader supplies a module with its constants."""

Resolver = Callable[[str, object], object]


def constant(name: str, default: T) -> T:
    """A module-level size or option, which `--set name=value` and `load` can change.

    The default, a bool, int, float, str or Enum member, also fixes the constant's type.
    """
    if not (isinstance(name, str) and name.isidentifier()):
        raise RuleproofError(f'a constant needs a name like "width" first, not {name!r}')
    if not isinstance(default, bool | int | float | str | Enum):
        raise RuleproofError(f"the default of {name} must be a bool, int, float, str or Enum member")
    resolver: Resolver | None = sys._getframe(1).f_globals.get(RESOLVER)
    return default if resolver is None else cast(T, resolver(name, default))
