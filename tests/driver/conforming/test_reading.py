"""The ways to write a log, and what is said of a damaged one."""

import json

import pytest

from ruleproof import RuleproofError
from tests.driver.conforming.specs import checked

ASKED = {"op": "ask", "args": [1, 70]}


@pytest.mark.parametrize(
    "spelled",
    [
        lambda n: {"operation": "take_in", "arguments": {"m": {"sender": 1, "stamp": n}}},
        lambda n: {"op": "takeIn", "args": [{"type": "Ask", "stamp": n, "sender": 1}], "time": "12:00"},
        lambda n: {"action": "take_in", "m": {"Ask": [1, n]}},
        lambda n: {"event": "TAKE-IN", "params": {"m": f"Ask(sender=1, stamp={n})"}},
        lambda n: {"op": "take_in", "args": [{"tag": "Ask", "value": {"stamp": n}}]},
        lambda n: {"op": "take_in", "args": [{"sender": 1, "stamp": 70}], "result": n},
        lambda n: {"op": "take_in", "args": [[1, 70]], "state": {"desks[1].clock": n, "net": ["Ack"]}},
        lambda n: {"op": "take_in", "args": [[1, 70]], "desks.1.clock": {"#bigint": str(n)}},
        lambda n: {"op": "take_in", "m": [1, 70], "desks": {"0": {}, "1": {"clock": n}, "2": {}}},
        lambda n: {"op": "take_in", "m": [1, 70], "desks": [[0, {}], [1, [n, None]], [2, {}]]},
        lambda n: {"op": "ask", "args": [2, 5], "state": {"net": [{"stamp": 5}, {"stamp": n}]}},
        lambda n: {"op": "ask", "args": [1, 5], "state": {"net": [{"sender": 1}, {"stamp": n}]}},
        lambda n: {"op": "route", "word": "70", "routes": {"(0, 1)": [str(n)]}},
        lambda n: {"op": "route", "word": "70", "routes": {"[0,1]": [str(n)]}},
        lambda n: {"op": "route", "word": "70", "routes[0, 1][0]": str(n)},
    ],
)
def test_each_spelling_fits_with_the_right_number_and_not_with_another(post, spelled):
    assert checked(post, [ASKED, spelled(70)]).verdict == "fits"
    wrong = checked(post, [ASKED, spelled(71)])
    assert wrong.verdict != "fits" and wrong.line == 2


@pytest.mark.parametrize("color", ["DARK_BLUE", "navy", "darkBlue", "Color.DARK_BLUE", "dark_blue_OF_COLOR"])
def test_an_enum_goes_by_its_name_or_its_value(post, color):
    for given, verdict in (("navy", "fits"), (1, "does not fit")):
        line = {"op": "paint", "args": [0, given], "state": {"desks[0].color": color}}
        assert checked(post, [line]).verdict == verdict


def test_a_map_and_a_set_are_given_whole(post):
    assert checked(post, [ASKED | {"state": {"net": []}}]).verdict == "does not fit"
    assert checked(post, [ASKED | {"state": {"net": [{"sender": 1}] * 2}}]).verdict == "does not fit"
    [near] = checked(post, [ASKED | {"state": {"desks": {"1": {"clock": 0}}}}]).nearest
    assert near.why[0].startswith("desks is a map with just the keys 1 in the log")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"op": "ask"', "it is not JSON: the line ends too early"),
        ("{'op': 'ask'}", "it is not JSON: expecting property name"),
        ('{"op": "ask", "op": "paint"}', "the key 'op' is given twice"),
        ("7", "a line is one JSON object"),
        ('{"op": "piant"}', "no operation piant. Did you mean paint?"),
        ('{"op": 3}', "op is not the name of an operation"),
        ('{"op": "ask", "action": "paint"}', "name different operations"),
        ('{"op": "ask", "args": {"stmp": 1}}', "ask has no parameter stmp. Did you mean stamp?"),
        ('{"op": "ask", "args": [1, 2, 3]}', r"ask takes \(at, stamp\), but is given 3"),
        ('{"op": "ask", "args": [true]}', "the argument at is true, but its type is int 0..2"),
        ('{"op": "ask", "args": [0, 1.5]}', "the argument stamp is 1.5"),
        ('{"op": "paint", "color": "rde"}', 'the argument color is "rde"'),
        ('{"op": "take_in", "m": {"type": "Akc"}}', "cannot be a Akc"),
        ('{"state": {"nett": []}}', "the state has no field nett. Did you mean net?"),
        ('{"state": {"net": [{"sender": 1, "stmp": 1}]}}', r"net\[0\], as Ask, has no field stmp"),
        ('{"state": {"net": 3}}', "net is 3, but its type is frozenset"),
        ('{"op": "ask", "ts": 1, "staet": {}}', "the key staet is unknown. Did you mean state?"),
        ('{"opertion": "ask", "state": {}}', "Did you mean operation?"),
        ('{"op": "ask", "stmp": 1}', "Did you mean stamp?"),
        ('{"op": "ask", "data": {"stamp": 1}}', "the key data is unknown, but holds stamp"),
        ('{"message": "hello"}', "it has none of the keys"),
        ('{"op": "ask", "state": null}', "the state is null, which is no Post"),
        ('{"operation": "ask", "arguments": {}, "state": null}', "the state is null"),
        ('{"op": "ask", "args": {"at": 1}, "at": 2}', "it gives at twice, with different values"),
        ('{"op": "ask", "args": {"at": 1}, "kwargs": {"at": 2}}', "it gives at twice"),
        ('{"op": "ask", "args": [1], "at": 2}', "the argument at of ask is given twice"),
        ('{"op": "ask", "state": {"net": []}, "net": ["Ack"]}', "it gives net twice"),
        ('{"op": "ask", "state": [{}, [], {}], "net": []}', "it gives the state, and its field net again"),
        ('{"op": "ask", "event": "paint"}', "event names another operation than ask"),
        ('{"op": "take_in", "sender": 1}', "sender is a field of the argument m of take_in"),
        ('{"op": "take_in", "at": 1}', "take_in has no parameter at"),
        ('{"op": "ask", "result": 5}', "ask has no result; --ignore result"),
        ('{"op": "init"}', "only the first line gives the initial state"),
    ],
)
def test_a_damaged_line_is_named_with_its_cause(post, line, message):
    with pytest.raises(RuleproofError, match=f"^log:3: .*{message}"):
        checked(post, f'{{"op": "ask"}}\r\n\r\n{line}\r\n{{"op": "ask"}}')


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ({"op": "roll", "args": [1], "most": 1, "state": {"shown": 0}, "shown": 0}, "fits"),
        ({"op": "roll", "args": {}, "most": 0, "state": {"hidden": 2}}, "does not fit"),
        ({"op": "roll", "state": {"hidden": 1}, "shown": 7}, "does not fit"),
    ],
)
def test_keys_at_the_top_count_beside_the_arguments_and_the_state(dice, line, verdict):
    assert checked(dice, [line]).verdict == verdict


def test_an_empty_log_does_not_pass(post):
    with pytest.raises(RuleproofError, match="the log is empty"):
        checked(post, "\n")


def test_keys_that_mean_nothing_are_listed_or_can_be_ignored(post):
    found = checked(post, [ASKED | {"location": "x", "stats": 1}], ignored=["stats"])
    assert (found.verdict, found.notes) == ("fits", ("keys that were passed over: location",))


def test_an_array_has_its_lines_counted(dice):
    found = checked(dice, json.dumps([{"state": {"shown": 1}}, {"op": "reveal"}], indent=1))
    assert (found.verdict, found.line) == ("does not fit", 7)


def _big(number):
    return {"#bigint": str(number)}


def _quint(action, picked, hidden, shown):
    most = (
        {"tag": "None", "value": {"#tup": []}} if picked is None else {"tag": "Some", "value": _big(picked)}
    )
    names = {"#meta": {"index": 0}, "mbt::actionTaken": action, "mbt::nondetPicks": {"most": most}}
    return {**names, "test::dice::hidden": _big(hidden), "test::dice::shown": _big(shown)}


@pytest.mark.parametrize(("most", "verdict"), [(2, "fits"), (1, "does not fit")])
def test_a_trace_of_quint_gives_its_actions_and_picks(dice, most, verdict):
    states = [_quint("init", None, 0, 0), _quint("roll", most, 2, 0), _quint("reveal", None, 2, 2)]
    assert checked(dice, [{"#meta": {"format": "ITF"}, "vars": [], "states": states}]).verdict == verdict


@pytest.mark.parametrize(("loop", "verdict"), [(1, "fits"), (0, "does not fit")])
def test_a_trace_of_apalache_has_only_states_and_its_loop_must_close(dice, loop, verdict):
    pairs = [(0, 0), (1, 0), (1, 1), (3, 1), (0, 1), (0, 0), (2, 0), (4, 0)][: 8 if loop else 3]
    states = [{"hidden": _big(a), "shown": b, "N": 5, "__InLoop": False} for a, b in pairs]
    trace = {"params": ["N"], "vars": ["hidden", "shown"], "states": states, "loop": loop}
    assert checked(dice, json.dumps(trace, indent=1)).verdict == verdict


def test_values_without_a_useful_type_are_read_by_what_the_state_holds(write):
    spec = write("""
        from decimal import Decimal
        from fractions import Fraction
        @dataclass(frozen=True)
        class S:
            anything: object = None
            share: Fraction = Fraction(0)
            price: Decimal = Decimal(0)
        def fill(s: S) -> S: return S({1: frozenset({(2, "x")})}, Fraction(1, 3), Decimal("0.10"))
        m = Machine(initial=S(), operations=[fill])
    """)
    right = {"anything": {"1": [[2, "x"]]}, "share": 1 / 3, "price": 0.1}
    assert checked(spec, [{"op": "fill", "state": right}]).verdict == "fits"
    for wrong in ({"anything": {"1": [[2, "y"]]}}, {"share": 0.3}, {"price": "0.11"}):
        assert checked(spec, [{"op": "fill", "state": wrong}]).verdict == "does not fit"


def test_a_variable_that_the_machine_lacks_must_be_ignored_by_name(dice):
    trace = {"vars": [], "states": [{"m::shown": 0, "m::turn": 1}]}
    with pytest.raises(RuleproofError, match=r"no field turn.*--ignore turn"):
        checked(dice, [trace])
    assert checked(dice, [trace], ignored=["turn"]).verdict == "fits"


def test_an_argument_is_one_that_its_constructor_makes(write):
    spec = write("""
        @dataclass(frozen=True)
        class Span:
            low: int
            high: int
            def __post_init__(self):
                if self.low > self.high: raise ValueError
        def grow(n: int, by: Span) -> int: return n + by.high - by.low
        m = Machine(initial=0, operations=[grow])
    """)
    assert checked(spec, [{"op": "grow", "by": [10, 40], "state": 30}]).verdict == "fits"
    assert checked(spec, [{"op": "grow", "by": [40, 10], "state": -30}]).verdict == "does not fit"


def test_damage_in_a_document_of_several_lines_is_placed_where_it_is(dice):
    with pytest.raises(RuleproofError, match=r"^log:3: it is not JSON: unterminated string"):
        checked(dice, '{"vars": [],\n"states": [{"shown": 0},\n{"sho')
