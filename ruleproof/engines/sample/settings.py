"""The one place that configures Hypothesis."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants


def quiet_settings(examples: int, **others: Any) -> settings:
    """Turn off the database, the clock and printing, so that the seed alone decides a run."""
    return settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        report_multiple_bugs=False,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
        **others,
    )


@contextmanager
def without_local_constants() -> Iterator[None]:
    """Hypothesis also draws the literals of each loaded module that is not installed. No option stops that.

    They include the toolkit's own in a checkout but not from a wheel, so one seed would give two runs.
    """
    gather, providers._get_local_constants = providers._get_local_constants, Constants
    providers.CONSTANTS_CACHE.cache.clear()
    try:
        yield
    finally:
        providers._get_local_constants = gather
        providers.CONSTANTS_CACHE.cache.clear()
