"""A claim as one SMT-LIB script, for any solver. Its variables bear the names that the spec gives them."""

from __future__ import annotations

import math
import re
from contextlib import suppress

from ruleproof import evidence, logic
from ruleproof.budget import Budget, Deadline
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.any_size_machines import for_any_size, has_unbounded_data
from ruleproof.engines.prove.functions import prove_function
from ruleproof.engines.prove.relations import at_the_start
from ruleproof.engines.prove.transition_system import UnrolledMachine
from ruleproof.logic import Op, Term, floats
from ruleproof.logic.divisibility import remainder_facts
from ruleproof.logic.rewrite import expanded
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.solvers import options
from ruleproof.solvers.encoding import Encoding, Integers, complete
from ruleproof.solvers.float_bits import FloatBits, needs_float_bits
from ruleproof.solvers.quantified import Quantified
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.solvers.z3_quantifiers import QuantifiedQuery
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.functions import Obligations
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict

_by_machine: dict[MachineClaim, dict[Goal, str]] = {}


class _Naming(Encoding):
    def _symbol(self, term: Term, position: int) -> str:
        if term.op is not Op.VARIABLE:
            return super()._symbol(term, position)
        # A quoted symbol is the same as a plain one, such as `mod`, so each ends with its number.
        words = re.sub(r"[^ -~]|[|\\]|^[.@]", "_", str(term.data))
        return f"|{words} #{position}|"


class _Named(_Naming, Integers):
    pass


class _NamedWithAxioms(_Naming, Quantified):
    pass


class _NamedWithFloats(_Naming, FloatBits):
    pass


def _quantifier_free(formula: Term, notes: list[str]) -> str:
    terms = logic.postorder([formula])
    if floats.has_arithmetic(terms) and not needs_float_bits(terms):
        raise Refusal("no one theory has both floats and unbounded integers; give the integers bounds")
    ranks = "A float is given by its rank: 0.0 is 0, the next is 1, -0.0 is -1, and NaN follows infinity."
    notes = notes + [ranks] * any(map(floats.is_variable, terms))
    return complete((_NamedWithFloats if needs_float_bits(terms) else _Named)(formula), notes)


def script_for_function(claim: FunctionClaim, deadline: Deadline) -> str:
    """Raises `Refusal` and `OutOfTime`."""
    if claim.declaration.is_implicit:
        raise Refusal("that every input has a result takes many queries, not one")
    try:
        found = Obligations(claim, Limits(), Budget(deadline)).obligation(Case(), is_inductive=True)
    except Refusal:
        if (script := _for_any_size(claim, deadline)) is None:
            raise
        return script
    if (found.cuts or found.unmodelled or found.is_abstract) and (script := _for_any_size(claim, deadline)):
        return script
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
    return _quantifier_free(logic.all_of([found.assumed, failure, remainder_facts(failure)]), notes)


def _for_any_size(claim: FunctionClaim, deadline: Deadline) -> str | None:
    """The query of the claim's proof, if that is one for any size. Only the prover can tell."""
    with evidence.gathering() as notes:
        # A script does not show that there is an input, so the prover need not run the claim to find one.
        finding = prove_function(
            claim, Budget(deadline, options.LONG), hunt=lambda *_: Finding(Verdict.TESTED)
        )
    if finding.verdict is not Verdict.PROVED or "any size" not in finding.strategies:
        return None
    *others, own = (each.item for each in notes if each.sort == "obligation")
    found, callees = own.obligation, {each.proof.claim.subject: None for each in others}
    failure = logic.both(found.failure, remainder_facts(found.failure))
    formula = logic.both(found.assumed, logic.any_of([failure, *found.unmodelled.values()]))
    lines = [f"provided that the claim of {each} holds" for each in callees if each != claim.subject]
    return _with_axioms(
        formula, ["unsat: no input of any size that meets the hypotheses fails.", *lines], deadline
    )


def _with_axioms(formula: Term, notes: list[str], deadline: Deadline) -> str:
    """The prover leaves out the costly axioms that it can do without, and other solvers gain by that too."""
    [formula], most_cost = expanded([formula]), math.inf
    with suppress(*SETBACKS):
        if not (query := QuantifiedQuery(formula)).check(Budget(deadline, options.LONG)):
            most_cost = query.most_cost
    names = "An integer names each collection, string and tree, and functions give its size and its parts."
    return complete(_NamedWithAxioms(formula, most_cost), [*notes, "Any other answer shows nothing.", names])


def _scripts_for_any_size(claim: MachineClaim, deadline: Deadline) -> dict[Goal, str]:
    """The goals are one another's hypotheses, so those that are proved share one script."""
    goals = claim.inductive_goals
    if claim not in _by_machine and has_unbounded_data(claim, goals):
        with evidence.gathering() as notes:
            findings = for_any_size(claim, goals, Budget(deadline, options.LONG))
        _by_machine[claim] = {}
        if proved := [goal for goal, each in findings.items() if each.verdict is Verdict.PROVED]:
            queries = logic.any_of(each.item.formula for each in notes if each.sort == "query")
            what = "unsat: at any size, the goals that are proved hold at first, and each step keeps them."
            _by_machine[claim] = dict.fromkeys(proved, _with_axioms(queries, [what], deadline))
    return _by_machine.get(claim, {})


def script_for_goal(claim: MachineClaim, goal: Goal, deadline: Deadline) -> str:
    """Raises `Refusal` and `OutOfTime`."""
    if goal not in claim.inductive_goals:
        raise Refusal("it is decided by a search, and not by a solver")
    if (found := at_the_start(claim, goal)) is not None:
        raise Refusal(found.reason or "it fails in an initial state, which needs no solver")
    if (script := _scripts_for_any_size(claim, deadline).get(goal)) is not None:
        return script
    is_relation = goal.form in ("each_step", "refines")
    lemmas = [
        each for each in claim.goals if is_relation and each.form == "always" and not each.meant_to_fail
    ]
    machine = UnrolledMachine(claim, [*lemmas, goal], Budget(deadline))
    notes = ["unsat: it holds in the initial states, and after each step from a state where it holds."]
    notes += ["sat: it is false, or true but not inductive; `check` tells which."]
    notes += [f"together with the invariant {each.claim}" for each in lemmas]
    if goal.form == "refines":
        notes += ["sat may also mean that the abstract step is none of those that were guessed."]
    notes += [f"within the limit: {each}" for each in machine.cuts]
    return _quantifier_free(machine.not_inductive(), notes)
