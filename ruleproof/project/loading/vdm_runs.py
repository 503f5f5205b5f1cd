"""Evaluates expressions in a VDM-SL spec, under the monitor."""

from __future__ import annotations

import contextlib
import itertools
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from ruleproof.declarations.types.vdm_values import Mark, written
from ruleproof.exhaustion import is_out_of_memory
from ruleproof.language.errors import NotExecutable, RuleproofError
from ruleproof.project.loading.loader import Checking, Spec
from ruleproof.project.loading.vdm_specs import Translated, read_all, translated_as
from ruleproof.runtime import monitor
from ruleproof.runtime.failures import describe
from ruleproof.vdm.dialogue import Dialogue
from ruleproof.vdm.translation import Request, Translation

_NUMBERS = itertools.count()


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
            yield _evaluated(text, names[name], now, [self.spec])


class Session:
    """As `Console`, for expressions that come one by one. One that fails leaves the state as it was."""

    def __init__(self, paths: Sequence[Path], module: str | None, constants: dict[str, object]) -> None:
        self._root, self._contents = paths[0].parent, read_all(paths)
        files = {str(path): content for path, content in self._contents.items()}
        self._dialogue = Dialogue(files, Request(settable=frozenset(constants), module=module))
        self._loader = Spec(self._root, constants, Checking.MONITOR)
        self._specs: list[Translated] = []
        self._module: ModuleType | None = None
        self.translation = self._dialogue.translated(None)
        self._start = self._loaded(self.translation)[self.translation.start]
        self._now = self._start()

    def _loaded(self, translation: Translation) -> dict[str, Any]:
        name = f"session_{next(_NUMBERS)}"
        self._specs.append(spec := Translated(str(self._root / f"{name}.py"), self._contents, translation))
        with contextlib.redirect_stdout(sys.stderr):
            self._module = self._loader.translation(name, spec, self._module)
        self._dialogue.note_loaded()
        return vars(self._module)

    def defines(self, name: str) -> bool:
        return self._dialogue.defines(name)

    def evaluate(self, expression: str, title: str = "expression") -> Evaluation:
        """Raises `RuleproofError` if it cannot be translated."""
        translation, now = self._dialogue.translated(expression, title), list(self._now)
        found = _evaluated(
            expression, self._loaded(translation)[translation.expressions[0]], now, self._specs
        )
        self._now = self._now if found.error else now
        return found

    def state(self) -> Evaluation:
        if self._dialogue.state is None:
            raise RuleproofError("this module has no state")
        return self.evaluate(self._dialogue.state)

    def restart(self) -> None:
        self._now = self._start()

    def enter(self, module: str) -> None:
        self._dialogue.enter(module)


def _evaluated(
    text: str, function: Callable[..., object], now: object, specs: list[Translated]
) -> Evaluation:
    try:
        with contextlib.redirect_stdout(sys.stderr):
            value = monitor.monitored(function, now)
        return Evaluation(text, "()" if value is Mark.unset else written(value))
    except (Exception, NotExecutable) as error:
        message = describe(error)
        for spec in specs:
            message = spec.in_own_words(message)
        return Evaluation(text, None, message, isinstance(error, NotExecutable) or is_out_of_memory(error))
