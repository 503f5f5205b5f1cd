"""The table of proof strategies for contracts and theorems, in the order in which they are tried.

A row has a name, says when it applies, and says what it may cost. `solvers.scheduler` runs the table on the
claim, and again on each case that a strategy splits off. After the first `bounded` verdict, all later rows
share one allowance. To add a strategy, write its module and give it a row.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ruleproof.engines.prove import any_size, case_split, citing, large_inputs, small_scope, witnesses
from ruleproof.engines.prove.case_split import cost_before_splitting
from ruleproof.engines.prove.induction import by_induction
from ruleproof.engines.prove.inference.strategy import by_inference, is_bounded_by_a_loop, unrolls_badly
from ruleproof.engines.prove.small_integers import divides_repeatedly, on_small_integers
from ruleproof.engines.prove.small_scope import ANY_KEYS, SMALL, SMALLER, SMALLEST, within
from ruleproof.engines.prove.subgoals import USUAL, Outcome, Subgoal
from ruleproof.engines.prove.unrolling import by_unrolling
from ruleproof.engines.prove.widening import at_wider_limits
from ruleproof.solvers.options import LONG, MEDIUM
from ruleproof.solvers.scheduler import REST, Strategy


def _scaled(steps: int) -> Callable[[Subgoal], float]:
    return lambda goal: steps * goal.budget.effort


def _has_stalled(goal: Subgoal) -> bool:
    return goal.has_stalled


def _is_abstract(goal: Subgoal) -> bool:
    return goal.obligation.is_abstract


def _is_usual(goal: Subgoal) -> bool:
    return goal.limits == USUAL


def _needs_small_integers(goal: Subgoal) -> bool:
    return _is_usual(goal) and divides_repeatedly(goal)


def _can_unroll(goal: Subgoal) -> bool:
    return _is_usual(goal) and not divides_repeatedly(goal)


STRATEGIES: tuple[Strategy[Subgoal, Outcome], ...] = (
    Strategy("lemmas", citing.has_lemmas, REST, citing.by_lemmas),
    Strategy("examples", citing.has_examples_only, REST, citing.by_examples),
    Strategy("any size", any_size.has_unbounded_inputs, _scaled(LONG), any_size.for_any_size),
    Strategy("small scope", small_scope.is_unbounded, _scaled(LONG), partial(within, SMALL)),
    Strategy("small scope", _has_stalled, _scaled(LONG), partial(within, SMALLER)),
    Strategy("small scope", _has_stalled, _scaled(LONG), partial(within, SMALLEST)),
    Strategy("small scope", small_scope.has_more_keys, REST, partial(within, ANY_KEYS)),
    Strategy("witnesses", witnesses.is_implicit, REST, witnesses.by_witnesses),
    Strategy("declared split", case_split.is_declared, REST, case_split.as_declared),
    Strategy("induction", _is_abstract, _scaled(LONG), by_induction),
    Strategy("inference", unrolls_badly, REST, by_inference),
    Strategy(large_inputs.NAME, large_inputs.is_due, REST, large_inputs.by_running),
    Strategy("small integers", _needs_small_integers, cost_before_splitting, on_small_integers),
    Strategy("unrolling", _can_unroll, cost_before_splitting, by_unrolling),
    Strategy("automatic split", _is_usual, REST, case_split.on_a_parameter),
    Strategy("inference", is_bounded_by_a_loop, REST, by_inference),
    Strategy("any size", any_size.is_incomplete, _scaled(MEDIUM), any_size.for_any_size, reopens=True),
    Strategy(large_inputs.NAME, large_inputs.is_due, REST, large_inputs.by_running),
    Strategy("widening", lambda goal: True, REST, at_wider_limits, repeats=True),
)
