"""The connection to a Dask cluster. Dask is imported here, and only when an address is given."""

from __future__ import annotations

import logging
from typing import Any

from ruleproof.language.errors import RuleproofError

_CONNECTION_SECONDS = 10


def _version() -> str:
    from importlib.metadata import version

    return version("ruleproof")


def connected(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise RuleproofError("--scheduler needs Dask: pip install 'ruleproof[cluster]'") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECTION_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        raise RuleproofError(f"--scheduler {address}: cannot connect: {error}") from None
    try:
        _check_workers(client, address)
    except RuleproofError:
        client.close()  # type: ignore[no-untyped-call]
        raise
    return client


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_CONNECTION_SECONDS)
        versions = client.run(_version)
    except TimeoutError:
        raise RuleproofError(f"--scheduler {address}: it has no workers") from None
    except Exception as error:
        raise RuleproofError(f"--scheduler {address}: a worker cannot run Ruleproof: {error}") from None
    for worker, version in versions.items():
        if version != _version():
            raise RuleproofError(f"the worker {worker} has Ruleproof {version}, and this is {_version()}")
