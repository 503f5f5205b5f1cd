"""The specification statement, as a call of an implicit function and an assignment."""

from __future__ import annotations

from collections.abc import Sequence

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.python.layout import Doc
from ruleproof.vdm.syntax.tree import Node
from ruleproof.vdm.translate import calls, frames, routines
from ruleproof.vdm.translate.context import Context, Variable
from ruleproof.vdm.translate.conversions import test_of
from ruleproof.vdm.translate.lifting import OpenChoice
from ruleproof.vdm.translate.premises import premises_at
from ruleproof.vdm.translate.routines import description


def statement(cx: Context, node: Node, writable: Sequence[str]) -> None:
    [clauses] = node.parts
    routines.check_clauses(clauses, is_operation=True)
    externals, pre, post, errors, _ = clauses.parts
    if post is None:
        raise node.error("a specification statement needs `post`")
    effects = [post.parts[0], *(each.parts[2] for each in (errors.parts if errors else ()))]
    variables, fields = _written(cx, externals, effects, writable)
    _check_precondition(cx, pre, errors)
    for name in (each for each in fields if (cx.module, each) in cx.closed):
        cx.block.add(node.at, frames.forbidden_write(name).alone)

    choice = OpenChoice(cx, node, clauses, anew=variables)
    inner, world, targets = choice.inner, cx.program.world, list[Doc]()
    if world is not None and cx.world is not None:
        inner.set_world(choice.given("old", world, cx.world))
    cases = [choice.test(each) if each else code.constant(True) for each in _conditions(pre, errors)]
    choice.assume(*map(choice.test, premises_at(cx, node, clauses)), *[code.chain("or", cases)] * bool(pre))
    for token in (each.parts[0] for each in clauses.walk() if each.kind == "old_name"):
        if isinstance(cx.variables.get(token.text), Variable):
            inner.old_variables[token.text] = choice.pass_on(token.text, token.at)
    for name, variable in variables.items():
        inner.variables[name] = Variable(choice.picked(name, variable.type), variable.type)
        targets.append(variable.python)
    frame: list[Code] = []
    old, inner.old = inner.world, inner.own
    if fields and world and old and cx.world:
        inner.set_world(new := code.name(choice.picked("new", world)))
        frame, targets = frames.kept(inner, fields, old, new), [*targets, cx.world.doc]

    def holds() -> None:
        tests = [test_of(inner, each) for each in effects]
        if errors is not None:
            tests = [code.chain("and", pair) for pair in zip(cases, tests, strict=True)]
        inner.block.add(post.at, "return ", code.chain("and", [*frame, code.chain("or", tests)]).alone)

    call = choice.call(holds, description(post.parts[0]))
    listed: list[Doc] = [part for each in targets for part in (", ", each)][1:]
    cx.block.add(node.at, listed or "_", " = ", call.alone)
    cx.unset -= set(variables.values())


def _written(
    cx: Context, externals: Node | None, effects: Sequence[Node], writable: Sequence[str]
) -> tuple[dict[str, Variable], list[str]]:
    """Without `ext`, it may write what its operation may, and the `dcl` variables that `post` names."""
    assignable = {
        name: each for name, each in cx.variables.items() if isinstance(each, Variable) and each.is_assignable
    }
    if externals is None:
        named = {name for each in effects for name in each.mentions()}
        return {name: each for name, each in assignable.items() if name in named}, list(writable)
    variables, fields = {}, []
    for mode, names, declared in (each.parts for each in externals.parts):
        if declared is not None:
            cx.type(declared)
        for token in names.parts:
            calls.resolve(cx, Node("name", (token,), token.at))
            if mode.text == "rd":
                continue
            if token.text in assignable:
                variables[token.text] = assignable[token.text]
            elif token.text in writable and token.text not in cx.variables:
                fields.append(token.text)
            else:
                raise frames.not_assignable(token)
    return variables, fields


def _conditions(pre: Node | None, errors: Node | None) -> list[Node | None]:
    """The precondition, and the condition of each case of `errs`."""
    return [pre and pre.parts[0], *(each.parts[1] for each in (errors.parts if errors else ()))]


def _check_precondition(cx: Context, pre: Node | None, errors: Node | None) -> None:
    if pre is None:
        return
    with cx.reading():
        tests = [test_of(cx, each) for each in _conditions(pre, errors) if each]
    text = description(pre.parts[0]) + ", or a case of errs" * (errors is not None)
    with cx.block.under(pre.at, "if ", code.negation(code.chain("or", tests)).alone):
        cause = f'a precondition fails: the specification statement requires "{text}"'
        cx.block.add(pre.at, code.undefined(cause).alone)
