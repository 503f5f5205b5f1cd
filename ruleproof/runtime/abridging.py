"""Writes a large value shortly, as Python that gives the same value: `[0] * 300`, `list(range(101))`."""

from __future__ import annotations

import ast
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

_SHORT_ENOUGH = 60
_LEAST_RUN = 8
_LONGEST_PERIOD = 4


def abridged(text: str, longest: int | None = None) -> str:
    """What is still longer than `longest` is cut, and says how large it was. Other text is only cut."""
    if len(text) <= _SHORT_ENOUGH:
        return text
    try:
        whole = ast.parse(text, mode="eval").body
        short, size = min(text, _text_of(whole), key=len), _size_of(whole)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        short, size = text, ""
    return short if longest is None or len(short) <= longest else f"{short[:longest]}…{size}"


def _size_of(whole: ast.expr) -> str:
    sizes: Counter[str] = Counter()
    for node in ast.walk(whole):
        match node:
            case ast.List(items) | ast.Tuple(items) | ast.Set(items) | ast.Dict(values=items):
                sizes["items"] = max(sizes["items"], len(items))
            case ast.Constant(str(characters)):
                sizes["characters"] = max(sizes["characters"], len(characters))
            case ast.Call(ast.Name(name), [], [_, *_]):
                sizes[f"of {name}"] += 1
    return "".join(f" ({count:,} {what})" for what, count in sizes.most_common(1) if count >= _LEAST_RUN)


def _as_range(texts: Sequence[str]) -> str | None:
    if len(texts) < _LEAST_RUN or not all(re.fullmatch(r"-?[0-9]{1,30}", each) for each in texts):
        return None
    first, second, *_ = numbers = list(map(int, texts))
    step = second - first
    if not step or any(b - a != step for a, b in itertools.pairwise(numbers)):
        return None
    stop = numbers[-1] + (1 if step > 0 else -1)
    return f"range({first}, {stop}, {step})" if step != 1 else f"range({f'{first}, ' * bool(first)}{stop})"


def _counted(texts: Sequence[str]) -> tuple[str, str] | None:
    """A form with `i` in it and a range, if the texts differ only in a number that runs through that."""
    for prefix, suffix in (("", ""), *re.findall(r"^('[a-z]*)[0-9]+(')$", texts[0] if texts else "")):
        if all(each.startswith(prefix) and each.endswith(suffix) for each in texts):
            inner = [each.removeprefix(prefix).removesuffix(suffix) for each in texts]
            if (numbers := _as_range(inner)) and all(str(int(each)) == each for each in inner):
                return f"f{prefix}{{i}}{suffix}" if prefix else "i", numbers
    return None


def _runs(texts: Sequence[str]) -> Iterator[tuple[Sequence[str], bool]]:
    """Stretches that are constant or count evenly, which are marked, and those in between."""

    def step(at: int) -> object:
        a, b = texts[at : at + 2]
        if a == b:
            return 0
        is_numeric = all(re.fullmatch(r"-?[0-9]{1,30}", each) for each in (a, b))
        return int(b) - int(a) if is_numeric else object()

    done = 0
    for _, group in itertools.groupby(range(len(texts) - 1), step):
        places = list(group)
        start, stop = max(places[0], done), places[-1] + 2
        if stop - start >= _LEAST_RUN:
            yield from [(texts[done:start], False)] * (start > done)
            yield texts[start:stop], True
            done = stop
    yield from [(texts[done:], False)] * (done < len(texts))


def _period(texts: Sequence[str]) -> int | None:
    periods = range(2, min(_LONGEST_PERIOD, len(texts) // _LEAST_RUN) + 1)
    fitting = (n for n in periods if list(texts[:n]) * (len(texts) // n) == list(texts))
    return next(fitting, None) if len(set(texts)) > 1 else None


def _text_of(node: ast.expr) -> str:
    match node:
        case ast.Constant(str(characters)):
            return min(repr(characters), _string(characters), key=len)
        case ast.List(items) | ast.Tuple(items):
            is_flat = all(isinstance(each, ast.Constant | ast.UnaryOp | ast.Attribute) for each in items)
            kind = "list" if isinstance(node, ast.List) else "tuple"
            return _sequence(kind, list(map(_text_of, items)), is_flat)
        case ast.Set(items):
            return _set("set", list(map(_text_of, items)))
        case ast.Call(ast.Name("frozenset"), [ast.Set(items)]):
            return _set("frozenset", list(map(_text_of, items)))
        case ast.Call(ast.Name("Map"), [ast.Dict(keys, values)]):  # It has no order to keep.
            pairs = sorted(zip(keys, values, strict=True), key=lambda pair: _width(pair[0]))
            return f"Map({min(_dict(pairs), _dict(zip(keys, values, strict=True)), key=len)})"
        case ast.Dict(keys, values):
            return _dict(zip(keys, values, strict=True))
        case ast.Call(callee, positional, keywords):
            named = (f"{each.arg}={_text_of(each.value)}" for each in keywords)
            return f"{ast.unparse(callee)}({', '.join([*map(_text_of, positional), *named])})"
        case ast.NamedExpr(name, value):
            return f"({name.id} := {_text_of(value)})"
    return ast.unparse(node)


def _string(characters: str) -> str:
    if period := _period(characters):
        return f"{characters[:period]!r} * {len(characters) // period}"
    pieces = (
        f"{run[0]!r} * {len(run)}" if is_run and len(set(run)) == 1 else repr(run)
        for run, is_run in _runs(characters)
    )
    return " + ".join(pieces) or "''"


def _sequence(kind: str, texts: Sequence[str], is_flat: bool) -> str:
    """Repeating with `*` would put one object in all places, so only plain items are repeated that way."""

    def listed(row: Sequence[str]) -> str:
        return f"[{', '.join(row)}]" if kind == "list" else f"({', '.join(row)}{',' * (len(row) == 1)})"

    def generated(form: str, numbers: str, name: str = "i") -> str:
        if form == "i":
            return f"{kind}({numbers})"
        return (
            f"[{form} for {name} in {numbers}]"
            if kind == "list"
            else f"tuple({form} for {name} in {numbers})"
        )

    def stretch(run: Sequence[str]) -> str:
        if counted := _counted(run):
            return generated(*counted)
        return f"{listed(run[:1])} * {len(run)}" if is_flat else generated(run[0], f"range({len(run)})", "_")

    if is_flat and (period := _period(texts)):
        return f"{listed(texts[:period])} * {len(texts) // period}"
    runs = [(texts, True)] if _counted(texts) else _runs(texts)
    return " + ".join(stretch(run) if is_run else listed(run) for run, is_run in runs) or listed(())


def _set(kind: str, texts: Sequence[str]) -> str:
    if counted := _counted(texts) or _counted(sorted(texts, key=len)):
        form, numbers = counted
        return f"{kind}({numbers})" if form == "i" else f"{kind}({form} for i in {numbers})"
    return f"{{{', '.join(texts)}}}" if kind == "set" else f"frozenset({{{', '.join(texts)}}})"


def _width(node: ast.expr | None) -> int:
    return len(ast.unparse(node)) if node else 0


def _dict(pairs: Iterable[tuple[ast.expr | None, ast.expr]]) -> str:
    rows = [(_text_of(key), _text_of(value)) for key, value in pairs if key is not None]
    keys, values = [key for key, _ in rows], [value for _, value in rows]
    if counted := _counted(keys):
        form, numbers = counted
        if len(set(values)) == 1 or (keys == values):
            return f"{{{form}: {form if keys == values else values[0]} for i in {numbers}}}"
    return "{" + ", ".join(f"{key}: {value}" for key, value in zip(keys, values, strict=True)) + "}"
