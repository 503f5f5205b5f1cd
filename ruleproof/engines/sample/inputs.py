"""What is drawn for the parameters of a claim, and how the arguments are made of it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ruleproof.declarations.types.model import Record, Refined, Type
from ruleproof.engines.findings import Finding
from ruleproof.engines.sample.recipes import Builder, drawn_like, drawn_type, is_anything, is_recipe
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.makers import assignments_to, class_in, has_own_constructor, types_around
from ruleproof.runtime.monitor import monitored
from ruleproof.verdicts import Verdict

Row = tuple[Any, ...]
"""What is drawn for each parameter, in order."""


@dataclass(frozen=True, eq=False)
class Inputs:
    claim: FunctionClaim
    types: Mapping[str, Type]
    is_real: bool = True
    """Each object is in a state that calls reach. Otherwise the state only meets the invariants."""

    @cached_property
    def has_recipes(self) -> bool:
        return any(is_recipe(part) for each in self.types.values() for part in each.walk())

    @cached_property
    def is_untyped(self) -> bool:
        """Whether `Any` leaves open which arguments are meant, so that a TypeError only rejects one."""
        parts = types_around(self.claim.parameters.values()) if self.has_recipes else self._own_parts
        return any(is_anything(each) and each.annotation is Any for each in parts)  # type: ignore[attr-defined]

    @property
    def _own_parts(self) -> list[Type]:
        return [part for each in self.claim.parameters.values() for part in each.walk()]

    @property
    def roots(self) -> list[object]:
        """The objects from which all code can be reached that runs on an input."""
        parts = types_around(self.claim.parameters.values())
        predicates = [each.predicate for each in parts if isinstance(each, Refined)]
        return [self.claim.function, *predicates, *filter(None, [self.claim.owner, *map(class_in, parts)])]

    def built(self, row: Row, builder: Builder | None = None) -> dict[str, Any]:
        """What a constructor or a method raises is passed on."""
        values = monitored((builder or Builder()).built, row) if self.has_recipes else row
        return dict(zip(self.types, values, strict=True))

    def rows_like(self, inputs: Iterable[Mapping[str, Any]]) -> list[Row]:
        """For each that it can, a row that may give these arguments. It has no calls of methods."""
        rows = []
        for arguments in inputs:
            with contextlib.suppress(Exception):
                rows.append(tuple(drawn_like(arguments[name], each) for name, each in self.types.items()))
        return rows

    def refutation(self, row: Row, picks: tuple[str, ...]) -> Finding:
        arguments = self.built(row, builder := Builder())
        if not (self.has_recipes and self.is_real):
            return Finding(Verdict.REFUTED, arguments=arguments, picks=picks)
        calls = builder.statements(dict(zip(self.types, row, strict=True)))
        return Finding(Verdict.REFUTED, arguments=arguments, picks=picks, calls=calls)


def real_inputs(claim: FunctionClaim, types: Mapping[str, Type] | None = None) -> Inputs:
    """`types` are those of the parameters, or narrower ones. Raises `Refusal`."""
    drawn = {name: drawn_type(each) for name, each in (types or claim.parameters).items()}
    for each in drawn.values():
        list(each.walk())  # The parts of a recipe are read late, and may be refused.
    return Inputs(claim, drawn)


def kinds_of_input(claim: FunctionClaim, types: Mapping[str, Type] | None = None) -> list[Inputs]:
    """A class with an invariant says that its methods work in every valid state, reachable or not."""
    real = real_inputs(claim, types)
    forced = {name: drawn_type(each, True) for name, each in (types or claim.parameters).items()}
    records = (part for each in claim.parameters.values() for part in each.walk() if isinstance(part, Record))
    is_new = any(x.invariants and has_own_constructor(x.cls) and assignments_to(x.cls) for x in records)
    return [real, Inputs(claim, forced, is_real=False)] if is_new else [real]
