"""`import` and `eval`."""

from __future__ import annotations

import io
import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from ruleproof.cli import options as shared
from ruleproof.cli.options import Format, destination
from ruleproof.cli.streams import use_utf8
from ruleproof.driver.judging import Standing
from ruleproof.driver.tasks import DEFAULT_TIMEOUT
from ruleproof.driver.workers.deep_stack import on_a_deep_stack
from ruleproof.escaping import printable
from ruleproof.files import write_whole
from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading.constants import parse_assignments
from ruleproof.project.loading.vdm_specs import is_vdm_file, print_remarks, read_all

Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...", help="The files of one VDM-SL spec, or its folder.", show_default=False
    ),
]


def _resolved(files: list[Path]) -> list[Path]:
    for file in files:
        is_vdm_file(file)  # It refuses the other dialects.
    return [each.resolve() for each in files]


def import_(
    files: Files,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="OUT", help="A .py file, or a folder.", show_default="standard output"
        ),
    ] = None,
    operations: shared.Operations = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a file that has been edited.")] = False,
) -> None:
    """Translate a VDM-SL spec into one Python module."""
    from ruleproof.vdm.translation import Request, translate

    paths = _resolved(files)
    contents = {str(path): content for path, content in read_all(paths).items()}
    translation = translate(contents, Request(shared.listed(operations)))
    print_remarks(translation)
    if output is None:
        use_utf8(newline="\n")
        sys.stdout.write(translation.text)
        return
    file = output if output.suffix == ".py" and not output.is_dir() else output / _file_name(paths)
    try:
        if file.exists() and not force and file.read_bytes() not in (b"", translation.text.encode()):
            raise RuleproofError(f"{file} exists, and differs from this translation; --force replaces it")
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, translation.text.encode())
    except OSError as error:
        raise RuleproofError(f"cannot write {file}: {error.strerror}") from None
    print(f"wrote {printable(str(file))}")


def _file_name(paths: list[Path]) -> str:
    """Returns a name that Python can import, and that `verify` does not take for a test."""
    from ruleproof.project.loading.targets import may_be_spec
    from ruleproof.vdm.python.names import RESERVED, identifier

    stem = identifier(re.sub(r"\W", "_", paths[0].stem if len(paths) == 1 else paths[0].parent.name))
    is_taken = stem in {*RESERVED, *sys.stdlib_module_names, "ruleproof", "icontract"}
    return f"{stem}.py" if may_be_spec(f"{stem}.py") and not is_taken else f"vdm_{stem}.py"


def eval_(
    files: Files,
    expressions: Annotated[
        list[str] | None,
        typer.Option(
            "--expression",
            "-e",
            metavar="EXPR",
            help="What to evaluate. Repeatable.",
            show_default="a prompt",
        ),
    ] = None,
    module: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The module whose names it uses.", show_default="the first"),
    ] = None,
    constants: shared.Constants = None,
    form: shared.OutputFormat = Format.TEXT,
    output: shared.OutputFile = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The time for all of -e, or for each line.")
    ] = DEFAULT_TIMEOUT,
) -> None:
    """Evaluate VDM-SL expressions in order, one result a line."""
    from ruleproof.cli import prompt
    from ruleproof.project.loading.vdm_runs import Console, Evaluation, Session

    limit, done = shared.seconds(timeout), list[Evaluation]()
    paths, overrides = _resolved(files), parse_assignments(constants or ())
    sys.set_int_max_str_digits(0)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # VDM-SL has the same escapes.
    if expressions:
        console = Console(paths, expressions, module, overrides)
        print_remarks(console.spec.translation)
    else:
        session = on_a_deep_stack(lambda: Session(paths, module, overrides)).result()
        print_remarks(session.translation)
    with destination(output) as out:

        def show(evaluations: Iterable[Evaluation]) -> None:
            for each in evaluations:
                done.append(each)
                if form is Format.TEXT:
                    line = printable(each.value or f"error: {each.error}")
                    print(line, file=out if each.value else sys.stderr, flush=True)
                if each.error and expressions:
                    return

        try:
            if expressions:
                on_a_deep_stack(lambda: show(console.evaluations())).result(limit)
            else:
                show(prompt.evaluations(session, limit or DEFAULT_TIMEOUT))
        except TimeoutError:
            print(f"error: not finished after {limit:g} s", file=sys.stderr)
        if form is Format.JSON:
            rows = [
                {"expression": each.expression, "value": each.value, "error": each.error} for each in done
            ]
            print(json.dumps({"schema": 1, "evaluations": rows}), file=out)
    if not expressions and sys.stdin.isatty():
        return
    if any(each.error and not each.is_unsupported for each in done):
        raise typer.Exit(int(Standing.FAILED))
    is_short = len(done) < len(expressions or ()) or any(each.error for each in done)
    raise typer.Exit(int(Standing.SHORT if is_short else Standing.PASSED))
