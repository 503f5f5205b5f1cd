"""Translates definitions to Python, inferring the type of each expression on the way.

Expressions, statements and definitions contain one another. Their modules recurse only through the abstract
methods of `context.Context`, which `translator` implements.
"""
