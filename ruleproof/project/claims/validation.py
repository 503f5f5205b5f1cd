"""Refuses a claim that is written wrongly, and names the place and the fix."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Iterable, Mapping

from ruleproof.declarations.attributes import field_defaults
from ruleproof.declarations.contracts import Condition
from ruleproof.declarations.deferred import ReadOfDeferred
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.raising import Clause, Raising, decorated
from ruleproof.declarations.sources import Place, definition_of, place_of
from ruleproof.declarations.types.annotations import read_type, record_type
from ruleproof.declarations.types.model import Collection, Record, Text, Type, Unchecked, Unresolved
from ruleproof.language.errors import NotExecutable, RuleproofError, suggestion
from ruleproof.language.theorems import THEOREM
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.failures import short_place
from ruleproof.runtime.literals import brief
from ruleproof.runtime.monitor import monitored
from ruleproof.runtime.namesakes import tell_apart


def spec_error(place: Place, message: str) -> RuleproofError:
    return RuleproofError(f"{short_place(place)}: {message}")


def typed_parameters(declaration: Declaration, given: Mapping[str, Type | None]) -> dict[str, Type]:
    """Give every parameter's type. `given` supplies some, and drops the names that it maps to None."""
    types = {}
    place = place_of(declaration.body)
    for name, parameter in declaration.signature.parameters.items():
        found = given.get(name, declaration.parameter_types.get(name))
        if found is None and name not in given and type(parameter.default) in (bool, int, str):
            found = read_type(type(parameter.default), {})
        if found is None and name not in given:
            raise spec_error(place, f"the parameter {name} of {declaration.name} needs a type annotation")
        if isinstance(found, Collection) and parameter.kind is parameter.VAR_KEYWORD:
            found = Collection(dict, Text(), found.value)
        if found is not None and not (name in given and parameter.kind is parameter.VAR_POSITIONAL):
            types[name] = found
        for part in found.walk() if found is not None else ():
            if isinstance(part, Unresolved) and not isinstance(part, Unchecked):
                raise spec_error(place, f"the type {part} in {name} is not defined at run time; import it")
    tell_apart(types.values())
    return types


def check_defaults(declaration: Declaration, types: Mapping[str, Type]) -> None:
    """A claim ranges over the types, so it would say nothing of a call that uses a default outside them."""
    for what, default, expected in defaults_of(declaration, types):
        if not fits(default, expected):
            message = f"the default of {what} is {brief(default)}, outside its type {expected}"
            raise spec_error(place_of(declaration.body), f"{message}; change the default or the type")


def defaults_of(declaration: Declaration, types: Mapping[str, Type]) -> list[tuple[str, object, Type]]:
    """Those of the parameters, and of the fields of the records in their types."""
    defaults = [
        (f"{name} in {declaration.name}", default, expected)
        for name, expected in types.items()
        if (default := declaration.signature.parameters[name].default) is not inspect.Parameter.empty
    ]
    parts = dict.fromkeys(part for each in types.values() for part in each.walk())
    # The default of a generic record need suit only some of the types that it is applied to.
    for record in (record_type(each.cls) for each in parts if isinstance(each, Record)):
        values = field_defaults(record.cls)
        fields = (each for each in record.fields.items() if each[0] in values)
        defaults += [(f"{record}.{name}", values[name], expected) for name, expected in fields]
    return defaults


def fits(value: object, expected: Type) -> bool:
    try:
        return bool(monitored(checker(expected), value))
    except NotExecutable:
        return True
    except ReadOfDeferred as read:  # The prover checks a bound that depends on a free constant.
        read.answer()
        return True
    except Exception:  # A predicate of the type has raised.
        return False


def check_conditions(declaration: Declaration, owner: type | None = None) -> None:
    """Refuse the slips that icontract lets pass at import: a misspelt or reserved name, a bare generator."""
    contracts = declaration.contracts
    for name in ("result", "OLD") if contracts.postconditions else ():
        if name in declaration.signature.parameters:
            message = f"{declaration.name} has a parameter {name}, which icontract keeps for postconditions"
            raise spec_error(place_of(declaration.body), f"{message}; rename it")
    names = [*declaration.signature.parameters, "_ARGS", "_KWARGS"]
    check_names([*contracts.preconditions, *contracts.snapshots], names, declaration.name)
    check_names(filter(None, [declaration.measure]), names[:-2], declaration.name)
    check_names(
        contracts.postconditions, [*names, "result", *["OLD"][: len(contracts.snapshots)]], declaration.name
    )
    for condition in (*contracts.preconditions, *contracts.postconditions):
        types = {**declaration.parameter_types, "result": declaration.result_type}
        classes = {name: each.cls for name, each in types.items() if isinstance(each, Record)}
        check_can_fail(condition.function, {"self": owner, **classes})


def check_raising(declaration: Declaration, clauses: Iterable[Clause]) -> None:
    names = list(declaration.signature.parameters)[declaration.is_initializer :]
    conditions = [each.when for each in clauses if each.when]
    check_names(conditions, names, declaration.name)
    for each in conditions:
        check_can_fail(each.function, {})
    if decorated(declaration.function) and (
        declaration.is_implicit or hasattr(declaration.function, THEOREM)
    ):
        why = "has no body that could raise" if declaration.is_implicit else "is a theorem, and must be true"
        raise spec_error(place_of(declaration.body), f"{declaration.name} {why}; use @require, not @raises")


def unresolved_warnings(subject: str, raising: Raising) -> tuple[str, ...]:
    return tuple(
        f"the docstring of {subject} says that it raises {name}, but no one exception of that name is known "
        "there, so this excuses nothing; import the class, or correct the name"
        for name in raising.unresolved
    )


def check_can_fail(function: Callable[..., object], classes: Mapping[str, type | None]) -> None:
    """Refuse a lambda that gives a tuple, or a method that it never calls. `classes` are its parameters'."""

    def check(node: ast.expr) -> None:
        match node:
            case ast.BoolOp(_, parts):
                for part in parts:
                    check(part)
            case ast.Tuple([first, *_]) if not isinstance(first, ast.Starred):
                raise spec_error(place_of(function), "a tuple is always true; join conditions with `and`")
            case ast.Attribute(ast.Name(name), method):
                cls = classes.get(name)
                is_method = inspect.isfunction(inspect.getattr_static(cls, method, None))
                if cls and is_method and method not in getattr(cls, "__dataclass_fields__", ()):
                    message = f"the method {name}.{method} is always true; call it, as in `{name}.{method}()`"
                    raise spec_error(place_of(function), message)

    is_lambda = (
        getattr(getattr(function, "__code__", None), "co_name", "") == "<lambda>"
    )  # No file is parsed.
    if is_lambda and isinstance(definition := definition_of(function), ast.Lambda):
        check(definition.body)


def check_names(conditions: Iterable[Condition], names: list[str], subject: str) -> None:
    for condition in conditions:
        for name in condition.mandatory:
            if name not in names:
                hint = suggestion(name, [each for each in names if each[0] != "_"])
                raise spec_error(condition.place, f"a contract of {subject} has no {name} to look at. {hint}")
        node = definition_of(condition.function)
        if isinstance(node, ast.Lambda) and isinstance(node.body, ast.GeneratorExp):
            raise spec_error(condition.place, "a bare generator is always true; wrap it in all(…) or any(…)")
