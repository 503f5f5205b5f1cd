"""Functions and operations, each with its `pre_` and `post_` functions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ruleproof.vdm import binding, calls, code, patterns, types
from ruleproof.vdm.annotations import subscripted
from ruleproof.vdm.code import Code
from ruleproof.vdm.conversions import as_test, coerced, converted, require_overlap
from ruleproof.vdm.effects import field_names
from ruleproof.vdm.layout import Block, Group
from ruleproof.vdm.meanings import Expr, Routine, Variable
from ruleproof.vdm.patterns import Match
from ruleproof.vdm.program import Chunk, Phase
from ruleproof.vdm.resolution import Parameter, type_variables
from ruleproof.vdm.syntax import Node, Position, VdmError
from ruleproof.vdm.types import BOOL, NAT, Type

if TYPE_CHECKING:
    from ruleproof.vdm.context import Context

Typed = tuple[str, Code]
"""A Python parameter and its annotation."""


def parameter_names(cx: Context, parameters: Sequence[Parameter]) -> list[str]:
    """icontract keeps `result` for itself."""
    wanted = (
        each.parts[0].text
        if each.kind == "name_pattern"
        else patterns.hint(each, "unused" if each.kind == "any_pattern" else "argument")
        for each, _ in parameters
    )
    named = {each.parts[0].text for each, _ in parameters if each.kind == "name_pattern"}
    return [
        cx.fresh(
            f"{name}_" if name == "result" or (name in named and pattern.kind != "name_pattern") else name
        )
        for name, (pattern, _) in zip(wanted, parameters, strict=True)
    ]


def matched(cx: Context, parameters: Sequence[Parameter], names: Sequence[str]) -> Match:
    match = Match(cx)
    for (pattern, meant), name in zip(parameters, names, strict=True):
        if pattern.kind == "name_pattern" and pattern.parts[0].text not in match.parts:
            match.keep(pattern.parts[0].text, meant, name)
        else:
            match.add(pattern, Expr(code.name(name), meant))
    return match


def annotated(cx: Context, parameters: Sequence[Parameter], names: Sequence[str]) -> list[Typed]:
    return [(name, cx.annotation(each.type)) for name, each in zip(names, parameters, strict=True)]


@contextmanager
def defining(
    cx: Context, block: Block, at: Position, name: str, typed: Sequence[Typed], result: Code
) -> Iterator[None]:
    listed = code.bracketed("(", [[each, ": ", annotation.doc] for each, annotation in typed], ")")
    with cx.scope(), block.under(at, "def ", name, Group(*listed.parts, " -> ", result.alone)):
        yield


def take_apart(cx: Context, block: Block, parameters: Sequence[Parameter], names: Sequence[str]) -> None:
    match = matched(cx, parameters, names)
    refutable = [
        each.pattern for each in parameters if each.pattern.kind not in ("name_pattern", "any_pattern")
    ]
    if parameters:
        match.insist(block, refutable[0] if refutable else parameters[-1].pattern)


def returning(cx: Context, block: Block, body: Node, result: Type | None) -> None:
    """The statements that return an expression's value. With no type, that is a Python truth value."""
    found: list[Type] = []

    def branch(node: Node) -> bool:
        if node.kind in binding.COMPOUND:
            return binding.compound(cx, node, block, branch, is_statement=False)
        value = cx.expression(node)
        found.append(value.type)
        if result is not None:
            leaf = coerced(cx, value, result, node, is_checked=True)
        else:
            leaf = as_test(cx, value._replace(type=types.join([value.type, BOOL])), node)
        block.add(node.at, "return ", leaf.alone)
        return True

    branch(body)
    if not cx.given:
        require_overlap(types.join(found), result or BOOL, body)


def predicate(cx: Context, block: Block, name: str, parameters: Sequence[Parameter], body: Node) -> None:
    """The function of an `inv`, `init`, `eq` or `ord` clause."""
    with cx.scope():
        names = parameter_names(cx, parameters)
        with defining(cx, block, body.at, name, annotated(cx, parameters, names), code.name("bool")):
            take_apart(cx, block, parameters, names)
            returning(cx, block, body, None)


def _lifted(cx: Context, node: Node, python: str) -> tuple[Context, tuple[Variable, ...]]:
    """The context of a part that moves to the top level, and the variables that it has to be given."""
    inner, captured = cx.inner(python), tuple(calls.captured_by(cx, node))
    if any(each in cx.unset for each in captured):
        raise VdmError(node.at, "this is covered only where the variables that it reads have values")
    inner.taken |= {each.python for each in captured}
    inner.variables = {name: cx.variables[name] for name in node.mentions() if name in cx.variables}
    return inner, captured


def open_choice(cx: Context, bind: Node, condition: Node | None) -> tuple[dict[str, Type], Code]:
    """`let x : T be st p`, where T is infinite, is a call of an implicit function."""
    names, meant = list(dict.fromkeys(each.text for each in bind.parts[:-1])), cx.type(bind.parts[-1])
    python = cx.program.resolver.globals.of((cx.owner, bind), f"{cx.owner}_{'_'.join(names)}")
    (inner, captured), block = _lifted(cx, condition or bind, python), Block()
    rows = [(each.python, each.type, each.read().code) for each in captured]
    reads = set(field_names(cx.module)) & set(condition.mentions() if condition else ())
    for name, state in (("state", cx.own), (inner.fresh("old"), cx.old)):
        if reads and state is not None and cx.state is not None:
            rows.append((name, cx.state, state))
            inner.own, inner.old = inner.own or code.name(name), code.name(name) if inner.own else None
    typed = [(name, cx.annotation(each)) for name, each, _ in rows]
    if any(name == "result" for name, _ in typed):
        raise VdmError(bind.at, "this choice is covered only where it reads no variable named `result`")
    picked = [(inner.declare(name, meant).python, cx.annotation(meant)) for name in names]
    with defining(
        inner,
        block,
        bind.at,
        test := cx.program.derived("post_", python),
        [*typed, *picked],
        code.name("bool"),
    ):
        if condition is None:
            block.add(bind.at, "return True")
        else:
            returning(inner, block, condition, None)
    result, own = code.name("result"), [name for name, _ in typed]
    parts = [result] if len(names) == 1 else [result.item(at) for at in range(len(names))]
    holds = code.function([*own, "result"], code.call(test, *map(code.name, own), *parts))
    block.add(bind.at, "@vdm.choice")
    decorator(block, bind, "ensure", holds, description(condition or bind))
    whole = picked[0][1] if len(names) == 1 else subscripted("tuple", *(each for _, each in picked))
    with defining(inner, block, bind.at, python, typed, whole):
        block.add(bind.at, "...")
    cx.chunks.append(Chunk(Phase.ROUTINE, bind.at, block, [python, test], cx.uses, module=cx.module))
    return dict.fromkeys(names, meant), code.call(cx.use(python), *(each for *_, each in rows)).located(
        bind.at
    )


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


def local_function(cx: Context, node: Node) -> Routine:
    """It moves to the top level, and takes the variables around it as its first parameters."""
    head, body, clauses = node.parts[0], node.parts[-2], node.parts[-1]
    if head.kind != "name_pattern" or node.parts[1] is not None or body.kind == "unspecified":
        raise VdmError(
            node.at, "a local function has a name and a body, and is covered only if not polymorphic"
        )
    signature = cx.program.resolver.signature(node, cx.module, cx.given)
    python = cx.program.resolver.globals.of((cx.owner, node), f"{cx.owner}_{head.text}")
    inner, captured = _lifted(cx, node, python)
    block = Block()
    groups = [[each.type for each in group] for group in signature.groups]
    routine = Routine(head.text, python, groups, signature.result, captured=captured)
    inner.variables[head.text] = routine
    names = parameter_names(inner, signature.parameters)
    typed = [
        *((each.python, code.name("Any")) for each in captured),
        *annotated(cx, signature.parameters, names),
    ]
    externals, _, _, errors, measure = clauses.parts
    if (misplaced := externals or errors) is not None:
        raise VdmError(misplaced.at, f"`{misplaced.text.split()[0]}` is covered only for an operation")
    if measure is not None and measure.parts[0].kind != "unspecified":
        size = cx.program.derived("measure_", python)
        with defining(inner, block, measure.at, size, typed, code.name("Any")):
            take_apart(inner, block, signature.parameters, names)
            measuring(inner, block, measure.parts[0], signature.parameters, names)
        decorator(block, measure, "measure", cx.use(size))
    with defining(inner, block, node.at, python, typed, cx.annotation(signature.result)):
        take_apart(inner, block, signature.parameters, names)
        _checked_body(inner, block, head.text, body, signature.result, clauses)
    cx.chunks.append(Chunk(Phase.ROUTINE, node.at, block, [python], cx.uses, module=cx.module))
    cx.variables[head.text] = routine
    return routine


def _checked_body(cx: Context, block: Block, title: str, body: Node, result: Type, clauses: Node) -> None:
    """Contracts would make it a claim for any values of the variables around it, so it has assertions."""

    def check(clause: Node | None, word: str) -> None:
        if clause is not None:
            message = code.constant(f'{title} {word} "{description(clause.parts[0])}"')
            block.add(clause.at, "assert ", cx.test(clause.parts[0]).alone, ", ", message.doc)

    check(clauses.parts[1], "requires")
    if clauses.parts[2] is None:
        returning(cx, block, body, result)
        return
    value = coerced(cx, cx.value(body), result, body)
    variable: Variable = cx.declare("RESULT", result)
    block.add(body.at, variable.python, " = ", value.alone)
    check(clauses.parts[2], "ensures")
    block.add(body.at, "return ", variable.python)


def description(node: Node) -> str:
    return node.text if len(node.text) <= 90 else node.text[:89] + "…"


def decorator(block: Block, node: Node, name: str, condition: Code, text: str | None = None) -> None:
    described = [] if text is None else [code.constant(text)]
    block.add(node.at, "@", code.call(name, condition, *described).doc)
