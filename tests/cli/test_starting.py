"""What makes a command start quickly changes nothing else."""

import inspect
import os
import subprocess
import sys

import pytest
import typer

from ruleproof.cli.app import function_of
from ruleproof.cli.plain_words import arguments_for


@pytest.mark.parametrize(
    "line",
    [
        "verify",
        "verify a.py b=c.py --no-cache --set n=1 --set=m=2 --format json --output out.json --timeout 2.5",
        "prove --jobs 2 a.py --jobs 3 --effort 2 --baseline b.json --update-baseline --max-depth 0",
        "play chess human random --seed 4",
        "perft reversi --depth 3",
        "replay saved.json --write-test t.py",
    ],
)
def test_a_plain_command_line_is_read_as_typer_reads_it(line):
    name, *words = line.split()
    function, seen = function_of(name), {}

    def spy(**arguments):
        seen.update(arguments)

    spy.__signature__ = signature = inspect.signature(function, eval_str=True)
    spy.__annotations__ = {each.name: each.annotation for each in signature.parameters.values()}
    (app := typer.Typer(add_completion=False)).command()(spy)
    app(words, standalone_mode=False)
    bound = signature.bind(**arguments_for(function, words))
    bound.apply_defaults()
    assert bound.arguments == seen


@pytest.mark.parametrize(
    "line",
    [
        "--help",
        "--jobs 0",
        "--jobs x",
        "--jobs",
        "--format xml",
        "--audit=no",
        "-- a.py",
        "--seed -1",
        "--fulll",
    ],
)
def test_anything_else_is_left_to_typer(line):
    assert arguments_for(function_of("verify"), line.split()) is None


def test_a_small_file_loads_no_library_that_it_does_not_need(write):
    file = write(
        "@require(lambda n: n > 0)\ndef f(n: int) -> int:\n    return 1 // n\n",
        header="from icontract import *\n",
    )
    command = [sys.executable, "-m", "ruleproof", "verify", file, "--no-cache", "--jobs", "1"]
    heavy = "pydantic", "hypothesis", "llvmlite", "chardet", "lark", "starlette"
    environment = os.environ | {
        "PYTHONPATH": str(write("raise SystemExit(9)", f"unwanted/{heavy[0]}.py", "").parent)
    }
    for name in heavy[1:]:
        write("raise SystemExit(9)", f"unwanted/{name}.py", "")
    done = subprocess.run(command, cwd=file.parent, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "") and "1 proved" in done.stdout
