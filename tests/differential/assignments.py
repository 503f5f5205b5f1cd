"""Rules for simple statements: those that bind a name or change a container. Each returns its lines."""

from tests.differential.containers import DICT, LIST, SET, TUPLE, Containers
from tests.differential.grammar import MAX_BITS, SMALL_BITS, Kind, Variable, rule
from tests.differential.scalars import BOOL, COLOR, INT, OPTIONAL, POINT

STATEMENT = Kind.STATEMENT


def indent(lines):
    return [f"    {line}" for line in lines]


class Assignments(Containers):
    def bind(self, kind, value, bits=SMALL_BITS):
        name = self.fresh(kind.name.lower() if kind is not INT else "n")
        self.declare(Variable(name, kind, bits))
        return [f"{name} = {value}"]

    def target(self, *kinds):
        found = [v for v in self.place.variables if v.kind in kinds and v.writable]
        return self.pick(*found) if found else None

    def may_grow(self):
        return not self.place.iterating and self.place.loops <= 1

    @rule(STATEMENT, 5, core=True)
    def new_number(self):
        if self.place.blocks and self.chance(0.6):
            return None
        value = self.fit(self.write(INT), MAX_BITS)
        return self.bind(INT, value, max(value.bits, SMALL_BITS))

    @rule(STATEMENT, 8, core=True)
    def new_value(self):
        if self.place.blocks and self.chance(0.8):
            return None
        kind = self.pick(BOOL, COLOR, OPTIONAL, POINT, TUPLE, TUPLE, LIST, LIST, LIST, SET, DICT, DICT)
        return self.bind(kind, self.write(kind))

    @rule(STATEMENT, 4, core=True)
    def assign_number(self):
        target = self.target(INT)
        return target and [f"{target.name} = {self.fit(self.write(INT), target.bits)}"]

    @rule(STATEMENT, 7, core=True)
    def accumulate(self):
        # The step is narrower than the target, so that no loop can keep doubling it.
        target = self.target(INT)
        if target is None:
            return None
        step = self.fit(self.write(INT), target.bits - 1)
        return [f"{target.name} {self.pick('+=', '+=', '+=', '-=', '-=', '^=', '|=')} {step}"]

    @rule(STATEMENT, 4)
    def assign_value(self):
        target = self.target(BOOL, COLOR, POINT, TUPLE, SET)
        if target is None:
            return None
        cut = "[:4]" if target.kind is TUPLE and self.place.loops else ""
        return [f"{target.name} = {self.write(target.kind)}{cut}"]

    @rule(STATEMENT, 2)
    def assign_both(self):
        first, second = self.target(INT), self.target(INT)
        if first is second:
            return None
        values = f"{self.fit(self.write(INT), first.bits)}, {self.fit(self.write(INT), second.bits)}"
        return [f"{first.name}, {second.name} = {values}"]

    @rule(STATEMENT, 1, needs=TUPLE)
    def unpack(self):
        source = self.write(TUPLE) if self.risky() else f"{self.write(TUPLE)} + ({self.small()},)"
        item, rest = self.fresh("n"), self.fresh("list")
        self.declare(Variable(item, INT))
        self.declare(Variable(rest, LIST))
        return [self.pick(f"{item}, *{rest} = {source}", f"*{rest}, {item} = {source}")]

    @rule(STATEMENT, 4, needs=LIST)
    def alias(self):
        either = f"{self.variable(LIST)} if {self.condition()} else {self.write(LIST)}"
        return self.bind(LIST, self.pick(self.variable(LIST), either))

    @rule(STATEMENT, 8, needs=LIST, core=True)
    def grow_list(self):
        if not self.may_grow():
            return None
        items, value = self.variable(LIST), self.small()
        forms = f".append({value})", f".insert({self.small()}, {value})", f".extend(({value}, 1))"
        return [f"{items}{self.pick(forms[0], *forms, f' += [{value}]')}"]

    @rule(STATEMENT, 7, needs=LIST, core=True)
    def assign_item(self):
        items, operator = self.variable(LIST), self.pick("=", "=", "+=")
        value = self.fit(self.write(INT), SMALL_BITS if operator == "=" else SMALL_BITS - 1)
        if self.risky():
            return [f"{items}[{self.pick(-2, 1, self.small())}] {operator} {value}"]
        return [f"if {items}:", f"    {items}[{self.index(items)}] {operator} {value}"]

    @rule(STATEMENT, 5, needs=LIST)
    def pop(self):
        items = self.variable(LIST)
        popped = f"{items}.pop({self.pick('', '', self.index(items))})"
        return self.bind(INT, popped if self.risky() else f"{popped} if {items} else 0")

    @rule(STATEMENT, 2, needs=LIST)
    def reorder(self):
        return [f"{self.variable(LIST)}.{self.pick('sort', 'reverse')}()"]

    @rule(STATEMENT, 9, needs=DICT, core=True)
    def change_dict(self):
        if not self.may_grow():
            return None
        table, key, value = self.variable(DICT), self.small(), self.small()
        if self.risky():
            return [self.pick(f"del {table}[{key}]", f"{table}[{key}] += 1")]
        forms = f"[{key}] = {value}", f".pop({key}, None)", f".setdefault({key}, {value})"
        return [f"{table}{self.pick(forms[0], *forms)}"]

    @rule(STATEMENT, 2, needs=SET)
    def change_set(self):
        members = self.fresh("members")
        lines = [f"{members} = set({self.write(SET)})"]
        for _ in range(2):
            method = "remove" if self.risky() else self.pick("add", "add", "discard")
            lines.append(f"{members}.{method}({self.small()})")
        return lines + self.bind(SET, f"frozenset({members})")
