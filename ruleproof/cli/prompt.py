"""`eval` without `-e`: reads an expression, prints its value, and goes on."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator
from functools import partial

from ruleproof.budget import OutOfTime
from ruleproof.driver.workers.deep_stack import on_a_deep_stack
from ruleproof.language.errors import RuleproofError
from ruleproof.mutation.timeouts import Allowance, within
from ruleproof.project.loading.vdm_runs import Evaluation, Session

_HELP = """\
EXPR          evaluate an expression or call an operation; `print EXPR` and `p EXPR` do the same
state         show the state
init          go back to the initial state
module NAME   use the names of this module
quit          leave, as the end of the input does"""


def evaluations(session: Session, seconds: float) -> Iterator[Evaluation]:
    """A word that the spec defines means what the spec says, and is no command."""
    for number, line in enumerate(_lines(), 1):
        word, rest = [*line.split(maxsplit=1), "", ""][:2]
        command, rest = "" if session.defines(word) else word, rest.strip()
        if not word or word.startswith("--"):
            continue
        action: Callable[[], Evaluation | None]
        match command, rest:
            case "quit" | "q" | "exit", "":
                return
            case "help" | "?", "":
                print(_HELP, file=sys.stderr)
                continue
            case "state", "":
                action = session.state
            case "init", "":
                action = session.restart
            case "module", name if name:
                action = partial(session.enter, name)
            case "print" | "p", expression if expression:
                action = partial(session.evaluate, expression.rjust(len(line)), f"line {number}")
            case _:
                action = partial(session.evaluate, line, f"line {number}")
        if (found := _stoppable(action, seconds)) is not None:
            yield found._replace(expression=line.strip())


def _stoppable(action: Callable[[], Evaluation | None], seconds: float) -> Evaluation | None:
    allowance, cause = Allowance(seconds), f"not finished after {seconds:g} s"
    running = on_a_deep_stack(lambda: within(allowance, action))
    try:
        try:
            return running.result()
        except KeyboardInterrupt:
            if not sys.stdin.isatty():
                raise
            allowance.renew(-1)
            cause = "interrupted"
            return running.result()
    except OutOfTime:
        return Evaluation("", None, cause, is_unsupported=True)
    except RuleproofError as error:
        return Evaluation("", None, str(error).replace("\n", "; "))


def _lines() -> Iterator[str]:
    if not sys.stdin.isatty():
        for line in sys.stdin.buffer:
            yield line.decode(sys.stdin.encoding or "utf-8", errors="replace").lstrip("\ufeff").rstrip()
        return
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401  It gives `input` a history and line editing.
    print("Type an expression, or `help`.", file=sys.stderr)
    while True:
        try:
            yield input("> ").rstrip()
        except KeyboardInterrupt:
            print()
        except EOFError:
            print()
            return
