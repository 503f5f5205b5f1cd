"""Terms over small ranges as propositions: a Boolean for each value that an integer can take.

The one question put to an integer is whether it lies in a set. That question is passed down through
choices, look-ups and sums until it meets a variable. So "the piece on e4 after the move is a rook or a
queen" becomes a few gates, and what the solver learns from it is about rooks and queens, not about bits.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ruleproof.budget import METER
from ruleproof.logic import Domain, Op, Term
from ruleproof.logic.alignment import places
from ruleproof.logic.arithmetic import BITWISE, total_divide, total_modulo
from ruleproof.solvers.gates import NO, YES, Gates, Literal

Values = frozenset[int]

MOST_VALUES = 4096
_FEW_VALUES = 16
_TRUE = frozenset({1})
_OPERATIONS: dict[Op, Callable[[int, int], int]] = {
    Op.MULTIPLY: int.__mul__,
    Op.DIVIDE: total_divide,
    Op.MODULO: total_modulo,
}


class TooLarge(Exception):
    """The formula has too much arithmetic to be spelt out value by value."""


class Circuit:
    """A circuit remembers each term, so the cases of one proof pay once for what they share."""

    def __init__(self) -> None:
        self.gates = Gates()
        self.choices: dict[Term, dict[int, Literal]] = {}
        """The literal for each value of a variable, or of a wide choice."""
        self._truths: dict[Term, Literal] = {}
        self._memberships: dict[tuple[object, Values], Literal] = {}
        self._values: dict[Domain, Values] = {}
        self._allowance = 0

    def literal(self, formula: Term, allowance: int) -> Literal:
        """Return the literal for a formula. Raises `TooLarge` after looking at `allowance` values."""
        self._allowance = allowance
        try:
            return self._truth(formula)
        except RecursionError:
            raise TooLarge from None

    def _spend(self, work: int) -> None:
        METER.steps += work
        self._allowance -= work
        if self._allowance < 0:
            raise TooLarge

    def _possible(self, term: Term) -> Values:
        if (values := self._values.get(term.domain)) is None:
            if term.domain.size > MOST_VALUES:
                raise TooLarge
            values = self._values[term.domain] = frozenset(map(int, term.domain.members()))
        return values

    def _truth(self, term: Term) -> Literal:
        if (found := self._truths.get(term)) is None:
            found = self._truths[term] = self._define_truth(term)
        return found

    def _define_truth(self, term: Term) -> Literal:
        match term.op:
            case Op.NOT:
                return -self._truth(term.args[0])
            case Op.AND:
                return self.gates.all_of([self._truth(part) for part in term.args])
            case Op.CONSTANT:
                return YES if term.data else NO
            case Op.VARIABLE:
                flag = self.gates.variable()
                self.choices[term] = {0: -flag, 1: flag}
                return flag
            case Op.EQUAL:
                return self._is_in(term.args[0], [term.data])
            case Op.AT_MOST:
                return self._is_in(term.args[0], [v for v in self._possible(term.args[0]) if v <= term.data])
        return self._define_membership(term, _TRUE)

    def _is_in(self, term: Term, values: Iterable[int]) -> Literal:
        possible = self._possible(term)
        wanted = possible.intersection(values)
        if not wanted or len(wanted) == len(possible):
            return YES if wanted else NO
        if term.is_bool:
            return self._truth(term) if wanted == _TRUE else -self._truth(term)
        sign = 1
        if 2 * len(wanted) > len(possible):
            sign, wanted = -1, possible - wanted
        if (found := self._memberships.get((term, wanted))) is None:
            found = self._memberships[term, wanted] = self._define_membership(term, wanted)
        return sign * found

    def _define_membership(self, term: Term, wanted: Values) -> Literal:
        self._spend(len(wanted))
        if term.op is Op.VARIABLE or (term.op is Op.ITE and term.domain.size > _FEW_VALUES):
            options = self._choice(term)
            return self.gates.any_of([options[value] for value in wanted])
        if term.op is Op.ITE:
            condition, yes, no = term.args
            return self.gates.ite(self._truth(condition), self._is_in(yes, wanted), self._is_in(no, wanted))
        if term.op is Op.SELECT:
            index, *entries = term.args
            rows = {entry: self._is_in(entry, wanted) for entry in dict.fromkeys(entries)}
            return self._by_value(index, lambda at: rows[entries[at if 0 <= at < len(entries) else -1]])
        if term.op is Op.LINEAR:
            return self._sum_is_in(term, wanted)
        a, b = term.args
        compute = BITWISE[term.data] if term.op is Op.BITWISE else _OPERATIONS[term.op]
        self._spend(len(self._possible(a)) * len(self._possible(b)))
        return self._by_value(
            b, lambda y: self._is_in(a, [x for x in self._possible(a) if compute(x, y) in wanted])
        )

    def _by_value(self, term: Term, outcome: Callable[[int], Literal]) -> Literal:
        """Return a literal that equals `outcome(value)` wherever the term has that value."""
        groups: dict[Literal, list[int]] = {}
        self._spend(len(self._possible(term)))
        for value in self._possible(term):
            groups.setdefault(outcome(value), []).append(value)
        if len(groups) == 2:
            (first, values), (second, _) = groups.items()
            return self.gates.ite(self._is_in(term, values), first, second)
        groups.pop(NO, None)
        return self.gates.any_of(
            [self.gates.all_of((self._is_in(term, values), result)) for result, values in groups.items()]
        )

    def _sum_is_in(self, term: Term, wanted: Values) -> Literal:
        """Build a decision diagram: the first summand's value says which totals the others must reach."""
        order = [at for group in places(term.args) for at in group]
        factors, summands = [term.data[1][at] for at in order], [term.args[at] for at in order]
        reach = [(0, 0)]
        for factor, summand in zip(factors[::-1], summands[::-1], strict=True):
            low, high = sorted((factor * summand.domain.low, factor * summand.domain.high))
            reach.append((reach[-1][0] + low, reach[-1][1] + high))

        def rest_is_in(at: int, totals: list[int]) -> Literal:
            self._spend(len(totals))
            low, high = reach[len(factors) - at]
            left = frozenset(total for total in totals if low <= total <= high)
            if not left or len(left) > high - low:
                return YES if left else NO
            key, factor = ((term, at), left), factors[at]
            if at == len(factors) - 1:
                return self._is_in(summands[at], [total // factor for total in left if total % factor == 0])
            if key not in self._memberships:
                self._memberships[key] = self._by_value(
                    summands[at], lambda value: rest_is_in(at + 1, [each - factor * value for each in left])
                )
            return self._memberships[key]

        return rest_is_in(0, [total - term.data[0] for total in wanted])

    def _choice(self, term: Term) -> dict[int, Literal]:
        if term not in self.choices:
            values = sorted(self._possible(term))
            causes = [] if term.op is Op.VARIABLE else self._causes(term, values)
            self.choices[term] = dict(zip(values, self.gates.choice(len(values), causes), strict=True))
        return self.choices[term]

    def _causes(self, top: Term, values: list[int]) -> list[Literal]:
        """Return, for each value, the literal that nested choices take it. One pass serves all values."""
        nested, pending = {top}, [top]
        while pending:
            fresh = [arg for arg in pending.pop().args[1:] if arg.op is Op.ITE and arg not in nested]
            nested.update(fresh)
            pending += fresh
        paths: dict[Term, list[Literal]] = {top: [YES]}
        for term in sorted(nested, key=lambda each: -each.serial):
            is_reached, condition = self.gates.any_of(paths.pop(term)), self._truth(term.args[0])
            for branch, taken in zip(term.args[1:], (condition, -condition), strict=True):
                paths.setdefault(branch, []).append(self.gates.all_of((is_reached, taken)))
        causes: dict[int, list[Literal]] = {value: [] for value in values}
        for leaf, arrivals in paths.items():
            is_reached = self.gates.any_of(arrivals)
            self._spend(len(self._possible(leaf)))
            for value in self._possible(leaf) & causes.keys():
                causes[value].append(self.gates.all_of((is_reached, self._is_in(leaf, [value]))))
        return [self.gates.any_of(each) for each in causes.values()]
