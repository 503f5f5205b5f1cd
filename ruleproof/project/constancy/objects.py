"""The objects that a project's modules hold after import, and the names under which they hold them."""

from __future__ import annotations

import functools
import gc
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, NamedTuple

from ruleproof.caching import CachedFunction, cache
from ruleproof.declarations.contracts import contracts_of, invariants_of, is_own_attribute
from ruleproof.declarations.functions import checking_layer
from ruleproof.declarations.lazy import ANNOTATING
from ruleproof.declarations.raising import decorated
from ruleproof.declarations.schemas.model import LIBRARIES, package_of
from ruleproof.declarations.sources import SPEC_PREFIX
from ruleproof.declarations.types.classes import is_record
from ruleproof.graphs import reachable
from ruleproof.language.maps import Map
from ruleproof.project.constancy.library import METHODS, is_toolkit
from ruleproof.project.references import OF_A_MODULE, attributes_of, is_installed, is_users_class

Namespace = dict[str, Any]
MUTABLE = (list, set, dict)
SCALARS = frozenset({int, bool, float, complex, str, bytes, range, type(None), CodeType})
_BOUND_METHODS = (MethodType, BuiltinMethodType, MethodWrapperType)


class Role(Enum):
    MODULE = auto()
    CLASS = auto()
    INSTANCE = auto()


class Owner(NamedTuple):
    """What has attributes: a module, given by its namespace; a class; or any instance of a class."""

    role: Role
    of: Any


def home_of(owner: Owner) -> Namespace | None:
    """The namespace of the module itself, or of the one that defines the class."""
    if owner.role is Role.MODULE:
        namespace: Namespace = owner.of
        return namespace
    return getattr(sys.modules.get(owner.of.__module__), "__dict__", None)


@cache
def is_container(cls: type) -> bool:
    """Whether Python's own methods are the only code that gets at the members of an instance."""
    if cls in (*MUTABLE, tuple, frozenset, Map):
        return True
    methods = (each for base in cls.__mro__ for each in vars(base).values() if callable(each))
    is_plain = not any(is_users_function(getattr(each, "__wrapped__", each)) for each in methods)
    return (
        issubclass(cls, tuple) and is_plain and not any(isinstance(e, property) for e in vars(cls).values())
    )


@cache
def has_fields(cls: type) -> bool:
    return cls is SimpleNamespace or is_record(cls) or (issubclass(cls, Enum) and is_users_class(cls))


def family(cls: type) -> list[type]:
    """The class, and then its loaded subclasses at any depth."""
    return list(reachable([cls], type.__subclasses__))


def is_users_function(value: object) -> bool:
    return isinstance(value, FunctionType) and is_users_namespace(value.__globals__)


def is_users_namespace(namespace: Namespace) -> bool:
    name = namespace.get("__name__")
    return name == "__main__" or not (is_installed(name) or str(name).startswith("namedtuple_"))


def is_bound(value: object) -> bool:
    """Whether calling the value passes on objects that it holds, as a bound method does its `self`."""
    return isinstance(value, (*_BOUND_METHODS, functools.partial)) or (
        callable(value) and has_fields(type(value))
    )


def members_of(container: Any) -> Iterable[object]:
    return [*container.keys(), *container.values()] if isinstance(container, Mapping) else container


def fields_of(value: Any) -> dict[str, object]:
    fields = attributes_of(value)
    if isinstance(value, Enum):
        return fields | {"value": value._value_}
    return (
        fields | dict(zip(getattr(type(value), "_fields", ()), value, strict=False))
        if isinstance(value, tuple)
        else fields
    )


def parts_of(value: Any) -> Iterable[object]:
    """All that the evaluator can read out of a value without naming a class or a module."""
    if isinstance(value, (*MUTABLE, tuple, frozenset, Map)):
        yield from members_of(value)
    if has_fields(type(value)):
        yield from fields_of(value).values()
    elif isinstance(value, functools.partial):
        yield from (value.func, *value.args, value.keywords)
    elif isinstance(value, _BOUND_METHODS):
        yield value.__self__
    elif isinstance(value, staticmethod | classmethod | CachedFunction):
        yield value.__wrapped__
    elif isinstance(value, property):
        yield from (value.fget, value.fset, value.fdel)
    elif isinstance(value, functools.cached_property):
        yield value.func


class LoadedObjects:
    def __init__(self) -> None:
        self.namespaces: list[Namespace] = []
        """The project's namespaces that have been met, whether or not they have been added."""
        self.functions: list[FunctionType] = []
        self.with_contracts: list[FunctionType] = []
        self.owners: defaultdict[str, dict[tuple[Role, int], Owner]] = defaultdict(dict)
        """For each name, all that has an attribute of that name."""
        self.tracked: dict[int, Any] = {}
        """By `id`, the lists, sets and dicts, and the other containers that have one inside."""
        self.home: dict[int, Namespace] = {}
        """For each list, set and dict, the module that held it first."""
        self.classes_with: defaultdict[FunctionType, list[type]] = defaultdict(list)
        """For each method, the classes that have it, as both do after `bump = Other.bump`."""
        self.classes: list[type] = []
        self.instantiated: set[type] = set()
        self._seen: dict[int, object] = {}
        self._holders: defaultdict[int, list[object]] = defaultdict(list)
        self._attributes: list[tuple[Owner, str, object]] = []
        self._exposed: list[object] = []

    @property
    def attributes(self) -> Iterator[tuple[Owner, str, object]]:
        """The attributes and globals whose values are tracked."""
        return (each for each in self._attributes if id(each[2]) in self.tracked)

    @property
    def exposed(self) -> list[object]:
        """What the objects and the modules of libraries hold, such as an iterator's list or `sys.path`."""
        modules = (getattr(each, "__dict__", {}) for each in list(sys.modules.values()))
        # A process keeps each copy of a spec that it has loaded, and those are not worth looking into.
        others = (each for each in modules if not str(each.get("__name__")).startswith(SPEC_PREFIX))
        holders = (each for each in others if not self.tracked.keys().isdisjoint(map(id, each.values())))
        libraries = (each for each in holders if not is_users_namespace(each))
        return [*self._exposed, *(value for each in libraries for value in each.values())]

    def add(self, namespace: Namespace) -> None:
        self._meet(namespace)
        names = {name: each for name, each in namespace.items() if name not in OF_A_MODULE}
        pending = self._own(Owner(Role.MODULE, namespace), names)
        for value in pending:
            if type(value) not in SCALARS and id(value) not in self._seen:
                self._seen[id(value)] = value
                pending += self._visit(value)
                if type(value) in MUTABLE:
                    self.home[id(value)] = namespace
                    self._track(value)

    def _meet(self, namespace: Namespace) -> None:
        if id(namespace) not in self._seen:
            self._seen[id(namespace)] = namespace
            self.namespaces.append(namespace)

    def _own(self, owner: Owner, attributes: Mapping[str, object]) -> list[object]:
        for name, value in attributes.items():
            self.owners[name][owner.role, id(owner.of)] = owner
            if isinstance(value, (*MUTABLE, tuple, frozenset, Map)):
                self._attributes.append((owner, name, value))
        return list(attributes.values())

    def _track(self, value: object) -> None:
        pending = [value]
        for each in pending:
            if id(each) not in self.tracked:
                self.tracked[id(each)] = each
                pending += self._holders.pop(id(each), ())

    def _visit(self, value: Any) -> list[object]:
        """Note what the value holds, and return it."""
        cls = type(value)
        if isinstance(value, ModuleType):
            if is_users_namespace(vars(value)):
                self._meet(vars(value))
            return []
        if isinstance(value, type):
            return self._class(value) if is_users_class(value) else []
        if isinstance(value, FunctionType):
            return self._function(value)
        if cls is dict and "__spec__" in value:  # The namespace of a module.
            return []
        found: list[object] = [cls]
        if has_fields(cls):
            self.instantiated.add(cls)
            found += self._own(Owner(Role.INSTANCE, cls), fields_of(value))
        if is_container(cls):
            for member in (each for each in members_of(value) if type(each) not in SCALARS):
                found.append(member)
                if id(member) in self.tracked:
                    self._track(value)
                else:
                    self._holders[id(member)].append(value)
        elif (
            isinstance(value, _BOUND_METHODS)
            and type(value.__self__) in MUTABLE
            and value.__name__ in METHODS
        ):
            found += [value.__self__, *self._expose(members_of(value.__self__))]
        elif cls is functools.partial:
            found += self._own(Owner(Role.INSTANCE, cls), {"keywords": value.keywords})
            found += self._expose([value.func, *value.args, *value.keywords.values(), vars(value)])
        elif isinstance(value, tuple):
            found += self._expose(value)
        elif not has_fields(cls):
            found += self._expose(gc.get_referents(value))
        return found

    def _expose(self, values: Iterable[object]) -> list[object]:
        found = [each for each in values if type(each) not in SCALARS]
        self._exposed += found
        return found

    def _class(self, cls: type) -> list[object]:
        self.classes.append(cls)
        if (module := sys.modules.get(cls.__module__)) is not None:
            self._visit(module)
        # The code of the annotations holds the class's dict. Its text is read with the class's.
        members = {
            name: each
            for name, each in vars(cls).items()
            if not (is_own_attribute(name) or name in ANNOTATING)
        }
        conditions = (each.function for each in invariants_of(cls))
        for each in members.values():
            # Every enum gets some of `enum`'s functions, which lends none of its own methods to another.
            # So it is with attrs and pydantic.
            if isinstance(each, FunctionType) and package_of(each) not in ("enum", *LIBRARIES):
                self.classes_with[each].append(cls)
        return [*self._own(Owner(Role.CLASS, cls), members), *cls.__bases__, type(cls), *conditions]

    def _function(self, function: FunctionType) -> list[object]:
        names = {name: each for name, each in vars(function).items() if not is_own_attribute(name)}
        found = self._own(Owner(Role.INSTANCE, FunctionType), names)
        if is_toolkit(function.__globals__.get("__name__")) and "__wrapped__" in names:
            self.with_contracts.append(function)
            return [*found, past_plain_wrappers(function), *conditions_of(function)]
        kept = list(kept_by(function).values())
        if not is_users_function(function) or _is_generated(function):
            return found + self._expose(kept)
        self._meet(function.__globals__)
        self.functions.append(function)
        return found + kept


def _is_generated(function: FunctionType) -> bool:
    """Whether `dataclass` or attrs wrote it."""
    code = function.__code__
    if package_of(function) == "attr":
        return True
    return code.co_filename == "<string>" and code.co_qualname.startswith("__create_fn__.")


def past_plain_wrappers(function: Any) -> Any:
    """What the toolkit's wrappers and the caches around a function really call, or None if that is not known.

    `functools.wraps` may have pointed their `__wrapped__` past a wrapper of the project's.
    """
    while hasattr(function, "__wrapped__"):
        if isinstance(function, CachedFunction):
            held = gc.get_referents(function)
        elif isinstance(function, FunctionType) and is_toolkit(function.__globals__.get("__name__")):
            held = list(kept_by(function).values())
        else:
            break
        inner = layer.body if (layer := checking_layer(function)) else function.__wrapped__
        function = inner if any(each is inner for each in held) else None
    return function


def conditions_of(function: Any) -> list[Any]:
    own = contracts_of(function)
    whens = (each.when for each in decorated(function) if each.when)
    return [each.function for each in (*own.conditions, *whens)]


def kept_by(function: FunctionType) -> dict[str, object]:
    """A function's defaults, and the variables of the functions around it."""
    code = function.__code__
    positional = code.co_varnames[: code.co_argcount]
    kept = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    # An empty cell refers to nothing.
    return (
        kept
        | (function.__kwdefaults__ or {})
        | {n: each for n, cell in cells for each in gc.get_referents(cell)}
    )
