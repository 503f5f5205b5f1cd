"""What one line of a log says: the calls that it allows, and what it gives of the state after them."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from ruleproof.declarations.types.model import Record, alternatives_in, is_none
from ruleproof.driver.conforming.documents import Damaged, Line
from ruleproof.driver.conforming.notation import Notation, named
from ruleproof.driver.conforming.patterns import Exactly, Pattern
from ruleproof.driver.conforming.spellings import as_path
from ruleproof.driver.conforming.values import Reader, Unreadable
from ruleproof.language.errors import suggestion
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.outcomes import result_type
from ruleproof.project.claims.subjects import Operation

_KEYS = {
    "operation": ("operation", "op", "action"),
    "arguments": ("arguments", "args", "kwargs", "params", "parameters"),
    "state": ("state", "after", "next_state", "initial"),
    "result": ("result", "returns"),
}
_LOOSE_KEYS = ("event", "call", "method", "command", "name", "type")
"""These name the operation too, unless one of its own keys does."""
_COMMON_KEYS = ("ts", "time", "id", "pid", "tid", "seq")
"""So many logs have these that they are not taken for misspellings."""
_STARTS = ("init", "initial", "q::init")
_IGNORE = "--ignore {} passes over it"


@dataclass(frozen=True, eq=False)
class Call:
    operation: Operation
    arguments: Mapping[str, Pattern]
    result: Pattern | None = None


class Entry(NamedTuple):
    line: int
    calls: Sequence[Call] | None
    """It is None for the initial state."""
    state: Pattern | None
    names_operation: bool = False


class _Parts(NamedTuple):
    """A line's JSON, sorted by what it is about. A state or a result is in a list, which may be empty."""

    operation: str | None
    positional: list[Any]
    by_name: dict[str, Any]
    result: list[Any]
    state: list[Any]
    is_written: bool = False
    has_spare_arguments: bool = False
    """Quint lists every value that a step picked, whether or not it is an argument."""


@lru_cache(maxsize=4096)
def _is_a_slip(given: str, meant: str) -> bool:
    """Whether a letter is wrong, missing, extra or swapped. A long word may have two such slips."""
    given, meant = given.casefold(), meant.casefold()
    edits = (each for each in difflib.SequenceMatcher(None, given, meant).get_opcodes() if each[0] != "equal")
    count = 1 if sorted(given) == sorted(meant) else sum(max(b - a, d - c) for _, a, b, c, d in edits)
    return count <= (2 if len(meant) > 7 else 1) and (len(meant) > 3 or given[:1] == meant[:1])


def _joined(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    """A line may repeat itself, but not contradict itself."""
    for key, value in second.items():
        if key in first and repr(first[key]) != repr(value):
            raise Unreadable(f"it gives {key} twice, with different values")
    return first | second


class EntryReader:
    def __init__(self, claim: MachineClaim, notation: Notation, ignored: Collection[str]) -> None:
        self._claim, self._ignored, self._values = claim, ignored, Reader(notation)
        self._operations: dict[str, list[Operation]] = {}
        for each in claim.operations:
            for name in dict.fromkeys([notation.name(each.name), notation.name(each.name).partition("#")[0]]):
                self._operations.setdefault(name, []).append(each)
        options = alternatives_in(claim.state_type)
        self._fields = {name for each in options if isinstance(each, Record) for name in each.fields}
        self._is_record = len(options) == 1 and bool(self._fields)
        self._may_be_none = any(map(is_none, options))
        self._calls: dict[str, list[Call]] = {}
        self._states: dict[str, Pattern] = {}
        self.passed_over: dict[str, None] = {}
        """The keys that meant nothing."""

    def entry(self, line: Line, is_first: bool) -> Entry:
        try:
            if not isinstance(line.content, dict):
                raise Unreadable(
                    'a line is one JSON object, as in {"operation": …, "arguments": …, "state": …}'
                )
            content = {key: each for key, each in line.content.items() if key not in self._ignored}
            parts = self._of_itf(content, line, is_first) if line.is_itf else self._of_line(content, line)
            state, name = self._state(parts), parts.operation
            is_start = name is not None and name.casefold() in _STARTS and not named(name, self._operations)
            is_bare = name is None and state and not (parts.positional or parts.by_name or parts.result)
            if is_first and (line.is_itf or is_start or is_bare):
                return Entry(line.number, None, state)
            if is_start or "initial" in content.keys() - self._fields:
                raise Unreadable(
                    "only the first line gives the initial state; check each run as a log of its own"
                )
            if (key := repr(parts._replace(state=[]))) not in self._calls:
                self._calls[key] = self._allowed(parts)
            return Entry(line.number, self._calls[key], state, name is not None)
        except Unreadable as problem:
            raise Damaged(line.number, str(problem)) from None
        except RecursionError:
            raise Damaged(line.number, "it nests too deeply") from None

    def _is_field(self, key: str) -> bool:
        return (named(key, self._fields) or named(as_path(key, None)[0], self._fields)) is not None

    def _of_itf(self, content: dict[str, Any], line: Line, is_first: bool) -> _Parts:
        meta, name, picks = (
            content.pop(key, None) for key in ("#meta", "mbt::actionTaken", "mbt::nondetPicks")
        )
        variables = {
            key.rpartition("::")[2]: each for key, each in content.items() if not key.startswith("__")
        }
        for key in [*self._ignored, *(each for each in line.constants if not self._is_field(each))]:
            variables.pop(key, None)
        is_whole = len(variables) == 1 and not (self._is_record and self._is_field(next(iter(variables))))
        if is_whole and self._fields and "state" not in variables:
            is_whole = isinstance(next(iter(variables.values())), dict) and not self._is_field(*variables)
        for key in (each for each in variables if self._is_record and not (is_whole or self._is_field(each))):
            raise Unreadable(
                f"the state has no field {key}. {suggestion(key, self._fields)} ({_IGNORE.format(key)})"
            )
        state = list(variables.values()) if is_whole else [variables]
        if is_first:
            return _Parts(None, [], {}, [], state)
        if isinstance(meta, dict) and isinstance(meta.get("action"), str) and "action" not in self._ignored:
            arguments = meta.get("arguments")
            return _Parts(
                meta["action"], [], arguments if isinstance(arguments, dict) else {}, [], state, True
            )
        if not isinstance(name, str) or (name in ("", "step") and name not in self._operations):
            return _Parts(None, [], {}, [], state)
        picked = picks.items() if isinstance(picks, dict) else ()
        given = {
            key: e["value"]
            for key, e in picked
            if isinstance(e, dict) and e.keys() == {"tag", "value"} and e["tag"] == "Some"
        }
        return _Parts(name.rpartition("::")[2], [], given, [], state, has_spare_arguments=True)

    def _of_line(self, content: dict[str, Any], line: Line) -> _Parts:
        is_written = content.keys() == {"operation", "arguments", "state"} and isinstance(
            content["state"], str | None
        )
        size, name = len(content), self._name_in(content)
        operations = self._operations.get(named(name or "", self._operations) or "", self._claim.operations)
        parameters = {each for operation in operations for each in operation.parameters}

        def taken(role: str) -> list[Any]:
            """A key that the machine uses is its own, unless it has the shape of what the log would give."""
            keys = (key for key in _KEYS[role] if key in content)
            is_own = {*parameters, *self._fields}.__contains__
            mine = [
                k for k in keys if not is_own(k) or (role != "result" and self._is_about(role, k, content[k]))
            ]
            return [content.pop(key) for key in mine]

        arguments, states, results = taken("arguments"), taken("state"), taken("result")
        if len(states) > 1 or len(results) > 1:
            raise Unreadable(f"it gives the {'state' if len(states) > 1 else 'result'} twice")
        if states == [None] and (line.is_reported or not self._may_be_none):
            if not line.is_reported:
                raise Unreadable(
                    f"the state is null, which is no {self._claim.state_type}; leave the key out"
                )
            states = []
        positional, by_name, fields = list[Any](), dict[str, Any](), dict[str, Any]()
        for each in arguments:
            if isinstance(each, dict) and not any(key.startswith("#") for key in each):
                by_name = _joined(by_name, each)
            elif each is not None:
                positional += each if isinstance(each, list) else [each]
        given = {named(key, parameters) for key in (*by_name, *content)}
        for key, value in content.items():
            is_argument, is_field = bool(named(key, parameters)), self._is_field(key)
            if is_argument and is_field:
                if bool(arguments) == bool(states):
                    raise Unreadable(
                        f'{key} may be an argument or a field; put it under "arguments" or "state"'
                    )
                is_argument, is_field = not arguments, not states
            if not is_argument and name is not None:
                for operation in operations:
                    left_out = list(operation.parameters)[len(positional) :]
                    self._check_is_no_argument(key, value, operation, set(left_out) - given)
            if is_argument or is_field:
                by_name = _joined(by_name, {key: value} if is_argument else {})
                fields |= {key: value} if is_field else {}
                continue
            missing = {
                *(() if name else _KEYS["operation"]),
                *(() if arguments or not parameters else (*_KEYS["arguments"], *parameters - content.keys())),
                *(() if states else (*_KEYS["state"][:1], *self._fields - content.keys())),
                *(() if results else _KEYS["result"][:1]),
            }
            self._pass_over(key, value, missing)
        if content and size == len(content) and not (by_name or fields):
            raise Unreadable(
                f"it has none of the keys operation, arguments and state, but {', '.join(content)}"
            )
        if fields and states and not isinstance(states[0], dict):
            key = next(iter(fields))
            raise Unreadable(f"it gives the state, and its field {key} again; {_IGNORE.format(key)}")
        states = [_joined(states[0] if states else {}, fields)] if fields else states
        return _Parts(name, positional, by_name, results, states, is_written)

    def _check_is_no_argument(self, key: str, value: Any, operation: Operation, left_out: set[str]) -> None:
        """A key that may say more about the call is not passed over, and not taken for a field."""
        is_field, title = self._is_field(key), operation.name
        for name, described in operation.parameters.items():
            records = (each for each in alternatives_in(described) if isinstance(each, Record))
            is_meant = name in left_out or not (is_field or key in _COMMON_KEYS)
            if is_meant and any(named(key, each.fields) for each in records):
                advice = f'put it under "{name}"' + ' or "state"' * is_field
                raise Unreadable(
                    f"{key} is a field of the argument {name} of {title}; {advice}, or {_IGNORE.format(key)}"
                )
        if is_field:
            return
        if left_out and any(named(key, each.parameters) for each in self._claim.operations):
            hint = suggestion(key, left_out)
            raise Unreadable(f"{title} has no parameter {key}. {hint} ({_IGNORE.format(key)})")
        other = named(value, self._operations) if key in _LOOSE_KEYS[:4] and isinstance(value, str) else None
        if other is not None and operation not in self._operations[other]:
            raise Unreadable(f"{key} names another operation than {title}; {_IGNORE.format(key)}")

    def _is_about(self, role: str, key: str, value: Any) -> bool:
        if key not in _KEYS[role][:2] or key == "after":
            return False
        if role == "state" and isinstance(value, str):
            return value.startswith(("mk_", *(f"{type(each).__name__}(" for each in self._claim.initials)))
        return isinstance(value, dict) and (role != "state" or any(map(self._is_field, value)))

    def _name_in(self, content: dict[str, Any]) -> str | None:
        def is_operation(key: str) -> bool:
            return isinstance(content[key], str) and named(content[key], self._operations) is not None

        keys = [key for key in _KEYS["operation"] if key in content]
        keys = keys or [key for key in _LOOSE_KEYS if key in content and not isinstance(content[key], dict)]
        keys = list(filter(is_operation, keys)) or [key for key in keys if key not in self._fields]
        if len({str(content[key]) for key in keys if is_operation(key)}) > 1 and keys[0] not in _LOOSE_KEYS:
            raise Unreadable(f"{' and '.join(keys)} name different operations; {_IGNORE.format(keys[-1])}")
        if not isinstance(name := content.pop(keys[0]) if keys else None, str | None):
            raise Unreadable(f"{keys[0]} is not the name of an operation, which is a string")
        return name

    def _pass_over(self, key: str, value: Any, missing: Iterable[str]) -> None:
        """A key such as a timestamp means nothing, unless it looks like something that the line lacks."""
        inside = value.keys() if isinstance(value, dict) else ()
        for meant in sorted(missing):
            if key not in _COMMON_KEYS and _is_a_slip(key, meant):
                raise Unreadable(
                    f"the key {key} is unknown. Did you mean {meant}? If not, {_IGNORE.format(key)}"
                )
            if meant in inside:
                advice = f'put that at the top, or under "arguments" or "state"; or {_IGNORE.format(key)}'
                raise Unreadable(f"the key {key} is unknown, but holds {meant}; {advice}")
        self.passed_over[key] = None

    def _state(self, parts: _Parts) -> Pattern | None:
        if not parts.state:
            return None
        if (key := repr((parts.state, parts.is_written))) not in self._states:
            self._states[key] = self._values.read(
                parts.state[0], self._claim.state_type, "", is_written=parts.is_written
            )
        return self._states[key]

    def _allowed(self, parts: _Parts) -> list[Call]:
        operations = self._claim.operations
        if parts.operation is not None:
            if (name := named(parts.operation, self._operations)) is None:
                hint = suggestion(parts.operation, self._operations)
                raise Unreadable(f"the machine has no operation {parts.operation}. {hint}")
            operations = self._operations[name]
        calls, problems = [], []
        for operation in operations:
            try:
                calls.append(self._call(operation, parts))
            except Unreadable as problem:
                problems.append(problem)
        if not calls:
            raise (
                problems[0]
                if len(problems) == 1
                else Unreadable("no operation has these arguments or this result")
            )
        return calls

    def _call(self, operation: Operation, parts: _Parts) -> Call:
        types, title = operation.parameters, parts.operation or operation.name
        if len(parts.positional) > len(types):
            raise Unreadable(
                f"{title} takes ({', '.join(types)}), but is given {len(parts.positional)} by position"
            )
        given = dict(zip(types, parts.positional, strict=False))
        for key, value in parts.by_name.items():
            if (name := named(key, types)) is None and (parts.has_spare_arguments or key in self._ignored):
                self.passed_over[key] = None
            elif name is None:
                raise Unreadable(f"{title} has no parameter {key}. {suggestion(key, types)}")
            elif name in given and repr(given[name]) != repr(value):
                raise Unreadable(f"the argument {name} of {title} is given twice")
            else:
                given[name] = value
        arguments = {
            name: self._values.read(each, types[name], f"the argument {name}", is_written=parts.is_written)
            for name, each in given.items()
        }
        if not parts.result:
            return Call(operation, arguments)
        if (expected := result_type(operation)) is None:
            if parts.result[0] is not None:
                raise Unreadable(f"{title} has no result; {_IGNORE.format('result')}")
            return Call(operation, arguments)
        is_null = parts.result[0] is None  # A call that raises has no result.
        return Call(
            operation,
            arguments,
            Exactly(None) if is_null else self._values.read(parts.result[0], expected, "the result"),
        )
