"""Writing to a log changes nothing that a claim can see."""

from __future__ import annotations

import logging
from functools import partial
from typing import TYPE_CHECKING

from ruleproof.project.literals import ANY_LOGGER
from ruleproof.project.types import is_frozen
from ruleproof.symbolic.classes import own_method
from ruleproof.symbolic.library.registry import method, models
from ruleproof.symbolic.values import Refusal, Value, kind_of, kinds_of

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator


def _entry(
    needed: int, ev: Evaluator, /, *values: Value, exc_info: Value = None, stacklevel: Value = 1
) -> None:
    """It needs a message, and as a method the logger before that."""
    if len(values) < needed:
        ev.fail(TypeError)
    if type(stacklevel) is not int:
        raise Refusal("stacklevel must be a known integer")
    shown = kinds_of(values)
    if any(
        own_method(kind, name) for kind in shown if not is_frozen(kind) for name in ("__str__", "__repr__")
    ):
        raise Refusal("whether a log runs this object's __str__ depends on its level; log its fields instead")


for _level in ("debug", "info", "warning", "error", "exception", "critical"):
    method(_level, logging.Logger, logging.RootLogger)(partial(_entry, 2))
    models(getattr(logging, _level))(partial(_entry, 1))


@models(logging.getLogger)
def _get_logger(ev: Evaluator, name: Value = None) -> Value:
    def check(option: Value) -> None:
        if not issubclass(kind_of(option), str):
            ev.fail_if(ev.truth(option), TypeError)

    ev.each(name, check)
    return ANY_LOGGER
