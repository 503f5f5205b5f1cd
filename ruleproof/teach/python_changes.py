"""Compares an answer in Python with its handout: what has been deleted, and what was not to be changed."""

from __future__ import annotations

import ast
import copy
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from ruleproof.teach.checks import change_only, deleted, require_known
from ruleproof.teach.screening import bound_in

_CONTRACTS = {
    "require": "precondition",
    "ensure": "postcondition",
    "invariant": "invariant",
    "measure": "measure",
    "theorem": "@theorem",
    "fault": "@fault",
    "loop_invariant": "loop invariant",
    "decreases": "loop measure",
}
_OF_A_MACHINE = {"invariants": "invariant", "properties": "property", "measure": "measure"}
_CALLS_IN = {
    "pre": ("require",),
    "post": ("ensure", "snapshot"),
    "inv": ("invariant",),
    "measure": ("measure",),
    "loops": ("loop_invariant", "decreases"),
    "body": (),
}
"""The parts that `edit` may name, each with the decorators or statements that make it."""


def _definitions(tree: ast.Module) -> dict[str, ast.stmt]:
    found: dict[str, ast.stmt] = {}
    for node in tree.body:
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name):
                found[name] = node
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                found[name] = node
    return found


def _called(node: ast.AST, imports: dict[str, str]) -> str:
    """The name of a decorator or of a called function, as it is where it is imported from."""
    node = getattr(node, "func", node)
    name: str = getattr(node, "id", None) or getattr(node, "attr", "")
    return imports.get(name, name).rpartition(".")[2]


def _imports(tree: ast.Module) -> dict[str, str]:
    return {
        each.asname or each.name: f"{getattr(node, 'module', '')}.{each.name}"
        for node in tree.body
        if isinstance(node, ast.Import | ast.ImportFrom)
        for each in node.names
    }


def deletions(answer: ast.Module, handout: ast.Module, keep: Collection[str]) -> Iterator[str]:
    """Says which kinds of contract a definition has lost. One that is not to be kept may go as a whole."""
    own = _definitions(answer)
    for name, given in _definitions(handout).items():
        if name in own or name in keep:
            left = _contracts_in(own[name], answer) if name in own else ()
            yield from (deleted(kind, name) for kind in _contracts_in(given, handout) if kind not in left)


def _contracts_in(definition: ast.stmt, tree: ast.Module) -> list[str]:
    nodes, imports = list(ast.walk(definition)), _imports(tree)
    uses = [
        *getattr(definition, "decorator_list", ()),
        *(each for each in nodes if isinstance(each, ast.Call)),
    ]
    kinds = [_CONTRACTS.get(_called(each, imports)) for each in uses]
    for each in nodes:
        if isinstance(each, ast.keyword) and ast.unparse(each.value) not in ("[]", "()", "None"):
            kinds.append(_OF_A_MACHINE.get(str(each.arg)))
    return list(dict.fromkeys(filter(None, kinds)))


def objections(answer: ast.Module, handout: ast.Module, edit: Sequence[str]) -> Iterator[str]:
    """Yields each change to what is given, be it to its text or to the meaning of a name in it."""
    own, given, yours = _definitions(answer), _definitions(handout), change_only(edit)
    require_known(edit, given, _CALLS_IN)
    used = set(given)
    for name, node in given.items():
        if name not in own:
            yield f"`{name}` has been deleted or renamed. {yours}"
        elif name not in edit:
            parts = [part for part in _CALLS_IN if f"{name}.{part}" in edit]
            fixed = _without(parts, node, handout)
            used |= {each.id for each in ast.walk(fixed) if isinstance(each, ast.Name)}
            if ast.dump(fixed) != ast.dump(_without(parts, own[name], answer)):
                yield f"`{name}` is given, and has been changed (line {own[name].lineno}). {yours}"
    before, after = (Counter(bound_in(each, is_deep=False)) for each in (handout, answer))
    old, new = _imports(handout), _imports(answer)
    locals_ = set(bound_in(handout, is_deep=True)) - set(before)
    for name in sorted(used - locals_):
        if after[name] > before[name] or old.get(name) != new.get(name):
            yield f"`{name}` must keep the one meaning that it had when it was handed out. {yours}"
    if "*" in new and new["*"] != old.get("*"):
        yield f"An import of * could change what is given. {yours}"


def _without(parts: Collection[str], definition: ast.stmt, tree: ast.Module) -> ast.stmt:
    """A copy that lacks these parts, and its docstrings."""
    calls, imports = {name for part in parts for name in _CALLS_IN[part]}, _imports(tree)

    def stays(node: object) -> bool:
        match node:
            case ast.Expr(ast.Constant()) | ast.Pass():
                return False
            case ast.Expr(ast.Call() as call) | (ast.Call() as call):
                return _called(call, imports) not in calls
        return True

    definition = copy.deepcopy(definition)
    if "body" in parts and isinstance(definition, ast.FunctionDef | ast.ClassDef):
        definition.body = []
    for node in ast.walk(definition):
        for field in ("decorator_list", "body", "orelse"):
            if isinstance(items := getattr(node, field, None), list):
                setattr(node, field, list(filter(stays, items)))
    return definition
