import icontract
import pytest

import ruleproof
from ruleproof import Map, RuleproofError
from ruleproof.declarations.types.annotations import read_type
from ruleproof.runtime.literals import read
from ruleproof.runtime.literals import write as written
from tests.conftest import run


@pytest.fixture
def project(write, tmp_path):
    write("SIZE = constant('size', 2)\n", "spec/dots.py")
    write(
        "from spec.dots import SIZE\n@require(lambda n: n < SIZE)\ndef below(n: Digit): return n\n",
        "model/dots.py",
    )
    write(
        "import model.dots\n@theorem\ndef size_is_two() -> bool:\n  return model.dots.SIZE == 2\n",
        "proofs/dots.py",
    )
    return tmp_path


def test_two_sizes_of_one_project_live_side_by_side(project):
    small, large = ruleproof.load(project), ruleproof.load(project, size=5)
    assert (small.spec.dots.SIZE, large.SIZE, large.below(4)) == (2, 5, 4)
    with pytest.raises(icontract.ViolationError):
        small.below(4)


def test_a_file_finds_its_project_and_prints_the_constants_that_it_imports(project):
    row = run(project / "proofs/dots.py", constants={"size": "3"}).only()
    assert (row.verdict, row.constants) == ("refuted", {"size": 3})


def test_a_bundled_game_is_not_confused_with_a_project_of_the_same_names(project, monkeypatch):
    monkeypatch.chdir(project)
    assert len(ruleproof.load("dots", width=3, height=2).LINES) == 7


def test_an_edited_file_is_loaded_again(write):
    assert ruleproof.load(write("X = 1")).X == 1
    assert ruleproof.load(write("X = 2")).X == 2


@pytest.mark.parametrize("encoded", [b"\xef\xbb\xbfX = '\xc3\xa9'\r\n", b"# coding: latin-1\nX = '\xe9'"])
def test_files_are_read_as_editors_save_them(tmp_path, encoded):
    (tmp_path / "saved.py").write_bytes(encoded)
    assert ruleproof.load(tmp_path / "saved.py").X == "é"


@pytest.mark.parametrize(
    ("constants", "message"), [({"sise": 1}, "Did you mean size"), ({"size": "big"}, "whole number")]
)
def test_bad_constants_are_refused(project, constants, message):
    with pytest.raises(RuleproofError, match=message):
        ruleproof.load(project, **constants)


def test_two_lambdas_on_one_line_are_told_apart(decided):
    found = decided("""
        low, high = (lambda result: result >= 0), (lambda result: result > 0)
        @ensure(low)
        def holds(x: Digit) -> int: return x
        @ensure(high)
        def fails(x: Digit) -> int: return x
    """)
    assert found.verdicts == {"holds": "proved", "fails": "refuted"}


def test_values_are_read_back_as_they_were_written(write):
    module = ruleproof.load(
        write("""
        class Hue(Enum):
            RED = 1
        class Pair(NamedTuple):
            a: Hue | None
            b: tuple[str, ...]
        @dataclass
        class Bag:
            items: Map[Pair, frozenset[int]]
            notes: dict[int, list[set[int]]]
        """)
    )
    key = module.Pair(module.Hue.RED, ("it's",))
    value = module.Bag(Map({key: frozenset({-1, 10**30})}), {1: [set(), {2}]})
    assert read(written(value), read_type(module.Bag, {})) == value


@pytest.mark.parametrize(
    "text", ["__import__('os').getcwd()", "open('x')", "[x for x in ()]", "1 +", "{**{}}"]
)
def test_reading_a_value_runs_nothing(text):
    with pytest.raises(RuleproofError, match="cannot read"):
        read(text, read_type(int, {}))
