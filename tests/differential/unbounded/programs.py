"""Random programs over data of any size. Each gets a parameter when it needs a value of a new type."""

import re
from dataclasses import dataclass, field
from functools import cache
from random import Random
from textwrap import indent

from tests.differential.unbounded import rules
from tests.differential.unbounded.types import KEYS, annotation, literal, parsed

HEADER = """from collections import Counter
from fractions import Fraction
from itertools import chain, pairwise

from icontract import ensure, require
from library import *

from ruleproof import Map, choose, decreases, loop_invariant, theorem
from ruleproof.vdmsl import Char
"""
_ITEMS = ["int"] * 14 + ["str"] * 3 + ["optional", "pair", "list[int]"] * 2
_ITEMS += [
    "bool",
    "Point",
    "Span",
    "Color",
    "tree",
    "frozenset[int]",
    "tuple[int]",
    "Box",
    "Rose",
    "link",
    "Item",
]
_LETTERS = {
    "T": _ITEMS,
    "U": _ITEMS,
    "K": [each for each in _ITEMS if each in KEYS],
    "V": _ITEMS,
    "N": ["int"] * 6 + ["pair", "pair", "bool", "str", "str"],
    "S": ["list[T]"] * 2 + ["tuple[T]"],
    "C": [
        *["int", "str", "list[T]", "list[T]", "set[K]", "dict[K,V]"] * 2,
        *["bool", "tuple[T]", "frozenset[K]", "Map[K,V]", "counter[K]", "tree", "T"],
    ],
}
_HOLE = re.compile(r"«(@?)([^»|]+?)(?: \| ([^»]+))?»")
_MOST_PARAMETERS = 4
_CONTAINERS = [
    "list[K]",
    "tuple[K]",
    "set[K]",
    "frozenset[K]",
    "dict[K,V]",
    "Map[K,V]",
    "counter[K]",
    "iter[K]",
]
_GROWS = re.compile(r"append|extend|insert|[+*]=|:.*\] = ")


def _table(text):
    return [
        (parsed(kind), rule) for kind, rule in (line.split(": ", 1) for line in text.strip().splitlines())
    ]


_EXPRESSIONS, _ITERABLES = _table(rules.EXPRESSIONS), _table(rules.ITERABLES)
_SHORTHANDS = {parsed(kind)[0]: (parsed(kind), ways) for kind, ways in rules.SHORTHANDS.items()}
_WORDS = {"change", *_SHORTHANDS} - {"seq", "sets", "maps", "index"}
"""What these stand for is no expression."""
_CHANGES, _BLOCKS = (each.strip().splitlines() for each in (rules.CHANGES, rules.BLOCKS))


def _unify(pattern, kind, letters):
    """Whether the type fits the pattern. It notes what the pattern's letters then stand for."""
    if pattern[0] not in _LETTERS:
        return pattern[0] == kind[0] and all(map(_unify, pattern[1:], kind[1:], [letters] * 2))
    if pattern[0] not in letters and not any(_unify(parsed(e), kind, {}) for e in _LETTERS[pattern[0]]):
        return False
    return letters.setdefault(pattern[0], kind) == kind


@cache
def _rules_for(kind):
    table = _ITERABLES if kind[0] == "iter" else _EXPRESSIONS
    return [(rule, letters) for pattern, rule in table if _unify(pattern, kind, letters := {})]


@dataclass
class Function:
    name: str
    parameters: dict = field(default_factory=dict)
    text: str = ""
    is_recursive: bool = False


class _Writer:
    def __init__(self, random, name, parameters=None):
        self.random, self.function = random, Function(name, dict(parameters or {}))
        self.is_closed = parameters is not None
        self.locals, self.lines, self.count = {}, [], 0
        self.changed = {}
        """The variables that a statement may have changed."""
        self.slips = 0
        """So many more values may have another type than their rule asks for."""

    def fresh(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def resolved(self, pattern, letters):
        if pattern[0] not in _LETTERS:
            return (pattern[0], *(self.resolved(each, letters) for each in pattern[1:]))
        if pattern[0] not in letters:
            # The types that the program has already let its parts meet each other.
            known = [*self.function.parameters.values(), *self.locals.values()]
            known = [part for each in known for part in (each, *each[1:]) if _unify(pattern, part, {})]
            is_known = known and self.random.random() < 0.5
            pool = known if is_known else list(map(parsed, _LETTERS[pattern[0]]))
            letters[pattern[0]] = self.resolved(self.random.choice(pool), {})
        return letters[pattern[0]]

    def filled(self, rule, letters, scope, depth):
        letters, names = dict(letters), {}
        rule = re.sub(r"\$(\w)", lambda found: names.setdefault(found[1], self.fresh(found[1])), rule)
        holes = len(_HOLE.findall(rule))

        def fill(hole):
            is_variable, kind, more = hole.groups()
            pairs = (each.split(": ") for each in more.split(", ")) if more else ()
            inner = scope | {names[name]: self.resolved(parsed(each), letters) for name, each in pairs}
            kind = self.resolved(parsed(kind), letters)
            if self.slips and kind[0] not in _WORDS and self.random.random() < 0.25:
                self.slips -= 1
                kind = self._mistaken(kind, is_variable)
                return self.variable(kind, inner) if is_variable else f"({self.expression(kind, inner, 0)})"
            if is_variable:
                return self.variable(kind, inner)
            # What stands under a binder should use it, and a rule with many holes must not grow too large.
            own = int(not scope) if more else depth * (self.random.random() < 1.3 / holes)
            for _ in range(6 * bool(more)):
                before = [
                    each.copy() for each in (self.function.parameters, self.locals, self.lines, self.changed)
                ]
                text = self.expression(kind, inner, own)
                if any(re.search(rf"\b{name}\b", text) for name in inner.keys() - scope.keys()):
                    return text
                self.function.parameters, self.locals, self.lines[:], self.changed = before
            return self.expression(kind, inner, own)

        return _HOLE.sub(fill, rule).replace("⏎", "\n")

    def _mistaken(self, kind, is_variable):
        """Mostly another container of the same items, which Python may well accept."""
        if kind[1:] and _unify(("K",), kind[1], {}) and self.random.random() < 0.7:
            return self.resolved(
                parsed(self.random.choice(_CONTAINERS[: -1 if is_variable else None])), {"K": kind[1]}
            )
        return ("bool",) if kind == ("int",) and self.random.random() < 0.5 else self.resolved(("C",), {})

    def _named(self, kind, scope):
        return [n for n, each in (self.function.parameters | self.locals | scope).items() if each == kind]

    def _new_parameter(self, kind):
        if self.is_closed or len(self.function.parameters) >= _MOST_PARAMETERS:
            return None
        self.function.parameters[name := self.fresh("a")] = kind
        return name

    def variable(self, kind, scope):
        if not (found := [each for each in self._named(kind, scope) if each not in scope]):
            found = [self._new_parameter(kind) if self.random.random() < 0.8 else None]
        name = self.random.choice(found) or self.assign(kind, 0)
        self.changed[name] = None
        return name

    def assign(self, kind, depth):
        """Add a variable before the statement that is being written."""
        value = self.expression(kind, {}, depth)
        self.lines.append(f"{(name := self.fresh('v'))} = {value}")
        self.locals[name] = kind
        return name

    def expression(self, kind, scope, depth):
        random = self.random
        if kind[0] in _SHORTHANDS:
            pattern, ways = _SHORTHANDS[kind[0]]
            return self.filled(
                random.choice(ways),
                dict(zip((p[0] for p in pattern[1:]), kind[1:], strict=True)),
                scope,
                depth,
            )
        if kind[0] == "change":
            return self.filled(random.choice(_CHANGES), {}, scope, depth - 1)
        if kind[0] == "iter" and (random.random() < (0.5 if depth > 0 else 0.8) or not _rules_for(kind)):
            is_set = random.random() < 0.2 and _unify(("K",), kind[1], {})
            return self.expression(("sets" if is_set else "seq", kind[1]), scope, depth)
        if (depth > 0 or kind[0] in ("iter", "letter")) and (ways := _rules_for(kind)):
            text = self.filled(*random.choice(ways), scope, max(depth - 1, 0))
            return f"({text})" if kind[0] in ("int", "bool") and " " in re.sub(r"\(.*\)", "", text) else text
        if kind[0] == "counter" and not self._named(kind, scope) and random.random() < 0.7:
            return f"Counter({self.expression(('seq', kind[1]), scope, 0)})"
        return self._leaf(kind, scope)

    def _leaf(self, kind, scope):
        random, found = self.random, self._named(kind, scope)
        if (inner := [each for each in found if each in scope]) and random.random() < 0.7:
            return random.choice(inner)
        if random.random() < (0.1 if kind[1:] else 0.25) and kind != ("Item",):
            return literal(kind, random)
        is_new = not found or random.random() < 0.25
        return (is_new and self._new_parameter(kind)) or (
            random.choice(found) if found else literal(kind, random)
        )

    def statement(self):
        chance = self.random.random()
        if chance < 0.2:
            self.changed[self.assign(self.resolved(("C",), {}), self.random.choice([0, 1, 1]))] = None
            return
        text = self.filled(self.random.choice(_CHANGES if chance < 0.65 else _BLOCKS), {}, {}, chance > 0.5)
        if text.startswith("for") and _GROWS.search(text):  # It may grow the list that it goes through.
            fuse = self.fresh("n")
            head, *body = text.split("\n")
            at = int(body[0].startswith("    loop_invariant"))
            body[at:at] = [f"    if ({fuse} := {fuse} + 1) > 5:", "        break"]
            text = "\n".join([f"{fuse} = 0", head, *body])
        self.lines.append(text)

    def finished(self, decorators="", result=""):
        head = ", ".join(f"{name}: {annotation(kind)}" for name, kind in self.function.parameters.items())
        body = indent("\n".join(self.lines), "    ")
        self.function.text = f"{decorators}def {self.function.name}({head}){result}:\n{body}\n"
        return self.function


def _contract(random, decorator, parameters):
    """A random condition, if it needs no statement and changes nothing."""
    writer = _Writer(random, "", parameters)
    condition = writer.expression(("bool",), {}, random.choice([1, 1, 2]))
    is_pure = not (writer.lines or writer.changed)
    return f"@{decorator}(lambda {', '.join(parameters)}: {condition})\n" * is_pure


def _callee(random, name, *, is_a_claim=False):
    """A function that may stand as its contract: it recurs, or it has a loop and promises little."""
    first = parsed(random.choice(["list[int]", "list[int]", "tuple[int]", "str", "tree"]))
    kinds = ["int", "int", "bool", "list[int]", "list[int]", "set[int]", "str", "dict[int,int]", "tree"]
    other, result = (parsed(random.choice(kinds)) for _ in range(2))
    writer, decorators = _Writer(random, name, {"a": first, "b": other}), ""
    if is_a_claim and random.random() < 0.5:
        result, decorators = ("bool",), "@theorem\n"
    elif is_a_claim or random.random() < 0.2:
        decorators = _contract(random, "ensure", {"a": first, "result": result})
    if first == ("tree",) or is_a_claim or random.random() < 0.5:
        smaller = random.choice(["a.left", "a.right"] if first == ("tree",) else ["a[1:]", "a[:-1]", "a[2:]"])
        base = "True" if decorators == "@theorem\n" else writer.expression(result, {}, 0)
        writer.lines.append(f"if not a:\n    return {base}")
        writer.lines.append(f"r = {name}({smaller}, {writer.expression(other, {}, 0)})")
        writer.locals["r"], writer.function.is_recursive = result, True
    else:
        writer.lines.append("for _ in a:\n    loop_invariant(True)")
        decorators = decorators or "@ensure(lambda result: result == result)\n"
    if random.random() < 0.4:
        writer.lines.append(writer.expression(("change",), {}, 0))
    writer.lines.append(f"return {writer.expression(result, {}, random.choice([is_a_claim, 1]))}")
    return writer.finished(decorators, f" -> {annotation(result)}"), result


def program(seed):
    """The function to compare. Its text begins with that of any callee of its own."""
    random = Random(seed)
    writer, before = _Writer(random, f"main_{seed}"), ""
    if (chance := random.random()) < 0.04:
        return _callee(random, writer.function.name, is_a_claim=True)[0]
    if chance < 0.1:
        callee, result = _callee(random, f"callee_{seed}")
        for _ in range(random.choice([1, 2])):
            arguments = ", ".join(writer.variable(each, {}) for each in callee.parameters.values())
            writer.lines.append(f"{(name := writer.fresh('v'))} = {callee.name}({arguments})")
            writer.locals[name], writer.changed[name] = result, None
        before = f"{callee.text}\n\n"
    writer.slips = random.choice([0, 0, 1])
    for _ in range(random.choice([0, 0, 0, 1, 1, 1, 2, 3])):
        writer.statement()
    results = list(writer.changed)
    if not results or random.random() < 0.5:
        pattern, rule = random.choice([each for each in _EXPRESSIONS if each[0] != ("letter",)])
        writer.resolved(pattern, letters := {})
        results.append(writer.filled(rule, letters, {}, random.choice([0, 1] if results else [0, 1, 1, 2])))
    writer.lines.append(f"return {', '.join(results)}")
    if writer.function.parameters and random.random() < 0.05:
        before += _contract(random, "require", writer.function.parameters)
    return writer.finished(before)
