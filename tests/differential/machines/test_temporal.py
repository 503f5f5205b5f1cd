"""Temporal formulas agree with a naive checker, and the comparison notices when they do not."""

from collections import Counter

import pytest

from ruleproof.engines.explore import product, tableau
from tests.differential.machines.temporal import compare


def test_random_formulas_get_the_verdicts_of_a_naive_checker(tmp_path):
    tally = Counter()
    assert [fault for seed in range(8) for fault in compare(seed, tmp_path, tally)] == []
    assert all(tally[each] for each in ("proved", "bounded", "refuted by a lasso", "refuted by an end"))


def weak_fairness_is_strong(monkeypatch):
    monkeypatch.setitem(product._KINDS, "weak", product.STRONG)


def strong_fairness_is_weak(monkeypatch):
    monkeypatch.setitem(product._KINDS, "strong", product.WEAK)


def no_run_ends(monkeypatch):
    monkeypatch.setattr(tableau.Tableau, "_true_for_ever", lambda self, letter: 0)


def only_the_first_way_is_kept(monkeypatch):
    least = tableau.Tableau._any
    monkeypatch.setattr(tableau.Tableau, "_any", lambda self, choices: least(self, choices)[:1])


FAULTS = [weak_fairness_is_strong, strong_fairness_is_weak, no_run_ends, only_the_first_way_is_kept]


@pytest.mark.parametrize("plant", FAULTS)
def test_a_planted_fault_is_noticed(tmp_path, monkeypatch, plant):
    plant(monkeypatch)
    assert any(compare(seed, tmp_path, Counter()) for seed in range(40))
