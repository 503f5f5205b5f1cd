"""The search for guesses that prove a claim. It offers them in stages, until they are enough."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable, Iterable, Iterator

from ruleproof.budget import Budget
from ruleproof.declarations.loops import Loop, call_of
from ruleproof.engines.prove.inference.clauses import is_linear, is_simple, solved
from ruleproof.engines.prove.inference.expressions import is_arithmetic, literals, names_in, parsed, texts
from ruleproof.engines.prove.inference.goals import amounts_so_far, goals, so_far, unchanged
from ruleproof.engines.prove.inference.houdini import Houdini
from ruleproof.engines.prove.inference.measures import measures
from ruleproof.engines.prove.inference.numeric import Numeric, weakened
from ruleproof.engines.prove.inference.outlines import Outline
from ruleproof.engines.prove.inference.phases import implications
from ruleproof.engines.prove.inference.regions import Regions
from ruleproof.engines.prove.inference.samples import Sampler, Samples
from ruleproof.engines.prove.inference.summaries import summaries
from ruleproof.engines.prove.subgoals import Proof
from ruleproof.logic import Op, Term, postorder
from ruleproof.logic.symbols import has_symbols
from ruleproof.solvers import options
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.obligation import Obligation
from ruleproof.symbolic.state.guesses import UNKNOWN, Guess, LoopSite
from ruleproof.symbolic.state.limits import Limits

Source = Callable[[Outline, Samples], Iterable[str]]

_MOST_GOALS = 16
_MOST_OFFERED = 250
"""A stage offers at most so many guesses about one loop."""


def inferred(proof: Proof, case: Case, limits: Limits, budget: Budget) -> Obligation:
    """The inductive obligation with the best guesses that were found, for `check`. Raises `OutOfBudget`."""
    search = Search(proof, case, limits, budget)
    if not (proof.has_guessed_in_vain and search.is_about_integers and not proof.lemmas.has_contract):
        search.run()
    return search.obligation()


def with_measures(proof: Proof, case: Case, limits: Limits, budget: Budget) -> Obligation | None:
    """As `inferred`, where the invariants are written. None unless measures are found that need no more."""
    search = Search(proof, case, limits, budget)
    return search.obligation() if search.has_measures() else None


class Search:
    def __init__(self, proof: Proof, case: Case, limits: Limits, budget: Budget) -> None:
        self._proof, self._case, self._limits, self._budget = proof, case, limits, budget
        self._loops: dict[Loop, LoopSite] = {}
        self.kept: list[Guess] = []
        """The guesses that have been shown to hold."""
        self._offered, self._implied = list[set[Guess]](), set[Guess]()
        self._is_early = False
        """A later stage offers all that this one does, so this one need not be settled in case of doubt."""
        self.houdini = self.evaluated([])
        self.is_about_integers = self.houdini.is_about_integers
        sites = [each for each in self._loops.values() if each.passages]
        names = set[str]()
        self._outlines = [Outline(self._evaluator, each, names) for each in sites]
        self._sampler = Sampler(proof, case, {each.node: each for each in sites}, budget)

    def evaluated(self, guesses: Iterable[Guess]) -> Houdini:
        trial = self._proof.apart(self._limits, self._budget, is_trial=True)
        self._evaluator = trial.ev
        trial.ev.guesses.search(self._loops, guesses)
        return Houdini(self._proof, trial.obligation(self._case, is_inductive=True), trial.ev.guesses.flags)

    def obligation(self) -> Obligation:
        final = self._proof.apart(self._limits, self._budget)
        final.ev.guesses.keep(self._loops, self.kept)
        return final.obligation(self._case, is_inductive=True)

    def has_measures(self) -> bool:
        loops = [each.loop for each in self._outlines]
        if not (loops and all(any(call_of("loop_invariant", line) for line in each.body) for each in loops)):
            return False
        self._sample(options.SHORT_RUNS)
        self.houdini = self.evaluated(self._about_each())
        self.kept = self.houdini.measures([], self._budget)
        return self.houdini.ends(self.kept, self._budget)

    def run(self) -> bool:
        """Say whether the guesses that are kept prove the claim, as far as the search could tell."""
        if not self._outlines:
            return self._settle()
        for guesses in self._stages():
            if self._sampler.has_failed:
                break
            if not any(each.issuperset(guesses) for each in self._offered):
                new = (each for each in guesses if each not in self._implied)
                self.houdini = self.evaluated(dict.fromkeys([*self.kept, *new]))
                would_suffice = self.houdini.would_suffice(self._budget)
                if would_suffice is None and self._is_early:
                    continue
                self._offered.append(set(guesses))
                if would_suffice is not False and self._settle():
                    return True
        if not (self.kept or self._sampler.has_failed or self.is_about_integers):
            # The check that a failed proof shows should be one that the simplest guesses do not settle.
            self.houdini = self.evaluated(self._about_each(self._essential))
            return self._settle()
        return False

    def _settle(self) -> bool:
        houdini, budget = self.houdini, self._budget
        found = [each for each in self.kept if each.is_measure]
        self.kept = houdini.invariants(budget, known=set(self.kept))
        for site in (each.site for each in self._outlines):
            self._implied.update(
                Guess(site, text) for text in weakened(g.text for g in self.kept if g.site is site)
            )
        self.kept = [each for each in self.kept if each not in self._implied]
        self.kept += houdini.measures(self.kept, budget, known=found)
        return houdini.ends(self.kept, budget) and houdini.is_safe(self.kept, budget)

    def _stages(self) -> Iterator[list[Guess]]:
        terms = postorder([self.houdini.obligation.failure])
        self._sample(options.RUNS_ON_COLLECTIONS if has_symbols(terms) else options.SHORT_RUNS)
        self._leave_short_loops()
        yield from self._for_collections() if has_symbols(terms) else self._for_integers(terms)

    def _for_collections(self) -> Iterator[list[Guess]]:
        """A query with quantifiers is dear, so more samples weed out the guesses, and fewer are offered."""
        regions = {
            each: Regions(each, self._sampler.of[each.site], self._goals(each), self._budget)
            for each in self._outlines
        }
        plain: list[Source] = [self._numeric, self._apart, self._preserved]
        written: list[Source] = [self._essential, self._summed_up, *plain]
        likely: list[Source] = [lambda outline, _: regions[outline].likely]
        self._is_early = True
        yield self._about_each(self._essential)
        yield self._about_each(*written)
        self._is_early = False
        # What was kept about the items has not helped, and would slow each query down.
        self.kept = [each for each in self.kept if each.is_measure or is_arithmetic(each.text)]
        yield self._about_each(*plain, *likely)
        likely.append(lambda outline, _: regions[outline].moves)
        yield self._about_each(*written, *likely)
        likely.append(lambda outline, _: regions[outline].comparisons)
        yield self._about_each(*written, *likely)
        yield self._about_each(*written, *likely, self._related, self._phased)

    def _for_integers(self, terms: list[Term]) -> Iterator[list[Guess]]:
        if is_nonlinear := any(term.op is Op.MULTIPLY for term in terms):
            # Each needless guess is a risk here, since the solver easily loses its way among products.
            self._sample(options.MORE_RUNS)
            yield self._about_each(self._essential, self._polynomial)
        yield self._about_each(self._essential, self._related)
        self._sample(*[options.MORE_RUNS] * (not is_nonlinear), options.LONG_RUNS)
        yield self._about_each(self._essential, self._related, self._phased)
        if is_linear(self.houdini.obligation.failure):
            yield from self._from_spacer()
        yield self._about_each(self._essential, self._polynomial)

    def _from_spacer(self) -> Iterator[list[Guess]]:
        """It is asked for what rules out the failures, with what the likeliest measures need and without."""
        likeliest = list({each.site: each for each in reversed(self._about_each())}.values())
        kept = [each for each in self.kept if not each.is_measure and is_simple(each.text)]
        unknown = [Guess(each.site, UNKNOWN) for each in self._outlines]
        houdini = self.evaluated([*kept, *likeliest, *unknown])
        ev = self._evaluator
        for wanted in [likeliest] * bool(likeliest) + [[]]:
            part = self._budget.part(options.SPACER * self._budget.effort)
            if found := solved(ev, houdini, self._outlines, [*kept, *wanted], part):
                yield [*found, *self._about_each()]
                return

    def _sample(self, *plans: tuple[int, int]) -> None:
        constants = sorted({each for outline in self._outlines for each in outline.constants})
        for count, steps in plans:
            self._sampler.run(count, steps, constants, self._budget)
        self._sampler.run_unevenly(*options.MORE_RUNS, constants, self._budget)

    def _leave_short_loops(self) -> None:
        """A `while` that counts to a small constant says more when it is unrolled."""
        for outline in list(self._outlines):
            loop, lengths = outline.loop, self._sampler.of[outline.site].lengths
            if isinstance(loop, ast.While) and len(lengths) == 1 and max(lengths) < self._limits.unrolling:
                tested = names_in(loop.test)
                if tested and all(map(outline.is_constant_on_entry, tested)) and len(self._outlines) > 1:
                    outline.site.is_unrolled = True
                    self._outlines.remove(outline)

    def _about_each(self, *sources: Source) -> list[Guess]:
        found: list[Guess] = []
        measured = {each.site for each in self.kept if each.is_measure}
        for outline in self._outlines:
            site, samples = outline.site, self._sampler.of[outline.site]
            for source in sources:
                offered = itertools.islice(dict.fromkeys(source(outline, samples)), _MOST_OFFERED)
                found += (Guess(site, text) for text in offered)
            if outline.needs_measure and site not in measured:
                found += (Guess(site, text, is_measure=True) for text in measures(outline, samples))
        return found

    def _goals(self, outline: Outline) -> list[ast.expr]:
        return goals(outline, self._proof.claim.declaration)

    def _conditions(self, outline: Outline) -> list[ast.expr]:
        return [*outline.tests, *(part for each in self._goals(outline) for part in literals(each))]

    def _essential(self, outline: Outline, samples: Samples) -> Iterator[str]:
        for group in so_far(outline, self._goals(outline)):
            yield from itertools.islice(filter(samples.allow, group), 1)
        yield from self._numeric(outline, samples)

    def _numeric(self, outline: Outline, samples: Samples) -> Iterator[str]:
        numeric = Numeric(outline, samples)
        yield from numeric.equations(self._budget)
        yield from numeric.flags()
        yield from numeric.bounds(self._conditions(outline))

    def _preserved(self, outline: Outline, samples: Samples) -> Iterator[str]:
        return filter(samples.allow, texts(unchanged(outline, self._proof.claim.declaration)))

    def _summed_up(self, outline: Outline, samples: Samples) -> Iterator[str]:
        return filter(samples.allow, texts(map(parsed, summaries(outline))))

    def _apart(self, outline: Outline, samples: Samples) -> Iterator[str]:
        numeric = Numeric(outline, samples)
        yield from numeric.gaps()
        if amounts := amounts_so_far(outline, self._goals(outline)):
            yield from numeric.equations(self._budget, also=amounts)

    def _related(self, outline: Outline, samples: Samples) -> Iterator[str]:
        numeric = Numeric(outline, samples)
        yield from numeric.remainders()
        yield from numeric.differences()

    def _polynomial(self, outline: Outline, samples: Samples) -> Iterator[str]:
        return Numeric(outline, samples).equations(self._budget, is_linear=False)

    def _phased(self, outline: Outline, samples: Samples) -> Iterator[str]:
        yield from Numeric(outline, samples).wider_bounds()
        cuts = [each for group in so_far(outline, self._goals(outline)) for each in group]
        yield from implications(outline, samples, self._conditions(outline), cuts[:_MOST_GOALS], self._budget)
