"""Where the invariants of objects are checked: around public methods, and deep inside results."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.annotations import can_change_inside
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import is_frozen
from ruleproof.logic import TRUE, Term, both, equal, integer
from ruleproof.runtime import rules
from ruleproof.symbolic.datamodel.kind import Unknown, form_of
from ruleproof.symbolic.datamodel.parametric import Parametric
from ruleproof.symbolic.state.enforcement import is_excused
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.flow import Thunk
from ruleproof.symbolic.state.landmarks import AssumedCall
from ruleproof.symbolic.state.unions import Union, classes_of
from ruleproof.symbolic.state.values import Ref, Value, class_of
from ruleproof.symbolic.values.unbounded.abstract import Abstract

_WITHOUT_RECORDS = (Term, Unknown, Parametric, Abstract, int, str)


def keeping_invariants(ev: Evaluator, instance: Value, action: Thunk, *, is_new: bool) -> Value:
    if _may_be_mutable(instance):
        return ev.flow.each(instance, lambda option: keeping_invariants(ev, option, action, is_new=is_new))
    if not ev.contracts.is_mutable(instance):
        return action()
    return rules.keeping_invariants(ev.contracts, instance, action, is_new=is_new)


def checked_call(
    ev: Evaluator,
    declaration: Declaration,
    args: Sequence[Value],
    kwargs: Mapping[str, Value],
    stand_in: Callable[[Mapping[str, Value]], Value] | None = None,
) -> Value:
    """The rules need to know the class of `self`, so a method of a union is called on each option."""
    receiver = args[0] if args else None
    is_mixed = declaration.depends_on_receiver and isinstance(receiver, Union)
    if is_mixed or (declaration.is_public_method and _may_be_mutable(receiver)):
        return ev.flow.each(
            args[0], lambda each: checked_call(ev, declaration, (each, *args[1:]), kwargs, stand_in)
        )
    marked = stand_in and partial(_marked, ev, declaration, stand_in)
    mark = len(ev.flow.checks)
    try:
        return rules.checked_call(ev.contracts, declaration, args, kwargs, marked)
    finally:
        # If an input's constructor calls the subject, the subject's own faults must not rule that input out.
        if ev.flow.is_known_to_succeed and declaration is ev.assumptions.subject:
            ev.flow.doubt_failures(mark, unless=partial(is_excused, declaration))


def _marked(
    ev: Evaluator,
    declaration: Declaration,
    stand_in: Callable[[Mapping[str, Value]], Value],
    known: Mapping[str, Value],
) -> Value:
    result = stand_in(known)
    ev.flow.mark(AssumedCall(declaration, known, result))
    return result


def _may_be_mutable(value: Value) -> bool:
    classes = classes_of([value]) if isinstance(value, Union) else ()
    return any(not is_frozen(cls) or can_change_inside(cls) for cls in classes)


def for_each_record(
    ev: Evaluator, root: Value, action: Callable[[Value], None], *, is_new: bool = False
) -> None:
    """Visit the records in `root` that could have changed since they were made or, with `is_new`, all."""

    def visit(value: Value, seen: frozenset[Value]) -> None:
        if isinstance(value, _WITHOUT_RECORDS) or not (is_new or fingerprint(value) == CHANGEABLE):
            return
        if isinstance(value, Union):
            ev.flow.each(value, lambda option: visit(option, seen))
        elif not (isinstance(value, Ref) and value in seen):
            inner = seen | {value} if isinstance(value, Ref) else seen
            for guard, part in form_of(ev, value).children():
                ev.flow.branch(guard, partial(visit, part, inner))
            if is_record(class_of(value)):
                action(value)

    visit(root, frozenset())


def records_inside(ev: Evaluator, root: Value) -> Iterator[tuple[Term, Value]]:
    """The records below `root` that could become invalid, each with the condition that it is there."""

    def visit(value: Value, present: Term, around: tuple[Value, ...]) -> Iterator[tuple[Term, Value]]:
        if isinstance(value, Term | Unknown | int | str) or fingerprint(value) != CHANGEABLE:
            return
        if isinstance(value, Union):
            for at, option in enumerate(value.options):
                yield from visit(option, both(present, equal(value.tag, integer(at))), around)
        elif not any(value is each for each in around):
            if around and is_record(class_of(value)):
                yield present, value
            for guard, part in form_of(ev, value).children():
                yield from visit(part, both(present, guard), (*around, value))

    return visit(root, TRUE, ())


def check_new(ev: Evaluator, value: Value) -> None:
    """Check every record in a value that was made without running its constructor."""
    for_each_record(ev, value, partial(rules.check_record, ev.contracts), is_new=True)


def preconditions_hold(ev: Evaluator, declaration: Declaration, known: Mapping[str, Value]) -> Term:
    """Judge the arguments outside any call, where icontract's `_ARGS` and `_KWARGS` are not known."""
    missing = dict.fromkeys(("_ARGS", "_KWARGS"), Unknown(object, "_ARGS or _KWARGS"))
    return rules.preconditions_hold(ev.contracts, declaration, {**missing, **known})[0]
