"""Translates the definitions of types, states and values, and makes a machine of a state's operations."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from itertools import groupby

from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Clause, Code
from ruleproof.vdm.syntax.tree import Node, Position
from ruleproof.vdm.translate import guards, orders, routines
from ruleproof.vdm.translate.annotations import annotation, subscripted, with_invariant
from ruleproof.vdm.translate.context import Context, Expr
from ruleproof.vdm.translate.conversions import converted
from ruleproof.vdm.translate.patterns import Match
from ruleproof.vdm.translate.program import Chunk, Phase, Program, Subject
from ruleproof.vdm.translate.routines import decorator, defining, description
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.model import Alias, Defined, Record
from ruleproof.vdm.types.modules import FLAT, Definition, Module
from ruleproof.vdm.types.resolution import Parameter

_METHODS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}


def type_chunk(cx: Context, definition: Definition) -> Chunk:
    node, found = definition.node, cx.program.resolver.defined(definition)
    base = found.base if isinstance(found, Alias) else found
    names = {prefix: cx.program.derived(prefix, found.python) for prefix in found.clauses}
    for prefix, name in names.items():
        *taken, body = found.clauses[prefix].parts
        with cx.scope():
            parameters = routines.Parameters(
                cx, [Parameter(each, base) for each in taken], isinstance(base, types.Box)
            )
            with defining(cx, body.at, name, parameters.annotated(), code.name("bool")):
                parameters.destructure()
                cx.returning(body, None)
    defines = [found.python, *names.values()]
    if found.order is not None:
        defines += _extremes(cx, found, names["ord_"], found.order.at)
    own = cx.inner(found.python)
    own.uses = {}
    if isinstance(found, Record):
        may_be_unset = node.kind == "state" and cx.program.may_be_unset(definition)
        _record(cx, found, names, node.at, may_be_unset)
    elif isinstance(found, Alias):
        if isinstance(base, types.Box):
            _record(cx, base, names, node.at, may_be_unset=False)
            defines.append(base.python)
        type_ = annotation(own, found.base, found)
        if found.invariant is not None:
            type_ = with_invariant(type_, code.name(names["inv_"]), guards.interval(cx, found))
        cx.block.add(node.at, found.python, " = ", type_.alone)
    inner = base.content if isinstance(base, types.Box) else base
    parts = (each.python for each in types.components(inner) if isinstance(each, Defined))
    uses = [*cx.uses, *own.uses, *parts]
    return Chunk(Phase.TYPE, node.at, cx.block, defines, uses, own.uses, node, cx.module)


def _extremes(cx: Context, found: Defined, less: str, at: Position) -> list[str]:
    names = [cx.program.derived(each, found.python) for each in ("max_", "min_")]
    type_ = annotation(cx, found)
    for name, (first, second) in zip(names, (("b", "a"), ("a", "b")), strict=True):
        with defining(cx, at, name, [("a", type_), ("b", type_)], type_):
            cx.block.add(at, f"return {first} if {less}(a, b) or a == b else {second}")
    return names


def _record(cx: Context, record: Record, names: dict[str, str], at: Position, may_be_unset: bool) -> None:
    block = cx.block
    if record.invariant is not None:
        holds = code.call(names["inv_"], code.name("self"))
        if may_be_unset:
            fields = code.tuple_of(*(code.name(f"self.{each.python}") for each in record.fields))
            holds = code.chain("or", [code.infix(code.name("vdm.UNSET"), "in", fields), holds])
        text = description(record.invariant.parts[1])
        decorator(cx, record.invariant, "invariant", code.function(["self"], holds), text)
    block.add(at, "@dataclass(frozen=True, eq=False)" if record.equality else "@dataclass(frozen=True)")
    with block.under(at, "class ", record.python):
        if record.python != record.name:
            block.add(at, "__vdm__ = ", code.constant(record.name).doc)
        for field in record.fields:
            type_ = annotation(cx, field.type)
            if may_be_unset:
                type_ = code.chain("|", [type_, subscripted("Literal", code.name("vdm.UNSET"))])
            ignored = " = dataclasses.field(compare=False)" * (field.node.kind == "ignored_field")
            block.add(field.node.at, field.python, ": ", type_.alone, ignored)
        if record.equality is not None:
            place = record.equality.at
            with block.under(place, "def __eq__(self, other: object) -> bool"):
                block.add(place, f"return isinstance(other, {record.python}) and {names['eq_']}(self, other)")
            with block.under(place, "def __hash__(self) -> int"):
                block.add(place, "return 0  # Any two may be equal.")
        for method, operator in _METHODS.items() if record.order else ():
            with block.under(at, f"def __{method}__(self, other: {record.python}) -> bool"):
                block.add(
                    at, "return ", orders.BY_ORDER[operator].format(less=names["ord_"], x="self", y="other")
                )


def world_chunk(cx: Context, world: Record) -> Chunk:
    _record(cx, world, {}, cx.module.at, may_be_unset=False)
    return Chunk(Phase.TYPE, cx.module.at, cx.block, [world.python], cx.uses)


def value_chunk(cx: Context, definition: Definition) -> Chunk:
    node, program = definition.node, cx.program
    pattern, declared, value = node.parts
    found = cx.value(value)
    is_settable = pattern.kind == "name_pattern" and definition.name in program.settable
    if is_settable and value.text.lstrip("-").isdigit():
        found = Expr(code.call("constant", code.constant(definition.name), found.code), types.INT)
    if declared is not None:
        found = Expr(converted(cx, found, cx.type(declared), value), cx.type(declared))
    if pattern.kind == "name_pattern":
        parts, whole = {definition.name: found}, found.code
    else:
        item = code.name(cx.fresh("value"))
        match = Match(cx).add(pattern, Expr(item, found.type))
        if match.is_loose:
            cx.note_choice()
        parts, row = match.parts, [each.code for each in match.parts.values()]
        clauses = [Clause(str(item.doc), code.display("[", [found.code], "]")), *match.steps]
        whole = code.call("choose", code.generator(code.packed(row), clauses))
    names = [program.resolver.python(cx.module.terms[name]) for name in parts]
    uses, is_annotated = list(cx.uses), declared is not None and pattern.kind == "name_pattern"
    hint = [": ", annotation(cx, found.type).alone] if is_annotated else []
    cx.block.add(node.at, ", ".join(names), *hint, " = ", whole.alone)
    program.value_types[node] = {name: part.type for name, part in parts.items()}
    return Chunk(Phase.VALUE, node.at, cx.block, names, uses, (), node, cx.module)


def start_chunk(cx: Context, state: Definition, value: Node) -> Chunk:
    record = cx.program.record(state)
    name = cx.program.starts[state] = cx.program.derived("initial_", record.python)
    cx.block.add(value.at, name, " = ", converted(cx, cx.value(value), record, value).alone)
    return Chunk(Phase.VALUE, value.at, cx.block, [name], cx.uses, module=cx.module)


def only_start(cx: Context) -> Code | None:
    """Give the initial state, if there is just one. In a run, a state without an equation starts unset."""
    program, parts = cx.program, []
    for state in program.states:
        record = program.record(state)
        if state in program.starts:
            parts.append(cx.use(program.starts[state]))
        elif program.is_run:
            parts.append(code.call(cx.use(record.python), *[code.name("vdm.UNSET")] * len(record.fields)))
    if program.world is None or len(parts) < len(program.states):
        return None
    return parts[0] if len(parts) == 1 else code.call(cx.use(program.world.python), *parts)


def _starts(cx: Context) -> Code:
    program, sources = cx.program, []
    for state in program.states:
        python = program.record(state).python
        if state in program.starts:
            sources.append(code.display("[", [cx.use(program.starts[state])], "]"))
        else:
            accepts = [cx.use(program.derived("init_", python))] if state.node.parts[3] else []
            sources.append(code.call("vdm.initial_states", cx.use(python), *accepts))
    assert program.world is not None
    if len(sources) == 1:
        return sources[0]
    return code.call("vdm.combined", cx.use(program.world.python), *sources)


def machine_chunk(cx: Context, operations: Sequence[Definition]) -> Chunk:
    program, block, state = cx.program, cx.block, cx.module.state
    at = state.node.at if state else cx.module.at
    title = state.name if state and cx.module.name == FLAT else cx.module.name
    python = program.resolver.globals.of(("machine", cx.module), f"{title}_machine", title)
    program.subjects[python] = Subject(title, at)
    if program.world is not None and types.may_hide_differences(program.world):
        program.qualify(python, "states that are equal by `eq` or `:-` may differ, and only one is covered")
    steps = code.display("[", [cx.use(program.resolver.python(each)) for each in operations], "]")
    start, starts = only_start(cx), program.listed_starts
    arguments = [("initial", start or cx.use(starts)), ("operations", steps)]
    final = code.function(["state"], code.constant(True))
    machine = code.call("Machine", keywords=[*arguments, ("final", final)])
    block.add(at, "# In VDM it is no fault that no operation is enabled, so every state may be final.")
    with nullcontext() if start else block.under(at, f"if {starts} := ", _starts(cx).alone):
        block.add(at, python, " = ", machine.alone)
    return Chunk(Phase.MACHINE, at, cx.block, [python], cx.uses)


def machines(program: Program, wanted: Sequence[str]) -> list[tuple[Module, list[Definition]]]:
    """Give a machine for each module that has a state, or one machine of the operations that are wanted."""
    operations = [each for each in program.modules.definitions if each in program.effects.stateful]
    if not wanted:
        by_module = groupby(operations, lambda each: each.module)
        return [(module, list(own)) for module, own in by_module if module.state]
    chosen: list[Definition] = []
    for name in wanted:
        named = [each for each in operations if name in (each.name, f"{each.module.name}`{each.name}")]
        if not named:
            hint = suggestion(name, (each.name for each in operations))
            raise RuleproofError(f"--operations: no operation on a state is named {name}. {hint}")
        chosen += named
    return [(chosen[0].module, list(dict.fromkeys(chosen)))]
