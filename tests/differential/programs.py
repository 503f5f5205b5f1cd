"""Seeded random programs, on which CPython and the engines must agree.

A program is one or two modules with `def main(...) -> int`, whose parameters have finite types. It has no
contracts, always ends, and keeps within the bounds of its annotations, so an exception is the only way for it
to go wrong. It comes with the calls that code outside it may make. Those pass in numbers, classes and
instances, and never touch a module's containers.
"""

import ast
import re
import symtable
from dataclasses import dataclass

from tests.differential.assignments import indent
from tests.differential.containers import SET, TUPLE
from tests.differential.control import Control, number
from tests.differential.grammar import SMALL_BITS, Kind, Variable
from tests.differential.library import Library
from tests.differential.scalars import BOOL, COLOR, INT, OPTIONAL, POINT
from tests.differential.scenarios import Scenarios

MIN_LINES, MAX_LINES = 8, 30

PRELUDE = """\
from dataclasses import dataclass, replace
from enum import Enum
from typing import Annotated

from annotated_types import Interval, MaxLen

Small = Annotated[int, Interval(ge=-2, le=3)]
Coordinate = Annotated[int, Interval(ge=-4, le=3)]


class Color(Enum):
    RED = 0
    GREEN = 1
    BLUE = 2


@dataclass(frozen=True)
class Point:
    x: Coordinate
    y: Coordinate


def digest(values):
    result = 0
    for value in values:
        result = 3 * result + value + 5
    return result
"""

NARROW = (0, 1), (0, 7), (1, 9), (-4, 4), (-8, 7), (-9, -1), (0, 255), (-128, 127)
WIDE = (
    (0, 2**32 - 1),
    (-(2**31), 2**31 - 1),
    (-(2**63), 2**63 - 1),
    (0, 2**64 - 1),
    (2**63 - 4, 2**63 + 4),
    (-(2**70), 2**70),
)
ANNOTATIONS = {
    BOOL: "bool",
    COLOR: "Color",
    OPTIONAL: "Small | None",
    TUPLE: "Annotated[tuple[Small, ...], MaxLen(3)]",
    SET: "frozenset[Small]",
    POINT: "Point",
}


LIBRARY = {
    "": "heapq operator sys",
    "collections": "OrderedDict defaultdict deque",
    "contextlib": "contextmanager nullcontext",
    "copy": "copy deepcopy",
    "dataclasses": "dataclass field replace",
    "enum": "Enum",
    "fractions": "Fraction",
    "functools": "cache cached_property lru_cache partial reduce wraps",
    "itertools": "chain count islice repeat starmap",
    "types": "MappingProxyType SimpleNamespace",
    "typing": "Annotated NamedTuple cast",
    "annotated_types": "Interval",
    "ruleproof": "Map decreases loop_invariant",
}
SHARES = {
    "plain": 2,
    "library": 1,
    "tables": 2,
    "read_only": 2,
    "objects": 1,
    "closures": 1,
    "aliases": 2,
    "loops": 1,
    "rounds": 1,
    "changed": 5,
    "replaced": 2,
    "stateful_closures": 1,
    "caches": 1,
    "cached_results": 1,
    "mixed": 2,
}
"""The kinds of program, most of which are methods of `Scenarios`, and how many of 25 seeds each gets."""
KINDS = [kind for kind, share in SHARES.items() for _ in range(share)]
CONSTANT_KINDS = "tables", "read_only", "objects", "closures", "aliases"
"""The kinds in which no state outlives a call, so that each refusal is a loss."""


@dataclass(frozen=True)
class Program:
    kind: str
    modules: dict[str, str]  # The text of each. The last imports the first.
    calls: tuple[str, ...] = ()  # Statements, in which `a` is any small number.
    features: tuple[str, ...] = ()

    def __str__(self):
        return "\n".join(f"# {name}.py\n{text}" for name, text in self.modules.items())


def kind_of(seed):
    return KINDS[seed % len(KINDS)]


def program(seed: int, kind: str | None = None) -> Program:
    """The same seed always gives the same program."""
    kind = kind or kind_of(seed)
    if kind in ("plain", "library"):
        writer = (Writer if kind == "plain" else LibraryWriter)(seed)
        return Program(kind, {"generated": writer.module()}, (), tuple(sorted(writer.features)))
    return ScenarioWriter(seed).program(kind)


def words_in(text):
    return set(re.findall(r"\w+", text))


def with_imports(text):
    """The text, after as much of the prelude and the library as it mentions."""
    if "digest" in words_in(text):
        text = f"{PRELUDE[PRELUDE.index('def digest') :]}\n{text}"
    if "Small" in words_in(text):
        text = f"Small = Annotated[int, Interval(ge=-2, le=3)]\n{text}"
    used = words_in(text)
    imports = [
        f"from {module} import {name}\n" if module else f"import {name}\n"
        for module, names in LIBRARY.items()
        for name in names.split()
        if name in used
    ]
    return "".join([*imports, "\n", text])


def globals_of(text):
    symbols = symtable.symtable(text, "<generated>", "exec").get_symbols()
    return {each.get_name() for each in symbols if each.is_assigned()} - {"_"}


class Writer(Control):
    def module(self):
        helpers = [
            self.pick(self.plain_helper, self.recursive_helper)() for _ in range(self.pick(0, 1, 1, 2))
        ]
        # Rules put parentheses around everything; unparsing keeps those that matter.
        functions = [ast.unparse(ast.parse("\n".join(lines))) for lines in [*helpers, self.main()]]
        return "\n\n".join([PRELUDE, *(f"{text}\n" for text in functions)])

    def plain_helper(self):
        name = self.fresh("helper")
        with self.within(number("a"), number("b")):
            test, early, late = self.condition(), self.small(), self.small()
        self.declare(Variable(name, Kind.FUNCTION))
        body = [f"if {test}:", f"    return {early}", f"return {late}"]
        return [f"def {name}(a: int, b: int = {self.pick(-1, 0, 2)}) -> int:", *indent(body)]

    def recursive_helper(self):
        name = self.fresh("recurse")
        with self.within(number("a"), number("b"), depth=1):
            base, passed = self.small(), self.small()
            with self.within(number("below", SMALL_BITS)):
                result = self.small()
        self.declare(Variable(name, Kind.FUNCTION, SMALL_BITS + 3))
        body = [
            "a %= 5",
            "if a == 0:",
            f"    return {base}",
            f"below = {name}(a - 1, {passed})",
            f"return {result} {self.pick('+', '-', '^')} below % 7",
        ]
        return [f"def {name}(a: int, b: int = 1) -> int:", *indent(body)]

    def parameter(self, name, kind):
        if kind is not INT:
            self.declare(Variable(name, kind))
            return f"{name}: {ANNOTATIONS[kind]}"
        low, high = self.pick(*(WIDE if self.chance(0.25) else NARROW))
        self.declare(number(name, max(-low, high).bit_length()))
        return f"{name}: Annotated[int, Interval(ge={low}, le={high})]"

    def main(self):
        kinds = [INT, *(self.pick(INT, INT, TUPLE, *ANNOTATIONS) for _ in range(self.pick(1, 2, 3)))]
        self.random.shuffle(kinds)
        parameters = [self.parameter(name, kind) for name, kind in zip("pqrs", kinds, strict=False)]
        start = self.write(INT)
        self.declare(Variable("total", INT, max(start.bits, SMALL_BITS + 2)))
        body, wanted = [f"total = {start}"], self.random.randint(MIN_LINES, MAX_LINES - 8)
        while len(body) < wanted:
            before = self.place
            lines = self.statement()
            if len(body) + len(lines) < MAX_LINES:
                body += lines
            else:
                self.place = before
        return [f"def main({', '.join(parameters)}) -> int:", *indent([*body, f"return {self.summary()}"])]


class LibraryWriter(Library, Writer):
    def module(self):
        header = f"def main({self.parameter('p', INT)}, {self.parameter('q', BOOL)}) -> int:"
        self.declare(Variable("total", INT, 80))
        body = ["total = 0", *self.statement(), *self.statement(), f"return {self.summary()}"]
        return "\n".join([PRELUDE, "from itertools import islice, repeat\n", header, *indent(body), ""])


class ScenarioWriter(Scenarios):
    def program(self, kind):
        result = getattr(self, kind)()
        parameters = ", ".join(["a: Annotated[int, Interval(ge=-4, le=11)]", *self.inputs])
        self.define(f"def main({parameters}) -> int:", f"    return int({result})")
        pieces = ["\n".join(lines) + "\n" for lines in self.definitions]
        modules = self.split(pieces) if len(pieces) > 1 and self.chance(0.3) else None
        modules = modules or {"generated": "\n".join(pieces)}
        modules = {name: with_imports(text) for name, text in modules.items()}
        return Program(kind, modules, tuple(self.calls), tuple(sorted(self.features)))

    def split(self, pieces):
        """Two modules, unless the first would need the second."""
        cut = self.random.randrange(1, len(pieces))
        first, second = "\n".join(pieces[:cut]), "\n".join(pieces[cut:])
        early, late = globals_of(first), globals_of(second)
        if (late - early) & words_in(first):
            return None
        imports = ["import earlier"]
        for name in sorted(early & words_in(second)):
            if name in self.bare | late or self.chance(0.5):
                imports.append(f"from earlier import {name}")
            elif self.chance(0.5):
                second = re.sub(rf"(?<![.'])\b{name}\b", f"earlier.{name}", second)
            else:
                imports.append(f"from earlier import {name} as {name}_here")
                second = re.sub(rf"(?<![.'])\b{name}\b", f"{name}_here", second)
        self.features.add("two modules")
        return {"earlier": first, "generated": "\n".join([*imports, "", second])}
