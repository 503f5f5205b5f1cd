"""Writes the text of a program: its entry, and all that it can reach."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from types import FunctionType
from typing import Any

from ruleproof.declarations.sources import Place
from ruleproof.engines.explore.concrete import calls, expressions, statements, streams
from ruleproof.engines.explore.concrete.catalog import Catalog
from ruleproof.engines.explore.concrete.code import FAILS, Build, Code
from ruleproof.engines.explore.concrete.runtime import words
from ruleproof.engines.explore.concrete.values import Known, Value, Word
from ruleproof.engines.explore.kernels.translation import linking_to
from ruleproof.engines.explore.lowering import Module
from ruleproof.graphs import reachable

ENTRY = "entry"
_LONGEST_INLINED = 150
"""LLVM would inline every function that is called once, and its time grows faster than a function."""

_ORDINARY = "%deeper = add i64 %depth, 0"
_RECURSIVE = f"""%deeper = add i64 %depth, 1
%stop = call i64 @is_stopped(i64 %heap)
%shallow = icmp slt i64 %depth, {words.DEEPEST}
%wanted = icmp eq i64 %stop, 0
%goes = and i1 %shallow, %wanted
br i1 %goes, label %start, label %stopped
stopped:
ret i64 0"""


class _Code(Code):
    def evaluate(self, node: ast.expr) -> Value:
        return expressions.evaluate(self, node)

    def run(self, statements_: Sequence[ast.stmt]) -> None:
        outer = self.place
        for each in statements_:
            self.place = calls.place_in(self.scope.function, each) or outer
            statements.execute(self, each)
        self.place = outer

    def call(self, callee: Value, args: Sequence[Value], kwargs: Mapping[str, Value] = {}) -> Value:
        return calls.call(self, callee, args, kwargs)


@dataclass
class _Routine:
    name: str
    arity: int
    build: Build
    is_late: bool = False
    attributes: str = ""
    code: Code | None = None


class Program:
    def __init__(self, *, checks_types: bool) -> None:
        self.catalog, self.module = Catalog(checks_types), Module()
        self.kernels: dict[Callable[..., Any], None] = {words.is_stopped: None}
        self.bound_methods: dict[str, None] = {}
        self.marks: dict[Hashable, int] = {}
        self.constants: dict[bytes, int] = {}
        self.sites: dict[tuple[Place | None, str], int] = {}
        self._routines: dict[Hashable, _Routine] = {}
        self._read: dict[int, tuple[object, int]] = {}

    def function(self, function: FunctionType) -> str:
        if function not in self._routines:
            name = (
                f"@f{len(self._routines)}.{function.__name__.strip('<>').encode('ascii', 'ignore').decode()}"
            )
            build = lambda code, given: calls.define(code, function, given)  # noqa: E731
            self._routines[function] = _Routine(name, len(calls.parameters_of(function)), build)
        return self._routines[function].name

    def dispatcher(self, key: Hashable, arity: int, build: Build, *, is_inlined: bool = False) -> str:
        routine = _Routine(f"@d{len(self._routines)}", arity, build, True, "alwaysinline" * is_inlined)
        return self._routines.setdefault(key, routine).name

    def constant(self, value: object) -> int:
        if id(value) not in self._read:
            at = self.constants.setdefault(self.catalog.flat(value), len(self.constants))
            self._read[id(value)] = value, at
        return self._read[id(value)][1]

    def site(self, place: Place | None, reason: str) -> int:
        if place is None and reason == FAILS:  # The caller has more to say.
            return 0
        return self.sites.setdefault((place, reason), len(self.sites) + 1)

    def text(self, function: Callable[..., object]) -> str:
        """`ENTRY` takes the heap and a tuple of the function's arguments. The catalog is then sealed."""
        inner = self.dispatcher(ENTRY, 1, partial(_entered, function))
        size = None
        while size != (size := self._size):
            for routine in list(self._routines.values()):
                if routine.code is None or routine.is_late:
                    self._build(routine)
            while unbuilt := [each for each in self._routines.values() if each.code is None]:
                for routine in unbuilt:
                    self._build(routine)
        self.catalog.is_sealed = True
        codes = {each.name: each.code for each in self._routines.values() if each.code is not None}
        used = set(reachable([inner], lambda name: codes[name].callees))
        parts = [self._definition(each, codes) for each in self._routines.values() if each.name in used]
        parts.append(
            f"define i64 @{ENTRY}(i64 %heap, i64 %arguments) nounwind {{\n"
            f"%result = call i64 {inner}(i64 %heap, i64 0, i64 %arguments)\nret i64 %result\n}}"
        )
        return "\n".join([*self.module.parts, *parts, linking_to(words.LINKED, list(self.kernels))])

    @property
    def _size(self) -> tuple[int, ...]:
        """Dispatchers are built again for as long as this grows."""
        catalog = self.catalog
        return tuple(map(len, (catalog.atoms, catalog.layouts, catalog.texts, self.bound_methods)))

    def _build(self, routine: _Routine) -> None:
        code = routine.code = _Code(self)
        result = code.word(routine.build(code, [Word(f"%p{at}") for at in range(routine.arity)]))
        code.lines.append(f"ret i64 {result}")

    def _definition(self, routine: _Routine, codes: Mapping[str, Code]) -> str:
        code = codes[routine.name]
        is_recursive = routine.name in reachable(code.callees, lambda name: codes[name].callees)
        parameters = "".join(f", i64 %p{at}" for at in range(routine.arity))
        attributes = "" if is_recursive else routine.attributes
        attributes = attributes or "noinline" * (len(code.lines) > _LONGEST_INLINED)
        head = (
            f"define internal i64 {routine.name}(i64 %heap, i64 %depth{parameters}) nounwind {attributes} {{"
        )
        prologue = _RECURSIVE if is_recursive else f"{_ORDINARY}\nbr label %start"
        return "\n".join([head, "entry:", *code.allocations, prologue, "start:", *code.body(), "}"])


def _entered(function: Any, code: Code, given: list[Word]) -> Value:
    """Nothing that exists when an entry is called can change."""
    arguments = streams.unpacked(code, given[0], len(calls.parameters_of(function)))
    with code.without_effects():
        return code.settled(code.call(Known(function), arguments))
