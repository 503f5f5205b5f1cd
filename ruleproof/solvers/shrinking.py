"""Makes a model small, so that a counterexample shows only what matters."""

from __future__ import annotations

import contextlib
from typing import Any

from ruleproof.budget import Deadline, OutOfTime
from ruleproof.logic import Domain, Term
from ruleproof.solvers.queries import Model, Query

_FOR_SEARCHING = 1.5
_FOR_CLEARING = 3.0


def shrunk(query: Query, model: Model, deadline: Deadline) -> Model:
    shrinker = _Shrinker(query, model)
    try:
        shrinker.search(deadline.within(_FOR_SEARCHING))
    except OutOfTime:
        with contextlib.suppress(OutOfTime):
            shrinker.clear(deadline.within(_FOR_CLEARING))
    return shrinker.model


class _Shrinker:
    def __init__(self, query: Query, model: Model) -> None:
        self.query, self.model = query, model
        self._simplest = {variable: self._near(variable, 0) for variable in model}

    def _near(self, variable: Term, distance: int) -> Any:
        simplest = variable.domain.simplest
        return self.query.restriction(variable, Domain(simplest - distance, simplest + distance))

    def _allows(self, literals: list[Any], deadline: Deadline) -> bool:
        deadline.check()
        if (answer := self.query.check(deadline.left, literals)) is None:
            raise OutOfTime
        return answer

    def search(self, deadline: Deadline) -> None:
        """Hold as many variables as possible at their simplest values, then move the others toward theirs."""
        held: list[Any] = []

        def accepts(literals: list[Any]) -> bool:
            if answer := self._allows([*held, *literals], deadline):
                self.model = self.query.model()
                held.extend(literals)
            return answer

        wishes, dropped = dict(self._simplest), []
        while not accepts(list(wishes.values())):
            core = self.query.core()
            blamed = (variable for variable, wish in wishes.items() if wish.get_id() in core)
            dropped.append(max(blamed, key=lambda variable: variable.serial))
            del wishes[dropped[-1]]
        for variable in sorted(dropped, key=lambda each: each.serial):
            low = 0
            while low < (high := abs(self.model[variable] - variable.domain.simplest)):
                middle = min(2 * low, (low + high) // 2)
                if not accepts([self._near(variable, middle)]):
                    low = middle + 1
            held.append(self._near(variable, high))

    def clear(self, deadline: Deadline) -> None:
        """Reset one variable at a time while all the others stay, which needs no search."""
        left = [variable for variable, value in self.model.items() if value != variable.domain.simplest]
        held = self._simplest | {
            each: self.query.restriction(each, Domain(self.model[each], self.model[each])) for each in left
        }
        count = None
        while count != (count := len(left)):
            for variable in list(left):
                trial = held | {variable: self._simplest[variable]}
                if self._allows(list(trial.values()), deadline):
                    held, self.model = trial, self.model | {variable: variable.domain.simplest}
                    left.remove(variable)
