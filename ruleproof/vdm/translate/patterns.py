"""Patterns, as tests on a value and the parts of it that their names stand for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Clause, Code
from ruleproof.vdm.syntax.tree import Node, Position, Token
from ruleproof.vdm.translate import operators
from ruleproof.vdm.translate.annotations import named
from ruleproof.vdm.translate.context import Context, Expr, Variable
from ruleproof.vdm.translate.conversions import members
from ruleproof.vdm.translate.representation import unboxed
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.model import ANY, NEVER, Type
from ruleproof.vdm.types.modules import bound_names

T = TypeVar("T", bound=Type)
_SPLITS = {"^": "sequence_pattern", "union": "set_pattern", "munion": "map_pattern"}


def is_irrefutable(pattern: Node) -> bool:
    return pattern.kind in ("name_pattern", "any_pattern")


def _size(pattern: Node) -> int | None:
    """Give the number of items of the values that a pattern matches, if that is fixed."""
    if pattern.kind == "split_pattern":
        left, right = _size(pattern.parts[0]), _size(pattern.parts[2])
        return None if left is None or right is None else left + right
    return len(pattern.parts) if pattern.kind in _SPLITS.values() else None


class Match:
    """The clauses that test a value or try each way to split it, and the part that each name stands for."""

    def __init__(self, cx: Context) -> None:
        self.cx = cx
        self.steps: list[Clause] = []
        self.parts: dict[str, Expr] = {}
        self.variables: dict[str, Variable] = {}

    @property
    def is_loose(self) -> bool:
        return any(step.target is not None for step in self.steps)

    def require(self, test: Code) -> None:
        self.steps.append(Clause(None, test))

    def add(self, pattern: Node, subject: Expr) -> Match:
        """The subject's code is repeated, so it must be simple."""
        if pattern.kind not in ("name_pattern", "any_pattern", "value_pattern", "member_pattern"):
            subject = unboxed(self.cx, subject)
        match pattern.kind, pattern.parts:
            case "name_pattern", [token]:
                if token.text in self.parts:
                    self.require(operators.equal(self.cx, subject, self.parts[token.text]))
                self.parts.setdefault(token.text, subject)
            case "value_pattern", [expression]:
                wanted = self.cx.value(expression)
                operators.warn_if_never_equal(self.cx, pattern, subject.type, wanted.type)
                self.require(operators.equal(self.cx, subject, wanted))
            case "record_pattern", [token, *parts]:
                record = operators.record_named(self.cx, token, len(parts))
                if types.options(subject.type) != [record]:
                    self.require(code.call("isinstance", subject.code, self.cx.use(record.python)))
                for part, field in zip(parts, record.fields, strict=True):
                    self.add(part, Expr(subject.code.dot(field.python), field.type))
            case "tuple_pattern", parts:
                general = types.Product((ANY,) * len(parts))
                options = self._shaped(subject, general, lambda each: len(each.items) == len(parts))
                for at, part in enumerate(parts):
                    item = types.join(each.items[at] for each in options)
                    self.add(part, Expr(subject.code.item(at + 1), item))
            case ("sequence_pattern", _) | ("split_pattern", [_, Token(text="^"), _]):
                self._sequence(pattern, subject)
            case "member_pattern", [inner, token, whole]:
                kind = types.Set if token.text == "in set" else types.Seq
                items = members(self.cx, self.cx.value(whole), whole, kind)
                self.cx.program.note_comparison(subject.type, items.type)
                self.require(code.infix(subject.code, "in", items.code))
                self.add(inner, subject)
            case "any_pattern", _:
                pass
            case _:
                self._unordered(pattern, subject)
        return self

    def _shaped(self, subject: Expr, general: T, suits: Callable[[T], bool] = lambda each: True) -> list[T]:
        options = types.options(subject.type)
        alike = types.of_kind(subject.type, type(general))
        kept = [general] if ANY in options else list(filter(suits, alike))
        if kept != options:
            self.require(code.call("vdm.is_a", subject.code, named(self.cx, types.join(kept))))
        return kept

    def _sequence(self, pattern: Node, subject: Expr) -> None:
        element = types.join(each.element for each in self._shaped(subject, types.Seq(ANY)))
        items, whole = subject.code, types.Seq(element)
        if pattern.kind == "sequence_pattern":
            self.require(code.infix(code.call("len", items), "==", code.constant(len(pattern.parts))))
            for at, part in enumerate(pattern.parts):
                self.add(part, Expr(items.item(at), element))
            return
        left, _, right = pattern.parts
        front, back = _size(left), _size(right)
        if front is None and not back:
            cuts = code.call("vdm.cuts", items, _least(left, right))
            self._split(left, right, cuts, lambda part: Expr(part, whole))
            return
        cut = front if front is not None else -(back or 0)
        self.require(code.infix(code.call("len", items), ">=", code.constant(abs(cut))))
        fixed, free = (left, right) if front is not None else (right, left)
        sides = items.item(f":{cut}"), items.item(f"{cut}:")
        if fixed.kind == "sequence_pattern":
            for at, part in enumerate(fixed.parts, min(cut, 0)):
                self.add(part, Expr(items.item(at), element))
        else:
            self.add(fixed, Expr(sides[front is None], whole))
        self.add(free, Expr(sides[front is not None], whole))

    def _split(self, left: Node, right: Node, choices: Code, part: Callable[[Code], Expr]) -> None:
        names = self.cx.fresh("left"), self.cx.fresh("right")
        self.steps.append(Clause(", ".join(names), choices))
        for side, name in zip((left, right), names, strict=True):
            self.add(side, part(code.name(name)))

    def _unordered(self, pattern: Node, subject: Expr) -> None:
        """A map is taken apart by its keys."""
        is_split = pattern.kind == "split_pattern"
        is_map = (_SPLITS[pattern.parts[1].text] if is_split else pattern.kind) == "map_pattern"
        whole: Type
        if is_map:
            maps = self._shaped(subject, types.Map(ANY, ANY))
            element, value = types.join(each.key for each in maps), types.join(each.value for each in maps)
            items, whole = subject.code.dot("dom"), types.Map(element, value)
        else:
            element, value = types.join(each.element for each in self._shaped(subject, types.Set(ANY))), NEVER
            items, whole = subject.code, types.Set(element)

        def made(keys: Code) -> Expr:
            return Expr(subject.code.method("restrict", keys) if is_map else keys, whole)

        fixed, rest = pattern, None
        if is_split:
            fixed, rest = sorted(pattern.parts[::2], key=lambda each: each.kind not in _SPLITS.values())
            if fixed.kind != ("map_pattern" if is_map else "set_pattern"):
                self._split(fixed, rest, code.call("vdm.splits", items, _least(fixed, rest)), made)
                return
        count = code.constant(len(fixed.parts))
        if rest is None:
            self.require(code.infix(code.call("len", subject.code), "==", count))
        picks = [code.name(self.cx.fresh("member")) for _ in fixed.parts]
        if picks:
            choices = items if len(picks) == 1 else code.call("vdm.arrangements", items, count)
            self.steps.append(Clause(", ".join(str(each.doc) for each in picks), choices))
        for part, pick in zip(fixed.parts, picks, strict=True):
            self.add(part.parts[0] if is_map else part, Expr(pick, element))
            if is_map:
                self.add(part.parts[1], Expr(subject.code.item(pick), value))
        if rest is not None:
            others = code.infix(items, "-", code.display("{", picks, "}")) if picks else items
            self.add(rest, made(others))

    def each(self, pattern: Node, source: Expr, *, names_members: bool = False) -> None:
        """Go through a collection. The source has the type of its members, each of which may need a name."""
        may_unpack = pattern.kind == "name_pattern" or not names_members
        if may_unpack and (target := self._target(pattern, source.type)) is not None:
            self.steps.append(Clause(target, source.code))
            return
        item = self.cx.fresh(name_hint(pattern, "each"))
        self.steps.append(Clause(item, source.code))
        self.add(pattern, Expr(code.name(item), source.type))

    def _target(self, pattern: Node, element: Type) -> str | None:
        """Give a target for Python's `for`, if the pattern is a name or a tuple of names."""
        parts, items = [pattern], [element]
        if pattern.kind == "tuple_pattern":
            products = types.of_kind(element, types.Product)
            if len(products) != 1 or types.options(element) != products:
                return None
            parts, items = list(pattern.parts), list(products[0].items)
        names = [token.text for token in bound_names(pattern)]
        is_plain = len(parts) == len(items) and all(map(is_irrefutable, parts))
        if not is_plain or len(set(names) - self.parts.keys()) < len(names):
            return None
        targets = ["_"] * (pattern.kind == "tuple_pattern")
        for part, item in zip(parts, items, strict=True):
            is_named = part.kind == "name_pattern"
            targets.append(self.keep(part.parts[0].text, item).python if is_named else "_")
        return ", ".join(targets)

    def keep(self, name: str, declared: Type, python: str | None = None) -> Variable:
        """Declare a name that Python binds by itself, as a parameter or in a `for`."""
        variable = self.variables[name] = Variable(python or self.cx.fresh(name), declared)
        self.parts[name] = Expr(code.name(variable.python), declared)
        return variable

    def declare(self) -> list[tuple[Variable, Code]]:
        """Bring the names into scope, and give those that have yet to be assigned."""
        self.cx.variables |= self.variables
        missing = {name: part for name, part in self.parts.items() if name not in self.variables}
        return [(self.cx.declare(name, part.type), part.code) for name, part in missing.items()]

    def _tests_and_choices(self, element: Code) -> tuple[list[Code], Code | None]:
        """Give the tests that come before any choice, and a generator of the element for each choice."""
        first = next((at for at, step in enumerate(self.steps) if step.target is not None), len(self.steps))
        choices = code.generator(element, self.steps[first:]) if self.steps[first:] else None
        return [step.code for step in self.steps[:first]], choices

    @property
    def test(self) -> Code | None:
        tests, choices = self._tests_and_choices(code.constant(True))
        tests += [code.call("any", choices)] if choices else []
        return code.chain("and", tests) if tests else None

    def chosen(self, values: Sequence[Code]) -> Code:
        choices = self._tests_and_choices(code.packed(values))[1]
        assert choices is not None
        self.cx.note_choice()
        return code.call("choose", choices)

    def assign(self, at: Position) -> None:
        """Assign the names, at a point where the value is known to match."""
        bindings = self.declare()
        if self.is_loose and bindings:
            names = ", ".join(variable.python for variable, _ in bindings)
            self.cx.block.add(at, names, " = ", self.chosen([value for _, value in bindings]).alone)
            return
        for variable, value in bindings:
            self.cx.block.add(at, variable.python, " = ", value.alone, only_for=variable)

    def assign_or(self, pattern: Node, otherwise: str | None = None) -> None:
        """Assign the names. If the value does not match, run the statement `otherwise` or fail."""
        if (test := self.test) is not None:
            with self.cx.block.under(pattern.at, "if ", code.negation(test).alone):
                self.cx.block.add(pattern.at, otherwise or failure(pattern).alone)
        self.assign(pattern.at)

    def bound_in(self, body: Callable[[], Expr]) -> Expr:
        """Bind the names around an expression, at a point where the value is known to match."""
        bindings = self.declare()
        found = body()
        used = [(variable.python, value) for variable, value in bindings if variable.is_used]
        if not (self.is_loose and used):
            return found._replace(code=code.let(used, found.code))
        picked = self.chosen([value for _, value in used])
        return found._replace(code=code.let_unpacked([name for name, _ in used], picked, found.code))


def _least(left: Node, right: Node) -> Code:
    """Between two names each gets at least one item, so that a recursion on either ends."""
    return code.constant(int(is_irrefutable(left) and is_irrefutable(right)))


def name_hint(pattern: Node, otherwise: str) -> str:
    if pattern.kind != "record_pattern":
        return otherwise
    name: str = pattern.parts[0].text.rpartition("`")[2].removeprefix("mk_")
    return name[:1].lower() + name[1:]


def failure(pattern: Node) -> Code:
    return code.undefined(f"the value does not match {pattern.quoted}")
