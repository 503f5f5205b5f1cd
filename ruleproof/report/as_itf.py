"""A trace in the Informal Trace Format, the JSON that Apalache and Quint use.

Its readers want one type for each place in the state, so the values that stand at a place are converted
together. The type covers both what the spec declares there and those values, and is a variant if that
leaves several alternatives.
"""

from __future__ import annotations

import ast
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from ruleproof.verdicts import Result

_SCALARS = {"bool": "Bool", "int": "Int", "str": "Str", "enum": "Str", "real": "Real", "NoneType": "UNIT"}


class _Value(NamedTuple):
    form: str
    name: str = ""
    """The class of a record or of an enum's member."""
    parts: Sequence[tuple[str, _Value]] = ()
    plain: Any = None
    """The JSON of a value that has no parts."""


class _Alternative(NamedTuple):
    """A row of the table that `outline_of` makes lists these."""

    form: str
    name: str
    parts: dict[str, int]


class _Column(NamedTuple):
    type: str
    values: list[Any]


def _parsed(node: ast.expr) -> _Value:
    """Reads a value as results write it."""
    match node:
        case ast.Constant(bool() | str() as plain):
            return _Value(type(plain).__name__, plain=plain)
        case ast.Constant(None):
            return _Value("NoneType", plain={"#tup": []})
        case ast.Constant(int()) | ast.UnaryOp(ast.USub(), ast.Constant(int())):
            return _Value("int", plain={"#bigint": str(ast.literal_eval(node))})
        case ast.Attribute(ast.Name(cls), member):
            return _Value("enum", cls, plain=member)
        case ast.Tuple(items):
            return _Value("tuple", parts=[(str(at), _parsed(each)) for at, each in enumerate(items)])
        case ast.List(items) | ast.Set(items):
            form = "seq" if isinstance(node, ast.List) else "set"
            return _Value(form, parts=[("item", _parsed(each)) for each in items])
        case ast.Dict(keys, values):
            pairs = (
                (("key", key or node), ("value", value)) for key, value in zip(keys, values, strict=True)
            )
            return _Value("map", parts=[(label, _parsed(each)) for pair in pairs for label, each in pair])
        case ast.Call(ast.Name("frozenset" | "set" | "Map"), given):
            return _parsed(given[0]) if given else _Value("set")
        case ast.Call(ast.Name(cls), [], fields):
            return _Value("record", cls, [(str(each.arg), _parsed(each.value)) for each in fields])
        case (
            ast.Constant(float())
            | ast.UnaryOp(_, ast.Constant(float()))
            | ast.Call(ast.Name("Fraction" | "float"))
        ):
            return _Value("real", plain={"#unserializable": ast.unparse(node)})
        case ast.Call(ast.Name(cls), [ast.Constant(int())], []):  # Several flags at once have no name.
            return _Value("enum", cls, plain=ast.unparse(node))
    return _Value("other", plain={"#unserializable": ast.unparse(node)})


def _read(text: str) -> _Value:
    try:
        return _parsed(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError):
        return _Value("other", plain={"#unserializable": text})


def _tag(each: _Value | _Alternative) -> str:
    return each.name or {"NoneType": "None", "tuple": "seq"}.get(each.form, each.form)


class _Converter:
    def __init__(self, outline: str | None) -> None:
        self._table = [[_Alternative(*each) for each in row] for row in json.loads(outline or "[[]]")]
        self._open: list[set[int]] = []

    def declared(self, rows: set[int]) -> list[_Alternative]:
        return [each for row in sorted(rows) for each in self._table[row]]

    def column(self, rows: set[int], values: Sequence[_Value]) -> _Column:
        """Converts the values that stand at one place, for which the spec declares the types in `rows`."""
        declared = self.declared(rows)
        tags = list(dict.fromkeys([*map(_tag, declared), *map(_tag, values)]))
        if not tags or (not values and rows in self._open):
            return _Column("ANY", [])  # The format has no recursive types, so one ends where its values do.
        self._open.append(rows)
        columns = {
            tag: self._of_one_tag(
                [each for each in declared if _tag(each) == tag],
                [each for each in values if _tag(each) == tag],
            )
            for tag in tags
        }
        self._open.pop()
        if len(tags) == 1:
            return columns[tags[0]]
        is_optional = len(tags) == 2 and "None" in tags
        names = {tag: "Some" if is_optional and tag != "None" else tag for tag in tags}
        payloads = {tag: iter(each.values) for tag, each in columns.items()}
        return _Column(
            " | ".join(f"{names[tag]}({columns[tag].type})" for tag in tags),
            [{"tag": names[tag], "value": next(payloads[tag])} for tag in map(_tag, values)],
        )

    def parts(self, declared: Sequence[_Alternative], values: Sequence[_Value]) -> dict[str, _Column]:
        rows: dict[str, set[int]] = {}
        found: dict[str, list[_Value]] = {}
        for label, row in (pair for each in declared for pair in each.parts.items()):
            rows.setdefault(label, set()).add(row)
        for label, part in (pair for each in values for pair in each.parts):
            found.setdefault(label, []).append(part)
        return {label: self.column(rows.get(label, set()), found.get(label, [])) for label in rows | found}

    def _of_one_tag(self, declared: list[_Alternative], values: list[_Value]) -> _Column:
        both: list[_Alternative | _Value] = [*declared, *values]
        form = both[0].form
        if form not in ("tuple", "seq", "set", "map", "record"):
            return _Column(_SCALARS.get(form, "ANY"), [each.plain for each in values])
        is_product = all(each.form == "tuple" and 0 < len(each.parts) == len(both[0].parts) for each in both)
        if form in ("tuple", "seq") and not is_product:
            form = "seq"
            declared = [
                _Alternative(form, "", {"item": row}) for each in declared for row in each.parts.values()
            ]
            values = [_Value(form, parts=[("item", part) for _, part in each.parts]) for each in values]
        parts = self.parts(declared, values)
        taken = {label: iter(each.values) for label, each in parts.items()}
        converted = [[(label, next(taken[label])) for label, _ in each.parts] for each in values]
        types = {label: each.type for label, each in parts.items()}
        return _Column(_type_text(form, types), [_assembled(form, each) for each in converted])


def _type_text(form: str, parts: dict[str, str]) -> str:
    """Writes a type in Apalache's notation."""
    if form == "record":
        return f"{{ {', '.join(f'{name}: {each}' for name, each in parts.items())} }}"
    if form == "tuple":
        return f"<<{', '.join(parts.values())}>>"
    if form == "map":
        return f"({parts.get('key', 'ANY')} -> {parts.get('value', 'ANY')})"
    return f"{form.title()}({parts.get('item', 'ANY')})"


def _assembled(form: str, parts: list[tuple[str, Any]]) -> Any:
    items = [each for _, each in parts]
    if form == "map":
        return {"#map": [items[at : at + 2] for at in range(0, len(items), 2)]}
    return {"record": dict(parts), "seq": items, "set": {"#set": items}, "tuple": {"#tup": items}}[form]


def _variables(outline: str | None, states: Sequence[_Value]) -> dict[str, _Column]:
    """If the state is always one record, its fields are the variables."""
    converter = _Converter(outline)
    declared, first = converter.declared({0}), states[0]
    is_record = (
        first.form == "record" and first.parts and {*map(_tag, declared), *map(_tag, states)} == {first.name}
    )
    if is_record:
        fields = converter.parts(declared, states)
        if all(len(each.values) == len(states) for each in fields.values()):
            return fields
    return {"state": converter.column({0}, states)}


def as_itf(result: Result) -> str:
    """A call that fails has no state, and so is only in the description."""
    example = result.counterexample
    assert example is not None and example.initial is not None
    steps = [step for step in example.trace or () if step.state is not None]
    if example.loop is not None:
        steps.pop()  # The format has the loop's first state once.
    values = [_read(example.initial), *(_read(str(step.state)) for step in steps)]
    variables = _variables(example.state_type, values)
    calls = [{"action": step.operation, "arguments": step.arguments} for step in steps]
    states = [
        {"#meta": {"index": at, **call}, **{name: each.values[at] for name, each in variables.items()}}
        for at, call in enumerate([{}, *calls])
    ]
    trace: dict[str, Any] = {
        "#meta": {
            "format": "ITF",
            "source": result.file,
            "status": "violation",
            "description": f"{result.subject}: {result.claim}: {example.error}",
            "varTypes": {name: each.type for name, each in variables.items()},
        },
        "vars": list(variables),
        "states": states,
    }
    return json.dumps(trace | ({} if example.loop is None else {"loop": example.loop}), indent=1)
