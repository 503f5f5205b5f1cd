"""What the translations of all the definitions of one spec share."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import NamedTuple

from ruleproof.vdm import types
from ruleproof.vdm.effects import Effects, initial_value
from ruleproof.vdm.layout import Block
from ruleproof.vdm.modules import Definition, Module, Modules
from ruleproof.vdm.names import NO_ATTRIBUTES, Names
from ruleproof.vdm.resolution import Resolver, Signature, type_variables
from ruleproof.vdm.syntax import Node, Position, VdmError
from ruleproof.vdm.types import Record, Type

MOST_INSTANCES = 500
_LONGEST_TYPE = 2000
CHOOSE = "choose"
"""It is among the names that a definition uses if that makes a free choice of any kind."""


class Phase(IntEnum):
    TYPE = auto()
    ROUTINE = auto()
    VALUE = auto()
    MACHINE = auto()


@dataclass(eq=False)
class Chunk:
    """Some top-level statements of the Python module."""

    phase: Phase
    at: Position
    block: Block
    defines: list[str]
    uses: Collection[str]
    needs: Collection[str] = ()
    """Those of the names that it uses which have to be defined before it."""
    node: Node | None = None
    """The definition whose comments it takes."""
    module: Module | None = None


class Subject(NamedTuple):
    """What a claim of the translation is in the spec."""

    title: str
    at: Position
    proviso: str | None = None
    """Why a proof of it covers less than the definition."""


@dataclass(eq=False)
class Instance:
    """A function or an operation, at given types if it is polymorphic."""

    definition: Definition
    given: dict[str, Type]
    signature: Signature
    python: str
    title: str


@dataclass
class Program:
    modules: Modules
    is_mixed: bool = False
    """Whether truth values and numbers can meet, so that the former cannot be Python's."""
    is_run: bool = False
    """Whether it is only run, in which case sets are taken in order and a state may start undefined."""
    settable: Collection[str] = ()
    has_met: bool = False
    """Whether they were found to meet."""
    chunks: list[Chunk] = field(default_factory=list)
    subjects: dict[str, Subject] = field(default_factory=dict)
    pending: deque[Instance] = field(default_factory=deque)
    value_types: dict[Node, dict[str, Type] | None] = field(default_factory=dict)
    annotations: dict[Type, str] = field(default_factory=dict)
    starts: dict[Definition, str] = field(default_factory=dict)
    """The name of the one initial value of each state that has one."""

    def __post_init__(self) -> None:
        self.resolver = Resolver(self.modules)
        self.effects = Effects(self.modules)
        self.quotes = Names(("name", "value", *NO_ATTRIBUTES))
        self.states = [module.state for module in self.modules.own if module.state is not None]
        self.world = self._world()
        self.translate_value: Callable[[Definition], None] = lambda definition: None
        self._instances: dict[tuple[Definition, tuple[Type, ...]], Instance] = {}
        self._compared: set[tuple[Type, Type]] = set()

    def record(self, state: Definition) -> Record:
        found = self.resolver.defined(state)
        assert isinstance(found, Record)
        return found

    def _world(self) -> Record | None:
        """What operations take and return: the one state, or a record of those of all the modules."""
        if len(self.states) < 2:
            return self.record(self.states[0]) if self.states else None
        names = Names(NO_ATTRIBUTES)
        parts = [
            types.Field(each.module.name, names.of(each, each.module.name), self.record(each), each.node)
            for each in self.states
        ]
        return Record("System", self.resolver.globals.of("world", "System"), fields=parts)

    def state_of(self, module: Module) -> Record | None:
        return None if module.state is None else self.record(module.state)

    def takes_world(self, operation: Definition) -> bool:
        """Whether its conditions call operations, and so need more than the state of their own module."""
        return self.effects.needs_state(operation.node.parts[-1], operation.module)

    def may_be_unset(self, state: Definition) -> bool:
        return self.is_run and initial_value(state.node) is None

    def meet(self, a: Type, b: Type) -> None:
        """Values of these types may be compared, or one taken for the other."""
        if (a, b) not in self._compared and not self.has_met:
            self._compared.add((a, b))
            pairs = map(set, types.encounters(a, b))
            self.has_met = any(types.BOOL in pair and pair & {*types.NUMBERS, types.ANY} for pair in pairs)

    def instance(self, definition: Definition, arguments: tuple[Type, ...], at: Position) -> Instance:
        """The instance at `int` has the function's own name, and is its claim."""
        if (definition, arguments) not in self._instances:
            resolver, variables = self.resolver, type_variables(definition.node)
            if len(variables) != len(arguments):
                wanted = f"[{', '.join(variables)}]" if variables else "no types"
                raise VdmError(at, f"{definition.name} takes {wanted}; a use of it gives a type for each")
            listed = ", ".join(map(str, arguments))
            if (
                sum(bool(given) for _, given in self._instances) > MOST_INSTANCES
                or len(listed) > _LONGEST_TYPE
            ):
                raise VdmError(at, f"polymorphic functions may be used at {MOST_INSTANCES} types in all")
            python, title = resolver.python(definition), resolver.title(definition)
            if any(each != types.INT for each in arguments):
                title += f"[{listed}]"
                python = resolver.globals.of(
                    (definition, arguments), re.sub(r"\W+", "_", title).strip("_")[:60]
                )
            given = dict(zip(variables, arguments, strict=True))
            signature = resolver.signature(definition.node, definition.module, given)
            self._instances[definition, arguments] = Instance(definition, given, signature, python, title)
            self.pending.append(self._instances[definition, arguments])
        return self._instances[definition, arguments]

    def derived(self, prefix: str, python: str) -> str:
        return self.resolver.globals.of((prefix, python), prefix + python)

    @property
    def listed_starts(self) -> str:
        """The name of the initial states, where no equation gives them."""
        return self.resolver.globals.of("starts", "starts")

    def qualify(self, python: str, proviso: str) -> None:
        subject = self.subjects[python]
        self.subjects[python] = subject._replace(proviso="; ".join(filter(None, [subject.proviso, proviso])))

    def value_type(self, definition: Definition, at: Position) -> Type:
        pattern, declared, _ = definition.node.parts
        if declared is not None and pattern.kind == "name_pattern" and not definition.module.is_library:
            return self.resolver.type(declared, definition.module)
        self.translate_value(definition)
        if (found := self.value_types[definition.node]) is None:
            raise VdmError(at, f"the value {definition.name} is defined by itself")
        return found[definition.name]
