"""The keys, values and items of a mapping of any size."""

from __future__ import annotations

from dataclasses import dataclass

from ruleproof.logic import TRUE, Term
from ruleproof.logic.binders.ranges import Binder
from ruleproof.symbolic.datamodel.equality import equal
from ruleproof.symbolic.datamodel.kind import Kind, Operator
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Refusal, Value
from ruleproof.symbolic.values.keyed import Entry, Keyed
from ruleproof.symbolic.values.unbounded.tables import Table
from ruleproof.symbolic.values.unbounded.templates import some
from ruleproof.symbolic.values.views import View


@dataclass(eq=False)
class TableView(View):
    """What it inherits refuses a mapping of any size, and serves if the mapping has been emptied since."""

    def generic_item(self, ev: Evaluator) -> tuple[Binder, Value] | None:
        if not isinstance(table := self.entries(ev), Table):
            return None
        members, key, value = table.members()
        return members, self.of_entry(Entry(TRUE, key, value))

    def as_operand(self, ev: Evaluator) -> Kind:
        table = self.entries(ev)
        return table.as_class(set) if isinstance(table, Table) and self.part == "keys" else self.as_set(ev)

    @staticmethod
    def binary(ev: Evaluator, operator: Operator, a: Kind, b: Kind) -> Value:
        if any(isinstance(each, View) and each.part == "values" for each in (a, b)):
            return None
        x, y = (each.as_operand(ev) if isinstance(each, View) else each for each in (a, b))
        if not all(isinstance(each, Table | Keyed) and not each.is_mapping for each in (x, y)):
            return None
        return Table.binary(ev, operator, x.as_class(set), y)  # type: ignore[attr-defined]

    def length(self, ev: Evaluator) -> Term:
        return self.entries(ev).length(ev)

    def contains(self, ev: Evaluator, item: Value) -> Term:
        if self.part == "keys":
            return self.entries(ev).contains(ev, item)
        if (found := self.generic_item(ev)) is None:
            return super().contains(ev, item)
        if self.part == "items":
            raise Refusal("`in` is not modelled for the items of a mapping of any size; look the key up")
        return some(ev, found[0], lambda: equal(ev, item, found[1]))
