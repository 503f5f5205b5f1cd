"""Reads a marking file in VDM-SL: its claims, their complaints, and the bodies that it plants."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from ruleproof.language.errors import suggestion
from ruleproof.teach.vdm_outline import Definition, Edit, Outline, one_line
from ruleproof.teach.vdm_screening import names_in
from ruleproof.vdm.syntax import parser
from ruleproof.vdm.syntax.embedded import Annotation, annotations_in
from ruleproof.vdm.syntax.tree import Comment, Token, VdmError
from ruleproof.verdicts import Verdict

_PLANTED = {"Fault": Verdict.REFUTED, "Right": Verdict.PROVED}
_BORROWED = {"LoopInvariantOf": "LoopInvariant", "LoopMeasureOf": "LoopMeasure"}
_SUPPOSING = "Supposing"
_KNOWN = (*_PLANTED, *_BORROWED, _SUPPOSING)
_IF_MISSING = {"pre": "pre true", "post": "post true", "inv": "inv - == true", "measure": "measure 0"}


class Claim(NamedTuple):
    name: str
    complaint: str
    subject: Definition
    """What is decided: a definition of the marking, or with a planted body one of the answer."""
    verdict: Verdict
    edits: tuple[Edit, ...] = ()
    """These change the answer first."""


class _Entry(NamedTuple):
    definition: Definition
    complaint: str
    annotation: Annotation | None

    @property
    def role(self) -> str:
        return self.annotation.name if self.annotation else ""

    @property
    def arguments(self) -> list[str]:
        return [each.text for each in self.annotation.arguments()] if self.annotation else []


class Marking:
    """A marking file, fitted to one answer."""

    def __init__(self, outline: Outline, answer: Outline) -> None:
        self._answer = answer
        self._outline = outline = _apart_from(answer, outline)
        self._entries = {each.name: self._entry(each) for each in outline.definitions}
        routines = (each.definition for each in self._entries.values())
        self._used = {name for each in routines for name in names_in(each.node) if name != each.name}

    def _entry(self, definition: Definition) -> _Entry:
        above = _comments_above(definition, self._outline)
        marks = [each for each in annotations_in(self._outline.document) if each.comment in above]
        for each in marks:
            if each.name not in _KNOWN:
                raise VdmError(each.at, f"a marking has no @{each.name}. {suggestion(each.name, _KNOWN)}")
            if len(marks) > 1 or not (definition.is_routine and 1 <= len(each.arguments()) <= 2):
                raise VdmError(each.at, f"@{each.name}(NAME) stands alone above a function or an operation")
        words = " ".join(each.text for each in above if all(each != mark.comment for mark in marks)).split()
        complaint = " ".join(words) or f"The marking's claim {definition.name} fails."
        return _Entry(definition, complaint, marks[0] if marks else None)

    def _is_claim(self, entry: _Entry) -> bool:
        own = entry.definition
        is_helper = own.name in self._used and "post" not in own.parts
        return (own.is_routine or own.is_trace) and entry.role in ("", _SUPPOSING) and not is_helper

    def _of_the_answer(self, entry: _Entry, name: str) -> Definition:
        routines = {each.name: each for each in self._answer.definitions if each.is_routine or each.is_trace}
        if (found := routines.get(name.rpartition("`")[2])) is None:
            hint = suggestion(name, routines)
            raise entry.definition.node.error(f"{self._answer.file.name} has no routine {name}. {hint}")
        return found

    def claims(self) -> Iterator[Claim]:
        for name, entry in self._entries.items():
            if entry.role in _PLANTED:
                subject = self._of_the_answer(entry, entry.arguments[-1])
                yield Claim(name, entry.complaint, subject, _PLANTED[entry.role], (self._planting(entry),))
            elif self._is_claim(entry):
                edits = tuple(self._supposing(entry)) if entry.role else ()
                yield Claim(name, entry.complaint, entry.definition, Verdict.PROVED, edits)

    def _planting(self, entry: _Entry) -> Edit:
        if "body" not in entry.definition.parts:
            raise entry.definition.node.error(f"@{entry.role} needs a definition with a body")
        body = one_line(entry.definition.parts["body"])
        return self._of_the_answer(entry, entry.arguments[0]).writing("body", f"({body})")

    def _supposing(self, entry: _Entry) -> Iterator[Edit]:
        """The student's theorems lose their `post RESULT`, so that the claim can say where they are false."""
        fault = next((e for name, e in self._entries.items() if name.rstrip("'") == entry.arguments[0]), None)
        if fault is None or fault.role not in _PLANTED:
            raise entry.definition.node.error(f"@{_SUPPOSING} names a definition that has @Fault or @Right")
        yield self._planting(fault)
        for each in self._answer.definitions:
            if "post" in each.parts and each.parts["post"].parts[0].text == "RESULT":
                yield each.writing("post", "post true")

    def fillings(self) -> list[Edit]:
        """Edits of the answer. A clause that the marking uses and the answer lacks says nothing."""
        return [
            each.writing(part, text)
            for each in self._answer.definitions
            for part, text in _IF_MISSING.items()
            if f"{part}_{each.name}" in self._used and part not in each.parts
            if each.is_routine != (part == "inv")
        ]

    def text(self) -> str:
        """The file as a spec that is read with the answer."""
        edits = []
        for entry in self._entries.values():
            own = entry.definition
            if entry.annotation is not None:
                comment = entry.annotation.comment
                edits.append(_uncommented(comment, self._outline.text))
            if entry.role in _PLANTED:  # Its body may make sense only inside the answer's module.
                edits.append(own.writing("body", "is not yet specified"))
            elif entry.role in _BORROWED:
                edits.append(own.writing("body", self._borrowed(entry)))
            elif self._is_claim(entry) and own.is_predicate and "post" not in own.parts:
                edits.append(own.writing("post", "post RESULT"))
        return self._outline.edited(edits)

    def _borrowed(self, entry: _Entry) -> str:
        """What the student's annotations say of one loop, as an expression."""
        owner, number = self._of_the_answer(entry, entry.arguments[0]), [*entry.arguments, "1"][1]
        if not number.isdecimal():
            raise entry.definition.node.error(f"after its name, @{entry.role} takes the number of a loop")
        own = [each for each in owner.annotations if owner.loop_of(each) == int(number)]
        ghosts = [ghost.text for each in own for ghost in each.arguments()[each.name != "LoopGhost" :]]
        texts = [f"({one_line(each.arguments()[0])})" for each in own if each.name == _BORROWED[entry.role]]
        text = next(iter(texts), "0") if entry.role == "LoopMeasureOf" else " and ".join(texts) or "true"
        text = text if owner.module == entry.definition.module else self._qualified(text, owner.module, entry)
        return f"let {ghosts[0]} = GHOST$ in {text}" if ghosts else text

    def _qualified(self, text: str, module: str, entry: _Entry) -> str:
        """The expression as it must be written outside its module."""
        local = {each.text for each in entry.definition.node.walk() if each.kind == "name_pattern"}
        names = {each.name for each in self._answer.definitions if each.module == module} - local
        for token in reversed(list(_uses_of(names, text))):
            at = token.start + len("mk_") * (token.kind in ("MK", "IS"))
            text = f"{text[:at]}{module}`{text[at:]}"
        return text


def _uses_of(names: Collection[str], text: str) -> Iterator[Token]:
    """The tokens that name these definitions, or what VDM-SL derives from them."""
    spellings = {prefix + name for name in names for prefix in ("", "mk_", "is_", "pre_", "post_", "inv_")}
    pairs = pairwise(parser.tokens_of("", text))
    return (token for before, token in pairs if token.text in spellings and before.kind != ".")


def _uncommented(comment: Comment, text: str) -> Edit:
    start = text.rindex(comment.text, 0, comment.end)
    return Edit(start, start + len(comment.text), "")


def _comments_above(definition: Definition, outline: Outline) -> list[Comment]:
    """A blank line ends them."""
    found: list[Comment] = []
    line = definition.node.at.line
    for comment in reversed(outline.document.comments):
        if comment.line + comment.text.count("\n") == line - 1 and not comment.is_trailing:
            found, line = [comment, *found], comment.line
    return found


def _apart_from(answer: Outline, marking: Outline) -> Outline:
    """Renames what the marking defines where the student has happened on the same name."""
    own = {(each.module, each.name) for each in answer.definitions}
    clashes = {each.name for each in marking.definitions if (each.module, each.name) in own}
    if not clashes:
        return marking
    edits = (Edit(token.end, token.end, "'") for token in _uses_of(clashes, marking.text))
    return _apart_from(answer, Outline(marking.file, marking.edited(edits).encode()))
