"""python -m benchmarks.corpus FOLDER [SECONDS]: `verify` beside CrossHair on the Python-by-Contract Corpus.

FOLDER holds the package `python_by_contract_corpus`, which is other people's work and is not kept here.
Each tool gets SECONDS for a claim; `verify` has half of that to prove and half to test. A recorded bug is
found if a claim is refuted in its file and not in the right version. A refutation in a right version is a
false alarm unless the call that it reports, run as plain Python, meets its preconditions and fails.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.peers import ENVIRONMENT, crosshair_python

ROOT = Path(__file__).parent.parent
MODELS = ROOT / "benchmarks" / "models"
PACKAGE = "python_by_contract_corpus"
_LIST_CALLERS = """
import pathlib, sys
from ruleproof.project.claims.callers import callers_in
from ruleproof.project.loading.loader import open_spec
print(*callers_in(open_spec(pathlib.Path(sys.argv[1]), {}).module(sys.argv[2])))
"""


class Answer(NamedTuple):
    verdict: str
    call: str = ""
    """Statements that end in a call of `claim`."""
    error: str = ""
    is_of_a_caller: bool = False


class Corpus:
    def __init__(self, folder: Path, seconds: float) -> None:
        self.folder, self.seconds = folder, seconds
        self.right = sorted((folder / PACKAGE / "correct").glob("*/**/[a-z]*.py"))
        self.wrong = sorted((folder / PACKAGE / "incorrect_from_recorded").glob("*/**/[a-z]*.py"))
        self._environment = {**os.environ, "PYTHONPATH": f"{folder}{os.pathsep}{ROOT}"}
        self._environment["PYTHONDONTWRITEBYTECODE"] = "1"

    def right_version(self, wrong: Path) -> Path:
        inside = wrong.parent.relative_to(self.folder / PACKAGE / "incorrect_from_recorded")
        return self.folder / PACKAGE / "correct" / inside.with_suffix(".py")

    def module(self, file: Path) -> str:
        return ".".join(file.relative_to(self.folder).with_suffix("").parts)

    def run(self, *command: object, typed: str = "") -> str:
        with tempfile.TemporaryDirectory() as scratch:
            words = list(map(str, command))
            done = subprocess.run(
                words, cwd=scratch, env=self._environment, input=typed, capture_output=True, text=True
            )
        return done.stdout

    def ours(self, file: Path) -> dict[str, Answer]:
        options = ("--timeout", str(self.seconds / 2), "--jobs", "1", "--no-cache", "--callers")
        output = self.run(sys.executable, "-m", "ruleproof", "verify", file, "--format", "json", *options)
        results = json.loads(output or "{}").get("results", ())
        added = self.run(sys.executable, "-c", _LIST_CALLERS, self.folder, self.module(file)).split()
        return {x["subject"]: _answer_in(x)._replace(is_of_a_caller=x["subject"] in added) for x in results}

    def theirs(self, file: Path, subject: str) -> Answer:
        """Its answers do not depend on this project's code, so they are kept with its environment."""
        key = hashlib.sha256(file.read_bytes() + f"{subject} {self.seconds:.1f}".encode()).hexdigest()
        if not (kept := ENVIRONMENT / f"answer-{key}").exists():
            side = MODELS / "crosshair_side.py"
            kept.write_text(
                self.run(crosshair_python(), "-P", side, self.module(file), subject, self.seconds)
            )
        *messages, verdict = kept.read_text().splitlines() or ["unknown"]
        found = re.search(
            r"when calling \w+(\(.*?\))(?: \(which| with crosshair|$)", "\n".join(messages), re.M
        )
        return Answer(
            verdict if verdict in ("proved", "refuted") else "unknown", f"claim{found[1]}" if found else ""
        )

    def is_fair(self, file: Path, subject: str, answer: Answer) -> bool:
        script = MODELS / "reproduce.py"
        return (
            self.run(crosshair_python(), script, self.module(file), subject, typed=answer.call) == "fails\n"
        )


def _answer_in(result: Mapping[str, Any]) -> Answer:
    if (example := result["counterexample"]) is None:
        return Answer(result["verdict"], error=result["reason"] or "")
    lines = example["calls"] or [f"{name} = {text}" for name, text in example["arguments"].items()]
    call = "\n".join([*lines, f"claim({', '.join(example['arguments'])})"])
    return Answer(result["verdict"], call, example["error"])


def _refuted(answers: Mapping[str, Answer]) -> set[str]:
    return {subject for subject, each in answers.items() if each.verdict == "refuted"}


def _each(action: Callable[[Any], Any], items: Iterable[Any]) -> dict[Any, Any]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(listed := list(items), pool.map(action, listed), strict=True))


def _report(title: str, corpus: Corpus, answers: Mapping[Path, Mapping[str, Answer]]) -> None:
    print(f"\n{title}")
    alarms = 0
    for file in corpus.right:
        for subject, each in answers[file].items():
            if each.verdict == "refuted":
                alarms += not (is_fair := corpus.is_fair(file, subject, each))
                call = "; ".join(each.call.splitlines())
                print(f"  {'fair' if is_fair else 'FALSE ALARM'}: {file.stem}.{subject}: {call}"[:240])
            elif each.error and each.verdict in ("unknown", "unsupported"):
                print(f"  {each.verdict}: {file.stem}.{subject}: {each.error}"[:240])
    missed = [
        x for x in corpus.wrong if not _refuted(answers[x]) - _refuted(answers[corpus.right_version(x)])
    ]
    counts = Counter(each.verdict for file in corpus.right for each in answers[file].values())
    print(f"  missed: {', '.join(each.stem for each in missed)}")
    print(f"  right programs: {counts.total()} claims, {dict(counts.most_common())}, {alarms} false alarms")
    print(f"  bugs found: {len(corpus.wrong) - len(missed)} of {len(corpus.wrong)}", flush=True)


def main(folder: Path, seconds: float) -> None:
    if not (folder / PACKAGE).is_dir():
        print(f"The corpus is left out, since {folder} has no {PACKAGE}.")
        return
    crosshair_python()
    corpus = Corpus(folder.resolve(), seconds)
    files = [*corpus.right, *corpus.wrong]
    wider = _each(corpus.ours, files)
    claims = {x: [name for name, each in wider[x].items() if not each.is_of_a_caller] for x in files}
    _report("verify", corpus, {x: {name: wider[x][name] for name in claims[x]} for x in files})
    _report("verify --callers", corpus, wider)
    found = _each(lambda pair: corpus.theirs(*pair), ((x, name) for x in files for name in claims[x]))
    _report("CrossHair", corpus, {x: {name: found[x, name] for name in claims[x]} for x in files})


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]) if sys.argv[2:] else 10)
