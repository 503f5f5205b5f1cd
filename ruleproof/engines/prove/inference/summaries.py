"""Guesses that sum up the rounds done so far, each from one statement of the body.

`total += x` in `for x in xs` suggests `total == sum(y for y in xs[:rounds])`, and `if p(x): return` suggests
that `p` was false of all earlier items. Others relate the collections that the loop fills or overwrites.
"""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ruleproof.engines.prove.inference.expressions import (
    both,
    free_in,
    fresh,
    names_in,
    negated,
    replaced,
    simplified,
    texts,
)
from ruleproof.engines.prove.inference.outlines import Outline


class _Past(NamedTuple):
    """How a comprehension goes through the earlier rounds."""

    clause: str
    names: Mapping[str, str]
    """What stands for the loop's own variables in such a round."""


def summaries(outline: Outline) -> Iterator[str]:
    for past in _pasts(outline):
        for conditions, statement in _guarded(outline.loop.body, [], dict(past.names)):
            yield from _summaries_of(outline, past, conditions, statement)
    yield from _kept_places(outline)
    yield from _kept_items(outline)
    own = (each for each in outline.collections if each not in outline.targets)
    for a, b in itertools.combinations([each for each in own if outline.changes(f"len({each})")], 2):
        yield from _between(outline, a, b)
    for each in outline.sequences:
        if outline.changes(each) and outline.on_entry(f"len({each})") != "0":
            yield from agreements(outline, each, outline.on_entry(each))


def _between(outline: Outline, a: str, b: str) -> Iterator[str]:
    """Two collections have the same members, or share out those that they began with, perhaps by size."""

    def members(text: str) -> str:
        return text if outline.classes(text) == {set} else f"set({text})"

    yield f"{members(a)} == {members(b)}"
    if begun := [each for each in (a, b) if outline.on_entry(f"len({each})") != "0"]:
        yield f"{members(a)} | {members(b)} == {' | '.join(members(outline.on_entry(e)) for e in begun)}"
        x, y = fresh("x", outline.taken), fresh("y", outline.taken)
        if any(each in names_in(outline.loop) for each in ("min", "max")):
            yield from (f"all({x} {order} {y} for {x} in {a} for {y} in {b})" for order in ("<=", ">="))


def _kept_items(outline: Outline) -> Iterator[str]:
    """Of two variables that one branch sets, one may be the place of the other, once it has been set."""
    for branch in (each for each in ast.walk(outline.loop) if isinstance(each, ast.If)):
        statements = (part for each in branch.body for part in simplified(each))
        targets = texts(each.targets[0] for each in statements if isinstance(each, ast.Assign))
        for at, item in itertools.permutations(filter(outline.places.__contains__, targets), 2):
            unset = f"{at} == {start} or " if (start := outline.on_entry(at)).startswith("-") else ""
            unset += f"{at} is None or " * (type(None) in outline.classes(at))
            yield from (f"{unset}{each}[{at}] == {item}" for each in outline.collections)


def _kept_places(outline: Outline) -> Iterator[str]:
    """After `places[x] = i`, each value of the dict is a place where its key was found."""
    names: dict[str, str] = {}
    match outline.loop:
        case ast.For(ast.Tuple([ast.Name(at), ast.Name(item)]), ast.Call(ast.Name("enumerate"), [whole])):
            names = {item: f"({ast.unparse(whole)})[{at}]"}
        case ast.For(ast.Tuple([ast.Name(at), ast.Name(item)]), ast.Call(ast.Attribute(whole, "items"))):
            names = {item: f"({ast.unparse(whole)})[{at}]"}
    member = fresh("key", outline.taken)
    for _, (statement, known) in _guarded(outline.loop.body, [], names):
        match statement:
            case ast.Assign([ast.Subscript(owner, key)], ast.Name(at)) if at not in known:
                if outline.classes(places := ast.unparse(owner)) == {dict}:
                    found = replaced(replaced(key, known), {at: (place := f"{places}[{member}]")})
                    yield f"all({ast.unparse(found)} == {member} for {member} in {places})"
                    if at in outline.indexes:
                        yield f"all(0 <= {place} < {at} for {member} in {places})"


def agreements(outline: Outline, changing: str, fixed: str) -> Iterator[str]:
    """That two sequences are equal in part."""
    if outline.changes(size := f"len({changing})"):
        yield from (f"{changing} == {fixed}[:{size}]", f"{changing} == {fixed}[len({fixed}) - {size}:]")
        return
    at, indexes = fresh("k", outline.taken), outline.indexes
    ranges = [part for i in indexes for part in (i, f"{i}, {size}", f"{i} + 1", f"{i} + 1, {size}")]
    ranges += (f"{low}, {high} + 1" for low, high in itertools.permutations(indexes, 2))
    yield from (f"all({changing}[{at}] == {fixed}[{at}] for {at} in range({each}))" for each in ranges)


def _pasts(outline: Outline) -> Iterator[_Past]:
    loop, at = outline.loop, fresh("k", outline.taken)
    # An item that is overwritten in its own round was read as it stood on entry.
    overwritten = (
        each for each in outline.sequences if outline.changes(each) and not outline.changes(f"len({each})")
    )
    before = {each: outline.on_entry(each) for each in overwritten}
    match loop:
        case ast.While():
            for part in outline.steps:
                match part:
                    case ast.AugAssign(
                        ast.Name(name), ast.Add() | ast.Sub() as operator, ast.Constant(1)
                    ) if name in outline.indexes:
                        step = ", -1" * isinstance(operator, ast.Sub)
                        yield _Past(
                            f"for {at} in range({outline.on_entry(name)}, {name}{step})", {**before, name: at}
                        )
        case ast.For(ast.Name(name), ast.Call(ast.Name("range"), arguments)):
            written = list(map(ast.unparse, arguments))
            ends = ", ".join([written[0], name, *written[2:]]) if written[1:] else name
            yield _Past(f"for {at} in range({ends})", {**before, name: at})
        case ast.For(target, source):
            names = {each: fresh(f"{each}_2", outline.taken) for each in names_in(target)}
            clause = f"for {ast.unparse(replaced(target, names))} in {outline.done_part(source)}"
            yield _Past(clause, {**before, **names})


def _guarded(
    body: Sequence[ast.stmt], conditions: list[ast.expr], names: dict[str, str]
) -> Iterator[tuple[list[ast.expr], tuple[ast.stmt, Mapping[str, str]]]]:
    """Each simple statement, with the conditions that lead to it and what the names stand for there."""
    for statement in (part for each in body for part in simplified(each)):
        match statement:
            case ast.If(test, yes, no):
                test = replaced(test, names)
                yield from _guarded(yes, [*conditions, test], dict(names))
                yield from _guarded(no, [*conditions, negated(test)], dict(names))
                if isinstance(yes[-1], ast.Continue):
                    conditions = [*conditions, negated(test)]
            case _:
                yield conditions, (statement, dict(names))
        match statement:
            case ast.Assign([ast.Name(name)], value) if name not in names_in(value):
                names[name] = ast.unparse(replaced(value, names))


def _summaries_of(
    outline: Outline, past: _Past, conditions: list[ast.expr], at: tuple[ast.stmt, Mapping[str, str]]
) -> Iterator[str]:
    statement, names = at

    def is_known(node: ast.expr) -> bool:
        """Whether it means in a later round what it meant in its own."""
        others = free_in(node).difference(past.names.values())
        return (
            all(outline.classes(each) and not outline.changes(each) for each in others)
            and "choose" not in others
        )

    def over(node: ast.expr, pattern: str = "{}") -> list[str]:
        element = replaced(node, names)
        return [f"{pattern.format(f'({ast.unparse(element)})')} {past.clause}{condition}"] * is_known(element)

    known = list(filter(is_known, conditions))
    condition = f" if {ast.unparse(both(*known))}" if known else ""
    match statement:
        case ast.Return() | ast.Break() | ast.Raise() if known and known == conditions:
            yield f"all({ast.unparse(negated(both(*known)))} {past.clause})"
        case ast.Assign([ast.Name(flag)], ast.Constant(bool(value))) if known:
            yield f"{flag} {'==' if value else '!='} any({ast.unparse(both(*known))} {past.clause})"
        case ast.AugAssign(target, ast.Add() | ast.Sub() as operator, amount) if (
            ast.unparse(target) in outline.counters
        ):
            total, sign = ast.unparse(target), "+" if isinstance(operator, ast.Add) else "-"
            start = f"{outline.on_entry(total)} {sign} ".removeprefix("0 + ")
            if outline.collections and (known or not isinstance(amount, ast.Constant)):
                yield from (f"{total} == {start}sum({each})" for each in over(amount))
        case ast.Expr(ast.Call(ast.Attribute(owner, "append" | "add" as method), [item])) | ast.AugAssign(
            owner, ast.Add() as method, ast.List([item])
        ):
            filled, brackets = ast.unparse(owner), "{{{}}}" if method == "add" else "[{}]"
            start = (
                ""
                if outline.on_entry(f"len({filled})") == "0"
                else f"{outline.on_entry(filled)} {'|' if method == 'add' else '+'} "
            )
            if method == "add" or known == conditions:
                yield from (f"{filled} == {start}{brackets.format(each)}" for each in over(item))
            member = fresh("member", outline.taken)
            for each in (replaced(part, {ast.unparse(replaced(item, names)): member}) for part in conditions):
                if member in names_in(each) and free_in(each).isdisjoint(past.names.values()):
                    yield f"all({ast.unparse(each)} for {member} in {filled})"
        case ast.Assign([ast.Subscript(owner, index)], value) if is_known(place := replaced(index, names)):
            stored = f"{ast.unparse(owner)}[{ast.unparse(place)}]".replace("{", "{{").replace("}", "}}")
            yield from (f"all({each})" for each in over(value, f"{stored} == {{}}"))
            if outline.classes(filled := ast.unparse(owner)) == {dict}:
                start = f"set({outline.on_entry(filled)}) | " * (outline.on_entry(f"len({filled})") != "0")
                yield from (f"set({filled}) == {start}{{{each}}}" for each in over(index))
        case ast.Assign([ast.Name(best)], value) if best in outline.counters and outline.collections:
            condition = ""
            is_extreme = isinstance(value, ast.Call) and ast.unparse(value.func) in ("min", "max")
            for item in (
                value.args if isinstance(value, ast.Call) and is_extreme else [value] * (known != conditions)
            ):
                yield from (
                    f"all({each})"
                    for relation in ("<=", ">=")
                    for each in over(item, f"{{}} {relation} {best}")
                )
