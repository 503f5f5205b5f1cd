"""A baseline lets old failures pass, and nothing else."""

import json
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from ruleproof import RuleproofError
from ruleproof.driver.baselines.comparing import Baselines
from ruleproof.driver.baselines.entries import read_entries
from ruleproof.driver.deciding.dispatch import decide
from ruleproof.driver.judging import exit_status
from ruleproof.driver.session import Session
from ruleproof.driver.tasks import Command, Options
from ruleproof.report.as_html import as_html
from ruleproof.report.as_json import as_json
from ruleproof.report.as_junit import as_junit
from ruleproof.report.as_sarif import as_sarif
from ruleproof.verdicts import Verdict

HALF = "@ensure(lambda n, result: result < n)\ndef half(n: Nat) -> int:\n    return n // 2\n"
SHARE = "@require(lambda n: n >= 0)\ndef share(n: int) -> int:\n    return 12 // n\n"
SETTINGS = '[tool.ruleproof]\nbaseline = "known.json"\n'


@pytest.fixture
def project(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pool = SimpleNamespace(shares=1, run=lambda tasks, tick: enumerate(map(decide, tasks)))
    monkeypatch.setattr(Session, "_pool", lambda self: nullcontext(pool))  # Workers take time to start.
    write(HALF, "src/a.py"), write(SHARE, "src/b.py"), write(SETTINGS, "pyproject.toml", "")
    assert exit_status(prove("src", is_updating=True).results) == 0
    return tmp_path


def prove(*targets, command=Command.PROVE, require=None, constants=(), **options):
    session = Session(command, Options(), require, baselines=Baselines(command, **options))
    return session.run(targets, dict(constants))


def recorded():
    return sorted(
        (each.claim.file, each.claim.subject, each.cause) for each in read_entries(Path("known.json"))
    )


def test_old_failures_pass_after_lines_move_and_from_another_folder(project, write, monkeypatch):
    assert recorded() == [
        ("src/a.py", "half", "result < n"),
        ("src/b.py", "share", "raises ZeroDivisionError"),
    ]
    write("\n\n" + SHARE.replace("12", "24"), "src/b.py")
    monkeypatch.chdir("src")
    assert [(each.standing, each.known) for each in prove(".").results] == [(0, 1), (0, 1)]


def test_a_new_failure_and_a_new_way_to_fail_are_reported_in_each_format(project, write):
    write(HALF + HALF.replace("half", "other"), "src/a.py")
    write(SHARE.replace("12 // n", "[1][n]"), "src/b.py")
    report = prove("src")
    assert exit_status(report.results) == 1
    assert [each["in_baseline"] for each in json.loads(as_json(report))["results"]] == [True, False, False]
    alerts = json.loads(as_sarif(report))["runs"][0]["results"]
    assert [each["baselineState"] for each in alerts] == ["unchanged", "new", "updated"]
    assert 'failures="2" errors="0" skipped="1"' in as_junit(report)
    assert "the baseline has it as refuted (raises ZeroDivisionError)" in as_html(report)


def test_a_partial_update_drops_what_is_mended_or_gone_and_keeps_the_rest(project, write):
    write(HALF.replace("<", "<=") + SHARE, "src/a.py")
    [baseline] = prove("src/a.py").baselines
    assert [each.name for each in baseline.mended] == ["src/a.py::half"] and len(recorded()) == 2
    prove("src/a.py::share", is_updating=True)
    assert [each[:2] for each in recorded()] == [
        ("src/a.py", "half"),
        ("src/a.py", "share"),
        ("src/b.py", "share"),
    ]
    write(SHARE, "src/a.py"), Path("src/b.py").unlink()
    prove("src/a.py", is_updating=True)
    assert [each[0] for each in recorded()] == ["src/a.py", "src/b.py"]
    prove("src", is_updating=True)
    assert [each[0] for each in recorded()] == ["src/a.py"]


def test_a_verdict_that_falls_further_short_fails(project, write):
    text = "@require(lambda n: n > 0)\ndef f(n: int) -> None:\n    while n != 1:\n        n = {}\n"
    write(text.format("os.getpid()") + "import os\n", "src/c.py")
    entry = {"file": "src/c.py", "subject": "f", "kind": "contract", "command": "prove"}
    for verdict, status in (("bounded", 3), ("unknown", 0), ("refuted", 0)):
        stored = {"format": "ruleproof-baseline", "version": 1, "entries": [{**entry, "verdict": verdict}]}
        Path("known.json").write_text(json.dumps(stored))
        [judged] = prove("src/c.py").results
        assert (judged.result.verdict, judged.standing) == (Verdict.UNSUPPORTED, status)


def test_each_goal_of_a_machine_has_its_own_entry_at_each_size(project, write):
    text = """
    LIMIT = constant("limit", 2)
    def step(n: Digit) -> Digit:
        return min(n + 1, 9)
    def is_low(n: Digit) -> bool:
        return n < LIMIT
    def is_not_nine(n: Digit) -> bool:
        return n != 9
    counter = Machine(initial=0, operations=[step], invariants=[{}])
    """
    write(text.format("is_low"), "src/c.py")
    prove("src/c.py", is_updating=True)
    assert exit_status(prove("src/c.py", constants={"limit": 3}).results) == 1
    write(text.format("is_not_nine, is_low"), "src/c.py")
    assert [each.known is not None for each in prove("src/c.py").results] == [False, True]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{", "<<<<<<< HEAD\n{", "resolve the merge conflict"),
        ('"version": 1', '"version": 2', "has version 2"),
        ("ruleproof-baseline", "other", "is no baseline"),
        ('"refuted"', '"refutd"', "entry 1 has the unknown verdict .* Did you mean refuted"),
        ('"subject": "f",', "", 'entry 1 lacks "subject"'),
        ('"f"', "7", 'needs a string for "subject"'),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, old, new, message):
    entry = {"file": "a.py", "subject": "f", "kind": "contract", "command": "prove", "verdict": "refuted"}
    text = json.dumps({"format": "ruleproof-baseline", "version": 1, "entries": [entry]})
    (file := tmp_path / "known.json").write_text(text.replace(old, new, 1))
    with pytest.raises(RuleproofError, match=message):
        read_entries(file)


def test_the_command_writes_it_and_pytest_expects_its_failures(cli, write, tmp_path):
    write(HALF + SHARE)
    done = cli("verify", "sample.py", "--update-baseline")
    assert done.returncode == 0 and "Wrote ruleproof-baseline.json, with 2 entries" in done.stdout
    write(HALF.replace("<", "<=") + SHARE)
    options = "--ruleproof", "--ruleproof-baseline", "ruleproof-baseline.json", "-p", "no:hypothesispytest"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options], cwd=tmp_path, capture_output=True, text=True
    )
    assert "1 passed, 1 xfailed" in done.stdout and "Mended: sample.py::half" in done.stdout
