"""Inputs that a program could have. An object with a constructor of its own is drawn as a recipe for it.

A recipe has the constructor's arguments and a list of calls. It is plain immutable data with a type, so it is
drawn, changed and shrunk like any other value. The object is built from it afresh for each run.
"""

from __future__ import annotations

import copy
import dataclasses
import itertools
from collections import deque
from collections.abc import Iterator, Mapping
from enum import Enum
from functools import partial
from random import Random
from typing import Any, ClassVar, NamedTuple

from ruleproof.caching import cache
from ruleproof.declarations.functions import declaration_of
from ruleproof.declarations.types.model import (
    Bool,
    Collection,
    Entries,
    Integer,
    OneOf,
    Opaque,
    Product,
    Record,
    Refined,
    Text,
    Type,
    Union,
    Variable,
    alternatives_in,
    union_of,
)
from ruleproof.engines.sample.drawing.places import fits, item_type, items_of
from ruleproof.engines.sample.drawing.variations import Variations
from ruleproof.engines.sample.stand_ins import stand_in_for
from ruleproof.language.maps import Map
from ruleproof.logic.domain import Domain
from ruleproof.project.makers import (
    Maker,
    assignments_to,
    class_in,
    constructor_of,
    has_own_constructor,
    methods_of,
)
from ruleproof.project.references import attributes_of
from ruleproof.runtime import monitor
from ruleproof.runtime.literals import written_with
from ruleproof.runtime.namesakes import written_name
from ruleproof.runtime.tabled import Tabled
from ruleproof.runtime.truncation import as_built_in
from ruleproof.symbolic.state.values import Refusal

_NO_CALLS = Collection(tuple, Bool(), length=Domain(0, 0))
_ANY_FLAT = (Integer(), Text(), Collection(list, Integer()), OneOf((None,)))
ANY_MAPPING = Collection(
    dict, Text(), Union((*_ANY_FLAT, Collection(dict, Text(), Integer()))), length=Domain(0, 3)
)
_ANY_VALUE = Union((*_ANY_FLAT, ANY_MAPPING))


class _Call(NamedTuple):
    arguments: tuple[Any, ...]
    calls: tuple[Any, ...]


class Recipe(_Call):
    """A call of a constructor or of a method, and then calls on its result. Each maker has a subclass."""

    __slots__ = ()
    maker: ClassVar[Maker]


def is_anything(described: Type) -> bool:
    return type(described) is Opaque and described.annotation in (Any, object)


@cache
def _is_special(described: Type) -> bool:
    if (cls := class_in(described)) is not None:
        return has_own_constructor(cls)
    is_iterator = isinstance(described, Opaque) and described.classes == (Iterator,)
    return is_iterator or is_anything(described) or stand_in_for(described) is not None


@cache
def drawn_type(described: Type, is_forced: bool = False) -> Type:
    """The type of what is drawn for a value. It is the same type, unless some part needs a recipe.

    With `is_forced`, an object that has an invariant gets no calls. Its changing fields are assigned instead.
    """
    inner = partial(drawn_type, is_forced=is_forced)
    if not any(map(_is_special, described.walk())):
        return described
    if is_anything(described):
        return _ANY_VALUE
    if (cls := class_in(described)) is not None:
        return _for_class(cls, described, is_forced)
    if (maker := stand_in_for(described)) is not None:
        return _recipe(maker)
    match described:
        case Union(options):
            return union_of(map(inner, options))
        case Product(items):
            return Product(tuple(map(inner, items)))
        case Refined(base):
            return inner(base)  # The predicate is asked once the value is built.
        case Collection():
            return _for_collection(described)
        case Entries(fields=fields):
            return dataclasses.replace(described, fields={key: inner(each) for key, each in fields.items()})
        case Opaque(element=Type() as element) if described.classes == (Iterator,):
            return _recipe(Maker("iter", iter, {"items": Collection(list, element)}, by_position=1))
        case Opaque() if (built_in := as_built_in(described)) is not None:
            return inner(built_in)
    return described


def _for_class(cls: type, described: Type, is_forced: bool) -> Type:
    if (maker := constructor_of(cls)) is None:
        raise Refusal(f"there is no way to draw a {described}; annotate the parameters of its constructor")
    if isinstance(described, Record) and described.arguments and not has_own_constructor(cls):
        maker = dataclasses.replace(maker, parameters={**maker.parameters, **described.fields})
    if is_forced and isinstance(described, Record) and described.invariants and assignments_to(cls):
        return _recipe(maker, assignments_to(cls))
    return _recipe(maker, tuple(methods_of(cls).values()) if has_own_constructor(cls) else ())


def _for_collection(collection: Collection) -> Type:
    """Recipes are never keys, since objects need not be equal when their recipes are."""
    element, value = drawn_type(collection.element), collection.value
    if collection.is_sequence or not any(map(is_recipe, element.walk())):
        return dataclasses.replace(collection, element=element, value=value and drawn_type(value))
    item = collection.element if value is None else Product((collection.element, value))
    items = Collection(list, item, length=collection.length)
    return _recipe(Maker(collection.kind.__name__, collection.kind, {"items": items}, by_position=1))


@cache
def _recipe(maker: Maker, methods: tuple[Maker, ...] = ()) -> Record:
    def fields(_: type) -> dict[str, Type]:
        usable = [_recipe(each) for each in methods if all(map(_can_be_drawn, each.parameters.values()))]
        calls = Collection(tuple, union_of(usable)) if usable else _NO_CALLS
        return {"arguments": Product(tuple(map(drawn_type, maker.parameters.values()))), "calls": calls}

    return Record(type(maker.name, (Recipe,), {"__slots__": (), "maker": maker}), fields)


def _can_be_drawn(described: Type) -> bool:
    """A method that takes a protocol, say, is left out of the recipes."""
    for part in described.walk():
        if (cls := class_in(part)) is not None:
            if constructor_of(cls) is None:
                return False
        elif getattr(part, "classes", None) == (object,) and not (
            is_anything(part) or isinstance(part, Variable) or stand_in_for(part)
        ):
            return False
    return True


def is_recipe(described: Type) -> bool:
    return isinstance(described, Record) and issubclass(described.cls, Recipe)


def drawn_like(value: Any, drawn: Type) -> Any:
    """A guess at what gives the value: a constructor's arguments are taken from the fields of their names."""
    if not any(map(is_recipe, drawn.walk())):
        return value
    for form in alternatives_in(drawn):
        match form:
            case Record() if is_recipe(form) and vars(form.cls)["maker"].function is type(value):
                fields = {name.lstrip("_"): each for name, each in attributes_of(value).items()}
                fields |= {"items": items_of(value)} if type(value) in (set, frozenset, dict, Map) else {}
                pairs = zip(vars(form.cls)["maker"].parameters, form.fields["arguments"].parts(), strict=True)
                guesses = (
                    drawn_like(fields[name], t) if name in fields else _simplest(t) for name, t in pairs
                )
                return form.cls(tuple(guesses), ())
            case Product(items) if type(value) is tuple:
                return tuple(map(drawn_like, value, items))
            case Collection(kind) if type(value) is kind:
                return form.of(drawn_like(each, item_type(form)) for each in items_of(value))
    return value


def _simplest(drawn: Type) -> Any:
    return Variations(Random(0), lambda _: (), {}).fresh(drawn, 0)


def sketch(value: Any) -> str:
    """What was drawn, for a message. It has not been built, so some of its calls may not be made."""
    if not isinstance(value, Recipe):
        return written_with(value, sketch)
    text = f"{value.maker.name}({', '.join(map(sketch, value.arguments))})"
    return text + (f" after {', '.join(map(sketch, value.calls))}" if value.calls else "")


class Builder:
    """Makes the objects of one input, and can then write the statements that do so."""

    def __init__(self) -> None:
        self._made: dict[int, list[Recipe]] = {}
        """For each recipe, those of its calls whose preconditions held. The others are passed over."""

        self.accepted: list[Recipe] = []

    def built(self, value: Any) -> Any:
        """What a constructor or a method raises is passed on."""
        if (cls := type(value)) in (int, str, bool, float) or value is None or isinstance(value, Enum):
            return value
        if isinstance(value, Recipe):
            return self._object(value)
        if cls in (tuple, list):
            return cls(map(self.built, value))
        if isinstance(value, deque):
            return deque(map(self.built, value), value.maxlen)
        if isinstance(value, Mapping):
            items = {key: self.built(each) for key, each in value.items()}
            return Map(items) if cls is Map else _updated(copy.copy(value), items)
        return copy.deepcopy(value)

    def _object(self, recipe: Recipe) -> Any:
        if not all(map(_is_within_types, (recipe, *recipe.calls))):
            raise TypeError("a change to the input has left the types of a call")
        positional, named = recipe.maker.split(recipe.arguments, self.built)
        instance, made = recipe.maker.function(*positional, **named), list[Recipe]()
        for call in recipe.calls:
            positional, named = call.maker.split(call.arguments, self.built)
            if _is_admitted(call.maker, (instance, *positional), named):
                if call.maker.is_setter:
                    setattr(instance, call.maker.name, *positional, *named.values())
                elif not call.maker.is_method:
                    call.maker.function(instance, *positional, **named)
                else:
                    getattr(instance, call.maker.name)(*positional, **named)
                made.append(call)
        self._made[id(recipe)] = made
        self.accepted.append(recipe)
        return instance

    def statements(self, arguments: Mapping[str, Any]) -> tuple[str, ...]:
        """The arguments must have been built. An inner object that gets calls has a name of its own."""
        lines: list[str] = []
        unused = (f"part{at}" for at in itertools.count(1) if f"part{at}" not in arguments)

        def listed(call: Recipe, *first: str) -> str:
            positional, named = call.maker.split(call.arguments, text_of)
            return ", ".join([*first, *positional, *(f"{name}={text}" for name, text in named.items())])

        def text_of(value: Any, name: str | None = None) -> str:
            if not isinstance(value, Recipe):
                return written_with(value, text_of)
            if (cls := value.maker.function) is Tabled:
                return Tabled(*value.arguments).text(text_of)
            is_own = isinstance(cls, type) and cls.__name__ == value.maker.name
            text = f"{written_name(cls) if is_own else value.maker.name}({listed(value)})"  # type: ignore[arg-type]
            if not self._made[id(value)]:
                return text
            lines.append(f"{(name := name or next(unused))} = {text}")
            for call in self._made[id(value)]:
                if not call.maker.is_method:
                    lines.append(f"{call.maker.name}({listed(call, name)})")
                    continue
                rest = f" = {text_of(call.arguments[0])}" if call.maker.is_setter else f"({listed(call)})"
                lines.append(f"{name}.{call.maker.name}{rest}")
            return name

        for name, value in arguments.items():
            if (text := text_of(value, name)) != name:
                lines.append(f"{name} = {text}")
        return tuple(lines)


@cache
def _plain_parameters(maker: Maker) -> list[tuple[int, Type]]:
    """The places and types of those whose arguments are drawn as they are."""
    return [(at, each) for at, each in enumerate(maker.parameters.values()) if drawn_type(each) is each]


def _is_within_types(call: Recipe) -> bool:
    return all(fits(call.arguments[at], each) for at, each in _plain_parameters(call.maker))


def _is_admitted(method: Maker, positional: tuple[Any, ...], named: dict[str, Any]) -> bool:
    if method.function is setattr:
        return True
    declaration = declaration_of(method.function)
    known = monitor.MONITOR.bind(declaration, positional, named)
    known = declaration.as_conditions_see(known, positional, named) if declaration.is_variadic else known
    return monitor.unmet_precondition(declaration, known) is None


def _updated(mapping: Any, items: dict[Any, Any]) -> Any:
    dict.update(mapping, items)
    return mapping
