"""Hypothesis strategies from types. Unlike `from_type`, they respect invariants."""

from __future__ import annotations

import contextlib
import copy
import logging
from collections.abc import Sequence
from functools import partial
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import HypothesisException

from ruleproof.declarations.types import model as types
from ruleproof.declarations.types.locks import Lock
from ruleproof.declarations.types.model import Collection, Entries, Opaque, Record, Type
from ruleproof.engines.sample.settings import quiet_settings, without_local_constants
from ruleproof.runtime import enumeration
from ruleproof.runtime.library_values import ANY_LOGGER
from ruleproof.runtime.literals import type_name
from ruleproof.runtime.truncation import as_built_in
from ruleproof.symbolic.state.values import Refusal

Strategy = st.SearchStrategy[Any]
_EXAMPLES = 30
_LETTERS = st.characters(exclude_categories=["Cs"])
"""All but the surrogates. The default has the same ones, and spends seconds on encoding each to find out."""


def _finite(bound: Any) -> int | None:
    return bound if isinstance(bound, int) else None


class Strategies:
    def __init__(self) -> None:
        self._made: dict[Type, Strategy] = {}
        self._examples: dict[Type, list[Any]] = {}

    def of(self, described: Type) -> Strategy:
        if described not in self._made:
            # A type that contains itself finds this entry while its strategy is being made.
            self._made[described] = st.deferred(lambda: self._made[described])
            try:
                self._made[described] = self._make(described)
            except Refusal:
                del self._made[described]  # Or the next claim with this type would not be refused.
                raise
        return self._made[described]

    def examples(self, described: Type) -> list[Any]:
        """Give a few values, always the same ones. This must not be called during another test."""
        if described not in self._examples:
            found = self._examples[described] = []
            test = hypothesis.given(self.of(described))(lambda value: found.append(value))
            with contextlib.suppress(HypothesisException), without_local_constants():
                hypothesis.seed(0)(quiet_settings(_EXAMPLES)(test))()
        return self._examples[described]

    def _make(self, described: Type) -> Strategy:
        match described:
            case types.Bool():
                return st.booleans()
            case types.Integer(domain):
                low, high = _finite(domain.low), _finite(domain.high)
                return st.nothing() if domain.is_empty else st.integers(low, high)
            case types.Text(name):
                return st.text(_LETTERS) if name == "str" else st.sampled_from(["t1", "t2", "t3", "t4"])
            case types.OneOf(values):
                return st.sampled_from(values)
            case types.Union(options):
                return st.one_of([self.of(option) for option in options])
            case types.Product(items):
                return st.tuples(*map(self.of, items))
            case types.Refined(base, predicate):
                return self.of(base).filter(predicate)
            case Record():
                return self._record(described)
            case Collection():
                return self._collection(described)
        assert isinstance(described, Opaque)
        return self._opaque(described)

    def _record(self, record: Record) -> Strategy:
        is_simple = not any(isinstance(part, Collection) for part in record.walk())
        if record.invariants and is_simple and (listed := enumeration.listed_values(record)) is not None:
            return _among(listed, record)
        fields = enumeration.constructor_fields(record, enumeration.field_types(record))
        if record.why_not_an_input:
            raise Refusal(record.why_not_an_input)
        made = st.fixed_dictionaries({name: self.of(each) for name, each in fields.items()})
        return made.map(partial(_admitted, record)).filter(lambda instance: instance is not None)

    def _collection(self, collection: Collection) -> Strategy:
        element = collection.element
        sizes: Any = {"min_size": collection.length.low, "max_size": _finite(collection.length.high)}
        if collection.value is None:
            make = st.lists if collection.is_sequence else st.frozensets
            return make(self.of(element), **sizes).map(collection.of)
        if not collection.is_total:
            entries = st.dictionaries(self.of(element), self.of(collection.value), **sizes)
            return entries.map(collection.of)
        keys = enumeration.listed_values(element)
        if keys is None:
            raise Refusal(f"a total map needs a key type whose values can be listed, not {element}")
        return st.fixed_dictionaries(dict.fromkeys(keys, self.of(collection.value))).map(collection.of)

    def _opaque(self, opaque: Opaque) -> Strategy:
        if (built_in := as_built_in(opaque)) is not None:
            return self.of(built_in)
        if isinstance(opaque, Entries):
            fields = {key: self.of(each) for key, each in opaque.fields.items()}
            required = {key: fields.pop(key) for key in opaque.fields if key in opaque.required}
            return st.fixed_dictionaries(required, optional=fields)
        if isinstance(opaque, Lock) and callable(make := opaque.annotation):
            return st.none().map(lambda _: make())
        if opaque.annotation is logging.Logger:
            return st.just(ANY_LOGGER)
        if opaque.annotation is float:
            return st.floats(allow_nan=False, allow_infinity=False)
        try:
            if opaque.classes != (object,):
                strategy = st.from_type(opaque.annotation)  # type: ignore[arg-type, var-annotated]
                strategy.validate()
                return strategy
        except HypothesisException:
            pass
        raise Refusal(f"there is no way to draw a value of the type {type_name(opaque)}; use a narrower type")


def _admitted(record: Record, fields: dict[str, Any]) -> Any:
    try:
        return enumeration.admitted(record, fields)
    except enumeration.NotListable:
        return record.assemble(fields)  # An invariant raises on it, which the test then reports.


def _among(values: Sequence[Any], described: Type) -> Strategy:
    if not values:
        return st.nothing()
    drawn = st.integers(0, len(values) - 1).map(values.__getitem__)
    return drawn.map(copy.deepcopy) if described.holds_mutable else drawn
