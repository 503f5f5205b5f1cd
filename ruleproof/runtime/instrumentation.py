"""The wrappers that the loader puts on a spec's functions and classes, which call the monitor."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

from ruleproof.declarations.contracts import invariants_of
from ruleproof.declarations.functions import Declaration, declaration_of, own_layer
from ruleproof.declarations.types.annotations import is_record
from ruleproof.declarations.types.model import is_frozen, is_named_tuple
from ruleproof.runtime.monitor import check_record, checked_call, falling, guarded, is_off

_COMPARISONS = ("__eq__", "__lt__", "__le__", "__gt__", "__ge__")


class Watching:
    """The wrappers that the loader puts on every function and class of a monitored spec."""

    falling = staticmethod(falling)

    def function(self, function: Callable[..., Any]) -> Callable[..., Any]:
        if own_layer(function) or inspect.iscoroutinefunction(function):
            return function

        @functools.wraps(function)
        def ruleproof_watcher(*args: Any, **kwargs: Any) -> Any:
            if is_off():
                return function(*args, **kwargs)
            if declaration.is_public_method and args and not is_frozen(type(args[0])):
                is_new = declaration.name.endswith(".__init__")
                return guarded(args[0], lambda: checked_call(declaration, args, kwargs), is_new=is_new)
            return checked_call(declaration, args, kwargs)

        declaration = Declaration(ruleproof_watcher, function)
        return ruleproof_watcher

    def record(self, cls: Any) -> Any:
        if isinstance(cls, type) and is_record(cls):
            if is_named_tuple(cls):
                self._watch_named_tuple(cls)
            elif "__init__" in vars(cls) and not is_invariant_watcher(cls.__init__):  # type: ignore[misc]
                self._watch_initializer(cls)
                for name in () if is_frozen(cls) else _COMPARISONS:
                    self._watch_generated(cls, name)
            for name, member in list(vars(cls).items()) if invariants_of(cls) and not is_frozen(cls) else ():
                is_public = name[0] != "_" and inspect.isfunction(member) and not is_invariant_watcher(member)
                if is_public and not declaration_of(member).is_public_method:
                    setattr(cls, name, self._as_a_method(member))
        return cls

    @staticmethod
    def _as_a_method(function: Callable[..., Any]) -> Callable[..., Any]:
        """For one that does not look like a public method, as in `take = _take`."""

        @functools.wraps(function)
        def watch_invariants(self: object, /, *args: Any, **kwargs: Any) -> Any:
            return guarded(self, lambda: function(self, *args, **kwargs), is_new=False)

        return watch_invariants

    @staticmethod
    def _watch_initializer(cls: Any) -> None:
        initialize = cls.__init__

        @functools.wraps(initialize)
        def watch_invariants(self: object, /, *args: Any, **kwargs: Any) -> None:
            guarded(self, lambda: initialize(self, *args, **kwargs), is_new=True)

        cls.__init__ = watch_invariants

    @staticmethod
    def _watch_generated(cls: type, name: str) -> None:
        compare = vars(cls).get(name)
        if not (inspect.isfunction(compare) and compare.__code__.co_filename.startswith("<")):
            return

        @functools.wraps(compare)
        def watch_comparison(self: object, other: object) -> Any:
            return guarded(self, lambda: compare(self, other), is_new=False)

        setattr(cls, name, watch_comparison)

    @staticmethod
    def _watch_named_tuple(cls: Any) -> None:
        def watching(make: Callable[..., Any]) -> Callable[..., Any]:
            @functools.wraps(make)
            def watch_invariants(*args: Any, **kwargs: Any) -> Any:
                instance = make(*args, **kwargs)
                check_record(instance)
                return instance

            return watch_invariants

        if not is_invariant_watcher(cls.__new__):
            cls.__new__ = staticmethod(watching(cls.__new__))
            cls._make = classmethod(watching(cls._make.__func__))


def is_invariant_watcher(function: object) -> bool:
    code = getattr(function, "__code__", None)
    return code is not None and code.co_filename == __file__ and code.co_name == "watch_invariants"


class Recording:
    """No wrappers at all: the contracts can be read, and cost nothing at run time."""

    def function(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return function

    def record(self, cls: type) -> type:
        return cls
