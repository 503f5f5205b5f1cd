"""The value of a game is the score of one of its ends."""

from trees import Choice, Tree, minimax, scores

from ruleproof import theorem


@theorem
def the_value_is_a_score(tree: Tree, is_first: bool) -> bool:
    # Add the induction hypotheses here.
    return minimax(tree, is_first) in scores(tree)
