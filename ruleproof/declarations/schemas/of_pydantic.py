"""The schema of a model of pydantic 2, and how to make an instance with given fields."""

from __future__ import annotations

import ast
import contextlib
import inspect
import sys
import typing
from collections.abc import Collection, Iterable, Mapping
from types import UnionType
from typing import Any

import annotated_types as marks

from ruleproof.declarations.footprints import parameters_of, plain_method
from ruleproof.declarations.schemas.model import MISSING, Member, Schema, returns_its_argument

EMPTY = (list, set, dict, tuple, frozenset)
"""The factories of defaults that are known to give an empty collection."""
_LIMITS = {marks.Ge: "ge", marks.Gt: "gt", marks.Le: "le", marks.Lt: "lt", marks.MultipleOf: "multiple_of"}
_BOUNDS = (*_LIMITS.values(), "min_length", "max_length")


def base_model() -> Any:
    """pydantic's `BaseModel`, or None if no code has imported it."""
    found = getattr(sys.modules.get("pydantic.main"), "BaseModel", None)
    return found if hasattr(found, "model_construct") else None


def is_frozen(cls: Any) -> bool:
    return bool(cls.model_config.get("frozen"))


def read_schema(cls: Any) -> Schema:
    if not cls.__pydantic_complete__:  # As at its first use, now that the names in it are defined.
        cls.model_rebuild(raise_errors=False, _parent_namespace_depth=0)
    decorators, config = cls.__pydantic_decorators__, cls.model_config
    of_the_model = list(decorators.model_validators.values())
    is_opaque = bool(decorators.validators or decorators.root_validators) or any(
        each.info.mode == "wrap" or (each.info.mode == "after" and not _returns_self(each.func))
        for each in of_the_model
    )
    members = {name: _member(cls, name, each, is_opaque) for name, each in cls.model_fields.items()}
    finishers = [cls.model_post_init] * (cls.model_post_init is not base_model().model_post_init)
    finishers += [each.func for each in of_the_model if each.info.mode == "after"]
    reshapes = bool(of_the_model or finishers or decorators.field_validators) or any(
        each.is_transformed or any(map(_mode_of, _marks_of(cls.model_fields[name])))
        for name, each in members.items()
    )
    unmodelled = {
        "private attributes": cls.__private_attributes__,
        "type parameters": any(cls.__pydantic_generic_metadata__.values()),
        'the option extra="allow"': config.get("extra") == "allow",
        "the option use_enum_values": config.get("use_enum_values"),
    }
    why = next((text for text, is_there in unmodelled.items() if is_there), None)
    return Schema(cls, members, is_frozen(cls), True, why, tuple(finishers), (), is_opaque, reshapes)


def _returns_self(function: Any) -> bool:
    """A validator of the model may assign its fields, which is seen as any other assignment is."""
    if (plain := plain_method(function)) is None:
        return False
    results = (each.value for each in ast.walk(plain[1]) if isinstance(each, ast.Return))
    return all([getattr(each, "id", None)] == parameters_of(plain[1])[:1] for each in results)


def _marks_of(field: Any) -> list[Any]:
    """Those of the field itself, and those at any depth of its annotation."""
    found, pending = [], [field.annotation, *field.metadata]
    for each in pending:
        found.append(each)
        is_field = type(each).__name__ == "FieldInfo"
        pending += each.metadata if is_field else typing.get_args(each)
        pending += [each.__value__] if hasattr(each, "__value__") and found.count(each) == 1 else []
    return found


def _mode_of(mark: object) -> str | None:
    """When the mark runs code of its own. What skips or replaces validation counts as `plain`."""
    name = getattr(mark if isinstance(mark, type) else type(mark), "__name__", "")
    if name in ("BeforeValidator", "AfterValidator"):
        return name.removesuffix("Validator").lower()
    is_case_changed = any(getattr(mark, each, None) is True for each in ("to_lower", "to_upper"))
    is_a_type = typing.get_origin(mark) is not None or (isinstance(mark, type) and name != "SkipValidation")
    has_schema = not is_a_type and hasattr(mark, "__get_pydantic_core_schema__")
    return "plain" if is_case_changed or (has_schema and not name.endswith("Serializer")) else None


def _member(cls: Any, name: str, field: Any, is_opaque: bool) -> Member:
    config = cls.model_config
    steps = [(mode, getattr(each, "func", None)) for each in _marks_of(field) if (mode := _mode_of(each))]
    outermost = [each.func for each in field.metadata if _mode_of(each) == "after"]
    for each in cls.__pydantic_decorators__.field_validators.values():
        if name in each.info.fields or "*" in each.info.fields:
            steps.append((each.info.mode, each.func))
            outermost += [each.func] * (each.info.mode == "after")
    depth = sum(map(_may_be_a_container, _marks_of(field)))
    is_transformed = (
        is_opaque
        or _repeats_a_bound(field.annotation, field.metadata)
        or any(
            mode != "before" and not (mode == "after" and _only_checks(each, depth)) for mode, each in steps
        )
        or bool(config.get("str_to_lower") or config.get("str_to_upper"))
    )
    has_factory = field.default_factory is not None
    default = MISSING if field.is_required() or has_factory else field.default
    is_checked = not (is_transformed or has_factory)
    return Member(
        name,
        name,
        field.annotation,
        tuple(each for each in field.metadata if _is_exact(each, field.annotation)),
        default=default,
        has_factory=has_factory,
        is_transformed=is_transformed,
        validators=tuple(outermost) if is_checked else (),
        is_guarded=bool(config.get("frozen") or config.get("validate_assignment") or field.frozen),
        is_shown=field.repr,
    )


def _may_be_a_container(part: object) -> bool:
    cls = typing.get_origin(part) or part
    is_collection = isinstance(cls, type) and issubclass(cls, Collection)
    return is_collection and cls not in (str, bytes, tuple, frozenset)


def _repeats_a_bound(annotation: Any, around: Iterable[Any], aliases: tuple[object, ...] = ()) -> bool:
    """Of two bounds of one kind on one value, pydantic keeps only one, even if that is the looser."""
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        return _repeats_a_bound(parts[0], [*around, *parts[1:]], aliases)
    if (aliased := getattr(annotation, "__value__", getattr(annotation, "__supertype__", None))) is not None:
        return annotation not in aliases and _repeats_a_bound(aliased, around, (*aliases, annotation))
    given = [part for each in around for part in (each.metadata if hasattr(each, "metadata") else [each])]
    if any(sum(getattr(each, name, None) is not None for each in given) > 1 for name in _BOUNDS):
        return True
    passed = given if origin in (typing.Union, UnionType) else []
    return any(_repeats_a_bound(each, passed, aliases) for each in parts)


def _only_checks(validator: Any, depth: int) -> bool:
    is_bound = inspect.ismethod(validator)
    return returns_its_argument(validator.__func__ if is_bound else validator, is_bound, depth)


def _is_exact(mark: object, annotation: object) -> bool:
    """pydantic converts a limit to the field's class, and lets a float be nearly a multiple."""
    if type(mark) not in _LIMITS:
        return True
    limit = getattr(mark, _LIMITS[type(mark)])
    classes = {annotation, *typing.get_args(annotation)} if type(annotation).__hash__ is not None else set()
    if isinstance(mark, marks.MultipleOf):
        return int in classes and float not in classes and type(limit) is int
    return type(limit) is int or type(limit) in classes


def validated(cls: Any, fields: Mapping[str, Any]) -> Any:
    """The instance that validation makes of these fields, whatever their aliases are."""
    instance, validate = object.__new__(cls), cls.__pydantic_validator__.validate_python
    if "by_name" in inspect.signature(base_model().model_validate).parameters:
        validate(dict(fields), self_instance=instance, by_alias=False, by_name=True)
    else:
        aliases = {name: each.validation_alias for name, each in cls.model_fields.items()}
        named = {aliases[name] if isinstance(aliases[name], str) else name: fields[name] for name in fields}
        validate(named, self_instance=instance)
    return instance


def assembled(cls: Any, fields: Mapping[str, Any]) -> Any:
    """An instance with just these fields. Validation runs only if it has private attributes to set."""
    # Where validation refuses the fields, the engines find that too, and never use the instance.
    with contextlib.suppress(Exception):
        if cls.__private_attributes__:
            vars(instance := validated(cls, fields)).update(fields)
            return instance
    instance = object.__new__(cls)
    object.__setattr__(instance, "__dict__", dict(fields))
    object.__setattr__(instance, "__pydantic_fields_set__", set(fields))
    object.__setattr__(
        instance, "__pydantic_extra__", {} if cls.model_config.get("extra") == "allow" else None
    )
    object.__setattr__(instance, "__pydantic_private__", {} if cls.__private_attributes__ else None)
    return instance


def is_plain_model(cls: type) -> bool:
    """Whether the only class of pydantic's that it inherits from is `BaseModel`."""
    theirs = [each for each in cls.__mro__ if each.__module__.startswith("pydantic")]
    return theirs == [base_model()] and cls is not base_model()
