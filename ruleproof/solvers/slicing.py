"""Rules out one part of a formula with many quick queries, where one long query would stall.

A goal that does not yield at a glance is restated as differences, and then rid of what it computes twice.
If it still does not, it is split on the variable that steers most of its choices, such as whose turn it is,
and each case starts again.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ruleproof import logic
from ruleproof.budget import Deadline, OutOfTime
from ruleproof.logic import FALSE, Op, Term, postorder
from ruleproof.logic.differences import as_differences
from ruleproof.logic.rewrite import substitute
from ruleproof.solvers.portfolio import Theory, theories_for
from ruleproof.solvers.propositions import Circuit, TooLarge
from ruleproof.solvers.sweeping import swept

_FOR_A_GLANCE, _FOR_A_LOOK = 0.1, 1.0
_MOST_CASES = 16
_DEEPEST = 5
_FEWEST_STEERED = 6
_MOST_STEERING = 3
"""A condition on more variables than this is not settled by splitting on them."""


class Parts:
    def __init__(self, circuit: Circuit, *, is_wide: bool = False) -> None:
        """A goal gets the facts about its variables alone or, if `is_wide`, about any of them."""
        self._circuit, self._is_wide, self._deadline = circuit, is_wide, Deadline()
        self._scopes: dict[Term, int] = {}
        self._variables: list[Term] = []
        self._stalls: Counter[int] = Counter()
        """By depth. Where case after case has had to be split, the next is split unseen."""
        self._favorite: Theory | None = None
        """The last that had to step in. One part is much like the next."""

    def scope(self, root: Term) -> int:
        """Its variables, one bit each."""
        for term in postorder([root], self._scopes):
            bits = 0
            if term.op is Op.VARIABLE:
                bits = 1 << len(self._variables)
                self._variables.append(term)
            for arg in term.args:
                bits |= self._scopes[arg]
            self._scopes[term] = bits
        return self._scopes[root]

    def facts_about(self, goal: Term, facts: Sequence[Term]) -> list[Term]:
        own = self.scope(goal)
        return [
            fact
            for fact in facts
            if not self.scope(fact) & ~own or (self._is_wide and self.scope(fact) & own)
        ]

    def rules_out(self, goal: Term, facts: Sequence[Term], deadline: Deadline) -> bool:
        self._deadline, self._stalls = deadline, Counter()
        try:
            simpler = as_differences(goal, facts)
            return self._is_impossible(simpler if self.scope(simpler) != self.scope(goal) else goal, facts, 0)
        except OutOfTime:
            return False

    def is_possible(self, formula: Term, deadline: Deadline) -> bool:
        """False is no proof: it takes only a glance."""
        self._deadline = deadline
        return bool(self._has_model(formula, (), 2 * _FOR_A_GLANCE, 1))

    def _is_impossible(self, goal: Term, facts: Sequence[Term], depth: int) -> bool:
        self._deadline.check()
        if (
            self._stalls[depth] < 2
            and (has_model := self._has_model(goal, facts, _FOR_A_GLANCE, 1)) is not None
        ):
            return not has_model
        self._stalls[depth] += 1
        goal = as_differences(goal, facts)
        if depth < _DEEPEST and (variable := self._steering(goal)) is not None:
            for value in variable.domain.members():
                constant = logic.boolean(value) if variable.is_bool else logic.integer(value)
                case, *known = substitute([goal, *facts], {variable: constant})
                if not self._is_impossible(as_differences(case, known), known, depth + 1):
                    return False
            return True
        if (has_model := self._has_model(goal, facts, _FOR_A_GLANCE)) is None:
            about = self.facts_about(goal, facts)
            goal = swept(goal, about, lambda each: self._has_model(each, facts, _FOR_A_LOOK) is False)
            has_model = self._has_model(goal, facts, _FOR_A_LOOK)
        return has_model is False

    def _steering(self, goal: Term) -> Term | None:
        """The variable with few values that a good share of the goal's choices turn on."""
        choices = [term for term in postorder([goal]) if term.op in (Op.ITE, Op.SELECT)]
        steered: Counter[Term] = Counter()
        for choice in choices:
            if (bits := self.scope(choice.args[0])).bit_count() <= _MOST_STEERING:
                steered.update(each for at, each in enumerate(self._variables) if bits >> at & 1)
        usable = [(count, each) for each, count in steered.items() if each.domain.size <= _MOST_CASES]
        count, best = max(usable, key=lambda pair: pair[0], default=(0, None))
        return best if count >= max(_FEWEST_STEERED, len(choices) // 8) else None

    def _has_model(
        self, goal: Term, facts: Sequence[Term], seconds: float, most: int | None = None
    ) -> bool | None:
        """None if no theory can tell in so many seconds. It tries the `most` promising."""
        if (formula := logic.all_of([goal, *self.facts_about(goal, facts)])).is_constant:
            return formula is not FALSE
        order = postorder([formula])
        theories = sorted(theories_for(order), key=lambda each: each is not self._favorite)
        for theory in theories[:most]:
            self._deadline.check()
            try:
                query = theory.query(formula, len(order), self._circuit)
            except TooLarge:
                continue
            if (answer := query.check(min(seconds, self._deadline.left))) is not None:
                self._favorite = self._favorite if theory is theories[0] else theory
                return answer
        return None
