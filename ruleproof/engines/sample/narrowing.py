"""Narrows the parameters' types by the preconditions, so that few inputs can all be listed."""

from __future__ import annotations

import ast
import contextlib
import inspect
import re
from collections.abc import Collection, Iterator
from typing import Any

from ruleproof.budget import Deadline
from ruleproof.declarations.contracts import Condition
from ruleproof.declarations.sources import definition_of
from ruleproof.declarations.types.model import Integer, OneOf, Text, Type
from ruleproof.engines.sample.drawing.regexes import all_matches
from ruleproof.engines.sample.solved import integer_ranges
from ruleproof.project.claims.functions import FunctionClaim

_MOST_TEXTS = 200


def narrowed_types(claim: FunctionClaim, deadline: Deadline) -> dict[str, Type]:
    types, groups = dict(claim.parameters), claim.declaration.contracts.alternatives
    if groups and any(isinstance(each, Integer) for each in types.values()):
        ranges = integer_ranges(claim, deadline)
        types |= {name: Integer(each) for name, each in ranges.items() if isinstance(types[name], Integer)}
    for condition in groups[0] if len(groups) == 1 else ():
        for name, texts in _few_texts(condition):
            if isinstance(types.get(name), Text) and len(texts) <= _MOST_TEXTS:
                types[name] = OneOf(tuple(sorted(each for each in texts if type(each) is str)))
    return types


def _few_texts(condition: Condition) -> Iterator[tuple[str, Collection[Any]]]:
    """Each parameter that the condition, or one side of its `and`, confines to some strings."""
    if not isinstance(node := definition_of(condition.function), ast.Lambda):
        return
    is_conjunction = isinstance(node.body, ast.BoolOp) and isinstance(node.body.op, ast.And)
    for part in node.body.values if is_conjunction else [node.body]:  # type: ignore[attr-defined]
        with contextlib.suppress(ValueError, LookupError):  # The other operand is no constant.
            if (found := _confined(part, condition)) is not None and found[1] is not None:
                yield found[0], found[1]


def _confined(node: ast.expr, condition: Condition) -> tuple[str, Collection[Any] | None] | None:
    def constant(part: ast.expr) -> Any:
        if not isinstance(part, ast.Name):
            return ast.literal_eval(part)
        return inspect.getclosurevars(condition.function).globals[part.id]

    match node:
        case ast.Compare(call, [ast.IsNot()], [ast.Constant(None)]) if isinstance(call, ast.Call):
            return _confined(call, condition)
        case ast.Compare(ast.Name(name), [ast.In()], [whole]):
            if type(members := constant(whole)) is str:
                ends = range(len(members) + 1)
                return name, {members[start:stop] for start in ends for stop in ends}
            return name, members if type(members) in (tuple, list, set, frozenset, dict) else None
        case ast.Call(ast.Attribute(owner, "match" | "fullmatch" as how), [*first, ast.Name(name)], []):
            pattern = constant(first[0]) if constant(owner) is re and len(first) == 1 else constant(owner)
            if isinstance(pattern, re.Pattern) or (first and type(pattern) is str):
                return name, all_matches(pattern, how, _MOST_TEXTS)
    return None
