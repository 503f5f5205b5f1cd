from outcome import the_value_is_a_score as claim
from trees import End, Tree, minimax, scores

from ruleproof import fault, theorem


@fault(replaces=scores, breaks=[claim])
def choices_have_no_scores(tree: Tree) -> frozenset[int]:
    """The theorem no longer says that the value of a Choice is among its scores.

    Hint: Put its last line back.
    """
    return frozenset({tree.score}) if isinstance(tree, End) else frozenset()


@theorem
def it_says_what_it_did(tree: Tree, is_first: bool) -> bool:
    """The theorem must still say that the value of every game is one of its scores."""
    assert claim(tree, is_first)
    return minimax(tree, is_first) in scores(tree)
