"""`init`, the pytest plugin, and regression tests."""

import re
import subprocess
import sys

import pytest

from tests.conftest import ROOT

SPEC = """
@ensure(lambda result: result < 9)
def same(n: Digit) -> int: return n
@theorem
def holds(n: Digit) -> bool: return n < 10
@theorem(slow=True)
def waits() -> bool: return True
"""


@pytest.fixture
def run_pytest(tmp_path):
    def run(*args):
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *args]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300).stdout

    return run


def test_a_new_project_verifies_and_is_not_written_over(cli, run_pytest, write):
    assert cli("init", ".").returncode == 0
    few_runs = "settings.register_profile('few', max_examples=5)\nsettings.load_profile('few')"
    write(few_runs, "conftest.py", header="from hypothesis import settings\n")
    assert cli("verify").returncode == 0 and "11 passed in" in run_pytest("--ruleproof")
    again = cli("init", ".")
    assert again.returncode == 2 and "would be replaced" in again.stderr


@pytest.mark.parametrize(
    ("options", "summary"),
    [
        (["--ruleproof", "-n", "2"], "1 failed, 1 passed, 1 skipped"),
        (["--ruleproof-full", "-k", "holds or waits"], "2 passed, 1 deselected"),
        (["--ruleproof-audit", "-k", "holds"], "1 passed, 2 deselected"),
        (["--ruleproof", "-x"], "1 failed in"),
        ([], "no tests ran"),
    ],
)
def test_pytest_collects_each_claim(write, run_pytest, options, summary):
    write(SPEC)
    write("raise SystemExit('a script')", "script.py", header="")
    assert summary in run_pytest(*options)


def test_a_regression_test_fails_until_the_code_is_mended(cli, write, run_pytest):
    saved = cli("prove", write(SPEC), "--format", "json").json["results"][0]["counterexample"]["saved"]
    assert cli("replay", saved, "--write-test", "tests/test_same.py").returncode == 0
    assert cli("replay", saved, "--write-test", "tests/test_same.py").returncode == 2
    assert "1 failed" in run_pytest()
    write(SPEC.replace("return n\n", "return n // 2\n"))
    assert "1 passed" in run_pytest()


@pytest.mark.parametrize("page", [".pre-commit-hooks.yaml", "docs/ci.md"])
def test_the_hook_runs_for_each_file_that_a_verdict_depends_on(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    [pattern] = re.findall(r"files: '(.*)'", text)
    read = ["a.py", "spec/a.vdmsl", "A.VDMSL", "a.vdm", "pyproject.toml", "lib/pyproject.toml"]
    assert [name for name in [*read, "a.md", "a.pyc", "other.toml"] if re.search(pattern, name)] == read
    assert "types:" not in text
