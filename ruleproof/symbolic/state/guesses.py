"""Guessed invariants and measures, which are proved like written ones.

A guess is a Python expression that belongs to a site, such as a loop or a recursive function. It has a flag.
Wherever it is taken for granted, that is only under its flag, and wherever it must hold, its being flagged
and false is an unmodelled path. So no choice of guesses can make a proof wrong, and to find good ones is
merely to search for values of the flags.
"""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from ruleproof import logic
from ruleproof.declarations.loops import Loop
from ruleproof.logic import FALSE, TRUE, Term, negate
from ruleproof.symbolic.state.events import ERROR, EXCLUDED, UnmodelledPath
from ruleproof.symbolic.state.flow import Attempt, Flow
from ruleproof.symbolic.state.heap import Store
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.values import Value, term_of

UNKNOWN = "..."
"""The text of an invariant that is yet to be solved for. Each evaluation of it gives a new Boolean."""


class Guess(NamedTuple):
    site: Hashable
    text: str
    is_measure: bool = False
    """A site needs one measure, and may have any number of invariants."""


@dataclass(frozen=True, eq=False)
class BrokenGuess(UnmodelledPath):
    """A guess whose flag is set does not hold here."""

    conditions: Mapping[Guess, Term] = field(default_factory=dict)
    """For each guess that is checked here, the condition that it is false."""

    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other


@dataclass(frozen=True)
class NoMeasure(UnmodelledPath):
    """The code goes round again here, and none of the site's measures has its flag set."""

    site: Hashable = None


class Trial(NamedTuple):
    """What the evaluation of a guess came to. Where it raises, none of these is true."""

    holds: Term
    is_unmodelled: Term
    is_excluded: Term

    @staticmethod
    def of(attempt: Attempt) -> Trial:
        """Read the attempt of an action that gives a truth value."""
        end, events, _ = attempt
        stops = [when for event, when in events.items() if event is not EXCLUDED]
        unmodelled = (when for event, when in events.items() if event is not EXCLUDED and event is not ERROR)
        holds = FALSE if end is None else logic.both(term_of(end.value), negate(logic.any_of(stops)))
        return Trial(holds, logic.any_of(unmodelled), events.get(EXCLUDED, FALSE))


class Passage(NamedTuple):
    """The state in which a loop passes its cut, where its guesses are evaluated."""

    scope: Scope
    entry: Store
    """The heap as the loop was entered."""
    store: Store
    round: Term
    """How often the cut has been passed since then."""
    items: Value = None
    """All that a `for` loop goes through, in its order, if that is known as a sequence."""


@dataclass(eq=False)
class LoopSite:
    node: Loop
    scope: Scope
    """The scope of its first run, which tells the function and the names in use."""
    cut: int
    """So many statements of the body come before the guesses."""
    ghosts: dict[str, ast.expr | None] = field(default_factory=dict)
    """Further names for guesses: an expression's value on entry, or with None the number of the round."""
    items: str | None = None
    """A name for the `items` of a passage."""
    passages: list[Passage] = field(default_factory=list)
    """The havocked states from which its rounds were run, or the real ones while it is watched."""
    is_unrolled: bool = False
    """It is better unrolled than guessed at."""


class Guesses:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self.is_on = False
        self.is_watching = False
        """Loops are run as they are, and each passage of a cut is noted."""
        self.is_open = True
        """Flags are variables, and the evaluation may offer guesses of its own."""
        self.loops: dict[Loop, LoopSite] = {}
        self.flags: dict[Guess, Term] = {}
        """The guesses in use. Among the measures of a site, the earlier ones are preferred."""
        self.unknowns: dict[Term, tuple[LoopSite, Passage]] = {}
        """Where each of the Booleans for `UNKNOWN` was made."""

    def search(self, loops: dict[Loop, LoopSite], guesses: Iterable[Guess]) -> None:
        """Evaluate with a variable for the flag of each of these, and of each that is offered later."""
        self.is_on, self.is_open, self.loops = True, True, loops
        self.flags = {each: logic.flag(each.text) for each in guesses}

    def keep(self, loops: dict[Loop, LoopSite], guesses: Iterable[Guess]) -> None:
        """Evaluate with these guesses alone, and with all their flags set."""
        self.is_on, self.is_open, self.loops = True, False, loops
        self.flags = dict.fromkeys(guesses, TRUE)

    def watch(self, loops: dict[Loop, LoopSite]) -> None:
        self.is_watching, self.loops = True, loops

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Nothing is guessed or watched in here, as in the code that a guess calls."""
        before, self.is_on, self.is_watching = (self.is_on, self.is_watching), False, False
        try:
            yield
        finally:
            self.is_on, self.is_watching = before

    def at(self, site: Hashable, offered: Iterable[str] = (), *, is_measure: bool = False) -> list[Guess]:
        """The site's invariants or measures. Those that are offered join them while the search is open."""
        for guess in (Guess(site, text, is_measure) for text in offered if self.is_open):
            if guess not in self.flags:
                self.flags[guess] = logic.flag(guess.text)
        return [each for each in self.flags if each.site == site and each.is_measure == is_measure]

    def unknown(self, site: LoopSite, passage: Passage) -> Trial:
        """As the Boolean may be false at the cut, no proof can rest on this."""
        self.unknowns[holds := logic.flag("the invariant")] = site, passage
        return Trial(holds, FALSE, FALSE)

    def take_facts(self, trials: Mapping[Guess, Trial]) -> None:
        """Assume what the evaluations did, such as the contracts of the functions that they called."""
        facts = (logic.both(self.flags[guess], each.is_excluded) for guess, each in trials.items())
        self._flow.assume(negate(logic.any_of(facts)))

    def assume(self, trials: Mapping[Guess, Trial]) -> None:
        """Take the flagged guesses for granted in a havocked state.

        That state may hide what a real one shows, so a guess that is unmodelled in it says nothing.
        """
        self.take_facts(trials)
        holds = ([negate(self.flags[g]), each.holds, each.is_unmodelled] for g, each in trials.items())
        self._flow.assume(logic.all_of(map(logic.any_of, holds)))

    def require(self, trials: Mapping[Guess, Trial]) -> None:
        """Record that a flagged guess is false, raises or is unmodelled."""
        self.take_facts(trials)
        broken = {guess: negate(each.holds) for guess, each in trials.items()}
        when = logic.any_of(logic.both(self.flags[guess], each) for guess, each in broken.items())
        if when is not FALSE:
            event = BrokenGuess("a guess does not hold", self._flow.place, conditions=broken)
            self._flow.record(when, event)

    def require_a_measure(self, site: Hashable, measures: Sequence[Guess]) -> None:
        """Record that none of these is flagged. Each must be `require`d to fall too."""
        event = NoMeasure("no measure was found that shows that this ends", self._flow.place, site=site)
        self._flow.record(negate(logic.any_of(self.flags[each] for each in measures)), event)
