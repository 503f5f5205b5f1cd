"""What was inferred, cut down to what the proof needs, as lines to paste into the function."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ruleproof.budget import Budget, OutOfTime
from ruleproof.declarations.sources import Place
from ruleproof.engines.prove.functions import Callees
from ruleproof.engines.prove.inference.expressions import names_in, parsed, rewritten
from ruleproof.engines.prove.inference.search import Search
from ruleproof.engines.prove.subgoals import USUAL
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.solvers import options
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.functions import Obligations
from ruleproof.symbolic.state.guesses import Guess, LoopSite
from ruleproof.symbolic.state.values import Refusal


class Annotations(NamedTuple):
    """The lines for one loop."""

    place: Place
    before: list[str]
    """They stand before the loop, and keep the values that it is entered with."""
    header: str | None
    """It replaces the loop's first line, to give the number of the round a name."""
    body: list[str]
    """They stand first in the body, or after the annotations that are there."""


def annotations_for(claim: FunctionClaim, budget: Budget) -> list[Annotations]:
    """There are none unless they prove the claim."""
    with suppress(Refusal, OutOfTime, *SETBACKS):
        if _has_loops(claim, budget.part(options.QUICK)):
            proof = Callees().proof_of(claim, budget)
            search = Search(proof, Case(), USUAL, budget.part(2 * options.LONG))
            if search.run():
                return list(_by_loop(_needed(search, budget)))
    return []


def _has_loops(claim: FunctionClaim, budget: Budget) -> bool:
    """A claim that is too large to evaluate at a glance is taken to have none."""
    obligations = Obligations(claim, USUAL, budget)
    obligations.ev.guesses.search({}, ())
    obligations.obligation(Case(), is_inductive=True)
    return bool(obligations.ev.guesses.loops)


def _needed(search: Search, budget: Budget) -> list[Guess]:
    """Try each measure without its `max`, and then do without each invariant, the longest first."""
    plainer = {each: each._replace(text=_unclipped(each.text)) for each in search.kept if each.is_measure}
    kept, houdini = search.kept, search.evaluated([*search.kept, *plainer.values()])
    changes: list[tuple[Guess, list[Guess]]] = [(old, [new]) for old, new in plainer.items() if old != new]
    changes += (
        (each, []) for each in sorted(reversed(kept), key=_clumsiness, reverse=True) if not each.is_measure
    )
    for old, new in changes:
        tried = [part for each in kept for part in (new if each == old else [each])]
        if houdini.is_safe(tried, budget) and houdini.hold(tried, budget):
            kept = tried
    return kept


def _clumsiness(guess: Guess) -> tuple[bool, int]:
    """An equation says more than a bound of the same length, so fewer lines are needed beside it."""
    return " == " not in guess.text or " or " in guess.text or " % " in guess.text, len(guess.text)


def _unclipped(measure: str) -> str:
    def change(part: ast.expr) -> ast.expr | None:
        match part:
            case ast.Call(ast.Name("max"), [amount, ast.Constant(0)]):
                return amount
        return None

    return ast.unparse(rewritten(parsed(measure), change))


def _by_loop(guesses: list[Guess]) -> Iterator[Annotations]:
    sites = {each.site: None for each in guesses if isinstance(each.site, LoopSite)}
    for site in sorted(sites, key=lambda each: each.node.lineno):
        own = [each._replace(text=ast.unparse(parsed(each.text))) for each in guesses if each.site is site]
        used, loop, header = names_in(*(parsed(each.text) for each in own)), site.node, None
        ghosts = {name: source for name, source in site.ghosts.items() if name in used}
        for name in (name for name, source in ghosts.items() if source is None and isinstance(loop, ast.For)):
            assert isinstance(loop, ast.For)
            header = f"for {name}, {ast.unparse(loop.target)} in enumerate({ast.unparse(loop.iter)}):"
        yield Annotations(
            Place(site.scope.namespace.file, loop.lineno),
            [f"{name} = {ast.unparse(source)}" for name, source in ghosts.items() if source is not None],
            header,
            [f"{'decreases' if each.is_measure else 'loop_invariant'}({each.text})" for each in own],
        )
