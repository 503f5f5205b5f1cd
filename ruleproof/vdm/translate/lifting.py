"""Lambda lifting: local functions, and choices from infinite types, become functions of the module."""

from __future__ import annotations

from collections.abc import Callable, Collection

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.syntax.tree import Node, Position, Token
from ruleproof.vdm.translate import calls, routines
from ruleproof.vdm.translate.annotations import annotation, subscripted
from ruleproof.vdm.translate.context import Context, Routine, Variable
from ruleproof.vdm.translate.conversions import coerced, test_of
from ruleproof.vdm.translate.premises import premises_at
from ruleproof.vdm.translate.program import Chunk, Phase
from ruleproof.vdm.translate.routines import Typed, decorator, defining, description
from ruleproof.vdm.types.model import Type
from ruleproof.vdm.types.resolution import Signature


def _lifted(
    cx: Context, node: Node, python: str, anew: Collection[str] = ()
) -> tuple[Context, tuple[Variable, ...]]:
    """Give the context of a part that moves to the top level, and the variables that it captures."""
    with cx.scope():
        cx.variables = {name: each for name, each in cx.variables.items() if name not in anew}
        inner, captured = cx.inner(python), tuple(calls.captured_by(cx, node))
        inner.variables = {name: cx.variables[name] for name in node.mentions() if name in cx.variables}
    if any(each in cx.unset for each in captured):
        raise node.error("this is covered only where the variables that it reads have values")
    inner.taken |= {each.python for each in captured}
    return inner, captured


class OpenChoice:
    """An implicit function of the module, which picks any values that meet a condition."""

    def __init__(self, cx: Context, node: Node, condition: Node, anew: Collection[str]) -> None:
        """The condition's variables are passed to it, but for those that it names `anew`."""
        self._cx, self._node = cx, node
        name = "_".join(anew) if node.kind == "type_bind" else "statement"
        title = f"`let {node.excerpt(40)}`" if node.kind == "type_bind" else "the specification statement"
        self._python = cx.program.resolver.globals.of((cx.owner, node), f"{cx.owner}_{name}", title)
        self.inner, captured = _lifted(cx, condition, self._python, anew)
        self._given = [(each.python, each.type, each.read().code) for each in captured]
        self._picked: list[Typed] = []
        self._premises: list[Code] = []

    def given(self, wanted: str, type_: Type, value: Code) -> Code:
        self._given.append((name := self.inner.fresh(wanted), type_, value))
        return code.name(name)

    def pass_on(self, name: str, at: Position) -> Variable:
        """Make the present value of a variable known inside, under its own name."""
        if name not in self.inner.variables:
            found = self._cx.value(Node("name", (Token("NAME", name, at),), at))
            self.inner.variables[name] = Variable(
                str(self.given(name, found.type, found.code).doc), found.type
            )
        variable = self.inner.variables[name]
        assert isinstance(variable, Variable)
        return variable

    def test(self, node: Node) -> Code:
        """Translate a condition on what is given. Call this before any name is picked."""
        for name in node.mentions():
            if isinstance(self._cx.variables.get(name), Variable):
                self.pass_on(name, node.at)
        return test_of(self.inner, node)

    def assume(self, *premises: Code) -> None:
        self._premises += premises

    def picked(self, wanted: str, type_: Type) -> str:
        self._picked.append((name := self.inner.fresh(wanted), annotation(self._cx, type_)))
        return name

    def call(self, write_condition: Callable[[], None], text: str) -> Code:
        """Its value has the form of `code.packed`."""
        cx, inner, at, python = self._cx, self.inner, self._node.at, self._python
        typed = [(name, annotation(cx, each)) for name, each, _ in self._given]
        test, hints = cx.program.derived("post_", python), [each for _, each in self._picked]
        with defining(inner, at, test, [*typed, *self._picked], code.name("bool")):
            write_condition()
        known = cx.program.derived("pre_", python)
        if self._premises:
            with defining(inner, at, known, typed, code.name("bool")):
                inner.block.add(at, "return ", code.chain("and", self._premises).alone)
        # icontract reserves the name `result`.
        typed = [(inner.fresh("result_") if name == "result" else name, hint) for name, hint in typed]
        result, own = code.name("result"), [name for name, _ in typed]
        parts = [result] if len(hints) == 1 else list(map(result.item, range(len(hints))))
        holds = code.function([*own, "result"], code.call(test, *map(code.name, own), *parts))
        inner.block.add(at, "@vdm.choice")
        if self._premises:
            enabled = code.function(own, code.call(known, *map(code.name, own)))
            decorator(inner, self._node, "require", enabled, "what is known here")
        decorator(inner, self._node, "ensure", holds, text)
        whole = subscripted("tuple", *hints) if len(hints) > 1 else hints[0] if hints else code.name("bool")
        with defining(inner, at, python, typed, whole):
            inner.block.add(at, "...")
        cx.chunks.append(
            Chunk(Phase.ROUTINE, at, inner.block, [python, known, test], cx.uses, module=cx.module)
        )
        cx.note_choice()
        return code.call(cx.use(python), *(each for *_, each in self._given)).located(at)


def open_choice(cx: Context, bind: Node, condition: Node | None) -> tuple[dict[str, Type], Code]:
    """`let x : T be st p`, where T is infinite, is a call of an implicit function."""
    names, type_ = list(dict.fromkeys(each.text for each in bind.parts[:-1])), cx.type(bind.parts[-1])
    choice = OpenChoice(cx, bind, condition or bind, anew=names)
    inner, whole = choice.inner, cx.program.world
    premises = [] if condition is None else premises_at(cx, bind, condition)
    if cx.state is not None and any(map(cx.may_name_state, filter(None, [condition, *premises]))):
        inner.own = cx.own and choice.given("own", cx.state, cx.own)
        inner.old = cx.old and choice.given("old", cx.state, cx.old)
    if cx.world is not None and whole is not None and cx.program.effects.needs_state(condition, cx.module):
        inner.world = choice.given("world", whole, cx.world)
    choice.assume(*map(choice.test, premises))
    for name in names:
        inner.variables[name] = Variable(choice.picked(name, type_), type_)

    def holds() -> None:
        if condition is None:
            inner.block.add(bind.at, "return True")
        else:
            inner.returning(condition, None)

    return dict.fromkeys(names, type_), choice.call(holds, description(condition or bind))


def local_function(cx: Context, node: Node) -> Routine:
    """Define a local function at the top level, with the variables that it captures as first parameters."""
    head, body, clauses = node.parts[0], node.parts[-2], node.parts[-1]
    if head.kind != "name_pattern" or node.parts[1] is not None or body.kind == "unspecified":
        raise node.error("a local function has a name and a body, and is covered only if not polymorphic")
    signature = cx.program.resolver.signature(node, cx.module, cx.given)
    python = cx.program.resolver.globals.of((cx.owner, node), f"{cx.owner}_{head.text}", head.text)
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
        _checked_body(inner, head.text, body, signature)
    cx.chunks.append(Chunk(Phase.ROUTINE, node.at, inner.block, [python], cx.uses, module=cx.module))
    cx.variables[head.text] = routine
    return routine


def _checked_body(cx: Context, title: str, body: Node, signature: Signature) -> None:
    """Use assertions, since contracts would make a claim about all values of the captured variables."""
    result, clauses = signature.result, signature.clauses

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
    for at, (name, type_) in enumerate(signature.results, 1):
        if len(signature.results) == 1:
            cx.variables[name] = variable
        else:
            cx.block.add(body.at, f"{cx.declare(name, type_).python} = {variable.python}[{at}]")
    check(clauses.parts[2], "ensures")
    cx.block.add(body.at, "return ", variable.python)
