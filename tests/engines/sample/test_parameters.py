"""Parameters that are no plain data are tested too, and a failure on them is Python that fails again."""

import io
import random
from pathlib import Path

import pytest

from tests.conftest import run

IMPORTS = "import random\nfrom pathlib import Path\nfrom typing import Any, Callable, Protocol, TextIO\n"
FAULTY = {
    "a callable": """
@ensure(lambda xs, key, result: all(key(result) <= key(x) for x in xs))
@require(lambda xs: xs)
def f(xs: list[int], key: Callable[[int], int]) -> int: return min(xs)
""",
    "a generator of numbers": """
@ensure(lambda result: result <= 6)
def f(dice: random.Random) -> int: return dice.randint(1, 7)
""",
    "a stream": """
@ensure(lambda result: result < 2)
def f(file: TextIO) -> int: return len(file.readlines())
""",
    "a path": """
@require(lambda path: path.suffix == ".csv")
@ensure(lambda path, result: result != path)
def f(path: Path) -> Path: return path.with_suffix(".csv")
""",
    "a starred constructor": """
class Bag:
    def __init__(self, *items: int) -> None: self._items = items
@ensure(lambda result: result < 2)
def f(bag: Bag) -> int: return len(bag._items)
""",
    "a tree that a function links": """
class Tree:
    def __init__(self) -> None: self.left = None
def grow(tree: Tree) -> None: tree.left = Tree()
@ensure(lambda result: result)
def f(tree: Tree) -> bool: return tree.left is None
""",
    "a part of another argument": """
class Book:
    def __init__(self, title: str) -> None: self.title = title
class Shelf:
    def __init__(self) -> None: self.books: list[Book] = []
    def add(self, book: Book) -> None: self.books.append(book)
@require(lambda shelf, book: book in shelf.books)
@ensure(lambda result: result == 0)
def f(shelf: Shelf, book: Book) -> int: return shelf.books.index(book)
""",
    "objects that hold each other": """
class Room:
    def __init__(self) -> None: self.doors: list[Room] = []
    def connect(self, other: "Room") -> None:
        self.doors.append(other)
        other.doors.append(self)
@ensure(lambda result: result < 2)
def f(room: Room) -> int: return max((len(each.doors) for each in room.doors), default=0)
""",
}


@pytest.mark.parametrize("kind", FAULTY)
def test_the_calls_of_a_failure_are_python_that_fails(write, kind):
    file = write(IMPORTS + FAULTY[kind])
    calls = run(f"{file}::f", "test", effort=0.2).only().counterexample.calls
    names = {"io": io, "random": random, "Path": Path, "__name__": __name__}
    exec(compile(Path(file).read_text(), str(file), "exec"), names)
    exec("\n".join(calls), names, arguments := {})
    assert not any(each.startswith("part") and "(" not in each for each in calls)
    with pytest.raises(AssertionError, match="result"):
        names["f"](**{name: each for name, each in arguments.items() if not name.startswith("part")})


def test_starred_parameters_are_spread_out(write, with_little_growing):
    file = write("""
@require(lambda _ARGS: len(_ARGS) > 1)
@ensure(lambda _ARGS, _KWARGS, result: result == sum(_ARGS) + len(_KWARGS))
def holds(a: bool, *rest: bool, **named: bool) -> int: return a + rest[0] + sum(rest[1:]) + len(named)
@ensure(lambda result: result < 2)
def fails(*rest: int, **named: int) -> int: return len(rest) * len(named)
""")
    assert run(f"{file}::holds", "test", effort=0.05).only().verdict == "tested"
    assert set(run(f"{file}::fails", "verify").only().counterexample.arguments) == {"rest", "named"}


def test_a_failure_by_chance_names_its_seed(write):
    file = write(IMPORTS + "@ensure(lambda result: result)\ndef f() -> int: return random.randrange(20)")
    [seeding] = run(file, "test").only().counterexample.picks
    exec(seeding)
    assert random.randrange(20) == 0


def test_a_mapping_gets_the_keys_that_are_required_and_any_gets_mappings(write):
    text = """
@require(lambda row: "price" in row and "count" in row)
@ensure(lambda result: not isinstance(result, dict))
def f(row: dict[str, Any]) -> Any: return row["price"]
"""
    assert "'price': {}" in run(write(IMPORTS + text), "test").only().counterexample.arguments["row"]


def test_no_path_is_drawn_for_code_that_uses_files(write):
    text = "@ensure(lambda result: result)\ndef f(path: Path) -> bool: return path.exists()"
    assert "file system" in run(write(IMPORTS + text), "test").only().reason


def test_an_iterator_may_end(write):
    text = "class Empty:\n    @require(lambda self: True)\n    def __next__(self) -> int: raise StopIteration"
    assert run(write(text), "test").only().verdict == "tested"
