"""From the objects that a user passes to the claims that they make."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from ruleproof.budget import Deadline
from ruleproof.declarations.sources import place_of
from ruleproof.driver.tasks import Address
from ruleproof.language.errors import RuleproofError
from ruleproof.language.machines import Machine
from ruleproof.language.theorems import FAULT
from ruleproof.project.claims.discovery import Claim, function_claims, method_claims
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.validation import check_conditions
from ruleproof.project.loading.loader import constants_of
from ruleproof.project.looseness import why_loose_in_memory


@dataclass(frozen=True, kw_only=True)
class InMemory(Address):
    """A claim that no file holds."""

    found: Claim
    others: tuple[MachineClaim, ...] = ()
    caller: str = ""
    """The module that asks about it."""

    @property
    def constants(self) -> dict[str, object]:
        return constants_of(self.claim.module)

    @property
    def files(self) -> list[Path]:
        return []

    def open(self) -> Claim:
        return self.found

    def why_loose(self, deadline: Deadline) -> str | None:
        return why_loose_in_memory([self.claim.module, self.caller])

    def open_machines(self) -> list[MachineClaim]:
        return list(self.others)


def home_of(subject: Any) -> ModuleType | None:
    named = subject.operations[0] if isinstance(subject, Machine) else subject
    return subject if inspect.ismodule(subject) else sys.modules.get(getattr(named, "__module__", ""))


def claims_in(subject: Any, caller: Mapping[str, Any], adopt: Callable[[Any], Any]) -> Iterator[Claim]:
    if isinstance(subject, Machine):
        names = {**getattr(home_of(subject), "__dict__", {}), **caller}
        name = next((name for name, each in names.items() if each is subject and name[0] != "_"), "machine")
        yield MachineClaim(name, adopt(subject), place_of(subject.operations[0]))
    elif inspect.ismodule(subject):
        yield from function_claims(adopt(subject))
        for machine in {each: None for each in vars(subject).values() if isinstance(each, Machine)}:
            yield from claims_in(machine, caller, adopt) if home_of(machine) is subject else ()
    elif isinstance(subject, type):
        yield from map(_checked, method_claims(adopt(subject), subject.__name__))
    elif hasattr(subject, FAULT):
        raise RuleproofError(
            f"the fault {subject.__name__} must be planted in a copy of its file; name that file"
        )
    elif callable(subject) and inspect.isfunction(inspect.unwrap(getattr(subject, "__func__", subject))):
        yield _checked(_claim_of(subject, adopt))
    else:
        raise RuleproofError(
            f"a {type(subject).__name__} makes no claim; pass a function, a class, a machine or a file's name"
        )


def _checked(claim: FunctionClaim) -> FunctionClaim:
    check_conditions(claim.declaration, claim.owner)
    return claim


def _claim_of(function: Any, adopt: Callable[[Any], Any]) -> FunctionClaim:
    *owners, name = function.__qualname__.rpartition("<locals>.")[2].split(".")
    if not owners:
        return FunctionClaim(name, adopt(function))
    owner = getattr(function, "__self__", home_of(function))
    for each in () if isinstance(owner, type) else owners:
        owner = getattr(owner, each, None)
    member = inspect.getattr_static(adopt(owner), name, None)
    plain, given = (getattr(each, "__func__", each) for each in (member, function))
    if not isinstance(owner, type) or plain is not adopt(given):
        raise RuleproofError(f"the class of {function.__qualname__} cannot be found by name; pass the class")
    receiver = None if isinstance(member, staticmethod) else owner
    return FunctionClaim(".".join([*owners, name]), plain, receiver, isinstance(member, classmethod))
