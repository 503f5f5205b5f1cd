"""Moves as text: read as SAN, long algebraic or UCI, and written as SAN or UCI."""

import re

from model.chess.attacks import in_check
from model.chess.mate import is_checkmate
from model.chess.moves import legal_moves, make_move
from model.chess.rules import play
from ruleproof import Action, AmbiguousMove, IllegalMove
from spec.chess.board import KING, NAMES, PAWN, SQUARES, Kind, kind_of, piece_of
from spec.chess.game import State
from spec.chess.moves import PROMOTIONS, RULES, Move, Promotion, castles_by_right, castlings
from spec.chess.position import Castling, Position

_PLAIN = str.maketrans("♔♕♖♗♘♙♚♛♜♝♞♟×:–—‑−", "KQRBNPKQRBNPxx----")  # noqa: RUF001
_MARKS = re.compile(r"(?:[+#!?†‡]|e\.?p\.?)+$")
_CASTLING = re.compile("[O0o]-?[O0o](-?[O0o])?")
_MOVE = re.compile(
    r"(?P<kind>[KQRBNPkqrn])?(?P<file>[a-h])?(?P<rank>[1-8])?[-xX]?(?P<target>[a-h][1-8])"
    r"(?:[=/(]?(?P<promotion>[QRBNKPqrbnkp])\)?)?"
)


def _castling(position: Position, is_long: bool) -> Move:
    right = next(
        each for each in Castling if each.color is position.turn and (each.rook < each.king) == is_long
    )
    if position.board[right.king] is not piece_of(position.turn, KING):
        raise IllegalMove(dict(RULES)[castles_by_right])
    return Move(right.king, right.king_target)


def _promotion(letter: str | None) -> Promotion | None:
    for kind in PROMOTIONS if letter else ():
        if kind.value == str(letter).lower():
            return kind
    if letter:
        raise IllegalMove("a pawn is promoted to a queen, a rook, a bishop or a knight")
    return None


def _candidates(position: Position, found: re.Match[str]) -> list[Move]:
    """The moves that the text could mean, legal or not."""
    letter, file, rank = found["kind"], found["file"], found["rank"]
    is_novelty = found[0].endswith(found["target"] + "N") and (letter or found["target"][1] not in "18")
    target, promotion = NAMES.index(found["target"]), _promotion(None if is_novelty else found["promotion"])
    if file and rank and not letter:
        return [Move(NAMES.index(file + rank), target, promotion)]
    kind = Kind(letter.lower()) if letter else PAWN
    file = file or (found["target"][0] if kind is PAWN and not letter else None)
    sources = [
        square
        for square in SQUARES
        if position.board[square] is piece_of(position.turn, kind)
        and file in (None, NAMES[square][0])
        and rank in (None, NAMES[square][1])
    ]
    if not sources:
        where = f" on {file}{rank}" if file and rank else f" on the {file}-file" if file else ""
        where = where or (f" on rank {rank}" if rank else "")
        raise IllegalMove(f"{RULES[0][1]}, and {position.turn.value} has no {kind.name.lower()}{where}")
    return [Move(source, target, promotion) for source in sources]


def _rules_kept(position: Position, move: Move) -> int:
    return next((at for at, (rule, _) in enumerate(RULES) if not rule(position, move)), len(RULES))


def _nearest(position: Position, candidates: list[Move]) -> Move:
    """The illegal move whose broken rule is the telling one. A piece left unnamed is the lesser fault."""
    promoted = [Move(move.source, move.target, move.promotion or PROMOTIONS[0]) for move in candidates]
    illegal = [move for move in promoted if move not in legal_moves(position)]
    return max(candidates + illegal, key=lambda move: _rules_kept(position, move))


def _move(position: Position, text: str) -> Move:
    plain = _MARKS.sub("", "".join(text.translate(_PLAIN).split()))
    if castling := _CASTLING.fullmatch(plain):
        return _castling(position, is_long=bool(castling[1]))
    found = _MOVE.fullmatch(plain) or _MOVE.fullmatch(plain.capitalize()) or _MOVE.fullmatch(plain.lower())
    if found is None:
        raise ValueError("a move is written as in e4, Nf3, exd5, O-O or e8=Q, or by its squares as in g1f3")
    candidates = _candidates(position, found)
    legal = [move for move in legal_moves(position) if move in candidates]
    if len(legal) > 1:
        raise AmbiguousMove("it could be " + " or ".join(sorted(san(position, move) for move in legal)))
    return legal[0] if legal else _nearest(position, candidates)


def read_move(state: State, text: str) -> Action:
    return Action(play, (_move(state.position, text),))


def write_uci(state: State, action: Action) -> str:
    return str(action.arguments[0])


def picks(state: State, action: Action) -> list[str]:
    move = action.arguments[0]
    return [
        NAMES[move.source],
        NAMES[move.target],
        *([move.promotion.name.lower()] if move.promotion else []),
    ]


def _origin(position: Position, move: Move) -> str:
    """As much of the source as tells the move from the other legal ones."""
    board, name = position.board, NAMES[move.source]
    rivals = [
        NAMES[other.source]
        for other in legal_moves(position)
        if other.target == move.target
        and other.source != move.source
        and board[other.source] is board[move.source]
    ]
    return next(part for part in ("", *name, name) if not any(part in rival for rival in rivals))


def _without_marks(position: Position, move: Move) -> str:
    if castlings(position, move):
        return "O-O" if move.target > move.source else "O-O-O"
    kind, source, target = kind_of(position.board[move.source]), NAMES[move.source], NAMES[move.target]
    if kind is None or kind is PAWN:
        capture = f"{source[0]}x" * (source[0] != target[0])
        return capture + target + (f"={move.promotion.value.upper()}" if move.promotion else "")
    return (
        kind.value.upper()
        + _origin(position, move)
        + "x" * (position.board[move.target] is not None)
        + target
    )


def san(position: Position, move: Move) -> str:
    after = make_move(position, move)
    return _without_marks(position, move) + ("#" if is_checkmate(after) else "+" if in_check(after) else "")


def write_san(state: State, action: Action) -> str:
    return san(state.position, action.arguments[0])
