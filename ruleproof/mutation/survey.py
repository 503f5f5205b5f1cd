"""What there is to mutate in some targets, and which claims could notice. It imports the spec."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ruleproof.declarations.sources import Place, source_of
from ruleproof.driver.planning import Job, plan
from ruleproof.driver.tasks import Command, Options
from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.mutation.mutants import Mutant, mutants_of
from ruleproof.mutation.planting import Site
from ruleproof.mutation.reach import Node, Reach, home_of
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.loading.loader import LAYERS, open_spec
from ruleproof.project.loading.targets import Target, may_be_spec, resolve
from ruleproof.project.loading.vdm_specs import is_vdm

_IMPORTS_CONTRACTS = re.compile(rb"\b(icontract|ruleproof)\b")


@dataclass(frozen=True)
class Subject:
    """A function, with its mutants."""

    name: str
    home: Place
    mutants: tuple[Mutant, ...]
    judges: tuple[int, ...] = ()
    """The positions of the jobs that reach it, those that run the least else first."""


@dataclass
class Survey:
    jobs: list[Job] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    """Of each job."""
    code: list[Subject] = field(default_factory=list)
    contracts: list[Subject] = field(default_factory=list)
    """Theorems, and the functions that only state what must hold."""
    unreached: list[Subject] = field(default_factory=list)


def surveyed(targets: Sequence[Target], constants: Mapping[str, object], options: Options) -> Survey:
    targets = list(map(_in_python, targets))
    planned = plan(list(map(_with_its_claims, targets)), Command.VERIFY, constants, options, 1)
    jobs = [job for job in planned if not all(row.expects_refutation for row in job.blanks)]
    survey = Survey(jobs, _sites(jobs))
    judges, code = _reached(survey)
    seen = set()
    for target in targets:
        for module, subject in _subjects(target, constants):
            if subject.home in seen or not subject.mutants:
                continue
            seen.add(subject.home)
            layer = module.partition(".")[0]
            if subject.home not in judges:
                (survey.contracts if layer == "proofs" else survey.unreached).append(subject)
            elif code.get(subject.home, layer == "model" or target.name == subject.name):
                survey.code.append(replace(subject, judges=judges[subject.home]))
            else:
                survey.contracts.append(subject)
    return survey


def _in_python(target: Target) -> Target:
    if not (modules := tuple(each for each in target.modules if not is_vdm(each))):
        raise RuleproofError(
            f"{target.text}: mutate changes Python; `ruleproof import` translates VDM-SL to it"
        )
    return replace(target, modules=modules)


def _subjects(target: Target, constants: Mapping[str, object]) -> list[tuple[str, Subject]]:
    found = []
    for module in target.modules:
        file = vars(open_spec(target.root, constants).module(module)).get("__file__")
        source = source_of(file) if file else None
        for (name, home), mutants in mutants_of(source.file, source.text).items() if source else ():
            found.append((module, Subject(name, home, tuple(mutants))))
    named = [
        pair for pair in found if target.name is None or f"{pair[1].name}.".startswith(f"{target.name}.")
    ]
    if target.name is not None and not named:
        hint = suggestion(target.name, (each.name for _, each in found))
        raise RuleproofError(f"{target.text}: no function is named {target.name}. {hint}")
    return named


def _sites(jobs: Sequence[Job]) -> list[Site]:
    addresses = [job.tasks[0].address for job in jobs]
    keys = [(each.root, tuple(sorted(each.overrides.items()))) for each in addresses]
    modules: dict[object, dict[str, None]] = defaultdict(dict)
    for key, address in zip(keys, addresses, strict=True):
        modules[key] |= {name.module: None for name in (address.claim, *address.machines)}
    return [Site(*key, tuple(modules[key])) for key in keys]


def _reached(survey: Survey) -> tuple[dict[Place, tuple[int, ...]], dict[Place, bool]]:
    """Each function's judges; and True for what is code, and False for the theorems."""
    reaches = {site: Reach(site.original()) for site in dict.fromkeys(survey.sites)}
    judges: dict[Place, list[tuple[int, int]]] = defaultdict(list)
    code: dict[Place, bool] = {}
    for at, (job, site) in enumerate(zip(survey.jobs, survey.sites, strict=True)):
        reach, claim = reaches[site], job.tasks[0].address.open()
        calls, states = reach.roots(claim)
        homes = set(_homes(reach.closure(calls | states)))
        for home in homes:
            is_own = isinstance(claim, FunctionClaim) and claim.place == home
            judges[home].append((0 if is_own else len(homes), at))
        is_theorem = isinstance(claim, FunctionClaim) and claim.theorem is not None
        if is_theorem:
            code[claim.place] = False
        for root in calls:
            run = set(_homes(reach.closure([root], with_contracts=False)))
            if is_theorem or not any(_states_rules(home, site.root) for home in _homes({root})):
                run = {home for home in run if not _states_rules(home, site.root)}
            code = dict.fromkeys(run, True) | code
    return {home: tuple(at for _, at in sorted(found)) for home, found in judges.items()}, code


def _homes(nodes: set[Node]) -> Iterator[Place]:
    return filter(None, map(home_of, nodes))


def _states_rules(home: Place, root: Path) -> bool:
    """Where there is a model, what it and the theorems call in the other layers is the yardstick."""
    layers = ("proofs", "spec") if (root / "model").is_dir() else ("proofs",)
    return any(Path(home.file).is_relative_to(root / layer) for layer in layers)


def _with_its_claims(target: Target) -> Target:
    """With the project's modules that import it and use contracts: a theorem is seldom beside its code."""
    texts = dict(_neighbors(target))
    imports = {module: _imported_by(module, *found) for module, found in texts.items()}
    related = dict.fromkeys(target.modules)
    while fresh := [each for each in imports if each not in related and imports[each] & _modules(related)]:
        related |= dict.fromkeys(fresh)
    others = (each for each in related if each in texts and _IMPORTS_CONTRACTS.search(texts[each][0]))
    return replace(target, modules=tuple(dict.fromkeys([*target.modules, *others])), name=None)


def _modules(names: Mapping[str, None]) -> set[str]:
    return set(names) - set(LAYERS)


def _neighbors(target: Target) -> Iterator[tuple[str, tuple[bytes, bool]]]:
    """The files in the root, in the layers and in the target's packages; their text; whether a package's."""
    tops = sorted({*LAYERS, *(module.partition(".")[0] for module in target.modules)})
    for root in (target.root, target.root / "src"):
        files = [
            *sorted(root.glob("*.py")),
            *(file for top in tops for file in sorted((root / top).rglob("*.py"))),
        ]
        for file in files:
            if may_be_spec(file.name) and file.is_file() and "tests" not in file.relative_to(root).parts:
                parts = file.relative_to(root).with_suffix("").parts
                is_package = parts[-1] == "__init__"
                if resolve(str(file)).root == root and (
                    name := ".".join(parts[: -1 if is_package else None])
                ):
                    yield name, (file.read_bytes(), is_package)


def _imported_by(module: str, text: bytes, is_package: bool) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError):
        return set()
    names = {each.name for node in nodes if isinstance(node, ast.Import) for each in node.names}
    for node in (each for each in nodes if isinstance(each, ast.ImportFrom)):
        parts = module.split(".") + ["__init__"] * is_package
        base = [*parts[: -node.level if node.level else 0], *filter(None, [node.module])]
        names |= {".".join(base), *(".".join([*base, each.name]) for each in node.names)}
    return names
