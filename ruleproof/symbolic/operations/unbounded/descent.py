"""The sizes of a recursive call's arguments, and the measures that they suggest."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sized
from itertools import combinations, permutations

from ruleproof import logic
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import Record
from ruleproof.language.maps import Map
from ruleproof.logic import Term
from ruleproof.logic.binders.orders import precedes
from ruleproof.runtime import rules
from ruleproof.symbolic.operations.unbounded.arguments import (
    Known,
    row_of,
)
from ruleproof.symbolic.operations.unbounded.gathering import only_form
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import Union, options_of
from ruleproof.symbolic.state.values import (
    ZERO,
    Value,
    nominal_class_of,
    term_of,
)
from ruleproof.symbolic.values.unbounded.abstract import Abstract
from ruleproof.symbolic.values.unbounded.sorts import sort_of_type
from ruleproof.symbolic.values.unbounded.trees import is_recursive

_SIZED = {list, tuple, str, set, frozenset, dict, Map, deque}


def _is_a_collection(value: Value) -> bool:
    return isinstance(value, Abstract) and issubclass(value.protocol, Sized)


def sizes_of(ev: Evaluator, declaration: Declaration, known: Known) -> dict[str, Value]:
    """The function's own measure, under the name "", or else a number for each parameter that has a size."""
    if declaration.measure is not None:
        return {"": rules.measure_of(ev.contracts, declaration, known)}
    sizes: dict[str, Value] = {}
    for name in declaration.signature.parameters:
        value = only_form(ev, known[name])
        classes = {nominal_class_of(each) for each in options_of(value)}
        if classes == {int} and not isinstance(value, Union):
            sizes[name] = value
        elif not isinstance(value, Union) and (classes <= _SIZED or _is_a_collection(value)):
            sizes[f"len({name})"] = ev.call(len, [value])
        expected = declaration.parameter_types.get(name) or (
            record_type(cls) if len(classes) == 1 and is_record(cls := classes.pop()) else None
        )
        if expected is not None and any(
            isinstance(p, Record) and is_recursive(p.cls) for p in expected.walk()
        ):
            sizes[f"the depth of {name}"] = sort_of_type(expected).rank(row_of(ev, value, expected))
    return sizes


def descents(before: Known, after: Known) -> Iterator[tuple[str, Term]]:
    """Likely measures, each with the condition that it was not negative and has fallen."""
    pairs = {name: (term_of(before[name]), term_of(after[name])) for name in before if name in after}
    simple = dict(pairs)
    for (x, a), (y, b) in combinations(pairs.items(), 2):
        simple[f"{x} + {y}"] = logic.add(a[0], b[0]), logic.add(a[1], b[1])
    for (x, a), (y, b) in permutations(pairs.items(), 2):
        simple[f"{x} - {y}"] = logic.subtract(a[0], b[0]), logic.subtract(a[1], b[1])
    for text, (old, new) in simple.items():
        yield text, logic.both(logic.at_most(ZERO, old), logic.less(new, old))
    for (x, a), (y, b) in permutations(pairs.items(), 2):
        are_natural = logic.both(logic.at_most(ZERO, a[0]), logic.at_most(ZERO, b[0]))
        yield f"({x}, {y})", logic.both(are_natural, precedes([a[1], b[1]], [a[0], b[0]], or_equal=False))
