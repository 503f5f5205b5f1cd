"""Expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from enum import EnumType
from functools import partial
from types import ModuleType, UnionType

from ruleproof.engines.explore.concrete import attributes, names, streams
from ruleproof.engines.explore.concrete.code import Code
from ruleproof.engines.explore.concrete.library import are_equal, is_in
from ruleproof.engines.explore.concrete.runtime import comparing, operators, sequences, sets, words
from ruleproof.engines.explore.concrete.values import (
    AnyOrder,
    Body,
    Closure,
    Flag,
    Known,
    Row,
    Scope,
    Stream,
    Value,
    Word,
    contains_any,
    names_bound_in,
)

OPERATORS: dict[type, int] = {
    ast.Add: operators.PLUS, ast.Sub: operators.MINUS, ast.Mult: operators.TIMES,
    ast.FloorDiv: operators.QUOTIENT, ast.Mod: operators.REMAINDER, ast.Pow: operators.POWER,
    ast.LShift: operators.SHIFT_LEFT, ast.RShift: operators.SHIFT_RIGHT,
    ast.BitAnd: operators.AND, ast.BitOr: operators.OR, ast.BitXor: operators.XOR,
}  # fmt: skip
_MOST_STARRED = 6
Comprehension = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp


def evaluate(code: Code, node: ast.expr) -> Value:
    match node:
        case ast.Constant(value):
            return Known(value)
        case ast.Name(name):
            return names.read(code, name)
        case ast.NamedExpr(ast.Name(name), value):
            return _assigned(code, name, Word(code.word(code.evaluate(value))))
        case ast.Attribute(owner, name):
            return attributes.attribute(code, code.evaluate(owner), name)
        case ast.Subscript(container, ast.Slice(start, stop, step)):
            whole = _settled(code, container)
            ends = [Known(None) if each is None else _settled(code, each) for each in (start, stop, step)]
            return code.checked(sequences.sliced, whole, *ends)
        case ast.Subscript(container, key):
            whole = _settled(code, container)
            if isinstance(whole, Known) and type(whole.value) is str:
                whole = Known(tuple(whole.value))
            return code.checked(operators.item_at, whole, code.evaluate(key))
        case ast.BinOp(left, op, right) if type(op) in OPERATORS:
            return _operated(code, OPERATORS[type(op)], _settled(code, left), _settled(code, right))
        case ast.UnaryOp(ast.Not(), operand):
            return Flag(code.negated(condition(code, operand)))
        case ast.UnaryOp(op, operand):
            number = code.integer(code.evaluate(operand))
            form = {ast.USub: "sub i64 0, {}", ast.UAdd: "add i64 0, {}", ast.Invert: "xor i64 {}, -1"}[
                type(op)
            ]
            return code.checked(words.boxed, code.emit(form.format(number)))
        case ast.BoolOp(op, operands):
            return code.joining(partial(_first_deciding, code, isinstance(op, ast.Or), operands))
        case ast.IfExp():
            return code.joining(partial(_either, code, node))
        case ast.Compare():
            return Flag(_chain(code, node))
        case ast.Tuple(items) if not any(isinstance(each, ast.Starred) for each in items):
            return Row(tuple(_settled(code, each) for each in items))
        case ast.Tuple(items):
            return _display(code, words.TUPLE, items)
        case ast.List(items):
            return _display(code, words.LIST, items)
        case ast.Set(items):
            return _set_display(code, items)
        case ast.Dict():
            return _dict_display(code, node)
        case ast.GeneratorExp():
            return _comprehension(code, node)
        case ast.ListComp():
            return streams.collected(code, _comprehension(code, node), words.LIST)
        case ast.SetComp():
            return streams.collected_set(code, _comprehension(code, node), words.SET)
        case ast.DictComp():
            return streams.collected_mapping(code, _comprehension(code, node), words.DICT)
        case ast.Lambda():
            return closure(code, node)
        case ast.Call():
            return _call(code, node)
    return code.refuse(f"`{ast.unparse(node)[:60]}`")


def _settled(code: Code, node: ast.expr) -> Value:
    return code.settled(code.evaluate(node))


def closure(code: Code, node: ast.Lambda | ast.FunctionDef) -> Value:
    own = node.args
    if own.defaults or any(own.kw_defaults) or own.vararg or own.kwarg or vars(node).get("decorator_list"):
        return code.refuse("a nested function with defaults, stars or decorators")
    return Closure(node, code.scope)


def _assigned(code: Code, name: str, value: Word) -> Value:
    scope = code.scope
    while scope.is_comprehension and scope.parent is not None:
        scope = scope.parent
    code.store(scope.slots[name], value.operand)
    return value


def _operated(code: Code, operator: int, a: Value, b: Value) -> Value:
    if operator == operators.OR and isinstance(a, Known) and isinstance(b, Known):
        classes = [type(None) if each is None else each for each in (a.value, b.value)]
        if (a.value, b.value) != (None, None) and all(
            type(each) in (type, EnumType, UnionType) for each in classes
        ):
            return Known(a.value | b.value)
    return code.checked(operators.operated, operator, a, b)


def condition(code: Code, node: ast.expr) -> str:
    """Give the truth of an expression, as one bit."""
    if isinstance(node, ast.BoolOp):
        parts = [partial(condition, code, each) for each in node.values]
        return code.disjunction(parts) if isinstance(node.op, ast.Or) else code.conjunction(parts)
    return code.truth(code.evaluate(node))


def _first_deciding(code: Code, decider: bool, operands: list[ast.expr], finish: Body) -> None:
    for each in operands[:-1]:
        is_true = code.truth(value := _settled(code, each))
        with code.when(is_true if decider else code.negated(is_true)):
            finish(value)
    finish(code.evaluate(operands[-1]))


def _either(code: Code, node: ast.IfExp, finish: Body) -> None:
    with code.when(condition(code, node.test)):
        finish(code.evaluate(node.body))
    finish(code.evaluate(node.orelse))


def _chain(code: Code, node: ast.Compare) -> str:
    left = _settled(code, node.left)

    def link(op: ast.cmpop, right: ast.expr) -> str:
        nonlocal left
        is_last = right is node.comparators[-1]
        a, left = left, code.evaluate(right) if is_last else _settled(code, right)
        return _compared(code, op, a, left)

    links = [partial(link, *each) for each in zip(node.ops, node.comparators, strict=True)]
    return links[0]() if len(links) == 1 else code.conjunction(links)


def _compared(code: Code, op: ast.cmpop, a: Value, b: Value) -> str:
    match op:
        case ast.Eq() | ast.NotEq():
            holds = are_equal(code, a, b)
        case ast.Is() | ast.IsNot():
            holds = code.decided(comparing.identical, a, b).operand
        case ast.In() | ast.NotIn():
            holds = is_in(code, a, b)
        case _:
            pair = (a, b) if isinstance(op, ast.Lt | ast.LtE) else (b, a)
            holds = code.decided(operators.less, *pair, int(isinstance(op, ast.LtE | ast.GtE))).operand
    return code.negated(holds) if isinstance(op, ast.NotEq | ast.IsNot | ast.NotIn) else holds


def _display(code: Code, head: int, items: Sequence[ast.expr]) -> Word:
    plain = next((at for at, each in enumerate(items) if isinstance(each, ast.Starred)), len(items))
    made = code.allocated(words.LIST, [_settled(code, each) for each in items[:plain]], len(items) + 4)
    for each in items[plain:]:
        if not isinstance(each, ast.Starred):
            code.checked(sequences.push, made, code.evaluate(each))
        elif isinstance(source := code.evaluate(each.value), Word):
            code.checked(sequences.push_all, made, source)
        else:
            streams.each(code, source, streams.pushing(code, made))
    code.store(code.header(made.operand, "head"), head)
    return made


def _set_display(code: Code, items: list[ast.expr]) -> Value:
    made: Value = code.allocated(words.SET, (), len(items))
    for each in items:
        if isinstance(each, ast.Starred):
            more = streams.collected_set(code, code.evaluate(each.value), words.SET)
            made = code.checked(operators.operated, operators.OR, made, more)
        else:
            code.checked(sets.include, made, code.evaluate(each))
    return made


def _dict_display(code: Code, node: ast.Dict) -> Value:
    made = code.checked(sets.new_mapping, words.DICT)
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            code.checked(sets.enter_all, made, code.evaluate(value))
        else:
            code.checked(sets.enter, made, _settled(code, key), code.evaluate(value))
    return made


def _comprehension(code: Code, node: Comprehension) -> Value:
    if any(each.is_async for each in node.generators):
        return code.refuse("`async`")
    first, outer, place = (
        streams.stream_of(code, code.evaluate(node.generators[0].iter)),
        code.scope,
        code.place,
    )
    # One round can pass something on to the next only through `:=`.
    is_stateless = not contains_any([node], ast.NamedExpr)

    def emit(body: Body, order: AnyOrder | None) -> None:
        scope = Scope(outer.function, outer, outer.running, is_comprehension=True)
        own = names_bound_in(each.target for each in node.generators)
        scope.slots = {name: code.variable_with(0) for name in own}

        def descend(at: int) -> None:
            if at == len(node.generators):
                parts = (node.key, node.value) if isinstance(node, ast.DictComp) else None
                body(_settled(code, getattr(node, "elt", None) or ast.Tuple(list(parts or ()))))
                return
            clause = node.generators[at]

            def step(item: Value) -> None:
                with code.perhaps():
                    names.assign(code, clause.target, item)
                    with code.when(code.conjunction([partial(condition, code, x) for x in clause.ifs])):
                        descend(at + 1)

            streams.each(
                code, code.evaluate(clause.iter) if at else first, step, order if is_stateless else None
            )

        with code.inside(scope, place):
            descend(0)

    return Stream(emit)


def _call(code: Code, node: ast.Call) -> Value:
    callee = _callee(code, node.func)
    if any(each.arg is None for each in node.keywords):
        return code.refuse("a call with `**`")
    if not any(isinstance(each, ast.Starred) for each in node.args):
        args = [code.evaluate(each) for each in node.args]
        return callee(args, {str(each.arg): code.evaluate(each.value) for each in node.keywords})
    listed = _display(code, words.TUPLE, node.args).operand
    kwargs = {str(each.arg): _settled(code, each.value) for each in node.keywords}

    def cases(finish: Body) -> None:
        for count in range(_MOST_STARRED + 1):
            with code.when(code.compare("eq", code.load(code.header(listed, "length")), count)):
                finish(callee([code.item(listed, at) for at in range(count)], kwargs))
        code.refuse(f"a call with `*` and more than {_MOST_STARRED} arguments")

    return code.joining(cases)


def _callee(code: Code, node: ast.expr) -> Callable[[list[Value], dict[str, Value]], Value]:
    if not isinstance(node, ast.Attribute):
        return partial(code.call, code.evaluate(node))
    owner = _settled(code, node.value)
    if isinstance(owner, Known) and isinstance(owner.value, ModuleType | type):
        return partial(code.call, attributes.attribute(code, owner, node.attr))
    return partial(attributes.call_method, code, owner, node.attr)
