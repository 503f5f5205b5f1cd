"""The meaning of terms, as a plain interpreter. The back ends are tested against it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ruleproof.budget import METER
from ruleproof.logic import floats
from ruleproof.logic.arithmetic import BITWISE, total_divide, total_modulo
from ruleproof.logic.routines import Routine
from ruleproof.logic.symbols import Symbol
from ruleproof.logic.term import Op, Term, postorder

Assignment = Mapping[Term, int]
"""A variable that an assignment leaves out has the simplest value of its domain."""


class Candidate(dict[Term, int]):
    """An assignment that also interprets function symbols.

    It meets those instances of their axioms that a solver has looked at, so it may be no real model.
    """

    def value_of(self, symbol: Symbol, arguments: Sequence[int]) -> int | None:
        """None where the solver has not looked, so that the simplest value will do."""
        raise NotImplementedError

    def arguments_of(self, symbol: Symbol) -> list[tuple[int, ...]]:
        """The arguments at which the solver has looked at the symbol."""
        raise NotImplementedError


def evaluate(roots: Iterable[Term], assignment: Assignment) -> list[int]:
    roots = list(roots)
    values: dict[Term, Any] = {}
    for term in postorder(roots):
        if term.op is Op.VARIABLE:
            values[term] = assignment.get(term, term.domain.simplest)
        elif term.op is Op.APPLY:
            given = [(bool if arg.is_bool else int)(values[arg]) for arg in term.args]
            found = assignment.value_of(term.data, given) if isinstance(assignment, Candidate) else None
            values[term] = found if found is not None and term.domain.has(found) else term.domain.simplest
        else:
            values[term] = _apply(term, [values[arg] for arg in term.args])
    return [bool(values[root]) if root.is_bool else int(values[root]) for root in roots]


def evaluate_each(order: Sequence[Term], assignments: Sequence[Assignment]) -> dict[Term, list[int]]:
    """The value of each term under each assignment. The terms are in postorder, and have no symbols."""
    METER.steps += len(order) * len(assignments)
    columns: dict[Term, list[int]] = {}
    for term in order:
        if term.args:
            rows = zip(*map(columns.__getitem__, term.args), strict=True)
            columns[term] = [_apply(term, row) for row in rows]
        else:
            simplest = term.domain.simplest
            columns[term] = [each.get(term, simplest) for each in assignments]
    return columns


def _run(routine: Routine, arguments: Sequence[int]) -> list[int]:
    return evaluate(routine.outputs, dict(zip(routine.parameters, arguments, strict=True)))


def _apply(term: Term, args: Sequence[Any]) -> Any:
    match term.op:
        case Op.NOT:
            return not args[0]
        case Op.AND:
            return all(args)
        case Op.AT_MOST:
            return args[0] <= term.data
        case Op.EQUAL:
            return args[0] == term.data
        case Op.ITE:
            return args[1] if args[0] else args[2]
        case Op.SELECT:
            return args[1 + args[0]] if 0 <= args[0] < len(args) - 1 else args[-1]
        case Op.LINEAR:
            return term.data[0] + sum(factor * arg for factor, arg in zip(term.data[1], args, strict=True))
        case Op.MULTIPLY:
            return args[0] * args[1]
        case Op.DIVIDE:
            return total_divide(*args)
        case Op.MODULO:
            return total_modulo(*args)
        case Op.BITWISE:
            return BITWISE[term.data](*args)
        case Op.FLOAT:
            return floats.compute(term.data, args)
        case Op.CALL:
            return _run(term.data, args)
        case Op.OUTPUT:
            return args[0][term.data]
        case Op.FIRST:
            routine, count = term.data
            return next((index for index in range(count) if _run(routine, [index, *args])[0]), count)
        case Op.SUM:
            routine, count = term.data
            return sum(_run(routine, [index, *args])[0] for index in range(count))
    return term.data
