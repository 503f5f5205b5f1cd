"""What a constructor tells of its objects for as long as they live.

A field is *kept* if its value is immutable and only constructors assign it. Each object then has kept fields
that some call of the constructor gives. To reason about that call, the constructor and those of its bases are
flattened into a row of steps. An engine may skip any step and forget what it writes, which only tells less.

The row ends where `self` may escape, since a claim about a method must hold for that unfinished object too.
"""

from __future__ import annotations

import ast
import dataclasses
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.contracts import contracts_of
from ruleproof.declarations.footprints import footprint_of, parameters_of, plain_method
from ruleproof.declarations.functions import declaration_of
from ruleproof.declarations.lazy import signature_of
from ruleproof.declarations.schemas.model import MISSING, Member, Schema
from ruleproof.declarations.schemas.reading import schema_of
from ruleproof.declarations.sources import place_of
from ruleproof.declarations.types.annotations import init_var_type, record_type
from ruleproof.declarations.types.bounds import is_narrowed
from ruleproof.declarations.types.model import Opaque, Type, is_frozen, outline
from ruleproof.project.claims.coverage import unvalidated_writes
from ruleproof.project.constancy.objects import SCALARS
from ruleproof.project.constancy.program import forced_writes, is_made_bare, made_unvalidated, writes_to_field
from ruleproof.project.constancy.units import CONSTRUCTORS, is_plain_class
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.monitor import unchecked

Slot = tuple[int, str]
"""A variable, by the number of its frame and its name. Two numbers stand for no frame."""
FIELD, ARGUMENT = -1, -2
RESULT = "return"


@dataclass(frozen=True, eq=False)
class Frame:
    number: int
    function: Any
    receiver: str | None


@dataclass(frozen=True, eq=False)
class Run:
    """Run these statements. What they return goes to the frame's `RESULT`."""

    frame: Frame
    nodes: tuple[ast.stmt, ...]
    reads: frozenset[Slot]
    writes: frozenset[Slot]


@dataclass(frozen=True)
class Copy:
    target: Slot
    source: Slot | None = None
    """With None, nothing is known of the target any more."""


@dataclass(frozen=True, eq=False)
class Constant:
    target: Slot
    value: object


@dataclass(frozen=True, eq=False)
class Demand:
    """A precondition, with the variable for each of its parameters."""

    function: Callable[..., object]
    arguments: Mapping[str, Slot]


Step = Run | Copy | Constant | Demand


@dataclass(frozen=True, eq=False)
class Construction:
    cls: type
    parameters: Mapping[str, Type | None]
    steps: tuple[Step, ...]
    kept: tuple[str, ...]
    stored: Mapping[str, str]
    """For a parameter whose argument the object still has, the field that holds it."""

    @property
    def premise(self) -> str:
        if not self.kept:
            return f"each {self.cls.__name__} has passed its validators"
        return f"each {self.cls.__name__} keeps what its constructor gave it in {', '.join(self.kept)}"


@cache
def construction_of(cls: type) -> Construction | None:
    """None if the constructor tells no more than the types of the fields do."""
    record = record_type(cls)
    if not is_plain_class(cls):
        return None
    schema = schema_of(cls)
    only_stores = dataclasses.is_dataclass(cls) and _is_generated(cls) and not hasattr(cls, "__post_init__")
    # `is_made_bare` reads the whole program, so it is asked only where the answer matters.
    if (only_stores and schema is None) or is_made_bare(cls) or record.why_not_an_input:
        return None
    kept = tuple(
        name for name, each in record.fields.items() if not each.holds_mutable and is_kept(cls, name)
    )
    if schema is not None:
        return _of_schema(schema, kept)
    if not kept:
        return None
    flat = _Flattening(cls)
    parameters = _parameters(cls)
    flat.initialize(cls.__mro__, {name: (ARGUMENT, name) for name in parameters})
    stored = {
        name: field
        for name, field in _stored(parameters, flat.steps, kept).items()
        if not _changes_class(parameters[name], record.fields[field])
    }
    return Construction(cls, parameters, tuple(flat.steps), kept, stored)


def _changes_class(given: Type | None, held: Type) -> bool:
    """Whether an input's field has another class than the argument had, as an `int` has for a `bool`."""
    own, others = (_classes_in(each) if each else set() for each in (given, held))
    return any(
        other in each.__mro__ or (issubclass(each, int) and other is float)
        for each in own - others
        for other in others
    )


def _classes_in(described: Type) -> set[type]:
    found = ([each.annotation] if type(each) is Opaque else outline(each) for each in described.walk())
    return {each for row in found for each in row if isinstance(each, type)}


def _stored(parameters: Iterable[str], steps: list[Step], kept: Iterable[str]) -> dict[str, str]:
    origins = _origins(parameters, steps)
    return {origins[FIELD, name]: name for name in kept if (FIELD, name) in origins}


def _of_schema(schema: Schema, kept: tuple[str, ...]) -> Construction | None:
    """The parameters are the values that the library gives the fields, before it calls the validators."""
    cls, members, flat = schema.cls, schema.members.values(), _Flattening(schema.cls)
    has_code = schema.finishers or any(each.validators or each.converter for each in members)
    if (
        not has_code
        or schema.is_opaque
        or made_unvalidated(cls)
        or any(_may_escape(cls, e) for e in schema.hooks)
    ):
        return None
    parameters: dict[str, Type | None] = dict.fromkeys(schema.members)
    current = {}
    for each in members:
        is_given = each.keyword or each.has_factory or each.default is not MISSING
        flat.steps.append(Copy((FIELD, each.name), (ARGUMENT, each.name) if is_given else None))
        if (
            each.name in kept
            and each.keyword
            and not each.has_factory
            and (kind := _input_of(each.converter))
        ):
            parameters[each.name] = kind
            flat.steps.append(Copy((FIELD, each.name), flat.inline(each.converter, [(ARGUMENT, each.name)])))
        # Each value that a field is given later passes its validators too, whatever the others are by then.
        is_immutable = not record_type(cls).fields[each.name].holds_mutable
        if each.name not in kept and is_immutable and not unvalidated_writes(schema, each):
            current[key := f"{each.name} now"], parameters[key] = each.name, None
            flat.validate(schema, each, (ARGUMENT, key), has_receiver=False)
    for each in members:
        flat.validate(schema, each, (FIELD, each.name), has_receiver=True)
    for finisher in schema.finishers:
        flat.enter(finisher, {}, next((base for base in cls.__mro__ if finisher in vars(base).values()), cls))
    stored = _stored(parameters, flat.steps, kept) | current
    return Construction(cls, parameters, tuple(flat.steps), kept, stored)


def _accepts(validator: Any, default: object) -> bool:
    """pydantic does not validate a default, so a validator tells something only if that would pass too."""
    try:
        with unchecked():
            return type(default).__hash__ is not None and validator(default) is default
    except Exception:  # The user's code may raise anything.
        return False


def _may_escape(cls: type, hook: Any) -> bool:
    plain = plain_method(hook)
    if plain is None or not (names := parameters_of(plain[1])):
        return True
    return footprint_of(cls, plain[1].body, names[0]).escapes


def _input_of(converter: Any) -> Type | None:
    """The type that a converter of the user's declares for its argument."""
    if (plain := plain_method(converter)) is None or len(names := parameters_of(plain[1])) != 1:
        return None
    return declaration_of(converter).parameter_types.get(names[0])


def is_kept(cls: type, name: str) -> bool:
    writes = (forced_writes if is_frozen(cls) else writes_to_field)(cls, name)
    return all(each.is_on_new_self and each.name == name and not each.is_deletion for each in writes)


def _is_generated(owner: Any) -> bool:
    return place_of(inspect.unwrap(owner.__init__)).file.startswith("<string>")


def _named_parameters(method: Any) -> list[inspect.Parameter]:
    found = list(signature_of(method).parameters.values())[1:]
    return [each for each in found if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]


def _parameters(cls: Any) -> dict[str, Type | None]:
    """A parameter has no type here if its default lies outside the one that it declares."""
    if not inspect.isfunction(cls.__init__):
        return {}
    declared = declaration_of(cls.__init__).parameter_types
    found: dict[str, Type | None] = {}
    for each in _named_parameters(cls.__init__):
        if hasattr(cls, "__dataclass_fields__") and _is_generated(cls):
            has_factory = type(each.default).__name__ == "_HAS_DEFAULT_FACTORY_CLASS"
            expected = None if has_factory else init_var_type(cls, each.name)
            # Bounds are checked of the field that results, so its argument may lie outside them.
            expected = None if expected is None or is_narrowed(expected) else expected
        else:
            expected = declared.get(each.name)
        is_met = each.default is each.empty or (expected is not None and _fits(each.default, expected))
        found[each.name] = expected if is_met else None
    return found


def _fits(value: object, expected: Type) -> bool:
    try:
        return checker(expected)(value)
    except Exception:  # A predicate of the type has raised.
        return False


def _origins(parameters: Iterable[str], steps: Iterable[Step]) -> dict[Slot, str]:
    """The variables that hold an argument as it was given, when all the steps are done."""
    origins = {(ARGUMENT, name): name for name in parameters}
    for step in steps:
        if isinstance(step, Copy) and step.source in origins:
            origins[step.target] = origins[step.source]
        elif not isinstance(step, Demand):
            for slot in step.writes if isinstance(step, Run) else [step.target]:
                origins.pop(slot, None)
    return origins


class _Flattening:
    def __init__(self, cls: type) -> None:
        self.cls, self.steps, self.frames, self.has_escaped = cls, list[Step](), 0, False

    def give_up(self) -> None:
        self.has_escaped = True
        self.steps += [Copy((FIELD, name)) for name in record_type(self.cls).fields]

    def initialize(self, bases: tuple[type, ...], given: Mapping[str, Slot]) -> None:
        """Add the first `__init__` of these classes."""
        owner: Any = next(base for base in bases if "__init__" in vars(base))
        if owner is object:
            return
        if "__dataclass_fields__" not in vars(owner) or not _is_generated(owner):
            return self.enter(owner.__init__, given, owner)
        for field in dataclasses.fields(owner):
            self.steps.append(Copy((FIELD, field.name), given.get(field.name)))
        if hasattr(owner, "__post_init__"):
            fields = {each.name for each in dataclasses.fields(owner)}
            taken = {each.name for each in _named_parameters(owner.__init__)} - fields
            passed = [given.get(name) for name in owner.__dataclass_fields__ if name in taken]
            self.call("__post_init__", self.cls.__mro__, passed)
        return None

    def call(self, name: str, bases: tuple[type, ...], arguments: list[Slot | None]) -> None:
        owner = next(base for base in bases if name in vars(base))
        if (plain := plain_method(method := vars(owner)[name])) is None:
            return self.give_up()
        pairs = zip(parameters_of(plain[1])[1:], arguments, strict=False)
        return self.enter(method, {key: slot for key, slot in pairs if slot}, owner)

    def enter(self, method: Any, given: Mapping[str, Slot], owner: type) -> None:
        plain = plain_method(method)
        if plain is None or self.has_escaped or not parameters_of(plain[1]) or declaration_of(method).fault:
            return self.give_up()
        node = plain[1]
        frame = self.frame(method, given, parameters_of(node)[0])
        for at, statement in enumerate(node.body):
            if any(isinstance(each, ast.Return) for each in ast.walk(statement)):
                return self.run(frame, node.body[at:])
            if not self._calls_a_base(frame, statement, owner):
                self.run(frame, [statement])
        return None

    def validate(self, schema: Schema, member: Member, value: Slot, *, has_receiver: bool) -> None:
        for each in member.validators:
            if not schema.is_pydantic:
                self.inline(each, [None, None, value], has_receiver=has_receiver)
            elif member.default is MISSING or _accepts(each, member.default):
                self.inline(getattr(each, "__func__", each), [*[None] * inspect.ismethod(each), value])

    def inline(
        self, function: Any, arguments: list[Slot | None], *, has_receiver: bool = False
    ) -> Slot | None:
        """Add the call of a function that cannot assign a kept field. Gives the place of its result."""
        if (plain := plain_method(function)) is None or declaration_of(function).fault:
            return None
        names, body = parameters_of(plain[1]), plain[1].body
        given = {name: slot for name, slot in zip(names, arguments, strict=False) if slot}
        frame, had_escaped = self.frame(function, given, names[0] if has_receiver else None), self.has_escaped
        returns = (any(isinstance(each, ast.Return) for each in ast.walk(part)) for part in body)
        last = next((at for at, has_one in enumerate(returns) if has_one), len(body))
        for nodes in (*([each] for each in body[:last]), body[last:]):
            self.run(frame, nodes)
        self.has_escaped = self.has_escaped if has_receiver else had_escaped
        return frame.number, RESULT

    def frame(self, method: Any, given: Mapping[str, Slot], receiver: str | None) -> Frame:
        """Bind the arguments, and demand the preconditions."""
        self.frames += 1
        frame = Frame(self.frames, inspect.unwrap(method), receiver)
        names = [name for name in signature_of(method).parameters if name != receiver]
        self.steps += [Copy((frame.number, name), given.get(name)) for name in names]
        contracts = contracts_of(method)
        for each in contracts.preconditions if len(contracts.alternatives) == 1 else ():
            if set(each.parameters) <= set(given):
                self.steps.append(Demand(each.function, {name: given[name] for name in each.parameters}))
        return frame

    def run(self, frame: Frame, nodes: list[ast.stmt]) -> None:
        found = footprint_of(self.cls, nodes, frame.receiver)
        self.has_escaped |= found.escapes
        if self.has_escaped:
            attributes = [
                each for node in nodes for each in ast.walk(node) if isinstance(each, ast.Attribute)
            ]
            if any(each.attr in CONSTRUCTORS for each in attributes):
                self.give_up()
            stored = {each.attr for each in attributes if not isinstance(each.ctx, ast.Load)}
            # Reflection names a field by a string. One that it computes keeps no field.
            texts = (
                each.value for node in nodes for each in ast.walk(node) if isinstance(each, ast.Constant)
            )
            stored |= {each for each in texts if isinstance(each, str)}
            self.steps += [Copy((FIELD, name)) for name in record_type(self.cls).fields if name in stored]
            self.steps.append(Copy((frame.number, RESULT)))
            return

        def slots(names: set[str], fields: set[str]) -> frozenset[Slot]:
            return frozenset([*((frame.number, each) for each in names), *((FIELD, each) for each in fields)])

        reads, writes = slots(found.reads, found.fields_read), slots(found.writes, found.fields_written)
        match nodes:
            case [ast.Assign([target], ast.Name(name)) | ast.AnnAssign(target, _, ast.Name(name))] if (
                isinstance(target, ast.Attribute)
                and writes == {(FIELD, target.attr)}
                and reads == {(frame.number, name)}
                and name in frame.function.__code__.co_varnames
                and inspect.getattr_static(self.cls, "__setattr__") is object.__setattr__
            ):
                self.steps.append(Copy((FIELD, target.attr), (frame.number, name)))
            case _:
                self.steps.append(Run(frame, tuple(nodes), reads, writes | {(frame.number, RESULT)}))

    def _calls_a_base(self, frame: Frame, statement: ast.stmt, owner: type) -> bool:
        """Add the steps of `super().__init__(…)` or `Base.__init__(self, …)`, if the statement is that."""
        order = self.cls.__mro__
        match statement:
            case ast.Expr(
                ast.Call(ast.Attribute(ast.Call(ast.Name("super"), []), name), arguments, keywords)
            ):
                bases = order[order.index(owner) + 1 :]
            case ast.Expr(
                ast.Call(ast.Attribute(ast.Name(base), name), [ast.Name(first), *arguments], keywords)
            ):
                found = frame.function.__globals__.get(base)
                bases = found.__mro__ if first == frame.receiver and any(found is e for e in order) else ()
            case _:
                return False
        home = next((each for each in bases if name in vars(each)), None)
        if name not in CONSTRUCTORS or home is None or self.has_escaped:
            return False
        if home is object:
            return True
        is_spread = any(isinstance(each, ast.Starred) for each in arguments)
        slots = [self._argument(frame, each, statement) for each in arguments]
        named = {each.arg: self._argument(frame, each.value, statement) for each in keywords}
        if name != "__init__":
            self.call(name, bases, [] if is_spread else [*slots])
            return True
        parameters = _named_parameters(vars(home)[name])
        by_position = (each.name for each in parameters if each.kind is not each.KEYWORD_ONLY)
        given = {} if is_spread else dict(zip(by_position, slots, strict=False))
        given |= {each.name: named[each.name] for each in parameters if each.name in named}
        for each in parameters if not is_spread and None not in named else ():
            if each.name not in given and type(each.default) in SCALARS:
                given[each.name] = frame.number, f"the default {len(self.steps)}"
                self.steps.append(Constant(given[each.name], each.default))
        self.initialize(bases, given)
        return True

    def _argument(self, frame: Frame, value: ast.expr, statement: ast.stmt) -> Slot:
        slot = frame.number, f"the argument {len(self.steps)}"
        if isinstance(value, ast.Name) and value.id in set(frame.function.__code__.co_varnames) - {
            frame.receiver
        }:
            self.steps.append(Copy(slot, (frame.number, value.id)))
        else:
            inner = value.value if isinstance(value, ast.Starred) else value
            self.run(frame, [ast.copy_location(ast.Return(inner), statement)])
            self.has_escaped |= isinstance(inner, ast.Name) and inner.id == frame.receiver
            self.steps.append(Copy(slot, (frame.number, RESULT)))
        return slot
