"""Assignment and deletion: names, attributes, items and unpacking."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from contextlib import nullcontext

from ruleproof import logic
from ruleproof.logic import Term, integer
from ruleproof.symbolic.operations import attributes, operators, subscripts, variables
from ruleproof.symbolic.operations.lookahead import all_or_nothing
from ruleproof.symbolic.operations.unbounded.gathering import sequence_of
from ruleproof.symbolic.operations.yielded import is_lazy
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.values import UNBOUND, Refusal, Value, plain
from ruleproof.symbolic.values import sequences
from ruleproof.symbolic.values.sequences import Seq, in_order
from ruleproof.symbolic.values.unbounded.abstract import opened
from ruleproof.symbolic.values.unbounded.arrays import Array


def assign(ev: Evaluator, scope: Scope, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name():
            variables.write(ev, scope, target.id, value)
        case ast.Tuple(targets) | ast.List(targets):
            _unpack(ev, scope, targets, value)
        case ast.Attribute(owner, name):
            attributes.put(ev, ev.value(scope, owner), name, value)
        case ast.Subscript(container, index):
            subscripts.set_item(ev, ev.value(scope, container), ev.value(scope, index), value)
        case _:
            raise Refusal("this kind of assignment is not modelled")


def _unpack(ev: Evaluator, scope: Scope, targets: Sequence[ast.expr], value: Value) -> None:
    star = next((at for at, each in enumerate(targets) if isinstance(each, ast.Starred)), None)
    if type(value := opened(ev, plain(value))) is tuple and star is None and len(value) == len(targets):
        parts: Sequence[Value] = value
    else:
        # CPython stops reading at the first surplus item, but all of them are read here.
        may_show = star is None and ev.flow.handler is not None and is_lazy(value)
        with all_or_nothing(ev, "unpacking an iterator") if may_show else nullcontext():
            items = sequence_of(ev, value)
        if isinstance(items, Seq) and (len(targets) > 1 or star is not None):  # One item has only one order.
            items = in_order(ev, items)
        is_wrong = logic.negate(has_room(items, len(targets), star))
        if may_show:
            ev.flow.refuse_if(
                is_wrong, "unpacking a generator of the wrong length inside `try` is not modelled"
            )
        ev.flow.fail_if(is_wrong, ValueError)
        parts = split(ev, items, len(targets), star)
    for target, part in zip(targets, parts, strict=True):
        assign(ev, scope, target.value if isinstance(target, ast.Starred) else target, part)


def has_room(items: Seq | Array, count: int, star: int | None) -> Term:
    """Whether the items can be unpacked into `count` targets, of which the one at `star` takes any number."""
    length = items.size
    return logic.equal(length, integer(count)) if star is None else logic.at_most(integer(count - 1), length)


def split(ev: Evaluator, items: Seq | Array, count: int, star: int | None) -> list[Value]:
    """One value for each of `count` targets, of which the one at `star` takes a list."""
    if star is None:
        return [items.at(integer(at)) for at in range(count)]
    length, after = items.size, count - star - 1
    ends = integer(star), integer(-after) if after else None
    rest = (
        sequences.sliced(items, list, *ends, 1)
        if isinstance(items, Seq)
        else items.sliced(*ends).as_class(list)
    )
    return [
        *(items.at(integer(at)) for at in range(star)),
        ev.heap.new(rest),
        *(items.at(logic.add(length, integer(at))) for at in range(-after, 0)),
    ]


def augment(ev: Evaluator, scope: Scope, node: ast.AugAssign) -> None:
    def updated(old: Value) -> Value:
        return operators.in_place(ev, type(node.op), old, ev.value(scope, node.value))

    match node.target:
        case ast.Name(name):
            variables.write(ev, scope, name, updated(variables.read(ev, scope, name)))
        case ast.Attribute(source, name):
            owner = ev.value(scope, source)
            attributes.put(ev, owner, name, updated(ev.attribute(owner, name)))
        case ast.Subscript(source, position):
            container, index = ev.value(scope, source), ev.value(scope, position)
            subscripts.set_item(ev, container, index, updated(subscripts.get_item(ev, container, index)))


def delete(ev: Evaluator, scope: Scope, target: ast.expr) -> None:
    match target:
        case ast.Name(name):
            variables.read(ev, scope, name)
            variables.write(ev, scope, name, UNBOUND)
        case ast.Subscript(container, index):
            subscripts.delete_item(ev, ev.value(scope, container), ev.value(scope, index))
        case ast.Attribute(owner, name):
            attributes.delete(ev, ev.value(scope, owner), name)
        case _:
            raise Refusal("`del` is modelled for one name, item or property")
