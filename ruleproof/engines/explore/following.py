"""Compiles the second pass over a state's successors, once they are all made.

It checks the goals about steps, drops what is outside the constraint, and renames the rest.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol, TypeVar

from ruleproof import logic
from ruleproof.declarations.sources import place_of
from ruleproof.engines.explore.alerts import Alert, Notice, Stage
from ruleproof.engines.explore.kernels.edges import BEYOND
from ruleproof.engines.explore.kernels.states import MOVE
from ruleproof.engines.explore.moves import Matches, Troubles
from ruleproof.engines.explore.packing import Packing
from ruleproof.engines.explore.predicates import Predicates
from ruleproof.engines.explore.symmetry import (
    compile_orbit,
    compile_renaming,
    require_equivariance,
    sets_to_rename,
)
from ruleproof.engines.explore.writer import Unit, Writer
from ruleproof.logic import TRUE
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import OverState
from ruleproof.symbolic.obligations.equivariance import Equivariance
from ruleproof.symbolic.obligations.transitions import Transitions
from ruleproof.symbolic.state.events import UnmodelledPath

T = TypeVar("T", bound=Transitions)


class Translator(Protocol):
    def __call__(self, kind: type[T], claim: MachineClaim, initials: Sequence[Any]) -> T:
        """Give a machine's terms, in a layout that shares its pools with the others."""


class Following:
    def __init__(self, unit: Unit, predicates: Predicates, packing: Packing, translator: Translator) -> None:
        self.unit, self._predicates, self.packing, self._system = unit, predicates, packing, translator
        self.system, self.request = predicates.system, predicates.request
        self.symmetric_sets = sets_to_rename(self.request)
        self.abstracts: dict[Goal, Transitions] = {}

    def _writer(self, name: str) -> Writer:
        return Writer(self.unit, name, {"%state": self.packing})

    def compile(self) -> bool:
        """Write `@followed`, which calls `@successors` first. Give False if there is nothing for it to do."""
        has_orbit = bool(self.symmetric_sets) and self._compile_symmetry()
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
        if has_orbit:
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
        writer, test = self._writer("outside"), self._predicates.test(constraint)
        with writer.section() as end:
            writer.require_modelled(test)
            writer.alert_if(
                test.failure, Alert(UnmodelledPath("the constraint fails", place_of(constraint.function)))
            )
            writer.function.require(test.holds, end)
            writer.leave(0)
        writer.alert_if(TRUE, Alert(Notice.CONSTRAINT_CUTS))
        self._predicates.compile_state_goals(writer, Stage.AFTER_MOVE)
        writer.finish(1)
        return "outside"

    def _compile_relation(self, number: int, goal: Goal) -> str:
        states = {"%state": self.packing, "%buffer": Packing(self.system.next_variables)}
        writer = Writer(self.unit, name := f"relation{number}", states)
        for arguments in self.request.space(goal):
            test = self._predicates.test(goal.functions[0], arguments, is_claim=True)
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
        self._predicates.require_determined(goal.functions[0], test, *row)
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
                test = self._predicates.test(goal.functions[0], arguments, is_claim=True)
                with writer.section():
                    writer.alert_if(logic.either(test.failure, test.is_unsure), Alert(Notice.RENAMING_FAILS))
        writer.finish(0)
        compile_orbit(self.unit, self.packing, sets, "calm")
        return True
