"""Rules that nest objects in each other, take them apart, read them and change them."""

from dataclasses import replace

from tests.differential.assignments import indent
from tests.differential.containers import DICT, LIST, TUPLE
from tests.differential.control import DIGESTS, number
from tests.differential.grammar import Kind, Variable, rule
from tests.differential.routes import MUTABLE, STORE, Form, Handle, Routes, Shape

HOLDER, PART, CHANGE = Kind.HOLDER, Kind.PART, Kind.CHANGE
SEQUENCES, MAPPINGS = (Form.LIST, Form.TUPLE), (Form.DICT, Form.MAP)
WRITABLE_ATTRIBUTES = Form.INSTANCE, Form.CLASS, Form.NAMESPACE
GRAMMAR_KINDS = {Form.LIST: LIST, Form.TUPLE: TUPLE, Form.SET: Kind.SET, Form.DICT: DICT}
ANNOTATIONS = {
    Form.LIST: "list[{}]",
    Form.TUPLE: "tuple[{}, ...]",
    Form.SET: "set[{}]",
    Form.DICT: "dict[int, {}]",
    Form.MAP: "Map[int, {}]",
}


class Tables(Routes):
    def __init__(self, seed):
        super().__init__(seed)
        self.classes = {}  # The lines of the class of each shape, to which methods can still be added.

    def innermost(self):
        """What lies at the bottom of a table. Its spare value differs from it."""
        first, spare = self.random.randint(0, 6), self.random.randint(11, 19)
        if self.chance(0.12):
            return Handle(f"(lambda n: n + {first})", Shape(Form.FUNCTION, f"(lambda n: {spare} - n)"))
        return Handle(str(first), Shape(Form.NUMBER, str(spare), annotation="int"))

    def table(self, depth, store):
        """Lines that build nested objects, and the handles under which they and their parts are kept."""
        handle, lines, known = self.innermost(), [], []

        def keep(stored):
            known.append(stored)
            return []

        for level in range(depth + 1):
            handle = self.apply_rule(HOLDER, handle) if level else handle
            if level == depth or (level and self.chance(0.4)):
                lines += store(handle, keep)
                handle = known[-1]
        return lines, known

    def holding(self, part, form, pattern, key="0", annotation=None):
        """In the pattern, {0} is the part and {1} is another like it."""
        spare = part.shape.spare
        annotation = annotation or ANNOTATIONS.get(form, "object").format(part.shape.annotation)
        shape = Shape(form, pattern.format(spare, spare), part.shape, key, annotation)
        return Handle(pattern.format(part, spare), shape)

    @rule(HOLDER, 6, core=True)
    def list_of(self, part):
        forms = "[{0}]", "[{0}, {1}]", "[{0}, {1}]", "list(({0}, {1}))", "[each for each in ({0}, {1})]"
        return self.holding(part, Form.LIST, self.pick(*forms))

    @rule(HOLDER, 5, core=True)
    def dict_of(self, part):
        forms = "{{0: {0}}}", "{{0: {0}, 1: {1}}}", "dict(enumerate([{0}, {1}]))"
        return self.holding(part, Form.DICT, self.pick(*forms))

    @rule(HOLDER, 3, core=True)
    def set_of(self, part):
        return self.holding(part, Form.SET, "{{{0}, 7}}") if part.shape.form is Form.NUMBER else None

    @rule(HOLDER, 2)
    def tuple_of(self, part):
        return self.holding(part, Form.TUPLE, self.pick("({0},)", "({0}, {1})"))

    @rule(HOLDER, 1)
    def map_of(self, part):
        return self.holding(part, Form.MAP, "Map({{0: {0}}})")

    @rule(HOLDER, 1)
    def library_container_of(self, part):
        if self.is_read_only or not self.place.at_import:
            return None
        cls = self.fresh("Rows")
        form, pattern = self.pick(
            (Form.LIST, f"{cls}([{{0}}, {{1}}])"),
            (Form.DICT, "OrderedDict({{0: {0}}})"),
            (Form.DICT, "defaultdict(lambda: {1}, {{0: {0}}})"),
            (Form.MAP, "MappingProxyType({{0: {0}}})"),
            (Form.NAMESPACE, "SimpleNamespace(it={0})"),
        )
        if form is Form.LIST:
            self.define(f"class {cls}(list):", "    pass")
        return self.holding(part, form, pattern, "it" if form is Form.NAMESPACE else "0", "object")

    @rule(HOLDER, 5, core=True)
    def instance_with(self, part):
        self.features.add("instance")
        cls, field = self.fresh("Record"), self.fresh("field")
        start = ["def __init__(self, given):", f"    self.{field}{self.typed(part)} = given"]
        declared = [field + (self.typed(part) or (": int" if part.shape.form is Form.NUMBER else ": object"))]
        form, header, body = self.pick(
            (Form.INSTANCE, [f"class {cls}:"], start),
            (Form.INSTANCE, [f"class {cls}:"], [f"__slots__ = ('{field}',)", *start]),
            (Form.INSTANCE, [f"class {cls}:"], [f"{field} = None", *start]),
            (Form.INSTANCE, [f"class {cls}:"], ["label: int = 0", f"{field} = None", *start]),
            (Form.INSTANCE, [self.pick("@dataclass", "@dataclass(slots=True)"), f"class {cls}:"], declared),
            (Form.FROZEN, ["@dataclass(frozen=True)", f"class {cls}:"], declared),
            (Form.FROZEN, [f"class {cls}(NamedTuple):"], declared),
        )
        self.define(*header, *indent(body))
        made = self.holding(part, form, f"{cls}({{0}})", field, cls)
        self.classes[made.shape] = self.definitions[-1]
        return made

    @rule(HOLDER, 1)
    def set_with(self, part):
        """An instance that is hashed by its identity can be a member or a key, and still change."""
        if part.shape.form is not Form.INSTANCE or self.classes[part.shape][0].startswith("@"):
            return None
        return self.holding(part, Form.VIEW, self.pick("frozenset([{0}])", "{{{0}}}", "{{{0}: 1}}"))

    @rule(HOLDER, 1)
    def cell_with(self, part):
        if self.is_read_only:
            return None
        make = self.fresh("_cell")
        put = ["def put(new):", "    nonlocal kept", "    kept = new"]
        self.define(f"def {make}(kept):", *indent([*put, "return (lambda: kept), put"]))
        return self.holding(part, Form.CELL, f"{make}({{0}})")

    def descend(self, handle, then):
        return self.apply_rule(PART, handle, then)

    @rule(PART, 8, core=True)
    def part_by_key(self, handle, then):
        form, key = handle.shape.form, handle.shape.key
        if form in SEQUENCES + MAPPINGS:
            forms = ["{0}[{1}]"] * 3 + ["{0}.get({1})"] * (form in MAPPINGS)
        elif form in (Form.SET, Form.VIEW):
            forms = ["min({0})" if form is Form.SET else "list({0})[0]"]
        else:
            forms = ["{0}[0]()"] if form is Form.CELL else ["{0}.{1}"] * 3 + ["getattr({0}, '{1}')"]
        return then(handle.part(self.pick(*forms).format(handle, key)))

    @rule(PART, 4)
    def part_of_copy(self, handle, then):
        """A shallow copy shares its parts."""
        form = handle.shape.form
        if form in SEQUENCES:
            forms = (
                "{0}[:]",
                "list({0})",
                "[*{0}]",
                "({0} + {0})",
                "({0} * 1)",
                "sorted({0}, key=lambda _: 0)",
            )
            forms += "list(reversed({0}))[::-1]", "list(chain({0}))", "[each for each in {0}]", "copy({0})"
        elif form is Form.DICT:
            forms = "{0}.copy()", "dict({0})", "{{**{0}}}", "({0} | {{}})", "dict({0}.items())"
        elif form in (Form.INSTANCE, Form.FROZEN):
            forms = ("copy({0})",)
        else:
            return None
        return self.part_by_key(handle.at(self.pick(*forms).format(handle)), then)

    @rule(PART, 5)
    def part_by_iteration(self, handle, then):
        if handle.shape.form not in (*SEQUENCES, *MAPPINGS, Form.VIEW):
            return None
        name, is_mapping = self.fresh("part"), handle.shape.form in MAPPINGS
        items = f"{handle}.values()" if is_mapping else handle
        if self.chance(0.3):
            forms = "next(iter({}))", "max({}, key=lambda _: 0)", "next(each for each in {})"
            return then(handle.part(self.pick(*forms).format(items)))
        if self.chance(0.3):
            return [f"{name}, *_ = {items}", *then(handle.part(name))]
        pairs = f"{handle}.items()" if is_mapping else f"enumerate({handle})"
        header = self.pick(f"for {name} in {items}:", f"for _, {name} in {pairs}:")
        return [header, *indent(then(handle.part(name)) + ["break"] * self.place.at_import)]

    @rule(PART, 3)
    def part_by_callback(self, handle, then):
        if handle.shape.form not in (*SEQUENCES, *MAPPINGS) or self.place.at_import or self.place.result:
            return None
        items = f"{handle}.values()" if handle.shape.form in MAPPINGS else handle
        if not self.place.is_evaluated and self.chance(0.3):
            forms = "{1} in {0}", "list({0}).count({1})", "tuple({0})[:1] == ({1},)"
            return [self.pick(*forms).format(items, self.operand("eq", handle.part(""), then))]
        name, part = self.fresh("visit"), self.fresh("part")
        forms = "list(map({1}, {0}))", "sorted({0}, key={1})", "any(filter({1}, {0}))", "min({0}, key={1})"
        return [
            *self.function(f"{name}({part})", then(handle.part(part))),
            self.pick(*forms).format(items, name),
        ]

    @rule(PART, 2)
    def part_by_pattern(self, handle, then):
        form, key, name = handle.shape.form, handle.shape.key, self.fresh("part")
        if form in SEQUENCES:
            pattern = f"[{name}, *_]"
        elif form is Form.DICT:
            pattern = f"{{{key}: {name}}}"
        elif form in (Form.INSTANCE, Form.FROZEN) and not self.place.is_evaluated:
            pattern = f"object({key}={name})"
        else:
            return None
        return [f"match {handle}:", *indent([f"case {pattern}:", *indent(then(handle.part(name)))])]

    def window(self, handle):
        """A view or a bound method, through which a later change of the object shows."""
        shape, holds_numbers = handle.shape, handle.shape.part and handle.shape.part.form is Form.NUMBER
        if shape.form is Form.DICT and self.chance(0.5):
            return Handle(f"{handle}.values()", replace(shape, form=Form.VIEW, annotation="object"))
        if shape.form in (Form.LIST, Form.SET) and holds_numbers:
            text = f"{handle}.count" if shape.form is Form.LIST else f"partial(lambda s, n: n in s, {handle})"
            return Handle(text, Shape(Form.FUNCTION, "abs"))
        return handle

    def read(self, handle, length):
        """Lines that hand on a number which depends on the object, after `length` passages in all."""
        shape, here = handle.shape, self.random.randint(0, length)

        def go_on(reached):
            if shape.form is Form.NUMBER:
                return [f"{self.place.result}{reached} + a"]
            if shape.form is Form.FUNCTION:
                return [f"{self.place.result}{reached}(a % 8)"]
            if shape.form in GRAMMAR_KINDS and shape.part.form is Form.NUMBER and self.chance(0.8):
                return [self.place.result + self.look_up_in(reached)]
            return self.descend(reached, lambda part: self.read(part, length - here))

        return self.route(handle, here if shape.part else 0, go_on)

    def look_up_in(self, handle):
        kind, name = GRAMMAR_KINDS[handle.shape.form], handle.text
        forms = [DIGESTS[kind], "sum({0}) + len({0})", "(a % 8 in {0}) + 2 * len({0})"]
        forms += {DICT: ["{0}.get(a % 2, -1)"], Kind.SET: []}.get(kind, ["{0}[a % len({0})]"])
        text = self.pick(*forms).format(name)
        if name.isidentifier() and self.chance(0.3):
            outer, self.place = self.place, replace(self.place, variables=(number("a"), Variable(name, kind)))
            text, self.place = f"{text} + {self.small()}", outer
        return text

    def change(self, handle, length):
        """Lines that change the object or a part of it, after `length` passages in all."""
        shape, here = handle.shape, self.random.randint(0, length)
        if shape.part and shape.part.can_change and (shape.form not in MUTABLE or self.chance(0.8)):

            def go_on(reached):
                return self.descend(reached, lambda part: self.change(part, length - here))

            return self.route(handle, here, go_on)
        return self.route(handle, length, lambda reached: self.apply_rule(CHANGE, reached))

    def change_copy(self, handle):
        """Lines that change a copy, and leave the object as it is."""
        shape, name = handle.shape, self.fresh("own")
        if shape.form not in (Form.LIST, Form.SET, Form.DICT) or shape.part.can_change:
            return self.read(handle, 0)
        copied = self.pick("{}.copy()", f"{shape.form.name.lower()}({{}})", "deepcopy({})").format(handle)
        return [f"{name} = {copied}", *self.assign_part(handle.at(name))]

    def new_part(self, shape):
        is_free = shape.part.form is Form.NUMBER and not self.place.at_import
        return self.pick("a", "a + 9", shape.part.spare) if is_free else shape.part.spare

    def changing_method(self, shape):
        """The name and the arguments of a method that changes an object, or None."""
        new, key = shape.part and self.new_part(shape), shape.key
        if shape.form is Form.LIST:
            calls = [("insert", f"0, {new}"), ("append", new), ("extend", f"[{new}]"), ("reverse", "")]
            calls += [("pop", "0"), *self.exotic(("__setitem__", f"0, {new}"), ("clear", ""))]
        elif shape.form is Form.SET:
            calls = [("add", new), ("discard", "7"), ("update", f"[{new}]"), ("clear", "")]
        elif shape.form is Form.DICT:
            calls = [("update", f"{{{key}: {new}}}"), ("pop", f"{key}, None"), ("setdefault", f"5, {new}")]
            calls += self.exotic(("__setitem__", f"{key}, {new}"))
        elif shape.form is Form.INSTANCE and (lines := self.classes.get(shape)) and self.chance(0.7):
            calls = [(self.fresh("put"), new)]
            lines += indent([f"def {calls[0][0]}(self, new):", f"    self.{key} = new"])
        elif shape.form is Form.INSTANCE and not self.place.is_evaluated:
            calls = [("__setattr__", f"'{key}', {new}")]
        else:
            return None
        return self.pick(*calls)

    def action(self, handle):
        """A bound method that changes the object, or else the object."""
        if (call := self.changing_method(handle.shape)) is None:
            return handle
        self.features.add("stored method")
        return Handle(f"{handle}.{call[0]}", Shape(Form.ACTION, "print", key=call[1]))

    @rule(CHANGE, 6, core=True)
    def assign_part(self, handle):
        shape = handle.shape
        if shape.form is Form.ACTION:
            return [f"{handle}({shape.key})"]
        new = self.new_part(shape)
        if shape.form in (Form.SET, Form.CELL):
            return [f"{handle}{'.add' if shape.form is Form.SET else '[1]'}({new})"]
        target = f"{handle}.{shape.key}" if shape.form in WRITABLE_ATTRIBUTES else f"{handle}[{shape.key}]"
        forms = ["{0} = {1}"] * 3 + ["{0}, _ = {1}, 0", "for {0} in [{1}]: pass", *self.exotic("del {0}")]
        forms += self.exotic("with nullcontext({1}) as {0}: pass")
        forms += ["{0} += {1}"] * 3 * (shape.part.form in (Form.NUMBER, Form.LIST))
        return [self.pick(*forms).format(target, new)]

    @rule(CHANGE, 6, core=True)
    def call_method(self, handle):
        if (call := self.changing_method(handle.shape)) is None:
            return None
        forms = "{0}.{1}({2})", "{0}.{1}({2})", "type({0}).{1}({0}, {2})", "getattr({0}, '{1}')({2})"
        forms += self.exotic("operator.methodcaller('{1}', {2})({0})", "list(starmap({0}.{1}, [[{2}]]))")
        return [self.pick(*forms).format(handle, *call)]

    @rule(CHANGE, 2)
    def call_bound_method(self, handle):
        action = self.action(handle)
        return None if action is handle else self.apply_rule(STORE, action, self.assign_part)

    @rule(CHANGE, 2)
    def operate_in_place(self, handle):
        shape, name = handle.shape, self.fresh("same")
        forms = {Form.LIST: "+= [{1}]", Form.SET: "^= {{{1}}}", Form.DICT: "|= {{{0}: {1}}}"}
        if shape.form not in forms:
            return None
        return [f"{name} = {handle}", f"{name} {forms[shape.form].format(shape.key, self.new_part(shape))}"]

    @rule(CHANGE, 3)
    def call_library(self, handle):
        setting, storing = "setattr({0}, '{1}', {2})", "operator.setitem({0}, {1}, {2})"
        forms = {
            Form.LIST: [storing, "operator.iadd({0}, [{2}])", "heapq.heappush({0}, {2})", "{0}[:] = [{2}]"],
            Form.DICT: [storing, "operator.ior({0}, {{{1}: {2}}})"],
            Form.INSTANCE: [setting, "vars({0})['{1}'] = {2}", "{0}.__dict__.update({1}={2})"],
            Form.CLASS: [setting, "type.__setattr__({0}, '{1}', {2})", "setattr({0}, '' + '{1}', {2})"],
            Form.NAMESPACE: [setting, "object.__setattr__({0}, '{1}', {2})"],
        }.get(handle.shape.form)
        if forms is None or self.place.is_evaluated:
            return None
        return [self.pick(*forms).format(handle, handle.shape.key, self.new_part(handle.shape))]
