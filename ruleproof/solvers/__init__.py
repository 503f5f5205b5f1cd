"""From a term to a solver's answer: is there an assignment that makes it true?"""
