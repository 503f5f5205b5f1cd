"""Keeps the largest set of guesses that holds at the start and is kept by every step.

A guess is a formula over the variables of a state, and the same formula over a successor's terms says that it
holds there. So nothing rests on what a feature's text means, or on how a guess was made.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.engines.prove.invisible.cubes import Cube, Instance, Literal, guesses
from ruleproof.engines.prove.invisible.features import Features
from ruleproof.engines.prove.transition_system import MachineTerms
from ruleproof.logic import FALSE, TRUE, Term, integer, negate, postorder
from ruleproof.logic.binders.quantifiers import for_all
from ruleproof.logic.rewrite import substitute
from ruleproof.logic.symbols import ANY, bound
from ruleproof.solvers import options
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.solvers.solver import satisfy
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.obligations.transitions import Transitions
from ruleproof.symbolic.operations import variables
from ruleproof.symbolic.state.scopes import Namespace, Scope
from ruleproof.symbolic.state.values import Refusal, Value


def inferred_invariant(
    machine: MachineTerms,
    instances: Sequence[Instance],
    constants: Mapping[str, Term],
    home: Callable[[], None],
    budget: Budget,
) -> Term:
    """It holds in each state that is reached by steps which certainly succeed.

    `home` is a function of the machine's module in the generic copy.
    """
    cubes = guesses(instances, features := Features(len(constants)), budget)
    names = features.names(home.__globals__["__name__"].partition(".")[0], constants.values())
    formulas = _Formulas(system := machine.system, names, home, budget)
    kept = [each for each in map(formulas.of_cube, cubes) if each is not None]
    for start in system.starts():
        if start.reached is not None:
            kept = formulas.shown(kept, start.body.is_certain, start.successor, budget)
    before = None
    while before != kept:
        before = kept
        for at, move in enumerate(machine.moves):
            is_taken = [move.enabled.is_certain, move.body.is_certain, machine.arguments[at].valid]
            given = [system.valid, logic.equal(machine.choice, integer(at)), *is_taken, formulas.closed(kept)]
            kept = formulas.shown(kept, logic.all_of(given), move.successor, budget)
    return formulas.closed(kept)


class _Formulas:
    def __init__(
        self, system: Transitions, names: Mapping[str, Value], home: Callable[[], None], budget: Budget
    ) -> None:
        self._system, self._names, self._home = system, names, home
        self._twin = Transitions(system.claim, system.limits, budget, is_native=False)
        self._i, self._j = (logic.variable(each, ANY) for each in "ij")
        self._of_text = cache(self._evaluated)

    def of_cube(self, cube: Cube) -> Term | None:
        """That the cube does not hold of `i` and `j`. None if that says nothing, or is not modelled."""
        parts = list(map(self._of_literal, cube))
        if any(each is None for each in parts):
            return None
        holds = logic.all_of(each for each in parts if each is not None)
        if {self._i, self._j} <= set(postorder([holds])):
            holds = logic.both(holds, negate(logic.equal(self._i, self._j)))
        return None if holds is FALSE else negate(holds)

    def _of_literal(self, literal: Literal) -> Term | None:
        if (term := self._of_text(literal.text)) is None:
            return None
        [term] = substitute([term], {self._i: self._j, self._j: self._i} if literal.is_swapped else {})
        return term if literal.truth else negate(term)

    def _evaluated(self, text: str) -> Term | None:
        """A symbol that is defined by one state would keep its old meaning in the successor.

        So a text counts only if it gives the same formula in a second state.
        """
        systems, node = (self._system, self._twin), ast.parse(text, mode="eval").body
        with suppress(Refusal):
            own, other = (each.run(TRUE, partial(self._truth, node, each))[0].is_certain for each in systems)
            if substitute([own], dict(zip(*(each.variables for each in systems), strict=True)))[0] is other:
                return own
        return None

    def _truth(self, node: ast.expr, system: Transitions, ev: Evaluation) -> list[Term]:
        names = {**self._names, "s": system.state, "i": self._i, "j": self._j}
        scope = Scope(frozenset(names), None, Namespace(self._home, False), is_call=True)
        for name, value in names.items():
            variables.write(ev, scope, name, value)
        return [ev.truth(ev.value(scope, node))]

    def closed(self, guesses: Sequence[Term]) -> Term:
        """That the guesses hold of all processes."""
        indexes = {self._i: bound("i"), self._j: bound("j")}
        return logic.all_of(for_all(list(indexes.values()), each) for each in substitute(guesses, indexes))

    def shown(
        self, guesses: list[Term], given: Term, successor: Sequence[Term], budget: Budget
    ) -> list[Term]:
        """Those that are proved of a successor. They are asked together, and then by halves."""
        after = substitute(guesses, dict(zip(self._system.variables, successor, strict=True)))
        with suppress(*SETBACKS):
            is_broken = logic.both(given, negate(logic.all_of(after)))
            if satisfy(is_broken, budget.part(options.TURN * budget.effort)) is None:
                return guesses
        budget.check()
        halves = (guesses[: len(guesses) // 2], guesses[len(guesses) // 2 :]) if len(guesses) > 1 else ()
        return [each for half in halves for each in self.shown(half, given, successor, budget)]
