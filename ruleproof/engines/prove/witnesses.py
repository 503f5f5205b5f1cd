"""Shows that every input has a result, and finds results, for a function that has no body.

The solver is asked for an input that no witness covers yet, and then for a result on that input. That
result is turned into terms of the inputs, which cover many more. This is model-based projection, after
Bjørner and Janota.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ruleproof import logic
from ruleproof.budget import Budget, OutOfBudget
from ruleproof.declarations.functions import Declaration
from ruleproof.engines.findings import Finding, weakest
from ruleproof.engines.prove.subgoals import USUAL, Outcome, Proof, Subgoal
from ruleproof.logic import FALSE, TRUE, Op, Term, integer, negate, postorder
from ruleproof.logic.evaluate import evaluate
from ruleproof.logic.linear import form_of, from_form
from ruleproof.logic.rewrite import substitute
from ruleproof.runtime.literals import brief, write
from ruleproof.runtime.reasoning import Candidates
from ruleproof.solvers import options
from ruleproof.solvers.queries import Model, Undecided
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.solvers.solver import satisfy
from ruleproof.symbolic.obligations.functions import Obligations
from ruleproof.symbolic.obligations.implicit_results import ResultConstraint, ResultConstraints
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict


def is_implicit(goal: Subgoal) -> bool:
    return goal.is_root and goal.claim.declaration.is_implicit


def by_witnesses(goal: Subgoal, budget: Budget) -> Outcome:
    """Prove what follows if there is a result, and then that there is one."""
    return Outcome(with_a_result(Subgoal(goal.proof, budget).prove(), goal.proof, USUAL, budget))


def with_a_result(finding: Finding, proof: Proof, limits: Limits, budget: Budget) -> Finding:
    """Weaken a finding that has assumed a result, unless each input within the limits has one."""
    if (
        finding.verdict.strength <= 0
        or not proof.assumes_own_result
        or proof.claim.declaration.fault is not None
    ):
        return finding
    with proof.obligations(limits, budget) as obligations:
        found = _always_has_a_result(obligations, budget)
    if found.verdict is finding.verdict is Verdict.BOUNDED:
        return finding.noting(found.reason)
    return weakest(finding, found)


def _always_has_a_result(obligations: Obligations, budget: Budget) -> Finding:
    """The finding does not name the limits of the inputs, since the other half of the claim does."""
    constraints, inputs, wanted = ResultConstraints.of_claim(obligations)
    plain = constraints.current()
    constraints.fill_in()
    guided = constraints.current()
    wanted = logic.all_of([wanted, negate(plain.is_beyond), negate(guided.is_beyond)])
    note, rounds = None, 0
    while (model := satisfy(wanted, budget, small=rounds > options.WITNESS_ROUNDS)) is not None:
        if (covered := _cover(guided, model, budget)) is None:
            small = satisfy(wanted, budget, small=True) or model
            for each in (inputs.concrete(small), inputs.concrete(model)) if plain.cuts else ():
                if _has_none_of_any_size(obligations.claim.declaration, each):
                    return Finding(Verdict.REFUTED, arguments=each)
            covered = _cover(plain, model, budget)
        if covered is None:
            model = small if _cover(plain, small, budget) is None else model
            return _without_result(plain, inputs.concrete(model), model, budget)
        wanted, rounds = logic.both(wanted, negate(covered)), rounds + 1
        if rounds == options.WITNESS_ROUNDS and (near := _near_zero(inputs.variables)) is not TRUE:
            wanted, note = (
                logic.both(wanted, near),
                f"a result exists for integers up to {options.WITNESS_INTEGERS} from the least",
            )
    return Finding(Verdict.BOUNDED if note else Verdict.PROVED, note)


def _near_zero(variables: Sequence[Term]) -> Term:
    distance = options.WITNESS_INTEGERS
    wide = {each: each.domain.simplest for each in variables if each.domain.size > 8 * distance}
    return logic.all_of(logic.within(each, at - distance, at + distance) for each, at in wide.items())


def _without_result(
    constraint: ResultConstraint, arguments: dict[str, Any], model: Model, budget: Budget
) -> Finding:
    if not constraint.cuts and satisfy(_at(constraint.is_unsure, constraint, model), budget) is None:
        return Finding(Verdict.REFUTED, arguments=arguments)
    shown = ", ".join(f"{name}={brief(value)}" for name, value in arguments.items())
    limits = "; ".join(constraint.cuts) or "the postconditions could not be followed to the end"
    return Finding(Verdict.UNKNOWN, f"no result was found for {shown}, within these limits: {limits}")


def _has_none_of_any_size(declaration: Declaration, known: Mapping[str, Any]) -> bool:
    """Whether it is proved that these concrete arguments have no result, however large."""
    budget = Budget(steps=options.SHORT)
    with suppress(Refusal, *SETBACKS):
        constraints = ResultConstraints.of_call(declaration, known, Limits(is_any_size=True), budget)
        found = constraints.current()
        is_possible = logic.both(
            logic.either(found.is_met, found.is_unsure), constraints.may_be_accepted(found.result)
        )
        return not found.cuts and satisfy(is_possible, budget) is None
    return False


def _constant(variable: Term, model: Model) -> Term:
    value = model.get(variable, variable.domain.simplest)
    return logic.boolean(value) if variable.is_bool else integer(value)


def _at(formula: Term, constraint: ResultConstraint, model: Model) -> Term:
    """Return the formula with the model's input put in, so that only the result is free."""
    own = set(constraint.variables)
    free = [term for term in postorder([formula]) if term.op is Op.VARIABLE and term not in own]
    return substitute([formula], {each: _constant(each, model) for each in free})[0]


def _cover(constraint: ResultConstraint, model: Model, budget: Budget) -> Term | None:
    """Return a condition under which there is a result, and which the model's input meets."""
    if (found := satisfy(_at(constraint.is_met, constraint, model), budget, small=True)) is None:
        return None
    formula, model = constraint.is_met, {**model, **found}
    order = postorder([formula])
    for variable in constraint.variables:
        if variable not in order:
            continue
        budget.check()
        for term in _witness_terms(variable, formula, order, model):
            [attempt] = substitute([formula], {variable: term})
            if evaluate([attempt], model)[0]:
                formula, order = attempt, postorder([attempt])
                break
        else:
            raise Undecided("a result was lost on the way")
    return formula


def _witness_terms(variable: Term, formula: Term, order: list[Term], model: Model) -> Iterator[Term]:
    """Yield terms that could replace the variable, the most promising first, and last its own value."""
    own = _constant(variable, model)
    if variable.is_bool and len(order) <= 2 * options.SMALL_FORMULA:
        yield substitute([formula], {variable: TRUE})[0]
    solutions: dict[Term, bool] = {}
    for atom in (each for each in order if each.op in (Op.EQUAL, Op.AT_MOST) and not variable.is_bool):
        offset, factors = form_of([(1, atom.args[0])])
        if (factor := factors.pop(variable, 0)) and factors and variable not in postorder(factors):
            rest = logic.subtract(integer(atom.data), from_form(offset, factors))
            solved = logic.floor_divide(rest, integer(factor))
            for step in (0, 1, -1):
                solutions.setdefault(logic.add(solved, integer(step)), atom.op is Op.EQUAL and not step)
    values = dict(zip(solutions, evaluate(solutions, model), strict=True))
    ranked = sorted(solutions, key=lambda each: (abs(values[each] - own.data), not solutions[each]))
    if variable.domain.listed is None:
        for term in ranked[: options.WITNESS_TERMS]:
            yield logic.ite(logic.within(term, *variable.domain[:2]), term, own)
    yield own


_found: dict[tuple[Declaration, str], Candidates | None] = {}


def some_results(declaration: Declaration, known: Mapping[str, Any]) -> Candidates | None:
    """Return a few of the simplest results for concrete arguments, or None if the solver cannot help."""
    key = declaration, write(tuple(known[name] for name in declaration.signature.parameters))
    if key not in _found:
        try:
            _found[key] = _results(declaration, known, min(4 + key[1].count(","), options.LONGEST_RESULT))
        except (Refusal, OutOfBudget, Undecided):
            _found[key] = None
    return _found[key]


def _results(declaration: Declaration, known: Mapping[str, Any], length: int) -> Candidates:
    budget = Budget(steps=options.MEDIUM)
    constraints = ResultConstraints.of_call(declaration, known, Limits(length), budget)
    constraint = constraints.current()
    values, wanted = list[Any](), constraint.is_met
    while len(values) < options.MOST_RESULTS and (model := satisfy(wanted, budget, small=True)) is not None:
        value, is_that = constraints.result_in(constraint, model)
        values.append(value)
        wanted = logic.both(wanted, negate(is_that))
    if constraint.cuts and not values:
        return Candidates([], _has_none_of_any_size(declaration, known))
    is_all = len(values) < options.MOST_RESULTS and not constraint.cuts
    return Candidates(
        values, is_all and (constraint.is_unsure is FALSE or satisfy(constraint.is_unsure, budget) is None)
    )
