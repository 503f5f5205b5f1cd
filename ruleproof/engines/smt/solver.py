"""Z3 behind one small interface: is there an assignment that makes this term true?"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import z3

from ruleproof.engines.smt.encoding import BitVectors, Encoding, Integers
from ruleproof.language.deadline import Deadline, OutOfTime
from ruleproof.terms import FALSE, Domain, Op, Term, postorder
from ruleproof.terms.evaluate import evaluate
from ruleproof.terms.rewrite import expanded

Model = dict[Term, int]

_FIRST_BUDGET = 2.0
_SHRINKING_BUDGET = 2.0
_WIDEST_FAST_PRODUCT = 1 << 24

# Z3's own handler would swallow Ctrl-C.
z3.set_param("ctrl_c", False)


class Undecided(Exception):
    """The solver gave up before its time was over."""


class Query:
    def __init__(self, formula: Term, theory: type[Encoding]) -> None:
        self.encoding = theory(formula)
        self._solver = z3.SolverFor("QF_BV") if theory is BitVectors else z3.Solver()
        self._solver.from_string(self.encoding.text)

    def check(self, seconds: float, assumptions: Iterable[Any] = ()) -> bool | None:
        self._solver.set("timeout", int(min(max(seconds, 0.001), 2_000_000) * 1000))
        answer = self._solver.check(*assumptions)
        return None if answer == z3.unknown else bool(answer == z3.sat)

    @property
    def gave_up(self) -> str | None:
        reason = str(self._solver.reason_unknown())
        return None if "timeout" in reason or "cancel" in reason else reason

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

    def restriction(self, variable: Term, domain: Domain) -> Any:
        """A literal which, when assumed, keeps the variable in the domain."""
        name, literal = self.encoding.name(variable), z3.FreshBool()
        sort, condition = self.encoding.sort(variable), self.encoding.within(variable, domain)
        text = f"(declare-const {name} {sort})(assert {condition})"
        self._solver.add(z3.Implies(literal, z3.parse_smt2_string(text)[0]))
        return literal

    def core(self) -> set[int]:
        return {each.get_id() for each in self._solver.unsat_core()}


def _theories(formula: Term) -> list[type[Encoding]]:
    order = postorder([formula])
    if not all(term.domain.is_finite for term in order):
        return [Integers]
    products = (Op.MULTIPLY, Op.DIVIDE, Op.MODULO)
    is_wide = any(term.op in products and term.args[0].domain.size > _WIDEST_FAST_PRODUCT for term in order)
    return [Integers, BitVectors] if is_wide else [BitVectors, Integers]


def satisfy(formula: Term, deadline: Deadline, *, small: bool = False) -> Model | None:
    """Tries each theory in turn, with more time in every round. Raises `OutOfTime` or `Undecided`."""
    [formula] = expanded([formula])
    if formula.is_constant:
        return None if formula is FALSE else {}
    theories, budget = _theories(formula), _FIRST_BUDGET
    while True:
        for rank, theory in enumerate(list(theories)):
            deadline.check()
            query = Query(formula, theory)
            answer = query.check(
                deadline.left if len(theories) == 1 else min(deadline.left, budget / (1 + 3 * rank))
            )
            if answer is not None:
                model = query.model() if answer else None
                if model is not None and not evaluate([formula], model)[0]:
                    raise Undecided("Z3's model does not satisfy the formula")
                return _shrunk(query, model, deadline.within(_SHRINKING_BUDGET)) if model and small else model
            if (reason := query.gave_up) is not None:
                theories.remove(theory)
                if not theories:
                    raise Undecided(f"Z3 gave up ({reason})")
        budget *= 5


def _shrunk(query: Query, model: Model, deadline: Deadline) -> Model:
    """Hold as many variables as possible at their simplest values, then move the others toward theirs."""
    held: list[Any] = []

    def accepts(literals: list[Any]) -> bool:
        nonlocal model
        deadline.check()
        answer = query.check(deadline.left, [*held, *literals])
        if answer is None:
            raise OutOfTime
        if answer:
            model = query.model()
            held.extend(literals)
        return answer

    def near(variable: Term, distance: int) -> Any:
        simplest = variable.domain.simplest
        return query.restriction(variable, Domain(simplest - distance, simplest + distance))

    try:
        wishes = {variable: near(variable, 0) for variable in model}
        dropped = []
        while not accepts(list(wishes.values())):
            core = query.core()
            dropped.append(
                max((v for v, wish in wishes.items() if wish.get_id() in core), key=lambda v: v.serial)
            )
            del wishes[dropped[-1]]
        for variable in sorted(dropped, key=lambda each: each.serial):
            low = 0
            while low < (high := abs(model[variable] - variable.domain.simplest)):
                middle = min(2 * low, (low + high) // 2)
                if not accepts([near(variable, middle)]):
                    low = middle + 1
            held.append(near(variable, high))
    except OutOfTime:
        pass
    return model
