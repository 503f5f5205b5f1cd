"""The claims that `--callers` adds: a function without contracts must still keep those of what it calls."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from types import FunctionType, ModuleType

from ruleproof.declarations.contracts import contracts_of
from ruleproof.declarations.functions import is_public_name
from ruleproof.declarations.raising import Clause
from ruleproof.declarations.sources import file_of
from ruleproof.declarations.types.classes import is_record
from ruleproof.project.claims.discovery import claims_of, is_part_of_others
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.effects import may_have_effects
from ruleproof.project.references import Link, references

_CALLED = (Link.GLOBAL, Link.LOCAL, Link.PART, Link.MEMBER)


@dataclass(frozen=True, eq=False)
class CallerClaim(FunctionClaim):
    """Nothing says which inputs it is meant for, so its own exceptions are no failure."""

    @property
    def raising(self) -> tuple[Clause, ...]:
        return (Clause((Exception,)),)

    @property
    def text(self) -> str:
        return "keeps the contracts of what it calls"


@cache
def callers_in(module: ModuleType) -> dict[str, FunctionClaim]:
    """One that may have effects is left out, since no contract of its own has asked for it to be run."""
    claims = claims_of(module)
    return {
        each.subject: each
        for each in _public_functions(module)
        if each.subject not in claims and not (is_part_of_others(each.function) or each.has_starred_receiver)
        if _calls_a_contract(each.function) and each.why_untyped is None
        if not may_have_effects([each.function, each.owner])
    }


def _public_functions(module: ModuleType) -> Iterator[CallerClaim]:
    for name, value in vars(module).items():
        if name[0] == "_" or getattr(value, "__module__", None) != module.__name__:
            continue
        if inspect.isfunction(value):
            yield CallerClaim(name, value)
        elif isinstance(value, type) and is_record(value) and not inspect.isabstract(value):
            for method, member in vars(value).items():
                is_plain = inspect.isfunction(member) and not file_of(member).startswith("<")
                if is_plain and is_public_name(method) and (method[0] != "_" or method == "__init__"):
                    yield CallerClaim(f"{name}.{method}", member, value)


def _calls_a_contract(function: object) -> bool:
    found, seen = [function], {id(function)}
    for value in found:
        if isinstance(value, FunctionType) and contracts_of(value).preconditions:
            return True
        parts = (each.value for each in references(value) if each.link in _CALLED)
        fresh = {id(each): each for each in parts if callable(each) and id(each) not in seen}
        seen |= fresh.keys()
        found += fresh.values()
    return False
