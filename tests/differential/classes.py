"""Writes a class and a subclass, with attributes, methods, properties and operator methods."""

from dataclasses import dataclass

from tests.differential.assignments import indent
from tests.differential.control import number
from tests.differential.tables import Tables


@dataclass(frozen=True)
class Member:
    """In `use`, {0} is an instance, {1} a number and {2} the member's name."""

    name: str  # A stem, unless it starts with an underscore.
    parameters: str | None  # None for a plain attribute.
    use: str
    result: str = "{}"  # Makes what the method returns out of a number.
    decorator: str = ""

    def spare(self):
        if self.parameters is None:
            return "17"
        return f"{self.decorator}(lambda {self.parameters}: {self.result.format(17)})"


MEMBERS = (
    Member("rate", None, "{0}.{2}"),
    Member("rate", None, "type({0}).{2}"),
    Member("method", "self, a", "{0}.{2}({1})"),
    Member("method", "self, a", "type({0}).{2}({0}, {1})"),
    Member("size", "self", "{0}.{2}", decorator="property"),
    Member("static", "a", "{0}.{2}({1})", decorator="staticmethod"),
    Member("build", "cls, a", "{0}.{2}({1})", decorator="classmethod"),
    Member("__call__", "self, a", "{0}({1})"),
    Member("__getitem__", "self, a", "{0}[{1}]", "({},)[a > 20]"),  # It ends when it is iterated.
    Member("__add__", "self, a", "({0} + {1})"),
    Member("__rsub__", "self, a", "({1} - {0})"),
    Member("__neg__", "self", "(-{0})"),
    Member("__len__", "self", "(len({0}) + (not {0}))", "{} % 5"),
    Member("__bool__", "self", "(3 if {0} else 1)", "{} % 2 == 0"),
    Member("__contains__", "self, a", "({1} in {0})", "{} % 2"),
    Member("__eq__", "self, other", "({0} != {1})", "{} % 2 == 1"),
    Member("__lt__", "self, other", "({1} > {0})", "{} % 2 == 1"),
    Member("__iter__", "self", "sum({0})", "iter(({}, 1))"),
)


@dataclass(frozen=True)
class Family:
    base: str
    heir: str
    field: str
    members: dict[str, Member]
    is_dataclass: bool
    is_frozen: bool


class Classes(Tables):
    def family(self):
        self.features.add("inheritance")
        base, heir, field = self.fresh("Base"), self.fresh("Derived"), self.fresh("value")
        header = self.pick("", "", "@dataclass", "@dataclass(frozen=True)")
        start = [f"{field}: Small"] if header else ["def __init__(self, given):", f"    self.{field} = given"]
        members, body, overrides = {}, [], []
        for member in self.random.sample(MEMBERS, self.pick(1, 2, 3)):
            name = member.name if member.name.startswith("_") else self.fresh(member.name)
            body += self.member(name, member, field, members)
            if self.chance(0.35):
                overrides += self.member(name, member, field, members, is_override=True)
            members[name] = member
        self.define(*[header] * bool(header), f"class {base}:", *indent(start + body))
        self.define(f"class {heir}({base}):", *indent(overrides or ["pass"]))
        return Family(base, heir, field, members, bool(header), "frozen" in header)

    def member(self, name, member, field, earlier, is_override=False):
        if member.parameters is None:
            return [f"{name} = {self.random.randint(0, 6)}"]
        parameters = member.parameters.split(", ")
        known = [f"self.{field}"] * ("self" in parameters) + ["a"] * ("a" in parameters)
        with self.within(*map(number, known), depth=1):
            value = str(self.small())
        # The use of `__len__` also tests the truth of the instance, which must not lead back to it.
        if "self" in parameters and earlier and name != "__bool__" and self.chance(0.5):
            value += f" + {self.use_member('self', self.pick(*earlier), earlier, 2)}"
        if is_override and "self" in parameters and member.result == "{}":
            value += f" - super().{name}" + ("" if member.decorator else f"({', '.join(parameters[1:])})")
        lines = [f"def {name}({member.parameters}):", f"    return {member.result.format(f'({value})')}"]
        return [f"@{member.decorator}"] * bool(member.decorator) + lines

    def use_member(self, instance, name, members, argument):
        return members[name].use.format(instance, argument, name)

    def use_all(self, instance, family):
        uses = [self.use_member(instance, name, family.members, "a") for name in family.members]
        return " + ".join(f"{at} * {use}" for at, use in enumerate([f"{instance}.{family.field}", *uses], 1))

    def instance_of(self, family):
        either = f"({family.base} if a % 2 else {family.heir})"
        return f"{self.pick(family.base, family.heir, either)}(a % 4)"
