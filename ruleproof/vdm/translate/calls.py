"""Names and their applications: calls, instances of polymorphic functions, and look-ups."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.syntax.tree import Node, Token, VdmError
from ruleproof.vdm.translate import operators
from ruleproof.vdm.translate.context import Context, Expr, Routine, Variable
from ruleproof.vdm.translate.conversions import converted, integer, mapping, members, mismatch
from ruleproof.vdm.translate.representation import held_as, unboxed
from ruleproof.vdm.types import library
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.effects import field_names, is_implicit, is_pure
from ruleproof.vdm.types.model import BOOL, VOID, Alias, Function, Type
from ruleproof.vdm.types.modules import Definition

_CLAUSES = {"pre_": 1, "post_": 2, "measure_": 4}


def resolve(cx: Context, node: Node, given: tuple[Type, ...] = ()) -> Expr | Routine:
    """Find what a name stands for. A polymorphic function is taken at the `given` types."""
    if node.kind == "instance":
        node, given = node.parts[0], tuple(map(cx.type, node.parts[1:]))
        if node.kind != "name" or node.parts[0].text in cx.variables:
            raise node.error("only a polymorphic function that a module defines takes types in […]")
    [token] = node.parts
    if (local := cx.variables.get(token.text)) is not None:
        if isinstance(local, Routine):
            return local
        return _checked_as_set(local.read(), token) if local in cx.unset else local.read()
    if cx.own is not None and (found := state_field(cx, cx.own, token)) is not None:
        return found
    if token.text in field_names(cx.module) and cx.program.modules.find(token.text, cx.module) is None:
        raise token.error(f"{token.text} is part of the state, which only an operation can read")
    near = [*cx.variables, *field_names(cx.module)]
    prefix, definition = cx.program.modules.term_named(token, cx.module, near)
    if definition.kind in ("function", "operation"):
        return _routine(cx, prefix, definition, given, token)
    if given:
        raise token.error(f"{token.text} is no polymorphic function")
    if definition.kind == "type":
        return _clause_of_type(cx, prefix, definition, token)
    return Expr(cx.use(cx.program.resolver.python(definition)), cx.value_type(definition, token.at))


def _checked_as_set(found: Expr, token: Token) -> Expr:
    return found._replace(code=code.call("vdm.defined", found.code, code.constant(token.text)))


def state_field(cx: Context, state: Code, token: Token) -> Expr | None:
    record, name = cx.state, token.text.removeprefix(f"{cx.module.name}`")
    if record is None or cx.module.state is None:
        return None
    if (field := record.named(name)) is None:
        return Expr(state, record) if name == record.name and name not in cx.module.terms else None
    found = Expr(state.dot(field.python)._replace(is_simple=state.is_simple), field.type)
    return _checked_as_set(found, token) if cx.program.may_be_unset(cx.module.state) else found


def _routine(
    cx: Context, prefix: str, definition: Definition, given: tuple[Type, ...], token: Token
) -> Routine:
    program, key = cx.program, f"{definition.module.name}`{definition.name}"
    if definition.module.is_library and is_implicit(definition.node) and key not in library.BODIES:
        raise token.error(f"{key} is not covered: a spec cannot read or write files, or parse text")
    instance = program.instance(definition, given, token.at)
    signature = instance.signature
    groups = [[each.type for each in group] for group in signature.groups]
    world = None
    if definition in program.effects.readers and (world := cx.world) is None:
        raise _needs_state(token)
    if not prefix:
        operation = definition if definition.kind == "operation" else None
        return Routine(
            token.text,
            program.restricted(instance, cx.closed).python,
            groups,
            signature.result,
            operation=operation,
            world=world,
        )
    clause, errors = signature.clauses.parts[_CLAUSES[prefix]], signature.clauses.parts[3]
    if prefix == "measure_" or (clause is None and errors is None):
        cause = "is not covered; call the measure itself" if clause else f"needs a `{prefix[:-1]}` clause"
        raise token.error(f"{token.text} {cause}")
    if prefix == "post_" and signature.result != VOID:
        groups[-1].append(signature.result)
    if definition.kind == "operation":
        if program.takes_world(definition) and program.world is not program.state_of(definition.module):
            raise token.error(f"{token.text} is not covered here, since it needs other modules' states")
        if (state := program.state_of(definition.module)) is not None:
            groups[-1] += [state, state] if prefix == "post_" else [state]
    return Routine(token.text, program.derived(prefix, instance.python), groups, BOOL, True, world=world)


def _needs_state(token: Token) -> VdmError:
    users = "a module's functions and operations can use it, but no value, invariant or local function"
    return token.error(f"{token.text} reads the state, so {users}")


def _clause_of_type(cx: Context, prefix: str, definition: Definition, token: Token) -> Routine:
    found = cx.program.resolver.defined(definition)
    needed = "ord_" if prefix in ("max_", "min_") else prefix
    if needed not in found.clauses:
        raise token.error(f"there is no {token.text}, since {found} has no `{needed[:-1]}` clause")
    python = cx.program.derived(prefix, found.python)
    if prefix in ("inv_", "init_"):
        base = found.base if isinstance(found, Alias) else found
        return Routine(token.text, python, [[base]], BOOL, is_test=True)
    is_test = prefix in ("eq_", "ord_")
    return Routine(token.text, python, [[found, found]], BOOL if is_test else found, is_test)


def arguments_of(
    cx: Context, call: Node, wanted: Sequence[Type], title: str, *, is_checked: bool
) -> list[Code]:
    given = call.parts[1:]
    if len(given) != len(wanted):
        count = f"{len(wanted)} argument{'s' * (len(wanted) != 1)}"
        raise call.error(f"{title} takes {count}, and is given {len(given)}")
    pairs = zip(given, wanted, strict=True)
    return [converted(cx, cx.value(node), each, node, is_checked=is_checked) for node, each in pairs]


def operation_call(cx: Context, node: Node) -> tuple[Routine, list[Code]] | None:
    if node.kind != "apply" or node.parts[0].kind != "name":
        return None
    routine = resolve(cx, node.parts[0])
    if not isinstance(routine, Routine) or routine.operation is None:
        return None
    # A function sees the state only for the sake of `pure` operations.
    is_barred = cx.world is None or (cx.is_function and not is_pure(routine.operation.node))
    if routine.operation in cx.program.effects.stateful and is_barred:
        if not is_pure(routine.operation.node):
            cause = "is not `pure`, so only an operation can call it"
            raise node.error(f"the operation {routine.title} {cause}")
        raise _needs_state(node.parts[0].parts[0])
    return routine, arguments_of(cx, node, routine.groups[0], routine.title, is_checked=True)


def result_of(cx: Context, routine: Routine, arguments: Sequence[Code], node: Node) -> Expr:
    effects, function = cx.program.effects, cx.use(routine.python)
    if routine.result == VOID:
        raise node.error(f"{routine.title} returns nothing, so it cannot stand in an expression")
    if routine.operation not in effects.stateful or cx.world is None:
        return Expr(code.call(function, *arguments), routine.result)
    if cx.cell is not None:
        return Expr(code.call("vdm.perform", cx.cell, function, *arguments), routine.result)
    if routine.operation in effects.writers and not cx.may_write:
        raise node.error(f"{routine.title} changes the state, so a condition cannot call it")
    cx.needs_cell |= routine.operation in effects.writers
    return Expr(code.call(function, cx.world, *arguments).item(1), routine.result)


def application(cx: Context, node: Node) -> Expr:
    calls: list[Node] = []
    while node.kind == "apply" and (operation := operation_call(cx, node)) is None:
        calls.insert(0, node)
        node = node.parts[0]
    if node.kind == "apply" and operation is not None:
        found: Expr | Routine = result_of(cx, *operation, node)
    else:
        found = resolve(cx, node) if node.kind in ("name", "instance") else cx.value(node)
    if isinstance(found, Routine):
        if found.operation is not None:
            raise node.error(f"the operation {found.title} is no value; call it, as in {found.title}(…)")
        count = len(found.groups)
        found, calls = called(cx, found, calls[:count]), calls[count:]
    for each in calls:
        found = _applied(cx, unboxed(cx, cx.as_value(found)), each)
    return found


def called(cx: Context, routine: Routine, calls: Sequence[Node]) -> Expr:
    """A curried function that is given fewer argument lists than it takes is a function of the rest."""
    function, given = cx.use(routine.python), routine.leading()
    for call, group in zip(calls, routine.groups, strict=False):
        given += arguments_of(cx, call, group, routine.title, is_checked=True)
    rest = routine.groups[len(calls) :]
    if not rest:
        return Expr(code.call(function, *given), routine.result, routine.is_test)
    if not given and len(rest) == 1 and not (routine.is_test and cx.program.is_mixed):
        return Expr(function, Function(tuple(rest[0]), routine.result))
    with cx.scope():
        known = [cx.fresh("given") for _ in given]
        later = [[cx.fresh("x") for _ in group] for group in rest]
    whole = code.call(function, *map(code.name, [*known, *(name for group in later for name in group)]))
    found = cx.as_value(Expr(whole, routine.result, routine.is_test))
    for names, group in zip(later[::-1], rest[::-1], strict=True):
        found = Expr(code.function(names, found.code), Function(tuple(group), found.type))
    return found._replace(code=code.let(list(zip(known, given, strict=True)), found.code))


def kind_applied(found: Expr, call: Node) -> type[Type]:
    kinds = [kind for kind in (types.Map, types.Seq, Function) if types.of_kind(found.type, kind)]
    if len(kinds) > 1 or types.ANY in types.options(found.type):
        raise call.error(f"applying a value of type {found.type} is not covered; use narrow_ first")
    if not kinds and types.options(found.type):
        raise mismatch(call.parts[0], found.type, "a function, a map or a sequence")
    if kinds and kinds != [Function] and len(call.parts) != 2:
        raise call.error(f"{call.parts[0].quoted} is a map or a sequence, which takes one argument")
    return kinds[0] if kinds else type(types.NEVER)


def _applied(cx: Context, found: Expr, call: Node) -> Expr:
    kind, head = kind_applied(found, call), call.parts[0]
    if kind is Function:
        function = operators.as_function(found, head)
        arguments = arguments_of(cx, call, function.parameters, head.quoted, is_checked=False)
        return Expr(code.call(found.code, *arguments), function.result)
    if kind is types.Seq or kind is types.Map:
        return look_up(cx, found, kind, call, key_of(cx, kind, call))
    for argument in call.parts[1:]:
        cx.value(argument)
    return found  # It has no value, so there is nothing to apply.


def key_of(cx: Context, kind: type[Type], call: Node) -> Expr:
    return integer(cx, call.parts[1]) if kind is types.Seq else cx.value(call.parts[1])


def look_up(cx: Context, found: Expr, kind: type[Type], call: Node, key: Expr) -> Expr:
    if kind is types.Seq:
        items = members(cx, found, call.parts[0], types.Seq)
        return Expr(code.call("vdm.at", items.code, key.code), items.type)
    pairs, keys, value = mapping(cx, found, call.parts[0])
    key = held_as(cx, key, keys)
    cx.program.note_comparison(key.type, keys)
    return Expr(pairs.item(key.code), value)


def precondition_of(cx: Context, node: Node) -> Expr:
    head = node.parts[0]
    routine = resolve(cx, head) if head.kind == "name" and head.text not in cx.variables else None
    if not isinstance(routine, Routine) or routine.operation is not None or len(routine.groups) > 1:
        raise node.error("pre_(f, …) is covered only where f is the name of a function")
    _, definition = cx.program.modules.term_named(head.parts[0], cx.module)
    if definition.node.parts[-1].parts[1] is None:
        called(cx, routine, [node])
        return Expr(code.constant(True), BOOL, is_test=True)
    python = cx.program.derived("pre_", routine.python)
    return called(cx, replace(routine, python=python, result=BOOL, is_test=True), [node])


def captured_by(cx: Context, node: Node) -> list[Variable]:
    found = (cx.variables[name] for name in node.mentions() if name in cx.variables)
    variables = (each for one in found for each in (one.captured if isinstance(one, Routine) else [one]))
    return list(dict.fromkeys(variables))
