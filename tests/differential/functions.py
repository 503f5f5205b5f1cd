"""Writes closures, decorators and cached functions."""

from tests.differential.assignments import indent
from tests.differential.classes import Classes
from tests.differential.control import number
from tests.differential.routes import Form, Handle, Shape

CACHES = "cache", "cache", "lru_cache", "lru_cache(maxsize=None)", "lru_cache(2)", "lru_cache(typed=True)"
MEMORIES = (  # How a function makes its state, changes it and reads it.
    ("{0} = 0", ["nonlocal {0}", "{0} += 1"], "{0}"),
    ("{0} = 1", ["nonlocal {0}", "{0} = ({0} + a) % 7"], "{0}"),
    ("{0} = [0]", ["{0}[0] += a % 3"], "{0}[0]"),
    ("{0} = []", ["{0}.append(a)"], "len({0})"),
    ("{0} = set()", ["{0}.add(a % 2)"], "len({0})"),
    ("{0} = {{}}", ["{0}.setdefault(a % 2, a)"], "{0}.get(0, 5)"),
)
EQUAL_KEYS = "1", "True", "1.0", "Fraction(1)", "a % 2", "a % 2 == 1"
KEY_HOLDERS = (  # The arguments that hold a key, the parameters, and how to get at the key.
    ("{}", "key", "key"),
    ("{}, 0", "key, _", "key"),
    ("key={}", "key", "key"),
    ("({},)", "key", "key[0]"),
    ("(0, ({},))", "key", "key[1][0]"),
    ("frozenset([{}])", "key", "min(key)"),
    ("Map({{0: {}}})", "key", "key[0]"),
)
KEY_USES = "isinstance({}, bool)", "len(str({}))", "(type({}) is int)", "int({}) + 2", "({} == 1)"


class Functions(Classes):
    def formula(self):
        with self.within(number("a"), depth=1):
            return self.small()

    def memory(self, has_state=True, owner=""):
        name = owner + self.fresh("state")
        start, change, read = self.pick(*MEMORIES)
        change = change[-1:] if owner else change
        return start.format(name), [line.format(name) for line in change if has_state], read.format(name)

    def decorator(self, has_state):
        """Defines a decorator for functions of `a`, and gives the expression for it."""
        self.features.add("decorator")
        name, (start, change, read) = self.fresh("decorate"), self.memory(has_state)
        if self.chance(0.2):
            step = ["self.calls += 1"] * has_state
            init = ["def __init__(self, function):", "    self.function, self.calls = function, 0"]
            call = self.function("__call__(self, a)", [*step, "return self.function(a) + self.calls"])
            self.define(f"class {name}:", *indent(init + call))
            return name
        call = self.pick("function(a)", "function(a + 1)", "function(function(a) % 5)", "-function(a=a)")
        wrapper = self.function("wrapper(a)", [*change, f"return {call} + {read}"])
        body = [start, *["@wraps(function)"] * self.chance(0.6), *wrapper, "return wrapper"]
        if self.chance(0.7):
            self.define(f"def {name}(function):", *indent(body))
            return name
        self.define(f"def {name}(_):", *indent(["def apply(function):", *indent(body), "return apply"]))
        return f"{name}(2)"

    def closure_or_decorated(self, has_state):
        """Lines that make a function of `a`, and its name."""
        name = self.fresh("made")
        if self.chance(0.6):
            decorators = [f"@{self.decorator(has_state and not at)}" for at in range(self.pick(1, 1, 2))]
            self.random.shuffle(decorators)
            return [*decorators, *self.function(f"{name}(a)", [f"return {self.formula()}"])], name
        self.features.add("closure")
        make, (start, change, read) = self.fresh("make"), self.memory(has_state)
        step = self.function("step(a)", [*change, f"return {read} + {self.formula()}"])
        self.define(f"def {make}():", *indent([start, *step, f"return step, lambda a: {read} - a"]))
        first, second = self.pick(("", "_too"), ("_too", ""))
        return [f"{name}{first}, {name}{second} = {make}()", f"{name}_too(1)"], name

    def innermost(self):
        """A table may also hold a closure, a decorated function or a bound method."""
        if not self.chance(0.15):
            return super().innermost()
        has_state = self.place.at_import and not self.is_read_only
        if has_state and self.chance(0.2):
            source = self.pick("count()", "iter([1, 2, 3])", "(n for n in range(9))")
            name = self.pick("partial(lambda it, n: next(it, n), {})", "(lambda n, it={}: next(it, n))")
            name = name.format(source)
        elif self.chance(0.3):
            cls, (start, change, read) = self.fresh("Counter"), self.memory(has_state, "self.")
            methods = [*self.function("__init__(self)", [start, "return"])]
            methods += self.function("step(self, a)", [*change, f"return {read} + {self.formula()}"])
            self.define(f"class {cls}:", *indent(methods))
            name = f"{cls}().step"
        else:
            lines, name = self.closure_or_decorated(has_state and self.chance(0.3))
            self.define(*lines)
        return Handle(name, Shape(Form.FUNCTION, "(lambda n: 17 - n)"))

    def cached_on_keys(self):
        """Lines that define a cached function, and a way to write a call of it."""
        self.features.add("cache on equal keys")
        name, (arguments, parameters, key) = self.fresh("cached"), self.pick(*KEY_HOLDERS)
        keys = self.pick(EQUAL_KEYS, ("1", "True"), ("a % 2", "a % 2 == 1"), ("1", "a % 2", "a"))
        body = [f"return {self.pick(*KEY_USES).format(key)}"]
        lines = [f"@{self.pick(*CACHES)}", *self.function(f"{name}({parameters})", body)]
        return lines, lambda: f"{name}({arguments.format(self.pick(*keys))})"

    def cached_on_state(self):
        """Lines that define a cached closure, its name, and a function that may change what it sees."""
        self.features.add("cache on a closure")
        name, other, (start, change, read) = self.fresh("cached"), self.fresh("step"), self.memory()
        inside, outside = self.pick((change, []), ([], change), ([], change), ([], []))
        cached = [f"@{self.pick(*CACHES)}", *self.function(f"{name}(a)", [*inside, f"return {read} + a"])]
        return [start, *cached, *self.function(f"{other}(a)", [*outside, f"return {read}"])], name, other
