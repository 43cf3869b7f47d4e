"""pytest, with a plugin that tells which tests reach a line."""
