"""A machine's predicates as tests that native code can make."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ruleproof import logic
from ruleproof.declarations.sources import place_of
from ruleproof.engines.explore.alerts import Alert, Stage
from ruleproof.engines.explore.request import Request
from ruleproof.engines.explore.writer import Writer
from ruleproof.logic import Term, negate
from ruleproof.project.claims.subjects import OverState
from ruleproof.symbolic.obligations.moves import Test
from ruleproof.symbolic.obligations.transitions import Transitions
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.values import UNORDERED, Refusal


@dataclass(frozen=True)
class Predicates:
    system: Transitions
    request: Request

    def test(self, subject: OverState, arguments: Sequence[Any] = (), *, is_claim: bool = False) -> Test:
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
        self.require_determined(subject, test)
        return test

    def require_determined(self, subject: OverState, test: Test, *values: Term) -> None:
        if self.system.picks_in([test.holds, test.failure, test.is_unsure, *values]):
            raise Refusal(f"{subject.name} makes a free choice; state it for all the options, with all(…)")

    def compile_state_goals(self, writer: Writer, stage: Stage) -> None:
        for goal in self.request.of_form("always", "reachable"):
            assert goal.subject is not None
            for at, arguments in enumerate(self.request.space(goal)):
                test = self.test(goal.subject, arguments, is_claim=goal.form == "always")
                with writer.section():
                    writer.require_modelled(test)
                    writer.alert_if(
                        test.is_broken if goal.form == "always" else test.failure, Alert(goal, stage)
                    )
                    if goal.form == "reachable":
                        writer.alert_if(test.is_certain, Alert(goal, stage, reached=at))
