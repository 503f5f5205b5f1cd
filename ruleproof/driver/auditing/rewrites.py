"""Has cvc5 prove the lemma of each rewrite, and that each term stays in its domain.

A rewrite looks only at the top of its arguments. So what lies deeper is first replaced by variables, which
leaves small lemmas, most of them alike. One that is not valid so is tried with more of its depth. Only a
counterexample to the whole lemma is a disagreement.
"""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from random import Random
from typing import Any

from ruleproof.budget import METER, Budget
from ruleproof.driver.auditing import plain
from ruleproof.driver.auditing.outcomes import Disagreement, Tally
from ruleproof.driver.auditing.watching import Rewrite
from ruleproof.logic import TRUE, Domain, Op, Term, postorder
from ruleproof.logic.evaluate import evaluate
from ruleproof.logic.rewrite import EXPANDABLE
from ruleproof.logic.term import by_age
from ruleproof.solvers.cvc5_queries import Cvc5Query
from ruleproof.solvers.encoding import NONLINEAR, Verbatim, complete
from ruleproof.solvers.options import QUICK
from ruleproof.solvers.scheduler import SETBACKS

_DEPTHS = (2, 4, math.inf)
_OPAQUE = (*EXPANDABLE, Op.OUTPUT, Op.APPLY, Op.FLOAT)
_TERMS_PER_QUERY = 400
_STEPS_PER_TERM = 5
_MOST_LOOKED_AT = 4
_MOST_CHECKED = 30_000

_Row = tuple[Op, tuple[int, ...], Any, Domain | None]
Outline = tuple[_Row, ...]
"""A lemma up to the names of its variables: each node's operation, arguments by position, data and domain."""


@dataclass
class _Lemma:
    outline: Outline
    is_whole: bool
    """Only terms that can have any values were replaced by variables."""
    rewrites: list[tuple[Rewrite, int]] = field(default_factory=list)
    """Those that it stands for, each with the number of the depth at which it was cut."""

    def term(self) -> Term:
        made: list[Term] = []
        for op, args, data, domain in self.outline:
            made.append(Term(op, tuple(made[at] for at in args), data, domain))
        return made[-1]


def _outlined(lemma: Term, depth: float) -> _Lemma:
    depths, pending, cut = {lemma: 0}, deque([lemma]), set()
    while pending:
        term = pending.popleft()
        if term.op in _OPAQUE or (term.args and depths[term] >= depth):
            cut.add(term)
            continue
        cut.discard(term)
        step = not (type(term) is plain.Plain or term.op is Op.NOT)
        for arg in term.args:
            if depths[term] + step < depths.get(arg, math.inf):
                depths[arg] = depths[term] + step
                pending.append(arg) if step else pending.appendleft(arg)
    order = sorted(depths, key=by_age)
    METER.steps += _STEPS_PER_TERM * len(order)
    places = {term: at for at, term in enumerate(order)}

    def row(term: Term) -> _Row:
        domain = None if term.is_bool else term.domain
        if term in cut or term.op is Op.VARIABLE:
            return Op.VARIABLE, (), "", domain
        return term.op, tuple([places[arg] for arg in term.args]), term.data, domain

    # Two applications of one symbol may have to be equal, which two variables would not show.
    symbols = {term.data for term in cut if term.op is Op.APPLY}
    return _Lemma(tuple(map(row, order)), len(symbols) == len(cut))


def with_ranges(rewrites: Sequence[Rewrite]) -> list[Rewrite]:
    """Add the claim that each integer term in a result lies in its domain, which later rewrites rely on."""
    terms = postorder(each.result for each in rewrites if isinstance(each.result, Term))
    computed = (each for each in terms if each.args and not each.is_bool and each.op not in _OPAQUE)
    return [*rewrites, *(Rewrite("range", (each,), None) for each in computed)]


def _look(value: object, result: object) -> object:
    if type(value) is tuple:
        return frozenset(_look(each, result) for each in value[:_MOST_LOOKED_AT])
    return (value.op, value.is_bool, value is result) if isinstance(value, Term) else type(value)


def _width(value: object) -> int:
    if type(value) is tuple:
        return sum(map(_width, value))
    return 1 + len(value.args) if isinstance(value, Term) else 1


def stratified(rewrites: Sequence[Rewrite], random: Random) -> list[Rewrite]:
    """Give each group of rewrites that look alike an equal share, so that a sample has the rare rules too."""
    spent, turns = Counter[object](), list[tuple[int, Rewrite]]()
    for each in random.sample(rewrites, min(len(rewrites), _MOST_CHECKED)):
        parts = each.result, *each.arguments
        group = each.name, *(_look(part, each.result) for part in parts[:_MOST_LOOKED_AT])
        spent[group] += _width(parts)
        turns.append((spent[group], each))
    return [each for _, each in sorted(turns, key=itemgetter(0))]


class RewriteChecker:
    def __init__(self, valid: set[Outline], tally: Tally, budget: Budget) -> None:
        self.valid, self._tally, self._budget = valid, tally, budget
        self._waiting: dict[Outline, _Lemma] = {}
        self._failed: set[Outline] = set()
        self._pending: list[tuple[Rewrite, int]] = []

    def check(self, rewrites: Sequence[Rewrite]) -> None:
        """Raises `Disagreement`, `OutOfBudget` and `OutOfTime`."""
        self._pending = [(each, 0) for each in reversed(rewrites)]
        while self._pending:
            for batch in self._batches():
                self._prove(batch)

    def _batches(self) -> Iterator[list[_Lemma]]:
        """Lemmas are put to the solver together, except for the nonlinear ones, on which it may stall."""
        self._waiting, size = {}, 0
        while self._pending and size < _TERMS_PER_QUERY:
            self._budget.check()
            rewrite, level = self._pending.pop()
            whole = rewrite.lemma()
            lemma = _outlined(whole, _DEPTHS[level])
            if whole is TRUE or lemma.outline in self.valid:
                self._tally.confirm("rewrites")
            elif lemma.outline in self._failed:
                self._deepen([(rewrite, level)], lemma)
            else:
                size += len(lemma.outline) * (lemma.outline not in self._waiting)
                self._waiting.setdefault(lemma.outline, lemma).rewrites.append((rewrite, level))
                self._waiting[lemma.outline].is_whole |= lemma.is_whole
        linear = []
        for lemma in self._waiting.values():
            if any(row[0] in NONLINEAR for row in lemma.outline):
                yield [lemma]
            else:
                linear.append(lemma)
        yield linear

    def _deepen(self, rewrites: list[tuple[Rewrite, int]], lemma: _Lemma) -> None:
        self._failed.add(lemma.outline)
        self._pending += [(each, level + 1) for each, level in rewrites if level + 1 < len(_DEPTHS)]

    def _prove(self, batch: list[_Lemma]) -> None:
        while batch:
            self._budget.check()
            terms = [each.term() for each in batch]
            script = Verbatim(plain.negate(plain.all_of(terms)))
            try:
                has_model = (query := Cvc5Query(script)).check(self._budget.part(2 * QUICK))
            except SETBACKS:
                for each in batch if len(batch) > 1 else ():
                    self._prove([each])
                return
            if not has_model:
                for each in batch:
                    self.valid.add(each.outline)
                    self._tally.confirm("rewrites", len(each.rewrites))
                return
            holds = evaluate(terms, query.model())
            if all(holds):
                raise Disagreement("cvc5 and the term interpreter differ on a lemma", smtlib=complete(script))
            for each in (each for each, is_true in zip(batch, holds, strict=True) if not is_true):
                if each.is_whole:
                    name = each.rewrites[0][0].name
                    raise Disagreement(
                        f"the simplifier's `{name}` is wrong for some values",
                        smtlib=complete(Verbatim(plain.negate(each.term()))),
                    )
                self._deepen(each.rewrites, each)
            batch = [each for each, is_true in zip(batch, holds, strict=True) if is_true]
