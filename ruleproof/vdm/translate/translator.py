"""Goes through the definitions of a spec, and closes the recursion that `Context` leaves open."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from ruleproof.vdm.python import code
from ruleproof.vdm.syntax.tree import Node, Position, VdmError
from ruleproof.vdm.translate import calls, compound, definitions, expressions
from ruleproof.vdm.translate.context import Context, Expr, Mismatch
from ruleproof.vdm.translate.contracts import Contracted
from ruleproof.vdm.translate.program import Chunk, Instance, Phase, Program, Subject
from ruleproof.vdm.translate.statements import Statements
from ruleproof.vdm.translate.traces import trace_chunk
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.effects import initial_value
from ruleproof.vdm.types.model import Type
from ruleproof.vdm.types.modules import Definition, Module
from ruleproof.vdm.types.resolution import NO_TYPES, Arguments, type_variables


class _Translator(Context):
    def expression(self, node: Node) -> Expr:
        self.program.place = node.at
        try:
            found = expressions.translated(self, node)
            self.program.note_comparison(found.type, found.type)
        except types.Clash as clash:
            raise _not_covered(node.at, clash) from None
        except Mismatch as mismatch:
            if not self.given:
                raise
            # At other types this part of a polymorphic function makes sense, and at these it may never run.
            found = Expr(code.undefined(mismatch.cause), types.NEVER)
        return found._replace(code=found.code.located(node.at))

    def returning(self, body: Node, result: Type | None) -> None:
        compound.returning(self, body, result)

    def value_type(self, definition: Definition, at: Position) -> Type:
        pattern, declared, _ = definition.node.parts
        if declared is not None and pattern.kind == "name_pattern" and not definition.module.is_library:
            return self.program.resolver.type(declared, definition.module)
        _add_value(self.program, definition)
        if (found := self.program.value_types[definition.node]) is None:
            raise VdmError(at, f"the value {definition.name} is defined by itself")
        return found[definition.name]


def _not_covered(at: Position, clash: types.Clash) -> VdmError:
    return VdmError(at, f"{clash} is not covered; give them one type, or wrap one in a record")


def _add(
    program: Program, module: Module, name: str, make: Callable[[Context], Chunk], given: Arguments = NO_TYPES
) -> None:
    """Make a chunk again if it turns out that a variable hides a global name, or the state needs a cell."""
    avoided: set[str] = set()
    is_in_cell = False
    while True:
        cx = _Translator(program, module, given, name, avoided, is_in_cell)
        try:
            chunk = make(cx)
        except types.Clash as clash:
            raise _not_covered(program.place or module.at, clash) from None
        hidden = cx.locals & cx.uses.keys()
        if not hidden and (is_in_cell or not cx.needs_cell):
            program.chunks += [*cx.chunks, chunk]
            return
        avoided |= hidden
        is_in_cell |= cx.needs_cell


def _add_value(program: Program, definition: Definition) -> None:
    """A value definition is translated once for all its names, as soon as the type of one is asked for."""
    if definition.node in program.failed_values:
        raise program.failed_values[definition.node]
    if definition.node not in program.value_types:
        program.value_types[definition.node] = None
        make = partial(definitions.value_chunk, definition=definition)
        try:
            _add(program, definition.module, program.resolver.python(definition), make)
        except VdmError as error:
            program.failed_values[definition.node] = error
            raise


def _add_instance(program: Program, instance: Instance) -> None:
    module, given = instance.definition.module, instance.given
    _add(program, module, instance.python, lambda cx: Contracted(cx, instance).chunk(), given)
    if not (module.is_library or instance.closed):
        proviso = f"with int for {', '.join(given)}" if given and "[" not in instance.title else None
        program.subjects[instance.python] = Subject(instance.title, instance.definition.node.at, proviso)


def add_pending(program: Program) -> None:
    while program.pending:
        with program.modules.errors.kept():
            _add_instance(program, program.pending.popleft())


def _add_definition(program: Program, definition: Definition) -> None:
    program.place = definition.node.at
    if definition.kind == "value":
        _add_value(program, definition)
    elif definition.kind == "type":
        make = partial(definitions.type_chunk, definition=definition)
        _add(program, definition.module, program.resolver.python(definition), make)
    else:
        integers = (types.INT,) * len(type_variables(definition.node))
        program.instance(definition, integers, definition.node.at)


def add_definitions(program: Program) -> None:
    """It goes on after a definition that has an error, and then raises all the errors as one."""
    errors = program.modules.errors
    for definition in program.modules.definitions:
        with errors.kept():
            _add_definition(program, definition)
        add_pending(program)
    for state in program.states:
        if (value := initial_value(state.node)) is not None:
            with errors.kept():
                _add(
                    program,
                    state.module,
                    "initial",
                    partial(definitions.start_chunk, state=state, value=value),
                )
    errors.report()
    if len(program.states) > 1 and (world := program.world) is not None:
        _add(program, program.modules.own[0], world.python, partial(definitions.world_chunk, world=world))


def add_traces(program: Program) -> list[VdmError]:
    """A trace that cannot be run hinders nothing else. Gives a notice for each such."""
    notices = []
    for module, trace in program.modules.traces:
        python = program.resolver.globals.of(("trace", trace), trace.name)
        try:
            _add(program, module, python, partial(trace_chunk, trace=trace))
        except VdmError as error:
            notices.append(VdmError(error.at, f"the trace {trace.name} is skipped: {error.cause}"))
    return notices


def add_machines(program: Program, wanted: Sequence[str]) -> None:
    for module, operations in definitions.machines(program, wanted):
        _add(program, module, "", partial(definitions.machine_chunk, operations=operations))


def add_expression(program: Program, module: Module, node: Node | None) -> str:
    """Define a function for the expression, or with none for the initial state. Give its name."""
    name = program.resolver.globals.of(
        ("expression", node), f"expression_{len(program.resolver.globals.given)}"
    )
    _add(program, module, name, partial(_expression, node=node))
    return name


def _expression(cx: Context, node: Node | None) -> Chunk:
    block, at = cx.block, cx.module.at if node is None else node.at
    cell = cx.cell = code.name(cx.fresh("now"))
    with block.under(at, f"def {cx.owner}({'' if node is None else cell.doc})"):
        if node is None:
            start = definitions.only_start(cx)
            block.add(at, "return ", code.display("[", [start] if start else [], "]").alone)
        else:
            cx.may_write = True
            if cx.program.world is not None:
                cx.set_world(cell.item(0)._replace(is_simple=False))
            if (call := calls.operation_call(cx, node)) is not None and call[0].result == types.VOID:
                Statements(cx, types.VOID, ()).run(Node("call", (node,), at))
                block.add(at, "return vdm.UNSET")
            else:
                block.add(at, "return ", cx.value(node).code.alone)
    return Chunk(Phase.ROUTINE, at, block, [cx.owner], cx.uses)
