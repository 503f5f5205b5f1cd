"""Where two written values differ, as paths to the smallest parts that do."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ruleproof.runtime.bracketed import FieldNames, Item, Written, field_names, laid_out, parsed

_LONGEST_SHIFT = 8


class Change(NamedTuple):
    """A part that is replaced. One that is added has no `old`, and one that is removed no `new`."""

    path: str
    old: Written | None
    new: Written | None
    is_placed: bool = False
    """The path of what is added or removed is its own, and not that of the collection."""

    def lines(self, width: int, vdm: FieldNames | None = None) -> list[str]:
        lead = f"{self.path}: " if self.path else ""
        if self.old is None or self.new is None:
            part = self.old or self.new
            assert part is not None
            return laid_out(part, width, vdm, lead + ("- " if self.old else "+ "))
        old, new = laid_out(self.old, width, vdm, lead), laid_out(self.new, width - 2, vdm, "→ ")
        if len(new) == 1 and len(old[-1] + new[0]) < width:
            return [*old[:-1], f"{old[-1]} {new[0]}"]
        return [*old, *(f"  {line}" for line in new)]

    def contrast(self, first: str, second: str) -> str:
        """A sentence on it, where the old value is that of `first` and the new one that of `second`."""
        if self.old and self.new:
            return (
                f"{self.path or 'the state'} is {self.old.text} in {first}, and {self.new.text} in {second}"
            )
        part, has, lacks = (self.old, first, second) if self.old else (self.new, second, first)
        assert part is not None
        if self.is_placed:
            return f"{self.path} is {part.text} in {has}, and missing in {lacks}"
        return f"{self.path or 'the state'} has {part.text} in {has}, and not in {lacks}"


def changes(before: str, after: str, vdm: FieldNames | None = None, path: str = "") -> list[Change]:
    """There are none only if the texts are equal. With `vdm`, they and the paths are in VDM's notation."""
    return _Comparison(vdm).between(path, parsed(before), parsed(after))


def field_path(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name


def key_path(path: str, key: str, is_vdm: bool) -> str:
    if is_vdm:
        return f"{path}({key})"
    is_pair = key.startswith("(") and len(parsed(key).items) > 1
    return f"{path}[{key[1:-1] if is_pair else key}]"


def _size(found: Sequence[Change]) -> int:
    return sum(len(each.path) + 5 + sum(len(part.text) for part in each[1:3] if part) for each in found)


class _Comparison:
    def __init__(self, vdm: FieldNames | None) -> None:
        self._vdm, self._is_vdm = vdm, vdm is not None

    def between(self, path: str, old: Written, new: Written) -> list[Change]:
        if old.text == new.text:
            return []
        whole, parts = [Change(path, old, new)], list(self._inside(path, old, new))
        is_clearer = len(parts) == 1 or not path or _size(parts) <= _size(whole)
        return parts if parts and is_clearer else whole

    def _inside(self, path: str, old: Written, new: Written) -> Iterator[Change]:
        if (form := old.form) != new.form and (
            {form, new.form} != {"set", "map"} or (old.items and new.items)
        ):
            return  # Only the items tell a map from a set, so an empty one may be either.
        if form == "record":
            names = field_names(old, self._vdm)
            if names and old.opening == new.opening and names == field_names(new, self._vdm):
                for name, a, b in zip(names, old.items, new.items, strict=True):
                    yield from self.between(field_path(path, name), a.value, b.value)
        elif form in ("set", "map"):
            yield from self._in_unordered(path, old.items, new.items)
        elif form == "sequence" and old.opening == "mk_(":
            if new.opening == old.opening and len(old.items) == len(new.items):
                for at, (a, b) in enumerate(zip(old.items, new.items, strict=True), 1):
                    yield from self.between(f"{path}.#{at}", a.value, b.value)
        elif form == "sequence" and new.opening != "mk_(":
            yield from self._in_sequence(path, *([item.value for item in each.items] for each in (old, new)))

    def _in_unordered(self, path: str, old: Sequence[Item], new: Sequence[Item]) -> Iterator[Change]:
        def alone(item: Item) -> Written:
            return parsed(f"{{{item.text}}}") if item.link else item.value

        before, after = ({item.key or item.text: item for item in each} for each in (old, new))
        for key, item in before.items():
            if key not in after:
                yield Change(path, alone(item), None)
            elif item.text != after[key].text:
                yield from self.between(key_path(path, key, self._is_vdm), item.value, after[key].value)
        yield from (Change(path, None, alone(item)) for key, item in after.items() if key not in before)

    def _in_sequence(self, path: str, old: list[Written], new: list[Written]) -> list[Change]:
        """The shortest of three accounts. An item that is appended has no position in its path."""

        def place(at: int) -> str:
            return key_path(path, str(at + self._is_vdm), self._is_vdm)

        def removed(start: int, stop: int) -> list[Change]:
            return [Change(place(at), old[at], None, True) for at in range(start, stop)]

        def appended(start: int) -> list[Change]:
            return [Change(path, None, each) for each in new[start:]]

        a, b, common = [each.text for each in old], [each.text for each in new], min(len(old), len(new))
        in_place = [each for at in range(common) for each in self.between(place(at), old[at], new[at])]
        accounts = [in_place + removed(common, len(old)) + appended(common)]
        if len(in_place) > 1 or len(a) != len(b):
            start = next((at for at in range(common) if a[at] != b[at]), common)
            kept = next((n for n in range(common - start) if a[-n - 1] != b[-n - 1]), common - start)
            inserted = [Change(place(at), None, new[at], True) for at in range(start, len(b) - kept)]
            accounts += [removed(start, len(a) - kept) + inserted] if kept else []
            shifts = (n for n in range(1, min(len(a), _LONGEST_SHIFT)) if a[n:] == b[: len(a) - n])
            accounts = [removed(0, n) + appended(len(a) - n) for n in shifts] + accounts
        return min(accounts, key=lambda each: (len(each), _size(each)))
