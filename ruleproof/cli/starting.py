"""`init`."""

from __future__ import annotations

import contextlib
import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from ruleproof.escaping import printable
from ruleproof.files import create
from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading.loader import LAYERS

_TEMPLATE = Path(__file__).parent / "template"
"""Each file has `.txt` after its name, so that no tool takes it for a part of the toolkit."""


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", show_default=False)]) -> None:
    """Write a small project that verifies at once."""
    files = {
        folder / each.relative_to(_TEMPLATE).with_suffix(""): each.read_bytes()
        for each in _TEMPLATE.rglob("*.txt")
    }
    files |= {folder / layer / "__init__.py": b"" for layer in LAYERS}
    if taken := sorted(str(file) for file in files if os.path.lexists(file)):
        raise RuleproofError(f"{', '.join(taken)} would be replaced; name a new folder")
    try:
        with contextlib.ExitStack() as undo:  # A part of the project would stand in the way of another try.
            for file, content in files.items():
                file.parent.mkdir(parents=True, exist_ok=True)
                create(file, content)
                undo.callback(file.unlink)
            undo.pop_all()
    except OSError as error:
        raise RuleproofError(f"cannot write {error.filename or file}: {error.strerror}") from None
    print(printable(f"A project is in {folder}. Next: cd {shlex.quote(str(folder))} && ruleproof verify"))
