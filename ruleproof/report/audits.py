"""What audits have confirmed, in words."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ruleproof.verdicts import Audit

_SINGULARS = {"branches": "branch", "queries": "query", "quantified queries": "quantified query"}


def _counted(counts: Mapping[str, int]) -> str:
    return ", ".join(
        f"{count:,} {name if count != 1 else _SINGULARS.get(name, name.removesuffix('s'))}"
        for name, count in sorted(counts.items())
    )


def audit_lines(audit: Audit) -> Iterator[str]:
    """A disagreement itself is the result's reason."""
    if audit.disagreement is None:
        yield f"audit: confirmed {_counted(audit.confirmed) or 'nothing'}"
        if audit.unconfirmed:
            yield f"audit: left unconfirmed {_counted(audit.unconfirmed)}"
        yield from (f"audit: {each}" for each in audit.problems)
    elif audit.saved:
        yield f"please report it, with the file {audit.saved}"


def audit_summary(audits: Sequence[Audit]) -> str:
    if not audits:
        return ""
    agreeing = [each for each in audits if each.disagreement is None]
    confirmed = [each for each in agreeing if each.confirmed]
    whole = sum(not (each.unconfirmed or each.problems) for each in confirmed)
    counts = {
        "confirmed in full": whole,
        "confirmed in part": len(confirmed) - whole,
        "not confirmed": len(agreeing) - len(confirmed),
    }
    parts = [f"{count} {words}" for words, count in counts.items() if count]
    wrong = len(audits) - len(agreeing)
    return f"Audit: {', '.join([*parts, f'{wrong} contradicted' if wrong else 'no disagreement'])}\n"
