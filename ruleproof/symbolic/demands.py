"""What an implicit function asks of its result, as a term over the inputs and the result's variables.

A postcondition mostly says what a part of the result *is*, as in `result.owed == state.owed | {x}`. Putting
those values in place of the parts leaves the solver little to search for.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ruleproof import logic
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.model import Product, Record, Type
from ruleproof.logic import FALSE, TRUE, Term, negate, postorder
from ruleproof.symbolic import contracts
from ruleproof.symbolic.building import record_of, tuple_of
from ruleproof.symbolic.cases import leaves
from ruleproof.symbolic.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.flow import EXCLUDED, Dead
from ruleproof.symbolic.layout import Empty, Layout, Limits, Purpose, TooDeep
from ruleproof.symbolic.merging import first_of
from ruleproof.symbolic.typecheck import require_type
from ruleproof.symbolic.values import Refusal, Value, lowered, term_of

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

Part = tuple[str | int, ...]
"""The fields and positions that lead from the result to a part of it."""

_DEEPEST_PART = 3


@dataclass(frozen=True)
class Demand:
    result: Value
    variables: list[Term]
    is_met: Term
    is_unsure: Term
    """The evaluation does not get to the end."""
    is_beyond: Term
    """It meets a limit, whatever the result."""
    cuts: list[str]


class Demands:
    def __init__(
        self, ev: Evaluator, declaration: Declaration, known: Mapping[str, Value], length: int
    ) -> None:
        self.ev, self.declaration, self.known = ev, declaration, known
        self._layout = Layout(Purpose.INPUT, Limits(length=length))
        self._parts: dict[Part, Value] = {}
        self._variables: dict[Term, Part] = {}
        self._valid: list[Term] = []
        ev.events = []
        try:
            self._whole(declaration.result_type, (), {})
        except (Empty, TooDeep, Dead):
            raise Refusal(f"the type {declaration.result_type} has no values") from None
        self._doubt = logic.any_of(when for when, _ in ev.events)

    def _whole(self, expected: Type, part: Part, found: dict[Part, Value]) -> Value:
        """`found` gets each part that is put together here."""
        if part in self._parts:
            found[part] = self._parts[part]
        elif isinstance(expected, Product):
            items = (self._whole(each, (*part, at), found) for at, each in enumerate(expected.items))
            found[part] = tuple_of(*items)
        elif isinstance(expected, Record) and len(part) < _DEEPEST_PART and _is_its_fields(expected):
            fields = {name: self._whole(each, (*part, name), found) for name, each in expected.fields.items()}
            found[part] = record_of(expected.cls, fields)
        else:
            shape = self._layout.shape(expected, ".".join(["result", *map(str, part)]))
            found[part], is_valid = shape.build(self.ev)
            self._parts[part] = found[part]
            self._variables |= dict.fromkeys(shape.variables, part)
            self._valid.append(is_valid)
        return found[part]

    def current(self) -> Demand:
        ev, expected = self.ev, self.declaration.result_type
        result = self._whole(expected, (), {})

        def check() -> Value:
            require_type(ev, result, expected)
            contracts.check_deeply(ev, result, is_new=True)
            return lowered(contracts.is_result(ev, self.declaration, self.known, result))

        end, events = ev.attempt(check)
        if EXCLUDED in events:
            raise Refusal("a postcondition of an implicit function calls one that has many possible results")
        valid = logic.all_of(self._valid)
        is_met = logic.all_of([FALSE if end is None else term_of(end.value), *map(negate, events.values())])
        gaps = {gap: when for gap, when in events.items() if gap is not None}
        beyond = (
            w for gap, w in gaps.items() if gap.is_limit and self._variables.keys().isdisjoint(postorder([w]))
        )
        return Demand(
            result,
            list(self._variables),
            logic.all_of([valid, negate(self._doubt), is_met]),
            logic.both(valid, logic.any_of([self._doubt, *gaps.values()])),
            logic.any_of(beyond),
            self._layout.cuts,
        )

    def fill_in(self) -> None:
        """Give each part that a postcondition compares with something else that value."""
        filled: list[Part] = []
        while True:
            parts: dict[Part, Value] = {}
            equations = self._equations(self._whole(self.declaration.result_type, (), parts))
            offers = (
                (part, when, other)
                for when, one, other in equations
                for part, value in parts.items()
                if value is one and not any(_is_inside(part, each) for each in filled)
                if self._is_independent(other, part)
            )
            if not (found := list(offers)):
                return
            filled.append(first := found[0][0])
            values = [(when, other) for part, when, other in found if part == first]
            self._parts[first] = first_of([*values, (TRUE, parts[first])])

    def _equations(self, result: Value) -> list[tuple[Term, Value, Value]]:
        ev = self.ev
        ev.equations = found = list[tuple[Term, Value, Value]]()
        try:
            ev.attempt(lambda: contracts.is_result(ev, self.declaration, self.known, result))
        finally:
            ev.equations = None
        return [each for when, a, b in found for each in ((when, a, b), (when, b, a))]

    def _is_independent(self, value: Value, part: Part) -> bool:
        if fingerprint(value) == CHANGEABLE:
            return False
        used = (self._variables.get(term) for term in postorder(leaves(self.ev, value)))
        return not any(each is not None and _is_inside(each, part) for each in used)


def _is_inside(part: Part, whole: Part) -> bool:
    return part[: len(whole)] == whole


def _is_its_fields(record: Record) -> bool:
    return not (record.is_mutable or record.derives_fields or record.why_not_an_input)
