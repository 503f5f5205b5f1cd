"""Translates each kind of expression, or hands it to the module for its kind."""

from __future__ import annotations

from dataclasses import replace

from ruleproof.language.errors import suggestion
from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.syntax import lexer
from ruleproof.vdm.syntax.tree import Node, Token
from ruleproof.vdm.translate import calls, compound, operators, orders
from ruleproof.vdm.translate.annotations import quote
from ruleproof.vdm.translate.binds import Binds, single, sources_of
from ruleproof.vdm.translate.context import Context, Expr, Mismatch, truth
from ruleproof.vdm.translate.conversions import converted, members, mismatch, narrowed, test_of
from ruleproof.vdm.translate.representation import alike, comparable, held_as, type_test, unboxed
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.model import ANY, NEVER, NIL, Map, Product, Record, Seq, Set, Type, join
from ruleproof.vdm.types.modules import bound_names

_BASIC = {each: types.Basic(each) for each in ("bool", "nat", "nat1", "int", "real", "char", "token")}


def translated(cx: Context, node: Node) -> Expr:
    if (span := operators.as_range(cx, node)) is not None:
        return Expr(code.call("frozenset", span.code), Set(span.type))
    match node.kind, node.parts:
        case "literal", [token]:
            return _literal(cx, token)
        case "name" | "instance" | "apply", _:
            return calls.application(cx, node)
        case "old_name", [token]:
            if token.text in cx.old_variables:
                return cx.old_variables[token.text].read()
            if cx.old is None or (found := calls.state_field(cx, cx.old, token)) is None:
                raise token.error(f"{token.text}~ needs a part of the state, in an operation's postcondition")
            return found
        case "unary", _:
            return operators.unary(cx, node)
        case "binary", _:
            return operators.binary(cx, node)
        case "conjunction" | "disjunction", parts:
            tests = [test_of(cx, each) for each in parts]
            return truth(code.chain("and" if node.kind == "conjunction" else "or", tests))
        case "not", [operand]:
            return truth(code.negation(test_of(cx, operand)))
        case "implies", [premise, conclusion]:
            return truth(code.chain("or", [code.negation(test_of(cx, premise)), test_of(cx, conclusion)]))
        case "iff", [left, right]:
            return truth(code.infix(test_of(cx, left), "==", test_of(cx, right)))
        case "let" | "let_be" | "if" | "cases" | "lambda", _:
            return compound.inline(cx, node)
        case "forall" | "exists" | "exists1" | "iota", [binds, condition]:
            return _quantified(cx, node.kind, binds, condition)
        case "set_comprehension" | "sequence_comprehension" | "map_comprehension", parts:
            with cx.scope():
                return _comprehension(cx, node.kind, *parts)
        case "map", _:
            return _map(cx, node)
        case "set" | "sequence" | "tuple" | "subsequence", _:
            return _collection(cx, node)
        case "record" | "mu" | "field_of" | "item_of", _:
            return _of_records(cx, node)
        case "is" | "is_named" | "narrow", _:
            return _of_types(cx, node)
        case "precondition_of", _:
            return calls.precondition_of(cx, node)
    assert node.kind == "undefined", node.kind
    return Expr(code.undefined("`undefined` is reached"), NEVER)


def _literal(cx: Context, token: Token) -> Expr:
    match token.kind:
        case "NUMBER":
            if (number := lexer.number_in(token)).denominator != 1:
                return Expr(code.call("Fraction", code.constant(token.text)), types.REAL)
            return Expr(code.constant(int(number)), types.NAT1 if number else types.NAT)
        case "CHARACTER":
            return Expr(code.call("vdm.char", code.constant(lexer.text_in(token))), types.CHAR)
        case "TEXT":
            text = lexer.text_in(token)
            type_ = Seq(types.CHAR if text else NEVER, bool(text))
            return Expr(code.call("vdm.text", code.constant(text)), type_)
        case "QUOTE":
            return Expr(quote(cx.program, token.text[1:-1]), types.Quote(token.text[1:-1]))
        case "nil":
            return Expr(code.constant(None), NIL)
    return Expr(cx.boolean(token.kind == "true"), types.BOOL)


def _quantified(cx: Context, kind: str, binds: Node, condition: Node) -> Expr:
    with cx.scope():
        if kind in ("forall", "exists"):
            premise = condition.parts[0] if condition.kind == "implies" else None
            sources = sources_of(cx, binds.parts, premise if kind == "forall" else condition)
            bound, test = Binds(cx, binds.parts, sources), test_of(cx, condition)
            tests = code.generator(test, bound.clauses())
            return truth(code.call("all" if kind == "forall" else "any", tests))
        single(binds, f"`{kind}`")
        [source] = sources_of(cx, [binds], condition)
        clauses = Binds(cx, [binds], [source], names_members=True).clauses(test_of(cx, condition))
    member = code.name(str(clauses[0].target))
    if kind == "iota":
        return Expr(code.call("vdm.iota", code.generator(member, clauses)), source.type)
    count = code.call("len", code.display("{", [code.generator(member, clauses)], "}"))
    return truth(code.infix(count, "==", code.constant(1)))


def _comprehension(cx: Context, kind: str, element: Node, binds: Node, condition: Node | None) -> Expr:
    if kind == "sequence_comprehension":
        binds, source = _in_sequence(cx, binds, condition)
        bound = Binds(cx, [binds], [source], matches_once=True)
    else:
        bound = Binds(cx, binds.parts, sources_of(cx, binds.parts, condition))
    test = None if condition is None else test_of(cx, condition)
    if kind != "map_comprehension":
        item = cx.value(element)
        function, collection = ("frozenset", Set) if kind == "set_comprehension" else ("tuple", Seq)
        built = code.call(function, code.generator(item.code, bound.clauses(test)))
        return Expr(built, collection(item.type))
    key, value = map(cx.value, element.parts)
    clauses = bound.clauses(test)
    is_by_key = [each.target for each in clauses if each.target] == [key.code.doc]
    if is_by_key and binds.parts[0].kind == "set_bind":
        built = code.enumerated("Map", [code.generator(code.entry(key.code, value.code), clauses)])
    else:
        built = code.call("vdm.map_of", code.generator(code.tuple_of(key.code, value.code), clauses))
    return Expr(built, Map(key.type, value.type))


def _in_sequence(cx: Context, bind: Node, condition: Node | None) -> tuple[Node, Expr]:
    """A set is gone through in ascending order: that of its members, or else of the pattern's one name."""
    pattern = single(bind, "a sequence comprehension")
    [source] = sources_of(cx, [bind], condition)
    if bind.kind == "sequence_bind" or operators.as_range(cx, bind.parts[1]) is not None:
        return bind, source
    if (members := orders.ascending(cx, source, bind)) is not None:
        return bind, source._replace(code=members)
    names = {each.text: each for each in bound_names(pattern)}
    if pattern.kind == "name_pattern" or len(names) != 1:
        wanted = "a set of numbers or of a type with `ord`, or by a pattern with one such name"
        raise Mismatch(bind.at, f"a sequence is made from {wanted}; this is a set of {source.type}")
    [token] = names.values()
    own = replace(pattern, kind="name_pattern", parts=(token,), span=(token.start, token.end))
    parts = replace(own, kind="name"), replace(bind, kind="binds", parts=(bind,)), None
    values = replace(bind, kind="set_comprehension", parts=parts)
    return _in_sequence(cx, replace(bind, kind="set_bind", parts=(own, values)), None)


def _collection(cx: Context, node: Node) -> Expr:
    if node.kind == "subsequence":
        whole, low, high = node.parts
        items = members(cx, cx.value(whole), whole, Seq)
        first, last = operators.bound(cx, low, "math.ceil"), operators.bound(cx, high, "math.floor")
        return Expr(code.call("vdm.subsequence", items.code, first.code, last.code), Seq(items.type))
    values = list(map(cx.value, node.parts))
    if node.kind != "tuple":
        values = (comparable if node.kind == "set" else alike)(cx, values)
    codes, element = [each.code for each in values], join(each.type for each in values)
    if node.kind == "tuple":
        if len(values) < 2:
            raise node.error("a tuple has at least two items")
        return Expr(code.call("vdm.mk_", *codes), Product(tuple(each.type for each in values)))
    if node.kind == "sequence":
        return Expr(code.tuple_of(*codes), Seq(element, bool(values)))
    return Expr(code.enumerated("frozenset", codes), Set(element, bool(values)))


def _map(cx: Context, node: Node) -> Expr:
    pairs = [(cx.value(each.parts[0]), cx.value(each.parts[1])) for each in node.parts]
    columns = comparable(cx, [key for key, _ in pairs]), alike(cx, [value for _, value in pairs])
    pairs = list(zip(*columns, strict=True))
    type_ = Map(join(key.type for key, _ in pairs), join(value.type for _, value in pairs), len(pairs) < 2)
    keys = [each.parts[0] for each in node.parts]
    are_plain = all(each.kind == "literal" and (each.text[0] == "<" or each.text.isdigit()) for each in keys)
    if len(pairs) < 2 or (are_plain and len({key.code.doc for key, _ in pairs}) == len(pairs)):
        entries = [code.entry(key.code, value.code) for key, value in pairs]
        return Expr(code.enumerated("Map", entries), type_)
    rows = [code.tuple_of(key.code, value.code) for key, value in pairs]
    return Expr(code.call("vdm.map_of", code.display("[", rows, "]")), type_)


def record_with(cx: Context, found: Expr, node: Node, token: Token) -> tuple[Code, list[types.Field]]:
    """Narrow a value to a record, and give the field of this name in each type that it may have."""
    options = types.options(found.type)
    records = types.of_kind(found.type, Record)
    if ANY in options:
        raise node.error(f"the type of {node.quoted} is not known; use narrow_ before .{token.text}")
    fields = [field for record in records if (field := record.named(token.text))]
    for record in (each for each in records if each.named(token.text)):
        cx.program.resolver.note_structure(record, token.at, cx.module)
    if records and not fields:
        hint = suggestion(token.text, (each.name for record in records for each in record.fields))
        raise Mismatch(token.at, f"{' | '.join(map(str, records))} has no field {token.text}. {hint}")
    if not (records and all(isinstance(each, Record) or each == NIL for each in options)):
        found = narrowed(cx, found, node, lambda each: isinstance(each, Record), "a record", ANY)
    return found.code, fields


def field_value(cx: Context, fields: list[types.Field], found: Expr, node: Node) -> Code:
    if not fields:
        return found.code
    return converted(cx, found, join(each.type for each in fields), node, is_checked=True)


def _of_records(cx: Context, node: Node) -> Expr:
    first, *rest = node.parts
    if node.kind == "record":
        return _token(cx, node) if first.text == "mk_token" else _record(cx, first, rest)
    found = unboxed(cx, cx.value(first))
    if node.kind == "field_of":
        record, fields = record_with(cx, found, first, rest[0])
        return Expr(record.dot(fields[0].python) if fields else record, join(each.type for each in fields))
    if node.kind == "item_of":
        index = lexer.number_in(rest[0])
        if index < 1 or index.denominator != 1 or ANY in types.options(found.type):
            raise mismatch(first, found.type, f"a tuple with an item #{rest[0].text}")
        wanted = f"a tuple of {index} or more items"
        found = narrowed(
            cx, found, first, lambda each: isinstance(each, Product) and len(each.items) >= index, wanted, ANY
        )
        products = types.of_kind(found.type, Product)
        return Expr(found.code.item(int(index)), join(each.items[int(index) - 1] for each in products))
    changes: dict[str, Code] = {}
    for token, value in (each.parts for each in rest):
        record, fields = record_with(cx, found, first, token)
        new = field_value(cx, fields, cx.value(value), value)
        if fields and changes.setdefault(fields[0].python, new) is not new:
            raise token.error(f"`mu` changes {token.text} twice")
    changed = code.call("replace", record, keywords=list(changes.items()))
    return Expr(changed, join(types.of_kind(found.type, Record)))


def _record(cx: Context, token: Token, parts: list[Node]) -> Expr:
    record = operators.record_named(cx, token, len(parts))
    pairs = zip(parts, record.fields, strict=True)
    values = [field_value(cx, [field], cx.value(part), part) for part, field in pairs]
    return Expr(code.call(cx.use(record.python), *values), record)


def _token(cx: Context, node: Node) -> Expr:
    if len(node.parts) != 2:
        raise node.error("mk_token takes one value")
    found = held_as(cx, cx.value(node.parts[1]), ANY)
    for part in types.components(found.type, enters_records=True):
        if isinstance(part, types.Function) or part.equality:
            raise node.error(f"a token made from {part} is not covered, since it has an equality of its own")
    return Expr(code.call("vdm.token", found.code), types.TOKEN)


def _of_types(cx: Context, node: Node) -> Expr:
    type_: Type
    if node.kind == "is_named":
        token, operand = node.parts
        name = token.text.removeprefix("is_")
        basic = _BASIC.get("real" if name == "rat" else name)
        type_ = basic or cx.program.resolver.named(name, token.at, cx.module)
    else:
        operand, type_ = node.parts[0], cx.type(node.parts[1])
    found = cx.value(operand)
    if node.kind == "narrow":
        return Expr(converted(cx, found, type_, operand), type_)
    if any(isinstance(each, types.Function) for each in types.components(type_)):
        raise node.error("testing for the type of a function is not covered")
    return truth(type_test(cx, found, type_))
