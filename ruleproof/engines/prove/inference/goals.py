"""Guesses from what is to be proved: the postconditions and the asserts, cut to the part done so far."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterable, Iterator

from ruleproof.declarations.contracts import Condition
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.sources import definition_of
from ruleproof.engines.prove.inference.expressions import (
    apart_from,
    bound_in,
    conjuncts,
    folded,
    names_in,
    parsed,
    replaced,
    rewritten,
    texts,
)
from ruleproof.engines.prove.inference.outlines import Outline
from ruleproof.engines.prove.inference.summaries import agreements

_MOST_OCCURRENCES = 4


def goals(outline: Outline, declaration: Declaration) -> list[ast.expr]:
    """The conditions that are to hold in or after the loop, in the names that it has for things."""
    parts = list(ast.walk(outline.function))
    found = [each.test for each in parts if isinstance(each, ast.Assert)]
    found += (each.test for each in parts if isinstance(each, ast.If) and isinstance(each.body[0], ast.Raise))
    returned = [each.value for each in parts if isinstance(each, ast.Return) and each.value]
    is_own = definition_of(declaration.body) is outline.function
    posts = list(_postconditions(outline, declaration)) if is_own else []
    results = dict.fromkeys(map(ast.unparse, returned)) or ["None"]
    found += (replaced(post, {"result": result}) for post in posts for result in results)
    found += (
        each
        for each in returned
        if outline.can_evaluate(each) and outline.classes(ast.unparse(each)) == {bool}
    )
    whole = (
        part for each in found for part in conjuncts(folded(apart_from(each, outline.taken - {"result"})))
    )
    return [
        each for each in {ast.unparse(part): part for part in whole}.values() if outline.can_evaluate(each)
    ]


def unchanged(outline: Outline, declaration: Declaration) -> list[ast.expr]:
    """The preconditions and the goals that are about what the loop changes, and may hold all along."""
    bodies = filter(None, map(_expression, declaration.contracts.preconditions))
    parts = (part for each in bodies for part in conjuncts(apart_from(each, outline.taken)))
    whole = [*filter(outline.can_evaluate, parts), *goals(outline, declaration)]
    return list(filter(outline.can_change, whole))


def _expression(condition: Condition) -> ast.expr | None:
    match definition_of(condition.function):
        case ast.Lambda(_, body) | ast.FunctionDef(body=[*_, ast.Return(ast.expr() as body)]):
            return body
    return None


def _postconditions(outline: Outline, declaration: Declaration) -> Iterator[ast.expr]:
    """A parameter that the loop assigns to stands for its value on entry, as does any in a snapshot."""
    stores = (
        part
        for part in ast.walk(outline.loop)
        if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)
    )
    assigned = set(names_in(*stores)).intersection(declaration.signature.parameters)
    changes = {name: outline.on_entry(name) for name in sorted(assigned)}
    for snapshot in declaration.contracts.snapshots:
        if (captured := _expression(snapshot)) is not None:
            changes[f"OLD.{snapshot.description}"] = outline.on_entry(ast.unparse(captured))
    for condition in declaration.contracts.postconditions:
        if (body := _expression(condition)) is not None:
            yield replaced(apart_from(body, outline.taken), changes)


def so_far(outline: Outline, every: Iterable[ast.expr]) -> list[list[str]]:
    """Each goal itself, and with a counter in place of a bound, or with a part in place of a sequence.

    They come in groups. Of each, only the first that is true is worth the solver's time.
    """
    groups = (list(filter(outline.can_change, group)) for goal in every for group in _variants(outline, goal))
    return [texts(group) for group in groups if group]


def _variants(outline: Outline, goal: ast.expr) -> Iterator[list[ast.expr]]:
    yield [goal]
    yield from ([each] for each in _as_an_equation(outline, goal))
    yield from _cut(outline, goal)
    for amount in (
        each for each in ast.walk(goal) if isinstance(each, ast.expr) and _is_amount(outline, each)
    ):
        for each in itertools.chain([amount], *_cut(outline, amount)):
            yield from ([parsed(f"{counter} == ({ast.unparse(each)})")] for counter in outline.counters)


def amounts_so_far(outline: Outline, every: Iterable[ast.expr]) -> list[str]:
    """The sums and counts in the goals, each of the items before the loop's index."""
    parts = (part for goal in every for part in ast.walk(goal) if isinstance(part, ast.Call))
    cuts = (next(_cut(outline, each), [])[:1] for each in parts if _is_amount(outline, each))
    return texts(itertools.chain(*cuts))[:_MOST_OCCURRENCES]


def _is_amount(outline: Outline, node: ast.expr) -> bool:
    """Whether it is a number that no polynomial can stand for, and that a counter may keep track of."""
    match node:
        case ast.Call(ast.Name("len")) | ast.BinOp(_, ast.Pow(), ast.Constant()):
            return False
        case ast.BinOp(_, ast.Pow()):
            return outline.can_evaluate(node)
        case ast.Call():
            return outline.classes(ast.unparse(node)) == {int}
    return False


def _cut(outline: Outline, goal: ast.expr) -> Iterator[list[ast.expr]]:
    mentioned = {ast.unparse(part) for part in ast.walk(goal) if isinstance(part, ast.expr)}
    sequences = [
        each for each in outline.sequences if each in mentioned and not outline.changes(f"len({each})")
    ]
    numbers = [each for each in (*outline.parameters, *outline.site.ghosts) if each in mentioned]
    is_quantified = bool(bound_in(goal))
    for at in outline.indexes:
        for bound in (
            each for each in dict.fromkeys(numbers) if each != at and outline.classes(each) == {int}
        ):
            near = [[at, f"{at} - 1"]] if is_quantified else [[at], [f"{at} - 1"]]
            for parts in (*near, [f"{at} + 1"], [f"{bound} - {at}"]):
                yield from _replacing(goal, [{bound: each} for each in parts])
        for other in (each for each in outline.indexes if each != at and each in mentioned):
            for part in (at, f"{at} - 1", f"{at} + 1"):
                yield from _replacing(goal, [{other: part}])
        for cut in [[each] for each in sequences] + [sequences] * (len(sequences) > 1):
            # A loop may start from the first item, and then meet it again in its first round.
            for slices in ([f":{at}", f":max({at}, 1)"], [f":{at} + 1"], [f"{at}:", f"{at} + 1:"]):
                yield from _replacing(goal, [{each: f"{each}[{part}]" for each in cut} for part in slices])
    if isinstance(loop := outline.loop, ast.For) and not sequences:
        # A set or a dict has no slices, so the items that the loop has taken stand for its iterable.
        source = ast.unparse(loop.iter)
        if source in mentioned and not source.startswith("range("):
            yield from _replacing(goal, [{source: outline.done_part(loop.iter)}])


def _replacing(goal: ast.expr, alternatives: list[dict[str, str]]) -> Iterator[list[ast.expr]]:
    """Replace all occurrences, and each alone. A sequence stays whole where it is indexed or measured."""
    kept = {id(each.value) for each in ast.walk(goal) if isinstance(each, ast.Subscript)}
    kept |= {
        id(each.args[0])
        for each in ast.walk(goal)
        if ast.unparse(each).startswith("len(") and isinstance(each, ast.Call)
    }
    parts = (each for each in ast.walk(goal) if isinstance(each, ast.Name | ast.Call | ast.Attribute))
    places = [each for each in parts if id(each) not in kept and ast.unparse(each) in alternatives[0]]
    some = ([each] for each in places if 1 < len(places) <= _MOST_OCCURRENCES and len(alternatives[0]) == 1)
    for chosen in itertools.chain([places] if places else [], some):
        changes = ({id(each): parsed(new[ast.unparse(each)]) for each in chosen} for new in alternatives)
        yield [rewritten(goal, lambda each: change.get(id(each))) for change in changes]  # noqa: B023


def _as_an_equation(outline: Outline, goal: ast.expr) -> Iterator[ast.expr]:
    """For `done == f(start)`: the rest, `f(now)`, alone or joined with `done`, is still `f(start)`.

    And where `done` is a sequence, a part of it is already as it should be.
    """
    if not (isinstance(goal, ast.Compare) and isinstance(goal.ops[0], ast.Eq)):
        return
    starts: dict[str, list[str]] = {}
    for each in (each for each in outline.counters if not outline.is_constant_on_entry(each)):
        starts.setdefault(outline.on_entry(each), []).append(each)
    ghosts = {name: ast.unparse(source) for name, source in outline.site.ghosts.items() if source}
    choices = itertools.islice(itertools.product(*starts.values()), _MOST_OCCURRENCES)
    nows = [dict(zip(starts, each, strict=True)) | ghosts for each in choices]
    for done, whole in itertools.permutations([goal.left, goal.comparators[0]]):
        if (text := ast.unparse(done)) in outline.sequences and outline.changes(text):
            if not bound_in(whole):
                yield from map(parsed, agreements(outline, text, f"({ast.unparse(whole)})"))
            continue
        rests = texts(replaced(whole, now) for now in nows)
        for left in (parsed(each) for each in rests if each != ast.unparse(whole)):
            for joined in (left, ast.BinOp(done, ast.Add(), left), ast.BinOp(done, ast.Mult(), left)):
                yield ast.Compare(joined, [ast.Eq()], [whole])
