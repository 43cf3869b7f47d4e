"""`init`: from a repository to a first gate."""
