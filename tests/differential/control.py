"""Rules for statements that steer: branches, loops, exceptions and nested functions."""

from tests.differential.assignments import STATEMENT, Assignments, indent
from tests.differential.containers import DICT, LIST, SET, TUPLE
from tests.differential.grammar import SMALL_BITS, Kind, Variable, rule
from tests.differential.scalars import BOOL, COLOR, INT, OPTIONAL, POINT

ERRORS = "ZeroDivisionError", "IndexError", "KeyError", "ValueError", "TypeError"
FAMILIES = "ArithmeticError", "LookupError", "(ValueError, TypeError)", "Exception"
DIGESTS = {
    INT: "{0}",
    BOOL: "{0}",
    COLOR: "{0}.value",
    OPTIONAL: "(-9 if {0} is None else {0})",
    POINT: "({0}.x - 4 * {0}.y)",
    TUPLE: "digest({0})",
    LIST: "digest({0})",
    SET: "digest(sorted({0}))",
    DICT: "(digest({0}) - 2 * digest({0}.values()))",
}


def number(name, bits=SMALL_BITS):
    return Variable(name, INT, bits, writable=False)


class Control(Assignments):
    def statement(self):
        return self.apply_rule(STATEMENT)

    def block(self, *variables, **changes):
        with self.within(*variables, blocks=self.place.blocks + 1, **changes):
            return indent(line for _ in range(self.pick(1, 1, 2)) for line in self.statement())

    def too_deep(self):
        return self.chance((0, 0.6, 1)[min(self.place.blocks, 2)])

    def summary(self):
        """An int that depends on every variable in scope, so that no wrong value goes unseen."""
        terms = [DIGESTS[v.kind].format(v.name) for v in self.place.variables if v.kind in DIGESTS]
        return " + ".join(f"{2 * place + 3} * {term}" for place, term in enumerate(terms))

    def otherwise(self, probability):
        return ["else:", *self.block()] if self.chance(probability) else []

    @rule(STATEMENT, 6, core=True)
    def branch(self):
        if self.too_deep():
            return None
        lines = [f"if {self.condition()}:", *self.block()]
        if self.chance(0.3):
            lines += [f"elif {self.condition()}:", *self.block()]
        return lines + self.otherwise(0.5)

    @rule(STATEMENT, 1)
    def branch_on_walrus(self):
        if self.too_deep():
            return None
        name, value = self.fresh("n"), self.small()
        self.declare(Variable(name, INT))
        return [f"if ({name} := {value}) > {self.small()}:", *self.block()]

    def patterns(self, kind, a, b):
        """Refutable patterns for a subject of that kind, each with the variables that it binds."""
        rest = Variable(b.name, LIST)
        return {
            INT: [("0", ()), ("1 | -1", ()), (f"(2 | 3 | -2) as {a.name}", (a,))],
            COLOR: [("Color.RED", ()), ("Color.GREEN | Color.BLUE", ()), ("Color.BLUE", ())],
            OPTIONAL: [("None", ()), ("0", ()), (f"int({a.name})", (a,))],
            POINT: [
                (f"Point(0, {a.name}) | Point({a.name}, 0)", (a,)),
                (f"Point(y={a.name})", (a,)),
                (f"Point({a.name}, {b.name})", (a, b)),
            ],
            TUPLE: [
                ("[]", ()),
                (f"[{a.name}]", (a,)),
                (f"[{a.name}, {b.name}]", (a, b)),
                (f"[{a.name}, *{b.name}]", (a, rest)),
                (f"[*_, {a.name}, 1 | 2]", (a,)),
            ],
        }[kind]

    @rule(STATEMENT, 4)
    def match(self):
        if self.too_deep():
            return None
        kind = self.pick(INT, *(kind for kind in (COLOR, OPTIONAL, POINT, TUPLE) if self.visible(kind)))
        subject = f"{self.write(INT)} % 5 - 1" if kind is INT else self.write(kind)
        cases = []
        for index in self.random.sample(range(5 if kind is TUPLE else 3), 2):
            pattern, bound = self.patterns(kind, number(self.fresh("c")), number(self.fresh("c")))[index]
            with self.within(*bound):
                guard = f" if {self.condition()}" if self.chance(0.3) else ""
                cases += [f"case {pattern}{guard}:", *self.block()]
        if self.chance(0.4):
            cases += ["case _:", *self.block()]
        return [f"match {subject}:", *indent(cases)]

    @rule(STATEMENT, 7, core=True)
    def for_loop(self):
        if self.too_deep():
            return None
        names, source = [self.fresh("i")], str(self.iterable())
        if self.chance(0.35):
            names.append(self.fresh("i"))
            forms = [f"enumerate({source})", f"enumerate({source}, 1)", f"zip({source}, {self.iterable()})"]
            source = self.pick(*forms, *(f"{table.name}.items()" for table in self.visible(DICT)))
        # Any list may be an alias of the one that is iterated, so none of them may grow.
        iterating = self.place.iterating or any(v.name in source for v in self.mutables())
        body = self.block(*map(number, names), loops=self.place.loops + 1, iterating=iterating)
        return [f"for {', '.join(names)} in {source}:", *body, *self.otherwise(0.25)]

    def mutables(self):
        return self.visible(LIST) + self.visible(DICT)

    @rule(STATEMENT, 3)
    def while_loop(self):
        if self.too_deep():
            return None
        fuel = self.fresh("fuel")
        start = f"{fuel} = {self.write(INT)} % {self.pick(4, 5, 7)}"
        self.declare(number(fuel, 3))
        test = f"{fuel} > 0" + (f" and {self.condition()}" if self.chance(0.4) else "")
        burn = f"    {fuel} {self.pick('-= 1', '-= 1', '-= 2', '//= 2')}"
        return [start, f"while {test}:", burn, *self.block(loops=self.place.loops + 1), *self.otherwise(0.25)]

    @rule(STATEMENT, 12, core=True)
    def jump(self):
        if not self.place.loops:
            return None
        return [f"if {self.condition()}:", f"    {self.pick('break', 'continue')}", *self.statement()]

    def seldom(self):
        """A condition that is false on most inputs, so that the code after an exit still runs."""
        return f"{self.write(INT)} % {self.pick(4, 5, 7)} == {self.pick(1, 2, 3)}"

    @rule(STATEMENT, 2)
    def early_return(self):
        return [f"if {self.seldom()}:", f"    return {self.summary()} + 1"]

    @rule(STATEMENT, 1)
    def raise_error(self):
        return [f"if {self.seldom()}:", f"    raise {self.pick(*ERRORS)}{self.pick('', '(1)')}"]

    @rule(STATEMENT, 4)
    def attempt(self):
        if self.too_deep():
            return None
        lines = ["try:", *self.block(guarded=True)]
        with self.within(guarded=True):
            likely = self.pick(self.raise_error(), [f"total += {self.small()} // ({self.small()} % 3)"])
        lines += indent(likely)
        expected = [error for error in ERRORS if error in likely[-1]] or ["ZeroDivisionError"]
        handlers = self.random.sample([*expected, self.pick(*ERRORS, *FAMILIES)], self.pick(0, 1, 2, 2, 2))
        for handler in handlers:
            lines += [f"except {handler}:", *self.block()]
        if handlers:
            lines += self.otherwise(0.25)
        if not handlers or self.chance(0.3):
            lines += ["finally:", *self.block()]
        return lines

    @rule(STATEMENT, 3)
    def closure(self):
        if self.place.blocks:
            return None
        name, default, target = self.fresh("inner"), self.small(), self.target(INT)
        with self.within(number("a"), number("b")):
            step, result = self.fit(self.write(INT), 4), self.small()
        self.declare(Variable(name, Kind.FUNCTION))
        if self.chance(0.3):
            return [f"{name} = lambda a, b={default}: {result}"]
        effect = [f"nonlocal {target.name}", f"{target.name} += {step}"] if self.chance(0.5) else []
        return [f"def {name}(a, b={default}):", *indent([*effect, f"return {result}"])]
