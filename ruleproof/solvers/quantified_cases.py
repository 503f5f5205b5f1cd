"""Takes a formula with quantifiers apart into cases, once the whole has used up its instances.

Z3 makes instances again each time it backtracks, so many checks in one query can cost far more than all of
them apart. A case also drops the conditions that it settles, and with them their axioms.
"""

from __future__ import annotations

from ruleproof.budget import Budget
from ruleproof.logic import FALSE, TRUE, Op, Term, all_of, conjuncts, negate
from ruleproof.logic.rewrite import substitute
from ruleproof.solvers import options
from ruleproof.solvers.portfolio import Portfolio
from ruleproof.solvers.propositions import Circuit
from ruleproof.solvers.split_obligations import is_disjunction


def open_case(formula: Term, budget: Budget, circuit: Circuit) -> Portfolio | None:
    """Return the portfolio of a case that has a model, or None if none has. Raises as `Portfolio.solve`."""
    for case in _leaves(formula):
        if (portfolio := Portfolio(case, circuit)).solve(budget):
            return portfolio
    return None


def _leaves(formula: Term) -> list[Term]:
    """The cases, each split again, until there are enough."""
    done, waiting = list[Term](), [formula]
    while waiting and len(done) + len(waiting) < options.MOST_QUANTIFIED_CASES:
        further = cases(waiting.pop(0))
        (waiting if len(further) > 1 else done).extend(each for each in further if each is not FALSE)
    return done + waiting


def cases(formula: Term) -> list[Term]:
    """Formulas of which one holds exactly if this does. They come from its widest disjunction."""
    widest = max(conjuncts(formula), key=lambda each: len(_disjuncts(each)))
    facts = [each for each in conjuncts(formula) if each is not widest]
    return [_propagated(all_of([*facts, each])) for each in _disjuncts(widest)]


def _disjuncts(term: Term) -> list[Term]:
    return [negate(each) for each in term.args[0].args] if is_disjunction(term) else [term]


def _propagated(formula: Term) -> Term:
    """An equivalent formula, whose disjunctions are simplified by the literals beside them."""
    literals: list[Term] = []
    while found := [x for x in conjuncts(formula) if len(_disjuncts(x)) == 1 and not x.is_constant]:
        literals += found
        truths = {each.args[0]: FALSE for each in found if each.op is Op.NOT}
        truths |= {each: TRUE for each in found if each.op is not Op.NOT}
        [formula] = substitute([formula], truths)
    return all_of([*literals, formula])
