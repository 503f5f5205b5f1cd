"""What there is to mutate in some targets, and which claims could notice. A survey imports the spec."""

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
from ruleproof.graphs import reachable
from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.mutation.mutants import Mutant, mutants_of
from ruleproof.mutation.planting import Configuration
from ruleproof.mutation.reach import Node, Reach, home_of
from ruleproof.project.claims.accounting import Unclaimed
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
    reaching_jobs: tuple[int, ...] = ()
    """The positions of the jobs that reach the function, the most specific first."""


@dataclass
class Survey:
    jobs: list[Job] = field(default_factory=list)
    configs: list[Configuration] = field(default_factory=list)
    """The configuration of each job."""
    code: list[Subject] = field(default_factory=list)
    contracts: list[Subject] = field(default_factory=list)
    """Theorems, and the functions that only state what must hold."""
    unreached: list[Subject] = field(default_factory=list)


def surveyed(targets: Sequence[Target], constants: Mapping[str, object], options: Options) -> Survey:
    targets = list(map(_in_python, targets))
    planned = plan(list(map(_with_its_claims, targets)), Command.VERIFY, constants, options, 1)
    jobs = [job for job in planned if not all(row.expects_refutation for row in job.blanks)]
    jobs = [job for job in jobs if not isinstance(job.tasks[0].address.open(), Unclaimed)]
    survey = Survey(jobs, _configs(jobs))
    reaching, code = _reached(survey)
    seen = set()
    for target in targets:
        for module, subject in _subjects(target, constants):
            if subject.home in seen or not subject.mutants:
                continue
            seen.add(subject.home)
            layer = module.partition(".")[0]
            if subject.home not in reaching:
                (survey.contracts if layer == "proofs" else survey.unreached).append(subject)
            elif code.get(subject.home, layer == "model" or target.name == subject.name):
                survey.code.append(replace(subject, reaching_jobs=reaching[subject.home]))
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


def _configs(jobs: Sequence[Job]) -> list[Configuration]:
    addresses = [job.tasks[0].address for job in jobs]
    keys = [(each.root, tuple(sorted(each.overrides.items()))) for each in addresses]
    modules: dict[object, dict[str, None]] = defaultdict(dict)
    for key, address in zip(keys, addresses, strict=True):
        modules[key] |= {name.module: None for name in (address.claim, *address.machines)}
    return [Configuration(*key, tuple(modules[key])) for key in keys]


def _reached(survey: Survey) -> tuple[dict[Place, tuple[int, ...]], dict[Place, bool]]:
    """Find the jobs that reach each function, and mark code with True and theorems with False."""
    reaches = {config: Reach(config.original()) for config in dict.fromkeys(survey.configs)}
    reaching: dict[Place, list[tuple[int, int]]] = defaultdict(list)
    code: dict[Place, bool] = {}
    for at, (job, config) in enumerate(zip(survey.jobs, survey.configs, strict=True)):
        reach, claim = reaches[config], job.tasks[0].address.open()
        calls, contracts = reach.roots(claim)
        homes = set(_homes(reach.closure(calls | contracts)))
        for home in homes:
            is_own = isinstance(claim, FunctionClaim) and claim.place == home
            reaching[home].append((0 if is_own else len(homes), at))
        is_theorem = isinstance(claim, FunctionClaim) and claim.theorem is not None
        if is_theorem:
            code[claim.place] = False
        for root in calls:
            run = set(_homes(reach.closure([root], with_contracts=False)))
            if is_theorem or not any(_states_rules(home, config.root) for home in _homes({root})):
                run = {home for home in run if not _states_rules(home, config.root)}
            code = dict.fromkeys(run, True) | code
    return {home: tuple(at for _, at in sorted(found)) for home, found in reaching.items()}, code


def _homes(nodes: set[Node]) -> Iterator[Place]:
    return filter(None, map(home_of, nodes))


def _states_rules(home: Place, root: Path) -> bool:
    """In a project with a model, the other layers state the rules that the model is held to."""
    layers = ("proofs", "spec") if (root / "model").is_dir() else ("proofs",)
    return any(Path(home.file).is_relative_to(root / layer) for layer in layers)


def _with_its_claims(target: Target) -> Target:
    """Add the modules that import the target and use contracts: a theorem is seldom beside its code."""
    files, importers = dict(_neighbors(target)), defaultdict(list)
    for module, file in files.items():
        for imported in _imported_by(module, file) - set(LAYERS):
            importers[imported].append(module)
    related = reachable(target.modules, importers.__getitem__)
    others = (
        each for each in related if each in files and _IMPORTS_CONTRACTS.search(files[each].read_bytes())
    )
    return replace(target, modules=tuple(dict.fromkeys([*target.modules, *others])), name=None)


def _neighbors(target: Target) -> Iterator[tuple[str, Path]]:
    """Yield each module in the root, the layers or the target's packages, with its file."""
    tops = sorted({*LAYERS, *(module.partition(".")[0] for module in target.modules)})
    for root in (target.root, target.root / "src"):
        files = [*sorted(root.glob("*.py")), *(f for top in tops for f in sorted((root / top).rglob("*.py")))]
        for file in files:
            if may_be_spec(file.name) and file.is_file() and "tests" not in file.relative_to(root).parts:
                name = ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
                if name != "__init__" and resolve(str(file)).root == root:
                    yield name, file


def _imported_by(module: str, file: Path) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (SyntaxError, ValueError):
        return set()
    names = {each.name for node in nodes if isinstance(node, ast.Import) for each in node.names}
    for node in (each for each in nodes if isinstance(each, ast.ImportFrom)):
        parts = module.split(".") + ["__init__"] * (file.stem == "__init__")
        base = [*parts[: -node.level if node.level else 0], *filter(None, [node.module])]
        names |= {".".join(base), *(".".join([*base, each.name]) for each in node.names)}
    return names
