"""Makes the values in a candidate small that are to be shown, such as the length of a list and its items.

Those are no variables but applications of symbols, and only reading the candidate tells which. Each that was
read gets a variable, which is shrunk like any other. The solver then also instantiates its axioms there.
"""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Callable, Sequence

from ruleproof import logic
from ruleproof.budget import Budget, OutOfTime
from ruleproof.logic import Term
from ruleproof.logic.evaluate import Candidate
from ruleproof.logic.symbols import Symbol
from ruleproof.solvers import options
from ruleproof.solvers.queries import Model
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.solvers.solver import satisfy

Application = tuple[Symbol, tuple[int, ...]]


class _Watched(Candidate):
    def __init__(self, inner: Candidate) -> None:
        super().__init__(inner)
        self._inner, self.read = inner, dict[Application, None]()

    def value_of(self, symbol: Symbol, arguments: Sequence[int]) -> int | None:
        self.read[symbol, tuple(arguments)] = None
        return self._inner.value_of(symbol, arguments)

    def arguments_of(self, symbol: Symbol) -> list[tuple[int, ...]]:
        return self._inner.arguments_of(symbol)


def _constant(value: int) -> Term:
    return logic.boolean(value) if isinstance(value, bool) else logic.integer(value)


def small_model(formula: Term, model: Model, read: Callable[[Model, Model], object], budget: Budget) -> Model:
    """Return a model in which what `read` looks at is small, or the best so far when the budget ends.

    `read` gets the model twice. Only what it takes from the second is made small.
    """
    named: dict[Application, Term] = {}
    with contextlib.suppress(OutOfTime, *SETBACKS):
        for _ in range(options.SHRINKING_ROUNDS):
            model = satisfy(logic.all_of([formula, *named.values()]), budget, small=True) or model
            if not isinstance(model, Candidate):
                break
            read(model, watched := _Watched(model))
            counts, before = Counter[Symbol](), len(named)
            for symbol, arguments in (each for each in watched.read if each not in named):
                counts[symbol] += 1
                if counts[symbol] <= options.MOST_SHRUNK_ITEMS:
                    value = logic.as_int(symbol(*map(_constant, arguments)))
                    named[symbol, arguments] = logic.equal(logic.variable(symbol.name, value.domain), value)
            if len(named) == before:
                break
    return model
