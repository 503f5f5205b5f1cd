"""Rebuilding terms: substitution, and moving between loops or calls and their expansions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from ruleproof.logic import floats, routines
from ruleproof.logic.arithmetic import bitwise, clamp, floor_divide, modulo, multiply
from ruleproof.logic.choice import at_most, equal, ite, select
from ruleproof.logic.connectives import all_of, conjuncts, negate
from ruleproof.logic.linear import add, weighted_sum
from ruleproof.logic.routines import Routine
from ruleproof.logic.term import FALSE, TRUE, Op, Term, flag, integer, postorder, variable

EXPANDABLE = (Op.CALL, Op.FIRST, Op.SUM)
"""Only native code understands these operations, and `expanded` removes them."""


def rebuilt(term: Term, args: Sequence[Term]) -> Term:
    """Return the same operation on other arguments, simplified."""
    match term.op:
        case Op.NOT:
            return negate(args[0])
        case Op.AND:
            return all_of(args)
        case Op.AT_MOST:
            return at_most(args[0], integer(term.data))
        case Op.EQUAL:
            return equal(args[0], integer(term.data))
        case Op.ITE:
            return ite(*args)
        case Op.SELECT:
            return select(args[0], args[1:])
        case Op.LINEAR:
            return weighted_sum([(1, integer(term.data[0])), *zip(term.data[1], args, strict=True)])
        case Op.MULTIPLY:
            return multiply(*args)
        case Op.DIVIDE:
            return floor_divide(*args)
        case Op.MODULO:
            return modulo(*args)
        case Op.BITWISE:
            # A rebuilt argument has the same values as before, but may have lost their bounds.
            pairs = zip(args, term.args, strict=True)
            return bitwise(
                term.data, *(a if a.domain.is_finite else clamp(a, *b.domain[:2]) for a, b in pairs)
            )
        case Op.FLOAT:
            return floats.computed(term.data, *args)
        case Op.CALL:
            return routines.call(term.data, args)
        case Op.OUTPUT:
            return routines.output(args[0], term.data)
        case Op.FIRST | Op.SUM:
            return routines.loop(term.op, term.data[0], term.data[1], args)
        case Op.APPLY:
            return cast(Term, term.data(*args))
    return term


def substitute(roots: Iterable[Term], changes: Mapping[Term, Term], *, expand: bool = False) -> list[Term]:
    """Replace nodes by terms within their domains. With `expand`, also unfold calls and loops."""
    roots = list(roots)
    new = dict(changes)
    outputs: dict[Term, list[Term]] = {}
    for term in postorder(roots, changes):
        args = tuple([new[arg] for arg in term.args])
        if expand and term.op is Op.CALL:
            new[term], outputs[term] = term, _inlined(term.data, args)
        elif expand and term.op is Op.OUTPUT:
            new[term] = outputs[term.args[0]][term.data]
        elif expand and term.op in (Op.FIRST, Op.SUM):
            new[term] = _unrolled(term, args)
        else:
            new[term] = term if args == term.args else rebuilt(term, args)
    return [new[root] for root in roots]


def expanded(roots: Iterable[Term]) -> list[Term]:
    return substitute(roots, {}, expand=True)


def _inlined(routine: Routine, arguments: Sequence[Term]) -> list[Term]:
    return substitute(routine.outputs, dict(zip(routine.parameters, arguments, strict=True)), expand=True)


def _unrolled(loop: Term, arguments: Sequence[Term]) -> Term:
    routine, count = loop.data
    rounds = [_inlined(routine, (integer(index), *arguments))[0] for index in range(count)]
    if loop.op is Op.SUM:
        return add(*rounds)
    first = integer(count)
    for index in reversed(range(count)):
        first = ite(rounds[index], integer(index), first)
    return first


def assuming(fact: Term, roots: Iterable[Term]) -> list[Term]:
    """Simplify the terms for the inputs at which `fact` is true."""
    changes: dict[Term, Term] = {}
    for part in conjuncts(fact):
        if part.op is Op.NOT:
            changes[part.args[0]] = FALSE
        elif not part.is_constant:
            changes[part] = TRUE
        if part.op is Op.EQUAL and part.args[0].op is Op.VARIABLE:
            changes[part.args[0]] = integer(part.data)
    return substitute(roots, changes)


def like(term: Term, name: str) -> Term:
    """Return a new variable that can stand for `term`."""
    return flag(name) if term.is_bool else variable(name, term.domain)


def rolled(op: Op, index: Term, body: Term) -> Term:
    """Return the FIRST or SUM of `body` over the variable `index`, whose domain starts at 0."""
    varying = {index}
    fixed: dict[Term, None] = {}
    for term in postorder([body]):
        if any(arg in varying for arg in term.args):
            varying.add(term)
            fixed.update((arg, None) for arg in term.args if arg not in varying and not arg.is_constant)
    if body not in varying and not body.is_constant:
        fixed[body] = None
    parameters = {term: like(term, "captured") for term in fixed}
    inner = like(index, "index")
    [result] = substitute([body], {**parameters, index: inner})
    routine = Routine((inner, *parameters.values()), (result,))
    return routines.loop(op, routine, index.domain.high + 1, list(parameters))
