"""Writing to a log changes nothing that a claim can see."""

from __future__ import annotations

import logging
from functools import partial

from ruleproof.runtime.literals import ANY_LOGGER
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.models import method, models
from ruleproof.symbolic.state.classes import own_method
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.unions import Union
from ruleproof.symbolic.state.values import Refusal, Value, as_value, class_of
from ruleproof.symbolic.values.views import View

_SHOWING = tuple(f"__{name}__" for name in ("str", "repr", "int", "index", "float", "bool", "len", "getitem"))


def _may_change_when_shown(ev: Evaluator, value: Value, seen: set[int]) -> bool:
    """Whether it holds, at any depth, something that can change and whose own code a log may run."""
    if id(value) in seen or fingerprint(value) != CHANGEABLE:
        return False
    seen.add(id(value))
    if not isinstance(value, Union) and any(own_method(class_of(value), name) for name in _SHOWING):
        return True
    form = value if isinstance(value, Union) else form_of(ev, value)
    parts = [form.mapping] if isinstance(form, View) else form.parts()
    return any(_may_change_when_shown(ev, each, seen) for each in parts)


def _entry(
    needed: int, ev: Evaluator, /, *values: Value, exc_info: Value = None, stacklevel: Value = 1
) -> None:
    """Write one entry.

    `needed` counts the arguments that it must have: a message and, in a method, `self`.
    """
    if len(values) < needed:
        ev.flow.fail(TypeError)
    if type(stacklevel) is not int:
        raise Refusal("stacklevel must be a known integer")
    if any(_may_change_when_shown(ev, each, set()) for each in (*values, exc_info)):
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
