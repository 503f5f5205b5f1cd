"""`lsp`."""

from __future__ import annotations

from typing import Annotated

import typer


def lsp(
    stdio: Annotated[bool, typer.Option("--stdio", help="It changes nothing; some editors pass it.")] = False,
) -> None:
    """Serve an editor on standard input and output: verdicts at their lines, and help with VDM-SL."""
    from ruleproof.editor.protocol import serve

    serve()
