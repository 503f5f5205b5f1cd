"""What the command line puts on offer. A browser can only choose among it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ruleproof.driver.free_constants import has_free
from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.language.games import Game
from ruleproof.play.sizes import require_playable
from ruleproof.project.claims.discovery import claims_of
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.loading import vdm_specs
from ruleproof.project.loading.constants import plain, require_declared
from ruleproof.project.loading.loader import LAYERS, Checking, open_spec
from ruleproof.project.loading.targets import Target, bundled_root, resolve_all
from ruleproof.runtime.failures import short_path
from ruleproof.web import limits
from ruleproof.web.messages import Json

Constants = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """A machine, which may be a game."""

    id: str
    title: str
    name: str
    label: str
    """The name as the spec has it, which for VDM-SL is not that of the translation."""
    root: str
    module: str
    file: str
    overrides: Constants
    """The constants from `--set` that this machine has."""
    constants: Constants
    at: list[Constants]
    is_game: bool
    sizes: list[Constants]
    suffix: str | None
    """The file suffix of the game's portable notation."""
    is_meant_to_fail: bool

    @property
    def saved_as(self) -> str:
        """The name by which `play` knows the game."""
        return self.id if Path(self.root) == bundled_root() else f"{short_path(self.file)}::{self.name}"

    @property
    def ranges(self) -> dict[str, int]:
        """The largest value of each numeric constant, if no sizes are listed. Text could name a file."""
        numbers = {name: value for name, value in self.constants.items() if type(value) in (int, bool)}
        largest = {
            name: True if type(v) is bool else max(v, limits.LARGEST_CONSTANT) for name, v in numbers.items()
        }
        return {} if self.sizes else largest

    def sized(self, wanted: Mapping[str, object]) -> Constants:
        """Returns the constants to load the game with, and refuses those that a browser may not ask for."""
        changed = {
            n: v for n, v in wanted.items() if n not in self.constants or repr(v) != repr(self.constants[n])
        }
        offered = self.sizes[0] if self.sizes else self.ranges
        for name, value in changed.items():
            if name not in offered:
                raise RuleproofError(f"a browser cannot set {name[:40]} in {self.title}; --set can")
            if self.sizes:
                if repr(value) not in (values := dict.fromkeys(repr(each[name]) for each in self.sizes)):
                    raise RuleproofError(f"in {self.title}, {name} is one of {', '.join(values)}")
            elif not (isinstance(value, int) and 0 <= value <= offered[name]):
                raise RuleproofError(
                    f"in a browser, {name} is from 0 to {offered[name]:d}; --set allows more"
                )
        if not (changed and self.sizes):
            return self.overrides | changed
        if (size := {name: changed.get(name, self.constants[name]) for name in offered}) not in self.sizes:
            shown = " and ".join(f"{name}={value}" for name, value in size.items())
            raise RuleproofError(f"{self.title} is not offered with {shown}")
        return self.overrides | size

    def public(self) -> Json:
        shown = {key: value for key, value in asdict(self).items() if key not in ("root", "overrides")}
        is_bundled = Path(self.root) == bundled_root()
        file = Path(self.file).relative_to(self.root).as_posix() if is_bundled else short_path(self.file)
        return {**shown, "file": file, "ranges": self.ranges}


@dataclass(frozen=True)
class Catalog:
    entries: dict[str, Entry]
    own_players: tuple[str, ...]
    """The user's strategies that the command line names."""

    @property
    def games(self) -> list[Entry]:
        return [each for each in self.entries.values() if each.is_game]

    def entry(self, name: str, *, is_game: bool = False) -> Entry:
        fitting = {key: each for key, each in self.entries.items() if each.is_game or not is_game}
        if name not in fitting:
            kind = "game" if is_game else "machine"
            raise RuleproofError(f"no {kind} is named {name[:60]}. {suggestion(name[:60], fitting)}")
        return fitting[name]

    def checked_player(self, text: str, known: Sequence[str]) -> str:
        """A browser names only strategies that are on offer, and never a module or a file."""
        links, offered = [each.strip() for each in text.split("+")], [*known, *self.own_players]
        if len(links) > limits.CHAIN_LINKS:
            raise RuleproofError(f"a chain has at most {limits.CHAIN_LINKS} strategies")
        for link in links:
            if link not in offered:
                hint = "Your own is offered with --player." if ":" in link else suggestion(link[:60], offered)
                raise RuleproofError(f"no strategy on offer is named {link[:60]!r}. {hint}")
        return "+".join(links)


def own_players(players: Sequence[str]) -> tuple[str, ...]:
    links = (link.strip() for each in players for link in each.split("+"))
    return tuple(dict.fromkeys(link for link in links if ":" in link))


def _plain(sizes: Iterable[Any]) -> list[Constants]:
    return [{name: plain(value) for name, value in each.items()} for each in sizes]


def _entries(target: Target, overrides: Constants) -> Iterator[Entry]:
    spec = open_spec(target.root, overrides, Checking.NONE)
    for module in target.modules:
        constants = spec.constants(module)
        for name, claim in claims_of(spec.module(module)).items():
            if not isinstance(claim, MachineClaim) or target.name not in (None, name):
                continue
            game = claim.machine if isinstance(claim.machine, Game) else None
            parts = [part for part in module.split(".") if part not in (*LAYERS, "faults")] or [module]
            file, label = claim.place.file, name
            if vdm_specs.is_vdm(module):
                file = str(vdm_specs.paths_of(target.root, module)[0])
                parts = [Path(file).stem]
                label = vdm_specs.translated(target.root, module, overrides).translation.subjects[name].title
            short = parts[0] if name == "game" else f"{parts[0]}.{label}"
            title = (parts[0] if name == "game" else name).replace("_", " ").capitalize() if game else label
            sizes = _plain(game.sizes if game else ())
            require_declared(
                sizes[0] if sizes else (), constants, f"{short_path(claim.place.file)}: in sizes=, "
            )
            yield Entry(
                id=re.sub(r"[^\w.]", "-", short),
                title=(game and game.title) or title,
                name=name,
                label=label,
                root=str(target.root),
                module=module,
                file=file,
                overrides={key: value for key, value in overrides.items() if key in constants},
                constants=constants,
                at=[each for each in _plain(claim.machine.at) if not has_free(each, constants)],
                is_game=game is not None,
                sizes=sizes,
                suffix=game.portable.suffix if game and game.portable else None,
                is_meant_to_fail=claim.meant_to_fail,
            )


def discover(targets: Sequence[str], overrides: Constants) -> list[Json]:
    """Runs in a worker, and returns the fields of each `Entry`."""
    found: dict[str, Json] = {}
    declared: Constants = {}
    for target in resolve_all(targets):
        require_playable(target, overrides)
        entries, spec = list(_entries(target, overrides)), open_spec(target.root, overrides, Checking.NONE)
        declared |= spec.constants_in(target.modules)
        names = [name for each in target.modules for name in claims_of(spec.module(each))]
        if target.name is not None and target.name not in names:
            raise RuleproofError(
                f"{target.text}: no claim is named {target.name}. {suggestion(target.name, names)}"
            )
        if not names:
            raise RuleproofError(
                f"{target.text}: nothing to show; add a Machine, a Game, a contract or a theorem"
            )
        for entry in entries:
            if not any((each["file"], each["name"]) == (entry.file, entry.name) for each in found.values()):
                key = f"{entry.id}-{len(found)}" if entry.id in found else entry.id
                found[key] = {**asdict(entry), "id": key}
    require_declared(overrides, declared)
    return list(found.values())
