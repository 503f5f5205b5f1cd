"""What is certain at a place in a body: the precondition, and the tests of the `if`s around it.

That an open choice has a value is proved apart from its routine, so it has to be told these. They become its
precondition, which is checked at the call. So a wrong one could cause a false alarm, but no false proof.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from ruleproof.vdm.syntax.tree import Node
from ruleproof.vdm.translate import guards
from ruleproof.vdm.translate.context import Context, Variable
from ruleproof.vdm.types.effects import field_names

_BINDERS = ("name_pattern", "declaration", "for_index", "result")
_CHANGING = (
    *("assignment", "call", "specification", "any_order", "trap", "tixe", "always"),
    *("while", "for_index", "for_sequence", "for_set"),
)


def premises_at(cx: Context, place: Node, condition: Node) -> list[Node]:
    """Give those that share a name with the condition."""
    if (routine := cx.routine) is None or not (path := _path(routine.parts[-2], place)):
        return []
    _, pre, _, errors, _ = routine.parts[-1].parts
    tests = [*(pre.parts if pre and not errors else ()), *_tests_along(path)]
    earlier = takewhile(lambda each: each is not place, path[0].walk())
    calls_writers = not cx.program.effects.writers.isdisjoint(cx.program.effects.called(routine, cx.module))
    is_unchanged = not (calls_writers or any(each.kind in _CHANGING for each in earlier))
    bound = Counter(each.parts[0].text for each in routine.walk() if each.kind in _BINDERS)
    fields = {*field_names(cx.module), cx.state and cx.state.name}

    def means_the_same(name: str) -> bool:
        if not bound[name]:
            return name.rpartition("`")[2] not in fields or (is_unchanged and cx.own is not None)
        variable = cx.variables.get(name)
        is_only = bound[name] == 1 and name not in fields and not cx.program.modules.find(name, cx.module)
        return is_only and isinstance(variable, Variable) and (is_unchanged or not variable.is_assignable)

    return [
        each
        for test in tests
        for each in guards.conjuncts(test)
        if not set(names := each.mentions()).isdisjoint(condition.mentions())
        if all(map(means_the_same, names)) and guards.is_total(cx, each)
    ]


def _path(node: Node | None, place: Node) -> list[Node]:
    if node is None or node is place:
        return [] if node is None else [node]
    inner = (
        each for each in node.parts if isinstance(each, Node) and each.span[0] <= place.span[0] < each.span[1]
    )
    return next(([node, *found] for each in inner if (found := _path(each, place))), [])


def _tests_along(path: Sequence[Node]) -> Iterator[Node]:
    for outer, inner in pairwise(path):
        if outer.kind == "if":
            at = outer.parts.index(inner)
            for number, test in enumerate(outer.parts[:at:2]):
                yield test if 2 * number + 1 == at else replace(test, kind="not", parts=(test,))
