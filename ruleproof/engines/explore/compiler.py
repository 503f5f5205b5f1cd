"""Compiles a machine's terms into `@expand`, which checks one state and makes its successors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

from ruleproof.budget import Budget
from ruleproof.declarations.sources import Place
from ruleproof.engines.explore.alerts import Alert, Caveat, Notice, Stage
from ruleproof.engines.explore.following import Following
from ruleproof.engines.explore.kernels.states import ENDS, GAVE_UP
from ruleproof.engines.explore.lowering import WORD
from ruleproof.engines.explore.moves import Successors
from ruleproof.engines.explore.packing import Packing
from ruleproof.engines.explore.predicates import Predicates
from ruleproof.engines.explore.request import Request
from ruleproof.engines.explore.results import ACCEPTS_ALL
from ruleproof.engines.explore.state_functions import StateFunction
from ruleproof.engines.explore.store import Program, kernels_for
from ruleproof.engines.explore.symmetry import (
    sets_to_rename,
)
from ruleproof.engines.explore.writer import Unit, Writer
from ruleproof.language.games import Action
from ruleproof.logic import FALSE, TRUE
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.symbolic.datamodel.shapes import Purpose
from ruleproof.symbolic.obligations.arguments import accepts_all
from ruleproof.symbolic.obligations.moves import Test
from ruleproof.symbolic.obligations.states import STATE
from ruleproof.symbolic.obligations.steadiness import steady_parts
from ruleproof.symbolic.obligations.transitions import Transitions
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.limits import Limits

T = TypeVar("T", bound=Transitions)
_UNOBSERVABLE = UnmodelledPath("a function of the game fails on a reachable state", Place("", 0))
_STEPS_PER_LINE = 20


class CompiledMachine:
    """Raises `Refusal`, `NotDrawn`, `Asymmetric`, and `Unmodelled` if the limits are too narrow."""

    def __init__(self, request: Request, limits: Limits, budget: Budget) -> None:
        self.request, self._limits, claim = request, limits, request.claim
        self._budget = budget
        self.unit = unit = Unit(ENDS + len(claim.steps))
        self.pools, self.alerts = unit.pools, unit.alerts
        self.symmetric_sets = sets_to_rename(request)
        self.system = self._system(Transitions, claim, request.initials)
        self.packing = Packing(self.system.variables)
        self.starts: dict[bytes, Any] = {}
        for each in request.initials:
            self.starts.setdefault(self.pools.pack(self.packing, self.system.terms_of(each)), each)
        kernels_for(self.packing.words, request.needs_graph)  # This starts compiling them on a thread.
        self._predicates = Predicates(self.system, request)
        self.moves = self._compile_successors()
        self._following = Following(unit, self._predicates, self.packing, self._system)
        self._compile_expand("followed" if self._following.compile() else "successors")
        text = "\n".join(unit.module.parts)
        sizes = self.packing.words, len(claim.steps), self.moves.listed_moves, len(self.alerts)
        self.program = Program(text, *sizes, self.moves.most_successors, request.needs_graph)
        # LLVM cannot be interrupted, so its work is paid for in advance.
        request.budget.spend(_STEPS_PER_LINE * text.count("\n"))
        self.system.charge_to(Budget(request.budget.deadline))

    @property
    def has_labels(self) -> bool:
        return bool(self.moves.drawers)

    @property
    def is_portable(self) -> bool:
        """Whether another process can run the program, which it cannot if that refers to a pool."""
        return not (self.has_labels or self.pools.handles)

    def action(self, move: int) -> Action:
        return self.moves.action(move)

    def read(self, packed: bytes) -> Any:
        return self.system.concrete(self.pools.unpack(self.packing, packed))

    def assumes(self, goal: Goal) -> frozenset[str]:
        offers = (source for each in self.moves.drawers.values() for source in each.calls.sources)
        found = self.system.assumes([goal]) | {
            "moves= offers every enabled call" for each in offers if each.is_rows
        }
        abstract = self._following.abstracts.get(goal)
        return found if abstract is None else found | abstract.assumes([])

    def _system(self, kind: type[T], claim: MachineClaim, initials: Sequence[Any]) -> T:
        layout = Layout(
            Purpose.NATIVE_STATE,
            self._limits,
            steady=steady_parts(claim.state_type, STATE, initials),
            guesses_order=not self.symmetric_sets,  # A renaming would change it.
            boxes=self.pools.boxes,
            handles=self.pools.handles,
        )
        return kind(claim, self._limits, self._budget, is_native=True, layout=layout)

    def _compile_successors(self) -> Successors:
        writer = Writer(self.unit, "successors", {"%state": self.packing})
        writer.signal(GAVE_UP, 0)
        self._predicates.compile_state_goals(writer, Stage.IN_STATE)
        self._compile_observations(writer)
        moves = Successors(writer, self.system, self.request, self.packing)
        for goal in self.request.claim.steps:
            moves.compile(goal)
        self._compile_deadlock(writer)
        writer.finish(writer.count)
        return moves

    def _compile_observations(self, writer: Writer) -> None:
        """The search only checks that no observation fails. Their values are computed after it."""
        for number, (goal, subject, arguments) in enumerate(self.request.observations):
            if goal is None:
                test, value = self.system.number(subject)
                self._predicates.require_determined(subject, test, value)
            else:
                test = self._predicates.test(subject, arguments)
                value = test.holds
            function = StateFunction(self.unit.module, self.pools, {"%state": self.packing})
            function.lines.append(f"ret i64 {function.at(value, WORD)}")
            function.finish(f"i64 @observe{number}(ptr %state, i64 %unused, i64 %spare)")
            with writer.section():
                writer.require_modelled(test)
                writer.alert_if(test.failure, Alert(goal or _UNOBSERVABLE))
        if self.request.halts is not None:
            halts = self._predicates.test(self.request.halts)
            with writer.section() as end:
                writer.require_modelled(halts)
                writer.alert_if(halts.failure, Alert(_UNOBSERVABLE))
                writer.function.require(halts.holds, end)
                for at in range(len(self.request.claim.steps)):
                    writer.signal(ENDS + at, 0)
                writer.leave(0)

    def _compile_deadlock(self, writer: Writer) -> None:
        for goal in self.request.of_form("deadlock"):
            test = Test(FALSE)
            with writer.section() as end:
                function = writer.function
                tried = function.emit(f"or i64 {writer.count}, {writer.signalled(GAVE_UP)}")
                function.unless(function.emit(f"icmp eq i64 {tried}, 0"), end)
                for row in self.request.space(goal) if goal.subject else [()]:
                    test = (
                        self._predicates.test(goal.subject, row, is_claim=True)
                        if goal.subject
                        else Test(FALSE)
                    )
                    writer.require_modelled(test)
                    writer.alert_if(test.is_broken, Alert(goal))
            if (
                goal.subject
                and test.is_certain is TRUE
                and accepts_all(self.request.claim, goal.subject, self._budget)
            ):
                with writer.section():
                    writer.alert_if(TRUE, Alert(Caveat((goal,), ACCEPTS_ALL)))

    def _compile_expand(self, name: str) -> None:
        """A row that finds no room in the pool is garbage, and so is any alert that is raised after it."""
        writer = Writer(self.unit, "expand", {})
        function, end = writer.function, writer.function.label()
        count = function.emit(f"call i64 @{name}(ptr %state, ptr %buffer, ptr %control)")
        if self.pools.has_parts:
            function.unless(
                function.emit(f"icmp ne i64 {function.field_of(self.pools.parts, 'is_full')}, 0"), end
            )
            writer.alert(Alert(Notice.POOL_IS_FULL))
        function.fall_into(end)
        writer.finish(count)
