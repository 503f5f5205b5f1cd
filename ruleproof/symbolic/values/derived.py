"""Instances of a project's subclasses of `int`, `str` and `tuple`, which mostly have a `__new__` that checks.

Such a value refuses to give its class, so code that does not know this kind refuses it. An operation that
treats it just as it treats the built-in value, and never hands it back, asks for that with `plain`.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from ruleproof import logic
from ruleproof.caching import cache
from ruleproof.declarations.contracts import invariants_of
from ruleproof.declarations.functions import declaration_of
from ruleproof.declarations.types.classes import built_in_base, family_of, is_library
from ruleproof.declarations.types.model import Integer, Opaque, Text, Type
from ruleproof.logic import Domain, Term
from ruleproof.project.constancy.program import is_made_bare
from ruleproof.runtime.conformance import checker
from ruleproof.symbolic.datamodel.kind import Kind
from ruleproof.symbolic.datamodel.shapes import Allocator, Built, Shape, construct_input
from ruleproof.symbolic.state.classes import own_method
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import fingerprint
from ruleproof.symbolic.state.members import HOOKS, METHODS, has_listed_metaclass
from ruleproof.symbolic.state.unions import choose
from ruleproof.symbolic.state.values import ABSENT, Refusal, TermChange, Value, Wrapped

_ONLY_FOR_TEXT = ("__new__", "__repr__", "__str__", "__format__")


@dataclass(eq=False)
class Derived(Wrapped, Kind):
    own_class: type
    content: Value
    is_never_none = True

    @property
    def cls(self) -> type:  # type: ignore[override]
        base = getattr(built_in_base(self.own_class), "__name__", "")
        raise Refusal(f"this use of {self.description} is modelled only for a plain {base}")

    @property
    def nominal_class(self) -> type:
        return self.own_class

    @property
    def description(self) -> str:
        return f"a {self.own_class.__name__}"

    @property
    def label(self) -> Hashable:
        return self.own_class

    def parts(self) -> Sequence[Value]:
        return [self.content]

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        return Derived(self.own_class, part(self.content))

    def read_back(self, read: Callable[[Value], Any]) -> object:
        base: Any = built_in_base(self.own_class)
        return base.__new__(self.own_class, read(self.content))

    @classmethod
    def shape(cls, allocator: Allocator, described: Type, name: str) -> Shape | None:
        own = described.annotation if type(described) is Opaque else None
        if not (isinstance(own, type) and built_in_base(own) and allocator.is_input):
            return None
        family = family_of(own)
        parts = [allocator.shape(_argument_of(each), f"{name}|{at}") for at, each in enumerate(family)]
        return _Constructed(
            allocator.variable(f"the class of {name}", Domain(0, len(family) - 1)), family, parts
        )


@cache
def require_transparent(cls: type) -> None:
    """The class must leave everything that its built-in base does as it is."""
    base = built_in_base(cls)
    for name in sorted({*METHODS, *HOOKS, *dir(base)} - {*_ONLY_FOR_TEXT}):
        is_a_note = name in ("__doc__", "__init_subclass__", "__class__")
        homes = [each for each in cls.__mro__ if name in vars(each) and not is_library(each.__module__)]
        if not is_a_note and (homes or own_method(cls, name)):
            raise Refusal(f"{cls.__name__} replaces {name} of a built-in class, which is not modelled")
    if invariants_of(cls) or inspect.isabstract(cls) or not has_listed_metaclass(cls):
        raise Refusal(
            f"{cls.__name__} has an invariant, an abstract method or a metaclass, which is not modelled"
        )


def _argument_of(cls: type) -> Type:
    require_transparent(cls)
    if is_made_bare(cls):
        raise Refusal(f"a {cls.__name__} may be made by a bare __new__, so its values are not known")
    if (new := own_method(cls, "__new__")) is None and not issubclass(cls, tuple):
        return Integer() if issubclass(cls, int) else Text()
    declaration = declaration_of(cls.__new__)
    match list(declaration.signature.parameters.values())[1:] if new else []:
        case [only] if only.name in declaration.parameter_types and only.kind <= only.POSITIONAL_OR_KEYWORD:
            if only.default is only.empty or checker(declaration.parameter_types[only.name])(only.default):
                return declaration.parameter_types[only.name]
    raise _not_an_input(cls)


def _not_an_input(cls: type) -> Refusal:
    return Refusal(
        f"a {cls.__name__} is modelled as an input if __new__ keeps its one typed argument as it is"
    )


class _Constructed(Shape):
    """What the constructor of one of the classes gives. A copy calls it again, so it must change nothing."""

    def __init__(self, tag: Term, family: Sequence[type], parts: Sequence[Shape]) -> None:
        self.own, self.family, self.parts = [tag], family, parts

    def build(self, ev: Evaluator) -> Built:
        values, conditions = [], []
        for cls, part in zip(self.family, self.parts, strict=True):
            content, is_valid = part.build(ev)
            made, ran, unsure = construct_input(ev, cls, lambda: ev.call(cls, [content]))  # noqa: B023
            if made is not ABSENT and not (
                isinstance(made, Derived)
                and made.own_class is cls
                and fingerprint(made.content) == fingerprint(content)
            ):
                raise _not_an_input(cls)
            values.append(Derived(cls, content))
            conditions.append(logic.both(is_valid, logic.either(ran, unsure)))
        return choose(self.own[0], values), logic.select(self.own[0], conditions)
