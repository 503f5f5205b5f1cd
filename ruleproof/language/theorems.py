"""Theorems, and the planted faults that show a theorem can fail."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar, overload

from ruleproof.language.errors import RuleproofError

F = TypeVar("F", bound=Callable[..., object])
Sizes = Mapping[str, object] | Sequence[Mapping[str, object]]
Split = str | Callable[..., object]
Examples = Callable[[], Iterable[Mapping[str, object]]]

THEOREM = "__ruleproof_theorem__"
EFFORT = "__ruleproof_effort__"
FAULT = "__ruleproof_fault__"


@dataclass(frozen=True)
class Theorem:
    refuted: bool
    using: Callable[..., object] | None = None
    opaque: tuple[Callable[..., object], ...] = ()
    examples: Examples | None = None


@dataclass(frozen=True)
class Effort:
    """How and at which constants a claim is proved, as opposed to what it says."""

    split: tuple[Split, ...] = ()
    is_slow: bool = False
    at: tuple[Mapping[str, object], ...] = ()


@dataclass(frozen=True)
class Fault:
    replaces: Callable[..., object]
    breaks: tuple[object, ...]


def sizes_from(at: Sizes) -> tuple[Mapping[str, object], ...]:
    """The sets of constants that an `at=` argument lists."""
    sizes = tuple(at) if isinstance(at, Iterable) and not isinstance(at, Mapping) else (at,)
    if not all(isinstance(size, Mapping) for size in sizes):
        raise RuleproofError('at= takes a list of constants, such as at=[{"width": 4}, {"width": 6}]')
    return sizes


@overload
def theorem(function: F, /) -> F: ...
@overload
def theorem(
    *,
    at: Sizes = (),
    split: Split | Sequence[Split] = (),
    refuted: bool = False,
    slow: bool = False,
    using: Callable[..., object] | None = None,
    opaque: Sequence[Callable[..., object]] = (),
    examples: Examples | None = None,
) -> Callable[[F], F]: ...
def theorem(
    function: F | None = None,
    /,
    *,
    at: Sizes = (),
    split: Split | Sequence[Split] = (),
    refuted: bool = False,
    slow: bool = False,
    using: Callable[..., object] | None = None,
    opaque: Sequence[Callable[..., object]] = (),
    examples: Examples | None = None,
) -> F | Callable[[F], F]:
    """Claim that a `bool` function is true for all its parameters that meet its preconditions.

    `at` lists the constants to prove it at. `split` names parameters (`"move"`, `"state.turn"`)
    or gives functions of them (`lambda board: king(board)`): each of their values is proved as a
    case of its own. `refuted=True` marks a theorem that is meant to be false, and `slow=True` one that
    is checked only with `--full`, or where it is named.

    `using` is a function of parameters that calls other theorems, which the proof then takes as
    lemmas. Of the functions in `opaque`, it knows only what those say. `examples` gives arguments
    by name, which are run where the lemmas do not prove the theorem.
    """
    if not all(each is None or callable(each) for each in (using, examples)):
        raise RuleproofError("using= and examples= each take a function, as in using=lambda x: lemma(x)")
    if not isinstance(opaque, list | tuple) or not all(map(inspect.isfunction, opaque)):
        raise RuleproofError("opaque= takes a list of functions")
    if using is None and (opaque or examples):
        raise RuleproofError("opaque= and examples= need using=, which cites the lemmas")
    details = Theorem(refuted, using, tuple(opaque), examples)
    with_effort: Callable[[F], F] = contract(at=at, split=split, slow=slow)

    def mark(statement: F) -> F:
        if not inspect.isfunction(inspect.unwrap(statement)):
            raise RuleproofError("@theorem goes on a function; its options need names, as in at=[…]")
        setattr(statement, THEOREM, details)
        return with_effort(statement)

    return mark if function is None else mark(function)


def contract(*, at: Sizes = (), split: Split | Sequence[Split] = (), slow: bool = False) -> Callable[[F], F]:
    """Give the claim that a function's contracts make the `at`, `split` and `slow` of a theorem."""
    sizes = sizes_from(at)
    splits = (split,) if isinstance(split, str) or callable(split) else tuple(split or ())
    if not all(isinstance(each, str) or callable(each) for each in splits):
        raise RuleproofError("split= takes a parameter's name, a function of parameters, or a list of those")

    def mark(function: F) -> F:
        setattr(function, EFFORT, Effort(splits, slow, sizes))
        return function

    return mark


def fault(*, replaces: Callable[..., object], breaks: Sequence[object]) -> Callable[[F], F]:
    """Mark a function as a wrong body for `replaces`, whose contracts and types stay in force.

    Each theorem, machine or contracted function in `breaks` is run with the wrong body in place,
    and must be refuted. The wrong body may call `replaces`, and then gets the right one, unless
    that function is recursive.
    """
    if not callable(replaces):
        raise RuleproofError(f"replaces= takes a function, not {replaces!r}")
    if not isinstance(breaks, list | tuple) or not breaks:
        raise RuleproofError("breaks= takes a list of at least one theorem, machine or contracted function")

    def mark(body: F) -> F:
        setattr(body, FAULT, Fault(replaces, tuple(breaks)))
        return body

    return mark
