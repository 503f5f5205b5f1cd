"""The functions of `ruleproof.vdmsl` that look at types or at text. The others are simply evaluated."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Annotated, Any, TypeAlias

from ruleproof import vdmsl
from ruleproof.declarations.types.annotations import type_of
from ruleproof.declarations.types.model import Type
from ruleproof.language.errors import NotExecutable
from ruleproof.logic import Term
from ruleproof.symbolic.datamodel.cases import as_table
from ruleproof.symbolic.operations.models import models
from ruleproof.symbolic.operations.parameters import only
from ruleproof.symbolic.operations.typecheck import fits
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import options_of
from ruleproof.symbolic.state.values import Refusal, Value, as_value, is_concrete, lowered
from ruleproof.symbolic.values.text import Token, unknown_text


def _for_each_value(function: Callable[[Any], Any], ev: Evaluator, value: Value, /) -> Value:
    def made(option: Value) -> Value:
        try:
            return as_value(function(option))
        except (TypeError, AttributeError):
            raise Refusal(f"a {function.__name__} cannot be made from this") from None

    if is_concrete(value):
        return made(value)
    if (table := as_table(value)) is None:
        raise Refusal(
            f"making a {function.__name__} from so many possible values is not modelled; pass it in"
        )
    return ev.flow.each(table, made)


@models(vdmsl.token)
def _token(ev: Evaluator, value: Value, /) -> Value:
    if isinstance(value, Term) and not value.is_bool:
        return Token.for_integer(value)
    return _for_each_value(vdmsl.token, ev, value)


models(vdmsl.char)(partial(_for_each_value, vdmsl.char))
models(vdmsl.text)(partial(_for_each_value, vdmsl.text))


def _no_class(ev: Evaluator, value: Value) -> Value:
    if any(isinstance(each, type) for each in options_of(value)):
        raise Refusal("a class is not a value of VDM")
    return value


_Written: TypeAlias = Annotated[Value, _no_class]


@models(vdmsl.written)
def _written(ev: Evaluator, value: _Written, /) -> Value:
    return unknown_text()


def _require_placeholders(layout: Value, count: int) -> None:
    """Each item becomes text, so a layout that takes these takes any."""
    with suppress(TypeError, ValueError):
        if is_concrete(layout) and vdmsl.printed(layout, *[10] * count):
            return
    raise Refusal("printf is modelled for a known layout with a %s for each item")


@models(vdmsl.printed)
def _printed(ev: Evaluator, value: _Written, /, *items: _Written) -> Value:
    if items:
        ev.flow.each(value, lambda layout: _require_placeholders(layout, len(items)))
    return unknown_text()


@models(vdmsl.calling)
def _calling(ev: Evaluator, name: _Written, /, *arguments: _Written) -> Value:
    return None


@models(vdmsl.any_order)
def _any_order(ev: Evaluator, items: Annotated[Value, only(frozenset, set)], /) -> Value:
    return items


def _known(annotation: Value) -> Type:
    if not is_concrete(annotation):
        raise Refusal("a type that depends on the inputs is not modelled")
    return type_of(annotation)


@models(vdmsl.is_a)
def _is_a(ev: Evaluator, value: Value, annotation: Value, /) -> Value:
    return lowered(fits(ev, value, _known(annotation)))


@models(vdmsl.values)
def _values(ev: Evaluator, annotation: Value, /) -> Value:
    _known(annotation)
    try:
        return vdmsl.values(annotation)
    # To word the error it shows the annotation, whose own code may raise.
    except (Exception, NotExecutable) as problem:
        raise Refusal(str(problem)) from None
