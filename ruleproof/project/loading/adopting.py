"""Puts code that is already in memory, as a notebook's is, under the monitor.

The loader does that while it imports a file. Here the objects exist, with icontract's own wrappers, and are
changed in place: so this is for a process that was forked for the purpose.
"""

from __future__ import annotations

import contextlib
import dataclasses
import inspect
import sys
from typing import Any

from ruleproof.declarations.contracts import is_contract_wrapper, is_invariant_wrapper
from ruleproof.declarations.functions import Declaration, own_layer, past_invariant_wrappers
from ruleproof.declarations.sources import SPEC_PREFIX
from ruleproof.declarations.types.classes import is_library
from ruleproof.declarations.types.model import Record
from ruleproof.language.machines import Machine
from ruleproof.language.properties import Property
from ruleproof.runtime.instrumentation import watch_class, watch_function


def _is_users(value: Any) -> bool:
    name = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
    file = getattr(sys.modules.get(name or ""), "__file__", None) or ""
    return not is_library(name) and ("site-packages" not in file or str(name).startswith(SPEC_PREFIX))


class Adoption:
    def __init__(self) -> None:
        self._adopted: dict[int, tuple[object, Any]] = {}

    def __call__(self, value: Any) -> Any:
        """Give what takes the value's place. All that it can reach by name is adopted too."""
        if id(value) not in self._adopted:
            self._adopted[id(value)] = value, value
            self._adopted[id(value)] = value, self._in_place_of(value)
        return self._adopted[id(value)][1]

    def _in_place_of(self, value: Any) -> Any:
        if isinstance(value, Machine | Property):
            fields = {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
            fields.pop("initial", None)
            return dataclasses.replace(value, **{name: self._in_each(each) for name, each in fields.items()})
        if inspect.isfunction(value) and _is_users(value):
            return self._function(value)
        if isinstance(value, type) and _is_users(value):
            self._class(value)
        elif inspect.ismodule(value) and _is_users(value):
            self._namespace(vars(value))
        return value

    def _in_each(self, value: Any) -> Any:
        return tuple(map(self, value)) if type(value) is tuple else self(value)

    def _namespace(self, names: dict[str, Any]) -> None:
        if id(names) not in self._adopted:
            self._adopted[id(names)] = names, names
            for name, value in list(names.items()):
                # A machine is left for later, since the adoption of its functions may be under way.
                names[name] = value if isinstance(value, Machine | Property) else self(value)

    def _function(self, function: Any) -> Any:
        checker = past_invariant_wrappers(function)
        body = checker.__wrapped__ if is_contract_wrapper(checker) else checker
        if not inspect.isfunction(body) or body.__code__.co_filename == "<string>" or own_layer(body):
            return checker
        adopted: Any = body
        if body.__name__ != "<lambda>" and (body is not checker or not hasattr(body, "__wrapped__")):
            adopted = watch_function(body)
            vars(adopted).update({**vars(checker), **vars(function), "__wrapped__": body})
        self._adopted[id(function)] = function, adopted
        self._namespace(inspect.unwrap(body).__globals__)
        for cell in body.__closure__ or ():
            with contextlib.suppress(ValueError):  # The cell is empty.
                cell.cell_contents = self(cell.cell_contents)
        declared = Declaration(body, body)
        for each in (*declared.parameter_types.values(), declared.result_type):
            for part in each.walk():
                self(part.cls if isinstance(part, Record) else None)
        return adopted

    def _class(self, cls: Any) -> None:
        for name, member in list(vars(cls).items()):
            inherited = next((vars(base)[name] for base in cls.__mro__[1:] if name in vars(base)), None)
            inner = past_invariant_wrappers(member)
            is_added = is_invariant_wrapper(inner) or inner is past_invariant_wrappers(inherited)
            if is_invariant_wrapper(member) and is_added:
                delattr(cls, name)  # icontract put it there.
            elif name == "__new__" and is_invariant_wrapper(member):
                cls.__new__ = staticmethod(inner)
            elif inspect.isfunction(member):
                setattr(cls, name, self(member) if _is_users(member) else inner)
            elif type(member) in (staticmethod, classmethod) and _is_users(member.__func__):
                setattr(cls, name, type(member)(self(member.__func__)))
            elif type(member) is property:
                setattr(cls, name, property(self(member.fget), self(member.fset), self(member.fdel)))
        for relative in (*cls.__bases__, *type.__subclasses__(cls)):
            self(relative)
        watch_class(cls)
