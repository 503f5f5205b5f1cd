"""Queries on Z3, limited by its count of resources (`rlimit`), so that they end alike on every machine.

Two things would make that count vary, and are avoided. A context numbers its terms as they come, and the
search follows those numbers, so each query has a context of its own. Z3's default tactics for integers switch
between methods on timers, so the tactics here are ones without a timer.
"""

from __future__ import annotations

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import partial
from typing import Any

import z3

from ruleproof.budget import METER, Budget
from ruleproof.logic import Domain, Op, Term
from ruleproof.solvers.encoding import BitVectors, Encoding, Integers
from ruleproof.solvers.gates import Literal
from ruleproof.solvers.propositions import Circuit
from ruleproof.solvers.queries import Model, Undecided

_STEPS_PER_CONTEXT = 4000
_STEPS_PER_CALL = 300
_STEPS_PER_VALUE = 50
_STEPS_PER_CHARACTER = 0.5
"""This covers writing the text as well as reading it."""

_LARGEST_PARAMETER = 2**32 - 1
_TIMER_MARGIN = 0.02
"""Z3's timer is set so many seconds late, so that it never fires before the deadline has passed."""

# Z3's own handler would swallow Ctrl-C.
z3.set_param("ctrl_c", False)


class _Z3Query(ABC):
    rate: float
    """The resources that this kind of solver counts in the time of one step."""

    def __init__(self, solver: Any, text: str) -> None:
        self._solver, self._context = solver, solver.ctx
        self._assumptions: dict[int, Any] = {}
        solver.from_string(text)
        METER.steps += _STEPS_PER_CONTEXT + int(_STEPS_PER_CHARACTER * len(text))

    def _resources(self) -> int:
        return int(getattr(self._solver.statistics(), "rlimit_count", 0))

    def check(self, budget: Budget, assumptions: Iterable[int] = ()) -> bool:
        budget.check()
        limit, milliseconds = budget.left * self.rate, 1000 * (budget.deadline.left + _TIMER_MARGIN)
        self._solver.set(
            "rlimit",
            math.ceil(limit) if limit < _LARGEST_PARAMETER else 0,
            "timeout",
            int(min(milliseconds, _LARGEST_PARAMETER)),
        )
        before = self._resources()
        answer = self._solver.check(*map(self._assumptions.__getitem__, assumptions))
        used = self._resources() - before
        METER.steps += _STEPS_PER_CALL + math.ceil(used / self.rate)
        if answer != z3.unknown:
            return bool(answer == z3.sat)
        budget.check()
        raise Undecided(f"Z3 gave up ({self._solver.reason_unknown()})")

    def restriction(self, variable: Term, domain: Domain) -> int:
        METER.steps += _STEPS_PER_CALL
        literal = z3.FreshBool(ctx=self._context)
        self._solver.add(z3.Implies(literal, self._within(variable, domain)))
        self._assumptions[number := int(literal.get_id())] = literal
        return number

    def core(self) -> set[int]:
        return {each.get_id() for each in self._solver.unsat_core()}

    @abstractmethod
    def _within(self, variable: Term, domain: Domain) -> Any: ...


class SmtQuery(_Z3Query):
    def __init__(self, solver: Any, encoding: Encoding) -> None:
        self._encoding = encoding
        super().__init__(solver, encoding.text)

    def model(self) -> Model:
        model = self._solver.model()
        found = {}
        for declaration in model.decls():
            if declaration.arity() == 0 and declaration.range().kind() != z3.Z3_REAL_SORT:
                value = model[declaration]
                found[declaration.name()] = int(z3.is_true(value)) if z3.is_bool(value) else value.as_long()
        METER.steps += _STEPS_PER_VALUE * len(found)
        return self._encoding.model(found)

    def _within(self, variable: Term, domain: Domain) -> Any:
        name, sort = self._encoding.name(variable), self._encoding.sort(variable)
        text = f"(declare-const {name} {sort})(assert {self._encoding.within(variable, domain)})"
        return z3.parse_smt2_string(text, ctx=self._context)[0]


class IntegerQuery(SmtQuery):
    """The formula in integer arithmetic, for Z3's SMT core."""

    rate = 7

    def __init__(self, formula: Term) -> None:
        super().__init__(z3.SimpleSolver(ctx=z3.Context()), Integers(formula))


class PolynomialQuery(SmtQuery):
    """The formula for Z3's older arithmetic, which is quick on polynomials and counts all its work."""

    rate = 7

    def __init__(self, formula: Term) -> None:
        solver = z3.SimpleSolver(ctx=z3.Context())
        solver.set("arith.solver", 2)
        super().__init__(solver, Integers(formula))


class SimplifiedIntegerQuery(SmtQuery):
    """The formula in integer arithmetic, with each branch first simplified by its conditions.

    That pays on a slice, which is mostly nested choices. The query takes no assumptions.
    """

    rate = 7

    def __init__(self, formula: Term) -> None:
        context = z3.Context()
        using = partial(z3.With, ctx=context)
        tactic = z3.Then(
            "simplify",
            "propagate-values",
            using("ctx-simplify", max_depth=30),
            using("simplify", pull_cheap_ite=True, local_ctx=True, hoist_ite=True),
            "solve-eqs",
            "elim-uncnstr",
            using("simplify", arith_lhs=True, som=True),
            using("smt", auto_config=False),
            ctx=context,
        )
        super().__init__(tactic.solver(), Integers(formula))


class SmallModelQuery(SmtQuery):
    """Nonlinear arithmetic on integers of a few bits, where the SMT core misses models. It proves nothing."""

    rate = 3.5

    def __init__(self, formula: Term) -> None:
        context = z3.Context()
        tactic = z3.Then(
            "simplify", z3.With("nla2bv", nla2bv_max_bv_size=64, ctx=context), "qfbv", ctx=context
        )
        super().__init__(tactic.solver(), Integers(formula))

    def check(self, budget: Budget, assumptions: Iterable[int] = ()) -> bool:
        if not (has_model := super().check(budget, assumptions)) and not self._assumptions:
            raise Undecided("Z3 gave up (no small model)")
        return has_model

    def restriction(self, variable: Term, domain: Domain) -> int:
        if not self._assumptions:  # A tactic takes no assumptions, so the SMT core takes over.
            assertions, self._solver = self._solver.assertions(), z3.SimpleSolver(ctx=self._context)
            self._solver.add(assertions)
        return super().restriction(variable, domain)


class BitVectorQuery(SmtQuery):
    """The formula in bit-vectors, which Z3 simplifies thoroughly and then turns into clauses."""

    rate, logic = 3.5, "QF_BV"

    def __init__(self, formula: Term) -> None:
        super().__init__(z3.SolverFor(self.logic, ctx=z3.Context()), BitVectors(formula))


class BitBlastQuery(BitVectorQuery):
    """The formula in bit-vectors, turned into clauses at once. This is quicker where the formula is easy."""

    rate, logic = 5, "QF_FD"


class ClauseQuery(_Z3Query):
    """The formula as clauses, for Z3's SAT core. Raises `TooLarge` if they take more than the allowance."""

    rate = 7

    def __init__(self, formula: Term, circuit: Circuit, allowance: int) -> None:
        clauses = circuit.gates.clauses(circuit.literal(formula, allowance))
        used = sorted(set(map(abs, itertools.chain.from_iterable(clauses))))
        self._numbers = {sign * old: sign * new for new, old in enumerate(used, 1) for sign in (1, -1)}
        self._variables = {
            term: options
            for term, options in circuit.choices.items()
            if term.op is Op.VARIABLE and next(iter(options.values())) in self._numbers
        }
        name = {old: str(new) for old, new in self._numbers.items()}.__getitem__
        lines = " 0\n".join([" ".join(map(name, clause)) for clause in clauses])
        solver = z3.SolverFor("QF_FD", ctx=z3.Context())
        # Most of these queries have no model, and the defaults are tuned to find one.
        solver.set("phase", "basic_caching", "restart.fast", False, "random_freq", 0.0)
        solver.set("probing", False)  # Among so many binary clauses it can cost as much as the search.
        super().__init__(solver, f"p cnf {len(used)} {len(clauses)}\n{lines} 0\n")

    def _literal(self, literal: Literal) -> Any:
        METER.steps += _STEPS_PER_VALUE
        number = self._numbers[literal]
        variable = z3.Bool(abs(number), self._context)
        return variable if number > 0 else z3.Not(variable)

    def model(self) -> Model:
        model = self._solver.model()

        def is_true(literal: Literal) -> bool:
            return bool(z3.is_true(model.eval(self._literal(literal), model_completion=True)))

        return {
            term: next(
                (value for value, literal in options.items() if is_true(literal)), term.domain.simplest
            )
            for term, options in self._variables.items()
        }

    def _within(self, variable: Term, domain: Domain) -> Any:
        options = self._variables[variable].items()
        return z3.Or([self._literal(literal) for value, literal in options if domain.has(value)])
