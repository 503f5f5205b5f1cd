"""What is drawn for the parameters of a claim, and how the arguments are made of it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ruleproof.declarations.sources import codes_in
from ruleproof.declarations.types.model import Integer, Opaque, Product, Record, Refined, Type
from ruleproof.engines.findings import Finding
from ruleproof.engines.sample.drawing.places import places_in
from ruleproof.engines.sample.drawing.variations import Row
from ruleproof.engines.sample.mentioned import code_around
from ruleproof.engines.sample.recipes import ANY_MAPPING, Builder, drawn_like, drawn_type, is_recipe
from ruleproof.engines.sample.sharing import inner_parameters, part_of
from ruleproof.engines.sample.stand_ins import FILE_METHODS
from ruleproof.logic.domain import Domain
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.effects import may_have_effects
from ruleproof.project.makers import assignments_to, class_in, has_own_constructor, types_around
from ruleproof.runtime.literals import speaks_vdm
from ruleproof.runtime.monitor import monitored
from ruleproof.runtime.seeding import Seeding
from ruleproof.runtime.tabled import Tabled
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict

_MOST_PARTS = 30


@dataclass(frozen=True, eq=False)
class Inputs:
    claim: FunctionClaim
    types: Mapping[str, Type]
    is_real: bool = True
    """Each object is in a state that calls reach. Otherwise the state only meets the invariants."""
    inner: tuple[str, ...] = ()
    """For each of these parameters a number is drawn, which picks a part of the other arguments."""

    @cached_property
    def has_recipes(self) -> bool:
        return bool(self.inner) or any(
            is_recipe(part) for each in self.types.values() for part in each.walk()
        )

    @cached_property
    def is_untyped(self) -> bool:
        """Whether `Any` leaves open which arguments are meant, so that a TypeError only rejects one."""
        parts = types_around(self.claim.parameters.values()) if self.has_recipes else self._own_parts
        return any(type(each) is Opaque and each.annotation in (Any, Callable) for each in parts)

    def is_unmeant(self, row: Row, error: Exception) -> bool:
        """Whether the error may only show that a value for `Any` has the wrong class, or the wrong keys."""
        if not isinstance(error, KeyError):
            return self.is_untyped and isinstance(error, TypeError | AttributeError)
        places = places_in(row, Product(tuple(self.types.values()))) if self.is_untyped else ()
        return any(each.form is ANY_MAPPING for each in places)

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
        return self._with_paths(row, builder or Builder())[0]

    def _with_paths(self, row: Row, builder: Builder) -> tuple[dict[str, Any], dict[str, str]]:
        values = monitored(builder.built, row) if self.has_recipes else row
        arguments, paths = dict(zip(self.types, values, strict=True)), dict[str, str]()
        outer = {name: each for name, each in arguments.items() if name not in self.inner}
        for name in self.inner:
            paths[name], arguments[name] = part_of(outer, self.claim.parameters[name], arguments[name])
        return arguments, paths

    def rows_like(self, inputs: Iterable[Mapping[str, Any]]) -> list[Row]:
        """For each that it can, a row that may give these arguments. It has no calls of methods."""
        rows = []
        for arguments in inputs:
            with contextlib.suppress(Exception):
                rows.append(tuple(drawn_like(arguments[name], each) for name, each in self.types.items()))
        return rows

    def refutation(self, row: Row, picks: tuple[str, ...]) -> Finding:
        Seeding.among(picks).restart()
        arguments, paths = self._with_paths(row, builder := Builder())
        if not (self.has_recipes and self.is_real):
            return Finding(Verdict.REFUTED, arguments=arguments, picks=picks)
        outer = {name: each for name, each in zip(self.types, row, strict=True) if name not in paths}
        calls = (*builder.statements(outer), *(f"{name} = {path}" for name, path in paths.items()))
        return Finding(Verdict.REFUTED, arguments=arguments, picks=picks, calls=calls)


def real_inputs(claim: FunctionClaim, types: Mapping[str, Type] | None = None) -> Inputs:
    """`types` are those of the parameters, or narrower ones. Raises `Refusal`."""
    drawn = {name: drawn_type(each) for name, each in (types or claim.parameters).items()}
    parts = [part for each in drawn.values() for part in each.walk()]  # Those of a recipe may be refused.
    made = {vars(each.cls)["maker"].function for each in parts if is_recipe(each)}  # type: ignore[attr-defined]
    inputs = Inputs(claim, drawn)
    if Tabled in made and speaks_vdm():
        raise Refusal("there is no way to draw a function; use a map")
    if Path in made and _may_use_files(inputs.roots):
        raise Refusal("no Path is drawn for code that may use the file system")
    return inputs


def _may_use_files(roots: list[object]) -> bool:
    codes = (code for each in code_around(roots).functions for code in codes_in(each.__code__))
    is_direct = any(not FILE_METHODS.isdisjoint(each.co_names) for each in codes)
    return is_direct or may_have_effects(roots, excused=["pathlib"])


def sharing_inputs(real: Inputs) -> Inputs | None:
    """Those in which an argument is a part of another, if the types allow that."""
    inner = inner_parameters(real.claim.parameters)
    types = {**real.types, **dict.fromkeys(inner, Integer(Domain(0, _MOST_PARTS)))}
    return Inputs(real.claim, types, inner=tuple(inner)) if inner else None


def kinds_of_input(claim: FunctionClaim, types: Mapping[str, Type] | None = None) -> list[Inputs]:
    """A class with an invariant says that its methods work in every valid state, reachable or not."""
    real = real_inputs(claim, types)
    records = (part for each in claim.parameters.values() for part in each.walk() if isinstance(part, Record))
    if not any(x.invariants and has_own_constructor(x.cls) and assignments_to(x.cls) for x in records):
        return [real]
    forced = {name: drawn_type(each, True) for name, each in (types or claim.parameters).items()}
    return [real, Inputs(claim, forced, is_real=False)]
