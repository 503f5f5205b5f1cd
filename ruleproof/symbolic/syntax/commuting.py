"""`for` loops over a set or a Map whose rounds commute, so that one order stands for all.

    for line in lines:
        weight = cost(line)     # a temporary: not read before it is set, nor after the loop
        if weight > 2:
            total += weight     # an accumulator: only ever updated, and in one commutative way

The syntax proposes which variable is which, and the evaluation enforces that. Each round runs on its own,
with the accumulators unreadable and everything else unchangeable. Its updates are only noted, and are
made after the last round.
"""

from __future__ import annotations

import ast
import builtins
from functools import partial
from typing import NamedTuple

from ruleproof import logic
from ruleproof.logic import Term
from ruleproof.symbolic.datamodel.indexes import Slice, from_either_end
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations import operators, subscripts, variables
from ruleproof.symbolic.operations.iteration import any_order, iterate, merged_collections
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.unions import Union, classes_of
from ruleproof.symbolic.state.values import (
    UNBOUND,
    UNORDERED,
    UNREADABLE,
    Ref,
    Refusal,
    Value,
    class_of,
    lowered,
    term_of,
)
from ruleproof.symbolic.syntax.accumulators import Accumulation, Update, accumulation_in
from ruleproof.symbolic.syntax.assignment import assign
from ruleproof.symbolic.values import keyed, sequences
from ruleproof.symbolic.values.keyed import Entry, Keyed
from ruleproof.symbolic.values.sequences import MOST_SHUFFLED, Seq, items_of
from ruleproof.symbolic.values.views import holder_of

_SETS = {set, frozenset}


class _Noted(NamedTuple):
    guard: Term
    update: Update
    operands: list[Value]


def run_in_any_order(ev: Evaluator, scope: Scope, node: ast.For, source: Value, broken: object) -> bool:
    """Run the loop in one order for all, and say whether that was possible. If not, nothing happened."""
    value = merged_collections(ev, source)
    form = form_of(ev, holder_of(value))
    if not isinstance(form, Seq | Keyed) or form.ordered or ev.flow.handler is not None:
        return False
    if (accumulation := accumulation_in(node)) is None or any(
        scope.ref(name) is None for name in accumulation.temporaries
    ):
        return False
    if scope.overrides:
        return _run_inside_a_round(ev, scope, node, source, accumulation)
    if (
        _carries_a_value(ev, scope, node, accumulation)
        and ev.choices.covers_orders
        and len(items_of(ev, value).items) <= MOST_SHUFFLED
    ):
        return False
    end, events, checks = ev.flow.attempt(lambda: _Rounds(ev, scope, node, accumulation).run(source))
    if end is None or any(event is not None and not event.is_limit for event in events):
        return False
    ev.heap.restore(end.store)
    ev.flow.record_all(events, checks)
    match accumulation.exits:
        case (ast.Return(result), *_):
            ev.flow.leave_if(term_of(end.value), scope, None if result is None else ev.value(scope, result))
        case (ast.Break(), *_):
            ev.flow.leave_if(term_of(end.value), broken)
    return True


def _carries_a_value(ev: Evaluator, scope: Scope, node: ast.For, accumulation: Accumulation) -> bool:
    """Whether a variable is set both before and in the loop, so that it is likely to be read after it."""
    targets = {part.id for part in ast.walk(node.target) if isinstance(part, ast.Name)}
    held = (
        ev.heap.load(ref) for ref in map(scope.ref, accumulation.temporaries - targets) if ref is not None
    )
    return any(value is not UNBOUND and value is not UNREADABLE for value in held)


def _run_inside_a_round(
    ev: Evaluator, scope: Scope, node: ast.For, source: Value, accumulation: Accumulation
) -> bool:
    """Run a nested loop, provided that the outer one notes all its updates and exits."""
    if not all(statement in scope.overrides for statement in (*accumulation.updates, *accumulation.exits)):
        return False
    _Rounds(ev, scope, node, Accumulation({}, (), accumulation.temporaries)).run(source)
    return True


class _Rounds:
    def __init__(self, ev: Evaluator, scope: Scope, node: ast.For, accumulation: Accumulation) -> None:
        self.ev, self.scope, self.node, self.accumulation = ev, scope, node, accumulation
        self.entry = ev.flow.path
        self.noted: dict[str, list[_Noted]] = {update.name: [] for update in accumulation.updates.values()}
        self.exits: list[Term] = []

    def run(self, source: Value) -> Value:
        """Run all rounds, and give the condition that one of them leaves the loop."""
        ev = self.ev
        hidden = {ref: ev.heap.load(ref) for ref in self._accumulators()}
        # The temporaries are hidden too, or a closure from before the loop would find their old values.
        for ref in (*hidden, *filter(None, map(self.scope.ref, self.accumulation.temporaries))):
            ev.heap.write(ref, UNREADABLE)
        with any_order(ev) as promise:
            iterate(ev, source, self._round, promise)
        for ref, value in hidden.items():
            ev.heap.write(ref, value)
        for name, noted in self.noted.items():
            self._apply(name, noted)
        return lowered(logic.any_of(self.exits))

    def _accumulators(self) -> list[Ref]:
        """The accumulators' variables, and the objects in them, which another name might reach."""
        refs = []
        for name in self.noted:
            variable = self.scope.ref(name)
            held = variable and self.ev.heap.load(variable)
            if variable is None or (isinstance(held, Union) and fingerprint(held) == CHANGEABLE):
                raise Refusal(UNORDERED)
            refs += [variable, held] if isinstance(held, Ref) else [variable]
        if len(set(refs)) < len(refs):
            raise Refusal(UNORDERED)
        return refs

    def _round(self, item: Value) -> None:
        ev, done = self.ev, object()
        scope = Scope(self.accumulation.temporaries, self.scope, self.scope.namespace, is_call=False)
        scope.receiver, scope.loops = self.scope.receiver, [(done, done)]
        scope.overrides = {
            node: partial(self._note, update) for node, update in self.accumulation.updates.items()
        }
        scope.overrides |= dict.fromkeys(self.accumulation.exits, self._leave) | self.scope.overrides
        for name in self.accumulation.temporaries:
            variables.write(ev, scope, name, UNREADABLE)
        assign(ev, scope, self.node.target, item)
        ev.flow.block(done, lambda: ev.execute(scope, self.node.body))
        scope.close(ev.heap)

    def _note(self, update: Update, scope: Scope) -> None:
        ev = self.ev
        if update.form in ("min", "max") and variables.read(ev, scope, update.form) is not getattr(
            builtins, update.form
        ):
            raise Refusal(UNORDERED)
        operands = [ev.value(scope, operand) for operand in update.operands]
        if update.form in "|&-^" and isinstance(operands[0], Ref) and operands[0].cls is set:
            operands = [ev.heap.load(operands[0])]
        if any(fingerprint(operand) == CHANGEABLE for operand in operands):
            raise Refusal(UNORDERED)
        self.noted[update.name].append(_Noted(ev.flow.path.since(self.entry), update, operands))

    def _leave(self, scope: Scope) -> None:
        self.exits.append(self.ev.flow.path.since(self.entry))
        self.ev.flow.leave(scope.loops[0][0])  # Only this round ends: any other might have come first.

    def _apply(self, name: str, noted: list[_Noted]) -> None:
        ev = self.ev
        if not noted:
            return
        form = noted[0].update.form
        target: Value = None if form == "flag" else variables.read(ev, self.scope, name)
        if form == "append" and isinstance(target, Ref) and target.cls is list:
            added = Seq.guarded(list, [(guard, operands[0]) for guard, _, operands in noted], ordered=False)
            ev.heap.write(target, sequences.concatenated(list, Seq.of(ev, target), added))
            return
        if not _commutes(form, target, noted):
            raise Refusal(UNORDERED)
        if form == "item":
            if any(isinstance(key, Slice) for _, _, (_, key) in noted):
                raise Refusal(UNORDERED)
            # Building this refuses two rounds that give one key different values.
            keyed.built(
                ev,
                dict,
                [Entry(guard, self._place(target, key), value) for guard, _, (value, key) in noted],
                ordered=False,
            )
        if form in ("item", "tally") and isinstance(target, Ref) and target.cls is dict:
            held = Keyed.of(ev, target)
            ev.heap.write(target, Keyed(dict, held.known, held.loose, ordered=False))
        for guard, update, operands in noted:
            ev.flow.branch(guard, partial(self._update, update, operands))

    def _place(self, target: Value, key: Value) -> Value:
        if class_of(target) is dict:
            return key
        if classes_of([key]) != {int}:
            raise Refusal(UNORDERED)
        return lowered(from_either_end(term_of(key), Seq.of(self.ev, target).size))

    def _update(self, update: Update, operands: list[Value]) -> None:
        ev, name, form = self.ev, update.name, update.form
        old = None if form == "flag" else variables.read(ev, self.scope, name)
        if form == "item":
            subscripts.set_item(ev, old, operands[1], operands[0])
        elif form in ("item+", "tally"):
            if form == "tally":
                ev.call(ev.attribute(old, "setdefault"), [operands[0], 0])
            held = subscripts.get_item(ev, old, operands[0])
            if not classes_of([held]) <= {int, bool}:
                raise Refusal(UNORDERED)
            subscripts.set_item(
                ev, old, operands[0], operators.binary(ev, update.operator, held, operands[1])
            )
        elif form in ("add", "discard"):
            ev.call(ev.attribute(old, form), operands)
        elif form in ("flag", "min", "max"):
            variables.write(
                ev,
                self.scope,
                name,
                operands[0] if form == "flag" else ev.call(getattr(builtins, form), [old, *operands]),
            )
        else:
            combine = operators.in_place if update.is_in_place else operators.binary
            variables.write(ev, self.scope, name, combine(ev, update.operator, old, operands[0]))


def _commutes(form: str, target: Value, noted: list[_Noted]) -> bool:
    classes = classes_of([target, *(operands[-1] for _, _, operands in noted)])
    if form in ("item", "item+", "tally"):
        is_numeric = classes_of([operands[1] for _, _, operands in noted]) <= {int, bool}
        return isinstance(target, Ref) and target.cls in (dict, list) and (form == "item" or is_numeric)
    if form in ("flag", "add", "discard", "append"):
        return form == "flag" or (form != "append" and classes_of([target]) == {set})
    if form in ("min", "max"):
        return classes == {int}
    forms = {(each.update.form, each.update.is_in_place) for each in noted}
    return classes <= {int, bool} or (classes <= _SETS and len(forms) == 1)
