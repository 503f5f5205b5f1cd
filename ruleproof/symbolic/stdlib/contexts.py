"""`contextlib`'s plain managers, and locks. A lock is a real one that is never taken."""

from __future__ import annotations

import contextlib
import threading
from functools import partial

from ruleproof.symbolic.operations.models import models
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Refusal, Value, as_value, class_of
from ruleproof.symbolic.values.managers import Body, Manager, exiting


@models(contextlib.nullcontext)
def _nullcontext(ev: Evaluator, enter_result: Value = None) -> Value:
    return Manager(contextlib.nullcontext, lambda body: body(enter_result))


@models(contextlib.suppress)
def _suppress(ev: Evaluator, *errors: Value) -> Value:
    classes = tuple(each for each in errors if type(each) is type and issubclass(each, BaseException))
    if len(classes) < len(errors):
        raise Refusal("suppress needs exception classes that are known")

    def on_error(error: Value) -> None:
        if not issubclass(class_of(error), classes):
            ev.flow.throw(error)

    return Manager(contextlib.suppress, lambda body: exiting(ev, partial(body, None), lambda: None, on_error))


@models(contextlib.closing)
def _closing(ev: Evaluator, thing: Value) -> Value:
    def around(body: Body) -> None:
        exiting(ev, partial(body, thing), lambda: ev.call(ev.attribute(thing, "close")), None)

    return Manager(contextlib.closing, around)


@models(threading.Lock)
def _lock(ev: Evaluator) -> Value:
    return as_value(threading.Lock())


@models(threading.RLock)
def _reentrant_lock(ev: Evaluator) -> Value:
    return as_value(threading.RLock())
