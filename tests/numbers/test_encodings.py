"""The two encodings of floats allow what the term interpreter computes, and the exact one allows no more."""

import random

import pytest
import z3

from ruleproof import logic
from ruleproof.driver.auditing import plain
from ruleproof.logic import Domain, Op, floats
from ruleproof.logic.evaluate import evaluate
from ruleproof.solvers.float_bits import FloatBits
from ruleproof.solvers.float_bounds import FloatBounds, value_at

from . import calls
from .agreement import Pins

OPERATIONS = ["add", "subtract", "multiply", "divide", "sqrt", "fmod", "ratio", *floats.ROUNDINGS]


def application(name, draws):
    pins = Pins(draws)
    if name == "ratio":
        top, bottom = (draws.getrandbits(draws.choice((5, 53, 54, 70))) for _ in range(2))
        args = [pins.variable(draws.choice((top, -top)), Domain(-(2**70), 2**70))]
        args.append(pins.variable(draws.choice((1, bottom + 1)), Domain(1, 2**70)))
        return floats.apply(name, *args), pins
    count = 1 if name == "sqrt" or name in floats.ROUNDINGS else 2
    ranks = [floats.rank_of(calls.real(draws)) for _ in range(count)]
    args = [pins.variable(each, floats.RANKS, floats.Name("x")) for each in ranks]
    return floats.apply(name, *args, scale=draws.choice((1, 100)) if name in floats.ROUNDINGS else 1), pins


def has_model(script, *facts):
    solver = z3.Then("simplify", "propagate-values", "solve-eqs", "simplify", "smt").solver()
    solver.from_string("\n".join([script.text, *facts]))
    return {"sat": True, "unsat": False}[str(solver.check())]


def points(name, count, seed=0):
    draws = random.Random(f"{name} {seed}")
    while count:
        term, pins = application(name, draws)
        if term.op is Op.FLOAT:
            count -= 1
            given = plain.all_of(plain.has_value(*each) for each in pins.items())
            yield term, pins, given, plain.has_value(term, evaluate([term], pins)[0])


@pytest.mark.parametrize("name", OPERATIONS)
def test_the_exact_encoding_gives_the_interpreters_result(name, count=4, seed=0):
    for _, pins, given, result in points(name, count, seed):
        assert has_model(FloatBits(plain.all_of([given, result]))), pins
        assert not has_model(FloatBits(plain.all_of([given, plain.negate(result)]))), pins


@pytest.mark.parametrize("name", OPERATIONS)
@pytest.mark.parametrize("is_linear", [False, True])
def test_each_lemma_is_true_of_the_real_values(name, is_linear, count=3, seed=0):
    for term, pins, given, result in points(name, count, seed):
        script = FloatBounds(plain.all_of([given, result]), is_linear=is_linear)
        ranks = [*term.args * (name != "ratio"), *[term] * (name not in floats.ROUNDINGS)]
        values = zip(map(script.rounding.value, ranks), map(value_at, evaluate(ranks, pins)), strict=True)
        facts = [f"(assert (= {real} {z3.RealVal(value).sexpr()}))" for real, value in values]
        assert has_model(script, *facts), pins


def test_the_lemmas_leave_out_a_result_that_is_far_off():
    x = logic.variable(floats.Name("x"), Domain(floats.rank_of(1), floats.rank_of(2)))
    assert not has_model(FloatBounds(logic.less(floats.apply("multiply", x, x), x)))


@pytest.mark.parametrize("is_linear", [False, True])
def test_the_lemmas_between_several_results_are_true_too(is_linear, count=5, seed=0):
    draws = random.Random(seed)
    for _ in range(count):
        pins, numbers = Pins(draws), [floats.rank_of(calls.real(draws)) for _ in range(3)]
        ranks = [pins.variable(draws.choice(numbers), floats.RANKS, floats.Name("x")) for _ in range(3)]
        ranks.append(logic.integer(draws.choice(numbers)))
        for _ in range(4):
            a, b = draws.choices(ranks, k=2)
            whole = floats.apply(draws.choice(list(floats.ROUNDINGS)), a)
            others = floats.opposite(a), floats.magnitude(a), floats.apply("ratio", whole, logic.integer(1))
            result = floats.apply(draws.choice(OPERATIONS[:4]), a, b)
            ranks.append(draws.choice([result] * 3 + [*others, logic.ite(floats.at_most(a, b), a, result)]))
        tests = [floats.at_most(draws.choice(ranks), each) for each in ranks]
        truths = [
            e if is_so else logic.negate(e) for e, is_so in zip(tests, evaluate(tests, pins), strict=True)
        ]
        formula = plain.all_of([*truths, *(plain.has_value(*each) for each in pins.items())])
        script, terms = FloatBounds(formula, is_linear=is_linear), logic.postorder([formula])
        facts = []
        for at, (term, value) in enumerate(zip(terms, evaluate(terms, pins), strict=True)):
            if term.op is Op.FLOAT:
                facts.append(f"(assert (= {script.name(term)} {z3.IntVal(value).sexpr()}))")
            if f"(declare-const v{at} Real)" in script.text:
                facts.append(f"(assert (= v{at} {z3.RealVal(value_at(value)).sexpr()}))")
        assert has_model(script, *facts), pins
