"""The fixes in a repository's history, which give past bugs and bear out findings."""
