"""Two ways to find the value of a game agree."""

from trees import Choice, Tree, minimax, negamax

from ruleproof import theorem

# Write your lemma here.


@theorem
def they_agree(tree: Tree) -> bool:
    return negamax(tree, True) == minimax(tree, True)
