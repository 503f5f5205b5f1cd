"""Compares the terms of a machine with CPython, one operation or invariant at a time, on any valid state.

Induction is sound if the terms allow all that CPython does. Without a free choice they allow nothing else.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.driver.auditing import plain
from ruleproof.driver.auditing.coverage import Subject
from ruleproof.driver.auditing.cpython import NotComparable, Raised, content, metered, outcomes
from ruleproof.driver.auditing.matching import Matcher
from ruleproof.driver.auditing.outcomes import Disagreement
from ruleproof.driver.counterexamples.replay import NotReproduced, require_valid
from ruleproof.engines.prove.transition_system import MachineTerms, UnrolledMachine
from ruleproof.logic import Op, Term, negate, postorder
from ruleproof.logic.evaluate import evaluate
from ruleproof.logic.rewrite import substitute
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.subjects import Operation, OverState
from ruleproof.runtime.literals import brief, write
from ruleproof.solvers.options import QUICK
from ruleproof.solvers.queries import Model
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.solvers.solver import satisfy
from ruleproof.solvers.z3_quantifiers import QuantifiedQuery
from ruleproof.symbolic.obligations.inputs import Inputs
from ruleproof.symbolic.obligations.moves import Move
from ruleproof.symbolic.obligations.steps import complaint_about_step
from ruleproof.symbolic.state.values import Refusal

_MOST_PICKS = 8

Expect = Callable[[Term, str], None]
"""It is told what CPython does, and the condition under which the terms do the same."""
Run = Callable[[Any, tuple[Any, ...], Expect, Budget], None]
"""It runs some code on a state and its arguments."""


def subjects_of(machine: UnrolledMachine) -> Iterator[Subject]:
    for state in machine.claim.initials:
        _row_of(machine, state, Budget())
    for operation, inputs, move in zip(
        machine.claim.operations, machine.arguments, machine.moves, strict=True
    ):
        run = partial(_step, machine, operation, move, partial(_leads_to, machine, move))
        yield _subject(machine, operation, inputs, move.enabled.holds, move.roots, run)
    for goal in machine.invariants:
        assert goal.subject is not None
        inputs = machine.further[goal]
        run = partial(_invariant, machine, goal)
        yield _subject(machine, goal.subject, inputs, logic.TRUE, [machine.broken[goal]], run)


def subjects_for_any_size(terms: MachineTerms, budget: Budget) -> Iterator[Subject]:
    """The states and arguments are picked from the terms for small data, in which a model is a real one."""
    try:
        small = UnrolledMachine(terms.claim, list(terms.broken), budget)
    except Refusal:
        return
    for at, operation in enumerate(terms.claim.operations):
        matcher, move, picked = Matcher(), terms.moves[at], small.moves[at]
        run = partial(_step, terms, operation, move, partial(_reaches, matcher, move))
        run = partial(_by_the_axioms, terms, terms.arguments[at], matcher, run)
        yield _subject(small, operation, small.arguments[at], picked.enabled.holds, picked.roots, run)
    for goal in terms.invariants:
        assert goal.subject is not None
        inputs = terms.further[goal]
        run = partial(_by_the_axioms, terms, inputs, Matcher(), partial(_invariant, terms, goal))
        yield _subject(small, goal.subject, small.further[goal], logic.TRUE, [small.broken[goal]], run)


def _by_the_axioms(
    terms: MachineTerms,
    inputs: Inputs,
    matcher: Matcher,
    run: Run,
    state: Any,
    arguments: tuple[Any, ...],
    expect: Expect,
    budget: Budget,
) -> None:
    """Run the comparison with Z3 as its judge, who must not rule out what CPython does."""
    values = zip((terms.system.state, *inputs.values.values()), (state, *arguments), strict=True)
    given = [terms.system.valid, inputs.valid, *(matcher.matches(inputs.store, *each) for each in values)]

    def is_allowed(condition: Term, what: str) -> None:
        formula = logic.all_of([*given, condition])
        formula = logic.all_of([formula, *matcher.short_sums([formula])])
        is_possible = QuantifiedQuery(formula, is_thorough=True).check(budget.part(QUICK))
        expect(logic.boolean(is_possible), what)

    run(state, arguments, is_allowed, budget)


def _reaches(matcher: Matcher, move: Move, state: Any, _: Budget) -> Term:
    return (
        logic.FALSE
        if move.reached is None
        else matcher.matches(move.reached.store, move.reached.state, state)
    )


def _leads_to(machine: UnrolledMachine, move: Move, state: Any, budget: Budget) -> Term | None:
    """None if the state is past the limits of the terms."""
    row = _row_of(machine, state, budget)
    return None if row is None else plain.all_of(map(plain.has_value, move.successor, row))


def _is_possible(condition: Term, given: Model, budget: Budget) -> bool:
    """The variables that are not given stand for free choices."""
    if all(term in given for term in postorder([condition]) if term.op is Op.VARIABLE):
        return bool(evaluate([condition], given)[0])
    constants = {each: (logic.boolean if each.is_bool else logic.integer)(at) for each, at in given.items()}
    return satisfy(substitute([condition], constants)[0], budget) is not None


def _row_of(machine: UnrolledMachine, state: Any, budget: Budget) -> list[int] | None:
    """A state that CPython has reached must be one of those that the induction ranges over."""
    system = machine.system
    if (row := system.row_of(state)) is not None:
        model = dict(zip(system.variables, row, strict=True))
        is_valid = all(each.domain.has(at) for each, at in model.items())
        with contextlib.suppress(NotComparable):
            if not (
                is_valid
                and _is_possible(system.valid, model, budget)
                and content(system.concrete(model)) == content(state)
            ):
                raise Disagreement(f"the terms leave out the state {brief(state)}", state=write(state))
    return row


def _subject(
    machine: UnrolledMachine,
    function: OverState,
    inputs: Inputs,
    wanted: Term,
    roots: Sequence[Term],
    run: Run,
) -> Subject:
    system, variables = machine.system, [*machine.system.variables, *inputs.variables]
    valid = logic.both(system.valid, inputs.valid)

    def compare(model: Model, budget: Budget) -> bool:
        given = {each: model.get(each, each.domain.simplest) for each in variables}
        if not (all(each.domain.has(at) for each, at in given.items()) and evaluate([valid], model)[0]):
            return False
        state, named = system.concrete(model), inputs.concrete(model)

        def expect(condition: Term, what: str) -> None:
            if not _is_possible(condition, given, budget):
                call = f"{function.name}({', '.join(map(brief, [state, *named.values()]))})"
                arguments = {name: write(each) for name, each in named.items()}
                message = f"{call} {what} in CPython, and not in the terms"
                raise Disagreement(message, state=write(state), arguments=arguments)

        def check_input() -> None:
            machine.claim.check_state(state)
            require_valid(named, function.parameters)

        try:
            with metered(budget):
                if isinstance(outcomes(check_input, 1)[0][0], Raised):
                    return False
            run(state, tuple(named.values()), expect, budget)
        except (NotComparable, NotReproduced, Refusal, *SETBACKS):
            return False
        return True

    return Subject(variables, [logic.both(valid, wanted), valid], roots, compare)


def _step(
    machine: MachineTerms,
    operation: Operation,
    move: Move,
    leads_to: Callable[[Any, Budget], Term | None],
    state: Any,
    arguments: tuple[Any, ...],
    expect: Expect,
    budget: Budget,
) -> None:
    claim, enabled, body = machine.claim, move.enabled, move.body
    measure = next((goal for goal in machine.broken if goal.form == "measure"), None)

    def take() -> tuple[Any, bool] | None:
        if not claim.is_enabled(state, operation, arguments):
            return None
        after = claim.step(state, operation, arguments)
        falls = outcomes(partial(claim.check_measure, measure, state, after), 1)[0] if measure else [None]
        return after, falls == [None]

    with metered(budget):
        found, _ = outcomes(take, _MOST_PICKS)
    is_unsure = logic.either(enabled.is_unsure, logic.both(enabled.is_certain, body.is_unsure))
    for outcome in found:
        if outcome is None:
            same, what = negate(logic.either(enabled.holds, enabled.failure)), "is not enabled"
        elif isinstance(outcome, Raised):
            same = logic.either(enabled.failure, logic.both(enabled.is_certain, body.failure))
            what = f"fails with {outcome.error}"
        elif (is_reached := leads_to(outcome[0], budget)) is None:
            continue
        else:
            parts = [enabled.is_certain, body.is_certain, is_reached]
            if measure is not None and not outcome[1]:
                parts.append(logic.either(move.measure.is_broken, move.measure.is_unsure))
            same = plain.all_of(parts)
            what = f"leads to {brief(outcome[0])}{'' if outcome[1] else ' and breaks the measure'}"
        expect(plain.any_of([is_unsure, same]), what)
        if isinstance(outcome, tuple):
            _relations(machine, operation, (state, outcome[0]), (is_unsure, same), expect, budget)


def _relations(
    machine: MachineTerms,
    operation: Operation,
    states: tuple[Any, Any],
    conditions: tuple[Term, Term],
    expect: Expect,
    budget: Budget,
) -> None:
    """A step that breaks an `each_step` or a `refines` in CPython must not meet it in the terms."""
    at, (is_unsure, is_taken) = machine.claim.operations.index(operation), conditions

    def is_met(goal: Goal) -> bool:
        with contextlib.suppress(Refusal):  # Not all the steps of the abstract machine were tried.
            return complaint_about_step(machine.claim, goal, *states) is None
        return True

    for goal, relations in machine.relations.items():
        with metered(budget):
            found, _ = outcomes(partial(is_met, goal), 1)
        if found != [True]:
            test = relations[at].as_one_test
            parts = [is_taken, machine.leads_to_next(at), logic.either(test.is_broken, test.is_unsure)]
            parts += [machine.further[goal].valid] if goal in machine.further else []
            what = f"leads to {brief(states[1])} and breaks {goal.claim}"
            expect(plain.any_of([is_unsure, plain.all_of(parts)]), what)


def _invariant(
    machine: MachineTerms,
    goal: Goal,
    state: Any,
    arguments: tuple[Any, ...],
    expect: Expect,
    budget: Budget,
) -> None:
    subject, broken = goal.subject, machine.broken[goal]
    assert subject is not None
    with metered(budget):
        found, _ = outcomes(lambda: bool(machine.claim.value(subject, state, arguments)), _MOST_PICKS)
    for outcome in found:
        same, what = (negate(broken), "holds") if outcome is True else (broken, "does not hold")
        expect(logic.any_of([same, *machine.unmodelled.values()]), what)
