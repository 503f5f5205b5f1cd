"""Finds the conditions of an answer whose value may depend on the body that they are to specify.

Such a condition is not wrong in itself: `gcd(b, a) == result` is worth saying. But it must earn no mark, so
the answer has to pass without it too.
"""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any, NamedTuple

from ruleproof.declarations.contracts import contracts_of
from ruleproof.declarations.functions import declaration_of
from ruleproof.declarations.inheritance import functions_in
from ruleproof.declarations.lazy import signature_of
from ruleproof.declarations.sources import Definition, definition_of, file_of, span
from ruleproof.graphs import reachable
from ruleproof.project.claims.circularity import layers_of
from ruleproof.project.references import Link, references
from ruleproof.teach.marking import Complaint

_WITHOUT_EFFECT_ON_A_VALUE = (Link.CONTRACT, Link.MENTION, Link.MARK, Link.TYPE)


class Circle(NamedTuple):
    owner: str
    kind: str
    condition: Definition | None
    """None if the student cannot take it out: it is given, or has no text of its own in the answer."""


def circles(answer: ModuleType, handout: ast.Module) -> Iterator[Circle]:
    """A condition that was handed out circular is not the student's doing."""
    given = {ast.dump(each): each for each in ast.walk(handout) if isinstance(each, ast.Lambda)}
    for name, function in _functions(answer):
        contracts = contracts_of(function)
        posts = (*contracts.postconditions, *contracts.snapshots)
        for kind, conditions in (("precondition", contracts.preconditions), ("postcondition", posts)):
            for condition in (each.function for each in conditions):
                node = definition_of(inspect.unwrap(condition))
                original = given.get(ast.dump(node)) if node else None
                if not (original and name in _names_behind(original, handout)) and _leans_on(
                    function, condition, node
                ):
                    is_own = original is None and file_of(condition) == answer.__file__
                    yield Circle(name, kind, node if is_own else None)


def _names_behind(condition: ast.Lambda, module: ast.Module) -> Iterator[str]:
    bodies = {each.name: each.body for each in ast.walk(module) if isinstance(each, ast.FunctionDef)}

    def names_in(nodes: Sequence[ast.AST]) -> Iterator[str]:
        return (getattr(each, "id", getattr(each, "attr", "")) for node in nodes for each in ast.walk(node))

    return reachable(names_in([condition]), lambda name: names_in(bodies.get(name, ())))


def _functions(module: ModuleType) -> Iterator[tuple[str, Any]]:
    for name, value in vars(module).items():
        members = vars(value).items() if isinstance(value, type) else [(name, value)]
        for own, member in members:
            yield from ((own, each) for each in functions_in(member) if file_of(each) == module.__file__)


def _leans_on(function: Any, condition: Callable[..., object], node: Definition | None) -> bool:
    """A method is reached through an object, so it counts once its name has been met."""
    name, own = function.__name__, {id(each) for each in layers_of(function)}
    is_induction = node is not None and _only_steps_down(node, function)
    first = inspect.unwrap(condition)
    pending, seen, attributes = [first], {id(first): first}, set[str]()
    members: list[tuple[str, object]] = []
    for value in pending:
        attributes |= _attributes_in(value)
        is_implicit = inspect.isfunction(value) and declaration_of(value).is_implicit
        reached = []
        for link, word, each in references(value):
            is_idle = link in _WITHOUT_EFFECT_ON_A_VALUE and not (is_implicit and link is Link.CONTRACT)
            if link is Link.MEMBER and not word.startswith("__"):
                members.append((word, each))
            elif not (is_idle or (is_induction and value is first and word == name)):
                reached.append(each)
        for each in (*reached, *(member for word, member in members if word in attributes)):
            if id(each) in own:
                return True
            if id(each) not in seen:
                pending.append(seen.setdefault(id(each), each))
    return "." in function.__qualname__ and name in attributes


def _attributes_in(value: object) -> set[str]:
    """A string may name one too, for `getattr`."""
    node = definition_of(value) if inspect.isfunction(value) else None
    parts = (
        [value] if node is None else (getattr(e, "attr", getattr(e, "value", None)) for e in ast.walk(node))
    )
    return {each for each in parts if isinstance(each, str)}


def _only_steps_down(node: Definition, function: Any) -> bool:
    """A call such as `f(n - 1)` or `f(items[1:])` is an induction, and no circle."""
    nodes = list(ast.walk(node))
    steps = [
        each.func
        for each in nodes
        if isinstance(each, ast.Call)
        for name, argument in zip(signature_of(function).parameters, each.args, strict=False)
        if re.fullmatch(rf"{name}( - [1-9]\d*| // [2-9]\d*|\[1:\]|\[:-1\])", ast.unparse(argument))
    ]
    return all(each in steps for each in nodes if isinstance(each, ast.Name) and each.id == function.__name__)


def without(found: Sequence[Circle], answer: bytes) -> bytes:
    """The answer with each of these conditions made true."""
    if any(each.condition is None for each in found):
        raise Complaint("the condition cannot be taken out")
    tree, spans = ast.parse(answer), {span(each.condition) for each in found if each.condition}
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda) and span(node) in spans:
            node.body = ast.Constant(True)
        elif isinstance(node, ast.FunctionDef) and span(node) in spans:
            node.body = [ast.Return(ast.Constant(True))]
    return ast.unparse(tree).encode()
