"""Which failures end a plain run of the program. Only those show that an object cannot be made."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import cast

from ruleproof.declarations.contracts import Condition, are_invariants_enforced
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.model import Record
from ruleproof.runtime import violations
from ruleproof.runtime.rules import declares
from ruleproof.symbolic.state.events import Rule
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import Symbolic, Value, class_of


def is_final(error: object) -> bool:
    """Whether this is a class of exceptions that only a handler stops.

    A StopIteration is not, since `map` and its like take it for the end of their items.
    """
    return (
        isinstance(error, type) and issubclass(error, BaseException) and not issubclass(error, StopIteration)
    )


def _classes_raised(failure: object) -> Iterable[object]:
    if isinstance(failure, Symbolic):
        return classes_of([failure])
    return [type(failure) if isinstance(failure, BaseException) else failure]


def may_go_unnoticed(failure: object) -> bool:
    """Only an exception or a contract of icontract's stops a plain run. A bound in an annotation does not."""
    match failure:
        case Rule(violations.invariant, (Condition() as broken, instance)):
            return not are_invariants_enforced(class_of(cast(Value, instance))) or _may_stop(broken)
        case Rule(violations.precondition | violations.postcondition, (Declaration() as function, *_)):
            return any(map(_may_stop, function.contracts.conditions))
        case ast.Raise():
            return False
    return not all(map(is_final, _classes_raised(failure)))


def _may_stop(condition: Condition) -> bool:
    return condition.error is not None and may_go_unnoticed(condition.error)


def is_excused(function: Declaration, failure: object) -> bool:
    """Whether a call may fail like this though the function's own claim holds."""
    if isinstance(failure, Rule):
        return failure.violation is violations.precondition and failure.details[0] is function
    return all(
        isinstance(each, type) and declares(function.raising, each) for each in _classes_raised(failure)
    )


def is_invalid(cls: type, failure: object) -> bool:
    """Whether an instance of this class has broken the type of a field, or an invariant."""
    match failure:
        case Rule(violations.field, (Record() as record, *_)):
            return record.cls is cls
        case Rule(violations.invariant, (_, instance)):
            return class_of(cast(Value, instance)) is cls
    return False
