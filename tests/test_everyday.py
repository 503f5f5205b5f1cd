"""The shared samples of everyday Python. The first line of each gives its answer."""

import re

import pytest

from tests.conftest import ROOT, run

FOLDER = ROOT.parent / "shared" / "cases" / "everyday"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="../shared/cases/everyday is not here")


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.py")), ids=lambda file: file.stem)
def test_each_sample_gets_its_answer(file):
    answer, subject = re.match(r"# ([\w ]+): ([\w.]*\w)", file.read_text(encoding="utf-8")).groups()
    verdict = run(f"{file}::{subject}", "verify", effort=0.2).verdicts[subject]
    assert verdict in ("proved", "bounded", "tested") if answer == "not refuted" else verdict == answer
