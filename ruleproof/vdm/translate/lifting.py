"""Lambda lifting: local functions, and choices from infinite types, become functions of the module."""

from __future__ import annotations

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.syntax.tree import Node
from ruleproof.vdm.translate import calls, routines
from ruleproof.vdm.translate.annotations import annotation, subscripted
from ruleproof.vdm.translate.context import Context, Routine, Variable
from ruleproof.vdm.translate.conversions import coerced, test_of
from ruleproof.vdm.translate.program import Chunk, Phase
from ruleproof.vdm.translate.routines import decorator, defining, description
from ruleproof.vdm.types.effects import field_names
from ruleproof.vdm.types.model import Type


def _lifted(cx: Context, node: Node, python: str) -> tuple[Context, tuple[Variable, ...]]:
    """Give the context of a part that moves to the top level, and the variables that it captures."""
    inner, captured = cx.inner(python), tuple(calls.captured_by(cx, node))
    if any(each in cx.unset for each in captured):
        raise node.error("this is covered only where the variables that it reads have values")
    inner.taken |= {each.python for each in captured}
    inner.variables = {name: cx.variables[name] for name in node.mentions() if name in cx.variables}
    return inner, captured


def open_choice(cx: Context, bind: Node, condition: Node | None) -> tuple[dict[str, Type], Code]:
    """`let x : T be st p`, where T is infinite, is a call of an implicit function."""
    names, type_ = list(dict.fromkeys(each.text for each in bind.parts[:-1])), cx.type(bind.parts[-1])
    python = cx.program.resolver.globals.of((cx.owner, bind), f"{cx.owner}_{'_'.join(names)}")
    inner, captured = _lifted(cx, condition or bind, python)
    rows = [(each.python, each.type, each.read().code) for each in captured]
    reads = set(field_names(cx.module)) & set(condition.mentions() if condition else ())
    for name, state in (("state", cx.own), (inner.fresh("old"), cx.old)):
        if reads and state is not None and cx.state is not None:
            rows.append((name, cx.state, state))
            inner.own, inner.old = inner.own or code.name(name), code.name(name) if inner.own else None
    typed = [(name, annotation(cx, each)) for name, each, _ in rows]
    if any(name == "result" for name, _ in typed):
        raise bind.error("this choice is covered only where it reads no variable named `result`")
    picked = [(inner.declare(name, type_).python, annotation(cx, type_)) for name in names]
    test = cx.program.derived("post_", python)
    with defining(inner, bind.at, test, [*typed, *picked], code.name("bool")):
        if condition is None:
            inner.block.add(bind.at, "return True")
        else:
            inner.returning(condition, None)
    result, own = code.name("result"), [name for name, _ in typed]
    parts = [result] if len(names) == 1 else [result.item(at) for at in range(len(names))]
    holds = code.function([*own, "result"], code.call(test, *map(code.name, own), *parts))
    inner.block.add(bind.at, "@vdm.choice")
    decorator(inner, bind, "ensure", holds, description(condition or bind))
    whole = picked[0][1] if len(names) == 1 else subscripted("tuple", *(each for _, each in picked))
    with defining(inner, bind.at, python, typed, whole):
        inner.block.add(bind.at, "...")
    cx.chunks.append(Chunk(Phase.ROUTINE, bind.at, inner.block, [python, test], cx.uses, module=cx.module))
    call = code.call(cx.use(python), *(each for *_, each in rows))
    return dict.fromkeys(names, type_), call.located(bind.at)


def local_function(cx: Context, node: Node) -> Routine:
    """Define a local function at the top level, with the variables that it captures as first parameters."""
    head, body, clauses = node.parts[0], node.parts[-2], node.parts[-1]
    if head.kind != "name_pattern" or node.parts[1] is not None or body.kind == "unspecified":
        raise node.error("a local function has a name and a body, and is covered only if not polymorphic")
    signature = cx.program.resolver.signature(node, cx.module, cx.given)
    python = cx.program.resolver.globals.of((cx.owner, node), f"{cx.owner}_{head.text}")
    inner, captured = _lifted(cx, node, python)
    groups = [[each.type for each in group] for group in signature.groups]
    routine = Routine(head.text, python, groups, signature.result, captured=captured)
    inner.variables[head.text] = routine
    parameters = routines.Parameters(inner, signature.parameters)
    typed = [(each.python, code.name("Any")) for each in captured] + parameters.annotated()
    routines.check_clauses(clauses, is_operation=False)
    if (measure := clauses.parts[-1]) is not None and measure.parts[0].kind != "unspecified":
        size = cx.program.derived("measure_", python)
        with defining(inner, measure.at, size, typed, code.name("Any")):
            parameters.destructure()
            parameters.return_measure(measure.parts[0])
        decorator(inner, measure, "measure", cx.use(size))
    with defining(inner, node.at, python, typed, annotation(cx, signature.result)):
        parameters.destructure()
        _checked_body(inner, head.text, body, signature.result, clauses)
    cx.chunks.append(Chunk(Phase.ROUTINE, node.at, inner.block, [python], cx.uses, module=cx.module))
    cx.variables[head.text] = routine
    return routine


def _checked_body(cx: Context, title: str, body: Node, result: Type, clauses: Node) -> None:
    """Use assertions, since contracts would make a claim about all values of the captured variables."""

    def check(clause: Node | None, verb: str) -> None:
        if clause is not None:
            message = code.constant(f'{title} {verb} "{description(clause.parts[0])}"')
            cx.block.add(clause.at, "assert ", test_of(cx, clause.parts[0]).alone, ", ", message.doc)

    check(clauses.parts[1], "requires")
    if clauses.parts[2] is None:
        cx.returning(body, result)
        return
    value = coerced(cx, cx.value(body), result, body)
    variable = cx.declare("RESULT", result)
    cx.block.add(body.at, variable.python, " = ", value.alone)
    check(clauses.parts[2], "ensures")
    cx.block.add(body.at, "return ", variable.python)
