"""One function of LLVM while it is written.

Each takes the heap, the depth of recursion and its arguments, and returns a word, which is 0 if it gives up.
What is not supported is no error here. It becomes code that gives up, and costs nothing until it is reached.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import FunctionType
from typing import Any, Protocol

from ruleproof.declarations.sources import Place
from ruleproof.engines.explore.concrete.catalog import Catalog
from ruleproof.engines.explore.concrete.runtime import words
from ruleproof.engines.explore.concrete.runtime.words import FALSE, TRUE, Heap, Object
from ruleproof.engines.explore.concrete.scratch import NotCompiled
from ruleproof.engines.explore.concrete.values import Closure, Flag, Known, Row, Scope, Value, Word
from ruleproof.engines.explore.kernels.memory import fields_of
from ruleproof.engines.explore.lowering import WORD, Function, Module, literal

FAILS = "the code raises, or meets a value or an operation that is not compiled"
Build = Callable[["Code", list[Word]], Value]


class Program(Protocol):
    """What the functions of one program share."""

    catalog: Catalog
    module: Module
    kernels: dict[Callable[..., Any], None]
    bound_methods: dict[str, None]
    """The names of the methods that some code takes from an object without calling them."""
    marks: dict[Hashable, int]
    """The number that an object keeps once it has been found to be within a type."""

    def function(self, function: FunctionType, /) -> str:
        """The name of its compiled form, which takes every parameter by position."""

    def dispatcher(self, key: Hashable, arity: int, build: Build, /, *, is_inlined: bool = False) -> str:
        """The name of a function that is built last, when all the classes and functions are known."""

    def constant(self, value: object, /) -> int:
        """The position of an object in the table of constants. Raises `NotCompiled`."""

    def site(self, place: Place | None, reason: str, /) -> int: ...


class Code(Function):
    scope: Scope

    def __init__(self, program: Program) -> None:
        super().__init__(program.module)
        self.program, self.catalog = program, program.catalog
        self.place: Place | None = None
        """The line of the user's code that is being compiled."""
        self.callees: set[str] = set()
        self._exits: dict[int, str] = {}

    # A subclass has these, so that the lower modules can reach the higher.

    def evaluate(self, node: ast.expr) -> Value:
        raise NotImplementedError

    def run(self, statements: Sequence[ast.stmt]) -> None:
        raise NotImplementedError

    def call(self, callee: Value, args: Sequence[Value], kwargs: Mapping[str, Value] = {}) -> Value:
        raise NotImplementedError

    # Giving up

    def _exit(self, reason: str) -> str:
        site = self.program.site(self.place, reason)
        return self._exits.setdefault(site, f"site{site}")

    def demand(self, condition: str, reason: str = FAILS) -> None:
        self.unless(condition, self._exit(reason), is_rare=True)

    def give_up(self, reason: str = FAILS) -> Value:
        self.leave_for(self._exit(reason))
        return Word(str(words.NONE))

    def refuse(self, what: object) -> Value:
        return self.give_up(f"{what} is not compiled")

    def ending(self) -> list[str]:
        """The blocks in which the function gives up."""
        if not self._exits:
            return []
        self.program.kernels[words.note_failure] = None
        sites = ", ".join(f"[{site}, %{label}]" for site, label in self._exits.items())
        return [
            *(f"{label}:\nbr label %failure" for label in self._exits.values()),
            f"failure:\n%site = phi i64 {sites}\ncall i64 @note_failure(i64 %heap, i64 %site)\nret i64 0",
        ]

    @property
    def allocations(self) -> list[str]:
        return self._slots

    def body(self) -> list[str]:
        return [*self.lines, *self.ending()]

    # Calls

    def kernel(self, kernel: Callable[..., Any], *operands: Value | str | int) -> str:
        """Call a kernel. It gets the heap too, if it asks for it."""
        self.program.kernels[kernel] = None
        given = [str(each) if isinstance(each, str | int) else self.word(each) for each in operands]
        given = ["%heap"] * (kernel.__code__.co_varnames[0] == "heap") + given
        return self.emit(f"call i64 @{kernel.__name__}({', '.join(f'i64 {each}' for each in given)})")

    def holds(self, kernel: Callable[..., Any], *operands: Value | str | int) -> str:
        return self.compare("ne", self.kernel(kernel, *operands), 0)

    def checked(self, kernel: Callable[..., Any], *operands: Value | str | int) -> Word:
        return self.unless_failed(self.kernel(kernel, *operands))

    def decided(self, kernel: Callable[..., Any], *operands: Value | str | int) -> Flag:
        return Flag(self.compare("eq", self.checked(kernel, *operands).operand, TRUE))

    def invoke(self, name: str, args: Sequence[Value], reason: str = FAILS) -> Word:
        self.callees.add(name)
        given = "".join([f", i64 {self.word(each)}" for each in args])
        return self.unless_failed(self.emit(f"call i64 {name}(i64 %heap, i64 %deeper{given})"), reason)

    def unless_failed(self, operand: str, reason: str = FAILS) -> Word:
        self.demand(self.compare("ne", operand, 0), reason)
        return Word(operand)

    # Values

    def word(self, value: Value) -> str:
        match value:
            case Word(operand):
                return operand
            case Flag(operand):
                return self.emit(f"select i1 {operand}, i64 {TRUE}, i64 {FALSE}")
            case Row(items) if items:
                return self.allocated(words.TUPLE, items).operand
            case Row():
                return self.word(Known(()))
            case Known(constant):
                try:
                    if (word := self.catalog.word(constant)) is not None:
                        return literal(word, WORD)
                    at = self.program.constant(constant)
                except NotCompiled as problem:
                    return self.word(self.refuse(problem))
                table = self.pointer(
                    self.emit(f"load i64, ptr {self.heap('constants')}, !invariant.load !{{}}")
                )
                return self.emit(f"load i64, ptr {self.cell(table, at)}, !invariant.load !{{}}")
        kind = "a nested function" if isinstance(value, Closure) else "an iterator, a range or a view"
        return self.word(self.refuse(f"{kind} that is stored or passed on"))

    def settled(self, value: Value) -> Value:
        """Give the value in a form that may be used any number of times, or never."""
        return value if isinstance(value, Known | Word | Flag | Row) else Word(self.word(value))

    def truth(self, value: Value) -> str:
        if isinstance(value, Flag):
            return value.operand
        return self.holds(words.truth, value)

    def integer(self, value: Value) -> str:
        """Give the plain number of an int or a bool."""
        word = self.kernel(words.without_bool, value)
        self.demand(self.emit(f"trunc i64 {word} to i1"))
        return self.emit(f"ashr i64 {word}, 1")

    def allocated(self, head: int, items: Sequence[Value], room: int = 0) -> Word:
        operands = list(map(self.word, items))
        made = self.checked(words.new_object, head, len(items), max(room, len(items)))
        for at, each in enumerate(operands):
            self.store(self.field_cell(made.operand, at), each)
        return made

    # Memory

    def pointer(self, address: str) -> str:
        return self.emit(f"inttoptr i64 {address} to ptr")

    def heap(self, name: str) -> str:
        return self.cell(self.pointer("%heap"), fields_of(Heap)[name][0])

    def header(self, word: str, name: str) -> str:
        return self.cell(self.pointer(word), fields_of(Object)[name][0])

    def field_cell(self, word: str, at: int) -> str:
        """The items of a new object, and so the fields of a record, lie right after its header."""
        return self.cell(self.pointer(word), words.HEADER // 8 + at)

    def item(self, word: str, at: int | str) -> Word:
        return self.value_in(self.cell(self.pointer(self.load(self.header(word, "items"))), at))

    def field(self, word: str, at: int) -> Word:
        return self.value_in(self.field_cell(word, at))

    def value_in(self, cell: str) -> Word:
        return Word(self.emit(f"load i64, ptr {cell}, !range !{{i64 1, i64 0}}"))

    def variable_with(self, first: int | str, bits: int = WORD) -> str:
        self.store(slot := self.slot(f"i{bits}"), first, bits)
        return slot

    # Control

    def compare(self, relation: str, a: str, b: int | str) -> str:
        return self.emit(f"icmp {relation} i64 {a}, {b}")

    def negated(self, condition: str) -> str:
        return self.emit(f"xor i1 {condition}, true")

    def leave_for(self, label: str) -> None:
        """Jump, and put whatever is emitted next where it cannot be reached."""
        self.jump(label)
        self.start(self.label())

    @contextmanager
    def when(self, condition: str) -> Iterator[None]:
        self.unless(condition, end := self.label())
        yield
        self.fall_into(end)

    def joining(self, emit: Callable[[Callable[[Value], None]], object]) -> Word:
        """`emit` gets a function that ends a path with a value. A path that it does not end gives up."""
        result, end = self.slot("i64"), self.label()

        def finish(value: Value) -> None:
            self.store(result, self.word(value))
            self.leave_for(end)

        emit(finish)
        self.jump(self._exit(FAILS))
        self.start(end)
        return Word(self.load(result))

    def conjunction(self, parts: Sequence[Callable[[], str]]) -> str:
        """Each part is evaluated only where those before it hold."""
        result, end = self.variable_with(0, 1), self.label()
        for each in parts:
            self.unless(each(), end)
        self.store(result, 1, 1)
        self.fall_into(end)
        return self.load(result, 1)

    def disjunction(self, parts: Sequence[Callable[[], str]]) -> str:
        failing = [lambda each=each: self.negated(each()) for each in parts]
        return self.negated(self.conjunction(failing))

    @contextmanager
    def inside(self, scope: Scope, place: Place | None) -> Iterator[None]:
        outer = getattr(self, "scope", scope), self.place
        self.scope, self.place = scope, place
        yield
        self.scope, self.place = outer

    @contextmanager
    def perhaps(self) -> Iterator[None]:
        """The code in here may be skipped, so what it assigns is not surely bound afterwards."""
        scope, bound = self.scope, set(self.scope.bound)
        yield
        scope.bound = bound

    def count_work(self, amount: str) -> None:
        self.store(self.heap("work"), self.emit(f"add i64 {self.load(self.heap('work'))}, {amount}"))

    @contextmanager
    def without_effects(self) -> Iterator[None]:
        """The code in here gives up if it would change an object that it has not made itself."""
        floor = self.load(self.heap("floor"))
        self.store(self.heap("floor"), self.load(self.heap("top")))
        yield
        self.store(self.heap("floor"), floor)
