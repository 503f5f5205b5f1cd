"""Verdicts, their order, and the results that carry them.

Results hold only plain data, so that they pass between processes and into files.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum


class Verdict(StrEnum):
    PROVED = "proved"
    BOUNDED = "bounded"
    TESTED = "tested"
    UNKNOWN = "unknown"
    UNSUPPORTED = "unsupported"
    REFUTED = "refuted"
    VACUOUS = "vacuous"

    @property
    def strength(self) -> int:
        """A stronger verdict is more evidence that the claim holds."""
        return {"proved": 3, "bounded": 2, "tested": 1, "unknown": 0, "unsupported": 0}.get(self, -1)

    @property
    def is_final(self) -> bool:
        """No further effort could change a final verdict."""
        return self in (Verdict.PROVED, Verdict.REFUTED, Verdict.VACUOUS)


class Kind(StrEnum):
    CONTRACT = "contract"
    THEOREM = "theorem"
    STEP = "step"
    INVARIANT = "invariant"
    DEADLOCK = "deadlock"
    PROPERTY = "property"
    STATEFUL = "stateful"


class Engine(StrEnum):
    SMT = "smt"
    EXPLORE = "explore"
    SAMPLE = "sample"


@dataclass(frozen=True)
class Step:
    """One call in a trace. A call that fails has no state."""

    operation: str
    arguments: dict[str, str]
    state: str | None


@dataclass(frozen=True)
class Picture:
    caption: str
    drawing: str
    is_svg: bool


@dataclass(frozen=True)
class Counterexample:
    """A failure that was replayed in CPython. Values are written as constructor calls."""

    error: str
    arguments: dict[str, str] = field(default_factory=dict)
    initial: str | None = None
    trace: tuple[Step, ...] | None = None
    loop: int | None = None
    drawings: dict[str, str] = field(default_factory=dict)
    """The spec's drawings of the values, each under a label."""
    moves: tuple[str, ...] = ()
    """The trace in a game's own notation."""
    pictures: tuple[Picture, ...] = ()
    """A web page shows these drawings of the arguments, or of the last states of the trace."""
    is_whole_run: bool = False
    """The trace is a run that never meets a goal, because it ends or loops first."""
    picks: tuple[str, ...] = ()
    """What `choose` and implicit functions gave."""
    state_type: str | None = None
    """The outline of the type of a trace's states, which tells the alternatives of its unions."""
    has_shared_objects: bool = False
    """The text of an argument refers to an object that was written before."""
    calls: tuple[str, ...] = ()
    """Statements that build the arguments, where constructors and methods were found that do."""
    cause: str = ""
    """The contract that is broken, or the exception's class. It names no value and no line."""


class CheckKind(StrEnum):
    ENTRY = "entry"
    """A loop invariant, when the loop first gets to it."""
    UPKEEP = "upkeep"
    """An invariant of a loop or of a machine, after a round or a step."""
    MEASURE = "measure"
    PRECONDITION = "precondition"
    POSTCONDITION = "postcondition"
    INVARIANT = "invariant"
    """A record's invariant."""
    TYPE = "type"
    EXCEPTION = "exception"
    CLAIM = "claim"
    """Any other, such as the truth of a theorem."""


@dataclass(frozen=True)
class Values:
    """Some variables at one point on the way to a failed check."""

    where: str
    values: dict[str, str]


@dataclass(frozen=True)
class FailedCheck:
    """Where a proof by induction fails. It was not replayed, and no run need have its values."""

    kind: CheckKind
    message: str
    file: str
    line: int
    advice: str
    values: tuple[Values, ...] = ()
    state: str | None = None
    step: Step | None = None
    """For a machine, the call that is made in `state`."""

    def reworded(self, reword: Callable[[str], str]) -> FailedCheck:
        """Return it with each text changed that may name a place."""
        values = tuple(replace(each, where=reword(each.where)) for each in self.values)
        return replace(self, message=reword(self.message), values=values)


@dataclass(frozen=True)
class Audit:
    """How much of a proof was checked again by other means. A count has a name, such as "queries"."""

    confirmed: dict[str, int]
    unconfirmed: dict[str, int]
    problems: tuple[str, ...] = ()
    """Why a check broke off, where that was not for want of steps or time."""
    disagreement: str | None = None
    record: str | None = None
    """The text of the file with which to report the disagreement."""
    saved: str | None = None

    def __add__(self, other: Audit) -> Audit:
        return replace(
            self if self.disagreement else other,
            confirmed=dict(Counter(self.confirmed) + Counter(other.confirmed)),
            unconfirmed=dict(Counter(self.unconfirmed) + Counter(other.unconfirmed)),
            problems=tuple(dict.fromkeys(self.problems + other.problems)),
        )


@dataclass(frozen=True)
class Result:
    subject: str
    kind: Kind
    claim: str
    file: str
    line: int
    verdict: Verdict = Verdict.UNKNOWN
    expects_refutation: bool = False
    engine: Engine = Engine.SMT
    constants: dict[str, object] = field(default_factory=dict)
    reason: str | None = None
    seconds: float = 0.0
    counterexample: Counterexample | None = None
    fired: dict[str, int] | None = None
    """How often each operation ran in a stateful test."""
    saved: str | None = None
    """The file that `replay` reads."""
    is_cached: bool = False
    strategies: tuple[str, ...] = ()
    """The names of the proof strategies that gave the verdict, sorted."""
    audit: Audit | None = None
    assumes: tuple[str, ...] = ()
    """What the verdict rests on that was not proved, sorted."""
    failed_check: FailedCheck | None = None
    warnings: tuple[str, ...] = ()
    """What does not change the verdict, but may surprise."""
    vdm_fields: dict[str, list[str]] | None = None
    """Where the values are in VDM's notation, the names of the fields of each record in its states."""

    def noting(self, note: str) -> Result:
        """The result with those parts of the note that its reason lacks."""
        said = (self.reason or "").split("; ")
        news = (each for each in note.split("; ") if each not in said)
        return replace(self, reason="; ".join(filter(None, [self.reason, *news])))

    @property
    def awaits_tests(self) -> bool:
        """Of a function that the prover refuses, tests give the verdict."""
        return self.verdict is Verdict.UNSUPPORTED and self.kind in (Kind.CONTRACT, Kind.THEOREM)

    def left_untested(self, why: str | None) -> Result:
        """The result, with why the tests that followed came to nothing. A timeout need not be told twice."""
        is_news = self.verdict is Verdict.BOUNDED or (self.kind in (Kind.CONTRACT, Kind.THEOREM) and why)
        return self.noting(f"testing: {why}") if is_news and str(why) not in str(self.reason) else self


def resting_on(whole: Result, parts: Iterable[Result]) -> Result:
    """A verdict on a whole assumes all that those on its parts do. A refutation needs only its own part."""
    if whole.verdict is Verdict.REFUTED:
        return whole
    texts = () if whole.verdict.strength == 0 else {text for each in parts for text in each.assumes}
    return replace(whole, assumes=tuple(sorted(texts)))


MOST_DRAWN_STATES = 2000


@dataclass(frozen=True)
class Diagram:
    states: tuple[str, ...]
    starts: int
    """So many of the first states are initial."""
    arrows: tuple[tuple[int, str, int | None], ...]
    """Each arrow has a state, a call, and the next state, which is None if it lies beyond a limit."""


@dataclass(frozen=True)
class Exploration:
    """The size of one search of a machine."""

    name: str
    constants: dict[str, object]
    states: int
    transitions: int
    depth: int
    complete: bool
    backend: str
    fired: dict[str, int]
    reason: str | None = None
    """This says why the search did not run natively."""
    diagram: Diagram | None = None
    notes: tuple[str, ...] = ()
    """What else a reader should know about how it was made, such as a symmetry that was not used."""
