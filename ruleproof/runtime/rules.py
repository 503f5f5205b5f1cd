"""The rules of contracts: what is checked, when, and in which order.

The monitor follows them in CPython and the evaluator follows them on terms, so that a proof and a run
mean the same. Unlike icontract's own wrappers, they cover recursive calls and annotations too.
`known` always maps the names that a condition may take to their values.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import cache, partial
from typing import Generic, NoReturn, TypeVar, cast

from ruleproof.declarations.contracts import (
    Condition,
    checks_on_call,
    invariants_of,
    invariants_on_assignment,
)
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.raising import Clause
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
        if declaration.raising and not declaration.is_initializer:
            again = partial(it.catching, again, partial(valid_after_raising, it, declaration, args[0]))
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
        if is_checked and declaration.raising:
            body = (
                partial(stand_in, known) if stand_in else partial(run, it, declaration, args, kwargs, known)
            )
            result = Expectation(it, declaration, declaration.raising, known).around(body, it.throw)
        else:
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


# Declared exceptions


class Ending(Enum):
    RAISED = auto()
    """Stands for the result of a call that has raised as it declares."""


def declares(clauses: Iterable[Clause], error: type) -> bool:
    return violations.is_excusable(error) and any(issubclass(error, each.errors) for each in clauses)


class Expectation(Generic[V, T]):
    """What one call may raise, and what it must. It is made before the call, which may change arguments.

    Where several conditions hold, the exception of any of them will do.
    """

    def __init__(
        self,
        it: Interpreter[V, T],
        declaration: Declaration,
        clauses: Sequence[Clause],
        known: Mapping[str, V],
    ) -> None:
        self._it, self._name, self._clauses = it, declaration.name, clauses
        self._is_due = {
            each: suspending(it, declaration, it.unenforced, partial(_holds, it, known, each.when))
            for each in clauses
            if each.when
        }

    def around(self, call: Callable[[], V], then: Callable[[V], V]) -> V:
        """Make the call. If it raises as declared, the result is what `then` makes of the exception."""
        it = self._it

        def returning() -> V:
            result = _with_excusing(it, True, call)
            self.check_return()
            return result

        return it.catching(returning, lambda error: then(error) if self.excuses(error) else it.throw(error))

    def check_return(self, instead: str = "returns") -> None:
        for clause, is_due in self._is_due.items():
            self._it.require(self._it.negation(is_due), violations.not_raised, self._name, clause, instead)

    def excuses(self, error: V) -> bool:
        """Whether the exception is declared. One that is, but comes at the wrong time, is a violation."""
        it, cls = self._it, self._it.class_of(error)
        if not declares(self._clauses, cls):
            return False
        if own := [each for each in self._is_due if issubclass(cls, each.errors)]:
            is_due = it.any_of(own, self._is_due.__getitem__)
            it.require(is_due, violations.raised_unduly, self._name, own[0], cls)
        else:
            self.check_return(f"raises {cls.__name__}")
        return True


def or_raised(
    it: Interpreter[V, T],
    declaration: Declaration,
    clauses: Sequence[Clause],
    known: Mapping[str, V],
    call: Callable[[], V],
) -> V:
    """Make the call that a claim is about. It gives `Ending.RAISED` in place of a declared exception."""
    if not clauses:
        return call()
    return Expectation(it, declaration, clauses, known).around(call, lambda _: cast(V, Ending.RAISED))


def valid_after_raising(it: Interpreter[V, T], declaration: Declaration, instance: V, error: V) -> NoReturn:
    """A public method leaves its object valid when it raises as declared, as it does when it returns."""
    if declares(declaration.raising, it.class_of(error)):
        _check_busy_record(it, instance)
    it.throw(error)


def _with_excusing(it: Interpreter[V, T], is_excusing: bool, action: Callable[[], R]) -> R:
    before, it.is_excusing = it.is_excusing, is_excusing
    try:
        return action()
    finally:
        it.is_excusing = before


def _unexcused(it: Interpreter[V, T], action: Callable[[], R]) -> R:
    return _with_excusing(it, False, lambda: it.unexcused(action))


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
    if it.is_excusing:
        return _unexcused(it, lambda: _holds(it, known, condition))
    return truth_of_claim(it, _evaluate(it, known, condition), violations.bare_generator, condition)


def _evaluate(it: Interpreter[V, T], known: Mapping[str, V], condition: Condition) -> V:
    if it.is_excusing:
        return _unexcused(it, lambda: _evaluate(it, known, condition))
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
