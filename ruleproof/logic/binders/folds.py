"""The symbols for sums, and the lemmas that stand in for the induction that a solver cannot do.

A sum over a window is a difference of prefix sums, so that windows which meet add up. All other lemmas say
one thing: a sum with no negative summand is at least each of its summands.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import cache

from ruleproof.logic.arithmetic import maximum, multiply
from ruleproof.logic.binders.lifting import Kernel, slot
from ruleproof.logic.binders.quantifiers import exists, for_all
from ruleproof.logic.choice import at_most, equal, iff, ite, less
from ruleproof.logic.connectives import all_of, both, either, negate
from ruleproof.logic.domain import Domain
from ruleproof.logic.linear import add, as_int, form_of, scale, subtract, weighted_sum
from ruleproof.logic.rewrite import substitute
from ruleproof.logic.symbols import ANY, Axiom, Symbol, bound, bound_in
from ruleproof.logic.term import TRUE, Op, Term, integer, postorder

_ZERO = integer(0)
_MOST_PAIRED = 8


class Sum(Symbol):
    """The sum of a kernel over all values of its variables or, with two more arguments, over a window."""

    def __init__(self, kernel: Kernel, *, has_window: bool) -> None:
        self.kernel, self.has_window = kernel, has_window
        super().__init__("sum", Domain(low=0) if kernel.body.domain.low >= 0 else ANY, self._lemmas)

    def summand(self, arguments: Sequence[Term], values: Sequence[Term]) -> Term:
        """What these values of the variables add to the sum."""
        if not self.has_window:
            return as_int(self.kernel.at(arguments, values))
        *captured, low, high = arguments
        return _inside(values[0], low, high, self.kernel.at(captured, values))

    def _lemmas(self) -> Iterator[Axiom]:
        variables, parameters, _ = self.kernel
        arguments = (*parameters, slot("end", 0), slot("end", 1)) if self.has_window else parameters
        whole, values = self(*arguments), [bound("k") for _ in variables]
        if self.kernel.body.is_bool:
            yield from self._of_a_count(whole, values)
        else:
            yield Axiom(
                _by_signs(whole, values, self.summand(arguments, values)), (whole,), cost=int(self.has_window)
            )
        if self.has_window:
            yield from self._as_prefix_sums(whole)
            yield from self._of_own_items(whole)

    def _of_a_count(self, whole: Term, values: Sequence[Term]) -> Iterator[Axiom]:
        holds, is_inside = self.kernel.at(self.kernel.parameters, values), TRUE
        if self.has_window:
            *_, low, high = whole.args
            is_inside = both(at_most(low, values[0]), less(values[0], high))
            has_a_miss = exists(values, both(is_inside, negate(holds)))
            yield Axiom(iff(less(whole, subtract(high, low)), has_a_miss), (whole,), cost=2)
        has_a_hit = exists(values, both(is_inside, holds))
        yield Axiom(iff(less(_ZERO, whole), has_a_hit), (whole,), cost=int(self.has_window))

    def _as_prefix_sums(self, whole: Term) -> Iterator[Axiom]:
        *parameters, a, b = whole.args
        prefix = Symbol("prefix", ANY)
        start, end = prefix(*parameters, a), prefix(*parameters, b)
        yield Axiom(equal(whole, subtract(prefix(*parameters, maximum(a, b)), start)), (whole,))
        gap, gained = subtract(b, a), subtract(end, start)
        steps = [as_int(self.kernel.at(parameters, [add(a, integer(at))])) for at in range(2)]
        laws = [either(negate(equal(gap, integer(n))), equal(gained, add(*steps[:n]))) for n in range(3)]
        low, high, _ = self.kernel.body.domain
        laws += [at_most(scale(low, gap), gained)] if type(low) is int else []
        laws += [at_most(gained, scale(high, gap))] if type(high) is int else []
        yield Axiom(all_of(laws), (start, end), at_most(a, b))

    def _of_own_items(self, whole: Term) -> Iterator[Axiom]:
        """Each item is counted. This brings up its count, so that what is known of all counts applies."""
        [variable], parameters, body = self.kernel
        _, factors = form_of([(1, body.args[0])]) if body.op is Op.EQUAL else (0, {})
        wanted = next((each for each in parameters if abs(factors.get(each, 0)) == 1), None)
        if wanted is not None:
            rest = subtract(body.args[0], add(scale(factors[wanted], wanted), integer(body.data)))
            [count] = substitute([whole], {wanted: scale(-factors[wanted], rest)})
            is_inside = both(at_most(whole.args[-2], variable), less(variable, whole.args[-1]))
            yield Axiom(either(negate(is_inside), less(_ZERO, count)), (whole,), cost=1)


@cache
def sum_of(kernel: Kernel, has_window: bool) -> Sum:
    """Without a window, the kernel must be zero but for finitely many values of its variables."""
    return Sum(kernel, has_window=has_window)


def _inside(index: Term, low: Term, high: Term, amount: Term) -> Term:
    return ite(both(at_most(low, index), less(index, high)), as_int(amount), _ZERO)


def _by_signs(whole: Term, variables: Sequence[Term], summand: Term) -> Term:
    laws = []
    for sign in (1, -1):
        total, each = scale(sign, whole), scale(sign, summand)
        is_largest = both(at_most(_ZERO, total), for_all(variables, at_most(each, total)))
        laws.append(either(exists(variables, less(each, _ZERO)), is_largest))
    return all_of(laws)


def comparisons_of_sums(ground: Sequence[Term]) -> Iterator[Axiom]:
    """Lemmas that compare sums summand by summand: those that a formula relates, and then each two."""
    sums = [term for term in ground if isinstance(term.data, Sum)]
    ends = {term.args[-1] for term in sums if term.data.has_window and term.args[-1].domain.low >= 0}
    combinations: dict[tuple[tuple[int, Term], ...], int] = {}
    for atom in (term for term in ground if term.op in (Op.AT_MOST, Op.EQUAL)):
        _, factors = form_of([(1, atom.args[0])])
        if any(term in sums for term in factors):
            combinations[tuple((n, term) for term, n in factors.items() if term in sums or term in ends)] = 1
    for a, b in itertools.combinations(sums[-_MOST_PAIRED:], 2):
        if (
            a.data is not b.data
            or a.args[: len(a.data.kernel.parameters)] != b.args[: len(a.data.kernel.parameters)]
        ):
            combinations.setdefault(((1, a), (-1, b)), 2)
    if any(term.op in (Op.MULTIPLY, Op.DIVIDE) and not term.args[1].is_constant for term in ground):
        yield from (
            _by_the_mean(each) for each in sums if each.data.has_window and not each.data.kernel.body.is_bool
        )
    for parts in (each for each in combinations if len(each) > 1):
        widths = {len(term.data.kernel.variables) if term in sums else 1 for _, term in parts}
        if len(widths) == 1:
            values = [bound("k") for _ in range(widths.pop())]
            summands = (
                (n, term.data.summand(term.args, values) if term in sums else _ones(values[0], term))
                for n, term in parts
            )
            yield Axiom(
                _by_signs(weighted_sum(parts), values, weighted_sum(summands)), cost=combinations[parts]
            )


def _by_the_mean(whole: Term) -> Axiom:
    """Some summand is at most the mean, and some is at least the mean."""
    *arguments, low, high = whole.args
    laws = []
    for sign in (1, -1):
        place = Symbol("mean", ANY)()
        spread = multiply(subtract(high, low), whole.data.kernel.at(arguments, [place]))
        laws += [at_most(low, place), less(place, high), at_most(scale(sign, spread), scale(sign, whole))]
    return Axiom(either(at_most(high, low), all_of(laws)), cost=1)


def _ones(index: Term, length: Term) -> Term:
    """The summand of a length, as a sum of ones."""
    return _inside(index, _ZERO, length, integer(1))


def note_lemma(fact: Term, about: Sequence[Term], cost: int = 0) -> None:
    """State a fact that is always true, for the formulas that have the sums and quantifiers of `about`."""
    terms = postorder(about)
    inner = {arg for term in terms if term.op is Op.APPLY for arg in postorder(term.args)}
    anchors = tuple(term for term in terms if term.op is Op.APPLY and term not in inner)
    if anchors and fact is not TRUE and not bound_in([fact]):
        anchors[-1].data.state(Axiom(fact, anchors, cost=cost))
