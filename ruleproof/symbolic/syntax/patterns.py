"""The `match` statement. A pattern gives a condition, and binds its names only if all of it matches."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import partial

from ruleproof import logic
from ruleproof.logic import FALSE, TRUE, Term
from ruleproof.symbolic.datamodel.equality import identical
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations import attributes, variables
from ruleproof.symbolic.operations.comparisons import compare
from ruleproof.symbolic.operations.iteration import merged_collections
from ruleproof.symbolic.operations.unbounded.gathering import sequence_of
from ruleproof.symbolic.state.classes import require_plain_items
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.values import Ref, Refusal, Value, class_of, lowered, term_of
from ruleproof.symbolic.syntax.assignment import has_room, split
from ruleproof.symbolic.values import keyed
from ruleproof.symbolic.values.keyed import Keyed, look_up
from ruleproof.symbolic.values.sequences import Seq, in_order

_MATCH_THEMSELVES = (bool, int, str, float, tuple, list, dict, set, frozenset)


def run_match(ev: Evaluator, scope: Scope, node: ast.Match) -> None:
    subject = ev.value(scope, node.subject)

    def from_case(index: int) -> None:
        if index < len(node.cases):
            case = node.cases[index]
            matcher = _Matcher(ev, scope)
            matches = matcher.test(case.pattern, variables.assigned(ev, subject, NameError))
            taken = ev.flow.branch(matches, partial(matcher.accept, case.guard), lambda: False)
            ev.flow.branch(term_of(taken), lambda: ev.execute(scope, case.body), lambda: from_case(index + 1))

    from_case(0)


class _Matcher:
    def __init__(self, ev: Evaluator, scope: Scope) -> None:
        self.ev, self.scope = ev, scope
        self.captures: dict[str, Ref] = {}

    def accept(self, guard: ast.expr | None) -> Value:
        for name, ref in self.captures.items():
            variables.write(
                self.ev, self.scope, name, variables.assigned(self.ev, self.ev.heap.load(ref), NameError)
            )
        return True if guard is None else lowered(self.ev.condition(self.scope, guard))

    def _capture(self, name: str | None, value: Value) -> Term:
        if name is not None:
            self.ev.heap.write(self.captures.setdefault(name, Ref(tuple)), value)
        return TRUE

    def _all(self, pairs: Sequence[tuple[ast.pattern, Value]]) -> Term:
        return self.ev.flow.and_then(self.test(*pairs[0]), lambda: self._all(pairs[1:])) if pairs else TRUE

    def test(self, pattern: ast.pattern, subject: Value) -> Term:
        ev = self.ev
        match pattern:
            case ast.MatchValue(source):
                return ev.truth(compare(ev, ast.Eq, subject, ev.value(self.scope, source)))
            case ast.MatchSingleton(constant):
                return identical(ev, subject, constant)
            case ast.MatchAs(None, name) | ast.MatchStar(name):
                return self._capture(name, subject)
            case ast.MatchAs(inner, name) if inner is not None:
                return self.ev.flow.and_then(self.test(inner, subject), lambda: self._capture(name, subject))
            case ast.MatchOr([first, *others]):
                misses = logic.negate(self.test(first, subject))
                if others:
                    misses = self.ev.flow.and_then(
                        misses, lambda: logic.negate(self.test(ast.MatchOr(others), subject))
                    )
                return logic.negate(misses)
            case ast.MatchSequence(parts):
                return ev.flow.test_each(merged_collections(ev, subject), partial(self._sequence, parts))
            case ast.MatchMapping():
                return ev.flow.test_each(merged_collections(ev, subject), partial(self._mapping, pattern))
            case ast.MatchClass():
                return ev.flow.test_each(
                    subject, partial(self._instance, pattern, ev.value(self.scope, pattern.cls))
                )
        raise Refusal("this kind of pattern is not modelled")

    def _sequence(self, parts: list[ast.pattern], subject: Value) -> Term:
        cls = class_of(subject)
        if not issubclass(cls, Sequence) or issubclass(cls, str | bytes):
            return FALSE
        require_plain_items(cls)
        found = sequence_of(self.ev, subject)
        items = in_order(self.ev, found) if isinstance(found, Seq) else found
        star = next((at for at, each in enumerate(parts) if isinstance(each, ast.MatchStar)), None)
        return self.ev.flow.and_then(
            has_room(items, len(parts), star),
            lambda: self._all(list(zip(parts, split(self.ev, items, len(parts), star), strict=True))),
        )

    def _mapping(self, pattern: ast.MatchMapping, subject: Value) -> Term:
        ev = self.ev
        if not hasattr(class_of(subject), "keys"):
            return FALSE
        mapping = form_of(ev, subject)
        keys = [ev.value(self.scope, key) for key in pattern.keys]
        if not isinstance(mapping, Keyed) or len(set(keys)) < len(keys):
            raise Refusal("a mapping pattern is modelled for a dict or a Map, with distinct keys")
        found = [look_up(ev, mapping, key) for key in keys]

        def values_match() -> Term:
            rest = mapping
            for key in keys:
                rest = keyed.without_key(ev, rest, key)
            self._capture(pattern.rest, ev.heap.new(rest.as_class(dict)))
            return self._all(
                [(part, value) for part, (_, value) in zip(pattern.patterns, found, strict=True)]
            )

        return self.ev.flow.and_then(logic.all_of(present for present, _ in found), values_match)

    def _instance(self, pattern: ast.MatchClass, cls: Value, subject: Value) -> Term:
        if not isinstance(cls, type):
            raise Refusal("a class pattern needs a class that is known")
        if not attributes.is_instance(self.ev, subject, cls):
            return FALSE
        matches_itself = issubclass(cls, _MATCH_THEMSELVES) and not hasattr(cls, "__match_args__")
        if matches_itself and pattern.patterns and pattern.kwd_attrs:
            raise Refusal(f"a pattern for a {cls.__name__} with both kinds of argument is not modelled")
        if matches_itself and len(pattern.patterns) == 1:
            return self.test(pattern.patterns[0], subject)
        names = [*getattr(cls, "__match_args__", ())[: len(pattern.patterns)], *pattern.kwd_attrs]
        parts = [*pattern.patterns, *pattern.kwd_patterns]
        if len(set(names)) != len(parts):
            self.ev.flow.fail(TypeError)
        values = []
        with self.ev.flow.refusing(AttributeError, "a property that a pattern finds missing is not modelled"):
            for name in names:
                if not attributes.exists(self.ev, subject, name):
                    return FALSE
                # In a plain run, a property that raises AttributeError only makes the pattern fail.
                values.append(self.ev.flow.doubting(partial(self.ev.attribute, subject, name)))
        return self._all(list(zip(parts, values, strict=True)))
