"""Other spellings of a value, as the JSON that says the same."""

from __future__ import annotations

import codecs
import json
import re
from typing import Any

from ruleproof.runtime.bracketed import Written, parsed

_STEP = re.compile(r"\.?([^.\[\]()]+)|\[([^\]]*)\]|\(([^)]*)\)")


class Within(dict[str, Any]):
    """One part of a value, which says nothing of the others."""


def as_path(key: str, value: Any) -> tuple[str, Any]:
    """Reads `"servers[0].role": x`, or `"servers.0.role": x`, as a field and what is within it."""
    found = list(_STEP.finditer(key))
    if len(found) < 2 or "".join(each[0] for each in found) != key:
        return key, value
    for step in reversed(found[1:]):
        value = Within({re.sub(r"""^(['"])([^'"]*)\1$""", r"\2", step[step.lastindex or 0]): value})
    return found[0][0], value


def from_vdm(text: str) -> Any:
    """A value in VDM-SL's notation, as ITF would have it. Raises `ValueError` for other text."""
    return _converted(parsed(text.strip()))


def _converted(value: Written) -> Any:
    text, parts = value.text, [_converted(each.value) for each in value.items]
    if value.form == "map":
        return {"#map": [[from_vdm(each.key), part] for each, part in zip(value.items, parts, strict=True)]}
    if value.form == "set":
        return {"#map": []} if text == "{|->}" else {"#set": parts}
    if value.opening == "mk_token(" and len(parts) == 1:
        inner = value.items[0].text
        return parts[0] if inner.startswith('"') and not inner.startswith('"=') else f"={inner}"
    if value.form != "atom":
        return parts if value.form == "sequence" else {"tag": value.opening[3:-1], "value": parts}
    if re.fullmatch(r"<.+>", text):
        return text[1:-1]
    if re.fullmatch(r"""(['"]).*\1""", text, re.DOTALL):
        return codecs.decode(text[1:-1].encode("latin-1", "backslashreplace"), "unicode_escape")
    return None if text == "nil" else json.loads(text)


def plain(value: Any) -> Any:
    """The Python value that JSON or ITF stands for, where no type says more."""
    match value:
        case {"#bigint": str(digits)} if re.fullmatch(r"-?[0-9]{1,4000}", digits):
            return int(digits)
        case list(items):
            return list(map(plain, items))
        case {"#tup": list(items)}:
            return tuple(map(plain, items))
        case dict():
            return {key: plain(each) for key, each in value.items()}
    return value
