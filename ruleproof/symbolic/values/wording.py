"""Text that is built from the inputs, and is spelled out only if something looks into it.

Most such text is an error's message. To spell it out would cost time, and would put a limit on its numbers.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ruleproof import logic
from ruleproof.logic import FALSE, Term
from ruleproof.symbolic.datamodel.kind import Kind, Operator, Ordering, Unknown, form_of
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.flow import Attempt, PathEnded
from ruleproof.symbolic.state.values import Value
from ruleproof.symbolic.values.letters import Letters, letters_of
from ruleproof.symbolic.values.text import BUILT_TEXT, unknown_text


@dataclass(eq=False)
class Wording(Unknown):
    is_mergeable, generality = True, 3

    def __init__(self, spell: Callable[[Evaluator], Letters]) -> None:
        """`spell` may read nothing that can change. It may meet a limit or a refusal, and never fails."""
        super().__init__(str, BUILT_TEXT)
        self._spell = spell
        self._spelled: Attempt | None = None

    def spelled_out(self, ev: Evaluator) -> Letters:
        if self._spelled is None:
            self._spelled = ev.flow.attempt(partial(self._spell, ev))
        ev.flow.record_all(self._spelled.events)
        if self._spelled.end is None:
            raise PathEnded
        return Letters.of(ev, self._spelled.end.value)

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Any]) -> Value:
        live = [(at, form) for at, form in enumerate(forms) if form is not None]

        def spell(ev: Evaluator, rest: Sequence[tuple[int, Kind]] = live) -> Letters:
            (at, form), *others = rest
            own = partial(letters_of, ev, form)
            is_it = logic.equal(logic.as_int(selector), logic.integer(at))
            return letters_of(ev, ev.flow.branch(is_it, own, partial(spell, ev, others))) if others else own()

        return Wording(spell)

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        return Letters.equal(ev, *_both_spelled(ev, a, b))

    @staticmethod
    def less(ev: Evaluator, a: Kind, b: Kind, or_equal: bool) -> Ordering | None:
        return Letters.less(ev, *_both_spelled(ev, a, b), or_equal)

    @staticmethod
    def binary(ev: Evaluator, operator: Operator, a: Kind, b: Kind) -> Value:
        return Letters.binary(ev, operator, *_both_spelled(ev, a, b)) if operator is ast.Mult else None

    def is_unhashable(self) -> Term:
        return FALSE

    def truth(self, ev: Evaluator) -> Term:
        return self.spelled_out(ev).truth(ev)

    def length(self, ev: Evaluator) -> Term:
        return self.spelled_out(ev).size

    def elements(self, ev: Evaluator) -> Value:
        return self.spelled_out(ev).elements(ev)

    def contains(self, ev: Evaluator, item: Value) -> Term:
        return self.spelled_out(ev).contains(ev, item)

    def is_within(self, ev: Evaluator, container: Kind) -> Term | None:
        return self.spelled_out(ev).is_within(ev, container) if container.cls is str else None

    def get_item(self, ev: Evaluator, index: Value) -> Value:
        return self.spelled_out(ev).get_item(ev, index)


def _both_spelled(ev: Evaluator, a: Kind, b: Kind) -> tuple[Kind, Kind]:
    return form_of(ev, a.spelled_out(ev)), form_of(ev, b.spelled_out(ev))


def worded(ev: Evaluator, spell: Callable[[Evaluator], Letters]) -> Value:
    """Native code may rename the terms of a call, and would miss those that `spell` holds."""
    return Wording(spell) if ev.outliner is None else unknown_text()
