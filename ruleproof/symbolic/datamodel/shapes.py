"""A type as a row of variables. `build` makes a value of them, and `flatten` makes a row of a value.

Rows are canonical, so two values are equal exactly when their rows are: whatever is absent, such
as the value of a missing key, is at its default.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

from ruleproof import logic
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import Type, is_frozen
from ruleproof.logic import FALSE, TRUE, Domain, Op, Term, integer, negate
from ruleproof.runtime.truncation import near_zero
from ruleproof.symbolic.state.enforcement import is_invalid, may_go_unnoticed
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import (
    Check,
    Outgrown,
    UnmodelledPath,
    fails_first,
    outgrown,
    unmodelled_in,
)
from ruleproof.symbolic.state.flow import Thunk
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.unions import Union, choose, options_of
from ruleproof.symbolic.state.values import (
    ABSENT,
    Ref,
    Refusal,
    S,
    Symbolic,
    Value,
    class_of,
    is_concrete,
    lifted,
    lowered,
    nominal_class_of,
    term_of,
)

_MOST_VARIABLES = 200_000
_BITS, _DEPTHS = (15, 31, 61, 250), (3, 4, 5, 8)
"""The widths of an unbounded integer in a native state, and the depths of a recursive type, in turn."""

_SHARED = "one mutable object may stand in two places of the state"

_BOUND_IT = "bound it with a precondition, or with the machine's constraint="
NESTED = outgrown(f"a state nests more than {_DEPTHS[-1]} deep; {_BOUND_IT}", "depth", len(_DEPTHS) - 1)

Built = tuple[Value, Term]
"""A value, and the condition that it meets its invariants."""


class Purpose(Enum):
    INPUT = auto()
    PROBE = auto()
    """An input that is only used to learn bounds. Of an unbounded collection it has just the length."""
    STATE = auto()
    """The state of a machine, whose successors are flattened back into the row."""
    NATIVE_STATE = auto()
    """A state in which every variable has a finite domain."""


class TooDeep(Exception):
    """A recursive type has been unfolded as far as the limits allow."""


class Empty(Exception):
    """A type has no values."""


def part_named(name: str) -> str:
    """The name of a variable, without the marks that tell the items of one collection apart."""
    return re.sub(r"\[[0-9]+\]=?", "[…]", re.sub(r"\{[0-9]+\}=?", "{…}", name))


@dataclass
class Allocator(ABC):
    """Hands out the variables of shapes, and keeps note of where a type had to be cut short."""

    purpose: Purpose
    limits: Limits
    domains: Mapping[str, Domain] = field(default_factory=dict)
    """Narrower domains than the types give, by the variable's name."""
    pool: dict[tuple[str, Domain, bool], Term] = field(default_factory=dict)
    """Variables to use again, so that the cases of one proof share their terms."""
    cuts: list[str] = field(default_factory=list)
    depths: Counter[type] = field(default_factory=Counter)
    """How deep the shape that is being made lies in each recursive class."""
    steady: Mapping[tuple[str, Type], Any] = field(default_factory=dict)
    """By its `part_named` and its type, the length or the keys that a collection is guessed to keep."""
    guesses_order: bool = True
    """Whether a dict that keeps its keys is guessed to keep their order too."""
    boxes: dict[Term, Any] = field(default_factory=dict)
    """For each variable that lies behind a handle, its `Box`."""
    handles: dict[Term, Any] = field(default_factory=dict)
    """For each variable that is a handle, its `Box`."""
    members: dict[int, Any] = field(default_factory=dict)
    """By its `id`, each `Member` of an interned set."""
    reuses_handles: bool = True
    """Whether what has not changed keeps its handle. Otherwise a handle's term shows its content."""
    is_label: bool = False
    """Whether its shapes hold the arguments of moves."""
    _count: int = 0

    @abstractmethod
    def shape(self, described: Type, name: str) -> Shape: ...

    @property
    def is_input(self) -> bool:
        return self.purpose in (Purpose.INPUT, Purpose.PROBE)

    @property
    def is_native(self) -> bool:
        return self.purpose is Purpose.NATIVE_STATE

    @property
    def deepest(self) -> int:
        """How often a recursive type is unfolded."""
        return self.limits.room(NESTED.part, _DEPTHS) if self.is_native else self.limits.depth

    def room(self, described: Type, name: str, sizes: Sequence[int]) -> tuple[int, Outgrown]:
        """How many items a native collection has room for. Those of one type grow together."""
        size, part = self.limits.room(str(described), sizes), str(described)
        reason = f"{part_named(name)} holds more than {size} items; {_BOUND_IT}"
        return size, outgrown(reason, part, len(sizes) - 1)

    def guess(self, described: Type, name: str, aspect: str) -> tuple[Any, Outgrown]:
        """What is guessed to be steady about a collection, or None; and the event that it is not."""
        wrong = outgrown(f"the {aspect} of {part_named(name)} changes", f"{aspect} of {part_named(name)}", 1)
        wrong = replace(wrong, is_guess=True)
        is_open = self.steady and wrong.part not in self.limits.growth
        return self.steady.get((part_named(name), described)) if is_open else None, wrong

    def variable(self, name: str, domain: Domain, is_bool: bool = False) -> Term:
        domain = domain.meet(self.domains.get(name, domain))
        if domain.is_empty:
            raise Empty(name)
        self._count += 1
        if self._count > _MOST_VARIABLES:
            raise Refusal(f"the inputs have more than {_MOST_VARIABLES:,} parts; use smaller constants")
        # A native search has no cases, and two of its variables must never be one for having the same name.
        if self.is_native or (name, domain, is_bool) not in self.pool:
            self.pool[name, domain, is_bool] = (logic.flag if is_bool else logic.variable)(name, domain)
        return self.pool[name, domain, is_bool]

    def number(self, name: str, domain: Domain) -> Term:
        """An integer variable. In a native state it is only as wide as the limits allow."""
        reach = (1 << self.limits.room("bits", _BITS)) - 1
        return self.variable(name, near_zero(domain, reach) if self.is_native else domain)

    def cut(self, note: str) -> None:
        note = re.sub(r"\|[0-9]+", "", note)  # Drop the mark of which option of a union the variable is in.
        if note not in self.cuts:
            self.cuts.append(note)


@dataclass
class Flattening:
    """One conversion of a value into a row."""

    ev: Evaluator
    overflows: dict[Outgrown, Term] = field(default_factory=dict)
    """The conditions under which a value of the type does not fit this row."""
    _objects: dict[int, Term] = field(default_factory=dict)
    """For each mutable object, the condition that it has a place."""

    def overflow(self, event: Outgrown, present: Term, condition: Term) -> None:
        if (when := logic.both(present, condition)) is not FALSE:
            self.overflows[event] = logic.either(self.overflows.get(event, FALSE), when)

    def take(self, value: Value, present: Term) -> None:
        """Note that the value has a place in the row. A row cannot show that two places hold one object."""
        for at, option in enumerate(options_of(value)):
            is_copy = self.ev.limiter.limits.is_any_size and isinstance(option, Symbolic)
            if is_copy and not isinstance(option, Ref) and _is_mutable(nominal_class_of(option)):
                raise Refusal(_SHARED)  # It is known by its content alone, and may be any object that has it.
            if isinstance(option, Ref) or (is_concrete(option) and _is_mutable(type(option))):
                here = TRUE
                if isinstance(value, Union):
                    here = logic.select(
                        value.tag, [logic.boolean(at == i) for i in range(len(value.options))]
                    )
                here, elsewhere = logic.both(here, present), self._objects.get(id(option), FALSE)
                if (is_shared := logic.both(here, elsewhere)) is TRUE:
                    raise Refusal(_SHARED)
                self.ev.flow.refuse_if(is_shared, _SHARED)
                self._objects[id(option)] = logic.either(here, elsewhere)

    def content(self, value: Value, present: Term, cls: type, kind: type[S]) -> S | None:
        """The content of a collection or record. None if it has another class, with which the step failed."""
        if isinstance(value, Union):
            value = choose(value.tag, [o if issubclass(class_of(o), cls) else ABSENT for o in value.options])
        if value is ABSENT or not (isinstance(value, Union) or issubclass(class_of(value), cls)):
            return None
        self.take(value, present)
        forms = [
            self.ev.heap.load(each) if isinstance(each, Ref) else lifted(each) for each in options_of(value)
        ]
        form = lifted(choose(value.tag, forms, whole_rows=False) if isinstance(value, Union) else forms[0])
        if not isinstance(form, kind):
            raise Refusal("the state holds a value that is not modelled")
        if form.cls is not cls:
            raise Refusal(f"the state holds a {form.cls.__name__} where its type says {cls.__name__}")
        return form


def _is_mutable(cls: type) -> bool:
    """An instance of a plain class can change although it has a hash."""
    return cls.__hash__ is None or (is_record(cls) and not is_frozen(cls))


class Shape:
    parts: Sequence[Shape] = ()
    own: Sequence[Term] = ()
    """Its own variables, beside those of its parts. One with a single value is a constant."""

    @property
    def row(self) -> list[Term]:
        return [*self.own, *(term for part in self.parts for term in part.row)]

    @property
    def variables(self) -> list[Term]:
        return [term for term in self.row if term.op is Op.VARIABLE]

    def build(self, ev: Evaluator) -> Built:
        raise NotImplementedError

    def flatten(self, into: Flattening, value: Value, present: Term) -> list[Term]:
        """The row for `value`. An overflow counts only where `present` holds."""
        raise Refusal("the state holds a value that is not modelled")

    def optional(self, into: Flattening, value: Value, guard: Term, was: Term, present: Term) -> list[Term]:
        """The row if `guard` holds, else the defaults. `was` is the guard that these variables had."""
        defaults = [FALSE if term.is_bool else integer(term.domain.simplest) for term in self.row]
        if guard is FALSE or value is ABSENT:
            return defaults
        row = self.flatten(into, value, logic.both(present, guard))
        if guard is was and row == self.row:
            return row
        return [logic.ite(guard, term, default) for term, default in zip(row, defaults, strict=True)]


class InputOnly(Shape):
    """A value that is made directly from its variables. It can be an input, and not a part of a state."""

    def __init__(self, value: Value, *own: Term, valid: Term = TRUE, premise: str | None = None) -> None:
        """The premise says which values of the type are no inputs, for the result's `assumes`."""
        self.value, self.own, self._valid, self._premise = value, own, valid, premise

    def build(self, ev: Evaluator) -> Built:
        if self._premise is not None:
            ev.assumptions.assume(self._premise)
        return self.value, self._valid


class Scalar(InputOnly):
    """A value that is one variable. `encode` gives the term for any value of its class."""

    def __init__(self, value: Value, term: Term, whole: Domain, encode: Callable[[Value], Term]) -> None:
        super().__init__(value, term)
        self.cls, self.encode = nominal_class_of(value), encode
        self.is_cut = term.domain != whole and not term.is_bool

    def flatten(self, into: Flattening, value: Value, present: Term) -> list[Term]:
        [own] = self.own
        if isinstance(value, Union):
            rows = [
                self.flatten(into, o, FALSE)[0] if issubclass(class_of(o), self.cls) else None
                for o in value.options
            ]
            term = own if all(row is None for row in rows) else logic.select(value.tag, rows)
        elif isinstance(value, Symbolic) and value.is_opaque and not isinstance(value, Ref):
            raise Refusal(f"{value.description} is kept in the state, which is not modelled")
        elif not issubclass(class_of(value), self.cls):
            return [own]
        elif class_of(value) is not self.cls:
            raise Refusal(f"the state holds a {class_of(value).__name__} where its type says int or str")
        else:
            term = self.encode(value)
        if self.is_cut:
            reason = f"{part_named(str(own.data))} needs more than {_BITS[-1]} bits; {_BOUND_IT}"
            is_outside = negate(logic.within(term, *own.domain[:2]))
            into.overflow(outgrown(reason, "bits", len(_BITS) - 1), present, is_outside)
        return [term]


def run_on_input(ev: Evaluator, action: Thunk) -> tuple[Value, Term, Term]:
    """Run code that judges an input, and record no failure.

    Gives its value, the condition that it returned, and the condition that it met something unmodelled.
    """
    end, events, _ = ev.flow.attempt(action)
    unmodelled = unmodelled_in(events)
    ev.flow.keep(Check(when, path) for path, when in unmodelled.items())
    unsure = logic.any_of(unmodelled.values())
    if end is None:
        return ABSENT, FALSE, unsure
    ev.heap.restore(end.store)
    return end.value, negate(logic.any_of(events.values())), unsure


def construct_input(ev: Evaluator, cls: type, action: Thunk) -> tuple[Value, Term, Term]:
    """As `run_on_input`, for a constructor.

    An invalid result is no input, but a plain run goes on after other failures that only Ruleproof sees.
    """

    def is_unenforced(failure: object) -> bool:
        if ev.opacity is not None and ev.opacity.opaque:  # An opaque call may fail where a real one returns.
            return True
        return may_go_unnoticed(failure) and not is_invalid(cls, failure)

    def constructing() -> Value:
        mark, flow = len(ev.flow.checks), ev.flow
        try:
            with flow.known_to_succeed():
                return action()
        finally:
            reason = f"the constructor of {cls.__name__} may fail a check that does not stop a plain run"
            is_astray = fails_first(flow.checks[mark:], is_unenforced)
            flow.checks.insert(mark, Check(is_astray, UnmodelledPath(reason, flow.place)))

    return run_on_input(ev, constructing)


def admits(ev: Evaluator, test: Callable[[], Term]) -> Term:
    """Where the test raises or cannot be followed, the input counts as valid, so that this is reported."""
    store, picks = ev.heap.snapshot(), len(ev.choices.picks)
    value, returned, unsure = run_on_input(ev, lambda: lowered(test()))
    ev.heap.restore(store)
    if any(pick is None for pick, _ in ev.choices.picks[picks:]):
        ev.assumptions.assume("no invariant depends on the order of a set")
    if returned is not negate(unsure):
        ev.assumptions.note_raising_invariant()
    return logic.either(negate(returned), FALSE if value is ABSENT else term_of(value))
