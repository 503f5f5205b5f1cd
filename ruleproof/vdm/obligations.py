"""A claim as a proof obligation in the spec's own text, followed by the definitions that it uses."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ruleproof.graphs import reachable
from ruleproof.vdm.syntax.source import blanked
from ruleproof.vdm.syntax.tree import Node, Position, Token
from ruleproof.vdm.translation import Reading
from ruleproof.vdm.types.effects import Effects, field_names, initial_value, is_implicit, written_fields
from ruleproof.vdm.types.model import VOID, Basic
from ruleproof.vdm.types.modules import Definition, Module, bound_names
from ruleproof.vdm.types.resolution import Resolver, Signature, type_variables

_MOST_DEFINITIONS = 12
_OPEN_ENDED = ("implies", "iff", "disjunction", "let", "let_be", "if", "forall", "exists", "exists1", "iota")


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _under(head: str, binds: Sequence[str], tail: str, body: list[str]) -> list[str]:
    return [f"{head} {', '.join(binds)} {tail}", *_indented(body)] if binds else body


def _conjunct(node: Node) -> str:
    """A phrase that reaches as far as it can is closed off, even at the end of another."""
    is_open = any(each.kind in _OPEN_ENDED and each.span[1] == node.span[1] for each in node.walk())
    return f"({node.text})" if is_open else node.text


def _joined(word: str, parts: Sequence[str]) -> list[str]:
    return [f"{word} {each}" if at else each for at, each in enumerate(parts)] or ["true"]


def _as_written(node: Node) -> list[str]:
    start, end = node.span
    margin = blanked(node.source[node.source.rfind("\n", 0, start) + 1 : start])
    lines = (each.rstrip() for each in (margin + node.source[start:end]).split("\n"))
    return textwrap.dedent("\n".join(filter(None, lines))).split("\n")


class Obligations:
    def __init__(self, reading: Reading) -> None:
        self._modules = reading.modules
        self._resolver, self._effects = Resolver(self._modules), Effects(self._modules)

    def of_subject(self, at: Position, title: str, machine: str | None = None) -> list[str]:
        """That of the routine or the trace at this place. With a machine, in the states of that."""
        for module, trace in self._modules.traces:
            if trace.at == at:
                runs = [f"forall run in set runs({trace.name}) &", "  run does not fail"]
                return self._with_definitions(runs, module, trace.parsed(), [f"{trace.name} :"])
        [definition] = (x for x in self._modules.definitions if x.node.at == at and x.kind != "type")
        lines = self._of_routine(definition, title, machine)
        return self._with_definitions(lines, definition.module, definition.node)

    def of_start(self) -> list[str]:
        """That the initial states are of their types."""
        lines = []
        for module, state in ((each, each.state) for each in self._modules.own if each.state):
            if (value := initial_value(state.node)) is not None:
                made = value.text or f"mk_{state.name}({', '.join(each.text for each in value.parts[1:])})"
                own = [f"is_({made}, {state.name})"]
            else:
                own = [
                    f"exists s : {state.name} & {f'init_{state.name}(s)' if state.node.parts[3] else 'true'}"
                ]
            lines += self._with_definitions(own, module, state.node)
        return lines

    def _of_routine(self, definition: Definition, title: str, machine: str | None) -> list[str]:
        node, module = definition.node, definition.module
        signature = self._resolver.signature(node, module, {x: Basic(x) for x in type_variables(node)})
        patterns = [self._named(each.pattern, at) for at, each in enumerate(signature.parameters, 1)]
        binds = [f"{text} : {each.type}" for text, each in zip(patterns, signature.parameters, strict=True)]
        name, _, given = title.partition("[")
        variables = ", ".join(type_variables(node))
        left, call = iter(patterns), f"{name}[{variables}]" if variables else name
        for group in signature.groups:
            call += f"({', '.join(islice(left, len(group)))})"

        own = {token.text for each in signature.parameters for token in bound_names(each.pattern)}
        own |= {name for name, _ in signature.results}
        state = module.state if definition.kind == "operation" else None
        fields = [each for each in field_names(module) if each not in own] if state else []
        whole = state and f"mk_{state.name}({', '.join(self._fields(state, own))})"
        if state is not None:
            binds.append(f"{whole} in set reachable({machine})" if machine else f"{whole} : {state.name}")
        elif definition in self._effects.readers:
            binds += (f"{each.state.name} : {each.state.name}" for each in self._modules.own if each.state)

        _, pre, post, errors, measure = signature.clauses.parts
        premise, demands = self._conditions(pre, post, errors, fields)
        named = [f"{name} : {type_}" for name, type_ in signature.results]
        if is_implicit(node):
            kept = (each for each in fields if each not in written_fields(node, module))
            demands += (f"{each} = {each}~" for each in kept)
            after = [f"{whole} : {state.name}"] if state else []
            body = _under("exists", named + after, "&", _joined("and", demands))
        else:
            demands += (f"is_({name}, {type_})" for name, type_ in signature.results)
            demands += [f"is_({whole}, {state.name})"] if state else []
            after = [f"{whole} = {state.name}"] if state else []
            note = f"in  -- {state.name} is the state after the call" if state else "in"
            body = _under("let", [f"{_results(signature)} = {call}", *after], note, _joined("and", demands))
        if olds := [f"{each}~ = {each}" for each in fields if any(f"{each}~" in line for line in body)]:
            body = [f"let {', '.join(olds)} in", *body]
        if measure is not None:
            body.append(f"-- and the measure, {measure.parts[0].text}, falls with each recursive call")
        lines = _under("forall", binds, "&", [premise, "=>", *_indented(body)] if premise else body)
        return [f"-- with {given[:-1]} for {variables}"] * bool(given) + lines

    @staticmethod
    def _named(pattern: Node, number: int) -> str:
        """What the pattern ignores needs a name, since the pattern is also the argument of the call."""
        text, start = pattern.source[slice(*pattern.span)], pattern.span[0]
        ignored = [each.span[0] - start for each in pattern.walk() if each.kind == "any_pattern"]
        for count, at in reversed(list(enumerate(ignored, 1))):
            text = f"{text[:at]}any{number}{f'_{count}' * (len(ignored) > 1)}{text[at + 1 :]}"
        return " ".join(text.split())

    @staticmethod
    def _fields(state: Definition, hidden: set[str]) -> Iterator[str]:
        for number, field in enumerate(state.node.parts[1].parts, 1):
            name = field.parts[0].text if field.parts[0] else f"field{number}"
            yield f"{name}'" if name in hidden else name

    @staticmethod
    def _conditions(
        pre: Node | None, post: Node | None, errors: Node | None, fields: Sequence[str]
    ) -> tuple[str | None, list[str]]:
        if errors is None:
            return _conjunct(pre.parts[0]) if pre else None, [_conjunct(post.parts[0])] if post else []
        cases = [(pre and pre.parts[0], post and post.parts[0]), *(each.parts[1:] for each in errors.parts)]

        def before(test: Node | None) -> str:
            olds = ", ".join(
                f"{each} = {each}~" for each in (test.mentions() if test else ()) if each in fields
            )
            return "true" if test is None else f"(let {olds} in {test.text})" if olds else _conjunct(test)

        outcomes = (f"{before(test)} and {_conjunct(effect) if effect else 'true'}" for test, effect in cases)
        enabled = " or ".join(_conjunct(test) if test else "true" for test, _ in cases)
        return f"({enabled})", [f"({' or '.join(outcomes)})"]

    def _with_definitions(
        self, lines: list[str], module: Module, node: Node, heading: Sequence[str] = ()
    ) -> list[str]:
        used = reachable([(module, node)], lambda each: [(x.module, x.node) for x in self._used(*each)])
        texts = [line for _, each in islice(used, _MOST_DEFINITIONS) for line in _as_written(each)]
        return [*lines, "", "where", *_indented([*heading, *texts])]

    def _used(self, module: Module, node: Node) -> Iterator[Definition]:
        own = {each.parts[0].text for each in node.walk() if each.kind == "name_pattern"}
        found = [module.state] if node.kind.endswith("_operation") else []
        for part in node.walk():
            token = part.parts[0] if part.parts else None
            if part.kind == "name" and part.text not in own:
                found += (self._modules.find(part.text, module) or (None, None))[1:]
            elif isinstance(token, Token) and (part.kind == "type_name" or token.kind in ("MK", "IS")):
                text = token.text if part.kind == "type_name" else token.text[len("mk_") :]
                qualifier, _, name = text.rpartition("`")
                found.append(self._modules.named.get(qualifier, module).types.get(name))
        return (each for each in found if each is not None and not each.module.is_library)


def _results(signature: Signature) -> str:
    names = [name for name, _ in signature.results]
    return "-" if signature.result == VOID else names[0] if len(names) == 1 else f"mk_({', '.join(names)})"
