"""The rules of contracts: what is checked, when, and in which order.

The monitor follows them in CPython and the evaluator follows them on terms, so that a proof and a run
mean the same. Unlike icontract's own wrappers, they cover recursive calls and annotations too.
`known` always maps the names that a condition may take to their values.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import TypeVar

from ruleproof.declarations.contracts import (
    Condition,
    checks_on_call,
    invariants_of,
    invariants_on_assignment,
)
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import ANYTHING, NATURAL, OneOf, Opaque, Type, options_in, union_of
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
    if is_outermost_method(it, declaration, args):
        again: Callable[[], V] = partial(checked_call, it, declaration, args, kwargs, stand_in)
        return keeping_invariants(it, args[0], again, is_new=declaration.is_initializer)
    known, is_checked = check_entry(it, declaration, args, kwargs)

    running = None
    if is_checked and it.checks_types and declaration.measure is not None:
        size = measure_of(it, declaration, it.bind(declaration, args, kwargs))
        if (running := it.measures) is not None:
            if (outer := running.get(declaration)) is not None:
                require_descent(it, declaration, outer, size)
            running[declaration] = size
    try:
        result = run(it, declaration, args, kwargs, known) if stand_in is None else stand_in(known)
    finally:
        if running is not None:
            running[declaration] = outer
    return check_exit(it, declaration, args, known, result, is_checked)


def is_outermost_method(it: Interpreter[V, T], declaration: Declaration, args: Sequence[V]) -> bool:
    """Whether the invariants of `self` must hold around this call."""
    return (
        declaration.is_public_method and bool(args) and it.is_mutable(args[0]) and id(args[0]) not in it.busy
    )


def check_entry(
    it: Interpreter[V, T], declaration: Declaration, args: Sequence[V], kwargs: Mapping[str, V]
) -> tuple[dict[str, V], bool]:
    """Check the types and preconditions. Gives `known`, and whether the contracts are in force."""
    known, contracts = it.bind(declaration, args, kwargs), declaration.contracts
    for name, expected in _typed(it, declaration, args).parameter_types.items() if it.checks_types else ():
        it.require(
            it.fits(known[name], expected), violations.argument, declaration, name, known[name], expected
        )

    # A contract may call its own function, which then runs without contracts or a measure.
    is_checked = declaration.is_constrained and not it.is_suspended(declaration)
    if is_checked and declaration.is_variadic:
        known = declaration.as_conditions_see(known, args, kwargs)
    if is_checked and contracts.alternatives:
        is_admitted, last = preconditions_hold(it, declaration, known)
        it.require(is_admitted, violations.precondition, declaration, last, known)
    if is_checked and contracts.snapshots:
        known = with_snapshots(it, declaration, known)
    return known, is_checked


def run(
    it: Interpreter[V, T],
    declaration: Declaration,
    args: Sequence[V],
    kwargs: Mapping[str, V],
    known: Mapping[str, V],
) -> V:
    if (fault := declaration.fault) is not None and not it.is_suspended(fault):
        # A fault gets the right body when it calls what it replaces, unless that is recursive.
        wrong = partial(it.run_fault, fault, args, kwargs)
        return wrong() if declaration.is_recursive else suspending(it, fault, wrong)
    if declaration.is_implicit:
        return it.implicit_result(declaration, known)
    return it.run_body(declaration, args, kwargs)


def check_exit(
    it: Interpreter[V, T],
    declaration: Declaration,
    args: Sequence[V],
    known: dict[str, V],
    result: V,
    is_checked: bool,
) -> V:
    """Check the result's type and the postconditions. Gives what the caller gets."""
    if it.checks_types:
        expected = _typed(it, declaration, args).result_type
        allowed = _or_not_implemented(expected) if declaration.may_decline else expected
        it.require(fits_as_result(it, result, allowed), violations.result, declaration, result, expected)
        if it.is_generator(result):
            result = checking_items(it, result, expected, declaration.name, declaration.body)
    if is_checked:
        known["result"] = result
        for each in declaration.contracts.postconditions:
            holds = suspending(it, declaration, _holds, it, known, each)
            it.require(holds, violations.postcondition, declaration, each, result)
    return result


@cache
def _or_not_implemented(expected: Type) -> Type:
    return union_of([expected, OneOf((NotImplemented,))])


def _typed(it: Interpreter[V, T], declaration: Declaration, args: Sequence[V]) -> Declaration:
    if not (declaration.depends_on_receiver and args):
        return declaration
    return declaration.for_class(args[0] if isinstance(args[0], type) else it.class_of(args[0]))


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


def fits_as_result(it: Interpreter[V, T], result: V, expected: Type) -> T:
    """Of a generator only the class is checked here, and its items are left to `checking_items`."""
    return it.fits(result, _without_items(expected) if it.is_generator(result) else expected)


@cache
def _without_items(expected: Type) -> Type:
    return union_of(
        Opaque(each.annotation, each.classes) if isinstance(each, Opaque) and each.element else each
        for each in options_in(expected)
    )


def checking_items(
    it: Interpreter[V, T], generator: V, expected: Type, name: str, owner: Callable[..., object] | None = None
) -> V:
    cls = it.class_of(generator)
    options = [
        each for each in options_in(expected) if isinstance(each, Opaque) and issubclass(cls, each.classes)
    ]
    elements = [each.element or ANYTHING for each in options]
    if not elements or ANYTHING in elements:
        return generator
    element = union_of(elements)

    def check(item: V) -> None:
        require_type(it, item, element, f"an item of {name}", owner)

    return it.checking_items(generator, check)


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
    if is_new:
        action = partial(unsettling, it, instance, action)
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


def unsettling(it: Interpreter[V, T], instance: V, action: Callable[[], R]) -> R:
    """Run `action` without checking the assignments that it makes to the object."""
    if (identity := id(instance)) in it.unsettled:
        return action()
    it.unsettled.add(identity)
    try:
        return action()
    finally:
        it.unsettled.discard(identity)


def assigning(it: Interpreter[V, T], instance: V, action: Callable[[], R]) -> R:
    """An invariant with `check_on=SETATTR` or `ALL` holds after each assignment, in a method too."""
    conditions = invariants_on_assignment(cls := it.class_of(instance))
    if not conditions or id(instance) in it.unsettled:
        return action()

    def checked() -> R:
        # icontract looks before an assignment too, unless it has looked before the method that makes it.
        if id(instance) not in it.busy or not checks_on_call(cls):
            while_busy(it, instance, _require_invariants, it, instance, conditions)
        result = action()
        while_busy(it, instance, _require_invariants, it, instance, conditions)
        return result

    return unsettling(it, instance, checked)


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
    _require_invariants(it, instance, record.invariants if it.checks_types else invariants_of(cls))


def _require_invariants(it: Interpreter[V, T], instance: V, invariants: Sequence[Condition]) -> None:
    for each in invariants:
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
    """As `bool`, except that a bare generator or a coroutine, which is always true, is a mistake."""
    if it.is_generator(value) or it.is_coroutine(value):
        it.require(it.false, violation, *details)
    return it.truth(value)


def _holds(it: Interpreter[V, T], known: Mapping[str, V], condition: Condition) -> T:
    return truth_of_claim(it, _evaluate(it, known, condition), violations.bare_generator, condition)


def _evaluate(it: Interpreter[V, T], known: Mapping[str, V], condition: Condition) -> V:
    arguments = {}
    for name in condition.parameters:
        if name in known:
            arguments[name] = known[name]
    if condition.is_awaited:
        return it.awaited(partial(it.call, condition.function, (), arguments))
    return it.call(condition.function, (), arguments)


def suspending(it: Interpreter[V, T], key: object, action: Callable[[*Details], R], *args: *Details) -> R:
    it.suspended.add(key)
    try:
        return action(*args)
    finally:
        it.suspended.discard(key)
