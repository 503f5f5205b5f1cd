"""A claim is not proved where an ordinary call that it seems to cover would fail."""

import pytest

from ruleproof import RuleproofError


@pytest.mark.parametrize(("value", "verdict"), [("", "bounded"), (" = 0", "proved")])
def test_a_class_without_a_constructor_may_lack_its_attributes(decided, value, verdict):
    row = decided(f"""
        class Meter:
            n: Nat{value}
            @ensure(lambda result: result >= 0)
            def read(self) -> int: return self.n
        """).only()
    assert row.verdict == verdict
    assert ("each Meter has its attribute n, which may be unset" in str(row.reason)) == (not value)


def machine_with(result, body):
    return f"""
        def add(s: set[Tiny], n: Tiny) -> {result}: {body}
        m = Machine(initial=set(), operations=[add], invariants=[lambda s: len(s) < 2])
        """


@pytest.mark.parametrize(
    ("result", "body"),
    [
        ("frozenset[Tiny]", "return frozenset(s | {n})"),
        ("frozenset[Tiny] | None", "s = set(s); s.add(n); return frozenset(s)"),
        ("object", "return s | {n}"),
        ("tuple[set[Tiny], int, int]", "return s | {n}, 0, 0"),
    ],
)
def test_a_result_that_may_be_meant_as_the_next_state_is_an_error(decided, result, body):
    with pytest.raises(RuleproofError, match="unclear what the next state is"):
        decided(machine_with(result, body))


@pytest.mark.parametrize(
    ("result", "body", "verdict"),
    [
        ("frozenset[Tiny]", "s.add(n); return frozenset()", "refuted"),
        ("tuple[set[Tiny], frozenset[Tiny]]", "return s | {n}, frozenset()", "refuted"),
        ("bool", "return n in s", "proved"),
    ],
)
def test_a_result_beside_the_state_is_accepted(decided, result, body, verdict):
    assert decided(machine_with(result, body)).only().verdict == verdict


@pytest.mark.parametrize("command", ["prove", "test"])
def test_an_object_that_a_call_takes_out_of_its_argument_stays_valid(decided, command):
    text = """
        @invariant(lambda self: self.n >= 0)
        @dataclass
        class Coin:
            n: int
        @invariant(lambda self: True)
        @dataclass
        class Slot:
            coin: Coin | None
            def spoil(self) -> None:
                if self.coin is not None:
                    self.coin.n = -1
                self.coin = None
            def empty(self) -> None: self.coin = None
        @ensure(lambda coins: len(coins) <= 1)
        def spend(coins: Annotated[list[Coin], MaxLen(1)]) -> None:
            if coins:
                coins.pop().n -= 1
        """
    passed = "proved" if command == "prove" else "tested"
    assert decided(text, command).verdicts == {
        "Slot.spoil": "refuted",
        "Slot.empty": passed,
        "spend": "refuted",
    }


@pytest.mark.parametrize(
    ("record", "parameter", "wrong"),
    [
        ("", "n: Nat = -1", "n in f is -1"),
        ("", "*, n: list[Nat] = ()", "n in f is ()"),
        ("@dataclass\nclass R:\n    n: Nat = -1", "r: R", "R.n is -1"),
        ("class R(NamedTuple):\n    n: Nat = -1", "r: R | None", "R.n is -1"),
        ("class R:\n    n: Nat = -1", "r: R", "R.n is -1"),
        ("class R:\n    n: Nat = -1\n    def __init__(self): self.n = 0", "r: R", None),
        ("", "n: Nat = None, m: Nat = 0", None),
    ],
)
def test_a_default_outside_its_type_is_not_passed_over(decided, record, parameter, wrong):
    text = f"{record}\n@theorem\ndef f({parameter}) -> bool: return True\n"
    row, _ = decided(text + "@theorem\ndef other() -> bool: return True").results
    assert row.verdict == ("unsupported" if wrong else "proved")
    assert wrong is None or f"the default of {wrong}, outside its type" in row.reason


def test_an_operation_with_a_default_outside_its_type_is_an_error(decided):
    with pytest.raises(RuleproofError, match="the default of by in add is 5"):
        decided("""
            def add(n: int, by: Literal[0] = 5) -> int: return n + by
            m = Machine(initial=0, operations=[add], invariants=[lambda n: n == 0])
            """)
