"""No loaded subclass escapes a claim unsaid."""

from ruleproof.verdicts import Verdict

BASE = """
class Plan:
    def rate(self) -> int: return 1
    @ensure(lambda result: result >= 1)
    def total(self) -> int: return self.rate()
def plan_with(amount):
    class Special(Plan):
        def rate(self) -> int: return amount
    return Special
"""


def test_classes_from_one_factory_are_all_inputs(decided):
    found = decided(
        BASE
        + """
Free, Dear = plan_with(0), plan_with(2)
@theorem
def costs(plan: Plan) -> bool: return plan.rate() >= 1
"""
    )
    assert found.verdicts["costs"] == Verdict.REFUTED
    assert found.verdicts["Plan.total"] == Verdict.PROVED


def test_a_method_covers_the_subclasses_that_have_no_claim(decided):
    assert decided(BASE + "PLANS = (plan_with(0), plan_with(2))").verdicts["Plan.total"] == Verdict.REFUTED
    assert decided(BASE + "PLANS = (plan_with(3), plan_with(2))").verdicts["Plan.total"] == Verdict.PROVED


def test_a_method_names_the_subclass_that_overrides_it(decided):
    found = decided(BASE + "class More(Plan):\n    def total(self) -> int: return super().total() + 1")
    assert "the self of Plan.total is not of the subclass More" in found.only().assumes
