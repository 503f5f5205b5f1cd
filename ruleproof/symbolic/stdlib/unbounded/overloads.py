"""Registers a second model of a function or a method, which proofs for any size ask first.

It takes the evaluator, the usual model, and then the arguments as that model's signature has converted them.
The usual models refuse data of any size, or stop at a limit, so one that has no overload is still sound.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias, TypeVar

from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.models import FUNCTIONS, METHODS, PROPERTIES, Declared
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import options_of
from ruleproof.symbolic.state.values import Symbolic, Value
from ruleproof.symbolic.values.unbounded.templates import Unbounded

F = TypeVar("F", bound=Callable[..., Any])
Usual: TypeAlias = Callable[..., Value]


def methods(name: str, *classes: type) -> list[Declared]:
    return [METHODS.get((cls, name)) or PROPERTIES[cls, name] for cls in classes]


def has_any_size(ev: Evaluator, value: Value) -> bool:
    return any(isinstance(o, Symbolic) and isinstance(form_of(ev, o), Unbounded) for o in options_of(value))


def overloads(*models: object, reads_iterables: bool = False) -> Callable[[F], F]:
    """It gets only calls with an argument of any size, unless it reads an iterable, which does not tell."""

    def register(run: F) -> F:
        signature = inspect.signature(run)

        def call(ev: Evaluator, usual: Usual, /, *args: Value, **kwargs: Value) -> Value:
            try:
                signature.bind(ev, usual, *args, **kwargs)
            except TypeError:
                return usual(*args, **kwargs)
            is_needed = reads_iterables or any(map(partial(has_any_size, ev), (*args, *kwargs.values())))
            return run(ev, usual, *args, **kwargs) if is_needed else usual(*args, **kwargs)

        for model in models:
            (model if isinstance(model, Declared) else FUNCTIONS[model]).at_any_size = call
        return run

    return register
