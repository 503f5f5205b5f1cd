"""Whether code that the evaluator cannot follow reads state that lives outside its calls.

A search in CPython tells states apart by their values alone, so it covers nothing that depends on such state.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from functools import partial
from types import FunctionType, MethodType

from ruleproof.caching import cache
from ruleproof.declarations.sources import Definition, definition_of
from ruleproof.declarations.types.model import Record, Refined, Type
from ruleproof.project.constancy.library import ADDING
from ruleproof.project.constancy.objects import SCALARS, Role, is_users_function
from ruleproof.project.constancy.program import program_around
from ruleproof.project.mentions import in_body
from ruleproof.project.references import Link, is_users_class, references
from ruleproof.runtime.enumeration import listed_values
from ruleproof.symbolic.state import constants
from ruleproof.symbolic.state.assumptions import Assumptions
from ruleproof.symbolic.state.values import Refusal


def why_not_self_contained(root: object) -> str | None:
    """Name a value that may change after import, and that the code which `root` refers to reads."""
    reached, seen = [root], {id(root)}
    for value in reached:
        for link, _, each in references(value):
            if link is not Link.MENTION and type(each) not in SCALARS and id(each) not in seen:
                seen.add(id(each))
                reached.append(each)
    functions = [each for each in reached if isinstance(each, FunctionType) and is_users_function(each)]
    texts = {each: text for each in functions if (text := definition_of(each))}
    attributes = {name for text in texts.values() for name in in_body(text).attributes}
    assumptions = Assumptions(None)
    try:
        for function, text in texts.items():
            _read_variables(assumptions, function, text)
        for bound in (each for each in reached if isinstance(each, MethodType | partial)):
            constants.require_bound(bound)
        for cls in (each for each in reached if isinstance(each, type) and is_users_class(each)):
            for name in sorted(attributes & set(vars(cls))):
                constants.read_member(assumptions, cls, name, vars(cls)[name])
    except Refusal as refusal:
        return str(refusal)
    return None


def require_constant_types(types: Iterable[Type]) -> None:
    """The values of a small type are listed in CPython, out of the evaluator's sight."""
    for part in (part for each in types for part in each.walk()):
        if reason := _why_values_may_change(part):
            raise Refusal(reason)


@cache
def _why_values_may_change(described: Type) -> str | None:
    is_checked = isinstance(described, Record) and (described.invariants or described.derives_fields)
    root = described.cls if isinstance(described, Record) else getattr(described, "predicate", None)
    if not (is_checked or isinstance(described, Refined)) or described.holds_mutable:
        return None
    reason = why_not_self_contained(root)
    return reason if reason and listed_values(described) is not None else None


def _read_variables(assumptions: Assumptions, function: FunctionType, text: Definition) -> None:
    owners, written = program_around(function.__globals__).objects.owners, _only_written(text)
    for link, name, value in references(function):
        if name in written:
            continue
        if link is Link.GLOBAL:
            for role, namespace in owners.get(name, {}).values():
                if role is Role.MODULE and namespace.get(name) is value:
                    constants.read_global(assumptions, namespace, name, value)
        elif link is Link.LOCAL and name in function.__code__.co_freevars:
            constants.read_captured(assumptions, function, name, value)
        elif link is Link.LOCAL:
            constants.read_default(assumptions, function.__globals__, name, value)


def _only_written(text: Definition) -> set[str]:
    """The logs and counters that the function adds to and never looks at."""
    writes = set[ast.Name]()
    for node in ast.walk(text):
        match node:
            case ast.AugAssign(ast.Name() as name):
                writes.add(name)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as name, method))) if method in ADDING:
                writes.add(name)
    others = {each.id for each in ast.walk(text) if isinstance(each, ast.Name) and each not in writes}
    return {each.id for each in writes} - others
