"""The prover on the corner specs, whose truth `test_names_are_true` settles by brute force."""

from pathlib import Path

import pytest

from tests.conftest import run

FILES = sorted(each for each in (Path(__file__).parent / "specs").glob("*.py") if each.stem != "__init__")
REFUSED = {
    "fails_dict_grows_while_it_is_iterated",
    "fails_membership_consumes_the_iterator",
    "holds_own_equality_serves_in_and_not_equal",
    "holds_slices_clamp_and_interleave",
}


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_each_spec_gets_its_verdict_or_is_known_to_be_refused(file):
    verdicts = {
        name: each for name, each in run(file).verdicts.items() if name.startswith(("holds_", "fails_"))
    }
    wanted = {name: "proved" if name.startswith("holds_") else "refuted" for name in verdicts}
    assert verdicts
    assert verdicts == wanted | dict.fromkeys(REFUSED & wanted.keys(), "unsupported")
