"""Chess: positions that random play hardly reaches. Faults and mutants fail on them."""

from collections.abc import Iterator

from model.chess.fen import read_position
from model.chess.rules import play
from spec.chess.board import NAMES, WHITE
from spec.chess.game import MOVE_LIMIT, START, State
from spec.chess.moves import PROMOTIONS, Move

Example = dict[str, object]

_MOVES = """
    8/8/8/r2Pp2K/8/8/4k3/8 w - e6           d5e6   en passant uncovers the king
    k7/8/8/8/8/8/5PPP/r5K1 w                g1h1   the king steps back along a ray
    k7/8/8/3Pp3/8/8/8/K7 w - e6             d5e6   en passant
    k7/8/8/8/3Pp3/8/8/K7 b - d3             e4d3
    k7/8/8/3pP3/4K3/8/8/8 w - d6            e5d6   it takes the checker
    k6r/8/8/3pP3/8/8/8/7K w - d6            e5d6   it ends no other check
    k3r3/8/8/3pP3/8/8/8/4K3 w - d6          e5d6   the capturer is pinned
    k7/8/8/2Bp4/8/8/8/7K w - d6             c5d6   only a pawn takes en passant
    r3k2r/8/8/8/8/8/8/R3K2R w KQkq          e1g1   castling
    r3k2r/p7/8/8/8/8/8/R3K2R w KQkq         e1c1
    r3k2r/8/8/8/8/8/8/R3K2R b KQkq          e8g8
    r3k2r/p7/8/8/8/8/8/R3K2R b KQkq         e8c8
    4kr2/8/8/8/8/8/8/4K2R w K               e1g1   across an attack
    3rk3/8/8/8/8/8/8/R3K3 w Q               e1c1
    4k2r/8/8/8/8/8/8/4KR2 b k               e8g8
    r3k3/8/8/8/8/8/8/3RK3 b q               e8c8
    4k1r1/8/8/8/8/8/8/4K2R w K              e1g1   into one
    4r1k1/8/8/8/8/8/8/4K2R w K              e1g1   out of check
    4k3/8/8/8/8/8/8/RN2K3 w Q               e1c1   over a piece
    rn2k3/8/8/8/8/8/8/4K3 b q               e8c8
    4k3/8/8/8/8/8/8/4K2R w                  e1g1   without the right
    3k4/8/8/8/8/8/8/K3R2R w                 e1g1   a rook's move is no castling
    r3k2r/8/8/8/8/8/P7/R3K2R w KQkq         e1e2   the rights are lost
    r3k2r/8/8/8/8/8/1P6/R3K2R w KQkq        a1a8
    r3k2r/8/8/8/8/8/1P6/R3K2R b KQkq        h8h1
    8/P7/8/8/8/8/8/k1K5 w                   a7a8q  promotion
    8/7P/8/8/8/8/8/k1K5 w                   h7h8r
    k1K5/8/8/8/8/8/p7/8 b                   a2a1b
    k1K5/8/8/8/8/8/7p/8 b                   h2h1n
    8/8/7P/8/8/8/8/k1K5 w                   h6h7   one rank short of it
    k1K5/8/8/8/8/p7/8/8 b                   a3a2
    8/8/8/8/8/7P/8/k1K5 w                   h3h5   no double step from the third rank
    k3r3/8/8/8/8/8/4R3/4K3 w                e2e5   a pinned piece stays in line
    k7/8/8/8/1K1R3r/8/8/8 w                 d4g4
    k6b/8/8/8/8/2B5/8/K7 w                  c3f6
    K6k/6b1/8/8/8/2B5/8/8 b                 g7e5
    b6k/8/8/8/8/5B2/8/7K w                  f3c6
    k3r3/8/8/8/8/8/4Q3/4K3 w                e2d2   and does not leave it
    k7/8/8/8/1K1Q3r/8/8/8 w                 d4d5
    k6b/8/8/8/8/2Q5/8/K7 w                  c3d2
    k3r3/8/8/4N3/8/8/4R3/4K3 w              e5d3   two pieces shield the king
    k3r3/8/8/4n3/8/8/4R3/4K3 w              e2d2   an enemy shields it too
    4r2k/8/8/8/8/8/R7/4K3 w                 a2e2   a block
    k3r3/8/8/8/8/8/1R6/4K3 w                b2c2   no block
    k3r3/8/8/b7/8/8/3R4/4K3 w               d2e2   a pinned piece cannot block
    4r2k/8/8/8/8/5n2/R7/4K3 w               a2e2   nor can any in a double check
"""

_ENDS = f"""
    start
    rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - 1 3
    k6R/8/1K6/8/8/8/8/8 b - - {2 * MOVE_LIMIT} 100
    k7/8/1K6/8/8/8/8/7R w - - {2 * MOVE_LIMIT} 100
    k7/8/1K6/8/8/8/8/7R w - - {2 * MOVE_LIMIT - 1} 100
    7k/8/6Q1/8/8/8/8/K7 b
    7k/p7/6Q1/8/8/8/8/K7 b
    k7/8/8/8/8/8/8/7K w
    k7/8/8/8/8/8/8/1N5K w
    k7/8/8/8/8/8/8/1NN4K w
    k7/8/8/8/8/8/8/1NB4K w
    5K2/8/8/1B6/8/k7/6b1/8 w
    5K2/8/8/2B5/8/8/k5b1/8 w
    rnb1kbnr/pppp1ppp/8/4p3/7q/5P2/PPPPP1PP/RNBQKBNR w KQkq
    rnbqkbnr/ppppp1pp/5p2/7Q/4P3/8/PPPP1PPP/RNB1KBNR b KQkq
    rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P1P/PPPPP3/RNBQKBNR w KQkq
    k7/8/8/8/8/8/1R3PPP/r5K1 w
    k7/8/8/8/8/1N6/5PPP/r5K1 w
    k7/8/8/8/8/8/5nPP/6RK w
    k7/8/8/8/8/6n1/6PP/6RK w
    k6r/8/8/8/8/6n1/6PP/6RK w
    8/8/6pp/6pk/5pP1/7K/8/8 b - g3
    7k/8/8/PP6/K6r/PP6/2P5/8 w
    7k/8/8/PP6/K6r/PPp5/2P5/8 w
    8/2p5/pp6/k6R/pp6/8/8/7K b
"""


def _move(text: str) -> Move:
    promotion = next((kind for kind in PROMOTIONS if kind.value == text[4:]), None)
    return Move(NAMES.index(text[:2]), NAMES.index(text[2:4]), promotion)


def _example(state: State, move: Move) -> Example:
    return {"state": state, "position": state.position, "board": state.position.board, "move": move}


def the_opening() -> Iterator[Example]:
    """An input for any of the theorems, which shows that its hypotheses can be met."""
    yield _example(START, _move("e2e4")) | {"king": 4, "square": 4, "color": WHITE}


def rare_moves() -> Iterator[Example]:
    """Legal moves, and some that just fail to be."""
    for line in _MOVES.strip().splitlines():
        position, rest = line.strip().split("  ", 1)
        yield _example(read_position(position), _move(rest.split()[0]))


def endings() -> Iterator[Example]:
    """Each way in which a game ends, and some in which it just does not."""
    move = _move("g1f3")
    for line in _ENDS.strip().splitlines():
        yield _example(read_position(line), move)
    state = START
    for _ in range(4):
        for text in ("g1f3", "g8f6", "f3g1", "f6g8"):
            state = play(state, _move(text))
        yield _example(state, move)
