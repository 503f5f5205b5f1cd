"""States a claim as Horn clauses, with an unknown relation for the invariant of each loop, and asks Spacer.

The evaluator takes the guess `UNKNOWN` to be a new Boolean wherever it meets it. Each stands for the relation
on the numbers of that moment: a premise where the loop is havocked, and a conclusion at its cut.
"""

from __future__ import annotations

import ast
import itertools
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from functools import partial

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.engines.prove.inference.expressions import conjuncts, negated, parsed, rewritten, texts
from ruleproof.engines.prove.inference.houdini import Houdini
from ruleproof.engines.prove.inference.outlines import Outline
from ruleproof.engines.prove.inference.polynomials import Polynomial
from ruleproof.logic import FALSE, TRUE, Domain, Op, Term, postorder
from ruleproof.logic.rewrite import substitute
from ruleproof.solvers.horn import Clause, Fact, solution
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.guesses import UNKNOWN, Guess
from ruleproof.symbolic.state.values import is_number, term_of
from ruleproof.symbolic.syntax.loop_guesses import aside, value_at

_MOST_PREMISES = 6
_LINEAR = {Op.CONSTANT, Op.VARIABLE, Op.NOT, Op.AND, Op.AT_MOST, Op.EQUAL, Op.ITE, Op.SELECT, Op.LINEAR}


def is_linear(*roots: Term) -> bool:
    """Spacer gives up on anything else."""
    divisions = Op.DIVIDE, Op.MODULO
    return all(t.op in _LINEAR or (t.op in divisions and t.args[1].is_constant) for t in postorder(roots))


def is_simple(invariant: str) -> bool:
    """Whether it is likely to help Spacer more than it slows it down."""
    node = parsed(invariant)
    return isinstance(node, ast.Compare) and not any(isinstance(each, ast.Mod) for each in ast.walk(node))


def solved(
    ev: Evaluator, houdini: Houdini, outlines: Sequence[Outline], kept: Collection[Guess], budget: Budget
) -> list[Guess]:
    """Guesses that rule out each failure, and make the measures among `kept` fall, if Spacer finds any."""
    names: dict[Hashable, list[str]] = {
        each.site: [*each.counters, *each.parameters, *(f"int({flag})" for flag in each.flags)]
        for each in outlines
    }
    unknown = [Guess(each.site, UNKNOWN) for each in outlines]
    arrivals = {
        logic.negate(path.conditions[guess]): when
        for path, when in houdini.breaks.items()
        for guess in unknown
        if guess in path.conditions
    }
    measures = [each for each in kept if each.is_measure]
    bad = logic.either(houdini.obligation.failure, houdini.breaking(measures))
    conditions = [logic.both(houdini.obligation.assumed, each) for each in (*arrivals.values(), bad)]
    conditions = houdini.with_flags(conditions, [*kept, *unknown])
    present = set(postorder(conditions))
    facts = {flag: _fact(ev, flag, names) for flag in ev.guesses.unknowns if flag in present}
    premises = {flag: fact for flag, fact in facts.items() if flag not in arrivals}
    rows = (term for fact in facts.values() for term in fact.arguments)
    if len(premises) > _MOST_PREMISES or not is_linear(*conditions, *rows):
        return []
    clauses: list[Clause] = []
    for flag, condition in zip([*arrivals, FALSE], conditions, strict=True):
        [alone] = substitute([condition], {each: logic.boolean(each is not flag) for each in arrivals})
        clauses += _clauses(alone, premises, facts.get(flag))
    found = solution(clauses, names, budget)
    return [
        Guess(site, part)
        for site, text in found.items()
        for part in texts(conjuncts(_tidied(parsed(text))))
        if part != "True"
    ]


def _fact(ev: Evaluator, flag: Term, names: Mapping[Hashable, Sequence[str]]) -> Fact:
    site, passage = ev.guesses.unknowns[flag]
    ends = (aside(ev, partial(value_at, ev, site, passage, name)).end for name in names[site])
    row = [
        term_of(end.value) if end and is_number(end.value) else logic.variable("any", Domain())
        for end in ends
    ]
    return Fact(site, row)


def _clauses(condition: Term, premises: Mapping[Term, Fact], conclusion: Fact | None) -> Iterator[Clause]:
    """A clause for each set of loops that the path may have gone through."""
    present, seen = set(postorder([condition])), {FALSE}
    flags = [each for each in premises if each in present]
    for chosen in (each for size in range(len(flags) + 1) for each in itertools.combinations(flags, size)):
        [rest] = substitute([condition], {each: TRUE if each in chosen else FALSE for each in flags})
        if rest not in seen:
            seen.add(rest)
            yield Clause([premises[each] for each in chosen], rest, conclusion)


def _tidied(node: ast.expr) -> ast.expr:
    def change(part: ast.expr) -> ast.expr | None:
        match part:
            case ast.UnaryOp(ast.Not(), ast.Compare() | ast.BoolOp() as operand):
                return _tidied(negated(operand))
            case ast.Compare(left, [ast.GtE() | ast.Gt() as relation], [right]) | ast.Compare(
                right, [ast.LtE() | ast.Lt() as relation], [left]
            ):
                difference = (
                    Polynomial.of(left) - Polynomial.of(right) - int(isinstance(relation, ast.Gt | ast.Lt))
                )
                return parsed(difference.compared(">="))
        return None

    return rewritten(node, change)
