"""Finds the claims, machines and faults that one module defines."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any

from ruleproof.declarations.functions import Declaration, innermost_layer
from ruleproof.declarations.sources import Place, name_of, place_of, tree_of
from ruleproof.language.machines import Machine
from ruleproof.language.theorems import FAULT, Fault
from ruleproof.project.claims.functions import FunctionClaim, function_claims, spec_error
from ruleproof.project.claims.machines import MachineClaim

Claim = FunctionClaim | MachineClaim


@dataclass(frozen=True)
class FaultClaim:
    name: str
    body: Callable[..., Any]
    replaces: Declaration
    breaks: tuple[tuple[str, str], ...]
    """The module and the name of each claim that must be refuted."""

    @property
    def place(self) -> Place:
        return place_of(self.body)


@cache
def claims_of(module: ModuleType) -> dict[str, Claim]:
    claims: dict[str, Claim] = {claim.subject: claim for claim in function_claims(module)}
    lines = _assigned_at(module)
    seen = set()
    for name, value in vars(module).items():
        if isinstance(value, Machine) and name in lines and value not in seen:
            seen.add(value)
            claims[name] = MachineClaim(name, value, Place(str(module.__file__), lines[name]))
    return claims


def _assigned_at(module: ModuleType) -> dict[str, int]:
    """The lines of the module's assignments. A machine that it only imports is not its own."""
    nodes = ast.walk(tree_of(module))
    stores = [node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    return {node.id: node.lineno for node in reversed(stores)}


def local_name(module: ModuleType) -> str:
    """A module's name without the loader's private package."""
    return module.__name__.partition(".")[2]


@cache
def faults_of(module: ModuleType) -> dict[str, FaultClaim]:
    faults = {}
    for name, body in vars(module).items():
        details = getattr(body, FAULT, None)
        if isinstance(details, Fault) and body.__module__ == module.__name__:
            replaces = innermost_layer(details.replaces)
            if replaces is None:
                raise spec_error(place_of(body), f"{name} can only replace a `def` of this project")
            if len(replaces.signature.parameters) != len(Declaration(body, body).signature.parameters):
                raise spec_error(place_of(body), f"{name} must take the same parameters as {replaces.name}")
            breaks = tuple(_locate(each, module, body) for each in details.breaks)
            faults[name] = FaultClaim(name, body, replaces, breaks)
    return faults


@cache
def _names_of_claims(module: ModuleType) -> dict[int, str]:
    """Map the identity of each function or machine to the first of its names."""
    claims = reversed(claims_of(module).items())
    return {
        id(each.machine if isinstance(each, MachineClaim) else each.function): name for name, each in claims
    }


def _locate(broken: Any, module: ModuleType, body: Callable[..., Any]) -> tuple[str, str]:
    package, wanted = module.__name__.partition(".")[0], id(getattr(broken, "__func__", broken))

    def candidates() -> Iterator[ModuleType]:
        if (home := str(getattr(broken, "__module__", ""))).startswith(f"{package}.") and home in sys.modules:
            yield sys.modules[home]
        yield from (each for name, each in list(sys.modules.items()) if name.startswith(f"{package}."))

    for candidate in candidates():
        if wanted in (names := _names_of_claims(candidate)):
            return local_name(candidate), names[wanted]
    what = name_of(broken) if callable(broken) else type(broken).__name__
    raise spec_error(
        place_of(body), f"breaks= lists {what}, not a theorem, named machine or contracted function"
    )
