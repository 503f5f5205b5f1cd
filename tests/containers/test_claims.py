"""Claims about the library's collections, `with` and `async`.

The first word of a claim's name gives its verdict. One that is `unproved` is false, but need not be refuted.
"""

from pathlib import Path

import pytest

from tests.objects import test_claims


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).with_name("claims").glob("*.py")), ids=lambda f: f.stem
)
def test_each_claim_gets_the_verdict_that_its_name_gives(file, without_hunting):
    test_claims.test_each_claim_gets_the_verdict_that_its_name_gives(file, without_hunting)


@pytest.mark.parametrize(
    ("parameter", "assumed"),
    [("Sequence[int]", "on each Sequence"), ("TypedDict('Row', {'n': int})", "each Row")],
)
def test_a_proof_says_what_it_takes_for_granted_of_a_type(decided, without_hunting, parameter, assumed):
    source = (
        f"from typing import TypedDict\n@theorem\ndef t(items: {parameter}) -> bool: return len(items) >= 0"
    )
    row = decided(source).only()
    assert row.verdict == "proved" and any(each.startswith(assumed) for each in row.assumes)


def test_a_proof_names_the_key_of_an_extension_that_no_input_has(decided, without_hunting):
    row = decided("""
        from typing import TypedDict
        class Item(TypedDict):
            count: int
        class Priced(Item):
            price: float
        @theorem
        def t(item: Item) -> bool: return "price" not in item
    """).only()
    assert "no Item among the inputs has the key 'price' of Priced" in row.assumes


@pytest.mark.parametrize(
    ("change", "verdict"),
    [("pass", "proved"), ("self.rows |= {0: {}}", "refuted"), ("rows = self.rows; rows[0] = {}", "refuted")],
)
def test_the_values_of_a_defaultdict_have_the_factorys_class_by_a_premise(
    decided, without_hunting, change, verdict
):
    row = decided(f"""
        from collections import Counter, defaultdict
        class Table:
            def __init__(self) -> None:
                self.rows: dict[int, dict[int, int]] = defaultdict(Counter)
            def change(self) -> None:
                {change}
        @theorem
        def t(table: Table) -> bool: return isinstance(table.rows[0], Counter)
    """).only()
    is_assumed = "each value of Table.rows is the Counter that its factory makes" in row.assumes
    assert (row.verdict, is_assumed) == (verdict, verdict == "proved")


@pytest.mark.parametrize(
    "claim",
    [
        '(letter * 2).translate(defaultdict(str, {97: "x"})) != ""',
        "bisect.bisect(Backwards(0, 200), ord(letter)) != 2",
    ],
)
def test_a_model_does_not_pass_over_the_look_ups_of_a_subclass(decided, without_hunting, claim):
    row = decided(f"""
        import bisect
        from collections import defaultdict
        class Backwards(NamedTuple):
            low: int
            high: int
            def __getitem__(self, at): return self.low if at else self.high
        @theorem
        @require(lambda letter: len(letter) == 1 and letter < "z")
        def t(letter: str) -> bool: return {claim}
    """).only()
    assert row.verdict in ("unsupported", "refuted")


def test_a_deque_that_is_initialized_again_may_have_any_maxlen(decided, without_hunting):
    row = decided("""
        from collections import deque
        class Window:
            def __init__(self) -> None:
                self.last: deque[int] = deque(maxlen=2)
            def widen(self) -> None:
                self.last.__init__(list(self.last), 9)
        @theorem
        def t(window: Window) -> bool: return window.last.maxlen == 2
    """).only()
    assert row.verdict == "refuted"
