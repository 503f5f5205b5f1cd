"""A claim as one SMT-LIB script, for any solver. Its variables bear the names that the spec gives them."""

from __future__ import annotations

import re

from ruleproof import logic
from ruleproof.budget import Budget, Deadline
from ruleproof.engines.prove.transition_system import UnrolledMachine
from ruleproof.logic import Op, Term
from ruleproof.logic.divisibility import remainder_facts
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.machines import Goal, MachineClaim
from ruleproof.solvers.encoding import Integers, complete
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.functions import Obligations
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Refusal


class _Named(Integers):
    def _symbol(self, term: Term, position: int) -> str:
        if term.op is not Op.VARIABLE:
            return super()._symbol(term, position)
        # A quoted symbol is the same as a plain one, such as `mod`, so each ends with its number.
        words = re.sub(r"[^ -~]|[|\\]|^[.@]", "_", str(term.data))
        return f"|{words} #{position}|"


def script_for_function(claim: FunctionClaim, deadline: Deadline) -> str:
    """Raises `Refusal` and `OutOfTime`."""
    if claim.declaration.is_implicit:
        raise Refusal("that every input has a result takes many queries, not one")
    found = Obligations(claim, Limits(), Budget(deadline)).obligation(Case(), is_inductive=True)
    unmodelled = {path: when for path, when in found.unmodelled.items() if not path.is_limit}
    failure = logic.any_of([found.failure, *unmodelled.values()])
    limits = [*found.cuts, *(f"up to {path.text}" for path in found.unmodelled if path.is_limit)]
    notes = ["unsat: no input that meets the hypotheses fails. sat: the model is an input that fails,"]
    notes[0] = notes[0] if unmodelled or found.is_abstract else notes[0].removesuffix(",") + "."
    notes += [f"or that gets to where {path.text}" for path in unmodelled]
    notes += ["or the loop invariants and contracts say too little for induction"] * found.is_abstract
    notes += [f"within the limit: {each}" for each in limits]
    notes += [
        f"provided that the claim of {each.subject} holds"
        for each in found.relied_on
        if each.declaration is not claim.declaration
    ]
    return complete(_Named(logic.all_of([found.assumed, failure, remainder_facts(failure)])), notes)


def script_for_goal(claim: MachineClaim, goal: Goal, deadline: Deadline) -> str:
    """Raises `Refusal` and `OutOfTime`."""
    if goal.form not in ("always", "step", "measure"):
        raise Refusal("it is decided by a search, and not by a solver")
    machine = UnrolledMachine(claim, [goal], Budget(deadline))
    notes = ["unsat: it holds in the initial states, and after each step from a state where it holds."]
    notes += ["sat: it is false, or true but not inductive; `check` tells which."]
    notes += [f"within the limit: {each}" for each in machine.cuts]
    return complete(_Named(machine.not_inductive()), notes)
