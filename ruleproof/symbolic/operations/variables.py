"""Reading and writing variables."""

from __future__ import annotations

import builtins
from functools import partial

from ruleproof import logic
from ruleproof.declarations.deferred import definitions_in
from ruleproof.logic import Term, integer
from ruleproof.symbolic.operations.definitions import read_definition
from ruleproof.symbolic.state.constants import read_captured, read_global
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.scopes import Namespace, Scope
from ruleproof.symbolic.state.unions import Union, choose
from ruleproof.symbolic.state.values import ABSENT, UNBOUND, UNORDERED, UNREADABLE, Marker, Refusal, Value

_NARROWED = frozenset({Term, Union, Marker})
"""The classes of the values that `assigned` may change."""


def read(ev: Evaluator, scope: Scope, name: str) -> Value:
    ref = scope.ref(name)
    if ref is None:
        value = _outside(ev, scope.namespace, name)
        if type(value).__hash__ is None:
            ev.summaries.depend_on(type(value))
        return assigned(ev, value, NameError) if type(value) in _NARROWED else value
    value = ev.heap.load(ref)
    if type(value) not in _NARROWED:
        return value
    return assigned(ev, value, UnboundLocalError if name in scope.names or not scope.is_call else NameError)


def _outside(ev: Evaluator, namespace: Namespace, name: str) -> Value:
    if name not in namespace.cells:
        found = namespace.globals.get(name, UNBOUND)
        if found is UNBOUND and name in definitions_in(namespace.globals):
            return read_definition(ev, namespace.globals, name)
        return read_global(
            ev.assumptions,
            namespace.globals,
            name,
            getattr(builtins, name, UNBOUND) if found is UNBOUND else found,
        )
    try:
        found = namespace.cells[name].cell_contents
    except ValueError:
        found = UNBOUND
    return read_captured(ev.assumptions, namespace.function, name, found)


def assigned(ev: Evaluator, value: Value, error: type[Exception]) -> Value:
    """The value, as far as the path narrows it, after raising `error` wherever it is not assigned."""
    if ev.summaries.pins:
        value = ev.summaries.pinned(value)
    if type(value) is Term:
        domain = ev.flow.path.facts.domain(value)
        if domain.low == domain.high:
            return bool(domain.low) if value.is_bool else domain.low
    elif type(value) is Union:
        possible = ev.flow.path.facts.domain(value.tag)
        if possible.low == possible.high and 0 <= possible.low < len(value.options):
            return assigned(ev, value.options[possible.low], error)
        if value.may_be_unbound:
            kept = list(value.options)
            for index, option in enumerate(value.options):
                if option is UNBOUND or option is UNREADABLE:
                    kept[index] = ABSENT
                    ev.flow.branch(
                        logic.equal(value.tag, integer(index)), partial(assigned, ev, option, error)
                    )
            return choose(value.tag, kept)
    elif value is UNREADABLE:
        raise Refusal(UNORDERED)
    elif value is UNBOUND:
        ev.flow.fail(error)
    return value


def write(ev: Evaluator, scope: Scope, name: str, value: Value) -> None:
    ref = scope.ref(name)
    if ref is None:
        raise Refusal(f"{name} is shared between calls; pass it in and return it, or keep it in the state")
    ev.heap.write(ref, value)
