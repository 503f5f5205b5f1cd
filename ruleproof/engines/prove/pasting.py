"""What was inferred, cut down to what the proof needs, as lines to paste into the function."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ruleproof.budget import Budget, OutOfTime
from ruleproof.declarations.sources import Place
from ruleproof.engines.prove.any_size import ANY_SIZE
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
from ruleproof.symbolic.state.limits import Limits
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
    for limits in (USUAL, replace(ANY_SIZE, unrolling=USUAL.unrolling)):
        with suppress(Refusal, OutOfTime, *SETBACKS):
            if not _has_loops(claim, budget.part(options.QUICK), limits):
                continue
            proof = Callees().proof_of(claim, budget)
            search = Search(proof, Case(), limits, budget.part(2 * options.LONG))
            if search.houdini.obligation.cuts or not (search.is_about_integers or limits.is_any_size):
                continue
            return list(_by_loop(_needed(search, budget))) if search.run() else []
    return []


def _has_loops(claim: FunctionClaim, budget: Budget, limits: Limits) -> bool:
    """A claim that is too large to evaluate at a glance is taken to have none."""
    obligations = Obligations(claim, limits, budget)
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
        before = [f"{name} = {ast.unparse(source)}" for name, source in ghosts.items() if source is not None]
        if isinstance(loop, ast.For):
            target, items = ast.unparse(loop.target), ast.unparse(loop.iter)
            if site.items in used:
                before.append(f"{site.items} = tuple({items})")
                header = f"for {target} in {(items := str(site.items))}:"
            for name in (name for name, source in ghosts.items() if source is None):
                header = f"for {name}, {target} in enumerate({items}):"
        yield Annotations(
            Place(site.scope.namespace.file, loop.lineno),
            before,
            header,
            [f"{'decreases' if each.is_measure else 'loop_invariant'}({_tidy(each.text)})" for each in own],
        )


def _tidy(text: str) -> str:
    """Without the second pair of brackets that `ast.unparse` puts around a generator, as in `all((…))`."""
    for part in ast.walk(parsed(text)):
        match part:
            case ast.Call(function, [ast.GeneratorExp() as only], []):
                text = text.replace(ast.unparse(part), ast.unparse(function) + ast.unparse(only))
    return text
