"""CrossHair and public data, in a virtual environment of their own so that they add nothing to ours."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

ENVIRONMENT = Path(__file__).parent.parent / ".venv" / "crosshair"
PINNED = (
    *("crosshair-tool==0.0.118", "icontract==2.7.3", "annotated-types==0.8.0", "z3-solver==5.5.0.0"),
    "regex==2026.12.32",
)
DATA = "human-eval==1.0.3"


def crosshair_python() -> Path:
    python, ready = ENVIRONMENT / "bin" / "python", ENVIRONMENT / ".ready"
    if not ready.exists() or ready.read_text() != repr((PINNED, DATA)):
        subprocess.run([sys.executable, "-m", "venv", "--clear", ENVIRONMENT], check=True)
        for packages in (PINNED, ("--no-deps", DATA)):
            install = [str(python), "-m", "pip", "install", "-q", "--disable-pip-version-check"]
            subprocess.run([*install, *packages], check=True)
        ready.write_text(repr((PINNED, DATA)))
    return python
