"""`functools` and `dataclasses`: functions on functions and on records."""

from __future__ import annotations

import dataclasses
import functools
import sys
from collections.abc import Mapping

from ruleproof.symbolic.operations.construction import checked
from ruleproof.symbolic.operations.iteration import collect
from ruleproof.symbolic.operations.models import method, models, written_as
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import collapsed
from ruleproof.symbolic.state.values import Refusal, Value, class_of
from ruleproof.symbolic.stdlib import prelude
from ruleproof.symbolic.syntax import calls
from ruleproof.symbolic.values import keyed
from ruleproof.symbolic.values.functions import Bound, Function, Model
from ruleproof.symbolic.values.records import fields_in, record_of
from ruleproof.symbolic.values.sequences import in_order

written_as(functools.reduce, prelude.reduce)
models(functools.partial)(lambda ev, function, /, *args, **kwargs: Bound(function, args, kwargs))
models(functools.wraps)(lambda ev, _, /: Model(lambda ev, wrapper, /: wrapper))
models(functools.cache)(lambda ev, function, /: Bound(Model(calls.call_cached), (function,)))


@models(functools.lru_cache)
def _lru_cache(ev: Evaluator, maxsize: Value = None, typed: Value = False) -> Value:
    return ev.call(functools.cache, [maxsize]) if isinstance(maxsize, Function) else functools.cache


@models(dataclasses.replace)
def _replace(ev: Evaluator, record: Value, /, **changes: Value) -> Value:
    def on_one(value: Value) -> Value:
        cls = class_of(value)
        if not dataclasses.is_dataclass(cls):
            ev.flow.fail(TypeError)
        fields = dataclasses.fields(cls)
        if len(fields) != sum("ClassVar" not in str(each.type) for each in cls.__dataclass_fields__.values()):
            raise Refusal("replace is not modelled for a dataclass with an InitVar")
        if any(not field.init and field.name in changes for field in fields):
            ev.flow.fail(TypeError if sys.version_info >= (3, 13) else ValueError)
        kept = {
            each.name: ev.attribute(value, each.name)
            for each in fields
            if each.init and each.name not in changes
        }
        return ev.call(cls, (), {**kept, **changes})

    return ev.flow.each(collapsed(record), on_one)


@method("_replace", tuple)
def _replace_items(ev: Evaluator, record: Value, /, **changes: Value) -> Value:
    fields = _named_fields(ev, record)
    if not changes.keys() <= fields.keys():
        raise Refusal("_replace is given a field that the record does not have")
    return checked(ev, record_of(class_of(record), {**fields, **changes}))


@method("_asdict", tuple)
def _asdict(ev: Evaluator, record: Value, /) -> Value:
    return ev.heap.new(keyed.dict_of(ev, _named_fields(ev, record)))


def _named_fields(ev: Evaluator, record: Value) -> Mapping[str, Value]:
    if class_of(record) is tuple:
        ev.flow.fail(AttributeError)
    return fields_in(ev, record)


@method("_make", tuple)
def _make(ev: Evaluator, cls: Value, source: Value, /) -> Value:
    items = in_order(ev, collect(ev, source)).compact()
    if not (isinstance(cls, type) and items.is_fixed and len(items.items) == len(cls._fields)):  # type: ignore[attr-defined]
        raise Refusal("_make is modelled for exactly as many items as the record has fields")
    return ev.call(cls, items.items)
