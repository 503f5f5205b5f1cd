import icontract
import pytest

import ruleproof
from ruleproof import RuleproofError
from ruleproof.project.loading import loader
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


def test_a_snapshot_sees_one_text_and_the_next_sees_the_edit(write):
    ruleproof.load(write("X = 0"))
    with loader.snapshot():
        assert ruleproof.load(write("X = 1")).X == 1
        assert ruleproof.load(write("X = 2")).X == 1
    with loader.snapshot():
        assert ruleproof.load(write("X = 2")).X == 2
    assert ruleproof.load(write("X = 3")).X == 3


def test_a_file_that_is_added_later_is_found(write):
    assert ruleproof.load(write("X = 1")).X == 1
    assert ruleproof.load(write("from sample import X", "later.py")).X == 1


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
