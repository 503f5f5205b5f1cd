"""Accounts for every contract: one that no claim evaluates is reported, with the reason.

The contracts are those that icontract's decorators were given while a module loaded, and those in its text
that never ran. So a form that discovery does not know ends in a message, and never in silence.
"""

from __future__ import annotations

import inspect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from types import ModuleType
from typing import Any, NamedTuple

from ruleproof.declarations.contracts import Use, checker_of, contracts_of, invariants_of, uses_in
from ruleproof.declarations.decorators import Site, sites_in
from ruleproof.declarations.sources import Place, modules_in, name_of
from ruleproof.declarations.types.classes import is_record
from ruleproof.project.claims.discovery import (
    Claim,
    claims_of,
    is_part_of_others,
    is_stub,
    subject_of,
    unused_name,
)
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.references import Link, references
from ruleproof.runtime.failures import short_place


class _Left(NamedTuple):
    place: Place
    wording: str
    source: Use | Site


@dataclass(frozen=True, eq=False, kw_only=True)
class Unclaimed(FunctionClaim):
    """Stands where a claim would, for the contracts of one function or class. It is never proved."""

    why: str
    left: list[_Left]
    module: ModuleType

    @cached_property
    def for_tests(self) -> FunctionClaim | None:
        from ruleproof.project.claims.nested import through_the_outer  # Few specs need it.

        sites = [each.source for each in self.left if isinstance(each.source, Site)]
        lines = [line for each in sites for line in each.lines]
        return through_the_outer(self.module, sites[0].subject, lines) if self.why == _IN_A_FUNCTION else None

    @property
    def place(self) -> Place:
        return self.left[0].place

    @property
    def text(self) -> str:
        return "; ".join(dict.fromkeys(each.wording for each in self.left))

    @property
    def why_untyped(self) -> str:
        what = "checked" if self.for_tests is None else "proved"
        return f"{short_place(self.place)}: this contract is not {what}, because {self.why}"


def _nothing() -> None:
    """The function of every `Unclaimed`."""


@cache
def unclaimed_in(module: ModuleType) -> dict[str, Unclaimed]:
    """The contracts that the module's own claims leave. `Ledger` says which of them other claims take."""
    own, groups = Ledger(claims_of(module).values()), defaultdict[tuple[str, str], list[_Left]](list)
    for use in (each for each in uses_in(module) if not own.has_own_claim(each)):
        wording = "a disabled contract" if use.condition is None else use.condition.text
        groups[subject_of(use.target), _why_unclaimed(use)].append(_Left(use.lines[-1], wording, use))
    ran = _lines_that_ran([module])
    for site in (each for each in sites_in(module) if ran.isdisjoint(each.lines)):
        why = _IN_A_FUNCTION if site.is_in_function else "importing the module applies it to nothing"
        groups[site.subject, why].append(_Left(site.lines[0], site.text, site))
    found: dict[str, Unclaimed] = {}
    for (subject, why), left in groups.items():
        name = unused_name(subject, {*found, *claims_of(module)})
        left.sort(key=lambda each: each.place.line)
        found[name] = Unclaimed(name, _nothing, why=why, left=left, module=module)
    return found


def _lines_that_ran(modules: Iterable[ModuleType]) -> set[Place | None]:
    return {line for each in modules for use in uses_in(each) for line in (*use.lines, use.made_at)}


_IN_A_FUNCTION = "it exists only while the function around it runs; move it to the top of the module"


def _why_unclaimed(use: Use) -> str:
    target = use.target
    if use.condition is None:
        return "it is not `enabled`"
    if use.is_invariant:
        if isinstance(target, type) and is_record(target):
            return f"no claim here builds or takes a {target.__name__}"
        return "its class inherits from one of Python's or a library's; hold that object in a field"
    if not inspect.isfunction(body := inspect.unwrap(target)):
        return "it is not on a `def`"
    if getattr(target, "__isabstractmethod__", False) or is_stub(body):
        return f"{name_of(body)} has no body, and no method here inherits the contract through icontract.DBC"
    return "the method belongs to no class that the module names and that can have instances"


class Ledger:
    """What some claims evaluate."""

    def __init__(self, claims: Iterable[Claim]) -> None:
        self._claims = list(claims)
        self._functions = [each for each in self._claims if isinstance(each, FunctionClaim)]
        self._checkers = {id(checker_of(each.function)) for each in self._functions}
        self._inherited = {
            (id(condition.function), getattr(each.function, "__name__", None))
            for each in self._functions
            if "." in each.subject
            for condition in contracts_of(each.function).conditions
        }
        self._classes: set[type] = {each.owner for each in self._functions if each.owner is not None}

    def has_own_claim(self, use: Use) -> bool:
        """Whether the contract is on a claim's function or class, or is inherited by it."""
        if use.condition is None:
            return False
        if use.is_invariant:
            return any(_is_invariant_of(use, each) for each in self._classes)
        if id(checker_of(use.target)) in self._checkers or is_part_of_others(use.target):
            return True
        return (id(use.condition.function), getattr(use.target, "__name__", None)) in self._inherited

    def covers(self, unclaimed: Unclaimed, module: ModuleType) -> bool:
        return all(self._covers(each.source, module.__name__.partition(".")[0]) for each in unclaimed.left)

    def _covers(self, source: Use | Site, package: str) -> bool:
        if isinstance(source, Site):  # If another module has run it, that module accounts for it.
            return not _lines_that_ran(modules_in(package)).isdisjoint(source.lines)
        if self.has_own_claim(source):
            return True
        return source.is_invariant and source.condition is not None and self._reaches(source)

    def _reaches(self, invariant: Use) -> bool:
        """A record's invariant is checked wherever one is built, and assumed wherever one is an input."""
        for cls in self._further_classes:
            self._classes.add(cls)
            if _is_invariant_of(invariant, cls):
                return True
        return False

    @cached_property
    def _further_classes(self) -> Iterator[type]:
        queue: list[Any] = [each.machine for each in self._claims if not isinstance(each, FunctionClaim)]
        queue += [part for each in self._functions for part in (each.function, each.owner)]
        seen = set(map(id, queue))
        for value in queue:
            if isinstance(value, type):
                yield value
            for each in references(value):
                if id(each.value) not in seen and each.link is not Link.MENTION:
                    seen.add(id(each.value))
                    queue.append(each.value)


def _is_invariant_of(use: Use, cls: type) -> bool:
    """Classes are compared by name, since `dataclass(slots=True)` replaces the one that was decorated."""
    assert use.condition is not None
    is_heir = any(base.__name__ == getattr(use.target, "__name__", None) for base in cls.__mro__)
    return (
        is_heir
        and is_record(cls)
        and any(each.function is use.condition.function for each in invariants_of(cls))
    )
