"""Fixtures that write a spec to a file and decide it, in this process or through the command."""

import contextlib
import gc
import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from ruleproof.driver.deciding import hunting
from ruleproof.driver.deciding.dispatch import decide
from ruleproof.driver.planning import plan
from ruleproof.driver.tasks import Command, Options, Task
from ruleproof.project.loading.targets import resolve
from tests.warm_start import WarmStart

# The tests that start pytest would otherwise wait for two plugins that they do not use.
os.environ["PYTEST_ADDOPTS"] = "-p no:pytest-lsp -p no:asyncio"
sys.setrecursionlimit(20_000)
gc.set_threshold(50_000, 20, 100)  # As in a worker: terms are never freed.

# In this process `prove` does not end with the tester's search, so that tests see the prover's own verdict.
SEARCHED, hunting.searched = hunting.searched, lambda *arguments: None

ROOT = Path(__file__).parent.parent
HEADER = """\
import copy, functools, itertools
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Annotated, Literal, NamedTuple, NewType, Sequence
from annotated_types import Interval, MaxLen, MultipleOf, Predicate
from icontract import DBC, ensure, invariant, require, snapshot
from ruleproof import *
Digit = Annotated[int, Interval(ge=0, le=9)]
Tiny = Annotated[int, Interval(ge=0, le=2)]
"""


class Decided:
    def __init__(self, target, command, constants, options):
        jobs = plan(
            [resolve(str(target))], Command(command), constants, Options(**{"timeout": 120, **options}), 1
        )
        answers = [decide(task) for job in jobs for task in job.tasks]
        self.results = [row for answer in answers for row in answer.results]
        self.machines = [each for answer in answers for each in answer.explorations]

    @property
    def verdicts(self):
        return {row.subject: row.verdict for row in self.results}

    def of_kind(self, kind):
        return [row for row in self.results if row.kind == kind]

    def only(self, kind=None):
        [row] = self.of_kind(kind) if kind else self.results
        return row


def run(target, command="prove", constants=(), **options):
    return Decided(target, command, dict(constants), options)


def pytest_sessionfinish():
    gc.freeze()  # Otherwise pytest, and then Python, look through all the terms for garbage before they end.


@pytest.fixture
def write(tmp_path):
    def write(text, name="sample.py", header=HEADER):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(header + textwrap.dedent(text), encoding="utf-8")
        return file

    return write


@pytest.fixture
def decided(write):
    return lambda text, *args, **options: run(write(text), *args, **options)


@pytest.fixture
def without_hunting(monkeypatch):
    """Shows what the prover alone makes of a false claim, which running it on large inputs would refute."""
    monkeypatch.setattr(hunting, "hunted", lambda *arguments: None)


@pytest.fixture
def with_searching(monkeypatch):
    monkeypatch.setattr(hunting, "searched", SEARCHED)


@pytest.fixture
def with_little_growing(monkeypatch):
    """The tester soon stops making its inputs larger, for a test in which their size plays no part."""
    monkeypatch.setattr("ruleproof.engines.sample.functions._LINES_FOR_GROWING", 100_000)


@pytest.fixture
def without_testing(monkeypatch):
    """Shows what `verify` makes of a claim before it tests what is left open, which takes seconds."""
    monkeypatch.setattr(Task, "needs_tests", lambda *arguments: False)


@pytest.fixture(scope="session")
def warm_start():
    with contextlib.closing(WarmStart()) as server:
        yield server


@pytest.fixture
def cli(tmp_path, warm_start, request):
    """A test that is marked `cold` gets a new interpreter for each command, as a user does."""

    def cli(*args, python=(), typed=""):
        words = list(map(str, args))
        if warm_start.can_run(words) and not (python or request.node.get_closest_marker("cold")):
            done = warm_start.run(words, tmp_path, typed)
        else:
            command = [sys.executable, *python, "-m", "ruleproof", *words]
            done = subprocess.run(
                command, cwd=tmp_path, input=typed, capture_output=True, text=True, timeout=300
            )
        assert "Traceback" not in done.stderr + done.stdout
        done.json = json.loads(done.stdout) if "json" in args and done.stdout else None
        return done

    return cli
