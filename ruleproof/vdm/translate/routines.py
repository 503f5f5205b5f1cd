"""The parts of a Python `def`: its parameters, its measure and its decorators."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import filterfalse

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.python.layout import Group
from ruleproof.vdm.syntax.tree import Node, Position
from ruleproof.vdm.translate import calls, patterns
from ruleproof.vdm.translate.annotations import annotation
from ruleproof.vdm.translate.context import Context, Expr, Routine
from ruleproof.vdm.translate.conversions import converted
from ruleproof.vdm.translate.patterns import Match
from ruleproof.vdm.translate.representation import content
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.model import NAT
from ruleproof.vdm.types.resolution import Parameter, type_variables

Typed = tuple[str, Code]
"""A Python parameter and its annotation."""


class Parameters:
    """A routine's parameters under their Python names. None is named `result`, which icontract reserves."""

    def __init__(self, cx: Context, parameters: Sequence[Parameter], opens_boxes: bool = False) -> None:
        """In the clauses of an alias with `eq`, the patterns stand for what is in the boxes."""
        self._opens_boxes = opens_boxes
        self.cx, self.parameters, self.names = cx, parameters, list[str]()
        named = {each.parts[0].text for each, _ in parameters if each.kind == "name_pattern"}
        for pattern, _ in parameters:
            if pattern.kind == "name_pattern":
                name, is_taken = pattern.parts[0].text, False
            else:
                name = patterns.name_hint(pattern, "unused" if pattern.kind == "any_pattern" else "argument")
                is_taken = name in named
            self.names.append(cx.fresh(f"{name}_" if is_taken or name == "result" else name))

    def annotated(self) -> list[Typed]:
        pairs = zip(self.names, self.parameters, strict=True)
        return [(name, annotation(self.cx, each.type)) for name, each in pairs]

    def match(self) -> Match:
        match = Match(self.cx)
        for (pattern, type_), name in zip(self.parameters, self.names, strict=True):
            if self._opens_boxes:
                match.add(pattern, content(Expr(code.name(name), type_)))
            elif pattern.kind == "name_pattern" and pattern.parts[0].text not in match.parts:
                match.keep(pattern.parts[0].text, type_, name)
            else:
                match.add(pattern, Expr(code.name(name), type_))
        return match

    def destructure(self) -> None:
        if given := [each.pattern for each in self.parameters]:
            self.match().assign_or(next(filterfalse(patterns.is_irrefutable, given), given[-1]))

    def return_measure(self, size: Node) -> None:
        """A measure is an expression, or the name of a function of the same parameters."""
        cx = self.cx
        head = size.parts[0] if size.kind == "instance" else size
        is_named = head.kind == "name" and head.text not in cx.variables
        if is_named and size is head and (known := cx.program.modules.find(head.text, cx.module)):
            given = tuple(cx.given.values())[: len(type_variables(known[1].node))]
            found: Expr | Routine = calls.resolve(cx, head, given)
        else:
            found = calls.resolve(cx, size) if head.kind == "name" else cx.value(size)
        if isinstance(found, Routine):
            taken = [each for group in found.groups for each in group]
            if len(taken) != len(self.names) or found.operation is not None:
                raise size.error(f"the measure {found.title} must be a function of the same parameters")
            arguments = found.leading() + [
                converted(cx, Expr(code.name(name), own.type), each, size, is_checked=True)
                for name, own, each in zip(self.names, self.parameters, taken, strict=True)
            ]
            found = Expr(code.call(cx.use(found.python), *arguments), found.result)
        products = types.of_kind(found.type, types.Product)
        wanted = types.Product((NAT,) * len(products[0].items)) if products else NAT
        value = converted(cx, found, wanted, size, is_checked=not products)
        cx.block.add(size.at, "return ", (value.item("1:") if products else value).alone)


@contextmanager
def defining(cx: Context, at: Position, name: str, typed: Sequence[Typed], result: Code) -> Iterator[None]:
    listed = code.bracketed("(", [[each, ": ", hint.doc] for each, hint in typed], ")")
    with cx.scope(), cx.block.under(at, "def ", name, Group(*listed.parts, " -> ", result.alone)):
        yield


def description(node: Node) -> str:
    return node.excerpt(90)


def decorator(cx: Context, node: Node, name: str, condition: Code, text: str | None = None) -> None:
    described = [] if text is None else [code.constant(text)]
    cx.block.add(node.at, "@", code.call(name, condition, *described).doc)


def check_clauses(clauses: Node, is_operation: bool) -> None:
    externals, _, _, errors, measure = clauses.parts
    if (misplaced := measure if is_operation else externals or errors) is not None:
        owner = "a function" if is_operation else "an operation"
        raise misplaced.error(f"`{misplaced.text.split()[0]}` is covered only for {owner}")
