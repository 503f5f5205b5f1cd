"""From the files of a spec to the text of one Python module."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from ruleproof.language.errors import RuleproofError
from ruleproof.vdm import calls, code, definitions, looseness, parsing, reading, types
from ruleproof.vdm.assembly import assembled
from ruleproof.vdm.context import Context, translating
from ruleproof.vdm.contracts import Contracted
from ruleproof.vdm.layout import Block
from ruleproof.vdm.modules import Modules
from ruleproof.vdm.program import Chunk, Instance, Phase, Program, Subject
from ruleproof.vdm.resolution import type_variables
from ruleproof.vdm.statements import Statements
from ruleproof.vdm.syntax import Node, Position, VdmError

LARGEST_SPEC = 4 << 20
_FRAMES = 30 * parsing.DEEPEST


@dataclass(frozen=True)
class Request:
    operations: tuple[str, ...] = ()
    """Those that drive the machine, if not all."""
    settable: frozenset[str] = frozenset()
    """The values that are to be constants."""
    expressions: tuple[str, ...] = ()
    module: str | None = None
    """Where the expressions stand."""
    is_exact: bool = False
    """Whether it is laid out so that a line of Python tells the line of VDM-SL, rather than for people."""


@dataclass(frozen=True)
class Translation:
    text: str
    origins: list[Position]
    """Of each line of the text."""
    subjects: dict[str, Subject]
    """By the Python name of each claim."""
    spellings: dict[str, str]
    """The spec's own name for each record, and for each quote as `Quote.name`."""
    notices: list[str]
    expressions: list[str] = field(default_factory=list)
    """The function of each. It takes a list that holds the state, and gives a value or `vdm.UNSET`."""
    start: str = ""
    """The function that makes that list."""


@contextmanager
def _deep_enough(first: str) -> Iterator[None]:
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(max(usual, _FRAMES))
    try:
        yield
    except RecursionError:
        raise VdmError(
            Position(first, 1, 1), "definitions depend on each other in too long a chain"
        ) from None
    finally:
        sys.setrecursionlimit(usual)


def translate(files: Mapping[str, bytes], request: Request = Request()) -> Translation:
    """Raises `RuleproofError`, with the place and the cause, for whatever it cannot translate exactly."""
    if sum(map(len, files.values())) > LARGEST_SPEC:
        raise RuleproofError(f"the files of one VDM-SL spec may have {LARGEST_SPEC >> 20} MB in all")
    with _deep_enough(next(iter(files))):
        documents = [
            parsing.parse(file, reading.plain_text(file, content)) for file, content in files.items()
        ]
        modules = Modules(documents)
        if not modules.own:
            raise VdmError(Position(documents[0].file, 1, 1), "there is no VDM-SL here")
        for is_mixed in (False, True):
            program = Program(modules, is_mixed, bool(request.expressions), request.settable)
            expressions = _translate_all(program, request)
            if not program.has_met:
                break
        text, origins = assembled(program, documents, request.is_exact)
    notices = [f"{at}: traces are skipped" for at in modules.traces]
    spellings = {f"Quote.{python}": f"<{name}>" for name, python in program.quotes.given.items()}
    spellings |= {
        program.resolver.python(d): d.name
        for each in modules.own
        for d in each.definitions
        if d.kind == "type"
    }
    return Translation(
        text, origins, program.subjects, spellings, notices, expressions[1:], "".join(expressions[:1])
    )


def _translate_all(program: Program, request: Request) -> list[str]:
    program.translate_value = partial(definitions.translate_value, program)
    own, resolver, first = program.modules.own, program.resolver, program.modules.own[0]
    for definition in (each for module in own for each in module.definitions):
        if definition.kind == "value":
            program.translate_value(definition)
        elif definition.kind == "type":
            action = partial(definitions.type_chunk, definition=definition)
            program.chunks.append(
                translating(program, definition.module, resolver.python(definition), action)
            )
        else:
            program.instance(
                definition, (types.INT,) * len(type_variables(definition.node)), definition.node.at
            )
        _translate_pending(program)
    for state in program.states:
        definitions.start_of(program, state)
    if len(program.states) > 1 and (world := program.world) is not None:
        program.chunks.append(
            translating(program, first, world.python, lambda cx: definitions.world_chunk(cx, world))
        )
    for module, operations in () if program.is_run else definitions.machines(program, request.operations):
        program.chunks.append(
            translating(program, module, "", partial(definitions.machine_chunk, operations=operations))
        )
    names = _translate_expressions(program, request) if program.is_run else []
    _translate_pending(program)
    looseness.add_provisos(program)
    return names


def _translate_pending(program: Program) -> None:
    while program.pending:
        instance = program.pending.popleft()
        module, action = instance.definition.module, partial(_contracted, instance=instance)
        program.chunks.append(translating(program, module, instance.python, action, instance.given))
        if not module.is_library:
            is_generic = instance.given and "[" not in instance.title
            proviso = f"with int for {', '.join(instance.given)}" if is_generic else None
            program.subjects[instance.python] = Subject(instance.title, instance.definition.node.at, proviso)


def _contracted(cx: Context, instance: Instance) -> Chunk:
    return Contracted(cx, instance).chunk()


def _translate_expressions(program: Program, request: Request) -> list[str]:
    module, names = program.modules.own[0], []
    if request.module is not None:
        try:
            module = program.modules.module(request.module, module.at)
        except VdmError as error:
            raise RuleproofError(f"--module: {error.cause}") from None
    nodes = [
        parsing.parse(f"<expression {number}>", text, "formula").tree.parts[0]
        for number, text in enumerate(request.expressions, 1)
    ]
    for number, node in enumerate([None, *nodes]):
        names.append(name := program.resolver.globals.of(number, f"expression_{number}"))
        program.chunks.append(translating(program, module, name, partial(_expression, node=node)))
    return names


def _expression(cx: Context, node: Node | None) -> Chunk:
    block, at = Block(), cx.module.at if node is None else node.at
    cell = cx.cell = code.name(cx.fresh("now"))
    with block.under(at, f"def {cx.owner}({'' if node is None else cell.doc})"):
        if node is None:
            block.add(
                at, "return ", code.display("[", list(filter(None, [definitions.only_start(cx)])), "]").alone
            )
        else:
            cx.may_write = True
            if cx.program.world is not None:
                cx.see(cell.item(0)._replace(is_simple=False))
            if (call := calls.operation_call(cx, node)) is not None and call[0].result == types.VOID:
                Statements(cx, block, types.VOID, ()).run(Node("call", (node,), at))
                block.add(at, "return vdm.UNSET")
            else:
                block.add(at, "return ", cx.value(node).code.alone)
    return Chunk(Phase.ROUTINE, at, block, [cx.owner], cx.uses)
