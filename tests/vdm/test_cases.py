"""Small specs that once got a wrong answer. The first lines of each give the right one."""

import re
from pathlib import Path

import pytest

from tests.vdm.conftest import answers, results

CASES = sorted(Path(__file__).with_name("cases").iterdir())


@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_a_case_gets_its_answer(file):
    said = dict(re.findall(r"^-- ([a-z ]+): (.*)", file.read_text(encoding="utf-8"), re.MULTILINE))
    if "eval" in said:
        assert answers(file, [said["eval"]]) == [said["expect"]]
        return
    [verdict] = said.keys() & {"proved", "refuted"}
    [row] = results(f"{file}::{said[verdict].partition('.')[0]}", "verify")
    assert row.verdict == verdict
    assert "never says" not in said or said["never says"] not in (row.reason or "")
