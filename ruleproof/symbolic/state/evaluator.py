"""The one protocol through which expressions, statements, calls and values reach each other."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, Protocol

from ruleproof.declarations.functions import Declaration
from ruleproof.logic import Term
from ruleproof.runtime.interpreter import Interpreter
from ruleproof.symbolic.state.assumptions import Assumptions
from ruleproof.symbolic.state.choices import Choices
from ruleproof.symbolic.state.flow import Flow
from ruleproof.symbolic.state.guesses import Guesses
from ruleproof.symbolic.state.heap import Heap
from ruleproof.symbolic.state.lemmas import Lemmas
from ruleproof.symbolic.state.limits import Limiter
from ruleproof.symbolic.state.opacity import Opacity
from ruleproof.symbolic.state.outlining import Outliner
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.summaries import Summaries
from ruleproof.symbolic.state.values import Value

Equation = tuple[Term, Value, Value]
"""The condition that an `==` is evaluated, and its two sides."""


class Activation(NamedTuple):
    """The innermost running call of a function that has a measure."""

    size: Value
    is_inductive: bool


class Evaluator(Protocol):
    flow: Flow
    heap: Heap
    limiter: Limiter
    choices: Choices
    assumptions: Assumptions
    guesses: Guesses
    contracts: Interpreter[Value, Term]
    """What `runtime.rules` needs in order to check contracts and types on terms."""
    activations: dict[Declaration, Activation]
    lemmas: Lemmas
    opacity: Opacity | None
    """Set where a lemma over finite types is proved or used."""
    summaries: Summaries
    outliner: Outliner | None
    """Set for native code, where long loops and large calls stay loops and calls in the terms."""
    type_checks: dict[Hashable, Term]
    """Whether a value has a type, by the value's fingerprint and the type."""
    equations: list[Equation] | None
    """While this is a list, each `==` that is evaluated is added to it."""

    def locate(self, scope: Scope, node: ast.expr | ast.stmt) -> None: ...
    def value(self, scope: Scope, node: ast.expr) -> Value: ...
    def condition(self, scope: Scope, node: ast.expr) -> Term: ...
    def execute(self, scope: Scope, body: Sequence[ast.stmt]) -> None: ...
    def call(
        self, function: Value, args: Sequence[Value] = (), kwargs: Mapping[str, Value] = {}
    ) -> Value: ...
    def attribute(self, value: Value, name: str) -> Value: ...
    def truth(self, value: Value) -> Term: ...
