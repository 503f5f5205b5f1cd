from counts import START, Counts, Flips, can_move, move, the_discs_fit
from discs import every_move_keeps_it, it_holds_at_the_start, it_is_enough, lemma

from ruleproof import fault, theorem


@theorem
def start() -> bool:
    """Your lemma is false at the start.

    Hint: A lemma that claims too much fails here. Try it on START.
    """
    return bool(lemma(START))


@theorem
def step(counts: Counts, flips: Flips) -> bool:
    """Your lemma holds in this state, so it must hold after this move, and your theorem must say so.

    Hint: Change only `lemma`. It must be kept by every move, whatever that flips.
    """
    if not (lemma(counts) and can_move(counts, flips)):
        return True
    return bool(lemma(move(counts, flips)) and every_move_keeps_it(counts, flips))


@theorem
def goal(counts: Counts) -> bool:
    """Your lemma holds in this state, so the discs must fit, and your theorem must say so.

    Hint: Change only `lemma`. It must imply that there are at most 64 discs.
    """
    return not lemma(counts) or bool(the_discs_fit(counts) and it_is_enough(counts))


@fault(replaces=lemma, breaks=[it_holds_at_the_start])
def never_true(counts: Counts) -> bool:
    """`it_holds_at_the_start` no longer says that. Put it back."""
    return False


@fault(replaces=lemma, breaks=[every_move_keeps_it])
def not_inductive(counts: Counts) -> bool:
    """`every_move_keeps_it` no longer says that. Put it back."""
    return the_discs_fit(counts)


@fault(replaces=lemma, breaks=[it_is_enough])
def always_true(counts: Counts) -> bool:
    """`it_is_enough` no longer says that. Put it back."""
    return True
