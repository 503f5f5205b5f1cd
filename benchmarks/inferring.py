"""python -m benchmarks.inferring [integers | collections | sizes]: how many claims `prove` proves.

The first two suites are loops without annotations, and the last is about data of any size. Every claim
that is counted is true, and only `proved` counts.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

from benchmarks.measuring import measured

ROOT = Path(__file__).parent.parent
SUITES = {
    "integers": ["benchmarks/models/integer_loops.py"],
    "collections": ["tests/unbounded/claims/inferred.py", "benchmarks/models/collection_loops.py"],
    "sizes": ["benchmarks/models/everyday_sizes.py", "benchmarks/models/textbook_sizes.py"],
}


def main(*suites: str) -> None:
    if unknown := set(suites) - SUITES.keys():
        raise SystemExit(f"there is no suite {unknown.pop()}; choose from {', '.join(SUITES)}")
    for suite in suites or SUITES:
        options = ["--no-cache", "--jobs", "1", "--format", "json"]
        cost = measured(
            [sys.executable, "-m", "ruleproof", "prove", *SUITES[suite], *options], ROOT, None, (0, 1, 3)
        )
        verdicts = {each["subject"]: each["verdict"] for each in json.loads(cost.output)["results"]}
        true = {name: verdict for name, verdict in verdicts.items() if "fails_" not in name}
        for name, verdict in verdicts.items():
            if verdict == ("refuted" if name in true else "proved"):
                raise SystemExit(f"{name} is wrongly {verdict}")
        left = {name: verdict for name, verdict in true.items() if verdict != "proved"}
        proved = len(true) - len(left)
        print(f"{suite}: {proved} of {len(true)} proved ({proved / len(true):.0%}), in {cost.seconds:.0f} s")
        for name, verdict in left.items():
            print(f"  {name} is {verdict}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
