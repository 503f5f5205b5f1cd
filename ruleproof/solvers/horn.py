"""Solves constrained Horn clauses over integers with Spacer, Z3's engine for them, and answers in Python.

The answer is only a proposal. Whoever asks must prove it, so nothing here bears on soundness.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import z3

from ruleproof import logic
from ruleproof.budget import METER, Budget
from ruleproof.logic import Domain, Term
from ruleproof.solvers.encoding import Integers

_RATE = 1
"""The resources that Spacer counts in the time of one step."""
_LARGEST_PARAMETER = 2**32 - 1
_INFIX = {
    **{z3.Z3_OP_AND: "and", z3.Z3_OP_OR: "or", z3.Z3_OP_EQ: "==", z3.Z3_OP_DISTINCT: "!="},
    **{z3.Z3_OP_LE: "<=", z3.Z3_OP_LT: "<", z3.Z3_OP_GE: ">=", z3.Z3_OP_GT: ">"},
    **{z3.Z3_OP_ADD: "+", z3.Z3_OP_SUB: "-", z3.Z3_OP_MUL: "*", z3.Z3_OP_IDIV: "//", z3.Z3_OP_MOD: "%"},
}


class Fact(NamedTuple):
    relation: Hashable
    arguments: Sequence[Term]


class Clause(NamedTuple):
    """The premises and the condition together imply the conclusion. Without one, they are impossible."""

    premises: Sequence[Fact]
    condition: Term
    conclusion: Fact | None


class _Unwritable(Exception):
    """The answer has a quantifier or an operator that Python does not."""


def solution(
    clauses: Sequence[Clause], names: Mapping[Hashable, Sequence[str]], budget: Budget
) -> dict[Hashable, str]:
    """An expression for each relation, in the names of its arguments. It is empty if none was found."""
    context = z3.Context()
    integer, solver = z3.IntSort(context), z3.SolverFor("HORN", ctx=context)
    relations = {
        key: z3.Function(f"r{at}", *[integer] * len(own), z3.BoolSort(context))
        for at, (key, own) in enumerate(names.items())
    }
    # Each of the first three would remove relations, and then describe them with quantifiers.
    for option in ("xform.inline_linear", "xform.inline_eager", "xform.slice"):
        solver.set(f"fp.{option}", False)
    solver.set("fp.spacer.global", True)
    solver.add([_rule(clause, relations, context) for clause in clauses])
    budget.check()
    solver.set("rlimit", math.ceil(min(budget.left * _RATE, _LARGEST_PARAMETER)))
    solver.set("timeout", math.ceil(min(1000 * budget.deadline.left, _LARGEST_PARAMETER)))
    try:
        if solver.check() != z3.sat:
            return {}
        model, found = solver.model(), {}
        for key, relation in relations.items():
            arguments = [z3.Int(f"({name})", context) for name in names[key]]
            found[key] = _written(model.eval(relation(*arguments)))
        return found
    except (z3.Z3Exception, _Unwritable):
        return {}
    finally:
        METER.steps += int(getattr(solver.statistics(), "rlimit_count", 0)) // _RATE


def _rule(clause: Clause, relations: Mapping[Hashable, Any], context: Any) -> Any:
    facts = [*clause.premises, *filter(None, [clause.conclusion])]
    rows = [[logic.variable("argument", Domain()) for _ in fact.arguments] for fact in facts]
    pairs = (
        pair for fact, row in zip(facts, rows, strict=True) for pair in zip(row, fact.arguments, strict=True)
    )
    encoding = Integers(
        logic.all_of([clause.condition, *(logic.equal(a, logic.as_int(b)) for a, b in pairs)])
    )
    METER.steps += len(encoding.text)
    constants = {
        each: (z3.Bool if each.is_bool else z3.Int)(encoding.name(each), context)
        for each in encoding.variables
    }
    atoms = [
        relations[fact.relation](*map(constants.__getitem__, row))
        for fact, row in zip(facts, rows, strict=True)
    ]
    head = z3.BoolVal(False, context) if clause.conclusion is None else atoms.pop()
    rule = z3.Implies(z3.And(*atoms, *z3.parse_smt2_string(encoding.text, ctx=context)), head)
    return z3.ForAll(list(constants.values()), rule) if constants else rule


def _written(expression: Any) -> str:
    if z3.is_int_value(expression):
        return f"({expression.as_long()})"
    if not z3.is_app(expression):
        raise _Unwritable
    kind, parts = expression.decl().kind(), list(map(_written, expression.children()))
    if kind in _INFIX:
        return f"({f' {_INFIX[kind]} '.join(parts)})"
    match kind, parts:
        case z3.Z3_OP_TRUE | z3.Z3_OP_FALSE, []:
            return str(kind == z3.Z3_OP_TRUE)
        case z3.Z3_OP_UNINTERPRETED, []:
            return str(expression.decl().name())
        case z3.Z3_OP_NOT | z3.Z3_OP_UMINUS, [operand]:
            return f"({'not ' if kind == z3.Z3_OP_NOT else '-'}{operand})"
        case z3.Z3_OP_ITE, [test, yes, no]:
            return f"({yes} if {test} else {no})"
    raise _Unwritable
