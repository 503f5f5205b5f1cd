"""What is shown of a VDM-SL spec, in that language's names and notation."""

from __future__ import annotations

from typing import Any, TypeVar

from ruleproof.driver.source_map import SourceMap
from ruleproof.driver.tasks import Address
from ruleproof.project.loading.vdm_specs import is_vdm, translated

T = TypeVar("T")


def _converted(source_map: SourceMap, shown: Any) -> Any:
    if isinstance(shown, list):
        return [_converted(source_map, each) for each in shown]
    if not isinstance(shown, dict):
        return shown
    new = {key: each if key == "arguments" else _converted(source_map, each) for key, each in shown.items()}
    for key in shown.keys() & {"operation", "name", "subject"}:
        new["title"] = (
            source_map.subjects[shown[key]].title if shown[key] in source_map.subjects else shown[key]
        )
    if "arguments" in shown:
        new["text"] = f"{new['title']}({', '.join(map(source_map.value, shown['arguments'].values()))})"
    if "path" in shown:
        new |= {key: source_map.value(shown[key]) for key in shown.keys() & {"value", "was"}}
        new |= {key: list(map(source_map.value, shown[key])) for key in shown.keys() & {"added", "removed"}}
    return new | {
        key: source_map.spec.in_own_words(shown[key]) for key in ("error", "detail") if shown.get(key)
    }


def in_vdm_notation(address: Address, shown: T) -> T:
    """Steps keep their operations and arguments in Python's notation, since the page sends them back."""
    if not is_vdm(address.claim.module):
        return shown
    source_map = SourceMap(translated(address.root, address.claim.module, address.overrides))
    return _converted(source_map, shown)  # type: ignore[no-any-return]
