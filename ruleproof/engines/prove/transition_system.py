"""A machine unrolled in time: a copy of its terms for each step of a run, and the run that a model shows."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.declarations.types.model import Type
from ruleproof.language.games import Action
from ruleproof.logic import FALSE, TRUE, Domain, Op, Term, integer, negate, postorder
from ruleproof.logic.evaluate import evaluate
from ruleproof.logic.rewrite import like, substitute
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim, Run
from ruleproof.project.claims.subjects import OverState
from ruleproof.runtime.literals import write
from ruleproof.solvers.queries import Model
from ruleproof.symbolic.obligations.inputs import Inputs
from ruleproof.symbolic.obligations.moves import Move, Test
from ruleproof.symbolic.obligations.refinement import Refinement, Relation
from ruleproof.symbolic.obligations.transitions import Transitions
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Refusal, Value

ROOM = Limits(length=6, unrolling=16, follows_ties=True)
_MOST_INSTANCES = 32


@dataclass
class Frame:
    """The machine's terms, over a copy of its variables for one moment of a run."""

    renaming: dict[Term, Term]
    valid: Term
    moves_on: Term
    successor: list[Term]
    unsure: Term
    broken: dict[Goal, Term]
    unshown: dict[Goal, Term]
    premises: dict[Goal, Term]

    def is_in_doubt(self, goal: Goal) -> Term:
        return logic.either(self.broken[goal], self.unshown.get(goal, FALSE))


class MachineTerms:
    """The steps and the goals of a machine, as terms over one state."""

    def __init__(self, system: Transitions, wanted: Sequence[Goal], *, has_steps: bool = True) -> None:
        self.system, self._wanted = system, wanted
        self.claim = claim = system.claim
        self.choice = logic.variable("operation", Domain(0, len(claim.operations) - 1))
        self.arguments = [system.arguments(each, f"{each.name}.") for each in claim.operations if has_steps]
        self.cuts = [*system.layout.cuts, *(cut for inputs in self.arguments for cut in inputs.layout.cuts)]
        self.unmodelled: dict[UnmodelledPath, Term] = {}
        self.broken: dict[Goal, Term] = {}
        self.further: dict[Goal, Inputs] = {}
        """A predicate may have parameters besides the states, and these are their variables."""
        self.relations: dict[Goal, list[Relation]] = {}
        """What an `each_step` or a `refines` asks of each operation, over `next_variables` too."""
        self.unshown: dict[Goal, Term] = {}
        """For those goals, the condition that a step is not shown to meet it. That spoils no other goal."""
        self.refinements: dict[Goal, Refinement] = {}
        self._goes_on: list[Term] = []
        self._premises: dict[tuple[Goal, int], Term] = {}
        self.invariants: dict[Goal, Test] = {}
        self.moves: list[Move] = []
        if has_steps:
            self._describe_steps()
        for goal in wanted:
            if goal.form == "always" and goal.subject is not None:
                inputs = system.arguments(goal.subject, f"{goal.claim}.")
                self.cuts += inputs.layout.cuts
                self.further[goal] = inputs
                self.invariants[goal] = system.predicate(goal.subject, list(inputs.values.values()))
                self.broken[goal] = self._note(inputs.valid, self.invariants[goal])
            elif goal.form in ("each_step", "refines") and has_steps:
                self._describe_relation(goal)
        self.cuts += system.assumptions.cuts
        self.callees = list(system.assumptions.relied_on)
        """The implicit functions that are taken to have results."""

    def _note(self, given: Term, test: Test) -> Term:
        """Collect the test's unmodelled paths, and return the condition that it is broken."""
        for path, when in test.unmodelled.items():
            self.unmodelled[path] = logic.either(self.unmodelled.get(path, FALSE), logic.both(given, when))
        return logic.both(given, test.is_broken)

    def _describe_steps(self) -> None:
        measure = next((goal for goal in self._wanted if goal.form == "measure"), None)
        goes_on, successors, measured = self._goes_on, [], []
        for at, (goal, operation, inputs) in enumerate(
            zip(self.claim.steps, self.claim.operations, self.arguments, strict=True)
        ):
            move = self.system.move(operation, list(inputs.values.values()))
            self.moves.append(move)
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

    def _describe_relation(self, goal: Goal) -> None:
        system, valid = self.system, TRUE
        try:
            if goal.form == "refines":
                refinement = self.refinements[goal] = Refinement(system, goal)
                relations = [refinement.of_call(inputs.values) for inputs in self.arguments]
            else:
                inputs = system.arguments(goal.functions[0], f"{goal.claim}.")
                for cut in inputs.layout.cuts:
                    raise Refusal(f"it would hold only where {cut}")
                self.further[goal], valid = inputs, inputs.valid
                test = system.predicate(goal.functions[0], list(inputs.values.values()))
                relations = [Relation(test)] * len(self.moves)
        except Refusal as refusal:
            path = UnmodelledPath(str(refusal), goal.place)
            relations = [Relation(Test(FALSE, unmodelled={path: TRUE}))] * len(self.moves)
        self.relations[goal] = relations
        steps = [
            (logic.all_of([goes_on, self.leads_to_next(at), valid]), relations[at])
            for at, goes_on in enumerate(self._goes_on)
        ]
        self.broken[goal] = logic.any_of(logic.both(taken, each.test.is_broken) for taken, each in steps)
        self.unshown[goal] = logic.any_of(logic.both(taken, each.is_unshown) for taken, each in steps)

    def leads_to_next(self, at: int) -> Term:
        """The condition that `next_variables` hold the state after this operation."""
        return logic.all_of(map(logic.equal, self.system.next_variables, self.moves[at].successor))

    def after(self, model: Model) -> Model:
        """The model with the state that its step leads to in place of its own."""
        return model | dict(zip(self.system.variables, evaluate(self.successor, model), strict=True))

    def premise(self, goal: Goal, at: int) -> Term:
        """What an invariant says of the state before this operation. Where it is not modelled, nothing."""
        if (goal, at) not in self._premises:
            tests = [(self.further[goal].valid, self.invariants[goal]), *self._instances(goal, at)]
            self._premises[goal, at] = logic.all_of(
                logic.any_of([negate(valid), test.is_unsure, test.is_certain]) for valid, test in tests
            )
        return self._premises[goal, at]

    def _instances(self, goal: Goal, at: int) -> Iterator[tuple[Term, Test]]:
        """An invariant with parameters also holds of the arguments of the operation and of each predicate."""
        if (subject := goal.subject) is None or not subject.parameters:
            return
        sources: list[tuple[OverState, Inputs]] = [(self.claim.operations[at], self.arguments[at])]
        sources += [(each.subject, inputs) for each, inputs in self.further.items() if each.subject]

        def values_of(wanted: Type) -> list[tuple[Term, Value]]:
            return [
                (inputs.valid, value)
                for owner, inputs in sources
                for name, value in inputs.values.items()
                if owner.parameters[name] == wanted and not wanted.holds_mutable
            ]

        rows = itertools.product(*map(values_of, subject.parameters.values()))
        for row in itertools.islice(rows, _MOST_INSTANCES):
            are_valid, values = zip(*row, strict=True)
            yield logic.all_of(are_valid), self.system.predicate(subject, values)


class UnrolledMachine(MachineTerms):
    def __init__(
        self, claim: MachineClaim, wanted: Sequence[Goal], budget: Budget, limits: Limits = ROOM
    ) -> None:
        super().__init__(Transitions(claim, limits, budget, is_native=False), wanted)
        self._instantiated = {goal: self._at_each_call(goal) for goal in self.invariants if self.relations}
        self.frames: list[Frame] = []
        self.starts = self._starts()
        """For each initial state, the condition that a run starts there."""

    def _at_each_call(self, goal: Goal) -> Term:
        """What a goal about steps may assume of an invariant. A free choice in it is left out."""
        premises = [self.premise(goal, at) for at in range(len(self.moves))]
        return TRUE if self.system.picks_in(premises) else logic.all_of(premises)

    def frame(self, at: int) -> Frame:
        while len(self.frames) <= at:
            ties = map(logic.equal, self.system.next_variables if self.relations else (), self.successor)
            moves_on = logic.all_of([self.moves_on, *ties])
            fixed = [self.system.valid, moves_on, logic.any_of(self.unmodelled.values())]
            tables = self.broken, self.unshown, self._instantiated
            roots = [*fixed, *(term for table in tables for term in table.values()), *self.successor]
            free = [term for term in postorder([*roots, *self.system.variables]) if term.op is Op.VARIABLE]
            renaming = {term: like(term, term.data + "'" * len(self.frames)) for term in free}
            # An invariant is assumed at the very arguments at which it is to be shown in the next state.
            renaming |= {term: term for inputs in self.further.values() for term in inputs.variables}
            valid, moves_on, unsure, *rest = substitute(roots, renaming)
            terms = iter(rest)
            renamed = [{goal: next(terms) for goal in table} for table in tables]
            self.frames.append(Frame(renaming, valid, moves_on, list(terms), unsure, *renamed))
        return self.frames[at]

    def _state(self, at: int) -> list[Term]:
        return [self.frame(at).renaming[variable] for variable in self.system.variables]

    def path(self, length: int) -> Term:
        """Return the condition that the first frames are valid states, joined by so many steps."""
        parts = [self.frame(0).valid]
        for at in range(length):
            frame = self.frame(at)
            parts += [
                frame.moves_on,
                self.frame(at + 1).valid,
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

    def not_inductive(self) -> Term:
        """Return the condition that a goal fails initially, or after one step from a state where all hold."""
        before, after = (
            logic.any_of([each.unsure, *map(each.is_in_doubt, each.broken)])
            for each in map(self.frame, (0, 1))
        )
        at_the_start = logic.all_of([logic.any_of(self.starts), self.path(0), before])
        return logic.either(at_the_start, logic.all_of([self.path(1), negate(before), after]))

    def unmodelled_at(self, depth: int, model: Model) -> UnmodelledPath:
        """Return the unmodelled path that the model's run takes at this depth."""
        hits = evaluate(self.unmodelled.values(), self.seen_from(depth, model))
        return next(path for path, is_hit in zip(self.unmodelled, hits, strict=True) if is_hit)

    def seen_from(self, at: int, model: Model) -> Model:
        """Return one frame of the model, over the machine's own variables."""
        return {own: model[copy] for own, copy in self.frame(at).renaming.items() if copy in model}

    def run(self, goal: Goal, depth: int, model: Model) -> Run:
        """Return the model's run, which breaks the goal at this depth."""
        starts = zip(self.claim.initials, evaluate(self.starts, model), strict=True)
        views = [self.seen_from(at, model) for at in range(depth + 1)]
        actions = []
        for values in views[:-1] if goal.form == "always" else views:
            [chosen] = evaluate([self.choice], values)
            arguments = self.arguments[chosen].concrete(values)
            actions.append(Action(self.claim.operations[chosen].function, tuple(arguments.values())))
        run = Run(next(state for state, is_it in starts if is_it), tuple(actions))
        if goal in self.further:
            run = replace(run, rows=(tuple(self.further[goal].concrete(views[-1]).values()),))
        states = tuple(write(self.system.concrete(each)) for each in views[1:])
        picks = tuple(text for each in views for text in self.system.picks(each))
        return replace(run, states=states, picks=picks)
