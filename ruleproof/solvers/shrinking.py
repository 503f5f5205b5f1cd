"""Makes a model small, so that a counterexample shows only what matters.

Every variable is assumed to have its simplest value, and unsatisfiable cores say which assumptions to drop.
Each variable that is dropped then moves toward its simplest value by bisection.
"""

from __future__ import annotations

import contextlib

from ruleproof.budget import Budget, OutOfTime
from ruleproof.logic import Domain, Term
from ruleproof.solvers import options
from ruleproof.solvers.queries import Model, Query
from ruleproof.solvers.scheduler import SETBACKS


def shrunk(query: Query, model: Model, budget: Budget, steps: float) -> Model:
    """After a search of so many steps, the model is only rid of the values that it plainly does not need."""
    shrinker = _Shrinker(query, model)
    with contextlib.suppress(OutOfTime, *SETBACKS):
        try:
            shrinker.search(budget.part(steps))
        except SETBACKS:
            shrinker.clear(budget.part(options.SHORT))
    return shrinker.model


class _Shrinker:
    def __init__(self, query: Query, model: Model) -> None:
        self.query, self.model = query, model
        self._simplest = {variable: self._near(variable, 0) for variable in model}

    def _near(self, variable: Term, distance: int) -> int:
        simplest = variable.domain.simplest
        return self.query.restriction(variable, Domain(simplest - distance, simplest + distance))

    def search(self, budget: Budget) -> None:
        """Hold as many variables as possible at their simplest values, then move the others toward theirs."""
        held: list[int] = []

        def accepts(literals: list[int]) -> bool:
            if answer := self.query.check(budget, [*held, *literals]):
                self.model = self.query.model()
                held.extend(literals)
            return answer

        assumed, dropped = dict(self._simplest), []
        while not accepts(list(assumed.values())):
            core = self.query.core()
            blamed = (variable for variable, literal in assumed.items() if literal in core)
            dropped.append(max(blamed, key=lambda variable: variable.serial))
            del assumed[dropped[-1]]
        for variable in sorted(dropped, key=lambda each: each.serial):
            low = 0
            while low < (high := abs(self.model[variable] - variable.domain.simplest)):
                middle = min(2 * low, (low + high) // 2)
                if not accepts([self._near(variable, middle)]):
                    low = middle + 1
            held.append(self._near(variable, high))

    def clear(self, budget: Budget) -> None:
        """Reset one variable at a time while all the others stay, which needs no search."""
        left = [variable for variable, value in self.model.items() if value != variable.domain.simplest]
        held = self._simplest | {
            each: self.query.restriction(each, Domain(self.model[each], self.model[each])) for each in left
        }
        count = None
        while count != (count := len(left)):
            for variable in list(left):
                trial = held | {variable: self._simplest[variable]}
                if self.query.check(budget, trial.values()):
                    held, self.model = trial, self.model | {variable: variable.domain.simplest}
                    left.remove(variable)
