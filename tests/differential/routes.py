"""Rules for the ways in which one object can be reached under another name.

A handle is an expression for an object. A *store* keeps the object somewhere, and a *passage* hands it on.
Each takes a handle and `then`, which writes the lines that use the new handle. So they nest in any order,
at import or in a function.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto

from tests.differential.assignments import indent
from tests.differential.control import Control
from tests.differential.grammar import Kind, rule

STORE, PASSAGE = Kind.STORE, Kind.PASSAGE


class Form(Enum):
    NUMBER = auto()
    FUNCTION = auto()  # From an int to an int.
    ACTION = auto()  # A bound method that changes its object, given the arguments in `key`.
    LIST = auto()
    TUPLE = auto()
    SET = auto()
    DICT = auto()
    MAP = auto()  # A mapping that cannot be written.
    VIEW = auto()  # It can only be iterated.
    INSTANCE = auto()
    FROZEN = auto()
    CLASS = auto()
    NAMESPACE = auto()  # A module, a function or a cell: it has attributes, and no caller passes it in.
    CELL = auto()  # Two closures, which get and set one variable.


MUTABLE = Form.ACTION, Form.LIST, Form.SET, Form.DICT, Form.INSTANCE, Form.CLASS, Form.NAMESPACE, Form.CELL


@dataclass(frozen=True)
class Shape:
    form: Form
    spare: str = ""  # An expression for another value of this shape.
    part: "Shape | None" = None
    key: str = "0"  # The index, key or attribute of the part.
    annotation: str = "object"

    @property
    def can_change(self):
        return self.form in MUTABLE or (self.part is not None and self.part.can_change)


@dataclass(frozen=True)
class Handle:
    text: str
    shape: Shape

    def __str__(self):
        return self.text

    def at(self, text):
        return replace(self, text=text)

    def part(self, text):
        return Handle(text, self.shape.part)


class Routes(Control):
    def __init__(self, seed):
        super().__init__(seed)
        self.definitions = []  # The module, as the lines of each top-level piece.
        self.calls = []  # What code outside may do, as statements in which `a` is any small number.
        self.is_read_only = False  # Whether no function at all may be able to change the module.
        self.is_annotated = self.chance(0.5)  # Annotations tell an analysis what a name cannot be.
        self.variables = []  # The handles that are global variables.
        self.bare = set()  # The globals that must keep their names in another module.

    def define(self, *lines):
        self.definitions.append(list(lines))

    def function(self, header, body):
        ending = [] if body[-1].startswith("return") else ["return 0"]
        return [f"def {header}:", *indent([*body, *ending])]

    def typed(self, handle, mark=":"):
        """What follows a name, or with `->` a function's header, that stands for the object."""
        if not self.is_annotated or handle.shape.annotation == "object":
            return ""
        self.features.add("annotation")
        return f"{mark} {handle.shape.annotation}"

    def route(self, handle, length, then):
        if length <= 0:
            return then(handle)
        return self.apply_rule(PASSAGE, handle, lambda passed: self.route(passed, length - 1, then))

    def exotic(self, *options):
        """Those options, except where the evaluator would refuse them whatever they are used for."""
        return () if self.place.is_evaluated else options

    def called(self, then, handle):
        """The body of a function that goes on with the route."""
        with self.within(result=self.place.result and "return "):
            return then(handle)

    @rule(STORE, 8, core=True)
    def in_variable(self, handle, then):
        name = self.fresh("TABLE" if self.place.at_import else "table")
        if self.place.at_import:
            self.variables.append(handle.at(name))
        forms = "{0} = {1}", "{0}{2} = {1}", "{0} = {0}_too = {1}", "{0}, _ = {1}, 0", "[{0}] = [{1}]"
        return [self.pick(*forms).format(name, handle, self.typed(handle)), *then(handle.at(name))]

    @rule(STORE, 3)
    def in_registry(self, handle, then):
        self.features.add("registry")
        name = self.fresh("registry")
        empty, put, get = self.pick(
            ("[]", "{}.append({})", "[0]"),
            ("[]", "{} += [{}]", "[-1]"),
            ("{}", "{}['it'] = {}", "['it']"),
            ("{}", "{}.setdefault(1, {})", ".get(1)"),
            ("{}", "{}.update(it={})", "['it']"),
            ("{}", "{}.update([(0, {})])", "[0]"),
            ("[]", "{}.extend(each for each in [{}])", "[0]"),
            ("[0]", "{}.insert(0, {})", "[0]"),
            ("[]", "{}[:] = [{}]", "[0]"),
            ("[[]]", "{}[0].append({})", "[0][0]"),
            ("{}", "{}.setdefault(0, []).append({})", "[0][0]"),
        )
        lines = [f"{name} = {empty}", put.format(name, handle)]
        if "+=" not in put and not self.is_read_only and self.chance(0.4):
            register = self.fresh("register")
            self.calls += [f"{register}({handle.shape.spare})"] * self.place.at_import
            lines[1:] = [f"def {register}(new):", f"    {put.format(name, 'new')}", f"{register}({handle})"]
        return [*lines, *then(handle.at(name + get))]

    @rule(STORE, 3)
    def in_class(self, handle, then):
        if not self.place.at_import:
            return None
        self.features.add("class attribute")
        cls, field = self.fresh("Holder"), self.fresh("held")
        is_function = handle.shape.form is Form.FUNCTION
        lines = [f"class {cls}:", f"    {field} = {f'staticmethod({handle})' if is_function else handle}"]
        if is_property := self.chance(0.15):
            getter = self.pick("lambda _, kept={}: kept", "partial(lambda kept, _: kept, {})").format(handle)
            lines[1] = f"    {field} = property({getter})"
        if self.chance(0.3):
            base, cls = cls, self.fresh("Heir")
            lines += [f"class {cls}({base}):", "    pass"]
        owner = f"{cls}()" if is_property else self.pick(cls, f"{cls}()", f"type({cls}())")
        return [*lines, *then(handle.at(f"{owner}.{field}"))]

    @rule(STORE, 3)
    def in_instance(self, handle, then):
        """By assignment, or through a constructor, a setter or a default."""
        cls, name, field = self.fresh("Carrier"), self.fresh("carrier"), self.fresh("load")
        declared, make = f"{field}{self.typed(handle) or ': object'}", f"{name} = {cls}()"
        setter = [f"def put(self, new{self.typed(handle)}):", f"    self.{field} = new"]
        header, body, lines = self.pick(
            ("@dataclass", [declared], [f"{name} = {cls}({handle})"]),
            ("@dataclass(frozen=True)", [declared], [f"{name} = replace({cls}({field}={handle}))"]),
            ("", ["pass"], [make, f"{name}.{field} = {handle}"]),
            *[
                ("", setter, [make, f"{name}.put({handle})"]),
                ("", [*setter, "door = property(None, put)"], [make, f"{name}.door = {handle}"]),
                ("", [*setter, "__lshift__ = put"], [make, f"{name} << {handle}"]),
            ]
            * (not (self.is_read_only and self.place.at_import)),
        )
        if self.place.at_import and self.chance(0.3):
            default = f"    {declared} = field(default_factory=lambda: {handle})"
            return ["@dataclass", f"class {cls}:", default, *then(handle.at(f"{cls}().{field}"))]
        self.define(*[header] * bool(header), f"class {cls}:", *indent(body))
        return [*lines, *then(handle.at(f"{name}.{field}"))]

    @rule(STORE, 1)
    def in_registered_function(self, handle, then):
        """A decorator or a base class keeps what is defined with it."""
        if not self.place.at_import or self.is_read_only:
            return None
        self.features.add("registry")
        name, base, own = self.fresh("HOOKS"), self.fresh("Hook"), self.fresh("hook")
        if self.chance(0.5):
            lines = [f"def {base}(new):", f"    {name}.append(new)", "    return new"]
            lines += [f"@{base}", f"def {own}():", f"    return {handle}"]
            return [f"{name} = []", *lines, *then(handle.at(f"{name}[0]()"))]
        lines = [f"class {base}:", "    def __init_subclass__(cls):", f"        {name}.append(cls)"]
        lines += [f"class {own}({base}):", f"    kept = [{handle}]"]
        return [f"{name} = []", *lines, *then(handle.at(f"{name}[0].kept[0]"))]

    @rule(STORE, 1)
    def in_enum(self, handle, then):
        if not self.place.at_import:
            return None
        cls = self.fresh("Choice")
        return [f"class {cls}(Enum):", f"    ONLY = (0, {handle})", *then(handle.at(f"{cls}.ONLY.value[1]"))]

    @rule(STORE, 2)
    def in_default(self, handle, then):
        name, star = self.fresh("default"), self.pick("", "*, ")
        found = f"{name}.__kwdefaults__['kept']" if star else f"{name}.__defaults__[0]"
        lines = [f"def {name}({star}kept={handle}):", "    return kept"]
        return [*lines, *then(handle.at(self.pick(f"{name}()", f"{name}()", *self.exotic(found))))]

    @rule(STORE, 2)
    def in_closure(self, handle, then):
        self.features.add("closure")
        make, name = self.fresh("_enclose"), self.fresh("enclosed")
        self.define(f"def {make}(kept):", "    return lambda: kept")
        get = self.pick("()", "()", *self.exotic(".__closure__[0].cell_contents"))
        return [f"{name} = {make}({handle})", *then(handle.at(name + get))]

    @rule(STORE, 2)
    def in_partial(self, handle, then):
        name, keyword = self.fresh("fixed"), self.pick("", "kept=")
        get = self.pick("()", "()", *self.exotic(".keywords['kept']" if keyword else ".args[0]"))
        return [f"{name} = partial(lambda kept: kept, {keyword}{handle})", *then(handle.at(name + get))]

    @rule(STORE, 1)
    def in_cache(self, handle, then):
        if not self.place.at_import:
            return None
        self.features.add("cached result")
        name = self.fresh("cached")
        if self.chance(0.3):
            getter = f"cache(partial(lambda kept: kept, {handle}))"
            return [f"{name} = {getter}", *then(handle.at(f"{name}()"))]
        return ["@cache", f"def {name}():", f"    return {handle}", *then(handle.at(f"{name}()"))]

    @rule(STORE, 1)
    def in_attribute_of_function(self, handle, then):
        if self.place.is_evaluated:
            return None
        name = self.fresh("carrier")
        return [f"def {name}():", "    pass", f"{name}.kept = {handle}", *then(handle.at(f"{name}.kept"))]

    @rule(PASSAGE, 6, core=True)
    def through_store(self, handle, then):
        return self.apply_rule(STORE, handle, then)

    @rule(PASSAGE, 4)
    def through_expression(self, handle, then):
        forms = (
            *("[{}][0]", "(0, {})[1]", "{{1: {}}}[1]", "dict(it={})['it']", "{{}}.get(0, {})"),
            *("({} if digest else None)", "(None or {})", "(lambda it: it)({})", "(lambda: {})()"),
            *("[it for it in [{}]][0]", "next(iter([{}]))", "next(iter(()), {})", "max([], default={})"),
            *("([{}] * 2)[1]", "[*({},)].pop()", "list(zip([{}], [0]))[0][0]", "sum([[{}]], [])[0]"),
            *("dict.fromkeys([0], {})[0]", "reduce(lambda it, _: it, [0], {})", "next(repeat({}))"),
            *("list(map(lambda it: it, [{}]))[0]", "next(filter(lambda _: True, [{}]))", "([] + [{}])[0]"),
            *("{{0: it for it in [{}]}}[0]", "dict([(0, {})]).popitem()[1]", "({{}} | {{0: {}}})[0]"),
            *("[it for row in [[{}]] for it in row][0]", "list(dict(it={}).items())[0][1]", "(1 and {})"),
            *("list(zip(*[[0, {}]]))[1][0]", "next(chain.from_iterable([[{}]]))", "{{}}.pop(0, {})"),
            *("{{}}.setdefault(0, {})", "(lambda *it: it)({})[0]", "getattr(0, 'absent', {})"),
            *self.exotic("operator.itemgetter(0)([{}])", "deque([{}]).pop()", "type([]).pop([{}])"),
            *self.exotic("SimpleNamespace(it={}).it", "ValueError({}).args[0]", "cast(object, {})"),
        )
        return then(handle.at(self.pick(*forms).format(handle)))

    @rule(PASSAGE, 3)
    def through_block(self, handle, then):
        name = self.fresh("it")
        *opening, header = self.pick(
            ["for {0} in [{1}]:"],
            ["for _, {0} in enumerate(({1},)):"],
            ["if ({0} := {1}) is not None:"],
            ["match {1}:", "case {0}:"],
            ["match [{1}, 0]:", "case [{0}, *_]:"],
            *self.exotic(["with nullcontext({1}) as {0}:"]),
        )
        lines = [header.format(name, handle), *indent(then(handle.at(name)))]
        return [opening[0].format(name, handle), *indent(lines)] if opening else lines

    @rule(PASSAGE, 2)
    def through_later_binding(self, handle, then):
        """The variable holds something else at first, or gets the object only in a later round."""
        if self.place.at_import:
            return None
        name, spare = self.fresh("later"), self.pick("None", "[]", "0")
        lines = self.pick(
            ["{0} = {2}", "{0} = {1}"],
            ["{0}, {0}_too = {2}, {1}", "{0}, {0}_too = {0}_too, {0}"],
            ["{0} = {0}_too = {2}", "for _ in range(2):", "    {0} = {0}_too", "    {0}_too = {1}"],
            ["{0} = {2}", "def {0}_set():", "    nonlocal {0}", "    {0} = {1}", "{0}_set()"],
            ["{0} = {2}", "[{0} := each for each in [{1}]]"],
            ["try:", "    {0} = {2}", "finally:", "    {0} = {1}"],
        )
        if ":=" in lines[1] and not handle.text.isidentifier():
            return None
        return [*(line.format(name, handle, spare) for line in lines), *then(handle.at(name))]

    @rule(PASSAGE, 1)
    def through_context_manager(self, handle, then):
        if self.place.is_evaluated or self.place.at_import:
            return None
        manager, name = self.fresh("manage"), self.fresh("it")
        self.define("@contextmanager", f"def {manager}(kept{self.typed(handle)}):", "    yield kept")
        return [f"with {manager}({handle}) as {name}:", *indent(then(handle.at(name)))]

    @rule(PASSAGE, 1)
    def through_exception(self, handle, then):
        if self.place.is_evaluated or self.place.at_import:
            return None
        name = self.fresh("error")
        lines = ["try:", f"    raise KeyError({handle})", f"except KeyError as {name}:"]
        return lines + indent(then(handle.at(f"{name}.args[0]")))

    @rule(PASSAGE, 2)
    def through_operator(self, handle, then):
        """What looks like reading the object hands it to a method of the other operand."""
        if self.place.at_import or self.place.result:
            return None
        method, use = self.pick(
            *(("getitem", "{1}[{0}]"), ("contains", "{0} in {1}"), ("add", "{1} + {0}")),
            *(("radd", "{0} + {1}"), ("eq", "{0} == {1}"), ("gt", "{0} < {1}")),
            *self.exotic(("contains", "operator.contains({1}, {0})"), ("eq", "[{1}].count({0})")),
        )
        return [use.format(handle, self.operand(method, handle, then))]

    def operand(self, method, handle, then):
        """An instance whose operator method goes on with the route."""
        cls, name = self.fresh("Operand"), self.fresh("other")
        body = self.function(f"__{method}__(self, {name}, a=3)", then(handle.at(name)))
        self.define(f"class {cls}:", *indent(body))
        return f"{cls}()"

    @rule(PASSAGE, 4)
    def through_parameter(self, handle, then):
        if self.place.at_import:
            return None
        self.features.add("parameter")
        # A function of the program may have the name of a built-in one that only reads.
        name, it = self.fresh("_take"), self.fresh("it")
        if not self.place.is_evaluated and "ascii" not in self.bare and self.chance(0.1):
            self.bare.add(name := "ascii")
        parameters, arguments, inside = self.pick(
            (f"a, {it}{self.typed(handle)}", f"a, {handle}", it),
            (f"a, {it}{self.typed(handle)}", f"a, {handle}", it),
            (f"a, *, {it}{self.typed(handle)}", f"a, **{{'{it}': {handle}}}", it),
            (f"a, {it}=None", f"a, {it}={handle}", it),
            (f"a, *{it}", f"a, {handle}", f"{it}[0]"),
            (f"a, **{it}", f"a, key={handle}", f"{it}['key']"),
            (f"a, {it}", f"*(a, {handle})", it),
        )
        body = self.called(then, handle.at(inside))
        if self.chance(0.25):
            cls = self.fresh("Taker")
            self.define(f"class {cls}:", *indent(self.function(f"{name}(self, {parameters})", body)))
            if self.chance(0.4):
                # The call names a base class, whose own method does nothing.
                base, call = self.fresh("Idle"), self.fresh("_ask")
                self.definitions[-1][0] = f"class {cls}({base}):"
                idle = self.function(f"{name}(self, {parameters})", ["return 0"])
                self.definitions.insert(-1, [f"class {base}:", *indent(idle)])
                self.define(f"def {call}() -> {base}:", f"    return {cls}()")
                cls = call
            name = f"{cls}().{name}"
        else:
            self.define(*self.function(f"{name}({parameters})", body))
        calls = *["{}({})"] * 4, "partial({}, {})()", "{{0: {}}}[0]({})", "(lambda run: run)({})({})"
        call = self.pick(*calls).format(name, arguments)
        return [self.place.result + call]

    @rule(PASSAGE, 2)
    def through_nested_function(self, handle, then):
        if self.place.at_import:
            return None
        name = self.fresh("nested")
        return [*self.function(f"{name}()", self.called(then, handle)), f"{self.place.result}{name}()"]

    @rule(PASSAGE, 3)
    def through_result(self, handle, then):
        name = self.fresh("give")
        statement, call = self.pick(
            ("return {}", "{}()"),
            ("return 0, {}", "{}()[1]"),
            ("yield {}", "next({}())"),
            ("yield from [{}]", "list({}())[0]"),
        )
        result = self.typed(handle, " ->") if statement == "return {}" else ""
        return [
            f"def {name}(){result}:",
            f"    {statement.format(handle)}",
            *then(handle.at(call.format(name))),
        ]

    @rule(PASSAGE, 2)
    def through_property(self, handle, then):
        self.features.add("property or getter")
        cls, field, name = self.fresh("Box"), self.fresh("_inside"), self.fresh("content")
        member, get = self.pick(
            (["@property", f"def {name}(self):"], f".{name}"),
            ([f"def {name}(self):"], f".{name}()"),
            (["def __getitem__(self, _):"], "[0]"),
            (["def __call__(self):"], "()"),
            *self.exotic((["def __getattr__(self, _):"], f".{name}")),
            *self.exotic((["@cached_property", f"def {name}(self):"], f".{name}")),
        )
        start = [f"def __init__(self, given{self.typed(handle)}):", f"    self.{field} = given"]
        self.define(f"class {cls}:", *indent([*start, *member, f"    return self.{field}"]))
        made = Handle(f"{cls}({handle})", Shape(Form.FROZEN, f"{cls}(None)", annotation=cls))
        return self.in_variable(made, lambda box: then(handle.at(f"{box}{get}")))

    @rule(PASSAGE, 2)
    def through_reflection(self, handle, then):
        if self.place.is_evaluated or handle not in self.variables:
            return None
        self.features.add("reflection")
        self.bare.add(handle.text)
        forms = "globals()['{}']", "getattr(sys.modules[__name__], '{}')", "eval('{}')"
        return then(handle.at(self.pick(*forms, "(lambda: 0).__globals__['{}']").format(handle)))

    @rule(PASSAGE, 3)
    def past_a_shadow(self, handle, then):
        """The global's name is also that of a variable in an inner scope."""
        if handle not in self.variables:
            return None
        self.features.add("shadowed name")
        self.bare.add(handle.text)
        forms = "sorted([1], key=lambda {0}: {0})", "[{0} for {0} in (1, 2)]", "def _({0}=0): return {0}"
        return [self.pick(*forms, "def _(): {0} = 1").format(handle), *then(handle)]
