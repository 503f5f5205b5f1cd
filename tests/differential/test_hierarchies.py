"""No false claim about a random class hierarchy is proved, and the comparison would notice one."""

from collections import Counter

from ruleproof.symbolic.operations import comparisons
from tests.differential import compare_classes
from tests.differential.hierarchies import HEADER, Hierarchy


def test_false_claims_are_refuted_and_true_ones_proved(tmp_path):
    tally = Counter()
    assert [fault for seed in range(4) for fault in compare_classes.compare(seed, tmp_path, tally)] == []
    assert tally["false refuted"] > 10 and tally["true proved"] > 1


def test_the_comparison_notices_a_special_method_that_is_passed_over(monkeypatch, tmp_path):
    text = HEADER + "@dataclass\nclass A:\n    x: S\n    def __ne__(self, other): return self.x == other.x\n"
    monkeypatch.setattr(compare_classes, "hierarchy", lambda _: Hierarchy(text, ["A"], ["return a != b"]))
    monkeypatch.setattr(comparisons, "own_method", lambda *_: None)
    faults = compare_classes.compare(0, tmp_path, Counter())
    assert len(faults) == 4 and all("is proved" in each for each in faults)
