"""VDMJ's `@LoopInvariant`, `@LoopMeasure` and `@LoopGhost`, which stand in comments before a loop."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.syntax.embedded import Annotation, annotations_in
from ruleproof.vdm.syntax.tree import Document, Node, Position, VdmError
from ruleproof.vdm.translate.context import Context, Variable
from ruleproof.vdm.translate.conversions import integer, test_of
from ruleproof.vdm.translate.routines import description
from ruleproof.vdm.types import model as types

_ARGUMENTS = {"LoopInvariant": (1, 2), "LoopMeasure": (1,), "LoopGhost": (1,)}
_WITHOUT_MEANING = ("Warning", "NoPOG")
"""These only keep VDMJ quiet."""

_LOOPS = ("while", "for_index", "for_sequence", "for_set")
_GHOST = "GHOST$"


def by_loop(documents: Sequence[Document], notices: list[VdmError]) -> dict[Position, list[Annotation]]:
    """Each annotation under the place of its loop. One of another name gets a notice, once."""
    found: dict[Position, list[Annotation]] = {}
    ignored = set(_WITHOUT_MEANING)
    for document in documents:
        loops = {each.span[0]: each for each in document.tree.walk() if each.kind in _LOOPS}
        for each in annotations_in(document):
            if each.name in _ARGUMENTS:
                rest = document.tree.source[each.comment.end :]
                if (loop := loops.get(each.comment.end + len(rest) - len(rest.lstrip()))) is None:
                    raise VdmError(each.at, f"@{each.name} goes right before `while` or `for`")
                found.setdefault(loop.at, []).append(each)
            elif each.name not in ignored:
                ignored.add(each.name)
                notices.append(VdmError(each.at, f"the annotation @{each.name} is not known, and is ignored"))
    return found


class LoopAnnotations:
    """An invariant is checked before each round, and after the last unless it names the loop's variables."""

    def __init__(self, cx: Context, loop: Node) -> None:
        self.cx, self._at = cx, loop.at
        self._invariants, self._measures, ghosts = list[Node](), list[Node](), list[Node]()
        for each in cx.program.loop_annotations.get(loop.at, ()):
            if len(given := each.arguments()) not in _ARGUMENTS[each.name]:
                raise VdmError(each.at, f"@{each.name} takes one expression, in parentheses")
            own = {"LoopInvariant": self._invariants, "LoopMeasure": self._measures}.get(each.name, ghosts)
            own.append(given[0])
            ghosts += given[1:]
        for ghost in ghosts:
            if (
                ghost.kind != "name"
                or ghost.text != ghosts[0].text
                or loop.kind not in ("for_set", "for_sequence")
            ):
                raise ghost.error("only a loop over a set or a sequence has a ghost, which is one name")
        names = {name for each in self._invariants for name in each.mentions()}
        self._ghost_name = ghosts[0].text if ghosts else _GHOST if _GHOST in names else None
        self._ghost: Variable | None = None

    def declare_ghost(self, kind: type[types.Set | types.Seq], item: types.Type) -> None:
        """It holds the items of the rounds that are done."""
        if self._ghost_name is not None:
            self._ghost = self.cx.declare(self._ghost_name, kind(item))
            self._ghost.is_assignable = True
            self.cx.block.add(
                self._at, self._ghost.python, " = ", "frozenset()" if kind is types.Set else "()"
            )

    def start_round(self, own: Collection[str] = (), *, is_bound: bool = False) -> None:
        """Those that name one of the loop's `own` variables wait until those are bound."""
        for function, nodes in (("loop_invariant", self._invariants), ("decreases", self._measures)):
            for node in (each for each in nodes if is_bound != set(own).isdisjoint(each.mentions())):
                self.cx.block.add(node.at, code.call(function, self._value(node)).alone)

    def end_round(self, item: str) -> None:
        if (ghost := self._ghost) is not None:
            more = f" | {{{item}}}" if isinstance(ghost.type, types.Set) else f" + ({item},)"
            self.cx.block.add(self._at, f"{ghost.python} = {ghost.python}{more}")

    def end(self, own: Collection[str] = ()) -> None:
        for node in (each for each in self._invariants if set(own).isdisjoint(each.mentions())):
            with self.cx.block.under(node.at, "if ", code.negation(self._value(node)).alone):
                cause = f'the loop invariant "{description(node)}" is false at the end of the loop'
                self.cx.block.add(node.at, code.undefined(cause).alone)

    def _value(self, node: Node) -> Code:
        with self.cx.reading():
            return test_of(self.cx, node) if node in self._invariants else integer(self.cx, node).code
