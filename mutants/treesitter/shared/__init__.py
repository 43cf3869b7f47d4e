"""Operators that C-like languages share. A language lists those that it wants, with `given`."""
