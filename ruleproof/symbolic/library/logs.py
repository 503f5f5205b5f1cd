"""Writing to a log changes nothing that a claim can see."""

from __future__ import annotations

import logging
from functools import partial
from typing import TYPE_CHECKING

from ruleproof.runtime.literals import ANY_LOGGER
from ruleproof.symbolic.cases import parts_of
from ruleproof.symbolic.classes import own_method
from ruleproof.symbolic.equality import content
from ruleproof.symbolic.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.iteration import View
from ruleproof.symbolic.library.registry import method, models
from ruleproof.symbolic.values import Keyed, Refusal, Seq, Struct, Union, Value, kind_of

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator


_SHOWING = tuple(f"__{name}__" for name in ("str", "repr", "int", "index", "float", "bool", "len", "getitem"))


def _may_change_when_shown(ev: Evaluator, value: Value, seen: set[int]) -> bool:
    """Whether it holds, at any depth, something that can change and whose own code a log may run."""
    if id(value) in seen or fingerprint(value) != CHANGEABLE:
        return False
    seen.add(id(value))
    form = value.mapping if isinstance(value, View) else content(ev, value)
    if not isinstance(value, Union) and any(own_method(kind_of(value), name) for name in _SHOWING):
        return True
    parts = parts_of(form) if isinstance(form, Union | Seq | Keyed | Struct) else [form]
    return any(_may_change_when_shown(ev, each, seen) for each in parts)


def _entry(
    needed: int, ev: Evaluator, /, *values: Value, exc_info: Value = None, stacklevel: Value = 1
) -> None:
    """It needs a message, and as a method the logger before that."""
    if len(values) < needed:
        ev.fail(TypeError)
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
        if not issubclass(kind_of(option), str):
            ev.fail_if(ev.truth(option), TypeError)

    ev.each(name, check)
    return ANY_LOGGER
