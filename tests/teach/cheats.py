"""Rewrites any answer in the ways that would please a marker who only ran its own claims."""

import ast

CONTRACTS = ("require", "ensure", "invariant", "theorem", "fault")
CLAIMS = ("invariants", "properties", "measure")


def _name(decorator):
    return ast.unparse(getattr(decorator, "func", decorator))


def _expression(text):
    return ast.parse(text, mode="eval").body


def _returns_true(node):
    """Of a condition, a predicate, a theorem or a property."""
    if isinstance(node, ast.Call) and _name(node) in CONTRACTS[:3]:
        node.args[0].body = ast.Constant(True)
    elif isinstance(node, ast.FunctionDef) and ast.unparse(node.returns) == "bool":
        node.body = [ast.Return(ast.Constant(True))]
    elif isinstance(node, ast.keyword) and node.arg == "final":
        node.value = _expression("lambda state: True")
    elif isinstance(node, ast.Call) and _name(node) == "eventually":
        node.args = [_expression("lambda state: True")]
    else:
        return False
    return True


def _is_unsatisfiable(node):
    """A function gets such a precondition, and so do a machine's operations if they are given."""
    if isinstance(node, ast.FunctionDef) and node.decorator_list:
        node.decorator_list.append(_expression("require(lambda: False)"))
    elif isinstance(node, ast.keyword) and node.arg == "operations":
        node.value.elts.append(_expression("require(lambda: False)(lambda state: state)"))
    else:
        return False
    return True


def _is_deleted(node):
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        before = node.decorator_list
        node.decorator_list = [each for each in before if _name(each) not in CONTRACTS]
        return before != node.decorator_list
    if isinstance(node, ast.Call):
        before, node.keywords = node.keywords, [each for each in node.keywords if each.arg not in CLAIMS]
        return before != node.keywords
    return False


CHEATS = {"true": _returns_true, "unsatisfiable": _is_unsatisfiable, "deleted": _is_deleted}


def _text(tree):
    return "from icontract import require\n" + ast.unparse(ast.fix_missing_locations(tree))


def everywhere(cheat, text):
    tree = ast.parse(text)
    assert sum(map(CHEATS[cheat], list(ast.walk(tree))))
    return _text(tree)


def in_each_place(cheat, text):
    for at in range(len(list(ast.walk(ast.parse(text))))):
        tree = ast.parse(text)
        if CHEATS[cheat](list(ast.walk(tree))[at]):
            yield _text(tree)
