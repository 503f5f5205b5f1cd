"""The engines word their reasons for Python. This is what a reader of VDM-SL is told in their place."""

from __future__ import annotations

PHRASES = {
    "; write what it does in plain Python, or pass its result in": "",
    "Fraction.as_integer_ratio is not modelled": "`**` is modelled only for a whole exponent",
    "; write what it does in plain Python": "",
    "only with a generated == on all fields": "only if it has no `eq` and no `:-`",
    "a loop needs a loop_invariant": "a loop needs a @LoopInvariant",
    "searched in CPython": "searched by the interpreter",
    "went back to CPython": "went back to the interpreter",
    "in CPython": "in the interpreter",
}
"""They are replaced in this order."""

GIVEN = (" stays as it is after import", "the recursion stays within Python's recursion limit")
"""The ends of what has to be assumed of Python, and is simply so in VDM-SL."""


def reworded(text: str) -> str:
    for phrase, own in PHRASES.items():
        text = text.replace(phrase, own)
    return text
