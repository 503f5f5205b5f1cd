"""The simplifier against Z3, which is given each expression as it was written."""

import random

import pytest
import z3

from ruleproof import terms
from ruleproof.engines.smt.encoding import Integers
from ruleproof.engines.smt.propositions import Circuit
from ruleproof.engines.smt.queries import Propositions
from ruleproof.terms import FALSE, TRUE, Domain, integer
from ruleproof.terms.evaluate import evaluate
from ruleproof.terms.facts import Facts
from ruleproof.terms.logic import consequences
from ruleproof.terms.narrow import narrowed
from ruleproof.terms.rewrite import assuming
from tests.differential.theories import THEORIES

DOMAINS = [Domain(0, 3), Domain(-3, 4), Domain.of([-2, 1, 5]), Domain(1, 2)]


def floor(a, b):
    return z3.If(b > 0, a / b, z3.If(b < 0, -a / -b, 0))


def chosen(index, entries):
    result = entries[-1]
    for at, entry in enumerate(entries[:-1]):
        result = z3.If(index == at, entry, result)
    return result


NUMBERS = [
    ("nn", terms.add, lambda a, b: a + b),
    ("nn", terms.subtract, lambda a, b: a - b),
    ("nk", terms.multiply, lambda a, b: a * b),
    ("nn", terms.multiply, lambda a, b: a * b),
    ("nk", terms.floor_divide, floor),
    ("nn", terms.floor_divide, floor),
    ("nk", terms.modulo, lambda a, b: z3.If(b == 0, 0, a - b * floor(a, b))),
    ("nn", terms.modulo, lambda a, b: z3.If(b == 0, 0, a - b * floor(a, b))),
    ("nn", terms.minimum, lambda a, b: z3.If(a < b, a, b)),
    ("nn", terms.maximum, lambda a, b: z3.If(a < b, b, a)),
    ("n", terms.absolute, lambda a: z3.If(a < 0, -a, a)),
    ("b", terms.as_int, lambda a: z3.If(a, 1, 0)),
    ("bnn", terms.ite, z3.If),
    ("bkn", terms.ite, z3.If),
    ("bkk", terms.ite, z3.If),
    ("nkkkk", lambda at, *row: terms.select(at, row), lambda at, *row: chosen(at, row)),
    ("nnknnnn", lambda at, *row: terms.select(at, row), lambda at, *row: chosen(at, row)),
]
TRUTHS = [
    ("nn", terms.equal, lambda a, b: a == b),
    ("nk", terms.equal, lambda a, b: a == b),
    ("nk", terms.equal, lambda a, b: a == b),
    ("nn", terms.at_most, lambda a, b: a <= b),
    ("nk", terms.less, lambda a, b: a < b),
    ("kn", terms.less, lambda a, b: a < b),
    ("b", terms.negate, z3.Not),
    ("bb", terms.both, z3.And),
    ("bb", terms.either, z3.Or),
    ("bbbb", lambda *parts: terms.all_of(parts), z3.And),
    ("bbb", lambda *parts: terms.any_of(parts), z3.Or),
    ("bb", terms.iff, lambda a, b: a == b),
    ("bbb", terms.ite, z3.If),
    ("nbbb", lambda at, *row: terms.select(at, row), lambda at, *row: chosen(at, row)),
]


class Expressions:
    """Pairs of a simplified term and the plain Z3 expression. Reuse makes the rules fire."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.variables = [terms.variable("x", domain) for domain in DOMAINS] + [terms.flag("p")]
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
        return z3.And(*z3.parse_smt2_string(Integers(formula).text))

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
        result = terms.variable("result", Domain())
        named = z3.Int(f"t{result.serial}")
        assert expressions.is_valid(expressions.translated(terms.equal(result, term)) == (named == plain))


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
    a, b = terms.variable("a", Domain(-5, 6)), terms.variable("b", Domain(-2, 9))
    result = terms.bitwise(symbol, a, b)
    wrong = []
    for x in a.domain.members():
        for y in b.domain.members():
            right = eval(f"{x} {symbol} {y}")
            assert evaluate([result], {a: x, b: y}) == [right] and result.domain.has(right)
            at = terms.both(terms.equal(a, integer(x)), terms.equal(b, integer(y)))
            wrong.append(terms.both(at, terms.negate(terms.equal(result, integer(right)))))
    assert THEORIES[theory](terms.any_of(wrong)).check(60) is False


def test_what_two_counts_share_cancels():
    flags = [terms.flag("member") for _ in range(200)]
    before, after = terms.add(*flags), terms.add(TRUE, *flags[1:])
    assert terms.equal(after, terms.add(before, integer(1))) is terms.negate(flags[0])


def test_a_table_of_a_table_is_one_table():
    index = terms.variable("index", Domain(0, 3))
    inner = terms.select(index, [integer(each) for each in (2, 0, 3, 1)])
    assert terms.select(inner, [integer(each) for each in (1, 3, 0, 2)]) is index


def test_a_variable_has_one_of_its_values():
    x = terms.variable("x", Domain(0, 2))
    assert terms.any_of(terms.equal(x, integer(value)) for value in range(3)) is TRUE
    assert terms.both(terms.equal(x, integer(0)), terms.equal(x, integer(1))) is FALSE


@pytest.mark.parametrize("seed", range(30))
def test_propositions_have_a_model_exactly_where_the_term_has_one(seed):
    expressions, circuit = Expressions(seed), Circuit()
    for _ in range(40):
        term, plain = expressions.grow()
        if not term.is_bool:
            value = expressions.chance.choice(list(term.domain.members()))
            term, plain = terms.equal(term, integer(value)), plain == value
        for formula, meaning in ((term, plain), (terms.negate(term), z3.Not(plain))):
            query = Propositions(formula, circuit, 10**7)
            assert query.check(60) == (not expressions.is_valid(z3.Not(meaning)))
            assert not query.check(60) or evaluate([formula], query.model()) == [True]


@pytest.mark.parametrize("size", [20, 100])
def test_a_wide_choice_takes_exactly_one_value(size):
    """Such a choice gets variables of its own, and more than 80 are kept apart in another way."""
    x, flags = terms.variable("x", Domain(0, size - 1)), [terms.flag("p") for _ in range(3)]
    chosen = x
    for at, flag in enumerate(flags):
        chosen = terms.ite(flag, terms.modulo(terms.add(x, integer(at + 1)), integer(size)), chosen)
    stays = terms.equal(terms.modulo(terms.subtract(chosen, x), integer(size)), integer(0))
    assert THEORIES["propositions"](terms.iff(stays, terms.any_of(flags))).check(60) is False
    assert THEORIES["propositions"](terms.negate(stays)).check(60) is True
