"""Recognizes a formula that is an earlier one with its variables renamed, so that only one is solved.

The cases of a split often are: one corner of a board is like another, and so is one player's turn. The
terms of a formula are numbered by color refinement, as in tests of graph isomorphism, and the formula is
written out under those numbers. Only that text is compared, so a poor numbering can only miss a likeness.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import repeat

from ruleproof.budget import METER
from ruleproof.logic import Op, Term, postorder

_PLAIN = frozenset(
    {Op.CONSTANT, Op.VARIABLE, Op.NOT, Op.AND, Op.AT_MOST, Op.EQUAL, Op.ITE, Op.SELECT, Op.LINEAR}
    | {Op.MULTIPLY, Op.DIVIDE, Op.MODULO, Op.BITWISE}
)
"""The operations whose value follows from their label and their arguments' values and roles."""

_STEPS_TO_COUNT, _STEPS_TO_NUMBER = 1, 15

_labels: dict[Hashable, int] = {}
_originals: dict[Term, Term] = {}
_first_by_census: dict[int, Term] = {}
_first_by_text: dict[Hashable, Term] = {}
_written: dict[Term, Term] = {}


def original(formula: Term, terms: Sequence[Term]) -> Term:
    """Return the first formula that was seen to be this one but for a renaming. `terms` is its postorder."""
    if formula not in _originals:
        _originals[formula] = formula
        METER.steps += _STEPS_TO_COUNT * len(terms)
        if all(term.op in _PLAIN for term in terms):
            # Most formulas differ from all others in which labels they have, and need no numbering.
            first = _first_by_census.setdefault(hash(tuple(sorted(map(_label, terms)))), formula)
            if first is not formula:
                _first_like(first)
                _originals[formula] = _first_like(formula)
    return _originals[formula]


def _first_like(formula: Term) -> Term:
    if formula not in _written:
        _written[formula] = _first_by_text.setdefault(_text(postorder([formula])), formula)
    return _written[formula]


def _label(term: Term) -> int:
    """Number all that a term means apart from its arguments. A variable's name is no part of that."""
    data = None if term.op is Op.VARIABLE else term.data[0] if term.op is Op.LINEAR else term.data
    return _labels.setdefault((term.op, term.is_bool, term.domain, data, len(term.args)), len(_labels))


def _roles(term: Term) -> Iterable[tuple[int, Term]]:
    """Pair each argument with its position or its factor. Arguments with one role may change places."""
    if term.op is Op.LINEAR:
        return zip(term.data[1], term.args, strict=True)
    return zip(repeat(0), term.args) if term.op is Op.AND else enumerate(term.args)


def _text(terms: Sequence[Term]) -> Hashable:
    """Write each term in the order of the numbers: its label, and its arguments' roles and numbers."""
    METER.steps += _STEPS_TO_NUMBER * len(terms)
    numbers = _Coloring(terms).numbers()
    text: list[int] = []
    for term in sorted(terms, key=numbers.__getitem__):
        text.append(_label(term))
        for pair in sorted([(role, numbers[arg]) for role, arg in _roles(term)]):
            text += pair
    return tuple(text)


class _Coloring:
    """Terms have one color for as long as neither their labels nor their neighbors tell them apart."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self._neighbors: dict[Term, list[tuple[Term, int]]] = {term: [] for term in terms}
        alike = defaultdict(list)
        for term in terms:
            alike[_label(term)].append(term)
            for role, arg in _roles(term):
                self._neighbors[term].append((arg, hash((role, 1))))
                self._neighbors[arg].append((term, hash((role, 2))))
        self._colors: dict[Term, int] = {}
        self._classes: list[dict[Term, None]] = []
        self._refined = 0
        """The colors before this one have been used to tell their neighbors apart."""
        for label in sorted(alike):
            self._recolor(alike[label])

    def numbers(self) -> dict[Term, int]:
        """Give each term a color of its own. Where nothing tells terms apart, any of them goes first."""
        self._refine()
        for members in self._classes:
            while len(members) > 1:
                self._recolor([next(iter(members))])
                self._refine()
        return self._colors

    def _recolor(self, terms: list[Term]) -> None:
        for term in terms:
            if term in self._colors:
                del self._classes[self._colors[term]][term]
            self._colors[term] = len(self._classes)
        self._classes.append(dict.fromkeys(terms))

    def _refine(self) -> None:
        """Divide each class by how its terms are joined to those of each new color."""
        colors, classes = self._colors, self._classes
        while self._refined < len(classes):
            joints: dict[Term, int] = {}
            for term in classes[self._refined]:
                for neighbor, joint in self._neighbors[term]:
                    if len(classes[colors[neighbor]]) > 1:
                        joints[neighbor] = joints.get(neighbor, 0) + joint
            self._refined += 1
            groups = defaultdict(list)
            for term, joint in joints.items():
                groups[colors[term], joint].append(term)
            for (color, _), group in sorted(groups.items()):
                if len(group) < len(classes[color]):
                    self._recolor(group)
