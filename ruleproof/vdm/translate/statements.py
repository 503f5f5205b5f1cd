"""The statements of an operation. The state is a frozen record, which each assignment replaces."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.python.layout import Doc
from ruleproof.vdm.syntax.tree import Node, Token
from ruleproof.vdm.translate import (
    binds,
    calls,
    compound,
    conversions,
    exits,
    expressions,
    frames,
    operators,
    specification,
)
from ruleproof.vdm.translate.context import Context, Expr, Variable
from ruleproof.vdm.translate.conversions import converted, integer, members, require_overlap, test_of
from ruleproof.vdm.translate.loop_annotations import LoopAnnotations
from ruleproof.vdm.translate.patterns import Match
from ruleproof.vdm.translate.representation import held_as, unboxed
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.effects import root_of
from ruleproof.vdm.types.model import VOID, Type
from ruleproof.vdm.types.modules import bound_names

_HANDLING = {"trap": exits.trap, "tixe": exits.tixe, "always": exits.always}


class _Change(NamedTuple):
    path: tuple[Node, ...]
    """The designators run from the first step inside the variable to the whole left-hand side."""
    value: Expr
    node: Node


class Statements:
    def __init__(self, cx: Context, result: Type, writable: Sequence[str]) -> None:
        self.cx, self.block, self.result, self.writable = cx, cx.block, result, writable
        self.cleanups = 0

    def run(self, node: Node) -> bool:
        """Translate a statement, and say whether it always leaves the operation."""
        cx, block = self.cx, self.block
        if node.kind in compound.KINDS:
            return compound.emit(cx, node, self.run, is_statement=True)
        match node.kind, node.parts:
            case "block", [declarations, statements]:
                with cx.scope():
                    for each in declarations.parts:
                        self._declare(each)
                    return any(list(map(self.run, statements.parts)))
            case "assignment" | "atomic", _:
                self._assign([node] if node.kind == "assignment" else node.parts)
            case "call", [designator]:
                return self._call(designator)
            case "return", [value]:
                self.leave(value and compound.evaluated(cx, value), value or node)
                return True
            case "for_sequence" | "for_set" | "for_index" | "while" | "any_order", _:
                unset = set(cx.unset)
                with cx.scope():
                    self._loop(node)
                cx.unset = unset
            case "error", _:
                block.add(node.at, code.undefined("`error` is reached").alone)
                return True
            case "exit", [value]:
                thrown = value and held_as(cx, cx.value(value), types.ANY)
                exits.throw(cx, node.at, code.constant(None) if value is None else thrown.code)
                return True
            case kind, _ if kind in _HANDLING:
                return _HANDLING[kind](self, node)
            case "specification", _:
                specification.statement(cx, node, self.writable)
        return False

    def leave(self, found: Expr | None, node: Node) -> None:
        cx = self.cx
        if (found is None) != (self.result == VOID):
            cause = f"must return a value of type {self.result}" if found is None else "returns nothing"
            given = f", but {node.quoted} gives a value" * (found is not None)
            raise node.error(f"this operation {cause}{given}")
        parts = [] if cx.world is None else [cx.world]
        if found is not None:
            found = compound.saved(cx, found, node) if self._may_change_state(node) else found
            parts.append(converted(cx, found, self.result, node, is_checked=True))
        if self.cleanups:
            exits.throw(cx, node.at, code.constant(None) if found is None else parts[-1], "Return")
            return
        both = Code(code.joined(each.within(code.Level.LAMBDA) for each in parts), code.Level.LAMBDA)
        whole: list[Doc] = [" ", (parts[0] if len(parts) == 1 else both).alone] if parts else []
        self.block.add(node.at, "return", *whole)

    def _may_change_state(self, expression: Node) -> bool:
        """An expression that may change the state has to be evaluated before the state is read."""
        return self.cx.cell is not None and self.cx.program.effects.needs_state(expression, self.cx.module)

    def _declare(self, declaration: Node) -> None:
        cx, (token, declared, value) = self.cx, declaration.parts
        type_, first = cx.type(declared), code.name("vdm.UNSET")
        if value is not None:
            first = converted(cx, compound.evaluated(cx, value, token.text), type_, value)
        variable = compound.bind(cx, token.text, Expr(first, type_), declaration)
        variable.is_assignable = True
        cx.unset |= {variable} if value is None else set()

    def _call(self, node: Node) -> bool:
        """In VDM-SL, a call statement that gives a value returns it from the calling operation."""
        cx = self.cx
        if (call := calls.operation_call(cx, node)) is None:
            if node.kind != "apply":
                raise node.error(f"{node.quoted} is no statement; assign it with `:=`, or call it with (…)")
            self.leave(cx.value(node), node)
            return True
        routine, arguments = call
        if routine.result != VOID:
            self.leave(compound.evaluated(cx, node), node)
            return True
        function = cx.use(routine.python)
        if routine.operation not in cx.program.effects.stateful or cx.world is None:
            self.block.add(node.at, code.call(function, *arguments).alone)
            return False
        if any(map(self._may_change_state, node.parts[1:])):
            arguments = [compound.saved(cx, Expr(each, VOID), node).code for each in arguments]
        self.block.add(node.at, cx.world.doc, " = ", code.call(function, cx.world, *arguments).alone)
        return False

    # Assignment

    def _assign(self, assignments: Sequence[Node]) -> None:
        """Make the assignments at once, so that each variable, and the state, is rebuilt only one time."""
        cx, changes = self.cx, dict[Variable | None, list[_Change]]()
        for assignment in assignments:
            designator, value = assignment.parts
            found = compound.evaluated(cx, value)
            has_calls = any(cx.program.effects.called(designator, cx.module))
            if len(assignments) > 1 or has_calls or self._may_change_state(value):
                found = compound.saved(cx, found, assignment)
            designator = self._with_keys_saved(designator) if has_calls else designator
            path = [designator]
            while path[0].kind != "name":
                path.insert(0, path[0].parts[0])
            variable, name = self._assigned(path[0]), path[0].text.rpartition("`")[2]
            is_whole = variable is None and name not in self.writable
            for each in self.writable if is_whole else [name] * (variable is None):
                if (cx.module, each) in cx.closed:
                    self.block.add(assignment.at, frames.forbidden_write(each).alone)
            change = _Change(tuple(path[is_whole or variable is not None :]), found, value)
            changes.setdefault(variable, []).append(change)
        targets: list[Doc] = []
        values = []
        for variable, own in changes.items():
            targets.append(variable.python if variable else cx.world.doc if cx.world else "")
            values.append(self._new_state(own) if variable is None else self._new_value(variable, own))
        listed = [part for each in targets for part in (", ", each)][1:]
        self.block.add(assignments[0].at, listed, " = ", code.packed(values).alone)
        cx.unset -= changes.keys()

    def _with_keys_saved(self, designator: Node) -> Node:
        """A key is read twice, for the old part and for the new, but a call in it is made only once."""
        if designator.kind == "name":
            return designator
        cx, (head, *rest) = self.cx, designator.parts
        head = self._with_keys_saved(head)
        for at, key in enumerate(rest if designator.kind == "apply" else ()):
            compound.bind(cx, name := f"key {key.at.line} {key.at.column}", compound.evaluated(cx, key), key)
            rest[at] = replace(key, kind="name", parts=(Token("NAME", name, key.at),))
        return replace(designator, parts=(head, *rest))

    def _assigned(self, root: Node) -> Variable | None:
        """Give the variable that is assigned, or None for the state or a field of it."""
        [token] = root.parts
        found, name = self.cx.variables.get(token.text), token.text.removeprefix(f"{self.cx.module.name}`")
        if isinstance(found, Variable) and found.is_assignable:
            return found
        state = self.cx.state
        is_whole = state is not None and name == state.name and len({*self.writable}) == len(state.fields)
        if found is None and (is_whole or name in self.writable):
            return None
        calls.resolve(self.cx, root)
        raise frames.not_assignable(token)

    def _new_value(self, variable: Variable, changes: Sequence[_Change]) -> Code:
        new = self._rebuilt(lambda: self.cx.value(root_of(changes[0].path[0])), changes)
        return converted(self.cx, new, variable.type, changes[0].node)

    def _new_state(self, changes: Sequence[_Change]) -> Code:
        cx = self.cx
        own, world, record, whole = cx.own, cx.world, cx.state, cx.program.world
        assert own is not None and world is not None and record is not None and whole is not None
        new = converted(cx, self._rebuilt(lambda: Expr(own, record), changes), record, changes[0].node)
        part = None if whole is record else whole.named(cx.module.name)
        return new if part is None else code.call("replace", world, keywords=[(part.python, new)])

    def _rebuilt(self, current: Callable[[], Expr], changes: Sequence[_Change]) -> Expr:
        if any(not each.path for each in changes):
            if len(changes) > 1:
                raise changes[1].node.error("`atomic` assigns one place twice")
            return changes[0].value
        whole, steps = unboxed(self.cx, current()), dict[str, list[_Change]]()
        for change in changes:
            step = change.path[0]
            steps.setdefault(step.text if step.kind == "apply" else step.parts[-1].text, []).append(change)
        fields = []
        for group in steps.values():
            step, rest = group[0].path[0], [each._replace(path=each.path[1:]) for each in group]
            if step.kind == "apply":
                whole = self._with_item(whole, step, rest)
            else:
                fields.append(self._with_field(whole, step, rest))
        if not fields:
            return whole
        changed = code.call("replace", fields[0][0], keywords=[each[1:] for each in fields])
        return Expr(changed, types.join(types.of_kind(whole.type, types.Record)))

    def _with_field(self, whole: Expr, step: Node, rest: Sequence[_Change]) -> tuple[Code, str, Code]:
        cx, token = self.cx, step.parts[-1]
        plain = Token(token.kind, token.text.rpartition("`")[2], token.at)
        owner = step if step.kind == "name" else step.parts[0]
        record, fields = expressions.record_with(cx, whole, owner, plain)
        if not fields:
            raise step.error(f"{step.quoted} never has a value")
        part = Expr(record.dot(fields[0].python), types.join(each.type for each in fields))
        new = self._rebuilt(lambda: cx.value(step) if step.kind == "name" else part, rest)
        return record, fields[0].python, expressions.field_value(cx, fields, new, rest[0].node)

    def _with_item(self, whole: Expr, step: Node, rest: Sequence[_Change]) -> Expr:
        cx, kind = self.cx, calls.kind_applied(whole, step)
        if kind not in (types.Seq, types.Map):
            raise step.error(f"{step.parts[0].quoted} is no map or sequence, so this cannot be assigned")
        key = calls.key_of(cx, kind, step)
        new = self._rebuilt(lambda: calls.look_up(cx, whole, kind, step, key), rest)
        *indexes, item = map(
            types.join, zip(*(x.parts() for x in types.of_kind(whole.type, kind)), strict=True)
        )
        key, new = held_as(cx, key, indexes[0]) if indexes else key, held_as(cx, new, item)
        change = code.enumerated("Map", [code.entry(key.code, new.code)])
        if kind is types.Seq:
            items = members(cx, whole, step.parts[0], types.Seq)
            require_overlap(new.type, items.type, rest[0].node)
            modified = code.call("vdm.modified", items.code, change)
            return Expr(modified, types.Seq(types.join([items.type, new.type])))
        pairs, keys, values = conversions.mapping(cx, whole, step.parts[0])
        require_overlap(new.type, values, rest[0].node)
        type_ = types.Map(types.join([keys, key.type]), types.join([values, new.type]))
        cx.program.note_comparison(type_, type_)
        return Expr(code.infix(pairs, "|", change), type_)

    # Loops

    def _loop(self, node: Node) -> None:
        cx, block = self.cx, self.block
        *head, body = node.parts
        notes = LoopAnnotations(cx, node)
        if node.kind == "while":
            with block.under(node.at, "while ", test_of(cx, head[0]).alone):
                notes.start_round()
                self.run(body)
            notes.end()
        elif node.kind == "any_order":
            turn, turns = cx.fresh("turn"), code.name(f"frozenset(range({len(node.parts)}))")
            with block.under(node.at, f"for {turn} in ", binds.in_every_order(cx, turns).alone):
                for number, part in enumerate(node.parts):
                    with block.under(part.at, f"if {turn} == {number}"):
                        unset = set(cx.unset)
                        self.run(part)
                        cx.unset = unset
        elif node.kind == "for_index":
            source = self._counted(*head[1:])
            index = cx.declare(head[0].text, source.type)
            with block.under(node.at, f"for {index.python} in ", source.code.alone):
                notes.start_round()
                self.run(body)
            notes.end([head[0].text])
        else:
            self._for_each(node, notes)

    def _counted(self, low: Node, high: Node, step: Node | None) -> Expr:
        cx = self.cx
        first, last = integer(cx, low), integer(cx, high)
        if step is None:
            return Expr(code.call("range", first.code, operators.range_end(last.code)), first.type)
        stride = compound.saved(cx, integer(cx, step), step, "step").code
        if not step.text.lstrip("-").isdigit() or not step.text.strip("-0"):
            with self.block.under(step.at, "if ", code.infix(stride, "==", code.constant(0)).alone):
                self.block.add(step.at, code.undefined("`for` steps by 0").alone)
        is_rising = code.infix(stride, ">", code.constant(0))
        beyond = code.conditional([(is_rising, code.constant(1))], code.name("-1"))
        return Expr(code.call("range", first.code, code.infix(last.code, "+", beyond), stride), types.INT)

    def _for_each(self, node: Node, notes: LoopAnnotations) -> None:
        cx, block, (pattern, *_, over, body) = self.cx, self.block, node.parts
        source = members(cx, cx.value(over), over, types.Set if node.kind == "for_set" else types.Seq)
        if node.kind == "for_set":
            source = source._replace(code=binds.in_every_order(cx, source.code))
        elif node.parts[1] is not None:
            type_ = cx.type(node.parts[1])
            items = Expr(source.code, types.Seq(source.type))
            source = Expr(converted(cx, items, types.Seq(type_), over), type_)
        notes.declare_ghost(types.Set if node.kind == "for_set" else types.Seq, source.type)
        match, own = Match(cx), [each.text for each in bound_names(pattern)]
        match.each(pattern, source)
        with block.under(node.at, f"for {(item := str(match.steps.pop(0).target))} in ", source.code.alone):
            notes.start_round(own)
            match.assign_or(pattern, None if pattern.kind == "member_pattern" else "continue")
            notes.start_round(own, is_bound=True)
            self.run(body)
            notes.end_round(item)
        notes.end(own)
