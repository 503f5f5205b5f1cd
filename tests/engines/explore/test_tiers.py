"""A search starts on plain code and changes to optimized code, and the kernels are kept on disk."""

import math
import threading

import pytest

from ruleproof.engines.explore import jit, kept_code, tiers
from ruleproof.engines.explore.tiers import TieredCode
from ruleproof.engines.resources import Resources
from tests.engines.explore.machines import dials

ADDING = "define i64 @add(i64 %a) {{\n%sum = add i64 %a, {}\nret i64 %sum\n}}"


def test_nothing_depends_on_when_the_code_changes(decided, monkeypatch):
    found = []
    for seconds in (math.inf, -1):
        monkeypatch.setattr(tiers, "_LEAST_SECONDS", seconds)
        run = decided(dials("dials.at[1:5] != (3, 6, 5, 7)"), "check", resources=Resources(threads=2))
        found.append((run.machines, [(row.verdict, row.counterexample) for row in run.results]))
    assert found[0] == found[1] and found[0][0][0].backend == "native"


@pytest.mark.parametrize("most_lines", [0, 100], ids=["in a process", "on a thread"])
def test_only_a_long_search_gets_optimized_code(monkeypatch, most_lines):
    monkeypatch.setattr(tiers, "_MOST_LINES_ON_A_THREAD", most_lines)
    code, changed = TieredCode(ADDING.format(2)), threading.Event()
    plain = code.best
    code.expect(0.001, changed.set)
    assert not code.is_optimizing and code.best is plain
    code.expect(1, changed.set)
    assert changed.wait(60) and code.best is not plain
    second = code.best
    code._thread.join()
    code.expect(1000, changed.set)
    code._thread.join()
    code.close()
    assert (code.best is not second) == (most_lines == 0) and second.function("add", 1)(40) == 42
    assert code.best.function("add", 1)(40) == plain.function("add", 1)(40) == 42


@pytest.mark.parametrize("script", ["import time; time.sleep(600)", "print('half'); exit(1)", None])
def test_an_optimizer_that_stalls_fails_or_cannot_start_leaves_the_plain_code(monkeypatch, write, script):
    monkeypatch.setattr(tiers, "_MOST_LINES_ON_A_THREAD", 0)
    if script is None:
        monkeypatch.setattr(tiers.sys, "executable", None)
    else:
        monkeypatch.setattr(jit, "__file__", str(write(script)))
    code = TieredCode(ADDING.format(2) + "\n;" * 100_000)
    plain = code.best
    code.expect(math.inf, pytest.fail)
    code.close()
    assert not code.is_optimizing and code.best is plain and plain.function("add", 1)(40) == 42


@pytest.fixture
def compiled(monkeypatch, tmp_path):
    texts, object_code = [], jit.object_code
    monkeypatch.setattr(kept_code, "_FOLDER", tmp_path / "kept")
    monkeypatch.setattr(jit, "object_code", lambda text: texts.append(text) or object_code(text))
    return texts


def added(amount):
    code = kept_code.native_kernels("adding", ADDING.format(amount))
    return code.function("add", 1)(40)


def test_kernels_are_compiled_again_only_if_they_have_changed(compiled):
    assert [added(2), added(2), added(3)] == [42, 42, 43] and len(compiled) == 2


@pytest.mark.parametrize(
    "damage", [lambda old: b"", lambda old: old[:-1], lambda old: old[:99] + old[:98:-1]]
)
def test_damaged_kernels_are_replaced(compiled, tmp_path, damage):
    added(2)
    [file] = (tmp_path / "kept").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [added(2), added(2)] == [42, 42] and len(compiled) == 2


def test_kernels_need_no_place_to_be_kept(compiled, tmp_path):
    (tmp_path / "kept").touch()
    assert [added(2), added(2)] == [42, 42] and len(compiled) == 2
