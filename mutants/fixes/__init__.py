"""Reads a fix: where the bug was, and of what kind."""
