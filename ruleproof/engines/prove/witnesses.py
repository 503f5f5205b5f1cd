"""Shows that every input has a result, and finds results, for a function that has no body.

The solver is asked for an input that no known way covers, and then for a result on that input. That result is
turned into terms of the inputs (model-based projection, after Bjørner and Janota), which cover many more.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ruleproof import logic
from ruleproof.budget import Budget, Deadline, OutOfTime
from ruleproof.declarations.functions import Declaration
from ruleproof.engines.findings import Finding
from ruleproof.logic import FALSE, TRUE, Op, Term, integer, negate, postorder
from ruleproof.logic.evaluate import evaluate
from ruleproof.logic.linear import form_of, from_form
from ruleproof.logic.rewrite import substitute
from ruleproof.runtime.implicit import Candidates
from ruleproof.runtime.literals import brief, write
from ruleproof.solvers.portfolio import Undecided
from ruleproof.solvers.queries import Model
from ruleproof.solvers.solver import satisfy
from ruleproof.symbolic.obligations.functions import Obligations
from ruleproof.symbolic.obligations.implicit_results import ResultConstraint, ResultConstraints
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict

_ROUNDS_FOR_ALL_INTEGERS = 24
_REACH = 16
"""Of the integers that are covered where that many rounds do not cover all."""

_MOST_TERMS_TRIED = 12
_SMALL_FORMULA = 400
_MOST_RESULTS = 8
_FOR_RESULTS = 10.0
_LONGEST_RESULT = 24


def always_has_a_result(maker: Obligations, deadline: Deadline) -> Finding:
    """The verdict leaves the limits of the inputs to the claim's other half."""
    constraints, inputs, wanted = ResultConstraints.of_claim(maker)
    plain = constraints.current()
    constraints.fill_in()
    guided = constraints.current()
    wanted = logic.all_of([wanted, *map(negate, (plain.is_beyond, guided.is_beyond))])
    note, rounds = None, 0
    while (model := satisfy(wanted, deadline, small=rounds > _ROUNDS_FOR_ALL_INTEGERS)) is not None:
        covered = next((c for d in (guided, plain) if (c := _cover(d, model, deadline)) is not None), None)
        if covered is None:
            small = satisfy(wanted, deadline, small=True) or model
            model = small if _cover(plain, small, deadline) is None else model
            return _without_result(plain, inputs.concrete(model), model, deadline)
        wanted, rounds = logic.both(wanted, negate(covered)), rounds + 1
        if rounds == _ROUNDS_FOR_ALL_INTEGERS and (near := _near_zero(inputs.variables)) is not TRUE:
            wanted, note = (
                logic.both(wanted, near),
                f"a result exists for integers up to {_REACH} from the least",
            )
    return Finding(Verdict.BOUNDED if note else Verdict.PROVED, note)


def _near_zero(variables: Sequence[Term]) -> Term:
    wide = (each for each in variables if each.domain.size > 8 * _REACH)
    return logic.all_of(logic.within(v, v.domain.simplest - _REACH, v.domain.simplest + _REACH) for v in wide)


def _without_result(
    constraint: ResultConstraint, arguments: dict[str, Any], model: Model, deadline: Deadline
) -> Finding:
    if not constraint.cuts and satisfy(_at(constraint.is_unsure, constraint, model), deadline) is None:
        return Finding(Verdict.REFUTED, arguments=arguments)
    shown = ", ".join(f"{name}={brief(value)}" for name, value in arguments.items())
    limits = "; ".join(constraint.cuts) or "the postconditions could not be followed to the end"
    return Finding(Verdict.UNKNOWN, f"no result was found for {shown}, within these limits: {limits}")


def _constant(variable: Term, model: Model) -> Term:
    value = model.get(variable, variable.domain.simplest)
    return logic.boolean(value) if variable.is_bool else integer(value)


def _at(formula: Term, constraint: ResultConstraint, model: Model) -> Term:
    """On the model's input."""
    free = {term for term in postorder([formula]) if term.op is Op.VARIABLE} - set(constraint.variables)
    return substitute([formula], {each: _constant(each, model) for each in free})[0]


def _cover(constraint: ResultConstraint, model: Model, deadline: Deadline) -> Term | None:
    """A condition under which there is a result, and which the model's input meets."""
    if (found := satisfy(_at(constraint.is_met, constraint, model), deadline, small=True)) is None:
        return None
    formula, model = constraint.is_met, {**model, **found}
    order = postorder([formula])
    for variable in constraint.variables:
        if variable not in order:
            continue
        deadline.check()
        for term in _stand_ins(variable, formula, order, model):
            [attempt] = substitute([formula], {variable: term})
            if evaluate([attempt], model)[0]:
                formula, order = attempt, postorder([attempt])
                break
        else:
            raise Undecided("a result was lost on the way")
    return formula


def _stand_ins(variable: Term, formula: Term, order: list[Term], model: Model) -> Iterator[Term]:
    """Terms without the variable and within its range, the most promising first, and last its value."""
    own = _constant(variable, model)
    if variable.is_bool and len(order) <= _SMALL_FORMULA:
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
        for term in ranked[:_MOST_TERMS_TRIED]:
            yield logic.ite(logic.within(term, *variable.domain[:2]), term, own)
    yield own


_found: dict[tuple[Declaration, str], Candidates | None] = {}


def some_results(declaration: Declaration, known: Mapping[str, Any]) -> Candidates | None:
    """A few of the simplest, for concrete arguments. None if the solver cannot help."""
    key = declaration, write(tuple(known[name] for name in declaration.signature.parameters))
    if key not in _found:
        try:
            _found[key] = _results(declaration, known, min(4 + key[1].count(","), _LONGEST_RESULT))
        except (Refusal, OutOfTime, Undecided):
            _found[key] = None
    return _found[key]


def _results(declaration: Declaration, known: Mapping[str, Any], length: int) -> Candidates:
    budget = Budget(deadline := Deadline(_FOR_RESULTS))
    constraints = ResultConstraints.of_call(declaration, known, length, budget)
    constraint = constraints.current()
    values, wanted = list[Any](), constraint.is_met
    while len(values) < _MOST_RESULTS and (model := satisfy(wanted, deadline, small=True)) is not None:
        value, is_that = constraints.result_in(constraint, model)
        values.append(value)
        wanted = logic.both(wanted, negate(is_that))
    is_all = len(values) < _MOST_RESULTS and not constraint.cuts
    return Candidates(
        values, is_all and (constraint.is_unsure is FALSE or satisfy(constraint.is_unsure, deadline) is None)
    )
