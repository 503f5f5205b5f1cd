"""`functools.cache` for functions of classes, which its type stubs do not accept as hashable."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TypeVar, cast

F = TypeVar("F", bound=Callable[..., object])


def cache(function: F) -> F:
    return cast(F, functools.cache(function))


CachedFunction = type(functools.cache(len))
"""The class of what `functools.cache` and `functools.lru_cache` return."""
