"""Compares every entry of the registry of models with CPython, on generated calls.

`python -m tests.symbolic.stdlib.compare CALLS [SEED] [NAME…]` makes so many calls of each model. A call
agrees if it is refused, or if both sides have the same result, exception, effects and arguments afterwards,
down to their classes and to which objects are one.
"""

import contextlib
import dataclasses
import inspect
import io
import itertools
import logging
import operator
import random
import sys
import warnings
from collections import Counter, OrderedDict, abc, defaultdict, deque
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import NoReturn
from unittest import mock

from ruleproof import Map, logic, vdmsl
from ruleproof.budget import Budget, OutOfBudget
from ruleproof.logic import Domain, Term, floats
from ruleproof.logic.evaluate import evaluate
from ruleproof.runtime.violations import Violation
from ruleproof.symbolic.datamodel.indexes import Slice
from ruleproof.symbolic.datamodel.kind import Unknown, allocate
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.operations import models
from ruleproof.symbolic.state.events import ERROR, EXCLUDED
from ruleproof.symbolic.state.heap import forced
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.unions import Union, choose
from ruleproof.symbolic.state.values import Ref, Symbolic, class_of
from ruleproof.symbolic.values import keyed, views
from ruleproof.symbolic.values.decimals import Amount
from ruleproof.symbolic.values.floats import Real
from ruleproof.symbolic.values.fractions import Ratio
from ruleproof.symbolic.values.functions import Function
from ruleproof.symbolic.values.letters import Letters
from ruleproof.symbolic.values.matches import Match
from ruleproof.symbolic.values.ranges import Range
from ruleproof.symbolic.values.records import Struct, record_of
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.streams import Stream
from ruleproof.symbolic.values.text import Token
from ruleproof.symbolic.values.unbounded.dictionaries import DefaultDictionary

from . import samples
from .edges import EDGES, GROUPS, Call, View, built

MOST_STEPS, MOST_CHOICES, MOST_TRIES = 200_000, 300, 30_000
_GROWING = {list: "append", deque: "append", set: "add"} | dict.fromkeys(
    (dict, defaultdict, OrderedDict), "setdefault"
)


@dataclass(frozen=True)
class Entry:
    """A function, or else a class and the name of its method or property."""

    model: models.Declared
    function: object = None
    cls: type | None = None
    attribute: str = ""
    is_property: bool = False

    @property
    def name(self):
        if self.cls:
            return f"{self.cls.__name__}.{self.attribute}"
        module = (getattr(self.function, "__module__", None) or "builtins").rpartition(".")[2].lstrip("_")
        return f"{module}.{self.function.__qualname__}"


def entries():
    yield from (Entry(model, function) for function, model in models.FUNCTIONS.items())
    for table in (models.METHODS, models.PROPERTIES):
        for (cls, name), model in table.items():
            yield Entry(model, None, cls, name, table is models.PROPERTIES)


@dataclass(frozen=True)
class Case:
    """One call, with its arguments as source text."""

    args: tuple[str, ...]
    kwargs: tuple[tuple[str, str], ...] = ()
    then: tuple[str, ...] = ()
    """The arguments for the result, if that is a function."""
    taken: int = 6
    """How many items are read from the result, if that is an iterator."""
    reads_rest: bool = False
    """Whether the iterators among the arguments are read afterwards."""
    disturbs: bool = False
    """Whether the lists, sets and dicts among the arguments grow before the result is used."""
    is_caught: bool = True
    seed: int = 0
    """It decides which parts of the arguments are symbolic. With 0, none is."""


class CPython:
    def value(self, edge):
        if isinstance(edge, Call):
            return edge.function(*edge.args)
        return getattr(edge.mapping, edge.part)() if isinstance(edge, View) else edge

    argument, attribute = value, staticmethod(getattr)

    def call(self, function, args, kwargs={}):  # noqa: B006
        return function(*args, **kwargs)

    def class_of(self, value):
        return type(value)

    def each(self, value, action):
        return action(value)


class Evaluated:
    """Makes the evaluator's values, with variables in them that `pins` sets to the edge's own numbers."""

    def __init__(self, seed):
        self.random, self.is_symbolic = random.Random(seed), bool(seed)
        self.has_letters = seed % 3 > 0  # Otherwise strings are tokens.
        # The subject only has to be set, which says that the terms are not meant for native code.
        self.ev = Evaluation(Budget(steps=MOST_STEPS), Limits(), subject=seed % 2 or None)
        self.call, self.attribute, self.each = self.ev.call, self.ev.attribute, self.ev.flow.each
        self.class_of, self.pins, self.refs = class_of, {}, {}

    def pinned(self, number, domain=None):
        name = f"x{len(self.pins)}"
        term = logic.flag(name) if isinstance(number, bool) else logic.variable(name, domain or Domain())
        self.pins[term] = number
        return term

    def number(self, number):
        is_bounded = self.random.random() < 0.5
        return self.pinned(number, Domain(number - 1, number + 1) if is_bounded else Domain())

    def argument(self, edge):
        value = self.value(edge)
        if not (self.is_symbolic and self.random.random() < 0.15):
            return value
        other = self.value(built(self.random.choice(EDGES), []))
        return choose(self.pinned(False), [value, other])

    def value(self, edge):
        if id(edge) not in self.refs or type(edge).__hash__:
            self.refs[id(edge)] = edge, self._made(edge, self.is_symbolic and self.random.random() < 0.6)
        return self.refs[id(edge)][1]

    def _made(self, edge, is_symbolic):
        ev, cls = self.ev, type(edge)
        if cls is Call:
            return ev.call(edge.function, [self.value(each) for each in edge.args])
        if cls is View:
            return ev.call(ev.attribute(self.value(edge.mapping), edge.part))
        if cls is tuple or cls is list:
            pairs = [(logic.TRUE, self.value(each)) for each in edge]
            if is_symbolic and edge:
                pairs.insert(self.random.randint(0, len(edge)), (self.pinned(False), self.value(edge[0])))
            return allocate(ev, Seq.guarded(cls, pairs))
        if cls in (set, frozenset, dict, Map):
            pairs = edge.items() if isinstance(edge, abc.Mapping) else dict.fromkeys(edge).items()
            guard = self.pinned(True) if is_symbolic else logic.TRUE
            rows = [keyed.Entry(guard, self.value(key), self.value(each)) for key, each in pairs]
            return allocate(ev, keyed.built(ev, cls, rows))
        if cls is Counter:
            return ev.call(Counter, [self._made(dict(edge), is_symbolic)])
        if cls is deque:
            return ev.call(deque, [self._made(list(edge), is_symbolic), self.value(edge.maxlen)])
        if cls is defaultdict or cls is OrderedDict:
            factory = [edge.default_factory] if cls is defaultdict else []
            return ev.call(cls, [*factory, self._made(dict(edge), is_symbolic)])
        if cls is samples.Box:
            return ev.heap.new(Struct(cls, {"x": self.value(edge.x)}))
        if not is_symbolic:
            return edge
        if cls is int or cls is bool:
            return self.number(edge)
        if cls is bytes or (cls is str and self.has_letters):
            codes = [self.pinned(each.data, Domain(0, 255)) for each in Letters.lift(edge + edge[:1]).codes]
            return Letters.made(cls, self.pinned(len(edge), Domain(0, len(codes) + 1)), codes).lowered()
        if cls is str:
            return Token(self.pinned(Token(edge).number.data))
        if cls is float:
            return Real(self.pinned(floats.rank_of(edge), floats.RANKS))
        if cls is Fraction:
            return Ratio(self.number(2 * edge.numerator), 2, (self.pinned(edge.denominator, Domain(low=1)),))
        if cls is range:
            return Range(self.number(edge.start), self.number(edge.stop), logic.integer(edge.step))
        if cls is slice:
            return Slice(*map(self.value, (edge.start, edge.stop, edge.step)))
        if cls is samples.Pair or (dataclasses.is_dataclass(cls) and not isinstance(edge, type)):
            fields = edge._asdict() if cls is samples.Pair else vars(edge)
            return record_of(cls, {name: self.value(each) for name, each in fields.items()})
        return edge


def script(side, entry, case, seen):
    """Prepare the call on one side. What it gives puts all that can be observed in `seen`."""
    log = []
    args = [side.argument(built(each, log)) for each in case.args]
    kwargs = {name: side.argument(built(each, log)) for name, each in case.kwargs}
    then, items, rest = [side.value(built(each, log)) for each in case.then], side.value([]), side.value([])
    seen += [side.value(log), items, rest, *args, *kwargs.values()]

    def used(result, depth=0):
        cls = side.class_of(result)
        if issubclass(cls, abc.Iterator) or entry.function is vdmsl.any_order:
            side.call(side.attribute(items, "append"), ["an iterator"])
            return side.call(samples.take, [result, case.taken, items]) if case.taken else None
        if issubclass(cls, contextlib.AbstractContextManager):
            return side.call(samples.enter, [result, then[0] if then else None, items])
        if issubclass(cls, abc.Callable) and not issubclass(cls, type) and depth < 2:
            return side.each(side.call(result, then), lambda each: used(each, depth + 1))
        return result

    def disturb(value):
        if name := _GROWING.get(side.class_of(value)):
            side.call(side.attribute(value, name), [5])

    def read_rest(value):
        if issubclass(side.class_of(value), abc.Iterator):
            side.call(samples.take, [value, 6, rest])

    def run():
        if entry.cls is None:
            result = side.call(entry.function, args, kwargs)
        else:
            member = side.attribute(args[0], entry.attribute)
            result = member if entry.is_property else side.call(member, args[1:], kwargs)
        for each in args if case.disturbs else ():
            side.each(each, disturb)
        result = side.each(result, used)
        for each in args if case.reads_rest else ():
            side.each(each, read_rest)
        return result

    return run


@dataclass(eq=False)
class Some:
    """Any instance of a class. The evaluator knows no more of it."""

    cls: object


@dataclass(frozen=True)
class Worth:
    """A Decimal of this value. The evaluator knows neither its exponent nor the sign of a zero or a NaN."""

    value: Decimal

    def is_that_of(self, real):
        return real.is_qnan() if self.value.is_qnan() else self.value == real


class Reader:
    """Reads values back, keeping the identity of objects and noting which collections have no order."""

    def __init__(self, store, pins):
        self.store, self.pins, self.objects, self.unordered = store, pins, {}, {}

    def __call__(self, value):
        if isinstance(value, Term):
            return evaluate([value], self.pins)[0]
        if isinstance(value, Ref):
            if value not in self.objects:
                self.objects[value] = self(forced(self.store[value]))
            return self.objects[value]
        if isinstance(value, Unknown | views.View | Match):
            return Some(value.cls)
        if isinstance(value, Stream | Function | logging.Logger):
            return Some(abc.Iterator | abc.Callable | logging.Logger)
        if isinstance(value, DefaultDictionary) and isinstance(value.setting, Symbolic):
            return Some(defaultdict)  # A function that the evaluator has made cannot be its factory.
        if isinstance(value, Slice):
            return slice(self(value.start), self(value.stop), self(value.step))
        if isinstance(value, Struct) and issubclass(value.cls, BaseException):
            return Some(value.cls)
        if not isinstance(value, Symbolic):
            return value
        result = value.read_back(self)
        if isinstance(value, Amount):
            return Worth(result)
        if not isinstance(value, Union) and not getattr(value.backing().as_mapping(), "ordered", True):
            self.unordered[id(result)] = result
        return result

    def matches(self, found, real, same):
        """`same` pairs the mutable objects that have been met on the two sides."""
        cls = type(real)
        if isinstance(found, Some):
            return isinstance(real, found.cls)
        if isinstance(found, Worth):
            return cls is Decimal and found.is_that_of(real)
        if type(found) is not cls:
            return False
        if cls in (*_GROWING, Counter, samples.Box) and not (
            same.setdefault(id(found), real) is real and same.setdefault(id(real), found) is found
        ):
            return False
        name = {deque: "maxlen", defaultdict: "default_factory"}.get(cls)
        if name and not self.matches(getattr(found, name), getattr(real, name), same):
            return False
        if isinstance(real, abc.Mapping):
            return self._match_items([*found.items()], [*real.items()], same, self._is_ordered(found))
        if isinstance(real, tuple | list | set | frozenset | deque):
            return self._match_items([*found], [*real], same, self._is_ordered(found))
        if dataclasses.is_dataclass(cls) or cls is samples.Door:
            return self.matches(tuple(sorted(vars(found).items())), tuple(sorted(vars(real).items())), same)
        return found is real or repr(found) == repr(real)

    def _is_ordered(self, found):
        return not (isinstance(found, set | frozenset | Map) or id(found) in self.unordered)

    def _match_items(self, found, real, same, is_ordered):
        if len(found) != len(real):
            return False
        for item in found:
            places = range(1 if is_ordered else len(real))
            at = next((at for at in places if is_ordered or self.matches(item, real[at], dict(same))), None)
            if at is None or not self.matches(item, real.pop(at), same):
                return False
        return True


@dataclass
class Raised:
    cls: type


def in_cpython(entry, case):
    run = script(CPython(), entry, case, seen := [])
    with (
        contextlib.redirect_stdout(output := io.StringIO()),
        contextlib.redirect_stderr(output),
        mock.patch.object(logging.root, "handlers", [logging.StreamHandler(output)]),
        warnings.catch_warnings(action="ignore"),
    ):
        try:
            return run(), seen
        except Exception as error:
            return Raised(type(error)), seen


def assignments(side, expected):
    """The values of the evaluator's own free variables. One without bounds is tried at the true result."""
    variables = [each for each in side.ev.choices.variables if not each.is_constant]
    columns = [
        each.domain.members()[: MOST_CHOICES + 1] if each.domain.is_finite else [expected]
        for each in variables
    ]
    rows = list(itertools.islice(itertools.product(*columns), MOST_CHOICES + 1))
    return [{**side.pins, **dict(zip(variables, row, strict=True))} for row in rows]


def compare(entry, case):
    """Gives "refused", "returned", "rejected" (TypeError) or "raised". A disagreement fails an assertion."""
    side, seen, raised = Evaluated(case.seed), [], object()
    flow, ends = side.ev.flow, []

    def attempt():
        run = script(side, entry, case, seen)
        try:
            with flow.catching(raised if case.is_caught else None):
                return run()
        finally:
            ends.extend(flow.take_escapes(0))

    try:
        end, events, _ = flow.attempt(attempt)
    except OutOfBudget:
        return "refused"
    ends += [end] if end else []

    def met(pins):
        return [event for event, when in events.items() if evaluate([when], pins)[0]]

    if is_endless(entry, case) or any(event not in (ERROR, EXCLUDED) for event in met(side.pins)):
        return "refused"  # CPython is not asked, since it might never finish.
    real, real_seen = in_cpython(entry, case)
    rows, found = assignments(side, real if type(real) is int else 0), []
    for pins in rows:
        if any(event not in (ERROR, EXCLUDED) for event in met(pins)):
            return "refused"
        if met(pins) == [ERROR]:
            # An item of a set that raises counts as a failure, since it might come first.
            is_failure = isinstance(real, Raised) and (real.cls is Violation or not case.is_caught)
            if is_failure or any(map(has_no_order, real_seen)):
                return "rejected"
            found.append("a failure")
        elif not met(pins):
            [state] = [each for each in ends if evaluate([each.path.term], pins)[0]]
            read = Reader(state.store, pins)
            result = read(state.value)
            if state.target is raised:
                result = Raised(result.cls)
            found.append((result, *map(read, seen)))
            if read.matches(found[-1], (real, *real_seen), {}):
                if not isinstance(real, Raised):
                    return "returned"
                return "rejected" if real.cls is TypeError else "raised"
    assert len(rows) > MOST_CHOICES, f"CPython: {shown((real, *real_seen))}\n  the model: {shown(found[:1])}"
    return "refused"


def is_endless(entry, case):
    """CPython looks for anything but an integer in a range by going through all of it."""
    is_search = entry.function is operator.contains and case.args[:1] == ("range(2**64)",)
    return is_search and any(type(built(each, [])) not in (int, bool) for each in case.args[1:])


def has_no_order(value):
    return isinstance(value, set | frozenset | Map) and len(value) > 1


def shown(value):
    try:
        return repr(value)[:300]
    except KeyError:
        return "something that has no repr"


class Generator:
    """Draws calls at random, and by changing one thing in an earlier call whose types were accepted."""

    def __init__(self, entry, seed):
        self.entry, self.random = entry, random.Random(f"{entry.name} {seed}")
        self.promising, self.has_returned = [], False
        parameters = list(entry.model.signature.parameters.values())
        for each in parameters:
            models.converter_of(each)
        positional = [each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
        self.least = sum(each.default is each.empty for each in positional)
        self.most = len(positional) + 3 * any(each.kind is each.VAR_POSITIONAL for each in parameters)
        self.receivers = [each for each in EDGES if entry.cls and self._can_receive(built(each, []))]
        self.names = sorted({"x", "left", *(each.name for each in parameters), *self._real_names()})

    def _can_receive(self, edge):
        cls = edge if self.entry.attribute == "_make" and isinstance(edge, type) else type(edge)
        return issubclass(cls, self.entry.cls) and hasattr(cls, self.entry.attribute)

    def _real_names(self):
        try:
            return inspect.signature(
                self.entry.function or getattr(self.entry.cls, self.entry.attribute)
            ).parameters
        except (ValueError, TypeError, AttributeError):
            return ()

    def edge(self, like=None):
        groups = [each for each in GROUPS.values() if like in each and self.random.random() < 0.5]
        return self.random.choice(self.random.choice(groups or [*GROUPS.values(), GROUPS["small integers"]]))

    def fresh(self):
        args = [self.random.choice(self.receivers)] if self.entry.cls else []
        for _ in range(self.random.randint(self.least, self.most) - len(args)):
            args.append(self.edge(args[-1] if args else None))
        return Case(tuple(args), then=(self.edge(),))

    def changed(self, case):
        args, kwargs, fixed = list(case.args), dict(case.kwargs), bool(self.entry.cls)
        at, roll = self.random.randrange(len(args) or 1), self.random.random()
        if roll < 0.6 and args:
            is_like = self.random.random() < 0.7
            args[at] = self.random.choice(self.receivers) if at < fixed else self.edge(is_like and args[at])
        elif self.entry.is_property:
            pass
        elif roll < 0.7:
            args.append(self.edge(args[-1] if args else None))
        elif roll < 0.75 and len(args) > fixed:
            args.pop()
        elif roll < 0.8 and len(args) > fixed:
            kwargs[self.random.choice(self.names)] = args.pop()
        else:
            kwargs[self.random.choice([*kwargs, *kwargs, *self.names])] = self.edge()
        return replace(case, args=tuple(args), kwargs=tuple(kwargs.items()))

    def draw(self):
        is_fresh = not self.promising or self.random.random() < (0.2 if self.has_returned else 0.5)
        case = self.fresh() if is_fresh else self.changed(self.random.choice(self.promising))
        return replace(
            case,
            then=case.then
            if self.random.random() < 0.5
            else tuple(self.edge() for _ in self.random.choice(((), [0], [0], [0, 1]))),
            taken=self.random.choice((0, 2, 3, 7, 7, 7)),
            reads_rest=self.random.random() < 0.3,
            disturbs=self.random.random() < 0.25,
            is_caught=self.random.random() < 0.75,
            seed=self.random.randrange(1, 10**6) if self.random.random() < 0.6 else 0,
        )


def exercise(entry, calls, seed=0):
    """The disagreements and the count of each outcome, in so many calls after the first that returns."""
    generator, outcomes, problems = Generator(entry, seed), Counter(), []
    never_returns = entry.model.signature.return_annotation is NoReturn
    left = calls
    while left and (generator.has_returned or outcomes.total() < MOST_TRIES):
        case = generator.draw()
        try:
            outcome = compare(entry, case)
        except Exception as error:
            outcome = "disagreed"
            problems.append(f"{entry.name} {case!r}\n  {type(error).__name__}: {error}")
        outcomes[outcome] += 1
        if outcome in ("returned", "raised"):
            generator.promising.append(case)
            generator.has_returned |= outcome == "returned" or never_returns
        left -= generator.has_returned
    if not generator.has_returned:
        problems.append(f"{entry.name}: no generated call is modelled; add edge values that suit it")
    return problems, outcomes


def main(calls, seed=0, *names):
    total, disagreements = Counter(), 0
    for entry in (each for each in entries() if not names or each.name in names):
        problems, outcomes = exercise(entry, int(calls), seed)
        total, disagreements = total + outcomes, disagreements + len(problems)
        print(*problems[:3], sep="\n", end="\n" if problems else "", flush=True)
    print(", ".join(f"{count:,} {outcome}" for outcome, count in total.items()))
    return bool(disagreements)


if __name__ == "__main__":
    sys.setrecursionlimit(20_000)
    sys.exit(main(*sys.argv[1:]))
