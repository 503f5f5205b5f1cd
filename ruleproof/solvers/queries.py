"""One formula, loaded into Z3 in one theory."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import z3

from ruleproof.logic import Domain, Op, Term
from ruleproof.solvers.encoding import BitVectors, Encoding
from ruleproof.solvers.gates import Literal
from ruleproof.solvers.propositions import Circuit

Model = dict[Term, int]

# Z3's own handler would swallow Ctrl-C.
z3.set_param("ctrl_c", False)


class Query:
    def __init__(self, solver: Any, text: str) -> None:
        self._solver = solver
        solver.from_string(text)

    def check(self, seconds: float, assumptions: Iterable[Any] = ()) -> bool | None:
        self._solver.set("timeout", int(min(max(seconds, 0.001), 2_000_000) * 1000))
        answer = self._solver.check(*assumptions)
        return None if answer == z3.unknown else bool(answer == z3.sat)

    @property
    def gave_up(self) -> str | None:
        reason = str(self._solver.reason_unknown())
        return None if "timeout" in reason or "cancel" in reason else reason

    def restriction(self, variable: Term, domain: Domain) -> Any:
        """A literal which, when assumed, keeps the variable in the domain."""
        literal = z3.FreshBool()
        self._solver.add(z3.Implies(literal, self._within(variable, domain)))
        return literal

    def core(self) -> set[int]:
        return {each.get_id() for each in self._solver.unsat_core()}

    def model(self) -> Model:
        raise NotImplementedError

    def _within(self, variable: Term, domain: Domain) -> Any:
        raise NotImplementedError


class Numbers(Query):
    """In bit-vectors or in integers."""

    def __init__(self, formula: Term, theory: type[Encoding]) -> None:
        self.encoding = theory(formula)
        super().__init__(z3.SolverFor("QF_BV") if theory is BitVectors else z3.Solver(), self.encoding.text)

    def model(self) -> Model:
        model = self._solver.model()
        found = {}
        for declaration in model.decls():
            if declaration.arity() == 0:
                value = model[declaration]
                found[declaration.name()] = int(z3.is_true(value)) if z3.is_bool(value) else value.as_long()
        # A variable that the model leaves out may be anything in its domain.
        named = ((each, self.encoding.name(each)) for each in self.encoding.variables)
        return {
            each: self.encoding.decode(each, found[name]) if name in found else each.domain.simplest
            for each, name in named
        }

    def _within(self, variable: Term, domain: Domain) -> Any:
        name, sort = self.encoding.name(variable), self.encoding.sort(variable)
        condition = self.encoding.within(variable, domain)
        return z3.parse_smt2_string(f"(declare-const {name} {sort})(assert {condition})")[0]


class Propositions(Query):
    """As clauses, for Z3's SAT core. Raises `TooLarge` past the allowance."""

    def __init__(self, formula: Term, circuit: Circuit, allowance: int) -> None:
        clauses = circuit.gates.clauses(circuit.literal(formula, allowance))
        used = sorted({abs(literal) for clause in clauses for literal in clause})
        self._numbers = {sign * old: sign * new for new, old in enumerate(used, 1) for sign in (1, -1)}
        self._variables = {
            term: options
            for term, options in circuit.choices.items()
            if term.op is Op.VARIABLE and next(iter(options.values())) in self._numbers
        }
        name = {old: str(new) for old, new in self._numbers.items()}.__getitem__
        lines = " 0\n".join([" ".join(map(name, clause)) for clause in clauses])
        solver = z3.SolverFor("QF_FD")
        # Most of these queries have no model, and the defaults are tuned to find one.
        solver.set("phase", "basic_caching", "restart.fast", False)
        super().__init__(solver, f"p cnf {len(used)} {len(clauses)}\n{lines} 0\n")

    def _literal(self, literal: Literal) -> Any:
        number = self._numbers[literal]
        return z3.Bool(number) if number > 0 else z3.Not(z3.Bool(-number))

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
