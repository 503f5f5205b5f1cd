"""Where a text assigns an attribute or a global, or reads one without spelling out its name.

Python has three ways to do so: an attribute as a target, a `global` statement, and reflection. Reflection
whose object or name is not plain to see counts for every object or every name.
"""

from __future__ import annotations

import abc
import ast
import dis
import inspect
import operator
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import CodeType, FunctionType, ModuleType

from ruleproof.declarations.schemas.model import package_of
from ruleproof.declarations.sources import Place, codes_in, stable_module_name
from ruleproof.project.constancy.library import METHODS, WRITING, result_of
from ruleproof.project.constancy.objects import has_fields, is_users_namespace
from ruleproof.project.constancy.receivers import ANY_MODULE, ANYTHING, EVERYTHING, Receiver, receiver_of
from ruleproof.project.constancy.syntax import Variable
from ruleproof.project.constancy.units import CONSTRUCTORS, UNKNOWN, Unit, is_plain_class
from ruleproof.project.references import is_users_class

_SETTERS = ("__setattr__", "__delattr__")
_INTERNALS = ("__closure__", "__defaults__", "__kwdefaults__", "f_locals", "f_builtins", "__builtins__")
"""The attributes that lead to a function's variables."""
_REFLECTING = ("__dict__", "__globals__", *_SETTERS, *_INTERNALS)
"""Reading one of these gives a way to assign others."""
_OF_THE_INTERPRETER = ("__code__", "__class__", "__bases__", "cell_contents")
"""Assigning one of these changes what other attributes and calls mean."""
_ALLOCATORS = ("__new__", "__new_member__", "_new_member_")
BARE = "__new__()"
"""Making an instance without its constructor is noted as a write to its class, under this name."""
UNVALIDATED = "unvalidated()"
"""Likewise for making one of an attrs class or a pydantic model without its validators."""
_UNVALIDATING = ("model_construct", "construct", "assoc", "disabled", "set_disabled", "set_run_validators")
_GIVING_MODULES = ("__import__", "import_module", "getmodule", "reload")


@dataclass(eq=False)
class Access:
    name: str | None
    """None stands for every name."""
    place: Place
    receiver: Receiver
    node: ast.AST | None = None
    """For a read, the expression that gives the value. Without one, the value is out of sight."""
    is_namespace: bool = False
    """The node gives a dict of the attributes."""
    is_forced: bool = False
    """The assignment gets past the guard of a frozen class."""
    is_deletion: bool = False
    is_at_import: bool = False
    is_on_import: bool = False
    """The receiver is reached from a name that was imported."""
    is_on_own_object: bool = False
    """The receiver is a name that only ever gets objects which are made on the spot."""

    @property
    def is_on_new_self(self) -> bool:
        """Only the `self` of a constructor is new without an annotation that says so."""
        return self.receiver.is_new and not self.receiver.is_declared

    @property
    def description(self) -> str:
        """All but its place, in words that are the same in each copy of the project."""
        own = self.receiver
        owners = [[f"{e.__module__}.{e.__qualname__}" for e in each] for each in (own.classes, own.instances)]
        kinds = own.is_unknown, own.is_any_module, own.is_new, own.is_declared
        flags = *kinds, self.is_forced, self.is_deletion, self.is_at_import
        return stable_module_name(repr((self.name, own.module and own.module.get("__name__"), owners, flags)))


class Accesses:
    def __init__(self, unit: Unit) -> None:
        self.unit, self.syntax = unit, unit.syntax
        self.writes: list[Access] = []
        self.reads: list[Access] = []
        self.passes_modules = False
        """Whether a module may be the value of a variable, and so the receiver of any access."""
        self.passes_descriptors = not self.syntax.defined.isdisjoint(("__set__", "__delete__"))
        """Whether a data descriptor, such as a property, may be the value that is assigned."""
        for variable in [each for each in self.syntax.bindings if each.scope is None]:
            if (binding := self.syntax.late_binding(variable)) is not None:
                self._write(binding, variable.name, Receiver(module=unit.namespace))
        for name, nodes in self.syntax.attributes.items():
            for node in nodes:
                self._attribute(node, name)
        for variable, names in self.syntax.loads.items():
            for each in names if self._may_be_loaded(variable) else ():
                self._mention(each, unit.value(each))
                self._skips_validation(each, "")
        for alias in self.syntax.imports:
            self._import(alias)
        for pattern in self.syntax.class_patterns:
            self._pattern(pattern)

    def _may_be_loaded(self, variable: Variable) -> bool:
        bindings = self.syntax.bindings.get(variable, ())
        return variable.scope is None or any(isinstance(each, ast.alias) for each in bindings)

    def _access(self, at: ast.AST, name: str | None, of: ast.expr | Receiver) -> Access:
        receiver = of if isinstance(of, Receiver) else receiver_of(self.unit, of)
        access = Access(name, self.unit.place(at), receiver, is_at_import=self.syntax.runs_at_import(at))
        if isinstance(of, ast.Name) and (own := self.syntax.bindings.get(self.syntax.variable[of])):
            values = map(self.syntax.assigned_value, own)
            access.is_on_own_object = all(
                isinstance(each, ast.Call) and is_plain_class(self.unit.value(each.func)) for each in values
            )
        while isinstance(of, ast.Attribute | ast.Subscript):
            of = of.value
        bindings = self.syntax.bindings.get(self.syntax.variable[of], ()) if isinstance(of, ast.Name) else ()
        access.is_on_import = any(isinstance(each, ast.alias) for each in bindings)
        return access

    def _write(self, at: ast.AST, name: str | None, of: ast.expr | Receiver) -> Access:
        if name in (*_INTERNALS, *_OF_THE_INTERPRETER) and not self.syntax.runs_at_import(at):
            name, of = None, EVERYTHING
        if name == "__dict__":  # That dict may be another object's too, and have other names.
            receiver = of if isinstance(of, Receiver) else receiver_of(self.unit, of)
            self._anything_to(at, replace(receiver, is_new=False))
        return self._add(self.writes, at, self._access(at, name, of))

    def _read(self, at: ast.AST, name: str | None, of: ast.expr | Receiver) -> Access:
        return self._add(self.reads, at, self._access(at, name, of))

    def _add(self, accesses: list[Access], at: ast.AST, access: Access) -> Access:
        if not self.unit.is_in_a_test(at):
            accesses.append(access)
        return access

    def _anything_to(self, at: ast.AST, of: ast.expr | Receiver) -> None:
        """The code may read and write every attribute, at any time."""
        self._read(at, None, of)
        write = self._write(at, None, of)
        write.is_forced, write.is_at_import = True, False

    def _skips_validation(self, node: ast.expr, name: str) -> None:
        if "attr" not in sys.modules and "pydantic" not in sys.modules:
            return
        call, value = self.syntax.call_of(node), self.unit.value(node)
        value = inspect.unwrap(value) if isinstance(value, FunctionType) else value
        is_copy = name == "model_copy" or (name == "copy" and call is not None)
        updates = is_copy and (call is None or any(each.arg in ("update", None) for each in call.keywords))
        if isinstance(value, FunctionType) and package_of(value) in ("attr", "copy"):
            if value.__name__ in (*_UNVALIDATING, "replace"):
                self._write(node, UNVALIDATED, ANYTHING)
        elif isinstance(node, ast.Attribute) and (updates or name in (*_UNVALIDATING[:2], "__replace__")):
            own = receiver_of(self.unit, node.value)
            classes = (*own.classes, *own.instances)
            self._write(node, UNVALIDATED, ANYTHING if own.is_unknown else Receiver(classes=classes))

    def _attribute(self, node: ast.Attribute, name: str) -> None:
        self._skips_validation(node, name)
        if not isinstance(node.ctx, ast.Load):
            self._write(node, name, node.value).is_deletion = isinstance(node.ctx, ast.Del)
        elif name == "register" and isinstance(owner := self.unit.value(node.value), abc.ABCMeta):
            # A virtual subclass changes what `isinstance` says of the class and of its bases.
            bases = tuple(each for each in owner.__mro__ if is_users_class(each))
            self._write(node, "__subclasshook__", Receiver(classes=bases))
        elif name in _ALLOCATORS:
            self._allocation(node)
        elif name in (*_SETTERS, "__getattribute__"):
            self._special_method(node, name)
        elif name == "__dict__":
            self._namespace(node, node.value)
        elif name in ("__globals__", "f_globals"):
            self._namespace(node, ANY_MODULE)
        elif name in _INTERNALS:
            self._anything_to(node, EVERYTHING)
        elif name in CONSTRUCTORS and not self._constructs_new_object(node):
            self._write(node, None, node.value if self.unit.value(node.value) is UNKNOWN else ANYTHING)
        else:
            self._mention(node, self.unit.value(node))

    def _allocation(self, node: ast.Attribute) -> None:
        """Only the call that a class's own `__new__` makes for its `cls` is a part of the constructor."""
        call = self.syntax.call_of(node)
        made = call.args[0] if call and call.args and not isinstance(call.args[0], ast.Starred) else None
        match self.syntax.function_around(node), made:
            case ast.FunctionDef("__new__", ast.arguments(first, rest)), ast.Name(name):
                if name in [each.arg for each in (*first, *rest)][:1]:
                    return
        self._write(node, BARE, made or ANYTHING)

    def _constructs_new_object(self, node: ast.Attribute) -> bool:
        """As `super().__init__(…)` and `Base.__init__(self, …)` do in a constructor."""
        if getattr(self.syntax.function_around(node), "name", "") not in CONSTRUCTORS:
            return False
        if (call := self.syntax.call_of(node)) is None:
            return False
        match node.value:
            case ast.Call(callee) if self.unit.value(callee) is super:
                return True
            case owner if isinstance(self.unit.value(owner), type):
                return bool(call.args) and receiver_of(self.unit, call.args[0]).is_new
        return receiver_of(self.unit, node.value).is_new

    def _special_method(self, node: ast.Attribute, name: str) -> None:
        """`x.__setattr__(name, …)`, or `object.__setattr__(x, name, …)`."""
        call = self.syntax.call_of(node)
        bound = [] if isinstance(self.unit.value(node.value), type) else [node.value]
        self._by_name(node, [*bound, *call.args] if call else [], is_write=name in _SETTERS).is_forced = True

    def _by_name(self, node: ast.expr, arguments: list[ast.expr], *, is_write: bool) -> Access:
        """An access whose object and name are the first two arguments."""
        add = self._write if is_write else self._read
        if len(arguments) < 2 or any(isinstance(each, ast.Starred) for each in arguments[:2]):
            access = add(node, None, EVERYTHING)
            access.is_at_import = False
            return access
        name = arguments[1].value if isinstance(arguments[1], ast.Constant) else None
        if not is_write and name in _REFLECTING:
            self._anything_to(node, EVERYTHING)
        access = add(node, name if isinstance(name, str) else None, arguments[0])
        access.node = self.syntax.call_of(node)
        return access

    def _mention(self, node: ast.expr, value: object) -> None:
        """A name that stands for a function of reflection, or for a module."""
        call = self.syntax.call_of(node)
        if value is property or inspect.isdatadescriptor(value):
            self.passes_descriptors |= node not in getattr(self.syntax.parent[node], "decorator_list", ())
        if value is UNKNOWN or (
            isinstance(value, type)
            and value is not operator.attrgetter
            and value is not operator.methodcaller
        ):
            self._patch(call)
        elif value is setattr or value is delattr or value is getattr:
            access = self._by_name(node, call.args if call else [], is_write=value is not getattr)
            access.is_deletion = value is delattr
        elif value is vars and call and call.args:
            self._namespace(call, call.args[0])
        elif call and (value is globals or value is locals or value is vars):
            self._namespace(call, Receiver(module=self.unit.namespace))
        elif any(value is each for each in (vars, globals, locals, eval, exec)):
            self._anything_to(node, EVERYTHING)
        elif any(value is each for each in (operator.attrgetter, operator.methodcaller)):
            self._getter(node, call)
        elif value is inspect.getmembers or value is inspect.getattr_static:
            self._read(node, None, call.args[0] if call and call.args else EVERYTHING)
            self.passes_modules |= call is None
        elif value is sys.modules or isinstance(value, ModuleType):
            self._module(node, value)
        elif callable(value) and getattr(value, "__name__", None) in _GIVING_MODULES:
            self.passes_modules = True
        elif result_of(value) is None:
            self._patch(call)

    def _getter(self, node: ast.expr, call: ast.Call | None) -> None:
        for each in call.args if call else [node]:
            if isinstance(each, ast.Constant) and "__" not in (path := str(each.value)):
                for name in path.split("."):
                    self._read(node, name, ANYTHING)
            elif isinstance(each, ast.Constant) and {*path.split(".")} & {*_REFLECTING, *CONSTRUCTORS}:
                self._anything_to(node, EVERYTHING)
            else:
                self._read(node, None, ANYTHING)

    def _patch(self, call: ast.Call | None) -> None:
        """A library that is given a loaded object, and the name of an attribute, may assign that."""
        match call:
            case ast.Call(_, [owner, ast.Constant(str(name)), *_]):
                found = self.unit.value(owner)
                is_object = has_fields(type(found)) and inspect.getattr_static(found, name, call) is not call
                if is_object or (isinstance(found, type | ModuleType) and name in vars(found)):
                    self._write(call, name, owner).is_at_import = False

    def _module(self, node: ast.expr, value: object) -> None:
        if isinstance(value, ModuleType) and not is_users_namespace(vars(value)):
            return
        match self.syntax.parent[node]:
            case ast.Attribute() if isinstance(value, ModuleType):
                pass
            case ast.Call(callee, [first, *_]) if first is node and any(
                self.unit.value(callee) is each for each in (getattr, setattr, hasattr, vars)
            ):
                pass
            case ast.Compare():
                pass
            case _:
                self.passes_modules = True

    def _namespace(self, node: ast.expr, of: ast.expr | Receiver) -> None:
        """The node gives the dict of an object's attributes, as `vars` and `globals` do."""
        read, parent = self._read(node, None, of), self.syntax.parent[node]
        read.node, read.is_namespace = node, True
        self.passes_modules |= read.receiver.module is not None or read.receiver.is_any_module
        match parent:
            case ast.Subscript(own, key, context) if own is node:
                read.name = (
                    key.value if isinstance(key, ast.Constant) and isinstance(key.value, str) else None
                )
                if not isinstance(context, ast.Load):
                    self._write(node, read.name, of).is_forced = True
            case ast.Attribute(attr=method) if method in WRITING and self.syntax.call_of(parent):
                self._write(node, None, of).is_forced = True
            case ast.Attribute(attr=method) if method in METHODS:
                pass
            # Another operand's method would get the dict itself, and `next` or `max` may give it back.
            case ast.Call(callee, [_]) if result_of(self.unit.value(callee)) is not None:
                pass
            case ast.Call(callee) if self.unit.value(callee) is print:
                pass
            case ast.Compare(_, [ast.In() | ast.NotIn()], [searched]) if searched is node:
                pass
            case ast.Compare(first, _, others) if all(map(self._is_built_in_value, (first, *others))):
                pass
            case ast.FormattedValue() | ast.keyword(None) | ast.For() | ast.comprehension():
                pass
            case _:
                self._anything_to(node, of)

    def _is_built_in_value(self, node: ast.expr) -> bool:
        match node:
            case ast.Call(callee):
                return any(self.unit.value(callee) is each for each in (vars, globals, locals))
            case ast.Attribute(attr="__dict__") | ast.Dict() | ast.Constant():
                return True
        return False

    def _import(self, alias: ast.alias) -> None:
        statement = self.syntax.parent[alias]
        origin = statement.module if isinstance(statement, ast.ImportFrom) else alias.name
        if origin == "ctypes" or (origin == "gc" and self._inspects_the_heap(alias)):
            self._anything_to(alias, EVERYTHING)
        variable = self.syntax.variable[alias]
        is_plain = all(
            self.unit.value(each) is not UNKNOWN for each in self.syntax.loads.get(variable, ())[:1]
        )
        self.passes_modules |= not is_plain and isinstance(self.unit.imported(alias), ModuleType)

    def _inspects_the_heap(self, alias: ast.alias) -> bool:
        return any(name.startswith("get_") for name in [alias.name, *self.syntax.attributes])

    def _pattern(self, pattern: ast.MatchClass) -> None:
        cls = self.unit.value(pattern.cls)
        receiver = Receiver(instances=(cls,)) if isinstance(cls, type) else ANYTHING
        for name in [None] if pattern.patterns else pattern.kwd_attrs:
            self._read(pattern, name, receiver)


def of_code_without_text(function: FunctionType) -> tuple[list[Access], list[Access]]:
    """The writes and the reads of a function that `exec` or an interactive prompt has made."""
    place = Place(function.__code__.co_filename, function.__code__.co_firstlineno)

    def accesses(code: CodeType, *operations: str) -> Iterator[Access]:
        found = (each.argval for each in dis.get_instructions(code) if each.opname.startswith(operations))
        return (Access(name, place, EVERYTHING) for name in found if name in code.co_names)

    codes = list(codes_in(function.__code__))
    writes = [each for code in codes for each in accesses(code, "STORE_", "DELETE_")]
    return writes, [each for code in codes for each in accesses(code, "LOAD_", "IMPORT_")]
