"""The changes that are made, and to what."""

import ast
import sys
from pathlib import Path

import pytest

from ruleproof.driver.tasks import Options
from ruleproof.language.errors import RuleproofError
from ruleproof.mutation.mutants import mutants_of
from ruleproof.mutation.survey import surveyed
from ruleproof.project.loading.targets import resolve
from tests.conftest import ROOT

AWKWARD = '''
def f(é: int = 1, *rest: Annotated[int, 2]) -> Literal[3]:
    """Ünïcode."""
    é += (1 +
          2); é = len("ü") - 1
    print(é,
          4); return é
    assert é > 5
    loop_invariant(é > 6)
    raise ValueError(f"{é + 7}", 8)
end = 0
'''


def all_mutants(text):
    return [each for found in mutants_of("f.py", text).values() for each in found]


@pytest.mark.parametrize("text", [AWKWARD, (ROOT / "model/checkers/moves.py").read_text()], ids=range(2))
def test_each_mutant_is_another_program_with_the_same_lines(text):
    changed = [each.applied_to(text) for each in all_mutants(text)]
    assert len({ast.dump(ast.parse(each)) for each in [text, *changed]}) > 0.9 * len(changed) > 10
    assert {each.count("\n") for each in changed} == {text.count("\n")}
    assert {ast.parse(each).body[-1].lineno for each in changed} == {ast.parse(text).body[-1].lineno}


def test_types_defaults_assertions_and_messages_are_left_alone():
    constants = [(each.start[0], each.original) for each in all_mutants(AWKWARD) if each.kind == "constant"]
    assert set(constants) == {(4, "1"), (5, "2"), (5, "1"), (7, "4")}


def test_every_kind_of_change_is_made():
    text = "def f(a, b):\n    if a < b and not a:\n        a -= 1\n    return a\n"
    assert {each.replacement for each in all_mutants(text)} == {
        *("a < b or not a", "a < b", "not a", "not not a", "a <= b", "a >= b"),
        *("True", "False", "a += 1", "pass", "0", "2"),
    }


def test_a_mutant_refuses_a_file_that_has_changed():
    with pytest.raises(RuleproofError, match="has changed"):
        all_mutants(AWKWARD)[0].applied_to("\n" + AWKWARD)


def test_code_is_told_from_contracts_and_from_what_no_claim_reaches(write):
    file = write("""
        def is_small(n): return n < 9
        def _row(n): return n + 1
        def _by_key(n): return n - 1
        def drawn(n): return n * 2
        TABLE = [_row(n) for n in range(3)]
        WAYS = {"down": _by_key}
        @dataclass(frozen=True)
        class Cell:
            n: Tiny
            def __lt__(self, other): return self.n < other.n
            def __str__(self): return drawn(self.n + 1)
            @property
            def next(self): return self.n + 1
        @ensure(lambda result: is_small(result))
        def f(cell: Cell) -> int: return TABLE[cell.n] + WAYS["down"](cell.next)
        @theorem
        def t(cell: Cell) -> bool: return f(cell) > 0
    """)
    survey = surveyed([resolve(str(file))], {}, Options())
    assert [[each.name for each in part] for part in (survey.code, survey.contracts, survey.unreached)] == [
        ["_row", "_by_key", "Cell.__lt__", "Cell.next", "f"],
        ["is_small", "t"],
        ["drawn", "Cell.__str__"],
    ]


def test_code_is_reached_through_a_decorator_from_outside_the_project(write, monkeypatch):
    library = write("def traced(function): return lambda n: function(n)", "library/outside_tracing.py")
    monkeypatch.syspath_prepend(library.parent)
    text = """
        from outside_tracing import traced
        @traced
        def double(n): return n * 2
        @theorem
        def t(n: Tiny) -> bool: return double(n) >= n
    """
    survey = surveyed([resolve(str(write(text, "own/sample.py")))], {}, Options())
    del sys.modules["outside_tracing"]
    assert [each.name for each in survey.code] == ["double"]


def test_a_games_drawing_and_notation_are_not_reached_and_its_spec_is_not_changed():
    survey = surveyed([resolve("dots")], {}, Options())
    assert {each.home.file for each in survey.code} == {str(ROOT / "model/dots/rules.py")}
    assert {Path(each.home.file).stem for each in survey.unreached} == {"drawing", "notation"}


@pytest.mark.parametrize("sizes", ["[{'size': 'any'}]", "[{'size': 'any'}, {'size': 3}]"])
def test_a_claim_for_every_value_of_a_constant_takes_part_once_at_one_value(write, sizes):
    text = f"N = constant('size', 3)\n@theorem(at={sizes})\ndef t() -> bool: return N == N"
    [job] = surveyed([resolve(str(write(text)))], {}, Options()).jobs
    assert job.tasks[0].address.constants == {"size": 3}


def test_a_theorem_leaves_its_lemma_to_the_lemmas_own_job(write):
    file = write("""
        def f(n: int) -> int: return n + 1
        @theorem
        def lemma(n: int) -> bool: return f(n) > n
        @theorem(using=lambda n: lemma(n), opaque=[f])
        def t(n: int) -> bool: return f(n) != n
    """)
    survey = surveyed([resolve(str(file))], {}, Options())
    assert [[name.name for name in job.tasks[0].lemmas] for job in survey.jobs] == [[], ["lemma"]]
    assert sorted(survey.code[0].reaching_jobs) == [0, 1]
