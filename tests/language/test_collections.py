import pickle

import pytest

from ruleproof import Machine, Map, RuleproofError, choose, dinter, dunion, implies, power, reachable, theorem

AGES = Map({"ann": 1, "bo": 2, "cy": 2})


def test_maps_are_values_whatever_their_order():
    other = Map([("cy", 2), ("bo", 2), ("ann", 1)])
    assert other == AGES and hash(other) == hash(AGES)
    assert pickle.loads(pickle.dumps(AGES)) == AGES
    with pytest.raises(TypeError):
        AGES["ann"] = 3


def test_map_operators_are_those_of_vdm():
    assert Map({"ann": 5, "bo": 2, "cy": 2}) == AGES | {"ann": 5}
    assert (AGES.dom, AGES.rng) == ({"ann", "bo", "cy"}, {1, 2})
    assert AGES.restrict({"ann"}) == AGES.without({"bo", "cy"}) == Map({"ann": 1})
    assert AGES.restrict_values({1}) == AGES.without_values({2}) == Map({"ann": 1})
    assert AGES.without({"cy"}).inverse() == Map({1: "ann", 2: "bo"})
    assert AGES.munion({"bo": 2, "di": 0}) == AGES | {"di": 0}


@pytest.mark.parametrize(
    "partial", [AGES.inverse, lambda: AGES.munion({"bo": 3}), lambda: dinter([]), lambda: choose(())]
)
def test_partial_operators_raise_outside_their_domain(partial):
    with pytest.raises(ValueError):
        partial()


def test_operators_on_sets_of_sets():
    assert dunion([{1, 2}, {2, 3}]) == {1, 2, 3}
    assert dinter([{1, 2}, {2, 3}]) == {2}
    assert power({1, 2}) == set(map(frozenset, [(), (1,), (2,), (1, 2)]))


def test_implies_runs_a_lambda_only_under_a_true_premise():
    assert implies(False, lambda: 1 // 0)
    assert not implies(True, lambda: False)


@pytest.mark.parametrize(
    ("misuse", "fix"),
    [
        (lambda: Machine(initial=0, operations=abs), "are a list"),
        (lambda: Machine(initial=[], operations=[abs]), "at least one initial"),
        (lambda: Machine(initial=0, operations=[abs], invariants=[reachable(abs)]), "goes in properties"),
        (lambda: Machine(initial=0, operations=[abs], fair=[min]), "own operations"),
        (lambda: theorem(at=[4]), "list of constants"),
    ],
)
def test_misuse_names_the_fix(misuse, fix):
    with pytest.raises(RuleproofError, match=fix):
        misuse()
