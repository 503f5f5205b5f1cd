"""The search finds inputs that chance would not, and says when it has found too few."""

import ast
import re
from functools import partial
from random import Random

import pytest

import ruleproof
from ruleproof.budget import Deadline
from ruleproof.engines.sample.drawing.regexes import all_matches, matching
from ruleproof.engines.sample.guard import Guard, TooCostly
from ruleproof.engines.sample.guided.distances import apart
from ruleproof.engines.sample.guided.observing import Observer
from ruleproof.engines.sample.guided.probes import probed
from ruleproof.engines.sample.mentioned import code_around

IMPORTS = "import re, zlib\nfrom datetime import date\nfrom decimal import Decimal\nfrom typing import *\n"


def claim(parameters, body, given="True"):
    names = ", ".join(re.findall(r"(\w+):", parameters))
    return f"{IMPORTS}@theorem\n@require(lambda {names}: {given})\ndef t({parameters}) -> bool: return {body}"


@pytest.mark.parametrize(
    ("parameters", "given", "body", "smallest"),
    [
        ("s: str", r"re.fullmatch(r'[A-Z]{2}\d{4}-x+', s)", "not s.startswith('QZ')", None),
        ("s: str", "re.match('^ab$', s)", "len(s) == 2", "'ab\\n'"),
        ("s: str", "True", "s.upper().split('-') != ['KEY', 'LOCK']", None),
        ("xs: list[int]", "True", "[3 * x + 1 for x in xs] != [22, -8, 301]", "[7, -3, 100]"),
        ("a: int, b: int, c: int", "a + b + c == 1000", "a != 77 or b != -5", None),
        (
            "day: date",
            "date(2031, 3, 1) <= day < date(2031, 3, 9)",
            "day.day != 7",
            "datetime.date(2031, 3, 7)",
        ),
        ("x: Decimal", "x.is_finite() and 500 < x < 501", "x != x.quantize(Decimal('0.1'))", None),
        ("x: float", "True", "x == x", "float('nan')"),
        ("n: int", "n > 0", "2**n > 0 and n != 70_001", "70001"),
        (
            "rows: list[str]",
            "len(rows) == 6 and all(re.fullmatch('[.#]{6}', r) for r in rows)",
            "False",
            None,
        ),
        ("xs: Iterator[int]", "True", "sum(xs) != 40", None),
        ("xs: list", "True", "sum(xs) != 40", None),
    ],
)
def test_it_finds_the_rare_input(decided, parameters, given, body, smallest):
    example = decided(claim(parameters, body, given), "test").only().counterexample
    assert "t is false" in example.error and smallest in (None, *example.arguments.values())


@pytest.mark.parametrize(
    ("parameters", "given", "verdict", "reason"),
    [
        ("s: str", "re.fullmatch('[LR]{3}', s)", "tested", "all 8 inputs"),
        ("s: str, n: Tiny", "s in ('kg', 'lb') and n > 0", "tested", "all 4 inputs"),
        ("a: int, b: int", "a + b == 100 and a - b == 2", "tested", "its one input"),
        ("n: int", "zlib.crc32(bytes([n % 256])) >= 0 and str(n) in ('1', '2')", "unknown", "only 2 inputs"),
        ("s: str", "zlib.crc32(s.encode(errors='replace')) < 0", "unknown", "no random input met"),
    ],
)
def test_few_inputs_give_tested_only_if_there_are_no_more(decided, parameters, given, verdict, reason):
    row = decided(claim(parameters, "True", given), "test", effort=0.1).only()
    assert row.verdict == verdict and row.reason.startswith(reason)


def test_prove_searches_where_the_solver_cannot(decided, with_searching):
    row = decided(claim("s: bytes", "zlib.adler32(s) % 1000 != 777")).only()
    assert (row.verdict, row.engine, row.strategies) == ("refuted", "sample", ("guided search",))


def test_the_search_starts_where_the_solver_has_met_unmodelled_code(decided):
    body = (
        "(a * 7919 + b * 104729) % 1_000_003 != 31337 or a % 1009 != b % 997 + 5 or zlib.crc32(b'') > a * a"
    )
    text = claim("a: int, b: int", f"{body} or zlib.crc32(str(a).encode()) < 0")
    assert decided(text, "verify", effort=0.2).only().verdict == "refuted"


def test_prove_runs_no_code_that_may_have_effects(decided, with_searching, tmp_path):
    file = tmp_path / "written"
    text = claim("s: str", f"open({str(file)!r}, 'w').close() is not None")
    assert decided(text).only().verdict == "unsupported" and not file.exists()


def test_probes_do_not_change_what_code_does(write):
    text = """
        class Base:
            def __init__(self, n): self.__n = n
            def kind(self): return "odd" if self.__n % 2 else "even"
        class Heir(Base):
            def kind(self): return super().kind() * (0 < len([x for x in "ab" if x.isalpha()]) <= 2)
        def run(n):
            seen = []
            def note(x, *, twice=False):
                nonlocal n
                seen.append(x); n += 1
                return x
            match n:
                case 0: note("zero")
            return note(0) or note(2) < note(n) < note(5) and [], Heir(n).kind(), seen, n > 6 or run(n + 1)
    """
    run, observer = ruleproof.load(write(text)).run, Observer()
    expected, functions = list(map(run, range(4))), code_around([run]).functions
    codes = [each.__code__ for each in functions]
    with probed(functions, observer):
        assert all(each.__code__ is not code for each, code in zip(functions, codes, strict=True))
        assert list(map(run, range(4))) == expected and observer.nearest
    assert all(each.__code__ is code for each, code in zip(functions, codes, strict=True))


@pytest.mark.parametrize("pattern", [r"(a|bc)+\1", r"[^\W\d]\s*[^a-y]{2}$", r"(?i)(?=.*7)\w{1,9}", r"^x?\Z"])
def test_a_drawn_string_matches_its_pattern(pattern):
    drawn = {matching(pattern, "fullmatch", Random(seed), "7") for seed in range(30)} - {None}
    assert len(drawn) > 1 and all(re.fullmatch(pattern, each) for each in drawn)


@pytest.mark.parametrize(
    ("pattern", "how", "texts"),
    [
        ("[ab]c?", "fullmatch", {"a", "b", "ac", "bc"}),
        ("a$", "match", {"a", "a\n"}),
        ("a", "match", None),
        ("a|b$", "match", None),
        ("(?i)a", "fullmatch", None),
        (r"\d", "fullmatch", None),
        ("[^a]", "fullmatch", None),
    ],
)
def test_the_matches_of_a_pattern_are_listed_only_if_those_are_all(pattern, how, texts):
    assert all_matches(pattern, how, 100) == texts


def test_a_wrong_item_is_nearer_than_a_missing_one():
    gaps = [apart(each, [1, 20, 3]) for each in ([1, 20, 3], [1, 19, 3], [1, 0, 3], [1, 3], [])]
    assert gaps == sorted(set(gaps)) and gaps[0] == 0


def test_the_guard_breaks_off_only_what_a_spec_has_called(write):
    guard, tree = Guard(Deadline()), ast.parse("x = [" + "1, " * 2000 + "]")
    assert guard.briefly(partial(ast.dump, tree), 100).count("Constant") == 2000
    dump = ruleproof.load(write("import ast\ndef dump(tree): return ast.dump(tree)")).dump
    with pytest.raises(TooCostly):
        guard.briefly(partial(dump, tree), 100)
