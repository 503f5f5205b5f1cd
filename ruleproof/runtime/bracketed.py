"""The structure of a written value, in Python's notation or VDM's, and its layout over several lines.

It is read from the brackets alone, so the spec need not be loaded and nothing in the text is run.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from ruleproof.runtime.abridging import abridged

FieldNames = Mapping[str, Sequence[str]]
"""VDM writes a record without the names of its fields. This has them, under keys such as `mk_Tank`."""

_TOKEN = re.compile(
    r"""b?'(?:[^'\\]|\\.)*'|b?"(?:[^"\\]|\\.)*"|(?P<open>(?:\w[\w'`.]*)?\(|[\[{])|\w[\w'`.]*"""
    r"|(?P<close>[)\]}])|(?P<comma>, ?)|(?P<link>: | \|-> |=)",
    re.DOTALL,
)
_WRAPPERS = ("frozenset(", "Map(", "Counter(", "OrderedDict(", "defaultdict(", "deque(")
_DEEPEST = 100
_SHORT_ITEM = 32


class Item(NamedTuple):
    key: str
    """A field's name or a map's key, if it has one."""
    link: str
    """What stands between the key and the value."""
    value: Written

    @property
    def text(self) -> str:
        return self.key + self.link + self.value.text


@dataclass(frozen=True)
class Written:
    text: str
    form: Literal["atom", "record", "map", "set", "sequence"] = "atom"
    opening: str = ""
    items: tuple[Item, ...] = ()
    closing: str = ""


def parsed(text: str) -> Written:
    """Text whose brackets do not pair up, or nest too deeply, is one atom."""
    try:
        [item] = _items(text, _TOKEN.finditer(text), 0, 0)[0]
    except ValueError:
        return Written(text)
    return item.value if item.value.text == text else Written(text)


def _items(text: str, tokens: Iterator[re.Match[str]], start: int, depth: int) -> tuple[list[Item], int]:
    """Reads from `start` to the closing bracket. Gives the items, and the position after the bracket."""
    items: list[Item] = []
    key, link, inner = "", "", None

    def end_item(end: int) -> None:
        if whole := text[start:end]:
            items.append(Item(key, link, inner if inner and inner.text == whole else Written(whole)))

    for token in tokens:
        if token["open"] and depth < _DEEPEST:
            parts, end = _items(text, tokens, token.end(), depth + 1)
            inner = _bracketed(text[token.start() : end], token[0], parts)
        elif token["link"] and not link:
            key, link, start = text[start : token.start()], token[0], token.end()
        elif token["comma"]:
            end_item(token.start())
            key, link, start = "", "", token.end()
        elif token["close"] and depth:
            end_item(token.start())
            return items, token.end()
        elif token["open"] or token["close"]:
            raise ValueError
    if depth:
        raise ValueError
    end_item(len(text))
    return items, len(text)


def _bracketed(text: str, opening: str, items: list[Item]) -> Written:
    if text in ("set()", "frozenset()", "{|->}"):
        return Written(text, "set")
    if opening in _WRAPPERS and (inner := next((each.value for each in items if each.value.opening), None)):
        before, _, after = text.partition(inner.text)
        return replace(inner, text=text, opening=before + inner.opening, closing=inner.closing + after)
    whole = Written(text, "atom", opening, tuple(items), text[-1])
    if opening == "{":
        return replace(whole, form="map" if any(each.link for each in items) else "set")
    if opening in ("(", "[", "mk_("):
        return replace(whole, form="sequence")
    is_record = opening.startswith("mk_") or all(each.link == "=" for each in items)
    return replace(whole, form="record") if is_record else Written(text)


def field_names(record: Written, vdm: FieldNames | None) -> Sequence[str] | None:
    """Gives None if they are not known."""
    if all(each.link for each in record.items):
        return [each.key for each in record.items]
    names = (vdm or {}).get(record.opening[:-1], ())
    return names if len(names) == len(record.items) else None


def laid_out(value: Written, width: int, vdm: FieldNames | None = None, lead: str = "") -> list[str]:
    """The whole value after `lead`, in lines that keep to the width unless an atom is longer."""
    short = value.text if vdm is not None else abridged(value.text)
    if len(lead + short) <= width or not value.items:
        return [lead + short]
    names = field_names(value, vdm) if value.form == "record" and vdm is not None else None
    is_filled = value.form != "record" and all(len(each.text) <= _SHORT_ITEM for each in value.items)
    rows: list[str] = []
    for at, each in enumerate(value.items):
        lines = laid_out(each.value, width - 3, vdm, each.key + each.link)
        lines[-1] += "," * (vdm is None or at + 1 < len(value.items))
        lines[0] += f"  -- {names[at]}" if names else ""
        if is_filled and rows and len(rows[-1] + lines[0]) + 3 <= width:
            rows[-1] += " " + lines.pop(0)
        rows += lines
    return [lead + value.opening, *(f"  {row}" for row in rows), value.closing]
