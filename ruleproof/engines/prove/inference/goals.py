"""Guesses from what is to be proved: the postconditions and the asserts, cut to the part done so far."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterable, Iterator
from typing import TypeGuard

from ruleproof.declarations.contracts import Condition
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.sources import definition_of
from ruleproof.engines.prove.inference.expressions import (
    apart_from,
    conjuncts,
    folded,
    free_in,
    names_in,
    parsed,
    replaced,
    rewritten,
)
from ruleproof.engines.prove.inference.outlines import Outline

_MOST_OCCURRENCES = 4


def goals(outline: Outline, declaration: Declaration) -> list[ast.expr]:
    """The conditions that are to hold in or after the loop, in the names that it has for things."""
    parts = list(ast.walk(outline.function))
    found = [each.test for each in parts if isinstance(each, ast.Assert)]
    found += (each.test for each in parts if isinstance(each, ast.If) and isinstance(each.body[0], ast.Raise))
    returned = [each.value for each in parts if isinstance(each, ast.Return) and each.value]
    is_own = definition_of(declaration.body) is outline.function
    posts = list(_postconditions(outline, declaration)) if is_own else []
    results = dict.fromkeys(map(ast.unparse, returned)) or ["None"]
    found += (replaced(post, {"result": result}) for post in posts for result in results)
    found += (
        each
        for each in returned
        if outline.can_evaluate(each) and outline.classes(ast.unparse(each)) == {bool}
    )
    whole = (
        part for each in found for part in conjuncts(folded(apart_from(each, outline.taken - {"result"})))
    )
    return [
        each for each in {ast.unparse(part): part for part in whole}.values() if outline.can_evaluate(each)
    ]


def _expression(condition: Condition) -> ast.expr | None:
    match definition_of(condition.function):
        case ast.Lambda(_, body) | ast.FunctionDef(body=[*_, ast.Return(ast.expr() as body)]):
            return body
    return None


def _postconditions(outline: Outline, declaration: Declaration) -> Iterator[ast.expr]:
    """A parameter that the loop assigns to stands for its value on entry, as does any in a snapshot."""
    stores = (
        part
        for part in ast.walk(outline.loop)
        if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)
    )
    assigned = set(names_in(*stores)).intersection(declaration.signature.parameters)
    changes = {name: outline.on_entry(name) for name in sorted(assigned)}
    for snapshot in declaration.contracts.snapshots:
        if (captured := _expression(snapshot)) is not None:
            changes[f"OLD.{snapshot.description}"] = outline.on_entry(ast.unparse(captured))
    for condition in declaration.contracts.postconditions:
        if (body := _expression(condition)) is not None:
            yield replaced(apart_from(body, outline.taken), changes)


def so_far(outline: Outline, every: Iterable[ast.expr]) -> list[ast.expr]:
    """Each goal itself, and with a counter in place of a bound, or with a part in place of a sequence."""
    found = {ast.unparse(each): each for goal in every for each in _variants(outline, goal)}
    return list(filter(outline.can_change, found.values()))


def _variants(outline: Outline, goal: ast.expr) -> Iterator[ast.expr]:
    yield goal
    yield from _with_the_rest(outline, goal)
    for whole, part in _cuts(outline, goal):
        yield from _replacing_some(goal, whole, part)
    for amount in filter(_is_amount, ast.walk(goal)):
        cuts = (
            each for whole, part in _cuts(outline, amount) for each in _replacing_some(amount, whole, part)
        )
        for each, counter in itertools.product([amount, *cuts], outline.counters):
            yield ast.Compare(parsed(counter), [ast.Eq()], [each])


def _is_amount(node: ast.AST) -> TypeGuard[ast.expr]:
    """Whether it is something that no polynomial can stand for, and that a counter may keep track of."""
    match node:
        case ast.Call(ast.Name(name)):
            return name not in (
                "all",
                "any",
                "len",
                "range",
                "enumerate",
                "zip",
                "set",
                "sorted",
                "isinstance",
            )
        case ast.BinOp(_, ast.Pow(), exponent):
            return not isinstance(exponent, ast.Constant)
    return isinstance(node, ast.Call)


def _cuts(outline: Outline, goal: ast.expr) -> Iterator[tuple[str, str]]:
    mentioned = {ast.unparse(part) for part in ast.walk(goal) if isinstance(part, ast.expr)}
    steering = set(
        names_in(*outline.tests, *[outline.loop.target] if isinstance(outline.loop, ast.For) else [])
    )
    counters = [
        each for each in outline.counters if free_in(parsed(each)) <= {*steering, *outline.site.ghosts}
    ]
    lengths = [f"len({each})" for each in outline.sequences]
    bounds = mentioned.intersection([*outline.parameters, *outline.site.ghosts, *lengths])
    for counter in counters or outline.counters:
        for bound in sorted(bounds - {counter}):
            done = counter, f"{counter} - 1", f"{counter} + 1", f"{bound} - {counter}"
            yield from ((bound, each) for each in done)
        for other in (each for each in counters if each != counter and each in mentioned):
            yield from ((other, each) for each in (counter, f"{counter} - 1", f"{counter} + 1"))
        for sequence in sorted(mentioned.intersection(outline.sequences)):
            slices = f":{counter}", f"{counter}:", f"{counter} + 1:", f":{counter} + 1"
            yield from ((sequence, f"{sequence}[{each}]") for each in slices if sequence not in counter)


def _replacing_some(goal: ast.expr, whole: str, part: str) -> Iterator[ast.expr]:
    """Replace all occurrences, and each alone. A sequence stays whole where one item is taken from it."""
    indexed = {id(each.value) for each in ast.walk(goal) if isinstance(each, ast.Subscript)}
    places = [
        id(each)
        for each in ast.walk(goal)
        if isinstance(each, ast.Name | ast.Call | ast.Attribute)
        and id(each) not in indexed
        and ast.unparse(each) == whole
    ]
    some = ([each] for each in places if 1 < len(places) <= _MOST_OCCURRENCES)
    for chosen in itertools.chain([places] if places else [], some):
        yield rewritten(goal, lambda each: parsed(part) if id(each) in chosen else None)  # noqa: B023


def _with_the_rest(outline: Outline, goal: ast.expr) -> Iterator[ast.expr]:
    """For `done == f(start)`: the rest, `f(now)`, alone or joined with `done`, is still `f(start)`."""
    if not (isinstance(goal, ast.Compare) and isinstance(goal.ops[0], ast.Eq)):
        return
    now = {
        outline.on_entry(each): each for each in outline.counters if not outline.is_constant_on_entry(each)
    }
    for done, whole in itertools.permutations([goal.left, goal.comparators[0]]):
        if ast.unparse(left := replaced(whole, now)) != ast.unparse(whole):
            for joined in (left, ast.BinOp(done, ast.Add(), left), ast.BinOp(done, ast.Mult(), left)):
                yield ast.Compare(joined, [ast.Eq()], [whole])
