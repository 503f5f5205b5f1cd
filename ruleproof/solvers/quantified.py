"""A formula with function symbols as SMT-LIB text, with the axioms of those symbols and their triggers."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from ruleproof import logic
from ruleproof.budget import METER
from ruleproof.logic import TRUE, Op, Term, negate, postorder
from ruleproof.logic.binders.folds import comparisons_of_sums
from ruleproof.logic.binders.ranges import in_domains, varying
from ruleproof.logic.linear import sides
from ruleproof.logic.rewrite import substitute
from ruleproof.logic.symbols import ANY, WITNESS, Axiom, Symbol, bound, bound_in, is_bound
from ruleproof.solvers import options
from ruleproof.solvers.encoding import NONLINEAR, Integers
from ruleproof.solvers.float_bounds import Rounding
from ruleproof.solvers.polarity import Polarities
from ruleproof.solvers.queries import Undecided
from ruleproof.solvers.triggers import Scheme, anchored, schemes


class _Instances(NamedTuple):
    """A formula that holds for all values of the variables of each of its alternative triggers."""

    triggers: list[tuple[Term, ...]]
    body: Term

    @property
    def may_loop(self) -> bool:
        """Whether an instance has a new term that matches a trigger, as `f(i + 1)` beside `f(i)` does."""
        patterns = [pattern for trigger in self.triggers for pattern in trigger]
        moving = varying(bound_in(patterns), [self.body])
        return any(
            term.op is Op.APPLY and term.data is pattern.data and _is_shifted(term, pattern, moving)
            for pattern in patterns
            for term in moving
        )

    @property
    def may_spread(self) -> bool:
        """Whether it may do so in several directions, as from one cell of a grid to all its neighbors."""
        terms = [each for each in postorder([self.body]) if each.op is Op.APPLY]
        for pattern in (pattern for trigger in self.triggers for pattern in trigger):
            own = [(at, each) for at, each in enumerate(pattern.args) if is_bound(each)]
            alike = [term for term in terms if term.data is pattern.data]
            moved = {at for at, each in own for term in alike if _is_moved(term.args[at], each)}
            if len(moved) > 1:
                return True
        return False


def _is_moved(argument: Term, variable: Term) -> bool:
    return argument.op is Op.LINEAR and variable in argument.args


def _is_shifted(term: Term, pattern: Term, moving: Container[Term]) -> bool:
    pairs = list(zip(term.args, pattern.args, strict=True))
    return (
        all(a is b or (a in moving and a.op is not Op.VARIABLE and b in postorder([a])) for a, b in pairs)
        and term is not pattern
    )


class _Clause(NamedTuple):
    """An axiom in two levels, so that the inner triggers wait until the premise is known to hold."""

    patterns: tuple[Term, ...]
    premise: Term
    inner: list[_Instances]

    def narrowed(self) -> _Clause:
        """The clause without the triggers that spread, if it has others."""
        kept = [each for each in self.inner if not each.may_spread]
        is_narrower = len(kept) < len(self.inner) and any(any(each.triggers) for each in kept)
        return self._replace(inner=kept) if is_narrower else self

    @property
    def terms(self) -> list[Term]:
        patterns = (pattern for each in self.inner for trigger in each.triggers for pattern in trigger)
        return [*self.patterns, self.premise, *patterns, *(each.body for each in self.inner)]


_clauses: dict[Axiom, _Clause] = {}


def _clause(axiom: Axiom) -> _Clause:
    if axiom in _clauses:
        return _clauses[axiom]
    variables = bound_in([axiom.body, axiom.premise, *axiom.anchors])
    outer = anchored(axiom.anchors, variables)
    premise, body = axiom.premise, axiom.body
    if not outer.values.keys() >= set(bound_in([premise])):
        premise, body = TRUE, logic.either(negate(premise), body)
    needed = [each for each in variables if each in outer.values or each in bound_in([body])]
    merged: dict[tuple[Term, frozenset[Term]], _Instances] = {}
    for scheme in schemes(body, axiom.hints, outer, needed):
        if (instance := _instance(body, scheme)) is not TRUE:
            own = frozenset(bound_in(scheme.patterns)) - set(bound_in(outer.patterns))
            merged.setdefault((instance, own), _Instances([], instance)).triggers.append(scheme.patterns)
    _clauses[axiom] = _Clause(outer.patterns, substitute([premise], outer.values)[0], list(merged.values()))
    return _clauses[axiom]


def _instance(body: Term, scheme: Scheme) -> Term:
    is_allowed = in_domains(scheme.values, scheme.values.values())
    return logic.either(negate(is_allowed), substitute([body], scheme.values)[0])


def _ground(terms: Sequence[Term]) -> list[Term]:
    moving = varying(filter(is_bound, terms), terms)
    return [each for each in terms if each not in moving]


class Theorems:
    """The axioms that bear on a formula: those of its symbols, those of theirs, and so on."""

    def __init__(self, formula: Term, most_cost: float) -> None:
        self.clauses: list[_Clause] = []
        self.symbols: dict[Symbol, Term] = {}
        """Each symbol, with one of its applications."""
        self.next_cost = math.inf
        """The least cost of an axiom that was left out."""
        self._terms: set[Term] = set()
        self._polarities = Polarities()
        self._polarities.note(formula)
        waiting = self._reach([formula]) + list(comparisons_of_sums(postorder([formula])))
        taken: set[Axiom] = set()
        while ready := [each for each in waiting if each not in taken and self._applies(each)]:
            for axiom in dict.fromkeys(ready):
                taken.add(axiom)
                if axiom.cost > most_cost:
                    self.next_cost = min(self.next_cost, axiom.cost)
                else:
                    clause = _clause(axiom)
                    if not most_cost and (narrow := clause.narrowed()) is not clause:
                        clause, self.next_cost = narrow, min(self.next_cost, 1)
                    self.clauses.append(clause)
                    self._polarities.note_axiom(axiom)
                    waiting += self._reach(clause.terms)

    def witnesses(self, formula: Term) -> list[Term]:
        """`all(n % d for d in …)` has no trigger, so it is tried at each factor and divisor."""
        patterns = (p for c in self.clauses for each in c.inner for trigger in each.triggers for p in trigger)
        if not any(each.data is WITNESS for each in patterns):
            return []
        products = (t for t in postorder([formula]) if t.op in NONLINEAR and not t.args[-1].is_constant)
        return [WITNESS(each) for term in products for each in term.args if not each.is_constant]

    def _applies(self, axiom: Axiom) -> bool:
        applications = (each for each in axiom.anchors if each.op is Op.APPLY)
        return self._polarities.needs(axiom) and all(
            each in self._terms or (each.data in self.symbols and bound_in([each])) for each in applications
        )

    def _reach(self, roots: Iterable[Term]) -> list[Axiom]:
        """Note the terms, and give the axioms of the symbols that are new."""
        axioms = []
        for term in postorder(roots, self._terms):
            self._terms.add(term)
            if term.op is Op.APPLY and term.data not in self.symbols:
                self.symbols[term.data] = term
                axioms += term.data.axioms
        return axioms


class Quantified(Integers):
    def __init__(self, formula: Term, most_cost: float = math.inf) -> None:
        if bound_in([formula]):
            raise Undecided("a bound variable has left its quantifier")
        theorems = Theorems(formula, most_cost)
        formula = logic.all_of([formula, *theorems.witnesses(formula)])
        self.most_cost, self.next_cost = most_cost, theorems.next_cost
        self.functions = {each: f"{each.name}.{at}" for at, each in enumerate(theorems.symbols)}
        order = postorder([formula, *(term for each in theorems.clauses for term in each.terms)])
        self._names = {term: self._symbol(term, at) for at, term in enumerate(order)}
        self._sides = {term: sides(term) for term in order if term.op in (Op.AT_MOST, Op.EQUAL)}
        self.logic = "UFNIA" if any(term.op in NONLINEAR for term in order) else "UFLIA"
        ground = _ground(order)
        self._ground = set(ground)
        self.variables = [term for term in ground if term.op is Op.VARIABLE]
        lines = [f"(declare-const {self.name(term)} {self.sort(term)})" for term in self.variables]
        lines += [f"(assert {self.within(term, term.domain)})" for term in self.variables if not term.is_bool]
        lines += [line for each in theorems.symbols.values() for line in self._declaration(each)]
        self._aliases: dict[Term, str] = {}
        facts = " ".join([self.name(formula), *map(self._quantified, theorems.clauses)])
        if results := [term for term in ground if term.op is Op.FLOAT]:
            self.logic, rounding = "AUFNIRA", Rounding(self, ground, is_linear=True)
            lines += [*rounding.declarations, *(f"(declare-const {self.arithmetic(e)} Int)" for e in results)]
            facts = " ".join([facts, *rounding.lemmas])
        for term, alias in self._aliases.items():
            lines.append(f"(declare-const {alias} {self.sort(term)})")
            facts += f" (= {alias} {self.name(term)})"
        self.text = "\n".join([*lines, f"(assert {self._let(ground, f'(and true {facts})')})"])
        METER.steps += len(order)

    def _declaration(self, example: Term) -> Iterable[str]:
        function, sorts = self.functions[example.data], list(map(self.sort, example.args))
        yield f"(declare-fun {function} ({' '.join(sorts)}) {self.sort(example)})"
        if not example.is_bool and (domain := example.data.domain) != ANY:
            call = f"({function} {' '.join(f'x{at}' for at in range(len(sorts)))})" if sorts else function
            self._names[result := bound("result")] = call
            variables = " ".join(f"(x{at} {sort})" for at, sort in enumerate(sorts))
            fact = self.within(result, domain)
            yield (
                f"(assert (forall ({variables}) (! {fact} :pattern ({call}))))"
                if sorts
                else f"(assert {fact})"
            )

    def arithmetic(self, term: Term) -> str:
        if term.op is Op.FLOAT and term in self._ground:
            return f"rounded.{self.name(term)}"
        return (
            self._call(term, map(self.name, term.args)) if term.op is Op.APPLY else super().arithmetic(term)
        )

    def _call(self, term: Term, arguments: Iterable[str]) -> str:
        return (
            f"({self.functions[term.data]} {' '.join(arguments)})" if term.args else self.functions[term.data]
        )

    def _let(self, terms: Iterable[Term], body: str) -> str:
        inner = [term for term in terms if term.args or term.op is Op.APPLY]
        return "".join(
            [*(f"(let (({self.name(t)} {self._define(t)}))\n" for t in inner), body, ")" * len(inner)]
        )

    def _written(self, term: Term) -> str:
        return self._let(postorder([term], self._ground), self.name(term))

    def _pattern(self, term: Term) -> str:
        if term.op is Op.APPLY:
            return self._call(term, map(self._pattern, term.args))
        if term.args or (term.is_constant and term.data < 0):  # A pattern may hold no operator.
            return self._aliases.setdefault(term, f"alias.{len(self._aliases)}")
        return self.name(term)

    def _for_all(
        self, triggers: Sequence[tuple[Term, ...]], outer: Sequence[Term], body: str, weight: int = 1
    ) -> str:
        if not (variables := [each for each in bound_in(triggers[0]) if each not in outer]):
            return body
        declared = " ".join(f"({self.name(each)} {self.sort(each)})" for each in variables)
        patterns = " ".join(f":pattern ({' '.join(map(self._pattern, each))})" for each in triggers)
        return f"(forall ({declared}) (! {body} {patterns}{f' :weight {weight}' * (weight > 1)}))"

    def _quantified(self, clause: _Clause) -> str:
        outer = bound_in(clause.patterns)
        inner = (
            self._for_all(
                each.triggers, outer, self._written(each.body), options.LOOPING_WEIGHT if each.may_loop else 1
            )
            for each in clause.inner
        )
        body = f"(=> {self._written(clause.premise)} (and true true {' '.join(inner)}))"
        return self._for_all([clause.patterns], (), body)


def by_rising_cost(formula: Term) -> Iterator[Quantified]:
    """The formula with more and more of its axioms, and at last with all."""
    yield (script := Quantified(formula, 0))
    while script.next_cost < math.inf:
        yield (script := Quantified(formula, script.next_cost))
