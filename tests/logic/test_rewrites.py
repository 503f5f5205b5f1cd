"""The simplifier against Z3, which is given each expression as it was written."""

import random

import pytest
import z3

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.logic import FALSE, TRUE, Domain, integer
from ruleproof.logic.connectives import consequences
from ruleproof.logic.evaluate import evaluate
from ruleproof.logic.facts import Facts
from ruleproof.logic.narrow import narrowed
from ruleproof.logic.rewrite import assuming
from ruleproof.solvers.encoding import Integers
from ruleproof.solvers.propositions import Circuit
from ruleproof.solvers.z3_queries import ClauseQuery
from tests.differential.theories import THEORIES

DOMAINS = [Domain(0, 3), Domain(-3, 4), Domain.of([-2, 1, 5]), Domain(1, 2)]


class BySerial(Integers):
    """It gives a term the same name in every formula."""

    def _symbol(self, term, position):
        return f"t{term.serial}"


def floor(a, b):
    return z3.If(b > 0, a / b, z3.If(b < 0, -a / -b, 0))


def chosen(index, entries):
    result = entries[-1]
    for at, entry in enumerate(entries[:-1]):
        result = z3.If(index == at, entry, result)
    return result


NUMBERS = [
    ("nn", logic.add, lambda a, b: a + b),
    ("nn", logic.subtract, lambda a, b: a - b),
    ("nk", logic.multiply, lambda a, b: a * b),
    ("nn", logic.multiply, lambda a, b: a * b),
    ("nk", logic.floor_divide, floor),
    ("nn", logic.floor_divide, floor),
    ("nk", logic.modulo, lambda a, b: z3.If(b == 0, 0, a - b * floor(a, b))),
    ("nn", logic.modulo, lambda a, b: z3.If(b == 0, 0, a - b * floor(a, b))),
    ("nn", logic.minimum, lambda a, b: z3.If(a < b, a, b)),
    ("nn", logic.maximum, lambda a, b: z3.If(a < b, b, a)),
    ("n", logic.absolute, lambda a: z3.If(a < 0, -a, a)),
    ("b", logic.as_int, lambda a: z3.If(a, 1, 0)),
    ("bnn", logic.ite, z3.If),
    ("bkn", logic.ite, z3.If),
    ("bkk", logic.ite, z3.If),
    ("nkkkk", lambda at, *row: logic.select(at, row), lambda at, *row: chosen(at, row)),
    ("nnknnnn", lambda at, *row: logic.select(at, row), lambda at, *row: chosen(at, row)),
]
TRUTHS = [
    ("nn", logic.equal, lambda a, b: a == b),
    ("nk", logic.equal, lambda a, b: a == b),
    ("nk", logic.equal, lambda a, b: a == b),
    ("nn", logic.at_most, lambda a, b: a <= b),
    ("nk", logic.less, lambda a, b: a < b),
    ("kn", logic.less, lambda a, b: a < b),
    ("b", logic.negate, z3.Not),
    ("bb", logic.both, z3.And),
    ("bb", logic.either, z3.Or),
    ("bbbb", lambda *parts: logic.all_of(parts), z3.And),
    ("bbb", lambda *parts: logic.any_of(parts), z3.Or),
    ("bb", logic.iff, lambda a, b: a == b),
    ("bbb", logic.ite, z3.If),
    ("nbbb", lambda at, *row: logic.select(at, row), lambda at, *row: chosen(at, row)),
]


class Expressions:
    """Pairs of a simplified term and the plain Z3 expression. Reuse makes the rules fire."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.variables = [logic.variable("x", domain) for domain in DOMAINS] + [logic.flag("p")]
        self.solver = z3.Solver()
        self.pools = {"n": [], "b": []}
        for each in self.variables:
            plain = (z3.Bool if each.is_bool else z3.Int)(f"t{each.serial}")
            self.pools["b" if each.is_bool else "n"].append((each, plain))
            if not each.is_bool:
                self.solver.add(z3.Or([plain == value for value in each.domain.members()]))

    def pick(self, sort):
        if sort == "k":
            value = self.chance.randint(-3, 5)
            return integer(value), z3.IntVal(value)
        return self.chance.choice(self.pools[sort])

    def grow(self):
        sort = self.chance.choice("nbb")
        signature, build, mean = self.chance.choice(NUMBERS if sort == "n" else TRUTHS)
        arguments = [self.pick(each) for each in signature]
        self.pools[sort].append(
            (build(*(term for term, _ in arguments)), mean(*(plain for _, plain in arguments)))
        )
        return self.pools[sort][-1]

    def translated(self, formula):
        return z3.And(*z3.parse_smt2_string(BySerial(formula).text))

    def is_valid(self, statement):
        return self.solver.check(z3.Not(statement)) == z3.unsat


@pytest.mark.parametrize("seed", range(40))
def test_every_term_means_what_was_written_and_stays_in_its_domain(seed):
    expressions = Expressions(seed)
    for _ in range(30):
        term, plain = expressions.grow()
        if term.is_bool:
            assert expressions.is_valid(expressions.translated(term) == plain)
            continue
        assert expressions.is_valid(z3.And(term.domain.low <= plain, plain <= term.domain.high))
        if term.domain.listed:
            assert expressions.is_valid(z3.Or([plain == value for value in term.domain.listed]))
        result = logic.variable("result", Domain())
        named = z3.Int(f"t{result.serial}")
        assert expressions.is_valid(expressions.translated(logic.equal(result, term)) == (named == plain))


@pytest.mark.parametrize("seed", range(40))
def test_what_is_derived_from_a_condition_follows_from_it(seed):
    expressions = Expressions(seed)
    for _ in range(25):
        expressions.grow()
    plain_of = {term: plain for pool in expressions.pools.values() for term, plain in pool}
    for condition, given in expressions.pools["b"][-6:]:
        domains = narrowed(condition)
        follows = [z3.BoolVal(domains is not None), *map(expressions.translated, consequences(condition))]
        for variable, domain in (domains or {}).items():
            values = map(bool, domain.members()) if variable.is_bool else domain.members()
            follows.append(z3.Or([plain_of[variable] == value for value in values]))
        for other, plain in expressions.pools["b"]:
            follows.append(expressions.translated(assuming(condition, [other])[0]) == plain)
            if (truth := Facts().given(condition).truth(other)) is not None:
                follows.append(plain == truth)
        assert expressions.is_valid(z3.Implies(given, z3.And(follows)))


@pytest.mark.parametrize("theory", THEORIES)
@pytest.mark.parametrize("symbol", "&|^")
def test_bitwise_operations_are_twos_complement(theory, symbol):
    a, b = logic.variable("a", Domain(-5, 6)), logic.variable("b", Domain(-2, 9))
    result = logic.bitwise(symbol, a, b)
    wrong = []
    for x in a.domain.members():
        for y in b.domain.members():
            right = eval(f"{x} {symbol} {y}")
            assert evaluate([result], {a: x, b: y}) == [right] and result.domain.has(right)
            at = logic.both(logic.equal(a, integer(x)), logic.equal(b, integer(y)))
            wrong.append(logic.both(at, logic.negate(logic.equal(result, integer(right)))))
    assert THEORIES[theory](logic.any_of(wrong)).check(Budget()) is False


def test_what_two_counts_share_cancels():
    flags = [logic.flag("member") for _ in range(200)]
    before, after = logic.add(*flags), logic.add(TRUE, *flags[1:])
    assert logic.equal(after, logic.add(before, integer(1))) is logic.negate(flags[0])


def test_a_table_of_a_table_is_one_table():
    index = logic.variable("index", Domain(0, 3))
    inner = logic.select(index, [integer(each) for each in (2, 0, 3, 1)])
    assert logic.select(inner, [integer(each) for each in (1, 3, 0, 2)]) is index


def test_a_variable_has_one_of_its_values():
    x = logic.variable("x", Domain(0, 2))
    assert logic.any_of(logic.equal(x, integer(value)) for value in range(3)) is TRUE
    assert logic.both(logic.equal(x, integer(0)), logic.equal(x, integer(1))) is FALSE


@pytest.mark.parametrize("seed", range(30))
def test_propositions_have_a_model_exactly_where_the_term_has_one(seed):
    expressions, circuit = Expressions(seed), Circuit()
    for _ in range(40):
        term, plain = expressions.grow()
        if not term.is_bool:
            value = expressions.chance.choice(list(term.domain.members()))
            term, plain = logic.equal(term, integer(value)), plain == value
        for formula, meaning in ((term, plain), (logic.negate(term), z3.Not(plain))):
            query = ClauseQuery(formula, circuit, 10**7)
            assert query.check(Budget()) == (not expressions.is_valid(z3.Not(meaning)))
            assert not query.check(Budget()) or evaluate([formula], query.model()) == [True]


@pytest.mark.parametrize("size", [20, 100])
def test_a_wide_choice_takes_exactly_one_value(size):
    """Such a choice gets variables of its own, and more than 80 are kept apart in another way."""
    x, flags = logic.variable("x", Domain(0, size - 1)), [logic.flag("p") for _ in range(3)]
    chosen = x
    for at, flag in enumerate(flags):
        chosen = logic.ite(flag, logic.modulo(logic.add(x, integer(at + 1)), integer(size)), chosen)
    stays = logic.equal(logic.modulo(logic.subtract(chosen, x), integer(size)), integer(0))
    assert THEORIES["propositions"](logic.iff(stays, logic.any_of(flags))).check(Budget()) is False
    assert THEORIES["propositions"](logic.negate(stays)).check(Budget()) is True
