"""Reading and setting attributes."""

from __future__ import annotations

import abc
import dataclasses
import functools
from dataclasses import dataclass
from enum import Enum, EnumType
from types import FunctionType, MemberDescriptorType, ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any

from ruleproof.declarations.types.annotations import is_library, is_record
from ruleproof.declarations.types.model import is_frozen, is_named_tuple
from ruleproof.language.caching import CachedFunction
from ruleproof.symbolic import records, scopes
from ruleproof.symbolic.classes import class_member, is_value_record, own_method
from ruleproof.symbolic.equality import content
from ruleproof.symbolic.library.registry import built_in_attribute
from ruleproof.symbolic.merging import choose
from ruleproof.symbolic.shared_state import require_constant
from ruleproof.symbolic.values import (
    ABSENT,
    UNBOUND,
    Bound,
    Model,
    Ref,
    Refusal,
    Struct,
    Symbolic,
    Union,
    Unknown,
    Value,
    is_concrete,
    kind_of,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

_MOST_CALLS_FOR_A_TABLE = 32
"""A method of a union with more options is evaluated once, on the union."""


@dataclass(eq=False)
class Super(Symbolic):
    after: type
    receiver: Value
    kind: type = super


def is_instance(value: Value, classes: Any) -> bool:
    """For a value that is not a union."""
    for cls in classes if isinstance(classes, tuple) else getattr(classes, "__args__", (classes,)):
        if isinstance(cls, type) and (type(cls) not in (type, abc.ABCMeta, EnumType) and not is_record(cls)):
            raise Refusal(f"isinstance with {cls.__name__} is not modelled; test for a class")
    if isinstance(value, Unknown) and value.kind is object:
        raise Refusal(f"the class of {value.why} is not known")
    try:
        return isinstance(value, classes) if is_concrete(value) else issubclass(kind_of(value), classes)
    except TypeError:
        raise Refusal("isinstance needs classes that are known") from None


def exists(ev: Evaluator, value: Value, name: str) -> bool:
    """`hasattr`, for a value that is not a union."""
    form = content(ev, value)
    field = form.fields.get(name, UNBOUND) if isinstance(form, Struct) else UNBOUND
    member = class_member(kind_of(value), name)
    is_uncertain = isinstance(field, Union) and field.may_be_unbound
    if (
        is_uncertain
        or isinstance(value, type | ModuleType | Unknown)
        or own_method(kind_of(value), "__getattr__")
    ):
        raise Refusal(f"whether {name} exists is not modelled here")
    if field is UNBOUND and ev.is_input(value):
        require_constant(ev.file, name, None, "instance")
    if isinstance(value, Enum):
        return name in vars(value) or member is not ABSENT
    return field is not UNBOUND or not (member is ABSENT or isinstance(member, MemberDescriptorType))


def get(ev: Evaluator, value: Value, name: str) -> Value:
    if isinstance(value, Union):
        return _of_union(ev, value, name)
    if isinstance(value, Super):
        return _of_super(ev, value, name)
    if isinstance(value, ModuleType):
        found = getattr(value, name, UNBOUND)
        if not is_library(value.__name__):
            require_constant(getattr(value, "__file__", None) or ev.file, name, found, "global")
        return scopes.bound(ev, found, AttributeError)
    if isinstance(value, type):
        return _of_class(ev, value, name)
    kind = kind_of(value)
    if name == "__class__":
        return kind
    if isinstance(value, Unknown) and not issubclass(kind, str):
        raise Refusal(f"looking into {value.why} is not modelled")
    if (
        is_record(kind)
        or isinstance(value, Enum)
        or kind is SimpleNamespace
        or issubclass(kind, BaseException)
    ):
        return _of_instance(ev, value, kind, name)
    return built_in_attribute(ev, value, kind, name)


def _of_union(ev: Evaluator, value: Union, name: str) -> Value:
    if name in value.fields:
        return value.fields[name]
    kinds = {kind_of(option) for option in value.options}
    if len(kinds) == 1 and is_value_record(kind := next(iter(kinds))) and not records.why_not_modelled(kind):
        if value.is_table and name in getattr(kind, "__dataclass_fields__", getattr(kind, "_fields", ())):
            value.fields[name] = choose(value.tag, [getattr(option, name) for option in value.options])
            return value.fields[name]
        member = class_member(kind, name)
        if len(value.options) > _MOST_CALLS_FOR_A_TABLE and (
            own_method(kind, name) or isinstance(member, property)
        ):
            return _bound_member(ev, member, value, kind, name)
    return ev.each(value, lambda option: get(ev, option, name))


def _of_super(ev: Evaluator, proxy: Super, name: str) -> Value:
    receiver = proxy.receiver
    if isinstance(receiver, Union):
        return ev.each(receiver, lambda option: _of_super(ev, Super(proxy.after, option), name))
    kind = receiver if isinstance(receiver, type) else kind_of(receiver)
    if proxy.after not in kind.__mro__:
        raise Refusal("super() is not modelled in a class that `slots=True` has replaced")
    if name == "__init__":
        bases = kind.__mro__[kind.__mro__.index(proxy.after) + 1 :]
        return Bound(
            Model(records.initialize), (next(base for base in bases if name in vars(base)), receiver)
        )
    return _bound_member(ev, class_member(kind, name, proxy.after), receiver, kind, name)


def _of_class(ev: Evaluator, cls: type, name: str) -> Value:
    member = class_member(cls, name)
    if isinstance(member, classmethod) and is_named_tuple(cls) and name == "_make":
        return built_in_attribute(ev, cls, tuple, name)
    if isinstance(member, classmethod | staticmethod):
        return _bound_member(ev, member, cls, cls, name)
    found = getattr(cls, name, UNBOUND)
    if not is_library(cls.__module__) and not isinstance(found, Enum):
        require_constant(ev.file, name, found, "class")
    return scopes.bound(ev, found, AttributeError)


def _of_instance(ev: Evaluator, value: Value, kind: type, name: str) -> Value:
    member = class_member(kind, name)
    if isinstance(value, Enum):
        if name in ("name", "value") and not _is_own(member):
            return getattr(value, name)
        if name in vars(value):
            require_constant(ev.file, name, vars(value)[name], "class")
            return vars(value)[name]
        return _bound_member(ev, member, value, kind, name)
    if kind is not SimpleNamespace:
        records.require_modelled(kind)
    form = content(ev, value)
    if is_named_tuple(kind):
        if name in kind._fields:  # type: ignore[attr-defined]
            return form.items[kind._fields.index(name)]  # type: ignore[attr-defined]
        if name in ("_replace", "_asdict", "count", "index") and not own_method(kind, name):
            return built_in_attribute(ev, value, tuple, name)
    elif not isinstance(form, Struct):
        raise Refusal(f"looking into this {kind.__name__} is not modelled")
    elif name in form.fields and not isinstance(member, property):
        field = form.fields[name]
        if member is ABSENT or not (field is UNBOUND or (isinstance(field, Union) and field.may_be_unbound)):
            return scopes.bound(ev, field, AttributeError)
        return ev.each(
            field, lambda each: _bound_member(ev, member, value, kind, name) if each is UNBOUND else each
        )
    return _bound_member(ev, member, value, kind, name)


def _is_own(member: Any) -> bool:
    return not is_library(getattr(getattr(member, "fget", None), "__module__", None))


def _bound_member(ev: Evaluator, member: Any, receiver: Value, kind: type, name: str) -> Value:
    if member is ABSENT or isinstance(member, MemberDescriptorType):
        if issubclass(kind, BaseException):
            raise Refusal(f"an exception's {name} is not modelled")
        ev.fail(AttributeError)
    if isinstance(member, FunctionType | CachedFunction):
        return Bound(member, (receiver,))
    if isinstance(member, staticmethod):
        return member.__func__
    if isinstance(member, classmethod):
        return Bound(member.__func__, (kind,))
    if type(member) is property:
        return ev.call(member.fget, [receiver])
    if isinstance(member, functools.cached_property) and is_frozen(kind) and not isinstance(receiver, Ref):
        return ev.call(functools.cache(member.func), [receiver])
    if hasattr(type(member), "__get__"):
        raise Refusal(f"{kind.__name__}.{name} is a kind of attribute that is not modelled")
    require_constant(ev.file, name, member, "instance" if ev.is_input(receiver) else "class")
    return member


def put(ev: Evaluator, owner: Value, name: str, value: Value) -> None:
    def on_one(target: Value) -> None:
        kind = kind_of(target)
        member = class_member(kind, name)
        if is_frozen(kind):
            ev.fail(AttributeError if is_named_tuple(kind) else dataclasses.FrozenInstanceError)
        if type(member) is not property:
            put_field(ev, target, name, value)
        elif member.fset is None:
            ev.fail(AttributeError)
        else:
            ev.call(member.fset, [target, value])

    ev.each(owner, on_one)


def put_field(ev: Evaluator, target: Value, name: str, value: Value) -> None:
    """As `object.__setattr__`."""
    if target is None:
        ev.fail(AttributeError)
    form = content(ev, target) if isinstance(target, Ref) else None
    if not isinstance(form, Struct):
        raise Refusal(
            f"setting {name} on something shared between calls is not modelled; keep it in the state"
        )
    member = class_member(form.kind, name)
    if not isinstance(member, MemberDescriptorType):
        if hasattr(type(member), "__set__"):
            raise Refusal(f"{form.kind.__name__}.{name} is a kind of attribute that is not modelled")
        if not form.kind.__dictoffset__:
            ev.fail(AttributeError)
    ev.write(target, Struct(form.kind, {**form.fields, name: value}))
