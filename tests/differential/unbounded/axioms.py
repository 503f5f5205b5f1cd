"""Shows that each place in the toolkit that states an axiom is compared with CPython.

The axioms of a place count as compared once an example agrees with CPython, and stops agreeing when they are
replaced by `False`. Symbols keep their axioms for good, so this needs a process that has made none yet.
"""

import ast
import itertools
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import is_dataclass, replace
from pathlib import Path
from unittest.mock import patch

import ruleproof
from ruleproof import logic
from ruleproof.budget import SECOND, Budget
from ruleproof.driver.auditing.any_size import Comparison
from ruleproof.logic.binders.folds import note_lemma
from ruleproof.logic.symbols import Axiom
from ruleproof.solvers import quantified
from ruleproof.solvers.queries import Undecided
from ruleproof.solvers.z3_quantifiers import QuantifiedQuery
from ruleproof.symbolic.values.unbounded.sorts import sort_of_type
from tests.differential.unbounded import examples


def places():
    """The file, line and column of each call that makes an axiom."""
    for file in Path(ruleproof.__file__).parent.rglob("*.py"):
        text = file.read_text(encoding="utf-8")
        for node in ast.walk(ast.parse(text)) if "Axiom(" in text or "note_lemma(" in text else ():
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("Axiom", "note_lemma")):
                yield f"{file}:{node.lineno}:{node.col_offset}"


def _place(frame):
    line, _, column, _ = next(itertools.islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    return f"{frame.f_code.co_filename}:{line}:{column}"


def _height(value):
    """The least rank that the axioms should allow."""
    if is_dataclass(value):
        return 1 + max(map(_height, vars(value).values()))
    if isinstance(value, Mapping):
        return 1 + max((_height(key) + _height(each) for key, each in value.items()), default=-1)
    return 1 + max(map(_height, value), default=-1) if isinstance(value, tuple | frozenset) else 0


def _with_ranks(claim, obligation, run):
    """No program can ask for a rank, which only shows that a recursion ends."""
    sorts = {name: sort_of_type(each) for name, each in claim.parameters.items() if not each.holds_mutable}
    ranks = {name: each.rank(each.row(obligation.inputs.values[name])) for name, each in sorts.items()}
    limits = (
        logic.at_most(each, logic.integer(_height(run.arguments[name]))) for name, each in ranks.items()
    )
    return replace(obligation, assumed=logic.all_of([obligation.assumed, *limits]))


class Survey:
    def __init__(self):
        self.origins, self.used, self.falsified = {}, set(), None
        self.compared, self.disagreeing, self.formulas = set(), [], []

    def run(self):
        make, clause = Axiom.__init__, quantified._clause

        def noting_its_place(axiom, *args, **kwargs):
            make(axiom, *args, **kwargs)
            frame = sys._getframe(1)
            callers = [frame, frame.f_back] if frame.f_code is note_lemma.__code__ else [frame]
            self.origins.setdefault(axiom, set()).update(map(_place, callers))

        def perhaps_falsified(axiom):
            self.used |= self.origins[axiom]
            if self.falsified in self.origins[axiom]:
                axiom = replace(axiom, body=logic.FALSE, hints=(*axiom.hints, axiom.body))
            return clause(axiom)

        with (
            patch.object(Axiom, "__init__", noting_its_place),
            patch.object(quantified, "_clause", perhaps_falsified),
            examples.claims() as claims,
        ):
            for line, claim in zip(examples.EXAMPLES, claims, strict=True):
                self._compare(line, claim)
            self.contradict = self._contradict(None)
            self.contradict_if_one_is_false = self._contradict(max(self.compared))
        return self

    def _compare(self, line, claim):
        obligation, run = examples.evaluated(claim)
        obligation = _with_ranks(claim, obligation, run)
        self.used, self.falsified = set(), None
        comparison = Comparison(obligation, [run])
        self.formulas.append(comparison.formula("the same", 0))
        if not comparison.is_possible("the same", 0, Budget(steps=SECOND)):
            self.disagreeing.append(line)
        for self.falsified in sorted(self.used.intersection(PLACES) - self.compared):  # noqa: B020
            if Comparison(obligation, [run]).is_possible("the same", 0, Budget(steps=SECOND // 10)) is False:
                self.compared.add(self.falsified)

    def _contradict(self, falsified):
        """Whether Z3, within its instances, finds a contradiction among all the examples at once."""
        self.falsified = falsified
        with suppress(Undecided):
            return not QuantifiedQuery(logic.all_of(self.formulas), is_thorough=True).check(Budget())
        return False


PLACES = {each for each in places() if "free_constants.py" not in each}
"""The axiom of a free constant is about an import, which no example has. tests/driver/test_free_constants.py
checks that it excludes the values which a guard refuses, and no others.
"""
