"""The translation of one definition: its variables, its view of the state, and the names that it uses."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from ruleproof.vdm import annotations as annotating
from ruleproof.vdm import code, conversions, expressions, types
from ruleproof.vdm.code import Code
from ruleproof.vdm.meanings import Expr, Mismatch, Routine, Variable
from ruleproof.vdm.modules import Module
from ruleproof.vdm.names import RESERVED, identifier, unlike
from ruleproof.vdm.program import CHOOSE, Chunk, Program
from ruleproof.vdm.resolution import NO_TYPES, Arguments
from ruleproof.vdm.syntax import Node
from ruleproof.vdm.types import Record, Type

T = TypeVar("T")


@dataclass(eq=False)
class Context:
    program: Program
    module: Module
    given: Arguments
    owner: str
    """The Python name of the definition."""
    avoided: set[str]
    """Global names that no variable may hide."""
    is_in_cell: bool = False
    """Whether the state is kept in a list of one, so that a call inside an expression can change it."""
    needs_cell: bool = False
    variables: dict[str, Variable | Routine] = field(default_factory=dict)
    taken: set[str] = field(default_factory=set)
    locals: set[str] = field(default_factory=set)
    uses: dict[str, None] = field(default_factory=dict)
    chunks: list[Chunk] = field(default_factory=list)
    """The local functions, which move to the top level."""
    world: Code | None = None
    own: Code | None = None
    """The state of this module."""
    old: Code | None = None
    cell: Code | None = None
    may_write: bool = False
    last_result: Code | None = None
    """The variable that an operation's result was last put in, and that nothing else knows of."""
    unset: set[Variable] = field(default_factory=set)
    """The variables that may have no value yet."""

    @contextmanager
    def scope(self) -> Iterator[None]:
        variables, taken = dict(self.variables), set(self.taken)
        try:
            yield
        finally:
            self.variables, self.taken = variables, taken

    def inner(self, owner: str) -> Context:
        """For a function that is defined inside this one."""
        return Context(
            self.program,
            self.module,
            self.given,
            owner,
            self.avoided,
            locals=self.locals,
            uses=self.uses,
            chunks=self.chunks,
        )

    def fresh(self, wanted: str) -> str:
        """A Python name that is this scope's alone."""
        found = unlike(identifier(wanted), RESERVED, self.avoided, self.taken)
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

    def see(self, world: Code) -> None:
        """From here on, the state of all the modules is this."""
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

    def type(self, node: Node) -> Type:
        self.admit(found := self.program.resolver.type(node, self.module, self.given))
        return found

    def admit(self, declared: Type) -> None:
        """Any value of this type may turn up, and `?` holds both truth values and numbers."""
        self.program.meet(declared, declared)
        self.program.has_met |= not self.module.is_library and types.ANY in types.inside(declared)

    def annotation(self, meant: Type) -> Code:
        return annotating.annotation(self, meant)

    def expression(self, node: Node) -> Expr:
        try:
            found = expressions.translated(self, node)
        except Mismatch as mismatch:
            if not self.given:
                raise
            # At other types this part of a polymorphic function makes sense, and at these it may never run.
            found = Expr(code.call("vdm.undefined", code.constant(mismatch.cause)), types.NEVER)
        self.program.meet(found.type, found.type)
        return found._replace(code=found.code.located(node.at))

    def value(self, node: Node) -> Expr:
        return conversions.as_value(self, self.expression(node))

    def test(self, node: Node) -> Code:
        return conversions.as_test(self, self.expression(node), node)


def translating(
    program: Program, module: Module, owner: str, action: Callable[[Context], T], given: Arguments = NO_TYPES
) -> T:
    """Runs it again if it turns out that a variable hides a name that it uses, or the state needs a cell."""
    avoided: set[str] = set()
    is_in_cell = False
    while True:
        cx = Context(program, module, given, owner, avoided, is_in_cell)
        result = action(cx)
        hidden = cx.locals & cx.uses.keys()
        if not hidden and (is_in_cell or not cx.needs_cell):
            program.chunks += cx.chunks
            return result
        avoided |= hidden
        is_in_cell |= cx.needs_cell
