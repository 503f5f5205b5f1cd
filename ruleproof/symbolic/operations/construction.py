"""Calling a class: records, objects, exceptions and enums."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Mapping, Sequence
from enum import Enum, Flag
from functools import partial
from typing import Any

from ruleproof import logic
from ruleproof.caching import cache
from ruleproof.declarations.binding import bound_to
from ruleproof.declarations.contracts import invariants_of
from ruleproof.declarations.lazy import signature_of
from ruleproof.declarations.schemas.of_pydantic import base_model
from ruleproof.declarations.schemas.reading import schema_of
from ruleproof.declarations.types.annotations import init_var_type
from ruleproof.declarations.types.bounds import is_narrowed
from ruleproof.declarations.types.classes import built_in_base, is_library, is_record
from ruleproof.declarations.types.model import is_frozen, is_named_tuple
from ruleproof.declarations.types.wrappers import wrapping_of
from ruleproof.project.constancy.objects import Owner, Role, home_of
from ruleproof.runtime import rules
from ruleproof.symbolic.datamodel.concretize import run_concretely
from ruleproof.symbolic.datamodel.equality import equal
from ruleproof.symbolic.operations.schemas import of_attrs, of_pydantic
from ruleproof.symbolic.state.classes import (
    class_member,
    generating_dataclass,
    own_method,
    require_modelled,
)
from ruleproof.symbolic.state.constants import read_default, read_member, require_member
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.members import first_home, has_listed_metaclass
from ruleproof.symbolic.state.unions import first_of, nominal_classes_of
from ruleproof.symbolic.state.values import ABSENT, Ref, Refusal, Value, nominal_class_of
from ruleproof.symbolic.values.derived import Derived, require_transparent
from ruleproof.symbolic.values.records import Struct, record_of
from ruleproof.symbolic.values.sequences import tuple_of
from ruleproof.symbolic.values.unbounded.unchecked import checking


def construct(ev: Evaluator, cls: Any, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    if issubclass(cls, Enum):
        return _member(ev, cls, args, kwargs)
    if issubclass(cls, BaseException):
        return _exception(ev, cls, args, kwargs)
    if not is_library(cls.__module__) and wrapping_of(cls) and has_listed_metaclass(cls):
        require_member(cls, "__new__")
        return _by_own_new(ev, cls, args, kwargs)
    if built_in_base(cls):
        require_transparent(cls)
        require_member(cls, "__new__")
        return ev.call(cls.__new__, (cls, *args), kwargs)
    if not is_record(cls):
        raise Refusal(f"{cls.__name__} is not modelled")
    require_modelled(cls)
    if own_method(cls, "__new__"):
        return _by_own_new(ev, cls, args, kwargs)
    if inspect.isabstract(cls):
        ev.flow.fail(TypeError)
    if is_named_tuple(cls):
        return checked(ev, record_of(cls, _bind(ev, cls, _signature(cls.__new__), args, kwargs)))
    ref = ev.heap.new(Struct(cls, {}))
    run = partial(_initialize_new, ev, ref, args, kwargs)
    rules.while_busy(ev.contracts, ref, rules.unsettling, ev.contracts, ref, run)
    return checked(ev, _frozen(ev, ref) if is_frozen(cls) else ref)


def _by_own_new(ev: Evaluator, cls: Any, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    """What `__new__` returns is initialized only if it is an instance of the class."""

    def finish(made: Value) -> Value:
        if cls not in nominal_class_of(made).__mro__:
            return made
        if not isinstance(made, Ref):
            raise Refusal(f"{cls.__name__}.__new__ gives an object that is shared, which is not modelled")
        require_member(made.cls, "__init__")
        if first_home(made.cls, "__init__") is not object:
            run = partial(_initialize_new, ev, made, args, kwargs)
            rules.while_busy(ev.contracts, made, rules.unsettling, ev.contracts, made, run)
        return checked(ev, made)

    return ev.flow.each(ev.call(cls.__new__, (cls, *args), kwargs), finish)


def allocate_instance(ev: Evaluator, base: type, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    """The `__new__` of `object`, `int`, `str` or `tuple`."""
    cls, given = args[0] if args else None, args[1:]
    if isinstance(cls, type) and built_in_base(cls) is base and not kwargs:
        require_transparent(cls)
        is_as_it_is = len(given) == 1 and nominal_classes_of(given) == {base}
        content = given[0] if is_as_it_is else ev.call(base, given)
        if fingerprint(content) != CHANGEABLE:
            return Derived(cls, content)
    elif isinstance(cls, type) and base is object and is_record(cls) and not (given or kwargs):
        require_modelled(cls)
        if own_method(cls, "__new__"):
            return ev.flow.fail(TypeError) if inspect.isabstract(cls) else ev.heap.new(Struct(cls, {}))
    raise Refusal(f"this call of {base.__name__}.__new__ is not modelled")


def checked(ev: Evaluator, instance: Value) -> Value:
    with checking(instance):
        rules.check_record(ev.contracts, instance)
    return instance


def _frozen(ev: Evaluator, ref: Ref) -> Value:
    """The finished record. Its object is kept only if a user's code may have seen `self`."""
    value = Struct.of(ev, ref).lowered()
    if not own_method(ref.cls, "__init__") and not (hasattr(ref.cls, "__post_init__") or schema_of(ref.cls)):
        ev.heap.discard([ref])
    return value


@cache
def _signature(method: Any) -> inspect.Signature:
    signature = signature_of(method)
    return signature.replace(parameters=list(signature.parameters.values())[1:])


def _bind(
    ev: Evaluator, cls: type, signature: inspect.Signature, args: Sequence[Value], kwargs: Mapping[str, Value]
) -> dict[str, Value]:
    try:
        bound = bound_to(signature, args, kwargs)
    except TypeError:
        ev.flow.fail(TypeError)
    for name, parameter in signature.parameters.items():
        if name not in bound.arguments:
            read_default(ev.assumptions, home_of(Owner(Role.CLASS, cls)), name, parameter.default)
    bound.apply_defaults()
    return dict(bound.arguments)


def _initialize_new(ev: Evaluator, ref: Ref, args: Sequence[Value], kwargs: Mapping[str, Value]) -> None:
    require_member(ref.cls, "__init__")
    owner = next(base for base in ref.cls.__mro__ if "__init__" in vars(base))
    result = initialize(ev, owner, ref, *args, **kwargs)
    ev.flow.each(result, lambda each: None if each is None else ev.flow.fail(TypeError))


def initialize(ev: Evaluator, owner: Any, ref: Ref, /, *args: Value, **kwargs: Value) -> Value:
    """Run the `__init__` that stands in the class `owner`."""
    method = vars(owner)["__init__"]
    is_a_known_error = issubclass(owner, BaseException) and is_library(owner.__module__)
    if own_method(owner, "__init__") or (is_a_known_error and inspect.isfunction(method)):
        return ev.call(method, (ref, *args), kwargs)
    if is_a_known_error and not kwargs:
        ev.heap.write(ref, Struct.of(ev, ref).with_fields({"args": tuple_of(*args)}))
    elif (schema := schema_of(ref.cls)) is not None and first_home(owner, "__init__") is not object:
        _initialize_by_library(ev, schema.is_pydantic, owner, ref, args, kwargs)
    elif home := generating_dataclass(owner, "__init__"):
        _fill_fields(ev, home, ref, _bind(ev, home, _signature(method), args, kwargs))
    elif inspect.unwrap(method) is not object.__init__:
        raise Refusal(f"the constructor of {owner.__name__} is not modelled")
    elif args or kwargs:
        ev.flow.fail(TypeError)
    return None


def _initialize_by_library(
    ev: Evaluator, is_pydantic: bool, owner: Any, ref: Ref, args: Sequence[Value], kwargs: Mapping[str, Value]
) -> None:
    home = first_home(owner, "__init__")
    if not is_pydantic:
        try:
            given = bound_to(_signature(owner.__init__), args, kwargs).arguments
        except TypeError:
            ev.flow.fail(TypeError)
        return of_attrs.initialize(ev, home, ref, given)
    between = ref.cls.__mro__[ref.cls.__mro__.index(owner) :]
    if home is not base_model() or any(own_method(each, "__init__") for each in between):
        raise Refusal(f"the constructor of {owner.__name__} is not modelled")
    if args:
        ev.flow.fail(TypeError)
    return of_pydantic.initialize(ev, ref, kwargs)


def _fill_fields(ev: Evaluator, owner: Any, ref: Ref, given: dict[str, Value]) -> None:
    fields = dict(Struct.of(ev, ref).fields)
    for field in dataclasses.fields(owner):
        value: Any = given.pop(field.name, field.default)
        is_left_out = value is dataclasses.MISSING or type(value).__name__ == "_HAS_DEFAULT_FACTORY_CLASS"
        if not is_left_out:
            fields[field.name] = value if field.init else _fixed_default(ev, owner, ref, field)
        elif field.default_factory is not dataclasses.MISSING:
            fields[field.name] = ev.call(field.default_factory)
    ev.heap.write(ref, Struct(ref.cls, fields))
    _require_within_types(ev, owner, given, "InitVar")
    if issubclass(owner, BaseException):  # An exception is no record, so nothing else checks its fields.
        declared = {name: fields[name] for name in owner.__dataclass_fields__ if name in fields}
        _require_within_types(ev, owner, declared, "field")
    if hasattr(owner, "__post_init__"):
        # The `InitVar`s are passed as they are declared, though the signature has keyword-only ones last.
        passed = [given[name] for name in owner.__dataclass_fields__ if name in given]
        finish = partial(ev.call, ev.attribute(ref, "__post_init__"), passed)
        # That another instance is invalid must not pass for a fault of this one.
        ev.summaries.doubting_if_nested((ref.cls, "__post_init__"), finish)


def _fixed_default(ev: Evaluator, owner: type, ref: Ref, field: dataclasses.Field[Any]) -> Value:
    """Without slots, `__init__` does not assign a field with `init=False`, so it is read from the class."""
    if "__slots__" in vars(owner):
        return read_member(ev.assumptions, owner, field.name, field.default)
    member = class_member(ref.cls, field.name)
    if member is ABSENT or hasattr(type(member), "__get__") or field.name in Struct.of(ev, ref).fields:
        raise Refusal(f"the field {field.name} with init=False is not modelled here; use default_factory")
    return read_member(ev.assumptions, ref.cls, field.name, member)


def _require_within_types(ev: Evaluator, owner: type, values: Mapping[str, Value], noun: str) -> None:
    for name, value in values.items():
        if is_narrowed(expected := init_var_type(owner, name)):
            is_outside = logic.negate(ev.contracts.fits(value, expected))
            ev.flow.refuse_if(is_outside, f"the {noun} {name} may be outside {expected}")


def _exception(ev: Evaluator, cls: type, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    # These read their arguments. An OSError does so only if it has several.
    is_special = issubclass(cls, SyntaxError | UnicodeError | BaseExceptionGroup | StopIteration)
    if (is_special and args) or (issubclass(cls, OSError) and len(args) > 1):
        raise Refusal(f"{cls.__name__} with arguments is not modelled inside `try`")
    require_modelled(cls)
    if invariants_of(cls):
        raise Refusal(f"the invariant of the exception {cls.__name__} is not modelled")
    ref = ev.heap.new(Struct(cls, {"args": tuple_of(*args)}))
    _initialize_new(ev, ref, args, kwargs)
    return ref


def _member(ev: Evaluator, cls: type[Enum], args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    require_modelled(cls)
    if len(args) != 1 or kwargs or own_method(cls, "_missing_"):
        raise Refusal(f"{cls.__name__}(…) is modelled for one value, without _missing_")
    if issubclass(cls, Flag):
        return run_concretely(ev, cls, args)
    for each in cls:
        read_member(ev.assumptions, cls, each.name, each)
    hits = [(logic.either(equal(ev, args[0], each._value_), equal(ev, args[0], each)), each) for each in cls]
    ev.flow.fail_if(logic.negate(logic.any_of(hit for hit, _ in hits)), ValueError)
    return first_of(hits)
