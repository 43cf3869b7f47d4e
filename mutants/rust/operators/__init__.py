"""The built-in operators. Their examples are functions, or their bodies."""
