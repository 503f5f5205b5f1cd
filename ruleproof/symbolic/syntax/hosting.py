"""`contextlib.contextmanager` and `asynccontextmanager`: the body of `with` runs at the generator's `yield`.

What the body raises is then caught by the generator's own `try`, as in CPython. A `return`, a `break` or a
`continue` is held back until the generator has ended.
"""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ruleproof import logic
from ruleproof.declarations.types.classes import is_library
from ruleproof.logic import integer, negate
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.flow import PathState
from ruleproof.symbolic.state.members import first_home
from ruleproof.symbolic.state.values import Ref, Refusal, Value, class_of, term_of
from ruleproof.symbolic.values.managers import Body, Manager
from ruleproof.symbolic.values.streams import STOPS, AsyncStream, Stream

_CLASSES = {
    contextlib.contextmanager(iter).__code__: contextlib._GeneratorContextManager,
    contextlib.asynccontextmanager(aiter).__code__: contextlib._AsyncGeneratorContextManager,
}
"""The code of the function that each decorator gives, and the class of what that function returns."""
_NOT_YET, _YIELDED, _FIRST_JUMP = 0, 1, 2


def makes_a_manager(function: Any) -> bool:
    return function.__code__ in _CLASSES


def make_manager(ev: Evaluator, function: Any, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Manager:
    cls, [cell] = _CLASSES[function.__code__], function.__closure__
    made = ev.call(cell.cell_contents, args, kwargs)
    stream = made.stream if isinstance(made, AsyncStream) else made
    is_alike = isinstance(made, AsyncStream) == hasattr(cls, "__aenter__")
    if not (isinstance(stream, Stream) and stream.host is not None and is_alike):
        raise Refusal("a context manager is modelled for a generator function of the same kind")
    return Manager(cls, partial(_run, ev, replace(stream, produce=stream.host)))


def _throw_in(ev: Evaluator, error: Value) -> None:
    """Raise at the `yield` what the body has raised, unless `contextlib` does more than pass it on."""

    def require_plain(option: Value) -> None:
        # It takes a RuntimeError that is raised from one of these for the generator's own, and drops it.
        if issubclass(cls := class_of(option), STOPS):
            raise Refusal(f"a {cls.__name__} that is thrown into a context manager is not modelled; catch it")
        if (home := first_home(cls, "__setattr__")) is not None and not is_library(home.__module__):
            raise Refusal(
                f"contextlib assigns the __traceback__ of this {cls.__name__}, which may raise; "
                "do not freeze an exception"
            )

    ev.flow.each(error, require_plain)
    ev.flow.throw(error)


def _run(ev: Evaluator, generator: Stream, body: Body) -> None:
    flow, stage, held_back = ev.flow, Ref(int), list[PathState]()

    def is_at(number: int) -> logic.Term:
        return logic.equal(term_of(ev.heap.load(stage)), integer(number))

    def hold_back(jump: PathState) -> None:
        ev.heap.write(stage, _FIRST_JUMP + len(held_back))
        held_back.append(jump)

    def at_the_yield(value: Value) -> None:
        flow.refuse_if(negate(is_at(_NOT_YET)), "a context manager that yields twice is not modelled")
        ev.heap.write(stage, _YIELDED)
        entry, mark, place = flow.path, len(flow.escapes), (flow.file, flow.line)
        ends = [flow.run_from(entry, ev.heap.snapshot(), partial(body, value))]
        flow.move_to(*place)
        for jump in flow.take_escapes(mark):
            if jump.target is flow.handler:
                flow.run_from(jump.path, jump.store, partial(_throw_in, ev, jump.value))
            else:
                ends.append(flow.run_from(jump.path, jump.store, partial(hold_back, jump)))
        flow.rejoin(entry, mark, ends)

    if generator.is_spent(ev):
        raise Refusal("a context manager from a generator is modelled for one `with`")
    ev.heap.write(stage, _NOT_YET)
    generator.consume(ev, at_the_yield, None)
    flow.fail_if(is_at(_NOT_YET), RuntimeError)
    for number, jump in enumerate(held_back, _FIRST_JUMP):
        flow.leave_if(is_at(number), jump.target, jump.value)
    ev.heap.discard([stage])
