"""Compiles the methods of the toolkit's own dataclasses when they are first used.

Before Python 3.13, `dataclass` compiles up to six methods one by one for each class. That was a third of the
time that a command took to load, and a small run calls few of them. Only the toolkit's own processes do this.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

_MET_BY_SPECS = (
    *("ruleproof.language", "ruleproof.vdmsl", "ruleproof.teach", "ruleproof._games"),
    *("ruleproof.declarations.types", "ruleproof.project.claims.standings"),
)
"""The evaluator reads the generated methods of the classes that a spec can meet, so those do not wait."""


class _Deferred:
    def __init__(self, name: str, create: Callable[[], Any]) -> None:
        self.__name__, self._create = name, create

    @cached_property
    def _function(self) -> Any:
        return self._create()

    def __get__(self, instance: object, owner: type) -> Any:
        for home in (each for each in owner.__mro__ if vars(each).get(self.__name__) is self):
            self._function.__qualname__ = f"{home.__qualname__}.{self.__name__}"
            setattr(home, self.__name__, self._function)
        return self._function.__get__(instance, owner)

    def __call__(self, *args: object) -> Any:
        """`__repr__` is called from inside a wrapper."""
        return self._function(*args)


def defer_dataclass_methods() -> None:
    if (create := getattr(dataclasses, "_create_fn", None)) is None or create.__module__ == __name__:
        return

    def create_later(name: str, *args: Any, **kwargs: Any) -> Any:
        module = str((kwargs.get("globals") or {}).get("__name__"))
        later = partial(create, name, *args, **kwargs)
        is_private = module.startswith("ruleproof.") and not module.startswith(_MET_BY_SPECS)
        return _Deferred(name, later) if is_private else later()

    vars(dataclasses)["_create_fn"] = create_later
