"""The translation of one definition: its variables, its view of the state, and the names that it uses."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.python.layout import Block
from ruleproof.vdm.python.names import RESERVED, identifier, unique
from ruleproof.vdm.syntax.tree import Node, Position, VdmError
from ruleproof.vdm.translate.program import CHOOSE, Chunk, Program
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.effects import Component, field_names
from ruleproof.vdm.types.model import BOOL, Record, Type
from ruleproof.vdm.types.modules import Definition, Module
from ruleproof.vdm.types.resolution import Arguments


class Mismatch(VdmError):
    """No value of an expression's type suits the place where it stands."""


class Expr(NamedTuple):
    code: Code
    type: Type
    is_test: bool = False
    """The code gives a Python `bool`, which the spec's own truth values need not be."""


def truth(test: Code) -> Expr:
    return Expr(test, BOOL, is_test=True)


@dataclass(eq=False)
class Variable:
    python: str
    type: Type
    is_assignable: bool = False
    is_used: bool = False

    def read(self) -> Expr:
        self.is_used = True
        return Expr(code.name(self.python), self.type)


@dataclass(eq=False)
class Routine:
    """A function whose `def` takes its captured variables, and then all its groups of parameters at once."""

    title: str
    python: str
    groups: list[list[Type]]
    result: Type
    is_test: bool = False
    captured: tuple[Variable, ...] = ()
    operation: Definition | None = None
    world: Code | None = None
    """A function that calls a `pure` operation takes this state before all else."""

    def leading(self) -> list[Code]:
        """The arguments that no call in the spec shows."""
        return [*filter(None, [self.world]), *(each.read().code for each in self.captured)]


@dataclass(eq=False)
class Context(ABC):
    program: Program
    module: Module
    given: Arguments
    """In a polymorphic function, these are the types of its instance."""
    owner: str
    avoided: set[str]
    """No variable may hide these global names."""
    is_in_cell: bool = False
    """The state is kept in a list of one, so that a call inside an expression can change it."""
    needs_cell: bool = False
    block: Block = field(default_factory=Block)
    variables: dict[str, Variable | Routine] = field(default_factory=dict)
    taken: set[str] = field(default_factory=set)
    locals: set[str] = field(default_factory=set)
    uses: dict[str, None] = field(default_factory=dict)
    chunks: list[Chunk] = field(default_factory=list)
    """Local functions are lifted to the top level as chunks of their own."""
    world: Code | None = None
    """This is the state of all the modules, where an operation can see it."""
    own: Code | None = None
    """This is the state of the definition's own module."""
    old: Code | None = None
    """In a postcondition, this is the module's state before the operation."""
    old_variables: dict[str, Variable] = field(default_factory=dict)
    """In a specification statement's postcondition, these are the `dcl` variables before it."""
    cell: Code | None = None
    may_write: bool = False
    is_function: bool = False
    routine: Node | None = None
    """The function or operation of a module whose body this is."""
    closed: frozenset[Component] = frozenset()
    """Neither the running operation nor those that it calls may write these parts of the state."""
    last_result: Code | None = None
    """This variable holds the result of the latest call of an operation, and nothing else refers to it."""
    unset: set[Variable] = field(default_factory=set)
    """These variables may have no value yet."""

    @abstractmethod
    def expression(self, node: Node) -> Expr:
        """Translate any expression to a Python expression."""

    @abstractmethod
    def returning(self, body: Node, result: Type | None) -> None:
        """Add statements that return the value of an expression. With no type, that is a Python `bool`."""

    @abstractmethod
    def value_type(self, definition: Definition, at: Position) -> Type:
        """Give the type of a module's value, which may mean translating its definition first."""

    def value(self, node: Node) -> Expr:
        return self.as_value(self.expression(node))

    def as_value(self, found: Expr) -> Expr:
        """Turn a Python `bool` into the spec's own truth value, where the two differ."""
        if not (found.is_test and self.program.is_mixed):
            return found
        return Expr(code.conditional([(found.code, self.boolean(True))], self.boolean(False)), BOOL)

    def boolean(self, value: bool) -> Code:
        return code.name(f"vdm.Truth.{str(value).lower()}") if self.program.is_mixed else code.constant(value)

    @contextmanager
    def scope(self) -> Iterator[None]:
        variables, taken = dict(self.variables), set(self.taken)
        try:
            yield
        finally:
            self.variables, self.taken = variables, taken

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Inside an operation, translate a condition, which may not change the state."""
        outer, self.may_write, self.cell = (self.may_write, self.cell), False, None
        try:
            yield
        finally:
            self.may_write, self.cell = outer

    def inner(self, owner: str) -> Self:
        inner = type(self)(self.program, self.module, self.given, owner, self.avoided)
        inner.locals, inner.uses, inner.chunks = self.locals, self.uses, self.chunks
        inner.is_function = self.is_function
        return inner

    def fresh(self, wanted: str) -> str:
        found = unique(identifier(wanted), RESERVED, self.avoided, self.taken)
        self.taken.add(found)
        self.locals.add(found)
        return found

    def declare(self, name: str, declared: Type) -> Variable:
        self.variables[name] = variable = Variable(self.fresh(name), declared)
        return variable

    def use(self, python: str) -> Code:
        self.uses[python] = None
        return code.name(python)

    def note_choice(self) -> None:
        self.use(CHOOSE)

    def set_world(self, world: Code) -> None:
        self.world, self.own = world, self.part_of(world)

    def part_of(self, world: Code) -> Code | None:
        program = self.program
        if self.module.state is None or program.world is None:
            return None
        part = program.world.named(self.module.name) if len(program.states) > 1 else None
        return world if part is None else world.dot(part.python)

    @property
    def state(self) -> Record | None:
        return self.program.state_of(self.module)

    def may_name_state(self, node: Node) -> bool:
        """Say whether an expression may name the module's state, or a field of it."""
        names = {each.rpartition("`")[2] for each in node.mentions() if each not in self.variables}
        return self.state is not None and not names.isdisjoint([self.state.name, *field_names(self.module)])

    def type(self, node: Node) -> Type:
        self.admit(found := self.program.resolver.type(node, self.module, self.given))
        return found

    def admit(self, declared: Type) -> None:
        """Any value of this type may turn up, and `?` holds both truth values and numbers."""
        self.program.note_comparison(declared, declared)
        self.program.must_be_mixed |= not self.module.is_library and types.ANY in types.components(declared)
