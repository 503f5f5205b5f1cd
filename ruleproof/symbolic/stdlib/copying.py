"""`copy`, `deepcopy`, and the `copy` methods of the built-in collections."""

from __future__ import annotations

import copy
from enum import Enum
from fractions import Fraction
from types import BuiltinFunctionType, FunctionType

from ruleproof.declarations.types.model import is_frozen
from ruleproof.language.maps import Map
from ruleproof.symbolic.datamodel.cases import per_option
from ruleproof.symbolic.datamodel.concretize import is_inert
from ruleproof.symbolic.datamodel.kind import Kind, form_of
from ruleproof.symbolic.operations.models import method, models
from ruleproof.symbolic.state.classes import own_method, require_plain_items
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.unions import Union
from ruleproof.symbolic.state.values import Ref, Refusal, Value, class_of, is_concrete, is_scalar
from ruleproof.symbolic.values.keyed import Keyed
from ruleproof.symbolic.values.records import Struct
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.unbounded.backed import Backed
from ruleproof.symbolic.values.unbounded.sorts import sort_of
from ruleproof.symbolic.values.unbounded.templates import Unbounded

_THEIR_OWN_COPIES = (type, FunctionType, BuiltinFunctionType, Enum, Fraction, range)
_PROTOCOL = (
    *("__copy__", "__deepcopy__", "__reduce__", "__reduce_ex__", "__new__"),
    *("__getstate__", "__setstate__", "__getnewargs__", "__getnewargs_ex__"),
)
"""Every method that `copy` asks a class for, itself or through the protocol of `pickle`."""


def _require_plain_copy(ev: Evaluator, value: Value) -> None:
    """The copy must be one that is made part by part, or one that cannot be told from the original."""
    cls = class_of(value)
    if any(own_method(cls, name) for name in _PROTOCOL):
        raise Refusal("a class's own way of copying is not modelled")
    if own_method(cls, "__iter__"):
        require_plain_items(cls)
    if isinstance(form_of(ev, value), Seq | Keyed | Struct | Unbounded | Backed):
        is_plain = not issubclass(cls, BaseException)  # Its copy is made by calling its class again.
    elif is_concrete(value):
        is_plain = is_inert(value) or isinstance(value, _THEIR_OWN_COPIES)
    else:
        is_plain = fingerprint(value) != CHANGEABLE or is_scalar(cls)
    if not is_plain:
        raise Refusal(f"copying this {cls.__name__} is not modelled")


def _is_mutable(ev: Evaluator, value: Value) -> bool:
    form = form_of(ev, value)
    return isinstance(form, Seq | Keyed | Struct | Unbounded | Backed) and (
        isinstance(value, Ref) or not (form.cls in (tuple, frozenset, Map, str) or is_frozen(form.cls))
    )


@models(copy.copy)
@method("copy", list, set, dict, frozenset)
@per_option
def _copy(ev: Evaluator, value: Value, /) -> Value:
    _require_plain_copy(ev, value)
    return ev.heap.new(form_of(ev, value)) if _is_mutable(ev, value) else value


@models(copy.deepcopy)
def _deepcopy(ev: Evaluator, original: Value, /) -> Value:
    copies: dict[int, Ref] = {}

    def content(form: Kind) -> Value:
        if isinstance(form, Backed):
            return form.holding(content(form.content))
        if form.generality:  # What it holds can only be read, so a copy could not be told from it.
            if any(
                own_method(each.cls, name)
                for each in sort_of(form).walk()
                if each.options == (each,)
                for name in _PROTOCOL
            ):
                raise Refusal("a class's own way of copying is not modelled")
            return form
        return form.mapped(duplicate, lambda term, _: term)

    def duplicate(value: Value) -> Value:
        if isinstance(value, Union):
            return Union(value.tag, tuple(map(duplicate, value.options)))
        _require_plain_copy(ev, value)
        if id(value) in copies:
            return copies[id(value)]
        if not isinstance(form := form_of(ev, value), Seq | Keyed | Struct | Unbounded | Backed):
            return value
        if not _is_mutable(ev, value):
            return form_of(ev, content(form)).lowered()
        ref = copies[id(value)] = Ref(form.cls)
        ev.heap.write(ref, content(form))
        ev.heap.note_deep_copy(value, ref)
        return ref

    return duplicate(original)
