"""Runs a pure built-in function in CPython, once for each value that its arguments can take."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from enum import Enum, Flag
from typing import Any

from ruleproof.caching import cache
from ruleproof.logic import Domain
from ruleproof.symbolic.datamodel.cases import MOST_CASES, as_table
from ruleproof.symbolic.datamodel.kind import allocate, form_of
from ruleproof.symbolic.state.classes import own_method
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.limits import MOST_DIGITS
from ruleproof.symbolic.state.members import HOOKS, METHODS
from ruleproof.symbolic.state.unions import options_of
from ruleproof.symbolic.state.values import Ref, Refusal, Value, as_value, is_concrete, is_scalar

_MOST_RUNS = 8 * MOST_CASES

_UNASKED = {f"__{name}__" for name in ("init", "new", "call", "lt", "le", "gt", "ge", "neg", "invert")}
"""The special methods that nothing which is run here calls."""


@cache
def _has_own_protocols(cls: type) -> bool:
    is_flag = issubclass(cls, Flag)  # Its operators call the class.
    names = {name for base in cls.__mro__ for name in vars(base)} & (METHODS | HOOKS)
    return any(own_method(cls, name) for name in names - _UNASKED if name != "_missing_" or is_flag)


def is_inert(value: Any) -> bool:
    """Whether built-in functions can look at it without meeting a user's code or a set's order."""
    if isinstance(value, Enum):
        return not _has_own_protocols(type(value))
    return (
        value is None
        or is_scalar(type(value))
        or (type(value) in (tuple, list) and all(map(is_inert, value)))
    )


def tables_of(ev: Evaluator, args: Sequence[Value]) -> list[Value] | None:
    """Each argument as an inert value or a union of those, if there are few enough combinations."""
    tables, runs = [], 1
    for arg in args:
        if isinstance(arg, Ref) and (known := form_of(ev, arg).known_content()) is not None:
            arg = as_value(known)
        table = arg if is_concrete(arg) else as_table(arg)
        options = options_of(table)
        runs *= len(options)
        if (table is None and arg is not None) or runs > _MOST_RUNS or not all(map(is_inert, options)):
            return None
        tables.append(table)
    return tables


def _note_digits(ev: Evaluator, values: list[Any]) -> None:
    """A worker has no limit on digits, so note where a call may have converted more than Python allows."""
    texts = (each for each in values if isinstance(each, str | bytes))
    if any(len(each) > MOST_DIGITS for each in texts):
        ev.limiter.note_digits(Domain())


def _holds_a_decimal(value: Any) -> bool:
    return type(value) is Decimal or (type(value) in (tuple, list) and any(map(_holds_a_decimal, value)))


def run_concretely(
    ev: Evaluator, function: Callable[..., Any], args: Sequence[Value], kwargs: Mapping[str, Value] = {}
) -> Value:
    tables = tables_of(ev, [*args, *kwargs.values()])
    if tables is None:
        name = getattr(function, "__qualname__", "this operation").replace("truediv", "`/`")
        raise Refusal(f"{name} is modelled only where its arguments take few values")

    def given(chosen: tuple[Any, ...]) -> Value:
        if len(chosen) < len(tables):
            return ev.flow.each(tables[len(chosen)], lambda option: given((*chosen, option)))
        ev.limiter.budget.spend()
        if function is Decimal or any(map(_holds_a_decimal, chosen)):
            ev.assumptions.assume_default_decimal_context()
        try:
            result = function(*chosen[: len(args)], **dict(zip(kwargs, chosen[len(args) :], strict=True)))
        except (ArithmeticError, ValueError, TypeError, LookupError, AttributeError) as error:
            ev.flow.fail(type(error))
        except MemoryError:
            raise Refusal("the result does not fit in memory") from None
        _note_digits(ev, [*chosen, result])
        if not is_inert(result):
            raise Refusal(f"a {type(result).__name__} is not modelled")
        return allocate(ev, form_of(ev, as_value(result))) if type(result) is list else as_value(result)

    return given(())
