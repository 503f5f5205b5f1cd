"""The file with which a user reports a disagreement, and the error for an audit that cannot be made."""

from __future__ import annotations

import hashlib
import importlib.util
import json
import linecache
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ruleproof.driver.tasks import Command, Task
from ruleproof.files import store
from ruleproof.language.errors import RuleproofError
from ruleproof.runtime.failures import short_path
from ruleproof.verdicts import Result

FORMAT, VERSION = "ruleproof-disagreement", 1
FOLDER = Path(".ruleproof", "audits")


def require_auditable(command: Command) -> None:
    if command is Command.TEST:
        raise RuleproofError("`test` makes no proof to audit; use `verify`, `prove` or `check`")
    if importlib.util.find_spec("cvc5") is None:
        raise RuleproofError("an audit needs cvc5: pip install 'ruleproof[audit]'")


def record_of(task: Task, details: Mapping[str, object]) -> str:
    import importlib.metadata
    import platform

    address, options = task.address, task.options
    files = dict.fromkeys([address.open().place.file, *map(str, address.files)])
    record = {
        "format": FORMAT,
        "version": VERSION,
        "versions": {name: importlib.metadata.version(name) for name in ("ruleproof", "z3-solver", "cvc5")},
        "python": platform.python_version(),
        "platform": platform.platform(),
        "command": task.command,
        "claim": address.claim,
        "fault": address.fault,
        "constants": address.constants,
        "options": {name: getattr(options, name) for name in ("seed", "effort", "max_states", "max_depth")},
        **details,
        "sources": {short_path(file): "".join(linecache.getlines(file)) for file in files},
    }
    return json.dumps(record, indent=1, default=repr) + "\n"


def with_record_saved(row: Result) -> Result:
    """The results of one machine have the same record, and so share a file."""
    if row.audit is None or row.audit.record is None:
        return row
    stem = re.sub(r"[^\w.]+", "-", f"{Path(row.file).stem}.{row.subject}")[:100].strip("-.")
    file = FOLDER / f"{stem}.{hashlib.sha256(row.audit.record.encode()).hexdigest()[:8]}.json"
    try:
        store(file, row.audit.record)
    except OSError as error:
        return replace(row, reason=f"{row.reason}; not saved in {FOLDER}: {error.strerror}")
    return replace(row, audit=replace(row.audit, saved=str(file)))
