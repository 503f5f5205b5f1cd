"""Contracts and invariants around a call: the symbolic twin of the monitor."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import TYPE_CHECKING

from ruleproof import logic
from ruleproof.declarations.contracts import Condition
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.annotations import is_record, record_type
from ruleproof.declarations.types.model import is_frozen
from ruleproof.logic import TRUE, Term, negate
from ruleproof.symbolic import keyed
from ruleproof.symbolic.building import tuple_of
from ruleproof.symbolic.equality import content
from ruleproof.symbolic.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.flow import Action
from ruleproof.symbolic.iteration import Stream
from ruleproof.symbolic.typecheck import checked_lazily, require_type
from ruleproof.symbolic.values import (
    UNBOUND,
    Keyed,
    Ref,
    Seq,
    Struct,
    Union,
    Unknown,
    Value,
    kind_of,
    lowered,
    term_of,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

Body = Callable[[Mapping[str, Value]], Value]
"""Gives the result of a call, from what its postconditions can see."""


@contextmanager
def suspending(ev: Evaluator, key: object) -> Iterator[None]:
    ev.suspended.add(key)
    try:
        yield
    finally:
        ev.suspended.discard(key)


def _evaluate(ev: Evaluator, condition: Condition, known: Mapping[str, Value]) -> Value:
    return ev.call(
        condition.function, (), {name: known[name] for name in condition.parameters if name in known}
    )


def truth_of_claim(ev: Evaluator, value: Value) -> Term:
    """As `bool`, except that a bare generator is a slip and not a truth."""
    ev.violate_if(logic.boolean(isinstance(value, Stream)))
    return ev.truth(value)


def _all_hold(ev: Evaluator, conditions: Sequence[Condition], known: Mapping[str, Value]) -> Term:
    if not conditions:
        return TRUE
    first = truth_of_claim(ev, _evaluate(ev, conditions[0], known))
    return term_of(ev.branch(first, lambda: lowered(_all_hold(ev, conditions[1:], known)), lambda: False))


def preconditions_hold(ev: Evaluator, declaration: Declaration, known: Mapping[str, Value]) -> Term:
    def any_group(groups: Sequence[Sequence[Condition]]) -> Value:
        if not groups:
            return False
        return ev.branch(_all_hold(ev, groups[0], known), lambda: True, lambda: any_group(groups[1:]))

    if not declaration.contracts.alternatives:
        return TRUE
    known = {**dict.fromkeys(("_ARGS", "_KWARGS"), Unknown(object, "_ARGS or _KWARGS")), **known}
    with suspending(ev, declaration):
        return term_of(any_group(declaration.contracts.alternatives))


def is_result(ev: Evaluator, declaration: Declaration, known: Mapping[str, Value], value: Value) -> Term:
    """Whether the postconditions accept the value."""
    with suspending(ev, declaration):
        return _all_hold(ev, declaration.contracts.postconditions, {**known, "result": value})


def with_snapshots(ev: Evaluator, declaration: Declaration, known: Mapping[str, Value]) -> dict[str, Value]:
    with suspending(ev, declaration):
        old = {each.text: _evaluate(ev, each, known) for each in declaration.contracts.snapshots}
    return {**known, "OLD": Struct(SimpleNamespace, old)}


def checked_call(
    ev: Evaluator, declaration: Declaration, args: Sequence[Value], kwargs: Mapping[str, Value], body: Body
) -> Value:
    def action() -> Value:
        return _call(ev, declaration, args, kwargs, body)

    if declaration.is_public_method and args:
        return guarded(ev, args[0], action, is_new=declaration.name.endswith(".__init__"))
    return action()


def bind(
    ev: Evaluator, declaration: Declaration, args: Sequence[Value], kwargs: Mapping[str, Value]
) -> dict[str, Value]:
    try:
        known = declaration.bind(tuple(args), kwargs)
    except TypeError:
        ev.fail(TypeError)
    for name, parameter in declaration.signature.parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            known[name] = tuple_of(*known[name])
        elif parameter.kind is parameter.VAR_KEYWORD:
            known[name] = ev.new(keyed.dict_of(ev, known[name]))
    return known


def _call(
    ev: Evaluator, declaration: Declaration, args: Sequence[Value], kwargs: Mapping[str, Value], body: Body
) -> Value:
    known = bind(ev, declaration, args, kwargs)
    for name, expected in declaration.parameter_types.items():
        require_type(ev, known[name], expected)
    contracts = declaration.contracts
    if contracts:
        ev.touched.add(declaration)
    is_checked = bool(contracts) and declaration not in ev.suspended
    if is_checked:
        known.update(_ARGS=tuple_of(*args), _KWARGS=Unknown(dict, "_KWARGS"))
        ev.violate_if(negate(preconditions_hold(ev, declaration, known)))
        if contracts.snapshots:
            known = with_snapshots(ev, declaration, known)
    result = body(known)
    require_type(ev, result, declaration.result_type)
    result = checked_lazily(ev, result, declaration.result_type)
    if is_checked:
        known["result"] = result
        with suspending(ev, declaration):
            for each in contracts.postconditions:
                ev.violate_if(negate(truth_of_claim(ev, _evaluate(ev, each, known))))
    return result


def guarded(ev: Evaluator, instance: Value, action: Action, *, is_new: bool) -> Value:
    """A public method of a mutable object: the object is valid before and after."""
    if isinstance(instance, Union) and not all(is_frozen(kind_of(each)) for each in instance.options):
        return ev.each(instance, lambda option: guarded(ev, option, action, is_new=is_new))
    if not isinstance(instance, Ref) or instance in ev.busy or not is_record(instance.kind):
        return action()
    if not is_new:
        check_record(ev, instance)
    with inside(ev, instance):
        result = action()
    check_record(ev, instance)
    return result


@contextmanager
def inside(ev: Evaluator, instance: Value) -> Iterator[None]:
    is_entered = isinstance(instance, Ref) and instance not in ev.busy
    if is_entered:
        ev.busy.add(instance)
    ev.validating += 1
    try:
        yield
    finally:
        ev.validating -= 1
        if is_entered:
            ev.busy.discard(instance)


def fields_in(ev: Evaluator, instance: Value) -> dict[str, Value]:
    form = content(ev, instance)
    if isinstance(form, Seq):
        return dict(zip(record_type(form.kind).fields, form.items, strict=True))
    return dict(form.fields)


def invariants_hold(ev: Evaluator, instance: Value) -> Term:
    with inside(ev, instance):
        return _all_hold(ev, record_type(kind_of(instance)).invariants, {"self": instance})


def check_record(ev: Evaluator, instance: Value) -> None:
    record, fields = record_type(kind_of(instance)), fields_in(ev, instance)
    for name, expected in record.fields.items():
        if fields.get(name, UNBOUND) is not UNBOUND:
            require_type(ev, fields[name], expected)
    with inside(ev, instance):
        for each in record.invariants:
            ev.violate_if(negate(truth_of_claim(ev, _evaluate(ev, each, {"self": instance}))))


def check_deeply(
    ev: Evaluator, value: Value, seen: frozenset[Ref] = frozenset(), *, is_new: bool = False
) -> None:
    """Every record inside `value` that could have changed since it was made is valid; with `is_new`, all."""
    if (
        (not is_new and fingerprint(value) != CHANGEABLE)
        or isinstance(value, Unknown)
        or (isinstance(value, Ref) and value in seen)
    ):
        return
    if isinstance(value, Union):
        ev.each(value, lambda option: check_deeply(ev, option, seen, is_new=is_new))
        return
    form = content(ev, value)
    parts: list[tuple[Term, Value]] = []
    if isinstance(form, Seq):
        parts = list(zip(form.guards, form.items, strict=True))
    elif isinstance(form, Keyed):
        parts = [(guard, each) for guard, *pair in form.entries for each in pair]
    elif isinstance(form, Struct):
        parts = [(TRUE, each) for each in form.fields.values()]
    inner = seen | {value} if isinstance(value, Ref) else seen
    for guard, part in parts:
        ev.branch(guard, lambda: check_deeply(ev, part, inner, is_new=is_new))  # noqa: B023
    if is_record(kind_of(value)):
        check_record(ev, value)
