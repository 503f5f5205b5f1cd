"""Lets parsing go on after a syntax error, by leaving out the definition that has it.

Layout tells where a definition starts: after a `;`, indented no further than the first of its section.
"""

from __future__ import annotations

from collections.abc import Sequence

from ruleproof.vdm.syntax.tree import Token

_SECTIONS = ("types", "values", "functions", "operations", "state", "TRACES")


def without_definition(tokens: Sequence[Token], index: int) -> list[Token] | None:
    """The tokens without the definition in which the one at `index` is wrong. None if it is in none."""
    heading = _last(tokens, index, (*_SECTIONS, "module"))
    module = _last(tokens, index, ("module",))
    if heading == module or (module >= 0 and _last(tokens, index, ("definitions",)) < module):
        return None
    is_state, first = tokens[heading].kind == "state", tokens[heading + 1]

    def starts_a_definition(at: int) -> bool:
        is_outermost = tokens[at].at.column <= first.at.column and tokens[at - 1].kind == ";"
        return is_outermost and not is_state and tokens[at].kind not in (")", "end")

    def ends_the_section(at: int) -> bool:
        is_last = module >= 0 and tokens[at].kind == "end" and tokens[at + 1].text == tokens[module + 1].text
        return is_last or tokens[at].kind in (*_SECTIONS, "module", "$END")

    starts = [at for at in range(heading + 2, index + 1) if starts_a_definition(at)]
    start = max(starts, default=heading + (not is_state))
    later = range(max(index, start + 1), len(tokens))
    end = next((at for at in later if ends_the_section(at) or starts_a_definition(at)), None)
    return None if end is None else [*tokens[:start], *tokens[end:]]


def _last(tokens: Sequence[Token], index: int, kinds: Sequence[str]) -> int:
    return next((at for at in reversed(range(index)) if tokens[at].kind in kinds), -1)
