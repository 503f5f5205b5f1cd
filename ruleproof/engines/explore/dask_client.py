"""The connection to a Dask cluster. Dask is imported here, and only when an address is given."""

from __future__ import annotations

import logging
from typing import Any

from ruleproof.language.errors import RuleproofError

_FOR_CONNECTING = 10


def _version() -> str:
    from importlib.metadata import version

    return version("ruleproof")


def connected(address: str) -> Any:
    """A client whose workers all have this version of Ruleproof."""
    try:
        from distributed import Client
    except ImportError:
        raise RuleproofError("--scheduler needs Dask: pip install 'ruleproof[cluster]'") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_FOR_CONNECTING, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        raise RuleproofError(f"--scheduler {address}: cannot connect: {error}") from None
    try:
        client.wait_for_workers(1, timeout=_FOR_CONNECTING)
        versions = client.run(_version)
    except Exception as error:
        client.close()  # type: ignore[no-untyped-call]
        why = (
            "it has no workers"
            if isinstance(error, TimeoutError)
            else f"a worker cannot run Ruleproof: {error}"
        )
        raise RuleproofError(f"--scheduler {address}: {why}") from None
    for worker, version in versions.items():
        if version != _version():
            client.close()  # type: ignore[no-untyped-call]
            raise RuleproofError(f"the worker {worker} has Ruleproof {version}, and this is {_version()}")
    return client
