"""The unary and binary operators. Which Python one becomes depends on the types of its operands."""

from __future__ import annotations

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code, Level
from ruleproof.vdm.syntax.tree import Node, Token
from ruleproof.vdm.translate import conversions, orders
from ruleproof.vdm.translate.context import Context, Expr, truth
from ruleproof.vdm.translate.conversions import converted, integer, mapping, members, mismatch, number
from ruleproof.vdm.translate.representation import alike, comparable, held_as, unboxed
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.model import ANY, INT, NAT, NAT1, NIL, REAL, Alias, Map, Seq, Set, Type, join

_ONE = code.constant(1)
_SET_OPERATORS = {"union": "|", "inter": "&", "\\": "-", "subset": "<=", "psubset": "<"}
_RESTRICTIONS = {"<:": "restrict", "<-:": "without", ":>": "restrict_values", ":->": "without_values"}


def record_named(cx: Context, token: Token, count: int) -> types.Record:
    name = token.text.removeprefix("mk_")
    found: Type = cx.program.resolver.named(name, token.at, cx.module)
    while isinstance(found, Alias) and found.invariant is None and found.equality is None:
        found = found.base
    if not isinstance(found, types.Record):
        raise token.error(f"{name} is not a record type, so there is no {token.text}")
    cx.program.resolver.note_structure(found, token.at, cx.module)
    if len(found.fields) != count:
        raise token.error(f"{name} has {len(found.fields)} fields, and {token.text} is given {count}")
    return found


def equal(cx: Context, a: Expr, b: Expr, is_negated: bool = False) -> Code:
    a, b = comparable(cx, [a, b])
    cx.program.note_comparison(a.type, b.type)
    is_literal = isinstance(a.code.doc, str) and not a.code.doc.isidentifier()  # Python warns of `1 is None`.
    if b.type == NIL and b.code.doc == "None" and not is_literal:
        return code.infix(a.code, "is not" if is_negated else "is", b.code)
    return code.infix(a.code, "!=" if is_negated else "==", b.code)


def warn_if_never_equal(cx: Context, node: Node, found: Type, other: Type) -> None:
    """Mostly, a quote is misspelt. At other types, a part of a polymorphic function may make sense."""
    if not (cx.given or NIL in (found, other) or types.overlap(found, other)):
        cx.program.modules.warn(
            node.at, f"{node.quoted} compares {found} with {other}, which are never equal"
        )


def range_end(last: Code) -> Code:
    is_literal = isinstance(last.doc, str) and last.doc.isdigit()
    return code.constant(int(str(last.doc)) + 1) if is_literal else code.infix(last, "+", _ONE)


def bound(cx: Context, node: Node, rounding: str) -> Expr:
    found = number(cx, node)
    return Expr(code.call(rounding, found.code), INT) if found.type == REAL else found


def as_range(cx: Context, node: Node) -> Expr | None:
    """Translate `{a, ..., b}` or `inds s` to a `range`. The result has the type of the members."""
    match node.kind, node.parts:
        case "set_range", [low, high]:
            first = bound(cx, low, "math.ceil")
            end = range_end(bound(cx, high, "math.floor").code)
            return Expr(code.call("range", first.code, end), first.type)
        case "unary", [Token(text="inds"), operand]:
            items = members(cx, cx.value(operand), operand, Seq).code
            return Expr(code.call("range", _ONE, range_end(code.call("len", items))), NAT1)
    return None


def set_members(cx: Context, node: Node) -> Expr:
    """Translate a set that is only iterated or searched. The result has the type of the members."""
    found = as_range(cx, node) or members(cx, cx.value(node), node, Set)
    return found._replace(code=found.code.located(node.at))


def unary(cx: Context, node: Node) -> Expr:
    token, operand = node.parts
    operator = token.text
    if operator in ("+", "-", "abs", "floor"):
        value, kind, _ = found = number(cx, operand)
        if operator == "-":
            return Expr(Code(["-", value.within(Level.SIGN)], Level.SIGN), types.widest(kind, INT))
        if operator == "abs":
            return Expr(code.call("abs", value), NAT if kind == INT else kind)
        return Expr(code.call("math.floor", value), INT) if operator == "floor" and kind == REAL else found
    if operator in ("dom", "rng", "inverse"):
        pairs, key, image = mapping(cx, cx.value(operand), operand)
        if operator == "inverse":
            return Expr(pairs.method("inverse"), Map(image, key, is_injective=True))
        part = Code([pairs.within(Level.ATOM), f".{operator}"])
        return Expr(part, Set(key if operator == "dom" else image))
    is_on_a_set = operator in ("card", "power", "dunion", "dinter", "merge")
    items, element, _ = members(cx, cx.value(operand), operand, Set if is_on_a_set else Seq)
    match operator:
        case "card" | "len":
            return Expr(code.call("len", items), NAT)
        case "power":
            return Expr(code.call("power", items), Set(Set(element), is_nonempty=True))
        case "elems":
            return Expr(code.call("frozenset", items), Set(element))
        case "hd" | "tl":
            return Expr(code.call(f"vdm.{operator}", items), element if operator == "hd" else Seq(element))
        case "reverse":
            return Expr(Code([items.within(Level.ATOM), "[::-1]"]), Seq(element))
    return _distributed(cx, operator, Expr(items, (Set if is_on_a_set else Seq)(element)), element, operand)


def _distributed(cx: Context, operator: str, outer: Expr, element: Type, operand: Node) -> Expr:
    general = {"conc": Seq(ANY), "merge": Map(ANY, ANY)}.get(operator, Set(ANY))
    element = unboxed(cx, Expr(outer.code, element)).type
    outer = held_as(cx, outer, type(outer.type)(element))  # type: ignore[call-arg]
    options = types.options(element)
    kept = [general] if ANY in options else types.of_kind(element, type(general))
    wanted = type(outer.type)(join(kept) if kept or not options else general)  # type: ignore[call-arg]
    items = outer.code if kept == options else converted(cx, outer, wanted, operand)
    parts = [join(each.parts()[at] for each in kept) for at in range(len(general.parts()))]
    function = operator if operator.startswith("d") else f"vdm.{operator}"
    return Expr(code.call(function, items), type(general)(*parts))


def binary(cx: Context, node: Node) -> Expr:
    left, token, right = node.parts
    operator = token.text
    if operator in ("=", "<>"):
        a, b = cx.value(left), cx.value(right)
        warn_if_never_equal(cx, node, a.type, b.type)
        return truth(equal(cx, a, b, operator == "<>"))
    if operator in ("in set", "not in set"):
        return truth(_membership(cx, left, operator.removesuffix(" set"), right))
    if operator in ("<", "<=", ">", ">="):
        return truth(orders.compared(cx, left, operator, right))
    if operator in ("+", "-", "*", "/"):
        return _arithmetic(number(cx, left), operator, number(cx, right))
    if operator in ("div", "rem", "mod"):
        return _division(integer(cx, left), operator, integer(cx, right))
    if operator in _SET_OPERATORS or operator == "^":
        return _of_collections(cx, left, operator, right)
    if operator in _RESTRICTIONS:
        chosen, whole = (left, right) if operator.startswith("<") else (right, left)
        pairs, key, value = mapping(cx, cx.value(whole), whole)
        kept = unboxed(cx, cx.value(chosen))
        kept = members(cx, held_as(cx, kept, Set(key if chosen is left else value)), chosen, Set)
        cx.program.note_comparison(kept.type, key if chosen is left else value)
        if chosen is right or not any(cx.program.effects.called(node, cx.module)):
            return Expr(pairs.method(_RESTRICTIONS[operator], kept.code), Map(key, value))
        with cx.scope():  # A call may change the state, so the left operand has to come first.
            first, second = cx.fresh("keys"), cx.fresh("pairs")
        restricted = code.name(second).method(_RESTRICTIONS[operator], code.name(first))
        return Expr(code.let([(first, kept.code), (second, pairs)], restricted), Map(key, value))
    found = _of_maps(cx, unboxed(cx, cx.value(left)), left, operator, right)
    return found._replace(code=found.code.located(token.at))


def _membership(cx: Context, left: Node, operator: str, right: Node) -> Code:
    item = cx.value(left)
    match right.kind, right.parts:
        case _ if cx.program.resolver.has_boxes:
            container, element, _ = members(cx, cx.value(right), right, Set)
            item, _ = comparable(cx, [item, Expr(container, element)])
            _, whole = comparable(cx, [Expr(item.code, Set(item.type)), Expr(container, Set(element))])
            container, element, _ = members(cx, whole, right, Set)
        case "unary", [Token(text="dom"), operand]:
            container, element, _ = mapping(cx, cx.value(operand), operand)
        case "unary", [Token(text="elems"), operand]:
            container, element, _ = members(cx, cx.value(operand), operand, Seq)
        case _ if types.is_subtype(item.type, INT):
            container, element, _ = set_members(cx, right)
        case _:
            container, element, _ = members(cx, cx.value(right), right, Set)
    warn_if_never_equal(cx, left, item.type, element)
    cx.program.note_comparison(item.type, element)
    return code.infix(item.code, operator, container)


def _arithmetic(a: Expr, operator: str, b: Expr) -> Expr:
    if operator == "/":
        return Expr(code.infix(code.call("Fraction", a.code), "/", b.code), REAL)
    found = types.widest(a.type, b.type, INT if operator == "-" else NAT1)
    if operator == "+" and {a.type, b.type} == {NAT, NAT1}:
        found = NAT1
    return Expr(code.infix(a.code, operator, b.code), found)


def _division(a: Expr, operator: str, b: Expr) -> Expr:
    is_natural = INT not in (a.type, b.type)
    if is_natural or operator == "mod":
        type_ = NAT if is_natural or b.type != INT else INT
        return Expr(code.infix(a.code, "//" if operator == "div" else "%", b.code), type_)
    return Expr(code.call(f"vdm.{operator}", a.code, b.code), INT)


def _of_collections(cx: Context, left: Node, operator: str, right: Node) -> Expr:
    kind = Seq if operator == "^" else Set
    sides = [unboxed(cx, cx.value(each)) for each in (left, right)]
    first, second = (alike if kind is Seq else comparable)(cx, sides)
    a, these = conversions.collection(cx, first, left, kind)
    b, those = conversions.collection(cx, second, right, kind)
    own, other = join(each.element for each in these), join(each.element for each in those)
    cx.program.note_comparison(own, other)
    found = code.infix(a, _SET_OPERATORS.get(operator, "+"), b)
    if operator in ("subset", "psubset"):
        return truth(found)
    if operator == "\\":
        return Expr(found, Set(own))
    # Of two equal members, Python's `&` may keep either, and 1 is equal to the real 1.
    has_member = any(all(each.is_nonempty for each in side) for side in (these, those))
    return Expr(found, kind(join([own, other]), has_member and operator != "inter"))


def _of_maps(cx: Context, first: Expr, left: Node, operator: str, right: Node) -> Expr:
    """These operators also take a sequence, a number or a function on their left."""
    options = types.options(first.type)
    is_map = any(isinstance(each, Map) for each in options)
    if operator == "**" and not is_map and not types.of_kind(first.type, types.Function):
        base, exponent = number(cx, left, first), number(cx, right)
        if base.type != REAL and exponent.type in (NAT, NAT1):
            return Expr(code.infix(base.code, "**", exponent.code), base.type)
        return Expr(code.call("vdm.raised", base.code, exponent.code), REAL)
    if operator in ("comp", "**") and not is_map and types.of_kind(first.type, types.Function):
        return _of_functions(cx, first, left, operator, right)
    if operator == "++" and types.of_kind(first.type, Seq):
        if is_map:
            raise left.error("`++` on what may be a map or a sequence is not covered; use narrow_")
        items, changes = members(cx, first, left, Seq), cx.value(right)
        changes = held_as(cx, changes, Map(INT, items.type))
        value = mapping(cx, changes, right)[2]
        indexed = converted(cx, changes, Map(INT, value), right)
        return Expr(code.call("vdm.modified", items.code, indexed), Seq(join([items.type, value])))
    a, key, value = mapping(cx, first, left)
    if operator == "**":
        cx.program.note_comparison(key, value)
        times = converted(cx, cx.value(right), NAT, right)
        return Expr(code.call("vdm.iterate", a, times), Map(key, join([key, value])))
    second = unboxed(cx, cx.value(right))
    if operator != "comp":
        first, second = comparable(cx, [first, second])
        a, key, value = mapping(cx, first, left)
    b, other_key, other_value = mapping(cx, second, right)
    if operator == "comp":
        cx.program.note_comparison(key, other_value)
        return Expr(code.call("vdm.compose", a, b), Map(other_key, value))
    both = code.infix(a, "|", b) if operator == "++" else code.call("vdm.munion", a, b)
    return Expr(both, Map(join([key, other_key]), join([value, other_value])))


def as_function(found: Expr, node: Node) -> types.Function:
    options = [each for each in types.options(found.type) if each != NIL]
    if len(options) != 1 or not isinstance(options[0], types.Function):
        raise mismatch(node, found.type, "a function of one type")
    return options[0]


def _of_functions(cx: Context, first: Expr, left: Node, operator: str, right: Node) -> Expr:
    outer, second = as_function(first, left), cx.value(right)
    if len(outer.parameters) != 1:
        raise mismatch(left, outer, "a function of one parameter")
    [taken] = outer.parameters
    with cx.scope():
        f, g = cx.fresh("f"), cx.fresh("g")
        if operator == "**":
            x, step = cx.fresh("x"), converted(cx, first, types.Function((taken,), taken), left)
            body = code.call("vdm.repeated", code.name(f), code.name(g), code.name(x))
            given = [(f, step), (g, converted(cx, second, NAT, right))]
            return Expr(code.let(given, code.function([x], body)), types.Function((taken,), taken))
        inner = as_function(second, right)
        names = [cx.fresh("x") for _ in inner.parameters]
        middle = converted(cx, Expr(code.call(g, *map(code.name, names)), inner.result), taken, right)
    both = code.let([(f, first.code), (g, second.code)], code.function(names, code.call(f, middle)))
    return Expr(both, types.Function(inner.parameters, outer.result))
