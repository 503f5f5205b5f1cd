"""Implements `ruleproof.load`, which gives a spec at other constants for use from Python."""

from __future__ import annotations

from collections.abc import Mapping
from types import ModuleType, SimpleNamespace
from typing import Any

from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.project.loading.constants import require_declared
from ruleproof.project.loading.loader import Checking, Spec, open_spec
from ruleproof.project.loading.targets import Target, resolve
from ruleproof.project.loading.vdm_specs import is_vdm


def open_target(target: Target, constants: Mapping[str, object], checking: Checking) -> Spec:
    """The target's project with its modules loaded, refusing constants that they do not declare."""
    spec = open_spec(target.root, constants, checking)
    require_declared(constants, spec.constants_in(target.modules))
    return spec


def _public_names(modules: list[ModuleType]) -> dict[str, Any]:
    """Where two modules define one name, the earlier wins: the rules, not a fault's variant of them."""
    pairs = [pair for each in modules[::-1] for pair in vars(each).items() if pair[0][0] != "_"]
    # Imported modules come first, so that any other value of the same name replaces them.
    return dict(sorted(pairs, key=lambda pair: not isinstance(pair[1], ModuleType)))


def load_namespace(text: str, constants: Mapping[str, object]) -> Any:
    target = resolve(text)
    spec = open_target(target, constants, Checking.ICONTRACT)
    modules = [spec.module(name) for name in target.modules]
    names = _public_names(modules)
    if target.name is not None:
        if target.name not in names:
            raise RuleproofError(f"{text}: there is no {target.name}. {suggestion(target.name, names)}")
        return names[target.name]
    if text.endswith(".py") or is_vdm(target.modules[0]):
        return modules[0]
    tops = {name.partition(".")[0] for name in target.modules}
    return SimpleNamespace(**{**names, **{top: spec.module(top) for top in tops}})
