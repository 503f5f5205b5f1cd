"""`for` loops over a set or a Map whose rounds commute, so that one order stands for all.

    for line in lines:
        weight = cost(line)     # a temporary: not read before it is set, nor after the loop
        if weight > 2:
            total += weight     # an accumulator: only ever updated, and in one commutative way

The syntax proposes these roles, and the evaluation enforces them. Each round runs on its own, with
the accumulators unreadable and everything else unchangeable. Its updates are only noted, and are
made after the last round.
"""

from __future__ import annotations

import ast
import builtins
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ruleproof import logic
from ruleproof.logic import Term
from ruleproof.symbolic import keyed, operators, scopes, sequences, subscripts
from ruleproof.symbolic.assignment import assign
from ruleproof.symbolic.building import guarded
from ruleproof.symbolic.equality import content
from ruleproof.symbolic.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.iteration import View, any_order, iterate, merged_kinds, snapshot
from ruleproof.symbolic.orders import MOST_SHUFFLED
from ruleproof.symbolic.roles import Roles, Update, roles_in
from ruleproof.symbolic.scopes import Scope
from ruleproof.symbolic.values import (
    UNBOUND,
    UNORDERED,
    UNREADABLE,
    Entry,
    Keyed,
    Ref,
    Refusal,
    Seq,
    Union,
    Value,
    kinds_of,
    lowered,
    term_of,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

_SETS = {set, frozenset}


class _Noted(NamedTuple):
    guard: Term
    update: Update
    operands: list[Value]


def run_in_any_order(ev: Evaluator, scope: Scope, node: ast.For, source: Value, broken: object) -> bool:
    """Whether the loop could be run in this way. If not, nothing has happened."""
    value = merged_kinds(ev, source)
    form = content(ev, value.mapping if isinstance(value, View) else value)
    if not isinstance(form, Seq | Keyed) or form.ordered or ev.handler is not None:
        return False
    if (roles := roles_in(node)) is None or any(scope.ref(name) is None for name in roles.temporaries):
        return False
    if scope.diversions:
        return _run_inside_a_round(ev, scope, node, source, roles)
    if (
        _carries_a_value(ev, scope, node, roles)
        and ev.may_choose
        and len(snapshot(ev, value).items) <= MOST_SHUFFLED
    ):
        return False
    end, events = ev.attempt(lambda: _Rounds(ev, scope, node, roles).run(source))
    if end is None or any(event is not None and not event.is_limit for event in events):
        return False
    ev.store = end.store
    for event, when in events.items():
        ev.record(when, event)
    match roles.exits:
        case (ast.Return(result), *_):
            ev.leave_if(term_of(end.value), scope, None if result is None else ev.value(scope, result))
        case (ast.Break(), *_):
            ev.leave_if(term_of(end.value), broken)
    return True


def _carries_a_value(ev: Evaluator, scope: Scope, node: ast.For, roles: Roles) -> bool:
    """A variable that is set both before and in the loop is likely to be read after it."""
    targets = {part.id for part in ast.walk(node.target) if isinstance(part, ast.Name)}
    held = (ev.load(ref) for ref in map(scope.ref, roles.temporaries - targets) if ref is not None)
    return any(value is not UNBOUND and value is not UNREADABLE for value in held)


def _run_inside_a_round(ev: Evaluator, scope: Scope, node: ast.For, source: Value, roles: Roles) -> bool:
    """A nested loop, all of whose updates and exits are noted by the outer one."""
    if not all(statement in scope.diversions for statement in (*roles.updates, *roles.exits)):
        return False
    _Rounds(ev, scope, node, Roles({}, (), roles.temporaries)).run(source)
    return True


class _Rounds:
    def __init__(self, ev: Evaluator, scope: Scope, node: ast.For, roles: Roles) -> None:
        self.ev, self.scope, self.node, self.roles = ev, scope, node, roles
        self.entry = ev.path
        self.noted: dict[str, list[_Noted]] = {update.name: [] for update in roles.updates.values()}
        self.exits: list[Term] = []

    def run(self, source: Value) -> Value:
        """Gives the condition that some round leaves the loop."""
        ev = self.ev
        hidden = {ref: ev.load(ref) for ref in self._accumulators()}
        # The temporaries outside too: a closure from before the loop would find their old values there.
        for ref in (*hidden, *filter(None, map(self.scope.ref, self.roles.temporaries))):
            ev.write(ref, UNREADABLE)
        with any_order(ev) as promise:
            iterate(ev, source, self._round, promise)
        for ref, value in hidden.items():
            ev.write(ref, value)
        for name, noted in self.noted.items():
            self._apply(name, noted)
        return lowered(logic.any_of(self.exits))

    def _accumulators(self) -> list[Ref]:
        """Their variables, and the objects that those hold, which another name might reach."""
        refs = []
        for name in self.noted:
            variable = self.scope.ref(name)
            held = variable and self.ev.load(variable)
            if variable is None or (isinstance(held, Union) and fingerprint(held) == CHANGEABLE):
                raise Refusal(UNORDERED)
            refs += [variable, held] if isinstance(held, Ref) else [variable]
        if len(set(refs)) < len(refs):
            raise Refusal(UNORDERED)
        return refs

    def _round(self, item: Value) -> None:
        ev, done = self.ev, object()
        scope = Scope(self.roles.temporaries, self.scope, self.scope.home, is_call=False)
        scope.receiver, scope.loops = self.scope.receiver, [(done, done)]
        scope.diversions = {node: partial(self._note, update) for node, update in self.roles.updates.items()}
        scope.diversions |= dict.fromkeys(self.roles.exits, self._leave) | self.scope.diversions
        for name in self.roles.temporaries:
            scopes.write(ev, scope, name, UNREADABLE)
        assign(ev, scope, self.node.target, item)
        ev.block(done, lambda: ev.execute(scope, self.node.body))
        scope.close(ev)

    def _note(self, update: Update, scope: Scope) -> None:
        ev = self.ev
        if update.form in ("min", "max") and scopes.read(ev, scope, update.form) is not getattr(
            builtins, update.form
        ):
            raise Refusal(UNORDERED)
        operands = [ev.value(scope, operand) for operand in update.operands]
        if update.form in "|&-^" and isinstance(operands[0], Ref) and operands[0].kind is set:
            operands = [ev.load(operands[0])]
        if any(fingerprint(operand) == CHANGEABLE for operand in operands):
            raise Refusal(UNORDERED)
        self.noted[update.name].append(_Noted(ev.path.since(self.entry), update, operands))

    def _leave(self, scope: Scope) -> None:
        self.exits.append(self.ev.path.since(self.entry))
        self.ev.leave(scope.loops[0][0])  # Only this round ends: any other might have come first.

    def _apply(self, name: str, noted: list[_Noted]) -> None:
        ev = self.ev
        if not noted:
            return
        form = noted[0].update.form
        target: Value = None if form == "flag" else scopes.read(ev, self.scope, name)
        if form == "append" and isinstance(target, Ref) and target.kind is list:
            added = guarded(list, [(guard, operands[0]) for guard, _, operands in noted], ordered=False)
            ev.write(target, sequences.concatenated(list, ev.load(target), added))
            return
        if not _commutes(form, target, noted):
            raise Refusal(UNORDERED)
        if form == "item":
            if any(isinstance(key, subscripts.Slice) for _, _, (_, key) in noted):
                raise Refusal(UNORDERED)
            # Building this refuses two rounds that give one key different values.
            keyed.built(
                ev,
                dict,
                [Entry(guard, self._place(target, key), value) for guard, _, (value, key) in noted],
                ordered=False,
            )
        if form in ("item", "tally") and target.kind is dict:
            held = ev.load(target)
            ev.write(target, Keyed(dict, held.known, held.loose, ordered=False))
        for guard, update, operands in noted:
            ev.branch(guard, partial(self._update, update, operands))

    def _place(self, target: Ref, key: Value) -> Value:
        if target.kind is dict:
            return key
        if kinds_of([key]) != {int}:
            raise Refusal(UNORDERED)
        return lowered(sequences.from_either_end(term_of(key), sequences.length_of(self.ev.load(target))))

    def _update(self, update: Update, operands: list[Value]) -> None:
        ev, name, form = self.ev, update.name, update.form
        old = None if form == "flag" else scopes.read(ev, self.scope, name)
        if form == "item":
            subscripts.set_item(ev, old, operands[1], operands[0])
        elif form in ("item+", "tally"):
            if form == "tally":
                ev.call(ev.attribute(old, "setdefault"), [operands[0], 0])
            held = subscripts.get_item(ev, old, operands[0])
            if not kinds_of([held]) <= {int, bool}:
                raise Refusal(UNORDERED)
            subscripts.set_item(
                ev, old, operands[0], operators.binary(ev, update.operator, held, operands[1])
            )
        elif form in ("add", "discard"):
            ev.call(ev.attribute(old, form), operands)
        elif form in ("flag", "min", "max"):
            scopes.write(
                ev,
                self.scope,
                name,
                operands[0] if form == "flag" else ev.call(getattr(builtins, form), [old, *operands]),
            )
        else:
            combine = operators.in_place if update.is_in_place else operators.binary
            scopes.write(ev, self.scope, name, combine(ev, update.operator, old, operands[0]))


def _commutes(form: str, target: Value, noted: list[_Noted]) -> bool:
    kinds = kinds_of([target, *(operands[-1] for _, _, operands in noted)])
    if form in ("item", "item+", "tally"):
        is_numeric = kinds_of([operands[1] for _, _, operands in noted]) <= {int, bool}
        return isinstance(target, Ref) and target.kind in (dict, list) and (form == "item" or is_numeric)
    if form in ("flag", "add", "discard", "append"):
        return form == "flag" or (form != "append" and kinds_of([target]) == {set})
    if form in ("min", "max"):
        return kinds == {int}
    forms = {(each.update.form, each.update.is_in_place) for each in noted}
    return kinds <= {int, bool} or (kinds <= _SETS and len(forms) == 1)
