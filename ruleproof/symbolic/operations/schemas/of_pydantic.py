"""Validation by pydantic, read from the schema that its core runs.

A value is followed only if it already has the class that its field wants, so no coercion is modelled. Each
kind of schema lists the options that it covers, and any other is refused.
"""

from __future__ import annotations

import sys
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import annotated_types as marks

from ruleproof import logic
from ruleproof.caching import cache
from ruleproof.declarations.schemas.model import Schema
from ruleproof.declarations.schemas.of_attrs import is_among
from ruleproof.declarations.types.bounds import constrained
from ruleproof.declarations.types.model import ANYTHING, Collection, OneOf, Opaque, Refined, Type, Union
from ruleproof.symbolic.datamodel.equality import identical
from ruleproof.symbolic.operations.schemas import validation
from ruleproof.symbolic.operations.schemas.validation import INVALID, has_class, is_encodable
from ruleproof.symbolic.operations.typecheck import fits
from ruleproof.symbolic.state.constants import read_member
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Ref, Refusal, Value
from ruleproof.symbolic.values.records import Struct

_REMARKS = {"type", "metadata", "ref", "serialization", "strict"}
_OPTIONS = {
    "none": "",
    "bool": "",
    "int": "ge gt le lt multiple_of",
    "float": "ge gt le lt",
    "str": "min_length max_length",
    "literal": "expected",
    "enum": "cls members sub_type",
    "model": "cls schema custom_init root_model config post_init generic_origin",
    "nullable": "schema",
    "list": "items_schema min_length max_length",
    "set": "items_schema min_length max_length",
    "frozenset": "items_schema min_length max_length",
    "tuple": "items_schema variadic_item_index min_length max_length",
    "dict": "keys_schema values_schema min_length max_length",
    "function-after": "function schema",
    "function-before": "function schema json_schema_input_schema",
    "default": "schema default default_factory default_factory_takes_data",
    "model-field": "schema validation_alias serialization_alias serialization_exclude frozen",
    "model-fields": "fields model_name computed_fields",
}
_CONFIGURATION = {
    *("frozen", "validate_assignment", "extra", "title", "strict", "from_attributes", "json_schema_extra"),
    *("arbitrary_types_allowed", "protected_namespaces", "alias_generator", "serialize_by_alias"),
    *("populate_by_name", "validate_by_name", "validate_by_alias", "use_attribute_docstrings"),
}
_CLASSES = {"none": type(None), "bool": bool, "int": int, "float": float, "str": str}
_COLLECTIONS = {each.__name__: each for each in (list, set, frozenset, tuple, dict)}


_MARKS: dict[str, Any] = {"ge": marks.Ge, "gt": marks.Gt, "le": marks.Le, "lt": marks.Lt}
_MARKS |= {"multiple_of": marks.MultipleOf, "min_length": marks.MinLen, "max_length": marks.MaxLen}


class _Check(NamedTuple):
    exact: Type
    """The values that need no coercion."""
    valid: Type
    """Which of those pass."""


def _of_class(cls: type, base: Type = ANYTHING) -> Type:
    return Refined(base, partial(has_class, cls), cls.__name__)


def validation_error() -> type[Exception]:
    return sys.modules["pydantic_core"].ValidationError  # type: ignore[no-any-return]


class _Model:
    def __init__(self, cls: Any) -> None:
        self.cls, self.config, top = cls, cls.model_config, cls.__pydantic_core_schema__
        if not (cls.__pydantic_complete__ and self.config.keys() <= _CONFIGURATION):
            option = min(self.config.keys() - _CONFIGURATION, default="a name that was not yet defined")
            raise Refusal(f"validation of {cls.__name__} with {option} is not modelled")
        self.definitions = {each["ref"]: each for each in top.get("definitions", ())}
        top = self.read(top["schema"] if top["type"] == "definitions" else top)
        self.checks: dict[int, _Check] = {}
        self.finishers: list[Any] = []
        while top["type"] == "function-after":
            self.finishers.insert(0, self.function_of(top))
            top = self.read(top["schema"])
        if top["type"] != "model" or (inner := self.read(top["schema"]))["type"] != "model-fields":
            raise Refusal(f"a model_validator of {cls.__name__} with mode='before' is not modelled")
        self.post_init = top.get("post_init")
        self.fields = {name: self.read(each) for name, each in inner["fields"].items()}

    def read(self, schema: Any) -> Any:
        schema = self.definitions[schema["schema_ref"]] if schema["type"] == "definition-ref" else schema
        kind = schema["type"]
        others = sorted(schema.keys() - _REMARKS - set(_OPTIONS.get(kind, "").split()))
        if others or kind not in _OPTIONS:
            what = f"the option {others[0]}" if kind in _OPTIONS else f"a schema of the kind {kind}"
            raise Refusal(f"validation of {self.cls.__name__} with {what} is not modelled")
        return schema

    def function_of(self, schema: Any) -> Any:
        if schema["function"]["type"] != "no-info":
            raise Refusal(f"a validator of {self.cls.__name__} that takes `info` is not modelled")
        return schema["function"]["function"]

    def check_of(self, given: Any, is_item: bool = False) -> _Check:
        """For a schema that runs no function of the user's."""
        schema = self.read(given)
        if id(schema) not in self.checks or is_item:
            exact, valid = self._unbounded(schema, is_item)
            for name in (each for each in _MARKS if each in schema):
                if type(schema[name]) not in (int, _CLASSES.get(schema["type"])):
                    raise Refusal(f"the limit {name}={schema[name]!r} in {self.cls.__name__} is not modelled")
                valid = constrained(valid, _MARKS[name](schema[name]))
                exact = Refined(exact, is_encodable, "UTF-8") if schema["type"] == "str" else exact
            self.checks[id(schema)] = _Check(exact, valid)
        return self.checks[id(schema)]

    def _unbounded(self, schema: Any, is_item: bool) -> _Check:
        kind = schema["type"]
        if kind == "nullable":
            return _Check(
                *(Union((OneOf((None,)), each)) for each in self.check_of(schema["schema"], is_item))
            )
        if kind in _CLASSES:
            return _Check(_of_class(_CLASSES[kind]), ANYTHING)
        if kind == "literal" and len(classes := set(map(type, options := tuple(schema["expected"])))) == 1:
            return _Check(_of_class(classes.pop()), Refined(ANYTHING, partial(is_among, options), "listed"))
        if kind == "enum" or (kind == "model" and "revalidate_instances" not in schema["cls"].model_config):
            return _Check(Opaque(schema["cls"], (schema["cls"],)), ANYTHING)
        if kind in _COLLECTIONS and not is_item:  # One inside another would be copied too.
            names = ("keys_schema", "values_schema") if kind == "dict" else ("items_schema",)
            parts = [schema.get(name, {"type": "any"}) for name in names]
            if kind == "tuple":
                parts = parts[0] if schema.get("variadic_item_index") == 0 and len(parts[0]) == 1 else []
            if checks := [self.check_of(each, is_item=True) for each in parts]:
                cls = _COLLECTIONS[kind]
                exact, valid = (Collection(cls, *row) for row in zip(*checks, strict=True))
                return _Check(_of_class(cls, exact), valid)
        raise Refusal(f"validation of this {kind} in {self.cls.__name__} is not modelled")

    def validated(self, ev: Evaluator, given: Any, value: Value) -> Value:
        """The value that the field gets, or `INVALID`."""
        kind = (schema := self.read(given))["type"]

        def unless_invalid(found: Value, then: Any) -> Value:
            return ev.flow.each(found, lambda each: each if each is INVALID else then(each))

        def by_function(each: Value) -> Value:
            return ev.call(validation.result_of, [self.function_of(schema), each])

        if kind in ("model-field", "default"):
            return self.validated(ev, schema["schema"], value)
        if kind == "function-before":
            return unless_invalid(by_function(value), partial(self.validated, ev, schema["schema"]))
        if kind == "function-after":
            return unless_invalid(self.validated(ev, schema["schema"], value), by_function)
        if kind == "nullable":
            inner = partial(self.validated, ev, schema["schema"])
            return ev.flow.each(value, lambda each: None if each is None else inner(each))
        return ev.flow.each(value, partial(self._checked, ev, schema))

    def _checked(self, ev: Evaluator, schema: Any, value: Value) -> Value:
        kind, (exact, valid) = schema["type"], self.check_of(schema)
        if value is None and kind not in ("none", "literal", "enum"):
            return INVALID
        reason = f"what pydantic makes of this value for a field of the kind {kind} is not modelled"
        ev.flow.refuse_if(logic.negate(fits(ev, value, exact)), reason)
        is_copied = kind in ("list", "set", "dict")
        return ev.flow.branch(
            fits(ev, value, valid),
            lambda: ev.call(_COLLECTIONS[kind], [value]) if is_copied else value,
            lambda: INVALID,
        )

    def default(self, ev: Evaluator, name: str) -> Value:
        schema = self.read(self.fields[name]["schema"])
        if schema["type"] != "default":
            return INVALID
        if "default_factory" in schema and not schema.get("default_factory_takes_data"):
            return ev.call(schema["default_factory"])
        if type(default := schema.get("default", schema)) in (list, set, dict) and not default:
            return ev.call(type(default))
        if type(default).__hash__ is None:
            raise Refusal(f"the default of {self.cls.__name__}.{name} is not modelled")
        return read_member(ev.assumptions, self.cls, name, default)

    def keywords(self, name: str) -> list[str]:
        alias, config = self.fields[name].get("validation_alias"), self.config
        if not isinstance(alias, str | None):
            raise Refusal(f"the alias of {self.cls.__name__}.{name} is not modelled")
        by_name = alias is None or config.get("validate_by_name", config.get("populate_by_name"))
        return [str(alias)] * bool(alias and config.get("validate_by_alias", True)) + [name] * bool(by_name)

    def finish(self, ev: Evaluator, instance: Value) -> None:
        for finisher in self.finishers:
            result = _valid(ev, ev.call(validation.result_of, [finisher, instance]))
            ev.flow.refuse_if(
                logic.negate(identical(ev, result, instance)), "a model_validator returns another object"
            )


_model_of = cache(_Model)


def _valid(ev: Evaluator, value: Value) -> Value:
    return ev.flow.each(value, lambda each: ev.flow.fail(validation_error()) if each is INVALID else each)


def initialize(ev: Evaluator, ref: Ref, given: Mapping[str, Value]) -> None:
    """Every field is validated before the first failure is raised, as pydantic collects them all."""
    model, fields, unused = _model_of(ref.cls), {}, set(given)
    for name, schema in model.fields.items():
        keyword = next((each for each in model.keywords(name) if each in given), None)
        fields[name] = (
            model.default(ev, name) if keyword is None else model.validated(ev, schema, given[keyword])
        )
        unused -= {keyword}
    if unused and model.config.get("extra") == "forbid":
        if not unused.isdisjoint(each for name in model.fields for each in (name, *model.keywords(name))):
            raise Refusal(f"a field of {ref.cls.__name__} is passed under a name that is not its alias")
        ev.flow.fail(validation_error())
    ev.heap.write(ref, Struct(ref.cls, {name: _valid(ev, each) for name, each in fields.items()}))
    if model.post_init:
        _valid(ev, ev.call(validation.result_of, [ev.attribute(ref, model.post_init), None]))
    model.finish(ev, ref)


def to_assign(ev: Evaluator, schema: Schema, name: str, value: Value) -> Value:
    """What an assignment stores. By default pydantic does not validate it."""
    cls = schema.cls
    if name not in schema.members:
        raise Refusal(f"assigning {name}, which is no field of {cls.__name__}, is not modelled")
    if schema.is_frozen or cls.model_fields[name].frozen:
        ev.flow.fail(validation_error())
    if not cls.model_config.get("validate_assignment"):
        return value
    model = _model_of(cls)
    if model.finishers and ev.flow.handler is not None:
        raise Refusal("an assignment that a model_validator may refuse is not modelled inside `try`")
    return _valid(ev, model.validated(ev, model.fields[name], value))


def after_assignment(ev: Evaluator, schema: Schema, instance: Value) -> None:
    if schema.cls.model_config.get("validate_assignment"):
        _model_of(schema.cls).finish(ev, instance)
