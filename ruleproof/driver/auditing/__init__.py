"""`--audit`: checks a proof again by other means, from the evidence that the engines noted on the way."""
