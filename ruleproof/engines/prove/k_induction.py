"""A machine's goals by k-induction (Sheeran, Singh and Stålmarck), with bounded search as its base.

For k = 0, 1, 2, …: look for a failure exactly k steps from an initial state; then ask whether k + 1
states that meet the goals can be followed by one that does not. Goals help each other, and one
that does not go through is dropped from the hypothesis, as in Houdini. A step that fails, or that
the evaluator cannot follow, spoils every proof, since nothing is known about what comes after it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ruleproof import logic
from ruleproof.budget import Budget, Deadline, OutOfTime
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.functions import with_their_callees
from ruleproof.language.games import Action
from ruleproof.logic import FALSE, Domain, Op, Term, integer, negate, postorder
from ruleproof.logic.evaluate import evaluate
from ruleproof.logic.rewrite import like, substitute
from ruleproof.project.claims.machines import Goal, MachineClaim, Run
from ruleproof.runtime.literals import write
from ruleproof.solvers.portfolio import Undecided
from ruleproof.solvers.queries import Model
from ruleproof.solvers.solver import satisfy
from ruleproof.symbolic.obligations.inputs import Inputs
from ruleproof.symbolic.obligations.transitions import Test, Transitions
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict

DEEPEST = 24
_PATIENCE = 20.0
"""Seconds after which the search stops going deeper."""


def prove_machine(
    claim: MachineClaim, goals: Sequence[Goal], deadline: Deadline, depth: int | None = None
) -> dict[Goal, Finding]:
    """Findings for `goals`, and for any step that fails on the way."""
    try:
        induction = _Induction(claim, goals, deadline)
        findings = induction.run(DEEPEST if depth is None else depth)
        callees = induction.system.assumptions.relied_on
        return dict(zip(findings, with_their_callees(findings.values(), callees, deadline), strict=True))
    except Refusal as refusal:
        return dict.fromkeys(
            goals, Finding(Verdict.UNSUPPORTED, UnmodelledPath(str(refusal), claim.place).text)
        )
    except OutOfTime:
        return dict.fromkeys(goals, Finding(Verdict.UNKNOWN, deadline.excuse))


def one_step_of(claim: MachineClaim, goal: Goal, deadline: Deadline) -> tuple[Term, list[str]]:
    """The condition that induction over one step does not prove the goal, and the limits of that."""
    induction = _Induction(claim, [goal], deadline)
    return induction.doubt_after_one_step(), induction.cuts


@dataclass
class _Frame:
    """The machine's terms, over a copy of its variables for one moment of a run."""

    renaming: dict[Term, Term]
    valid: Term
    moves_on: Term
    successor: list[Term]
    unsure: Term
    broken: dict[Goal, Term]


class _Induction:
    def __init__(self, claim: MachineClaim, wanted: Sequence[Goal], deadline: Deadline) -> None:
        self.claim, self.wanted, self.deadline = claim, wanted, deadline
        self.system = system = Transitions(
            claim, Limits(length=6, unrolling=16), Budget(deadline), is_native=False
        )
        self.choice = logic.variable("operation", Domain(0, len(claim.operations) - 1))
        self.arguments = [system.arguments(each, f"{each.name}.") for each in claim.operations]
        self.cuts = [*system.layout.cuts, *(cut for inputs in self.arguments for cut in inputs.layout.cuts)]
        self.unmodelled: dict[UnmodelledPath, Term] = {}
        self.broken: dict[Goal, Term] = {}
        self.further: dict[Goal, Inputs] = {}
        """The parameters of each invariant after the state."""
        self._describe_steps()
        for goal in wanted:
            if goal.form == "always" and goal.subject is not None:
                inputs = system.arguments(goal.subject, f"{goal.claim}.")
                self.cuts += inputs.layout.cuts
                self.further[goal] = inputs
                self.broken[goal] = self._note(
                    inputs.valid, system.predicate(goal.subject, list(inputs.values.values()))
                )
        self.cuts += system.assumptions.cuts
        self.frames: list[_Frame] = []
        self.findings: dict[Goal, Finding] = {}

    def _note(self, given: Term, test: Test) -> Term:
        """Collect the test's unmodelled, and give the condition that it is broken."""
        for path, when in test.unmodelled.items():
            self.unmodelled[path] = logic.either(self.unmodelled.get(path, FALSE), logic.both(given, when))
        return logic.both(given, test.is_broken)

    def _describe_steps(self) -> None:
        measure = next((goal for goal in self.wanted if goal.form == "measure"), None)
        goes_on, successors, measured = [], [], []
        for at, (goal, operation, inputs) in enumerate(
            zip(self.claim.steps, self.claim.operations, self.arguments, strict=True)
        ):
            move = self.system.move(operation, list(inputs.values.values()))
            chosen = logic.both(logic.equal(self.choice, integer(at)), inputs.valid)
            self._note(chosen, move.enabled)
            enabled = logic.both(chosen, move.enabled.is_certain)
            self.broken[goal] = logic.either(
                logic.both(chosen, move.enabled.failure), self._note(enabled, move.body)
            )
            goes_on.append(logic.both(enabled, move.body.is_certain))
            successors.append(move.successor)
            if measure is not None:
                measured.append(self._note(goes_on[-1], move.measure))
        if measure is not None:
            self.broken[measure] = logic.any_of(measured)
        self.moves_on = logic.any_of(goes_on)
        self.successor = [logic.select(self.choice, column) for column in zip(*successors, strict=True)]

    def _frame(self, at: int) -> _Frame:
        while len(self.frames) <= at:
            fixed = [self.system.valid, self.moves_on, logic.any_of(self.unmodelled.values())]
            roots = [*fixed, *self.broken.values(), *self.successor]
            free = [term for term in postorder([*roots, *self.system.variables]) if term.op is Op.VARIABLE]
            renaming = {term: like(term, term.data + "'" * len(self.frames)) for term in free}
            valid, moves_on, unsure, *rest = substitute(roots, renaming)
            broken = dict(zip(self.broken, rest, strict=False))
            self.frames.append(_Frame(renaming, valid, moves_on, rest[len(broken) :], unsure, broken))
        return self.frames[at]

    def _state(self, at: int) -> list[Term]:
        return [self._frame(at).renaming[variable] for variable in self.system.variables]

    def _path(self, length: int) -> Term:
        parts = [self._frame(0).valid]
        for at in range(length):
            frame = self._frame(at)
            parts += [
                frame.moves_on,
                self._frame(at + 1).valid,
                *map(logic.equal, self._state(at + 1), frame.successor),
            ]
        return logic.all_of(parts)

    def _starts(self) -> list[Term]:
        rows = [self.system.row_of(state) for state in self.claim.initials]
        if any(row is None for row in rows):
            raise Refusal(
                "an initial state is larger than the prover's limits; bound its collections with MaxLen"
            )
        return [logic.all_of(map(logic.equal, self._state(0), map(integer, row or ()))) for row in rows]

    def run(self, deepest: int) -> dict[Goal, Finding]:
        starts = self._starts()
        patience = self.deadline.within(_PATIENCE)
        rest = Finding(Verdict.UNKNOWN, self.deadline.excuse)
        try:
            for depth in range(deepest + 1):
                deadline = patience if depth else self.deadline
                if (stop := self._search(depth, starts, deadline)) is not None:
                    rest = stop
                    break
                notes = "".join(f"; {cut}" for cut in self.cuts)
                rest = Finding(
                    Verdict.BOUNDED, f"holds for {depth} steps, and is not {depth + 1}-inductive{notes}"
                )
                self._induct(depth + 1, deadline)
                if all(goal in self.findings for goal in self.wanted):
                    break
        except OutOfTime:
            pass
        except Undecided as undecided:
            rest = rest if rest.verdict is Verdict.BOUNDED else Finding(Verdict.UNKNOWN, str(undecided))
        refuted = {goal: found for goal, found in self.findings.items() if found.verdict is Verdict.REFUTED}
        return {**{goal: self.findings.get(goal, rest) for goal in self.wanted}, **refuted}

    def doubt_after_one_step(self) -> Term:
        before, after = (
            logic.any_of([each.unsure, *each.broken.values()]) for each in map(self._frame, (0, 1))
        )
        at_the_start = logic.all_of([logic.any_of(self._starts()), self._path(0), before])
        return logic.either(at_the_start, logic.all_of([self._path(1), negate(before), after]))

    def _open(self) -> list[Goal]:
        return [goal for goal in self.broken if goal not in self.findings]

    def _search(self, depth: int, starts: list[Term], deadline: Deadline) -> Finding | None:
        """Look for failures at this depth. Gives the finding for all open goals if the search must stop."""
        frame, reached = self._frame(depth), logic.both(logic.any_of(starts), self._path(depth))
        while (
            model := satisfy(
                logic.both(reached, logic.any_of(map(frame.broken.__getitem__, self._open()))),
                deadline,
                small=True,
            )
        ) is not None:
            hits = evaluate(map(frame.broken.__getitem__, self._open()), model)
            goal = min(
                (goal for goal, is_hit in zip(self._open(), hits, strict=True) if is_hit),
                key=lambda g: g.form != "always",
            )
            run = self._run(model, starts, depth + (goal.form != "always"))
            if goal in self.further:
                run = replace(
                    run, rows=(tuple(self.further[goal].concrete(self._seen_from(depth, model)).values()),)
                )
            views = [self._seen_from(at, model) for at in range(depth + 1)]
            states = tuple(write(self.system.concrete(each)) for each in views[1:])
            picks = tuple(text for each in views for text in self.system.picks(each))
            self.findings[goal] = Finding(Verdict.REFUTED, run=replace(run, states=states, picks=picks))
            if goal.form == "step" or self.claim.meant_to_fail:
                return Finding(Verdict.UNKNOWN, "the search stopped at a failure")
        if (model := satisfy(logic.both(reached, frame.unsure), deadline)) is None:
            return None
        hits = evaluate(self.unmodelled.values(), self._seen_from(depth, model))
        path = next(path for path, is_hit in zip(self.unmodelled, hits, strict=True) if is_hit)
        if path.is_limit and depth:
            return Finding(Verdict.BOUNDED, f"holds for {depth - 1} steps; the limit: {path.text}")
        return Finding(Verdict.UNKNOWN if path.is_limit else Verdict.UNSUPPORTED, path.text)

    def _induct(self, length: int, deadline: Deadline) -> None:
        if self.cuts:
            return
        candidates, last = self._open(), self._frame(length)
        lemmas = [goal for goal, found in self.findings.items() if found.verdict is Verdict.PROVED]
        while any(goal in self.wanted for goal in candidates):
            sound = [
                negate(self._frame(at).broken[goal])
                for at in range(length)
                for goal in (*candidates, *lemmas)
            ]
            sound += [negate(self._frame(at).unsure) for at in range(length)]
            failures = [last.broken[goal] for goal in candidates]
            model = satisfy(
                logic.all_of([self._path(length), *sound, logic.any_of([last.unsure, *failures])]), deadline
            )
            if model is None:
                self.findings.update(
                    dict.fromkeys(candidates, Finding(Verdict.PROVED, f"{length}-inductive"))
                )
                return
            is_unsure, *hits = evaluate([last.unsure, *failures], model)
            if is_unsure or any(
                is_hit and goal.form == "step" for goal, is_hit in zip(candidates, hits, strict=True)
            ):
                return
            candidates = [goal for goal, is_hit in zip(candidates, hits, strict=True) if not is_hit]

    def _seen_from(self, at: int, model: Model) -> Model:
        return {own: model[copy] for own, copy in self._frame(at).renaming.items() if copy in model}

    def _run(self, model: Model, starts: list[Term], length: int) -> Run:
        initial = next(
            state for state, is_it in zip(self.claim.initials, evaluate(starts, model), strict=True) if is_it
        )
        actions = []
        for at in range(length):
            values = self._seen_from(at, model)
            [chosen] = evaluate([self.choice], values)
            arguments = self.arguments[chosen].concrete(values)
            actions.append(Action(self.claim.operations[chosen].function, tuple(arguments.values())))
        return Run(initial, tuple(actions))
