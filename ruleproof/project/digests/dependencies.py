"""A digest of all that some values depend on, taken from the objects as they are after import.

So it follows a constant however it was computed, from the environment or from a file, and it does not change
with a comment, a moved line or a function that is never reached. What it does not understand has no digest.
"""

from __future__ import annotations

import dataclasses
import functools
import inspect
import re
import sys
import sysconfig
import types
import typing
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

from ruleproof.caching import CachedFunction
from ruleproof.declarations.contracts import (
    Condition,
    checks_on_assignment,
    contracts_of,
    invariants_of,
    is_own_attribute,
)
from ruleproof.declarations.sources import definition_of
from ruleproof.declarations.types.annotations import inferred_fields, is_record, record_type
from ruleproof.declarations.types.vdm_values import Invariant
from ruleproof.declarations.typing_only import FOR_ANNOTATIONS
from ruleproof.language.constants import RESOLVER
from ruleproof.language.maps import Map
from ruleproof.project.constancy import changed_names, is_constant
from ruleproof.project.digests.data import DERIVED, PACKAGE, DataDigests, attributes_of, hashed, stable_name
from ruleproof.project.digests.text import digest_of_text

_INSTALLED = (
    str(Path(__file__).parents[2]),
    *(sysconfig.get_path(each) for each in ("stdlib", "purelib", "platlib")),
)
_DESCRIPTORS = (types.MemberDescriptorType, types.GetSetDescriptorType)
_BUILT_IN = (
    types.BuiltinFunctionType,
    types.MethodDescriptorType,
    types.WrapperDescriptorType,
    types.MethodWrapperType,
)
_WRAPPERS = (
    "__wrapped__",
    "__func__",
    "__self__",
    "fget",
    "fset",
    "fdel",
    "func",
    "args",
    "keywords",
)
_WRAPPING = (
    *(staticmethod, classmethod, property, types.MethodType),
    *(functools.partial, functools.cached_property, CachedFunction),
)
_READABLE = (
    "annotated_types",
    "dataclasses",
    "ruleproof.language",
    Invariant.__module__,
    "fractions",
    "types",
)
"""Libraries whose objects are no more than their attributes."""

_OF_A_MODULE = {*vars(types.ModuleType("")), "__builtins__", "__file__", "__cached__", "__path__", RESOLVER}
_TYPES = (typing.TypeVar, typing.NewType, typing.ForwardRef, getattr(typing, "TypeAliasType", typing.TypeVar))
_PARTS_OF_A_TYPE = ("__bound__", "__constraints__", "__supertype__", "__forward_arg__", "__value__")
_BY_NAME = {
    "globals",
    "vars",
    "getattr",
    "eval",
    "exec",
    "__import__",
    "import_module",
    "__dict__",
    "modules",
}


class NotDigestible(Exception):
    """Something that the values depend on cannot be digested."""


Inscrutable = NotDigestible  # TRANSITIONAL


class Digest(NamedTuple):
    meaning: str
    layout: str
    """Of where the functions stand, which only the wording of a result depends on."""


class _Node(NamedTuple):
    label: str
    children: list[Any]
    place: str = ""


def _is_installed(module: str | None) -> bool:
    """Then its version stands for its text."""
    if module is None or PACKAGE.match(module):
        return False
    if (found := sys.modules.get(module)) is None:
        return False
    places = [file] if (file := vars(found).get("__file__")) else vars(found).get("__path__", ())
    return all(each.startswith(_INSTALLED) or "site-packages" in each for each in places)


class Dependencies:
    """It remembers each object, so the claims of one run pay once for what they share."""

    def __init__(self, package: str) -> None:
        self.package = package
        self._nodes: dict[int, tuple[object, _Node]] = {}
        self._digests: dict[tuple[int, ...], Digest] = {}
        self._changed: dict[str, list[set[str]]] = {}
        self._flat = DataDigests().of

    def digest(self, roots: Iterable[object]) -> Digest:
        roots = tuple(roots)
        if (key := tuple(map(id, roots))) not in self._digests:
            self._digests[key] = self._digest(roots)
        return self._digests[key]

    def _digest(self, roots: tuple[object, ...]) -> Digest:
        found: list[object] = [roots]
        numbers, lines, places = {id(found[0]): 0}, [], []
        for value in found:
            if id(value) not in self._nodes:
                self._nodes[id(value)] = value, self._node(value)
            node = self._nodes[id(value)][1]
            for child in node.children:
                if numbers.setdefault(id(child), len(found)) == len(found):
                    found.append(child)
            lines.append(f"{node.label!r} {[numbers[id(child)] for child in node.children]}")
            places.append(node.place)
        return Digest(hashed("\n".join(lines)), hashed("\n".join(places)))

    def _holding(self, label: str, parts: Iterable[Any], place: str = "") -> _Node:
        """Data goes into the label, since whether two equal values are one object is an accident."""
        texts, children, pending = [label], list[Any](), list(parts)
        for part in pending:
            if (flat := self._flat(part)) is not None:
                texts.append(flat[0])
                children += (flat[1][name] for name in sorted(flat[1]) if flat[1][name] is not tuple)
            elif type(part) is tuple:
                texts.append(f"({len(part)})")
                pending += part
            else:
                texts.append("")
                children.append(part)
        return _Node(hashed(repr(texts)), children, place)

    def _node(self, value: Any) -> _Node:
        cls = type(value)
        if isinstance(value, types.FunctionType):
            return self._function(value)
        if typing.get_origin(value) is not None or isinstance(value, _TYPES):
            return self._annotation(value)
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, types.ModuleType):
            words = set() if _is_installed(value.__name__) else set(vars(value))
            contents = self._looked_up(vars(value).get("__file__") or "", vars(value), words, words)
            return self._holding(PACKAGE.sub("", value.__name__), contents)
        if isinstance(value, _WRAPPING):
            return self._holding(
                stable_name(cls) + stable_name(value), (getattr(value, name, None) for name in _WRAPPERS)
            )
        if isinstance(value, _BUILT_IN):
            owner = getattr(value, "__self__", None)
            return self._holding(stable_name(value), [None if isinstance(owner, types.ModuleType) else owner])
        if cls.__module__ == "typing" or cls.__name__ == "_tuplegetter":
            return _Node(repr(value), [])
        return self._holding(stable_name(cls), [cls, *self._contents(value)])

    def _contents(self, value: Any) -> Iterator[Any]:
        bases = [
            each for each in type(value).__mro__ if _is_installed(each.__module__) and each is not object
        ]
        if isinstance(value, dict | Map | types.MappingProxyType):
            yield from (*value.items(), getattr(value, "default_factory", None))
        elif isinstance(value, tuple | list):
            yield from value
        elif isinstance(value, set | frozenset):
            yield from sorted(value, key=lambda each: (self._flat(each) or (stable_name(each),))[0])
        elif not isinstance(value, Enum) and any(
            not each.__module__.startswith((*_READABLE, "abc", "typing", "numbers", "icontract"))
            for each in bases
        ):
            raise NotDigestible
        if type(value) is not Map:
            yield from attributes_of(value).items()

    def _annotation(self, value: Any) -> _Node:
        origin, arguments = typing.get_origin(value), typing.get_args(value)
        parts = [getattr(value, name, None) for name in _PARTS_OF_A_TYPE] if origin is None else [*arguments]
        kinds = () if origin is typing.Literal else parts[:1] if origin is typing.Annotated else parts
        meant = (found for each in kinds if isinstance(each, str) for found in self._meant(each))
        return self._holding(stable_name(type(value)) + stable_name(value), [origin, *parts, *meant])

    def _meant(self, text: str) -> Iterator[Any]:
        """A name in quotes is looked up where the annotation is used, which may be in any module."""
        words = list(dict.fromkeys(re.findall(r"\w+", text)))
        for word in words:
            for found in (each[word] for each in self._namespaces if word in each):
                yield found
                words += sorted(set(re.findall(r"\w+", found)) - set(words)) if isinstance(found, str) else ()

    @functools.cached_property
    def _namespaces(self) -> list[dict[str, Any]]:
        modules = sorted(sys.modules.items())
        own = [vars(module) for name, module in modules if name.partition(".")[0] == self.package]
        return [*own, *(each[FOR_ANNOTATIONS] for each in own if FOR_ANNOTATIONS in each)]

    def _class(self, cls: type) -> _Node:
        # A class that a library makes for the spec, as `make_dataclass` does, may bear the library's name.
        is_made = (dataclasses.is_dataclass(cls) or issubclass(cls, Enum | tuple)) and not hasattr(
            sys.modules.get(cls.__module__), cls.__qualname__.partition(".")[0]
        )
        if _is_installed(cls.__module__) and not is_made:
            return _Node(stable_name(cls), [])
        module = sys.modules.get(cls.__module__)
        own = {
            name: each
            for name, each in vars(cls).items()
            if name not in DERIVED and not is_own_attribute(name)
        }
        own = {name: each for name, each in own.items() if not isinstance(each, _DESCRIPTORS)}
        quoted = (each for each in own.get("__annotations__", {}).values() if isinstance(each, str))
        words = {word for text in quoted for word in re.findall(r"\w+", text)}
        members = (
            [(each.name, attributes_of(each)) for each in cls.__members__.values()]
            if issubclass(cls, Enum)
            else []
        )
        family = [type(cls), *cls.__bases__, *type.__subclasses__(cls)]
        file = getattr(module, "__file__", "")
        parts = [*family, *members, checks_on_assignment(cls), *map(self._condition, invariants_of(cls))]
        parts += [
            *self._named(file, own, "class"),
            *self._looked_up(file, getattr(module, "__dict__", {}), words, set()),
        ]
        inferred = inferred_fields(record_type(cls)) if is_record(cls) else {}
        return self._holding(stable_name(cls) + str(sorted(inferred)), parts)

    def _condition(self, condition: Condition) -> tuple[Any, ...]:
        return condition.function, condition.description, condition.parameters

    def _named(self, file: str, values: Mapping[str, Any], role: str) -> Iterator[Any]:
        """With whether the evaluator may take each for a constant, which any module can change."""
        for name, value in values.items():
            is_code = callable(value) or (role == "class" and name.startswith("__"))
            yield (
                name,
                value,
                is_code or self._flat(value) is not None or is_constant(file, name, value, role),
            )

    def _looked_up(
        self, file: str, namespace: Mapping[str, Any], words: set[str], values: set[str]
    ) -> Iterator[Any]:
        """Of a module that is not among the `values`, only the attributes that are among the words."""
        spaces = [namespace, namespace.get(FOR_ANNOTATIONS, {})]
        for space in spaces:
            if "__getattr__" in space and words:
                raise NotDigestible
            for word in sorted(words & space.keys() - _OF_A_MODULE):
                found = space[word]
                if not isinstance(found, types.ModuleType) or word in values or _is_installed(found.__name__):
                    yield from self._named(file, {word: found}, "global")
                    yield from self._meant(found) if isinstance(found, str) else ()
                    continue
                yield word, PACKAGE.sub("", found.__name__)
                spaces += [vars(found)] * all(vars(found) is not known for known in spaces)

    def _function(self, function: types.FunctionType) -> _Node:
        code, contracts = function.__code__, contracts_of(function)
        marks = {name: each for name, each in vars(function).items() if not is_own_attribute(name)}
        groups = (*contracts.alternatives, contracts.snapshots, contracts.postconditions)
        parts: list[Any] = [tuple(marks.items()), *(tuple(map(self._condition, group)) for group in groups)]
        home = function.__globals__.get("__name__")
        if code.co_filename.startswith("<") and definition_of(function) is None:
            if not (function.__name__.startswith("_") and "." in function.__qualname__):
                raise NotDigestible  # It was made by `exec`, and not as a method of a record.
            return self._holding(stable_name(function), [*parts, function.__defaults__])
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        try:
            captured = {name: cell.cell_contents for name, cell in cells.items()}
        except ValueError:
            raise NotDigestible from None
        if _is_installed(home):
            is_known = str(home).startswith(
                ("ruleproof", "icontract", "dataclasses", "reprlib", "collections")
            )
            return self._holding(f"{home} {code.co_qualname}", [*parts, None if is_known else captured])
        if (definition := definition_of(function)) is None or (
            text := digest_of_text(definition)
        ).words & _BY_NAME:
            raise NotDigestible
        words = text.words
        signature = inspect.signature(function, follow_wrapped=False)
        defaults = {name: each.default for name, each in signature.parameters.items()}
        if (file := code.co_filename) not in self._changed:
            self._changed[file] = changed_names(file)
        parts += [tuple(function.__annotations__.items()), *self._named(file, defaults | captured, "local")]
        parts += [
            tuple(tuple(sorted(words & each)) for each in self._changed[file]),
            *self._looked_up(file, function.__globals__, words, text.values),
        ]
        return self._holding(stable_name(function) + text.meaning, parts, file + text.layout)
