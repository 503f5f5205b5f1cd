"""Has cvc5 answer each query again that the prover found to have no model.

cvc5 first gets the parts that Z3 answered, as Z3 got them, which is cheap and checks Z3. Then it gets each
query as the prover posed it, in integers, which also checks the slicing, the sweeping and the encodings.
What the two solvers still share is the writing of integers, which is compared with the term interpreter.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Sequence
from random import Random

from ruleproof import logic
from ruleproof.budget import SECOND, Budget, OutOfTime
from ruleproof.driver.auditing import plain
from ruleproof.driver.auditing.coverage import drawn
from ruleproof.driver.auditing.outcomes import Disagreement, Tally
from ruleproof.logic import Op, Term, postorder
from ruleproof.logic.evaluate import evaluate
from ruleproof.logic.rewrite import expanded
from ruleproof.solvers import options
from ruleproof.solvers.cvc5_queries import STEPS_PER_CHARACTER, Cvc5Query
from ruleproof.solvers.encoding import Verbatim, complete
from ruleproof.solvers.float_bits import FloatBits, needs_float_bits
from ruleproof.solvers.propositions import TooLarge
from ruleproof.solvers.quantified import by_rising_cost
from ruleproof.solvers.queries import Part, Script, Unsatisfiable
from ruleproof.solvers.scheduler import SETBACKS

_STEPS_PER_TERM = 100
"""Writing and loading a term costs about so much, so a smaller allowance is not worth trying."""

_HAS_A_MODEL = "cvc5 finds a model of a query that the prover took to have none"
_POINTS = 6
_MOST_STALLS = 2
_STEPS_PER_Z3_STEP = 6
_LEAST_STEPS = SECOND // 4
_LEAST_SECONDS = 2


def answer_again(queries: Sequence[Unsatisfiable], tally: Tally, budget: Budget, random: Random) -> None:
    """Raises `Disagreement`, `OutOfBudget` and `OutOfTime`."""
    sizes = {each.formula: len(postorder([each.formula])) for each in queries}
    pending = sorted(queries, key=lambda each: sizes[each.formula])
    with _attempt(budget, budget.left / 8) as part:
        for query in (each for each in pending if sizes[each.formula] <= options.LARGE_FORMULA):
            _compare_encoding(query.formula, part, random)
    confirmed: set[Term] = set()
    with _attempt(budget, budget.left * 3 / 4) as first:
        for at, query in enumerate(pending):
            with _attempt(first, _share(query, first, len(pending) - at)) as part:
                if query.parts and all(_confirm(_as_answered(each), part) for each in query.parts):
                    confirmed.add(query.formula)
                    tally.confirm("queries")
    stalls = 0
    for at, query in enumerate(sorted(pending, key=lambda each: each.formula in confirmed)):
        with _attempt(budget, _share(query, budget, len(pending) - at)) as part:
            if stalls < _MOST_STALLS and part.left > _STEPS_PER_TERM * sizes[query.formula]:
                stalls += 1
                if _confirm(_as_posed(query.formula), part):
                    stalls = 0
                    tally.confirm("queries", query.formula not in confirmed)


def answer_quantified(queries: Sequence[Unsatisfiable], tally: Tally, budget: Budget, _: Random) -> None:
    """As Z3 did, cvc5 gets the axioms with their triggers, and the costly ones only if it needs them."""
    for at, query in enumerate(sorted(queries, key=lambda each: each.steps)):
        with _attempt(budget, _share(query, budget, len(queries) - at)) as whole:
            for script in by_rising_cost(expanded([query.formula])[0]):
                is_last, is_confirmed = script.next_cost == math.inf, False
                with _attempt(whole, whole.left / (1 if is_last else 2)) as part:
                    is_confirmed = not Cvc5Query(script).check(part)
                    if is_last and not is_confirmed:
                        raise Disagreement(_HAS_A_MODEL, smtlib=complete(script))
                if is_confirmed:
                    tally.confirm("quantified queries")
                    break


def _share(query: Unsatisfiable, budget: Budget, waiting: int) -> float:
    """It is better to confirm some of the queries than to give each too little."""
    return max(budget.left / waiting, _STEPS_PER_Z3_STEP * query.steps, _LEAST_STEPS)


@contextlib.contextmanager
def _attempt(budget: Budget, steps: float) -> Iterator[Budget]:
    """cvc5 does not count all of its work, so an attempt also gets only its share of the time."""
    budget.check()
    seconds = max(_LEAST_SECONDS, budget.deadline.left * steps / budget.left)
    with contextlib.suppress(OutOfTime, TooLarge, *SETBACKS):
        yield Budget(budget.deadline.within(seconds), min(steps, budget.left))


def _as_posed(formula: Term) -> Script:
    return _verbatim(expanded([formula])[0])


def _verbatim(formula: Term) -> Script:
    terms = postorder([formula])
    return FloatBits(formula) if needs_float_bits(terms) else Verbatim(formula)


def _as_answered(part: Part) -> Script:
    return (part.encode or _as_posed)(logic.all_of(part.conjuncts))


def _confirm(script: Script, budget: Budget) -> bool:
    """Say whether the script, which is loaded only if the budget covers that, has no model."""
    if budget.left < STEPS_PER_CHARACTER * len(script.text):
        return False
    if (query := Cvc5Query(script)).check(budget):
        model = {str(variable.data): value for variable, value in query.model().items()}
        raise Disagreement(_HAS_A_MODEL, model=model, smtlib=complete(script))
    return True


def _compare_encoding(formula: Term, budget: Budget, random: Random) -> None:
    """At each point, the script must allow every term to have the value that the interpreter gives it."""
    terms = [each for each in postorder(expanded([formula])) if not each.is_constant]
    variables = [each for each in terms if each.op is Op.VARIABLE]
    points = [{each: drawn(each.domain, random) for each in variables} for _ in range(_POINTS)]
    points[0] |= {each: int(each.domain.low) for each in variables if each.domain.low != -math.inf}
    points[1] |= {each: int(each.domain.high) for each in variables if each.domain.high != math.inf}
    for point in points:
        budget.check()
        script = _verbatim(plain.all_of(map(plain.has_value, terms, evaluate(terms, point))))
        if not Cvc5Query(script).check(budget):
            raise Disagreement("a query's SMT-LIB does not mean what its terms do", smtlib=complete(script))
