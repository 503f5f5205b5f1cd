"""The keys, values and items of a mapping."""

from __future__ import annotations

from dataclasses import dataclass

from ruleproof.logic import Term
from ruleproof.symbolic.datamodel.kind import Kind, Operator, form_of
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import Refusal, Value
from ruleproof.symbolic.values import keyed
from ruleproof.symbolic.values.keyed import Entry, Keyed
from ruleproof.symbolic.values.sequences import Seq, tuple_of


@dataclass(eq=False)
class View(Kind):
    mapping: Value
    part: str
    """`keys`, `values` or `items`."""
    is_opaque = True

    def __post_init__(self) -> None:
        self.cls = type(getattr({}, self.part)())

    def of_entry(self, entry: Entry) -> Value:
        if self.part == "items":
            return tuple_of(entry.key, entry.value)
        return entry.key if self.part == "keys" else entry.value

    def entries(self, ev: Evaluator) -> Kind:
        return form_of(ev, self.mapping).as_mapping()

    def as_set(self, ev: Evaluator, cls: type = set) -> Keyed:
        if self.part == "keys":
            return keyed.keys_as(cls, Keyed.of(ev, self.entries(ev)))
        items = self.elements(ev)
        if self.part == "items":  # Unlike a set, this view can be compared although its items have no hash.
            ev.flow.refuse_if(items.is_unhashable(), "`.items()` is modelled as a set for immutable values")
        return keyed.set_of(ev, cls, items)

    def as_operand(self, ev: Evaluator) -> Kind:
        """The set that it stands for beside an operator."""
        return self.as_set(ev)

    @staticmethod
    def binary(ev: Evaluator, operator: Operator, a: Kind, b: Kind) -> Value:
        if any(isinstance(each, View) and each.part == "values" for each in (a, b)):
            return None  # Only keys and items are like sets.
        x, y = (each.as_set(ev) if isinstance(each, View) else each for each in (a, b))
        return Keyed.binary(
            ev, operator, x.as_class(set) if isinstance(x, Keyed) and not x.is_mapping else x, y
        )

    def shown_parts(self) -> list[Value]:
        return [self.mapping]

    def truth(self, ev: Evaluator) -> Term:
        return ev.truth(self.mapping)

    def elements(self, ev: Evaluator) -> Seq:
        mapping = Keyed.of(ev, self.entries(ev))
        ordered = ev.choices.is_in_order(mapping.cls, mapping.ordered)
        return Seq.guarded(list, [(each.guard, self.of_entry(each)) for each in mapping.entries], ordered)

    def contains(self, ev: Evaluator, item: Value) -> Term:
        if self.part == "keys":
            return Keyed.of(ev, self.entries(ev)).contains(ev, item)
        if self.part == "items" and classes_of([item]) != {tuple}:  # Pythons differ on any other class.
            raise Refusal("`in` is modelled here only for a tuple")
        return super().contains(ev, item)


def holder_of(value: Value) -> Value:
    """The collection that a loop over `value` reads."""
    return value.mapping if isinstance(value, View) else value
