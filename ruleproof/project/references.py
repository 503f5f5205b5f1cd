"""The graph of what loaded objects refer to, from which follows all that a claim can reach.

The cache digests every reference of a claim. Mutation testing follows those that can lead to a call.
"""

from __future__ import annotations

import dataclasses
import functools
import inspect
import sys
import sysconfig
import types
import typing
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from ruleproof.caching import CachedFunction
from ruleproof.declarations.contracts import Condition, contracts_of, invariants_of, is_own_attribute
from ruleproof.declarations.lazy import ANNOTATING, LAZY_PARTS, annotations_of, is_unresolved, signature_of
from ruleproof.declarations.raising import decorated, documented
from ruleproof.declarations.sources import SPEC_PREFIX, definition_of, stable_module_name
from ruleproof.declarations.types.vdm_values import Invariant
from ruleproof.declarations.typing_only import FOR_ANNOTATIONS
from ruleproof.language.constants import RESOLVER
from ruleproof.language.maps import Map
from ruleproof.project.mentions import REFLECTION, Mentions, in_body, in_definition, words_in

_INSTALLED = (str(Path(__file__).parents[1]), *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))
_TRANSPARENT = (
    *("annotated_types", "dataclasses", "fractions", "types", "abc", "typing", "numbers", "icontract"),
    *("ruleproof.language", Invariant.__module__),
)
"""The libraries whose objects are no more than their attributes."""

_PLAIN_WRAPPERS = ("ruleproof", "icontract", "dataclasses", "reprlib", "collections")
"""The libraries whose wrappers capture nothing of a spec's but what they wrap."""

_DERIVED = {
    *("__module__", "__doc__", "__firstlineno__", "__slotnames__", "__objclass__", "_abc_impl"),
    *("_member_map_", "_value2member_map_", "_member_names_", "_hashable_values_"),
    *ANNOTATING,
}
"""The attributes that Python fills in by itself, and that add nothing to a class's meaning."""

OF_A_MODULE = {*vars(types.ModuleType("")), "__builtins__", "__file__", "__cached__", "__path__", RESOLVER}
_DESCRIPTORS = (types.MemberDescriptorType, types.GetSetDescriptorType)
_WRAPPED = ("__wrapped__", "__func__", "__self__", "fget", "fset", "fdel", "func", "args", "keywords")
_PARTS_OF_A_TYPE = ("__supertype__", "__forward_arg__", *LAZY_PARTS)
_TYPES = (typing.TypeVar, typing.NewType, typing.ForwardRef, getattr(typing, "TypeAliasType", typing.TypeVar))
WRAPPERS = (
    *(staticmethod, classmethod, property, functools.partial, functools.cached_property, CachedFunction),
    *(types.MethodType, types.BuiltinFunctionType, types.MethodWrapperType),
    *(types.MethodDescriptorType, types.WrapperDescriptorType),
)


class Link(Enum):
    """How one object refers to another."""

    PART = auto()
    """An item, a field, or what a wrapper wraps."""
    GLOBAL = auto()
    """What a function's body looks up in a module."""
    MENTION = auto()
    """What a module has under a word that stands elsewhere in the function's text, as in a string."""
    LOCAL = auto()
    """A default, or a variable of an enclosing function."""
    MEMBER = auto()
    RELATIVE = auto()
    """An object's class, or a class's base or subclass."""
    TYPE = auto()
    CONTRACT = auto()
    MARK = auto()
    """What a decorator has noted on a function."""
    UNKNOWN = auto()
    """The object may refer to more than can be seen."""


class Reference(NamedTuple):
    link: Link
    name: str
    value: Any


_UNKNOWN = Reference(Link.UNKNOWN, "", None)


def references(value: Any) -> Iterator[Reference]:
    """List what a value refers to. Except for a set's members, the order is the same in every process."""
    if isinstance(value, types.FunctionType):
        yield from _of_function(value)
    elif is_annotation(value):
        yield from _of_annotation(value)
    elif isinstance(value, type):
        yield from _of_class(value) if is_users_class(value) else ()
    elif isinstance(value, types.ModuleType):
        names = set() if is_installed(value.__name__) else set(vars(value))
        yield from looked_up(vars(value), Mentions(), Mentions(names, values=names))
    elif isinstance(value, WRAPPERS):
        yield from _wrapped_by(value)
    elif not is_constant_of_a_library(value):
        yield from _of_instance(value)


def is_installed(module: str | None) -> bool:
    """Whether the module belongs to Python or to a package, whose version then stands for its text."""
    if module is None or module.startswith(SPEC_PREFIX) or (found := sys.modules.get(module)) is None:
        return False
    places = [file] if (file := vars(found).get("__file__")) else vars(found).get("__path__", ())
    return all(each.startswith(_INSTALLED) or "site-packages" in each for each in places)


def is_users_class(cls: type) -> bool:
    """A class that a library makes for the spec, as `make_dataclass` does, may bear the library's name."""
    is_made = dataclasses.is_dataclass(cls) or issubclass(cls, Enum | tuple)
    is_exported = hasattr(sys.modules.get(cls.__module__), cls.__qualname__.partition(".")[0])
    return not is_installed(cls.__module__) or (is_made and not is_exported)


def is_annotation(value: object) -> bool:
    return typing.get_origin(value) is not None or isinstance(value, _TYPES)


def is_constant_of_a_library(value: object) -> bool:
    """Whether its `repr` says all about it, as with `typing.Final` or the getter of a named tuple's field."""
    return type(value).__module__ == "typing" or type(value).__name__ == "_tuplegetter"


def attributes_of(value: Any) -> dict[str, Any]:
    members = (pair for cls in type(value).__mro__[:-1] for pair in vars(cls).items())
    slots = (name for name, each in members if isinstance(each, types.MemberDescriptorType))
    found = {name: getattr(value, name) for name in slots if hasattr(value, name)}
    return {
        name: each
        for name, each in (found | getattr(value, "__dict__", {})).items()
        if name not in _DERIVED and not name.startswith("__pydantic_")
    }


def looked_up(namespace: Mapping[str, Any], code: Mentions, text: Mentions) -> Iterator[Reference]:
    """What the words of `text` mean in a module. `code` is the part of the text that runs.

    Of another module of the user's only the attributes that are mentioned count, unless it is passed on.
    """
    words = sorted(text.words - OF_A_MODULE)
    spaces = [(namespace, code.names), (namespace.get(FOR_ANNOTATIONS, {}), set())]
    for space, used in spaces:
        if words and "__getattr__" in space:
            yield _UNKNOWN
        for word in (each for each in words if each in space):
            link, found = Link.GLOBAL if word in used else Link.MENTION, space[word]
            if isinstance(found, types.ModuleType) and not is_installed(found.__name__):
                inner = vars(found), code.attributes if word in used else set()
                if not any(each is inner[0] and names == inner[1] for each, names in spaces):
                    spaces.append(inner)
                if word not in text.values:
                    yield Reference(Link.MARK, word, stable_module_name(found.__name__))
                    continue
            yield Reference(link, word, found)


def _linked(link: Link, named: Iterable[tuple[str, Any]]) -> Iterator[Reference]:
    return (Reference(link, name, value) for name, value in named)


def _conditions(group: str, conditions: Iterable[Condition]) -> Iterator[Reference]:
    named = ((repr((group, each.description, each.parameters)), each.function) for each in conditions)
    return _linked(Link.CONTRACT, named)


def _documented(subject: object) -> Iterator[Reference]:
    raising = documented(subject)
    yield from _linked(Link.TYPE, (("raises", each.errors[0]) for each in raising.clauses))
    yield from _linked(Link.MARK, (("raises", name) for name in raising.unresolved))


def _annotations(annotations: Mapping[str, Any], namespace: Mapping[str, Any]) -> Iterator[Reference]:
    for name, each in annotations.items():
        yield Reference(Link.MARK if isinstance(each, str) else Link.TYPE, name, each)
    quoted = words_in(" ".join(each for each in annotations.values() if isinstance(each, str)))
    for found in looked_up(namespace, Mentions(), Mentions(quoted)):
        yield found._replace(link=Link.TYPE) if found.link is Link.MENTION else found


def _of_function(function: types.FunctionType) -> Iterator[Reference]:
    code, contracts, home = function.__code__, contracts_of(function), function.__globals__.get("__name__")
    for name, each in vars(function).items():
        if not is_own_attribute(name):
            yield Reference(Link.PART if name == "__wrapped__" else Link.MARK, name, each)
    for at, group in enumerate(contracts.alternatives):
        yield from _conditions(f"require {at}", group)
    yield from _conditions("snapshot", contracts.snapshots)
    yield from _conditions("ensure", contracts.postconditions)
    yield from _conditions("raises", (each.when for each in decorated(function) if each.when))
    yield from () if is_installed(function.__module__) else _documented(function)
    if code.co_filename.startswith("<") and definition_of(function) is None:
        # A record's generated methods follow from its class. Anything else was made by `exec`.
        is_method = function.__name__.startswith("_") and "." in function.__qualname__
        yield Reference(Link.MARK, "defaults", function.__defaults__) if is_method else _UNKNOWN
    elif is_installed(home):
        yield from () if str(home).startswith(_PLAIN_WRAPPERS) else _captured(function, Link.PART)
    elif (definition := definition_of(function)) is None:
        yield _UNKNOWN
    else:
        if in_definition(definition).words & REFLECTION:
            yield _UNKNOWN
        parameters = signature_of(function, follow_wrapped=False).parameters
        yield from _linked(Link.LOCAL, ((name, each.default) for name, each in parameters.items()))
        yield from _captured(function, Link.LOCAL)
        yield from _annotations(annotations_of(function), function.__globals__)
        yield from looked_up(function.__globals__, in_body(definition), in_definition(definition))


def _captured(function: types.FunctionType, link: Link) -> Iterator[Reference]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            yield Reference(link, name, cell.cell_contents)
        except ValueError:  # The variable has no value yet.
            yield _UNKNOWN


def _of_class(cls: type) -> Iterator[Reference]:
    yield Reference(Link.RELATIVE, "class", type(cls))
    yield from _linked(Link.RELATIVE, (("base", each) for each in cls.__bases__))
    yield from _linked(Link.RELATIVE, (("subclass", each) for each in list[type](type.__subclasses__(cls))))
    yield from _conditions("invariant", invariants_of(cls))
    yield from _documented(cls)
    for name, member in vars(cls).items():
        if not (name in _DERIVED or is_own_attribute(name) or isinstance(member, _DESCRIPTORS)):
            yield Reference(Link.MEMBER, name, member)
    for name, each in cls.__members__.items() if issubclass(cls, Enum) else ():
        yield Reference(Link.PART, name, attributes_of(each))
    namespace = getattr(sys.modules.get(cls.__module__), "__dict__", {})
    yield from _annotations(annotations_of(cls), namespace)


def _of_annotation(annotation: object) -> Iterator[Reference]:
    if is_unresolved(annotation):
        yield _UNKNOWN
        return
    if (origin := typing.get_origin(annotation)) is None:
        yield from _linked(Link.TYPE, ((name, getattr(annotation, name, None)) for name in _PARTS_OF_A_TYPE))
    yield Reference(Link.PART, "origin", origin)
    for at, each in enumerate(typing.get_args(annotation)):
        is_value = origin is typing.Literal or (origin is typing.Annotated and at > 0)
        yield Reference(Link.PART if is_value else Link.TYPE, "", each)


def _wrapped_by(wrapper: object) -> Iterator[Reference]:
    for name in _WRAPPED:
        # A `__getattr__` is not asked, since it may make up values for ever.
        if inspect.getattr_static(wrapper, name, None) is not None:
            yield Reference(Link.PART, name, getattr(wrapper, name, None))


def _of_instance(value: Any) -> Iterator[Reference]:
    cls = type(value)
    libraries = [each.__module__ for each in cls.__mro__[:-1] if is_installed(each.__module__)]
    is_understood = isinstance(
        value, dict | Map | types.MappingProxyType | tuple | list | set | frozenset | Enum
    )
    if is_opaque := not (is_understood or all(each.startswith(_TRANSPARENT) for each in libraries)):
        yield _UNKNOWN
        yield from _wrapped_by(value)
    yield Reference(Link.RELATIVE, "class", cls)
    if isinstance(value, Mapping):
        yield from (Reference(Link.PART, "", each) for pair in value.items() for each in pair)
        yield Reference(Link.PART, "default_factory", getattr(value, "default_factory", None))
    elif isinstance(value, tuple | list | set | frozenset):
        yield from (Reference(Link.PART, "", each) for each in value)
    if cls is not Map and not (is_opaque and is_installed(cls.__module__)):
        yield from _linked(Link.PART, attributes_of(value).items())
