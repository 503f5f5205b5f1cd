"""Whether a mutant changes behavior: an input on which it does, or a proof that there is none.

The function itself is compared first. A private one is compared through its callers if that fails, since they
may never pass what tells the two apart. One that takes a mutable object is compared through them as well,
since they may pass it between two valid states.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from ruleproof.budget import Budget, Deadline, OutOfTime
from ruleproof.declarations.sources import Place
from ruleproof.declarations.types.model import Record
from ruleproof.engines.prove.functions import prove_function
from ruleproof.graphs import reachable
from ruleproof.language.errors import NotExecutable, RuleproofError
from ruleproof.mutation.entries import Entries, entries_of
from ruleproof.mutation.examples import CALL_SECONDS, Arguments, calls_of, is_valid, values_of
from ruleproof.mutation.import_time import calls_at_import, keeps_module_values, runs_at_import
from ruleproof.mutation.mutants import Mutant
from ruleproof.mutation.outcomes import Comparison, Difference
from ruleproof.mutation.planting import Configuration, plant_as_fault
from ruleproof.mutation.timeouts import endless_loop, within
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.mentions import words_in
from ruleproof.runtime import monitor
from ruleproof.runtime.arguments import write_arguments
from ruleproof.runtime.literals import write
from ruleproof.runtime.violations import Violation
from ruleproof.symbolic.obligations.equivalence import Question, sameness
from ruleproof.verdicts import Verdict

_HAS_NOT_ENDED = "has not ended"
_SAME_AT_IMPORT = "all that is computed at import is the same"


def compared(mutant: Mutant, configs: Sequence[Configuration], seconds: float, seed: int) -> Comparison:
    if mutant.is_in_a_table:
        return compared_at_import(mutant, configs)
    deadline = Deadline(seconds)
    return _all_of(_Comparer(mutant, config, deadline, seed).compare() for config in configs)


def compared_at_import(mutant: Mutant, configs: Sequence[Configuration]) -> Comparison:
    """A change that only the import runs is equivalent if all that the import makes is the same."""
    if not all(_only_the_import_runs(mutant, entries_of(each.original())) for each in configs):
        return Comparison("the prover has not compared it with the original")
    is_run = any(runs_at_import(each, mutant) for each in configs)
    if not is_run or not all(keeps_module_values(each, mutant) for each in configs):
        return Comparison("it may change what is computed at import")
    constants = tuple({repr(c): c for e in configs for c in [e.original().constants_in(e.modules)]}.values())
    return Comparison(_SAME_AT_IMPORT, is_same=True, constants=constants)


def _only_the_import_runs(mutant: Mutant, entries: Entries) -> bool:
    if mutant.is_in_a_table:
        return "lambda" not in words_in(mutant.before + " " + mutant.original)
    homes = reachable([mutant.home], lambda home: entries.callers(home)[0] if entries.is_loaded(home) else ())
    return all(
        entries.is_loaded(each)
        and entries.declaration(each)
        and entries.is_private(each)
        and entries.callers(each)[1]
        for each in homes
    )


def _all_of(comparisons: Iterable[Comparison]) -> Comparison:
    """The mutant is the same only if all the comparisons say so. The first difference ends the search."""
    parts = []
    for each in comparisons:
        if each.difference is not None or each.is_suspect:
            return each
        parts.append(each)
    if undecided := [each for each in parts if not each.is_same]:
        return undecided[0]
    reasons = dict.fromkeys(reason for each in parts for reason in (each.reason or "").split("; ") if reason)
    bounds = dict.fromkeys(bound for each in parts for bound in each.bounds)
    constants = {repr(sizes): sizes for each in parts for sizes in each.constants}
    return Comparison("; ".join(reasons), None, True, tuple(bounds), tuple(constants.values()))


def _behavior(claim: FunctionClaim, arguments: Arguments) -> str:
    """What a call does, in words."""
    values = values_of(arguments, claim.parameters)

    def call() -> Any:
        return monitor.MONITOR.drain(claim.call(monitor.MONITOR, values))

    try:
        done = f"returns {write(within(2 * CALL_SECONDS, partial(monitor.monitored, call)))}"
    except OutOfTime:
        values = values_of(arguments, claim.parameters)
        return "never ends" if endless_loop(call, CALL_SECONDS) else _HAS_NOT_ENDED
    except Violation as violation:
        done = f'breaks "{violation.claim}"'
    except (Exception, SystemExit) as error:
        done = f"raises {type(error).__name__}"
    changed = [name for name in claim.mutable_parameters if write(values[name]) != arguments[name]]
    return ", ".join([done, *(f"and leaves {name} = {write(values[name])}" for name in changed)])


class _Comparer:
    def __init__(self, mutant: Mutant, config: Configuration, deadline: Deadline, seed: int) -> None:
        self._mutant, self._config, self._deadline, self._seed = mutant, config, deadline, seed
        self._entries = entries_of(spec := config.original())
        self._constants = spec.constants_in(config.modules)
        self._visited: set[Place] = set()

    def compare(self) -> Comparison:
        home = self._mutant.home
        if not self._entries.is_loaded(home):
            return Comparison("its function cannot be found")
        self._keeps_module_values = keeps_module_values(self._config, self._mutant)
        found = self._compare_with_callers(home)
        if found.is_same and not self._keeps_module_values:
            return Comparison("it may change what is computed at import")
        if found.is_same and runs_at_import(self._config, self._mutant):
            found = _all_of([found, Comparison(_SAME_AT_IMPORT, is_same=True)])
        return replace(found, constants=(self._constants,)) if found.is_same else found

    def _compare_with_callers(self, home: Place) -> Comparison:
        self._visited.add(home)
        entries = self._entries
        callers, is_all = entries.callers(home)
        own = self._compare_alone(home)
        above = (self._compare_with_callers(each) for each in callers if each not in self._visited)
        if own.is_same:
            return _all_of(itertools.chain([own], above if _takes_an_object(entries.claims(home)) else ()))
        is_hidden = is_all and entries.is_private(home)
        can_hide = is_hidden and self._keeps_module_values and entries.declaration(home)
        if own.is_suspect or (own.difference is not None and not can_hide):
            return own
        seen = _all_of(above)
        return seen if seen.difference is not None or (seen.is_same and can_hide) else own

    def _compare_alone(self, home: Place) -> Comparison:
        try:
            claims = [each for each in self._entries.claims(home) if each.parameters is not None]
        except (RuleproofError, TypeError) as error:
            return Comparison(f"its inputs are not known: {error}")
        if not claims or any(each.is_variadic for each in claims):
            return Comparison("its function cannot be called on its own")
        for at, claim in enumerate(claims):
            is_home = home == self._mutant.home
            real = calls_at_import(self._config, self._mutant, claim.parameters) if is_home else ()
            for arguments in (*real, *calls_of(self._config, claim, self._seed)):
                if (found := self._replay(home, at, arguments)) is not None:
                    return found
        return _all_of(self._prove(home, at) for at in range(len(claims)))

    def _replay(self, home: Place, at: int, arguments: Arguments) -> Comparison | None:
        """Run both versions. A difference counts only on valid arguments, and if it repeats."""
        original = self._entries.claims(home)[at]
        try:
            changed = entries_of(self._config.with_mutant(self._mutant)).claims(home)[at]
            if not is_valid(original, values_of(arguments, original.parameters)):
                return None
            old, new = _behavior(original, arguments), _behavior(changed, arguments)
        except (RuleproofError, IndexError, NotExecutable):
            return None
        if old == new or old.startswith(("breaks", "never", _HAS_NOT_ENDED)) or " at 0x" in old:
            return None
        if new == _HAS_NOT_ENDED:
            shown = ", ".join(f"{name}={text}" for name, text in arguments.items())
            return Comparison(f"{original.subject}({shown}) has not ended", is_suspect=True)
        if (old, new) != (_behavior(original, arguments), _behavior(changed, arguments)):
            return None
        return Comparison(difference=Difference(original.subject, arguments, self._constants, old, new))

    @cached_property
    def _twin(self) -> tuple[Entries, object] | None:
        """A copy of the project that has both bodies, and the mutated body."""
        entries = Entries(self._config.fresh())
        if (declaration := entries.declaration(self._mutant.home)) is None:
            return None
        plant_as_fault(declaration, self._mutant, self._config.root)
        return entries, declaration.fault

    def _prove(self, home: Place, at: int) -> Comparison:
        if self._twin is None:
            return Comparison("it is in a function that makes other functions")
        entries, fault = self._twin
        entry = entries.claims(home)[at]
        if entries.decides_validity(self._mutant.home, entry):
            return Comparison(f"it has a say in which inputs of {entry.subject} are valid")
        for question in Question:
            claim = sameness(entry, fault, question, is_recursive=entries.is_recursive(home))
            finding = prove_function(claim, Budget(self._deadline.within(self._deadline.left / 2)))
            if finding.arguments is not None:
                arguments = write_arguments(finding.arguments)
                if (replayed := self._replay(home, at, arguments)) is not None:
                    return replayed
            if finding.verdict is not Verdict.REFUTED:
                break
        if question is Question.SAME_UNLESS_FAILING:
            return Comparison(
                f"{entry.subject} fails on a valid input, or differs in a way that does not show"
            )
        if finding.verdict in (Verdict.PROVED, Verdict.BOUNDED):
            bounds = (finding.reason or "",) if finding.verdict is Verdict.BOUNDED else ()
            return Comparison(
                f"{entry.subject} does the same on every valid input", is_same=True, bounds=bounds
            )
        return Comparison(f"comparing {entry.subject} is {finding.verdict}: {finding.reason}")


def _takes_an_object(claims: Sequence[FunctionClaim]) -> bool:
    parts = (part for claim in claims for each in claim.parameters.values() for part in each.walk())
    return any(claim.is_constructor for claim in claims) or any(
        isinstance(part, Record) and part.is_mutable for part in parts
    )
