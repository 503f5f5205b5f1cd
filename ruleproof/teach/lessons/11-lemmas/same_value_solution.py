"""Two ways to find the value of a game agree."""

from trees import Choice, Tree, minimax, negamax

from ruleproof import theorem


@theorem
def for_either_player(tree: Tree, is_first: bool) -> bool:
    if isinstance(tree, Choice):
        assert for_either_player(tree.left, not is_first) and for_either_player(tree.right, not is_first)
    return negamax(tree, is_first) == (minimax(tree, is_first) if is_first else -minimax(tree, is_first))


@theorem
def they_agree(tree: Tree) -> bool:
    assert for_either_player(tree, True)
    return negamax(tree, True) == minimax(tree, True)
