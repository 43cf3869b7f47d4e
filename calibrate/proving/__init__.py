"""Proving plants by running the project's own commands on them."""
