"""Mutable inputs that may be one object."""

import json
import textwrap
from pathlib import Path

import pytest

from ruleproof.driver.counterexamples.reopening import replay_file

TYPES = """
Bits = Annotated[list[bool], MaxLen(1)]
Few = Annotated[list[int], MaxLen(2)]
@dataclass
class Account:
    balance: int
"""
KEEPS = "n = len(a); b.clear(); return len(a) == n"


def theorem(decided, parameters, body, requires="lambda: True", **options):
    text = f"{TYPES}@theorem\n@require({requires})\ndef t({parameters}) -> bool:\n    {body}"
    return decided(text, **options).only()


@pytest.mark.parametrize(
    ("parameters", "body", "arguments"),
    [
        ("a: list[int], b: list[int]", KEEPS, {"a": "[0]", "b": "a"}),
        ("a: list[int], b: list[Nat1]", KEEPS, {"a": "[1]", "b": "a"}),
        ("a: Few, b: Few | None", "return a is not b", {"a": "[]", "b": "a"}),
        ("a: Few, b: Few, c: Few", "return not a is b is c", {"a": "[]", "b": "a", "c": "a"}),
        ("a: Few, b: Few", "a, b = copy.deepcopy((a, b)); " + KEEPS, {"a": "[0]", "b": "a"}),
        ("p: tuple[Few, Few]", "return p[0] is not p[1]", {"p": "((shared := []), shared)"}),
        (
            "a: Account, b: Account",
            "n = a.balance; b.balance += 1; return a.balance == n",
            {"a": "Account(balance=0)", "b": "a"},
        ),
        ("a: Few, b: Few", "n = len(a); b.clear(); return len(a) == n < 2", {"a": "[0, 0]", "b": "[]"}),
    ],
)
def test_a_failure_shares_an_object_where_it_has_to(decided, parameters, body, arguments):
    assert theorem(decided, parameters, body).counterexample.arguments == arguments


def test_what_only_a_shared_input_changes_is_joined_too(decided):
    body = "n = len(c)\n    if a is b: d.clear()\n    return len(c) == n"
    row = theorem(decided, "a: Account, b: Account, c: Few, d: Few", body)
    assert row.counterexample.arguments == {"a": "Account(balance=0)", "b": "a", "c": "[0]", "d": "c"}
    assert "require `a is not b`" in row.reason


@pytest.mark.parametrize(
    ("parameters", "body", "requires"),
    [
        ("a: Few, b: Few", KEEPS, "lambda a, b: a is not b"),
        ("a: Few, b: Few", "b.clear(); return not a", "lambda a, b: a is b"),
        ("a: Few, b: Few", "a.clear(); b.clear(); return a == b", "lambda: True"),
        ("a: Few, b: Annotated[list[str], MaxLen(2)]", KEEPS, "lambda: True"),
        (
            "a: tuple[Few, Annotated[list[Bits], MaxLen(1)]]",
            "a[0].clear(); return True",
            "lambda: True",
        ),
    ],
)
def test_a_claim_that_holds_however_objects_are_shared_is_proved(decided, parameters, body, requires):
    row = theorem(decided, parameters, body, requires)
    assert (row.verdict, row.assumes) == ("proved", ())


def test_an_audit_confirms_the_shared_inputs_too(decided):
    row = theorem(
        decided, "a: Account, b: Account", "a.balance += 1; b.balance -= 1; return True", is_audited=True
    )
    assert row.verdict == "proved" and row.audit.confirmed["inputs"] > 1


@pytest.mark.parametrize(
    ("parameters", "body", "limit"),
    [
        ("a: Few, b: Annotated[list[int | None], MaxLen(2)]", KEEPS, "a is not b"),
        ("a: Few, b: Few", "return a is not b or 2 ** sum(map(abs, a)) != 3", "a is not b"),
        ("a: Few, b: list[int]", "for x in a: b.append(x)\n    return True", "a is not b"),
        ("a: Few, b: list[int]", "while a: b.append(a.pop())\n    return True", "a is not b"),
        ("rows: Annotated[list[Few], MaxLen(2)], b: Few", "b.clear(); return True", "an object of its own"),
        ("rows: Annotated[list[Few], Len(2, 2)]", "a, b = rows; " + KEEPS, "an object of its own"),
        (
            ", ".join(f"{name}: Account" for name in "abcde"),
            "a.balance = b.balance = c.balance = d.balance = e.balance; return True",
            "an object of its own",
        ),
    ],
)
def test_sharing_that_is_not_covered_is_a_limit(decided, parameters, body, limit):
    text = f"from annotated_types import Len\n{TYPES}@theorem\ndef t({parameters}) -> bool:\n    {body}"
    row = decided(text).only()
    assert row.verdict == "bounded" and limit in row.reason


OWN = "def __init__(self) -> None:\n    self.a: Few = []\n    self.b: Few = []\n"
FIELDS = "a: Few = field({0})\nb: Few = field({0})\n"


@pytest.mark.parametrize(
    ("decorator", "members", "outside", "verdict"),
    [
        ("", OWN, "", "proved"),
        ("", OWN + "def _turn(self): self.a, self.b = self.b, self.a", "", "proved"),
        (
            "",
            OWN + "def _turn(self):\n    self.a = self.b\n    self.a.reverse()\n    self.b = []",
            "",
            "proved",
        ),
        ("", OWN + "def _turn(self): self.a = self.b[::-1]", "", "proved"),
        ("", OWN + "def _turn(self): self.a = self.b", "", "refuted"),
        ("", OWN + "def _turn(self): self.a = self.b = []", "", "refuted"),
        ("", OWN + "def _turn(self): self.a, self.b = self.b, self.b", "", "refuted"),
        ("", OWN + "def _turn(self):\n    self.a = self.b\n    self.b = self.a", "", "refuted"),
        ("", OWN + "def _turn(self): self.a = same(self.b)", "def same(x): return x", "bounded"),
        ("", OWN, "def join(two: Two): two.a = two.b", "bounded"),
        ("", "def __init__(self, a: Few) -> None:\n    self.a: Few = a\n    self.b: Few = a", "", "refuted"),
        ("@dataclass", "a: Few\nb: Few", "", "refuted"),
        ("@invariant(lambda self: self.a is not self.b)\n@dataclass", "a: Few\nb: Few", "", "proved"),
        ("@dataclass", FIELDS.format("default_factory=list"), "", "bounded"),
        ("@dataclass", FIELDS.format("default_factory=list, init=False"), "", "proved"),
        (
            "@dataclass",
            "a: Few\nb: Few\ndef __post_init__(self):\n self.a = self.a[:]\n self.b = self.b[:]",
            "",
            "proved",
        ),
    ],
)
def test_two_fields_are_one_object_only_if_their_class_lets_them(
    decided, without_hunting, decorator, members, outside, verdict
):
    text = f"{TYPES}{decorator}\nclass Two:\n{textwrap.indent(members, '    ')}\n{outside}\n"
    rows = decided(f"{text}@theorem\ndef t(two: Two) -> bool: a, b = two.a, two.b; {KEEPS}").of_kind(
        "theorem"
    )
    assert [row.verdict for row in rows] == [verdict]
    if verdict == "proved" and "invariant" not in decorator:
        assert "each Two has in a an object that it has made for that field" in rows[0].assumes


@pytest.mark.parametrize(
    ("name", "getter", "verdict"),
    [("items", "list({})", "refuted"), ("_items", "list({})", "proved"), ("_items", "{}", "refuted")],
)
def test_an_argument_is_a_field_only_if_a_caller_can_get_at_that(decided, name, getter, verdict):
    verdicts = decided(f"""
        Few = Annotated[list[int], MaxLen(2)]
        class Stack:
            def __init__(self) -> None: self.{name}: Few = []
            def shown(self): return {getter.format(f"self.{name}")}
            @snapshot(lambda other: len(other), name="size")
            @ensure(lambda other, OLD: len(other) == OLD.size)
            def clear(self, other: Few) -> None: self.{name}.clear()
    """).verdicts
    assert verdicts["Stack.clear"] == verdict


def test_a_field_that_is_changed_through_an_argument_lets_its_record_be_shared(decided):
    rows = decided("""
        Few = Annotated[list[int], MaxLen(2)]
        class Stack:
            def __init__(self) -> None: self.items: Few = []
        @theorem
        def t(xs: Few, a: Stack, b: Stack) -> bool:
            had = a.items and b.items
            return not had or xs.clear() or bool(a.items or b.items)
    """).of_kind("theorem")
    assert rows[0].counterexample.arguments == {"xs": "[0]", "a": "Stack(items=xs)", "b": "a"}


def test_a_counterexample_with_shared_objects_is_saved_and_replayed(write, cli, tmp_path):
    spec = write("""
        @dataclass
        class Two:
            a: set[int]
            b: list[bool]
        @theorem
        def t(two: Two, other: Two, b: list[bool]) -> bool:
            return not (two is other and two.b is b)
    """)
    [row] = cli("prove", spec, "--format", "json", "--jobs", "1").json["results"]
    arguments = {"two": "Two(a=set(), b=[])", "other": "two", "b": "two.b"}
    assert row["counterexample"]["arguments"] == arguments
    saved = tmp_path / Path(row["counterexample"]["saved"])
    assert json.loads(saved.read_text())["version"] == 2
    assert replay_file(saved).counterexample.arguments == arguments
