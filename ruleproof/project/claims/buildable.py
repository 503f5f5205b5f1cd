"""Tells in CPython whether an object that an engine has put together is one that its constructor refuses."""

from __future__ import annotations

import ast
import copy
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.schemas.model import Schema
from ruleproof.declarations.schemas.reading import can_be_rebuilt, rebuilt, schema_of
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import built_in_base
from ruleproof.declarations.types.model import Opaque, Record, Type
from ruleproof.project.claims.constructors import (
    ARGUMENT,
    FIELD,
    RESULT,
    Constant,
    Construction,
    Copy,
    Demand,
    Run,
    Slot,
    construction_of,
    is_kept,
)
from ruleproof.runtime import monitor
from ruleproof.runtime.conformance import checker


@cache
def has_checking_constructors(described: Type) -> bool:
    return any(
        isinstance(each, Record) and (schema_of(each.cls) or construction_of(each.cls))
        for each in described.walk()
    )


def needs_constructors(types: Iterable[Type]) -> bool:
    """Whether a value that is put together from these types may be one that a proof has left out."""

    def is_constructed(part: Type) -> bool:
        if isinstance(part, Record):
            return part.derives_fields or construction_of(part.cls) is not None
        return isinstance(part, Opaque) and built_in_base(part.classes[0]) is not None

    return any(is_constructed(part) for each in types for part in each.walk())


def refused_in(arguments: Mapping[str, Any], types: Mapping[str, Type]) -> object | None:
    """An object in the arguments that no call of its constructor gives, if one can be told."""
    found: list[object] = []
    suspects = [value for name, value in arguments.items() if has_checking_constructors(types[name])]
    monitor.MONITOR.for_each_record(suspects, found.append)
    with monitor.unchecked():
        return next((each for each in found if _is_refused(each)), None)


def _is_refused(instance: Any) -> bool:
    schema, plan = schema_of(type(instance)), construction_of(type(instance))
    try:
        if schema is not None:
            return not _is_rebuilt(schema, instance)
        return plan is not None and not _passes(plan, instance)
    except Exception:  # A check of the constructor has raised.
        return True


def _is_rebuilt(schema: Schema, instance: Any) -> bool:
    """Whether the library's own constructor takes the object's fields, and leaves them as they are."""
    if not can_be_rebuilt(schema, instance) or (schema.is_opaque and not schema.is_pydantic):
        return True
    cls, fields = (
        schema.cls,
        {name: getattr(instance, name) for name in schema.members if hasattr(instance, name)},
    )
    kept = [name for name in fields if is_kept(cls, name)]
    if not schema.is_pydantic and any(
        each.keyword and name not in kept for name, each in schema.members.items()
    ):
        sys.modules["attr"].validate(instance)  # The rest of the constructor says nothing of a later state.
        return True
    first, second = (rebuilt(schema, copy.deepcopy(fields)) for _ in range(2))
    # What differs between two calls, as the time does, could have been anything.
    steady = [name for name in kept if getattr(first, name) == getattr(second, name)]
    has_value = (name for name in steady if not record_type(cls).fields[name].holds_mutable)
    return all(getattr(first, name) == fields[name] for name in has_value)


def _passes(plan: Construction, instance: Any) -> bool:
    """Only the checks are run, on the stored arguments, since the rest of a constructor may have effects."""
    known: dict[Slot, Any] = {}
    for name, field in (each for each in plan.stored.items() if hasattr(instance, each[1])):
        known[ARGUMENT, name] = value = getattr(instance, field)
        if (expected := plan.parameters[name]) is not None and not checker(expected)(value):
            return False
    for step in plan.steps:
        match step:
            case Copy(target, source) if source in known:
                known[target] = known[source]
            case Copy(target):
                known.pop(target, None)
            case Constant(target, value):
                known[target] = value
            case Demand(function, arguments) if known.keys() >= set(arguments.values()):
                if not function(**{name: known[slot] for name, slot in arguments.items()}):
                    return False
            case Run():
                _check(step, instance, known)
                for slot in step.writes:
                    known.pop(slot, None)
    return True


def _check(step: Run, instance: Any, known: Mapping[Slot, Any]) -> None:
    function = step.frame.function
    code = function.__code__
    own = {*code.co_varnames, *code.co_cellvars, *code.co_freevars}
    needed = [slot for slot in step.reads if slot[0] == FIELD or slot[1] in own - _inner_names(step)]
    if (compiled := _compiled(step)) is None or not known.keys() >= set(needed):
        return
    if all(
        known[number, name] is getattr(instance, name, None) for number, name in needed if number == FIELD
    ):
        names = {name: known[number, name] for number, name in needed if number != FIELD}
        exec(compiled, {**function.__globals__, **names, str(step.frame.receiver): instance})


@cache
def _inner_names(step: Run) -> set[str]:
    """The variables of comprehensions, which are all that a check may assign."""
    loops = (each for node in step.nodes for each in ast.walk(node) if isinstance(each, ast.comprehension))
    return {each.id for loop in loops for each in ast.walk(loop.target) if isinstance(each, ast.Name)}


@cache
def _compiled(step: Run) -> Any:
    """The code of an `assert`, or of an `if` that only raises, with no message. None for any other step."""
    match step.nodes:
        case [ast.If(test, [ast.Raise()], [])]:
            holds: ast.expr = ast.UnaryOp(ast.Not(), test)
        case [ast.Assert(test)]:
            holds = test
        case _:
            return None
    if any(number == FIELD or name not in {RESULT, *_inner_names(step)} for number, name in step.writes):
        return None
    module = ast.Module([ast.copy_location(ast.Assert(holds), step.nodes[0])], [])
    return compile(
        ast.fix_missing_locations(module), step.frame.function.__code__.co_filename, "exec", optimize=0
    )
