"""Notes each call of the simplifier during a proof, with a lemma that says what the call must not change.

An unsound rewrite may fold a failure, a branch or a hypothesis away, and then leaves no trace in any query.
So while an audit is wanted, each function of `logic` that the rest of the toolkit calls is replaced by one
that notes its arguments and its result. At other times nothing is replaced, and the watch costs nothing.
"""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from ruleproof import evidence, logic
from ruleproof.driver.auditing import plain
from ruleproof.logic import Domain, Op, Term, divisibility, integer, narrow, rewrite
from ruleproof.logic.facts import Facts

_MOST_REWRITES = 200_000
_MOST_BRANCHES = 20_000
_SIMPLIFIER = {f"ruleproof.logic.{name}" for name in ("arithmetic", "choice", "connectives", "linear")}
"""Calls inside these modules are steps of a rewrite, which is checked as a whole."""


def _minimum(a: Term, b: Term) -> Term:
    return plain.ite(plain.at_most(a, b), a, b)


def _maximum(a: Term, b: Term) -> Term:
    return plain.ite(plain.at_most(a, b), b, a)


def _arithmetic(op: Op, a: Term, b: Term, symbol: str | None = None) -> Term:
    return plain.amount(op, [plain.number(a), plain.number(b)], symbol)


MEANINGS: dict[str, Callable[..., Term]] = {
    "absolute": lambda a: _maximum(a, plain.linear((-1, a))),
    "add": lambda *terms: plain.linear(*((1, each) for each in terms)),
    "all_of": plain.all_of,
    "any_of": plain.any_of,
    "as_int": plain.number,
    "at_most": plain.at_most,
    "bitwise": lambda symbol, a, b: plain.amount(Op.BITWISE, [logic.as_int(a), logic.as_int(b)], symbol),
    "both": lambda *terms: plain.all_of(terms),
    "clamp": lambda a, low, high: _minimum(_maximum(a, integer(low)), integer(high)),
    "either": lambda *terms: plain.any_of(terms),
    "equal": plain.equal,
    "floor_divide": partial(_arithmetic, Op.DIVIDE),
    "iff": plain.equal,
    "ite": plain.ite,
    "less": lambda a, b: plain.negate(plain.at_most(b, a)),
    "maximum": _maximum,
    "minimum": _minimum,
    "modulo": partial(_arithmetic, Op.MODULO),
    "multiply": partial(_arithmetic, Op.MULTIPLY),
    "negate": plain.negate,
    "scale": lambda factor, a: plain.linear((factor, a)),
    "subtract": lambda a, b: plain.linear((1, a), (-1, b)),
    "within": lambda a, low, high: plain.within(a, Domain(low, high)),
}
"""What each builder of `logic` means, in terms that are not simplified."""


def _rebuilt(result: Term, term: Term, args: Sequence[Term]) -> Term:
    if term.op is Op.APPLY:
        return logic.boolean(result.data is term.data and result.args == tuple(args))
    if term.op in (Op.BITWISE, Op.FLOAT, Op.OUTPUT, *rewrite.EXPANDABLE) or not args:
        return logic.TRUE  # These are only handed on to a builder, which is watched itself.
    make = plain.condition if term.is_bool else plain.amount
    return plain.equal(result, make(term.op, args, term.data))


def _narrowed(found: dict[Term, Domain] | None, condition: Term) -> Term:
    inside = logic.FALSE if found is None else plain.all_of(map(plain.within, found, found.values()))
    return plain.implies([condition], inside)


LEMMAS: dict[str, Callable[..., Term]] = {
    "select": lambda result, index, entries: plain.equal(
        result, plain.select(index, [result if each is None else each for each in entries])
    ),
    "rebuilt": _rebuilt,
    "assuming": lambda results, fact, roots: plain.implies(
        [fact], plain.all_of(map(plain.equal, results, roots))
    ),
    "narrowed": _narrowed,
    "remainder_facts": lambda facts, formula: facts,
    "truth": lambda truth, conditions, term: plain.implies(conditions, term if truth else plain.negate(term)),
    "domain": lambda domain, conditions, term: plain.implies(conditions, plain.within(term, domain)),
    "range": lambda _, term: plain.within(term, term.domain),
}
"""For each other function, what must be true of its result and its arguments."""


class Rewrite(NamedTuple):
    name: str
    arguments: tuple[Any, ...]
    result: Any

    def lemma(self) -> Term:
        """Return a term that is true for all values of its variables if this call was sound."""
        if self.name in MEANINGS:
            return plain.equal(self.result, MEANINGS[self.name](*self.arguments))
        return LEMMAS[self.name](self.result, *self.arguments)


class Branch(NamedTuple):
    path: tuple[Term, ...]
    condition: Term


class Watch:
    def __init__(self) -> None:
        self._results: dict[tuple[str, tuple[Any, ...]], Any] = {}
        self._branches: set[Branch] = set()
        self.missed = 0
        """The calls for which there was no room."""

    @property
    def rewrites(self) -> list[Rewrite]:
        return [Rewrite(*call, result) for call, result in self._results.items()]

    def _note(self, name: str, arguments: tuple[Any, ...], result: Any) -> Any:
        if len(self._results) < _MOST_REWRITES:
            self._results[name, arguments] = result
        elif (name, arguments) not in self._results:
            self.missed += 1
        return result

    def _watched(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def with_terms(*arguments: Any) -> Any:
            return self._note(name, arguments, function(*arguments))

        def with_a_row(first: Term, row: Iterable[Term]) -> Any:
            result = function(first, row := tuple(row))
            self._note(name, (first, row), tuple(result) if type(result) is list else result)
            return result

        def with_a_stream(terms: Iterable[Term]) -> Any:
            """Reading a term may evaluate code, so only those that the function asks for are read."""
            read: list[Term] = []

            def reading() -> Iterator[Term]:
                for term in terms:
                    read.append(term)
                    read.append(_UNREAD)
                    yield term
                    read.pop()

            result = function(reading())
            return self._note(name, (tuple(read),), result)

        if name in ("all_of", "any_of"):
            return with_a_stream
        return with_a_row if name in ("select", "rebuilt", "assuming") else with_terms

    def _methods(self) -> dict[str, Callable[..., Any]]:
        plain_truth, plain_domain = Facts.truth, Facts.domain

        def truth(facts: Facts, condition: Term) -> bool | None:
            found = plain_truth(facts, condition)
            if condition.is_constant:
                return found
            if found is not None:
                self._note("truth", (facts.conditions, condition), found)
                return found
            branch = Branch(facts.conditions, condition)
            if len(self._branches) < _MOST_BRANCHES and branch not in self._branches:
                self._branches.add(branch)
                evidence.note("branch", branch)
            return found

        def domain(facts: Facts, term: Term) -> Domain:
            if (found := plain_domain(facts, term)) is not term.domain:
                self._note("domain", (facts.conditions, term), found)
            return found

        return {"truth": truth, "domain": domain}

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """A module that is first imported in here gets the watched functions too, until the end."""
        functions = {name: getattr(logic, name) for name in (*MEANINGS, "select")}
        functions |= {"rebuilt": rewrite.rebuilt, "assuming": rewrite.assuming, "narrowed": narrow.narrowed}
        functions |= {"remainder_facts": divisibility.remainder_facts}
        watched = {name: self._watched(name, function) for name, function in functions.items()}
        methods = {name: vars(Facts)[name] for name in ("truth", "domain")}
        _rebind(functions, watched, self._methods())
        try:
            yield
        finally:
            _rebind(watched, functions, methods)


_UNREAD = logic.flag("the terms that were not read")


def _rebind(old: dict[str, Any], new: dict[str, Any], methods: dict[str, Any]) -> None:
    for title, module in list(sys.modules.items()):
        if title.startswith("ruleproof.") and title not in _SIMPLIFIER:
            names = vars(module)
            names.update({name: new[name] for name in old if names.get(name) is old[name]})
    for name, method in methods.items():
        setattr(Facts, name, method)
