"""Compiles the calls of a machine's operations.

An operation with few choices of listed arguments gets code of its own for each, in which most terms fold
away. Any other is compiled once, with its arguments as run-time values of a loop. An argument that is drawn
from the state is always the value of a loop.
"""

from __future__ import annotations

import bisect
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial

from ruleproof import logic
from ruleproof.engines.explore.alerts import Alert, Caveat, Notice, Stage, unreliable
from ruleproof.engines.explore.kernels.states import ENDS
from ruleproof.engines.explore.lowering import WORD
from ruleproof.engines.explore.memo import Memo
from ruleproof.engines.explore.packing import Packing
from ruleproof.engines.explore.request import Request
from ruleproof.engines.explore.writer import Writer
from ruleproof.language.games import Action
from ruleproof.logic import FALSE, TRUE, Domain, Term, negate, postorder
from ruleproof.logic.connectives import consequences
from ruleproof.logic.term import by_age
from ruleproof.project.claims.goals import Goal
from ruleproof.runtime.enumeration import Values
from ruleproof.symbolic.datamodel.interned import HANDLES, Box
from ruleproof.symbolic.obligations.calls import LONGEST_RANGE, Calls
from ruleproof.symbolic.obligations.drawing import Draw, Drawer
from ruleproof.symbolic.obligations.moves import Move, Test
from ruleproof.symbolic.obligations.transitions import Transitions
from ruleproof.symbolic.state.unions import choose
from ruleproof.symbolic.state.values import UNORDERED, Refusal, Value

_MOST_SPECIALIZED_MOVES, _MOST_SPECIALIZED_DRAWS = 128, 8
_MOST_SPECIALIZED_TERMS = 20_000
_MOST_OUTCOMES = 4096
_MOST_SUCCESSORS = 1 << 22
_LONGEST_RANGE_OF_A_PARTIAL_SEARCH = 128

Number = Callable[[], str]
"""Emits the code for the number of a move, which is not always needed."""


@dataclass
class Call:
    """An operation's call with some listed arguments, for each value of the drawn ones."""

    goal: Goal
    move: Move | None
    """None if there is never anything to draw."""
    draws: Sequence[Draw] = ()
    label: tuple[Test, list[Term]] = field(default_factory=lambda: (Test(TRUE), []))


class _Moves(ABC):
    def __init__(self, writer: Writer, system: Transitions, request: Request, packing: Packing) -> None:
        self.writer, self.system, self.request, self.packing = writer, system, request, packing
        self.first_moves = [0]
        """This has the number of each operation's first move, and ends with the count of all moves."""
        self.most_successors = 0
        self.drawers: dict[Goal, Drawer] = {}

    def calls(self, goal: Goal) -> Calls:
        return self.request.calls(goal, self.system.claim)

    def compile(self, goal: Goal) -> None:
        calls, first, writer = self.calls(goal), self.first_moves[-1], self.writer
        space = calls.listed
        self.first_moves.append(first + space.count)
        if calls.sources:
            longest = _LONGEST_RANGE_OF_A_PARTIAL_SEARCH if self.request.cuts else LONGEST_RANGE
            self.drawers[goal] = Drawer(self.system, calls, longest)
        if (specialized := self._specialized(goal)) is not None:
            for at, call in enumerate(specialized):
                with writer.section() as end:
                    self.most_successors += self._compile_specialized(call, first + at, end)
            return
        digits = [
            logic.variable(name, Domain(0, len(column) - 1))
            for name, column in zip(calls.operation.parameters, space.columns, strict=True)
        ]
        call = self._call(goal, list(map(choose, digits, space.columns)))
        with writer.section():
            if call.move is not None and not call.draws:
                self._hoist(call.move, [*digits, *self.system.picks_in(call.move.roots)])
            with self._counting(digits, space.count) as (index, following):
                number = writer.function.emit(f"add i64 {index}, {first}")
                self.most_successors += space.count * self._compile_draws(call, number, following)
        if self.most_successors > _MOST_SUCCESSORS:
            raise Refusal(f"{calls.operation.name} has too many calls to try in one state")

    def _compile_specialized(self, call: Call, number: int, end: str) -> int:
        return self._compile_draws(call, str(number), end)

    def _specialized(self, goal: Goal) -> list[Call] | None:
        space, found, size = self.calls(goal).listed, [], 0
        if space.count > (_MOST_SPECIALIZED_DRAWS if goal in self.drawers else _MOST_SPECIALIZED_MOVES):
            return None
        for arguments in space:
            found.append(call := self._call(goal, arguments))
            if (move := call.move) is not None:
                size += len(
                    postorder([move.enabled.holds, move.body.failure, *move.successor], self.packing.fields)
                )
            if size > _MOST_SPECIALIZED_TERMS and space.count > 1:
                return None
        return found

    def _call(self, goal: Goal, listed: Sequence[Value] | Values) -> Call:
        operation = self.calls(goal).operation
        if (drawer := self.drawers.get(goal)) is None:
            return Call(goal, self.system.move(operation, listed))
        draws, arguments, given = drawer.draw(listed)
        if arguments is None:
            return Call(goal, None, draws)
        return Call(
            goal, self.system.move(operation, arguments, given), draws, drawer.label(arguments, given)
        )

    @contextmanager
    def _counting(self, digits: list[Term], count: int) -> Iterator[tuple[str, str]]:
        function = self.writer.function
        with function.counting(count, function.label()) as (index, following):
            rest = index
            for digit in (each for each in reversed(digits) if not each.is_constant):
                function.known[digit] = function.emit(f"urem i64 {rest}, {digit.domain.size}")
                rest = function.emit(f"udiv i64 {rest}, {digit.domain.size}")
            yield index, following

    def _hoist(self, move: Move, digits: list[Term]) -> None:
        """Compute the parts of the precondition that do not depend on the digits, ahead of their loop."""
        varying = set(digits)
        for term in postorder([move.enabled.holds]):
            if any(arg in varying for arg in term.args):
                varying.add(term)
                self.writer.function.prepare(term, varying)

    def _compile_draws(self, call: Call, number: str, skip_to: str) -> int:
        """Compile a loop for each draw, and give the most successors that they can make."""
        function, most = self.writer.function, 1
        with ExitStack() as loops:
            for draw in call.draws:
                self._doubted(call.goal, draw)
                self._require(call.goal, draw, draw.guard, skip_to)
                self._require(call.goal, draw, draw.gathering, skip_to)
                for each in (term for root in draw.bindings.values() for term in root.args[1:]):
                    function.value(each)
                stop = function.at(draw.count, WORD)
                index, skip_to = loops.enter_context(function.counting(stop, function.label()))
                function.known.setdefault(draw.position, index)
                function.known.update({each: function.at(term, WORD) for each, term in draw.bindings.items()})
                self._require(call.goal, draw, draw.item, skip_to)
                most *= int(draw.count.domain.high)
            return 0 if call.move is None else most * self._compile_outcomes(call, number, skip_to)

    def _require(self, goal: Goal, draw: Draw, test: Test, skip_to: str) -> None:
        """Where a source fails or is not modelled, the search starts again without it."""
        operation = self.calls(goal).operation
        roots = [test.holds, test.failure, test.is_unsure, draw.count]
        if self.system.picks_in(roots):
            test = Test(FALSE, TRUE)
        for path, when in test.unmodelled.items():
            cause = path if path.is_limit else unreliable(operation, f"in {draw.source.text}, {path.reason}")
            self.writer.alert_if(when, Alert(cause))
        self.writer.alert_if(
            test.failure, Alert(unreliable(operation, f"{draw.source.text} fails in some state"))
        )
        self.writer.function.require(test.holds, skip_to)

    def _compile_outcomes(self, call: Call, number: str, skip_to: str) -> int:
        """Compile the move for each outcome of its free choices, under one number, and count the outcomes."""
        assert call.move is not None
        if not (picks := self.system.picks_in(call.move.roots)):
            self._compile_move(call, call.move, number, skip_to, None)
            return 1
        count: int = math.prod(each.domain.size for each in picks)
        if count > _MOST_OUTCOMES or self.request.keeps_graph:
            raise Refusal(f"{call.goal.claim.split()[0]} can choose in more ways than are compiled")
        first = self.writer.count if self.system.choices.ties.issuperset(picks) else None
        with self._counting(picks, count) as (_, following):
            self._compile_move(call, call.move, number, following, first)
        return count

    def _require_enabled(self, move: Move, skip_to: str) -> None:
        # Most moves fail one of the first tests. They leave before anything asks whether a later one raises.
        matters = logic.any_of([move.enabled.holds, move.enabled.failure, move.enabled.is_unsure])
        if matters is not move.enabled.holds:
            first_tests = sorted(consequences(matters) - {matters}, key=by_age)
            self.writer.function.require(logic.all_of(first_tests), skip_to)
        self.writer.require_modelled(move.enabled)

    @abstractmethod
    def _doubted(self, goal: Goal, draw: Draw) -> None: ...

    @abstractmethod
    def _compile_move(self, call: Call, move: Move, number: str, skip_to: str, first: str | None) -> None:
        """`first` is the position of the first successor of this call, if its outcomes may repeat."""


class Successors(_Moves):
    """Checks each call, and writes its successor and its number to the buffer.

    A call with drawn arguments is numbered by a label, which is interned, and so is the same in every state.
    """

    def __init__(self, writer: Writer, system: Transitions, request: Request, packing: Packing) -> None:
        super().__init__(writer, system, request, packing)
        self.listed_moves = sum(self.calls(goal).listed.count for goal in system.claim.steps)
        self._number = logic.variable("the number of a move", HANDLES)
        self._labels: dict[Goal, Box] = {}
        self._memo = Memo(writer, packing)

    def compile(self, goal: Goal) -> None:
        super().compile(goal)
        self.writer.signal(ENDS + len(self.first_moves) - 2, self.writer.count)

    def _compile_specialized(self, call: Call, number: int, end: str) -> int:
        move, writer = call.move, self.writer
        if move is None or call.draws or not self._memo.pays_for(move) or self.system.picks_in(move.roots):
            return super()._compile_specialized(call, number, end)

        def write(callee: Writer, done: str) -> None:
            self.writer = callee
            self._compile_draws(call, str(number), done)
            self.writer = writer

        self._memo.compile(move, number, write, end)
        return 1

    def action(self, move: int) -> Action:
        pools, drawn = self.writer.unit.pools, {}
        if (handle := move - self.listed_moves) >= 0:
            row = pools.labels.cells + handle + 1
            goal = self._goal_of(
                row[0] & HANDLES.high
            )  # A label starts with the number of its listed arguments.
            packing = pools.packing(self._labels[goal])
            values = pools.unpack(packing, row.read(packing.words))
            move, drawn = values[self._number], self.drawers[goal].arguments_in(values)
        goal = self._goal_of(move)
        calls = self.calls(goal)
        listed = calls.listed[move - self.first_moves[self.system.claim.steps.index(goal)]]
        named = dict(zip(calls.operation.parameters, listed, strict=True)) | drawn
        return Action(calls.operation.function, tuple(named.values()))

    def _goal_of(self, move: int) -> Goal:
        return self.system.claim.steps[bisect.bisect_right(self.first_moves, move) - 1]

    def _numbered(self, call: Call, number: str) -> str:
        if not call.draws:
            return number
        function, pools = self.writer.function, self.writer.unit.pools
        if call.goal not in self._labels:
            contents = [self._number, *self.drawers[call.goal].shape.variables]
            self._labels[call.goal] = Box(self._number, contents, True)
        result, end = function.slot("i64"), function.label()
        function.store(result, 0)
        function.unless(function.emit(f"icmp ne i64 {function.field_of(pools.labels, 'is_open')}, 0"), end)
        with function.region():
            function.known[self._number] = number
            function.store(result, function.intern(self._labels[call.goal], [self._number, *call.label[1]]))
        function.fall_into(end)
        return function.emit(f"add i64 {function.load(result)}, {self.listed_moves}")

    def _doubted(self, goal: Goal, draw: Draw) -> None:
        """Where the arguments can be listed instead, that shows whether a precondition really raises."""
        calls = self.calls(goal)
        text = f"a precondition may raise before {draw.source.text}; icontract checks the lowest first"
        is_listed = calls.can_be_listed
        self.writer.alert_if(
            draw.doubt, Alert(unreliable(calls.operation, text) if is_listed else Caveat((goal,), text))
        )

    def _compile_outcomes(self, call: Call, number: str, skip_to: str) -> int:
        assert call.move is not None
        if len(ways := self.system.ways(call.move.enabled)) > 1:
            holds = [each.holds for each in ways]
            goals = tuple(goal for goal in self.request.goals if goal.is_liveness or goal.form == "deadlock")
            caveat = Caveat(
                goals, f"the order of a set decides whether {call.goal.claim.split()[0]} is enabled"
            )
            differ = logic.both(logic.any_of(holds), negate(logic.all_of(holds)))
            self.writer.alert_if(TRUE if self.system.picks_in([differ]) else differ, Alert(caveat))
        return super()._compile_outcomes(call, number, skip_to)

    def _compile_move(self, call: Call, move: Move, number: str, skip_to: str, first: str | None) -> None:
        writer, function = self.writer, self.writer.function
        failure, numbered = Alert(call.goal, Stage.IN_MOVE), partial(self._numbered, call, number)
        self._require_enabled(move, skip_to)
        writer.require_modelled(call.label[0])
        writer.alert_if(move.enabled.failure, failure, numbered, skip_to)
        function.require(move.enabled.holds, skip_to)
        writer.require_modelled(move.body)
        writer.alert_if(move.body.failure, failure, numbered, skip_to)
        for measure in self.request.of_form("measure"):
            writer.require_modelled(move.measure)
            writer.alert_if(move.measure.is_broken, Alert(measure, Stage.IN_MOVE), numbered)
        size = writer.count
        function.write_state(move.successor, entry := self._entry(size))
        if first is not None:
            with function.counting(size, function.label(), first) as (earlier, _):
                function.unless(function.differ(self._entry(earlier), entry), skip_to)
        function.store(function.cell(entry, self.packing.words), numbered())
        writer.count = function.emit(f"add i64 {size}, 1")

    def _entry(self, position: str) -> str:
        entry = f"[{self.packing.words + 1} x i64]"
        return self.writer.function.emit(f"getelementptr {entry}, ptr %buffer, i64 {position}")


class Matches(_Moves):
    """Gives 1 as soon as a call leads to the state in the buffer. A call that fails is no step."""

    def _doubted(self, goal: Goal, draw: Draw) -> None:
        """A precondition that raises enables nothing."""

    def _compile_move(self, call: Call, move: Move, number: str, skip_to: str, first: str | None) -> None:
        writer, function = self.writer, self.writer.function
        if not self.system.choices.ties.isdisjoint(
            self.system.picks_in(move.roots)
        ):  # It may not be free to choose.
            raise Refusal(f"in {self.system.claim.name}, {UNORDERED}")
        self._require_enabled(move, skip_to)
        function.require(logic.both(move.enabled.holds, negate(move.enabled.failure)), skip_to)
        writer.require_modelled(move.body)
        function.require(negate(move.body.failure), skip_to)
        function.write_state(move.successor, successor := function.slot(f"[{self.packing.words} x i64]"))
        function.unless(
            function.emit(f"xor i1 {function.differ(successor, '%buffer', self.packing)}, true"), skip_to
        )
        writer.leave(1)


class Troubles(_Moves):
    """Raises an alert wherever a call fails or is not modelled, and does nothing else."""

    def _doubted(self, goal: Goal, draw: Draw) -> None:
        self.writer.alert_if(draw.doubt, Alert(Notice.RENAMING_FAILS))

    def _compile_move(self, call: Call, move: Move, number: str, skip_to: str, first: str | None) -> None:
        self.writer.require_modelled(move.enabled)
        self.writer.alert_if(move.enabled.failure, Alert(Notice.RENAMING_FAILS))
        self.writer.function.require(move.enabled.holds, skip_to)
        for test in (move.body, move.measure):
            self.writer.require_modelled(test)
            self.writer.alert_if(test.failure, Alert(Notice.RENAMING_FAILS))
