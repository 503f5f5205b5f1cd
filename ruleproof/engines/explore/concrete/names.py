"""Reads names, and assigns to targets."""

from __future__ import annotations

import ast

from ruleproof.engines.explore.concrete import streams
from ruleproof.engines.explore.concrete.catalog import MISSING
from ruleproof.engines.explore.concrete.code import Code
from ruleproof.engines.explore.concrete.runtime import operators, sequences, words
from ruleproof.engines.explore.concrete.values import Closure, Known, Scope, Stream, Value, Word


def read(code: Code, name: str) -> Value:
    scope: Scope | None = code.scope
    while scope is not None and name not in scope.slots:
        scope = scope.parent
    if scope is None:
        return _from_outside(code, name)
    word = code.load(scope.slots[name])
    if name not in scope.bound or name in scope.fragile:
        code.unless_failed(word)
    if not isinstance(found := scope.inlined.get(name), Stream):
        return found or Word(word)
    if name not in scope.bound:
        return code.refuse("an iterator that only some paths make")
    if found.size is None:  # It is used up, so a second reading gives up, in the text or in a loop.
        code.unless_failed(word)
        code.store(scope.slots[name], 0)
        scope.inlined[name] = Stream(lambda body, order: body(code.refuse("reading an iterator twice")))
    return found


def _from_outside(code: Code, name: str) -> Value:
    function, catalog = code.scope.function, code.catalog
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    if (cell := cells.get(name)) is not None:
        try:
            value = cell.cell_contents
        except ValueError:
            return code.give_up()
        catalog.guard(id(cell), lambda: cell.cell_contents is value)
        return Known(value)
    for namespace in (function.__globals__, getattr(function, "__builtins__", {})):
        if (found := catalog.read(namespace, name)) is not MISSING:
            return Known(found)
    return code.give_up()


def bind(code: Code, name: str, value: Value) -> None:
    """A name that only one place binds can stand for a nested function or a stream."""
    scope = code.scope
    is_inlined = isinstance(value, Stream) or (isinstance(value, Closure) and value.scope is scope)
    if isinstance(value, Closure | Stream) and is_inlined and scope.bindings[name] == 1:
        scope.inlined[name], value = value, Known(None)
    code.store(scope.slots[name], code.word(value))
    scope.bound.add(name)


def assign(code: Code, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name(name):
            bind(code, name, value)
        case ast.Subscript(container, key) if not isinstance(key, ast.Slice):
            word = Word(code.word(value))
            code.checked(operators.store_item, code.evaluate(container), code.evaluate(key), word)
        case ast.Tuple(targets) | ast.List(targets):
            for each, part in zip(targets, _parts(code, targets, value), strict=True):
                assign(code, each.value if isinstance(each, ast.Starred) else each, part)
        case _:
            code.refuse(f"an assignment to `{ast.unparse(target)}`")


def _parts(code: Code, targets: list[ast.expr], value: Value) -> list[Value]:
    star = next((at for at, each in enumerate(targets) if isinstance(each, ast.Starred)), None)
    if star is None:
        return streams.unpacked(code, value, len(targets))
    whole, after = streams.collected(code, value, words.LIST), len(targets) - star - 1
    code.demand(code.compare("sge", code.load(code.header(whole.operand, "length")), len(targets) - 1))
    return [
        code.checked(sequences.sliced, whole, Known(star), Known(-after or None), Known(None))
        if at == star
        else code.checked(operators.item_at, whole, Known(at if at < star else at - len(targets)))
        for at in range(len(targets))
    ]
