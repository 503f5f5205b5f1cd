"""`functools.cache`, `lru_cache` and `cached_property`.

A cached call gives what the body gave for some earlier key that is equal to this one. So the body is simply
evaluated, once it is shown that the time of the call and the choice among equal keys make no difference:

- The body changes nothing, makes no free choice, reads only what has not changed since the cache was made,
  and gives an immutable result.
- A cache that is made during the evaluation sees all its keys, and no two of them mix classes that can be
  equal, such as `int` and `float`.
- A cache that outlives the call may be filled from anywhere, so the function's annotations must fix the
  classes of the key. An `int` admits a `bool` too, and the body is evaluated for both. A machine's states
  cannot tell the two apart, so its own calls must pass no `bool`, and other callers are assumed not to.
"""

from __future__ import annotations

import gc
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any

from ruleproof import logic
from ruleproof.caching import cache
from ruleproof.declarations.binding import bound_to
from ruleproof.declarations.functions import declaration_of
from ruleproof.declarations.schemas.reading import schema_of
from ruleproof.declarations.types import model as types
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.model import ANYTHING
from ruleproof.project.constancy.program import forced_writes, made_unvalidated
from ruleproof.symbolic.datamodel.cases import terms_in
from ruleproof.symbolic.datamodel.equality import require_hashable
from ruleproof.symbolic.operations.equal_keys import (
    RECEIVER,
    canonical,
    for_equal_keys,
    require_alike_if_equal,
    require_canonical,
)
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import Check, UnmodelledPath
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.flow import Thunk
from ruleproof.symbolic.state.heap import Store
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import Ref, Refusal, Value, is_concrete
from ruleproof.symbolic.values.functions import Function


@dataclass(eq=False)
class LocalCache(Function):
    """A cache that is made during the evaluation."""

    function: Value
    start: Store
    """The heap when it was made."""
    late: dict[Ref, object] = field(default_factory=dict)
    """The functions that its body reads and that were defined after it, such as itself."""
    keys: dict[object, dict[Hashable, Value]] = field(default_factory=dict)
    """For each parameter, samples of the arguments that it has seen."""

    def call(self, ev: Evaluator, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
        for place, value in (*enumerate(args), *kwargs.items()):
            _require_key(ev, value)
            require_alike_if_equal(ev, value, self.keys.setdefault(place, {}))
        entry, before = ev.flow.path, ev.heap.snapshot()
        with ev.heap.watching_reads() as reads, ev.assumptions.skipping_rounds() as now:
            try:
                result = _pure(ev, lambda: ev.call(self.function, args, kwargs))
            finally:
                older = (ref for ref in reads if ref in before or ref.serial < now)
                if not all(self._is_as_it_was(ref, before.get(ref)) for ref in older):
                    reason = "a cached function reads what has changed since it was defined; pass it in"
                    ev.flow.keep([Check(entry.term, UnmodelledPath(reason, ev.flow.place))])
        if any(ev.heap.held(ref) is not held for ref, held in before.items()):
            raise Refusal("a cached function makes a change, which a later call would skip")
        return result

    def _is_as_it_was(self, ref: Ref, held: object) -> bool:
        if ref in self.start:
            return self.start[ref] is held
        return isinstance(held, Function) and self.late.setdefault(ref, held) is held


def call_cached(ev: Evaluator, function: Any, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    """Call a function whose cache outlives the evaluation. Its body can read only constants."""
    body = function.__wrapped__
    if function.cache_parameters()["maxsize"] == 0:
        return ev.call(body, args, kwargs)
    values = (*args, *kwargs.values())
    for value in values:
        _require_key(ev, value)

    def run(given: Sequence[Value]) -> Value:
        named = dict(zip(kwargs, given[len(args) :], strict=True))
        return _pure(ev, lambda: ev.call(body, given[: len(args)], named))

    declared = _key_types(function, args, tuple(kwargs))
    key = canonical(ev, values, declared)
    if ev.assumptions.subject is None:
        require_canonical(ev, values, declared)
        if any(isinstance(part, types.Integer) for each in filter(None, declared) for part in each.walk()):
            ev.assumptions.assume(f"no other caller passes a bool for an int to the cached {body.__name__}")
        action = partial(run, key)
    else:
        action = partial(_for_any_entry, ev, function, key, declared, run)
    result = ev.summaries.call((function, *kwargs), key, {}, action)
    _require_fresh_entries(ev, function)
    return result


def _for_any_entry(
    ev: Evaluator,
    function: Any,
    key: Sequence[Value],
    declared: Sequence[types.Type | None],
    run: Callable[[Sequence[Value]], Value],
) -> Value:
    """An entry that stays is the same in every call. One that may be evicted is a new choice each time."""
    name = "a bool in a cache"
    if function.cache_parameters()["maxsize"] is None:
        ev.choices.require_single_run()
        return for_equal_keys(ev, key, declared, run, partial(logic.flag, name))
    first, mark = len(ev.choices.variables), len(ev.flow.checks)
    result = for_equal_keys(ev, key, declared, run, partial(ev.choices.unknown, name, None))
    if ev.flow.handler is None and (made := set(ev.choices.variables[first:])):
        roots = [*terms_in({}, result), *(check.when for check in ev.flow.checks[mark:])]
        if made.isdisjoint(logic.postorder(roots)):  # Then the call can still be summarized.
            ev.choices.forget(first)
    return result


def read_cached_property(ev: Evaluator, member: Any, record: Value, cls: type) -> Value:
    if not (types.is_frozen(cls) and cls.__dictoffset__) or fingerprint(record) == CHANGEABLE:
        raise Refusal("cached_property is modelled for a frozen dataclass that holds nothing mutable")
    if _may_go_stale(cls):
        raise Refusal(f"{member.attrname} may be cached before a field is forced or updated; use a property")
    result = _pure(ev, lambda: ev.call(member.func, [record]))
    if is_concrete(record) and member.attrname in vars(record):
        _require_alike(lambda: vars(record)[member.attrname], lambda: member.func(record))
    return result


def _may_go_stale(cls: type) -> bool:
    """Whether a field may be replaced beside a cached value. `model_copy(update=…)` copies that value too.

    The `__post_init__` of a dataclass is evaluated for each input, and is refused if it reads the property.
    """
    record = record_type(cls)
    writes = (each for name in record.fields for each in forced_writes(cls, name))
    is_forced = any(not (record.derives_fields and each.is_on_new_self) for each in writes)
    return is_forced or bool(schema_of(cls) and made_unvalidated(cls))


def _require_key(ev: Evaluator, value: Value) -> None:
    require_hashable(ev, value)
    if fingerprint(value) == CHANGEABLE:
        raise Refusal("a cached function is modelled for immutable arguments")


def _pure(ev: Evaluator, body: Thunk) -> Value:
    """The result of a body that gives the same each time, and nothing that two callers could both change."""
    mark = len(ev.choices.picks)
    result = body()
    if any(value is not None for value, _ in ev.choices.picks[mark:]):
        raise Refusal("a cached function makes a free choice, which a later call would not make again")
    if fingerprint(result) == CHANGEABLE:
        raise Refusal("a cached function is modelled for immutable results; return a tuple or a frozenset")
    return result


def _key_types(function: Any, args: Sequence[Value], names: tuple[str, ...]) -> list[types.Type | None]:
    """The type of each argument, or None where its own class is part of the key and it holds nothing."""
    # CPython takes a lone `int` or `str` itself as the key, and wraps any other in a tuple.
    is_lone = len(args) == 1 and not names and classes_of(args) <= {int, str}
    is_typed = function.cache_parameters()["typed"]
    declared = _declared(function.__wrapped__, len(args), names)
    return [
        None if is_lone or (is_typed and at < len(args) and classes_of([args[at]]) <= _SCALARS) else each
        for at, each in enumerate(declared)
    ]


_SCALARS = {int, bool, str, Fraction, type(None)}


@cache
def _declared(body: Any, count: int, names: tuple[str, ...]) -> list[types.Type]:
    declaration, found = declaration_of(body), dict[object, types.Type]()
    with suppress(TypeError):  # Then the call itself raises.
        bound = bound_to(declaration.signature, range(count), {name: name for name in names})
        for name, places in bound.arguments.items():
            declared = declaration.parameter_types.get(name, RECEIVER if name == "self" else ANYTHING)
            if isinstance(places, tuple | dict):
                found |= dict.fromkeys(places, (declared.parts() or (ANYTHING,))[-1])
            else:
                found[places] = declared
    return [found.get(place, ANYTHING) for place in (*range(count), *names)]


_checked_at: dict[object, object] = {}


def _require_fresh_entries(ev: Evaluator, function: Any) -> None:
    """An entry that was made during the import may be of another class, or older than a constant."""
    check = require_canonical if ev.assumptions.subject is None else canonical
    info = function.cache_info()
    if not info.currsize or _checked_at.get((function, check)) == info.misses:
        return
    for args, kwargs in _entries(function):
        check(ev, (*args, *kwargs.values()), _key_types(function, args, tuple(kwargs)))
        _require_alike(partial(function, *args, **kwargs), partial(function.__wrapped__, *args, **kwargs))
    _checked_at[function, check] = function.cache_info().misses


def _require_alike(stored: Thunk, computed: Thunk) -> None:
    with suppress(Exception):
        if fingerprint(stored()) == fingerprint(computed()):
            return
    raise Refusal("this cache holds a result that its function would not give now; clear it after the import")


def _entries(function: Any) -> Iterator[tuple[Sequence[Value], dict[str, Value]]]:
    """The arguments of each call in a cache, from keys that are laid out as in `functools._make_key`."""
    # A cache has no way to list its keys. Its table comes after any result among the objects that it holds.
    held = gc.get_referents(function)
    tables = [each for each in held if type(each) is dict and each is not vars(function)]
    if not tables or len(table := tables[-1]) != function.cache_info().currsize:
        raise Refusal("what this cache holds cannot be read; clear it after the import")
    is_typed = function.cache_parameters()["typed"]
    for key in list(table):
        row = key if type(key) is tuple else (key,)
        mark = next((at for at, each in enumerate(row) if type(each) is object), None)
        if mark is None:
            yield row[: len(row) // (1 + is_typed)], {}
        else:
            count = (len(row) - 1 - mark * (1 + is_typed)) // (2 + is_typed)
            named = row[mark + 1 : mark + 1 + 2 * count]
            yield row[:mark], dict(zip(named[::2], named[1::2], strict=True))
