"""A user's project: games with and without a drawing, and machines."""

NIM = '''
STICKS = constant("sticks", 5)
NOTES = constant("notes", "none")
Take = Annotated[int, Interval(ge=1, le=3)]
@dataclass(frozen=True)
class Pile:
    left: Annotated[int, Interval(ge=0, le=STICKS)]
    is_first: bool
@require(lambda pile, count: count <= pile.left, "nobody takes more than <b>there is</b>")
def take(pile: Pile, count: Take) -> Pile:
    return Pile(pile.left - count, not pile.is_first)
def read_move(pile, text):
    if text == "crash":
        import os
        os._exit(1)
    return Action(take, (int(text),))
def mover(pile): return "<i>a</i>" if pile.is_first else "b"
def draw_svg(pile):
    attack = "window.attacked = 1"
    picks = "".join(f'<g data-pick="{n}" transform="translate({30 * n} 0)" onclick="{attack}">'
                    f'<circle cy="20" r="12"/></g>' for n in (1, 2, 3))
    return f"""<svg width="120" height="70" onload="{attack}"><script>{attack}</script>
        <style>body, main, .spots {{ display: none }}</style><image href="x" onerror="{attack}"/>
        <foreignObject><img src="x" onerror="{attack}"/></foreignObject>
        <a href="javascript:{attack}"><text y="60">{pile.left} left</text></a>
        <set attributeName="onmouseover" to="{attack}"/>{picks}</svg>"""
def one_is_never_left(pile: Pile) -> bool: return pile.left != 1
plain = Game(
    initial=Pile(STICKS, True), operations=[take], players=["<i>a</i>", "b"], to_move=mover,
    outcome=lambda pile: None if pile.left else Outcome((mover(Pile(0, not pile.is_first)),), "no stick"),
    read_move=read_move, write_move=lambda pile, move: str(move.arguments[0]),
    read_position=lambda text: Pile(int(text), True), write_position=lambda pile: str(pile.left),
    draw_text=lambda pile: "<" + "|" * pile.left + ">")
drawn = replace(plain, draw_svg=draw_svg, invariants=[one_is_never_left])
'''

TANK = """
@invariant(lambda self: self.level >= 0, "the level is never negative")
@dataclass(frozen=True)
class Tank:
    level: Digit
    is_open: bool
@require(lambda tank: tank.is_open, "the valve is open")
def fill(tank: Tank) -> Tank: return replace(tank, level=tank.level + 4)
@require(lambda tank, to: to != tank.is_open, "the valve changes")
def turn(tank: Tank, to: bool) -> Tank: return replace(tank, is_open=to)
def is_low(tank: Tank) -> bool: return tank.level < 20
pump = Machine(initial=Tank(0, False), operations=[fill, turn], invariants=[is_low])
"""

PURSE = """
@invariant(lambda self: self.coins >= 0, "no debt")
class Purse:
    def __init__(self, coins: Nat) -> None:
        self.coins: int = coins
    @require(lambda count: count > 0, "something is spent")
    def spend(self, count: int) -> None:
        self.coins -= count
purse = Machine(initial=[Purse(0), Purse(100)], operations=[Purse.spend])
"""

DIE = """
@require(lambda total: total < 5)
def roll(total: Digit) -> Digit: return total + choose({1, 2, 3})
def is_not_six(total: Digit) -> bool: return total != 6
die = Machine(initial=0, operations=[roll], invariants=[is_not_six], final=lambda total: total >= 5)
"""

TURNS = """
Seat = Literal[0, 1]
def give(holder: Seat, to: Seat) -> tuple[Seat, Seat]: return to, holder
def holds(holder: Seat, seat: Seat) -> bool: return holder == seat
turns = Machine(initial=0, operations=[give], properties=[eventually(holds)])
"""

COUNTER = """
def tick(count: Nat) -> Nat: return count + 1
def is_early(count: Nat) -> bool: return count != 10**9
clock = Machine(initial=0, operations=[tick], invariants=[is_early])
"""

GRID = """
Side = Annotated[int, Interval(ge=0, le=11)]
@dataclass(frozen=True)
class Spot:
    x: Side
    y: Side
def east(spot: Spot) -> Spot: return Spot((spot.x + 1) % 12, spot.y)
def north(spot: Spot) -> Spot: return Spot(spot.x, (spot.y + 1) % 12)
grid = Machine(initial=Spot(0, 0), operations=[east, north])
def scale(size: Digit, by: complex) -> Digit: return size
@require(lambda size, to: to > 1000 * size + 1000 or to < -1000)
def jump(size: Digit, to: int) -> Digit: return size
vast = Machine(initial=0, operations=[scale, jump])
"""

SPECS = {"die.py": DIE, "nim.py": NIM, "tank.py": TANK, "purse.py": PURSE}
SPECS |= {"turns.py": TURNS, "counter.py": COUNTER, "grid.py": GRID}

DESK = """
types
  Card :: code : nat  owner : nat  level : nat;
  Mood = <Free> | <Busy>
state Desk of
  moods : map token to Mood
  card' : [Card]
  sign : seq of char
inv mk_Desk(moods, -, s) == s <> [] => moods(mk_token("t1")) in set {<Free>, <Busy>}
end
operations
  Call' : token ==> nat
  Call'(who') == (moods(who') := <Busy>; return card dom moods)
  pre who' in set dom moods and moods(who') = <Free>;

  Issue : Card * token * seq of char ==> ()
  Issue(c, who, text) == (moods(who) := <Free>; card' := c; sign := text)
  pre moods <> {|->}
"""
"""It has no `init`, and in its smallest state nothing is enabled."""

STRATEGIES = """
import os, time
def hangs(state, moves): time.sleep(600)
def dies(state, moves): os._exit(1)
def cheats(state, moves): return "9"
def unnamed(state, moves): return moves[0]
"""
