"""The schema of an attrs class. The prover evaluates the predicates here."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import EnumType
from functools import partial
from typing import Any

import annotated_types as marks

from ruleproof.declarations.schemas.model import LIBRARIES, MISSING, Among, Member, Schema, package_of

_BOUNDS = {">=": marks.Ge, ">": marks.Gt, "<=": marks.Le, "<": marks.Lt}
_CONSTANTS = (int, bool, str, float, type(None))


@dataclass(frozen=True, eq=False)
class Rule:
    """One validator. Without a test, it is the user's own or one that is not understood."""

    validator: Any
    is_optional: bool
    """None passes it."""
    test: Callable[[Any], object] | None = None
    error: type[Exception] = ValueError
    mark: object = None

    @property
    def is_the_users(self) -> bool:
        return type(self.validator).__module__.partition(".")[0] not in LIBRARIES


def rules_in(validator: Any, is_optional: bool = False) -> Iterator[Rule]:
    """The validators that this one consists of, in the order in which they run."""
    rule = partial(Rule, validator, is_optional)
    match type(validator).__name__ if type(validator).__module__.startswith("attr.") else None:
        case "_AndValidator":
            yield from (each for part in validator._validators for each in rules_in(part, is_optional))
        case "_OptionalValidator":
            yield from rules_in(validator.validator, True)
        case "_NumberValidator" if type(validator.bound).__hash__ is not None:
            mark = _BOUNDS[validator.compare_op](validator.bound)
            yield rule(partial(compares, validator.compare_func, validator.bound), mark=mark)
        case "_MinLengthValidator":
            yield rule(partial(is_long, validator.min_length), mark=marks.MinLen(validator.min_length))
        case "_MaxLengthValidator":
            yield rule(partial(is_short, validator.max_length), mark=marks.MaxLen(validator.max_length))
        case "_InstanceOfValidator":
            yield rule(partial(is_instance, validator.type), TypeError)
        case "_InValidator" if _are_constants(validator.options):
            options = tuple(validator.options)
            yield rule(partial(is_among, options), mark=Among(options))
        case "_InValidator" if type(validator.options) is range and validator.options.step == 1:
            within = marks.Interval(ge=validator.options.start, lt=validator.options.stop)
            yield rule(partial(is_among, validator.options), mark=within)
        case _ if validator is not None:
            yield rule()


def _are_constants(options: Any) -> bool:
    return type(options) in (tuple, frozenset) and all(
        type(each) in _CONSTANTS or isinstance(type(each), EnumType) for each in options
    )


def compares(relation: Any, bound: Any, value: Any) -> object:
    return relation(value, bound)


def is_long(least: int, value: Any) -> bool:
    return len(value) >= least


def is_short(most: int, value: Any) -> bool:
    return len(value) <= most


def is_instance(classes: Any, value: Any) -> bool:
    return isinstance(value, classes)


def is_among(options: Any, value: Any) -> bool:
    return value in options


def setters_of(cls: Any, name: str) -> list[str]:
    """What an assignment goes through: `convert`, `validate` and `frozen`, or `?` for any other hook."""

    def flattened(hook: Any) -> list[str]:
        if getattr(hook, "__module__", None) != "attr.setters":
            return ["?"]
        if hook.__name__ != "wrapped_pipe":
            return [hook.__name__]
        return [each for part in _captured(hook, "setters", ["?"]) for each in flattened(part)]

    assign = inspect.unwrap(cls.__setattr__)
    if assign is object.__setattr__:
        return []
    hooks = _captured(assign, "sa_attrs", None) if package_of(assign) == "attr" else None
    return ["?"] if hooks is None else flattened(hooks[name][1]) if name in hooks else []


def _captured(function: Any, name: str, default: Any) -> Any:
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    return cells[name].cell_contents if name in cells else default


def factory_of(attribute: Any) -> Any:
    return attribute.default if type(attribute.default) is sys.modules["attr"].Factory else None


def is_frozen(cls: Any) -> bool:
    return getattr(inspect.unwrap(cls.__setattr__), "__name__", None) == "_frozen_setattrs"


def read_schema(cls: Any) -> Schema:
    attr, attributes = sys.modules["attr"], cls.__attrs_attrs__
    home = next(base for base in cls.__mro__ if "__attrs_attrs__" in vars(base))
    constructor = inspect.unwrap(cls.__init__)
    is_its_own = package_of(constructor) == "attr" and constructor is inspect.unwrap(home.__init__)
    is_opaque = not is_its_own or "__attrs_init__" in vars(home) or attr.validators.get_disabled()
    members = {each.name: _member(cls, each, is_opaque) for each in attributes}
    own = [rule.validator for each in attributes for rule in rules_in(each.validator) if rule.is_the_users]
    own += [made.factory for each in attributes if (made := factory_of(each)) and made.takes_self]
    own += [each.converter for each in attributes if getattr(each.converter, "takes_self", False)]
    finishers = (cls.__attrs_post_init__,) if hasattr(home, "__attrs_post_init__") else ()
    reshapes = bool(finishers) or any(each.converter for each in attributes)
    why = "its own constructor" if is_opaque else next(_unmodelled_options(cls), None)
    return Schema(cls, members, is_frozen(cls), False, why, finishers, tuple(own), is_opaque, reshapes)


def _unmodelled_options(cls: Any) -> Iterator[str]:
    if issubclass(cls, BaseException):
        yield "an exception among its bases"
    code = inspect.unwrap(cls.__init__).__code__
    if "_attrs_cached_hash" in (*code.co_consts, *code.co_names):
        yield "the option cache_hash"
    if hasattr(cls, "__attrs_pre_init__"):
        yield "__attrs_pre_init__"
    for each in cls.__attrs_attrs__:
        if each.eq_key or each.order_key or each.hash is not None or callable(each.repr):
            yield f"its own way to compare, hash or show {each.name}"


def _member(cls: Any, attribute: Any, is_opaque: bool) -> Member:
    nothing, factory = sys.modules["attr"].NOTHING, factory_of(attribute)
    is_validated = not is_opaque and (attribute.init or attribute.default is not nothing)
    rules = list(rules_in(attribute.validator)) if is_validated else []
    classes = [each for each in rules if each.error is TypeError and isinstance(each.validator.type, type)]
    stated = (each.validator.type | None if each.is_optional else each.validator.type for each in classes)
    setters = setters_of(cls, attribute.name)
    has_plain_default = not (attribute.default is nothing or factory or attribute.converter)
    return Member(
        attribute.name,
        getattr(attribute, "alias", attribute.name.lstrip("_")) if attribute.init else None,
        next(stated, MISSING) if attribute.type is None else attribute.type,
        tuple(each.mark for each in rules if each.mark is not None),
        any(each.test and not each.is_optional and not _lets_none_pass(each.test) for each in rules),
        attribute.default if has_plain_default else MISSING,
        attribute.default is not nothing and not has_plain_default,
        attribute.converter,
        validators=tuple(each.validator for each in rules if each.is_the_users and not each.is_optional),
        is_guarded=is_frozen(cls) or "frozen" in setters or setters[-1:] == ["validate"],
        is_compared=attribute.eq,
        is_shown=bool(attribute.repr),
    )


def _lets_none_pass(test: Callable[[Any], object]) -> bool:
    try:
        return bool(test(None))
    except TypeError:
        return False


def repair_super(cls: type) -> None:
    """attrs points `super()` at the slotted class that it makes, but does not look under our wrappers."""
    for member in vars(cls).values():
        accessors: Any = (member.fget, member.fset) if isinstance(member, property) else (member,)
        for each in (inspect.unwrap(each) for each in accessors if hasattr(each, "__wrapped__")):
            if inspect.isfunction(each) and "__class__" in each.__code__.co_freevars:
                cell = (each.__closure__ or ())[each.__code__.co_freevars.index("__class__")]
                if is_replaced_by(cell.cell_contents, cls):
                    cell.cell_contents = cls


def is_replaced_by(old: type, new: type) -> bool:
    """Whether `new` is the slotted class that attrs has made from the class statement of `old`."""
    is_alike = (old.__module__, old.__qualname__, old.__bases__) == (
        new.__module__,
        new.__qualname__,
        new.__bases__,
    )
    is_made = "__attrs_attrs__" in vars(new) and "__slots__" in vars(new)
    return is_alike and is_made and "__attrs_attrs__" not in vars(old)
