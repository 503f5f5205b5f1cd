"""Queries with function symbols and quantified axioms, on Z3.

Z3 instantiates the axioms by their triggers (E-matching). When no trigger is left it gives up with a model of
the instances so far. That is handed on as a `Candidate`: it shows why a proof failed, and proves nothing.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import z3

from ruleproof.budget import METER, Budget, OutOfBudget
from ruleproof.logic import Term
from ruleproof.logic.evaluate import Candidate
from ruleproof.logic.symbols import Symbol
from ruleproof.solvers import options
from ruleproof.solvers.quantified import Quantified
from ruleproof.solvers.queries import Model, Undecided
from ruleproof.solvers.z3_queries import SmtQuery

_STEPS_PER_VALUE = 50
_SETTINGS = {
    "auto_config": False,
    "mbqi": False,
    "candidate_models": True,
    "qi.max_instances": options.MOST_INSTANCES,
    "qi.max_multi_patterns": options.MOST_TRIGGERS,
    "case_split": 3,  # Follow the formula's own structure, so that one check is looked at at a time.
}

# A model keeps every entry of a function, since the members of a set are read from those.
z3.set_param("model.compact", False)


class _Instantiation(SmtQuery):
    rate = 1

    def __init__(self, script: Quantified) -> None:
        solver = z3.SimpleSolver(ctx=z3.Context())
        solver.set(**_SETTINGS)
        self.script = script
        super().__init__(solver, script)

    def check(self, budget: Budget, assumptions: Iterable[int] = ()) -> bool:
        try:
            return super().check(budget, assumptions)
        except Undecided:
            if "incomplete" not in self._solver.reason_unknown():
                raise
        try:
            self._solver.model()
        except z3.Z3Exception:
            raise Undecided("Z3 gave up on the quantifiers") from None
        return True

    def model(self) -> Model:
        return _Z3Candidate(super().model(), self._solver.model(), self.script.functions)


class QuantifiedQuery:
    """It tries without the costly lemmas first, and adds them as long as it finds no proof."""

    def __init__(self, formula: Term, *, is_thorough: bool = False) -> None:
        """If it is thorough, it has all the lemmas from the start."""
        self._formula = formula
        self._query = _Instantiation(Quantified(formula, math.inf if is_thorough else 0))
        self._restrictions: list[tuple[Term, Any]] = []
        self._numbers: list[int] = []

    def check(self, budget: Budget, assumptions: Iterable[int] = ()) -> bool:
        wanted = list(assumptions)
        while (cost := self._query.script.next_cost) < math.inf:
            try:
                if not self._query.check(budget.part(budget.left / 2), [self._numbers[at] for at in wanted]):
                    return False
            except (OutOfBudget, Undecided):
                budget.check()
            self._query = _Instantiation(Quantified(self._formula, cost))
            self._numbers = [self._query.restriction(*each) for each in self._restrictions]
        return self._query.check(budget, [self._numbers[at] for at in wanted])

    @property
    def most_cost(self) -> float:
        """The last check had the lemmas up to this cost."""
        return self._query.script.most_cost

    def model(self) -> Model:
        return self._query.model()

    def restriction(self, variable: Term, domain: Any) -> int:
        self._restrictions.append((variable, domain))
        self._numbers.append(self._query.restriction(variable, domain))
        return len(self._numbers) - 1

    def core(self) -> set[int]:
        core = self._query.core()
        return {at for at, number in enumerate(self._numbers) if number in core}


class _Z3Candidate(Candidate):
    def __init__(self, values: Model, model: Any, names: dict[Symbol, str]) -> None:
        super().__init__(values)
        declared = {each.name(): each for each in model.decls()}
        self._model = model
        self._functions = {symbol: declared[name] for symbol, name in names.items() if name in declared}
        self._tables: dict[Symbol, dict[tuple[int, ...], int | None]] = {}

    def _table(self, symbol: Symbol) -> dict[tuple[int, ...], int | None]:
        if symbol not in self._tables:
            function = self._functions.get(symbol)
            if function is None or not function.arity():
                rows = [] if function is None else [[self._model[function]]]
            else:
                rows = self._model[function].as_list()[:-1]  # The last is for all other arguments.
            METER.steps += _STEPS_PER_VALUE * sum(map(len, rows))
            self._tables[symbol] = {
                tuple(_number(each) or 0 for each in row[:-1]): _number(row[-1]) for row in rows
            }
        return self._tables[symbol]

    def value_of(self, symbol: Symbol, arguments: Sequence[int]) -> int | None:
        return self._table(symbol).get(tuple(arguments))

    def arguments_of(self, symbol: Symbol) -> list[tuple[int, ...]]:
        return list(self._table(symbol))


def _number(value: Any) -> int | None:
    return (
        int(z3.is_true(value)) if z3.is_bool(value) else value.as_long() if z3.is_int_value(value) else None
    )
