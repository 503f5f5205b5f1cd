"""In a worker: what is shown of a VDM-SL spec, in that language's names and notation."""

from __future__ import annotations

from typing import Any, TypeVar

from ruleproof.driver.source_map import SourceMap
from ruleproof.driver.tasks import Address
from ruleproof.project.loading.vdm_specs import is_vdm, translated

T = TypeVar("T")


def _retold(told: SourceMap, shown: Any) -> Any:
    if isinstance(shown, list):
        return [_retold(told, each) for each in shown]
    if not isinstance(shown, dict):
        return shown
    new = {key: each if key == "arguments" else _retold(told, each) for key, each in shown.items()}
    for key in shown.keys() & {"operation", "name", "subject"}:
        new["title"] = told.subjects[shown[key]].title if shown[key] in told.subjects else shown[key]
    if "arguments" in shown:
        new["text"] = f"{new['title']}({', '.join(map(told.value, shown['arguments'].values()))})"
    if "path" in shown:
        new |= {key: told.value(shown[key]) for key in shown.keys() & {"value", "was"}}
        new |= {key: list(map(told.value, shown[key])) for key in shown.keys() & {"added", "removed"}}
    return new | {key: told.spec.with_vdm_places(shown[key]) for key in ("error", "detail") if shown.get(key)}


def retold(address: Address, shown: T) -> T:
    """Steps keep their operations and arguments as they are, since they come back."""
    if not is_vdm(address.claim.module):
        return shown
    told = SourceMap(translated(address.root, address.claim.module, address.overrides))
    return _retold(told, shown)  # type: ignore[no-any-return]
