"""The shared samples of false proofs. The first line of each gives its answer."""

import re
import sys

import pytest

from tests.conftest import ROOT, run

FOLDER = ROOT.parent / "shared" / "cases" / "trust"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="../shared/cases/trust is not here")


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.py")), ids=lambda file: file.stem)
def test_each_sample_gets_its_answer(file):
    first = file.read_text(encoding="utf-8").partition("\n")[0]
    if "Needs Python 3.12" in first and sys.version_info < (3, 12):
        pytest.skip("it needs Python 3.12")
    answer, subject = re.match(r"# ([\w ]+): ([\w.]*\w)", first).groups()
    verdict = run(file).verdicts[subject]
    assert verdict not in ("proved", "bounded") if answer == "not proved" else verdict == answer
