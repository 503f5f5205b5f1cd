"""Compiles a machine's terms into `@expand`, which checks one state and makes its successors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ruleproof import logic
from ruleproof.budget import SECOND, Budget
from ruleproof.declarations.sources import Place, place_of
from ruleproof.engines.explore.alerts import Alert, Caveat, Notice, Stage
from ruleproof.engines.explore.kernels.edges import BEYOND
from ruleproof.engines.explore.kernels.states import ENDS, GAVE_UP, MOVE
from ruleproof.engines.explore.lowering import WORD
from ruleproof.engines.explore.moves import Matches, Successors, Troubles
from ruleproof.engines.explore.packing import Packing
from ruleproof.engines.explore.request import Request
from ruleproof.engines.explore.results import ACCEPTS_ALL
from ruleproof.engines.explore.state_functions import StateFunction
from ruleproof.engines.explore.store import Program, kernels_for
from ruleproof.engines.explore.symmetry import (
    compile_orbit,
    compile_renaming,
    require_equivariance,
    sets_to_rename,
)
from ruleproof.engines.explore.writer import Unit, Writer
from ruleproof.language.games import Action
from ruleproof.logic import FALSE, TRUE, Term, negate
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import OverState
from ruleproof.runtime.enumeration import is_finite
from ruleproof.symbolic.datamodel.shapes import Purpose
from ruleproof.symbolic.obligations.arguments import accepts_all
from ruleproof.symbolic.obligations.equivariance import Equivariance
from ruleproof.symbolic.obligations.steadiness import steady_parts
from ruleproof.symbolic.obligations.transitions import STATE, Test, Transitions
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import UNORDERED, Refusal

T = TypeVar("T", bound=Transitions)
_UNOBSERVABLE = UnmodelledPath("a function of the game fails on a reachable state", Place("", 0))
_STEPS_FOR_AN_INFINITE_TYPE = 20 * SECOND
_STEPS_PER_LINE = 20


class CompiledMachine:
    """Raises `Refusal`, `NotDrawn`, `Asymmetric`, and `Unmodelled` if the limits are too narrow."""

    def __init__(self, request: Request, limits: Limits) -> None:
        self.request, self._limits, claim = request, limits, request.claim
        self._budget, state = request.budget, claim.state_type
        if not (request.is_native_only or state.is_scalar or is_finite(state)):
            # Code for every small state may be far more than the runs need, and CPython is then quicker.
            self._budget = self._budget.part(_STEPS_FOR_AN_INFINITE_TYPE * self._budget.effort)
        self.unit = unit = Unit(ENDS + len(claim.steps))
        self.pools, self.alerts = unit.pools, unit.alerts
        self.symmetric_sets = sets_to_rename(request)
        self.system = self._system(Transitions, claim, request.initials)
        self.abstracts: dict[Goal, Transitions] = {}
        self.packing = Packing(self.system.variables)
        self.starts: dict[bytes, Any] = {}
        for each in request.initials:
            self.starts.setdefault(self.pools.pack(self.packing, self.system.terms_of(each)), each)
        kernels_for(self.packing.words, request.needs_graph)  # This starts compiling them on a thread.
        self.moves = self._compile_successors()
        self._has_orbit = bool(self.symmetric_sets) and self._compile_symmetry()
        self._compile_expand()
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
        return found | self.abstracts[goal].assumes([]) if goal in self.abstracts else found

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

    def _writer(self, name: str) -> Writer:
        return Writer(self.unit, name, {"%state": self.packing})

    def _predicate(
        self, subject: OverState, arguments: Sequence[Any] = (), *, is_claim: bool = False
    ) -> Test:
        """A claim must hold however ties are broken. Anything else must not depend on that."""
        ways = self.system.ways(self.system.predicate(subject, arguments))
        unmodelled = {
            path: logic.any_of(each.unmodelled[path] for each in ways) for path in ways[0].unmodelled
        }
        holds = logic.all_of(each.holds for each in ways)
        if len(ways) > 1 and not is_claim:
            differ = logic.both(logic.any_of(each.holds for each in ways), negate(holds))
            unmodelled[UnmodelledPath(UNORDERED, place_of(subject.function))] = differ
        test = replace(
            ways[0], holds=holds, failure=logic.any_of(each.failure for each in ways), unmodelled=unmodelled
        )
        self._require_determined(subject, test)
        return test

    def _require_determined(self, subject: OverState, test: Test, *values: Term) -> None:
        if self.system.picks_in([test.holds, test.failure, test.is_unsure, *values]):
            raise Refusal(f"{subject.name} makes a free choice; state it for all the options, with all(…)")

    def _compile_successors(self) -> Successors:
        writer = self._writer("successors")
        writer.signal(GAVE_UP, 0)
        self._compile_predicates(writer, Stage.IN_STATE)
        self._compile_observations(writer)
        moves = Successors(writer, self.system, self.request, self.packing)
        for goal in self.request.claim.steps:
            moves.compile(goal)
        self._compile_deadlock(writer)
        writer.finish(writer.count)
        return moves

    def _compile_predicates(self, writer: Writer, stage: Stage) -> None:
        for goal in self.request.of_form("always", "reachable"):
            assert goal.subject is not None
            for at, arguments in enumerate(self.request.space(goal)):
                test = self._predicate(goal.subject, arguments, is_claim=goal.form == "always")
                with writer.section():
                    writer.require_modelled(test)
                    writer.alert_if(
                        test.is_broken if goal.form == "always" else test.failure, Alert(goal, stage)
                    )
                    if goal.form == "reachable":
                        writer.alert_if(test.is_certain, Alert(goal, stage, reached=at))

    def _compile_observations(self, writer: Writer) -> None:
        """The search only checks that no observation fails. Their values are computed after it."""
        for number, (goal, subject, arguments) in enumerate(self.request.observations):
            if goal is None:
                test, value = self.system.number(subject)
                self._require_determined(subject, test, value)
            else:
                test = self._predicate(subject, arguments)
                value = test.holds
            function = StateFunction(self.unit.module, self.pools, {"%state": self.packing})
            function.lines.append(f"ret i64 {function.at(value, WORD)}")
            function.finish(f"i64 @observe{number}(ptr %state, i64 %unused, i64 %spare)")
            with writer.section():
                writer.require_modelled(test)
                writer.alert_if(test.failure, Alert(goal or _UNOBSERVABLE))
        if self.request.halts is not None:
            halts = self._predicate(self.request.halts)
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
                    test = self._predicate(goal.subject, row, is_claim=True) if goal.subject else Test(FALSE)
                    writer.require_modelled(test)
                    writer.alert_if(test.is_broken, Alert(goal))
            if (
                goal.subject
                and test.is_certain is TRUE
                and accepts_all(self.request.claim, goal.subject, self._budget)
            ):
                with writer.section():
                    writer.alert_if(TRUE, Alert(Caveat((goal,), ACCEPTS_ALL)))

    def _compile_symmetry(self) -> bool:
        """Whether there is an `@orbit`, which makes sure that some functions fail on no renaming."""
        request, sets = self.request, self.symmetric_sets
        uneven = require_equivariance(
            self._system(Equivariance, request.claim, request.initials), request, sets
        )
        compile_renaming(self.unit, self.system, self.packing, sets)
        if not uneven:
            return False
        writer = self._writer("calm")
        moves = Troubles(writer, self.system, request, self.packing)
        for step in (each for each in request.claim.steps if each.subject in uneven):
            moves.compile(step)
        for goal in (each for each in request.goals if each.form != "step" and each.subject in uneven):
            for arguments in request.space(goal):
                test = self._predicate(goal.functions[0], arguments, is_claim=True)
                with writer.section():
                    writer.alert_if(logic.either(test.failure, test.is_unsure), Alert(Notice.RENAMING_FAILS))
        writer.finish(0)
        compile_orbit(self.unit, self.packing, sets, "calm")
        return True

    def _compile_expand(self) -> None:
        """A row that finds no room in the pool is garbage, and so is any alert that is raised after it."""
        name = "followed" if self._compile_followed() else "successors"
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

    def _compile_followed(self) -> bool:
        """`@followed` goes through the successors once they are all made, if there is anything to do."""
        relations = [
            self._compile_relation(at, goal) for at, goal in enumerate(self.request.of_form("each_step"))
        ]
        relations += (
            self._compile_refinement(at, goal) for at, goal in enumerate(self.request.of_form("refines"))
        )
        if not relations and self.request.constraint is None and not self.symmetric_sets:
            return False
        writer, words = self._writer("followed"), self.packing.words
        function, count = writer.function, writer.call("successors", "%state", "%buffer")
        if self._has_orbit:
            writer.call("orbit", "%state")
        with function.counting(count, function.label()) as (position, following):
            entry = function.emit(f"getelementptr [{words + 1} x i64], ptr %buffer, i64 {position}")
            writer.signal(MOVE, position)
            for name in relations:
                writer.call(name, "%state", entry)
            if self.request.constraint is not None:
                inside = function.label()
                is_outside = writer.call(self._compile_constraint(self.request.constraint), entry)
                function.unless(function.emit(f"icmp ne i64 {is_outside}, 0"), inside)
                # The state takes its successor's place. The move still counts, and leads to nothing new.
                function.write_state(self.system.variables, entry)
                number = function.cell(entry, words)
                function.store(number, function.emit(f"or i64 {function.load(number)}, {BEYOND}"))
                function.jump(following)
                function.start(inside)
            if self.symmetric_sets:
                function.unless(function.differ("%state", entry), following)
                writer.call("least", entry)
        writer.finish(count)
        return True

    def _compile_constraint(self, constraint: OverState) -> str:
        """The function gives 1 for a state outside the constraint, once it has checked its invariants."""
        writer, test = self._writer("outside"), self._predicate(constraint)
        with writer.section() as end:
            writer.require_modelled(test)
            writer.alert_if(
                test.failure, Alert(UnmodelledPath("the constraint fails", place_of(constraint.function)))
            )
            writer.function.require(test.holds, end)
            writer.leave(0)
        writer.alert_if(TRUE, Alert(Notice.CONSTRAINT_CUTS))
        self._compile_predicates(writer, Stage.AFTER_MOVE)
        writer.finish(1)
        return "outside"

    def _compile_relation(self, number: int, goal: Goal) -> str:
        states = {"%state": self.packing, "%buffer": Packing(self.system.next_variables)}
        writer = Writer(self.unit, name := f"relation{number}", states)
        for arguments in self.request.space(goal):
            test = self._predicate(goal.functions[0], arguments, is_claim=True)
            with writer.section():
                writer.require_modelled(test)
                writer.alert_if(test.is_broken, Alert(goal, Stage.AFTER_MOVE))
        writer.finish(0)
        return name

    def _compile_refinement(self, number: int, goal: Goal) -> str:
        """The abstract machine is compiled too, and is asked for a step between the two retrieved states."""
        claim, broken = self.request.claim.abstract_of(goal), Alert(goal, Stage.AFTER_MOVE)
        abstract = self.abstracts[goal] = self._system(Transitions, claim, claim.initials)
        packing = Packing(abstract.variables)
        test, row = self.system.retrieved(goal.functions[0], abstract)
        self._require_determined(goal.functions[0], test, *row)
        writer = self._writer(retrieve := f"retrieve{number}")
        writer.require_modelled(test)
        writer.alert_if(test.failure, broken)
        writer.function.write_row(packing, row, "%buffer")
        writer.finish(0)

        writer = Writer(self.unit, matches := f"matches{number}", {"%state": packing})
        moves = Matches(writer, abstract, self.request, packing)
        for step in claim.steps:
            moves.compile(step)
        writer.finish(0)

        writer = Writer(self.unit, name := f"refines{number}", {})
        function, end = writer.function, writer.function.label()
        writer.unless_armed(broken, end)
        before, after = (function.slot(f"[{packing.words} x i64]") for _ in range(2))
        writer.call(retrieve, "%state", before)
        writer.call(retrieve, "%buffer", after)
        function.unless(function.differ(before, after, packing), end)
        function.unless(function.emit(f"icmp eq i64 {writer.call(matches, before, after)}, 0"), end)
        writer.alert(broken)
        function.fall_into(end)
        writer.finish(0)
        return name
