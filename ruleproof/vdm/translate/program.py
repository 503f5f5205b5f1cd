"""What the translations of all the definitions of one spec share."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from typing import NamedTuple

from ruleproof.vdm.python.layout import Block
from ruleproof.vdm.python.names import RESERVED_ATTRIBUTES, Names
from ruleproof.vdm.syntax.embedded import Annotation
from ruleproof.vdm.syntax.tree import Node, Position, VdmError
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.effects import Component, Effects, initial_value
from ruleproof.vdm.types.model import Record, Type
from ruleproof.vdm.types.modules import Definition, Module, Modules
from ruleproof.vdm.types.resolution import Resolver, Signature, type_variables

MOST_INSTANCES = 500
_LONGEST_TYPE = 2000
CHOOSE = "choose"
"""A definition that makes a free choice of any kind counts as using this name."""


class Phase(IntEnum):
    TYPE = auto()
    ROUTINE = auto()
    VALUE = auto()
    MACHINE = auto()


@dataclass(eq=False)
class Chunk:
    phase: Phase
    at: Position
    block: Block
    defines: list[str]
    uses: Collection[str]
    needs: Collection[str] = ()
    """These names have to be defined before the chunk runs."""
    node: Node | None = None
    """The chunk takes the comments of this definition."""
    module: Module | None = None


class Subject(NamedTuple):
    title: str
    at: Position
    proviso: str | None = None
    """This says why a proof of the claim covers less than the definition."""
    loose_value: str | None = None
    """This names a value that the claim uses and that may have been chosen. With None there is none."""


@dataclass(eq=False)
class Instance:
    """A function or an operation, at given types if it is polymorphic."""

    definition: Definition
    given: dict[str, Type]
    signature: Signature
    python: str
    title: str
    closed: frozenset[Component] = frozenset()
    """In a copy of an operation, this is what its callers may not write. Writing it is an error."""


@dataclass
class Program:
    modules: Modules
    is_mixed: bool = False
    """Truth values become `vdm.Truth`, since they may be compared with numbers and Python has `True == 1`."""
    is_run: bool = False
    """The translation is only run, so sets are taken in order and a state may start undefined."""
    settable: Collection[str] = ()
    loop_annotations: Mapping[Position, list[Annotation]] = field(default_factory=dict)
    must_be_mixed: bool = False
    """A truth value and a number may be compared, so the translation must be made with `is_mixed`."""
    place: Position | None = None
    """What was translated last, for an error that has no place of its own."""
    chunks: list[Chunk] = field(default_factory=list)
    subjects: dict[str, Subject] = field(default_factory=dict)
    pending: deque[Instance] = field(default_factory=deque)
    failed_values: dict[Node, VdmError] = field(default_factory=dict)
    value_types: dict[Node, dict[str, Type] | None] = field(default_factory=dict)
    """A value definition maps to None while it is being translated."""
    annotations: dict[Type, str] = field(default_factory=dict)
    starts: dict[Definition, str] = field(default_factory=dict)
    """Each state with a single initial value maps to the name of that value."""

    def __post_init__(self) -> None:
        self.resolver = Resolver(self.modules)
        self.effects = Effects(self.modules)
        self.quotes = Names(("name", "value", *RESERVED_ATTRIBUTES))
        self.quote_class = "Quote"
        self.closed_quotes: dict[object, str] = {}
        """The quotes whose class has been loaded, each with the name of that class."""
        self.states = [module.state for module in self.modules.own if module.state is not None]
        self.world = self._world()
        self._instances: dict[tuple[Definition, tuple[Type, ...]], Instance] = {}
        self._restricted: dict[tuple[Definition, frozenset[Component]], Instance] = {}
        self._compared: set[tuple[Type, Type]] = set()

    def close_quotes(self, next_class: str) -> None:
        """An enum takes no more members once it is loaded, so later quotes go into another."""
        self.closed_quotes = dict.fromkeys(self.quotes.given, self.quote_class) | self.closed_quotes
        self.quote_class = next_class

    def record(self, state: Definition) -> Record:
        found = self.resolver.defined(state)
        assert isinstance(found, Record)
        return found

    def _world(self) -> Record | None:
        """Operations take and return this type: the one state, or a record of the states of all modules."""
        if len(self.states) < 2:
            return self.record(self.states[0]) if self.states else None
        names = Names(RESERVED_ATTRIBUTES)
        parts = [
            types.Field(each.module.name, names.of(each, each.module.name), self.record(each), each.node)
            for each in self.states
        ]
        return Record("System", self.resolver.globals.of("world", "System"), fields=parts)

    def state_of(self, module: Module) -> Record | None:
        return None if module.state is None else self.record(module.state)

    def takes_world(self, operation: Definition) -> bool:
        """Conditions that call operations need more than the state of their own module."""
        return self.effects.needs_state(operation.node.parts[-1], operation.module)

    def may_be_unset(self, state: Definition) -> bool:
        return self.is_run and initial_value(state.node) is None

    def note_comparison(self, a: Type, b: Type) -> None:
        """Note that values of these types may be compared, or that one may be taken for the other."""
        if self.resolver.has_boxes and (box := types.clashing_box(a, b)) is not None:
            raise types.Clash(f"mixing {box}, which has `eq`, with values of another type")
        if (a, b) not in self._compared and not self.must_be_mixed:
            self._compared.add((a, b))
            pairs = map(set, types.aligned_pairs(a, b))
            numbers = {*types.NUMBERS, types.ANY}
            self.must_be_mixed = any(types.BOOL in pair and pair & numbers for pair in pairs)

    def instance(self, definition: Definition, arguments: tuple[Type, ...], at: Position) -> Instance:
        """The instance at `int` has the function's own name, and is its claim."""
        if (definition, arguments) not in self._instances:
            resolver, variables = self.resolver, type_variables(definition.node)
            if len(variables) != len(arguments):
                wanted = f"[{', '.join(variables)}]" if variables else "no types"
                raise VdmError(at, f"{definition.name} takes {wanted}; a use of it gives a type for each")
            listed = ", ".join(map(str, arguments))
            count = sum(bool(given) for _, given in self._instances)
            if count > MOST_INSTANCES or len(listed) > _LONGEST_TYPE:
                raise VdmError(at, f"polymorphic functions may be used at {MOST_INSTANCES} types in all")
            python, title = resolver.python(definition), self.modules.title(definition)
            if any(each != types.INT for each in arguments):
                title += f"[{listed}]"
                name = re.sub(r"\W+", "_", title).strip("_")[:60]
                python = resolver.globals.of((definition, arguments), name, title)
            given = dict(zip(variables, arguments, strict=True))
            signature = resolver.signature(definition.node, definition.module, given)
            self._instances[definition, arguments] = Instance(definition, given, signature, python, title)
            self.pending.append(self._instances[definition, arguments])
        return self._instances[definition, arguments]

    def restricted(self, instance: Instance, closed: frozenset[Component]) -> Instance:
        """Give the operation as it is for a caller that may not write these parts of the state."""
        if not (closed := closed & self.effects.writes.get(instance.definition, set())):
            return instance
        if (key := (instance.definition, closed)) not in self._restricted:
            if len(self._restricted) >= MOST_INSTANCES:
                cause = f"operations may be called under {MOST_INSTANCES} different `ext` clauses in all"
                raise instance.definition.node.error(cause)
            kept = "_".join(sorted(name for _, name in closed))
            name = re.sub(r"\W+", "_", f"{instance.python}_keeping_{kept}")[:60]
            python = self.resolver.globals.of(key, name, instance.title)
            self._restricted[key] = replace(instance, python=python, closed=closed)
            self.pending.append(self._restricted[key])
        return self._restricted[key]

    def derived(self, prefix: str, python: str) -> str:
        names = self.resolver.globals
        return names.of((prefix, python), prefix + python, prefix + names.titles.get(python, python))

    @property
    def listed_starts(self) -> str:
        """This name holds the initial states, where no equation gives them."""
        return self.resolver.globals.of("starts", "starts")

    def qualify(self, python: str, proviso: str) -> None:
        subject = self.subjects[python]
        self.subjects[python] = subject._replace(proviso="; ".join(filter(None, [subject.proviso, proviso])))
