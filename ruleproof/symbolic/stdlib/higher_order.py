"""`functools` and `dataclasses`: functions on functions and on records."""

from __future__ import annotations

import dataclasses
import functools
import sys
from collections.abc import Mapping
from types import FunctionType
from typing import Annotated

from ruleproof.caching import CachedFunction
from ruleproof.symbolic.operations.construction import checked
from ruleproof.symbolic.operations.iteration import collect
from ruleproof.symbolic.operations.memoization import LocalCache
from ruleproof.symbolic.operations.models import Declared, method, models, written_as
from ruleproof.symbolic.operations.parameters import Callee, only
from ruleproof.symbolic.state.classes import require_plain_items
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import collapsed
from ruleproof.symbolic.state.values import Refusal, Value, class_of
from ruleproof.symbolic.stdlib import prelude
from ruleproof.symbolic.syntax.closures import Closure
from ruleproof.symbolic.values import keyed
from ruleproof.symbolic.values.functions import Bound, Function
from ruleproof.symbolic.values.records import fields_in, record_of
from ruleproof.symbolic.values.sequences import in_order

written_as(functools.reduce, prelude.reduce)


@models(functools.partial)
def _partial(ev: Evaluator, function: Callee, /, *args: Value, **kwargs: Value) -> Value:
    return Bound(function, args, kwargs)


@models(functools.wraps)
def _wraps(ev: Evaluator, wrapped: Annotated[Value, only(FunctionType, CachedFunction)]) -> Value:
    return Declared(_wrapper)


def _wrapper(ev: Evaluator, wrapper: Value, /) -> Value:
    """What `wraps` copies are attributes of a function, and reading those is refused."""
    if not isinstance(wrapper, Closure):
        raise Refusal("wraps is modelled for a function that is defined in this call")
    return wrapper


@models(functools.cache)
def _cache(ev: Evaluator, function: Callee, /) -> Value:
    return LocalCache(function, ev.heap.snapshot())


@models(functools.lru_cache)
def _lru_cache(ev: Evaluator, maxsize: Value = None, typed: Annotated[Value, only(bool)] = False) -> Value:
    if isinstance(maxsize, Function | FunctionType):
        return _cache(ev, maxsize)
    if not (maxsize is None or (type(maxsize) is int and 0 < maxsize <= sys.maxsize)):
        raise Refusal("lru_cache is modelled for a maxsize that is None or a known, positive integer")
    return functools.cache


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
    require_plain_items(class_of(record))
    return fields_in(ev, record)


@method("_make", tuple)
def _make(ev: Evaluator, cls: Value, source: Value, /) -> Value:
    items = in_order(ev, collect(ev, source)).compact()
    if not (isinstance(cls, type) and items.is_fixed and len(items.items) == len(cls._fields)):  # type: ignore[attr-defined]
        raise Refusal("_make is modelled for exactly as many items as the record has fields")
    require_plain_items(cls)
    return ev.call(cls, items.items)
