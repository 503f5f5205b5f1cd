"""The cases of a formula hold just where the formula does."""

import itertools
from random import Random

from ruleproof.logic import all_of, any_of, negate
from ruleproof.logic.evaluate import evaluate
from ruleproof.logic.term import flag
from ruleproof.solvers.quantified_cases import cases


def test_some_case_holds_exactly_if_the_formula_does():
    chance, flags = Random(0), [flag(name) for name in "abcde"]

    def drawn(depth):
        if not depth or chance.random() < 0.2:
            return chance.choice([each := chance.choice(flags), negate(each)])
        return chance.choice([all_of, any_of])([drawn(depth - 1) for _ in range(chance.randint(2, 3))])

    split = 0
    for formula in (drawn(3) for _ in range(300)):
        if not formula.is_constant:
            parts = cases(formula)
            split += len(parts) > 1
            for values in itertools.product((0, 1), repeat=len(flags)):
                whole, *each = evaluate([formula, *parts], dict(zip(flags, values, strict=True)))
                assert bool(whole) == any(each)
    assert split > 50
