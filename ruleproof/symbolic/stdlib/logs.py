"""Writing to a log changes nothing that a claim can see."""

from __future__ import annotations

import logging
from functools import partial
from typing import Annotated, TypeAlias

from ruleproof.runtime.library_values import ANY_LOGGER
from ruleproof.symbolic.operations.models import method, models
from ruleproof.symbolic.operations.parameters import only
from ruleproof.symbolic.state.classes import own_method
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.values import Refusal, Value, as_value, class_of
from ruleproof.symbolic.values.text import shown_with

_SHOWING = tuple(f"__{name}__" for name in ("str", "repr", "int", "index", "float", "bool", "len", "getitem"))
_Cause: TypeAlias = Annotated[Value, only(bool, type(None), BaseException)]


def _may_change_when_shown(value: Value) -> bool:
    """Whether it can change, and has code of its own that a log may run."""
    return fingerprint(value) == CHANGEABLE and any(own_method(class_of(value), name) for name in _SHOWING)


def _entry(
    needed: int,
    ev: Evaluator,
    /,
    *values: Value,
    exc_info: _Cause = None,
    stacklevel: Annotated[Value, only(int)] = 1,
) -> None:
    """Write one entry. An error in formatting it is reported by the handler, and not raised.

    `needed` counts the arguments that it must have: a message and, in a method, `self`.
    """
    if len(values) < needed:
        ev.flow.fail(TypeError)
    if any(map(_may_change_when_shown, shown_with(ev, *values, exc_info))):
        raise Refusal("whether a log runs this object's __str__ depends on its level; log its fields instead")


for _level in ("debug", "info", "warning", "error", "exception", "critical"):
    method(_level, logging.Logger, logging.RootLogger)(partial(_entry, 2))
    models(getattr(logging, _level))(partial(_entry, 1))


@models(logging.getLogger)
def _get_logger(ev: Evaluator, name: Value = None) -> Value:
    def check(option: Value) -> None:
        if not issubclass(class_of(option), str):
            ev.flow.fail_if(ev.truth(option), TypeError)

    ev.flow.each(name, check)
    return as_value(ANY_LOGGER)
