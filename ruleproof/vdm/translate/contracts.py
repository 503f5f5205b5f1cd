"""A module's function or operation, as a `def` under its contracts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ruleproof.language.errors import suggestion
from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.syntax.tree import Node
from ruleproof.vdm.translate import frames, routines
from ruleproof.vdm.translate.annotations import annotation, subscripted
from ruleproof.vdm.translate.context import Context, Variable
from ruleproof.vdm.translate.conversions import test_of
from ruleproof.vdm.translate.program import Chunk, Instance, Phase
from ruleproof.vdm.translate.routines import Typed, decorator, defining, description
from ruleproof.vdm.translate.statements import Statements
from ruleproof.vdm.types import library
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.effects import field_names, is_implicit, written_fields
from ruleproof.vdm.types.model import VOID

_STATE, _RESULT = code.name("state"), code.name("result")


class Contracted:
    def __init__(self, cx: Context, instance: Instance) -> None:
        self.cx, self.instance, self.signature = cx, instance, instance.signature
        self.definition, self.node = instance.definition, instance.definition.node
        self.parameters = routines.Parameters(cx, self.signature.parameters)
        self.names, self.typed = self.parameters.names, self.parameters.annotated()
        self.reads_state = self.definition in cx.program.effects.readers
        if self.reads_state and cx.program.world is not None:
            self.names = ["state", *self.names]
            self.typed = [("state", annotation(cx, cx.program.world)), *self.typed]
        self.defines = [instance.python]
        self.decorators: list[tuple[Node, str, Code, str | None]] = []
        self.is_stateful = self.definition in cx.program.effects.stateful
        self.takes_world = self.is_stateful and cx.program.takes_world(self.definition)
        self.visible = cx.program.world if self.takes_world else cx.state if self.is_stateful else None
        """The precondition and the postcondition take a state of this type."""

    def chunk(self) -> Chunk:
        cx, node = self.cx, self.node
        externals, pre, post, errors, measure = self.signature.clauses.parts
        routines.check_clauses(self.signature.clauses, self.definition.kind == "operation")
        self._check_externals(externals)
        if pre or errors:
            self._precondition(pre or errors, pre, errors)
        if post or errors:
            self._postcondition(post or errors, pre, post, errors)
        if measure is not None and (size := measure.parts[0]).kind != "unspecified":
            with self._condition("measure_", size, []) as python:
                self.parameters.return_measure(size)
            self.decorators.append((size, "measure", cx.use(python), None))
        if is_implicit(node) and not cx.module.is_library:
            self._frame(post or errors)
        if self.instance.closed or (cx.module.is_library and self.decorators):
            cx.block.add(node.at, "@vdm.restricted")
        for each in self.decorators:
            decorator(cx, *each)
        if not (cx.module.is_library or any(name != "measure" for _, name, *_ in self.decorators)):
            cx.block.add(node.at, "@vdm.checked")
        self._definition()
        commented = node if all(each == types.INT for each in self.instance.given.values()) else None
        return Chunk(Phase.ROUTINE, node.at, cx.block, self.defines, cx.uses, (), commented, cx.module)

    def _check_externals(self, externals: Node | None) -> None:
        known = field_names(self.cx.module)
        for _, names, declared in (each.parts for each in (externals.parts if externals else ())):
            for token in (token for token in names.parts if token.text not in known):
                raise token.error(f"{token.text} is no part of the state. {suggestion(token.text, known)}")
            if declared is not None:
                self.cx.type(declared)

    def _part(self, world: Code) -> Code:
        return world if self.takes_world else self.cx.part_of(world) or world

    def _expose(self, state: Code) -> None:
        if self.takes_world:
            self.cx.set_world(state)
        elif self.reads_state:  # It may hand the state on, but not look into it.
            self.cx.world, self.cx.is_function = state, True
        elif self.visible is not None:
            self.cx.world, self.cx.own = (state if self.visible is self.cx.program.world else None), state

    @contextmanager
    def _condition(self, prefix: str, clause: Node, extra: Sequence[Typed]) -> Iterator[str]:
        """Open the `def` of a clause's function, such as `pre_f`, and yield its name."""
        result = "Any" if prefix == "measure_" else "bool"
        cx, python = self.cx, self.cx.program.derived(prefix, self.instance.python)
        self.defines.append(python)
        with defining(cx, clause.at, python, [*self.typed, *extra], code.name(result)):
            self._expose(_STATE)
            cx.taken |= {name for name, _ in extra}
            self.parameters.destructure()
            yield python
        cx.world = cx.own = cx.old = None

    def _states(self, *names: str) -> list[Typed]:
        return [] if self.visible is None else [(each, annotation(self.cx, self.visible)) for each in names]

    def _tests(self, normal: Node | None, errors: Node, column: int) -> list[Code]:
        """Translate the normal clause, and the condition (1) or the effect (2) of each case of `errs`."""
        first = test_of(self.cx, normal.parts[0]) if normal else code.constant(True)
        return [first, *(test_of(self.cx, each.parts[column]) for each in errors.parts)]

    def _precondition(self, clause: Node, pre: Node | None, errors: Node | None) -> None:
        """With `errs`, an operation is also enabled where one of their conditions holds."""
        cx = self.cx
        with self._condition("pre_", clause, self._states("state")) as python:
            if errors is None:
                cx.returning(clause.parts[0], None)
            else:
                cx.block.add(clause.at, "return ", code.chain("or", self._tests(pre, errors, 1)).alone)
        condition = function = cx.use(python)
        if self.visible not in (None, cx.program.world):
            given = [*map(code.name, self.names), self._part(_STATE)]
            condition = code.function(["state", *self.names], code.call(function, *given))
        text = description(clause.parts[0]) + ", or a case of errs" * (errors is not None)
        self.decorators.append((clause, "require", condition, text))

    def _postcondition(self, clause: Node, pre: Node | None, post: Node | None, errors: Node | None) -> None:
        cx, signature = self.cx, self.signature
        with cx.scope():
            own = cx.fresh(signature.results[0][0] if len(signature.results) == 1 else "results")
            own = cx.fresh("result") if own == "RESULT" else own
            old = cx.fresh("old")
        extra = [(own, annotation(cx, signature.result))] * (signature.result != VOID)
        extra += self._states(old, "state")
        with self._condition("post_", clause, extra) as python:
            if self.visible is not None:
                cx.old = cx.part_of(code.name(old)) if self.takes_world else code.name(old)
            if errors is None:
                self._name_results(own, clause)
                cx.returning(clause.parts[0], None)
            else:  # The precondition and the condition of each case are read in the old state.
                self._expose(code.name(old))
                before = self._tests(pre, errors, 1)
                self._expose(_STATE)
                self._name_results(own, clause)
                cases = zip(before, self._tests(post, errors, 2), strict=True)
                whole = code.chain("or", [code.chain("and", pair) for pair in cases])
                cx.block.add(clause.at, "return ", whole.alone)
        condition = function = cx.use(python)
        if self.is_stateful or own != "result" or signature.result == VOID:
            given = list(map(code.name, self.names))
            given += [_RESULT.item(1) if self.is_stateful else _RESULT] * (signature.result != VOID)
            given += [self._part(_STATE), self._part(self._after)] * (self.visible is not None)
            taken = [*["state"] * self.is_stateful, *self.names, "result"]
            condition = code.function(taken, code.call(function, *given))
        self.decorators.append((clause, "ensure", condition, description(clause.parts[0])))

    @property
    def _after(self) -> Code:
        return _RESULT if self.signature.result == VOID else _RESULT.item(0)

    def _name_results(self, own: str, clause: Node) -> None:
        cx, results = self.cx, self.signature.results
        if results:
            cx.variables["RESULT"] = whole = Variable(own, self.signature.result)
        for at, (name, type_) in enumerate(results, 1):
            cx.variables[name] = whole if len(results) == 1 else (part := cx.declare(name, type_))
            if len(results) > 1:
                cx.block.add(clause.at, f"{part.python} = {own}[{at}]", only_for=part)

    def _frame(self, post: Node | None) -> None:
        """Add the frame condition: what the implicit operation may not write stays as it is."""
        written = written_fields(self.node, self.cx.module)
        if self.is_stateful and (same := frames.kept(self.cx, written, _STATE, self._after)):
            kept = code.function(["state", "result"], code.chain("and", same))
            self.decorators.append((self.node, "ensure", kept, "nothing else changes"))
        elif post is None:
            anything = code.function([], code.constant(True))
            self.decorators.append((self.node, "ensure", anything, "it is not yet specified"))

    def _definition(self) -> None:
        cx, node, signature = self.cx, self.node, self.signature
        typed, result = self.typed, annotation(cx, signature.result)
        if self.is_stateful and cx.program.world is not None:
            world = annotation(cx, cx.program.world)
            typed = [("state", world), *typed]
            result = world if signature.result == VOID else subscripted("tuple", world, result)
        with defining(cx, node.at, self.instance.python, typed, result):
            if is_implicit(node) and self.instance.closed:
                cx.block.add(
                    node.at, frames.forbidden_write(min(name for _, name in self.instance.closed)).alone
                )
                return
            if signature.body is None or is_implicit(node):
                key = f"{cx.module.name}`{self.definition.name}"
                if not cx.module.is_library or key in ("MATH`rand", "VDMUtil`set2seq"):
                    cx.note_choice()
                for line in library.BODIES.get(key, ()) * cx.module.is_library or ["..."]:
                    cx.block.add(node.at, line.replace("YES", str(cx.boolean(True).doc)))
                return
            cx.routine = node
            self.parameters.destructure()
            if self.definition.kind == "function":
                self._expose(_STATE)
                cx.returning(signature.body, signature.result)
            else:
                self._statements(signature.body)

    def _statements(self, body: Node) -> None:
        cx, result = self.cx, self.signature.result
        cx.may_write, cx.closed = True, self.instance.closed | cx.program.effects.closed_to(self.definition)
        if self.is_stateful:
            if cx.is_in_cell:
                cx.cell = code.name(cx.fresh("now"))
                cx.block.add(body.at, cx.cell.doc, " = [state]")
            cx.set_world(cx.cell.item(0)._replace(is_simple=False) if cx.cell else _STATE)
        statements = Statements(cx, result, written_fields(self.node, cx.module))
        end = body.at._replace(line=body.last_line)
        if statements.run(body):
            return
        if result != VOID:
            cx.block.add(end, code.undefined(f"{self.definition.name} ends without returning a value").alone)
        elif cx.world is not None:
            cx.block.add(end, "return ", cx.world.doc)
