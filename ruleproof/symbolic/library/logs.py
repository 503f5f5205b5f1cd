"""Writing to a log changes nothing that a claim can see."""

from __future__ import annotations

import logging

from ruleproof.symbolic.library.registry import method, models

for _level in ("debug", "info", "warning", "error", "exception", "critical"):
    method(_level, logging.Logger, logging.RootLogger)(lambda ev, logger, message, /, *values: None)
    models(getattr(logging, _level))(lambda ev, message, /, *values: None)
