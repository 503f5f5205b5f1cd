"""Compiles a machine's terms into `@expand`, which checks one state and makes its successors.

An operation with few choices of arguments gets code of its own for each, in which most terms fold
away. Any other is compiled once, with its arguments as run-time values of a loop.
"""

from __future__ import annotations

import bisect
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ruleproof import logic
from ruleproof.budget import SECOND, Budget
from ruleproof.declarations.sources import Place
from ruleproof.engines.explore.kernels.states import ALERT, ENDS, GAVE_UP, MOVE
from ruleproof.engines.explore.lowering import WORD, Module
from ruleproof.engines.explore.packing import Packing, StateFunction
from ruleproof.engines.explore.request import Request
from ruleproof.engines.explore.store import Program, kernels_for
from ruleproof.language.games import Action
from ruleproof.logic import FALSE, Domain, Term, postorder
from ruleproof.logic.connectives import consequences
from ruleproof.logic.term import by_age
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.subjects import Operation
from ruleproof.runtime.enumeration import is_finite
from ruleproof.symbolic.obligations.transitions import Move, Test, Transitions
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.unions import choose
from ruleproof.symbolic.state.values import Refusal

_LONGEST_PART = 1500
"""The code is a chain of tail calls of parts this long, because LLVM's time grows faster than a function."""

_PARAMETERS = "ptr noalias %state, ptr noalias %buffer, i64 %size, ptr noalias %control"
_EXPAND = """
define i64 @expand(ptr %state, ptr %buffer, ptr %control) {
%count = call i64 @part0(ptr %state, ptr %buffer, i64 0, ptr %control)
ret i64 %count
}"""
_UNOBSERVABLE = UnmodelledPath("a function of the game fails on a reachable state", Place("", 0))
_MOST_SPECIALIZED_MOVES = 128
_MOST_SPECIALIZED_TERMS = 20_000
_MOST_OUTCOMES = 4096
_STEPS_FOR_AN_INFINITE_TYPE = 20 * SECOND
_STEPS_PER_LINE = 400


@dataclass(frozen=True)
class Alert:
    """A reason for the native search to hand a state back to Python."""

    cause: Goal | UnmodelledPath
    is_in_move: bool = False
    reached: int | None = None
    """A `reachable` goal is true for the arguments at this position."""


class CompiledMachine:
    def __init__(self, request: Request, limits: Limits) -> None:
        self.request = request
        budget, state = request.budget, request.claim.state_type
        if not (request.is_native_only or state.is_scalar or is_finite(state)):
            # Code for every small state may be far more than the runs need, and CPython is then quicker.
            budget = budget.part(_STEPS_FOR_AN_INFINITE_TYPE * budget.effort)
        self.system = Transitions(request.claim, limits, budget, is_native=True)
        self.packing = Packing(self.system.variables)
        kernels_for(self.packing.words, request.needs_graph)  # This starts compiling them on a thread.
        self.alerts: dict[Alert, int] = {}
        self.first_moves = [0]
        """This has the number of each operation's first move, and ends with the count of all moves."""
        self._module = Module()
        self._parts = 0
        self._most_successors = 0
        self._function = self._open()
        self._store(GAVE_UP, 0)
        self._compile_predicates()
        self._compile_observations()
        for goal in request.claim.steps:
            self._compile_operation(goal)
            self._store(ENDS + len(self.first_moves) - 2, self._count())
        self._compile_deadlock()
        self._close(self._count())
        text = "\n".join([_EXPAND, *self._module.parts])
        sizes = self.packing.words, len(request.claim.steps), self.first_moves[-1], len(self.alerts)
        self.program = Program(text, *sizes, self._most_successors, request.needs_graph)
        # LLVM cannot be interrupted, so its work is paid for in advance.
        request.budget.spend(_STEPS_PER_LINE * text.count("\n"))
        self.system.charge_to(Budget(request.budget.deadline))

    def action(self, move: int) -> Action:
        at = bisect.bisect_right(self.first_moves, move) - 1
        arguments = self.request.space(self.request.claim.steps[at])[move - self.first_moves[at]]
        return Action(self.request.claim.operations[at].function, arguments)

    def _open(self) -> StateFunction:
        function = StateFunction(self._module, self.packing)
        self._size = function.slot("i64")
        function.store(self._size, "%size")
        return function

    def _count(self) -> str:
        """Load the count of the successors that have been written so far."""
        return self._function.load(self._size)

    def _close(self, result: str) -> None:
        self._function.lines.append(f"ret i64 {result}")
        self._function.finish(f"internal i64 @part{self._parts}({_PARAMETERS}) noinline")
        self._parts += 1

    def _observe(self, number: int, value: Term) -> None:
        if self.system.picks_in([value]):
            raise Refusal("a predicate makes a free choice")
        function = StateFunction(self._module, self.packing)
        function.lines.append(f"ret i64 {function.at(value, WORD)}")
        function.finish(f"i64 @observe{number}(ptr %state, i64 %unused, i64 %spare)")

    @contextmanager
    def _section(self) -> Iterator[str]:
        """Open a stretch of code whose values nothing later uses, and yield the label of its end."""
        if len(self._function.lines) > _LONGEST_PART:
            arguments = _PARAMETERS.replace("%size", self._count())
            self._close(self._function.emit(f"musttail call i64 @part{self._parts + 1}({arguments})"))
            self._function = self._open()
        function, end = self._function, self._function.label()
        with function.region():
            yield end
        function.fall_into(end)

    def _store(self, cell: int, value: int | str) -> None:
        self._function.store(self._function.cell("%control", cell), value)

    def _load(self, cell: int) -> str:
        return self._function.load(self._function.cell("%control", cell))

    def _alert_if(self, condition: Term, alert: Alert, move: str = "0", skip_to: str | None = None) -> None:
        """An armed alert leaves `@expand`. One that is not armed jumps to `skip_to`, if that is given."""
        if condition is FALSE:
            return
        function, number = self._function, self.alerts.setdefault(alert, len(self.alerts))
        quiet, unarmed = function.label(), function.label()
        function.unless(function.value(condition), quiet)
        flag = self._load(ENDS + len(self.request.claim.steps) + number)
        function.unless(function.emit(f"icmp ne i64 {flag}, 0"), unarmed)
        self._store(ALERT, number)
        self._store(MOVE, move)
        function.lines.append("ret i64 -1")
        function.start(unarmed)
        if skip_to is not None:
            self._store(GAVE_UP, 1)
        function.jump(skip_to or quiet)
        function.start(quiet)

    def _check(
        self, test: Test, fault: Term, alert: Alert, move: str = "0", skip_to: str | None = None
    ) -> None:
        """Raise an alert where the test meets a path that is not modelled, and `alert` at the fault."""
        picks = self.system.picks_in([test.holds, test.failure, test.is_unsure])
        if not all(each in self._function.known for each in picks):
            raise Refusal("a predicate makes a free choice")
        for path, when in test.unmodelled.items():
            self._alert_if(when, Alert(path))
        self._alert_if(fault, alert, move, skip_to)

    def _compile_predicates(self) -> None:
        for goal in self.request.of_form("always", "reachable"):
            assert goal.subject is not None
            for at, arguments in enumerate(self.request.space(goal)):
                test = self.system.predicate(goal.subject, arguments)
                with self._section():
                    self._check(test, test.is_broken if goal.form == "always" else test.failure, Alert(goal))
                    if goal.form == "reachable":
                        self._alert_if(test.is_certain, Alert(goal, reached=at))

    def _compile_observations(self) -> None:
        """The search only checks that no observation fails. Their values are computed after it."""
        for number, (goal, subject, arguments) in enumerate(self.request.observations):
            if goal is None:
                test, value = self.system.number(subject)
            else:
                test = self.system.predicate(subject, arguments)
                value = test.holds
            self._observe(number, value)
            with self._section():
                self._check(test, test.failure, Alert(goal or _UNOBSERVABLE))
        if self.request.halts is not None:
            halts = self.system.predicate(self.request.halts)
            with self._section() as end:
                self._check(halts, halts.failure, Alert(_UNOBSERVABLE))
                self._function.require(halts.holds, end)
                for at in range(len(self.request.claim.steps)):
                    self._store(ENDS + at, 0)
                self._function.lines.append("ret i64 0")
                self._function.start(self._function.label())

    def _compile_deadlock(self) -> None:
        for goal in self.request.of_form("deadlock"):
            with self._section() as end:
                function = self._function
                tried = function.emit(f"or i64 {self._count()}, {self._load(GAVE_UP)}")
                function.unless(function.emit(f"icmp eq i64 {tried}, 0"), end)
                for row in self.request.space(goal) if goal.subject else [()]:
                    test = self.system.predicate(goal.subject, row) if goal.subject else Test(FALSE)
                    self._check(test, test.is_broken, Alert(goal))

    def _compile_operation(self, goal: Goal) -> None:
        operation, space, first = goal.subject, self.request.space(goal), self.first_moves[-1]
        assert isinstance(operation, Operation)
        self.first_moves.append(first + space.count)
        if space.count <= _MOST_SPECIALIZED_MOVES:
            moves, size = [], 0
            for arguments in space:
                moves.append(move := self.system.move(operation, arguments))
                roots = [move.enabled.holds, move.body.failure, *move.successor]
                size += len(postorder(roots, self.packing.fields))
                if size > _MOST_SPECIALIZED_TERMS and space.count > 1:
                    break
            else:
                for at, move in enumerate(moves):
                    with self._section() as end:
                        self._most_successors += self._compile_outcomes(goal, move, str(first + at), end)
                return
        digits = [
            logic.variable(name, Domain(0, len(column) - 1))
            for name, column in zip(operation.parameters, space.columns, strict=True)
        ]
        move = self.system.move(operation, list(map(choose, digits, space.columns)))
        with self._section():
            self._hoist(move, [*digits, *self.system.picks_in(move.roots)])
            with self._counting(digits, space.count) as (index, following):
                number = self._function.emit(f"add i64 {index}, {first}")
                self._most_successors += space.count * self._compile_outcomes(goal, move, number, following)

    @contextmanager
    def _counting(self, digits: list[Term], count: int) -> Iterator[tuple[str, str]]:
        function = self._function
        with function.counting(count, function.label()) as (index, following):
            rest = index
            for digit in (each for each in reversed(digits) if not each.is_constant):
                function.known[digit] = function.emit(f"urem i64 {rest}, {digit.domain.size}")
                rest = function.emit(f"udiv i64 {rest}, {digit.domain.size}")
            yield index, following

    def _compile_outcomes(self, goal: Goal, move: Move, number: str, skip_to: str) -> int:
        """Compile the move for each outcome of its free choices, under one number, and count the outcomes."""
        if not (picks := self.system.picks_in(move.roots)):
            self._compile_move(goal, move, number, skip_to)
            return 1
        count: int = math.prod(each.domain.size for each in picks)
        if count > _MOST_OUTCOMES or self.request.keeps_graph:
            raise Refusal(f"{goal.claim.split()[0]} can choose in more ways than are compiled")
        with self._counting(picks, count) as (_, following):
            self._compile_move(goal, move, number, following)
        return count

    def _hoist(self, move: Move, digits: list[Term]) -> None:
        """Compute the parts of the precondition that do not depend on the digits, ahead of their loop."""
        varying = set(digits)
        for term in postorder([move.enabled.holds]):
            if any(arg in varying for arg in term.args):
                varying.add(term)
                self._function.prepare(term, varying)

    def _compile_move(self, goal: Goal, move: Move, number: str, skip_to: str) -> None:
        function, failure = self._function, Alert(goal, is_in_move=True)
        # Most moves fail one of the first tests. They leave before anything asks whether a later one raises.
        matters = logic.any_of([move.enabled.holds, move.enabled.failure, move.enabled.is_unsure])
        if matters is not move.enabled.holds:
            function.require(logic.all_of(sorted(consequences(matters) - {matters}, key=by_age)), skip_to)
        self._check(move.enabled, move.enabled.failure, failure, number, skip_to)
        function.require(move.enabled.holds, skip_to)
        self._check(move.body, move.body.failure, failure, number, skip_to)
        for measure in self.request.of_form("measure"):
            self._check(move.measure, move.measure.is_broken, Alert(measure, is_in_move=True), number)
        size = self._count()
        entry = function.emit(f"getelementptr [{self.packing.words + 1} x i64], ptr %buffer, i64 {size}")
        function.write_state(move.successor, entry)
        function.store(function.cell(entry, self.packing.words), number)
        function.store(self._size, function.emit(f"add i64 {size}, 1"))
