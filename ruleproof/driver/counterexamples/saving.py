"""Writes counterexample files."""

from __future__ import annotations

import json
import re
from dataclasses import replace
from pathlib import Path

from ruleproof.driver.tasks import Address
from ruleproof.files import path_from, store
from ruleproof.project.loading.targets import bundled_root
from ruleproof.verdicts import Result

FORMAT, VERSION = "ruleproof-counterexample", 3
"""Version 2 lets an argument refer to an earlier object, and 3 has `calls`. A file has the least it can."""
FOLDER = Path(".ruleproof", "failures")


class CounterexampleSaver:
    """Saves the counterexamples of one run, each under a name of its own."""

    def __init__(self) -> None:
        self._used: set[str] = set()

    def save(self, result: Result, address: Address, goal: tuple[str, str] | None) -> Result:
        example = result.counterexample
        assert example is not None
        parts = [Path(result.file).stem, result.subject, *[result.claim] * bool(goal or address.fault)]
        stem = name = re.sub(r"[^\w.]+", "-", ".".join(parts))[:100].strip("-.")
        while name.lower() in self._used:
            name = f"{stem}.{len(self._used) + len(name) - len(stem)}"
        self._used.add(name.lower())
        record = {
            "format": FORMAT,
            "version": VERSION if example.calls else 2 if example.has_shared_objects else 1,
            "root": None if address.root == bundled_root() else path_from(FOLDER, address.root),
            "claim": address.claim,
            "fault": address.fault,
            "machines": address.machines,
            "constants": result.constants,
            "goal": goal,
            "engine": result.engine,
            "error": example.error,
            "arguments": example.arguments,
            "loop": example.loop,
            "initial": example.initial,
            "trace": [
                {"operation": step.operation, "arguments": step.arguments} for step in example.trace or ()
            ],
        }
        if example.calls:
            record["calls"] = example.calls
        if example.picks:
            record |= {"picks": example.picks, "states": [step.state for step in example.trace or ()]}
        file = FOLDER / f"{name}.json"
        try:
            store(file, json.dumps(record, indent=1) + "\n")
        except OSError as error:
            return replace(
                result,
                reason="; ".join(filter(None, [result.reason, f"not saved in {FOLDER}: {error.strerror}"])),
            )
        return replace(result, saved=str(file))
