"""Finds the largest set of guesses that keep each other true, after Flanagan and Leino's Houdini.

All flags are set at first. Each model in which a guess breaks clears the flags of those that it breaks, until
there is no such model. Then each site gets the first of its measures that falls. Nothing here is trusted: the
claim is evaluated again with what is kept, and checked like any other.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Mapping
from functools import cached_property

from ruleproof import evidence, logic
from ruleproof.budget import Budget
from ruleproof.engines.prove.inference.expressions import is_arithmetic
from ruleproof.engines.prove.subgoals import Proof
from ruleproof.logic import Term, postorder
from ruleproof.logic.divisibility import remainder_facts
from ruleproof.logic.evaluate import Candidate, evaluate
from ruleproof.logic.rewrite import substitute
from ruleproof.logic.symbols import has_symbols
from ruleproof.solvers import options
from ruleproof.solvers.queries import Model
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.symbolic.obligations.obligation import Obligation
from ruleproof.symbolic.state.guesses import BrokenGuess, Guess, NoMeasure


class Houdini:
    """The search over one obligation, whose flags are variables."""

    def __init__(self, proof: Proof, obligation: Obligation, flags: Mapping[Guess, Term]) -> None:
        self._proof, self.obligation, self._flags = proof, obligation, flags
        self._steps = options.GUESSES
        """What one query may take."""
        paths = obligation.unmodelled.items()
        self.breaks = {path: when for path, when in paths if isinstance(path, BrokenGuess)}
        self._endless = [(path.site, when) for path, when in paths if isinstance(path, NoMeasure)]
        self._gaps = [when for path, when in paths if not isinstance(path, BrokenGuess | NoMeasure)]

    @cached_property
    def _quantified(self) -> set[Guess]:
        """The guesses about collections of any size. A length is taken for a plain number."""
        conditions = (p for path in self.breaks for p in path.conditions.items() if not p[0].is_measure)
        return {
            g for g, broken in conditions if not is_arithmetic(g.text) and has_symbols(postorder([broken]))
        }

    @property
    def is_about_integers(self) -> bool:
        """Whether all is modelled, and without collections of any size."""
        return not self._gaps and not has_symbols(postorder([self.obligation.failure]))

    def invariants(self, budget: Budget, known: Collection[Guess] = ()) -> list[Guess]:
        """The `known` ones have been shown to keep each other true."""
        every = [each for each in self._flags if not each.is_measure]
        quantified = self._quantified.difference(known)
        if not quantified:
            return self._survivors(every, known, budget)
        # Most guesses about numbers need no other, and are settled much sooner without them.
        plain = self._survivors([each for each in every if each not in quantified], known, budget)
        doubtful = [each for each in every if each in quantified]
        kept = every
        while True:
            kept = self._survivors(kept, {*plain, *quantified}, budget)
            count = len(kept)
            doubtful = [each for each in doubtful if each in kept]
            if len(doubtful) > 2 and self._is_impossible(self.breaking(doubtful), kept, budget):
                return kept
            for guess in doubtful:
                if not self._is_impossible(self.breaking([guess]), kept, budget):
                    kept = [each for each in kept if each != guess]
            if len(kept) == count:
                return kept

    def measures(
        self, invariants: Collection[Guess], budget: Budget, known: Iterable[Guess] = ()
    ) -> list[Guess]:
        """One measure for each site that has any. The `known` ones have been shown to fall."""
        found: dict[Hashable, Guess] = {each.site: each for each in known}
        for site in dict.fromkeys(each.site for each in self._flags if each.is_measure):
            own = [each for each in self._flags if each.is_measure and each.site == site]
            while own and site not in found:
                broken = self._broken([*invariants, own[0]], own[:1], budget, also=own[1:])
                if not broken:
                    found[site] = own[0]
                own = [each for each in own if each not in broken]
        return list(found.values())

    def would_suffice(self, budget: Budget) -> bool | None:
        """Whether all the guesses would rule out each failure, if they held. None means that it cannot tell.

        It is only asked where the guesses are dear to settle.
        """
        if not self._quantified:
            return True
        every = [each for each in self._flags if not each.is_measure]
        try:
            would = self._model(self.obligation.failure, every, self._part_of(budget)) is None
        except SETBACKS:
            budget.check()
            return None
        if would:  # A proof is near, so it would be a pity to lose a guess for want of time.
            self._steps = options.TURN
        return would

    def _part_of(self, budget: Budget) -> Budget:
        return budget.part(self._steps * budget.effort)

    def is_safe(self, kept: Collection[Guess], budget: Budget) -> bool:
        """Whether these guesses are shown to rule out every failure, and all that is not modelled."""
        return self._is_impossible(logic.any_of([self.obligation.failure, *self._gaps]), kept, budget)

    def ends(self, kept: Collection[Guess], budget: Budget) -> bool:
        measured = {each.site for each in kept if each.is_measure}
        endless = logic.any_of(when for site, when in self._endless if site not in measured)
        return self._is_impossible(endless, kept, budget)

    def hold(self, kept: Collection[Guess], budget: Budget) -> bool:
        return self._is_impossible(logic.any_of(self.breaks.values()), kept, budget)

    def _survivors(self, kept: list[Guess], known: Collection[Guess], budget: Budget) -> list[Guess]:
        while broken := self._broken(kept, [each for each in kept if each not in known], budget):
            kept = [each for each in kept if each not in broken]
        return kept

    def _broken(
        self, kept: list[Guess], asked: list[Guess], budget: Budget, also: Iterable[Guess] = ()
    ) -> set[Guess]:
        """Some of the `asked` that are not shown to hold, if any is. A model may break others `also`."""
        if not asked:
            return set()
        try:
            model = self._model(self.breaking(asked), kept, self._part_of(budget))
            if model is None:
                return set()
            if (broken := self._broken_in(model, kept, [*asked, *also])).intersection(asked):
                return broken
        except SETBACKS:
            budget.check()
        if len(asked) == 1:
            return set(asked)
        return {each for each in asked if not self._is_impossible(self.breaking([each]), kept, budget)}

    def breaking(self, asked: Collection[Guess]) -> Term:
        return logic.any_of(
            logic.both(when, logic.any_of(path.conditions[each] for each in asked if each in path.conditions))
            for path, when in self.breaks.items()
        )

    def _broken_in(self, model: Model, kept: Collection[Guess], asked: Collection[Guess]) -> set[Guess]:
        """A candidate need not meet the axioms that it was not asked about, so it speaks only of numbers."""
        model.update({flag: guess in kept for guess, flag in self._flags.items()})
        reached = zip(self.breaks, evaluate(self.breaks.values(), model), strict=True)
        pairs = [(g, p.conditions[g]) for p, is_it in reached if is_it for g in asked if g in p.conditions]
        if isinstance(model, Candidate):
            pairs = [pair for pair in pairs if pair[0] not in self._quantified]
        values = evaluate((condition for _, condition in pairs), model)
        return {guess for (guess, _), is_broken in zip(pairs, values, strict=True) if is_broken}

    def with_flags(self, terms: Iterable[Term], kept: Iterable[Guess]) -> list[Term]:
        chosen = set(kept)
        return substitute(terms, {flag: logic.boolean(g in chosen) for g, flag in self._flags.items()})

    def _model(self, condition: Term, kept: Iterable[Guess], budget: Budget) -> Model | None:
        [formula] = self.with_flags([logic.both(self.obligation.assumed, condition)], kept)
        with evidence.gathering():  # No verdict rests on these queries, so an audit need not see them.
            return self._proof.satisfy(logic.both(formula, remainder_facts(formula)), budget)

    def _is_impossible(self, condition: Term, kept: Iterable[Guess], budget: Budget) -> bool:
        try:
            return self._model(condition, kept, self._part_of(budget)) is None
        except SETBACKS:
            budget.check()
            return False
