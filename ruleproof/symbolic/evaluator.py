"""The state of one evaluation, and the operations that all the other modules come back to."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from ruleproof.language.deadline import Deadline
from ruleproof.project.sources import Place
from ruleproof.symbolic import attributes, calls, expressions, operators, statements
from ruleproof.symbolic.flow import Flow
from ruleproof.symbolic.library import (
    combinatorics,
    containers,
    higher_order,
    iterators,
    mappings,
    numbers,
    reductions,
    sets,
)
from ruleproof.symbolic.outlining import Outlines
from ruleproof.symbolic.scopes import Scope
from ruleproof.symbolic.summaries import PINS, Summary
from ruleproof.symbolic.values import Ref, Union, Value
from ruleproof.terms import Domain, Term, variable

LIBRARY = (combinatorics, containers, higher_order, iterators, mappings, numbers, reductions, sets)
"""Importing these registers their models."""


class Evaluator(Flow):
    def __init__(self, deadline: Deadline, unrolling: int = 8, *, largest_inlined: int | None = None) -> None:
        super().__init__()
        self.deadline = deadline
        self.unrolling = unrolling
        """How often a loop or a recursion may repeat when the inputs decide whether it does."""
        self.outlines = None if largest_inlined is None else Outlines(largest_inlined)
        """Set for native code, where long loops and large calls stay loops and calls in the terms."""
        self.may_choose = self.outlines is None
        """Whether free variables may stand for the order of a set."""
        self.choices: list[Term] = []
        self.summaries: dict[Hashable, Summary] = {}
        self.exact_summaries: dict[Hashable, Summary] = {}
        """Those without a gap. They hold at any limits, so evaluations may share them."""
        self.pins: dict[Term, int] = {}
        """The terms whose values the case of a split fixes."""
        self.pinned_summaries: dict[Hashable, Summary] = {}
        """Those that have used a pin, and so hold for this case only."""
        self.conformance: dict[Hashable, Term] = {}
        self.depth = 0
        self.generators = 0
        """How many streams are being consumed."""
        self.uncertain_depth: Counter[object] = Counter()
        self.suspended: set[object] = set()
        """As in the monitor: the functions whose contracts are being evaluated, and running faults."""
        self.touched: set[object] = set()
        """Which of those the current call has met, and the classes of changeable constants that it read."""
        self.has_raising_invariant = False
        """Whether an invariant might raise on one of the inputs."""
        self.busy: set[Ref] = set()

    @property
    def place(self) -> Place:
        return Place(self.file, self.line)

    @contextmanager
    def pinning(self, pins: dict[Term, int]) -> Iterator[None]:
        self.pins = pins
        try:
            yield
        finally:
            self.pins, self.pinned_summaries = {}, {}

    def pinned(self, value: Value) -> Value:
        """The value that the case gives it, if any."""
        term = value.tag if type(value) is Union else value
        if type(term) is not Term or term not in self.pins:
            return value
        self.touched.add(PINS)
        return self.pins[term] if term is value else value.options[self.pins[term]]

    def free_choice(self, domain: Domain) -> Term:
        self.choices.append(variable(f"order{len(self.choices)}", domain))
        return self.choices[-1]

    def locate(self, scope: Scope, node: ast.expr | ast.stmt | ast.pattern) -> None:
        if not scope.home.is_prelude:
            self.file, self.line = scope.home.file, node.lineno

    def value(self, scope: Scope, node: ast.expr) -> Value:
        self.locate(scope, node)
        return expressions.evaluate(self, scope, node)

    def condition(self, scope: Scope, node: ast.expr) -> Term:
        return expressions.condition(self, scope, node)

    def execute(self, scope: Scope, body: Sequence[ast.stmt]) -> None:
        for statement in body:
            self.locate(scope, statement)
            if statement in scope.diversions:
                scope.diversions[statement](scope)
            else:
                statements.execute(self, scope, statement)

    def call(self, function: Value, args: Sequence[Value] = (), kwargs: Mapping[str, Value] = {}) -> Value:
        return calls.call(self, function, args, kwargs)

    def attribute(self, value: Value, name: str) -> Value:
        return attributes.get(self, value, name)

    def truth(self, value: Value) -> Term:
        return operators.truth(self, value)
