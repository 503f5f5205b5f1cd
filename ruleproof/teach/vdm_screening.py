"""Keeps a VDM-SL answer to the parts that are the student's, and finds its circular conditions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ruleproof.graphs import reachable
from ruleproof.teach.checks import PARTS, PUT_IT_BACK, change_only, deleted
from ruleproof.teach.vdm_outline import Definition, Outline
from ruleproof.vdm.syntax.tree import Node, Token
from ruleproof.vdm.types.effects import is_implicit

_DERIVED = ("pre", "post", "inv", "init", "measure", "eq", "ord", "max", "min")
_CONTRACTS = ("pre", "post", "inv", "measure", "loops", "ext", "errs")


def deletions(answer: Outline, handout: Outline) -> Iterator[str]:
    own = {each.key: each for each in answer.definitions}
    for given in handout.definitions:
        for part in _CONTRACTS if given.key in own else ():
            if part in given.shapes and part not in own[given.key].shapes:
                yield deleted(PARTS[part], given.name)
        if left := {each.name for each in own[given.key].annotations} if given.key in own else None:
            for name in sorted({each.name for each in given.annotations} - left):
                yield deleted(f"@{name}", given.name)


def objections(answer: Outline, handout: Outline, edit: Sequence[str]) -> Iterator[str]:
    """Yields each change to what is given. An answer may add definitions of its own."""
    file, own = answer.file.name, {each.key: each for each in answer.definitions}
    yours = change_only(edit)
    for given in handout.definitions:
        if (found := own.get(given.key)) is None:
            yield f"{file}: `{given.name}` has been deleted or renamed. {yours}"
            continue
        for part, words in PARTS.items():
            allowing = {given.name, f"{given.name}.{part}", f"{given.name}.body" * (part == "loops")}
            if not allowing.isdisjoint(edit) or found.shapes.get(part) == given.shapes.get(part):
                continue
            place = f"{file}:{found.parts.get(part, found.node).at.line}"
            if part not in found.shapes and part in _CONTRACTS:
                yield f"{place}: {deleted(words, given.name)} {PUT_IT_BACK}"
            elif part not in given.shapes:
                yield f"{place}: `{given.name}` is given, and must stay without this {words}. {yours}"
            else:
                yield f"{place}: the {words} of `{given.name}` is given, and has been changed. {yours}"
    if answer.interfaces != handout.interfaces:
        yield f"{file}: the modules, with their imports and exports, are given. {yours}"
    names = {each.name for each in handout.definitions}
    for each in answer.definitions:
        prefix, _, owner = each.name.partition("_")
        if prefix in _DERIVED and owner in names and each.name not in names:
            place = f"{file}:{each.node.at.line}"
            yield f"{place}: VDM-SL itself defines `{each.name}`, from `{owner}`. Hint: Pick another name."


class Circle(NamedTuple):
    owner: Definition
    part: str
    conjunct: Node


def circles(answer: Outline, given: Sequence[Outline]) -> Iterator[Circle]:
    """The conjuncts of pre- and postconditions whose value may depend on their own routine's body."""
    definitions = [each for outline in (answer, *given) for each in outline.definitions]
    meanings: dict[str, list[Node]] = {}
    for each in definitions:
        is_called = each.is_routine and not is_implicit(each.node)
        meanings.setdefault(each.name, []).append(each.parts["body"] if is_called else each.node)
        for part, node in each.parts.items():
            meanings.setdefault(f"{part}_{each.name}", []).append(node)

    def used_by(name: str) -> Iterator[str]:
        return (each for node in meanings.get(name, ()) for each in names_in(node))

    for owner in answer.definitions:
        for part in filter(owner.parts.__contains__, ("pre", "post")):
            whole = owner.parts[part].parts[0]
            for conjunct in whole.parts if whole.kind == "conjunction" else [whole]:
                steps = [each for each in conjunct.walk() if _is_a_step_down(each, owner)]
                others = Counter(names_in(conjunct)) - Counter({owner.name: len(steps)})
                if owner.name in reachable(others, used_by):
                    yield Circle(owner, part, conjunct)


def _is_a_step_down(node: Node, owner: Definition) -> bool:
    """A call such as `f(n - 1)` or `f(tl s)` is an induction, and no circle."""
    if node.kind != "apply" or node.parts[0].text != owner.name:
        return False
    heading = (each for part in owner.node.parts[:-2] if isinstance(part, Node) for each in part.walk())
    names = [re.escape(each.text) for each in heading if each.kind == "name_pattern"]
    return any(
        re.fullmatch(rf"tl {name}|{name} ?- ?[1-9]\d*|{name} div [2-9]\d*", each.text)
        for name, each in zip(names, node.parts[1:], strict=False)
    )


def names_in(node: Node) -> Iterator[str]:
    """The names of the terms and types that it uses, without their modules. Local names are among them."""
    for each in node.walk():
        if each.kind in ("name", "type_name", "record", "is_named") and isinstance(each.parts[0], Token):
            text = each.parts[0].text
            yield (text[3:] if each.kind in ("record", "is_named") else text).rpartition("`")[2]
