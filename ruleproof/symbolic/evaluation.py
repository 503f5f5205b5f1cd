"""The evaluator: its parts put together, and Python's syntax behind its protocol."""

from __future__ import annotations

import ast
import importlib
import pkgutil
from collections.abc import Hashable, Sequence

from ruleproof.budget import Budget
from ruleproof.declarations.functions import Declaration
from ruleproof.symbolic import stdlib, values
from ruleproof.symbolic.contracts import Contracts
from ruleproof.symbolic.datamodel.kind import raised_by_python
from ruleproof.symbolic.operations import attributes, operators
from ruleproof.symbolic.state.assumptions import Assumptions
from ruleproof.symbolic.state.choices import Choices
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.flow import Flow
from ruleproof.symbolic.state.guesses import Guesses
from ruleproof.symbolic.state.heap import Heap
from ruleproof.symbolic.state.lemmas import Lemmas
from ruleproof.symbolic.state.limits import Limiter, Limits
from ruleproof.symbolic.state.opacity import Opacity
from ruleproof.symbolic.state.outlining import Outliner
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.summaries import Summaries, Summary
from ruleproof.symbolic.state.values import Value
from ruleproof.symbolic.syntax import calls, expressions, statements

# Importing a kind of value or a model registers it, so a new one needs only a file of its own.
for _package in (values, stdlib):
    _found = pkgutil.walk_packages(_package.__path__, f"{_package.__name__}.")
    # The overloads for data of any size come after the models that they extend.
    for _name in sorted((each.name for each in _found), key=lambda name: name.count(".")):
        importlib.import_module(_name)

_COMMON, _RARE = expressions.COMMON, expressions.evaluate_rare


class Evaluation(Evaluator):
    def __init__(
        self,
        budget: Budget,
        limits: Limits,
        *,
        is_native: bool = False,
        keeps_stores: bool = False,
        subject: Declaration | None = None,
        shared: dict[Hashable, Summary] | None = None,
        opacity: Opacity | None = None,
    ) -> None:
        """`shared` holds the summaries that this evaluation has in common with others."""
        self.heap = heap = Heap()
        self.flow = flow = Flow(heap, raised_by_python, lambda: keeps_stores or self.assumptions.is_abstract)
        self.choices = Choices(heap, covers_orders=not is_native)
        self.assumptions = Assumptions(subject)
        self.guesses = Guesses(flow)
        self.limiter = Limiter(flow, limits, budget, self.assumptions)
        self.contracts = Contracts(self)
        self.activations = {}
        self.lemmas, self.opacity = Lemmas(), opacity
        complete = {} if shared is None else shared
        self.summaries = Summaries(
            flow, heap, self.choices, self.assumptions, self.limiter, self.contracts.suspended, complete
        )
        self.outliner = Outliner(flow, heap, self.summaries, limits.inlined) if is_native else None
        self.type_checks = {}
        self.equations = None

    def locate(self, scope: Scope, node: ast.expr | ast.stmt) -> None:
        if not scope.namespace.is_prelude:
            self.flow.move_to(scope.namespace.file, node.lineno)

    def value(self, scope: Scope, node: ast.expr) -> Value:
        if not (namespace := scope.namespace).is_prelude:
            self.flow.move_to(namespace.file, node.lineno)
        return _COMMON.get(type(node), _RARE)(self, scope, node)

    def execute(self, scope: Scope, body: Sequence[ast.stmt]) -> None:
        for statement in body:
            self.locate(scope, statement)
            if statement in scope.overrides:
                scope.overrides[statement](scope)
            else:
                statements.execute(self, scope, statement)

    # These functions take the evaluator first, and so serve as its methods without a further call.
    condition = expressions.condition
    call = calls.call
    attribute = attributes.get
    truth = operators.truth
