"""Claims about all the inputs of one function: its contracts, or a theorem."""

from __future__ import annotations

import contextlib
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from ruleproof.declarations.contracts import invariants_of
from ruleproof.declarations.functions import Declaration, declaration_of, is_public_name
from ruleproof.declarations.inheritance import (
    functions_in,
    is_called_unbound,
    members_used,
    run_without_contracts,
)
from ruleproof.declarations.lazy import signature_of
from ruleproof.declarations.raising import Clause, Raising, decorated, raising_of
from ruleproof.declarations.sources import Place, place_of
from ruleproof.declarations.types.annotations import read_type, record_type
from ruleproof.declarations.types.classes import family_of, is_record
from ruleproof.declarations.types.model import Type, Unresolved, union_of, with_integers
from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.language.theorems import EFFORT, THEOREM, Effort, Theorem
from ruleproof.project.claims.circularity import repetition_warnings
from ruleproof.project.claims.validation import (
    check_defaults,
    spec_error,
    typed_parameters,
    unresolved_warnings,
)
from ruleproof.runtime import monitor, rules
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.interpreter import Interpreter, T, V
from ruleproof.runtime.monitor import MONITOR
from ruleproof.runtime.violations import Violation
from ruleproof.verdicts import Kind


@dataclass(frozen=True, eq=False)
class FunctionClaim:
    subject: str
    function: Callable[..., Any]
    owner: type | None = None
    """The class of `self`, or the `cls` of a class method."""
    is_class_method: bool = False
    excused: tuple[Clause, ...] | None = None
    """The exceptions that it allows, if those are fewer than the function declares."""
    is_lemma: bool = False
    """Another proof cites it, so it must also show that each call which it makes has one exact result."""
    is_direct: bool = False
    """It is decided without its lemmas, which could only prove it."""
    whole: frozenset[str] = frozenset()
    """The parameters for which it ranges over integers where their types say `Fraction`."""

    @property
    def declaration(self) -> Declaration:
        return declaration_of(self.function)

    @property
    def theorem(self) -> Theorem | None:
        return getattr(self.function, THEOREM, None)

    @property
    def using(self) -> Callable[..., object] | None:
        return None if self.theorem is None or self.is_direct else self.theorem.using

    def examples(self) -> Iterator[dict[str, Any]]:
        """They end where the code that makes them raises, as it may with a fault."""
        with contextlib.suppress(Exception):
            make = self.theorem and self.theorem.examples
            yield from ({name: each[name] for name in self.parameters} for each in (make() if make else ()))

    @cached_property
    def _declared(self) -> Raising:
        """A theorem has to be true, and an implicit function has no body that could raise."""
        is_total = self.theorem is not None or self.declaration.is_implicit
        return Raising() if is_total else raising_of(self.function, self.owner)

    @property
    def raising(self) -> tuple[Clause, ...]:
        return self._declared.clauses if self.excused is None else self.excused

    @property
    def readings(self) -> list[FunctionClaim]:
        """The claim without what its docstring excuses, and then the claim itself, which that implies.

        The first is easier to prove where it holds, since no exception need be followed.
        """
        if not any(each.is_documented for each in self.raising):
            return [self]
        return [replace(self, excused=tuple(each for each in self.raising if not each.is_documented)), self]

    @property
    def needs_a_return(self) -> bool:
        """Whether only a call that returns shows that the claim says something."""
        return bool(self.raising and self.declaration.contracts.postconditions)

    def is_telling(self, result: object) -> bool:
        """Whether the call for which `run` gave this has put the claim to the test."""
        return result is not rules.Ending.RAISED or not self.needs_a_return

    @property
    def warnings(self) -> tuple[str, ...]:
        repeated = repetition_warnings(self.declaration, self.owner)
        return unresolved_warnings(self.subject, self._declared) + repeated

    @property
    def effort(self) -> Effort:
        return getattr(self.function, EFFORT, Effort())

    @property
    def kind(self) -> Kind:
        return Kind.CONTRACT if self.theorem is None else Kind.THEOREM

    @property
    def place(self) -> Place:
        """A `partialmethod` has no text of its own, so it stands where the method that it calls does."""
        made = (getattr(self.function, each, None) for each in ("__partialmethod__", "_partialmethod"))
        return place_of(next((each.func for each in made if each is not None), self.function))

    @property
    def is_constructor(self) -> bool:
        return self.owner is not None and self.subject.endswith(".__init__")

    @property
    def receiver(self) -> str | None:
        """The name of `self` or `cls`."""
        return None if self.owner is None else next(iter(self.declaration.signature.parameters), None)

    @cached_property
    def parameters(self) -> dict[str, Type]:
        """The parameters that the claim ranges over."""
        if self.owner is None or self.receiver is None:
            declared = typed_parameters(self.declaration, {})
            return {name: with_integers(t) if name in self.whole else t for name, t in declared.items()}
        is_input = not (self.is_constructor or self.is_class_method)
        receiver = self._instances(self.owner) if is_input else None
        return typed_parameters(self.declaration.for_class(self.owner), {self.receiver: receiver})

    def _instances(self, cls: type) -> Type:
        if is_record(cls):
            return union_of(map(record_type, [cls, *filter(self._covers, self._unclaimed_heirs)]))
        return read_type(cls, {})

    @property
    def heirs_left_out(self) -> list[type]:
        """The subclasses that may run this function, as through `super()`, in a way that no claim covers."""
        return [each for each in self._unclaimed_heirs if not self._covers(each)]

    @property
    def _unclaimed_heirs(self) -> list[type]:
        """The subclasses for which the class's own module makes no claim about this function."""
        if self.owner is None:
            return []
        home = sys.modules.get(self.owner.__module__)
        named = {id(each) for each in getattr(home, "__dict__", {}).values()}
        return [
            each
            for each in family_of(self.owner)
            if each is not self.owner
            and not (each.__module__ == self.owner.__module__ and id(each) in named and self._inherits(each))
        ]

    def _covers(self, heir: type) -> bool:
        is_passed = self.owner is not None and is_called_unbound(self.owner, self._name, self.place.file)
        is_run = is_passed or self._inherits(heir) or self._runs_unchecked(heir)
        return not (self.is_constructor or self.is_class_method) and is_record(heir) and is_run

    def _runs_unchecked(self, heir: type) -> bool:
        """Whether the subclass runs this function from a method that makes no claim of its own."""
        return not invariants_of(heir) and inspect.unwrap(self.function) in run_without_contracts(heir)

    @property
    def heirs_in_doubt(self) -> list[type]:
        """The subclasses left out that do run this constructor or class method, and may fare differently."""
        if self.owner is None or not (heirs := list(filter(self._runs_unchecked, self.heirs_left_out))):
            return []
        owner, used = self.owner, members_used(self.owner, self.function)

        def differs(heir: type, name: str) -> bool:
            return inspect.getattr_static(heir, name, None) is not inspect.getattr_static(owner, name, None)

        return [heir for heir in heirs if used is None or any(differs(heir, name) for name in used)]

    def _inherits(self, heir: type) -> bool:
        """Whether the subclass has this same function, perhaps under the checks of its own invariants."""
        member = inspect.getattr_static(heir, self._name, None)
        return any(inspect.unwrap(each) is inspect.unwrap(self.function) for each in functions_in(member))

    @property
    def _name(self) -> str:
        return self.subject.removesuffix(".setter").removesuffix(".deleter").rpartition(".")[2]

    @property
    def unchecked_types(self) -> str | None:
        """A test passes over these, and must say so. A proof refuses them."""
        types = (*self.parameters.values(), self.declaration.result_type)
        found = {str(part): None for each in types for part in each.walk() if isinstance(part, Unresolved)}
        return f"the type {', '.join(found)} is not fully checked" if found else None

    @property
    def why_untyped(self) -> str | None:
        """Why the parameters' types do not say which calls there are, if they do not."""
        try:
            check_defaults(self.declaration, self.parameters)
        except RuleproofError as error:
            return str(error)
        return None

    @property
    def for_tests(self) -> FunctionClaim | None:
        """The claim to run in CPython for this one, if there is any."""
        return self if self.why_untyped is None else None

    @property
    def is_variadic(self) -> bool:
        return self.declaration.is_variadic

    @property
    def has_starred_receiver(self) -> bool:
        parameter = self.declaration.signature.parameters.get(self.receiver or "")
        return parameter is not None and parameter.kind is parameter.VAR_POSITIONAL

    @property
    def text(self) -> str:
        if self.theorem is not None:
            return self.subject
        conditions = self.declaration.contracts.postconditions[::-1]
        if not conditions and self.owner is not None:
            conditions = invariants_of(self.owner)[::-1]
        exact = [each for each in self.raising if each.when]
        allowed = " or ".join(each.names for each in decorated(self.function))
        plain = f"raises nothing{f' but {allowed}' * bool(allowed)} and keeps its types"
        return "; ".join([*(each.text for each in conditions), *(each.text for each in exact)]) or plain

    def split_parameters(self, split: Callable[..., object] | str, option: str = "split") -> list[str]:
        """The parameters that `using=`, or one entry of `split=`, looks at."""
        if isinstance(split, str):
            names = [split.partition(".")[0]]
        elif len(names := list(signature_of(split).parameters)) == len(self.parameters) == 1:
            return list(self.parameters)  # The only parameter may go by any name.
        for name in names:
            if name not in self.parameters:
                hint = suggestion(name, self.parameters)
                raise spec_error(self.place, f"{option}= names {name}, which is no parameter. {hint}")
        return names

    def with_class(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return {str(self.receiver): self.owner, **arguments} if self.is_class_method else dict(arguments)

    def admits(self, arguments: Mapping[str, Any]) -> bool:
        """Whether the preconditions hold. An exception in one of them is passed on."""
        known, declaration = self.with_class(arguments), self.declaration
        args, kwargs = known["_ARGS"], known["_KWARGS"] = declaration.unbind(known)
        if self.is_variadic:
            if declaration.repeats_a_name(arguments):
                return False
            known = declaration.as_conditions_see(known, (None,) * self.is_constructor + args, kwargs)
        return monitor.monitored(monitor.unmet_precondition, self.declaration, known) is None

    def is_input(self, arguments: Mapping[str, Any]) -> bool:
        """Whether these meet the types and the preconditions. It raises if they break an invariant."""
        if not all(checker(expected)(arguments[name]) for name, expected in self.parameters.items()):
            return False
        monitor.monitored(monitor.check_deeply, list(arguments.values()))
        return self.admits(arguments)

    def run(self, arguments: Mapping[str, Any]) -> Any:
        """Make the call, which may change the arguments. It raises if the claim fails on them."""
        return monitor.monitored(self.check, MONITOR, arguments)

    def call(self, it: Interpreter[V, T], arguments: Mapping[str, V]) -> V:
        """Make the call, without what the claim asks of its result."""
        if self.is_constructor and self.owner is not None:
            given = {name: value for name, value in arguments.items() if name != self.receiver}
            return it.call(self.owner, *self.declaration.unbind(given))
        call = partial(it.call, self.function, *self.declaration.unbind(self.with_class(arguments)))
        if self.subject.endswith(".setter") and self.receiver in arguments:
            return rules.assigning(it, arguments[str(self.receiver)], call)
        return it.awaited(call)

    def check(self, it: Interpreter[V, T], arguments: Mapping[str, V]) -> V:
        """Make the call. A theorem must then be true, and the call must leave every object valid."""
        changeable = self.mutable_parameters if self.leaves_objects_valid else []
        # The caller may still have an object that the call takes out of its argument.
        held = [it.records_inside(arguments[name]) for name in changeable]
        call = partial(self._completed, it, arguments)
        result = rules.or_raised(it, self.declaration, self.raising, self.with_class(arguments), call)
        if self.leaves_objects_valid:
            for name in changeable:
                what = f"{name} after the call"
                rules.require_type(it, arguments[name], self.parameters[name], what, self.function)
            for value in (result, *(arguments[name] for name in changeable), *held):
                rules.check_deeply(it, value)
        return result

    def _completed(self, it: Interpreter[V, T], arguments: Mapping[str, V]) -> V:
        result = self.call(it, arguments)
        if self.theorem is not None:
            it.require(rules.truth_of_claim(it, result, self._falsity), self._falsity)
        return it.drain(result)

    def _falsity(self) -> Violation:
        return Violation(f"{self.subject} is false", self.subject, self.place)

    @property
    def leaves_objects_valid(self) -> bool:
        """A private method may leave its object between two valid states."""
        if self._name == "__new__" and self.owner is not None:
            return self.owner.__init__ is object.__init__  # type: ignore[misc]
        is_public = self.declaration.is_public_method or is_public_name(self._name)
        return self.owner is None or is_public or self.is_class_method

    @property
    def mutable_parameters(self) -> list[str]:
        return [name for name, expected in self.parameters.items() if expected.holds_mutable]
