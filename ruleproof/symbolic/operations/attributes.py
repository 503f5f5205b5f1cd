"""Reading and setting attributes."""

from __future__ import annotations

import abc
import dataclasses
import functools
import inspect
import sys
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum, EnumType
from types import FunctionType, MemberDescriptorType, MethodDescriptorType, ModuleType, SimpleNamespace
from typing import Any

from ruleproof.caching import CachedFunction
from ruleproof.declarations.deferred import definitions_in
from ruleproof.declarations.schemas.model import Schema
from ruleproof.declarations.schemas.reading import schema_of
from ruleproof.declarations.types.classes import built_in_base, is_library, is_record
from ruleproof.declarations.types.model import is_frozen, is_named_tuple
from ruleproof.language.maps import Map
from ruleproof.logic import Term
from ruleproof.project.claims.premises import not_among_inputs
from ruleproof.project.constancy.objects import is_users_namespace
from ruleproof.project.references import is_users_class
from ruleproof.runtime import rules
from ruleproof.runtime.library_values import ANY_LOGGER
from ruleproof.symbolic.datamodel.cases import per_option
from ruleproof.symbolic.datamodel.kind import Kind, Unknown, form_of
from ruleproof.symbolic.operations.construction import initialize
from ruleproof.symbolic.operations.definitions import read_definition
from ruleproof.symbolic.operations.memoization import read_cached_property
from ruleproof.symbolic.operations.models import built_in_attribute, has_own_attributes
from ruleproof.symbolic.operations.schemas import of_attrs, of_pydantic
from ruleproof.symbolic.operations.unbounded.validity import open_tree
from ruleproof.symbolic.operations.variables import assigned
from ruleproof.symbolic.state.classes import (
    class_member,
    is_value_record,
    overrides_field,
    own_method,
    require_modelled,
    why_not_modelled,
)
from ruleproof.symbolic.state.constants import read_member, read_of_module, require_field, require_member
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.members import Origin, origin_of
from ruleproof.symbolic.state.unions import Union, choose
from ruleproof.symbolic.state.values import (
    ABSENT,
    UNBOUND,
    Ref,
    Refusal,
    Value,
    as_value,
    class_of,
    is_concrete,
    nominal_class_of,
)
from ruleproof.symbolic.values.derived import Derived
from ruleproof.symbolic.values.functions import Bound, Function, Model
from ruleproof.symbolic.values.records import Struct, fields_in
from ruleproof.symbolic.values.streams import Stream
from ruleproof.symbolic.values.unbounded.abstract import Abstract
from ruleproof.symbolic.values.unbounded.trees import Tree
from ruleproof.symbolic.values.views import View

_MOST_CALLS_FOR_A_TABLE = 32
"""A method of a union with more options than this is evaluated once, on the whole union."""


@dataclass(eq=False)
class Super(Kind):
    """What `super()` gives."""

    after: type
    receiver: Value
    cls = super
    is_opaque = True


_QUANTITIES = (float, Decimal, date, datetime, timedelta)
_COLLECTIONS = (tuple, list, frozenset, set, dict, Map, deque, defaultdict, OrderedDict)
_BUILT_INS = (str, bytes, *_COLLECTIONS, *_QUANTITIES)
"""An input of such a type is of exactly that class, though a caller may pass a subclass's instance."""


def has_exact_class(value: Value) -> bool:
    """One class stands for all iterators, one for all that wraps a function, and one for all loggers."""
    if isinstance(value, Function):
        return value.is_plain_function
    if isinstance(value, View):
        return class_of(value.mapping) is not OrderedDict
    return not (
        isinstance(value, Stream)
        or value is as_value(ANY_LOGGER)
        or (isinstance(value, Unknown) and value.cls is object)
    )


def is_instance(ev: Evaluator, value: Value, classes: Any) -> bool:
    """As `isinstance`, for a value that is not a union."""
    if isinstance(value, Derived):
        wanted = classes if isinstance(classes, tuple) else getattr(classes, "__args__", (classes,))
        if not all(isinstance(each, type) and (type(each) is type or built_in_base(each)) for each in wanted):
            raise Refusal(f"this isinstance is not modelled for {value.description}")
        return any(each in value.own_class.__mro__ for each in wanted)
    for cls in classes if isinstance(classes, tuple) else getattr(classes, "__args__", (classes,)):
        if isinstance(cls, type) and (type(cls) not in (type, abc.ABCMeta, EnumType) and not is_record(cls)):
            raise Refusal(f"isinstance with {cls.__name__} is not modelled; test for a class")
        if isinstance(cls, type) and built_in_base(cls) is int and isinstance(value, Term):
            raise Refusal(f"whether an int that comes from the inputs is a {cls.__name__} is not modelled")
        if isinstance(cls, abc.ABCMeta):
            require_member(cls, "__subclasshook__")
        if not (has_exact_class(value) or _ignores_exact_class(cls)):
            raise Refusal("the class of an iterator, a wrapped function or a logger is not modelled")
        if isinstance(cls, type) and (own := class_of(value)) in _BUILT_INS and own in cls.__mro__[1:]:
            ev.assumptions.assume(not_among_inputs(cls, own))
    if isinstance(value, Unknown) and value.cls is object:
        raise Refusal(f"the class of {value.why} is not known")
    try:
        if class_of(value) is float and issubclass(int, classes) != issubclass(float, classes):
            ev.assumptions.assume(*[not_among_inputs(int, float)] * (not is_concrete(value)))
        return isinstance(value, classes) if is_concrete(value) else issubclass(class_of(value), classes)
    except TypeError:
        raise Refusal("isinstance needs classes that are known") from None


def _ignores_exact_class(cls: Any) -> bool:
    """Whether either all iterators are its instances or none is, and likewise all functions and loggers."""
    if not isinstance(cls, type) or cls in (Iterator, Callable) or is_record(cls):
        return isinstance(cls, type)
    return cls.__module__ != "logging" and all(
        class_member(cls, each) is ABSENT for each in ("__next__", "__call__")
    )


def exists(ev: Evaluator, value: Value, name: str) -> bool:
    """What `hasattr` says of a value that is not a union."""
    form = form_of(ev, value)
    field = form.fields.get(name, UNBOUND) if isinstance(form, Struct) else UNBOUND
    member = class_member(class_of(value), name)
    is_uncertain = isinstance(field, Union) and field.may_be_unbound
    has_unseen = (
        has_own_attributes(class_of(value)) and not isinstance(form, Struct) and not isinstance(value, Enum)
    )
    if (
        is_uncertain
        or (has_unseen and member is ABSENT)
        or not has_exact_class(value)
        or isinstance(value, type | ModuleType | Unknown)
        or own_method(class_of(value), "__getattr__")
    ):
        raise Refusal(f"whether {name} exists is not modelled here")
    if field is UNBOUND:
        read_member(ev.assumptions, class_of(value), name, ABSENT, may_be_hidden=_may_have_more(ev, value))
    if isinstance(value, Enum):
        return name in vars(value) or member is not ABSENT
    return field is not UNBOUND or not (member is ABSENT or isinstance(member, MemberDescriptorType))


def _may_have_more(ev: Evaluator, value: Value) -> bool:
    """Whether an object is older than this call, so that other code may have given it more attributes."""
    return not isinstance(value, type) and (not isinstance(value, Ref) or ev.heap.is_input(value))


def get(ev: Evaluator, value: Value, name: str) -> Value:
    if isinstance(value, Union):
        return _of_union(ev, value, name)
    if isinstance(value, Abstract):
        return value.method(ev, name)
    if isinstance(value, Super):
        return _of_super(ev, value, name)
    if isinstance(value, Derived):
        return _of_derived(ev, value, name)
    if isinstance(value, ModuleType):
        if name in definitions_in(vars(value)):
            return read_definition(ev, vars(value), name)
        if _is_computed(value, name):
            for each in (name, "__getattr__"):
                hook = read_of_module(ev.assumptions, ev.flow.place.file, value, each, vars(value).get(each))
            return ev.call(hook, [name])
        found = read_of_module(ev.assumptions, ev.flow.place.file, value, name, getattr(value, name, UNBOUND))
        return assigned(ev, found, AttributeError)
    if isinstance(value, type):
        return _of_class(ev, value, name)
    cls = class_of(value)
    if name == "__class__":
        return cls
    if isinstance(value, Unknown) and not issubclass(cls, str):
        raise Refusal(f"looking into {value.why} is not modelled")
    if is_record(cls) or isinstance(value, Enum) or cls is SimpleNamespace or issubclass(cls, BaseException):
        return _of_instance(ev, value, cls, name)
    return built_in_attribute(ev, value, cls, name)


def _is_computed(module: ModuleType, name: str) -> bool:
    is_missing = name not in vars(module) and class_member(type(module), name) is ABSENT
    return is_missing and "__getattr__" in vars(module) and is_users_namespace(vars(module))


def _of_union(ev: Evaluator, value: Union, name: str) -> Value:
    if name in value.fields:
        return value.fields[name]
    classes = {nominal_class_of(option) for option in value.options}
    if len(classes) == 1 and is_value_record(cls := next(iter(classes))) and not why_not_modelled(cls):
        if value.is_table and name in getattr(cls, "__dataclass_fields__", getattr(cls, "_fields", ())):
            value.fields[name] = choose(value.tag, [getattr(option, name) for option in value.options])
            return value.fields[name]
        member = class_member(cls, name)
        is_own = isinstance(member, property) or origin_of(cls, name) is Origin.FUNCTION
        if len(value.options) > _MOST_CALLS_FOR_A_TABLE and is_own:
            return _bound_member(ev, member, value, cls, name)
    return ev.flow.each(value, lambda option: get(ev, option, name))


def _of_derived(ev: Evaluator, value: Derived, name: str) -> Value:
    """A few methods of `str` hand back the very object that they are called on."""
    cls = value.own_class
    member = class_member(cls, name)
    if (
        name.startswith("__")
        or name in ("partition", "rpartition", "format", "format_map")
        or member is ABSENT
    ):
        raise Refusal(f"{cls.__name__}.{name} is not modelled")
    if not hasattr(built_in_base(cls), name):
        return _bound_member(ev, member, value, cls, name)
    read_member(ev.assumptions, cls, name, member, may_be_hidden=True)
    if not isinstance(member, MethodDescriptorType):
        raise Refusal(f"{cls.__name__}.{name} is not modelled")
    return get(ev, value.content, name)


def _of_super(ev: Evaluator, proxy: Super, name: str) -> Value:
    receiver = proxy.receiver
    if isinstance(receiver, Union):
        return ev.flow.each(receiver, lambda option: _of_super(ev, Super(proxy.after, option), name))
    cls = receiver if isinstance(receiver, type) else class_of(receiver)
    if proxy.after not in cls.__mro__:
        raise Refusal("super() is not modelled in a class that `slots=True` has replaced")
    member = class_member(cls, name, proxy.after)
    is_for_instances = hasattr(type(member), "__get__") and not isinstance(member, classmethod | staticmethod)
    if receiver is cls and is_for_instances:
        raise Refusal(f"super().{name} has no instance in a class method, which is not modelled")
    if name == "__init__":
        bases = cls.__mro__[cls.__mro__.index(proxy.after) + 1 :]
        return Bound(Model(initialize), (next(base for base in bases if name in vars(base)), receiver))
    return _bound_member(ev, member, receiver, cls, name)


def _of_class(ev: Evaluator, cls: type, name: str) -> Value:
    member = class_member(cls, name)
    for meta in filter(is_users_class, inspect.getmro(type(cls))):
        if not vars(meta).keys().isdisjoint((name, "__getattr__", "__getattribute__")):
            raise Refusal(f"{cls.__name__}.{name} may come from its metaclass, which is not modelled")
    if getter := own_method(type(member), "__get__"):
        return ev.call(getter, [read_member(ev.assumptions, cls, name, member), None, cls])
    if isinstance(member, classmethod) and is_named_tuple(cls) and name == "_make":
        return built_in_attribute(ev, cls, tuple, name)
    if isinstance(member, classmethod | staticmethod):
        return _bound_member(ev, member, cls, cls, name)
    return assigned(ev, read_member(ev.assumptions, cls, name, getattr(cls, name, UNBOUND)), AttributeError)


def _of_instance(ev: Evaluator, value: Value, cls: type, name: str) -> Value:
    member = class_member(cls, name)
    if cls is not SimpleNamespace:
        require_modelled(cls)
    if isinstance(value, Enum):
        if name in vars(value) or (name in ("name", "value") and not _is_own(member)):
            read_member(ev.assumptions, cls, value.name, value)
            return as_value(getattr(value, name))
        return _bound_member(ev, member, value, cls, name)
    form = form_of(ev, value)
    if isinstance(form, Tree) and name in form.fields:
        open_tree(ev, form)
    if is_named_tuple(cls):
        if name in (fields := fields_in(ev, form)):
            return fields[name]
        if name in ("_replace", "_asdict", "count", "index") and origin_of(cls, name) is Origin.PYTHON:
            return built_in_attribute(ev, value, tuple, name)
    elif not isinstance(form, Struct):
        raise Refusal(f"looking into this {cls.__name__} is not modelled")
    elif name in form.fields and not overrides_field(member):
        require_field(cls, name)
        field = form.fields[name]
        if member is ABSENT or not (field is UNBOUND or (isinstance(field, Union) and field.may_be_unbound)):
            return assigned(ev, field, AttributeError)
        return ev.flow.each(
            field, lambda each: _bound_member(ev, member, value, cls, name) if each is UNBOUND else each
        )
    return _bound_member(ev, member, value, cls, name)


def _is_own(member: Any) -> bool:
    return not is_library(getattr(getattr(member, "fget", None), "__module__", None))


def _bound_member(ev: Evaluator, member: Any, receiver: Value, cls: type, name: str) -> Value:
    is_open = _may_have_more(ev, receiver) and type(member) is not property
    read_member(ev.assumptions, cls, name, member, may_be_hidden=is_open)
    if member is ABSENT or isinstance(member, MemberDescriptorType):
        if issubclass(cls, BaseException):
            raise Refusal(f"an exception's {name} is not modelled")
        ev.flow.fail(AttributeError)
    if isinstance(member, FunctionType | CachedFunction):
        return Bound(as_value(member), (receiver,))
    if type(member) is staticmethod:
        return member.__func__
    if type(member) is classmethod and isinstance(member.__func__, FunctionType | CachedFunction):
        return Bound(member.__func__, (cls,))
    if type(member) is property and member.fget is not None:
        return ev.call(member.fget, [receiver])
    if type(member) is functools.cached_property:
        return read_cached_property(ev, member, receiver, cls)
    if hasattr(type(member), "__get__"):
        raise Refusal(f"{cls.__name__}.{name} is a kind of attribute that is not modelled")
    return as_value(member)


def _require_frozen_attribute(cls: Any, name: str) -> None:
    """A plain subclass of a frozen record inherits frozen fields, but its other attributes can change."""
    is_tuple = is_named_tuple(cls)
    fields = cls._fields if is_tuple else [field.name for field in dataclasses.fields(cls)]
    is_declared_frozen = ("_fields" if is_tuple else "__dataclass_params__") in vars(cls)
    has_setter = is_tuple and overrides_field(class_member(cls, name))
    # With `slots=True`, the guard of some Pythons looks for the replaced class, and raises TypeError.
    is_replaced = not is_tuple and "__slots__" in vars(cls)
    if name not in fields and (has_setter or is_replaced or not is_declared_frozen):
        raise Refusal(f"changing {name}, which is no field of the frozen {cls.__name__}, is not modelled")


@per_option
def put(ev: Evaluator, target: Value, name: str, value: Value) -> None:
    cls = class_of(target)
    member = class_member(cls, name)
    if type(member) is property:
        read_member(ev.assumptions, cls, name, member)
    if (schema := schema_of(cls)) is not None and (schema.is_frozen or type(member) is not property):
        require_modelled(cls)
        rules.assigning(ev.contracts, target, lambda: _put_by_library(ev, schema, target, name, value))
        return
    if is_frozen(cls):
        _require_frozen_attribute(cls, name)
        ev.flow.fail(AttributeError if is_named_tuple(cls) else dataclasses.FrozenInstanceError)
    if type(member) is not property:
        rules.assigning(ev.contracts, target, lambda: put_field(ev, target, name, value))
    elif member.fset is None:
        ev.flow.fail(AttributeError)
    else:
        rules.assigning(ev.contracts, target, lambda: ev.call(member.fset, [target, value]))


def _put_by_library(ev: Evaluator, schema: Schema, target: Value, name: str, value: Value) -> None:
    if schema.is_pydantic:
        put_field(ev, target, name, of_pydantic.to_assign(ev, schema, name, value))
        of_pydantic.after_assignment(ev, schema, target)
    elif schema.is_frozen:
        ev.flow.fail(sys.modules["attr"].exceptions.FrozenInstanceError)
    else:
        put_field(ev, target, name, of_attrs.to_assign(ev, schema.cls, target, name, value))


@per_option
def delete(ev: Evaluator, target: Value, name: str) -> None:
    member = class_member(cls := class_of(target), name)
    if (
        schema_of(cls)
        or not isinstance(target, Ref)
        or type(member) is not property
        or own_method(cls, "__delattr__")
    ):
        raise Refusal("`del` of an attribute is modelled for a property; assign None instead")
    if is_frozen(cls):
        _require_frozen_attribute(cls, name)
    if is_frozen(cls) or member.fdel is None:
        ev.flow.fail(dataclasses.FrozenInstanceError if is_frozen(cls) else AttributeError)
    ev.call(member.fdel, [target])


def put_field(ev: Evaluator, target: Value, name: str, value: Value) -> None:
    """Set a field as `object.__setattr__` does, without going through properties."""
    if target is None:
        ev.flow.fail(AttributeError)
    if not isinstance(target, Ref) or not isinstance(form := form_of(ev, target), Struct):
        raise Refusal(
            f"setting {name} on something shared between calls is not modelled; keep it in the state"
        )
    require_field(form.cls, name)
    if overrides_field(member := class_member(form.cls, name)):
        raise Refusal(f"{form.cls.__name__}.{name} is a kind of attribute that is not modelled")
    if not (isinstance(member, MemberDescriptorType) or form.cls.__dictoffset__):
        ev.flow.fail(AttributeError)
    ev.heap.write(target, form.with_fields({name: value}))
