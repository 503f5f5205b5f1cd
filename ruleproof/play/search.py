"""Alpha-beta search with iterative deepening, for two players and no chance.

It knows a game only by its rules and its estimate. A move is *loud* if it changes the estimate, as a capture
does. Loud moves are tried first, and are answered beyond the horizon; quiet moves that come late in the order
are first tried at a lesser depth. Between equal estimates, the player with more moves stands better.

It stops after a fixed amount of work, so a seeded game repeats. Compiled, it does far more, and never reads
the clock. In CPython the clock stops it where the work would keep a person waiting.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ruleproof.budget import Deadline
from ruleproof.engines.explore.concrete.scratch import NotCompiled, Numbering, briefly, cells, number_in, work
from ruleproof.language.games import Action, Outcome
from ruleproof.play.compiling import Rules, compiled, tell_once
from ruleproof.play.table import Table

SECONDS = 1.7
POSITIONS, POSITIONS_IN_CPYTHON = 250_000, 4000
_WORK_A_POSITION = 1500
"""Where positions cost more work than this, as on a huge board, the search looks at fewer."""
_MOVES_A_POSITION = 8
"""Listing so many moves counts as one more position."""

_POINT = 1000
"""The value of one point of the estimate. A move more to choose from is worth 1, and so is a quicker win."""
_WIN = 10**9 * _POINT
_BEYOND = 1000 * _WIN
_DEEPEST, _LONGEST_LINE, _MOST_ANSWERS = 60, 100, 4
_SLOTS = 65_521
_SPENT, _HORIZONS, _ANSWERS = range(3)
"""The cells of `counts`: positions so far, lines that this round has left open, and how far it answers."""


class _Search(NamedTuple):
    player: str
    rival: str
    draw: int
    """What a draw is worth to the player."""
    positions: int
    counts: list[int]
    numbering: Numbering
    merits: list[int]
    """By the number of a move: how much it has cut off so far."""
    killers: list[int]
    """By ply: the number of the move that last caused a cutoff. It often does so again."""
    favorites: list[int]
    """By a hash of the line that leads to a position: the number of the move that was best there."""


class _Move(NamedTuple):
    action: Action
    number: int
    is_quiet: bool


class _Node(NamedTuple):
    state: Any
    side: int
    """1 if the searching player is to move, and else -1."""
    lead: int
    """That of the searching player."""
    ply: int
    line: int
    choices: int
    earlier_choices: int
    """How many moves there were here, and one ply before, each times the `side` that had them."""


def searcher(rules: Rules, is_late: Callable[[], bool] = lambda: False) -> Callable[..., tuple[int, int]]:
    game, enabled, after = rules
    outcome, to_move, players, has_scores = game.outcome, game.to_move, tuple(game.players), bool(game.scores)
    estimate = game.estimate or game.scores or (lambda state: {})
    heuristic = game.heuristic or estimate

    def difference(points: Mapping[str, int], player: str, rival: str) -> int:
        return _POINT * (points.get(player, 0) - points.get(rival, 0))

    def lead_in(search: _Search, state: Any) -> int:
        return difference(heuristic(state), search.player, search.rival)

    def is_spent(search: _Search) -> bool:
        return max(search.counts[_SPENT], work() // _WORK_A_POSITION) >= search.positions or is_late()

    def gain(search: _Search, node: _Node, action: Action) -> int:
        search.counts[_SPENT] += 1
        return node.side * (lead_in(search, after(node.state, action)) - node.lead)

    def final(search: _Search, state: Any, result: Outcome, ply: int) -> int:
        if len(result.winners) != 1:
            return search.draw
        margin = difference(estimate(state), search.player, search.rival) if has_scores else 0
        return margin + (_WIN - ply if search.player in result.winners else ply - _WIN)

    def tried(search: _Search, node: _Node, move: _Move, depth: int, low: int, high: int) -> int:
        """The value of a move for its maker. It is exact if it lies between `low` and `high`."""
        search.counts[_SPENT] += 1
        state, ply = after(node.state, move.action), node.ply + 1
        is_quiet = (lead := lead_in(search, state)) == node.lead
        if depth < 0 and is_quiet:  # Beyond the horizon only loud answers count.
            return low
        if (result := outcome(state)) is not None:
            return node.side * final(search, state, result, ply)
        side = 1 if to_move(state) == search.player else -1
        low, high = (low, high) if side == node.side else (-high, -low)
        choices, earlier = 0, node.choices
        if depth <= 0 or ply == _LONGEST_LINE:
            search.counts[_HORIZONS] += 1
            choices, earlier = node.choices, node.earlier_choices
            if is_quiet or depth <= -search.counts[_ANSWERS] or ply == _LONGEST_LINE:
                return node.side * (lead + choices + earlier)
            low = max(low, side * (lead + choices + earlier))  # The player need not answer.
        if low < high:
            line = (251 * node.line + move.number) % _SLOTS
            low = best(search, _Node(state, side, lead, ply, line, choices, earlier), depth, low, high)
        return low if side == node.side else -low

    def scouted(search: _Search, node: _Node, move: _Move, depth: int, less: int, low: int, high: int) -> int:
        """As `tried`, for a move that is likely to be no better than `low`, which is quicker to show."""
        found = briefly(tried, search, node, move, depth - less, low, low + 1)
        if found <= low or (less == 0 and found >= high):
            return found
        return briefly(tried, search, node, move, depth, low, high)

    def ordered(search: _Search, node: _Node, actions: list[Action], depth: int) -> list[_Move]:
        """Far from the horizon, it pays to make each move and see what it gains."""
        moves: list[_Move] = []
        ranks = []
        for action in actions:
            number = number_in(search.numbering, action) % _SLOTS
            gained = briefly(gain, search, node, action) if depth > 2 else 0
            is_favorite, is_killer = number == search.favorites[node.line], number == search.killers[node.ply]
            ranks.append((-is_favorite, -gained, -is_killer, -search.merits[number], len(moves)))
            moves.append(_Move(action, number, gained == 0))
        return [moves[each[-1]] for each in sorted(ranks)]

    def best(search: _Search, node: _Node, depth: int, low: int, high: int) -> int:
        """The value of an unfinished game for the player to move."""
        actions = enabled(node.state)
        search.counts[_SPENT] += len(actions) // _MOVES_A_POSITION
        if not actions:
            return node.side * node.lead
        if depth > 0:
            node = node._replace(choices=node.side * min(len(actions), _POINT // 4))
            depth += len(actions) == 1
        for rank, move in enumerate(ordered(search, node, actions, depth)):
            if rank == 0 or depth <= 1:
                found = briefly(tried, search, node, move, depth - 1, low, high)
            else:
                less = min((rank > 2) + (rank > 9), depth - 2) if move.is_quiet else 0
                found = scouted(search, node, move, depth - 1, less, low, high)
            if is_spent(search):
                break
            if found > low:
                low, search.favorites[node.line] = found, move.number
            if low >= high:
                search.killers[node.ply] = move.number
                search.merits[move.number] += max(1, depth) ** 2
                break
        return low

    def choose(state: Any, actions: tuple[Action, ...], positions: int) -> tuple[int, int]:
        """Gives the place of the best move, and the depth that was finished. A tie goes to the earliest."""
        player = to_move(state)
        rival = players[player == players[0]]
        # A player who is not behind plays on, however the score looks at the horizon.
        draw = -_WIN // 2 if difference(estimate(state), player, rival) >= 0 else 0
        numbering, merits, killers = Numbering(_SLOTS // 8), cells(_SLOTS), cells(_LONGEST_LINE)
        search = _Search(player, rival, draw, positions, cells(3), numbering, merits, killers, cells(_SLOTS))
        root, ranked = _Node(state, 1, lead_in(search, state), 0, 0, 0, 0), list(range(len(actions)))
        for depth in range(_DEEPEST):
            value, search.counts[_HORIZONS], search.counts[_ANSWERS] = -_BEYOND, 0, min(depth, _MOST_ANSWERS)
            for rank, at in enumerate(list(ranked)):
                move = _Move(actions[at], at + 1, False)
                if rank == 0:
                    found = briefly(tried, search, root, move, depth, value, _BEYOND)
                else:
                    found = scouted(search, root, move, depth, 0, value, _BEYOND)
                if is_spent(search):
                    return ranked[0], depth
                # The last round's best goes first, so what beats it is better even if this one is cut short.
                if found > value:
                    value = found
                    ranked.insert(0, ranked.pop(rank))
            if search.counts[_HORIZONS] == 0 or (abs(value) >= _WIN - depth - 1 and not has_scores):
                break
        return ranked[0], depth + 1

    return choose


def best_move(table: Table, state: Any, actions: list[Action]) -> Action:
    """It waits for the compiler, so that the move does not depend on how long that takes."""
    if len(actions) == 1:
        return actions[0]
    try:
        at: int = compiled(table, searcher)(state, tuple(actions), POSITIONS)[0]
    except NotCompiled as problem:
        tell_once(f"`search` is not compiled here, and looks less far: {problem}")
        deadline = Deadline(SECONDS)
        choose = searcher(Rules(table.game, table.enabled, table.after), lambda: not deadline.left)
        at = choose(state, tuple(actions), POSITIONS_IN_CPYTHON)[0]
    return actions[at]
