from same_value import they_agree
from trees import End, Tree, minimax, negamax

from ruleproof import fault, theorem


@fault(replaces=negamax, breaks=[they_agree])
def every_choice_is_a_draw(tree: Tree, is_first: bool) -> int:
    """`they_agree` no longer says that the two functions agree on a Choice.

    Hint: Put its last line back.
    """
    return (tree.score if is_first else -tree.score) if isinstance(tree, End) else 0


@theorem
def it_says_what_it_did(tree: Tree) -> bool:
    """`they_agree` must still say that the two functions agree on every game."""
    assert they_agree(tree)
    return negamax(tree, True) == minimax(tree, True)
