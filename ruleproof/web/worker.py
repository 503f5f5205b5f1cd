"""A worker process: calls functions for the server, and ends the moment the server does.

Calls come pickled. Answers go back as JSON, so that the server never builds an object of a spec.
"""

from __future__ import annotations

import contextlib
import gc
import json
import os
import pickle
import queue
import sys
import threading
from collections.abc import Callable
from typing import Any, BinaryIO

import ruleproof.web.sittings  # noqa: F401  (Loaded before the heap is frozen.)
from ruleproof.language.errors import RuleproofError
from ruleproof.runtime.failures import describe
from ruleproof.web import limits

_FRAMES = 5000


def _read(requests: BinaryIO, calls: queue.SimpleQueue[bytes]) -> None:
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        os._exit(0)


def _restrain(memory: int) -> None:
    """As far as the system lets it."""
    with contextlib.suppress(ImportError, OSError, ValueError):
        if memory:
            import resource

            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))


def _answer(call: bytes, send: Callable[[str, Any], None]) -> None:
    try:
        function, arguments, reports = pickle.loads(call)
        send("answer", function(*arguments, *[lambda news: send("news", news)] * reports))
    except RuleproofError as error:
        send("refusal", str(error))
    except BaseException as error:
        send("refusal", f"the spec's own code failed: {describe(error)}")


def main(memory: int) -> None:
    # The pipes move to other descriptors, so that a spec that prints or reads cannot disturb them.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(kind: str, value: Any) -> None:
        if len(text := json.dumps([kind, value], default=str, allow_nan=False)) >= limits.ANSWER_BYTES:
            raise RuleproofError(f"the answer is larger than {limits.ANSWER_BYTES >> 20} MB")
        answers.write(f"{text}\n".encode())
        answers.flush()

    _restrain(memory)
    sys.setrecursionlimit(_FRAMES)
    gc.freeze()
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read, args=(requests, calls), daemon=True).start()
    while True:
        _answer(calls.get(), send)
