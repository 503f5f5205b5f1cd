"""The state of one evaluation, and the operations that all the other modules come back to."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from ruleproof.budget import Budget
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.sources import Place
from ruleproof.logic import Domain, Term, flag, variable
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.symbolic import attributes, calls, expressions, operators, statements
from ruleproof.symbolic.flow import Flow
from ruleproof.symbolic.library import (
    combinatorics,
    containers,
    divisors,
    fractions,
    higher_order,
    iterators,
    logs,
    mappings,
    numbers,
    reductions,
    sets,
    vdm,
)
from ruleproof.symbolic.outlining import Outlines
from ruleproof.symbolic.recursion import Activation
from ruleproof.symbolic.scopes import Scope
from ruleproof.symbolic.stores import Store
from ruleproof.symbolic.summaries import PINS, Summary
from ruleproof.symbolic.values import Ref, Union, Value

LIBRARY = (
    combinatorics,
    containers,
    divisors,
    fractions,
    higher_order,
    iterators,
    logs,
    mappings,
    numbers,
    reductions,
    sets,
    vdm,
)
"""Importing these registers their models."""


class Evaluator(Flow):
    def __init__(self, budget: Budget, unrolling: int = 8, *, largest_inlined: int | None = None) -> None:
        super().__init__()
        self.budget = budget
        self.unrolling = unrolling
        """How often a loop or a recursion may repeat when the inputs decide whether it does."""
        self.outlines = None if largest_inlined is None else Outlines(largest_inlined)
        """Set for native code, where long loops and large calls stay loops and calls in the terms."""
        self.may_choose = self.outlines is None
        """Whether free variables may stand for the order of a set."""
        self.choices: list[Term] = []
        """The variables that are no inputs. A claim must hold whatever values they take."""
        self.picks: list[tuple[Value, Store]] = []
        """What CPython, too, is free to pick."""
        self.longest = 4
        """Of the collections among the inputs, where their types set no bound."""
        self.subject: Declaration | None = None
        """The function whose claim this is."""
        self.is_inductive = False
        """Whether invariants, measures and laws may stand in for loops and recursion."""
        self.activations: dict[Declaration, Activation | None] = {}
        self.oldest_stream = 0
        """An older one may have been read by the rounds of a loop that are not run."""
        self.equations: list[tuple[Term, Value, Value]] | None = None
        """If it is a list, it gets the two sides of each `==`, with the condition that it is evaluated."""
        self.is_abstract = False
        """Whether something was not run but supposed, so that a failure may not be real."""
        self.implicit_calls: dict[Hashable, FunctionClaim] = {}
        """The functions that are taken to have a result."""
        self.supposed_calls: dict[Hashable, FunctionClaim] = {}
        """The recursive functions that are taken to meet their contracts."""
        self.applications: dict[Hashable, list[tuple[list[Term], list[Term]]]] = {}
        """The arguments and results of the calls that were supposed."""
        self.cuts: dict[str, None] = {}
        self.remarks: dict[str, None] = {}
        """What keeps a loop's annotations from being used."""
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
        self.validating = 0
        """How many records are being made, checked or changed."""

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

    @contextmanager
    def inducting(self, is_allowed: bool) -> Iterator[None]:
        self.is_inductive = is_allowed
        try:
            yield
        finally:
            self.is_inductive = False

    def pinned(self, value: Value) -> Value:
        """The value that the case gives it, if any."""
        term = value.tag if type(value) is Union else value
        if type(term) is not Term or term not in self.pins:
            return value
        self.touched.add(PINS)
        return self.pins[term] if term is value else value.options[self.pins[term]]

    def unknown(self, name: str, domain: Domain | None) -> Term:
        """Without a domain, a Boolean."""
        self.choices.append(flag(name) if domain is None else variable(name, domain))
        return self.choices[-1]

    def free_choice(self, domain: Domain) -> Term:
        self.picks.append((None, {}))
        return self.unknown(f"order{len(self.choices)}", domain)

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
