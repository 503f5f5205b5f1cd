"""Reads attrs classes and pydantic models, without importing either library.

Only this package and the two models in `symbolic/operations/schemas` know the libraries' private attributes.
"""
