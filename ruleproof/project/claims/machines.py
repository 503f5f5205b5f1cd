"""A machine as the engines see it: typed operations, goals, and one step in CPython."""

from __future__ import annotations

import ast
import contextlib
import copy
import inspect
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal

from ruleproof.declarations.deferred import Expression
from ruleproof.declarations.functions import declaration_of
from ruleproof.declarations.sources import Place, definition_of, name_of, place_of
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import (
    ANYTHING,
    Collection,
    Integer,
    Record,
    Type,
)
from ruleproof.language.errors import NotExecutable
from ruleproof.language.games import Action, Game
from ruleproof.language.machines import Machine, SomeStates
from ruleproof.language.properties import Property
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.goals import Goal, goal_of_invariant, goal_of_property
from ruleproof.project.claims.predicates import MISTAKES, check_result, check_text
from ruleproof.project.claims.results import Results, may_overlap
from ruleproof.project.claims.subjects import Operation, OverState, Returns
from ruleproof.project.claims.validation import (
    check_can_fail,
    check_conditions,
    check_defaults,
    check_raising,
    fits,
    spec_error,
)
from ruleproof.project.constancy.program import constant_objects
from ruleproof.runtime import monitor, rules
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.enumeration import listed_values
from ruleproof.runtime.failures import describe, short_place
from ruleproof.runtime.interpreter import Interpreter, T, V
from ruleproof.runtime.literals import brief, write
from ruleproof.runtime.monitor import MONITOR
from ruleproof.runtime.namesakes import tell_apart
from ruleproof.runtime.violations import Violation


@dataclass(frozen=True)
class Run:
    """A path through a machine. Its last call may be one that fails."""

    initial: Any
    actions: tuple[Action, ...] = ()
    rows: tuple[tuple[Any, ...], ...] = ()
    """The further arguments at which a predicate fails, where they cannot be found by trying each."""
    loop: int | None = None
    """The position of the action at which a lasso's cycle starts."""
    states: tuple[str | None, ...] = ()
    """The state after each of the first actions, as text. It tells what a free choice picked."""
    picks: tuple[str, ...] = ()
    """The values, as text, that free choices try first."""


class MachineClaim:
    def __init__(
        self,
        name: str,
        machine: Machine[Any],
        place: Place,
        *,
        heeds_docstrings: bool = True,
        deferred_class: type | None = None,
    ) -> None:
        self.name, self._heeds_docstrings = name, heeds_docstrings
        self.machine = machine
        self.place = place
        self.initials = list(machine.initial) if isinstance(machine.initial, list) else [machine.initial]
        self._class = deferred_class or type(self.initials[0])
        self.deferred_start: Expression | None = self.initials.pop() if deferred_class else None
        """In a generic copy, the expression for the initial states, of which the first has that class."""
        self.state_type = self._state_type()
        self.results = Results(self.state_type, self._class)
        tell_apart([self.state_type])
        functions = list(dict.fromkeys(machine.operations))
        self._overrides: dict[tuple[object, type], object] = {}
        self._check_overrides(functions)
        named = zip(functions, _suffixes(list(map(name_of, functions))), strict=True)
        self.operations = [self._operation(each, self._class, suffix) for each, suffix in named]
        self.constraint = None if machine.constraint is None else OverState(machine.constraint)
        self._abstracts: dict[OverState, MachineClaim] = {}
        goals = self._goals()
        claims = zip(goals, _suffixes([goal.claim for goal in goals]), strict=True)
        self.goals = [replace(goal, claim=goal.claim + suffix) for goal, suffix in claims]
        for goal in self.goals:
            for subject in goal.functions:
                check_conditions(subject.declaration)
                if goal.form == "step":
                    check_defaults(subject.declaration, subject.parameters)
                    self._check_symmetric(subject)
                elif goal.form in ("measure", "refines"):
                    self._check_takes_states(subject)
                else:
                    self._check_predicate(subject)
                if subject.parameters and goal.form == "measure":
                    raise spec_error(goal.place, "a measure takes only the state")
        if self.constraint is not None:
            if self.constraint.parameters:
                raise spec_error(place_of(self.constraint.function), "a constraint takes only the state")
            self._check_predicate(self.constraint)

    def _check_symmetric(self, operation: OverState) -> None:
        for part in (
            each for whole in (self.state_type, *operation.parameters.values()) for each in whole.walk()
        ):
            if isinstance(part, Integer) and part.is_symmetric and listed_values(part) is None:
                message = f"Symmetric marks a few interchangeable values, but {part} has too many"
                raise spec_error(place_of(operation.function), f"{message}; narrow it with Interval")

    def _check_takes_states(self, subject: OverState) -> None:
        for name in subject.state_names:
            declared = subject.declaration.parameter_types.get(name, self.state_type)
            if declared is self.state_type or may_overlap(self.state_type, declared):
                continue
            if not any(fits(each, declared) for each in self.initials):
                message = (
                    f"{subject.name} takes a {declared}, but a state of {self.name} is a {self.state_type}"
                )
                raise spec_error(place_of(subject.function), message)

    def _check_predicate(self, subject: OverState) -> None:
        self._check_takes_states(subject)
        check_can_fail(subject.function, dict.fromkeys(subject.state_names, self._class))
        check_text(subject.function)
        twin = next((each for each in self.operations if each.function is subject.function), None)
        if twin and twin.returns in (Returns.STATE, Returns.PAIR) and bool not in self.results.classes:
            raise spec_error(
                self.place, f"{twin.name} is an operation, and gives a state; it is no predicate"
            )

    @property
    def meant_to_fail(self) -> bool:
        return self.machine._meant_to_fail

    @property
    def readings(self) -> list[MachineClaim]:
        """As those of a function's claim: without what docstrings excuse, and then as it is."""
        if not any(clause.is_documented for each in self.operations for clause in each.declared.clauses):
            return [self]
        return [MachineClaim(self.name, self.machine, self.place, heeds_docstrings=False), self]

    @property
    def inductive_goals(self) -> list[Goal]:
        """The goals that induction can decide."""
        return [goal for goal in self.goals if goal.form in ("step", "always") or goal.is_about_steps]

    @property
    def deadlock(self) -> Goal | None:
        """There is no such goal if `final` accepts every state, since it could not fail."""
        return next((goal for goal in self.goals if goal.form == "deadlock"), None)

    @property
    def lacks_starts(self) -> bool:
        """Whether `initials` are only some of the initial states."""
        return isinstance(self.machine.initial, SomeStates)

    @property
    def offers_moves(self) -> bool:
        """Whether the machine lists its enabled moves itself."""
        return isinstance(self.machine, Game) and self.machine.moves is not None

    @property
    def steps(self) -> list[Goal]:
        """One goal for each operation, in their order."""
        return [goal for goal in self.goals if goal.form == "step"]

    def _operation(self, function: Callable[..., Any], cls: type, suffix: str = "") -> Operation:
        owner = cls if OverState(function).state_name == "self" else None
        operation = Operation(
            function, self.results.declared(function), owner, self._heeds_docstrings, suffix=suffix
        )
        check_raising(operation.declaration, operation.declared.clauses)
        return operation

    def _state_type(self) -> Type:
        for function in self.machine.operations:
            name = OverState(function).state_name
            if (declared := declaration_of(function).parameter_types.get(name)) is not None:
                return declared
        if name == "self" and is_record(self._class):
            return record_type(self._class)
        raise spec_error(
            place_of(function), f"the parameter {name} of {name_of(function)} needs the state's type"
        )

    def _check_overrides(self, functions: Sequence[Callable[..., Any]]) -> None:
        """A base class's method would be listed in place of the one that the state's callers get."""
        for function in functions:
            for cls in dict.fromkeys(map(type, self.initials)):
                if self.override_of(function, cls):
                    raise self._unlisted_override(function, cls)

    def _unlisted_override(self, function: Callable[..., Any], cls: type) -> Exception:
        name = name_of(function)
        return spec_error(
            self.place, f"{cls.__name__} overrides the operation {name}; list {cls.__name__}.{name}"
        )

    def override_of(self, function: Callable[..., Any], cls: type) -> Any:
        """What a state of this class has in place of a listed method, unless that is listed too."""
        if (function, cls) not in self._overrides:
            name = name_of(function) if OverState(function).state_name == "self" else None
            versions = [vars(base)[name] for base in cls.__mro__ if name and name in vars(base)]
            is_replaced = function in versions and versions[0] not in self.machine.operations
            self._overrides[function, cls] = versions[0] if is_replaced else None
        return self._overrides[function, cls]

    def _dispatched(self, operation: Operation, state: Any) -> Operation:
        """The operation as a caller gets it, who calls it as a method of this state."""
        if (override := self.override_of(operation.function, type(state))) is None:
            return operation
        if inspect.isfunction(override):
            found = self._operation(override, type(state))
            if len(found.parameters) == len(operation.parameters):
                return found
        raise self._unlisted_override(operation.function, type(state))

    def _goals(self) -> list[Goal]:
        machine = self.machine
        goals = [Goal("initial", "the initial state is within its type", self.place)]
        goals += [
            Goal("step", f"{each.name} keeps its contracts and types", place_of(each.function), each)
            for each in self.operations
        ]
        goals += map(goal_of_invariant, machine.invariants)
        goals += [self._property(each) for each in machine.properties]
        final = machine.final or (machine.outcome if isinstance(machine, Game) else None)
        if not _is_constantly_true(final):
            goals.append(
                Goal("deadlock", "no deadlock", self.place, None if final is None else OverState(final))
            )
        if machine.measure is not None:
            text = f"every run ends, by the measure {name_of(machine.measure)}"
            goals.append(Goal("measure", text, place_of(machine.measure), OverState(machine.measure)))
        return goals

    def _property(self, given: Property) -> Goal:
        goal = goal_of_property(given)
        if not isinstance(given.abstract, Machine):
            return goal
        [retrieve] = goal.functions
        homes = (_home(retrieve.function), _home(self.machine.operations[0]))
        abstract = self._abstracts[retrieve] = machine_claim(given.abstract, *homes)
        self._check_retrieves(retrieve, abstract)
        return replace(goal, claim=f"refines({abstract.name}, by={retrieve.name})")

    def _check_retrieves(self, retrieve: OverState, abstract: MachineClaim) -> None:
        place, wanted = place_of(retrieve.function), abstract.state_type
        if retrieve.parameters:
            raise spec_error(place, "a retrieve function takes only the state")
        if any(isinstance(each, Collection) and each.kind is OrderedDict for each in wanted.walk()):
            raise spec_error(
                place, f"the order of an OrderedDict in {abstract.name} is not compared; use a tuple of pairs"
            )
        declared = retrieve.declaration.result_type
        given = None if declared is ANYTHING or may_overlap(declared, wanted) else str(declared)
        with contextlib.suppress(Exception, NotExecutable):  # The search reports a function that fails.
            first = self.value(retrieve, self.initials[0])
            if not checker(wanted)(first) and not isinstance(first, tuple(abstract.results.classes)):
                given = brief(first)
        if given is not None:
            message = f"{retrieve.name} gives {given}, but a state of {abstract.name} is a {wanted}"
            raise spec_error(place, message)

    def abstract_of(self, goal: Goal) -> MachineClaim:
        """The machine that a `refines` goal names."""
        return self._abstracts[goal.functions[0]]

    def state_parameter(self, claim: FunctionClaim) -> str | None:
        """The parameter of a function that takes this machine's state."""
        if any(each.function is claim.function for each in self.operations):
            return OverState(claim.function).state_name
        is_named = isinstance(self.state_type, Record)
        return next(
            (name for name, each in claim.parameters.items() if is_named and each is self.state_type), None
        )

    def supplies(self, claim: FunctionClaim) -> bool:
        """Whether the function takes this machine's state, or a record that is a part of it."""
        parts = [part for part in self.state_type.walk() if isinstance(part, Record) and part.invariants]
        return self.state_parameter(claim) is not None or any(
            each in parts for each in claim.parameters.values()
        )

    def fairness(self, function: Callable[..., Any]) -> Literal["weak", "strong"] | None:
        machine = self.machine
        return "strong" if function in machine.strongly_fair else "weak" if function in machine.fair else None

    def operation_of(self, action: Action) -> Operation:
        return next(each for each in self.operations if each.function == action.operation)

    def is_plain(self, operation: Operation) -> bool:
        """Tells if a direct call returns the next state and changes none of its arguments."""
        parameters = operation.declaration.signature.parameters.values()
        return (
            operation.returns is Returns.STATE
            and not any(each.holds_mutable for each in (self.state_type, *operation.parameters.values()))
            and len(parameters) == 1 + len(operation.parameters)
            and all(each.kind <= each.POSITIONAL_OR_KEYWORD for each in parameters)
        )

    def private(self, state: Any) -> Any:
        """Copy the state if it is mutable, so that a call may change it without harm."""
        return copy.deepcopy(state, dict(self._shared)) if self.state_type.holds_mutable else state

    @cached_property
    def _shared(self) -> dict[int, object]:
        """By `id`, the modules' constant objects. A copy of a state keeps them, since `is` can tell."""
        homes = (_home(each.function) for each in self.operations)
        return {id(each): each for home in homes for each in constant_objects(home)}

    def check_state(self, state: Any, what: str = "the initial state") -> None:
        monitor.monitored(monitor.require_type, state, self.state_type, what)
        monitor.monitored(monitor.check_deeply, state)

    def invalid_initials(self) -> Iterator[Any]:
        for state in self.initials:
            try:
                self.check_state(state)
            except Exception:
                yield state

    def is_enabled(self, state: Any, operation: Operation, arguments: Sequence[Any]) -> bool:
        """Whether the preconditions hold. An exception in one of them is passed on."""
        operation = self._dispatched(operation, state)
        declaration = operation.declaration
        if not declaration.contracts.alternatives:
            return True
        known = operation.named(state, arguments)
        return monitor.monitored(monitor.unmet_precondition, declaration, known) is None

    def step(self, state: Any, operation: Operation, arguments: Sequence[Any]) -> Any:
        """The next state. It raises if the call breaks a contract or a type."""
        after = monitor.monitored(self.advance, state, operation, arguments, may_raise=True)
        monitor.monitored(self.check_successor, MONITOR, operation, after)
        return after

    def advance(
        self, state: Any, operation: Operation, arguments: Sequence[Any], *, may_raise: bool = False
    ) -> Any:
        """The next state, with no check beyond those that the loaded spec makes itself."""
        operation = self._dispatched(operation, state)
        before, state = state, self.private(state)
        if any(each.holds_mutable for each in operation.parameters.values()):
            arguments = copy.deepcopy(arguments)
        if not (may_raise and (clauses := operation.declared.clauses)):
            return self._next_state(before, state, operation, arguments)
        call = partial(self._next_state, before, state, operation, arguments)
        after = rules.or_raised(
            MONITOR, operation.declaration, clauses, operation.named(state, arguments), call
        )
        return state if after is rules.Ending.RAISED else after

    def _next_state(self, before: Any, state: Any, operation: Operation, arguments: Sequence[Any]) -> Any:
        result = operation.call(state, arguments)
        returns = operation.returns
        if returns is Returns.UNDECLARED:
            items = map(type, result) if type(result) is tuple else ()
            returns = self.results.inferred(operation, type(result), items)
        if returns is Returns.ANYTHING:
            MONITOR.drain(result)  # A generator does its work only as it is read.
            return state
        after = result[0] if returns is Returns.PAIR else result
        # A method can change `self` in ways that its text does not show, as through a function.
        is_changed = (
            after is not state and self.results.is_method(operation) and write(state) != write(before)
        )
        return state if is_changed else after

    def check_successor(self, it: Interpreter[V, T], operation: Operation, after: V) -> None:
        """An immutable record was checked when it was made, so only a mutable state is checked deeply."""
        rules.require_type(it, after, self.state_type, f"the state after {operation.name}")
        if self.state_type.holds_mutable:
            rules.check_deeply(it, after)

    def value(self, predicate: OverState, state: Any, arguments: Sequence[Any] = ()) -> Any:
        result = monitor.monitored(predicate.call, self.private(state), arguments)
        if inspect.isgenerator(result):
            monitor.violate(predicate.bare_generator())
        check_result(predicate.function, result)
        return result

    def is_inside(self, state: Any) -> bool:
        """Whether the constraint holds. It is no claim, so one that raises is bad input."""
        if (constraint := self.constraint) is None:
            return True
        try:
            return bool(self.value(constraint, state))
        except Exception as error:
            place = place_of(constraint.function)
            cause = describe(error).removesuffix(f" ({short_place(place)})")
            raise MISTAKES.noted(place, f"the constraint fails on {brief(state)}: {cause}") from None

    def check_measure(self, goal: Goal, before: Any, after: Any) -> None:
        assert goal.subject is not None
        old, new = self.value(goal.subject, before), self.value(goal.subject, after)
        if not rules.step_descends(MONITOR, old, new):
            text = f"the measure {goal.subject.name} goes from {brief(old)} to {brief(new)}"
            message = f"{text}; it must fall, and stay a natural number"
            monitor.violate(Violation(message, goal.claim, goal.place))


def _is_constantly_true(function: Callable[..., Any] | None) -> bool:
    declaration = None if function is None else declaration_of(function)
    match definition_of(declaration.body) if declaration and not declaration.contracts else None:
        case (
            ast.Lambda(body=ast.Constant(value))
            | ast.FunctionDef(
                body=[ast.Return(ast.Constant(value))]
                | [ast.Expr(ast.Constant()), ast.Return(ast.Constant(value))],
                decorator_list=[],
            )
        ):
            return bool(value)
    return False


def _suffixes(names: list[str]) -> list[str]:
    """Number the names that occur more than once, as `#1` and `#2`."""
    return [f"#{names[: at + 1].count(name)}" * (names.count(name) > 1) for at, name in enumerate(names)]


def _home(function: Callable[..., Any]) -> dict[str, Any]:
    return getattr(inspect.unwrap(function), "__globals__", {})


def machine_claim(machine: Machine[Any], *homes: dict[str, Any]) -> MachineClaim:
    """The claim of a machine, under the name that it has beside its operations, or in one of `homes`."""
    variables = (each for home in (_home(machine.operations[0]), *homes) for each in home.items())
    name = next((name for name, value in variables if value is machine), "machine")
    return MachineClaim(name, machine, place_of(machine.operations[0]))
