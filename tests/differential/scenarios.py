"""Puts routes, tables, classes and closures together into what one kind of program does.

Each public method gives an expression for a number, in terms of `a`, which `main` adds to its result.
It also lists in `calls` what code outside the project may do between two calls of `main`.
"""

from dataclasses import replace

from tests.differential.assignments import indent
from tests.differential.functions import CACHES
from tests.differential.grammar import Kind, rule
from tests.differential.rounds import Rounds
from tests.differential.routes import STORE, Form, Handle, Shape

ENTRY = Kind.ENTRY
METHODS = (  # A decorator, a header with {0} for its name, and a call on the instance {1}.
    ("", "{0}(self, a)", "{1}.{0}(a)"),
    ("", "{0}(self, a)", "{1}.{0}(a)"),
    ("@property", "{0}(self, a=3)", "{1}.{0}"),
    ("", "__call__(self, a)", "{1}(a)"),
    ("", "__sub__(self, a)", "{1} - a"),
    ("", "__repr__(self, a=3)", "repr({1})"),
)
CLASS_METHODS = (
    ("@staticmethod", "{0}(a)", "{1}.{0}(a)"),
    ("@classmethod", "{0}(cls, a)", "{1}.{0}(a)"),
    ("", "__init__(self, a=3)", "{1}"),
)


class Scenarios(Rounds):
    def __init__(self, seed):
        super().__init__(seed)
        self.inputs = []  # More parameters for `main`.
        self.kept_later = []  # The handles that do not exist yet at import.

    def evaluated(self, body, stem="read"):
        name = self.fresh(stem)
        wrappers = []
        if stem == "read" and self.chance(0.15):
            wrappers = [f"@{self.pick(*CACHES) if self.chance(0.5) else self.decorator(has_state=False)}"]
        self.define(*wrappers, *self.function(f"{name}(a)", body))
        return f"{name}(a)"

    def add_method(self, lines, instance, body, forms=METHODS):
        decorator, header, call = self.pick(*forms)
        name = self.fresh("act")
        lines += indent([decorator] * bool(decorator) + self.function(header.format(name), body))
        return call.format(name, instance)

    def offer(self, handle, write):
        """Add a function that `main` does not call. `write` gives its body from the handle."""
        with self.within(is_evaluated=False, result=""):
            self.calls.append(self.apply_rule(ENTRY, handle, write))

    @rule(ENTRY, 8, core=True)
    def public_function(self, handle, write):
        return self.evaluated(write(handle), "act")

    @rule(ENTRY, 3)
    def public_method(self, handle, write):
        cls, body = self.fresh("Service"), write(handle)
        self.define(f"class {cls}:")
        return self.add_method(self.definitions[-1], f"{cls}()", body, METHODS + CLASS_METHODS)

    @rule(ENTRY, 12, core=True)
    def method_of_the_object(self, handle, write):
        lines = self.classes.get(handle.shape)
        return lines and self.add_method(lines, handle, write(handle.at("self")))

    @rule(ENTRY, 5, core=True)
    def given_the_object(self, handle, write):
        if handle.shape.form not in (Form.INSTANCE, Form.FROZEN, Form.CLASS):
            return None
        name = self.fresh("act")
        self.define(*self.function(f"{name}(given{self.typed(handle)}, a)", write(handle.at("given"))))
        return f"{name}({handle}, a)"

    @rule(ENTRY, 1)
    def with_the_object_as_default(self, handle, write):
        if handle in self.kept_later:
            return None
        name = self.fresh("act")
        self.define(*self.function(f"{name}(a, given={handle})", write(handle.at("given"))))
        return f"{name}(a)"

    @rule(ENTRY, 1)
    def public_generator(self, handle, write):
        return f"list({self.evaluated(['yield 0', *write(handle)], 'act')})"

    @rule(ENTRY, 2)
    def wrapped_function(self, handle, write):
        name, body = self.fresh("act"), write(handle)
        wrap, call = self.pick(("", ""), ("cache", ""), ("(lambda it: [it])", "[0]"))
        self.define(f"@{wrap or self.decorator(has_state=False)}", *self.function(f"{name}(a)", body))
        return f"{name}{call}(a)"

    def module_table(self, depth, is_plain=False):
        with self.within(at_import=True):
            store = self.in_variable if is_plain else lambda *given: self.apply_rule(STORE, *given)
            lines, known = self.table(depth, self.in_variable if self.chance(0.5) else store)
        self.define(*lines)
        return known

    def second_handle(self, handle, convert=lambda handle: handle):
        """At import, keep the object or a part of it in one more place."""
        self.features.add("second name")
        found = []

        def keep(reached):
            return self.apply_rule(STORE, convert(reached), lambda stored: found.append(stored) or [])

        def go_on(reached):
            has_parts = reached.shape.part and reached.shape.part.can_change
            return self.descend(reached, go_on) if has_parts and self.chance(0.5) else keep(reached)

        with self.within(at_import=True):
            self.define(*self.route(handle, self.pick(0, 0, 1), go_on))
        return found[0]

    def offer_reader(self, handle, length):
        def write(reached):
            with self.within(result="return "):
                return self.change_copy(reached) if self.chance(0.2) else self.read(reached, length)

        self.offer(handle, write)

    def offer_change(self, handle):
        with self.within(is_evaluated=False):
            for _ in range(self.pick(0, 0, 1, 1, 2)):
                handle = self.second_handle(handle, self.action if self.chance(0.3) else lambda same: same)
        if self.chance(0.15):
            handle = self.offer_keeping(handle)
        self.offer(handle, lambda reached: self.change(reached, self.pick(0, 0, 1, 1, 2, 3)))

    def offer_keeping(self, handle):
        """One call only keeps the object, in a place where a later call finds it."""
        name = self.fresh("Later")
        start, put, get = self.pick(
            ("{0} = []", ["{0}.append({1})"], "{0}[-1]"),
            ("{0} = None", ["global {0}", "{0} = {1}"], "{0}"),
            ("class {0}: pass", ["{0}.kept = [{1}]"], "{0}.kept[0]"),
            ("{0} = SimpleNamespace()", ["{0}.kept = {1}"], "{0}.kept"),
        )
        self.bare.add(name)
        self.define(start.format(name))
        self.offer(handle, lambda reached: [line.format(name, reached) for line in put])
        self.kept_later.append(Handle(get.format(name), handle.shape))
        return self.kept_later[-1]

    def self_registered(self, handle):
        """A handle for an instance through a list to which its class adds each new one."""
        self.features.add("registry")
        name, lines = self.fresh("INSTANCES"), self.classes[handle.shape]
        self.definitions.insert(0, [f"{name} = []"])
        if lines[0].startswith("@"):
            lines += indent(["def __post_init__(self):", f"    {name}.append(self)"])
        else:
            lines.insert(lines.index("    def __init__(self, given):") + 1, f"        {name}.append(self)")
        self.define(handle.text)  # The instance may be one that is made only when it is asked for.
        return Handle(name, Shape(Form.VIEW, "[]", handle.shape))

    def offer_rebinding(self, variable):
        self.features.add("rebound global")
        name, spare = variable.text, variable.shape.spare
        if self.chance(0.5):
            self.bare.add(name)
            forms = f"{name} = {spare}", f"for {name} in [{spare}]: pass", f"({name} := {spare})"
            self.calls.append(self.evaluated([f"global {name}", self.pick(*forms)], "act"))
        elif self.chance(0.5):
            self.offer_change(
                Handle("sys.modules[__name__]", Shape(Form.NAMESPACE, "", self.whole(spare), name))
            )
        else:
            self.offer_change(Handle("globals()", Shape(Form.DICT, "", self.whole(spare), repr(name))))

    def whole(self, spare):
        """The shape of something that is replaced, and never looked into."""
        return Shape(Form.FUNCTION, spare)

    def tables(self):
        """Ordinary look-up tables, which are read in place."""
        self.is_read_only = True
        known = self.module_table(self.pick(0, 1, 1, 1, 2, 2, 3), is_plain=True)
        for _ in range(self.pick(0, 1, 2)):
            self.calls.append(self.evaluated(self.read(self.pick(*known), 0)))
        return self.evaluated(self.read(known[-1], 0))

    def read_only(self):
        """Tables that are kept in several places and passed around, but never changed."""
        self.is_read_only = True
        known = self.module_table(self.pick(1, 1, 2, 2, 3))
        if self.chance(0.5):
            known.append(self.second_handle(self.pick(*known), self.window))
        for _ in range(self.pick(0, 1, 1, 2)):
            with self.within(is_evaluated=True):
                self.offer_reader(self.pick(*known), self.pick(0, 1, 2))
        return self.evaluated(self.read(self.pick(*known), self.pick(0, 1, 2)))

    def changed(self):
        """A table that another function changes, or `main` itself."""
        known = self.module_table(self.pick(0, 1, 1, 1, 1, 2, 2, 2, 3))
        seen, changeable = self.pick(*known), [each for each in known if each.shape.can_change]
        if self.chance(0.25):
            seen = self.second_handle(seen, self.window)
        result = self.evaluated(self.read(seen, self.pick(0, 0, 0, 1)))
        if self.variables and (not changeable or self.chance(0.05)):
            self.offer_rebinding(self.pick(*self.variables))
        elif changeable and self.chance(0.05):
            with self.within(result=""):
                result += f" + {self.evaluated(self.change(self.pick(*changeable), self.pick(0, 1, 2)))}"
        elif changeable:
            target = self.pick(*changeable)
            is_registered = target.shape.form is Form.INSTANCE and self.chance(0.2)
            self.offer_change(self.self_registered(target) if is_registered else target)
        return result

    def replaced(self):
        """A function or a member of a class that another function replaces."""
        return self.replaced_function() if self.chance(0.25) else self.replaced_member()

    def replaced_function(self):
        name, spare = self.fresh("rule"), "(lambda a, b=0, *, c=0: 17)"
        self.define(f"def {name}(a, b=1, *, c=2):", f"    return {self.formula()} + b + c + abs(a)")
        result = self.evaluated([f"return {name}(a)"])
        if self.chance(0.5):
            self.offer_rebinding(Handle(self.pick(name, name, "abs"), self.whole(spare)))
        else:
            parts = (
                ("__defaults__", "(17,)"),
                ("__kwdefaults__", "{'c': 17}"),
                ("__code__", f"{spare}.__code__"),
            )
            key, new = self.pick(*parts)
            self.offer_change(Handle(name, Shape(Form.NAMESPACE, "", self.whole(new), key)))
        return result

    def some_instance(self, family):
        """One that the call makes, or is given, or finds in the module."""
        if family.is_dataclass and not self.inputs and self.chance(0.3):
            self.inputs.append(f"given: {family.base}")
            return "given"
        if self.chance(0.7):
            return self.instance_of(family)
        name = self.fresh("SHARED")
        self.define(f"{name} = {self.pick(family.base, family.heir)}(2)")
        return name

    def using(self, family, instance, before=()):
        name = self.fresh("use")
        self.define(*self.function(f"{name}(it, a)", [*before, f"return {self.use_all('it', family)}"]))
        return f"{name}({instance}, a)"

    def replaced_member(self):
        family = self.family()
        instance, base, heir = self.some_instance(family), family.base, family.heir
        result = self.using(family, instance)
        self.features.add("replaced member")
        spares = {name: member.spare() for name, member in family.members.items()}
        if self.chance(0.15):
            spares = {
                "__init__": f"(lambda self, given: object.__setattr__(self, '{family.field}', 3))",
                "__getattribute__": "(lambda self, name: 3)",
                family.field: "property(lambda self: 3, lambda self, new: None)",
            }
        name = self.pick(*spares)
        owners = base, base, base, heir, f"type({base}(0))", f"{base}(0).__class__", f"{heir}.__mro__[1]"
        owner = self.pick(*owners, f"{base}.__subclasses__()[0]")
        target = Handle(owner, Shape(Form.CLASS, "", self.whole(spares[name]), name, f"type[{base}]"))
        if instance.startswith("SHARED") and self.chance(0.5):
            key, new = self.pick((name, "(lambda *_: 17)"), (family.field, "3"), ("__class__", heir))
            target = Handle(instance, Shape(Form.INSTANCE, "", self.whole(new), key, base))
        elif self.chance(0.2):
            lines = next(each for each in self.definitions if f"class {base}:" in each)
            own, forms = self.pick(("cls", CLASS_METHODS[1:2]), ("type(self)", METHODS[:1]))
            with self.within(is_evaluated=False, result=""):
                body = self.change(target.at(own), self.pick(0, 1))
            self.calls.append(self.add_method(lines, f"{base}(0)", body, forms))
            return result
        self.offer_change(target)
        return result

    def objects(self):
        """Classes that nothing changes, with instances that only the call changes."""
        family = self.family()
        instance, before = self.some_instance(family), []
        if instance.endswith(")") and not family.is_frozen:
            shape = Shape(Form.INSTANCE, "", Shape(Form.NUMBER, "3"), family.field, family.base)
            store = self.route(Handle("it", shape), self.pick(0, 1), lambda it: [f"{it}.{shape.key} = 3"])
            before = [f"if {self.formula()} % 2:", *indent(store)]
        return self.using(family, instance, before)

    def local_table(self, depth):
        lines, known = self.table(depth, lambda *given: self.apply_rule(STORE, *given))
        if self.chance(0.7):
            lines += self.in_variable(self.pick(*known), lambda stored: known.append(stored) or [])
        return ["total = 0", *lines], known

    def local_change(self, known, length):
        changeable = [each for each in known if each.shape.can_change]
        with self.within(result=""):
            return self.change(self.pick(*changeable), length) if changeable else ["pass"]

    def local_read(self, known, length):
        with self.within(result="total += "):
            return self.read(self.pick(*known), length)

    def aliases(self):
        """Objects that one call makes, changes under one name and reads under another."""
        lines, known = self.local_table(self.pick(1, 1, 2, 2, 3))
        for _ in range(self.pick(1, 1, 2)):
            change = self.local_change(known, self.pick(0, 1, 2))
            header = self.pick("", f"if {self.formula()} % 2:", "for _ in range(a % 3):")
            lines += [header, *indent(change)] if header else change
        return self.evaluated([*lines, *self.local_read(known, self.pick(0, 1)), "return total"], "work")

    def loops(self):
        """A loop that writes through an alias: over a set, or with an invariant."""
        lines, known = self.local_table(self.pick(1, 1, 2))
        self.features.add("loop with an alias")
        body = self.local_change(known, self.pick(0, 0, 0, 1))
        if self.chance(0.3):
            marks = ["loop_invariant(fuel > 0)", "decreases(fuel)", "fuel -= 1"]
            lines += ["fuel = a % 4", "while fuel > 0:", *indent(marks + body)]
        else:
            with self.within(result="total += a * "):
                seen = self.read(self.pick(*known), 0) if self.chance(0.6) else []
            members = self.pick("{8, 1, -1}", "{a % 2 - 1, 2}", "{-2, 1} if a % 2 else {3}")
            lines += [f"for item in {members}:", *indent(["a = item", *self.pick(body + seen, seen + body)])]
            lines.append("a = 0")
        return self.evaluated([*lines, *self.local_read(known, 0), "return total"], "work")

    def closures(self):
        """Closures and decorators, whose state lasts for one call, or that have none."""
        is_local = self.chance(0.7)
        lines, name = self.closure_or_decorated(has_state=is_local)
        if not is_local:
            self.define(*lines)
        calls = [f"if {self.formula()} % 2:", f"    {name}(2)", f"return {name}(a) + 3 * {name}(1)"]
        return self.evaluated(lines * is_local + calls, "work")

    def stateful_closures(self):
        """Closures and decorators whose state lasts from call to call."""
        lines, name = self.closure_or_decorated(has_state=True)
        self.define(*lines)
        self.calls += [f"{name}(a)", *[f"{name}_too(a)"] * ("_too" in lines[0])]
        return f"{name}(a)"

    def caches(self):
        if self.chance(0.5):
            lines, call = self.cached_on_keys()
            result, calls = " + 3 * ".join(call() for _ in range(self.pick(1, 2))), [call(), call()]
        else:
            lines, name, other = self.cached_on_state()
            result, calls = f"{name}(a % 2) + {other}(a) + 3 * {name}(a % 2)", [f"{other}(a)"]
            if self.chance(0.3):
                make = self.fresh("make")
                self.define(*self.function(f"{make}()", [*lines, f"return {name}, {other}"]))
                self.define(f"{name}, {other} = {make}()")
                self.calls += calls
                return self.pick(result, f"{name}(a % 2)")
            return self.evaluated([*lines, f"return {result}"], "work")
        if self.chance(0.4):
            return self.evaluated([*lines, f"return {result}"], "work")
        self.define(*lines)
        self.calls += calls
        return result

    def mixed(self):
        """Several kinds in one module, where the code of one must not be taken for that of another."""
        quiet = self.tables, self.read_only, self.objects, self.closures, self.aliases, self.loops
        chosen = [self.pick(*quiet), self.pick(*quiet, self.changed, self.replaced, self.caches)]
        results = []
        for write in self.random.sample(chosen, 2):
            self.is_read_only, self.variables = False, []
            results.append(write())
        # What `main` leaves out is still in the module, and its calls are still made.
        return " + ".join(results[: self.pick(1, 2)])

    def cached_results(self):
        """A cached function that returns something mutable, which a caller in the project changes."""
        self.features.add("cached result")
        name, is_local = self.fresh("cached"), self.chance(0.5)
        _, [made] = self.table(1, lambda handle, keep: keep(handle))
        if self.chance(0.5):
            made = self.apply_rule(Kind.HOLDER, made)
        lines, handle = ["@cache", f"def {name}():", f"    return {made}"], replace(made, text=f"{name}()")
        if is_local:
            body = [*lines, "total = 0", *self.local_change([handle], 1), *self.local_read([handle], 0)]
            return self.evaluated([*body, "return total"], "work")
        self.define(*lines)
        result = self.evaluated(self.read(handle, 0))
        if handle.shape.can_change:
            self.offer_change(handle)
        return result
