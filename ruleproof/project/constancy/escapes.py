"""Follows each loaded list, set and dict from the names that hold it to all its uses in the project.

This is an escape analysis that ignores the order of statements, and treats all calls of a function alike.
What escapes takes all that it holds with it, and is no constant.
"""

from __future__ import annotations

import ast
import dataclasses
import inspect
from collections.abc import Iterator
from types import FunctionType

from ruleproof.declarations.sources import Def, place_of
from ruleproof.project.constancy.attributes import Attributes
from ruleproof.project.constancy.flows import Flows
from ruleproof.project.constancy.library import WRITING
from ruleproof.project.constancy.objects import LoadedObjects, Role, kept_by
from ruleproof.project.constancy.receivers import receivers_in
from ruleproof.project.constancy.units import Unit
from ruleproof.project.constancy.uses import Uses


def follow_containers(units: list[Unit], objects: LoadedObjects, attributes: Attributes) -> Flows:
    flows = Flows(units, objects, attributes)
    aliases_of = flows.containers.aliases_of
    for owner, name, value in objects.attributes:
        flows.hold(owner, name, aliases_of([value]))
        # `dataclasses.replace` hands each field to the constructor.
        is_replaceable = owner.role is Role.INSTANCE and dataclasses.is_dataclass(owner.of)
        if is_replaceable and (
            init := flows.calls.definition(inspect.getattr_static(owner.of, "__init__"), 1)
        ):
            flows.pass_to(init, name, aliases_of([value]))
    flows.escape(None, aliases_of(objects.exposed))
    for function in objects.functions:
        _start_from_function(flows, function)
    # Nothing says what a caller from outside passes to a parameter without a type, so it may be any of these.
    for unit in units:
        for node, method in _changed_parameters(unit):
            own = (each for key, each in objects.tracked.items() if flows.is_home(unit, key))
            flows.lose(unit, node, aliases_of(each for each in own if hasattr(each, method)))
    uses = Uses(flows)
    for unit, node, aliases in flows.pending():
        uses.follow(unit, node, aliases)
    return flows


def _start_from_function(flows: Flows, function: FunctionType) -> None:
    """A loaded function may hold containers as defaults, and in the variables of the functions around it."""
    for name, value in kept_by(function).items():
        if aliases := flows.containers.aliases_of([value]):
            if (own := flows.calls.definition(function)) is None:
                flows.escape(place_of(function), aliases)
            else:
                flows.bind(own.unit, own.unit.syntax.look_up(name, own.node), aliases)


def _changed_parameters(unit: Unit) -> Iterator[tuple[ast.AST, str]]:
    """Where a public function changes a parameter that has no type, and the method that does so."""
    syntax = unit.syntax
    for variable, loads in syntax.loads.items():
        function, first = variable.scope, next(iter(syntax.bindings.get(variable, ())), None)
        if not (isinstance(first, ast.arg) and first.annotation is None and isinstance(function, Def)):
            continue
        is_public = not function.name.startswith("_") and syntax.function_around(function) is None
        for each in loads if is_public and not receivers_in(unit).first_parameter(first) else ():
            match use := syntax.parent[each]:
                case ast.Attribute(attr=method) if method in WRITING:
                    yield use, method
                case ast.Subscript(container, _, ast.Store() | ast.Del()) if container is each:
                    yield use, "__setitem__"
