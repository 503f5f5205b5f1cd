"""Writing to a log changes nothing that a claim can see."""

from __future__ import annotations

import logging

from ruleproof.project.literals import ANY_LOGGER
from ruleproof.symbolic.library.registry import method, models


def _ignored(
    ev: object, message: object, /, *values: object, exc_info: object = None, stacklevel: object = 1
) -> None:
    pass


for _level in ("debug", "info", "warning", "error", "exception", "critical"):
    method(_level, logging.Logger, logging.RootLogger)(_ignored)
    models(getattr(logging, _level))(_ignored)
models(logging.getLogger)(lambda ev, name=None: ANY_LOGGER)
