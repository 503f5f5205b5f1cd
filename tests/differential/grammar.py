"""What every part of the program generator shares: types, variables in scope, and weighted rules.

Each program is written with a random subset of the rules (swarm testing). So rare rules meet each
other, and a construct that an engine refuses spoils only some of the programs.
"""

from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto
from random import Random

SMALL_BITS = 10  # The most that an item or a helper's argument takes.
HUGE_BITS = 32  # Beyond this, a value counts as huge.
MAX_BITS = 220


class Kind(Enum):
    INT = auto()
    BOOL = auto()
    COLOR = auto()
    OPTIONAL = auto()
    POINT = auto()
    TUPLE = auto()
    LIST = auto()
    SET = auto()
    DICT = auto()
    FUNCTION = auto()
    ITERABLE = auto()
    STATEMENT = auto()
    STORE = auto()
    PASSAGE = auto()
    HOLDER = auto()
    PART = auto()
    CHANGE = auto()
    ENTRY = auto()


@dataclass(frozen=True)
class Code:
    """An expression that is safe to use as an operand, and about how many bits its value needs."""

    text: str
    bits: int = SMALL_BITS

    def __str__(self):
        return self.text


@dataclass(frozen=True)
class Variable:
    name: str
    kind: Kind
    bits: int = SMALL_BITS
    writable: bool = True


@dataclass(frozen=True)
class Place:
    """Where in the program the next piece goes."""

    variables: tuple[Variable, ...] = ()
    depth: int = 2  # Levels of expression that may still open.
    blocks: int = 0
    loops: int = 0
    guarded: bool = False  # Inside a try, where errors are welcome.
    iterating: bool = False  # Inside a loop that a growing list or dict could prolong.
    at_import: bool = False
    is_evaluated: bool = True  # `main` gets here, so what the evaluator never models is left out.
    result: str = "return "  # How a statement starts that hands on a number. Empty if none is wanted.


def rule(kind, weight, needs=None, core=False):
    """Mark a method as a way to write a `kind`, given a variable of kind `needs`.

    A core rule is in every program's subset. A rule returns None where it does not apply.
    """

    def mark(method):
        method.rule = (kind, weight, needs, core)
        return method

    return mark


class Grammar:
    def __init__(self, seed):
        self.random = Random(seed)
        self.place = Place()
        self.names = 0
        self.features = set()  # What the program has, in the words of the report.
        self.rules = {kind: [] for kind in Kind}
        share = self.pick(0.3, 0.5, 0.8)
        for name in sorted(dir(type(self))):
            if hasattr(method := getattr(self, name), "rule"):
                kind, weight, needs, core = method.rule
                if core or self.chance(share):
                    self.rules[kind].append((method, weight, needs))

    def pick(self, *options):
        return self.random.choice(options)

    def chance(self, probability):
        return self.random.random() < probability

    def risky(self):
        """Whether to leave out the guard that keeps an operation from raising."""
        return self.chance(0.6 if self.place.guarded else 0.07)

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    @contextmanager
    def within(self, *variables, **changes):
        """A nested place. What is declared in it goes out of scope with it, so no name is ever unbound."""
        outer = self.place
        self.place = replace(outer, variables=outer.variables + variables, **changes)
        yield
        self.place = outer

    def declare(self, variable):
        self.place = replace(self.place, variables=(*self.place.variables, variable))

    def visible(self, kind):
        return [variable for variable in self.place.variables if variable.kind is kind]

    def variable(self, kind):
        """A variable in scope; the newer ones are likelier, so that results feed into each other."""
        found = self.visible(kind)
        [chosen] = self.random.choices(found, weights=range(2, len(found) + 2))
        return Code(chosen.name, chosen.bits)

    def apply_rule(self, kind, *arguments):
        usable = [(m, weight) for m, weight, needs in self.rules[kind] if not needs or self.visible(needs)]
        methods, weights = zip(*usable, strict=True)
        while (written := self.random.choices(methods, weights)[0](*arguments)) is None:
            pass
        return written

    def write(self, kind):
        """An expression of that kind."""
        if self.place.depth <= 0 or (self.visible(kind) and self.chance(0.2)):
            return self.leaf(kind)
        with self.within(depth=self.place.depth - 1):
            written = self.apply_rule(kind)
        if isinstance(written, str):
            written = Code(written)
        return Code(f"({written})", written.bits)

    def leaf(self, kind):
        if self.visible(kind) and self.chance(0.8 if kind is Kind.INT else 0.9):
            return self.variable(kind)
        if kind is Kind.INT:
            return self.constant()
        with self.within(depth=0):
            return Code(f"({self.literal(kind)})")

    def literal(self, kind):
        match kind:
            case Kind.BOOL:
                return f"{self.write(Kind.INT)} {self.pick('<', '>', '!=', '>=')} {self.constant()}"
            case Kind.COLOR:
                return f"Color.{self.pick('RED', 'GREEN', 'BLUE')}"
            case Kind.OPTIONAL:
                return f"{self.small()} if {self.write(Kind.BOOL)} else None"
            case Kind.POINT:
                return f"Point({self.coordinate()}, {self.coordinate()})"
            case Kind.TUPLE | Kind.ITERABLE:
                return f"({self.items()},)"
            case Kind.LIST:
                return f"[{self.items()}]"
            case Kind.SET:
                return f"frozenset({{{self.items()}}})"
            case Kind.DICT:
                pairs = [f"{self.small()}: {self.small()}" for _ in range(self.pick(1, 2))]
                return f"{{{', '.join(pairs)}}}"

    def constant(self):
        value = self.random.randint(-4, 7)
        if self.chance(0.03):
            value = self.pick(1, -1) * 2 ** self.pick(8, 31, 32, 63, 64) + self.pick(-1, 0, 1)
        return Code(f"({value})", max(value.bit_length(), 1))

    def items(self):
        return ", ".join(str(self.small()) for _ in range(self.pick(1, 2, 3, 3)))

    def small(self):
        return self.fit(self.write(Kind.INT), SMALL_BITS)

    def coordinate(self):
        """A number that is certain to be within the bounds of a Point's fields."""
        return self.pick("({} % 8 - 4)", "({} & 3)", "({} % -5)", "max(-4, min({}, 3))").format(
            self.write(Kind.INT)
        )

    def fit(self, number, bits):
        """`number`, cut down if it may need more than `bits` bits."""
        if number.bits <= bits:
            return number
        bits = min(bits, self.pick(3, 3, 4, 6))
        top = 2**bits - 1
        forms = f"{number} % {top}", f"{number} % -{top}", f"{number} & {top}"
        return Code(f"({self.pick(*forms, f'max(-{top}, min({number}, {top}))')})", bits)
