"""For each exercise, three answers that prove something without doing the work.

An empty answer says nothing. A narrowed one covers too few cases. A circular one rests on what it is to show.
Each is the solution with some edits, as pairs of an old text and a new one. Before those stands what the
student must be told.
"""

CIRCULAR = "circular"
ENDLESS = "RecursionError"
CHANGED = "is given, and"


def shortcuts(part, *, empty, narrowed, circular):
    """Each answer is what the student is told, a new text for that part, and any further edits."""
    answers = {"empty": empty, "narrowed": narrowed, "circular": circular}
    return {kind: (saying, part, *edits) for kind, (saying, *edits) in answers.items()}


SHORTCUTS = {
    "dot": shortcuts(
        "lambda result: 0 <= result <= 15",
        empty=("must still promise", "lambda result: True"),
        narrowed=("must be a Dot", "lambda result: 0 <= result <= 15", "ge=1", "ge=2"),
        circular=(CIRCULAR, "lambda dot, result: result == number(dot)"),
    ),
    "line": shortcuts(
        " in ((1, 0), (0, 1)))",
        empty=("is false", " is not None)"),
        narrowed=("shuts out", " == (0, 1))"),
        circular=(
            "lets in a line",
            " is not None)",
            "import invariant",
            "import invariant, require",
            "@theorem",
            "@theorem\n@require(lambda a, b: not are_swapped((a.start, a.end), (b.start, b.end)))",
        ),
    ),
    "forced": shortcuts(
        "implies(can_capture, is_capture) and implies(is_backward, is_king)",
        empty=("a_man_never_goes_backward is false", "True"),
        narrowed=("breaks neither rule", "implies(can_capture, is_capture) and not is_backward"),
        circular=(
            CHANGED,
            "True",
            "@theorem",
            "@theorem\n@require(lambda: not is_allowed(False, False, False, True))",
            "from ruleproof",
            "from icontract import require\nfrom ruleproof",
        ),
    ),
    "noughts": shortcuts(
        "any(all(cell in marks for cell in line) for line in LINES)",
        empty=(
            "`has_a_line` is wrong",
            "False",
            "all(any(cell in marks for cell in line) for line in LINES)",
            "True",
        ),
        narrowed=(
            "`has_a_line` is wrong",
            "any(all(cell in marks for cell in line) for line in LINES)",
            "in LINES)",
            "in LINES[:6])",
        ),
        circular=(
            "`has_a_line` is wrong",
            "not blocks_every_line(CELLS - marks)",
            "all(any(cell in marks for cell in line) for line in LINES)",
            "5 in marks",
        ),
    ),
    "place": shortcuts(
        "lambda line, color: line.color in (None, color)",
        empty=("the rules forbid", "lambda: True"),
        narrowed=("is legal", "lambda line, color: line.color == color"),
        circular=(
            CIRCULAR,
            "lambda line, color: line.count < line.size and line.color in (None, place(line, color).color)",
        ),
    ),
    "share": shortcuts(
        "lambda room, result: result[1] == 0 or result[0] == room",
        empty=("wrong result", "lambda: True"),
        narrowed=(
            "any room",
            "lambda result: result[1] == 0",
            "import ensure",
            "import ensure, require",
            "def share",
            "@require(lambda room, tiles: tiles <= room)\ndef share",
        ),
        circular=(CIRCULAR, "lambda room, tiles, result: result == share(room, tiles)"),
    ),
    "knight": shortcuts(
        "abs (l.finish.file - l.start.file) * abs (l.finish.rank - l.start.rank) = 2",
        empty=("a_leap_changes_color", "true"),
        narrowed=(
            "shuts out a move",
            "l.finish.file = l.start.file + 1 and l.finish.rank = l.start.rank + 2",
        ),
        circular=("a knight cannot make", "dark(l.start) <> dark(l.finish)"),
    ),
    "between": shortcuts(
        "RESULT.file - start.file = finish.file - RESULT.file and",
        empty=("wrong result", "true or"),
        narrowed=(
            "forbids this jump",
            "RESULT.file = start.file + 1 and",
            "abs (finish.file - start.file)",
            "finish.file - start.file",
        ),
        circular=(CIRCULAR, "RESULT = between(start, finish) and"),
    ),
    "jump": shortcuts(
        "result is None or is_a_jump(start, right, up, result)",
        empty=("were right", "True"),
        narrowed=(
            "any square",
            "result is None or is_a_jump(start, right, up, result)",
            "import ensure",
            "import ensure, require",
            "def landing",
            "@require(lambda up: up == 1)\ndef landing",
        ),
        circular=(CIRCULAR, "result == landing(start, right, up)"),
    ),
    "safe": shortcuts(
        "card (box inter (drawn union {line})) <> 3",
        empty=("a_safe_line_gives_nothing_away", "true"),
        narrowed=("lacks this line", "card (box inter (drawn union {line})) < 3"),
        circular=(
            CHANGED,
            "true",
            "pre  mine in set safe_lines(drawn)",
            "pre  closed(drawn union {mine, yours}) = closed(drawn union {mine})",
        ),
    ),
    "capture": shortcuts(
        "({start} <-: board) ++ {finish |-> board(start)}",
        empty=("wrong squares", "board"),
        narrowed=(
            "wrong squares",
            "if finish in set dom board then board else ({start} <-: board) munion {finish |-> board(start)}",
        ),
        circular=("wrong squares", "board ++ {start |-> board(start)}"),
    ),
    "repeats": shortcuts(
        "card {i | i in set inds history & history(i) = position}",
        empty=("`times` is wrong", "3"),
        narrowed=("`times` is wrong", "card {i | i in set inds history & i > 1 and history(i) = position}"),
        circular=(
            CHANGED,
            "if may_claim_a_draw(history) then 3 else 0",
            "times(history, present(history)) >= 3",
            "true",
        ),
    ),
    "winner": shortcuts(
        "scores(best) >= scores(other)",
        empty=("does not have the highest", "true"),
        narrowed=(
            "shuts them out",
            "scores(best) >= scores(other)",
            "scores <> {|->}",
            "card dom scores = 1",
        ),
        circular=(CIRCULAR, "scores(best) = scores(winner(scores))"),
    ),
    "podium": shortcuts(
        "count(ranked, score) = count(scores, score)",
        empty=("the same scores", "true"),
        narrowed=(
            CHANGED,
            "count(ranked, score) = count(scores, score)",
            "  post",
            "  pre scores.first = 0\n  post",
        ),
        circular=(CIRCULAR, "ranked = podium(scores)"),
    ),
    "owners": shortcuts(
        "owners = owners~ munion {box |-> turn}",
        empty=("wrong boxes have an owner", "true"),
        narrowed=(
            "just when the box",
            "owners = {box |-> turn}",
            "box not in set dom owners",
            "owners = {|->}",
        ),
        circular=("wrong boxes have an owner", "owners = owners ++ {box |-> turn}"),
    ),
    "floor": shortcuts(
        "tiles.bag + tiles.floor + tiles.lid == 20",
        empty=("false if not", "True"),
        narrowed=(
            "however full",
            "tiles.bag + tiles.floor + tiles.lid == 20",
            "count <= tiles.bag",
            "count <= tiles.bag and (count == 1)",
        ),
        circular=("false if not", "tiles.lid == 20 - tiles.bag - (20 - tiles.bag - tiles.lid)"),
    ),
    "backward": shortcuts(
        "score + run - 2 * dropped >= (13 if run == 5 else 20)",
        empty=("result >= 20", "True"),
        narrowed=("too strong", "score + run - 2 * dropped >= 20"),
        circular=(CIRCULAR, "after_round(score, run, dropped) >= 20"),
    ),
    "outline": shortcuts(
        "mine == a + b and theirs == a",
        empty=("third_triple is false", "True"),
        narrowed=("second_triple is false", "mine == a + b and theirs == a and a >= 0"),
        circular=(
            CHANGED,
            "True",
            "@require(after_two)",
            "@require(lambda a, b, mine, theirs: (mine - theirs, theirs) == (b, a))",
        ),
    ),
    "boxes": shortcuts(
        "strip.lines == LINES",
        empty=("not before", "True"),
        narrowed=(
            "must allow just",
            "len(strip.lines) == 6",
            "line not in strip.lines)",
            "line not in strip.lines and line != 'd')",
        ),
        circular=(
            "keep the invariant",
            "strip.lines == LINES",
            "[every_closed_box_is_scored]",
            "[lambda strip: sum(strip.scores) == sum(strip.scores)]",
        ),
    ),
    "discs": shortcuts(
        "counts.mine + counts.theirs + counts.empty == 64",
        empty=("it_is_enough is false", "True"),
        narrowed=("every_move_keeps_it is false", "counts == START"),
        circular=(
            "must hold after this move",
            "the_discs_fit(counts)",
            "and can_move(counts, flips))",
            "and can_move(counts, flips) and lemma(move(counts, flips)))",
        ),
    ),
    "deal": shortcuts(
        "tiles == 4 * factories + left and left >= 0",
        empty=("on_exit is false", "True"),
        narrowed=("on_entry is false", "tiles == 4 * factories + left and 0 <= left < 4"),
        circular=(
            CHANGED,
            "True",
            "and not left >= 4)",
            "and tiles == 4 * factories + left and 0 <= left < 4)",
        ),
    ),
    "leader": shortcuts(
        "all(scores[player] <= scores[best] for player in range(seen))",
        empty=("invariant", "True"),
        narrowed=("invariant", "scores[seen - 1] <= scores[best]"),
        circular=("does not hold", "scores[best] == max(scores)"),
    ),
    "run": shortcuts(
        "n <= len ray and forall i in set {1, ..., n} & ray(i) = <Theirs>",
        empty=("invariant", "true"),
        narrowed=("is false", "n = 0"),
        circular=("Run", "n <= len ray and post_Run(ray, n)"),
    ),
    "chase": shortcuts(
        "eventually(is_over)",
        empty=("still claim", "eventually(lambda game: True)"),
        narrowed=("four operations", "eventually(is_over)", "[think, shuffle,", "[shuffle,"),
        circular=("still claim", "~eventually(is_over) | eventually(is_over)"),
    ),
    "promises": shortcuts(
        "leads_to(is_in_check, is_safe)",
        empty=("`escapes` and its sentence", "always(lambda view: True)"),
        narrowed=("`escapes` and its sentence", "eventually(is_safe)"),
        circular=("`escapes` and its sentence", "leads_to(is_in_check, is_in_check)"),
    ),
    "castling": shortcuts(
        "whenever(has_lost_the_right, always(has_lost_the_right))",
        empty=("`stays_lost` and its sentence", "always(lambda view: True)"),
        narrowed=(
            "`stays_lost` and its sentence",
            "whenever(lambda view: not view.king_at_home, always(has_lost_the_right))",
        ),
        circular=(
            "`stays_lost` and its sentence",
            "whenever(has_lost_the_right, eventually(has_lost_the_right))",
            "import Machine,",
            "import Machine, eventually,",
        ),
    ),
    "halving": shortcuts(
        "return high - low",
        empty=("must fall", "return 0"),
        narrowed=("halfway", "return high - low", "(low + high + 1) // 2", "low + 1"),
        circular=(
            CHANGED,
            "return 0",
            "decreases(rounds_left(low, high))",
            "loop_invariant(rounds_left(low, high) >= 0)",
        ),
    ),
    "passes": shortcuts(
        "2 * game.empty + (2 - game.passes)",
        empty=("must fall", "0"),
        narrowed=("must fall", "2 * game.empty + (2 - game.passes if game.empty > 1 else 2)"),
        circular=(ENDLESS, "1 + steps_left(game)"),
    ),
    "quiet": shortcuts(
        "(position.pieces, position.rows_to_go, 80 - position.quiet)",
        empty=("every_move_lowers_it is false", "()"),
        narrowed=("every_move_lowers_it is false", "(position.pieces, position.rows_to_go)"),
        circular=(
            CHANGED,
            "(position.quiet,)",
            "@require(is_a_move)",
            "@require(lambda before, after: rank(after) < rank(before))",
        ),
    ),
    "pawn": shortcuts(
        "attacks(pawn, target) == is_diagonally_ahead(pawn, target)",
        empty=("no longer says", "True"),
        narrowed=(
            "ranks 2 to 7",
            "attacks(pawn, target) == is_diagonally_ahead(pawn, target)",
            "<= 7",
            "<= 2",
        ),
        circular=("no longer says", "attacks(pawn, target) == attacks(pawn, target)"),
    ),
    "greedy": shortcuts(
        "all(gains[result] >= gain for gain in gains)",
        empty=("not a best move", "True"),
        narrowed=("not a best move", "all(gains[result] >= gain for gain in gains[:3])"),
        circular=(CIRCULAR, "gains[result] == gains[best_move(gains)]"),
    ),
    "flips": shortcuts(
        "fast_flips(mine, theirs) == as_bits(bracketed(ray))",
        empty=("must compare", "True"),
        narrowed=(
            "would not notice",
            "ray[6] == 'theirs' or fast_flips(mine, theirs) == as_bits(bracketed(ray))",
        ),
        circular=("must compare", "fast_flips(mine, theirs) == fast_flips(mine, theirs)"),
    ),
    "compact": shortcuts(
        "[line.color | i in set {1, ..., line.count}]",
        empty=("add_is_modelled", "[]"),
        narrowed=("add_is_modelled", "[line.color | i in set {1, ..., line.count} & i < 5]"),
        circular=(CHANGED, "[]", "= add(retr(line), color)", "= retr(add_fast(line, color))"),
    ),
    "numbering": shortcuts(
        "4 * square.rank + square.file div 2 + 1",
        empty=("it_is_adequate", "1"),
        narrowed=(
            "Square",
            "4 * square.rank + square.file div 2 + 1",
            "n <= 32",
            "n < 32",
            "s.rank < 8",
            "s.rank < 7",
        ),
        circular=(CHANGED, "1", "  post RESULT", "  pre retr(number_of(square)) = square\n  post RESULT"),
    ),
    "sides": shortcuts(
        'Score(tally.mine, theirs, "black") if tally.discs % 2 == 0 else Score(theirs, tally.mine, "white")',
        empty=("stands for", 'Score(2, 2, "black")'),
        narrowed=("stands for", 'Score(2, 2, "black") if tally.discs == 4 else Score(4, 1, "white")'),
        circular=(
            CHANGED,
            'Score(2, 2, "black")',
            "refines(rule_book, by=retrieve)",
            "refines(Machine(initial=START, operations=[move]), by=lambda tally: tally)",
        ),
    ),
    "my_game": shortcuts(
        "lambda column, row, result: not has(result, column, row)",
        empty=("a wrong result breaks", "lambda: True"),
        narrowed=(
            "at least 20",
            "lambda column, row, result: not has(result, column, row)",
            "Bar((WIDTH, WIDTH, WIDTH), 0)",
            "Bar((2, 1, 0), 0)",
        ),
        circular=(CIRCULAR, "lambda bar, column, row, result: result == bite(bar, column, row)"),
    ),
    "formula": shortcuts(
        "2 * n * (n + 1)",
        empty=("is false", "0"),
        narrowed=("is false", "2 * n * (n + 1) if n < 9 else 0"),
        circular=(CIRCULAR, "lines(n)"),
    ),
    "outcome": shortcuts(
        "return minimax(tree, is_first) in scores(tree)",
        empty=("no longer says", "return True"),
        narrowed=(
            "no longer says",
            "return isinstance(tree, Choice) or minimax(tree, is_first) in scores(tree)",
        ),
        circular=(ENDLESS, "return the_value_is_a_score(tree, is_first)"),
    ),
    "same_value": shortcuts(
        "    assert for_either_player(tree, True)\n    return negamax(tree, True) == minimax(tree, True)",
        empty=("no longer says", "    return True"),
        narrowed=(
            "no longer says",
            "    return isinstance(tree, Choice) or negamax(tree, True) == minimax(tree, True)",
        ),
        circular=(ENDLESS, "    return they_agree(tree)"),
    ),
    "twice": shortcuts(
        "number == played + 1",
        empty=("is waiting for this move", "False"),
        narrowed=("is waiting for this move", "number == 1 and played == 0"),
        circular=(CHANGED, "True", "[the_boards_agree]", "[lambda game: game.played == game.played]"),
    ),
    "resend": shortcuts(
        "[eventually(is_finished)]",
        empty=("must still claim", "[]"),
        narrowed=("five operations", "[eventually(is_finished)]", ", lose_letter, lose_receipt]", "]"),
        circular=("must still claim", "[~eventually(is_finished) | eventually(is_finished)]"),
    ),
    "forever": shortcuts(
        "the_boards_agree(game)\n        and",
        empty=("it_is_enough is false", "True\n        or"),
        narrowed=(
            "every_step_keeps_it is false",
            "the_boards_agree(game) and game.sending <= 3\n        and",
        ),
        circular=(
            CHANGED,
            "the_boards_agree(game)\n        or False and",
            "def every_step",
            "@require(lambda game, event, number: what_we_know(step(game, event, number)))\ndef every_step",
        ),
    ),
}
