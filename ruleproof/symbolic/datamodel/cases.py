"""The concrete values that a symbolic one can take, and the one that it takes in a solver's model."""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Concatenate, ParamSpec

from ruleproof import logic
from ruleproof.logic import FALSE, TRUE, Term, integer
from ruleproof.logic.evaluate import Assignment, Candidate, evaluate
from ruleproof.logic.symbols import Symbol
from ruleproof.runtime.literals import write
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.heap import Store, forced
from ruleproof.symbolic.state.unions import Union, union_of
from ruleproof.symbolic.state.values import Cases, Ref, Refusal, Symbolic, Value, is_concrete

MOST_CASES = 512
P = ParamSpec("P")


def per_option(
    run: Callable[Concatenate[Evaluator, Value, P], Value],
) -> Callable[Concatenate[Evaluator, Value, P], Value]:
    """Decorates an operation so that it never sees a union as its first operand, but each option in turn."""

    @functools.wraps(run)
    def on_any(ev: Evaluator, value: Value, /, *args: P.args, **kwargs: P.kwargs) -> Value:
        return ev.flow.each(value, lambda option: run(ev, option, *args, **kwargs))

    return on_any


def cases_of(value: Value, most: int = MOST_CASES) -> Cases | None:
    """Conditions that exclude each other and cover everything, each with the value that it gives."""
    if isinstance(value, Symbolic):
        return value.cases(lambda part: cases_of(part, most), most)
    if not isinstance(value, Term):
        return [(TRUE, value)]
    if value.is_bool:
        return [(logic.negate(value), False), (value, True)]
    if value.domain.size > most:
        return None
    return [(logic.equal(value, integer(each)), each) for each in value.domain.members()]


def combinations(parts: Iterable[Value], make: Callable[[list[Value]], Value], most: int) -> Cases | None:
    """The cases of a value that `make` puts together from one case of each part."""
    columns = []
    for part in parts:
        columns.append(cases_of(part, most) or [])
        if not 0 < math.prod(map(len, columns)) <= most:
            return None
    rows = ((logic.all_of(guard for guard, _ in row), row) for row in itertools.product(*columns))
    return [(guard, make([each for _, each in row])) for guard, row in rows if guard is not FALSE]


def as_table(value: Value) -> Value:
    """A union whose options are all concrete, for `Flow.each` to go through. None if there are too many."""
    if isinstance(value, Union) and value.is_table:
        return value
    if (
        isinstance(value, Term)
        and value.domain.is_finite
        and value.domain.high - value.domain.low < MOST_CASES
    ):
        low, high, _ = value.domain
        options: Iterable[Value] = (False, True) if value.is_bool else range(low, high + 1)
        return Union(logic.subtract(value, integer(low)), tuple(options))
    found = cases_of(value)
    if not found:
        return None
    tag = logic.add(*(logic.scale(index, guard) for index, (guard, _) in enumerate(found)))
    return union_of(logic.clamp(tag, 0, len(found) - 1), [each for _, each in found])


def for_each_value(ev: Evaluator, value: Value, action: Callable[[Any], Value]) -> Value:
    """Run `action` on each possible value, where Python needs a concrete number such as a step."""
    table = value if is_concrete(value) else as_table(value)
    if table is None and value is not None:
        raise Refusal("this number needs a small range; bound it with a type or a precondition")
    return ev.flow.each(table, action)


def terms_in(store: Store, value: Value) -> Iterator[Term]:
    if isinstance(value, Term):
        yield value
    elif isinstance(value, Symbolic):
        for part in [forced(store.get(value))] if isinstance(value, Ref) else value.parts():
            yield from terms_in(store, part)


def read_back(store: Store, value: Value, model: Assignment) -> Any:
    """The Python object that `value` is in the model."""
    found = list(dict.fromkeys(terms_in(store, value)))
    numbers = dict(zip(found, evaluate(found, model), strict=True))
    objects: dict[Ref, object] = {}

    def read(part: Value) -> object:
        if isinstance(part, Ref):
            if part not in objects:
                objects[part] = read(forced(store[part]))
            return objects[part]
        if isinstance(part, Symbolic):
            return part.read_back(read)
        if isinstance(part, Symbol):
            return model.arguments_of(part) if isinstance(model, Candidate) else []
        if isinstance(part, Term):
            return numbers[part] if part in numbers else evaluate([part], model)[0]
        return part

    return read(value)


def picked_in(ev: Evaluator, model: Assignment) -> tuple[str, ...]:
    """What the free choices give in the model, written out. Some of them lie on paths that are not taken."""
    texts = []
    for value, store in (each for each in ev.choices.picks if each[0] is not None):
        with contextlib.suppress(LookupError, TypeError, Refusal):
            texts.append(write(read_back(store, value, model)))
    return tuple(dict.fromkeys(texts))
