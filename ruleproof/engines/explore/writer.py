"""Writes one function of a compiled machine, with its checks. All have the same three parameters."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from ruleproof.engines.explore.alerts import Alert, Stage
from ruleproof.engines.explore.kernels.states import ALERT, GAVE_UP, MOVE
from ruleproof.engines.explore.lowering import Module
from ruleproof.engines.explore.packing import Packing
from ruleproof.engines.explore.pools import Pools
from ruleproof.engines.explore.state_functions import StateFunction
from ruleproof.logic import FALSE, Term
from ruleproof.symbolic.obligations.moves import Test

_LONGEST_PART = 1500
"""A function is a chain of tail calls of parts this long, as LLVM's time grows faster than a function."""

_PARAMETERS = "ptr noalias %state, ptr noalias %buffer, i64 %size, ptr noalias %control"


@dataclass
class Unit:
    """What the functions of one compiled machine share."""

    first_flag: int
    """The signal that says whether the first alert is armed."""
    module: Module = field(default_factory=Module)
    pools: Pools = field(default_factory=Pools)
    alerts: dict[Alert, int] = field(default_factory=dict)

    def number(self, alert: Alert) -> int:
        return self.alerts.setdefault(alert, len(self.alerts))


class Writer:
    """The function is `@name(state, buffer, control)`. It gives -1 at an alert."""

    def __init__(self, unit: Unit, name: str, states: Mapping[str, Packing]) -> None:
        self.unit, self._name, self._states, self._parts = unit, name, states, 0
        self._open()

    def _open(self) -> None:
        self.function = StateFunction(self.unit.module, self.unit.pools, self._states)
        self._size = self.function.slot("i64")
        self.function.store(self._size, "%size")

    def _close(self, result: int | str, attributes: str = "") -> None:
        self.function.lines.append(f"ret i64 {result}")
        self.function.finish(f"internal i64 @{self._name}.{self._parts}({_PARAMETERS}) noinline {attributes}")
        self._parts += 1

    def finish(self, result: int | str, *, is_rare: bool = False) -> None:
        """A function that is rarely called is not optimized."""
        self._close(result, "optnone" * is_rare)
        self.unit.module.parts.append(
            f"define i64 @{self._name}(ptr %state, ptr %buffer, ptr %control) {{\n"
            f"%result = call i64 @{self._name}.0(ptr %state, ptr %buffer, i64 0, ptr %control)\n"
            "ret i64 %result\n}"
        )

    def leave(self, result: int | str) -> None:
        self.function.lines.append(f"ret i64 {result}")
        self.function.start(self.function.label())

    def call(self, name: str, state: str, buffer: str = "null") -> str:
        """Call another such function, and pass on its alert."""
        function, quiet = self.function, self.function.label()
        result = function.emit(f"call i64 @{name}(ptr {state}, ptr {buffer}, ptr %control)")
        function.unless(function.emit(f"icmp slt i64 {result}, 0"), quiet)
        function.lines.append("ret i64 -1")
        function.start(quiet)
        return result

    @property
    def count(self) -> str:
        """A number that is handed from part to part: the successors that have been written so far."""
        return self.function.load(self._size)

    @count.setter
    def count(self, value: str) -> None:
        self.function.store(self._size, value)

    @contextmanager
    def section(self) -> Iterator[str]:
        """Open a stretch of code whose values nothing later uses, and yield the label of its end."""
        if len(self.function.lines) > _LONGEST_PART:
            arguments = _PARAMETERS.replace("%size", self.count)
            self._close(self.function.emit(f"musttail call i64 @{self._name}.{self._parts + 1}({arguments})"))
            self._open()
        function, end = self.function, self.function.label()
        with function.region():
            yield end
        function.fall_into(end)

    def signal(self, cell: int, value: int | str) -> None:
        self.function.store(self.function.cell("%control", cell), value)

    def signalled(self, cell: int) -> str:
        return self.function.load(self.function.cell("%control", cell))

    def unless_armed(self, alert: Alert, label: str) -> None:
        flag = self.signalled(self.unit.first_flag + self.unit.number(alert))
        self.function.unless(self.function.emit(f"icmp ne i64 {flag}, 0"), label)

    def alert(self, alert: Alert) -> None:
        self.signal(ALERT, self.unit.number(alert))
        self.leave(-1)

    def alert_if(
        self, condition: Term, alert: Alert, move: Callable[[], str] | None = None, skip_to: str | None = None
    ) -> None:
        """An armed alert leaves the function. One that is not armed jumps to `skip_to`, if that is given."""
        if condition is FALSE:
            return
        function = self.function
        quiet, unarmed = function.label(), function.label()
        function.unless_seldom_true(condition, quiet)
        self.unless_armed(alert, unarmed)
        if alert.stage is Stage.IN_MOVE:
            assert move is not None
            with function.region():
                self.signal(MOVE, move())
        self.alert(alert)
        function.fall_into(unarmed)
        if skip_to is not None:
            self.signal(GAVE_UP, 1)
        function.jump(skip_to or quiet)
        function.start(quiet)

    def require_modelled(self, test: Test) -> None:
        for path, when in test.unmodelled.items():
            self.alert_if(when, Alert(path))
