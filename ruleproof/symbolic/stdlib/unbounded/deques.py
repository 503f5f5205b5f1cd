"""`collections.deque`, whether or not there is a bound on its length. Most of it is done as for a list."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from ruleproof import logic
from ruleproof.symbolic.datamodel.indexes import as_index, as_size
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.lookahead import apart_from
from ruleproof.symbolic.operations.models import method, models
from ruleproof.symbolic.operations.parameters import Integer, Size, only
from ruleproof.symbolic.state.assumptions import Cut
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import ZERO, Value, lowered, require_ref
from ruleproof.symbolic.stdlib import prelude_collections as prelude
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.unbounded.backed import as_built_in, on_content
from ruleproof.symbolic.values.unbounded.deques import Deque


def _an_index(ev: Evaluator, index: Value) -> Value:
    """Past a machine word, the error depends on whether the method is called by its name."""
    number = as_index(ev, only(int)(ev, index))
    if ev.flow.handler is not None:
        is_vast = logic.negate(logic.within(number, -sys.maxsize - 1, sys.maxsize))
        ev.flow.refuse_if(is_vast, "so large an index is not modelled inside `try`")
    return lowered(number)


Index = Annotated[Value, _an_index]


@models(deque)
def _deque(
    ev: Evaluator, iterable: Value = (), maxlen: Annotated[Value, only(int, type(None))] = None
) -> Value:
    def checked(option: Value) -> Value:
        if option is None:
            return None
        fits = logic.at_most(as_index(ev, option), logic.integer(sys.maxsize))
        is_in_a_claim = ev.assumptions.subject is not None and not ev.flow.is_known_to_succeed
        if is_in_a_claim and ev.flow.path.facts.truth(fits) is None:  # Nobody wants to hear of that overflow.
            ev.assumptions.assume(Cut("each maxlen fits a machine word"))
            ev.flow.assume(fits)
        ev.flow.fail_if(logic.less(most := as_size(ev, option), ZERO), ValueError)
        return lowered(most)

    made = ev.heap.new(Deque(Seq.fixed(list, ()), ev.flow.each(maxlen, checked)))
    _extend(prelude.extend, ev, made, iterable)
    return made


@method("maxlen", deque, is_property=True)
def _maxlen(ev: Evaluator, queue: Value, /) -> Value:
    return Deque.of(ev, queue).setting


def _limit(ev: Evaluator, queue: Value) -> Value:
    """The `maxlen` of a deque that grows. An input has none, unless the code has asked whether it has."""
    form = Deque.of(ev, queue)
    is_unasked = form.is_open and ev.flow.path.facts.truth(form.has_maxlen) is None
    if not is_unasked or ev.assumptions.subject is None:
        return form.setting
    ev.assumptions.cut(["a deque among the inputs has no maxlen where it grows"])
    ev.flow.assume(logic.negate(form.has_maxlen))
    return None


def _change(ev: Evaluator, queue: Value, python: Callable[..., Any], *args: Value) -> Value:
    """Any change ends the deque's iterators, even one that leaves the same items."""
    ev.heap.write(require_ref(queue), replace(Deque.of(ev, queue)))
    return on_content(ev, queue, lambda items: ev.call(python, [items, *args]))


def _add(python: Callable[..., Any], ev: Evaluator, queue: Value, item: Value, /) -> Value:
    return _change(ev, queue, python, _limit(ev, queue), item)


def _extend(python: Callable[..., Any], ev: Evaluator, queue: Value, items: Value, /) -> Value:
    return _add(
        python, ev, queue, apart_from(ev, require_ref(queue), [items], lambda: ev.call(list, [items]))
    )


method("append", deque)(partial(_add, prelude.append))
method("appendleft", deque)(partial(_add, prelude.append_left))
method("extend", deque)(partial(_extend, prelude.extend))
method("extendleft", deque)(partial(_extend, prelude.extend_left))


@method("insert", deque)
def _insert(ev: Evaluator, queue: Value, index: Size, item: Value, /) -> Value:
    return _change(ev, queue, prelude.insert, _limit(ev, queue), index, item)


@method("rotate", deque)
def _rotate(ev: Evaluator, queue: Value, steps: Size = 1, /) -> Value:
    return _change(ev, queue, prelude.rotate, steps)


@method("pop", deque)
def _pop(ev: Evaluator, queue: Value, /) -> Value:
    return as_built_in(ev, queue, "pop")


@method("popleft", deque)
def _pop_left(ev: Evaluator, queue: Value, /) -> Value:
    return as_built_in(ev, queue, "pop", 0)


def _without_arguments(name: str, ev: Evaluator, queue: Value, /) -> Value:
    return _change(ev, queue, getattr(list, name))


def _with_an_item(name: str, ev: Evaluator, queue: Value, item: Value, /) -> Value:
    if (
        name == "remove" and ev.flow.handler is not None
    ):  # As `index` does, it may show the item in its error.
        as_built_in(ev, queue, "index", item)
    return as_built_in(ev, queue, name, item)


for _name in ("clear", "reverse"):
    method(_name, deque)(partial(_without_arguments, _name))
for _name in ("count", "remove"):
    method(_name, deque)(partial(_with_an_item, _name))


@method("index", deque)
def _index(ev: Evaluator, queue: Value, item: Value, start: Integer = 0, /) -> Value:
    return as_built_in(ev, queue, "index", item, start)


@method("__setitem__", deque)
def _set_item(ev: Evaluator, queue: Value, index: Index, item: Value, /) -> Value:
    return as_built_in(ev, queue, "__setitem__", index, item)


@method("__delitem__", deque)
def _delete_item(ev: Evaluator, queue: Value, index: Index, /) -> Value:
    return as_built_in(ev, queue, "__delitem__", index)


@method("copy", deque)
def _copy(ev: Evaluator, queue: Value, /) -> Value:
    return ev.heap.new(form_of(ev, queue))
