"""`prove` runs a claim that it cannot settle on large inputs."""

import json
import textwrap

import pytest

from ruleproof.driver.deciding import hunting
from ruleproof.runtime.abridging import abridged

TREES = """
@dataclass(frozen=True)
class Node:
    key: int
    left: "Node | None"
    right: "Node | None"
Tree = Node | None
def keys(t): return [] if t is None else [*keys(t.left), t.key, *keys(t.right)]
def height(t): return 0 if t is None else 1 + max(height(t.left), height(t.right))
def rises(xs): return all(a < b for a, b in zip(xs, xs[1:]))
"""


@pytest.fixture
def theorem(decided):
    return lambda parameters, body, **options: decided(
        f"{TREES}@theorem\ndef t({parameters}) -> bool: return {body}", **options
    ).only()


@pytest.mark.parametrize(
    ("parameters", "body", "shown"),
    [
        ("xs: list[int]", "xs[:100] == xs", "[0] * 101"),
        ("xs: tuple[bool, ...]", "sum(xs) != 2**8", "(True,) * 256"),
        ("xs: list[int]", "len(xs) <= 2000", "[0] * 2001"),
        ("xs: list[int]", "not rises(xs) or len(xs) < 7 * 6", "list(range(42))"),
        ("xs: list[int]", "xs.count(42) < 30", "[42] * 30"),
        ("text: str", "text.count(',') < 70", "',' * 70"),
        ("s: frozenset[int]", "len(s) < 30", "frozenset(range(30))"),
        ("m: dict[str, int]", "len(m) < 30", "{f't{i}': 0 for i in range(30)}"),
    ],
)
def test_a_failure_past_the_limits_is_found_and_shrunk(theorem, parameters, body, shown):
    row = theorem(parameters, body)
    assert list(map(abridged, row.counterexample.arguments.values())) == [shown]
    assert (row.engine, row.strategies[-1]) == ("sample", "large inputs")


@pytest.mark.parametrize("body", ["height(t) < 20", "height(t) > 5 or len(keys(t)) < 20"])
def test_search_trees_are_deep_and_bushy(theorem, body):
    row = theorem("t: Tree", f"not rises(keys(t)) or {body}", effort=0.3)
    assert row.counterexample.arguments["t"].count("Node") == 20


def test_the_candidate_of_a_failed_proof_is_a_starting_point(theorem):
    body = "len(xs) != 3 * len(ys) + 77 or len(ys) <= 20 or xs[70] != 12345 or ys[5] != xs[3] + 999"
    assert theorem("xs: list[int], ys: list[int]", body).verdict == "refuted"


def test_a_call_that_never_returns_costs_no_verdict(theorem, monkeypatch):
    monkeypatch.setattr(hunting, "_MOST_SECONDS", 0.2)
    row = theorem("xs: list[int]", "len(xs) < 12 or float(sum(itertools.repeat(0))) == 0")
    assert row.verdict in ("bounded", "unsupported")


def test_a_failure_that_needs_earlier_calls_is_not_reported(decided):
    row = decided("""
        CALLS = []
        @theorem
        def t(xs: list[int]) -> bool: return CALLS.append(0) or len(CALLS) < 3
    """).only()
    assert row.verdict == "unsupported"


def test_code_that_reaches_outside_is_not_run(decided, tmp_path):
    row = decided(f"""
        @theorem
        def t(xs: list[int]) -> bool: return open({str(tmp_path / "made")!r}, "w").closed
    """).only()
    assert row.verdict == "unsupported" and not (tmp_path / "made").exists()


def test_it_is_printed_shortly_and_saved_whole(write, cli, tmp_path):
    text = """
        @theorem
        def t(xs: list[int], tree: Tree) -> bool: return len(xs) < 120 or height(tree) < 120
    """
    shown = cli("prove", write(TREES + textwrap.dedent(text)), "--jobs", "1").stdout
    assert "] * 120\n" in shown
    assert " of Node)\n" in shown
    [saved] = (tmp_path / ".ruleproof" / "failures").iterdir()
    assert len(json.loads(json.loads(saved.read_text())["arguments"]["xs"])) == 120
    assert "t is false" in cli("replay", saved).stdout
