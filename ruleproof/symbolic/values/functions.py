"""Functions that are made during an evaluation."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import ClassVar

from ruleproof.logic import Term
from ruleproof.symbolic.datamodel.kind import Kind
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Refusal, TermChange, Value


class Function(Kind):
    cls = FunctionType
    is_opaque: ClassVar[bool] = True
    is_plain_function: ClassVar[bool] = False
    """Whether CPython has a function here too, and not a method or some other object that can be called."""

    def call(self, ev: Evaluator, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
        raise NotImplementedError


@dataclass(eq=False)
class Bound(Function):
    """A function with its first arguments given: a method, or a `partial`."""

    function: Value
    args: tuple[Value, ...]
    kwargs: dict[str, Value] = field(default_factory=dict)
    is_opaque = False

    @property
    def label(self) -> Hashable:
        return tuple(self.kwargs)

    def parts(self) -> Sequence[Value]:
        return (self.function, *self.args, *self.kwargs.values())

    def children(self) -> Iterable[tuple[Term, Value]]:
        return ()  # The monitor does not look inside a function either.

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        function, args = part(self.function), tuple(map(part, self.args))
        return Bound(function, args, {name: part(each) for name, each in self.kwargs.items()})

    def call(self, ev: Evaluator, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
        return ev.call(self.function, (*self.args, *args), {**self.kwargs, **kwargs})


@dataclass(eq=False)
class Model(Function):
    """The model of a library function. `run` takes the evaluator, and then that function's arguments."""

    run: Callable[..., Value]

    def call(self, ev: Evaluator, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
        try:
            return self.run(ev, *args, **kwargs)
        except TypeError:
            try:
                inspect.signature(self.run).bind(ev, *args, **kwargs)
            except TypeError:
                raise Refusal("these arguments are not modelled for this built-in function") from None
            raise
