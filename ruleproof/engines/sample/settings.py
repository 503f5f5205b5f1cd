"""The one place that configures Hypothesis."""

from __future__ import annotations

from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, settings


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
