"""An edit that changes a verdict is never answered from the cache, and one that cannot is."""

import os
from dataclasses import replace

import pytest

from ruleproof.driver.cache import FOLDER, Cache
from ruleproof.driver.deciding.dispatch import decide
from ruleproof.driver.isolated_planning import plan_in_isolation
from ruleproof.driver.planning import plan
from ruleproof.driver.tasks import Answer, Command, Options
from ruleproof.project.loading.targets import resolve
from ruleproof.verdicts import Verdict
from tests.conftest import HEADER

FILES = {
    "limits.py": "import os\nTOP = int(os.environ.get('TOP', 9))\nOTHER = 1\nTABLE = {1: 2}\n",
    "parts.py": """
from __future__ import annotations
import limits
class Suit(Enum):
    LOW = 1
    def __init__(self, value): self.rank = value + 0
@invariant(lambda self: self.n < 5)
@dataclass(frozen=True)
class Card:
    n: Small
    extra: int = field(default_factory=lambda: 0)
    def worth(self): return self.n
Small = Annotated[int, Interval(ge=0)]
Hand = tuple["Card", ...]
def deep(n, by=0): return n + by + limits.TABLE[1] - 2
@functools.cache
def near(n): return deep(n)
def adding(k): return lambda n: n + k
STEPS = (adding(0), adding(1))
@require(lambda n: n >= 0)
def fits(n: int) -> bool: return near(n) <= limits.TOP
def unused(): return 1
""",
    "sample.py": """
import parts
from parts import Card, Suit
@theorem
def t(n: Digit, card: Card) -> bool:
    return parts.fits(parts.STEPS[0](n)) and card.worth() < 5 and Suit.LOW.rank == 1
""",
}
MATTERS = [
    ("limits.py", "'TOP', 9", "'TOP', 8"),
    ("limits.py", "{1: 2}", "{1: 3}"),
    ("limits.py", "OTHER = 1", "def meddle(): TABLE[1] = 3"),
    ("limits.py", "OTHER = 1", "def meddle():\n    global TOP\n    TOP = 0"),
    ("parts.py", "n + by", "n + by + 1"),
    ("parts.py", "by=0", "by=1"),
    ("parts.py", "(adding(0), adding(1))", "(adding(1), adding(0))"),
    ("parts.py", "self.n < 5", "self.n < 6"),
    ("parts.py", "n >= 0", "n >= 1"),
    ("parts.py", "Interval(ge=0)", "Interval(ge=-1)"),
    ("parts.py", "value + 0", "value + 1"),
    ("parts.py", "lambda: 0", "lambda: 1"),
    ("parts.py", "def unused(): return 1", "class Ace(Card):\n    def worth(self): return 11"),
    ("parts.py", "def unused(): return 1", "Card.worth = lambda self: 11"),
    ("sample.py", "@theorem", "@theorem(refuted=True)"),
]
DOES_NOT = [
    ("limits.py", "OTHER = 1", "OTHER = 2"),
    ("parts.py", "def unused(): return 1", "def unused(): return 2"),
    ("parts.py", "def deep", "# A remark.\n\ndef deep"),
    ("sample.py", "@theorem", "\n\n@theorem"),
]


@pytest.fixture
def ask(write, tmp_path, monkeypatch):
    """Writes the files with one edit, and gives the result."""
    monkeypatch.chdir(tmp_path)

    def ask(file=None, old="", new="", **options):
        for name, text in FILES.items():
            assert name != file or old in text
            text = text.replace(old, new) if name == file else text
            future, _, rest = text.rpartition("import annotations\n")
            write(rest, name, header=future + _ + HEADER)
        cache = Cache()
        [job] = cache.with_keys(plan([resolve("sample.py")], Command.PROVE, {}, Options(**options), 1))
        if (answer := cache.answer_to(job)) is None:
            cache.keep(job, answer := decide(job.tasks[0]))
        assert answer.results[0].line == job.blanks[0].line
        return answer.results[0]

    assert (ask().verdict, ask().is_cached) == ("proved", True)
    return ask


@pytest.mark.parametrize("edit", MATTERS)
def test_what_a_claim_depends_on_is_in_its_key(ask, edit):
    assert not ask(*edit).is_cached


@pytest.mark.parametrize("edit", DOES_NOT)
def test_what_it_does_not_is_not(ask, edit):
    assert ask(*edit).is_cached


def test_the_environment_and_the_options_count(ask, monkeypatch):
    assert not ask(timeout=50).is_cached
    monkeypatch.setenv("TOP", "3")
    assert ask("limits.py", "OTHER = 1", "OTHER = 3").verdict == "refuted"


@pytest.mark.parametrize(
    "damage",
    [lambda text: text[:-9], lambda text: text.replace("proved", "tested"), str.lower, lambda _: "é"],
)
def test_a_damaged_entry_is_decided_again(ask, damage):
    [entry] = FOLDER.iterdir()
    entry.write_text(damage(entry.read_text()) + " ", encoding="utf-8")
    assert not ask().is_cached and ask().is_cached


def test_a_cached_counterexample_is_whole_and_is_saved_again(cli, write, tmp_path):
    file = write("def up(n: Tiny) -> Tiny: return n + 1\n@theorem\ndef t(n: Tiny) -> bool: return up(n) > 0")
    [first] = cli("verify", file, "--format", "json").json["results"]
    (tmp_path / first["counterexample"]["saved"]).unlink()
    [second] = cli("verify", file, "--format", "json").json["results"]
    assert (
        second == first | {"cached": True} and cli("replay", first["counterexample"]["saved"]).returncode == 1
    )
    assert not cli("verify", file, "--no-cache", "--format", "json").json["results"][0]["cached"]


ROUNDABOUT = {
    "a module as a value": "import other\ndef top(rules): return rules.TOP\ndef read(x): return top(other)",
    "a private name": "from other import TOP as __TOP\ndef read(x): return __TOP",
    "a module's __getattr__": "import lazy\ndef read(x): return lazy.TOP",
    "an alias that is a string": "from other import Small\nGiven = 'Small'\ndef read(x): return x",
    "a NewType of a string": "from other import Small\nGiven = NewType('G', 'Small')\ndef read(x): return x",
    "a quoted field": "from other import Small\nclass Given(NamedTuple): n: 'Small'\ndef read(x): return x.n",
    "a made class": "from other import Made\ndef read(x): return Made().n",
}
OTHER = """
import dataclasses
TOP = {}
Small = Annotated[int, Interval(ge=0, le=TOP)]
Made = dataclasses.make_dataclass("Made", [("n", int, TOP)])
"""


ADDITIONS = {
    "a TypedDict that extends an input": (
        "from typing import TypedDict\nclass Given(TypedDict): n: int",
        "class Wider(Given): k: int",
    ),
    "a call past an override": (
        "class Given:\n    def one(self): return 1",
        "def f(other): Given.one(other)",
    ),
    "an instance that the import makes": (
        "class Given:\n    def __init__(self): self.n = 1",
        "ONE = Given()",
    ),
    "a class that is linked to": (
        "class Given:\n    def __init__(self): self.to = None\n"
        "def link(one: Given): one.to = Other()\nclass Other:\n    n: int = 0",
        "Other.n = 1",
    ),
}


@pytest.mark.parametrize("kind", ADDITIONS)
def test_code_that_a_claim_does_not_reach_may_change_its_inputs(write, kind):
    keys = set()
    for count in (1, 2):
        file = write(
            "\n".join(["@theorem\ndef t(x: 'Given') -> bool: return True", *ADDITIONS[kind][:count]])
        )
        [job] = Cache().with_keys(plan([resolve(str(file))], Command.PROVE, {}, Options(), 1))
        keys.add(job.key.meaning)
    assert len(keys) == 2


@pytest.mark.parametrize("kind", ROUNDABOUT)
def test_a_roundabout_dependency_is_followed(write, tmp_path, monkeypatch, kind):
    monkeypatch.chdir(tmp_path)
    write("import other\ndef __getattr__(name): return getattr(other, name)", "lazy.py", header="")
    write(f"Given = bool\n{ROUNDABOUT[kind]}\n@theorem\ndef t(x: Given) -> bool: return read(x) < 7")
    for top in (5, 9):
        write(OTHER.format(top), "other.py")
        cache = Cache()
        [job] = cache.with_keys(plan([resolve("sample.py")], Command.PROVE, {}, Options(), 1))
        assert cache.answer_to(job) is None
        cache.keep(job, Answer((replace(job.blanks[0], verdict=Verdict.PROVED),)))


@pytest.mark.parametrize("is_edited", [False, True])
def test_an_edit_during_the_run_keeps_the_answer_out_even_if_it_is_undone(write, monkeypatch, is_edited):
    file, cache = write("@theorem\ndef t(n: Digit) -> bool: return n < 9"), Cache()
    monkeypatch.chdir(file.parent)
    os.utime(file, (0, 0))
    [job] = cache.with_keys(plan([resolve("sample.py")], Command.PROVE, {}, Options(), 1))
    if is_edited:
        file.write_bytes(file.read_bytes())
    cache.keep(job, Answer((replace(job.blanks[0], verdict=Verdict.PROVED),)))
    assert (cache.answer_to(job) is None) == is_edited


READS = {
    "open": ("", "int(open('top.txt').read())"),
    "another name for open": ("fetch = open", "int(fetch('top.txt').read())"),
    "builtins": ("import builtins", "int(builtins.open('top.txt').read())"),
    "io": ("from io import FileIO", "int(FileIO('top.txt').read())"),
    "pathlib": ("from pathlib import Path", "int(Path('top.txt').read_text())"),
    "os": ("from os import open as o, read", "int(read(o('top.txt', 0), 9))"),
    "a listing": ("import os", "len(os.listdir())"),
    "glob": ("import glob", "len(glob.glob('*'))"),
    "resources": (
        "from importlib.resources import files",
        "len(files('json').joinpath('tool.py').read_text())",
    ),
    "pkgutil": ("import pkgutil", "len(pkgutil.get_data('json', 'tool.py'))"),
    "sqlite": ("import sqlite3", "sqlite3.connect('top.db').execute('select 9').fetchone()[0]"),
}
UNAUDITED = {
    "the environment": ("import os", "int(os.getenv('TOP', 9))"),
    "a file's size": ("from os.path import getsize", "getsize('top.txt')"),
    "the clock": ("from time import time", "int(time())"),
}
CLAIMS = """
@theorem
def reads(n: Digit) -> bool: return n <= source.top()
def tick(n: Digit) -> Digit: return (n + 1) % source.top() % 10
clock = Machine(initial=0, operations=[tick])
"""
UNRELATED = "import math, os, colorsys\n@theorem\ndef apart(n: Digit) -> bool: return math.isqrt(n) < 4\n"


@pytest.fixture
def cacheable(write, tmp_path, monkeypatch):
    """Gives the subjects for which the cache would keep a verdict."""
    monkeypatch.chdir(tmp_path)
    write("9", "top.txt", header="")
    write("import source\n" + CLAIMS)
    write(UNRELATED, "unrelated.py")

    def cacheable(source):
        write(source, "source.py", header="")
        cache, targets = Cache(), [resolve("sample.py"), resolve("unrelated.py")]
        jobs = plan_in_isolation(targets, Command.VERIFY, {}, Options(), 1, cache).jobs
        cache.keep_all([(job, Answer((replace(job.blanks[0], verdict=Verdict.PROVED),))) for job in jobs])
        return {job.blanks[0].subject for job in jobs if cache.answer_to(job)}

    return cacheable


@pytest.mark.parametrize("kind", READS | UNAUDITED)
def test_a_claim_that_can_read_in_a_call_is_not_cached(cacheable, kind):
    assert cacheable("{}\ndef top(): return {}".format(*(READS | UNAUDITED)[kind])) == {"apart"}


@pytest.mark.parametrize("kind", READS)
def test_a_claim_whose_import_has_read_is_not_cached(cacheable, kind):
    assert cacheable(
        "{}\ndef load(): return {}\nTOP = load()\ndef top(): return TOP".format(*READS[kind])
    ) == {"apart"}


def test_importing_writing_and_unreached_reads_leave_a_claim_cached(cacheable):
    source = (
        "import wave\nopen('log.txt', 'w').close()\ndef top(): return 9\ndef load(): return open('top.txt')"
    )
    assert cacheable(source) == {"reads", "clock", "apart"}


def test_a_search_sees_the_edit_of_a_file_that_it_reads(cli, write):
    write(CLAIMS.replace("source.top()", "int(open('top.txt').read())").replace(" % 10", ""))
    for top, status in (("9", 0), ("12", 1)):
        write(top, "top.txt", header="")
        assert cli("check", "sample.py", "--jobs", 1).returncode == status


MACHINE = """
def up(n: Tiny) -> Tiny: return (n + 1) % 3
def step(n: Digit) -> Digit: return (n + 1) % 9
def low(n: Digit) -> bool: return n < 8
def inside(n: Digit) -> bool: return n < 99
abstract = Machine(initial=0, operations=[up])
m = Machine(initial=0, operations=[step], constraint=inside, properties=[
    refines(abstract, by=lambda n: n % 3), ~eventually(always(low)),
])
"""


@pytest.mark.parametrize(
    "edit", [("(n + 1) % 3", "(n + 2) % 3"), ("n < 8", "n < 9"), ("n < 99", "n < 5"), ("~even", "even")]
)
def test_a_machine_depends_on_its_constraint_its_formulas_and_what_it_refines(write, edit):
    def key(text):
        [job] = Cache().with_keys(plan([resolve(f"{write(text)}::m")], Command.CHECK, {}, Options(), 1))
        return job.key

    assert key(MACHINE) == key(MACHINE + "\n") != key(MACHINE.replace(*edit))
