"""Where a name lives: in a call, in a comprehension, or outside every call."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable
from typing import Any

from ruleproof.symbolic.state.heap import Heap
from ruleproof.symbolic.state.values import Ref, Value, serials


class Namespace:
    """What a real function sees beyond its own variables: its globals and its closure."""

    def __init__(self, function: Any, is_prelude: bool) -> None:
        self.function = function
        self.globals: dict[str, Any] = function.__globals__
        self.file: str = function.__code__.co_filename
        self.cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        self.is_prelude = is_prelude
        """Whether it is the toolkit's own code, whose lines mean nothing to a user."""


class Scope:
    """The variables of one call, one comprehension, or one round of a loop over a set."""

    def __init__(
        self,
        names: frozenset[str],
        parent: Scope | None,
        namespace: Namespace,
        *,
        is_call: bool,
        is_round: bool = False,
    ) -> None:
        self.names = names
        self.parent = parent
        self.namespace = namespace
        self.is_call = is_call
        self.refs: dict[str, Ref] = {}
        self.is_captured = False
        # A comprehension's variables count as newer than any freeze, so they may change while it reads a set.
        self._serial = next(serials) if is_call or is_round else math.inf
        self.loops: list[tuple[object, object]] = []
        """The targets of `break` and `continue`."""
        self.handling: list[Value] = []
        """The exceptions that a bare `raise` would raise again."""
        self.emit: Callable[[Value], object] | None = None
        """What `yield` does."""
        self.is_hosting = False
        """Whether `yield` runs the body of a `with`, so that the generator always goes on to its end."""
        self.overrides: dict[ast.stmt, Callable[[Scope], None]] = {}
        """What to do in place of some statements, in a loop whose rounds commute."""
        self.measures: dict[ast.AST, Ref] = {}
        """For each `decreases` of a running loop: what it was in the round before."""
        self.receiver: str | None = None
        """The name of the first parameter, whose current value `super()` takes."""

    def ref(self, name: str) -> Ref | None:
        if (ref := self.refs.get(name)) is not None:
            return ref
        scope: Scope | None = self
        while scope is not None:
            if name in scope.names:
                if name not in scope.refs:
                    scope.refs[name] = Ref(object, scope._serial)
                return scope.refs[name]
            scope = scope.parent
        return None

    def capture(self) -> Scope:
        """Keep the variables alive after the scope ends, because a closure or a generator can see them."""
        self.is_captured = True
        if not self.is_call and self.parent is not None:
            self.parent.capture()
        return self

    def close(self, heap: Heap) -> None:
        if not self.is_captured:
            heap.discard(self.refs.values())
