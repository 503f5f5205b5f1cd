"""What the fork server loads ahead of the workers, so that it is loaded once and not by each of them.

The imports are inside the functions, because the command reads this module before it has loaded anything.
"""

# ruff: noqa: F401

from __future__ import annotations


def load_driver() -> None:
    import ruleproof.driver.deciding.dispatch


def load_prover() -> None:
    load_driver()
    import ruleproof.driver.deciding.functions
    import ruleproof.engines.prove.functions


def load_tester() -> None:
    load_driver()
    import ruleproof.driver.deciding.functions
    import ruleproof.engines.sample.functions


def load_sampler() -> None:
    load_tester()
    import ruleproof.engines.sample.long_runs
    import ruleproof.engines.sample.stateful


def load_explorer() -> None:
    from ruleproof.engines.explore.store import kernels_for

    kernels_for(1, False)  # Most states fit in one word. The kernels compile while the rest is imported.
    load_driver()
    import ruleproof.engines.explore.search


FOR_COMMAND = {"verify": load_prover, "prove": load_prover, "check": load_explorer, "test": load_sampler}
