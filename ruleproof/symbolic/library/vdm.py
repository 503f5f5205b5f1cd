"""The functions of `ruleproof.vdmsl` that look at types or at text. The others are simply evaluated."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ruleproof import vdmsl
from ruleproof.language.errors import NotExecutable
from ruleproof.project.types import Type
from ruleproof.project.vdm_types import type_of
from ruleproof.symbolic.cases import as_table
from ruleproof.symbolic.library.registry import models
from ruleproof.symbolic.text import unknown_text
from ruleproof.symbolic.typecheck import fits
from ruleproof.symbolic.values import Refusal, Value, is_concrete, lowered

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator


def _for_each_value(function: Callable[[Any], object], fix: str) -> None:
    @models(function)
    def run(ev: Evaluator, value: Value, /) -> Value:
        if (table := value if is_concrete(value) else as_table(value)) is None and value is not None:
            raise Refusal(f"{function.__name__} is modelled only where its argument takes few values; {fix}")
        return ev.each(table, function)


_for_each_value(vdmsl.char, "pass the character in")
_for_each_value(vdmsl.text, "pass the text in")
_for_each_value(vdmsl.token, "pass the token in")
models(vdmsl.written, vdmsl.printed)(lambda ev, /, *values: unknown_text())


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
    except NotExecutable as problem:
        raise Refusal(str(problem)) from None
