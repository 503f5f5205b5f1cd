"""What an operation or a statement may not write."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.syntax.tree import Token, VdmError
from ruleproof.vdm.translate.context import Context


def not_assignable(token: Token) -> VdmError:
    return token.error(f"{token.text} cannot be assigned: only `dcl` variables and writable state can")


def forbidden_write(name: str) -> Code:
    return code.undefined(f"{name} is written, which `pure` or the `ext` clause of a caller forbids")


def kept(cx: Context, written: Collection[str], before: Code, after: Code) -> list[Code]:
    """The frame condition: all of the state stays as it is, but for these fields of the module's own."""

    def unwritten(state: Code) -> Iterator[Code]:
        if (world := cx.program.world) is not None and world is not cx.state:
            yield from (state.dot(each.python) for each in world.fields if each.name != cx.module.name)
        if cx.state is not None and (own := cx.part_of(state)) is not None:
            yield from (own.dot(each.python) for each in cx.state.fields if each.name not in written)

    return [code.infix(new, "==", old) for new, old in zip(unwritten(after), unwritten(before), strict=True)]
