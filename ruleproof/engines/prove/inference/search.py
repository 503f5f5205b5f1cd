"""The search for guesses that prove a claim."""

from __future__ import annotations

from ruleproof.budget import Budget
from ruleproof.declarations.loops import Loop
from ruleproof.engines.prove.inference.houdini import Houdini
from ruleproof.engines.prove.subgoals import Proof
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.functions import Obligation
from ruleproof.symbolic.state.guesses import LoopSite
from ruleproof.symbolic.state.limits import Limits


def inferred(proof: Proof, case: Case, limits: Limits, budget: Budget) -> Obligation:
    """The inductive obligation with the best guesses that were found, for `check`. Raises `OutOfBudget`."""
    loops: dict[Loop, LoopSite] = {}
    trial = proof.apart(limits, budget)
    trial.ev.guesses.search(loops, ())
    houdini = Houdini(proof, trial.obligation(case, is_inductive=True), trial.ev.guesses.flags)
    kept = houdini.invariants(budget)
    kept += houdini.measures(kept, budget)
    final = proof.apart(limits, budget)
    final.ev.guesses.keep(loops, kept)
    return final.obligation(case, is_inductive=True)
