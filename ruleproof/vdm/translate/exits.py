"""The statements that handle `exit`: `trap`, `tixe` and `always`. Any value may be thrown."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.syntax.tree import Node, Position
from ruleproof.vdm.translate import binds, conversions
from ruleproof.vdm.translate.context import Context, Expr
from ruleproof.vdm.translate.patterns import Match
from ruleproof.vdm.translate.representation import type_test
from ruleproof.vdm.types import model as types


class Body(Protocol):
    """The translator of an operation's statements."""

    cx: Context
    result: types.Type
    cleanups: int
    """How many `always` statements a `return` has to pass."""

    def run(self, node: Node) -> bool: ...

    def leave(self, found: Expr | None, node: Node) -> None: ...


def throw(cx: Context, at: Position, value: Code, kind: str = "Exit") -> None:
    cx.block.add(at, "raise ", code.call(f"vdm.{kind}", value, *filter(None, [cx.world])).alone)


@contextmanager
def _catching(cx: Context, at: Position, kind: str = "Exit") -> Iterator[Code]:
    """Yields the value that was thrown, with the state as it was then."""
    cx.program.must_be_mixed |= kind == "Exit"
    with cx.scope(), cx.block.under(at, f"except vdm.{kind} as {(caught := cx.fresh('caught'))}"):
        if cx.world is not None:
            cx.block.add(at, cx.world.doc, f" = {caught}.state")
        yield code.name(f"{caught}.value")


def _attempt(body: Body, node: Node) -> bool:
    """Nothing that it assigns is sure to have a value afterwards."""
    unset = set(body.cx.unset)
    with body.cx.block.under(node.at, "try"):
        leaves = body.run(node)
    body.cx.unset = unset
    return leaves


def _handle(body: Body, handled: Node, handler: Node, value: Code, otherwise: str, first: str = "") -> bool:
    cx, unset = body.cx, set(body.cx.unset)
    match, thrown = Match(cx), Expr(value, types.ANY)
    if handled.kind == "type_bind":
        type_ = cx.type(handled.parts[-1])
        match.require(type_test(cx, thrown, type_))
        thrown = Expr(conversions.coerced(cx, thrown, type_, handled, is_checked=True), type_)
    elif handled.kind.endswith("_bind"):
        source = binds.source_of(cx, handled)
        cx.program.note_comparison(thrown.type, source.type)
        match.require(code.infix(thrown.code, "in", source.code))
        thrown = Expr(code.call("vdm.whole", thrown.code), source.type)
    match.add(binds.single(handled, "a handler") if handled.kind.endswith("_bind") else handled, thrown)
    match.assign_or(handled, otherwise)
    if first:
        cx.block.add(handler.at, first)
    leaves, cx.unset = body.run(handler), unset
    return leaves


def trap(body: Body, node: Node) -> bool:
    handled, handler, inner = node.parts
    leaves = _attempt(body, inner)
    with _catching(body.cx, node.at) as value:
        return _handle(body, handled, handler, value, "raise") and leaves


def tixe(body: Body, node: Node) -> bool:
    """The handlers also handle one another's exits."""
    cx, block, at, (*handlers, inner) = body.cx, body.cx.block, node.at, node.parts
    is_open, thrown, is_new = cx.fresh("is_open"), cx.fresh("thrown"), cx.fresh("is_new")

    def note_exit() -> None:
        with _catching(cx, at) as value:
            block.add(at, f"{is_open}, {is_new}, {thrown} = True, True, ", value.doc)

    block.add(at, f"{is_open}, {is_new}, {thrown} = False, False, None")
    _attempt(body, inner)
    note_exit()
    with block.under(at, f"while {is_new}"):
        block.add(at, f"{is_new} = False")
        with block.under(at, "try"):
            for handled, handler in (each.parts for each in handlers):
                # This loop has at most one round, and `break` passes on to the next handler.
                with cx.scope(), block.under(handled.at, f"while {is_open}"):
                    _handle(body, handled, handler, code.name(thrown), "break", f"{is_open} = False")
        note_exit()
    with block.under(at, f"if {is_open}"):
        throw(cx, at, code.name(thrown))
    return False


def always(body: Body, node: Node) -> bool:
    """Python's `finally` will not do, since the state is a value that a `return` has already taken."""
    cx, block, at, (cleanup, inner) = body.cx, body.cx.block, node.at, node.parts
    exits, returns, thrown, result = map(cx.fresh, ("exits", "returns", "thrown", "returned"))
    block.add(at, f"{exits}, {returns}, {thrown}, {result} = False, False, None, None")
    body.cleanups += 1
    _attempt(body, inner)
    body.cleanups -= 1
    for kind, flag, name in (("Exit", exits, thrown), ("Return", returns, result)):
        with _catching(cx, at, kind) as value:
            block.add(at, f"{flag}, {name} = True, ", value.doc)
    if body.run(cleanup):
        return True
    with block.under(at, f"if {exits}"):
        throw(cx, at, code.name(thrown))
    with block.under(at, f"if {returns}"):
        body.leave(None if body.result == types.VOID else Expr(code.name(result), body.result), node)
    return False
