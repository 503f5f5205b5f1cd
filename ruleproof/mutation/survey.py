"""What there is to mutate in some targets, and which claims could notice. A survey imports the spec."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ruleproof.declarations.sources import Place, source_of
from ruleproof.driver.lemmas import with_lemmas
from ruleproof.driver.planning import Job, jobs_for, plan
from ruleproof.driver.tasks import Address, Command, Options
from ruleproof.graphs import reachable
from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.language.machines import Machine
from ruleproof.language.theorems import Effort
from ruleproof.mutation.explanations import Explanation, count_programs, explanations_in
from ruleproof.mutation.import_time import runs_at_import
from ruleproof.mutation.memory import hashed
from ruleproof.mutation.mutants import Mutant, mutants_of
from ruleproof.mutation.planting import Configuration
from ruleproof.mutation.reach import Builder, Node, Reach, home_of
from ruleproof.project.claims.accounting import Unclaimed
from ruleproof.project.claims.discovery import claims_of, faults_of
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.loading.loader import LAYERS, open_spec
from ruleproof.project.loading.targets import Target, may_be_spec, resolve
from ruleproof.project.loading.vdm_specs import is_vdm

_IMPORTS_CONTRACTS = re.compile(rb"\b(icontract|ruleproof)\b")


@dataclass(frozen=True)
class Subject:
    """A function or a table, with its mutants."""

    name: str
    root: Path
    home: Place
    mutants: tuple[Mutant, ...]
    reaching_jobs: tuple[int, ...] = ()
    """The positions of the jobs that reach the function, the most specific first."""
    runs_at_import: bool = False


class Length(NamedTuple):
    is_split: bool
    is_slow: bool


@dataclass
class Survey:
    jobs: list[Job] = field(default_factory=list)
    configs: list[Configuration] = field(default_factory=list)
    """The configuration of each job."""
    code: list[Subject] = field(default_factory=list)
    contracts: list[Subject] = field(default_factory=list)
    """Theorems, and the functions that only state what must hold."""
    unreached: list[Subject] = field(default_factory=list)
    lengths: list[Length] = field(default_factory=list)
    """How long the proof of each job is."""
    code_digest: str = ""
    """It digests the text that mutants are made of, and that of the modules around it."""
    explained: dict[Mutant, Explanation] = field(default_factory=dict)
    stale: list[str] = field(default_factory=list)
    """What is wrong with each explanation that fits no mutant, or several."""


def surveyed(
    targets: Sequence[Target],
    constants: Mapping[str, object],
    options: Options,
    *,
    has_all_rules: bool = False,
) -> Survey:
    """With `has_all_rules`, the spec and the tables are code too, and so is a rule that no claim reaches."""
    targets = list(map(_in_python, targets))
    options, is_full = replace(options, is_full=True), options.is_full
    planned = plan(list(map(_with_its_claims, targets)), Command.VERIFY, constants, options, 1)
    planned = with_lemmas(_at_single_values(list(filter(_can_notice, planned)), options), options, 1)
    jobs = [replace(job, is_left_out=job.is_slow and not is_full) for job in planned]
    survey = Survey(jobs, _configs(jobs))
    claims = [job.tasks[0].address.open() for job in jobs]
    efforts = (each.effort if isinstance(each, FunctionClaim) else Effort() for each in claims)
    survey.lengths = [Length(bool(each.split), each.is_slow) for each in efforts]
    reaching, code, shown = _reached(survey)
    subjects = {
        each.home: (target, module, each)
        for target in targets
        for module, each in _subjects(target, constants)
    }
    configs = list(dict.fromkeys(survey.configs))
    ruled = {home.file for home in reaching} | (
        {home.file for home in subjects} - {home.file for home in shown}
    )
    for home, (target, module, subject) in subjects.items():
        layer, is_table = module.partition(".")[0], any(each.is_in_a_table for each in subject.mutants)
        if not subject.mutants or (is_table and not (has_all_rules and layer != "proofs")):
            continue
        if has_all_rules:
            is_code = layer != "proofs" and home not in _claims_in(target, module, constants)
        else:
            is_code = code.get(home, layer == "model" or target.name == subject.name)
        if is_code and any(runs_at_import(each, subject.mutants[0]) for each in configs):
            subject = replace(subject, runs_at_import=True)
        if home in reaching:
            (survey.code if is_code else survey.contracts).append(
                replace(subject, reaching_jobs=reaching[home])
            )
        elif has_all_rules and is_code and home not in shown and home.file in ruled:
            # What runs at import, such as a decorator, can affect a claim that does not mention it.
            every = tuple(range(len(jobs)))
            survey.code.append(replace(subject, reaching_jobs=every if subject.runs_at_import else ()))
        else:
            (survey.contracts if layer == "proofs" else survey.unreached).append(subject)
    survey.code_digest = _digest_of_code(survey)
    _explain(survey, targets, [each for _, _, each in subjects.values()])
    return survey


def _at_single_values(jobs: Sequence[Job], options: Options) -> list[Job]:
    """A mutant is run in CPython, so a constant that stands for all its values gets just one."""
    found: dict[str, Job] = {}
    for job in sorted(jobs, key=lambda each: bool(each.tasks[0].address.free)):
        address = job.tasks[0].address
        for each in (
            jobs_for(address.at({}), Command.VERIFY, options, job.settings, 1) if address.free else [job]
        ):
            task = each.tasks[0]
            found.setdefault(repr((address.root, address.claim, task.constants, task.is_stateful)), each)
    return list(found.values())


def _can_notice(job: Job) -> bool:
    if all(row.expects_refutation for row in job.blanks):
        return False
    return not isinstance(job.tasks[0].address.open(), Unclaimed)


def _claims_in(target: Target, name: str, constants: Mapping[str, object]) -> set[Place]:
    """The places of a module's theorems, faults and machines."""
    module = open_spec(target.root, constants).module(name)
    claims = (
        each for each in claims_of(module).values() if not isinstance(each, FunctionClaim) or each.theorem
    )
    return {each.place for each in claims} | {each.place for each in faults_of(module).values()}


def _digest_of_code(survey: Survey) -> str:
    """Of the proofs only the private names count, so that a new theorem changes nothing."""
    mutated, parts = {each.home.file for each in survey.code}, dict[Path, object]()
    for config in dict.fromkeys(survey.configs):
        for path, content in config.original().contents.items():
            is_proof = path.is_relative_to(config.root / "proofs") and str(path) not in mutated
            parts[path] = sorted(set(re.findall(rb"\b_\w+", content))) if is_proof else content
    return hashed(sorted(parts.items()))


def _explain(survey: Survey, targets: Sequence[Target], subjects: Sequence[Subject]) -> None:
    """An entry about a file that is no target belongs to another run, unless that file is gone."""
    whole = {each.home.file for each in subjects if all(target.name is None for target in targets)}
    for entry in (
        each for root in dict.fromkeys(each.root for each in targets) for each in explanations_in(root)
    ):
        own = [each for each in subjects if (each.home.file, each.name) == (str(entry.file), entry.function)]
        found = [mutant for each in own for mutant in each.mutants if entry.describes(mutant)]
        if (count := count_programs(found)) == 1 and found[0].digest != entry.digest:
            survey.stale.append(
                f"{entry.place}: {entry.function} has changed; "
                f'if the reason still holds, write digest = "{found[0].digest}"'
            )
        elif count == 1:
            survey.explained |= dict.fromkeys(found, entry)
        elif own or str(entry.file) in whole or not entry.file.is_file():
            why = f"{count} mutants; quote more of the text" if count else "no mutant"
            survey.stale.append(f"{entry.place}: `{entry.new}` in {entry.function} fits {why}")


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
        for (name, home), mutants in (
            mutants_of(source.file, source.text, with_tables=True).items() if source else ()
        ):
            found.append((module, Subject(name, target.root, home, tuple(mutants))))
    named = [
        pair for pair in found if target.name is None or f"{pair[1].name}.".startswith(f"{target.name}.")
    ]
    if target.name is not None and not named:
        hint = suggestion(target.name, (each.name for _, each in found))
        raise RuleproofError(f"{target.text}: no function is named {target.name}. {hint}")
    spec = open_spec(target.root, constants)
    if target.name and any(
        isinstance(vars(spec.module(each)).get(target.name), Machine) for each, _ in named
    ):
        raise RuleproofError(
            f"{target.text}: {target.name} is a machine; name its file, or a function to change"
        )
    return named


def _configs(jobs: Sequence[Job]) -> list[Configuration]:
    addresses = [job.tasks[0].address for job in jobs]
    keys = [
        (each.root, () if _has_defaults(each) else tuple(sorted(each.overrides.items())))
        for each in addresses
    ]
    modules: dict[object, dict[str, None]] = defaultdict(dict)
    for key, address in zip(keys, addresses, strict=True):
        modules[key] |= {name.module: None for name in (address.claim, *address.machines)}
    return [Configuration(*key, tuple(modules[key])) for key in keys]


def _has_defaults(address: Address) -> bool:
    """Whether it sets its constants to their defaults, so that one copy of the project will do."""
    try:
        defaults = open_spec(address.root, {}).constants(address.claim.module)
    except RuleproofError:
        return False
    return address.overrides.keys() <= defaults.keys() and repr(defaults) == repr(address.constants)


def _reached(survey: Survey) -> tuple[dict[Place, tuple[int, ...]], dict[Place, bool], set[Place]]:
    """Find the jobs that reach each function, and mark code with True and theorems with False.

    Also list what is run to show a game or a value.
    """
    reaches = {config: Reach(config.original()) for config in dict.fromkeys(survey.configs)}
    reaching: dict[Place, list[tuple[int, int]]] = defaultdict(list)
    code: dict[Place, bool] = {}
    shown: set[Place] = set()
    for at, (job, config) in enumerate(zip(survey.jobs, survey.configs, strict=True)):
        reach, claim = reaches[config], replace(job.tasks[0].address, overrides=dict(config.overrides)).open()
        calls, contracts = reach.roots(claim)
        homes = set(_homes(reach.closure(calls | contracts)))
        for home in homes:
            is_own = isinstance(claim, FunctionClaim) and claim.place == home
            reaching[home].append((0 if is_own else len(homes), at))
        shown.update(_homes(reach.for_showing(claim)))
        is_theorem = isinstance(claim, FunctionClaim) and claim.theorem is not None
        if is_theorem:
            code[claim.place] = False
        for root in calls:
            run = set(_homes(reach.closure([root], with_contracts=False)))
            if is_theorem or not any(_states_rules(home, config.root) for home in _homes({root})):
                run = {home for home in run if not _states_rules(home, config.root)}
            code = dict.fromkeys(run, True) | code
    return {home: tuple(at for _, at in sorted(found)) for home, found in reaching.items()}, code, shown


def _homes(nodes: set[Node]) -> Iterator[Place]:
    for node in nodes:
        if isinstance(node, Builder) and isinstance(node.node, ast.stmt):
            yield Place(str(node.module.__file__), node.node.lineno)
        elif (home := home_of(node)) is not None:
            yield home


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
