"""The updates of one accumulator: their operands, whether they commute, and their joint effect."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ruleproof.logic import Term
from ruleproof.symbolic.datamodel.indexes import Slice, from_either_end
from ruleproof.symbolic.datamodel.likeness import may_be_equal_but_unlike
from ruleproof.symbolic.operations import operators, subscripts, variables
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.unions import classes_of, options_of
from ruleproof.symbolic.state.values import (
    UNORDERED,
    Ref,
    Refusal,
    Value,
    class_of,
    lowered,
    serials,
    term_of,
)
from ruleproof.symbolic.syntax.accumulators import Update
from ruleproof.symbolic.values import keyed, sequences
from ruleproof.symbolic.values.keyed import Entry, Keyed
from ruleproof.symbolic.values.sequences import Seq

_WHOLE_NUMBERS = {int, bool}
_SETS = {set, frozenset}


class Noted(NamedTuple):
    """An update that a round would have made."""

    guard: Term
    update: Update
    operands: Sequence[Value]
    """The one value that it uses, or for an item the key and the value."""

    @property
    def form(self) -> str:
        return self.update.form.removeprefix("if ")


def _require(is_shown: bool) -> None:
    if not is_shown:
        raise Refusal(UNORDERED)


def operands_of(ev: Evaluator, scope: Scope, update: Update) -> Sequence[Value]:
    """Evaluate the statement's expressions. One that stands there twice must give one value."""
    # Python skips the second operand of `if a > best: best = a` in some orders, so it must have no effects.
    with ev.heap.freezing(next(serials) if update.form.startswith("if ") else 0):
        found = [ev.value(scope, each) for each in update.operands]
    match update.form, found:
        case "if min" | "if max", [first, again]:
            _require(fingerprint(first) == fingerprint(again))
            found = [first]
        case "min" | "max", [function, operand]:
            _require(function is getattr(builtins, update.form))
            found = [operand]
        case "tally", [key, default, amount, again]:
            _require(fingerprint(key) == fingerprint(again) and fingerprint(default) == fingerprint(0))
            found = [key, amount]
        case "item", [value, key]:
            found = [key, value]
        case "|" | "&" | "-" | "^", [Ref() as operand] if operand.cls is set:
            found = [ev.heap.load(operand)]
    _require(all(fingerprint(each) != CHANGEABLE for each in found))
    return found


def apply(ev: Evaluator, scope: Scope, name: str, noted: list[Noted]) -> None:
    """Make the updates of the accumulator, or refuse unless every order of them has the same effect."""
    if not noted:
        return
    form = noted[0].form
    target: Value = None if form == "flag" else variables.read(ev, scope, name)
    _require(_commute(ev, target, noted))
    if form == "append" and isinstance(target, Ref):
        added = Seq.guarded(list, [(guard, operands[0]) for guard, _, operands in noted], ordered=False)
        ev.heap.write(target, sequences.concatenated(list, Seq.of(ev, target), added))
        return
    if form == "item":
        # Building this refuses two rounds that give one key different values.
        entries = [Entry(guard, _place(ev, target, key), value) for guard, _, (key, value) in noted]
        keyed.built(ev, dict, entries, ordered=False)
    if form in ("item", "tally") and isinstance(target, Ref) and target.cls is dict:
        held = Keyed.of(ev, target)
        ev.heap.write(target, Keyed(dict, held.known, held.loose, ordered=False))
    for each in noted:
        ev.flow.branch(each.guard, partial(_make, ev, scope, each))


def _commute(ev: Evaluator, target: Value, noted: list[Noted]) -> bool:
    forms = {each.form for each in noted}
    firsts, lasts = ([each.operands[at] for each in noted] for at in (0, -1))
    classes = classes_of([target, *lasts])
    if forms <= {"+", "-"} and classes <= _WHOLE_NUMBERS:
        return True
    if len(forms) > 1:
        return False
    container = target.cls if isinstance(target, Ref) else None
    match forms.pop():
        case "flag":
            return len(set(map(fingerprint, firsts))) == 1
        case "min" | "max":
            return classes == {int}
        case "append":
            return container is list
        case "*" | "|" | "&" | "^" if classes <= _WHOLE_NUMBERS:
            return True
        case "|" | "&" | "^" | "-":
            is_suited = classes <= _SETS and len({each.update.is_in_place for each in noted}) == 1
            sets = (option for each in firsts for option in options_of(each)) if is_suited else ()
            firsts = [entry.key for each in sets for entry in Keyed.of(ev, each).entries]
        case "add" | "discard":
            is_suited = container is set
        case "item":
            is_suited = container in (dict, list) and not any(isinstance(key, Slice) for key in firsts)
        case "item+" | "tally":
            is_suited = container in (dict, list) and classes_of(lasts) <= _WHOLE_NUMBERS
        case _:
            return False
    # Of two equal keys or members, such as 1 and True, the first one stays.
    return is_suited and not may_be_equal_but_unlike(firsts)


def _place(ev: Evaluator, target: Value, key: Value) -> Value:
    if class_of(target) is dict:
        return key
    _require(classes_of([key]) == {int})
    return lowered(from_either_end(term_of(key), Seq.of(ev, target).size))


def _make(ev: Evaluator, scope: Scope, noted: Noted) -> None:
    (_, update, operands), form = noted, noted.form
    old = None if form == "flag" else variables.read(ev, scope, update.name)
    if form == "item":
        subscripts.set_item(ev, old, operands[0], operands[1])
    elif form in ("item+", "tally"):
        if form == "tally":
            ev.call(ev.attribute(old, "setdefault"), [operands[0], 0])
        held = subscripts.get_item(ev, old, operands[0])
        _require(classes_of([held]) <= _WHOLE_NUMBERS)
        subscripts.set_item(ev, old, operands[0], operators.binary(ev, update.operator, held, operands[1]))
    elif form in ("add", "discard"):
        ev.call(ev.attribute(old, form), operands)
    elif form in ("flag", "min", "max"):
        new = operands[0] if form == "flag" else ev.call(getattr(builtins, form), [old, *operands])
        variables.write(ev, scope, update.name, new)
    else:
        combine = operators.in_place if update.is_in_place else operators.binary
        variables.write(ev, scope, update.name, combine(ev, update.operator, old, operands[0]))
