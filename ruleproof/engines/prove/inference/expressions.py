"""Takes expressions apart and rewrites them. A guess is proved anyway, so none of this need be exact."""

from __future__ import annotations

import ast
import copy
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

_OPPOSITES: dict[type, type[ast.cmpop]] = {
    **{ast.Lt: ast.GtE, ast.LtE: ast.Gt, ast.Eq: ast.NotEq, ast.In: ast.NotIn, ast.Is: ast.IsNot},
    **{ast.GtE: ast.Lt, ast.Gt: ast.LtE, ast.NotEq: ast.Eq, ast.NotIn: ast.In, ast.IsNot: ast.Is},
}


def parsed(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def names_in(*nodes: ast.AST) -> list[str]:
    parts = (part for node in nodes for part in ast.walk(node))
    return list(dict.fromkeys(part.id for part in parts if isinstance(part, ast.Name)))


def bound_in(node: ast.AST) -> list[str]:
    """The variables of the comprehensions in it."""
    return names_in(*(part.target for part in ast.walk(node) if isinstance(part, ast.comprehension)))


def free_in(node: ast.AST) -> set[str]:
    return set(names_in(node)).difference(bound_in(node))


def is_arithmetic(text: str) -> bool:
    """Whether it only computes with variables and lengths, as far as its text can tell."""
    for part in ast.walk(node := parsed(text)):
        match part:
            case ast.Call(ast.Name("len" | "max" | "abs"), [ast.Name() | ast.BinOp(), *_]):
                pass
            case ast.Call() | ast.Subscript() | ast.In() | ast.NotIn() | ast.comprehension():
                return False
    match node:
        case ast.Compare(ast.Name() | ast.Attribute(), [ast.Eq()], [ast.Name() | ast.Attribute()]):
            return False  # These may be two collections.
    return True


def fresh(wanted: str, taken: Collection[str]) -> str:
    names = itertools.chain([wanted], (f"{wanted}_{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)


def rewritten(node: ast.expr, change: Callable[[ast.expr], ast.expr | None]) -> ast.expr:
    """A copy in which each outermost part for which `change` gives an expression is replaced by that."""

    def visit(part: object) -> object:
        if isinstance(part, list):
            return list(map(visit, part))
        if isinstance(part, ast.expr) and (new := change(part)) is not None:
            return new
        if not isinstance(part, ast.AST):
            return part
        made = copy.copy(part)
        for name, child in ast.iter_fields(part):
            setattr(made, name, visit(child))
        return made

    result = visit(node)
    assert isinstance(result, ast.expr)
    return result


def replaced(node: ast.expr, changes: Mapping[str, str]) -> ast.expr:
    """Replace each part whose text is a key by the expression with that key's text."""

    def change(part: ast.expr) -> ast.expr | None:
        text = part.id if isinstance(part, ast.Name) else ast.unparse(part)
        return parsed(changes[text]) if text in changes else None

    return rewritten(node, change)


def apart_from(node: ast.expr, taken: Collection[str]) -> ast.expr:
    """Rename the variables of its comprehensions, so that they capture none of these names."""
    used = {*taken, *names_in(node)}
    return replaced(node, {name: fresh(name, used) for name in bound_in(node) if name in taken})


def negated(node: ast.expr) -> ast.expr:
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            return operand
        case ast.Compare(left, [relation], [right]):
            return ast.Compare(left, [_OPPOSITES[type(relation)]()], [right])
        case ast.BoolOp(operator, operands):
            return ast.BoolOp(
                ast.Or() if isinstance(operator, ast.And) else ast.And(), [*map(negated, operands)]
            )
        case ast.Call(ast.Name("any" | "all" as name), [ast.GeneratorExp(element, clauses)], []):
            dual = ast.Name("all" if name == "any" else "any")
            return ast.Call(dual, [ast.GeneratorExp(negated(element), clauses)], [])
    return ast.UnaryOp(ast.Not(), node)


def either(*options: ast.expr) -> ast.expr:
    flat = (
        each.values if isinstance(each, ast.BoolOp) and isinstance(each.op, ast.Or) else [each]
        for each in options
    )
    return options[0] if len(options) == 1 else ast.BoolOp(ast.Or(), [part for each in flat for part in each])


def both(*parts: ast.expr) -> ast.expr:
    return parts[0] if len(parts) == 1 else ast.BoolOp(ast.And(), list(parts))


def conjuncts(node: ast.expr) -> list[ast.expr]:
    """Conditions that together say what this one does."""
    match node:
        case ast.BoolOp(ast.And(), operands):
            return [part for each in operands for part in conjuncts(each)]
        case ast.BoolOp(ast.Or(), [*guards, last]):
            return [either(*guards, part) for part in conjuncts(last)]
        case ast.Compare(left, relations, rights) if len(relations) > 1:
            links = zip([left, *rights], relations, rights, strict=False)
            return [ast.Compare(a, [relation], [b]) for a, relation, b in links]
        case ast.IfExp(test, yes, no):
            return conjuncts(either(negated(test), yes)) + conjuncts(either(test, no))
        case ast.Call(ast.Name("all"), [ast.GeneratorExp(element, clauses)], []):
            return [ast.Call(node.func, [ast.GeneratorExp(part, clauses)], []) for part in conjuncts(element)]
    return [node]


def literals(node: ast.expr) -> Iterator[ast.expr]:
    """The conditions that this one is made of with `and`, `or`, `not` and `if`."""
    match node:
        case ast.BoolOp(_, operands):
            for each in operands:
                yield from literals(each)
        case ast.UnaryOp(ast.Not(), operand):
            yield from map(negated, literals(operand))
        case ast.IfExp(test, yes, no):
            for each in (test, yes, no):
                yield from literals(each)
        case ast.Compare():
            yield from conjuncts(node)
        case _:
            yield node


def _is_literal(node: ast.expr) -> bool:
    operand = node.operand if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub) else node
    return isinstance(operand, ast.Constant)


def folded(node: ast.expr) -> ast.expr:
    """Simplify what a constant or a tuple in the place of `result` has settled."""

    def change(part: ast.expr) -> ast.expr | None:
        match part:
            case ast.Subscript(ast.Tuple(items), ast.Constant(int(at))) if at < len(items):
                return folded(items[at])
            case ast.Compare(left, [ast.Eq() | ast.Is() | ast.NotEq() | ast.IsNot() as relation], [right]):
                is_same, (left, right) = isinstance(relation, ast.Eq | ast.Is), map(folded, (left, right))
                if _is_literal(left) and _is_literal(right):
                    return ast.Constant((ast.unparse(left) == ast.unparse(right)) == is_same)
                if isinstance(left, ast.Constant) and isinstance(left.value, bool):
                    return right if left.value == is_same else negated(right)
            case ast.IfExp(test, yes, no) if isinstance(test := folded(test), ast.Constant):
                return folded(yes if test.value else no)
            case ast.UnaryOp(ast.Not(), operand) if isinstance(operand := folded(operand), ast.Constant):
                return ast.Constant(not operand.value)
            case ast.BoolOp(operator, operands):
                ends, left_over = isinstance(operator, ast.Or), list(map(folded, operands))
                if any(isinstance(each, ast.Constant) and each.value is ends for each in left_over):
                    return ast.Constant(ends)
                kept = [
                    each
                    for each in left_over
                    if not (isinstance(each, ast.Constant) and each.value is (not ends))
                ]
                return (either if ends else both)(*kept) if kept else ast.Constant(not ends)
        return None

    return rewritten(node, change)


def texts(nodes: Iterable[ast.expr]) -> list[str]:
    return list(dict.fromkeys(map(ast.unparse, nodes)))


def simplified(statement: ast.stmt) -> list[ast.stmt]:
    """One statement for each target of `a, b = c, d`, and `x += y` for `x = x + y`."""
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            singles = (ast.Assign([target], value) for target, value in zip(targets, values, strict=True))
            return [part for each in singles for part in simplified(each)]
        case ast.AnnAssign(target, _, ast.expr() as value):
            return simplified(ast.Assign([target], value))
        case ast.Assign([ast.Name() | ast.Attribute() as target], ast.BinOp(left, operator, right)):
            if ast.unparse(left) == ast.unparse(target):
                return [ast.AugAssign(target, operator, right)]
    return [statement]
