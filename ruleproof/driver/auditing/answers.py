"""Has cvc5 answer each query again that the prover found to have no model.

cvc5 gets the query as the prover posed it, in integers. So it also checks the slicing, the sweeping and the
other encodings. Only where that is too hard does it get the parts that Z3 answered, as Z3 got them. What the
two solvers then share is the writing of SMT-LIB, which is compared with the term interpreter at a few points.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Sequence
from random import Random

from ruleproof import logic
from ruleproof.budget import Budget, OutOfBudget
from ruleproof.driver.auditing import plain
from ruleproof.driver.auditing.coverage import drawn
from ruleproof.driver.auditing.outcomes import Disagreement, Tally
from ruleproof.logic import Op, Term, postorder
from ruleproof.logic.evaluate import evaluate
from ruleproof.logic.rewrite import expanded
from ruleproof.solvers import options
from ruleproof.solvers.cvc5_queries import STEPS_PER_CHARACTER, Cvc5Query
from ruleproof.solvers.encoding import Verbatim, complete
from ruleproof.solvers.propositions import TooLarge
from ruleproof.solvers.queries import Part, Script, Undecided, Unsatisfiable
from ruleproof.solvers.scheduler import SETBACKS

_STEPS_PER_TERM = 100
"""Writing and loading a term costs about so much, so a smaller allowance is not worth trying."""

_POINTS = 6
_MOST_STALLS = 2


def answer_again(queries: Sequence[Unsatisfiable], tally: Tally, budget: Budget, random: Random) -> None:
    sizes = {each.formula: len(postorder([each.formula])) for each in queries}
    pending = sorted(queries, key=lambda each: sizes[each.formula])
    with contextlib.suppress(OutOfBudget):
        for query in pending:
            if sizes[query.formula] <= options.LARGE_FORMULA:
                _compare_encoding(query.formula, budget.part(budget.left / 4 / len(pending)), random)
    stalls = 0
    for at, query in enumerate(pending):
        budget.check()
        # A query has at least its fair share, but one that is given less than Z3 needed has little chance.
        share = max(budget.left / (len(pending) - at), 3 * query.steps)
        is_worth_posing = (
            stalls < _MOST_STALLS and min(share, budget.left) > _STEPS_PER_TERM * sizes[query.formula]
        )
        if is_worth_posing and _is_confirmed(_as_posed(query.formula), budget.part(share / 2)):
            stalls = 0
            tally.confirm("queries")
            continue
        stalls += is_worth_posing
        if _are_confirmed(query.parts, budget.part(share)):
            tally.confirm("queries")


def _as_posed(formula: Term) -> Script:
    return Verbatim(expanded([formula])[0])


def _are_confirmed(parts: Sequence[Part], budget: Budget) -> bool:
    for conjuncts, encode in parts:
        formula = logic.all_of(conjuncts)
        try:
            budget.check()
            script = _as_posed(formula) if encode is None else encode(formula)
        except (TooLarge, *SETBACKS):
            return False
        if not _is_confirmed(script, budget):
            return False
    return True


def _is_confirmed(script: Script, budget: Budget) -> bool:
    if budget.left < STEPS_PER_CHARACTER * len(script.text):
        return False
    try:
        has_model = (query := Cvc5Query(script)).check(budget)
    except SETBACKS:
        return False
    if has_model:
        model = {str(variable.data): value for variable, value in query.model().items()}
        raise Disagreement(
            "cvc5 finds a model of a query that the prover took to have none",
            model=model,
            smtlib=complete(script),
        )
    return True


def _compare_encoding(formula: Term, budget: Budget, random: Random) -> None:
    """At each point, the script must allow every term to have the value that the interpreter gives it."""
    terms = [each for each in postorder(expanded([formula])) if not each.is_constant]
    variables = [each for each in terms if each.op is Op.VARIABLE]
    for end in (0, 1, *[None] * (_POINTS - 2)):
        point = {each: drawn(each.domain, random) for each in variables}
        if end is not None:
            point |= {each: each.domain[end] for each in variables if abs(each.domain[end]) != math.inf}
        with contextlib.suppress(OutOfBudget, Undecided):
            budget.check()
            script = Verbatim(plain.all_of(map(plain.has_value, terms, evaluate(terms, point))))
            if not Cvc5Query(script).check(budget):
                raise Disagreement(
                    "a query's SMT-LIB does not mean what its terms do", smtlib=complete(script)
                )
