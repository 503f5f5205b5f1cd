"""What the code and its goals say about single items, rewritten to speak of the item at any position.

In `if xs[j] < xs[least]`, the index `j` gives way to a position `k`. In `all(x > 0 for x in xs)`, the
item `x` gives way to `xs[k]`.
"""

from __future__ import annotations

import ast
import inspect
import itertools
from collections.abc import Iterator, Sequence

from ruleproof.declarations.sources import definition_of
from ruleproof.engines.prove.inference.expressions import (
    apart_from,
    either,
    literals,
    names_in,
    negated,
    parsed,
    replaced,
    rewritten,
)
from ruleproof.engines.prove.inference.outlines import Outline


def in_the_code(outline: Outline, at: str) -> Iterator[ast.expr]:
    """The conditions that the loop tests, and the amounts that it compares or keeps."""
    loop = outline.loop
    ways = [{each: at} for each in outline.indexes if each.isidentifier()]
    if isinstance(loop, ast.For):
        names = _names_at(loop.target, loop.iter if outline.is_indexed else parsed(outline.items), at)
        ways = [names, *(each for each in ways if not each.keys() <= names.keys())]
    for part in parts_of(outline):
        yield from (each for way in ways if at in names_in(each := replaced(part, way)))


def parts_of(outline: Outline) -> Iterator[ast.expr]:
    """The same as they are written, but with each temporary variable replaced by its value."""
    temporaries: dict[str, str] = {}
    for node in ast.walk(outline.loop):
        parts: Sequence[ast.expr] = ()
        match node:
            case ast.If(test) | ast.While(test) | ast.IfExp(test):
                parts = list(literals(test))
            case ast.Compare(left, _, rights):
                parts = [left, *rights]
            case ast.Call(ast.Name("min" | "max"), arguments):
                parts = arguments
            case ast.Assign([ast.Name(name)], value) if not outline.classes(name):
                temporaries[name] = ast.unparse(replaced(value, temporaries))
        yield from (replaced(each, temporaries) for each in parts)


def in_the_goals(outline: Outline, goals: Sequence[ast.expr], *at: str) -> Iterator[ast.expr]:
    """The conditions of the quantifiers that have as many variables as there are positions."""
    for goal in goals:
        for node in ast.walk(apart_from(_inlined(outline, goal), at)):
            match node:
                case ast.Call(ast.Name("all" | "any" as name), [ast.GeneratorExp(element, clauses)]):
                    body = element if name == "all" else negated(element)
                    body = either(*(negated(test) for each in clauses for test in each.ifs), body)
                    for order in itertools.permutations(at) if len(clauses) == len(at) else ():
                        made = body
                        for clause, position in reversed(list(zip(clauses, order, strict=True))):
                            made = replaced(made, _names_at(clause.target, clause.iter, position))
                        yield made
                case ast.Compare(left, [ast.Eq()], [right]) if len(at) == 1:
                    if any(ast.unparse(each) in outline.sequences for each in (left, right)):
                        yield ast.Compare(_item(left, *at), [ast.Eq()], [_item(right, *at)])
                case ast.Compare(left, [ast.In() | ast.NotIn()], [right]) if len(at) == 1:
                    if ast.unparse(whole := _unsliced(right)) in outline.sequences:
                        yield ast.Compare(_item(whole, *at), [ast.NotEq()], [left])


def _inlined(outline: Outline, goal: ast.expr) -> ast.expr:
    """With the body in place of each call of a function that only returns an expression."""
    known = outline.site.scope.namespace.globals

    def change(part: ast.expr) -> ast.expr | None:
        match part:
            case ast.Call(ast.Name(name), arguments, []) if inspect.isfunction(known.get(name)):
                match definition_of(inspect.unwrap(known[name])):
                    case ast.FunctionDef(_, signature, [*_, ast.Return(ast.expr() as body)]):
                        values = zip(signature.args, map(ast.unparse, arguments), strict=False)
                        return replaced(apart_from(body, outline.taken), {a.arg: b for a, b in values})
        return None

    return rewritten(goal, change)


def _unsliced(node: ast.expr) -> ast.expr:
    match node:
        case ast.Subscript(whole, ast.Slice()) | ast.Call(ast.Name("reversed"), [whole]):
            return _unsliced(whole)
    return node


def _item(sequence: ast.expr, at: str) -> ast.expr:
    match sequence:
        case ast.ListComp(element, [ast.comprehension(target, source, [])]):
            return replaced(element, _names_at(target, source, at))
    return ast.Subscript(sequence, ast.Name(at))


def _names_at(target: ast.expr, source: ast.expr, at: str) -> dict[str, str]:
    """What the variables of a `for` stand for at a position of the whole sequence."""
    match target, source:
        case ast.Name(name), ast.Call(ast.Name("range")):
            return {name: at}
        case _, ast.Call(ast.Name("reversed"), [inner]):
            return _names_at(target, inner, at)
        case ast.Tuple([ast.Name(name), item]), ast.Call(ast.Name("enumerate"), [inner, *_]):
            return {name: at, **_names_at(item, inner, at)}
        case ast.Tuple(items), ast.Call(ast.Name("zip"), sources):
            every = (_names_at(*pair, at) for pair in zip(items, sources, strict=False))
            return {name: text for each in every for name, text in each.items()}
    return _unpacked(target, ast.unparse(_item(_unsliced(source), at)))


def _unpacked(target: ast.expr, value: str) -> dict[str, str]:
    if isinstance(target, ast.Tuple):
        every = (_unpacked(each, f"({value})[{at}]") for at, each in enumerate(target.elts))
        return {name: text for each in every for name, text in each.items()}
    return {ast.unparse(target): value}
