"""Rules for integers, truth values, enums, optionals and records."""

from tests.differential.grammar import HUGE_BITS, MAX_BITS, SMALL_BITS, Code, Grammar, Kind, rule

INT, BOOL, COLOR, OPTIONAL, POINT = Kind.INT, Kind.BOOL, Kind.COLOR, Kind.OPTIONAL, Kind.POINT
COMPARISONS = "<", "<=", "==", "!=", ">", ">="


class Scalars(Grammar):
    def operands(self):
        """Two factors, or a dividend and a divisor: only rarely are both huge."""
        left, right = self.fit(self.write(INT), MAX_BITS // 2), self.write(INT)
        keep_small = left.bits > HUGE_BITS and not self.chance(0.04)
        return left, self.fit(right, SMALL_BITS if keep_small else MAX_BITS // 2)

    def division(self):
        left, right = self.operands()
        if self.chance(0.4):
            return left, Code(f"({self.pick(2, 3, 4, 5, 7, -1, -2, -3)})", 3)
        if self.risky():
            return left, right
        return left, Code(self.pick(f"({right} or 3)", f"({right} | 1)", f"(abs({right}) + 1)"), right.bits)

    @rule(INT, 10, core=True)
    def add(self):
        left, right = self.write(INT), self.write(INT)
        return Code(f"{left} {self.pick('+', '-')} {right}", max(left.bits, right.bits) + 1)

    @rule(INT, 5, core=True)
    def multiply(self):
        left, right = self.operands()
        return Code(f"{left} * {right}", left.bits + right.bits)

    @rule(INT, 7)
    def divide(self):
        left, right = self.division()
        return self.pick(Code(f"{left} // {right}", left.bits), Code(f"{left} % {right}", right.bits))

    @rule(INT, 2)
    def divide_with_remainder(self):
        left, right = self.division()
        return Code(f"divmod({left}, {right})[{self.pick(0, 1)}]", max(left.bits, right.bits))

    @rule(INT, 2)
    def power(self):
        base, exponent = self.fit(self.write(INT), 72 if self.chance(0.04) else 16), self.pick(0, 1, 2, 2, 3)
        return Code(f"{base} ** {exponent}", max(base.bits * exponent, 1))

    @rule(INT, 4)
    def shift(self):
        value = self.fit(self.write(INT), MAX_BITS)
        count = self.pick(self.random.randint(0, 7), f"({self.write(INT)} & 7)")
        if self.risky():
            count = f"({self.write(INT)} % 8 - 1)"
        return self.pick(Code(f"{value} << {count}", value.bits + 7), Code(f"{value} >> {count}", value.bits))

    @rule(INT, 5)
    def bitwise(self):
        left, right = self.write(INT), self.write(INT)
        return Code(f"{left} {self.pick('&', '|', '^')} {right}", max(left.bits, right.bits) + 1)

    @rule(INT, 3)
    def unary(self):
        value = self.write(INT)
        return Code(f"{self.pick('-', '~', 'abs')}({value})", value.bits + 1)

    @rule(INT, 3)
    def extreme(self):
        values = [self.write(INT) for _ in range(self.pick(2, 2, 3))]
        text = f"{self.pick('min', 'max')}({', '.join(map(str, values))})"
        return Code(text, max(value.bits for value in values))

    @rule(INT, 4)
    def conditional(self):
        left, right = self.write(INT), self.write(INT)
        return Code(f"{left} if {self.condition()} else {right}", max(left.bits, right.bits))

    @rule(INT, 2)
    def operand_of_and_or(self):
        left, right = self.write(INT), self.write(INT)
        return Code(f"{left} {self.pick('and', 'or')} {right}", max(left.bits, right.bits))

    @rule(INT, 2)
    def truth_as_number(self):
        return Code(self.pick("int({})", "{} + 1", "-{}", "{} * 3").format(self.write(BOOL)), 2)

    @rule(INT, 6, needs=OPTIONAL, core=True)
    def unwrap(self):
        value = self.variable(OPTIONAL)
        if self.risky():
            return f"{value} + 1"
        return self.pick(f"{value} or {self.small()}", f"{self.small()} if {value} is None else {value}")

    @rule(INT, 5, needs=COLOR, core=True)
    def enum_value(self):
        return Code(f"{self.write(COLOR)}.value", 2)

    @rule(INT, 7, needs=POINT, core=True)
    def field(self):
        return Code(f"{self.write(POINT)}.{self.pick('x', 'y')}", 3)

    @rule(INT, 9, needs=Kind.FUNCTION, core=True)
    def call(self):
        function = self.variable(Kind.FUNCTION)
        second = self.pick("", f", {self.small()}", f", b={self.small()}")
        return Code(f"{function}({self.small()}{second})", function.bits)

    def condition(self):
        """Something to branch on: a bool, or sometimes another value's truth."""
        kinds = [kind for kind in (INT, OPTIONAL, Kind.TUPLE, Kind.LIST, Kind.SET) if self.visible(kind)]
        return self.write(self.pick(*kinds) if kinds and self.chance(0.15) else BOOL)

    @rule(BOOL, 10, core=True)
    def compare(self):
        return f"{self.write(INT)} {self.pick(*COMPARISONS)} {self.write(INT)}"

    @rule(BOOL, 3)
    def chain(self):
        return f"{self.compare()} {self.pick(*COMPARISONS)} {self.write(INT)}"

    @rule(BOOL, 5)
    def connect(self):
        return f"{self.write(BOOL)} {self.pick('and', 'or', 'and', 'or', '^', '&', '==')} {self.write(BOOL)}"

    @rule(BOOL, 2)
    def negate(self):
        return f"not {self.condition()}"

    @rule(BOOL, 3, needs=OPTIONAL)
    def test_optional(self):
        value = self.variable(OPTIONAL)
        if self.risky():
            return f"{value} < {self.small()}"
        tests = "is None", f"== {self.small()}", f"is not None and {value} > {self.small()}"
        return f"{value} {self.pick(*tests)}"

    @rule(BOOL, 3, needs=COLOR)
    def compare_colors(self):
        return f"{self.variable(COLOR)} {self.pick('is', 'is not', '==', '!=')} {self.write(COLOR)}"

    @rule(BOOL, 3, needs=POINT)
    def compare_points(self):
        return f"{self.variable(POINT)} {self.pick('==', '!=')} {self.write(POINT)}"

    @rule(COLOR, 2, core=True)
    def either_color(self):
        return f"{self.write(COLOR)} if {self.condition()} else {self.literal(COLOR)}"

    @rule(COLOR, 2)
    def color_by_value(self):
        return f"Color({self.write(INT)} % {4 if self.risky() else 3})"

    @rule(OPTIONAL, 2, core=True)
    def value_or_none(self):
        return self.literal(OPTIONAL)

    @rule(POINT, 2, core=True)
    def construct(self):
        return self.pick(self.literal(POINT), f"Point(y={self.coordinate()}, x={self.coordinate()})")

    @rule(POINT, 3, needs=POINT)
    def replace_field(self):
        return f"replace({self.write(POINT)}, {self.pick('x', 'y')}={self.coordinate()})"

    @rule(POINT, 1, needs=POINT)
    def either_point(self):
        return f"{self.write(POINT)} if {self.condition()} else {self.write(POINT)}"
