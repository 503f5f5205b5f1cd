"""What every variable and object holds on one path, and how two such stores are merged."""

from __future__ import annotations

from ruleproof.logic import Term
from ruleproof.symbolic.merging import merge
from ruleproof.symbolic.values import (
    ABSENT,
    UNBOUND,
    UNREADABLE,
    Ref,
    Value,
)

Store = dict[Ref, Value]


class Pending:
    """A merge that is made when the variable is next read. Most never are."""

    __slots__ = ("condition", "no", "value", "yes")

    def __init__(self, condition: Term, yes: Value, no: Value) -> None:
        self.condition, self.yes, self.no, self.value = condition, yes, no, ABSENT

    def forced(self) -> Value:
        stack = [self]
        while stack:
            top = stack[-1]
            waiting = [each for each in (top.yes, top.no) if type(each) is Pending and each.value is ABSENT]
            if waiting:
                stack.extend(waiting)
                continue
            if top.value is ABSENT:
                yes, no = (each.value if type(each) is Pending else each for each in (top.yes, top.no))
                top.value, top.yes, top.no = merge(top.condition, yes, no), None, None
            stack.pop()
        return self.value


def merged_stores(condition: Term, yes: Store, no: Store) -> Store:
    if yes is no:
        return yes
    merged = {**yes, **no}
    for ref, value in merged.items():
        missing = UNBOUND if ref.kind is object else value
        if (a := yes.get(ref, missing)) is not (b := no.get(ref, missing)):
            is_lost = ref.kind is not object and (a is UNREADABLE or b is UNREADABLE)
            merged[ref] = UNREADABLE if is_lost else Pending(condition, a, b)
    return merged
