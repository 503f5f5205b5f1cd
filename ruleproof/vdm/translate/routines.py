"""The parts of a Python `def`: its parameters, their patterns, its measure and its decorators."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.python.layout import Block, Group
from ruleproof.vdm.syntax.tree import Node, Position, VdmError
from ruleproof.vdm.translate import calls, patterns
from ruleproof.vdm.translate.annotations import annotation
from ruleproof.vdm.translate.context import Context, Expr, Routine
from ruleproof.vdm.translate.conversions import converted
from ruleproof.vdm.translate.patterns import Match
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.model import NAT
from ruleproof.vdm.types.resolution import Parameter, type_variables

Typed = tuple[str, Code]
"""A Python parameter and its annotation."""


def parameter_names(cx: Context, parameters: Sequence[Parameter]) -> list[str]:
    """No parameter is named `result`, because icontract reserves that name."""
    named = {each.parts[0].text for each, _ in parameters if each.kind == "name_pattern"}
    names = []
    for pattern, _ in parameters:
        if pattern.kind == "name_pattern":
            name, is_taken = pattern.parts[0].text, False
        else:
            name = patterns.name_hint(pattern, "unused" if pattern.kind == "any_pattern" else "argument")
            is_taken = name in named
        names.append(cx.fresh(f"{name}_" if is_taken or name == "result" else name))
    return names


def matched(cx: Context, parameters: Sequence[Parameter], names: Sequence[str]) -> Match:
    match = Match(cx)
    for (pattern, type_), name in zip(parameters, names, strict=True):
        if pattern.kind == "name_pattern" and pattern.parts[0].text not in match.parts:
            match.keep(pattern.parts[0].text, type_, name)
        else:
            match.add(pattern, Expr(code.name(name), type_))
    return match


def annotated(cx: Context, parameters: Sequence[Parameter], names: Sequence[str]) -> list[Typed]:
    return [(name, annotation(cx, each.type)) for name, each in zip(names, parameters, strict=True)]


@contextmanager
def defining(
    cx: Context, block: Block, at: Position, name: str, typed: Sequence[Typed], result: Code
) -> Iterator[None]:
    listed = code.bracketed("(", [[each, ": ", hint.doc] for each, hint in typed], ")")
    with cx.scope(), block.under(at, "def ", name, Group(*listed.parts, " -> ", result.alone)):
        yield


def take_apart(cx: Context, block: Block, parameters: Sequence[Parameter], names: Sequence[str]) -> None:
    match = matched(cx, parameters, names)
    refutable = [each.pattern for each in parameters if not patterns.is_irrefutable(each.pattern)]
    if parameters:
        match.assign_or(block, refutable[0] if refutable else parameters[-1].pattern)


def predicate(cx: Context, block: Block, name: str, parameters: Sequence[Parameter], body: Node) -> None:
    with cx.scope():
        names = parameter_names(cx, parameters)
        with defining(cx, block, body.at, name, annotated(cx, parameters, names), code.name("bool")):
            take_apart(cx, block, parameters, names)
            cx.returning(block, body, None)


def measuring(
    cx: Context, block: Block, size: Node, parameters: Sequence[Parameter], names: Sequence[str]
) -> None:
    """Returns a measure, which is an expression, or the name of a function of the same parameters."""
    head = size.parts[0] if size.kind == "instance" else size
    is_named = head.kind == "name" and head.text not in cx.variables
    if is_named and size is head and (known := cx.program.modules.find(head.text, cx.module)):
        given = tuple(cx.given.values())[: len(type_variables(known[1].node))]
        found: Expr | Routine = calls.meaning(cx, head, given)
    else:
        found = calls.meaning(cx, size) if head.kind == "name" else cx.value(size)
    if isinstance(found, Routine):
        taken = [each for group in found.groups for each in group]
        if len(taken) != len(names) or found.operation is not None:
            raise VdmError(size.at, f"the measure {found.title} must be a function of the same parameters")
        arguments = [each.read().code for each in found.captured] + [
            converted(cx, Expr(code.name(name), own.type), each, size, is_checked=True)
            for name, own, each in zip(names, parameters, taken, strict=True)
        ]
        found = Expr(code.call(cx.use(found.python), *arguments), found.result)
    products = types.of_kind(found.type, types.Product)
    wanted = types.Product((NAT,) * len(products[0].items)) if products else NAT
    value = converted(cx, found, wanted, size, is_checked=not products)
    block.add(size.at, "return ", (value.item("1:") if products else value).alone)


def description(node: Node) -> str:
    return node.excerpt(90)


def decorator(block: Block, node: Node, name: str, condition: Code, text: str | None = None) -> None:
    described = [] if text is None else [code.constant(text)]
    block.add(node.at, "@", code.call(name, condition, *described).doc)
