"""`for` loops over a set or a Map whose rounds commute, so that one order stands for all.

    for line in lines:
        weight = cost(line)     # a temporary: not read before it is set, nor after the loop
        if weight > 2:
            total += weight     # an accumulator: only ever updated, and in one commutative way

The syntax proposes which variable is which, and the evaluation shows that no round can tell of another:

- Each round has temporaries of its own, cannot read the accumulators, and cannot write anything older.
- Its updates are only noted. They are made after the last round, if the noted values commute.
- Every round is run, since any might come first. Those that leave the loop must leave it in one way.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from typing import NoReturn

from ruleproof import logic
from ruleproof.logic import Term
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations import variables
from ruleproof.symbolic.operations.iteration import any_order, iterate, merged_collections
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.flow import PathState
from ruleproof.symbolic.state.paths import Path
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.unions import Union
from ruleproof.symbolic.state.values import UNBOUND, UNORDERED, UNREADABLE, Ref, Refusal, Value, serials
from ruleproof.symbolic.syntax import updates
from ruleproof.symbolic.syntax.accumulators import Accumulation, Update, accumulation_in
from ruleproof.symbolic.syntax.assignment import assign
from ruleproof.symbolic.syntax.updates import Noted
from ruleproof.symbolic.values.keyed import Keyed
from ruleproof.symbolic.values.sequences import MOST_SHUFFLED, Seq, items_of
from ruleproof.symbolic.values.views import holder_of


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
    if accumulation.updates and accumulation.updates.keys() <= scope.overrides.keys():
        return _run_inside_a_round(ev, scope, node, source, accumulation.temporaries)
    if (
        _carries_a_value(ev, scope, node, accumulation)
        and ev.choices.covers_orders
        and len(items_of(ev, value).items) <= MOST_SHUFFLED
    ):
        return False
    rounds = _Rounds(ev, scope, node, accumulation, broken)
    end, events, checks = ev.flow.attempt(partial(rounds.run, source))
    if end is None or any(event is not None and not event.is_limit for event in events):
        return False
    ev.heap.restore(end.store)
    record = partial(ev.flow.record_all, events, checks)
    # In the real order a round may leave the loop before another one raises.
    ev.flow.doubting(record) if _may_leave(node) else record()
    if rounds.way_out is not None:
        ev.flow.leave_if(logic.any_of(rounds.exits), *rounds.way_out)
    return True


def _may_leave(node: ast.For) -> bool:
    return any(isinstance(part, ast.Break | ast.Return) for part in ast.walk(node))


def _carries_a_value(ev: Evaluator, scope: Scope, node: ast.For, accumulation: Accumulation) -> bool:
    """Whether a variable is set both before and in the loop, so that it is likely to be read after it."""
    targets = {part.id for part in ast.walk(node.target) if isinstance(part, ast.Name)}
    held = (
        ev.heap.load(ref) for ref in map(scope.ref, accumulation.temporaries - targets) if ref is not None
    )
    return any(value is not UNBOUND and value is not UNREADABLE for value in held)


def _run_inside_a_round(
    ev: Evaluator, scope: Scope, node: ast.For, source: Value, temporaries: frozenset[str]
) -> bool:
    """Run a nested loop whose updates the outer one notes. Leaving it early would skip some of those."""
    if _may_leave(node):
        return False
    rounds = _Rounds(ev, scope, node, Accumulation({}, temporaries), object())
    rounds.overrides = scope.overrides
    rounds.run(source)
    if rounds.exits:
        _refuse()
    return True


def _refuse(*_: object) -> NoReturn:
    raise Refusal(UNORDERED)


class _Rounds:
    def __init__(
        self, ev: Evaluator, scope: Scope, node: ast.For, accumulation: Accumulation, broken: object
    ) -> None:
        self.ev, self.scope, self.node, self.broken = ev, scope, node, broken
        self.temporaries = accumulation.temporaries
        self.overrides: dict[ast.stmt, Callable[[Scope], None]] = {
            statement: partial(self._note, update) for statement, update in accumulation.updates.items()
        }
        self.exits: list[Term] = []
        """The conditions under which a round leaves the loop."""
        self.way_out: tuple[object, Value] | None = None
        """Where each of those jumps to, and with which value."""
        self._entry = ev.flow.path
        self._noted: dict[str, list[Noted]] = {each.name: [] for each in accumulation.updates.values()}
        self._flags: list[tuple[str, Path]] = []
        """The flags that the current round has set, and on which paths."""
        self._settled = set(self._noted)
        """The accumulators that end the same whichever round leaves first: flags that all of those set."""

    def run(self, source: Value) -> None:
        ev, self._entry = self.ev, self.ev.flow.path
        hidden = {ref: ev.heap.load(ref) for ref in self._accumulators()}
        # The temporaries are hidden too, or a closure from before the loop would find their old values.
        for ref in (*hidden, *filter(None, map(self.scope.ref, self.temporaries))):
            ev.heap.write(ref, UNREADABLE)
        with any_order(ev) as promise:
            iterate(ev, source, self._round, promise)
        for ref, value in hidden.items():
            ev.heap.write(ref, value)
        for name, noted in self._noted.items():
            if noted and name not in self._settled:
                _refuse()
            updates.apply(ev, self.scope, name, noted)

    def _accumulators(self) -> list[Ref]:
        """The accumulators' variables, and the objects in them, which another name might reach."""
        refs = []
        for name in self._noted:
            variable = self.scope.ref(name)
            held = variable and self.ev.heap.load(variable)
            if variable is None or (isinstance(held, Union) and fingerprint(held) == CHANGEABLE):
                _refuse()
            refs += [variable, held] if isinstance(held, Ref) else [variable]
        if len(set(refs)) < len(refs):
            _refuse()
        return refs

    def _round(self, item: Value) -> None:
        ev, flow, continued = self.ev, self.ev.flow, object()
        entry, mark, self._flags = flow.path, len(flow.escapes), []
        with ev.heap.freezing(next(serials)):
            scope = Scope(self.temporaries, self.scope, self.scope.namespace, is_call=False, is_round=True)
            scope.receiver, scope.measures = self.scope.receiver, dict(self.scope.measures)
            scope.loops, scope.overrides, scope.emit = [(self.broken, continued)], self.overrides, _refuse
            end = flow.run_from(entry, ev.heap.snapshot(), partial(self._run_body, scope, item))
        jumps = flow.take_escapes(mark)
        for jump in jumps:
            if jump.target is not continued:
                self._leave(jump, self.scope if jump.target is scope else jump.target)
        flow.rejoin(entry, mark, [each and each._replace(value=None) for each in (*jumps, end)])
        scope.close(ev.heap)

    def _run_body(self, scope: Scope, item: Value) -> None:
        for name in self.temporaries:
            variables.write(self.ev, scope, name, UNREADABLE)
        assign(self.ev, scope, self.node.target, item)
        self.ev.execute(scope, self.node.body)

    def _note(self, update: Update, scope: Scope) -> None:
        flow = self.ev.flow
        # The update is made later, where a `try` around the statement would not catch what it raises.
        if flow.handler is not None or scope.ref(update.name) is not self.scope.ref(update.name):
            _refuse()
        operands = updates.operands_of(self.ev, scope, update)
        self._noted[update.name].append(Noted(flow.path.since(self._entry), update, operands))
        if update.form == "flag":
            self._flags.append((update.name, flow.path))

    def _leave(self, jump: PathState, target: object) -> None:
        first, value = self.way_out = self.way_out or (target, jump.value)
        if target is not first or not fingerprint(value) == fingerprint(jump.value) != CHANGEABLE:
            _refuse()
        self._settled &= {name for name, path in self._flags if path.common(jump.path) is path}
        self.exits.append(jump.path.since(self._entry))
