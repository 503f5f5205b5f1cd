"""What there is to guess about at a loop: its numbers and collections, which change, and its tests."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property, partial

from ruleproof.declarations.loops import measures_of
from ruleproof.declarations.sources import Def, definition_of
from ruleproof.engines.prove.inference.expressions import (
    free_in,
    fresh,
    literals,
    names_in,
    parsed,
    simplified,
)
from ruleproof.engines.prove.inference.polynomials import Polynomial
from ruleproof.logic import Term
from ruleproof.logic.linear import form_of
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import fingerprint
from ruleproof.symbolic.state.guesses import LoopSite, Passage
from ruleproof.symbolic.state.unions import nominal_classes_of
from ruleproof.symbolic.state.values import ABSENT, Ref, Value, is_number, term_of
from ruleproof.symbolic.syntax.loop_guesses import aside, value_at

_MOST_NUMBERS = 12


class Outline:
    """It is read from an evaluation in which the loop was havocked, and so has shown what it writes."""

    def __init__(self, ev: Evaluator, site: LoopSite, taken: set[str]) -> None:
        """All loops of a claim share the names that are `taken`, so that no two keep a value under one."""
        self._ev, self.site, self.loop = ev, site, site.node
        # Each run of the loop is havocked several times, and the last of those is the most general.
        self._passages = list({id(each.entry): each for each in site.passages}.values())
        self._runs = range(len(self._passages))
        outermost: ast.AST = definition_of(site.scope.namespace.function) or site.node
        around = [
            each for each in ast.walk(outermost) if isinstance(each, Def) and site.node in ast.walk(each)
        ]
        self.function = around[-1] if around else outermost
        self.taken = taken
        taken.update(names_in(outermost), self._variables)
        self._values: dict[tuple[str, int, bool], tuple[Value, object]] = {}

    @cached_property
    def _variables(self) -> list[str]:
        """Those that the loop mentions come first."""
        every = [each.arg for each in ast.walk(self.function) if isinstance(each, ast.arg)]
        return list(dict.fromkeys([*names_in(self.loop), *every, *names_in(self.function)]))

    def _look(self, text: str, at: int = -1, *, on_entry: bool = False) -> tuple[Value, object]:
        """The value of an expression, or ABSENT, and something that is the same if its content is."""

        def look(passage: Passage) -> Value:
            value = value_at(self._ev, self.site, passage, text)
            content = self._ev.heap.load(value) if isinstance(value, Ref) else value
            self._values[key] = value, (content if isinstance(value, Ref) else fingerprint(value))
            return None

        if (key := (text, at % len(self._passages), on_entry)) not in self._values:
            self._values[key], passage = (ABSENT, None), self._passages[at]
            aside(self._ev, partial(look, passage._replace(store=passage.entry) if on_entry else passage))
        return self._values[key]

    def classes(self, text: str) -> set[type]:
        """The classes that an expression may have at the cut. There are none if it has no value there."""
        value, _ = self._look(text)
        return set() if value is ABSENT else nominal_classes_of([value])

    def changes(self, text: str) -> bool:
        if self.site.ghosts.get(text, ABSENT) is None:
            return True
        pairs = ((self._look(text, at), self._look(text, at, on_entry=True)) for at in self._runs)
        return any(now[1] is not then[1] and now[1] != then[1] for now, then in pairs)

    def is_constant_on_entry(self, text: str) -> bool:
        values = [self._look(text, at, on_entry=True)[0] for at in self._runs]
        return all(type(each) in (int, bool) for each in values) and len(set(values)) == 1

    def on_entry(self, text: str) -> str:
        """An expression for the value that this one had as the loop was entered."""
        match parsed(text):
            case (
                ast.Subscript(ast.Name(whole), ast.Slice(None, None, None))
                | ast.Call(ast.Attribute(ast.Name(whole), "copy"))
                | ast.Call(ast.Name("list"), [ast.Name(whole)])
            ) if self.classes(whole) == self.classes(text):
                text = whole
        if not self.changes(text) or (value := self._look(text, on_entry=True)[0]) is ABSENT:
            return text
        if self.is_constant_on_entry(text):
            return repr(value)
        for other in self.places:
            pairs = ((self._look(other, at), self._look(text, at, on_entry=True)) for at in self._runs)
            if not self.changes(other) and all(a[1] == b[1] for a, b in pairs):
                return other
        is_shared = isinstance(value, Ref) and _is_path(parsed(text))
        name = "_".join(re.findall(r"\w+", text))
        return self._ghost(f"{name}_before", f"{text}.copy()" if is_shared else text)

    def _ghost(self, wanted: str, source: str | None) -> str:
        for name, known in self.site.ghosts.items():
            if source == (known and ast.unparse(known)):
                return name
        self.taken.add(name := fresh(wanted, self.taken))
        self.site.ghosts[name] = None if source is None else parsed(source)
        return name

    @cached_property
    def rounds(self) -> str:
        """An expression for the number of rounds that are done."""
        match self.loop:
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), [_])) | ast.For(
                ast.Tuple([ast.Name(name), _]), ast.Call(ast.Name("enumerate"), [_], [])
            ) if name in self._variables and self._look(name)[0] is self._passages[-1].round:
                return name
        return self._ghost("rounds", None)

    def done_part(self, source: ast.expr) -> str:
        """An iterable of the items that a `for` loop has taken from this one so far."""
        return self._sliced(source) or f"{self.items}[:{self.rounds}]"

    @property
    def is_indexed(self) -> bool:
        """Whether a `for` loop goes through a range, or through sequences that have names."""
        source = self.loop.iter if isinstance(self.loop, ast.For) else None
        return source is None or "range" in names_in(source) or self._sliced(source) is not None

    @cached_property
    def items(self) -> str:
        """A name for all that a `for` loop goes through, in its order."""
        self.taken.add(name := fresh("items", self.taken))
        self.site.items = name
        return name

    def _sliced(self, source: ast.expr) -> str | None:
        match source:
            case ast.Call(ast.Name("zip"), parts):
                every = list(map(self._sliced, parts))
                return f"zip({', '.join(filter(None, every))})" if all(every) else None
            case ast.Call(ast.Name("enumerate"), [inner, *start], keywords) if sliced := self._sliced(inner):
                return ast.unparse(ast.Call(source.func, [parsed(sliced), *start], keywords))
            case ast.Call(ast.Name("reversed"), [inner]):
                return self._sliced(parsed(f"({ast.unparse(inner)})[::-1]"))
        is_sequence = self.can_evaluate(source) and self.classes(ast.unparse(source)) in (
            {list},
            {tuple},
            {str},
        )
        return ast.unparse(parsed(f"({ast.unparse(source)})[:{self.rounds}]")) if is_sequence else None

    @cached_property
    def steps(self) -> list[ast.AugAssign]:
        """The statements that change a place by an amount, however they are written."""
        every = (
            step for each in ast.walk(self.loop) if isinstance(each, ast.stmt) for step in simplified(each)
        )
        return [each for each in every if isinstance(each, ast.AugAssign)]

    @cached_property
    def indexes(self) -> list[str]:
        """The counters that tell how far the loop has come."""
        if isinstance(loop := self.loop, ast.For):
            steering = {*self.targets, *self.site.ghosts}
            own = [each for each in self.counters if each in steering]
        else:
            own = [each for each in self.counters if free_in(parsed(each)) <= set(names_in(*self.tests))]
        subscripts = (each.slice for each in ast.walk(loop) if isinstance(each, ast.Subscript))
        stepped = {ast.unparse(each.target) for each in self.steps}
        used = stepped.intersection(names_in(*subscripts), self.counters)
        return list(dict.fromkeys([*own, *sorted(used)])) or self.counters

    @cached_property
    def places(self) -> list[str]:
        """The variables that have a value at the cut, and the fields and fixed items that the code names."""
        parts = (part for each in (self.loop, self.function) for part in ast.walk(each))
        paths = (ast.unparse(part) for part in parts if _is_path(part) and not isinstance(part, ast.Name))
        return [each for each in dict.fromkeys([*self._variables, *paths]) if self.classes(each)]

    def _of_class(self, *classes: type) -> list[str]:
        return [each for each in self.places if all(issubclass(cls, classes) for cls in self.classes(each))]

    @cached_property
    def flags(self) -> list[str]:
        return self._of_class(bool)

    @cached_property
    def sequences(self) -> list[str]:
        return [each for each in self._of_class(list, tuple, str) if each not in self.targets]

    @cached_property
    def targets(self) -> list[str]:
        """The variables of a `for` loop."""
        return names_in(self.loop.target) if isinstance(self.loop, ast.For) else []

    @cached_property
    def collections(self) -> list[str]:
        return self._of_class(list, tuple, str, set, frozenset, dict)

    @cached_property
    def _integers(self) -> list[str]:
        found = [each for each in self._of_class(int) if each not in self.flags]
        return found + [f"len({each})" for each in self.collections]

    @cached_property
    def counters(self) -> list[str]:
        """The numbers that the loop changes."""
        found = list(filter(self.changes, self._integers))
        if isinstance(loop := self.loop, ast.For):
            is_range = ast.unparse(loop.iter).startswith("range(") and ast.unparse(loop.target) in found
            if not is_range:  # An item is no counter, since nothing ties it to the round before.
                found = [each for each in found if free_in(parsed(each)).isdisjoint(self.targets)]
                found.append(self.rounds)
        return found[:_MOST_NUMBERS]

    @cached_property
    def parameters(self) -> list[str]:
        """The numbers that stay as they are, with those entry values that the others do not determine."""
        fixed = [
            each for each in self._integers if not (self.changes(each) or self.is_constant_on_entry(each))
        ]
        is_live = (each for each in self.counters if self._look(each, on_entry=True)[0] is not ABSENT)
        for counter in [each for each in is_live if each not in (*self.targets, *self.site.ghosts)]:
            starts = {self._look(counter, at, on_entry=True)[1] for at in self._runs}
            if len(starts) > 1 or not self._is_determined(counter, fixed):
                fixed.insert(0, self.on_entry(counter))
        return list(dict.fromkeys(each for each in fixed if not each.lstrip("-").isdigit()))[:_MOST_NUMBERS]

    def _is_determined(self, counter: str, fixed: list[str]) -> bool:
        def summands(value: Value) -> set[Term]:
            return set(form_of([(1, term_of(value))])[1]) if is_number(value) else set()

        known = (summands(self._look(each)[0]) for each in fixed)
        plain = {term for each in known if len(each) == 1 for term in each}
        return summands(self._look(counter, on_entry=True)[0]) <= plain

    @cached_property
    def constants(self) -> list[int]:
        """The integers that the function or its contracts mention, the smallest first."""
        written = (part.value for part in ast.walk(self.function) if isinstance(part, ast.Constant))
        named = (self._look(each, on_entry=True)[0] for each in self._integers)
        return sorted({abs(each) for each in (*written, *named) if type(each) is int})

    @property
    def needs_measure(self) -> bool:
        return isinstance(self.loop, ast.While) and not measures_of(self.loop)

    @cached_property
    def tests(self) -> list[ast.expr]:
        """The simple conditions in the loop's test and in its branches, as far as the cut can tell them."""
        wholes = (
            each.test for each in ast.walk(self.loop) if isinstance(each, ast.While | ast.If | ast.IfExp)
        )
        parts = {ast.unparse(part): part for whole in wholes for part in literals(whole)}
        return [part for part in parts.values() if self.can_evaluate(part)]

    def can_evaluate(self, node: ast.expr) -> bool:
        parts = list(ast.walk(node))
        is_pure = not any(
            isinstance(part, ast.NamedExpr | ast.Yield | ast.YieldFrom | ast.Await) for part in parts
        )
        is_free = "choose" in (names := free_in(node))
        return is_pure and bool(names) and not is_free and all(map(self.classes, names))

    def can_change(self, node: ast.expr) -> bool:
        """An invariant about anything else is known without being said."""
        return any(self.changes(ast.unparse(part)) for part in ast.walk(node) if _is_path(part))

    def differences(self, conditions: list[ast.expr]) -> Iterator[Polynomial]:
        """For each comparison of numbers that change, the greater side less the other."""
        for condition in conditions:
            match condition:
                case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Eq() | ast.NotEq()], [right]):
                    difference = Polynomial.of(right) - Polynomial.of(left)
                case ast.Compare(left, [ast.Gt() | ast.GtE()], [right]):
                    difference = Polynomial.of(left) - Polynomial.of(right)
                case _:
                    is_sized = (text := ast.unparse(condition)) in self.collections
                    difference = Polynomial.of(f"len({text})" if is_sized else condition)
            atoms = difference.atoms
            if all(self.classes(each) == {int} for each in atoms) and any(map(self.changes, atoms)):
                yield difference


def _is_path(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(owner) | ast.Subscript(owner, ast.Constant()):
            return _is_path(owner)
    return isinstance(node, ast.Name)
