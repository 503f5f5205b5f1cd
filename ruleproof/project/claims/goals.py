"""The single claims that are made about a machine."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from ruleproof.declarations.sources import Place, place_of
from ruleproof.language.properties import Form, Predicate, Property
from ruleproof.project.claims.subjects import OverState, OverStep
from ruleproof.project.claims.validation import spec_error
from ruleproof.verdicts import Kind

_MOST_PARTS, _MOST_NESTING = 1000, 50


@dataclass(frozen=True)
class Formula:
    """A formula of linear temporal logic, whose atoms are predicates."""

    form: Form
    parts: tuple[Part, ...]

    def atoms(self) -> Iterator[OverState]:
        for part in self.parts:
            yield from part.atoms() if isinstance(part, Formula) else [part]

    @property
    def response(self) -> Formula:
        """What a `leads_to` demands whenever its cause is true: that its effect is true then or later.

        An `until` is such a wait already, and starts at once. If it could start later, it could start where
        its goal is true, and its first part would mean nothing.
        """
        effect = self.parts[1]
        if isinstance(effect, Formula) and effect.form == "until":
            return effect
        return Formula("eventually", (effect,))

    @property
    def name(self) -> str:
        """The formula as it is written in a spec."""
        if self.form not in ("&", "|", "~"):
            return f"{self.form}({', '.join(part.name for part in self.parts)})"
        looser = {"|": (), "&": ("|",), "~": ("|", "&")}[self.form]
        names = [
            f"({part.name})" if isinstance(part, Formula) and part.form in looser else part.name
            for part in self.parts
        ]
        return f"~{names[0]}" if self.form == "~" else f" {self.form} ".join(names)


Part = Formula | OverState


@dataclass(frozen=True, eq=False)
class Goal:
    """One claim about a machine."""

    form: str
    """A property's form, or `initial`, `step`, `deadlock` or `measure`. A nested formula is `temporal`."""
    claim: str
    place: Place
    subject: OverState | None = None
    """The operation, the measure, what accepts final states, the retrieve function, or the last predicate."""
    meant_to_fail: bool = False
    formula: Formula | None = None
    """What a goal says of whole runs, if it cannot be decided state by state or step by step."""
    is_invariant: bool = True
    """False for an `always` that is listed among the properties."""

    @property
    def kind(self) -> Kind:
        if self.form == "always" and self.is_invariant:
            return Kind.INVARIANT
        kinds = {"initial": Kind.STEP, "step": Kind.STEP, "deadlock": Kind.DEADLOCK}
        return kinds.get(self.form, Kind.PROPERTY)

    @property
    def is_liveness(self) -> bool:
        return self.formula is not None

    @property
    def is_about_steps(self) -> bool:
        """Whether it says something of each pair of a state and its successor."""
        return self.form in ("measure", "each_step", "refines")

    @property
    def functions(self) -> list[OverState]:
        """The spec's functions that it calls, each once, in the order in which they are written."""
        if self.formula is not None:
            return list(dict.fromkeys(self.formula.atoms()))
        return [] if self.subject is None else [self.subject]

    @property
    def cause(self) -> OverState | None:
        """The cause of a `leads_to` that is the whole formula, if that cause is a predicate."""
        if self.formula is None or self.formula.form != "leads_to":
            return None
        return cause if isinstance(cause := self.formula.parts[0], OverState) else None


def goal_of_invariant(given: Predicate | Property) -> Goal:
    goal = goal_of_property(given if isinstance(given, Property) else Property("always", (given,)))
    return replace(goal, claim=goal.functions[0].name, is_invariant=True)


def goal_of_property(given: Property) -> Goal:
    _check_size(given)
    formula = _formula(given, {})
    first, last = next(formula.atoms()), [*formula.atoms()][-1]
    is_flat = given.form not in ("until", "&", "|", "~") and all(map(callable, given.predicates))
    is_local = is_flat and given.form in ("always", "reachable", "each_step", "refines")
    return Goal(
        given.form if is_flat else "temporal",
        formula.name,
        place_of(first.function),
        last,
        given.meant_to_fail,
        None if is_local else formula,
        is_invariant=False,
    )


def _formula(given: Property, atoms: dict[int, OverState]) -> Formula:
    """A predicate that occurs several times is one atom."""
    kind = OverStep if given.form == "each_step" else OverState
    parts = (
        _formula(part, atoms) if isinstance(part, Property) else atoms.setdefault(id(part), kind(part))
        for part in _operands(given)
    )
    return Formula(given.form, tuple(parts))


def _operands(given: Property) -> Iterator[Predicate | Property]:
    """A chain of `&`, or of `|`, is one operator with many operands."""
    pending = list(given.predicates[::-1])
    while pending:
        part = pending.pop()
        if isinstance(part, Property) and part.form == given.form and part.form in ("&", "|"):
            pending += part.predicates[::-1]
        else:
            yield part


def _check_size(given: Property) -> None:
    """A loop in a spec can build a formula that is too large even to be written out."""
    first: Predicate | Property = given
    while isinstance(first, Property):
        first = first.predicates[0]
    pending = [(given, 1)]
    count = 0
    for formula, depth in pending:
        operands = list(islice(_operands(formula), _MOST_PARTS + 1))
        count += len(operands)
        if count > _MOST_PARTS or depth > _MOST_NESTING:
            limit = f"{_MOST_PARTS:,} parts, nested {_MOST_NESTING} deep"
            raise spec_error(place_of(first), f"a formula may have {limit}; state it as several properties")
        pending += ((each, depth + 1) for each in operands if isinstance(each, Property))
