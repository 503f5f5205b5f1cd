"""The generator keeps its promises, so a disagreement on one of its programs is an engine's fault."""

import ast
import os
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from tests.differential.programs import MAX_LINES, MIN_LINES, program
from tests.differential.running import load, outcome, sample_arguments

SEEDS = range(300)
RUNS = 20


@pytest.fixture(scope="module")
def texts():
    return [program(seed, "plain").modules["generated"] for seed in SEEDS]


@pytest.fixture(scope="module")
def outcomes(texts):
    """For each program, what it does on some inputs."""
    random = Random(0)
    mains = [load(text).main for text in texts]
    return [[outcome(main, sample_arguments(main, random)) for _ in range(RUNS)] for main in mains]


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_text_depends_on_the_seed_alone(hash_seed):
    script = "from tests.differential.programs import program; print(*map(program, range(50)), end='')"
    printed = subprocess.check_output(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": hash_seed},
        text=True,
    )
    assert printed == " ".join(str(program(seed)) for seed in range(50))


def test_seeds_give_different_programs(texts):
    assert len(set(texts)) == len(texts)


def test_main_is_small(texts):
    for text in texts:
        main = ast.parse(text).body[-1]
        assert 2 <= len(main.args.args) <= 4
        assert MIN_LINES <= len([line for line in text.splitlines()[main.lineno :] if line]) <= MAX_LINES


def test_results_are_integers_of_bounded_size(outcomes):
    results = [result for runs in outcomes for result in runs if not isinstance(result, type)]
    assert {type(result) for result in results} == {int}
    assert 64 < max(result.bit_length() for result in results) <= 300


def test_the_intended_errors_occur_and_no_others(outcomes):
    errors = {result for runs in outcomes for result in runs if isinstance(result, type)}
    assert errors == {ZeroDivisionError, IndexError, KeyError, ValueError, TypeError}


def test_most_programs_mostly_return_and_many_also_raise(outcomes):
    returns = [sum(isinstance(result, int) for result in runs) for runs in outcomes]
    assert sum(count > RUNS / 2 for count in returns) > 0.8 * len(SEEDS)
    assert sum(0 < count < RUNS for count in returns) > 0.15 * len(SEEDS)


def test_results_depend_on_the_input(outcomes):
    assert sum(len(set(runs)) > 2 for runs in outcomes) > 0.9 * len(SEEDS)
