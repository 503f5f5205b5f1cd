"""Writes a saved counterexample out as a pytest test, which fails for as long as the counterexample does."""

from __future__ import annotations

import pprint
import re
from pathlib import Path

from ruleproof.driver.counterexamples.reopening import opened_record
from ruleproof.files import create, path_from
from ruleproof.language.errors import RuleproofError

_TEST = '''"""A counterexample that Ruleproof found. This test fails for as long as it does."""

import json
import subprocess
import sys
from pathlib import Path

COUNTEREXAMPLE = {record}


def test_{name}(tmp_path):
    root = COUNTEREXAMPLE["root"] and str(Path(__file__).resolve().parent / COUNTEREXAMPLE["root"])
    file = tmp_path / "counterexample.json"
    file.write_text(json.dumps({{**COUNTEREXAMPLE, "root": root}}))
    done = subprocess.run([sys.executable, "-m", "ruleproof", "replay", file], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
'''


def write_regression_test(saved: Path, test: Path) -> None:
    record, address = opened_record(saved)
    if record["root"] is not None:
        record["root"] = path_from(test.resolve().parent, address.root)
    name = re.sub("[^0-9A-Za-z]+", "_", (address.fault or address.claim).name).strip("_").lower()
    text = _TEST.format(record=pprint.pformat(record, width=100, sort_dicts=False), name=f"{name}_is_mended")
    try:
        test.parent.mkdir(parents=True, exist_ok=True)
        create(test, text.encode())
    except OSError as error:
        raise RuleproofError(f"cannot write {test}: {error.strerror}") from None
