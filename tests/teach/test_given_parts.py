"""With `edit`, the rest of an exercise in Python must stay as it is."""

import ast

import pytest

from ruleproof.teach.python_changes import objections
from tests.teach.conftest import edited

HANDOUT = '''
from icontract import ensure
from rules import MOST

def so_far(n): return True

@ensure(lambda n, result: result == min(n, MOST))
def count(n: int) -> int:
    """Counts."""
    total = 0
    while total < n:
        total += 1
    return total
'''


def objection(*edits):
    answer = ast.parse(edited(HANDOUT, *edits))
    return next(objections(answer, ast.parse(HANDOUT), ["so_far", "count.loops", "count.pre"]), None)


def test_the_named_parts_helpers_and_docstrings_are_the_students():
    assert not objection(
        *("return True", "return helper(n)\ndef helper(n): return n > 0\ntotal = 1"),
        *("import ensure", "import ensure, require as pre\nfrom ruleproof import loop_invariant"),
        *("@ensure", "@pre(lambda n: n > 0)\n@ensure"),
        *("total += 1", "loop_invariant(total <= n)\n        total += 1  # One more."),
        *('"""Counts."""', ""),
    )


@pytest.mark.parametrize(
    ("old", "new", "saying"),
    [
        ("total += 1", "total = n", "`count` is given, and has been changed"),
        ("result ==", "result >=", "`count` is given, and has been changed"),
        ("n: int", "n: bool", "`count` is given, and has been changed"),
        ("so_far", "other", "`so_far` has been deleted"),
        ("return total", "return total\nif True: count = abs", "`count` must keep"),
        ("return True", "return True\ndef min(a, b): return a", "`min` must keep"),
        ("import MOST", "import LEAST as MOST", "`MOST` must keep"),
        ("import MOST", "import MOST\nfrom math import *", "import of *"),
    ],
)
def test_any_other_change_is_named(old, new, saying):
    assert saying in objection(old, new)
