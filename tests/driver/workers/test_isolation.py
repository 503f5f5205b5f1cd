"""A spec that hangs or crashes while it is imported costs its own claims, and no others."""

import subprocess
import sys

import pytest

from ruleproof.driver.workers.isolation import LostImport, isolated
from ruleproof.project.loading.loader import open_spec

TRUE = "@theorem\ndef holds(n: Digit) -> bool: return n < 10\n"
LOSSES = {
    "os._exit(7)": "ends its process (status 7)",
    "os.abort()": "ends its process (aborted",
    "ctypes.string_at(0)": "ends its process (Segmentation",
    "os.kill(os.getpid(), 9)": "ends its process (killed, most likely because the system is out of memory",
    "while True: pass": "has not ended after 1 s",
    "re.match('(a*)*b', 'a' * 99)": "has not ended after 1 s",
}


@pytest.mark.parametrize("code", LOSSES)
def test_the_line_is_named(write, tmp_path, code):
    write(f"import ctypes, os, re\n\n{code}\n", "inner é.py", header="")
    write("import importlib\nimportlib.import_module(__package__ + '.inner é')", header="")
    with pytest.raises(LostImport) as caught:
        isolated(lambda: open_spec(tmp_path, {}).module("sample"), 1 if "after" in LOSSES[code] else 60)
    assert f"inner é.py:3: the import {LOSSES[code]}" in str(caught.value)


def test_the_other_files_get_their_results(cli, write):
    write("import os\nprint('noise')\nos._exit(0)", "bad.py", header="")
    write("import bad\nN = constant('n', 1)\n" + TRUE, "user.py")
    write(TRUE, "good.py")
    done = cli("verify", ".", "user.py::holds", "--set", "n=2", "--format", "json", "--jobs", "1")
    rows = [(row["subject"], row["verdict"], row["file"]) for row in done.json["results"]]
    assert rows == [
        ("bad", "unknown", "bad.py"),
        ("user", "unknown", "bad.py"),
        ("holds", "proved", "good.py"),
    ]
    assert done.returncode == 3 and done.json["results"][0]["line"] == 3


def test_so_does_an_import_that_fails_only_at_a_theorems_size(cli, write):
    write(
        "import os\nif constant('n', 1) > 1: os._exit(1)\n@theorem(at={'n': 2})\ndef t() -> bool: return True"
    )
    done = cli("prove", "sample.py")
    assert done.returncode == 3 and "sample.py:11: the import ends its process" in done.stdout


def test_pytest_goes_on(write, tmp_path):
    write("import os\nos._exit(0)", "bad.py")
    write(TRUE, "good.py")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--ruleproof"]
    shown = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300).stdout
    assert "1 failed, 1 passed" in shown and "bad.py:11" in shown


@pytest.mark.parametrize("command", ["show", "mutate"])
def test_a_command_that_needs_the_spec_names_the_line(cli, write, command):
    write("import os\nos._exit(0)")
    done = cli(command, "sample.py")
    assert done.returncode == 2 and "sample.py:11: the import ends its process" in done.stderr
