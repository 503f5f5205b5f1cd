"""What earlier runs have found out about each mutant, so that a run does only what is left.

Each finding is stored with a digest of what it depends on. When that has changed, the input that showed the
mutant is still the first to try. A file that cannot be read is as good as none.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import threading
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ruleproof.driver.cache import FOLDER
from ruleproof.files import store
from ruleproof.mutation.mutants import Mutant
from ruleproof.mutation.outcomes import Comparison, Difference

VERSION = 1


def hashed(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:32]


@dataclass
class Record:
    noticed: list[str] = field(default_factory=list)
    """The key of the job that has noticed it, the reason, and the claim."""
    witness: list[Any] = field(default_factory=list)
    """The name of that job, and its arguments."""
    searched: list[Any] = field(default_factory=list)
    """The key of a search that has found nothing, and its leads."""
    compared: list[Any] = field(default_factory=list)
    """The key of a comparison, those of the jobs at that time, its seconds, and what it found."""
    passed: list[str] = field(default_factory=list)
    """The keys of the jobs that keep their verdicts with the mutant."""


def comparison_from(stored: dict[str, Any]) -> Comparison:
    difference = stored["difference"] and Difference(**stored["difference"])
    bounds, constants = tuple(stored["bounds"]), tuple(stored["constants"])
    return Comparison(stored["reason"], difference, stored["is_same"], bounds, constants)


class Memory:
    """There is one file for each source file and `--set`. Without `is_kept` none is read or written."""

    def __init__(self, constants: Mapping[str, object], *, is_kept: bool) -> None:
        self._constants, self._is_kept = sorted(constants.items()), is_kept
        self._files: dict[Path, dict[str, Record]] = {}
        self._lock = threading.Lock()

    def record_of(self, mutant: Mutant) -> Record:
        file = FOLDER / f"mutants-{hashed(VERSION, mutant.home.file, self._constants)}.json"
        with self._lock:
            if file not in self._files:
                self._files[file] = _read(file) if self._is_kept else {}
            return self._files[file].setdefault(_name_of(mutant), Record())

    def save(self) -> None:
        for file, records in list(self._files.items()) if self._is_kept else ():
            text = json.dumps(
                {name: asdict(each) for name, each in list(records.items()) if each != Record()}
            )
            with contextlib.suppress(OSError):
                store(file, f"{hashed(text)}\n{text}")


def _name_of(mutant: Mutant) -> str:
    """It outlasts edits to other functions. Those to its own change every key as well."""
    return hashed(mutant.function, mutant.before, mutant.original, mutant.replacement, mutant.kind)


def _read(file: Path) -> dict[str, Record]:
    with contextlib.suppress(OSError, ValueError, TypeError):
        checksum, _, text = file.read_text(encoding="ascii").partition("\n")
        if checksum == hashed(text):
            return {name: Record(**each) for name, each in json.loads(text).items()}
    return {}
