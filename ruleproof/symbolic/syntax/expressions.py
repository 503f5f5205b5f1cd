"""Expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import Any

from ruleproof import logic
from ruleproof.language.maps import Map
from ruleproof.logic import TRUE, Term
from ruleproof.symbolic.datamodel.cases import for_each_value
from ruleproof.symbolic.datamodel.equality import is_unhashable, require_hashable
from ruleproof.symbolic.datamodel.indexes import Slice
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations import comparisons, operators, subscripts, variables
from ruleproof.symbolic.operations.attributes import Super
from ruleproof.symbolic.operations.formatting import formatted, joined_text
from ruleproof.symbolic.operations.iteration import iterate, merged_collections
from ruleproof.symbolic.operations.tasks import awaited_model
from ruleproof.symbolic.operations.unbounded.gathering import sequence_of
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import UNORDERED, Refusal, Value, as_value, lowered, term_of
from ruleproof.symbolic.syntax.assignment import assign
from ruleproof.symbolic.syntax.closures import make_closure
from ruleproof.symbolic.syntax.comprehensions import comprehension
from ruleproof.symbolic.values import keyed, sequences
from ruleproof.symbolic.values.coroutines import awaited
from ruleproof.symbolic.values.keyed import Entry, Keyed
from ruleproof.symbolic.values.sequences import Seq, in_order, items_of
from ruleproof.symbolic.values.unbounded.abstract import opened
from ruleproof.symbolic.values.unbounded.arrays import Array, as_array, joined

_SHORT_DISPLAY = 15
"""In a longer set or dict display, CPython may hash each item before it evaluates the next."""
_NO_HASH = "an item without a hash is not modelled here inside `try`"


def _name(ev: Evaluator, scope: Scope, node: ast.Name) -> Value:
    return variables.read(ev, scope, node.id)


def _attribute(ev: Evaluator, scope: Scope, node: ast.Attribute) -> Value:
    return ev.attribute(ev.value(scope, node.value), node.attr)


def _constant(ev: Evaluator, scope: Scope, node: ast.Constant) -> Value:
    return as_value(node.value)


def _comparison(ev: Evaluator, scope: Scope, node: ast.Compare) -> Value:
    return _chain(ev, scope, ev.value(scope, node.left), node.ops, node.comparators)


def _binary(ev: Evaluator, scope: Scope, node: ast.BinOp) -> Value:
    return operators.binary(ev, type(node.op), ev.value(scope, node.left), ev.value(scope, node.right))


def _subscript(ev: Evaluator, scope: Scope, node: ast.Subscript) -> Value:
    return subscripts.get_item(ev, ev.value(scope, node.value), ev.value(scope, node.slice))


def _connective(ev: Evaluator, scope: Scope, node: ast.BoolOp) -> Value:
    return _short_circuit(ev, scope, isinstance(node.op, ast.And), node.values)


def evaluate_rare(ev: Evaluator, scope: Scope, node: ast.expr) -> Value:
    """The kinds of expression that are not in `COMMON`."""
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            return lowered(logic.negate(condition(ev, scope, operand)))
        case ast.UnaryOp(operator, operand):
            return operators.unary(ev, type(operator), ev.value(scope, operand))
        case ast.IfExp(test, yes, no):
            return ev.flow.branch(
                condition(ev, scope, test), lambda: ev.value(scope, yes), lambda: ev.value(scope, no)
            )
        case ast.Tuple(elements):
            return lowered(_display(ev, scope, tuple, elements))
        case ast.List(elements):
            return ev.heap.new(_display(ev, scope, list, elements))
        case ast.Set(elements):
            return _set(ev, scope, elements)
        case ast.Dict(keys, values):
            if ev.limiter.limits.is_any_size and None in keys:
                return _updated(ev, scope, keys, values)
            return ev.heap.new(_dictionary(ev, scope, keys, values))
        case ast.GeneratorExp() | ast.ListComp() | ast.SetComp() | ast.DictComp():
            return comprehension(ev, scope, node)
        case ast.Lambda():
            return make_closure(ev, scope, node)
        case ast.Slice(start, stop, step):
            first, end, stride = (
                None if each is None else ev.value(scope, each) for each in (start, stop, step)
            )
            return Slice(first, end, stride)
        case ast.NamedExpr(target, source):
            assign(ev, scope, target, value := ev.value(scope, source))
            return value
        case ast.JoinedStr(parts):
            return joined_text(ev, [ev.value(scope, part) for part in parts])
        case ast.FormattedValue(shown, conversion, layout):
            value = ev.value(scope, shown)
            return formatted(
                ev, value, chr(max(conversion, 0)), "" if layout is None else ev.value(scope, layout)
            )
        case ast.Await(ast.Call() as call):
            return awaited(ev, lambda: _call(ev, scope, call, is_awaited=True))
        case ast.Await(source):
            return awaited(ev, lambda: ev.value(scope, source))
        case ast.Yield(item) if scope.emit is not None:
            scope.emit(None if item is None else ev.value(scope, item))
            return None
    raise Refusal(f"`{ast.unparse(node)[:40]}` is a kind of expression that is not modelled")


def delegate(ev: Evaluator, scope: Scope, node: ast.YieldFrom) -> None:
    assert scope.emit is not None
    iterate(ev, opened(ev, ev.value(scope, node.value)), scope.emit)


def condition(ev: Evaluator, scope: Scope, node: ast.expr) -> Term:
    """The truth of an expression. Its value is not needed, so `xs and n` merges no list with a number."""
    if not isinstance(node, ast.BoolOp):
        return ev.truth(ev.value(scope, node))

    def rest(index: int) -> Value:
        first = condition(ev, scope, node.values[index])
        if index == len(node.values) - 1:
            return lowered(first)
        if isinstance(node.op, ast.And):
            return ev.flow.branch(first, lambda: rest(index + 1), lambda: False)
        return ev.flow.branch(first, lambda: True, lambda: rest(index + 1))

    return term_of(rest(0))


def _short_circuit(ev: Evaluator, scope: Scope, is_and: bool, operands: Sequence[ast.expr]) -> Value:
    first = ev.value(scope, operands[0])
    if len(operands) == 1:
        return first
    truth = ev.truth(first)

    def stop() -> Value:
        return not is_and if first is truth else variables.assigned(ev, first, NameError)

    goes_on = truth if is_and else logic.negate(truth)
    return ev.flow.branch(goes_on, lambda: _short_circuit(ev, scope, is_and, operands[1:]), stop)


def _chain(
    ev: Evaluator, scope: Scope, left: Value, relations: list[ast.cmpop], rights: list[ast.expr]
) -> Value:
    right = ev.value(scope, rights[0])
    result = comparisons.compare(ev, type(relations[0]), left, right)
    if len(relations) == 1:
        return result
    truth = ev.truth(result)
    stop: Callable[[], Value] = lambda: False if result is truth else result  # noqa: E731
    return ev.flow.branch(truth, lambda: _chain(ev, scope, right, relations[1:], rights[1:]), stop)


def _display(ev: Evaluator, scope: Scope, cls: type, elements: Sequence[ast.expr]) -> Seq | Array:
    """The items of `(a, *b)`, `[a, *b]` or a call's arguments."""
    if ast.Starred not in map(type, elements):
        return Seq.fixed(cls, [ev.value(scope, element) for element in elements])
    result: Seq | Array = Seq.fixed(cls, ())
    for element in elements:
        if isinstance(element, ast.Starred):
            part = sequence_of(ev, opened(ev, ev.value(scope, element.value)), cls)
        else:
            part = Seq.fixed(cls, [ev.value(scope, element)])
        if isinstance(result, Seq) and isinstance(part, Seq):
            result = sequences.concatenated(cls, result, part)
        else:
            result = joined(as_array(ev, result), as_array(ev, part))
    return result


def _set(ev: Evaluator, scope: Scope, elements: Sequence[ast.expr]) -> Value:
    is_caught, has_star = ev.flow.handler is not None, any(isinstance(each, ast.Starred) for each in elements)
    is_stepwise = is_caught and (has_star or len(elements) > _SHORT_DISPLAY)
    if not (is_stepwise or (has_star and ev.limiter.limits.is_any_size)):
        return ev.heap.new(keyed.set_of(ev, set, Seq.of(ev, _display(ev, scope, list, elements))))
    result = ev.call(set)
    for each in elements:
        name, node = ("update", each.value) if isinstance(each, ast.Starred) else ("add", each)
        value = ev.value(scope, node)
        if is_caught and name == "add":  # CPython hashes some items only after their neighbours.
            ev.flow.refuse_if(is_unhashable(value), _NO_HASH)
        ev.call(ev.attribute(result, name), [value])
    return result


def _updated(ev: Evaluator, scope: Scope, keys: list[ast.expr | None], values: list[ast.expr]) -> Value:
    """`{**a, k: v}`, where `a` may have any size."""
    if ev.flow.handler is not None:
        raise Refusal("** in a display is not modelled inside `try`, for a mapping of any size")
    result = ev.call(dict)
    for key, value in zip(keys, values, strict=True):
        if key is not None:
            subscripts.set_item(ev, result, ev.value(scope, key), ev.value(scope, value))
        elif classes_of([more := ev.value(scope, value)]) <= {dict, Map}:
            ev.call(ev.attribute(result, "update"), [more])
        else:
            raise Refusal("** is modelled for a dict or a Map")
    return result


def _mapping(ev: Evaluator, value: Value) -> Keyed:
    form = form_of(ev, merged_collections(ev, value)).backing()
    if not (isinstance(form, Keyed) and form.is_mapping):
        raise Refusal("** is modelled for a dict or a Map")
    return form


def _keywords(ev: Evaluator, value: Value) -> list[Entry]:
    mapping = _mapping(ev, value)
    if not mapping.elements(ev).ordered:  # The function may see the order of its keywords.
        raise Refusal(UNORDERED)
    return mapping.entries


def _dictionary(ev: Evaluator, scope: Scope, keys: list[ast.expr | None], values: list[ast.expr]) -> Keyed:
    result = keyed.empty(dict)
    entries: list[Entry] = []
    for key, value in zip(keys, values, strict=True):
        if key is None:
            result = keyed.united(ev, result, keyed.built(ev, dict, entries))
            result = keyed.united(ev, result, _mapping(ev, ev.value(scope, value))).as_class(dict)
            entries = []
        else:
            entries.append(Entry(TRUE, ev.value(scope, key), ev.value(scope, value)))
            if ev.flow.handler is not None and len(keys) > _SHORT_DISPLAY:
                ev.flow.refuse_if(is_unhashable(entries[-1].key), _NO_HASH)
    for entry in entries:
        require_hashable(ev, entry.key)
    return keyed.Builder(ev, result).put_all(entries)


def _named(ev: Evaluator, scope: Scope, keywords: Sequence[ast.keyword]) -> dict[str, Value]:
    named: dict[str, Value] = {}
    for keyword in keywords:
        value = ev.value(scope, keyword.value)
        entries = [Entry(TRUE, keyword.arg, value)] if keyword.arg else _keywords(ev, value)
        for guard, name, each in entries:
            if guard is not TRUE or not isinstance(name, str):
                raise Refusal("** in a call needs a dict whose keys are known")
            if name in named:
                if keyword.arg and ev.flow.handler is not None:  # CPython evaluates the next keywords first.
                    raise Refusal("a keyword that is given twice is not modelled inside `try`")
                ev.flow.fail(TypeError)
            named[name] = each
    return named


def _call(ev: Evaluator, scope: Scope, node: ast.Call, *, is_awaited: bool = False) -> Value:
    function = ev.value(scope, node.func)
    if is_awaited:
        function = awaited_model(function) or function
    if function is super and not node.args:
        if not scope.is_call:
            raise Refusal("super() in a comprehension depends on the version of Python; call it outside")
        if scope.receiver is None:
            raise Refusal("super() is not modelled in a function without parameters")
        receiver = variables.read(ev, scope, scope.receiver)
        return Super(scope.namespace.cells["__class__"].cell_contents, receiver)
    if not (node.keywords or ast.Starred in map(type, node.args)):
        args = tuple([ev.value(scope, each) for each in node.args])
        ev.locate(scope, node)
        return ev.call(function, args, {})
    match node.args:
        case [ast.Starred(source)] if node.keywords:  # CPython reads a lone `*items` after the keywords.
            items, named = ev.value(scope, source), _named(ev, scope, node.keywords)
            positional = items_of(ev, sequence_of(ev, items))
        case _:
            positional = items_of(ev, _display(ev, scope, list, node.args))
            named = _named(ev, scope, node.keywords)
    ev.locate(scope, node)
    if positional.is_fixed and positional.ordered:
        return ev.call(function, positional.items, named)
    spread = in_order(ev, positional).compact()
    count = lowered(spread.size)
    return for_each_value(ev, count, lambda length: ev.call(function, spread.items[:length], named))


COMMON: dict[type, Callable[[Evaluator, Scope, Any], Value]] = {
    ast.Name: _name,
    ast.Attribute: _attribute,
    ast.Constant: _constant,
    ast.Call: _call,
    ast.Compare: _comparison,
    ast.BinOp: _binary,
    ast.Subscript: _subscript,
    ast.BoolOp: _connective,
}
"""These are looked up by their class, since a `match` tries its cases one by one."""
