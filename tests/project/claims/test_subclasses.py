"""No loaded subclass escapes a claim unsaid."""

import pytest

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
    found = decided(BASE + "class More(Plan):\n    def total(self) -> int: return 0")
    assert "the self of Plan.total is not of the subclass More" in found.only().assumes


FREE = BASE + "class Free(Plan):\n    def rate(self) -> int: return 0\n"


@pytest.mark.parametrize(
    "call",
    [
        "return super().total() + 1",
        "return super(Free, self).total() + 1",
        "return Plan.total(self) + 1",
        "base = super(); return base.total() + 1",
        "return self.plain() + 1\n    plain = Plan.total",
        "return self.plain() + 1\n    def plain(self) -> int: return super().total()",
    ],
)
def test_a_method_covers_the_override_that_calls_it(decided, call):
    text = f"{FREE}    def total(self) -> int: {call}"
    assert decided(text).verdicts["Plan.total"] == Verdict.REFUTED
    assert decided(text.replace("return 0", "return 2")).verdicts["Plan.total"] == Verdict.PROVED


def test_an_override_with_a_contract_answers_for_its_own_call(decided):
    found = decided(f"""{FREE}
    @ensure(lambda result: result >= 0)
    def total(self) -> int: return self.rate() and super().total()""")
    assert found.verdicts == {"Plan.total": Verdict.PROVED, "Free.total": Verdict.PROVED}


@pytest.mark.parametrize(("member", "verdict"), [("START", Verdict.BOUNDED), ("OTHER", Verdict.PROVED)])
def test_a_constructor_that_an_override_calls_depends_on_what_that_replaces(decided, member, verdict):
    found = decided(f"""
        class Plan:
            START = 1
            @ensure(lambda self: self.n >= 1)
            def __init__(self): super().__init__(); self.n = self.START
            @classmethod
            @ensure(lambda result: result >= 1)
            def start(cls) -> int: return cls.START
        class Free(Plan):
            {member} = 0
            def __init__(self): super().__init__()
            @classmethod
            def start(cls) -> int: return super().start()
        """)
    assert found.verdicts == {"Plan.__init__": verdict, "Plan.start": verdict}


def test_a_class_method_that_an_abstract_class_can_run_has_a_claim_for_it(decided):
    found = decided("""
        import abc
        class Shape(abc.ABC):
            SIDES = 0
            @abc.abstractmethod
            def area(self) -> int: ...
            @classmethod
            @ensure(lambda result: result >= 3)
            def corners(cls) -> int: return cls.SIDES
            @classmethod
            @ensure(lambda result: result >= 1)
            def unit(cls) -> int: return cls().area()
            @classmethod
            @ensure(lambda result: result >= 1)
            def angle(cls) -> int: return cls.ANGLE
        class Square(Shape):
            SIDES, ANGLE = 4, 90
            def area(self) -> int: return 1
        """).verdicts
    assert found.pop("Shape.corners") == Verdict.REFUTED
    assert found == {f"Square.{name}": Verdict.PROVED for name in ("corners", "unit", "angle")}
