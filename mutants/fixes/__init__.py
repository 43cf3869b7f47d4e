"""Reads a fix to Python code: where the bug was, and of what kind."""
