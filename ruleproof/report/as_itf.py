"""A trace in the Informal Trace Format, the JSON that Apalache and Quint use."""

from __future__ import annotations

import ast
import json
from typing import Any

from ruleproof.verdicts import Result


def _value(node: ast.expr) -> Any:
    """Converts a value as results write it. A class's name is dropped, and a member becomes its name."""
    match node:
        case ast.Constant(bool() | str() as plain):
            return plain
        case ast.Constant(None):
            return {"tag": "None", "value": {"#tup": []}}
        case ast.Constant(int()) | ast.UnaryOp(ast.USub(), ast.Constant(int())):
            return {"#bigint": str(ast.literal_eval(node))}
        case ast.Attribute(_, member):
            return member
        case ast.List(items):
            return list(map(_value, items))
        case ast.Tuple(items) | ast.Set(items):
            return {"#tup" if isinstance(node, ast.Tuple) else "#set": list(map(_value, items))}
        case ast.Dict(keys, values):
            return {
                "#map": [
                    [_value(key or node), _value(value)] for key, value in zip(keys, values, strict=True)
                ]
            }
        case ast.Call(ast.Name("frozenset" | "set" | "Map"), given):
            return _value(given[0]) if given else {"#set": []}
        case ast.Call(_, [], fields):
            return {field.arg: _value(field.value) for field in fields}
    return {"#unserializable": ast.unparse(node)}


def _read(text: str) -> Any:
    try:
        return _value(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError):
        return {"#unserializable": text}


def as_itf(result: Result) -> str:
    """A call that fails has no state, and so is only in the description."""
    example = result.counterexample
    assert example is not None and example.initial is not None
    steps = [step for step in example.trace or () if step.state is not None]
    if example.loop is not None:
        steps.pop()  # The format has the loop's first state once.
    values = [_read(example.initial), *(_read(str(step.state)) for step in steps)]
    is_record = example.initial != "None" and all(
        isinstance(each, dict) and each.keys() == values[0].keys() and all(map(str.isidentifier, each))
        for each in values
    )
    calls = [{"action": step.operation, "arguments": step.arguments} for step in steps]
    states = [
        {"#meta": {"index": index, **call}, **(value if is_record else {"state": value})}
        for index, (value, call) in enumerate(zip(values, [{}, *calls], strict=True))
    ]
    description = f"{result.subject}: {result.claim}: {example.error}"
    trace: dict[str, Any] = {
        "#meta": {"format": "ITF", "source": result.file, "status": "violation", "description": description},
        "vars": list(values[0]) if is_record else ["state"],
        "states": states,
    }
    return json.dumps(trace | ({} if example.loop is None else {"loop": example.loop}), indent=1)
