import random
import subprocess
import sys

import pytest

from ruleproof.engines.explore.concrete.compiled import Compiled
from ruleproof.engines.explore.concrete.scratch import NotCompiled, Numbering, briefly, cells, number_in
from tests.conftest import ROOT


def numbers(values, room):
    numbering = Numbering(room)
    return [number_in(numbering, each) for each in values]


def test_values_share_a_number_only_if_they_are_alike():
    chance, code = random.Random(0), Compiled(numbers, is_optimized=False)
    some = [1, True, (1,), (1, 0), frozenset({1}), "a", None, 2**61, -1, ((1,), 0), *zip(range(40))]
    values = tuple(chance.choices(some, k=500))
    assert [code(values, room) for room in (1, 7, 100)] == [numbers(values, room) for room in (1, 7, 100)]
    large = tuple(tuple(range(chance.choice((30, 31, 900)))) for _ in range(50))
    assert len(set(zip(code(large, 2), large, strict=True))) == len(set(code(large, 2)))


def inner(case, old, kept):
    if case == "a number in cells":
        kept[0] = 7
    elif case == "an object in cells":
        kept[0] = (case,)
    elif case == "an older list":
        old.append(1)
    return (case,) if case == "an object as the result" else 0


def outer(case):
    kept = cells(1)
    briefly(inner, case, [], kept)
    return kept[0]


def test_nothing_that_is_freed_can_be_kept():
    code = Compiled(outer, is_optimized=False)
    assert code("a number in cells") == 7
    for case in ("an object in cells", "an older list", "an object as the result"):
        with pytest.raises(NotCompiled):
            code(case)


def endless(grows):
    items = []
    while True:
        items = [*items, 0] if grows else items


@pytest.mark.parametrize(("grows", "seconds"), [(False, 0), (True, 600)])
def test_endless_code_gives_up_at_its_deadline_or_at_the_end_of_its_memory(grows, seconds):
    with pytest.raises(NotCompiled):
        Compiled(endless, is_optimized=False)(grows, seconds=seconds)


def test_code_that_still_runs_does_not_keep_the_process_alive():
    script = f"""
import threading, time
from {__name__} import Compiled, endless
code = Compiled(endless, is_optimized=False)
threading.Thread(target=code, args=(False,), daemon=True).start()
while not code._heap.work: time.sleep(0.01)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, timeout=300, check=False).returncode == 0
