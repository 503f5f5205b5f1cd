"""The records of equivalent mutants."""

import pytest

from ruleproof.driver.tasks import Options
from ruleproof.language.errors import RuleproofError
from ruleproof.mutation.explanations import Explanation, count_programs, entry_for, explanations_in
from ruleproof.mutation.mutants import mutants_of
from ruleproof.mutation.survey import surveyed
from ruleproof.project.loading.targets import resolve
from tests.conftest import ROOT

CODE = "@require(lambda n: n > 0)\ndef f(n: int) -> int:\n    return n + 1 + 1\n"
ENTRY = '[[mutant]]\nfunction = "{}"\ndigest = "{}"\nfrom = "{}"\nto = "{}"\nreason = "So it is."\n'


def digest(text):
    [mutants] = mutants_of("f.py", text).values()
    return mutants[0].digest


def test_the_digest_follows_the_code_and_its_contracts_but_not_their_layout():
    assert digest(CODE) == digest(
        "\n" + CODE.replace("    return", '    """Words."""\n    # More.\n    return ')
    )
    assert (
        len({digest(CODE), digest(CODE.replace("n > 0", "n > 1")), digest(CODE.replace("n +", "n *"))}) == 3
    )


def test_the_entry_that_is_offered_fits_its_mutant_alone():
    file = ROOT / "model/dots/rules.py"
    for mutants in mutants_of(str(file), file.read_text(), with_tables=True).values():
        for mutant in mutants:
            entry = Explanation("", file, *entry_for(mutant, mutants, ROOT).values(), "")
            assert entry.describes(mutant) and count_programs(filter(entry.describes, mutants)) == 1


@pytest.mark.parametrize(
    ("function", "old", "new", "complaint"),
    [
        ("sample.py::f", "1 + 1", "1 + 2", None),
        ("sample.py::f", "1", "2", "fits 2 mutants"),
        ("sample.py::f", "n + 5", "n + 6", "fits no mutant"),
        ("sample.py::renamed", "1 + 1", "1 + 2", "fits no mutant"),
        ("gone.py::f", "1 + 1", "1 + 2", "fits no mutant"),
    ],
)
def test_an_entry_is_stale_unless_it_fits_one_mutant(write, function, old, new, complaint):
    write("version = 1\n" + ENTRY.format(function, digest(CODE), old, new), "equivalent.toml", header="")
    survey = surveyed([resolve(str(write(CODE)))], {}, Options())
    assert [complaint in each for each in survey.stale] == [True] * bool(complaint)
    assert len(survey.explained) == (not complaint)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("version = 2", "version = 1"),
        ("version = ", "equivalent.toml"),
        ("version = 1\nmutant = 3", "under"),
        ("version = 1\n" + ENTRY.replace("reason", "reasn"), "Did you mean reason"),
        ("version = 1\n" + ENTRY.replace("So it is.", " "), "toml:2: an entry needs"),
        ("version = 1\n" + ENTRY, "with its file"),
    ],
)
def test_a_damaged_file_is_bad_input(write, text, complaint):
    with pytest.raises(RuleproofError, match=complaint):
        explanations_in(write(text, "equivalent.toml", header="").parent)
