"""Evaluates expressions in a VDM-SL spec, under the monitor."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ruleproof.declarations.types.vdm_values import Mark, written
from ruleproof.exhaustion import is_out_of_memory
from ruleproof.language.errors import NotExecutable
from ruleproof.project.loading.loader import Checking, Spec
from ruleproof.project.loading.vdm_specs import read_all, translated_as
from ruleproof.runtime import monitor
from ruleproof.runtime.failures import describe
from ruleproof.vdm.translation import Request


class Evaluation(NamedTuple):
    expression: str
    value: str | None = None
    error: str | None = None
    is_unsupported: bool = False


class Console:
    """Each expression sees the state that those before it have left."""

    def __init__(
        self,
        paths: Sequence[Path],
        expressions: Sequence[str],
        module: str | None,
        constants: dict[str, object],
    ) -> None:
        root, self.expressions = paths[0].parent, expressions
        request = Request((), frozenset(constants), tuple(expressions), module, is_exact=True)
        self.spec = translated_as(root, read_all(paths), request)
        self.loader = Spec(root, constants, Checking.MONITOR)

    def evaluations(self) -> Iterator[Evaluation]:
        translation = self.spec.translation
        with contextlib.redirect_stdout(sys.stderr):
            names = vars(self.loader.translation("console", self.spec))
        now = names[translation.start]()
        for text, name in zip(self.expressions, translation.expressions, strict=True):
            try:
                with contextlib.redirect_stdout(sys.stderr):
                    value = monitor.monitored(names[name], now)
                yield Evaluation(text, "()" if value is Mark.unset else written(value))
            except (Exception, NotExecutable) as error:
                is_unsupported = isinstance(error, NotExecutable) or is_out_of_memory(error)
                yield Evaluation(text, None, self.spec.with_vdm_places(describe(error)), is_unsupported)
