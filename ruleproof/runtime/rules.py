"""The rules of contracts: what is checked, when, and in which order.

The monitor follows them in CPython and the evaluator follows them on terms, so that a proof and a run
mean the same. Unlike icontract's own wrappers, they cover recursive calls and annotations too.
`known` always maps the names that a condition may take to their values.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from ruleproof.declarations.contracts import Condition, invariants_of
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.annotations import ANYTHING, is_record, record_type
from ruleproof.declarations.types.model import NATURAL, Opaque, Type
from ruleproof.runtime import violations
from ruleproof.runtime.interpreter import Details, Interpreter, T, V
from ruleproof.runtime.violations import Violation

R = TypeVar("R")
_UNASSIGNED = object()


# Calls


def checked_call(
    it: Interpreter[V, T],
    declaration: Declaration,
    args: Sequence[V],
    kwargs: Mapping[str, V],
    stand_in: Callable[[Mapping[str, V]], V] | None = None,
) -> V:
    """Call a function under its types and contracts. `stand_in` gives a result in place of the body."""
    is_guarded = declaration.is_public_method and args and it.is_mutable(args[0])
    if is_guarded and id(args[0]) not in it.busy:
        again: Callable[[], V] = partial(checked_call, it, declaration, args, kwargs, stand_in)
        return keeping_invariants(it, args[0], again, is_new=declaration.name.endswith(".__init__"))

    known, contracts = it.bind(declaration, args, kwargs), declaration.contracts
    for name, expected in declaration.parameter_types.items() if it.checks_types else ():
        it.require(it.fits(known[name], expected), violations.argument, declaration, name, known[name])

    # A contract may call its own function, which then runs without contracts or a measure.
    is_checked = declaration.is_constrained and not it.is_suspended(declaration)
    if is_checked and contracts.alternatives:
        is_admitted, last = preconditions_hold(it, declaration, known)
        it.require(is_admitted, violations.precondition, declaration, last, known)
    if is_checked and contracts.snapshots:
        known = with_snapshots(it, declaration, known)

    running = None
    if is_checked and it.checks_types and declaration.measure is not None:
        size = measure_of(it, declaration, known)
        if (running := it.measures) is not None:
            if (outer := running.get(declaration)) is not None:
                require_descent(it, declaration, outer, size)
            running[declaration] = size
    try:
        if stand_in is not None:
            result = stand_in(known)
        elif (fault := declaration.fault) is not None and not it.is_suspended(fault):
            # A fault gets the right body when it calls what it replaces, unless that is recursive.
            run = partial(it.call, fault, args, kwargs)
            result = run() if declaration.is_recursive else suspending(it, fault, run)
        elif declaration.is_implicit:
            result = it.implicit_result(declaration, known)
        else:
            result = it.run_body(declaration, args, kwargs)
    finally:
        if running is not None:
            running[declaration] = outer

    if it.checks_types and result is not NotImplemented:
        it.require(it.fits(result, declaration.result_type), violations.result, declaration, result)
        if it.is_generator(result):
            result = _checking_items(it, declaration, result)
    if is_checked:
        known["result"] = result
        for each in contracts.postconditions:
            holds = suspending(it, declaration, _holds, it, known, each)
            it.require(holds, violations.postcondition, declaration, each, result)
    return result


def preconditions_hold(
    it: Interpreter[V, T], declaration: Declaration, known: Mapping[str, V]
) -> tuple[T, Condition | None]:
    """All the conditions of any one group suffice.

    The condition that was evaluated last comes with the answer. In CPython it is the one to blame.
    """
    last = None

    def holds(condition: Condition) -> T:
        nonlocal last
        last = condition
        return _holds(it, known, condition)

    groups = declaration.contracts.alternatives or ((),)
    if len(groups) == 1:
        return suspending(it, declaration, it.all_of, groups[0], holds), last
    return suspending(it, declaration, it.any_of, groups, lambda group: it.all_of(group, holds)), last


def with_snapshots(it: Interpreter[V, T], declaration: Declaration, known: Mapping[str, V]) -> dict[str, V]:
    snapshots = declaration.contracts.snapshots
    old = {each.text: suspending(it, declaration, _evaluate, it, known, each) for each in snapshots}
    return {**known, "OLD": it.namespace(old)}


def is_result(it: Interpreter[V, T], declaration: Declaration, known: Mapping[str, V], value: V) -> T:
    """Whether the function's postconditions accept `value`."""
    holds = partial(_holds, it, {**known, "result": value})
    return suspending(it, declaration, it.all_of, declaration.contracts.postconditions, holds)


def _checking_items(it: Interpreter[V, T], declaration: Declaration, generator: V) -> V:
    expected = declaration.result_type
    if not isinstance(expected, Opaque) or (element := expected.element) is None or element is ANYTHING:
        return generator

    def check(item: V) -> None:
        require_type(it, item, element, f"an item of {declaration.name}", declaration.body)

    return it.checking_items(generator, expected, check)


# Measures


def measure_of(it: Interpreter[V, T], declaration: Declaration, known: Mapping[str, V]) -> V:
    measure = declaration.measure
    assert measure is not None
    evaluate = partial(it.call, measure.function, [known[name] for name in measure.parameters], {})
    raises = partial(violations.raising_measure, declaration)
    size = suspending(it, declaration, it.require_return, evaluate, raises)
    require_natural(it, declaration, size)
    return size


def require_natural(it: Interpreter[V, T], owner: Declaration | None, size: V) -> None:
    """A measure is a natural number or a tuple of them. Without an owner, it is a loop's."""
    is_natural = it.all_components(size, lambda part: it.fits(part, NATURAL))
    it.require(is_natural, violations.unnatural_measure, owner, size)


def require_descent(it: Interpreter[V, T], owner: Declaration | None, before: V, after: V) -> None:
    it.require(it.is_less(after, before), violations.rising_measure, owner, before, after)


def step_descends(it: Interpreter[V, T], before: V, after: V) -> T:
    """Whether a machine's measure, which is a single natural number, falls in one step."""
    are_natural = it.all_of((before, after), lambda each: it.fits(each, NATURAL))
    return it.all_of((lambda: are_natural, lambda: it.is_less(after, before)), operator.call)


# Records


def keeping_invariants(it: Interpreter[V, T], instance: V, action: Callable[[], R], *, is_new: bool) -> R:
    """An object is valid before and after its outermost public method, and after its initializer."""
    if (identity := id(instance)) in it.busy:
        return action()
    it.busy.add(identity)
    try:
        if not is_new:
            _check_busy_record(it, instance)
        result = action()
        _check_busy_record(it, instance)
        return result
    finally:
        it.busy.discard(identity)


def while_busy(it: Interpreter[V, T], instance: V, action: Callable[[*Details], R], *args: *Details) -> R:
    if (identity := id(instance)) in it.busy:
        return action(*args)
    it.busy.add(identity)
    try:
        return action(*args)
    finally:
        it.busy.discard(identity)


def check_record(it: Interpreter[V, T], instance: V) -> None:
    """The fields are within their types, and then the invariants hold. Other values need no check."""
    while_busy(it, instance, _check_busy_record, it, instance)


def _check_busy_record(it: Interpreter[V, T], instance: V) -> None:
    if not is_record(cls := it.class_of(instance)):
        return
    record = record_type(cls)
    for name, expected in record.fields.items() if it.checks_types else ():
        if (value := it.field(instance, name, _UNASSIGNED)) is not _UNASSIGNED:
            it.require(it.fits(value, expected), violations.field, record, name, value)
    # During an import the class may still gain invariants, so they must not be cached yet.
    for each in record.invariants if it.checks_types else invariants_of(cls):
        it.require(_holds(it, {"self": instance}, each), violations.invariant, each, instance)


def invariants_hold(it: Interpreter[V, T], instance: V) -> T:
    invariants = record_type(it.class_of(instance)).invariants
    return while_busy(it, instance, it.all_of, invariants, partial(_holds, it, {"self": instance}))


def check_deeply(it: Interpreter[V, T], value: V) -> None:
    it.for_each_record(value, partial(check_record, it))


# Types and conditions


def require_type(
    it: Interpreter[V, T], value: V, expected: Type, what: str, owner: Callable[..., object] | None = None
) -> None:
    if it.checks_types:
        it.require(it.fits(value, expected), violations.wrong_type, value, expected, what, owner)


def truth_of_claim(
    it: Interpreter[V, T], value: V, violation: Callable[[*Details], Violation], *details: *Details
) -> T:
    """As `bool`, except that a bare generator, which is always true, is a mistake."""
    if it.is_generator(value):
        it.require(it.false, violation, *details)
    return it.truth(value)


def _holds(it: Interpreter[V, T], known: Mapping[str, V], condition: Condition) -> T:
    return truth_of_claim(it, _evaluate(it, known, condition), violations.bare_generator, condition)


def _evaluate(it: Interpreter[V, T], known: Mapping[str, V], condition: Condition) -> V:
    arguments = {}
    for name in condition.parameters:
        if name in known:
            arguments[name] = known[name]
    return it.call(condition.function, (), arguments)


def suspending(it: Interpreter[V, T], key: object, action: Callable[[*Details], R], *args: *Details) -> R:
    it.suspended.add(key)
    try:
        return action(*args)
    finally:
        it.suspended.discard(key)
