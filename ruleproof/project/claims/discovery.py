"""Finds the claims, machines and faults that one module defines."""

from __future__ import annotations

import ast
import inspect
import itertools
import sys
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partialmethod
from types import ModuleType
from typing import Any

from icontract import DBCMeta

from ruleproof.declarations.contracts import checker_of, invariants_of, uses_in
from ruleproof.declarations.functions import Declaration, innermost_layer, is_public_name
from ruleproof.declarations.inheritance import members_used
from ruleproof.declarations.raising import has_contracts, raising_of
from ruleproof.declarations.schemas.model import LIBRARIES, package_of
from ruleproof.declarations.schemas.reading import is_hook
from ruleproof.declarations.sources import (
    Def,
    Place,
    captured_functions,
    definition_of,
    file_of,
    name_of,
    place_of,
    tree_of,
)
from ruleproof.declarations.types.model import is_frozen
from ruleproof.declarations.types.vdm_values import CHOICE
from ruleproof.declarations.types.wrappers import wrapping_of
from ruleproof.language.machines import Machine
from ruleproof.language.theorems import FAULT, THEOREM, Fault
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.predicates import check_connectives
from ruleproof.project.claims.validation import (
    check_can_fail,
    check_conditions,
    check_names,
    check_raising,
    spec_error,
)

Claim = FunctionClaim | MachineClaim

_OBSERVERS = {
    f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge", "hash", "str", "format", "exit", "aexit")
}
"""Special methods that have no claim of their own, because they take any object or make text."""

_ADDING_METHODS = ("collections", "dataclasses", "enum", "typing")
"""These modules put methods of their own in a class, such as `__replace__` from Python 3.13."""


@dataclass(frozen=True)
class FaultClaim:
    name: str
    body: Callable[..., Any]
    replaces: Declaration
    breaks: tuple[tuple[str, str], ...]
    """The module, counted from the project's root, and the name of each claim that must be refuted."""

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
    if seen:
        check_connectives(module)
    return claims


def function_claims(module: ModuleType) -> list[FunctionClaim]:
    """The claims that a module itself defines, in the order of its text."""
    claims: dict[object, FunctionClaim] = {}
    for name, named in vars(module).items():
        value = _behind_decorators(named, name)
        if getattr(value, "__module__", None) != module.__name__ or is_part_of_others(value):
            continue
        if isinstance(value, type):
            for claim in method_claims(value, name):
                claims.setdefault((claim.owner, claim.function), claim)
        elif _is_function(value) and (hasattr(value, THEOREM) or has_contracts(value)):
            claims.setdefault(value, FunctionClaim(name, value))
    for function in _unnamed_functions(module, claims.values()):
        taken = {*vars(module), *(each.subject for each in claims.values())}
        names = (name for name, value in vars(module).items() if value is function)
        claims[function] = FunctionClaim(next(names, unused_name(subject_of(function), taken)), function)
    for claim in claims.values():
        check_conditions(claim.declaration, claim.owner)
        check_raising(claim.declaration, claim.raising)
        for split in claim.effort.split:
            claim.split_parameters(split)
        if claim.using is not None:
            claim.split_parameters(claim.using, "using")
    return list(claims.values())


def _unnamed_functions(module: ModuleType, claims: Iterable[FunctionClaim]) -> list[Any]:
    """The other functions that got contracts as the module loaded: in a table, say, or from a factory."""
    claimed = {id(checker_of(each.function)) for each in claims}
    targets = dict.fromkeys(
        use.target for use in uses_in(module) if use.condition and _is_function(use.target)
    )
    return [
        each
        for each in targets
        if "." not in each.__qualname__.rpartition("<locals>.")[2]
        and not (id(each) in claimed or is_part_of_others(each) or is_stub(each))
        and checker_of(each) is each
    ]


def is_part_of_others(function: object) -> bool:
    """A fault, or a helper of a VDM-SL translation, runs under its own contracts within other claims."""
    return hasattr(function, FAULT) or hasattr(function, CHOICE)


def is_stub(function: Any) -> bool:
    """Whether the body is only `...`, as an overload's is."""
    node = definition_of(inspect.unwrap(function))
    return isinstance(node, Def) and ast.unparse(node.body[-1]) == "..."


def subject_of(value: object) -> str:
    return str(getattr(value, "__qualname__", type(value).__name__)).replace("<locals>.", "")


def unused_name(name: str, taken: Container[str]) -> str:
    return next(each for n in itertools.count(1) if (each := name + f"#{n}" * (n > 1)) not in taken)


def _is_function(value: Any) -> bool:
    return callable(value) and not isinstance(value, type) and inspect.isfunction(inspect.unwrap(value))


def _behind_decorators(value: Any, name: str) -> Any:
    """A decorator without `functools.wraps` hides a function's contracts, but keeps it in a closure."""
    found = (
        [value] if inspect.isfunction(value) and value.__name__ != name and not has_contracts(value) else []
    )
    for function in found:
        if function.__name__ == name and has_contracts(function):
            return function
        found += [each for each in captured_functions(inspect.unwrap(function)) if each not in found]
    return value


def _is_public(cls: type, name: str, member: object) -> bool:
    if name == "__init__" or name[0] != "_":
        return True
    if name == "__new__":  # It is the whole constructor of a class that has no other.
        return cls.__init__ is object.__init__  # type: ignore[misc]
    return (
        not is_frozen(cls) and name not in _OBSERVERS and is_public_name(name) and inspect.isfunction(member)
    )


def method_claims(cls: type, prefix: str) -> Iterator[FunctionClaim]:
    check_names(invariants_of(cls), ["self"], cls.__name__)
    for condition in invariants_of(cls):
        check_can_fail(condition.function, {"self": cls})
    members = {name: member for base in cls.__mro__[::-1] for name, member in vars(base).items()}
    for name, member in members.items():
        if isinstance(member, type) and member.__qualname__ == f"{cls.__qualname__}.{name}":
            yield from method_claims(member, f"{prefix}.{name}")
        functions = {"": getattr(member, "__func__", getattr(member, "func", member))}
        if isinstance(member, partialmethod):  # Its function alone lacks the arguments that it fixes.
            functions = {"": getattr(cls, name)}
        elif isinstance(member, property):
            functions = {"": member.fget, ".setter": member.fset, ".deleter": member.fdel}
        for suffix, function in ((key, _behind_decorators(each, name)) for key, each in functions.items()):
            if not _is_function(function) or file_of(function).startswith("<"):
                continue
            if package_of(inspect.unwrap(function)) in LIBRARIES:
                continue
            takes_class = isinstance(member, classmethod) or name == "__new__"
            is_static = isinstance(member, staticmethod) and not takes_class
            is_own = inspect.unwrap(function).__module__ not in _ADDING_METHODS
            is_guarded = is_own and bool(invariants_of(cls)) and _is_public(cls, name, member)
            is_guarded &= not is_hook(cls, function)
            can_run = is_static or not inspect.isabstract(cls) or _needs_no_subclass(cls, member)
            has_receiver = is_static or takes_class or not wrapping_of(cls)
            owner = None if is_static else cls
            is_claimed = is_guarded or has_contracts(function) or _inherits_a_condition(function, owner)
            if is_claimed and can_run and has_receiver:
                yield FunctionClaim(f"{prefix}.{name}{suffix}", function, owner, takes_class)


def _inherits_a_condition(function: Any, owner: type | None) -> bool:
    return isinstance(owner, DBCMeta) and any(each.when for each in raising_of(function, owner).clauses)


def _needs_no_subclass(cls: type, member: object) -> bool:
    """Whether this is a class method that can be called on the abstract class itself."""
    if not isinstance(member, classmethod) or member.__isabstractmethod__:
        return False
    abstract = getattr(cls, "__abstractmethods__", ())
    used = members_used(cls, member.__func__)
    return used is not None and all(hasattr(cls, name) and name not in abstract for name in used)


def _assigned_at(module: ModuleType) -> dict[str, int]:
    """The lines of the module's assignments. A machine that it only imports is not its own."""
    nodes = ast.walk(tree_of(module))
    stores = [node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    return {node.id: node.lineno for node in reversed(stores)}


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
            return candidate.__name__.partition(".")[2], names[wanted]
    what = name_of(broken) if callable(broken) else type(broken).__name__
    raise spec_error(
        place_of(body), f"breaks= lists {what}, not a theorem, named machine or contracted function"
    )
