"""How each game is played: operations under contract, notation and drawing."""
