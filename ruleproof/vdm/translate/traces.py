"""A trace as a function whose free choices give each of its runs. That it never fails is the claim."""

from __future__ import annotations

from dataclasses import replace

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.syntax.embedded import Trace
from ruleproof.vdm.syntax.tree import Node, Token
from ruleproof.vdm.translate import binds, calls, compound, definitions
from ruleproof.vdm.translate.context import Context, Routine
from ruleproof.vdm.translate.conversions import test_of
from ruleproof.vdm.translate.program import Chunk, Phase, Subject
from ruleproof.vdm.translate.routines import defining
from ruleproof.vdm.types.model import VOID
from ruleproof.vdm.types.modules import Definition

_REPEATS = {"*": (0, 5), "+": (1, 5), "?": (0, 1)}
"""The least and the most rounds, as in VDMJ."""

_STATE = code.name("state")


def trace_chunk(cx: Context, trace: Trace) -> Chunk:
    node = trace.parsed()
    start = definitions.only_start(cx)
    if start is None and cx.program.effects.needs_state(node, cx.module):
        raise node.error("it needs an `init` that is an equation")
    cx.block.add(trace.at, "@vdm.checked")
    with defining(cx, trace.at, cx.owner, [], code.constant(None)):
        if start is not None:
            cx.block.add(trace.at, "state = ", start.alone)
        _Runs(cx, start).run(node)
    cx.program.subjects[cx.owner] = Subject(trace.name, trace.at)
    return Chunk(Phase.ROUTINE, trace.at, cx.block, [cx.owner], cx.uses, module=cx.module)


class _Runs:
    def __init__(self, cx: Context, start: Code | None) -> None:
        self.cx, self._start = cx, start

    def run(self, node: Node) -> bool:
        cx, block = self.cx, self.cx.block
        match node.kind, node.parts:
            case "trace_list", steps:
                for step in steps:
                    self.run(step)
            case "let" | "let_be", _:
                self._look_at(self._start)  # A trace is expanded before any of it is run.
                if node.kind == "let_be":
                    with block.under(node.at, "if ", code.negation(test_of(cx, _has_a_choice(node))).alone):
                        block.add(node.at, "return")
                compound.emit(cx, node, self.run, is_statement=True)
            case "trace_choice", steps:
                block.add(node.at, turn := cx.fresh("turn"), " = ", self._pick(0, len(steps) - 1).alone)
                self._by_turn(turn, steps)
            case "any_order", steps:
                turn, turns = cx.fresh("turn"), code.name(f"frozenset(range({len(steps)}))")
                with block.under(node.at, f"for {turn} in ", binds.in_every_order(cx, turns).alone):
                    self._by_turn(turn, steps)
            case "repeated", [step, *marks]:
                counts = [int(x.text) if x.text.isdigit() else -1 for x in marks if x.kind == "NUMBER"]
                least, most = _REPEATS.get(marks[0].text) or (counts[0], counts[-1])
                if not 0 <= least <= most:
                    raise node.error("a repeat needs whole numbers, the smaller first")
                with block.under(node.at, "for _ in ", code.call("range", self._pick(least, most)).alone):
                    self.run(step)
            case _:
                self._call(node)
        return False

    def _look_at(self, state: Code | None) -> None:
        if self._start is not None and state is not None:
            self.cx.set_world(state)

    def _pick(self, least: int, most: int) -> Code:
        if least == most:
            return code.constant(least)
        self.cx.note_choice()
        return code.call("choose", code.call("range", code.constant(least), code.constant(most + 1)))

    def _by_turn(self, turn: str, steps: tuple[Node, ...]) -> None:
        for number, step in enumerate(steps):
            with self.cx.block.under(step.at, f"if {turn} == {number}"):
                self.run(step)

    def _call(self, node: Node) -> None:
        """A run that breaks the precondition of one of its own calls ends there, and is no failure."""
        cx, block, head = self.cx, self.cx.block, node.parts[0]
        self._look_at(_STATE)
        routine = calls.resolve(cx, head)
        if not isinstance(routine, Routine) or len(routine.groups) > 1 or head.text in cx.variables:
            raise node.error(f"{head.quoted} is no operation, and no plain function of a module")
        prefix, definition = cx.program.modules.term_named(head.parts[0], cx.module)
        with cx.scope():
            given = calls.arguments_of(cx, node, routine.groups[0], routine.title, is_checked=True)
            names = [code.name(cx.fresh("given")) for _ in given]
        for name, value in zip(names, given, strict=True):
            block.add(node.at, name.doc, " = ", value.alone)
        block.add(node.at, code.call("vdm.calling", code.constant(routine.title), *names).alone)
        _, pre, _, errors, _ = (None,) * 5 if prefix else definition.node.parts[-1].parts
        if pre or errors:
            test = code.call(
                cx.use(cx.program.derived("pre_", routine.python)),
                *routine.leading(),
                *names,
                *self._seen_by(definition),
            )
            with block.under(node.at, "if ", code.negation(test).alone):
                block.add(node.at, "return")
        if routine.operation not in cx.program.effects.stateful:
            block.add(node.at, code.call(cx.use(routine.python), *routine.leading(), *names).alone)
            return
        whole = code.call(cx.use(routine.python), _STATE, *names)
        block.add(node.at, "state = ", (whole if routine.result == VOID else whole.item(0)).alone)

    def _seen_by(self, definition: Definition) -> list[Code]:
        """The state that its precondition takes, if it takes one."""
        program, module = self.cx.program, definition.module
        if definition not in program.effects.stateful or program.world is None:
            return []
        if program.takes_world(definition) or (module.state and len(program.states) == 1):
            return [_STATE]
        part = program.world.named(module.name) if module.state else None
        return [] if part is None else [_STATE.dot(part.python)]


def _has_a_choice(node: Node) -> Node:
    """`exists`, for the bind and the condition of a `let … be st`."""
    bind, condition, _ = node.parts
    always = replace(bind, kind="literal", parts=(Token("true", "true", bind.at),))
    return replace(
        node, kind="exists", parts=(replace(bind, kind="binds", parts=(bind,)), condition or always)
    )
