"""The values of a `TypedDict`. Each is a plain dict, with a slot for each declared key and no known order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ruleproof import logic
from ruleproof.declarations.types.annotations import type_of
from ruleproof.declarations.types.model import Entries, Type
from ruleproof.declarations.types.typed_dicts import keys_of_inputs
from ruleproof.logic import FALSE, TRUE, Domain, Term, negate
from ruleproof.symbolic.datamodel.shapes import Allocator, Built, Shape
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import ONE, Value, lifted
from ruleproof.symbolic.values.keyed import Entry, Keyed
from ruleproof.symbolic.values.unbounded import sorts
from ruleproof.symbolic.values.unbounded.sorts import Row, Sort


class EntriesShape(Shape):
    def __init__(self, allocator: Allocator, described: Entries, name: str) -> None:
        self.keys = list(fields := keys_of_inputs(described, type_of))
        self.own = [
            TRUE
            if key in described.required
            else allocator.variable(f"{key!r} in {name}", Domain(0, 1), True)
            for key in self.keys
        ]
        self.parts = [allocator.shape(each, f"{name}[{key!r}]") for key, each in fields.items()]

    def build(self, ev: Evaluator) -> Built:
        rows = list(zip(self.own, self.keys, [part.build(ev) for part in self.parts], strict=True))
        known = {key: Entry(flag, key, value) for flag, key, (value, _) in rows if flag is not FALSE}
        valid = logic.all_of(logic.either(negate(flag), is_valid) for flag, _, (_, is_valid) in rows)
        return ev.heap.new(Keyed(dict, known)), valid


@dataclass(frozen=True)
class Slots(Sort):
    """A row has a flag for each key, and then the row of each value."""

    keys: tuple[str, ...]
    values: tuple[Sort, ...]
    required: frozenset[str]
    cls = dict

    @property
    def domains(self) -> tuple[Domain, ...]:
        flags = (Domain(int(key in self.required), 1) for key in self.keys)
        return *flags, *(domain for each in self.values for domain in each.domains)

    def parts(self) -> Sequence[Sort]:
        return self.values

    def value(self, row: Row) -> Value:
        values = (each.value(part) for each, part in sorts.divided(self.values, row[len(self.keys) :]))
        entries = (
            Entry(TRUE if key in self.required else logic.equal(flag, ONE), key, value)
            for key, flag, value in zip(self.keys, row, values, strict=False)
        )
        return Keyed(dict, {each.key: each for each in entries})

    def row_of_one(self, value: Value) -> list[Term]:
        form = lifted(value)
        if not isinstance(form, Keyed) or form.loose or not form.known.keys() <= set(self.keys):
            raise self.misfit(value)
        flags, cells = [], []
        for key, sort in zip(self.keys, self.values, strict=True):
            guard, own, held = form.known.get(key, Entry(FALSE, key, None))
            if type(own) is not str or (key in self.required and guard is not TRUE):
                raise self.misfit(value)
            flags.append(logic.as_int(guard))
            nothing = [logic.integer(each.simplest) for each in sort.domains]
            row = nothing if guard is FALSE else sort.row(held)
            cells += [logic.ite(guard, each, other) for each, other in zip(row, nothing, strict=True)]
        return [*flags, *cells]


def _read(described: Type) -> Sort | None:
    if not isinstance(described, Entries):
        return None
    fields = keys_of_inputs(described, type_of)
    return Slots(tuple(fields), tuple(map(sorts.sort_of_type, fields.values())), described.required)


sorts.TYPE_READERS.append(_read)
