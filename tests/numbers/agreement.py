"""Runs a call on variables that are pinned to values, and compares its terms with CPython.

`python -m tests.numbers.agreement ROUNDS [SEED]` does so for each call in `calls.py`.
"""

import random
import sys
from collections import Counter
from datetime import date, datetime, timedelta
from decimal import Decimal

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.logic import Domain, floats
from ruleproof.logic.evaluate import evaluate, evaluate_each
from ruleproof.symbolic.datamodel.cases import read_back, terms_in
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import lifted
from ruleproof.symbolic.values.decimals import Amount
from ruleproof.symbolic.values.durations import DAY, Duration
from ruleproof.symbolic.values.floats import Real

from . import calls


class Pins(dict):
    """The value of each variable."""

    def __init__(self, draws):
        self.draws = draws

    def variable(self, number, whole, name="x"):
        """Its domain is the whole, or has ends at any distance from the number."""
        low, high = (number + step * self.draws.getrandbits(self.draws.randint(0, 64)) for step in (-1, 1))
        term = logic.variable(name, self.draws.choice([whole, whole.meet(Domain(low, high))]))
        self.update({term: number} if not term.is_constant else {})
        return term

    def symbolic(self, value):
        if type(value) is float:
            return Real(self.variable(floats.rank_of(value), floats.RANKS, floats.Name("x"))).lowered()
        if type(value) is Decimal:
            form = Amount.lift(value)
            units = self.variable(
                form.units.data, self.draws.choice([Domain(-(10**40), 10**40)] * 5 + [Domain()])
            )
            return Amount(units, form.point, self.variable(form.special.data, Domain(-1, 3)))
        if type(value) is timedelta:
            return Duration(self.variable(Duration.lift(value).microseconds.data, Domain())).lowered()
        if type(value) in (date, datetime):
            form = lifted(value)
            given = self.draws.choice([form.given, [form.ordinal]])
            time = self.variable(form.time.data, Domain(0, DAY - 1)) if form.cls is datetime else form.time
            return type(form)(tuple(self.variable(each.data, Domain()) for each in given), time).lowered()
        if type(value) is int and not (term := self.variable(value, Domain())).is_constant:
            return term
        return value


def outcome(function, args, draws):
    """What the terms give: a result, the class of an exception, or None for a refusal. And the terms."""
    ev, pins, raised, ends = Evaluation(Budget(), Limits()), Pins(draws), object(), []
    given = [pins.symbolic(each) if draws.random() < 0.75 else each for each in args]

    def run():
        try:
            with ev.flow.catching(raised):
                return ev.call(function, given)
        finally:
            ends.extend(ev.flow.take_escapes(0))

    end, events, _ = ev.flow.attempt(run)
    if any(evaluate(events.values(), pins)):
        return None, [], pins
    [state] = [each for each in filter(None, [*ends, end]) if evaluate([each.path.term], pins)[0]]
    if state.target is raised:
        return (state.value.cls,), [], pins
    terms = logic.postorder([state.path.term, *terms_in(state.store, state.value)])
    for term, [value] in evaluate_each(terms, [pins]).items():
        assert term.domain.has(value), (function, args, term, term.domain)
    return (read_back(state.store, state.value, pins),), terms, pins


def in_cpython(function, args):
    try:
        return function(*args)
    except (ArithmeticError, ValueError, TypeError) as error:
        return type(error)


def compare(function, rounds, seed=0):
    """The share of the calls that are modelled. A disagreement fails an assertion."""
    draws, modelled = random.Random(f"{function.__name__} {seed}"), 0
    for _ in range(rounds):
        args = [draw(draws) for draw in calls.CALLS[function]]
        found, _, _ = outcome(function, args, draws)
        if found is not None:
            assert calls.shown(found[0]) == calls.shown(in_cpython(function, args)), (function, args, found)
            modelled += 1
    return modelled / rounds


if __name__ == "__main__":
    rounds, seed, *names = *sys.argv[1:], *["0"] * (len(sys.argv) < 3)
    chosen = [each for each in calls.CALLS if not names or each.__name__.startswith(tuple(names))]
    shares = Counter({each.__name__: compare(each, int(rounds), seed) for each in chosen})
    print(
        f"{len(chosen) * int(rounds):,} calls agree, of which {shares.total() / len(chosen):.0%} are modelled"
    )
    print("least modelled:", ", ".join(f"{name} {share:.0%}" for name, share in shares.most_common()[-8:]))
