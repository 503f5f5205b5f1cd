"""Guesses that a condition holds throughout a region of a sequence, such as left of an index.

A *cell* is a position, or a pair of positions, in one sampled state. Sets of cells are the bits of an
integer. For each condition, the guesses are the largest regions in whose cells it was always true.
"""

from __future__ import annotations

import ast
import itertools
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from ruleproof.budget import Budget
from ruleproof.engines.prove.inference.elements import in_the_code, in_the_goals, parts_of
from ruleproof.engines.prove.inference.expressions import (
    free_in,
    fresh,
    names_in,
    negated,
    parsed,
    texts,
)
from ruleproof.engines.prove.inference.outlines import Outline
from ruleproof.engines.prove.inference.polynomials import Polynomial
from ruleproof.engines.prove.inference.samples import Samples

Cell = tuple[int, ...]
"""The number of a state, and then the positions."""
Table = Mapping[Cell, Any]

_WIDTH = 12
"""Only so many positions of a sequence are looked at."""
_FEWEST_CELLS = 10
"""What is true in fewer is likely to be so by accident."""
_MOST_STATES, _MOST_BOUNDS, _MOST_EXPRESSIONS, _MOST_REGIONS = 80, 20, 16, 2
_RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    **{"==": operator.eq, "<": operator.lt, ">": operator.gt},
    **{"<=": operator.le, ">=": operator.ge, "!=": operator.ne},
}
_STRONGER = {"<=": ("==", "<"), ">=": ("==", ">"), "!=": ("<", ">"), "==": ()}


def _bits(cells: Iterable[Cell]) -> int:
    return sum(1 << (cell[0] * _WIDTH + cell[1]) * _WIDTH + sum(cell[2:]) for cell in cells)


class Regions:
    def __init__(self, outline: Outline, samples: Samples, goals: Sequence[ast.expr], budget: Budget) -> None:
        self._outline, self._samples, self._goals, self._budget = outline, samples, goals, budget
        self._states = samples.spread(_MOST_STATES)
        self._at, self._first, self._second = (fresh(each, outline.taken) for each in "kab")

    @cached_property
    def likely(self) -> list[str]:
        """Those with a condition that the code or a goal states."""
        return self._changing(self._about_conditions(), self._about_pairs())

    @cached_property
    def moves(self) -> list[str]:
        return self._changing(self._between_sequences())

    @cached_property
    def comparisons(self) -> list[str]:
        """Those that compare the items with a value that the loop keeps or tests."""
        return self._changing(self._about_amounts())

    def _changing(self, *guesses: Iterable[str]) -> list[str]:
        return texts(filter(self._outline.can_change, map(parsed, itertools.chain(*guesses))))

    def _column(self, text: str) -> list[Any]:
        return [self._samples.constant(state, text) for state in self._states]

    def _table(self, node: ast.expr, *positions: str) -> Table:
        """Its value in each cell where it has one. A pair of positions is in ascending order."""
        guards, sizes = list[str](), list[str]()
        for part in reversed(list(ast.walk(node))):
            if isinstance(part, ast.Subscript) and not isinstance(part.slice, ast.Slice):
                owner, index = ast.unparse(part.value), ast.unparse(part.slice)
                if any(issubclass(each, dict) for each in self._outline.classes(owner)):
                    guards.append(f"if ({index}) in {owner}")
                elif not free_in(part.slice).isdisjoint(positions):
                    guards.append(
                        f"if 0 <= ({index}) < len({owner})" * (index not in positions or bool(sizes))
                    )
                    sizes += [f"len({owner})"] * free_in(part.value).isdisjoint(positions)
        others = free_in(node).difference(positions, [self._outline.site.items])
        if not (sizes and free_in(node).issuperset(positions) and all(map(self._outline.classes, others))):
            return {}
        ends = [f"min({sizes[0]}, {_WIDTH})", *positions[:0:-1]]
        clauses = (f"for {each} in range({end})" for each, end in zip(positions[::-1], ends, strict=True))
        text = f"tuple([({', '.join(positions)}, {ast.unparse(node)}) {' '.join([*clauses, *guards])}])"
        rows = ((state, row) for state, rows in enumerate(self._column(text)) for row in rows or ())
        return {(state, *row[:-1]): row[-1] for state, row in rows if type(row[-1]) in (int, bool, str)}

    @cached_property
    def _items(self) -> dict[str, Table]:
        """The items of each sequence, as it is now and as it was on entry, if they tell anything apart."""
        outline, found = self._outline, dict[str, Table]()
        written = [each for each in outline.sequences if outline.changes(each)]
        before = [outline.on_entry(each) for each in written if outline.on_entry(f"len({each})") != "0"]
        for sequence in (*outline.sequences, *before):
            rows = enumerate(self._column(f"tuple({sequence})"))
            table: Table = {
                (state, at): item for state, row in rows for at, item in enumerate((row or ())[:_WIDTH])
            }
            if all(type(each) in (int, bool, str) for each in table.values()) and len({*table.values()}) > 1:
                found[sequence] = table
        return found

    @cached_property
    def _bounds(self) -> dict[str, list[int]]:
        """Where a region may begin or end, with the values. Of two that are always equal, one is kept."""
        outline, written = self._outline, []
        for part in ast.walk(outline.function):
            match part:
                case ast.Subscript(_, index) if not isinstance(index, ast.Slice):
                    written.append(index)
                case ast.Call(ast.Name("range"), arguments):
                    written += arguments
                case ast.For(ast.Name() as index, ast.Call(ast.Name("range"))):
                    written.append(index)
        every = dict.fromkeys([*outline.indexes, *texts(filter(outline.can_evaluate, written))])
        # An item that serves as an index is no place in the loop's progress.
        places = (each for each in every if "[" not in each and outline.classes(each) == {int})
        near = (str(Polynomial.of(each) + shift) for each in places for shift in (0, 1))
        found: dict[tuple[int, ...], str] = {}
        for text in dict.fromkeys(["0", *(f"len({each})" for each in outline.sequences), *near]):
            column = self._column(text)
            if all(type(each) is int for each in column):
                found.setdefault(tuple(column), text)
        return {text: list(column) for column, text in itertools.islice(found.items(), _MOST_BOUNDS)}

    @cached_property
    def _ranges(self) -> dict[str, int]:
        """Those that are longer than one item in some state."""
        found = {}
        for (low, lows), (high, highs) in itertools.permutations(self._bounds.items(), 2):
            spans = list(map(range, lows, highs))
            self._budget.spend(len(spans))
            if max(map(len, spans), default=0) > 1 and all(each.start >= 0 for each in spans if each):
                cells = (
                    (state, at) for state, span in enumerate(spans) for at in span[:_WIDTH] if at < _WIDTH
                )
                found[f"range({high})" if low == "0" else f"range({low}, {high})"] = _bits(cells)
        return found

    def _largest(self, regions: Mapping[str, int], true: int, fewest: int = _FEWEST_CELLS) -> dict[str, int]:
        """The largest regions within these cells, each of which adds something to those before it."""
        self._budget.spend(len(regions))
        fitting = [(text, cells) for text, cells in regions.items() if cells & true == cells]
        found: dict[str, int] = {}
        while fitting and len(found) < _MOST_REGIONS:
            text, cells = max(fitting, key=lambda each: (each[1] & true).bit_count())
            if (cells & true).bit_count() < (_FEWEST_CELLS if found else fewest):
                break
            found[text] = cells
            true &= ~cells
        return found

    def _compared(
        self, regions: Mapping[str, int], sides: Mapping[Cell, tuple[Any, Any]], relations: Sequence[str]
    ) -> Iterator[tuple[str, str]]:
        """The largest regions for each of these relations, with the strongest that holds there."""
        sides = {cell: (a, b) for cell, (a, b) in sides.items() if type(a) is type(b)}
        self._budget.spend(3 * len(sides))
        true = {
            name: _bits(c for c, pair in sides.items() if test(*pair)) for name, test in _RELATIONS.items()
        }
        is_numeric = all(type(a) is int for a, _ in sides.values())
        for weak in relations if is_numeric else ["!=" if "!=" in relations else "=="]:
            for region, cells in self._largest(regions, true[weak]).items():
                stronger = (each for each in _STRONGER[weak] if is_numeric and cells & true[each] == cells)
                yield next(stronger, weak), region

    @cached_property
    def _written(self) -> dict[str, Table]:
        """What the code and the goals compute from one item."""
        outline, at = self._outline, self._at
        every = texts([*in_the_goals(outline, self._goals, at), *in_the_code(outline, at)])
        fitting = [each for each in every if not _is_an_item_of(parsed(each), outline.sequences)]
        return {each: self._table(parsed(each), at) for each in fitting[:_MOST_EXPRESSIONS]}

    def _about_conditions(self) -> Iterator[str]:
        for text, table in self._written.items():
            for condition, truth in ((text, True), (ast.unparse(negated(parsed(text))), False)):
                true = _bits(cell for cell, value in table.items() if value is truth)
                for region in self._largest(self._ranges, true, fewest=3):
                    yield f"all({condition} for {self._at} in {region})"

    def _about_amounts(self) -> Iterator[str]:
        outline, at = self._outline, self._at
        amounts = {f"{each}[{at}]": self._items[each] for each in outline.sequences if each in self._items}
        for text, table in self._written.items():
            is_alone = free_in(parsed(text)).isdisjoint(outline.counters)
            if is_alone and not any(type(each) is bool for each in table.values()):
                amounts[text] = table
        for (text, table), (scalar, column) in itertools.product(amounts.items(), self._scalars.items()):
            sides = {cell: (value, column[cell[0]]) for cell, value in table.items()}
            for relation, region in self._compared(self._ranges, sides, ("<=", ">=")):
                yield f"all({text} {relation} {scalar} for {at} in {region})"
            if scalar in outline.places and outline.changes(scalar) and scalar not in outline.targets:
                yield from self._among(scalar, text, [cell for cell, (a, b) in sides.items() if a == b])

    def _among(self, scalar: str, amount: str, cells: Sequence[Cell]) -> Iterator[str]:
        """That a value which the loop keeps is that of one of the items so far."""
        firsts = {cell[0]: cell[1] for cell in reversed(cells)}
        if len(firsts) == len(self._states):
            by_size = sorted(self._bounds.items(), key=lambda each: sum(each[1]))
            ends = (end for end, values in by_size if all(at < values[s] for s, at in firsts.items()))
            for end in itertools.islice(ends, 1):
                yield f"any({amount} == {scalar} for {self._at} in range({end}))"

    @cached_property
    def _scalars(self) -> dict[str, list[Any]]:
        """What items may be compared with. An index is among it only if the loop puts it into a list."""
        outline = self._outline
        written = texts(filter(outline.can_evaluate, parts_of(outline)))
        calls = (each for each in ast.walk(outline.loop) if isinstance(each, ast.Call))
        appended = texts(a for each in calls if ast.unparse(each.func).endswith(".append") for a in each.args)
        every = (
            each
            for each in dict.fromkeys([*outline.counters, *written])
            if outline.classes(each) != {bool} and each not in outline.site.ghosts
            if each in appended or not (each in self._bounds or each in outline.indexes or each[:4] == "len(")
        )
        return {each: self._column(each) for each in itertools.islice(every, _MOST_EXPRESSIONS)}

    def _between_sequences(self) -> Iterator[str]:
        """That one that changes has the items of another: in their places, moved by one, or mirrored."""
        outline, at = self._outline, self._at
        for (a, left), (b, right) in itertools.product(self._items.items(), repeat=2):
            if (
                a not in outline.site.ghosts
                and outline.changes(a)
                and (b in outline.site.ghosts or not outline.changes(b))
            ):
                last = [(each or 0) - 1 for each in self._column(f"len({b})")]
                moved: dict[str, Table] = {
                    at: right,
                    f"{at} + 1": {(state, place - 1): item for (state, place), item in right.items()},
                    f"{at} - 1": {(state, place + 1): item for (state, place), item in right.items()},
                    f"len({b}) - 1 - {at}": {
                        (s, last[s] - place): item for (s, place), item in right.items()
                    },
                }
                for index, table in moved.items():
                    true = _bits(cell for cell, item in left.items() if table.get(cell) == item)
                    for region in self._largest(self._ranges, true):
                        yield f"all({a}[{at}] == {b}[{index}] for {at} in {region})"

    def _pair_regions(self, sequence: str) -> dict[str, int]:
        """The clauses of a quantifier over the pairs that meet up to two conditions on their positions."""
        a, b, sizes = self._first, self._second, self._column(f"len({sequence})")
        cells = [
            (state, *pair)
            for state, size in enumerate(sizes)
            for pair in itertools.combinations(range(min(size or 0, _WIDTH)), 2)
        ]
        tests: dict[int, str] = {}
        for bound, values in self._bounds.items():
            self._budget.spend(5 * len(cells))
            for name, place, relation in ((b, 2, "<"), (a, 1, "<"), (a, 1, ">="), (b, 2, ">="), (b, 2, "!=")):
                true = _bits(each for each in cells if _RELATIONS[relation](each[place], values[each[0]]))
                tests.setdefault(true, f"{name} {relation} {bound}")
        found = {_bits(cells): ""}
        for size in (1, 2):
            for chosen in itertools.combinations(tests, size):
                found.setdefault(
                    chosen[0] & chosen[-1], f" if {' and '.join(map(tests.__getitem__, chosen))}"
                )
        return {f"for {b} in range(len({sequence})) for {a} in range({b}){t}": c for c, t in found.items()}

    def _about_pairs(self) -> Iterator[str]:
        """The goals' conditions on two items. If a goal orders items, any order is tried."""
        outline, a, b = self._outline, self._first, self._second
        written = list(map(parsed, texts(in_the_goals(outline, self._goals, a, b))))
        single = in_the_goals(outline, self._goals, self._at)
        is_sorting = "sorted" in names_in(*self._goals) or any(
            _compares_items(each) for each in (*written, *single)
        )
        for sequence in outline.sequences:
            own = [each for each in written if f"{sequence}[{a}]" in ast.unparse(each)]
            if is_sorting and outline.changes(sequence) and (items := self._items.get(sequence)):
                own = [each for each in own if not _compares_items(each)]
                sides: Table = {(s, i, j): (items[s, i], items[s, j]) for s, j in items for i in range(j)}
                weak = ["<=", ">="] + ["!="] * any("!=" in each for each in texts(written))
                for relation, region in self._compared(self._pair_regions(sequence), sides, weak):
                    yield f"all({sequence}[{a}] {relation} {sequence}[{b}] {region})"
            regions = self._pair_regions(sequence) if own else {}
            tables = ((self._table(node, a, b).items(), node) for node in own)
            distinct = {_bits(cell for cell, value in table if value is True): node for table, node in tables}
            for true, node in distinct.items():
                yield from (f"all({ast.unparse(node)} {each})" for each in self._largest(regions, true))


def _is_an_item_of(node: ast.expr, sequences: Sequence[str]) -> bool:
    return (
        isinstance(node, ast.Subscript)
        and ast.unparse(node.value) in sequences
        and "[" not in ast.unparse(node.slice)
    )


def _compares_items(node: ast.expr) -> bool:
    """Whether it compares two items of one sequence."""
    match node:
        case ast.Compare(ast.Subscript(left), _, [ast.Subscript(right)]):
            return ast.unparse(left) == ast.unparse(right)
    return False
