"""The built-in operators. Their examples are bodies of async functions."""
