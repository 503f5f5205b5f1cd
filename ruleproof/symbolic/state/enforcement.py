"""Which failures end a plain run of the program. Only those show that an object cannot be made."""

from __future__ import annotations

import ast
from typing import cast

from ruleproof.declarations.contracts import are_invariants_enforced
from ruleproof.declarations.types.model import Record
from ruleproof.runtime import violations
from ruleproof.symbolic.state.events import Rule
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import Symbolic, Value, class_of


def may_go_unnoticed(failure: object) -> bool:
    """Only an exception or a contract of icontract's stops a plain run. A bound in an annotation does not."""
    if isinstance(failure, Rule):
        if failure.violation is violations.invariant:
            return not are_invariants_enforced(class_of(cast(Value, failure.details[1])))
        return failure.violation not in (violations.precondition, violations.postcondition)
    if isinstance(failure, BaseException | ast.Raise):
        return False
    classes = classes_of([failure]) if isinstance(failure, Symbolic) else [failure]
    return not all(isinstance(each, type) and issubclass(each, BaseException) for each in classes)


def is_invalid(cls: type, failure: object) -> bool:
    """Whether an instance of this class has broken the type of a field, or an invariant."""
    match failure:
        case Rule(violations.field, (Record() as record, *_)):
            return record.cls is cls
        case Rule(violations.invariant, (_, instance)):
            return class_of(cast(Value, instance)) is cls
    return False
