"""Rules for expressions that build or read tuples, lists, sets and dicts.

A set is only ever iterated through `sorted`, or by something that cannot see its order.
"""

from tests.differential.grammar import SMALL_BITS, Code, Kind, Variable, rule
from tests.differential.scalars import BOOL, COMPARISONS, INT, OPTIONAL, Scalars

TUPLE, LIST, SET, DICT, ITERABLE = Kind.TUPLE, Kind.LIST, Kind.SET, Kind.DICT, Kind.ITERABLE


class Containers(Scalars):
    def sequence(self):
        return self.variable(LIST) if self.visible(LIST) and self.chance(0.6) else self.write(TUPLE)

    def iterable(self):
        with self.within(depth=min(self.place.depth, 1)):
            return self.apply_rule(ITERABLE)

    def comprehension(self, element):
        source, name = self.iterable(), self.fresh("e")
        with self.within(Variable(name, INT, writable=False), depth=1):
            test = f" if {self.condition()}" if self.chance(0.4) else ""
            return f"{element()} for {name} in {source}{test}"

    def bounds(self):
        def bound():
            return self.pick("", "", self.random.randint(-3, 3), self.small())

        return f"{bound()}:{bound()}{self.pick('', '', '', ':2', ':-1', ':-2')}"

    def index(self, sequence):
        """An index that is in range unless the sequence, which must be a name, is empty."""
        return self.pick(0, -1, f"{self.small()} % len({sequence})", f"~({self.small()} % len({sequence}))")

    def subscript(self, kind):
        sequence = self.variable(kind)
        if self.risky():
            return f"{sequence}[{self.pick(-2, -1, 0, 1, 2, self.small())}]"
        return f"{sequence}[{self.index(sequence)}] if {sequence} else {self.small()}"

    @rule(ITERABLE, 4, core=True)
    def short_range(self):
        count = f"{self.write(INT)} % {self.pick(3, 4, 5)}"
        forms = self.pick(2, 3, 4), count, f"-1, {count}", f"{count}, -1, -1", f"{count}, 6, 2"
        return f"range({self.pick(*forms)})"

    @rule(ITERABLE, 6, needs=TUPLE, core=True)
    def over_tuple(self):
        return self.write(TUPLE)

    @rule(ITERABLE, 5, needs=LIST, core=True)
    def over_list(self):
        return self.variable(LIST)

    @rule(ITERABLE, 2)
    def over_reversed(self):
        return f"reversed({self.sequence()})"

    @rule(ITERABLE, 5, needs=SET, core=True)
    def over_sorted_set(self):
        return f"sorted({self.write(SET)})"

    @rule(ITERABLE, 4, needs=DICT)
    def over_dict(self):
        return f"{self.variable(DICT)}{self.pick('', '.keys()', '.values()')}"

    @rule(INT, 6, needs=TUPLE, core=True)
    def tuple_item(self):
        return self.subscript(TUPLE)

    @rule(INT, 6, needs=LIST, core=True)
    def list_item(self):
        return self.subscript(LIST)

    @rule(INT, 6, needs=DICT, core=True)
    def dict_item(self):
        table, key = self.variable(DICT), self.small()
        return f"{table}[{key}]" if self.risky() else f"{table}.get({key}, {self.small()})"

    @rule(INT, 3)
    def length(self):
        kinds = [kind for kind in (TUPLE, LIST, SET, DICT) if self.visible(kind)]
        return Code(f"len({self.write(self.pick(*kinds))})", 4) if kinds else None

    @rule(INT, 3)
    def total(self):
        return Code(f"sum({self.comprehension(self.small)})", SMALL_BITS + 3)

    @rule(INT, 2)
    def extreme_item(self):
        key = self.pick("", "", ", key=abs", ", key=lambda item: item % 3")
        default = "" if self.risky() else f", default={self.small()}"
        return f"{self.pick('min', 'max')}({self.iterable()}{key}{default})"

    @rule(INT, 4, needs=SET, core=True)
    def fold_set(self):
        forms = "sum({})", "len({})", "sum(m * m % 5 for m in {})", "max({}, default=0)"
        return ("min({})" if self.risky() else self.pick(*forms)).format(self.write(SET))

    @rule(INT, 1, needs=TUPLE)
    def search(self):
        return Code(f"{self.sequence()}.{'index' if self.risky() else 'count'}({self.small()})", 4)

    @rule(BOOL, 3)
    def quantify(self):
        return f"{self.pick('any', 'all')}({self.comprehension(self.condition)})"

    @rule(BOOL, 4)
    def contains(self):
        kinds = [kind for kind in (LIST, SET, DICT) if self.visible(kind)]
        return f"{self.write(INT)} {self.pick('in', 'not in')} {self.write(self.pick(TUPLE, *kinds))}"

    @rule(BOOL, 3, needs=TUPLE)
    def compare_tuples(self):
        return f"{self.write(TUPLE)} {self.pick(*COMPARISONS)} {self.write(TUPLE)}"

    @rule(BOOL, 2, needs=LIST)
    def compare_lists(self):
        return f"{self.variable(LIST)} {self.pick(*COMPARISONS, 'is')} {self.write(LIST)}"

    @rule(BOOL, 3, needs=SET)
    def compare_sets(self):
        return f"{self.write(SET)} {self.pick(*COMPARISONS)} {self.write(SET)}"

    @rule(OPTIONAL, 3, needs=DICT)
    def look_up(self):
        return f"{self.variable(DICT)}.get({self.small()})"

    @rule(OPTIONAL, 1)
    def first_match(self):
        return f"next(({self.comprehension(self.small)}), None)"

    @rule(TUPLE, 3, core=True)
    def tuple_display(self):
        return self.literal(TUPLE)

    @rule(TUPLE, 4, needs=TUPLE)
    def tuple_slice(self):
        return f"{self.write(TUPLE)}[{self.bounds()}]"

    @rule(TUPLE, 3, needs=TUPLE)
    def concatenate(self):
        left = self.write(TUPLE)
        return self.pick(f"{left} + {self.write(TUPLE)}", f"({self.small()}, *{left})")

    @rule(TUPLE, 2)
    def collect_tuple(self):
        return f"tuple({self.pick(self.iterable(), self.comprehension(self.small))})"

    @rule(TUPLE, 1, needs=TUPLE)
    def either_tuple(self):
        return f"{self.write(TUPLE)} if {self.condition()} else {self.pick('()', self.write(TUPLE))}"

    @rule(LIST, 3, core=True)
    def list_display(self):
        return self.pick(self.literal(LIST), f"list({self.iterable()})")

    @rule(LIST, 3)
    def list_comprehension(self):
        return f"[{self.comprehension(self.small)}]"

    @rule(LIST, 2)
    def sort(self):
        return f"sorted({self.iterable()}{self.pick('', ', key=abs')}{self.pick('', ', reverse=True')})"

    @rule(LIST, 2, needs=LIST)
    def copy_list(self):
        source = self.variable(LIST)
        return self.pick(f"{source}[{self.bounds()}]", f"{source} + {self.literal(LIST)}")

    @rule(SET, 2, core=True)
    def collect_set(self):
        return self.pick(self.literal(SET), f"frozenset({self.iterable()})")

    @rule(SET, 6, needs=SET, core=True)
    def set_algebra(self):
        return f"{self.write(SET)} {self.pick('|', '&', '-', '^')} {self.write(SET)}"

    @rule(SET, 2)
    def set_comprehension(self):
        return f"frozenset({{{self.comprehension(self.small)}}})"

    @rule(DICT, 3, core=True)
    def dict_display(self):
        return self.literal(DICT)

    @rule(DICT, 2)
    def dict_comprehension(self):
        return f"{{{self.comprehension(lambda: f'{self.small()}: {self.small()}')}}}"

    @rule(DICT, 2, needs=DICT)
    def override(self):
        return f"{self.write(DICT)} | {self.literal(DICT)}"
